"""Reads one item of an op history into events."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from qnnspec.model.history import OpEvent, OpEventKind
from qnnspec.model.names import BACKENDS, is_identifier, name_key
from qnnspec.scrape.document.tree import Item
from qnnspec.scrape.pages.context import Context
from qnnspec.scrape.pages.history_words import (
    ADD,
    DEPRECATE,
    REMOVE,
    breaks_compatibility,
    datatypes_in,
)
from qnnspec.scrape.pages.op_names import ops_named

_ADD = rf"(?:{ADD}|enable[sd]?|support(?:s|ed)?|new|define[sd]?)"
_CHANGE = r"(?:fix|updat|allow|chang|clarif|relax|extend)(?:e|es|ed|s|y|ies|ied)?"
_VERB = rf"(?:{_ADD}|{REMOVE}|{DEPRECATE}|{_CHANGE})"
_NOUN = r"(?:ops?|operations?|operators?|definitions?)"
_FILLER = rf"(?:{_NOUN}|{_ADD}|a|an|the|for|of|following|is|are|was|were|has|have|been|now)"
_NAME = rf"(?!(?:{_FILLER}|{_VERB}|and|QNN_\w+)\b)(?-i:[A-Z])[\w-]*"
_NAMES = rf"{_NAME}(?:(?: {_NOUN})*(?: ?[,/&] ?(?:and )?| and ){_NAME})*"
_PURPOSE = r",? (?:(?:in order )?to (?:support|enable|allow|match|align)|similar to|like) "

_STOP = rf"(?:{_FILLER}|and|to|in|on|with|that|which|as|optional|mandatory|default|scalar|tensor"
_STOP += r"|static|inputs?|outputs?|param(?:eter)?s?|named|called)"
_PARAMETER = rf"(?!{_STOP}\b)(?-i:[a-z][a-z0-9_]{{0,99}})\b"
_PARAMETERS = rf"{_PARAMETER}(?:(?:, (?:and )?| and ){_PARAMETER})*"
_NEW_PARAMETERS = re.compile(
    rf"(?:^|\b(?:{_ADD}|and) )(?:(?:{_FILLER}|optional|mandatory|default|scalar|tensor) )*"
    rf"(?:({_PARAMETERS}) (?:optional )?param(?:eter)?s?\b(?! with)"
    rf"|param(?:eter)?s?:? (?:named |called )?({_PARAMETERS}))",
    re.IGNORECASE,
)
# "Spin added to INT8 and INT16 supported ops"
_TO_THE_LIST = re.compile(
    r" (?:to|into|from) (?:the )?(?:list of )?(?P<labels>(?:(?!to )\w+(?:, and |, | and |/| )){0,8}?)"
    r"supported (?:ops|operations|operators)(?: list)?",
    re.IGNORECASE,
)
_AT_FIRST = r"\b(initial(ly)? (only )?support|supported (initially|on|by))"
_INITIALLY = rf"[^.()]{{0,40}}{_AT_FIRST}[^.]*"


class Clause(NamedTuple):
    """One thing that an item says. A backend's history puts the ops in a heading above it."""

    heading: str
    text: str
    item: str  # the whole wording, for its fingerprint


def clauses_of(item: Item, heading: str = "") -> Iterator[Clause]:
    if item.children and _is_heading(item.own):
        for child in item.children:
            yield from clauses_of(child, f"{heading} {item.own}".strip())
        return
    apart = all(re.match(rf"(?i){_VERB}\b", child.own) for child in item.children)
    # Other sub-items are a list that completes the sentence, or its wrapped line.
    parts = [item.own] if apart else [line.own for line in item.walk()]
    text = re.sub(r"([:,]),", r"\1", ", ".join(filter(None, parts)))
    whole = f"{heading} {item.own if apart else item.text}".strip()
    lead, colon, rest = text.partition(": ")
    if colon and _is_heading(lead) and lead.casefold() != "note":
        yield Clause(f"{heading} {lead}".strip(), rest, whole)
    else:
        for part in re.split(rf"(?i)(?:[.;]|,? and) (?=(?!support|new){_VERB} )", text):
            yield Clause(heading, part, whole)
    for child in item.children if apart else ():
        yield from clauses_of(child, heading)


def _is_heading(text: str) -> bool:
    return bool(re.fullmatch(rf"(?i){_NAME}([ ,/]+(and )?{_NAME})*:?", _bare(text)))


def _bare(text: str) -> str:
    """The text without quotes, remarks in brackets and its closing full stop."""
    return re.sub(r""" ?\([^()]*\)|["'`]""", "", text).strip(" .")


def defined_ops(clause: Clause, known: Mapping[str, str]) -> list[str]:
    """The names, known or not, that a clause of the general history introduces as ops."""
    text = _bare(re.sub(rf"(?i)[.,;] {_INITIALLY}", "", clause.text).partition(". ")[0])
    text = _TO_THE_LIST.sub(" op", text)
    # What an op is for may follow its name, or stand between "new ops" and their list.
    text = re.sub(rf"(?i)(?<=\bops){_PURPOSE}[^:]*:", ":", text)
    text = re.split(rf"(?i){_PURPOSE}", text)[0]
    tail = re.search(rf"(?i)(?<=\w) {_NOUN}(,? (?:for|with|which|that) (?!{_NAMES}$).*)", text)
    if tail and not ops_named(tail[1], known) and re.search(r" [A-Z]", text[: tail.start(1)]):
        text = text[: tail.start(1)]
    names = _whole_ops(text, _ADD)
    # Without the noun, a capital alone does not make a word an op.
    if not re.search(rf"(?i)\b{_NOUN}\b", text):
        return names if "support" not in text.casefold() and _are_like_ops(names, known) else []
    return names


def _are_like_ops(names: list[str], known: Mapping[str, str]) -> bool:
    return all(name_key(name) in known or re.search("[a-z][A-Z]", name) for name in names)


def _whole_ops(text: str, verb: str) -> list[str]:
    """The names in a sentence that says no more than that these ops came, or went."""
    # Each word is matched one way only. Python 3.10 has no atomic group to say that.
    early, late = (rf"(?=(?P<{n}>(?:{_FILLER}|{verb})\b))(?P={n})" for n in ("early", "late"))
    pattern = rf"(?i)(?P<head>(?:{early}:? )*)(?P<names>{_NAMES})(?P<tail>(?: {late})*)"
    match = re.fullmatch(pattern, text)
    if not match or not re.search(rf"(?i)\b{verb}\b", match["head"] + match["tail"]):
        return []
    names = (name.replace("-", "") for name in re.findall(rf"(?i)\b{_NAME}", match["names"]))
    return [name for name in names if is_identifier(name)]


def read_event(
    clause: Clause, known: Mapping[str, str], general: bool, context: Context
) -> OpEvent:
    text = clause.text.replace('"', "").replace("`", "")
    listing = _TO_THE_LIST.search(text)
    labels = re.findall(r"\b(?!AND\b)\w+", listing["labels"].upper()) if listing else []
    # An op that leaves one configuration's list may stay in another's.
    if listing and not (labels and re.search(rf"(?i)\b{REMOVE}\b", text)):
        text = _TO_THE_LIST.sub(" op", text)
    heading = re.findall(r"\b[A-Z][\w-]*", _bare(clause.heading))
    gained = defined_ops(clause, known) if general else _gained_ops(text, heading)
    opening = "" if heading else _bare(text.partition(". ")[0])
    removed, deprecated = _whole_ops(opening, REMOVE), _whole_ops(opening, DEPRECATE)
    names = removed or deprecated or gained or heading
    spelt = {name: known.get(name_key(name.replace("-", ""))) for name in names}
    if listing and gained:  # such a sentence can only name ops
        spelt = {name: op or name for name, op in spelt.items()}
    ops = {op for op in spelt.values() if op}
    if not names:
        ops = ops_named(re.split(rf"(?i){_PURPOSE}", text)[0], known) or ops_named(text, known)
    datatypes = datatypes_in(text, context.vocabulary)
    parameters = {
        name
        for match in _NEW_PARAMETERS.finditer(text)
        for name in re.split(", (?:and )?| and ", match[1] or match[2])
    }
    kind: OpEventKind
    if breaks_compatibility(clause.item) and not (gained and general):
        kind = "incompatible"
    elif ops and (removed or deprecated):
        kind = "op-removed" if removed else "op-deprecated"
    elif ops and gained:
        kind = "op-added"
    else:
        kind = _change(text, bool(parameters), bool(datatypes))
    if kind != "parameter-added":
        parameters = _defined_parameters(text, ops, context)
    return OpEvent(
        kind,
        context.quote(clause.item),
        tuple(sorted(ops)),
        tuple(sorted(parameters)),
        tuple(sorted(datatypes)),
        _first_backends(text),
        _configurations(clause.heading, labels),
        tuple(sorted(name for name, op in spelt.items() if not op and is_identifier(name))),
    )


def _gained_ops(text: str, heading: list[str]) -> list[str]:
    """The names that a backend's history says the backend now has, with no qualification."""
    if heading and re.fullmatch(rf"(?i)(?=.*{_ADD})({_FILLER}\b ?)+", _bare(text)):
        return heading
    # The ops that follow are this one's modes, and these widths are all that such a backend has.
    modes = re.split(r"(?i) with sub[ -]?operations", text)[0]
    names = _whole_ops(_bare(re.sub(r"(?i) 8[ -]?bit and 16[ -]?bit", "", modes)), _ADD)
    # Under an op's heading, any other name is a mode of that op.
    return [name for name in names if not heading or name_key(name) in map(name_key, heading)]


def _change(text: str, has_parameters: bool, has_datatypes: bool) -> OpEventKind:
    def says(pattern: str) -> bool:
        return re.search(pattern, text, re.IGNORECASE) is not None

    first = re.search(rf"(?i)\b{_VERB}\b", text)
    adds = first is not None and re.fullmatch(rf"(?i){_ADD}|allow\w*|extend\w*", first[0])
    if adds and has_parameters and not says(r"^[^.]*\b(not|no longer)\b"):
        return "parameter-added"
    if says(r"\b(constrain|disallow|limitation|restrict|max supported)"):
        return "constraint"
    if adds and not says(r"\b(not|no longer)\b(?! initially)"):
        if has_datatypes or says(r"\bdata ?types?\b|\b\d+[ -]?bit (support|for|signed|weights)"):
            return "datatype-added"
        if says(r"\bdynamic(ally)?[ _](shape|tensor|dimension)"):
            return "dynamic-shapes"
        return "operand-added" if says(r"\boptional (\w+ )?(in|out)put") else "extended"
    return "clarified" if says(r"\b(clarif|description|example|typo|document)") else "other"


def _defined_parameters(text: str, ops: set[str], context: Context) -> set[str]:
    """The parameters of these ops that the text names. A plain word must be called one."""
    definitions = filter(None, (context.definitions.get(name_key(op)) for op in ops))
    names = {parameter.name for op in definitions for parameter in op.parameters}
    called = re.search(r"(?i)\bparam(eter)?s?\b", text)
    return {word for word in names.intersection(re.findall(r"\w+", text)) if called or "_" in word}


def _first_backends(text: str) -> tuple[str, ...] | None:
    match = re.search(rf"(?i){_AT_FIRST}", text) and re.search(rf"(?i){_INITIALLY}", text)
    if not match:
        return None
    words = set(re.findall(r"\w+", match[0].casefold()))
    backends = tuple(backend for backend in BACKENDS if backend in words)
    if words & {"not", "no", "except"}:
        return None if backends else ()
    return backends or None


def _configurations(heading: str, labels: list[str]) -> tuple[str, ...]:
    lists = " ".join(re.findall(r"(?i)\(activation types?:([^()]*)\)", heading))
    return tuple(sorted(set(filter(is_identifier, [*re.findall(r"\w+", lists.upper()), *labels]))))
