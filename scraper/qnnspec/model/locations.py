"""Where generated trees are, and which release each holds."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from qnnspec.model.errors import InputError
from qnnspec.model.versions import release_number, version_key

PACKAGE = "qnn_ops"
SETTINGS = "qnnspec.toml"
STAGING = ".staging"
MANIFEST = f"{PACKAGE}/manifest.json"


def shipped() -> Path:
    """The folder that holds the `qnn_ops` that came with this program."""
    home = Path(__file__).resolve().parents[2]
    return home if (home / PACKAGE).is_dir() else home.parent / "generated"


def read_manifest(directory: Path) -> tuple[str | None, list[str]]:
    """The release that a tree holds, and the files that were written for it."""
    try:
        manifest = json.loads((directory / MANIFEST).read_bytes())
        return release_number(manifest["release"]), [str(name) for name in manifest["files"]]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, InputError):
        return None, []  # `regen` writes a damaged manifest anew, like any generated file


def _stored(directory: Path) -> Iterator[tuple[Path, list[str]]]:
    """Each release's folder, with its pages' files. A tree's come after the shipped ones."""
    for root in dict.fromkeys((shipped(), directory)):
        releases = root / PACKAGE / "releases"
        for folder in releases.iterdir() if releases.is_dir() else ():
            names = os.listdir(folder) if folder.is_dir() else ()
            if not (files := sorted(n for n in names if n.endswith(".json") and n[0] != ".")):
                continue
            try:
                if release_number(folder.name) != folder.name:
                    raise InputError("a release's folder has three numbers, such as 2.39.0")
            except InputError as error:
                raise InputError(f"{folder}: {error}") from None
            yield folder, files


def stored_releases(directory: Path) -> list[str]:
    """Oldest first."""
    return sorted({folder.name for folder, _ in _stored(directory)}, key=version_key)


def stored_files(directory: Path) -> dict[str, dict[str, Path]]:
    """Each stored page's file, by release and page id. A tree's lie over the shipped ones."""
    found: dict[str, dict[str, Path]] = {}
    for folder, files in _stored(directory):
        found.setdefault(folder.name, {}).update({name[:-5]: folder / name for name in files})
    return {version: found[version] for version in sorted(found, key=version_key)}


def choose_release(directory: Path, asked: str | None, stored: list[str]) -> str:
    """The stored release for the one asked for, else the one that the tree holds, else the newest."""
    if not stored:
        raise InputError("no release is stored yet; give the vendor's pages to `qnnspec regen`")
    if asked is not None:
        return releases_around(asked, stored)[0]
    held = read_manifest(directory)[0]
    return held if held in stored else stored[-1]


def releases_around(asked: str, stored: list[str]) -> tuple[str, str | None]:
    """The stored release that stands for an SDK version and, where it is an earlier one, the next.

    `stored` is oldest first. Two numbers, such as 2.22, also name the 2.22.6 that is stored.
    """
    version = release_number(asked)
    if version in stored:
        return version, None
    key = version_key(version)
    patches = [name for name in stored if version_key(name)[:2] == key[:2]]
    if patches and asked.count(".") == 1:
        return patches[0], None
    earlier = [name for name in stored if version_key(name) < key]
    if not earlier:
        raise InputError(
            f"release {version} is older than every stored one ({', '.join(stored)});"
            " give that SDK's folder or zip to `qnnspec regen` to store it"
        )
    return earlier[-1], next(iter(stored[len(earlier) :]), None)
