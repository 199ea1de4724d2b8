"""Reports as text: the totals, then each cause with its nodes and its ways out."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from qnnspec.check.as_json import Quotes
from qnnspec.check.causes import Cause, causes, kind_of, link_of
from qnnspec.check.report import Report
from qnnspec.check.retype import PER_TENSOR, Retype, Retyping

if TYPE_CHECKING:
    from qnn_ops import Finding
    from qnnspec.check.advice import Adviser

_MOST_NAMES, _MOST_VALUES = 10, 3


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _totals(report: Report) -> str:
    totals = report.totals
    return ", ".join(f"{totals[each]:,} {each}" for each in ("supported", "unsupported", "unknown"))


def report_lines(
    report: Report, heading: str, directory: Path, quotes: Quotes, every_node: bool
) -> Iterator[str]:
    """`heading` names the release."""
    target = report.backend.upper() + (f" v{report.arch}" if report.arch else "")
    yield f"{counted(len(report.nodes), 'node')} on {target}: {_totals(report)}"
    yield f"By {heading}."
    yield from _ignored([report])
    found = causes(report.nodes)
    adviser = None
    if refused := {cause.op for cause in found if cause.verdict == "unsupported"}:
        from qnnspec.check.advice import Adviser

        adviser = Adviser(report, directory, refused)
    for cause in found:
        yield ""
        yield f"{cause.verdict}: {cause.op}, {counted(len(cause.nodes), 'node')}"
        yield from _findings(cause, quotes)
        names = [node.name for node in cause.nodes[: None if every_node else _MOST_NAMES]]
        rest = len(cause.nodes) - len(names)
        yield f"  nodes: {', '.join(names)}" + f" and {rest:,} more (--every-node)" * bool(rest)
        if adviser and cause.verdict == "unsupported":
            yield from _ways_out(cause, adviser, report.backend)
        else:
            yield from dict.fromkeys(filter(None, map(_to_settle, cause.nodes[0].findings)))


def _ignored(reports: Sequence[Report]) -> Iterator[str]:
    for rule in reports[0].ignored:
        if count := max(report.ignored[rule] for report in reports):
            yield f"Ignored {rule} on {counted(count, 'node')}."


def _findings(cause: Cause, quotes: Quotes) -> Iterator[str]:
    for same_rule in zip(*(node.findings for node in cause.nodes), strict=True):
        values, first = Counter(same_rule), same_rule[0]
        for finding, count in values.most_common(_MOST_VALUES):
            share = f" ({counted(count, 'node')})" * (len(values) > 1)
            yield f"  {finding.operand or finding.op}: {finding.message}{share}"
        if len(values) > _MOST_VALUES:
            yield f"  and {counted(len(values) - _MOST_VALUES, 'other value')}"
        yield f"    [{first.rule}] as of {first.release}  {link_of(first) or ''}".rstrip()
        yield from (f"    > {quote}" for quote in quotes.get(first, ()))


def _to_settle(finding: "Finding") -> str | None:
    if "arch" in finding.needs:
        return "  to settle it: give the Hexagon architecture, such as --arch v75"
    if finding.needs:
        return f"  to settle it: the file must give the {' and the '.join(finding.needs)}"
    if kind_of(finding) in ("support", "newer"):
        return "  to settle it: give newer pages to `qnnspec regen`"
    if link_of(finding):
        return "  to settle it: read the vendor's section; --ignore takes the rule's id"
    return None


def _ways_out(cause: Cause, adviser: "Adviser", backend: str) -> Iterator[str]:
    advice = adviser.advise(cause)

    def share(count: int) -> list[str]:
        return [f"{count} of {advice.tried} nodes"] * (count < advice.tried)

    def listed(counts: Mapping[str, int], label: Callable[[str], tuple[str, list[str]]]) -> str:
        names: dict[str, list[str]] = {}
        for key, count in counts.items():
            name, notes = label(key)
            names.setdefault(_aside(notes + share(count)), []).append(name)
        return "; ".join(", ".join(group) + aside for aside, group in names.items())

    def inherited(release: str, page: str) -> list[str]:
        source = adviser.sources(release).get(page, release)
        return [f"rules as of {source}"] * (source != release)

    for retyping, count in advice.retypings:
        yield f"  works with: {_retyping(retyping)}{_aside(share(count))}"
    if advice.backends:
        names = listed(advice.backends, lambda b: (b.upper(), inherited(adviser.release, b)))
        yield f"  works as it is on: {names}"
    if advice.releases:
        yield f"  works in release: {listed(advice.releases, lambda r: (r, inherited(r, backend)))}"
    if not (advice.retypings or advice.backends or advice.releases):
        yield "  found no datatypes, other backend or stored release with which it works"
    if advice.tried < len(cause.nodes):
        yield f"  (tried on the first {advice.tried} nodes)"


def _aside(notes: list[str]) -> str:
    return f" ({'; '.join(notes)})" if notes else ""


def _retyping(retyping: Retyping) -> str:
    operands: dict[Retype, list[str]] = {}
    for name, new in retyping.items():
        operands.setdefault(new, []).append(name)
    return "; ".join(
        f"{', '.join(names)} as {dtype}"
        + (f", quantized {PER_TENSOR}" if scheme else "")
        + (f", {scheme}" if scheme and scheme != PER_TENSOR else "")
        for (dtype, scheme), names in operands.items()
    )


def comparison_lines(reports: Sequence[Report], heading: str) -> Iterator[str]:
    """The backends side by side: the totals, then the ops that some backend does not take."""
    yield f"{counted(len(reports[0].nodes), 'node')} on every backend"
    yield f"By {heading}."
    yield from _ignored(reports)
    ops = Counter(node.op for node in reports[0].nodes)
    tallies = [Counter((node.op, node.verdict) for node in each.nodes) for each in reports]
    rows = [["", *(each.backend.upper() for each in reports)]]
    for verdict in ("supported", "unsupported", "unknown"):
        rows.append([verdict, *(f"{each.totals[verdict]:,}" for each in reports)])
    rows.append([""] * len(rows[0]))
    for op, count in ops.most_common():
        cells = [_cell(tally[op, "unsupported"], tally[op, "unknown"]) for tally in tallies]
        rows.append([f"{op} ({count:,})", *cells])
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    yield ""
    for label, *cells in rows:
        padded = (cell.rjust(width + 2) for cell, width in zip(cells, widths, strict=True))
        yield (label.ljust(min(first, 60)) + "".join(padded)).rstrip()
    whole = [each.backend.upper() for each in reports if not each.failing("unknown")]
    yield ""
    yield f"Every node is supported on: {', '.join(whole) or 'no backend'}."
    yield "In the table, `no` counts unsupported nodes and `?` unknown ones. --backend B says why."


def _cell(unsupported: int, unknown: int) -> str:
    parts = [f"{unsupported:,} no"] * bool(unsupported) + [f"{unknown:,} ?"] * bool(unknown)
    return " ".join(parts) or "ok"
