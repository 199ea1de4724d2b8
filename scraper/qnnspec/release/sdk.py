"""The SDK version that a user has, which need not be a stored release."""

from pathlib import Path

from qnnspec.model.locations import SETTINGS, read_manifest, releases_around, stored_releases
from qnnspec.model.versions import release_number


def version_in_use(directory: Path, asked: str | None) -> str | None:
    """The one asked for, else that of the settings, until the tree moves to another release."""
    if asked is not None or not (directory / SETTINGS).exists():
        return asked
    from qnnspec.release.settings import read_settings  # most runs have no settings to read

    if (version := read_settings(directory).release) is None:
        return None
    held = read_manifest(directory)[0]
    unmoved = held is None or held == releases_around(version, stored_releases(directory))[0]
    return version if unmoved else None


def stand_in_notice(directory: Path, version: str) -> str | None:
    """What to tell a user whose version is not stored."""
    used, _ = releases_around(version, stored_releases(directory))
    if used == release_number(version):
        return None
    if used.startswith(f"{version.strip().lstrip('vV')}."):
        return f"Using {used}, the stored release of SDK {version}."
    return (
        f"SDK {release_number(version)} is not stored, so {used}, the nearest earlier release,"
        " is used."
    )
