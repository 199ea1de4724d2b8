"""Writes a tree so that a kill or a full disk loses nothing.

Every new file is first written whole into a staging folder, and then a plan that lists them.
Only with the plan in place are the files renamed into the tree. So a run that stops early has
either changed nothing, or left a plan that the next run carries out.
"""

import contextlib
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from filelock import FileLock, Timeout

from qnnspec.model.errors import InputError
from qnnspec.model.locations import STAGING

LOCK_SECONDS = 300


@contextlib.contextmanager
def locked(directory: Path) -> Iterator[None]:
    """The lock lies outside the tree, so that a run that fails leaves the tree as it was."""
    key = hashlib.sha256(os.fsencode(directory.resolve())).hexdigest()[:16]
    try:
        with FileLock(
            Path(tempfile.gettempdir()) / f"qnnspec-{key}.lock", LOCK_SECONDS, mode=0o666
        ):
            yield
    except Timeout:
        raise InputError(
            f"{directory}: another regen has held this folder for {LOCK_SECONDS} s"
        ) from None


def interrupted(directory: Path) -> bool:
    return (directory / STAGING).exists()


def differs(path: Path, text: str) -> bool:
    """A checkout that turned line ends into CRLF has not drifted."""
    return not path.is_file() or path.read_bytes().replace(b"\r\n", b"\n") != text.encode()


def write(directory: Path, files: Mapping[str, str], obsolete: Iterable[str]) -> None:
    """Puts the files in place, in their order, and deletes the obsolete ones."""
    staging = directory / STAGING
    staging.mkdir(parents=True)
    try:
        for number, text in enumerate(files.values()):
            _write_through(staging / str(number), text)
        _write_through(
            staging / "draft", json.dumps({"write": list(files), "delete": list(obsolete)})
        )
    except OSError:
        shutil.rmtree(staging)
        raise
    (staging / "draft").replace(staging / "plan")
    finish(directory)


def _write_through(path: Path, text: str) -> None:
    with path.open("wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(file.fileno())


def finish(directory: Path) -> None:
    """Carries out the plan that a run left, or clears away what it staged before it had one."""
    staging = directory / STAGING
    if (staging / "plan").is_file():
        try:
            plan = json.loads((staging / "plan").read_bytes())
            targets, obsolete = (
                [inside(directory, name) for name in plan[key]] for key in ("write", "delete")
            )
        except (ValueError, LookupError, TypeError):
            raise InputError(
                f"{staging}: this folder is damaged; delete it and run again"
            ) from None
        for number, target in enumerate(targets):
            if (staging / str(number)).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                (staging / str(number)).replace(target)
        for path in obsolete:
            path.unlink(missing_ok=True)
    if staging.exists():
        shutil.rmtree(staging)


def inside(directory: Path, name: str) -> Path:
    if Path(name).is_absolute() or ".." in Path(name).parts:
        raise InputError(f"{name} lies outside {directory}")
    return directory / name
