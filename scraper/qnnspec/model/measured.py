"""What a real backend library answered, as tables and rules."""

from typing import ClassVar, Literal

from msgspec.structs import replace

from qnnspec.model.evidence import RefusedAt
from qnnspec.model.names import name_key
from qnnspec.model.ops import DatatypeRow
from qnnspec.model.page import Fact, Identifier, Page

# A wider table of datatypes takes what single changes allow as independent.
EXACT_COLUMNS = 6


class Pair(Fact, frozen=True):
    """Two configs that differ in one thing. `configs/pairs.py` reads and writes them."""

    taken: tuple[str, ...]  # a line for each operand, and one for the chip
    refused: tuple[str, ...]  # the lines that differ


class Enforcement(Fact, frozen=True):
    """Where the library holds configs to a documented rule. A `lifted` rule no longer holds."""

    rule: str  # its id and a digest of its content, so that this lapses if the rule changes
    refused_at: RefusedAt | Literal["lifted"]
    validated_when: str = ""  # a condition under which the validator enforces it all the same


class MeasuredRule(Fact, frozen=True):
    """A rule that no page states."""

    rule: str  # in rule notation
    refused_at: RefusedAt = "validate"
    doubtful: bool = False  # it explains some refusals, but did not earn its place
    pair: Pair | None = None


class GeneralRule(MeasuredRule, frozen=True):
    """A rule of the whole backend."""

    op: str = ""  # that its pair is of
    exceptions: tuple[Identifier, ...] = ()  # the ops that it does not hold for


class MeasuredOp(Fact, frozen=True):
    name: Identifier
    page: str  # digests of what the backend's page said of the op when it was measured
    listed: bool = True
    datatypes: tuple[DatatypeRow, ...] = ()  # an operand with no cell is not checked
    documented: tuple[Enforcement, ...] = ()  # a rule that is not here was not tested
    unknown_parameter: RefusedAt | None = None  # where it refuses a parameter that the op lacks
    rules: tuple[MeasuredRule, ...] = ()
    # General rules, each with a pair whose refused config an earlier library took.
    changes: tuple[MeasuredRule, ...] = ()


class MeasuredPage(Page, frozen=True, tag="measured", kw_only=True):
    """A page with a `base` holds only the ops that differ from that release's page."""

    format: ClassVar[int] = 3

    base: str = ""
    encodings: tuple[Identifier, ...] = ()  # that the library was asked about
    unmeasured: tuple[Identifier, ...] = ()  # ops that it lists, of which it took no config of ours
    general: tuple[GeneralRule, ...] = ()
    changes: dict[Identifier, tuple[MeasuredRule, ...]] = {}  # of ops that differ in nothing else
    ops: tuple[MeasuredOp, ...]

    def differing(self, base: str, earlier: "MeasuredPage") -> "MeasuredPage":
        """This whole page as what differs from an earlier one, unless that has ops which it lacks."""
        known = {op.name: op for op in earlier.ops}
        if known.keys() - {op.name for op in self.ops} - set(self.unmeasured):
            return self
        ops = [op for op in self.ops if known.get(op.name) != op]
        changes = {
            op.name: op.changes
            for op in ops
            if op.name in known and replace(known[op.name], changes=op.changes) == op
        }
        ops = [op for op in ops if op.name not in changes]
        return replace(self, base=base, changes=changes, ops=tuple(ops))

    def whole(self, earlier: "MeasuredPage") -> "MeasuredPage":
        """The opposite of `differing`."""
        ops = {op.name: op for op in (*earlier.ops, *self.ops) if op.name not in self.unmeasured}
        ops |= {n: replace(ops[n], changes=own) for n, own in self.changes.items() if n in ops}
        whole = tuple(ops[name] for name in sorted(ops, key=name_key))
        return replace(self, base="", changes={}, ops=whole)
