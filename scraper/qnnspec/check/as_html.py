"""Reports as one page that needs no network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from qnnspec.check.cuts import Cut, cuts, feeders
from qnnspec.check.numbers import shown
from qnnspec.check.report import NodeReport, Report
from qnnspec.check.wording import (
    changes,
    disagreements,
    explained,
    problem_title,
    remarks,
    stated,
    summary,
    target_of,
)
from qnnspec.emit.environment import environment
from qnnspec.model.names import counted

_OUTCOMES = ("fails", "partly checked", "not sure", "not compiled", "passes")  # the worst first
_MOST_IN_CUT = 5


def html_page(reports: Sequence[tuple[Report, str]], directory: Path, faults: Sequence[str]) -> str:
    """Each report comes with the heading that names its release."""
    template = environment().overlay(autoescape=True).get_template("reports/check.html.j2")
    worst_first = sorted(reports, key=lambda each: _badness(each[0]), reverse=True)
    sections = [_section(report, heading, directory) for report, heading in worst_first]
    return template.render(sections=sections, faults=faults, counted=counted).rstrip()


def _outcome(report: Report) -> str:
    """A pass is one only where all that decides it was tried."""
    if report.fails("unsupported"):
        return "fails"
    if report.unchecked:
        return "partly checked"
    if report.totals["unknown"]:
        return "not sure"
    return "not compiled" if report.model and report.model.compiles is None else "passes"


def _badness(report: Report) -> tuple[int, int, float, int]:
    totals = report.totals
    share = totals["unsupported"] / max(len(report.placed), 1)
    return -_OUTCOMES.index(_outcome(report)), len(report.problems), share, totals["unknown"]


def _section(report: Report, heading: str, directory: Path) -> dict[str, Any]:
    nodes, found = report.nodes, explained(report, directory)
    places = {id(node): place for place, node in enumerate(nodes)}
    members = [[places[id(node)] for node in each.cause.nodes] for each in found]
    cause_of = {place: number for number, own in enumerate(members) for place in own}
    found_cuts = [] if report.headline else cuts(nodes)
    cut_of = {place: number for number, cut in enumerate(found_cuts) for place in cut.refused}
    advice: dict[tuple[str, ...], int] = {}

    def own_advice(place: int) -> int | None:
        """What works for the other nodes of its cause may not work for this one."""
        if place not in cause_of:
            return None
        each = found[cause_of[place]]
        lines = tuple(each.advise(each.cause._replace(nodes=[nodes[place]])))
        return advice.setdefault(lines, len(advice))

    data = [
        {
            "name": node.name,
            "op": node.op,
            "state": _state(node),
            "partition": node.entry.partition,
            "line": node.entry.line,
            "cause": cause_of.get(place),
            "cut": cut_of.get(place),
            "advice": own_advice(place),
            "why": [
                *(stated(each, report) for each in node.findings),
                *filter(None, [node.disagreement]),
            ],
            "before": before,
        }
        for place, (node, before) in enumerate(zip(nodes, feeders(nodes), strict=True))
    ]
    return {
        "report": report,
        "summary": summary(report),
        "heading": heading,
        "remarks": list(remarks(report)),
        "causes": list(zip(found, members, strict=True)),
        "target": target_of(report),
        "outcome": _outcome(report),
        "problems": [(problem_title(each), each) for each in report.problems],
        "changes": changes(report),
        "advice": list(advice),
        "cuts": [_cut_row(cut, data) for cut in found_cuts],
        "disagreements": disagreements(report),
        "numbers": report.numbers and shown(report.numbers),
        "nodes": data,
    }


class CutRow(NamedTuple):
    cut: Cut
    shown: list[int]  # of its refused nodes
    reasons: dict[str, list[dict[str, Any]]]  # those nodes, by what is wrong with them
    other_causes: int


def _cut_row(cut: Cut, nodes: list[dict[str, Any]]) -> CutRow:
    """It shows a node of each cause first, and then those with another value."""
    places = cut.refused
    causes = {nodes[place]["cause"]: place for place in reversed(places)}
    values = {nodes[place]["why"][0]: place for place in reversed(places)}
    ranked = dict.fromkeys([*sorted(causes.values()), *sorted(values.values()), *places])
    shown = sorted(list(ranked)[:_MOST_IN_CUT])
    reasons: dict[str, list[dict[str, Any]]] = {}
    for place in shown:
        reasons.setdefault(nodes[place]["why"][0], []).append(nodes[place])
    return CutRow(cut, shown, reasons, max(len(causes) - _MOST_IN_CUT, 0))


def _state(node: NodeReport) -> str:
    placement = node.entry.placement
    return placement if placement in ("folded", "edge") else node.verdict
