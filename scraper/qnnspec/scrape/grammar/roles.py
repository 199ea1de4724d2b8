"""What an op's inputs are for, and which of them a cell means by "input"."""

import re
from functools import partial

from qnnspec.model.ops import OpDefinition, span_of
from qnnspec.scrape.grammar.phrases import Unclear

_FIRST = "first input"
_INPUT = re.compile(
    r"(?i)(?<!this )(?<!first )(?<!second )(?<!third )(?<!all )(?<!any )(?<!static )"
    r"(?!(?<=number of )inputs)"
    r"(?<![(\w-])inputs?(?! ?\[| \d)\b"
    r"(?P<activation> activations?|(?= (?:channel|height|width|batch|depth)))?"
)
_OTHER_TENSOR = re.compile(r"(?i)\b(?:weights?|bias|gamma|filter|index|indices)\b")
_COMPARED = re.compile(
    r"(?i)(?:\b(?:as|(?<!up )to|than|match(?:es)?|equals?|by|exceeds?|multiple of)|[<>=])"
    r" (?:that of )?(?:the )?(?:(?:\w+ ){1,2}of (?:the )?)?\Z"
)
_CONDITIONAL = r"\b(?:if|when|where|unless|except|for|with|in case)\b"
_IN_CONDITION = re.compile(rf"(?i){_CONDITIONAL}(?:(?!, |\b(?:then|which|supports?)\b).)*\Z")
# The pages copy these words from the first input's cell into every other.
_COPIED = re.compile(
    r"(?i)(?:(?:max|min)(?:imum)? (?:supported )?(?:sparse )?|supports? |supported |ranks? of )"
    r"inputs? (?:of|with|ranks?)\b"
)
_STATIC = re.compile(
    r"(?i)input(?: tensor)? (?:(?:must|should) (?:not )?be|is) (?:not )?(?:static|constant)"
)


def has_peers(op: OpDefinition) -> bool:
    """Whether its inputs are alike, as those of a sum are, and none is a weight or an index."""
    rules = (rule for statement in op.statements for rule in statement.rules)
    return "compatible(in[0], in[1], 0)" in rules


def has_indices(op: OpDefinition) -> bool:
    second = op.operand("in[1]")
    return bool(second and second.datatypes and all("INT_" in name for name in second.datatypes))


def has_weights(op: OpDefinition) -> bool:
    second = op.operand("in[1]")
    return bool(second and second != op.inputs[0] and not has_peers(op) and not has_indices(op))


def with_inputs_named(op: OpDefinition, operand: str, sentence: str) -> str:
    """The sentence, with "first input" wherever "input" is not the cell's own tensor."""
    span = span_of(operand)
    if not span or (span.side, span.first) == ("in", 0) or "input" not in sentence.lower():
        return sentence
    if span.side == "out":
        return _INPUT.sub(lambda match: "output" if _is_copied(match) else _FIRST, sentence)
    return _INPUT.sub(partial(_in_a_later_input, op, operand), sentence)


def _in_condition(match: re.Match[str]) -> bool:
    return bool(_IN_CONDITION.search(match.string[: match.start()]))


def _is_copied(match: re.Match[str]) -> bool:
    spans = (copied.span() for copied in _COPIED.finditer(match.string))
    return any(start <= match.start() < end for start, end in spans) and not _in_condition(match)


def _in_a_later_input(op: OpDefinition, operand: str, match: re.Match[str]) -> str:
    sentence, before = match.string, match.string[: match.start()]
    unclear = Unclear(f'"input" may be {operand} or in[0]')
    weighted = has_weights(op) and len(op.inputs) > 2
    if _is_copied(match):
        # A greatest or least rank says nothing of weights whose rank the master fixes.
        own = op.operand(operand)
        if weighted and own and own.rank and re.search(r"(?i)\b(?:max|min)", before):
            raise unclear
        return match[0]
    set_apart = match["activation"] or before.lower().endswith("bit ") or _COMPARED.search(before)
    if has_peers(op) and match["activation"] == "" and not set_apart:
        raise unclear
    if set_apart or match["activation"] == "" or _OTHER_TENSOR.search(sentence):
        return _FIRST
    if has_peers(op):
        if _in_condition(match):
            raise unclear
        return match[0]
    if _in_condition(match):
        return _FIRST
    if _STATIC.match(sentence, match.start()):
        if len(op.inputs) > 4 or "datatype is" in before:
            return match[0]
    elif re.search(_CONDITIONAL, sentence, re.IGNORECASE):
        if not re.search(r"(?i)\brank|\dD\b", sentence):
            return _FIRST
    elif re.fullmatch(r"(?i)input rank must be \d+", sentence):
        own = op.operand(operand)
        if not weighted and (not has_indices(op) or (own and own.rank is not None)):
            return match[0]
    raise unclear
