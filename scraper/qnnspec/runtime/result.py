"""What a validator answers."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ._names import StrEnum


class Verdict(StrEnum):
    SUPPORTED = "supported"
    UNSUPPORTED = "unsupported"
    UNKNOWN = "unknown"


class _Finding(NamedTuple):
    rule: str  # its id: page/op/operand/kind
    op: str
    operand: str  # empty where the rule is on the op as a whole
    message: str
    notation: str
    release: str  # that the rule's page is from
    verdict: Verdict
    needs: tuple[str, ...] = ()  # the facts left out: "arch", "shape of in[0]"


class Finding(_Finding):
    """A rule that a config breaks, or that cannot be settled for it.

    `evidence` and `refused_at` are attributes only, so a finding unpacks into eight values.
    """

    evidence: str = "documented"  # or "corrected", or "measured"
    refused_at: str | None = None  # "validate", "build" or "never"; None where not measured

    def __new__(
        cls, *fields: Any, evidence: str = "documented", refused_at: str | None = None, **named: Any
    ) -> "Finding":
        self = super().__new__(cls, *fields, **named)
        self.evidence, self.refused_at = evidence, refused_at
        return self

    def _asdict(self) -> dict[str, Any]:
        return super()._asdict() | {"evidence": self.evidence, "refused_at": self.refused_at}

    def _replace(self, **changes: Any) -> "Finding":
        return Finding(**self._asdict() | changes)

    def __str__(self) -> str:
        return f"{self.op} {self.operand}".rstrip() + f": {self.message} [{self.rule}]"


class Result(NamedTuple):
    """`findings` are all the broken rules or, where none is broken, all the undecided ones."""

    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    undecided: tuple[Finding, ...] = ()

    def __bool__(self) -> bool:
        """True for `supported` alone."""
        return self.verdict is Verdict.SUPPORTED

    def ignoring(self, rules: Iterable[str]) -> "Result":
        """The result as it would be without the rules of these ids."""
        ignored = {rules} if isinstance(rules, str) else set(rules)
        kept = dict.fromkeys(self.findings + self.undecided)
        return result_of([finding for finding in kept if finding.rule not in ignored])


def result_of(findings: list[Finding]) -> Result:
    broken = tuple([finding for finding in findings if finding.verdict is Verdict.UNSUPPORTED])
    undecided = tuple([finding for finding in findings if finding.verdict is Verdict.UNKNOWN])
    if broken:
        return Result(Verdict.UNSUPPORTED, broken, undecided)
    return Result(Verdict.UNKNOWN if undecided else Verdict.SUPPORTED, undecided, undecided)
