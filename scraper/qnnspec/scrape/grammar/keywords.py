"""Finds words of which a regular expression needs one, so that most texts need no match."""

import re
from collections.abc import Iterator

Words = frozenset[str]

_NONE_NEEDED: Words = frozenset({""})  # every text has the empty word
_TOKEN = re.compile(
    r"(?P<word>[-\w <>=!,:;'/]+(?![?*+]|\{[\d,]))"
    r"|(?P<group>\((?:\?:|\?P<\w+>|(?!\?)))|(?P<other_group>\(\?(?:\(\w+\))?)"
    r"|(?P<optional>(?:[?*]|\{[\d,]+\})\??)"
    r"|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{\w+\}|\+\??|."
)


def keywords(source: str) -> Words:
    """In lower case. A slot such as `{term}` may stand for any text."""
    return _group(_TOKEN.finditer(source))


def _group(tokens: Iterator[re.Match[str]]) -> Words:
    """Of what stands before the closing bracket: the rarest part of each alternative."""
    alternatives = [[_NONE_NEEDED]]
    for token in tokens:
        if token[0] == ")":
            break
        if token[0] == "|":
            alternatives.append([_NONE_NEEDED])
        elif token.lastgroup == "optional":
            alternatives[-1][-1] = _NONE_NEEDED
        elif token.lastgroup == "word":
            alternatives[-1].append(frozenset({token[0].lower()}))
        else:
            inner = _group(tokens) if token.lastgroup else _NONE_NEEDED
            alternatives[-1].append(inner if token.lastgroup == "group" else _NONE_NEEDED)
    return frozenset().union(*(max(parts, key=_rarity) for parts in alternatives))


def _rarity(words: Words) -> tuple[int, int]:
    return min(len(word.strip()) for word in words), min(map(len, words))
