"""The datatypes that a backend takes for an op, on each kind of chip."""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec import Struct

from qnnspec.emit.sheets import support_evidence
from qnnspec.model.evidence import Evidence
from qnnspec.model.expression import Expr
from qnnspec.model.memory import per_op
from qnnspec.model.ops import ALL, DatatypeRow, OpDefinition
from qnnspec.model.spec import OpSpec, Rule, Support
from qnnspec.rules.tables import (
    ANY_CHIP,
    Kind,
    first_in,
    is_needed,
    may_be_kept,
    may_narrow,
    on_chips,
)

# Each column with its datatypes, and whether its operand must be given.
Operands = tuple[tuple[str, tuple[str, ...], bool], ...]
Row = tuple[DatatypeRow, Operands]


class Line(Struct, frozen=True, array_like=True, cache_hash=True):
    """A row of a datatype table, with a list for each column."""

    configuration: str
    datatypes: tuple[tuple[str, ...], ...]
    evidence: Evidence


class Datatypes(Struct, frozen=True):
    first: tuple[str, ...] | None  # of the first input; None where the table does not say
    every: tuple[str, ...]  # of any operand
    lines: tuple[Line, ...]


class Cell(Struct, frozen=True):
    listed: bool | None
    evidence: Evidence
    columns: tuple[str, ...]
    datatypes: Datatypes
    narrower: tuple[tuple[tuple[int, ...], Datatypes], ...]  # with the places of their kinds

    def on(self, kind: int) -> Datatypes:
        return next((own for places, own in self.narrower if kind in places), self.datatypes)


def cell(op: OpSpec, backend: str, kinds: Sequence[Kind]) -> Cell:
    master = op.master_rules(backend)
    return _cell(backend, op.definition, op.defined, op.backends[backend], master, kinds)


@per_op
def _cell(
    _: str,
    op: OpDefinition,
    defined: bool,
    support: Support,
    master: tuple[Rule, ...],
    kinds: Sequence[Kind],
) -> Cell:
    columns = support.columns
    # With no definition, a row is known to work only with all the operands that it was seen with.
    needed = [not defined or is_needed(op, defined, key) for key in columns]
    rows = [
        (
            row,
            tuple(
                (key, row.operands.get(key, ()), must)
                for key, must in zip(columns, needed, strict=True)
            ),
        )
        for row in support.rows
    ]

    for_chips = on_chips(support.rules)
    for_all = [rule for rule in (*master, *support.rules) if rule not in for_chips]
    possible = list(_kept(rows, for_all, ANY_CHIP))

    def lines(kind: Kind) -> Iterator[Line]:
        for row, operands in _kept(possible, for_chips, kind):
            yield Line(row.configuration, tuple(names for _, names, _ in operands), row.evidence)

    # An op with no input, such as a random generator, is told by its output.
    start = "in[0" if op.inputs else "out[0"
    firsts = [place for place, key in enumerate(columns) if key.startswith(start)]
    stated = bool(rows) and all(any(own[at][1] for at in firsts) for _, own in rows)
    order = op.vocabulary.datatypes

    @cache
    def datatypes(table: tuple[Line, ...]) -> Datatypes:
        first = {name for line in table for at in firsts for name in line.datatypes[at]}
        every = {name for line in table for names in line.datatypes for name in names}
        ordered = tuple(name for name in order if name in every)
        return Datatypes(
            tuple(n for n in ordered if n in first) if stated else None, ordered, table
        )

    whole = datatypes(tuple(lines(ANY_CHIP)))
    narrower: dict[Datatypes, list[int]] = {}
    for place, kind in enumerate(kinds if for_chips else ()):
        if (narrow := datatypes(tuple(lines(kind)))) != whole:
            narrower.setdefault(narrow, []).append(place)
    groups = tuple((tuple(places), each) for each, places in narrower.items())
    return Cell(support.listed, support_evidence(support), columns, whole, groups)


def _kept(rows: Sequence[Row], rules: Sequence[Rule], chip: Kind) -> Iterator[Row]:
    biting = [rule for rule in rules if may_narrow(rule.expr, chip)]
    for row, operands in rows:
        own = tuple(rule.expr for rule in biting if rule.configuration in (ALL, row.configuration))
        yield from ((row, each) for each in (_on_chip(operands, own, chip) if own else [operands]))


@cache
def _on_chip(operands: Operands, rules: tuple[Expr, ...], chip: Kind) -> list[Operands]:
    """The row less what the rules refuse on the chip, whatever else a config has. Where that
    differs between the first operand's datatypes, the row is split."""
    (key, firsts, must), *rest = operands
    if not firsts:
        return [each] if (each := _narrowed(operands, rules, chip)) else []
    alike: dict[Operands, list[str]] = {}
    for name in firsts:
        if narrow := _narrowed(((key, (name,), must), *rest), rules, chip):
            alike.setdefault(narrow[1:], []).append(name)
    return [((key, tuple(names), must), *others) for others, names in alike.items()]


def _narrowed(operands: Operands, rules: tuple[Expr, ...], chip: Kind) -> Operands:
    """Empty where an operand that must be given has no datatype left."""
    needed = {first_in(key): names for key, names, must in operands if must and names}

    def possible(key: str, name: str) -> bool:
        given = needed | {first_in(key): (name,)}
        return all(may_be_kept(expr, given, chip) for expr in rules)

    kept = tuple(
        (key, tuple(name for name in names if possible(key, name)), must)
        for key, names, must in operands
    )
    lost = (
        must and was and not now for (_, was, must), (_, now, _) in zip(operands, kept, strict=True)
    )
    return () if any(lost) else kept
