"""All that is known of one op, as plain data for the text, the JSON and the matrix."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from qnnspec.emit.lookups import Lookups
from qnnspec.model.evidence import Evidence, RefusedAt, latest
from qnnspec.model.expression import UNSEEN, Loop, Name, Number, call, calls, walk
from qnnspec.model.links import section_url
from qnnspec.model.ops import ALL, DatatypeRow, OpDefinition, Operand, SupplementPage
from qnnspec.model.spec import OpSpec, Rule, Spec, Support
from qnnspec.model.timeline import HistoryEntry
from qnnspec.rules.notation import show
from qnnspec.rules.tables import ANY_CHIP, is_idle, needed
from qnnspec.rules.vintage import as_stated
from qnnspec.rules.wording import demand, is_abridged, requirement

_ENFORCEMENT = {
    None: "",
    "validate": "",
    "build": "refused only when the graph is built",
    "never": "the backend lets it through",
}
_IN_PART = {
    "build": "some such nodes are refused only when the graph is built",
    "never": "the backend lets some such nodes through",
}


class OperandSheet(Struct, frozen=True):
    name: str
    mandatory: bool
    datatypes: tuple[str, ...]
    default: str | None
    values: dict[str, int]
    summary: str
    rank: int | None
    layout: tuple[str, ...]


class RuleSheet(Struct, frozen=True):
    id: str
    configuration: str
    message: str
    notation: str
    origin: str
    fingerprints: tuple[str, ...]
    evidence: Evidence
    refused_at: RefusedAt | None
    words: str  # the message, for a list that says whose rules they are
    general: bool  # the backend has it for all its ops, or nearly
    in_part: bool  # `refused_at` holds for some nodes, and validating refuses the others

    @property
    def basis(self) -> str:
        """Its evidence, and where it is enforced if that is not in validating."""
        stage = _IN_PART[str(self.refused_at)] if self.in_part else _ENFORCEMENT[self.refused_at]
        return "; ".join(filter(None, [self.evidence, stage]))

    @property
    def abridged(self) -> bool:
        return is_abridged(self.words)

    @property
    def remark(self) -> str:
        """What a reader should know beyond the rule. Nothing, for one that is only documented."""
        return self.basis.removeprefix("documented").removeprefix("; ")


def merged(rules: Iterable[RuleSheet]) -> list[tuple[RuleSheet, str]]:
    """A rule that several configurations have stands once, with their labels."""
    found: dict[tuple[str, ...], tuple[RuleSheet, list[str]]] = {}
    for rule in rules:
        key = rule.id, rule.words, rule.remark
        found.setdefault(key, (rule, []))[1].append(rule.configuration)
    return [(rule, "" if ALL in labels else ", ".join(labels)) for rule, labels in found.values()]


class BackendSheet(Struct, frozen=True):
    listed: bool | None  # None where the page is too old to say
    release: str | None  # that its page is from
    link: str
    columns: tuple[str, ...]
    datatypes: tuple[DatatypeRow, ...]
    rules: list[RuleSheet]
    evidence: Evidence  # that it has the op, and these datatypes
    measured: str | None  # the release of the library that was last asked
    master_rules: list[RuleSheet]  # those that stand otherwise on this backend
    lifted: list[RuleSheet]  # the master's rules that do not hold on it
    dated: bool  # only a page of an earlier release speaks for it, so it may take more by now


class Equivalence(Struct, frozen=True):
    framework: str
    name: str  # in lower case, as the tables differ in that
    op: str
    condition: str


class OpSheet(Struct, frozen=True):
    name: str
    member: str
    link: str
    inputs: list[OperandSheet]
    parameters: list[OperandSheet]
    outputs: list[OperandSheet]
    rules: list[RuleSheet]
    backends: dict[str, BackendSheet]
    equivalents: list[Equivalence]
    snpe_runtimes: tuple[str, ...] | None
    history: list[HistoryEntry]


def equivalences(tables: Lookups) -> list[Equivalence]:
    return [
        Equivalence(framework, name, op, condition)
        for framework, names in tables.equivalents.items()
        for name, ops in names.items()
        for op, condition in ops
    ]


def datatypes_in(rows: Iterable[DatatypeRow], column: str = "") -> set[str]:
    """Those of the columns whose names start like this."""
    cells = (cell for row in rows for key, cell in row.operands.items() if key.startswith(column))
    return {name for cell in cells for name in cell}


def op_sheet(
    name: str,
    spec: Spec,
    tables: Lookups,
    history: Iterable[HistoryEntry],
    backends: tuple[str, ...],
) -> OpSheet:
    op = spec.ops[name]
    definition = op.definition
    return OpSheet(
        name,
        op.member,
        section_url("master", name if op.defined else "", spec.pages.get("master")),
        inputs=[_operand(each, op.defined) for each in definition.inputs],
        parameters=[_operand(each, op.defined) for each in definition.parameters],
        outputs=[_operand(each, op.defined) for each in definition.outputs],
        rules=_rules(op.rules, definition, spec),
        backends={backend: _backend(spec, op, backend) for backend in backends},
        equivalents=[each for each in equivalences(tables) if each.op == name],
        snpe_runtimes=tables.layers.get(name),
        history=[each for each in history if each.op == name],
    )


def support_evidence(support: Support) -> Evidence:
    """What it rests on that a backend has an op or lacks it."""
    own = (rule.evidence for rule in support.rules if rule.origin == "support")
    return support.evidence if support.rows else latest(own)


def _backend(spec: Spec, op: OpSpec, backend: str) -> BackendSheet:
    own, page = op.backends[backend], spec.pages.get(backend)
    on_page = isinstance(page, SupplementPage) and any(each.name == op.name for each in page.ops)
    changed = [(old, new) for old, new in own.overrides.items() if not new or new.expr != old.expr]
    rows = [(row.configuration, needed(op, row.operands.items())) for row in own.rows]
    biting = [
        rule for rule in own.rules if not (rule.general and rows and is_idle(rule, rows, ANY_CHIP))
    ]
    return BackendSheet(
        own.listed,
        spec.sources.get(backend),
        section_url(backend, op.name if on_page else "", page),
        own.columns,
        own.rows,
        _rules(biting, op.definition, spec),
        support_evidence(own),
        spec.sources.get(f"{backend}-measured"),
        [_rule(new, op.definition, spec) for _, new in changed if new],
        [_rule(old, op.definition, spec) for old, new in changed if not new],
        backend in spec.inherited and f"{backend}-measured" not in spec.sources,
    )


def _operand(operand: Operand, defined: bool) -> OperandSheet:
    """Only the master says which operands may be left out."""
    datatypes = [
        *operand.datatypes,
        *(["the backend's datatypes"] if operand.backend_specific else []),
    ]
    parts = [
        "mandatory" if operand.mandatory else ("optional" if defined else ""),
        " or ".join(datatypes),
        "scalar" if operand.scalar else "" if operand.rank is None else f"rank {operand.rank}",
        (f"[{', '.join(operand.layout)}]" if operand.layout else ""),
        (f"default {operand.default}" if operand.default else ""),
        ", ".join(f"{name}={value}" for name, value in operand.values.items()),
    ]
    summary = "; ".join(filter(None, parts))
    return OperandSheet(
        operand.name,
        operand.mandatory,
        operand.datatypes,
        operand.default,
        operand.values,
        summary,
        operand.rank,
        operand.layout,
    )


def _rules(rules: Iterable[Rule], op: OpDefinition, spec: Spec) -> list[RuleSheet]:
    """Those that the signature itself shows are left out, as are those on later encodings or on
    inputs that the op lacks, and the doubt about a newer parameter that a rule keeps at its default.
    """
    rules = list(_joined(rules))
    fixed = {
        rule.operand
        for rule in rules
        if rule.configuration == ALL and rule.expr == call("is_default", Name(rule.operand))
    }
    return [
        _rule(rule, op, spec)
        for rule in rules
        if (rule.origin != "signature" or (rule.page != "master" and rule.kind == "dynamic"))
        and not (rule.origin == "newer" and (rule.operand in fixed or calls(rule.expr, "encoding")))
        and not _is_past_the_inputs(rule, op)
    ]


def _joined(rules: Iterable[Rule]) -> Iterator[Rule]:
    """The two parts of a rule take far more words than the whole, unless a correction changed one."""
    rules = list(rules)
    parts: dict[tuple[object, ...], list[Rule]] = {}
    for rule in rules:
        parts.setdefault((rule.id, rule.configuration, rule.whole, rule.evidence), []).append(rule)
    for rule in rules:
        own = parts[rule.id, rule.configuration, rule.whole, rule.evidence]
        if rule.whole is None or len(own) != 2 or own[0].refused_at not in _IN_PART:
            yield replace(rule, whole=None)
        elif rule is own[0]:
            yield replace(rule, expr=rule.whole)


def _is_past_the_inputs(rule: Rule, op: OpDefinition) -> bool:
    match rule.expr:
        case Loop(start=Number(first), stop=Name("inputs")) if first:
            return [each.name for each in op.inputs] == [f"in[{n}]" for n in range(int(first))]
    return False


def _rule(rule: Rule, op: OpDefinition, spec: Spec) -> RuleSheet:
    # A message that is not worded from the expression does not name its operand.
    message = (f"{rule.operand}: " if rule.says and rule.operand else "") + requirement(
        rule, op, spec.chips
    )
    return RuleSheet(
        rule.id,
        rule.configuration,
        message,
        show(as_stated(rule.expr)),
        rule.origin,
        rule.fingerprints,
        rule.evidence,
        rule.refused_at,
        _words(rule, op, spec),
        rule.general,
        rule.whole is not None,
    )


def _words(rule: Rule, op: OpDefinition, spec: Spec) -> str:
    """A fixed message tells of a node that broke the rule, and here there is none."""
    if rule.origin == "newer":
        return f"not known where {rule.operand} {'is set: it ' if rule.says.startswith('is ') else ''}{rule.says}"
    if rule.expr == UNSEEN and rule.says:
        return f"not known: {rule.operand and rule.operand + ' '}{rule.says}"
    doubtful = UNSEEN in walk(rule.expr)
    if doubtful and rule.says.startswith("has ") and rule.origin != "signature":
        return f"not known where {rule.operand or 'a tensor'} {rule.says}"
    if rule.says and rule.origin != "signature" and not (doubtful and rule.evidence == "measured"):
        return (f"{rule.operand}: " if rule.operand else "") + rule.says
    return demand(replace(rule, says=""), op, spec.chips)
