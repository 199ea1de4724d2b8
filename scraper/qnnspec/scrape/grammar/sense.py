"""Asks the solver whether a reading makes sense. No page means a rule that nothing can keep, or
one that nothing can break, so such a reading is a wrong one."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations, product

from qnnspec.model.expression import (
    OPPOSITES,
    TRUE,
    Call,
    Expr,
    Loop,
    Name,
    Number,
    call,
    equal,
    implies,
    operand_name,
    parts,
    rewrite,
    split_condition,
    walk,
)
from qnnspec.model.ops import OpDefinition
from qnnspec.rules.notation import RuleError, show
from qnnspec.rules.possible import can_fire, satisfiable
from qnnspec.rules.subjects import range_of

Rules = tuple[Expr, ...]

_MAX_REMEMBERED = 20_000
_answers: dict[tuple[object, ...], bool] = {}


def check_sense(op: OpDefinition, rules: Rules) -> None:
    """Raises RuleError where the rules of one statement are absurd."""
    cases = [split_condition(_instance(rule)) for rule in rules]
    for node in (node for rule in rules for node in walk(rule)):
        if fault := _miscounted(node):
            raise RuleError(fault)
    always = tuple(demand for condition, demand in cases if condition == TRUE)
    if contradict(op, always) or any(
        _impossible(op, _with_ranks(op, demand)) for _, demand in cases
    ):
        raise RuleError("nothing would keep it")
    for demand in always:
        match demand:
            case Call("not", (Call("given", (operand,)),)):
                if (known := op.operand(operand_name(operand) or "")) and known.mandatory:
                    raise RuleError(f"the op cannot do without {known.name}")
    for rule, (condition, demand) in zip(rules, cases, strict=True):
        match demand:
            case Call("given", (operand,)) | Call("not", (Call("given", (operand,)),)):
                if operand_name(operand) and operand in walk(condition):
                    raise RuleError("whether a tensor is there cannot depend on that tensor")
        if condition != TRUE and _impossible(op, (*always, condition, demand)):
            raise RuleError(f"{show(rule)} would have no case in which it applies and holds")
    if rules and all(_idle(op, _instance(rule)) for rule in rules):
        raise RuleError("nothing would break it")


@lru_cache(maxsize=_MAX_REMEMBERED)
def _miscounted(node: Expr) -> str:
    """Absurd comparisons that the solver cannot see, since it knows no arithmetic."""
    if not isinstance(node, Call) or node.function not in (*OPPOSITES, "in"):
        return ""
    for term, other in permutations(node.args, 2):
        match term, other:
            case _, Call("+" | "-", (same, Number())) if same == term:
                return "it would compare a thing with itself"
            case Call("rank") | Call("[]", (Call("shape"), _)), Number(size) if size % 1:
                return f"{size} is no size"
            case Name("axis"), Number(axis) if axis < 0:
                return "an axis is never negative in a config"
    return ""


def clash(op: OpDefinition, first: Rules, second: Rules) -> bool:
    """Whether two statements' rules look like alternatives, or like a rule and its exception."""
    first, second = (tuple(map(_instance, rules)) for rules in (first, second))
    if _is_dead(op, first, second) or _is_dead(op, second, first):
        return True
    asked = [
        {term for rule in rules for term in _terms(split_condition(rule)[1])}
        for rules in (first, second)
    ]
    if asked[0].isdisjoint(asked[1]):
        return False
    always = tuple(rule for rule in first + second if split_condition(rule)[0] == TRUE)
    return (
        _set_twice(first, second)
        or _impossible(op, always)
        or _reaches_past(op, first, second)
        or _reaches_past(op, second, first)
    )


def contradict(op: OpDefinition, rules: Rules) -> bool:
    """Whether nothing keeps all the rules that always apply."""
    always = tuple(rule for rule in map(_instance, rules) if split_condition(rule)[0] == TRUE)
    # No page means a size of 0, so a multiple is at least its divisor.
    least = tuple(call(">=", *found) for found in map(_divisor, always) if found)
    return _impossible(op, always + least)


def _set_twice(first: Rules, second: Rules) -> bool:
    """Whether each says what one term is, in other words. Both may hold, but only by chance."""
    pairs = product(
        *(
            [rule.args for rule in rules if isinstance(rule, Call) and rule.function == "=="]
            for rules in (first, second)
        )
    )
    return any(_set(one[0]) == _set(other[0]) and one != other for one, other in pairs)


def _set(term: Expr) -> Expr:
    """A scale is set by counting the channels that have it."""
    match term:
        case Call("occurrences", (Call("scales" | "offsets") as values, _)):
            return values
    return term


def _is_dead(op: OpDefinition, rules: Rules, others: Rules) -> bool:
    """Whether the others leave a rule's case no room, or already ask for more than it does."""
    general = tuple(other for other in others if split_condition(other)[0] == TRUE)
    for condition, demand in map(split_condition, rules):
        if condition != TRUE and general:
            if _impossible(op, (*general, condition)):
                return True
            own = _divisor(demand)
            if own and any(
                each and each[0] == own[0] and own[1] % each[1] for each in map(_divisor, general)
            ):
                return True
    return False


def _divisor(demand: Expr) -> tuple[Expr, int] | None:
    """The solver knows nothing of remainders."""
    match demand:
        case Call("==", (Call("%", (term, Number(int(divisor)))), Number(0))) if divisor:
            return term, divisor
    return None


def _reaches_past(op: OpDefinition, rules: Rules, others: Rules) -> bool:
    """Whether a rule names a value that the others rule out."""
    for rule in rules:
        condition, demand = split_condition(rule)
        for term, value in _named(demand, condition != TRUE):
            limiting = [other for other in others if term in _terms(split_condition(other)[1])]
            if limiting and _impossible(op, (*limiting, condition, equal(term, value))):
                return True
    return False


def _named(demand: Expr, lower_too: bool) -> Iterator[tuple[Expr, Expr]]:
    """The values that a demand names as allowed. A page may well repeat a weaker lower bound."""
    for part in parts(demand, "and"):
        match part:
            case Call("in" | "==", (term, *members)) if all(map(_is_constant, members)):
                yield from ((term, member) for member in members)
            case Call("<=" | "<" as relation, (term, Number(int(limit)))):
                yield term, Number(limit - (relation == "<"))
            case Call(">=" | ">" as relation, (term, Number(int(limit)))) if lower_too:
                yield term, Number(limit + (relation == ">"))
            case Call("<=" | "<" as relation, (Number(int(limit)), term)) if lower_too:
                yield term, Number(limit + (relation == "<"))


def _is_constant(expr: Expr) -> bool:
    return isinstance(expr, Number) or (isinstance(expr, Name) and expr.id.isupper())


@lru_cache(maxsize=_MAX_REMEMBERED)
def _instance(rule: Expr) -> Expr:
    """The rule for the first element alone, which the solver knows more about than a loop."""

    def first(node: Expr) -> Expr | None:
        if not isinstance(node, Loop):
            return None
        if node.variable not in ("e", "each"):
            return node
        return rewrite(
            node.body, lambda inner: node.start if inner == Name(node.variable) else None
        )

    condition, demand = split_condition(rule)
    return implies(condition, rewrite(demand, first))


@lru_cache(maxsize=_MAX_REMEMBERED)
def _terms(rule: Expr) -> Rules:
    """What a rule compares or asks outright, once for each time that it does."""
    match range_of(rule):
        case (Number(low), _, term, Number(high), _) if low + 1 >= high:
            return term, term
        case (_, _, term, _, _):
            return (term,)
    match rule:
        case Call("and" | "or" | "not" | "->", args):
            return tuple(term for arg in args for term in _terms(arg))
        case Call("<" | ">=", (term, Number(0))):
            return term, term  # it may be a size, which is never below 0
        case Call(function, args) if function in OPPOSITES or function == "in":
            return tuple(arg for arg in args if not _is_constant(arg))
    return (rule,)


def _worth_asking(rules: Rules) -> bool:
    """A term that is met once can take whichever value is wanted."""
    terms = [term for rule in rules for term in _terms(rule)]
    return len(set(terms)) < len(terms)


def _with_ranks(op: OpDefinition, rule: Expr) -> Rules:
    """The rule, and the ranks in it that the master fixes."""
    ranks = [term for term in _terms(rule) if isinstance(term, Call) and term.function == "rank"]
    fixed = ((term, op.operand(operand_name(term.args[0]) or "")) for term in ranks)
    return rule, *(
        equal(term, known.rank) for term, known in fixed if known and known.rank is not None
    )


def _impossible(op: OpDefinition, rules: Rules) -> bool:
    if not _worth_asking(rules):
        return False
    if (key := _key(op, "kept", rules)) not in _answers:
        _answers[key] = satisfiable((*rules, *_present(op, rules)), op) is False
    return _answers[key]


def _idle(op: OpDefinition, rule: Expr) -> bool:
    if not _worth_asking((rule,)):
        return False
    if (key := _key(op, "broken", (rule,))) not in _answers:
        _answers[key] = can_fire(rule, op) is False
    return _answers[key]


def _key(op: OpDefinition, question: str, rules: Rules) -> tuple[object, ...]:
    """Most rules name no parameter, and have the same answer for every op."""
    if len(_answers) > _MAX_REMEMBERED:
        _answers.clear()
    named = (op.operand(node.id) for rule in rules for node in walk(rule) if isinstance(node, Name))
    return question, frozenset(rules), frozenset(map(repr, filter(None, named)))


def _present(op: OpDefinition, rules: Rules) -> Iterator[Expr]:
    """That what the rules speak of is there, since a config without it would keep any rule."""
    nodes = list(dict.fromkeys(node for rule in rules for node in walk(rule)))
    for node in nodes:
        match node:
            case Call("[]", (Call("shape", (operand,)), Number(int(index)))):
                yield call(">", call("rank", operand), max(index, -index - 1))
            case Call("[]", (Name() as values, Number(int(index)))):
                yield call(">", call("len", values), max(index, -index - 1))
        tested = call("given", node) in nodes or call("is_default", node) in nodes
        if not tested and op.operand(
            node.id if isinstance(node, Name) else operand_name(node) or ""
        ):
            yield call("given", node)
