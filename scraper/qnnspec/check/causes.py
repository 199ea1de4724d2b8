"""Groups the nodes that fail for the same reasons."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from qnnspec.check.report import VERDICTS, NodeReport
from qnnspec.model.links import section_url

if TYPE_CHECKING:
    from qnn_ops import Finding


class Cause(NamedTuple):
    """Nodes of one op that have the same rules against them. Their values may differ."""

    op: str
    verdict: str
    nodes: list[NodeReport]


def causes(nodes: Iterable[NodeReport]) -> list[Cause]:
    """The worst first, then the most common."""
    found: dict[object, Cause] = {}
    for node in nodes:
        if node.findings:
            rules = tuple((each.rule, each.notation, each.needs) for each in node.findings)
            key = node.op, node.verdict, rules
            found.setdefault(key, Cause(node.op, node.verdict, [])).nodes.append(node)
    return sorted(found.values(), key=lambda c: (-VERDICTS.index(c.verdict), -len(c.nodes)))


def kind_of(finding: "Finding") -> str:
    return finding.rule.rpartition("/")[2]


def link_of(finding: "Finding") -> str | None:
    """The op's section, or the whole page where the finding is that it has none."""
    page, *place = finding.rule.split("/")
    if len(place) < 2:  # the op is not one of the vendor's
        return None
    return section_url(page, "" if place[1:] == ["support"] else finding.op)
