"""The op and API histories, as typed events."""

from qnnspec.model.names import Identifier, Version
from qnnspec.model.page import Fact, Page


class OpEvent(Fact, frozen=True):
    """One item of an op history."""

    kind: str
    fingerprint: str
    ops: tuple[Identifier, ...] = ()
    parameters: tuple[Identifier, ...] = ()
    datatypes: tuple[Identifier, ...] = ()


class OpSetVersion(Fact, frozen=True):
    sdk: Version
    opset: Version | None = None
    events: tuple[OpEvent, ...] = ()


class OpHistoryPage(Page, frozen=True, tag="op-history"):
    versions: tuple[OpSetVersion, ...]
