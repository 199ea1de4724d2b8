"""Reports as text: the totals, then each cause with its nodes and its ways out."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from qnnspec.check.comparison import by_chip, labels
from qnnspec.check.report import Quotes, Report
from qnnspec.check.wording import (
    changes,
    disagreements,
    explained,
    ignored,
    problem_title,
    problems_around_nodes,
    remarks,
    summary,
)
from qnnspec.inputs.reading import Problem
from qnnspec.model.names import counted

_MOST_NAMES = 10


def report_lines(
    report: Report, heading: str, directory: Path, quotes: Quotes, every_node: bool
) -> Iterator[str]:
    """`heading` names the release."""

    def named(names: list[str]) -> str:
        shown = names[: None if every_node else _MOST_NAMES]
        rest = len(names) - len(shown)
        return f"  nodes: {', '.join(shown)}" + (
            f" and {rest:,} more (--every-node)" if rest else ""
        )

    yield summary(report)
    yield f"By {heading}."
    yield from remarks(report)
    first, later = problems_around_nodes(report)
    for problem in first:
        yield from _problem_lines(problem, named)
    if report.numbers:
        from qnnspec.check.numbers import shown

        numbers = shown(report.numbers)
        yield ""
        yield numbers.title
        yield from (f"  {line}" for line in numbers.lines)
    for each in explained(report, directory):
        yield ""
        yield each.title
        for reason in each.reasons:
            yield from (f"  {value}" for value in reason.values)
            yield f"    [{reason.finding.rule}] {reason.basis}  {reason.link or ''}".rstrip()
            if reason.caveat:
                yield f"    {reason.caveat}"
            yield from (f"    > {quote}" for quote in quotes.get(reason.finding, ()))
        yield from (f"  the log has: {words}" for words in each.said)
        yield named(
            [
                (
                    f"{node.name or 'unnamed'} (line {node.entry.line})"
                    if node.entry.line
                    else node.name
                )
                for node in each.cause.nodes
            ]
        )
        yield from (f"  {line}" for line in each.advice)
    for problem in later:
        yield from _problem_lines(problem, named)
    for message, names in changes(report).items():
        yield ""
        yield f"changed to fit: {message}"
        yield named(names)
    for text, names in disagreements(report).items():
        yield ""
        yield f"disagreement: {text}"
        yield named(names)


def _problem_lines(problem: Problem, named: Callable[[list[str]], str]) -> Iterator[str]:
    yield ""
    yield f"problem: {problem_title(problem)}"
    yield f"  {problem.message}"
    if problem.node and problem.others:
        yield named([problem.node, *problem.others])
    if problem.fix:
        yield f"  to fix it: {problem.fix}"


def comparison_lines(reports: Sequence[Report], heading: str) -> Iterator[str]:
    """Backends or chips side by side: the totals, then each op."""
    where = counted(len(reports), "chip") if by_chip(reports) else "every backend"
    yield f"{reports[0].headline or counted(len(reports[0].nodes), 'node')} on {where}"
    yield f"By {heading}."
    yield from dict.fromkeys(notice for each in reports for notice in each.notices)
    yield from ignored(reports)
    for label, report in zip(_labels(reports), reports, strict=True):
        yield from (f"{label}: not checked: {what}" for what in report.unchecked)
        yield from (f"{label}: {problem_title(p)}: {p.message}" for p in report.problems)
        if report.numbers:
            from qnnspec.check.numbers import shown

            numbers = shown(report.numbers)
            yield f"{label}: {numbers.title}: {'; '.join(numbers.lines[:-2])}"
    if reports[0].nodes:
        yield ""
        yield from _table(reports)
    yield ""
    yield f"Passes whole on: {_passing(reports)}."
    if reports[0].nodes:
        option = "One --soc" if by_chip(reports) else "--backend B"
        yield f"In the table, `no` counts unsupported nodes and `?` unknown ones. {option} says why."


def _labels(reports: Sequence[Report]) -> list[str]:
    return labels(reports) if by_chip(reports) else [each.upper() for each in labels(reports)]


def _passing(reports: Sequence[Report]) -> str:
    named = zip(_labels(reports), reports, strict=True)
    passing = ", ".join(label for label, report in named if not report.exit_status("unknown"))
    return passing or ("none of these chips" if by_chip(reports) else "no backend")


def _table(reports: Sequence[Report]) -> Iterator[str]:
    ops = Counter(node.op for node in reports[0].nodes)
    tallies = [Counter((node.op, node.verdict) for node in each.nodes) for each in reports]
    rows = [["", *_labels(reports)]]
    for verdict in ("supported", "unsupported", "unknown"):
        rows.append([verdict, *(f"{each.totals[verdict]:,}" for each in reports)])
    rows.append([""] * len(rows[0]))
    for op, count in ops.most_common():
        cells = [_cell(tally[op, "unsupported"], tally[op, "unknown"]) for tally in tallies]
        rows.append([f"{op} ({count:,})", *cells])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for label, *cells in rows:
        padded = (cell.rjust(width + 2) for cell, width in zip(cells, widths, strict=True))
        yield (label.ljust(min(first, 60)) + "".join(padded)).rstrip()


def _cell(unsupported: int, unknown: int) -> str:
    parts = [f"{count:,} {word}" for count, word in ((unsupported, "no"), (unknown, "?")) if count]
    return " ".join(parts) or "ok"


def overview_lines(files: Sequence[Sequence[Report]]) -> Iterator[str]:
    yield counted(len(files), "file")
    for reports in files:
        line = f"passes whole on {_passing(reports)}" if reports[1:] else summary(reports[0])
        yield f"  {reports[0].file}: {line}"
