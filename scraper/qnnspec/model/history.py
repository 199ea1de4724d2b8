"""The op and API histories, as typed events."""

from typing import Annotated, Literal

from msgspec import Meta, field

from qnnspec.model.page import Fact, Identifier, Page, Version

# A C name, or the name of a header.
Symbol = Annotated[str, Meta(pattern=r"\A[A-Za-z][A-Za-z0-9_]{0,99}(\.h)?\Z")]

OpEventKind = Literal[
    "op-added",  # on a backend's history: the backend gained the op
    "op-deprecated",
    "op-removed",
    "parameter-added",
    "operand-added",
    "datatype-added",
    "dynamic-shapes",
    "incompatible",
    "constraint",  # one was added, changed or lifted
    "extended",
    "clarified",
    "other",
]


class OpEvent(Fact, frozen=True):
    """One item of an op history. An item that says two things gives two, with one fingerprint."""

    kind: OpEventKind
    fingerprint: str
    ops: tuple[Identifier, ...] = ()
    parameters: tuple[Identifier, ...] = ()
    datatypes: tuple[Identifier, ...] = ()
    backends: tuple[Identifier, ...] | None = None  # that support it at first; None if not stated
    configurations: tuple[Identifier, ...] = ()  # HTP's activation types
    unresolved: tuple[Identifier, ...] = ()  # words in an op's place that name no known op


class OpSetVersion(Fact, frozen=True):
    sdk: Version
    opset: Version | None = None
    events: tuple[OpEvent, ...] = ()
    remarks: tuple[str, ...] = ()  # fingerprints of the row's other cells


class OpHistoryPage(Page, frozen=True, tag="op-history"):
    versions: tuple[OpSetVersion, ...]  # the newest first

    @property
    def about(self) -> str:
        """The page whose history it is: `master` or a backend."""
        return self.id.removesuffix("op-history").rstrip("-") or "master"


Api = Literal["core", "system", "backend"]
ApiEventKind = Literal["incompatible", "replaced", "removed", "deprecated", "added", "other"]


class ApiEvent(Fact, frozen=True):
    """One item of an API history. Its kind is the gravest thing that it says."""

    kind: ApiEventKind
    fingerprint: str
    added: tuple[Symbol, ...] = ()
    deprecated: tuple[Symbol, ...] = ()
    removed: tuple[Symbol, ...] = ()
    replaced: dict[Identifier, tuple[Identifier, ...]] = field(default_factory=dict)
    mentioned: tuple[Symbol, ...] = ()  # the other symbols that it names


class ApiBlock(Fact, frozen=True):
    """Items that each belong to some version from `first` to `last`; None is an open end.

    A version of two parts, such as 2.28, does not say which patch.
    """

    api: Api
    first: Version | None = None
    last: Version | None = None
    sdks: tuple[Version, ...] = ()  # from the table's version column
    events: tuple[ApiEvent, ...] = ()
    remarks: tuple[str, ...] = ()  # fingerprints of the rows' other cells


class Compatibility(Fact, frozen=True):
    """What the vendor says of `version` against `other`, or against all before it."""

    api: Api
    kind: Literal["backward", "abi"]
    version: Version
    answer: Literal["yes", "no", "exception"]
    fingerprint: str
    other: Version | None = None
    exceptions: tuple[Symbol, ...] = ()


class ApiHistoryPage(Page, frozen=True, tag="api-history"):
    blocks: tuple[ApiBlock, ...]  # the newest of each API first
    compatibility: tuple[Compatibility, ...] = ()
