"""How many of each page's statements are rules, notes and unread."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from qnnspec.model.names import BACKENDS
from qnnspec.model.ops import MasterPage, Statement, SupplementPage
from qnnspec.model.spec import Spec


class Coverage(NamedTuple):
    page: str
    release: str
    ops: int
    statements: int
    rules: int
    rules_by_grammar: int
    rules_by_correction: int
    notes: int
    unread: int
    added_rules: int  # by corrections, with no statement behind them


def statement_pages(spec: Spec) -> Iterator[MasterPage | SupplementPage]:
    for name in ("master", *BACKENDS):
        if isinstance(page := spec.pages.get(name), MasterPage | SupplementPage):
            yield page


def unread(spec: Spec) -> Iterator[tuple[str, str, Statement]]:
    """Each unread statement, with its page and op."""
    for page in statement_pages(spec):
        for op in page.ops:
            yield from (
                (page.id, op.name, each) for each in op.statements if each.status == "unread"
            )


def coverage(spec: Spec) -> Iterator[Coverage]:
    for page in statement_pages(spec):
        counts = Counter(
            (statement.status, spec.corrected.get((page.id, op.name, statement.fingerprint)))
            for op in page.ops
            for statement in op.statements
        )
        added = counts.pop(("rule", "added"), 0)
        by_grammar, by_correction = counts["rule", None], counts["rule", "replaced"]
        notes = counts["note", None] + counts["note", "replaced"]
        yield Coverage(
            page.id,
            spec.sources[page.id],
            len(page.ops),
            counts.total(),
            by_grammar + by_correction,
            by_grammar,
            by_correction,
            notes,
            counts["unread", None],
            added,
        )
