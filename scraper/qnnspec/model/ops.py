"""The master op definition and the backends' supplements."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from qnnspec.model.datatypes import USUAL, Vocabulary
from qnnspec.model.evidence import Evidence
from qnnspec.model.names import IDENTIFIER
from qnnspec.model.page import Fact, Identifier, Page

ALL = "All"

LABEL = r"[A-Za-z0-9][A-Za-z0-9_ +./-]{0,39}"
Label = Annotated[str, Meta(pattern=rf"\A{LABEL}\Z")]
OperandName = Annotated[
    str, Meta(pattern=rf"\A((in|out)\[[0-9]{{1,3}}(\.\.([0-9]{{1,3}}|m))?\]|{IDENTIFIER})?\Z")
]


class Span(NamedTuple):
    """The tensors that a name such as `in[1]`, `in[1..4]` or `out[0..m]` stands for."""

    side: str
    first: int
    last: int | None  # None where there is no end

    @property
    def repeated(self) -> bool:
        return self.last != self.first


@lru_cache(maxsize=4096)
def span_of(operand: str) -> Span | None:
    """The tensors of an operand's name, or None for a parameter's."""
    match = re.fullmatch(r"(in|out)\[(\d+)(?:\.\.(\w+))?\]", operand)
    if not match:
        return None
    side, first, last = match.groups()
    return Span(side, int(first), None if last == "m" else int(last or first))


def slug(operand: str) -> str:
    """An operand as rule ids and generated code name it: `in[0..m]` gives `in0`."""
    span = span_of(operand)
    return f"{span.side}{span.first}" if span else operand


Datatype = Annotated[str, Meta(pattern=r"\A[A-Z][A-Z0-9_]{0,99}\Z")]
ANCHOR = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}"
Anchor = Annotated[str, Meta(pattern=rf"\A{ANCHOR}\Z")]
Fingerprint = Annotated[str, Meta(pattern=r"\A[0-9a-f]{12}\Z")]


class Statement(Fact, frozen=True):
    """One bullet, field or formula: rules, or a note, or neither, which is unread."""

    operand: OperandName
    fingerprint: Fingerprint
    rules: tuple[str, ...] = ()  # in rule notation; they hold together
    note: str = ""  # why it restricts nothing
    dynamic: bool = False  # whether a supplement speaks of dynamic dimensions in it

    @property
    def status(self) -> Literal["rule", "note", "unread"]:
        return "rule" if self.rules else "note" if self.note else "unread"


class Operand(Fact, frozen=True):
    """An input, an output or a parameter, as the master defines it."""

    name: OperandName
    mandatory: bool
    datatypes: tuple[Datatype, ...] = ()
    backend_specific: bool = False  # a backend may take datatypes beyond `datatypes`
    scalar: bool = False  # a parameter that is one value, not a tensor
    rank: int | None = None  # where the master fixes it
    layout: tuple[str, ...] = ()  # its dimensions' names; "..." stands for any number of them
    default: str | None = None  # in rule notation
    values: dict[Identifier, int] = {}
    classes: dict[Identifier, tuple[Identifier, ...]] = {}  # named groups of `values`


class OpDefinition(Fact, frozen=True):
    name: Identifier
    inputs: tuple[Operand, ...] = ()
    parameters: tuple[Operand, ...] = ()
    outputs: tuple[Operand, ...] = ()
    symbols: dict[str, str] = {}  # `N` and the named dimensions, in rule notation
    dynamic: bool = False  # whether any operand is said to take dynamic dimensions
    statements: tuple[Statement, ...] = ()
    text: tuple[Fingerprint, ...] = ()  # of its other sentences; grammar 1 stored none
    vocabulary: Vocabulary = USUAL  # set as a release is read or loaded, and never stored

    @property
    def operands(self) -> tuple[Operand, ...]:
        return self.inputs + self.parameters + self.outputs

    def operand(self, name: str) -> Operand | None:
        """The operand of this name, or the repeated one that takes it in."""
        wanted = span_of(name)
        tensors = self.inputs if wanted and wanted.side == "in" else self.outputs
        for operand in tensors if wanted else self.parameters:
            if operand.name == name:
                return operand
            span = span_of(operand.name) if wanted else None
            if wanted and span and span.first <= wanted.first:
                last = wanted.first if span.last is None else span.last
                if wanted.first <= last:
                    return operand
        return None


def operand_order(name: str) -> tuple[int, int, str]:
    """Inputs, then outputs, then parameters."""
    span = span_of(name)
    return (span.side == "out", span.first, name) if span else (2, 0, name)


def stand_in(name: str, columns: Iterable[str]) -> OpDefinition:
    """A definition for an op that the master lacks, from a supplement's column headings."""
    named = sorted(set(filter(None, columns)), key=operand_order)
    operands = [Operand(column, False, backend_specific=True) for column in named]
    return OpDefinition(
        name,
        tuple(operand for operand in operands if operand.name.startswith("in[")),
        tuple(operand for operand in operands if not span_of(operand.name)),
        tuple(operand for operand in operands if operand.name.startswith("out[")),
    )


class MasterPage(Page, frozen=True, tag="master"):
    grammar: int
    ops: tuple[OpDefinition, ...]
    anchors: dict[Identifier, Anchor] = {}  # those that are not the op's name in lower case


class DatatypeRow(Fact, frozen=True):
    """One combination that a backend accepts: each operand may take any of its datatypes."""

    configuration: Label
    operands: dict[OperandName, tuple[Datatype, ...]]  # empty cells are left out
    evidence: Evidence = "documented"


TableKind = Literal["constraints", "quantization", "support"]


class ConstraintRow(Fact, frozen=True):
    table: TableKind | Literal["correction"]  # the last is never stored
    configuration: Label
    statements: tuple[Statement, ...]


class OpSupplement(Fact, frozen=True):
    name: Identifier
    datatypes: tuple[DatatypeRow, ...] = ()
    constraints: tuple[ConstraintRow, ...] = ()
    text: tuple[Fingerprint, ...] = ()  # of what no row or rule stands for

    @property
    def statements(self) -> tuple[Statement, ...]:
        return tuple(statement for row in self.constraints for statement in row.statements)

    @property
    def columns(self) -> list[str]:
        """The operands that its tables name, those that must be at their defaults too."""
        named = {operand for row in self.datatypes for operand in row.operands}
        for statement in self.statements:
            named.add(statement.operand)
            named.update(re.findall(r"is_default\((\w+)\)", " ".join(statement.rules)))
        return sorted(filter(None, named))


class SupplementPage(Page, frozen=True, tag="supplement"):
    grammar: int
    ops: tuple[OpSupplement, ...]
    anchors: dict[Identifier, Anchor] = {}  # as on the master
