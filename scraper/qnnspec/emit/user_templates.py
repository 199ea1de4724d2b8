"""Renders the templates that a tree's `qnnspec.toml` names."""

import os
import traceback
from collections.abc import Collection
from pathlib import Path, PurePosixPath, PureWindowsPath

from jinja2 import FileSystemLoader, TemplateNotFound, TemplateSyntaxError

from qnnspec.emit.environment import environment
from qnnspec.emit.views import public_context
from qnnspec.model.errors import InputError
from qnnspec.model.locations import MANIFEST, PACKAGE, SETTINGS, STAGING, read_manifest
from qnnspec.model.spec import Spec
from qnnspec.release import quotes
from qnnspec.release.settings import read_settings

_RESERVED = (MANIFEST, f"{PACKAGE}/releases", STAGING, quotes.FOLDER)


def user_files(directory: Path, spec: Spec, ours: Collection[str] = ()) -> dict[str, str]:
    """By path from `directory`, as `ours` are."""
    settings = read_settings(directory)
    read = (SETTINGS, *settings.corrections, *(each.source for each in settings.templates))
    taken = dict.fromkeys(map(os.path.normpath, read), "which regen reads")
    taken |= dict.fromkeys((*_RESERVED, *ours), "which is qnnspec's own")
    written = read_manifest(directory)[1]
    files = {}
    for template in settings.templates:
        name = PurePosixPath(template.output).as_posix()
        text = _render(directory / template.source, spec)
        fault = _escape(directory, name) or _collision(name, taken)
        if not fault and (name not in written or (directory / name).is_dir()):
            fault = _overwriting(directory, name, text)
        if fault:
            raise InputError(f"{directory / SETTINGS}: the output {template.output!r} {fault}")
        taken[name] = f"the output of {template.source}"
        files[name] = text
    return files


def _render(source: Path, spec: Spec) -> str:
    if not os.path.isfile(source):
        raise InputError(f"{source}: {SETTINGS} names this template, but there is no such file")
    env = environment(FileSystemLoader(source.parent, encoding="utf-8-sig"))
    try:
        text = env.get_template(source.name).render(public_context(spec))
        # The drift check reads CRLF as LF, and writing needs text that UTF-8 can hold.
        return text.replace("\r\n", "\n").encode().decode()
    except TemplateSyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.message}") from None
    except Exception as error:  # a template can raise whatever Python can
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{f.filename}, line {f.lineno}" for f in frames if f.filename[-3:] != ".py"]
        cause = f"no template {error}" if isinstance(error, TemplateNotFound) else error
        raise InputError(f"{places[-1] if places else source}: {cause}") from None


def _escape(directory: Path, name: str) -> str | None:
    if name == "." or "\\" in name or not name.isprintable():
        return "is not a file's path with / between its parts"
    if PureWindowsPath(name).anchor or ".." in name.split("/"):
        return f"lies outside {directory}"
    if not Path(os.path.realpath(directory / name)).is_relative_to(os.path.realpath(directory)):
        return f"leads outside {directory} through a link"
    return None


def _collision(name: str, taken: dict[str, str]) -> str | None:
    """Letter case does not count, since some file systems ignore it."""
    path = PurePosixPath(name.casefold())
    for other, whose in taken.items():
        known = PurePosixPath(other.casefold())
        if path.is_relative_to(known) or known.is_relative_to(path):
            return f"collides with {other}, {whose}"
    return None


def _overwriting(directory: Path, name: str, text: str) -> str | None:
    """A file that already holds the text loses nothing; a lost manifest leaves such files."""
    path = directory / name
    if os.path.lexists(path) and not (path.is_file() and path.read_bytes() == text.encode()):
        return f"would overwrite {path}, which regen did not write; move that away first"
    for parent in PurePosixPath(name).parents:
        if os.path.lexists(directory / parent) and not (directory / parent).is_dir():
            return f"needs the folder {directory / parent}, which is a file"
    return None
