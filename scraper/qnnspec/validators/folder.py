"""The validators that `regen` wrote into a tree."""

import json
import re
from collections.abc import Collection
from functools import lru_cache
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path

from qnnspec.model.locations import MANIFEST, PACKAGE, read_manifest
from qnnspec.model.names import BACKENDS
from qnnspec.model.package import ENDING, runtime_digest
from qnnspec.validators.package import Validators, damaged, imported


def holds(tree: Path, release: str, backends: Collection[str]) -> bool:
    """Whether a tree was generated for this release, these backends and this program's runtime."""
    held, files = read_manifest(tree)
    if held != release or not all(f"{PACKAGE}/{backend}.py" in files for backend in backends):
        return False
    return bool(json.loads((tree / MANIFEST).read_bytes()).get("runtime") == runtime_digest())


def from_folder(package: Path, backends: Collection[str] = ()) -> Validators:
    """A folder is imported again only where its code has been written since."""
    listed = read_manifest(package.parent)[1]
    names = [name for name in listed if re.fullmatch(rf"{PACKAGE}/(_rules/)?\w+\.py", name)]
    idle = {f"{name}.py" for name in (*BACKENDS, "lookups") if name not in backends}
    paths = [package.parent / name for name in names]
    stamps = tuple(_stamp(path, checked=path.name not in idle) for path in paths)
    try:
        validators = _imported(package.absolute(), stamps)
        for backend in backends:
            import_module(f".{backend}", validators.package.__name__)
    except Exception as error:  # damaged code can raise anything
        raise damaged(package, f"cannot be imported ({error})") from None
    return validators


def _stamp(path: Path, checked: bool) -> tuple[int, int]:
    """When a module was written, and its size."""
    try:
        state = path.stat()
        if checked:
            _check_whole(path, path.read_bytes())
    except OSError as error:
        raise damaged(path, f"cannot be read ({error.strerror})") from None
    return state.st_mtime_ns, state.st_size


def _check_whole(path: Path, code: bytes) -> None:
    if b"\n<<<<<<<" in code:
        raise damaged(path, "has the markers of a merge conflict")
    if ENDING.strip().encode() not in code[-100:]:
        raise damaged(path, "is cut short" if code else "is empty")


@lru_cache
def _imported(package: Path, _stamps: tuple[tuple[int, int], ...]) -> Validators:
    path = package / "__init__.py"
    code = SourceFileLoader(PACKAGE, str(path)).get_code(PACKAGE)
    assert code
    return imported({path.name: code}, package)
