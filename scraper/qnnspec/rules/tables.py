"""What a rule comes to on a kind of chip, where only the operands' datatypes are known."""

import operator
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import product
from typing import NamedTuple

from qnnspec.model.chips import Chip
from qnnspec.model.expression import Call, Expr, Name, Number, operand_name, walk
from qnnspec.model.ops import ALL, OpDefinition
from qnnspec.model.spec import OpSpec, Rule, Spec
from qnnspec.rules.notation import show
from qnnspec.rules.operands import first_of

_CHIP_WORDS = {Name("arch"), Name("soc"), Name("has_float")}
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

Cells = Mapping[str, tuple[str, ...]]  # the datatypes of the operands that must be given


class Kind(NamedTuple):
    """Chips that no rule tells apart. `number` is 0 unless a rule names it."""

    arch: int | None
    has_float: bool | None
    number: int | None


ANY_CHIP = Kind(None, None, None)


def kinds_of(chips: Iterable[Chip], specs: Iterable[Spec]) -> list[Kind]:
    """One for each chip."""
    rules = (r for spec in specs for op in spec.ops.values() for r in op.backends["htp"].rules)
    named = {
        node.value
        for expr in {rule.expr for rule in on_chips(rules)}
        if Name("soc") in walk(expr)
        for node in walk(expr)
        if isinstance(node, Number)
    }
    return [Kind(c.arch, c.has_float, c.number if c.number in named else 0) for c in chips]


def on_chips(rules: Iterable[Rule]) -> list[Rule]:
    return [rule for rule in rules if _reads_chip(rule.expr)]


@cache
def _reads_chip(expr: Expr) -> bool:
    return not _CHIP_WORDS.isdisjoint(walk(expr))


@cache
def may_narrow(expr: Expr, chip: Kind) -> bool:
    """Whether datatypes alone may break it on the chip."""
    return truth(expr, {}, chip) is not True and _may_settle(expr, False)


def _may_settle(expr: Expr, value: bool) -> bool:
    """Whether `truth` could ever give this value."""
    match expr:
        case Call("not", (inner,)):
            return _may_settle(inner, not value)
        case Call("->", (condition, demand)):
            return _may_settle(Call("or", (Call("not", (condition,)), demand)), value)
        case Call("and" | "or" as function, args):
            return (any if (function == "or") == value else all)(
                _may_settle(e, value) for e in args
            )
        case Call("given") | Name("true" | "false") | Call(_, (Call("dtype"), *_)):
            return True
    return _reads_chip(expr)


def may_be_kept(expr: Expr, given: Cells, chip: Kind) -> bool:
    return _truth_in(expr, given, chip) is not False


def is_idle(rule: Rule, rows: Iterable[tuple[str, Cells]], chip: Kind) -> bool:
    """Whether every node that fits one of these labelled rows keeps it."""
    own = (cells for label, cells in rows if rule.configuration in (ALL, label))
    return all(_truth_in(rule.expr, cells, chip) for cells in own)


def needed(op: OpSpec, row: Iterable[tuple[str, tuple[str, ...]]]) -> Cells:
    cells = (each for each in row if is_needed(op.definition, op.defined, each[0]))
    return {first_in(column): names for column, names in cells}


def is_needed(op: OpDefinition, defined: bool, column: str) -> bool:
    """Only the master says which operands may be left out, and every op has its first ones."""
    operand = op.operand(column)
    return bool(operand and operand.mandatory) if defined else column in ("in[0]", "out[0]")


@cache
def first_in(column: str) -> str:
    """`in[0]` for `in[0..m]`."""
    return show(first_of(column))


def _truth_in(expr: Expr, given: Cells, chip: Kind) -> bool | None:
    """`truth`, remembered by the cells that the rule reads."""
    return _truth(expr, tuple(map(given.get, _tensors(expr))), chip)


@cache
def _tensors(expr: Expr) -> list[str]:
    return sorted({name for node in walk(expr) if (name := operand_name(node))})


@cache
def _truth(expr: Expr, cells: tuple[tuple[str, ...] | None, ...], chip: Kind) -> bool | None:
    given = {name: cell for name, cell in zip(_tensors(expr), cells, strict=True) if cell}
    return truth(expr, given, chip)


def truth(expr: Expr, given: Cells, chip: Kind) -> bool | None:
    """None where that depends on more than the chip and the datatypes that operands may have."""
    match expr:
        case Name("true" | "false" as word):
            return word == "true"
        case Name("has_float"):
            return chip.has_float
        case Call("not", (inner,)):
            inside = truth(inner, given, chip)
            return None if inside is None else not inside
        case Call("->", (condition, demand)):
            return truth(Call("or", (Call("not", (condition,)), demand)), given, chip)
        case Call("and" | "or" as function, args):
            truths, decisive = {truth(arg, given, chip) for arg in args}, function == "or"
            return decisive if decisive in truths else None if None in truths else not decisive
        case Call("given", (tensor,)) if operand_name(tensor) in given:
            return True
        case Call("==", (Call("dtype") as one, Call("dtype") as other)):
            pairs = product(_values(one, given, chip), _values(other, given, chip))
            return _agreed({a == b for a, b in pairs})
        case Call(function, (term, *others)) if values := _values(term, given, chip):
            return _agreed({_compare(function, value, others) for value in values})
    return None


def _agreed(truths: set[bool | None]) -> bool | None:
    return truths.pop() if len(truths) == 1 else None


def _values(term: Expr, given: Cells, chip: Kind) -> list[Expr]:
    match term:
        case Name("soc") if chip.number is not None:
            return [Number(chip.number)]
        case Name("arch") if chip.arch:
            return [Number(chip.arch)]
        case Call("dtype", (tensor,)):
            return [Name(name) for name in given.get(operand_name(tensor) or "", ())]
    return []


def _compare(function: str, value: Expr, others: list[Expr]) -> bool | None:
    if not all(isinstance(other, type(value)) for other in others):
        return None
    if function in ("in", "==", "!="):
        return (value in others) != (function == "!=")
    match value, others:
        case Number(left), [Number(right)] if function in _ORDERS:
            return bool(_ORDERS[function](left, right))
    return None
