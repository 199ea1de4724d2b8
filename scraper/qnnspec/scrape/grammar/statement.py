"""Reads one statement, whole or not at all."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from qnnspec.model.datatypes import Vocabulary
from qnnspec.model.expression import (
    FALSE,
    TRUE,
    Call,
    Expr,
    Loop,
    Name,
    all_of,
    call,
    calls,
    implies,
    negate,
    parts,
    split_condition,
    walk,
)
from qnnspec.model.names import name_key
from qnnspec.model.ops import OpDefinition
from qnnspec.rules.functions import Type
from qnnspec.rules.lowering import Lowering
from qnnspec.rules.notation import RuleError, show
from qnnspec.rules.subjects import kind_of, range_of
from qnnspec.scrape.grammar.kinds import SENTENCE, TABLE, note
from qnnspec.scrape.grammar.notes import REASONS
from qnnspec.scrape.grammar.phrases import Step, Unclear
from qnnspec.scrape.grammar.quantization import for_its_encodings
from qnnspec.scrape.grammar.roles import has_peers, with_inputs_named
from qnnspec.scrape.grammar.scope import Scope
from qnnspec.scrape.grammar.sense import check_sense, clash
from qnnspec.scrape.grammar.spelling import respelt

GRAMMAR = 2  # goes up whenever a statement would be read otherwise

MAX_STATEMENT = 6000
MAX_SENTENCE = 600

HEADING = re.compile(r"(?i)(dynamic shape|shape|value|data ?type|number|rank|quantization)s? ?: ?")
_CONTINUES = r"\(?except|otherwise|it is '|the quantization axis is determined"
_BOUNDARY = re.compile(rf"(?i)\.(?<!\be\.g\.)(?<!\bi\.e\.)(?<![.,\[ ]\.) +(?!{_CONTINUES})")
_ON_DYNAMIC = ("dynamic", "has_dynamic", "dynamic_broadcast", "dynamic_result")
_OF_AN_ENCODING = ("bitwidth", "block_size", "block_scale_bitwidth")


class Reading(NamedTuple):
    """Rules in notation, or the reason for a note. With neither, the statement is unread."""

    rules: tuple[str, ...] = ()
    note: str = ""
    parsed: tuple[Expr, ...] = ()  # the same rules


UNREAD = Reading()


class NoReading(RuleError):
    """A sentence that no pattern reads."""

    def __init__(self, scope: Scope) -> None:
        super().__init__("no pattern reads the whole sentence")
        self.scope = scope


def sentences(text: str) -> list[str]:
    """A sentence that only goes on with the one before it stays joined to it."""
    return [sentence for part in _BOUNDARY.split(text) if (sentence := part.strip(" ."))]


def reader(op: OpDefinition) -> Callable[[str, str], Reading]:
    """Reads statements on one op, given the operand and the text.

    Ops with the same operands have many sentences in common, and each is read once for them all.
    """
    # An op's name is part of its parameters' macros, and may head a list.
    name = op.name if any(parameter.values for parameter in op.parameters) else ""
    known = _readings(
        (msgspec.json.encode((op.operands, op.symbols)), name, has_peers(op), op.vocabulary)
    )
    own_name = name_key(op.name)

    def read(operand: str, text: str) -> Reading:
        key = (operand, text, own_name if own_name in name_key(text) else "")
        if key not in known:
            known[key] = read_statement(op, operand, text)
        return known[key]

    return read


@lru_cache(maxsize=1000)
def _readings(signature: object) -> dict[tuple[str, str, str], Reading]:
    return {}


def read_statement(op: OpDefinition, operand: str, text: str) -> Reading:
    try:
        return understood(op, operand, text, [])
    except (RuleError, RecursionError):
        return UNREAD


def understood(op: OpDefinition, operand: str, text: str, steps: list[Step]) -> Reading:
    """The reading, with each sentence's put in `steps`. A RuleError says why there is none."""
    meaning = read_prose(op, operand, text, steps=steps)
    if meaning == TRUE:
        raise RuleError("it would compare a thing with itself")
    reading = conclude(op, operand, meaning)
    check_sense(op, reading.parsed)
    return reading


def read_prose(
    op: OpDefinition,
    operand: str,
    text: str,
    extra: Mapping[str, Expr] = {},
    steps: list[Step] | None = None,
) -> Expr:
    """Everything that the text asks. Raises RuleError where any of it is not understood."""
    if len(text) > MAX_STATEMENT:
        raise RuleError("the statement is too long")
    steps = [] if steps is None else steps
    headings = [""]
    while match := HEADING.match(text):
        headings.append(match[1].lower().replace("data type", "datatype"))
        text = text[match.end() :]
    text = respelt(text.strip(" ."))
    if not text:
        return note("dynamic" if "dynamic shape" in headings else "empty")

    scope = Scope(op, operand, extra, headings[-1])
    if tables := TABLE.readings(scope, text):
        steps.append(_only(scope, tables))
        return _under(scope, headings, steps[-1].meaning)
    found: list[Expr] = []
    topic = None
    for sentence in sentences(text):
        if len(sentence) > MAX_SENTENCE:
            raise RuleError("the sentence is too long")
        sentence = with_inputs_named(op, operand, sentence)
        scope = Scope(op, operand, extra, headings[-1], topic, sentence)
        steps.append(_only(scope, SENTENCE.readings(scope, sentence)))
        meaning = _after(scope, found, steps[-1].meaning)
        condition = split_condition(meaning)[0]
        topic = topic if condition == TRUE else condition
        found.append(meaning)
    found = [for_its_encodings(scope, meaning) for meaning in found]
    return all_of(*(_under(scope, headings, meaning) for meaning in found))


def _only(scope: Scope, steps: list[Step]) -> Step:
    """The one reading of a sentence. Those that do not fit the op are none."""
    if len(steps) > 1:
        distinct: dict[frozenset[str], Step] = {}
        for step in steps:
            try:
                reading = conclude(scope.op, scope.operand, step.meaning)
            except RuleError:
                continue
            distinct.setdefault(
                frozenset(part for rule in reading.parsed for part in _apart(rule)), step
            )
        if len(distinct) > 1:
            shown = sorted(" and ".join(sorted(rules)) or "nothing" for rules in distinct)
            raise Unclear(f"it may mean {'; or '.join(shown)}")
        steps = list(distinct.values())
    if not steps:
        raise NoReading(scope)
    return steps[0]


def _apart(rule: Expr) -> list[str]:
    """One loop over two demands means what two loops do."""
    if isinstance(rule, Loop) and rule.function == "all":
        return [show(replace(rule, body=part)) for part in parts(rule.body, "and")]
    return [show(rule)]


def _after(scope: Scope, earlier: list[Expr], meaning: Expr) -> Expr:
    """A sentence may go on with an earlier one's case, or make an exception to it."""
    if split_condition(meaning)[0] == TRUE and not calls(meaning, "note"):
        if scope.topic and calls(scope.topic, "encoding") and calls(meaning, *_OF_AN_ENCODING):
            return implies(scope.topic, meaning)
        if scope.topic or note("permission") in earlier:
            raise Unclear("the sentence may hold only in the case that an earlier one speaks of")
    if earlier and clash(scope.op, _rules(scope, all_of(*earlier)), _rules(scope, meaning)):
        raise Unclear("one sentence may be an exception or an alternative to another")
    return meaning


def _rules(scope: Scope, meaning: Expr) -> tuple[Expr, ...]:
    return conclude(scope.op, scope.operand, meaning).parsed


def _under(scope: Scope, headings: list[str], meaning: Expr) -> Expr:
    """What a sentence asks where a heading narrows it."""
    for rule in _rules(scope, meaning) if "quantization" in headings else ():
        if kind_of(rule, scope.op) != "quantization" and not calls(rule, "encoding"):
            raise Unclear("it may hold only for quantized tensors")
    if "dynamic shape" in headings and not calls(meaning, *_ON_DYNAMIC):
        return implies(call("has_dynamic", scope.own_tensor), meaning)
    return meaning


def conclude(op: OpDefinition, operand: str, reading: Expr) -> Reading:
    """Splits a reading into rules that each have one subject, and checks their types."""
    rules: dict[str, Expr] = {}
    reasons = []
    for condition, demand in _demands(reading, TRUE):
        match demand:
            case Call("note", (Name(reason),)) if not calls(condition, "note"):
                reasons.append(REASONS[reason])
            case _:
                rule = negate(condition) if demand == FALSE else implies(condition, demand)
                rule = Scope(op, operand).for_each(rule)
                _check(rule, op)
                rules[show(rule)] = rule
    if rules:
        return Reading(tuple(rules), "", tuple(rules.values()))
    return Reading(note=reasons[0] if reasons else REASONS["names"])


def _demands(expr: Expr, outer: Expr) -> Iterator[tuple[Expr, Expr]]:
    condition, demand = split_condition(expr)
    condition = all_of(outer, condition)
    pending = list(parts(demand, "and"))
    if len(pending) == 1:
        if demand != TRUE:
            yield condition, demand
        return
    while pending:
        if range_of(pair := all_of(*pending[:2])):
            yield condition, pair
            del pending[:2]
        else:
            yield from _demands(pending.pop(0), condition)


def _check(rule: Expr, op: OpDefinition) -> None:
    match rule:
        case Call("is_default", (Name(),)):
            return  # of a parameter that may be newer than the master
    if rule == FALSE:
        raise RuleError("nothing would pass")
    if any(Name(parameter.name) in walk(rule) for parameter in op.parameters):
        Lowering(op).expect(rule, Type.TRUTH)
        return
    # Many ops have the same tensors, and the same rules on them.
    fitting = _fitting(tuple(each.name for each in op.inputs + op.outputs), op.vocabulary)
    if rule not in fitting:
        Lowering(op).expect(rule, Type.TRUTH)
        fitting.add(rule)


@lru_cache(maxsize=1000)
def _fitting(tensors: tuple[str, ...], vocabulary: Vocabulary) -> set[Expr]:
    return set()
