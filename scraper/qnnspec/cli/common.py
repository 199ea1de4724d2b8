"""The options that commands share, and how they print."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated

import typer

from qnnspec.model.errors import InputError, did_you_mean
from qnnspec.model.names import BACKENDS

Directory = Annotated[
    Path, typer.Option("--dir", metavar="DIR", help="The folder that holds qnn_ops/.")
]
Release = Annotated[
    str | None,
    typer.Option(
        "--release", metavar="V", help="A stored release. By default, the one that DIR holds."
    ),
]
Quote = Annotated[
    bool, typer.Option("--quote", help="Print the vendor's words too, where DIR keeps them.")
]

DEFAULT_DIRECTORY = Path("generated")

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Text from a page or a graph must not steer the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "") -> None:
    """A result, on standard output."""
    print(printable(text))


def notice(text: str) -> None:
    print(printable(text), file=sys.stderr)


@contextlib.contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Shows the step at hand, on a terminal only."""
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        yield lambda step: status.update(Text(printable(step)))


def backend_named(text: str, *extra: str) -> str:
    known = (*BACKENDS, *extra)
    if text.lower() not in known:
        raise InputError(
            f"{text!r} is not a backend ({', '.join(known)}){did_you_mean(text, known)}"
        )
    return text.lower()


def as_of(release: str, sources: Mapping[str, str], *pages: str) -> str:
    """ "release 2.39.0 (HTP rules as of 2.35.0)", for those of the pages that are inherited."""
    by_source: dict[str, list[str]] = {}
    for page in pages:
        if sources.get(page, release) != release:
            by_source.setdefault(sources[page], []).append(
                page.upper() if page in BACKENDS else page
            )
    notes = [f"{', '.join(names)} rules as of {source}" for source, names in by_source.items()]
    return f"release {release}" + (f" ({'; '.join(notes)})" if notes else "")
