"""Lays the stored releases out as the matrix: data for its script, and a sheet for each op."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec

from qnnspec.diff.change import IMPACTS
from qnnspec.diff.timeline import history
from qnnspec.emit.environment import environment
from qnnspec.emit.lookups import lookups
from qnnspec.emit.sheets import OpSheet, merged, op_sheet
from qnnspec.matrix.cells import Cell, cell
from qnnspec.model.layers import OnnxOpsPage
from qnnspec.model.names import BACKENDS
from qnnspec.model.spec import Spec
from qnnspec.model.timeline import Entry
from qnnspec.model.versions import version_key
from qnnspec.release.load import load_spec
from qnnspec.release.store import Store

_FIRST_HTP = 68  # older Hexagons have the DSP backend in its place
_FAMILIES = {
    "FLOAT": ("f", "float"),
    "BFLOAT": ("bf", "bfloat"),
    "SFIXED_POINT": ("sq", "signed quantized"),
    "UFIXED_POINT": ("uq", "unsigned quantized"),
    "INT": ("i", "signed integer"),
    "UINT": ("u", "unsigned integer"),
    "BOOL": ("b", "bool"),
}


class Row(NamedTuple):
    op: OpSheet
    changes: list[Entry]  # since the stored release before


def releases_up_to(store: Store, release: str) -> list[Spec]:
    """An earlier release that has only headers says nothing of its own about any backend."""
    earlier = store.versions[: store.versions.index(release)]
    versions = [each for each in earlier if store.own(each).keys() != {"headers"}]
    return [load_spec(store, version) for version in (*versions, release)]


def render_matrix(specs: list[Spec], heading: str) -> str:
    """The last release is the one shown, and the others can be compared with it."""
    spec, previous = specs[-1], specs[-2].release if len(specs) > 1 else None
    tables = lookups(spec.pages, spec.names)
    entries = history(specs[-2:], BACKENDS)
    sheets = (op_sheet(name, spec, tables, entries, BACKENDS) for name in spec.ops)
    rows = [
        Row(sheet, _since(previous, sheet.history))
        for sheet in sheets
        # The roster has the ops of every release, later ones too.
        if sheet.history or any(each.ops[sheet.name].exists for each in specs)
    ]
    env = environment().overlay(autoescape=True)
    return env.get_template("reports/matrix.html.j2").render(
        spec=spec,
        heading=heading,
        previous=previous,
        backends=BACKENDS,
        rows=rows,
        merged=merged,
        families=_FAMILIES.values(),
        data=msgspec.to_builtins(_data(specs, rows)),
    )


def _since(previous: str | None, entries: Iterable[Entry]) -> list[Entry]:
    """The gravest first, and the vendor's own entries last."""
    found = (e for e in entries if previous and version_key(e.release) > version_key(previous))
    return sorted(found, key=lambda entry: (*IMPACTS, None).index(entry.impact))


def _data(specs: list[Spec], rows: list[Row]) -> dict[str, Any]:
    """Each distinct cell stands once, and an op has its cells' numbers by release and backend."""
    spec = specs[-1]
    chips = [chip for chip in spec.chips if (chip.arch or 0) >= _FIRST_HTP]
    cells: dict[Cell, int] = {}

    def numbers(name: str, release: Spec) -> list[int]:
        found = (cell(release.ops[name], backend, chips) for backend in BACKENDS)
        return [cells.setdefault(each, len(cells)) for each in found]

    ops = [
        {
            "name": op.name,
            "equivalents": [(each.framework, each.name, each.condition) for each in op.equivalents],
            "changed": sorted({entry.page for entry in changes}),
            "cells": [numbers(op.name, release) for release in specs],
        }
        for op, changes in rows
    ]
    taken = {name for each in cells for name in each.datatypes.every}
    onnx = spec.pages.get("onnx-ops")
    return {
        "backends": BACKENDS,
        "releases": [each.release for each in specs],
        "sources": [[each.answers_from(backend) for backend in BACKENDS] for each in specs],
        "datatypes": [(name, _short(name)) for name in spec.vocabulary.datatypes if name in taken],
        "chips": sorted(chips, key=lambda chip: (-(chip.arch or 0), chip.model)),
        "onnx": [op.name for op in onnx.ops] if isinstance(onnx, OnnxOpsPage) else [],
        "cells": list(cells),
        "ops": ops,
    }


def _short(datatype: str) -> str:
    family, _, bits = datatype.rpartition("_")
    return _FAMILIES[family][0] + bits if family in _FAMILIES else datatype.lower()
