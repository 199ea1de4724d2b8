"""Names the terms of rules in plain words: "dimension 3 of the weights"."""

from typing import NamedTuple

from qnnspec.model.expression import (
    Call,
    Expr,
    Loop,
    Name,
    Number,
    call,
    operand_name,
    parts,
    walk,
)
from qnnspec.model.names import listing
from qnnspec.rules.functions import defined
from qnnspec.runtime._names import numeral

TENSORS = ("in[]", "out[]")
ELEMENTS = {"shape": "dimension", "scales": "scale", "offsets": "offset"}

# A function that is neither here nor in functions.toml is "the <its name> of <its arguments>".
_NOUNS = {
    "dtype": "the datatype of {}",
    "quant_axis": "the quantization axis of {}",
    "bitwidth": "the bit width of {}",
    "block_scale_bitwidth": "the bit width of the block scales of {}",
    "blocks": "the number of blocks for each channel of {}",
    "centre": "the offset that makes {} symmetric",
    "len": "the length of {}",
    "occurrences": "the number of values in {} that are {}",
    "below": "the number of values in {} that are less than {}",
    "ones": "the number of bits set in {} below bit {}",
    "floor": "{}, rounded down",
    "ceil": "{}, rounded up",
    "min": "the smaller of {} and {}",
    "max": "the larger of {} and {}",
    "%": "the remainder of {} divided by {}",
}
_WORDS = {
    "arch": "the Hexagon architecture",
    "soc": "the chip",
    "inputs": "the number of inputs",
    "outputs": "the number of outputs",
}
_ORDINALS = {-1: "last", -2: "second last", -3: "third last", -4: "fourth last"}
_ARITHMETIC = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_LEVELS = {"+": 0, "-": 0, "*": 1, "/": 1, "floor": -1, "ceil": -1, "if": -1, "sum": -1}
_TIGHTEST = 2


class Glossary(NamedTuple):
    """What words need to know beyond the rule. Each is in pairs, so that it can be a key."""

    roles: tuple[tuple[str, str], ...] = ()  # by operand: "weights"
    defaults: tuple[tuple[str, Expr], ...] = ()  # by parameter; an enum's value by its name
    chips: tuple[tuple[int, str], ...] = ()  # models, by number


def head(expr: Expr | None) -> str:
    """The function or the operator of an expression, where it has one."""
    return expr.function if isinstance(expr, Call | Loop) else ""


def name_of(operand: Expr | None) -> str:
    """`in[1]` or `axis`, and nothing for another kind of expression."""
    return operand.id if isinstance(operand, Name) else (operand and operand_name(operand)) or ""


def is_plural(subject: str) -> bool:
    words = subject.partition(" of ")[0].partition(" (")[0].split()
    return len(words) > 1 and (
        "and" in words or (words[-1].endswith("s") and words[-1] not in ("bias", "axis"))
    )


def less_one(term: Expr) -> Expr:
    match term:
        case Number(value):
            return Number(value - 1)
        case Call("+", (inner, Number(1))):
            return inner
    return call("-", term, 1)


class Nouns:
    """`own` is the operand that a message stands under, whose place goes without saying.

    A `Name` stands for its own text, so words can be put into an expression.
    """

    def __init__(self, glossary: Glossary, own: str) -> None:
        self.glossary, self.own = glossary, own
        self.roles, self.defaults = dict(glossary.roles), dict(glossary.defaults)

    def words(self, condition: Expr) -> str:
        raise NotImplementedError

    def place(self, index: Expr) -> Expr:
        """What stands for an index in the words."""
        return index

    def term(self, expr: Expr) -> str:
        match expr:
            case Number(value):
                return numeral(value)
            case Name(name):
                return _WORDS.get(name, name)
            case Loop(
                _, variable, _, _, Call("[]", (Call("shape", (Call(side, at),)), axis))
            ) if at == (Name(variable),):
                return f"the sum of {self.element('dimension', Name(f'each {side[:-2]}put'), axis)}"
            case Loop(_, variable, start, stop, body):
                span = f"from {self.term(start)} to {self.term(less_one(stop))}"
                return f"the sum of {self.factor(body, _TIGHTEST)} for each {variable} {span}"
            case Call("in[]" | "out[]" as side, (index,)):
                name = f"{side[:-2]}[{self.term(self.place(index))}]"
                if name not in self.roles:
                    return name
                role = f"the {self.roles[name]}"
                return role if name == self.own else f"{role} ({name})"
            case Call("[...]", items):
                return f"[{', '.join(map(self.term, items))}]"
            case Call("[]", (Call(function, (tensor,)), index)) if function in ELEMENTS:
                return self.element(ELEMENTS[function], tensor, index)
            case Call("[]", (Name(name), *indices)) if not _counts_back(indices[0]):
                return name + "".join(f"[{self.term(self.place(index))}]" for index in indices)
            case Call("[]", (values, index, *_)):
                return self.element("value", values, index)
            case Call("extended", (tensor, back)):
                index = Number(-back.value) if isinstance(back, Number) else call("-", 0, back)
                return self.element("dimension", tensor, index)
            case Call("product", (Call("shape", (tensor,)),)):
                return f"the number of elements of {self.term(tensor)}"
            case Call("if", (condition, then, otherwise)):
                first = self.factor(then, 0)
                return f"{first} if {self.words(condition)}, else {self.term(otherwise)}"
        return self.formula(expr)

    def element(self, noun: str, whole: Expr, index: Expr) -> str:
        owner = self.term(whole)
        match index:
            case Call("-", (Call("rank", (tensor,)), Number(back))) if tensor == whole:
                return self.element(noun, whole, Number(-back))
            case Number(0) if noun in ("scale", "offset"):
                return f"the {noun} of {owner}"
            case Number(int(back)) if back in _ORDINALS:
                return f"the {_ORDINALS[back]} {noun} of {owner}"
            case Call("-", (Number(0), back)):
                return f"{noun} {self.factor(self.place(back), _TIGHTEST)} from the end of {owner}"
        text = self.factor(self.place(index), _TIGHTEST)
        if text.startswith(("each ", "some ")) or (text.isidentifier() and len(text) > 1):
            return f"the {noun} of {owner} at {text}"
        if " of " in text and not text.startswith("("):
            text = f"({text})"
        return f"{noun} {text} of {owner}"

    def each(self, values: Expr, article: str = "each") -> str:
        """One element of a list, whichever."""
        match values:
            case Call(function, (tensor,)) if function in ELEMENTS:
                return f"{article} {ELEMENTS[function]} of {self.term(tensor)}"
        return f"{article} value of {self.term(values)}"

    def formula(self, expr: Call) -> str:
        function, args = expr.function, expr.args
        if function in _ARITHMETIC:
            several = sum(head(node) in _ARITHMETIC for node in walk(expr)) > 1
            return self.arithmetic(expr, in_signs=several)
        if function in ("min", "max") and any(head(arg) == function for arg in args):
            flat = (self.factor(each, 0) for arg in args for each in parts(arg, function))
            return f"the {'smallest' if function == 'min' else 'largest'} of {listing(flat)}"
        texts = [self.factor(arg, _TIGHTEST if function == "%" else 0) for arg in args]
        if (shared := defined().get(function)) and shared.says:
            return shared.says.format(**dict(zip(shared.names, texts, strict=True)))
        if function in _NOUNS:
            return _NOUNS[function].format(*texts)
        return f"the {function.replace('_', ' ')} of {listing(texts)}"

    def arithmetic(self, expr: Call, in_signs: bool) -> str:
        """One step reads best in words, and several as a formula."""
        sides = []
        for place, arg in enumerate(expr.args):
            nested = isinstance(arg, Call) and arg.function in _ARITHMETIC
            text = (
                self.arithmetic(arg, in_signs)
                if isinstance(arg, Call) and nested
                else self.term(arg)
            )
            loose = _LEVELS.get(head(arg), _TIGHTEST) < _LEVELS[expr.function] + place
            sides.append(f"({text})" if loose else text)
        return f" {expr.function if in_signs else _ARITHMETIC[expr.function]} ".join(sides)

    def factor(self, expr: Expr, least: int) -> str:
        loose = _LEVELS.get(head(expr), _TIGHTEST) < least
        return f"({self.term(expr)})" if loose else self.term(expr)


def _counts_back(index: Expr) -> bool:
    match index:
        case Number(value):
            return value < 0
        case Call("-", (Number(0), _)):
            return True
    return False
