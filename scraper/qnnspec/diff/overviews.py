"""Changes to the overview tables. No validator reads them, so these have no witnesses."""

from collections.abc import Iterator

from qnnspec.diff.change import Change, Impact
from qnnspec.model.layers import Equivalent, GpuMode, LayersPage, OnnxOpsPage, SupportedOpsPage
from qnnspec.model.names import listing, name_key

Table = LayersPage | SupportedOpsPage


def table_changes(old: Table, new: Table, names: dict[str, str]) -> Iterator[Change]:
    """`names` spells the ops, by `name_key`."""
    page = new.id
    # Only the layer table speaks for SNPE's runtimes. For QNN, the supplements decide.
    loss: Impact = "breaking" if isinstance(new, LayersPage) else "review"
    had, has = ({*each.columns, *each.frameworks} for each in (old, new))
    for column in sorted(had - has):
        yield Change("review", "column-removed", page, "", column, "is no longer a column")
    for column in sorted(has - had):
        summary = "is a new column"
        yield Change("additive", "column-added", page, "", column, summary)
    before, after = ({name_key(layer.op): layer for layer in each.layers} for each in (old, new))
    for key in sorted(before.keys() | after.keys()):
        op = names.get(key, key)
        if key not in before:
            yield Change("additive", "op-added", page, op, "", "is new", (), after[key].supported)
            continue
        if key not in after:
            impact = loss if before[key].supported else "review"
            yield Change(impact, "op-removed", page, op, "", "is gone", before[key].supported)
            continue
        was, now = (tuple(sorted(had & has & {*side[key].supported})) for side in (before, after))
        if lost := [column for column in was if column not in now]:
            yield Change(loss, "support-removed", page, op, "", f"loses {listing(lost)}", was, now)
        if gained := [column for column in now if column not in was]:
            summary = f"gains {listing(gained)}"
            yield Change("additive", "support-added", page, op, "", summary, was, now)
        known = [
            {_equivalent(each) for each in side[key].equivalents if each.framework in had & has}
            for side in (before, after)
        ]
        if known[0] != known[1]:
            gone, come = tuple(sorted(known[0] - known[1])), tuple(sorted(known[1] - known[0]))
            parts = (("loses", gone), ("gains", come))
            summary = "; ".join(f"{verb} {listing(items)}" for verb, items in parts if items)
            verb = "changed" if gone and come else "removed" if gone else "added"
            impact = "review" if gone else "additive"
            yield Change(impact, f"equivalent-{verb}", page, op, "", summary, gone, come)
    if isinstance(old, LayersPage) and isinstance(new, LayersPage):
        was, now = (tuple(sorted(map(_mode, each.gpu_modes))) for each in (old, new))
        if was != now:
            summary = "has other GPU precision modes"
            yield Change("review", "modes-changed", page, "", "", summary, was, now)


def _mode(mode: GpuMode) -> str:
    return " ".join(filter(None, (mode.name, mode.storage, mode.computation)))


def _equivalent(each: Equivalent) -> str:
    conditions = sorted(" ".join((c.kind, *c.terms)) for c in each.conditions)
    details = ", ".join(filter(None, (each.domain, *sorted(each.aliases), *conditions)))
    words = (each.framework, " + ".join(each.names), each.mark, details and f"({details})")
    return " ".join(filter(None, words))


def onnx_changes(old: OnnxOpsPage, new: OnnxOpsPage) -> Iterator[Change]:
    before, after = ({op.name: op for op in page.ops} for page in (old, new))
    for name in sorted(before.keys() | after.keys()):
        place = (new.id, name, "")
        if name not in before:
            yield Change("additive", "op-added", *place, "is new")
            continue
        if name not in after:
            # The list corrects its own spellings, so a name that goes may be no op that goes.
            yield Change("review", "op-removed", *place, "is gone")
            continue
        was, now = before[name], after[name]
        if lost := sorted({*was.opsets} - {*now.opsets}):
            yield Change("review", "opset-removed", *place, f"loses op set {listing(lost)}")
        if gained := sorted({*now.opsets} - {*was.opsets}):
            yield Change("additive", "opset-added", *place, f"gains op set {listing(gained)}")
        if notes := tuple(sorted({*was.notes} ^ {*now.notes})):
            yield Change("review", "note-changed", *place, "has other notes", fingerprints=notes)
