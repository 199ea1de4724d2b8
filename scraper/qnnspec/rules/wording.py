"""Words a rule as a message. Nothing here comes from the vendor's text."""

from typing import NamedTuple

from qnnspec.model.expression import (
    TRUE,
    UNSEEN,
    Call,
    Expr,
    Loop,
    Name,
    Number,
    operand_name,
    split_condition,
    walk,
)
from qnnspec.model.names import listing
from qnnspec.model.ops import ALL, OpDefinition
from qnnspec.model.spec import Rule
from qnnspec.rules.algebra import membership
from qnnspec.rules.functions import BUILTINS, defined
from qnnspec.rules.notation import parse, show
from qnnspec.rules.subjects import range_of

_LIMITS = {
    "==": "",
    "!=": "other than ",
    "<=": "at most ",
    ">=": "at least ",
    "<": "below ",
    ">": "above ",
}
_STATES = {
    "static": "static",
    "sparse": "sparse",
    "given": "given",
    "has_dynamic": "of a dynamic shape",
}


class Complaint(NamedTuple):
    """A message for a broken rule, as a format string with the terms that fill it."""

    template: str
    terms: tuple[Expr, ...] = ()


def _who(rule: Rule) -> str:
    if rule.page == "master":
        return "the op's definition"
    return rule.page.upper() + (f" ({rule.configuration})" if rule.configuration != ALL else "")


def _alternatives(members: tuple[Expr, ...]) -> str:
    return listing(map(show, members), "or")


def _limit(demand: Expr) -> tuple[Expr, str, tuple[Expr, ...]] | None:
    """The term that a simple demand limits, the limit in words, and the terms in the limit."""
    if found := membership(demand):
        return found[0], _alternatives(found[1]), ()
    if (bounds := range_of(demand)) and bounds.low_included:
        low, high = show(bounds.low), show(bounds.high)
        text = (
            f"from {low} to {high}" if bounds.high_included else f"at least {low} and below {high}"
        )
        return bounds.term, text, (bounds.low, bounds.high)
    match demand:
        case Call("not", (Call("in", (term, *members)),)):
            return term, f"other than {_alternatives(tuple(members))}", ()
        case Call(operator, (term, limit)) if operator in _LIMITS:
            return term, _LIMITS[operator] + show(limit), (limit,)
    return None


def _english(demand: Expr) -> str:
    match demand:
        case Name("unseen"):
            return "something that a config does not show"
        case Call("==", (Call("%", (term, divisor)), Number(0))):
            return f"{show(term)} to be a multiple of {show(divisor)}"
        case Call("==", (Call("occurrences", (values, value)), Call("len", (again,)))) if (
            values == again
        ):
            return f"each of {show(values)} to be {show(value)}"
        case Loop("all", _, _, _, Call("==", (Call("occurrences", (values, _)), Number(1)))):
            return f"{show(values)} to have no value twice"
        case Call("or", args) if UNSEEN in args:
            return ", or ".join(map(_english, args))
        case Call("is_default", (operand,)):
            return f"{show(operand)} to be at its default"
        case Call(function, (operand,)) if function in _STATES:
            return f"{show(operand)} to be {_STATES[function]}"
        case Call("not", (Call(function, (operand,)),)) if function in _STATES:
            return f"{show(operand)} not to be {_STATES[function]}"
        case Call(function, args) if function in defined():
            names = defined()[function].names
            return defined()[function].says.format(**dict(zip(names, map(show, args), strict=True)))
    found = _limit(demand)
    return f"{show(found[0])} to be {found[1]}" if found else show(demand)


def _when(condition: Expr) -> str:
    return "" if condition == TRUE else f" when {show(condition)}"


def requirement(rule: Rule) -> str:
    """What a rule asks, with no config at hand: "GPU needs rank(in[0]) to be at most 4"."""
    if rule.says:
        return rule.says
    condition, demand = split_condition(rule.expr)
    return f"{_who(rule)} needs {_english(demand)}{_when(condition)}"


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def complaint(rule: Rule, op: OpDefinition) -> Complaint | None:
    """A message that gives the value and the limit. Without one, a finding gives the rule's
    requirement and the facts that it reads."""
    condition, demand = split_condition(rule.expr)
    who, when = _who(rule), _literal(_when(condition))
    if rule.says:
        return Complaint(_literal(rule.says))
    match demand:
        case Call("given", (operand,)) if show(operand) == rule.operand:
            return Complaint(f"is missing, but {who} needs it{when}")
        case Call("is_default", (Name(name) as subject,)) if (
            known := op.operand(name)
        ) and known.default:
            if known.scalar and name == rule.operand:
                return Complaint(
                    f"is {{}}, but {who} supports only the default, {{}}{when}",
                    (subject, parse(known.default)),
                )
    found = _limit(demand)
    if not found or _english(demand) != f"{show(found[0])} to be {found[1]}":
        return None
    term, limit, terms = found
    own = {f"rank({rule.operand})": "has rank", f"shape({rule.operand})": "has shape"}
    own |= dict.fromkeys((rule.operand, f"dtype({rule.operand})"), "is")
    own |= dict.fromkeys(("inputs", "outputs"), "are")
    lead = own.get(show(term), f"{_literal(show(term))} is")
    computed = [each for each in terms if not _is_constant(each)]
    values = "".join(f"; {_literal(show(each))} is {{}}" for each in computed)
    if len(terms) == len(computed) == 1:
        values = ", which is {}"
    return Complaint(
        f"{lead} {{}}, but {who} needs {_literal(limit)}{values}{when}", (term, *computed)
    )


def _is_constant(expr: Expr) -> bool:
    return isinstance(expr, Number) or (isinstance(expr, Name) and expr.id.isupper())


def facts_read(expr: Expr, op: OpDefinition) -> list[tuple[str, str]]:
    """The facts that a rule reads, each with its operand: ("shape", "in[0]"), ("arch", "")."""
    found: list[tuple[str, str]] = []
    for node in walk(expr):
        match node:
            case Name("arch" | "unseen" as word):
                found.append((word, ""))
            case Name(name) if op.operand(name):
                found.append(("value", name))
            case Call("is_default", (Call(),)):
                found.append(("unseen", ""))
            case Call(function, args):
                tensors = [
                    a for a in args if isinstance(a, Call) and a.function in ("in[]", "out[]")
                ]
                names = [operand_name(each) or f"{each.function[:-2]}puts" for each in tensors]
                found += [(fact, name) for name in names for fact in _facts_of(function)]
    return list(dict.fromkeys(found))


def _facts_of(function: str) -> list[str]:
    if function in defined():
        called = (
            node.function
            for node in walk(parse(defined()[function].body))
            if isinstance(node, Call)
        )
        return [fact for inner in called for fact in _facts_of(inner)]
    return [BUILTINS[function].fact] if function in BUILTINS and BUILTINS[function].fact else []
