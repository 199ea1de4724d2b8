"""Finds the validators for a release: generated ones where they are current, else rendered."""

from collections.abc import Collection
from pathlib import Path

from qnnspec.model.locations import (
    PACKAGE,
    SETTINGS,
    STAGING,
    choose_release,
    shipped,
    stored_releases,
)
from qnnspec.model.names import BACKENDS
from qnnspec.runtime._chips import Chips
from qnnspec.validators.folder import from_folder, holds
from qnnspec.validators.package import Validators


def open_validators(
    directory: Path,
    release: str | None,
    backends: Collection[str] = BACKENDS,
    ops: Collection[str] | None = None,
    messages: bool = True,
) -> Validators:
    """Rendering is slow the first time, so a caller names the backends and ops that it needs, and
    says if it reads verdicts alone."""
    release = choose_release(directory, release, stored_releases(directory))
    tree = directory if (directory / PACKAGE).is_dir() else shipped()
    # A user's corrections may have changed since the tree was generated.
    current = not (directory / SETTINGS).exists() and not (tree / STAGING).exists()
    if current and holds(tree, release, backends):
        return from_folder(tree / PACKAGE, backends)
    from qnnspec.validators.cache import rendered

    return rendered(directory, release, backends, ops, messages)


def known_chips(directory: Path, release: str | None = None) -> Chips:
    """The tree's own release knows the most of them."""
    return open_validators(directory, release, (), ()).chips
