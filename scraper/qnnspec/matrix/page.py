"""Lays the stored releases out as the matrix: data for its script, and a sheet for each op."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import asdict

from qnnspec.diff.change import IMPACTS
from qnnspec.diff.digest import MANY_OPS
from qnnspec.diff.timeline import history
from qnnspec.emit.environment import environment
from qnnspec.emit.lookups import Lookups, lookups
from qnnspec.emit.sheets import OpSheet, merged, op_sheet
from qnnspec.matrix.cells import Cell, Datatypes, Line, cell
from qnnspec.model.beside import beside
from qnnspec.model.chips import Chip
from qnnspec.model.layers import OnnxOpsPage
from qnnspec.model.memory import rare_collections
from qnnspec.model.names import BACKENDS
from qnnspec.model.spec import Spec
from qnnspec.model.timeline import HistoryEntry
from qnnspec.model.versions import version_key
from qnnspec.release.load import load_spec
from qnnspec.release.store import Store
from qnnspec.rules.notation import show
from qnnspec.rules.tables import Kind, is_idle, kinds_of, needed
from qnnspec.rules.vintage import as_stated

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
    changes: list[tuple[HistoryEntry, int]]  # since the stored release before; see `_since`


@rare_collections()
def releases_up_to(store: Store, release: str) -> list[Spec]:
    """An earlier release that has only headers says nothing of its own about any backend."""
    earlier = store.versions[: store.versions.index(release)]
    versions = [each for each in earlier if store.own(each).keys() != {"headers"}]
    return [load_spec(store, version) for version in (*versions, release)]


@rare_collections()
def render_matrix(specs: list[Spec], heading: str) -> str:
    """The last release is the one shown, and the others can be compared with it."""
    spec, previous = specs[-1], specs[-2].release if len(specs) > 1 else None
    tables = lookups(spec.pages, spec.names)
    listed = [chip for chip in spec.chips if (chip.arch or 0) >= _FIRST_HTP]
    listed.sort(key=lambda chip: (-(chip.arch or 0), chip.model))
    chips = dict(zip(listed, kinds_of(listed, specs), strict=True))
    kinds = list(dict.fromkeys(chips.values()))
    with beside(lambda: {name: _cells(name, specs, kinds) for name in spec.ops}) as cells:
        rows = _rows(specs, previous, tables)
        by_op = cells()
    data = _data(specs, rows, by_op, tables, chips)
    env = environment().overlay(autoescape=True)
    return env.get_template("reports/matrix.html.j2").render(
        spec=spec,
        heading=heading,
        previous=previous,
        backends=BACKENDS,
        rows=rows,
        merged=merged,
        families=_FAMILIES.values(),
        idle=_idle(spec, kinds, by_op),
        data=msgspec.to_builtins(data),
    )


def _cells(name: str, specs: list[Spec], kinds: list[Kind]) -> list[list[Cell]]:
    """By release, and then by backend."""
    return [[cell(spec.ops[name], backend, kinds) for backend in BACKENDS] for spec in specs]


def _rows(specs: list[Spec], previous: str | None, tables: Lookups) -> list[Row]:
    spec, entries = specs[-1], history(specs[-2:], BACKENDS)
    sheets = (op_sheet(name, spec, tables, entries, BACKENDS) for name in spec.ops)
    changes = _since(previous, entries)
    return [
        Row(sheet, [each for each in changes if each[0].op == sheet.name])
        for sheet in sheets
        # The roster has the ops of every release, later ones too.
        if sheet.history or any(each.ops[sheet.name].exists for each in specs)
    ]


def _since(previous: str | None, entries: Iterable[HistoryEntry]) -> list[tuple[HistoryEntry, int]]:
    """Each with the number of ops that have its rule where those are many, and else 0. An op's
    own changes come first, so that one rule for every op does not bury them."""
    found = [e for e in entries if previous and version_key(e.release) > version_key(previous)]
    ops: dict[tuple[str, str], set[str]] = {}
    for entry in found:
        for words in entry.new_words or entry.old_words:
            ops.setdefault((entry.page, words), set()).add(entry.op)

    def spread(entry: HistoryEntry) -> int:
        rules = entry.new_words or entry.old_words
        count = len(ops[entry.page, rules[0]]) if rules else 0
        return count if count > MANY_OPS else 0

    found.sort(key=lambda entry: (spread(entry), (*IMPACTS, None).index(entry.impact)))
    return [(entry, spread(entry)) for entry in found]


def _idle(
    spec: Spec, kinds: list[Kind], by_op: dict[str, list[list[Cell]]]
) -> dict[tuple[str, str], str]:
    """By a rule's id and notation, the places of the kinds of chip on which it refuses nothing
    that their table has."""
    found: dict[tuple[str, str], set[int]] = {}
    for name, op in spec.ops.items():
        own = by_op[name][-1][BACKENDS.index("htp")]
        tables = [
            [
                (line.configuration, needed(op, zip(own.columns, line.datatypes, strict=True)))
                for line in own.on(place).lines
            ]
            for place in range(len(kinds))
        ]
        for rule in op.backends["htp"].rules if own.columns else ():
            places = {at for at, kind in enumerate(kinds) if is_idle(rule, tables[at], kind)}
            key = rule.id, show(as_stated(rule.whole or rule.expr))
            found[key] = found.get(key, places) & places
    return {key: " ".join(map(str, sorted(places))) for key, places in found.items()}


def _data(
    specs: list[Spec],
    rows: list[Row],
    by_op: dict[str, list[list[Cell]]],
    tables: Lookups,
    chips: dict[Chip, Kind],
) -> dict[str, Any]:
    """Each distinct cell and line of a table stands once, and is named by its number."""
    spec, kinds = specs[-1], list(dict.fromkeys(chips.values()))
    cells: dict[Cell, int] = {}
    lines: dict[Line, int] = {}

    def numbers(found: list[Cell]) -> list[int]:
        return [cells.setdefault(each, len(cells)) for each in found]

    def table(own: Datatypes) -> dict[str, Any]:
        return asdict(own) | {"lines": [lines.setdefault(each, len(lines)) for each in own.lines]}

    ops = [
        {
            "name": op.name,
            "equivalents": [(each.framework, each.name, each.condition) for each in op.equivalents],
            "changed": {e.page: "common" if spread else "own" for e, spread in reversed(changes)},
            "cells": list(map(numbers, by_op[op.name])),
        }
        for op, changes in rows
    ]
    taken = {name for each in cells for name in each.datatypes.every}
    onnx = spec.pages.get("onnx-ops")
    return {
        "backends": BACKENDS,
        "releases": [each.release for each in specs],
        "sources": [[each.answers_from(backend) for backend in BACKENDS] for each in specs],
        "measured": [[f"{b}-measured" in each.sources for b in BACKENDS] for each in specs],
        "datatypes": [(name, _short(name)) for name in spec.vocabulary.datatypes if name in taken],
        "chips": [asdict(chip) | {"kind": kinds.index(kind)} for chip, kind in chips.items()],
        "older": [asdict(chip) for chip in spec.chips if chip.arch and chip not in chips],
        "remarks": [(each, *item) for each, own in tables.remarks.items() for item in own.items()],
        "onnx": [op.name for op in onnx.ops] if isinstance(onnx, OnnxOpsPage) else [],
        "cells": [
            asdict(each)
            | {"datatypes": table(each.datatypes)}
            | {"narrower": [(places, table(own)) for places, own in each.narrower]}
            for each in cells
        ],
        "lines": list(lines),
        "ops": ops,
    }


def _short(datatype: str) -> str:
    family, _, bits = datatype.rpartition("_")
    return _FAMILIES[family][0] + bits if family in _FAMILIES else datatype.lower()
