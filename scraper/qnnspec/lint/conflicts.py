"""Everything on which a release's pages disagree, once corrections are applied."""

from qnnspec.lint.conflict import Conflict
from qnnspec.lint.histories import history_conflicts
from qnnspec.lint.overviews import overview_conflicts
from qnnspec.lint.supplements import supplement_conflicts
from qnnspec.model.spec import Spec


def conflicts(spec: Spec) -> list[Conflict]:
    """Sorted, with those that say the same thing made one."""
    merged: dict[Conflict, list[str]] = {}
    for check in (overview_conflicts, supplement_conflicts, history_conflicts):
        for found in check(spec):
            merged.setdefault(found._replace(fingerprints=()), []).extend(found.fingerprints)
    return [
        conflict._replace(fingerprints=tuple(dict.fromkeys(keys)))
        for conflict, keys in sorted(merged.items())
    ]
