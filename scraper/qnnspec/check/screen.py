"""Screens an ONNX model's op types against the converter tables. It gives no verdicts."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from qnnspec.emit.lookups import lookups
from qnnspec.model.errors import InputError
from qnnspec.model.layers import LayersPage, SupportedOpsPage
from qnnspec.model.names import name_key
from qnnspec.release.load import load_spec
from qnnspec.release.roster import Roster
from qnnspec.release.store import Store

if TYPE_CHECKING:
    from onnx import NodeProto

TABLES = ("layers", "supported-ops", "onnx-ops")

# `converted`: the converter's list has the op, but no table says what it becomes.
Status = Literal["no-equivalent", "converted", "not-on-backend", "not-known", "listed"]


class OpType(NamedTuple):
    domain: str  # empty for ONNX's own
    name: str


class Mapped(Struct):
    op: str
    condition: str


class ScreenedOp(Struct):
    type: str
    domain: str
    count: int
    equivalents: list[Mapped]
    status: dict[str, Status]  # by backend


class Screen(Struct):
    release: str
    sources: dict[str, str]
    ops: list[ScreenedOp]


def screen_model(
    path: Path, backends: tuple[str, ...], release: str | None, directory: Path
) -> Screen:
    store = Store(directory)
    release = store.choose(release)
    counts = count_op_types(path)
    pages = {name: page for name in TABLES if (page := store.nearest(release, name))}
    tables = lookups(pages, Roster(store).names)
    documented = _documented(pages.values())
    mapped = {
        kind: [
            Mapped(op, condition)
            for op, condition in tables.equivalents.get("ONNX", {}).get(kind.name.lower(), ())
            if (kind.domain, kind.name.lower(), name_key(op)) in documented
        ]
        for kind in counts
    }
    spec = load_spec(store, release, {each.op for found in mapped.values() for each in found})

    def status(kind: OpType, backend: str) -> Status:
        listed = [spec.ops[each.op].backends[backend].listed for each in mapped[kind]]
        if not listed:
            known = not kind.domain and kind.name.lower() in tables.onnx_opsets
            return "converted" if known else "no-equivalent"
        return "listed" if any(listed) else "not-known" if None in listed else "not-on-backend"

    ops = [
        ScreenedOp(
            kind.name, kind.domain, count, mapped[kind], {b: status(kind, b) for b in backends}
        )
        for kind, count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    ]
    used = (page for page in (*TABLES, *backends) if page in spec.sources)
    return Screen(release, {page: spec.sources[page] for page in used}, ops)


def _documented(pages: Iterable[object]) -> set[tuple[str, str, str]]:
    """Each domain, ONNX name and op that the tables pair. A sequence of ops pairs none of them."""
    return {
        (entry.domain or "", name.lower(), name_key(layer.op))
        for page in pages
        if isinstance(page, LayersPage | SupportedOpsPage)
        for layer in page.layers
        for entry in layer.equivalents
        if entry.framework == "ONNX" and len(entry.names) == 1
        for name in entry.names + entry.aliases
    }


def count_op_types(path: Path) -> Counter[OpType]:
    """In the graph, its subgraphs and its local functions, each body counted once."""
    try:
        import onnx
        from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
    except ImportError:
        raise InputError(
            f"{path}: screening an ONNX model needs the onnx package: pip install 'qnnspec[onnx]'"
        ) from None
    try:
        model = onnx.load(path, format="protobuf", load_external_data=False)
    except DecodeError as error:
        raise InputError(f"{path}: this is not an ONNX model, or is cut short ({error})") from None
    if not model.HasField("graph"):
        raise InputError(f"{path}: this is not an ONNX model: it has no graph")
    functions = {(function.domain, function.name) for function in model.functions}
    bodies = [model.graph.node, *(function.node for function in model.functions)]
    # Protobuf gives bytes for a name that is not UTF-8.
    return Counter(
        OpType("" if node.domain == "ai.onnx" else str(node.domain), str(node.op_type))
        for body in bodies
        for node in _nodes(body)
        if (node.domain, node.op_type) not in functions
    )


def _nodes(body: Iterable["NodeProto"]) -> Iterator["NodeProto"]:
    for node in body:
        yield node
        for attribute in node.attribute:
            for graph in (attribute.g, *attribute.graphs):
                yield from _nodes(graph.node)
