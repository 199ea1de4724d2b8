"""A small engine for the sentence grammar: phrases with typed slots, tried in order.

A pattern is a regular expression with slots in braces, each naming the kind of phrase that fills
it. A phrase is read only where all of its text is matched and every slot is read in turn, so no
reading can drop a clause. Named groups reach the reader as keyword arguments.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from qnnspec.rules.notation import RuleError

if TYPE_CHECKING:
    from qnnspec.rules.scope import Scope

T = TypeVar("T")

MAX_STEPS = 20_000  # the longest real sentence takes under a tenth of this

_KINDS: dict[str, "Phrase[Any]"] = {}

Split = tuple[tuple[str, ...], dict[str, str | None]]


class _Pattern(Generic[T]):
    def __init__(self, source: str, reader: Callable[..., T]) -> None:
        self.reader = reader
        pieces = re.split(r"\{([a-z_]+)\}", source)
        self.slots = pieces[1::2]
        self.sources = [*pieces[:-1:2], rf"(?:{pieces[-1]})\Z"]

    @cached_property
    def literals(self) -> list[re.Pattern[str]]:
        return [re.compile(source, re.IGNORECASE) for source in self.sources]

    def splits(self, text: str) -> Iterator[Split]:
        """Each way to share the text out among the slots."""
        first = self.literals[0].match(text)
        return self._after(text, 1, first.end(), (), first.groupdict()) if first else iter(())

    def may_match(self, text: str) -> bool:
        if not self.literals[0].match(text):
            return False
        return all(literal.search(text) for literal in self.literals[1:])

    def _after(
        self, text: str, index: int, start: int, slots: tuple[str, ...], groups: dict[str, Any]
    ) -> Iterator[Split]:
        if index == len(self.literals):
            yield slots, groups
            return
        position = start + 1
        while position <= len(text) and (match := self.literals[index].search(text, position)):
            filled = (*slots, text[start : match.start()].strip())
            yield from self._after(text, index + 1, match.end(), filled, groups | match.groupdict())
            position = match.start() + 1


class Phrase(Generic[T]):
    """One kind of phrase. Calling it with patterns registers a reader for them."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.patterns: list[_Pattern[T]] = []
        self._candidates = lru_cache(maxsize=50_000)(self._matching)
        _KINDS[name] = self

    def __call__(self, *sources: str) -> Callable[[Callable[..., T]], Callable[..., T]]:
        def register(reader: Callable[..., T]) -> Callable[..., T]:
            self.patterns += [_Pattern(source, reader) for source in sources]
            return reader

        return register

    def _matching(self, text: str) -> list[_Pattern[T]]:
        return [pattern for pattern in self.patterns if pattern.may_match(text)]

    def read(self, scope: "Scope", text: str) -> T:
        """The first reading of the whole text. Raises RuleError where there is none."""
        key = (self.name, text)
        if key not in scope.readings:
            scope.readings[key] = None  # stays so where it is unreadable, or asks for itself
            scope.readings[key] = self._first(scope, text)
        found: tuple[T] | None = scope.readings[key]
        if found is None:
            raise RuleError(f"{text!r} is no {self.name}")
        return found[0]

    def _first(self, scope: "Scope", text: str) -> tuple[T] | None:
        for pattern in self._candidates(text):
            for texts, groups in pattern.splits(text):
                scope.steps += 1
                if scope.steps > MAX_STEPS:
                    return None
                try:
                    slots = zip(pattern.slots, texts, strict=True)
                    values = [_KINDS[slot].read(scope, part) for slot, part in slots]
                    return (pattern.reader(scope, *values, **groups),)
                except RuleError:
                    continue
        return None
