"""An op's sheet as text: a screen or two, or all of it."""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from qnnspec.diff.configs import config_text
from qnnspec.emit.sheets import BackendSheet, OpSheet, RuleSheet, merged
from qnnspec.model.config import Config
from qnnspec.model.timeline import HistoryEntry
from qnnspec.show.layout import WIDTH, Quotes, conditional, quote_lines, section, table, wrapped

_MOST_ROWS = 8  # of a datatype table that is shown as it is
_RARE = ("/dynamic", "/format", "/updateable", "/presence", "/count")  # kinds of rule


class Budget(NamedTuple):
    """The lines that each list may take."""

    definition: int
    backend: int
    history: int


def op_lines(op: OpSheet, example: Config | None, quotes: Quotes, whole: bool) -> Iterator[str]:
    budget = None if whole else Budget(10, 24 if len(op.backends) == 1 else 6, 6)
    operands = table([(each.name, each.summary) for each in op.inputs + op.parameters + op.outputs])
    body = [part for line in operands for part in wrapped(line)]
    rules = _rules(op.rules, quotes, () if whole else _in_signature(op))
    body += _within(rules, budget and budget.definition, "rules")
    yield from section(f"Definition  {op.link}", body)
    yield from section("Example", wrapped(config_text(example)) if example else [])
    for name, backend in op.backends.items():
        source = f", measured on {backend.measured}" if backend.measured else ""
        if backend.release:
            source += f", {'page ' if source else ''}as of {backend.release}"
        rules = _rules(backend.rules + backend.master_rules, quotes)
        rules += [wrapped(_lifted(rule)) for rule in backend.lifted]
        body = [*_datatypes(backend, whole), *_within(rules, budget and budget.backend, "rules")]
        if backend.dated and backend.listed is not None:
            body.append("(the page is older than this release; support may have come since)")
        yield from section(f"{name.upper()}{source}  {backend.link}", body)
    equivalents = [
        (framework, ", ".join(conditional(each.name, each) for each in group))
        for framework, group in groupby(op.equivalents, lambda each: each.framework)
    ]
    if op.snpe_runtimes is not None:
        equivalents.append(("SNPE runtimes", ", ".join(op.snpe_runtimes) or "none"))
    yield from section("Equivalents", table(equivalents))
    entries = [_entry(entry, quotes) for entry in op.history]
    yield from section("History", _within(entries, budget and budget.history, "entries"))


def _within(items: Sequence[list[str]], lines: int | None, noun: str) -> Iterator[str]:
    """The first items that fit in so many lines."""
    used = 0
    for number, item in enumerate(items):
        used += len(item)
        if lines and used > lines and number < len(items) - 1:
            yield f"... and {len(items) - number} more {noun}; --all shows them"
            return
        yield from item


def _in_signature(op: OpSheet) -> set[str]:
    """The rules on ranks and sizes that an operand's summary shows, in notation."""
    shown = set()
    for each in op.inputs + op.parameters + op.outputs:
        shown |= {f"rank({each.name}) == {each.rank}"}
        shown |= {f"len({each.name}) == {size}" for size in each.layout}
        shown |= {f"shape({each.name})[{axis}] == {size}" for axis, size in enumerate(each.layout)}
    return shown


def _rules(
    rules: Sequence[RuleSheet], quotes: Quotes, left_out: Collection[str] = ()
) -> list[list[str]]:
    """Those that usual nodes may break come first, and of them the op's own and short ones."""

    def order(each: tuple[RuleSheet, str]) -> tuple[bool, bool, bool]:
        rule = each[0]
        lax = rule.refused_at == "never" and not rule.in_part
        idle = lax or rule.origin == "newer" or rule.id.endswith(_RARE)
        return idle or rule.words.startswith("may need"), rule.general, len(rule.words) > WIDTH

    kept = merged(rule for rule in rules if rule.notation not in left_out)
    return [_rule(rule, labels, quotes) for rule, labels in sorted(kept, key=order)]


def _rule(sheet: RuleSheet, labels: str, quotes: Quotes) -> list[str]:
    remark = f" ({sheet.remark})" if sheet.remark else ""
    return [
        *wrapped(f"- {labels and labels + ': '}{sheet.words}  [{sheet.id}]{remark}"),
        *quote_lines(sheet.fingerprints, quotes),
    ]


def _entry(entry: HistoryEntry, quotes: Quotes) -> list[str]:
    source = "measured" if entry.evidence == "measured" else "vendor's history"
    source = f"{entry.impact}, against {entry.since}" if entry.since else source
    lines = wrapped(f"{entry.release:<8}{entry.page:<8}{entry.summary}  [{source}]")
    return lines + quote_lines([entry.fingerprint], quotes)


def _datatypes(backend: BackendSheet, whole: bool) -> Iterator[str]:
    rows = [
        [row.configuration, *("|".join(row.operands.get(c, "-")) for c in backend.columns)]
        for row in backend.datatypes
    ]
    lines = list(table([["", *backend.columns], *rows] if rows else []))
    if whole or (len(rows) <= _MOST_ROWS and all(len(line) <= WIDTH for line in lines)):
        yield from lines
    else:
        for column in backend.columns[:_MOST_ROWS]:
            names = {name for row in backend.datatypes for name in row.operands.get(column, ())}
            yield from wrapped(f"{column:<7} {', '.join(sorted(names))}")
        yield f"These go together in {len(rows)} rows of a table; --all shows it"
    if rows and backend.evidence != "documented":
        yield f"(the datatypes are {backend.evidence})"


def _lifted(rule: RuleSheet) -> str:
    """What the definition leaves unknown is no limit, so a backend settles it instead."""
    opening = (
        "known here, although" if rule.words.startswith("not known") else "does not hold here:"
    )
    return f"- {opening} {rule.message}  [{rule.id}]"
