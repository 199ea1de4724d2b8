"""The `qnnspec` command. Each subcommand imports what it runs only when it runs."""

import gc
import io
import sys

import typer

from qnnspec.cli.check import check
from qnnspec.cli.common import notice
from qnnspec.cli.diff import diff
from qnnspec.cli.lint import lint
from qnnspec.cli.matrix import matrix
from qnnspec.cli.regen import regen
from qnnspec.cli.show import show
from qnnspec.cli.stub import stub
from qnnspec.model.errors import InputError

app = typer.Typer(
    help="Validators, enums, C headers and kernel stubs from Qualcomm's QNN documentation.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (regen, diff, check, show, lint, stub, matrix):
    app.command()(command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        app()
    except InputError as error:
        notice(f"error: {error}")
        sys.exit(2)
    except OSError as error:
        notice(f"error: {error.filename or 'qnnspec'}: {error.strerror or error}")
        sys.exit(2)
    finally:
        gc.freeze()  # or the interpreter searches the whole model for garbage on its way out
