"""`qnnspec regen`."""

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qnnspec.cli.common import DEFAULT_DIRECTORY, Directory, notice, progress, say
from qnnspec.model.locations import PACKAGE

if TYPE_CHECKING:
    from qnnspec.regen.run import Build


def regen(
    docs: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[DOCS]...",
            help="An SDK's folder or zip, a folder of pages, single pages, or their base URL.",
            show_default=False,
        ),
    ] = None,
    release: Annotated[
        str | None,
        typer.Option(metavar="V", help="The release that DOCS are, or the stored one to generate."),
    ] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Write nothing; list stale, missing and stray files.")
    ] = False,
    accept_loss: Annotated[
        bool, typer.Option("--accept-loss", help="Store a page that has lost most of its ops.")
    ] = False,
    directory: Directory = DEFAULT_DIRECTORY,
) -> None:
    """Scrape DOCS into a stored release, and generate code for it.

    \b
    Examples:
      qnnspec regen ~/qairt/2.40.0.zip
      qnnspec regen pages/ --release 2.40
      qnnspec regen --check
    """
    from qnnspec.regen import run, writer

    with writer.locked(directory), progress() as step:
        if not check:
            writer.finish(directory)
        built = run.build(directory, docs or [], release, accept_loss, step)
        if check:
            drift = run.drift(directory, built)
        else:
            run.commit(directory, built)
    if check:
        for state, name in drift:
            say(f"{state}: {directory / name}")
        say(
            f"{directory} {'has drifted from' if drift else 'is up to date with'} release {built.spec.release}."
        )
        raise typer.Exit(1 if drift else 0)
    _summarise(directory, built)
    _warn_of_shadow(directory)


def _summarise(directory: Path, built: "Build") -> None:
    from qnnspec.lint.coverage import coverage

    spec, intake = built.spec, built.intake
    if intake:
        for name in intake.missing:
            notice(f"Not there, so inherited where an earlier release has it: {name}")
        if intake.guessed:
            notice(
                f"The pages show no version. {intake.release} is a lower bound from their histories; --release names the real one."
            )
        say(
            f"Read {len(intake.pages)} pages ({', '.join(sorted(intake.pages))}); passed over {intake.passed_over} other files."
        )
    say(f"Release {spec.release}: {len(spec.ops)} ops.")
    for page in coverage(spec):
        source = f", as of {spec.inherited[page.page]}" if page.page in spec.inherited else ""
        say(
            f"  {page.page:<7}{page.ops:>4} ops, {page.rules:>4} rules, {page.notes:>3} notes, {page.unread} unread{source}"
        )
    say(
        f"{directory}: {len(built.changed)} of {len(built.names)} files written, {len(built.obsolete)} deleted."
    )


def _warn_of_shadow(directory: Path) -> None:
    found = importlib.util.find_spec(PACKAGE)
    other = Path(found.origin).resolve().parent if found and found.origin else None
    if other and other != (directory / PACKAGE).resolve():
        notice(
            f"`import {PACKAGE}` finds {other}. To use the new one, put {directory.resolve()} first on PYTHONPATH."
        )
