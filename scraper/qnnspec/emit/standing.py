"""Which of an op's rules a backend's validator checks itself, and which it takes from the master."""

from typing import NamedTuple

from msgspec.structs import replace

from qnnspec.model.evidence import RefusedAt
from qnnspec.model.spec import OpSpec, Rule, Support
from qnnspec.rules.lowering import reads_lists, violation


class Standing(NamedTuple):
    checked: list[Rule]  # by the backend's own function
    without: list[Rule]  # the master's that do not hold as they stand
    refused_at: dict[Rule, RefusedAt | None]  # of the master's that do, and were measured


def standing(support: Support) -> Standing:
    """A master rule that a backend changes is switched off there, and checked with its own."""
    found = Standing([], [], {})
    for old, new in support.overrides.items():
        if new and replace(new, refused_at=old.refused_at) == old:
            found.refused_at[old] = new.refused_at
        else:
            found.without.append(old)
            found.checked.extend([new] if new else [])
    found.checked.extend(support.rules)
    return found


def contested(op: OpSpec) -> set[Rule]:
    """The master's slower rules that some backend switches off, and so should not have to run."""
    off = {rule for support in op.backends.values() for rule in standing(support).without}
    return {rule for rule in off if reads_lists(violation(rule.expr, op.definition))}
