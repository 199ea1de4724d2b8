"""`y[mask] = f(x[mask])` becomes f of the whole of x, and a Where.

That holds where f treats each selected row by itself. A reduction over the rows rules it out, and
`thin_masks` lets the proof find what else mixes them.
"""

from collections.abc import Container
from contextlib import suppress
from functools import partial
from math import prod

import numpy
import onnx_ir as ir

from qnnspec.fix.rewrites.building import Builder, feed, replace
from qnnspec.fix.rewrites.matching import (
    RESHAPES,
    Unfit,
    attribute,
    axes_of,
    axis_of,
    before,
    dims,
    downstream,
    is_constant,
    is_fixed,
    need,
    operand,
)

_COPIES = frozenset(("Expand", "Identity"))


def whole_tensors(model: ir.Model, quantizing: bool) -> int:
    """For a quantizer, a selected row stands in for each of the others, whose results may be NaN."""
    count = 0
    for mask, selections in _selections(model.graph).items():
        try:
            count += _widen(mask, selections, quantizing)
        except Unfit:
            continue
    return count


def thin_masks(model: ir.Model, third: int) -> None:
    """Drops one third of what each mask selects, since the samples may select all. Where they
    select too little for rows to mix, it selects the other two thirds."""
    for first, *others in _selections(model.graph).values():
        feed(first, 0, partial(_thinned, third=third))
        for each in others:
            feed(each, 0, partial(_in_place_of, mask=operand(first, 0)))
    model.graph.sort()


def _thinned(op: Builder, mask: ir.Value, third: int) -> ir.Value:
    kept = numpy.arange(prod(dims(mask))).reshape(dims(mask)) % 3 != third
    thin = op.And(op.cast(mask, ir.DataType.BOOL), kept)
    count = op.reduce("ReduceSum", op.Cast(thin, to=int(ir.DataType.INT32)), range(kept.ndim))
    return op.Or(thin, op.And(op.Less(count, 2), kept))


def _in_place_of(op: Builder, old: ir.Value, mask: ir.Value) -> ir.Value:
    return op.Expand(_lined_up(op, mask, old), dims(old))


def _lined_up(op: Builder, mask: ir.Value, data: ir.Value) -> ir.Value:
    """With the leading axes of the data."""
    return op.reshape(mask, dims(mask) + [1] * (len(dims(data)) - len(dims(mask))))


def _selections(graph: ir.Graph) -> dict[ir.Value, list[ir.Node]]:
    """By mask. PyTorch reads rows with a mask, and writes their elements with a broadcast of it."""
    found: dict[ir.Value, list[ir.Node]] = {}
    for node in graph:
        if node.op_type == "NonZero" and is_fixed(mask := operand(node, 0)) and dims(mask):
            source = before(mask, _COPIES)
            same = is_fixed(source) and dims(source) == dims(mask)
            found.setdefault(source if same else mask, []).append(node)
    for mask in list(found):
        if rows := next((each for each in found if _is_spread(mask, each)), None):
            found[rows] += found.pop(mask)
    return found


def _is_spread(mask: ir.Value, rows: ir.Value) -> bool:
    """Whether it is `rows`, repeated along further axes."""
    source, further = before(mask, _COPIES), len(dims(mask)) - len(dims(rows))
    if further < 1 or not is_fixed(source) or dims(mask)[:-further] != dims(rows):
        return False
    is_same = before(source, RESHAPES) is before(rows, RESHAPES)
    return is_same and dims(source) == dims(rows) + [1] * further


def _widen(mask: ir.Value, selections: list[ir.Node], stand_in: bool) -> int:
    """The selected rows may go anywhere but out of the model, until a ScatterND puts them back."""
    indices = {
        node.outputs[0]: operand(each, 0)
        for each in selections
        for node in each.outputs[0].consumers()
        if _is_flip(node)
    }
    region, scatters = _region(selections, indices)
    need(scatters and not _reduces_rows(region))
    for node in region:
        need(not any(each.is_graph_output() for each in node.outputs))
        need(not any(each.type == ir.AttributeType.GRAPH for each in node.attributes.values()))
        if node.op_type in ("Div", "Mod") and not is_constant(divisor := operand(node, 1)):
            need(divisor.dtype is None or divisor.dtype.is_floating_point())
    need(all(is_fixed(operand(each, 0)) for each in scatters))
    need(all(attribute(each, "reduction", "none") in ("none", "add") for each in scatters))

    def choose(node: ir.Node, op: Builder) -> ir.Value:
        data = operand(node, 0)
        updates = op.Reshape(operand(node, 2), dims(data))
        updates.type, updates.shape = data.type, data.shape
        if attribute(node, "reduction") == "add":
            updates = op.Add(data, updates)
        return op.Where(_lined_up(op, op.cast(mask, ir.DataType.BOOL), data), updates, data)

    def rows(node: ir.Node, op: Builder) -> ir.Value:
        data = operand(node, 0)
        need(operand(node, 1) in indices and not attribute(node, "batch_dims"))
        shape = dims(selected := indices[operand(node, 1)])
        need(dims(data)[: len(shape)] == shape)
        every = op.Reshape(data, [prod(shape), *dims(data)[len(shape) :]])
        if not stand_in:
            return every
        flags = op.Reshape(op.cast(selected, ir.DataType.BOOL), [-1])
        places = op.constant(numpy.arange(prod(shape)), ir.DataType.INT32)
        own = op.Mul(op.cast(flags, ir.DataType.INT32), places)
        return op.Gather(every, op.Where(flags, own, op.reduce("ReduceMax", own, [0])))

    for node in scatters:
        shape = dims(indices[operand(node, 1)])
        need(dims(operand(node, 0))[: len(shape)] == shape)
    for node in region:
        for value in node.outputs:
            value.shape = None
        if node.op_type in ("Gather", "GatherElements") and not is_constant(operand(node, 1)):
            feed(node, 1, partial(_in_range, node=node))
    for node in scatters:
        replace(node, choose)
    for node in region:
        if node.op_type == "GatherND":
            replace(node, rows)
    for node in selections:
        node.outputs[0].shape = None
        replace(node, _everywhere)
    return len(scatters)


def _everywhere(selection: ir.Node, op: Builder) -> ir.Value:
    shape = dims(operand(selection, 0))
    return op.constant(numpy.indices(shape).reshape(len(shape), -1), ir.DataType.INT64)


def _reduces_rows(region: list[ir.Node]) -> bool:
    """No sample shows that, if several of its rows tie for the largest value."""
    gathered = [each.outputs[0] for each in region if each.op_type == "GatherND"]
    of_values = frozenset(each.op_type for each in region) - {"Shape", "Size"}
    for node in set(downstream(gathered, of_values)).intersection(region):
        with suppress(Unfit):
            if node.op_type.startswith("Reduce") and 0 in axes_of(node):
                return True
            if node.op_type in ("ArgMax", "ArgMin", "TopK", "Hardmax") and axis_of(node) == 0:
                return True
    return False


def _is_flip(node: ir.Node) -> bool:
    return node.op_type == "Transpose" and list(attribute(node, "perm", (1, 0))) == [1, 0]


def _region(
    selections: list[ir.Node], indices: Container[ir.Value]
) -> tuple[list[ir.Node], list[ir.Node]]:
    """The nodes that see the selected rows, and those that put them back."""
    values = [each.outputs[0] for each in selections]
    region: dict[ir.Node, None] = {}
    scatters: dict[ir.Node, None] = {}
    need(not any(each.is_graph_output() for each in values))
    for value in values:
        for node, place in value.uses():
            if node.op_type == "ScatterND" and node.inputs[1] in indices and place:
                scatters[node] = None
            elif node not in region:
                need(node.graph is selections[0].graph)
                region[node] = None
                values += node.outputs
    return list(region), list(scatters)


def _in_range(op: Builder, indices: ir.Value, node: ir.Node) -> ir.Value:
    """A row that was not selected may give any index, and its result is thrown away."""
    size = op.Gather(op.Shape(operand(node, 0)), numpy.int64(attribute(node, "axis", 0)))
    size = op.CastLike(size, indices)
    last = op.Sub(size, op.CastLike(numpy.int64(1), indices))
    return op.Min(op.Max(indices, op.Neg(size)), last)
