"""`qnnspec check`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from qnnspec.cli.common import (
    DEFAULT_DIRECTORY,
    Directory,
    Quote,
    Release,
    as_of,
    kept_quotes,
    notice,
    say,
    say_lines,
)
from qnnspec.model.errors import did_you_mean
from qnnspec.model.names import BACKENDS, backend_named

if TYPE_CHECKING:
    from qnnspec.check.report import Report


def check(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="Graph JSON of a converter, ONNX Runtime or LiteRT, or an .onnx model to screen.",
        ),
    ],
    backend: Annotated[str, typer.Option(metavar="B", help=f"{', '.join(BACKENDS)}, or all.")],
    release: Release = None,
    arch: Annotated[
        str | None, typer.Option(metavar="75|v75", help="The Hexagon architecture.")
    ] = None,
    fail_on: Annotated[
        Literal["unsupported", "unknown"],
        typer.Option(help="Exit 1 for a node with this verdict or a worse one."),
    ] = "unsupported",
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE_ID", help="Leave a rule out. It may be given many times."),
    ] = None,
    output: Annotated[
        Literal["text", "json"], typer.Option("--format", help="The form of the report.")
    ] = "text",
    every_node: Annotated[
        bool, typer.Option("--every-node", help="Name all of a cause's nodes, not the first few.")
    ] = False,
    quote: Quote = False,
    directory: Directory = DEFAULT_DIRECTORY,
) -> None:
    """Say which nodes of a graph a backend will refuse, why, and what would work.

    With --backend all, it exits 1 when no one backend passes the whole graph.

    \b
    Examples:
      qnnspec check model_net.json --backend htp --arch v75
      qnnspec check model_net.json --backend all
      qnnspec check model_net.json --backend gpu --fail-on unknown --ignore gpu/Softmax/axis/default
      qnnspec check model.onnx --backend gpu
    """
    backend = backend_named(backend, "all")
    backends = BACKENDS if backend == "all" else (backend,)
    if file.suffix.lower() == ".onnx":
        _screen(file, backend, backends, release, output, directory)
        return
    from qnnspec.check.run import check_backends

    reports = check_backends(file, backends, release, arch, ignore or (), directory)
    _warn_of_idle_rules(reports)
    quotes = {}
    if quote and (kept := kept_quotes(directory)):
        from qnnspec.check.quoting import quotes_for

        quotes = quotes_for(reports, directory, kept)
    if output == "json":
        from qnnspec.check.as_json import json_lines

        say_lines(json_lines(reports, quotes))
    else:
        from qnnspec.check.as_text import comparison_lines, report_lines

        sources = {page: source for each in reports for page, source in each.sources.items()}
        heading = as_of(reports[0].release, sources, *sources)
        if backend == "all":
            say_lines(comparison_lines(reports, heading))
        else:
            say_lines(report_lines(reports[0], heading, directory, quotes, every_node))
    raise typer.Exit(1 if all(report.failing(fail_on) for report in reports) else 0)


def _warn_of_idle_rules(reports: Sequence["Report"]) -> None:
    for rule in reports[0].ignored:
        if not any(report.ignored[rule] for report in reports):
            met = {each.rule for r in reports for node in r.nodes for each in node.findings}
            notice(f"--ignore {rule} matches no finding{did_you_mean(rule, sorted(met))}")


def _screen(
    file: Path,
    backend: str,
    backends: tuple[str, ...],
    release: str | None,
    output: str,
    directory: Path,
) -> None:
    import msgspec

    from qnnspec.check.screen import screen_model
    from qnnspec.check.screen_text import CAVEAT, screen_lines

    screen = screen_model(file, backends, release, directory)
    if output == "json":
        head = {"release": screen.release, "backend": backend, "screen": CAVEAT, "nodes": []}
        say(json.dumps(head | msgspec.to_builtins(screen), indent=1))
    else:
        heading = as_of(screen.release, screen.sources, *screen.sources)
        say_lines(screen_lines(screen, backends, heading))
