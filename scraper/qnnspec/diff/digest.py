"""Sorts changes into the sections of a report, and joins those that say the same."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from qnnspec.diff.change import IMPACTS, Change, Diff
from qnnspec.diff.fields import witness_text
from qnnspec.model.names import BACKENDS
from qnnspec.model.versions import version_key

_PLURALS = {"is": "are", "was": "were", "has": "have", "gains": "gain", "loses": "lose"}
_MANY_OPS = 5  # with new rules on dynamic shapes, which are then a theme of the release


class Row(NamedTuple):
    """One change, or the same change to several ops or operands."""

    page: str
    version: str
    ops: tuple[str, ...]
    operands: tuple[str, ...]
    summary: str
    headline: str  # the summary without the rules that `old` and `new` show
    old: tuple[str, ...]
    new: tuple[str, ...]
    witness: str  # for the first op and operand
    unannounced: tuple[str, ...]  # the ops that no history names
    quotes: tuple[str, ...]


class Section(NamedTuple):
    title: str
    folded: bool
    detailed: bool  # old and new stand side by side
    size: int  # in changes
    rows: list[Row]


def page_title(page: str) -> str:
    backend, _, rest = page.partition("-")
    return f"{backend.upper()} {rest}".strip() if backend in BACKENDS else page


def tally(diff: Diff) -> str:
    counts = Counter(change.impact for change in diff.changes)
    words = {"breaking": "breaking", "review": "to review", "additive": "additive"}
    return ", ".join(f"{counts[i]} {words[i]}" for i in IMPACTS) if counts else "no changes"


def _needs_dynamic(change: Change) -> bool:
    config = change.witness and change.witness.config
    return any(t and t.dynamic for t in config.inputs + config.outputs) if config else False


def sections(diff: Diff, quotes: Mapping[str, str]) -> list[Section]:
    """Each change goes to the first section that takes it."""
    left = list(diff.changes)

    def take(title: str, test: Callable[[Change], object], folded: bool, detailed: bool) -> Section:
        taken = [change for change in left if test(change)]
        left[:] = [change for change in left if not test(change)]
        return Section(title, folded, detailed, len(taken), _rows(taken, quotes))

    def history(change: Change) -> bool:
        return change.page.endswith("history")

    theme = len({change.op for change in left if _needs_dynamic(change)}) >= _MANY_OPS
    fresh = [
        take(f"Newly documented: {kind}", _documents(kind), True, True)
        for kind in sorted({change.newly_documented for change in left} - {""})
    ]
    dynamic = take(
        "Breaking only for dynamic shapes", lambda c: theme and _needs_dynamic(c), True, True
    )
    found = [
        take("Breaking", lambda c: c.impact == "breaking", False, True),
        dynamic,
        *fresh,
        take("Op history", lambda c: c.page == "op-history", False, False),
        take("New ops", lambda c: (c.kind, c.impact) == ("op-added", "additive"), False, False),
    ]
    notes = take("Changed notes", lambda c: c.kind.startswith("note-"), True, False)
    histories = take("API and backend histories", history, True, False)
    review = take("To review", lambda c: c.impact == "review", False, True)
    restated = take("Restated: no verdict changes", lambda c: c.restated, True, False)
    additive = take("Other additions", lambda c: True, True, False)
    found += [review._replace(folded=len(review.rows) > 12), histories, additive, restated, notes]
    short = sum(len(section.rows) for section in found) <= 25
    return [s._replace(folded=s.folded and not short) for s in found if s.size]


def _documents(kind: str) -> Callable[[Change], bool]:
    return lambda change: change.newly_documented == kind


def _neutral(change: Change, texts: Iterable[str]) -> tuple[str, ...]:
    """The same rule on two operands differs only in the operand's name."""
    return tuple(text.replace(change.operand or "\0", "\0") for text in texts)


def _rows(changes: Sequence[Change], quotes: Mapping[str, str]) -> list[Row]:
    by_op: dict[tuple[object, ...], list[Change]] = {}
    for change in changes:
        said = _neutral(change, (change.summary, *change.old, *change.new))
        by_op.setdefault((change.op, change.page, change.version, said), []).append(change)
    across: dict[tuple[object, ...], list[Change]] = {}
    for (_, *key), group in by_op.items():
        across.setdefault((*key, *(change.operand for change in group)), []).extend(group)
    pages = list(dict.fromkeys(change.page for change in changes))
    rows = [_row(group, quotes) for group in across.values()]
    return sorted(rows, key=lambda row: (pages.index(row.page), _age(row.version)))


def _age(version: str) -> tuple[int, ...]:
    return next((version_key(word) for word in version.split() if word[0].isdigit()), ())


def _row(group: Sequence[Change], quotes: Mapping[str, str]) -> Row:
    def distinct(names: Iterable[str | None]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, names)))

    first = group[0]
    operands = distinct(change.operand for change in group)
    ops, summary = distinct(change.op for change in group), first.summary
    if len(operands or ops) > 1:
        verb, _, rest = summary.partition(" ")
        summary = f"{_PLURALS.get(verb, verb)} {rest}"
    alike = len(operands) > 1 and any(first.operand in text for text in first.old + first.new)
    return Row(
        first.page,
        first.version,
        ops,
        operands,
        summary + ", and likewise" * alike,
        summary.partition(":")[0] if first.rule else summary,
        first.old,
        first.new,
        witness_text(first.witness) if first.witness else "",
        distinct(change.op for change in group if change.announced is False),
        distinct(quotes.get(key) for change in group for key in change.fingerprints),
    )
