"""What a comparison of two releases finds."""

from typing import Literal

from msgspec import Struct

from qnnspec.model.config import Config

Impact = Literal["breaking", "review", "additive"]
IMPACTS: tuple[Impact, ...] = ("breaking", "review", "additive")  # the gravest first


class Witness(Struct, frozen=True):
    """A config that the old validators do not reject and the new ones do."""

    backend: str
    config: Config
    arch: int | None
    before: str  # the old verdict
    rule: str
    message: str


class Change(Struct, frozen=True):
    impact: Impact
    kind: str
    page: str
    op: str
    operand: str
    summary: str
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()
    rule: str = ""  # the id of the rules that it is about
    restated: bool = False  # every verdict stays as it was
    newly_documented: str = ""  # the kind of table that its page did not have before
    announced: bool | None = None  # whether a history names the op; None where none would
    version: str = ""  # that a history gives
    fingerprints: tuple[str, ...] = ()  # of the vendor's sentences behind it
    witness: Witness | None = None


class NodeChange(Struct, frozen=True):
    """A node of a user's graph whose verdict differs between the releases."""

    name: str
    op: str
    backend: str
    old: str
    new: str
    findings: tuple[str, ...]  # the new release's or, where it has none, the old one's

    @property
    def impact(self) -> Impact:
        if self.new == "unsupported":
            return "breaking"
        return "additive" if self.new == "supported" else "review"


class Diff(Struct, frozen=True):
    old: str
    new: str
    changes: tuple[Change, ...]
    inherited: dict[str, str]  # the pages that the new release takes from an earlier one
    nodes: tuple[NodeChange, ...] | None = None  # None where no graph was given
