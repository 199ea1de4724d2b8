"""Finds the validators for a release: generated ones where they are current, else rendered."""

from collections.abc import Collection
from pathlib import Path

from qnnspec.model.locations import (
    PACKAGE,
    SETTINGS,
    STAGING,
    choose_release,
    read_manifest,
    shipped,
    stored_files,
)
from qnnspec.model.names import BACKENDS
from qnnspec.validators.package import Validators, from_folder


def open_validators(
    directory: Path,
    release: str | None,
    backends: tuple[str, ...] = BACKENDS,
    ops: Collection[str] | None = None,
) -> Validators:
    """Rendering is the slow way, so a caller names the backends and ops that it needs."""
    release = choose_release(directory, release, list(stored_files(directory)))
    tree = directory if (directory / PACKAGE).is_dir() else shipped()
    # A user's corrections may have changed since the tree was generated.
    current = not (directory / SETTINGS).exists() and not (tree / STAGING).exists()
    if current and read_manifest(tree)[0] == release:
        return from_folder(tree / PACKAGE)
    from qnnspec.release.load import load_spec
    from qnnspec.release.store import Store
    from qnnspec.validators.memory import from_spec

    return from_spec(load_spec(Store(directory), release, ops), backends)
