"""Words a rule for a reader. Nothing here comes from the vendor's text.

`requirement` is a rule in words, for any listing. `worded` is what findings say of it.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

import tomli
from msgspec.structs import replace

from qnnspec.model.chips import Chip
from qnnspec.model.expression import (
    FALSE,
    TRUE,
    UNSEEN,
    Call,
    Expr,
    Name,
    Number,
    all_of,
    any_of,
    call,
    implies,
    parts,
    split_condition,
    walk,
)
from qnnspec.model.ops import ALL, OpDefinition, Operand
from qnnspec.model.spec import Rule
from qnnspec.rules.notation import parse, show
from qnnspec.rules.reads import reads_of
from qnnspec.rules.vintage import as_stated
from qnnspec.rules.words.cases import faults
from qnnspec.rules.words.claims import Claim, Claims, Mood
from qnnspec.rules.words.conditions import simplified
from qnnspec.rules.words.messages import Messages
from qnnspec.rules.words.nouns import Glossary, name_of
from qnnspec.runtime._wording import Case, Wording, fitted

MAX_REQUIREMENT = 400
_USUALLY_GIVEN = (".dtype", ".rank", ".shape")
_MAX_ASKS = 170  # which leaves a finding room to say what it depends on


@cache
def roles() -> dict[str, dict[str, str]]:
    """What operands are called, by op and operand: "weights"."""
    text = (Path(__file__).parent.parent / "data/roles.toml").read_text("utf-8")
    return {
        op: {f"in[{place}]": role for place, role in enumerate(entry["inputs"]) if role}
        for entry in tomli.loads(text)["entry"]
        for op in entry["ops"]
    }


def datatype_starts(op: str) -> dict[str, str]:
    """How a message on an operand's datatype starts, where it has a role: "the weights are"."""
    return {
        operand: Claim(f"the {role}", "").stated for operand, role in roles().get(op, {}).items()
    }


@lru_cache(maxsize=20_000)
def notation_of(expr: Expr) -> str:
    """A rule as its findings give it."""
    return show(as_stated(expr))


def requirement(rule: Rule, op: OpDefinition | None = None, chips: Iterable[Chip] = ()) -> str:
    """What a rule asks, with no config at hand: "GPU needs the rank of in[0] to be at most 4".

    With the op it spells defaults out, and with the chips it names them. A rule that would take
    over `MAX_REQUIREMENT` characters has its last conditions counted, and not told.
    """
    who = _who(rule.page, rule.configuration)
    known = glossary(rule, op, chips)
    return rule.says or _requirement(rule.expr, rule.operand, who, known, MAX_REQUIREMENT)


def demand(rule: Rule, op: OpDefinition | None = None, chips: Iterable[Chip] = ()) -> str:
    """The same under a heading that says whose rule it is: "needs the rank of in[0] to be 4".

    A rule whose breach only leaves a node unknown says "may need".
    """
    who = _who(rule.page, rule.configuration)
    condition, wanted = split_condition(rule.expr)
    ways = parts(wanted, "or")
    if rule.says or UNSEEN not in ways or len(ways) == 1:
        return requirement(rule, op, chips).removeprefix(f"{who} ")
    sure = implies(condition, any_of(*(way for way in ways if way != UNSEEN)))
    return re.sub("^needs", "may need", demand(replace(rule, expr=sure), op, chips))


def bare(rule: Rule) -> Wording:
    """What a finding knows of a rule, for a search that reads no message."""
    notation, doubtful = notation_of(rule.expr), UNSEEN in walk(rule.expr)
    basis = rule.configuration, rule.evidence, rule.refused_at, rule.page
    return Wording(rule.operand, notation, "", (), rule.says or notation, doubtful, *basis)


def worded(rule: Rule, op: OpDefinition, chips: Iterable[Chip]) -> tuple[Wording, dict[str, Expr]]:
    """What findings say of a rule, and the terms that it names."""
    # This label stands for whatever datatypes have no other, which tells a reader nothing.
    who = _who(rule.page, rule.configuration.replace("OTHERS", ALL))
    known = glossary(rule, op, chips)
    cases, terms = _cases(rule.expr, rule.operand, who, known)
    reads = reads_of(rule.expr, *(default for _, default in known.defaults))
    wording, asks = bare(rule), rule.says
    if asks:
        cases = tuple(case._replace(text="", when=(), here=()) for case in cases if case.blame)
    elif wording.doubtful or not all(
        each.endswith(_USUALLY_GIVEN) or op.operand(each) for each in reads
    ):
        asks = _requirement(rule.expr, rule.operand, who, known, _MAX_ASKS)
    wording = wording._replace(reads=" ".join(reads), cases=cases, asks=asks)
    return wording, terms | {name: Name(name) for name in reads if op.operand(name)}


def glossary(rule: Rule, op: OpDefinition | None, chips: Iterable[Chip] = ()) -> Glossary:
    """Only what this rule's words depend on, so that like rules of several ops share theirs."""
    named = _named(rule.expr)
    own_roles = {} if rule.says else roles().get(rule.op, {})
    defaults = [
        (each.name, _default(each))
        for each in (op.parameters if op else ())
        if each.name in named and each.default is not None
    ]
    return Glossary(
        tuple([each for each in own_roles.items() if each[0] in named]),
        tuple(defaults),
        tuple((c.number, c.model) for c in reversed(list(chips))) if "soc" in named else (),
    )


@lru_cache(maxsize=20_000)
def _named(expr: Expr) -> frozenset[str]:
    """Its tensors and its names."""
    return frozenset(map(name_of, walk(expr)))


def _default(parameter: Operand) -> Expr:
    default = parse(parameter.default or "")
    names = (name for name, value in parameter.values.items() if Number(value) == default)
    return next(map(Name, names), default)


def _who(page: str, configuration: str) -> str:
    """Whose rule it is."""
    if page == "master":
        return "the op's definition"
    return page.upper() if configuration == ALL else f"{page.upper()} ({configuration})"


@lru_cache(maxsize=20_000)
def _cases(
    expr: Expr, operand: str, who: str, known: Glossary
) -> tuple[tuple[Case, ...], dict[str, Expr]]:
    messages = Messages(known, operand, who)
    return tuple(map(messages.case, faults(simplified(as_stated(expr))))), messages.terms


@lru_cache(maxsize=20_000)
def _requirement(expr: Expr, operand: str, who: str, known: Glossary, room: int) -> str:
    match expr:  # which allows more than the default
        case Call(
            "->", (Call("!=", (Name(name), _)) as test, Call("is_default", (Name(same),)))
        ) if name == same and name in dict(known.defaults):
            expr = implies(test, call("==", Name(name), dict(known.defaults)[name]))
    texts = _ever_shorter(simplified(as_stated(expr)), Claims(known, operand), who)
    return fitted(texts, "", room)


def _ever_shorter(rule: Expr, claims: Claims, who: str) -> Iterator[str]:
    condition, wanted = split_condition(rule)
    for start in _demands(wanted, claims, who):
        for when in _conditions(condition, claims):
            yield f"{start}, {when}" if when and "," in start else f"{start} {when}".rstrip()


def _demands(wanted: Expr, claims: Claims, who: str) -> Iterator[str]:
    ways = [each for each in parts(wanted, "or") if each != UNSEEN]
    if wanted == FALSE:
        yield f"{who} does not take this op"
        return
    mood: Mood
    start, mood = f"{who} needs", "wanted"
    if UNSEEN in parts(wanted, "or"):
        doubt = f"qnnspec cannot tell from one node whether {who} allows this"
        start, mood = f"{doubt}, unless", "stated"
    for count in range(len(ways), 0, -1):
        rest = f", or {_more(len(ways) - count, 'alternative')}" if count < len(ways) else ""
        yield f"{start} {claims.words(any_of(*ways[:count]), mood)}{rest}"
    yield f"{who} has a rule on {claims.own or 'the op'}" if mood == "wanted" else doubt


def _conditions(condition: Expr, claims: Claims) -> Iterator[str]:
    if condition == TRUE:
        yield ""
        return
    yield f"when {claims.words(condition)}"
    cases, tests = parts(condition, "or"), parts(condition, "and")
    for count in reversed(range(1, len(cases))):
        first = claims.words(any_of(*cases[:count]))
        yield f"when {first}, and in {_more(len(cases) - count, 'case')}"
    for count in reversed(range(1, len(tests))):
        first = claims.part(all_of(*tests[:count]))
        yield f"when {first}, under {_more(len(tests) - count, 'condition')}"
    yield "in some cases"


def is_abridged(words: str) -> bool:
    """Whether a requirement left out a part of its rule, in one of the ways above."""
    return bool(re.search(r"\d more (alternative|case|condition)|has a rule on|some cases", words))


def _more(count: int, noun: str) -> str:
    return f"1 more {noun}" if count == 1 else f"{count} more {noun}s"
