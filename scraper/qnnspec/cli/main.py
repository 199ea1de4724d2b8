"""The `qnnspec` command. Each subcommand imports what it runs only when it runs."""

import gc
import io
import os
import signal
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from textwrap import dedent
from typing import NoReturn

from qnnspec import __version__
from qnnspec.cli.arguments import DEFAULT_DIRECTORY, Argument
from qnnspec.cli.common import notice, unless_closed
from qnnspec.model.errors import InputError, did_you_mean
from qnnspec.model.trees import unnamed_tree

COMMANDS = ("init", "regen", "measure", "diff", "check", "fix", "show", "lint", "stub", "matrix")
# With no width, argparse imports shutil on every run to ask the terminal.
_HELP = partial(RawDescriptionHelpFormatter, width=80)


def _command(name: str) -> tuple[Callable[..., None], Sequence[Argument]]:
    """Each command is the function of its name, in the module of its name."""
    module = import_module(f"qnnspec.cli.{name}")
    return getattr(module, name), module.ARGUMENTS


def _purpose(command: Callable[..., None]) -> str:
    first, _, rest = (command.__doc__ or "").partition("\n")
    return f"{first}\n{dedent(rest)}"


def _without_command(words: list[str]) -> NoReturn:
    lines = (f"  {name:<9}{_purpose(_command(name)[0]).splitlines()[0]}" for name in COMMANDS)
    parser = ArgumentParser(
        "qnnspec",
        "%(prog)s COMMAND [OPTIONS]",
        "Validators, enums, C headers and kernel stubs from Qualcomm's QNN documentation.",
        "\n".join(["commands:", *lines]),
        formatter_class=_HELP,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"qnnspec {__version__}")
    if not words:
        parser.exit(2, parser.format_help())
    parser.parse_known_args(words[:1])
    parser.error(f"{words[0]!r} is not a command{did_you_mean(words[0], COMMANDS)}")


def _run(name: str, words: list[str]) -> None:
    command, arguments = _command(name)
    needed = (
        f"{flag} {settings['metavar']}" if flag.startswith("-") else settings["metavar"]
        for flag, settings in arguments
        if settings.get("required") or not flag.startswith("-")
    )
    parser = ArgumentParser(
        f"qnnspec {name}",
        " ".join(["%(prog)s", *needed, "[OPTIONS]"]),
        _purpose(command),
        formatter_class=_HELP,
        allow_abbrev=False,
    )
    for flag, settings in arguments:
        parser.add_argument(flag, **settings)
    # Only the second lets options stand between files, but it may lose a `--`.
    parse = parser.parse_known_args if "--" in words else parser.parse_known_intermixed_args
    given, others = parse(words)
    if others:
        hint = did_you_mean(
            others[0].partition("=")[0], (flag for flag, _ in arguments if flag[0] == "-")
        )
        parser.error(f"it does not take {others[0]!r}{hint}")
    given.directory = given.directory or unnamed_tree(DEFAULT_DIRECTORY)
    command(**vars(given))


def _expanded(words: list[str]) -> list[str]:
    """The shells of Windows leave `~`, variables and wildcards to the program."""
    from glob import glob

    patterns = (os.path.expandvars(os.path.expanduser(word)) for word in words)
    return [word for each in patterns for word in glob(each, recursive=True) or [each]]


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # As an exception, it stops child processes and removes temporary folders on its way out.
    for stop in {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
        if signal.getsignal(stop) is signal.SIG_DFL:
            signal.signal(stop, lambda number, _: sys.exit(128 + number))
    words = _expanded(sys.argv[1:]) if sys.platform == "win32" else sys.argv[1:]
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    try:
        if not words or words[0] not in COMMANDS:
            _without_command(words)
        _run(words[0], words[1:])
    except InputError as error:
        notice(f"error: {error}")
        sys.exit(2)
    except OSError as error:
        notice(f"error: {error.filename or 'qnnspec'}: {error.strerror or error}")
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        with unless_closed(sys.stdout):
            sys.stdout.flush()
        gc.freeze()  # or the interpreter searches the whole model for garbage on its way out
    sys.exit(0)
