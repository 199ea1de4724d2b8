"""Reports as JSON, a node to a line, so that a large graph's text is never held whole."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from qnnspec.check.causes import link_of
from qnnspec.check.report import VERDICTS, NodeReport, Report

if TYPE_CHECKING:
    from qnn_ops import Finding

Quotes = Mapping["Finding", Sequence[str]]


def json_lines(reports: Sequence[Report], quotes: Quotes) -> Iterator[str]:
    first, compared = reports[0], len(reports) > 1
    head = {
        "release": first.release,
        "backend": "all" if compared else first.backend,
        "arch": first.arch,
        "sources": {page: source for each in reports for page, source in each.sources.items()},
        "totals": {each.backend: each.totals for each in reports} if compared else first.totals,
        "ignored": {rule: max(each.ignored[rule] for each in reports) for rule in first.ignored},
    }
    yield json.dumps(head)[:-1] + ', "nodes": ['
    for number, nodes in enumerate(zip(*(each.nodes for each in reports), strict=True), 1):
        entry = {"name": nodes[0].name, "op": nodes[0].op} | _best(nodes, quotes)
        if compared:
            entry["backends"] = {
                each.backend: _best([node], quotes)
                for each, node in zip(reports, nodes, strict=True)
            }
        yield f" {json.dumps(entry)}{',' * (number < len(first.nodes))}"
    yield "]}"


def _best(nodes: Sequence[NodeReport], quotes: Quotes) -> dict[str, Any]:
    """One node's best verdict on these backends, with the findings of those that give it."""
    verdict = min((node.verdict for node in nodes), key=VERDICTS.index)
    findings = (each for node in nodes if node.verdict == verdict for each in node.findings)
    return {"verdict": verdict, "findings": [_finding(f, quotes) for f in dict.fromkeys(findings)]}


def _finding(finding: "Finding", quotes: Quotes) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "operand": finding.operand,
        "message": finding.message,
        "notation": finding.notation,
        "release": finding.release,
        "needs": finding.needs,
        "link": link_of(finding),
    } | ({"quotes": quotes[finding]} if finding in quotes else {})
