"""Words the conditions of rules, with no config at hand."""

from typing import Literal, NamedTuple

from qnnspec.model.expression import (
    FALSE,
    MIRRORS,
    OPPOSITES,
    TRUE,
    Call,
    Expr,
    Loop,
    Name,
    Number,
    all_of,
    call,
    implies,
    negate,
    replaced,
    walk,
)
from qnnspec.model.names import listing
from qnnspec.rules.functions import defined
from qnnspec.rules.subjects import range_of
from qnnspec.rules.words.conditions import is_atom, is_constant, opposite
from qnnspec.rules.words.nouns import TENSORS, Nouns, head, is_plural, less_one, name_of

Mood = Literal["stated", "wanted"]  # "x is 1", or "x to be 1"

_MOST_CHIPS = 6
_BEYOND = "a further condition that qnnspec cannot check from one node"
_LIMITS = {
    "==": "",
    "!=": "other than ",
    "<=": "at most ",
    ">=": "at least ",
    "<": "less than ",
    ">": "more than ",
}

# A state of a tensor, and its opposite. One that is not here goes by its function's name.
_STATES = {
    "given": ("given", "left out"),
    "has_dynamic": ("of a dynamic shape", "of a fixed shape"),
    "sparse": ("sparse", "dense"),
    "impl_generated": ("quantized by the backend", "unquantized or given a scale and an offset"),
}


class Claim(NamedTuple):
    """The parts of "the rank of in[0] is at most 4", and the same as values."""

    subject: str
    predicate: str
    term: Expr | None = None  # the subject, where that is one term
    relation: str = ""  # as a finding's `Limit` has it
    limits: tuple[Expr, ...] = ()  # the terms in the predicate
    verb: str = "be"
    denied: bool = False

    @property
    def wanted(self) -> str:
        to = "not to" if self.denied else "to"
        return f"{self.subject} {to} {self.verb} {self.predicate}".rstrip()

    @property
    def stated(self) -> str:
        plural = is_plural(self.subject)
        if self.verb == "be":
            verb = ("are" if plural else "is") + (" not" if self.denied else "")
        elif self.denied:
            verb = f"{'do' if plural else 'does'} not {self.verb}"
        else:
            verb = self.verb if plural else {"have": "has"}.get(self.verb, f"{self.verb}s")
        return f"{self.subject} {verb} {self.predicate}".rstrip()


class Claims(Nouns):
    def words(self, condition: Expr, mood: Mood = "stated") -> str:
        if is_atom(condition):
            claim = self.claim(condition)
            return claim.stated if mood == "stated" else claim.wanted
        match condition:
            case Call("not", (Call() | Loop() as inner,)):
                return self.words(opposite(inner), mood)
            case Call("->", (premise, demand)):
                return f"{self.part(demand, mood)} if {self.words(premise)}"
            case Call("and", args):
                return " and ".join(self.part(arg, mood) for arg in args)
            case Call("or", args):
                return ", or ".join(self.words(arg, mood) for arg in args)
            case Loop():
                return self.loop(condition, mood)
        if condition in (TRUE, FALSE):
            return "anything" if condition == TRUE else "nothing"
        return f"{_BEYOND} holds" if mood == "stated" else _BEYOND

    def part(self, condition: Expr, mood: Mood = "stated") -> str:
        """In brackets where it could be taken to reach over what stands beside it."""
        text = self.words(condition, mood)
        trails = isinstance(condition, Loop) and ", for " in text
        return f"({text})" if trails or head(condition) in ("or", "->") else text

    def loop(self, loop: Loop, mood: Mood) -> str:
        article = "each" if loop.function == "all" else "some"
        variable, start, stop, body = Name(loop.variable), loop.start, loop.stop, loop.body
        match body:
            case Call("->", (Call("given") as guard, inner)) if variable in walk(guard):
                body = inner
            case Call(
                "->", (Call("and", (Call("given") as guard, *rest)), inner)
            ) if variable in walk(guard):
                body = implies(all_of(*rest), inner)
        nodes = walk(body)
        indexed = (n for n in nodes if isinstance(n, Call) and n.function in ("[]", *TENSORS))
        uses = [node for node in indexed if node.args[-1] == variable]
        alike = len(uses) == nodes.count(variable) and len(set(uses)) == 1
        once = uses[:1] if range_of(body) else uses
        if alike and (phrase := self.whichever(article, once, start, stop)):
            return self.words(replaced(body, {uses[0]: Name(phrase)}), mood)
        letter = variable.id if len(variable.id) == 1 else "n"
        text = self.words(replaced(body, {variable: Name(letter)}), mood)
        match start, stop:
            case Number(0), Call("rank", (tensor,)):
                return f"{text}, for {article} axis {letter} of {self.term(tensor)}"
            case Number(0), Name("inputs" | "outputs" as side):
                return f"{text}, for {article} {side[:-1]} {side[:-4]}[{letter}]"
            case Number(0), _:
                return f"{text}, for {article} {letter} below {self.term(stop)}"
        span = f"from {self.term(start)} to {self.term(less_one(stop))}"
        return f"{text}, for {article} {letter} {span}"

    def whichever(self, article: str, uses: list[Call], start: Expr, stop: Expr) -> str:
        """ "each input" or "some value of axes", where a loop's variable only picks that."""
        use = uses[0]
        if use.function in TENSORS and len(uses) == 1:
            side = use.function[:-2]
            first, last = (self.term(call(use.function, end)) for end in (start, less_one(stop)))
            if stop != Name(f"{side}puts"):
                return f"{article} {side}put from {first} to {last}"
            return f"{article} {side}put" + ("" if start == Number(0) else f" from {first} on")
        values = use.args[0]
        lengths = [call("len", values)]
        if isinstance(values, Call) and values.function == "shape":
            lengths.append(call("rank", *values.args))
        whole = use.function == "[]" and start == Number(0) and stop in lengths
        return self.each(values, article) if whole else ""

    def claim(self, atom: Expr) -> Claim:
        if bounds := range_of(atom):
            term, low, high = bounds.term, bounds.low, bounds.high
            first, last = self.limit(term, low), self.limit(term, high)
            if bounds.low_included and bounds.high_included:
                text = f"from {first} to {last}"
                return Claim(self.subject(term), text, term, "between", (low, high))
            above = _LIMITS[">=" if bounds.low_included else ">"]
            below = _LIMITS["<=" if bounds.high_included else "<"]
            return Claim(self.subject(term), f"{above}{first} and {below}{last}", term)
        denied = head(atom) == "not"
        match negate(atom) if denied else atom:
            case Call(operator, (left, right)) if operator in OPPOSITES:
                return self.comparison(operator, left, right)
            case Name("any_dynamic"):
                return Claim("no dimension" if denied else "some dimension", "dynamic")
            case Name("has_float"):
                return Claim("the chip", "float", verb="have", denied=denied)
            case Call("in", (term, *members)):
                return self.choice(term, members, denied)
            case Call("is_default", (operand,)):
                return self.default(operand, denied)
            case Call("dynamic", (tensor, axis)):
                subject = self.element("dimension", tensor, axis)
                return Claim(subject, "fixed" if denied else "dynamic")
            case Call(name, args) if function := defined().get(name):
                named = dict(zip(function.names, map(self.term, args), strict=True))
                subject, _, rest = (function.says or f"{name} to hold").partition(" to ")
                verb, _, predicate = rest.partition(" ")
                subject, predicate = subject.format(**named), predicate.format(**named)
                if (skip := named.get("skip", "0")) != "0":
                    predicate += f", but for the last {skip} dimensions"
                return Claim(subject, predicate, verb=verb, denied=denied)
            case Call(state, (operand,)) if state in _STATES:
                return Claim(self.term(operand), _STATES[state][denied])
            case Call(state, (operand,)):
                return Claim(self.term(operand), state.replace("_", " "), denied=denied)
            case flag:
                return Claim(self.term(flag), "true", denied=denied)

    def choice(self, term: Expr, members: list[Expr], denied: bool) -> Claim:
        names = [self.limit(term, member) for member in members]
        if term == Name("soc") and len(names) > _MOST_CHIPS:
            names[_MOST_CHIPS - 1 :] = [f"{len(names) - _MOST_CHIPS + 1} more chips"]
        text = listing(names, "or")
        if denied:
            return Claim(self.subject(term), f"other than {text}", term, "not in", tuple(members))
        return Claim(self.subject(term), text, term, "in", tuple(members))

    def comparison(self, operator: str, left: Expr, right: Expr) -> Claim:
        match operator, left, right:
            case "==", Call("%", (term, divisor)), Number(0):
                text = f"a multiple of {self.limit(term, divisor)}"
                return Claim(self.term(term), text, term, "multiple of", (divisor,))
            case "!=", Call("%", (term, divisor)), Number(0):
                return Claim(
                    self.term(term), f"not a multiple of {self.limit(term, divisor)}", term
                )
            case "==" | "!=" | "<", Call("occurrences", (values, value)), Call("len", (again,)) if (
                values == again
            ):
                every = operator == "=="
                return self.spread(values, "==" if every else "!=", value, every)
            case "==", Call("occurrences", (values, Call("[]") | Name())), Number(1):
                return Claim(self.term(values), "no value twice", values, verb="have")
            case "==" | "!=" | ">", Call("occurrences", (values, value)), Number(0):
                subject, absent = self.term(values), operator == "=="
                return Claim(subject, self.term(value), values, verb="include", denied=absent)
            case "==" | "!=" | ">", Call("below", (values, limit)), Number(0):
                every = operator == "=="
                return self.spread(values, ">=" if every else "<", limit, every)
            case (
                "==" | "!=",
                Call("below", (values, limit)),
                Call("len" | "rank", (whole,)),
            ) if values in (whole, call("shape", whole)):
                every = operator == "=="
                return self.spread(values, "<" if every else ">=", limit, every)
        if is_constant(left) and not is_constant(right):
            return self.comparison(MIRRORS[operator], right, left)
        text = _LIMITS[operator] + self.limit(left, right)
        if operator == "!=" and head(left) == head(right) == "dtype":
            text = f"not {self.limit(left, right)}"
        return Claim(self.subject(left), text, left, operator, (right,))

    def spread(self, values: Expr, operator: str, limit: Expr, every: bool) -> Claim:
        """A claim on each element of a list, or on some."""
        subject = self.each(values, "each" if every else "some")
        relation = "symmetric" if head(limit) == "centre" and operator == "==" else operator
        text = _LIMITS[operator] + self.limit(values, limit)
        return Claim(subject, text, values, relation if every else "", (limit,))

    def default(self, operand: Expr, denied: bool) -> Claim:
        default = self.defaults.get(name_of(operand))
        if default is None or head(operand):
            text = "given, and not at its default" if denied else "left out or at its default value"
            return Claim(self.term(operand), text, operand)
        text, relation = f"{self.limit(operand, default)} (its default)", "!=" if denied else "=="
        return Claim(name_of(operand), text, operand, relation, (default,), denied=denied)

    def subject(self, term: Expr) -> str:
        """A tensor is its datatype: "in[0] is FLOAT_16"."""
        match term:
            case Call("dtype", (tensor,)):
                return self.term(tensor)
        return self.factor(term, 0)

    def limit(self, term: Expr, value: Expr) -> str:
        """What a term is compared with."""
        match term, value:
            case Name("arch"), Number(number):
                return f"v{number}"
            case Name("soc"), Number(int(number)):
                model = dict(self.glossary.chips).get(number, f"SoC {number}")
                return model if number else "not named"
            case Name() | Call("quant_axis" | "[]"), Call(
                "-", (Call("rank", (tensor,)), Number(1))
            ):
                return f"the last axis of {self.term(tensor)}"
            case Call("dtype"), Call("dtype", (other,)):
                return f"of the same datatype as {self.term(other)}"
            case Call(own), Call(function, (other,)) if own == function and head(other) in TENSORS:
                return (
                    f"{'those' if own in ('scales', 'offsets') else 'that'} of {self.term(other)}"
                )
        return self.factor(value, 0) if head(value) == "if" else self.term(value)
