"""Sets rules and datatypes aside on one backend, for a correction or a measurement."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace

from qnnspec.model.evidence import Evidence
from qnnspec.model.expression import TRUE, Expr, implies, negate
from qnnspec.model.ops import ALL, DatatypeRow
from qnnspec.model.spec import Rule, Support


def loosened(rule: Rule, unless: Expr, evidence: Evidence) -> Rule | None:
    """The rule for the configs that do not meet `unless`, or None where that leaves none."""
    expr = implies(negate(unless), rule.expr)
    if expr == TRUE:
        return None
    return replace(rule, expr=expr, evidence=evidence, general=False, pair=None, whole=None)


def revised(
    support: Support, master: tuple[Rule, ...], revise: Callable[[Rule], Rule | None]
) -> Support:
    """Puts every rule that holds on a backend through `revise`, and leaves the master as it is."""
    overrides = {}
    for rule in master:
        standing = support.overrides.get(rule, rule)
        if (new := standing and revise(standing)) != rule:
            overrides[rule] = new
    return replace(
        support, rules=tuple(filter(None, map(revise, support.rules))), overrides=overrides
    )


def without(rows: tuple[DatatypeRow, ...], removed: DatatypeRow) -> tuple[DatatypeRow, ...]:
    """A table less every combination in which each of `removed`'s operands has a datatype of its
    cell. A row that admits others too is split."""
    hit = [row for row in rows if _overlaps(row, removed)]
    left = [part for row in rows for part in (_rest(row, removed) if row in hit else [row])]
    # A refusal rests on the table as a whole, so the rows that stay carry the correction.
    return tuple(replace(row, evidence="corrected") for row in left) if hit else rows


def _overlaps(row: DatatypeRow, removed: DatatypeRow) -> bool:
    return removed.configuration in (ALL, row.configuration) and all(
        set(names) & set(row.operands.get(operand, ()))
        for operand, names in removed.operands.items()
    )


def _rest(row: DatatypeRow, removed: DatatypeRow) -> Iterator[DatatypeRow]:
    cells = dict(row.operands)
    for operand, names in removed.operands.items():
        if others := tuple(name for name in cells[operand] if name not in names):
            yield replace(row, operands=cells | {operand: others})
        cells[operand] = tuple(name for name in cells[operand] if name in names)
