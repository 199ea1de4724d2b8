"""What a check answers."""

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from qnnspec.model.config import Config

if TYPE_CHECKING:
    from qnn_ops import Finding

VERDICTS = ("supported", "unknown", "unsupported")  # the best first


class NodeReport(NamedTuple):
    name: str
    op: str
    verdict: str
    findings: tuple["Finding", ...]  # the broken rules or, where none is, the undecided ones
    config: Config


class Report(NamedTuple):
    """One graph on one backend."""

    release: str
    backend: str
    arch: int | None
    sources: Mapping[str, str]  # the release that the master's and the backend's page are from
    nodes: tuple[NodeReport, ...]
    ignored: Mapping[str, int]  # for each rule that was to be ignored, the nodes that it touched

    @property
    def totals(self) -> dict[str, int]:
        counts = Counter(node.verdict for node in self.nodes)
        return {verdict: counts[verdict] for verdict in VERDICTS}

    def failing(self, level: str = "unsupported") -> list[NodeReport]:
        """The nodes with this verdict or a worse one."""
        verdicts = VERDICTS[VERDICTS.index(level) :]
        return [node for node in self.nodes if node.verdict in verdicts]
