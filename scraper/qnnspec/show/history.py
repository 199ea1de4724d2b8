"""An op's history: the vendor's own entries, and how its stored pages differ."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from msgspec import Struct

from qnnspec.model.history import OpEvent, OpHistoryPage
from qnnspec.model.names import BACKENDS, name_key
from qnnspec.model.ops import DatatypeRow
from qnnspec.model.spec import OpSpec, Rule, Spec, Support
from qnnspec.model.versions import version_key
from qnnspec.rules.notation import show
from qnnspec.rules.wording import requirement


class Entry(Struct, frozen=True):
    release: str
    page: str  # `master` or a backend
    summary: str
    since: str | None = None  # the stored page that it was compared with; None for the vendor's
    fingerprint: str | None = None


def history(op: str, specs: Sequence[Spec]) -> list[Entry]:
    """`specs` are the stored releases up to the one asked about. The newest entry comes first."""
    entries = list(_announced(op, specs[-1]))
    for old, new in pairwise(specs):
        for page in ("master", *BACKENDS):
            if page in old.sources and old.sources[page] != new.sources[page]:
                summaries = _differences(old.ops[op], new.ops[op], page)
                entries += (Entry(new.release, page, s, old.sources[page]) for s in summaries)
    return sorted(dict.fromkeys(entries), key=lambda e: version_key(e.release), reverse=True)


def _announced(op: str, spec: Spec) -> Iterator[Entry]:
    for page in spec.pages.values():
        about = page.id.removesuffix("op-history").rstrip("-") or "master"
        for version in page.versions if isinstance(page, OpHistoryPage) else ():
            for event in version.events:
                if name_key(op) in map(name_key, event.ops):
                    yield Entry(version.sdk, about, _summary(event), None, event.fingerprint)


def _summary(event: OpEvent) -> str:
    words = {
        "dynamic-shapes": "a change to dynamic shapes",
        "incompatible": "an incompatible change",
        "constraint": "a constraint added, changed or lifted",
        "other": "another change",
    }.get(event.kind, event.kind.replace("-", " "))
    named = ", ".join(event.parameters + event.datatypes + event.configurations)
    first = ", ".join(event.backends or ()).upper()
    return words + f" ({named})" * bool(named) + f", at first on {first}" * bool(first)


def _differences(old: OpSpec, new: OpSpec, page: str) -> Iterator[str]:
    if page == "master":
        before, after = (Support(op.defined, (), op.rules) for op in (old, new))
    else:
        before, after = old.backends[page], new.backends[page]
    if bool(before.listed) != bool(after.listed):
        yield "the op is listed now" if after.listed else "the op is no longer listed"
    elif after.listed:
        yield from _datatype_differences(before.rows, after.rows)
        yield from (f"new rule: {says}" for says in _only_in(after.rules, before.rules))
        yield from (f"rule gone: {says}" for says in _only_in(before.rules, after.rules))


def _datatype_differences(old: Sequence[DatatypeRow], new: Sequence[DatatypeRow]) -> Iterator[str]:
    before, after = (
        {(column, name) for row in rows for column, cell in row.operands.items() for name in cell}
        for rows in (old, new)
    )
    for verb, pairs in (("gained", after - before), ("lost", before - after)):
        for name in sorted({name for _, name in pairs}):
            yield f"{name} {verb} for {', '.join(sorted(c for c, n in pairs if n == name))}"
    tables = [{tuple(sorted(row.operands.items())) for row in rows} for rows in (old, new)]
    if before == after and tables[0] != tables[1]:
        yield "the table combines its datatypes in other rows"


def _only_in(rules: Iterable[Rule], others: Sequence[Rule]) -> Iterator[str]:
    """The same sentence at the same place is no change, however it was read."""
    known = {(rule.id, key) for rule in others for key in (show(rule.expr), rule.fingerprints)}
    for rule in rules:
        same_words = rule.fingerprints and (rule.id, rule.fingerprints) in known
        if rule.origin != "newer" and not same_words and (rule.id, show(rule.expr)) not in known:
            yield requirement(rule)
