"""Attention masks, and the logic around them, in forms that survive quantization."""

from functools import partial

import numpy
import onnx_ir as ir

from qnnspec.fix.rewrites.building import Builder, Made, feed, replace
from qnnspec.fix.rewrites.matching import (
    RESHAPES,
    Unfit,
    attribute,
    constant,
    dims,
    downstream,
    dtype,
    is_constant,
    maker,
    need,
    operand,
    operands,
)

_LEAST_MASK = 1000  # a constant that is further from zero hides what it is added to
CARRIERS = RESHAPES | {
    *("Add", "Sub", "Mul", "Div", "Where", "Max", "Min", "Clip", "Cast", "Trilu", "Expand", "Tile"),
    *("Slice", "Concat", "Transpose", "Gather", "ScatterND", "Neg"),
}
# A score that is far below the others counts for nothing in these.
_WEIGHINGS = frozenset(("Softmax", "LogSoftmax", "Exp", "ReduceLogSumExp"))
COMPARISONS = frozenset(("Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual"))


def finite_mask(node: ir.Node, op: Builder, depth: int) -> Made:
    """A huge constant on its way into a Softmax or its like becomes `depth`, with its sign. So does
    a bound that it is held to, and one that it is compared with."""
    if node.op_type in COMPARISONS:
        need(any(map(is_masking, (each.producer() for each in operands(node)))))
    else:
        need(is_masking(node))
    inputs: list[object] = list(node.inputs)
    for place, value in enumerate(node.inputs):
        if value is not None and is_constant(value) and dtype(value).is_floating_point():
            values = constant(value)
            # Where a mask was added to a bias ahead of time, the bias is lost in it anyway.
            if (huge := abs(values) > max(depth, _LEAST_MASK)).any():
                inputs[place] = numpy.where(huge, numpy.sign(values) * depth, values).astype(
                    values.dtype
                )
    need(any(new is not old for new, old in zip(inputs, node.inputs, strict=True)))
    return op.like(node, *inputs)


def floor_scores(model: ir.Model, depth: int) -> int:
    """For masks that may hide a whole row, as padding on the left does. The lowest float swallows
    such a row's scores, so that all are equal, and so does a floor. -inf makes it NaN, which a guard
    then replaces."""
    masks = [
        value
        for value in model.graph.initializers.values()
        if dtype(value).is_floating_point()
        and any(map(is_masking, value.consumers()))
        and (abs(constant(value)) > max(2 * depth, _LEAST_MASK)).any()
    ]
    softmaxes = [each for each in downstream(masks, CARRIERS) if each.op_type == "Softmax"]
    infinite = any(numpy.isinf(constant(each)).any() for each in masks)

    def guard(node: ir.Node, op: Builder) -> ir.Value:
        softmax = maker(result := nan_guard(node, op), "Softmax")
        top = op.reduce("ReduceMax", operand(softmax, 0), [attribute(softmax, "axis", -1)])
        return (
            op.Where(op.Greater(top, 1 - depth), result, operand(node, 1)) if infinite else result
        )

    guards = list(downstream([each.outputs[0] for each in softmaxes], frozenset()))
    for node in softmaxes:
        feed(node, 0, lambda op, scores: op.Max(scores, -depth))
    for node in guards:
        replace(node, guard)
    for node in list(reversed(model.graph)) if softmaxes else ():
        replace(node, partial(finite_mask, depth=2 * depth))
    return len(softmaxes)


def is_masking(node: ir.Node | None) -> bool:
    if node is None or node.op_type not in CARRIERS:
        return False
    return any(each.op_type in _WEIGHINGS for each in downstream(list(node.outputs), CARRIERS))


def nan_guard(node: ir.Node, op: Builder) -> ir.Value:
    """Where(IsNaN(x), c, x) after a Softmax, which is NaN only for a row that is all -inf."""
    need(node.op_type == "Where")
    guarded = operand(maker(operand(node, 0), "IsNaN"), 0)
    need(guarded is operand(node, 2) and dims(guarded) == dims(node.outputs[0]))
    maker(guarded, "Softmax")
    return guarded


def nan_test(node: ir.Node, op: Builder) -> ir.Value:
    """A quantized tensor holds no NaN and no infinity."""
    need(node.op_type in ("IsNaN", "IsInf"))
    return op.constant(numpy.zeros(dims(operand(node, 0)), bool))


def constant_choice(node: ir.Node, op: Builder) -> ir.Value:
    """Where of two finite constants."""
    need(node.op_type == "Where" and dtype(node.outputs[0]).is_floating_point())
    condition, chosen, other = operand(node, 0), *(constant(operand(node, n)) for n in (1, 2))
    need(numpy.isfinite(chosen).all() and numpy.isfinite(other).all())
    ones = op.cast(condition, dtype(node.outputs[0]))
    if not other.any() and other.size == 1 and other.ndim <= chosen.ndim:
        return op.Mul(ones, chosen)
    rest = op.Mul(op.Sub(1, ones), other)
    if not chosen.any() and chosen.size == 1 and chosen.ndim <= other.ndim:
        return rest
    return op.Add(op.Mul(ones, chosen), rest)


def truth(node: ir.Node, op: Builder) -> ir.Value:
    """A Cast to bool, which the provider lowers through a float Sign."""
    value = operand(node, 0)
    if node.op_type != "Cast" or dtype(node.outputs[0]) != ir.DataType.BOOL:
        raise Unfit
    need(dtype(value) != ir.DataType.BOOL)
    return op.Not(op.Equal(value, 0))
