"""Changes to the statements that give no rule: those that are unread, and notes."""

from collections.abc import Iterator

from qnnspec.diff.change import Change
from qnnspec.diff.pair import Entry
from qnnspec.model.ops import Statement


def arrivals(old: Entry, new: Entry) -> list[Statement]:
    """The statements of `new` whose fingerprint `old` does not have at the same place."""
    known = {(each.operand, each.fingerprint) for each in old.statements}
    found = {(each.operand, each.fingerprint): each for each in new.statements}
    return [each for place, each in found.items() if place not in known]


def reread(old: Entry, new: Entry) -> set[str]:
    """The fingerprints that stand at the same place in both, but were read differently."""
    readings = {(each.operand, each.fingerprint): each.rules for each in old.statements}
    return {
        each.fingerprint
        for each in new.statements
        if readings.get((each.operand, each.fingerprint), each.rules) != each.rules
    }


def statement_changes(page: str, old: Entry, new: Entry, skip: set[str]) -> Iterator[Change]:
    """`skip` names the operands whose statements another change accounts for."""
    gone, come = arrivals(new, old), arrivals(old, new)
    for operand in sorted({each.operand for each in gone + come}):
        for status in ("unread", "note"):
            before, after = (
                [each for each in side if (each.operand, each.status) == (operand, status)]
                for side in (gone, come)
            )
            if not (before or after) or (status == "note" and operand in skip):
                continue
            verb = "changed" if before and after else "added" if after else "removed"
            what = "an unread statement" if status == "unread" else "a note"
            lead = {"changed": "has a change to", "added": "gains", "removed": "loses"}[verb]
            reasons = "; ".join(sorted({each.note for each in after or before}))
            shown = [tuple(each.note or each.fingerprint for each in s) for s in (before, after)]
            yield Change(
                "review",
                f"{status}-{verb}",
                page,
                new.name,
                operand,
                f"{lead} {what}" + (f" ({reasons})" if reasons else ""),
                shown[0],
                shown[1],
                fingerprints=tuple(each.fingerprint for each in before + after),
            )
