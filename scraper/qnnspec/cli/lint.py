"""`qnnspec lint`."""

from typing import Annotated, Literal

import typer

from qnnspec.cli.common import DEFAULT_DIRECTORY, Directory, Quote, Release, kept_quotes, say


def lint(
    release: Release = None,
    unread: Annotated[
        bool,
        typer.Option("--unread", help="Print a correction to fill in for each unread statement."),
    ] = False,
    form: Annotated[
        Literal["text", "json"], typer.Option("--format", help="The form of the report.")
    ] = "text",
    quote: Quote = False,
    directory: Directory = DEFAULT_DIRECTORY,
) -> None:
    """Count how much of each page is read, and list where the pages disagree.

    \b
    Examples:
      qnnspec lint
      qnnspec lint --release 2.35 --format json
      qnnspec lint --unread --quote > generated/draft.toml
    """
    from qnnspec.lint import report
    from qnnspec.release.load import load_spec
    from qnnspec.release.store import Store

    store = Store(directory)
    spec = load_spec(store, store.choose(release))
    quotes = kept_quotes(directory) if quote else {}
    if form == "json":
        say(report.json_report(spec, quotes, unread))
    else:
        say("\n".join((report.unread_report if unread else report.text_report)(spec, quotes)))
