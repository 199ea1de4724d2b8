"""Applies a release's measurements to what its pages say of one op on one backend."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping

import msgspec
from msgspec.structs import replace

from qnnspec.model.errors import InputError
from qnnspec.model.expression import (
    FALSE,
    UNSEEN,
    Expr,
    among,
    any_of,
    call,
    calls,
    implies,
    operand_name,
    split_condition,
)
from qnnspec.model.measured import Enforcement, GeneralRule, MeasuredOp, MeasuredPage, MeasuredRule
from qnnspec.model.memory import per_op
from qnnspec.model.names import BACKENDS, name_key
from qnnspec.model.ops import ALL, OpDefinition, SupplementPage, stand_in
from qnnspec.model.page import Page
from qnnspec.model.spec import Rule, Support
from qnnspec.model.versions import version_key
from qnnspec.release.loosening import loosened
from qnnspec.rules.keys import digest
from qnnspec.rules.lowering import violation
from qnnspec.rules.notation import RuleError, parse
from qnnspec.rules.subjects import kind_of, operand_of
from qnnspec.rules.vintage import quantized, within_encodings

# Pages that were measured before the chips were list the chips without float.
_CHIPS_WITH_FLOAT = re.compile(r"\bsoc not in \{[\d, ]+\}")
_TENSOR = re.compile(r"\b(?:in|out)\[\d+\]")


def reference(rule: Rule) -> str:
    """How a measurement names a documented rule."""
    return f"{rule.id} {digest(rule)}"


def page_digests(page: Page | None) -> dict[str, str]:
    """Two digests of what a stored supplement says of each op, by `name_key`.

    That of its words outlasts a new grammar, and that of its reading outlasts a rewording.
    """
    digests = {}
    for op in page.ops if isinstance(page, SupplementPage) else ():
        words = sorted({each.fingerprint for each in op.statements})
        reading = sorted(
            (row.configuration, each.operand, each.rules or (each.note or each.fingerprint,))
            for row in op.constraints
            for each in row.statements
        )
        encoded = (msgspec.json.encode((op.datatypes, said)) for said in (words, reading))
        digests[name_key(op.name)] = " ".join(f"{zlib.crc32(each):08x}" for each in encoded)
    return digests


def on_later_encodings(rule: Rule) -> bool:
    return rule.origin == "newer" and calls(rule.expr, "encoding")


def with_operands(op: OpDefinition, columns: Iterable[str]) -> OpDefinition:
    """An op that the master lacks has the operands that a table gives it."""
    more = stand_in(op.name, (column for column in columns if not op.operand(column)))
    return replace(op, inputs=op.inputs + more.inputs, outputs=op.outputs + more.outputs)


class Measurements:
    """Those that hold for a release. `overtaken` has the ops that a later page speaks of anew."""

    def __init__(self, pages: Mapping[str, Page], sources: Mapping[str, str]) -> None:
        self._ops: dict[tuple[str, str], MeasuredOp] = {}
        self._pages: dict[str, MeasuredPage] = {}
        self.overtaken: dict[str, list[str]] = {}
        for backend in BACKENDS:
            if not isinstance(page := pages.get(f"{backend}-measured"), MeasuredPage):
                continue
            self._pages[backend] = page
            later = version_key(sources.get(backend, "0")) > version_key(sources[page.id])
            said = page_digests(pages.get(backend)) if later else {}
            for op in page.ops:
                now = said.get(name_key(op.name), "").split(" ")
                if later and set(now).isdisjoint(op.page.split(" ")):
                    self.overtaken.setdefault(backend, []).append(op.name)
                else:
                    self._ops[backend, name_key(op.name)] = op

    def holds(self, backend: str, op: str) -> bool:
        return (backend, name_key(op)) in self._ops

    def columns(self, op: str) -> set[str]:
        """A tensor whose datatype goes unchecked has no column, but a rule may name it."""
        found: set[str] = set()
        for each in filter(None, (self._ops.get((name, name_key(op))) for name in BACKENDS)):
            found.update(*(row.operands for row in each.datatypes))
            found.update(*(_TENSOR.findall(rule.rule) for rule in each.rules))
        return found

    def applied(
        self, backend: str, op: OpDefinition, master: tuple[Rule, ...], support: Support
    ) -> Support:
        measured = self._ops.get((backend, name_key(op.name)))
        if measured is None:
            return support
        page = self._pages[backend]
        changes = {each.rule: each.pair for each in measured.changes}
        general = [
            replace(each, op=op.name, pair=changes[each.rule]) if each.rule in changes else each
            for each in page.general
            if measured.name not in each.exceptions
        ]
        return _as_measured(backend, op, master, support, measured, general, page.encodings)


@per_op
def _as_measured(
    backend: str,
    op: OpDefinition,
    master: tuple[Rule, ...],
    support: Support,
    measured: MeasuredOp,
    general: list[GeneralRule],
    encodings: tuple[str, ...],
) -> Support:
    if not measured.listed:
        says = f"{backend.upper()} does not have this op"
        rule = Rule(backend, op.name, "", "support", FALSE, ALL, "support", (), says)
        return Support(False, (), (replace(rule, evidence="measured", refused_at="validate"),))
    found = {each.rule: each for each in measured.documented}
    overrides, rules = {}, []
    for rule in master:
        if enforcement := found.get(reference(rule)):
            overrides[rule], part = _enforced(rule, enforcement, op)
            rules += [part] if part else []
    for rule in support.rules:
        if enforcement := found.get(reference(rule)):
            rules += filter(None, _enforced(rule, enforcement, op))
        elif rule.origin != "support" and not on_later_encodings(rule):
            rules.append(rule)
    rules += _undocumented(backend, op, (*general, *measured.rules), encodings)
    rules += _beyond(backend, op, rules, encodings)
    rows = tuple(replace(row, evidence="measured") for row in measured.datatypes)
    return Support(True, rows, tuple(rules), overrides, "validate", measured.unknown_parameter)


def fitting(text: str, op: OpDefinition) -> Expr | None:
    """A stored expression, or None where it was measured against a master that this one is not."""
    try:
        expr = parse(_CHIPS_WITH_FLOAT.sub("has_float", text))
    except RuleError as error:
        raise InputError(f"a stored measurement of {op.name} is damaged ({error})") from None
    try:
        violation(expr, op)
    except RuleError:
        return None
    return expr


def _enforced(rule: Rule, found: Enforcement, op: OpDefinition) -> tuple[Rule | None, Rule | None]:
    """The rule as it stands, and the part of it that the validator enforces where that is less."""
    rest = None if found.refused_at == "lifted" else replace(rule, refused_at=found.refused_at)
    if not found.validated_when:
        return rest, None
    if (when := fitting(found.validated_when, op)) is None:
        return rule, None
    evidence = rule.evidence if rest else "measured"
    part = replace(rule, expr=implies(when, rule.expr), evidence=evidence, refused_at="validate")
    rest = rest and loosened(rest, when, rule.evidence)
    if rest and rule.page != "master":
        return replace(rest, whole=rule.expr), replace(part, whole=rule.expr)
    return rest, part


def _undocumented(
    backend: str, op: OpDefinition, rules: Iterable[MeasuredRule], encodings: tuple[str, ...]
) -> Iterator[Rule]:
    for stored in rules:
        if (expr := fitting(stored.rule, op)) is None:
            continue
        rule = Rule(
            backend,
            op.name,
            operand_of(expr, op),
            kind_of(expr, op),
            within_encodings(expr, encodings),
            origin="measurement",
            evidence="measured",
            refused_at=stored.refused_at,
            pair=stored.pair,
        )
        if expr == FALSE:  # that no config of ours builds may be the fault of our example
            says = "the op validates, but none of the graphs that were tried with it builds"
            rule = replace(rule, kind="build", expr=UNSEEN, says=says)
        elif stored.doubtful:
            condition, demand = split_condition(rule.expr)
            says = "is like configs that the backend refused, for a reason that is not settled"
            rule = replace(rule, expr=implies(condition, any_of(demand, UNSEEN)), says=says)
        elif isinstance(stored, GeneralRule):
            rule = replace(rule, general=True, pair=stored.pair if stored.op == op.name else None)
        yield rule


def _beyond(
    backend: str, op: OpDefinition, rules: Iterable[Rule], encodings: tuple[str, ...]
) -> list[Rule]:
    """An encoding that the library was not asked about is unknown wherever a rule reads one."""
    tensors = {operand_name(tensor): tensor for rule in rules for tensor in quantized(rule.expr)}
    says = "has an encoding that was not measured"
    return [
        Rule(
            backend,
            op.name,
            name,
            "newer",
            any_of(among(call("encoding", tensor), encodings), UNSEEN),
            ALL,
            "newer",
            (),
            says,
            "measured",
        )
        for name, tensor in sorted((name, tensor) for name, tensor in tensors.items() if name)
    ]
