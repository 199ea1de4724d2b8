"""Restates a condition so that it takes fewer words, and keeps its meaning."""

from functools import lru_cache
from typing import NamedTuple

from qnnspec.model.expression import (
    FALSE,
    TRUE,
    Call,
    Expr,
    Loop,
    Name,
    Number,
    all_of,
    any_of,
    implies,
    loop,
    negate,
    one_of,
    parts,
    rewrite,
)
from qnnspec.rules.algebra import either, membership
from qnnspec.rules.subjects import range_of


class Among(NamedTuple):
    """A test of whether a term has one of some constant values, or else none of them."""

    term: Expr
    members: frozenset[Expr]
    inside: bool

    @property
    def expr(self) -> Expr:
        test = one_of(self.term, self.members)
        return test if self.inside else negate(test)

    def both(self, other: "Among") -> "Among":
        if self.inside and other.inside:
            return self._replace(members=self.members & other.members)
        if self.inside or other.inside:
            kept, banned = (self, other) if self.inside else (other, self)
            return kept._replace(members=kept.members - banned.members)
        return self._replace(members=self.members | other.members)


Known = dict[tuple[Expr, bool], Among]  # by term, and by whether its values go by name


def among(test: Expr) -> Among | None:
    for inside, expr in ((True, test), (False, negate(test))):
        if found := membership(expr):
            return Among(found[0], frozenset(found[1]), inside)
    return None


def is_atom(condition: Expr) -> bool:
    """Whether a condition is one claim."""
    match condition:
        case Call("not", (inner,)):
            return is_atom(inner)
        case Call("and" | "or" | "->") | Loop() | Name("unseen" | "true" | "false"):
            return bool(range_of(condition))
    return True


def is_constant(term: Expr) -> bool:
    match term:
        case Call("[...]", items):
            return all(map(is_constant, items))
        case Name(name):
            return name.isupper()
    return isinstance(term, Number)


def opposite(condition: Expr) -> Expr:
    """With `not` on atoms only."""
    match condition:
        case Call("and", args):
            return any_of(*map(opposite, args))
        case Call("or", args):
            return all_of(*map(opposite, args))
        case Call("->", (premise, demand)):
            return all_of(premise, opposite(demand))
        case Loop(function, variable, start, stop, body):
            other = "any" if function == "all" else "all"
            return loop(other, variable, start, stop, opposite(body))
    return negate(condition)


@lru_cache(maxsize=20_000)
def simplified(rule: Expr) -> Expr:
    """Without the tests that the tests beside them have settled."""
    match rule:
        case Call("not", (Call("and", (*premises, last)) as inner,)) if not range_of(inner):
            rule = implies(all_of(*premises), opposite(last))
    return _simplified(rule, {})


def _simplified(expr: Expr, known: Known) -> Expr:
    match expr:
        case _ if is_atom(expr):
            return _settled(expr, known)
        case Call("not", (Call() | Loop() as inner,)):
            return _simplified(opposite(inner), known)
        case Call("->", (premise, demand)):
            premise = _simplified(_without_arrows(premise), known)
            return _with_exceptions(premise, _simplified(demand, _knowing(known, premise)))
        case Call("and", args):
            return _conjunction(args, known)
        case Call("or", args):
            choices = parts(any_of(*(_simplified(arg, known) for arg in args)), "or")
            tests = [set(parts(each, "and")) for each in choices]
            choices = tuple(
                choice
                for choice, own in zip(choices, tests, strict=True)
                if not any(other < own for other in tests)
            )
            if len(choices) == 1:
                return choices[0]
            return either(_unless(choice, choices, known) for choice in choices)
        case Loop(function, variable, start, stop, body):
            return loop(function, variable, start, stop, _simplified(body, known))
    return expr


def _with_exceptions(premise: Expr, demand: Expr) -> Expr:
    """The values that a premise excepts are among those that the rule allows."""
    if (wanted := among(demand)) and wanted.inside:
        for part in parts(premise, "and"):
            if (test := among(part)) and not test.inside and _key(test) == _key(wanted):
                rest = all_of(*(each for each in parts(premise, "and") if each != part))
                return implies(rest, one_of(wanted.term, wanted.members | test.members))
    return implies(premise, demand)


def _without_arrows(premise: Expr) -> Expr:
    def plain(node: Expr) -> Expr | None:
        match node:
            case Call("->", (condition, demand)):
                return _without_arrows(any_of(opposite(condition), demand))
        return None

    return rewrite(premise, plain)


def _conjunction(args: tuple[Expr, ...], known: Known) -> Expr:
    args = parts(all_of(*(_simplified(arg, known) for arg in args)), "and")
    own = _knowing({}, all_of(*args))
    every = _knowing(known, all_of(*args))
    tests = ((arg, among(arg)) for arg in args)
    found = all_of(
        *(own[_key(test)].expr if test else _simplified(arg, every) for arg, test in tests)
    )
    # A choice that is down to one way adds its tests to the others.
    more = _knowing({}, found) != own and isinstance(found, Call) and found.function == "and"
    return _conjunction(parts(found, "and"), known) if more else found


def _unless(choice: Expr, choices: tuple[Expr, ...], known: Known) -> Expr:
    """A long alternative matters only where the one-test alternatives fail."""
    if is_atom(choice):
        return choice
    failing = all_of(*(negate(each) for each in choices if among(each)))
    return _simplified(choice, _knowing(known, failing))


def _key(test: Among) -> tuple[Expr, bool]:
    """`ADD` and `0` may be one value, so names and numbers are never compared."""
    return test.term, all(isinstance(member, Name) for member in test.members)


def _knowing(known: Known, condition: Expr) -> Known:
    more = dict(known)
    for test in filter(None, map(among, parts(condition, "and"))):
        more[_key(test)] = more[_key(test)].both(test) if _key(test) in more else test
    return more


def _settled(atom: Expr, known: Known) -> Expr:
    if not known:
        return atom
    if (test := among(atom)) and (fact := known.get(_key(test))):
        if fact.both(test).expr == FALSE:
            return FALSE
        if fact.both(test) == fact:
            return TRUE
        possible = test.members & fact.members if fact.inside else test.members - fact.members
        if possible != test.members:
            atom = test._replace(members=possible).expr

    def chosen(node: Expr) -> Expr | None:
        match node:
            case Call("if", (condition, then, otherwise)):
                truth = _settled(condition, known)
                if truth in (TRUE, FALSE):
                    return rewrite(then if truth == TRUE else otherwise, chosen)
        return None

    return rewrite(atom, chosen)
