"""Samples with padding, for a model whose own samples have none.

A tensor's range comes from the samples. Where no mask hides anything, the term that would hide a
score gets the range of zero alone, and the quantized model ignores its mask.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy
import onnx_ir as ir

from qnnspec.fix.proof import Prover
from qnnspec.fix.rewrites.masks import CARRIERS, COMPARISONS
from qnnspec.fix.rewrites.matching import ELEMENTWISE, Unfit, downstream, number, operands
from qnnspec.provider.compare import flat
from qnnspec.provider.graph import Array
from qnnspec.provider.samples import Sample
from qnnspec.provider.session import Failed

# What a mask may pass on its way to the scores. Data passes a product with weights as well.
_PASSED = (CARRIERS | ELEMENTWISE) | {
    *("GatherND", "GatherElements", "Pad", "Split", "CumSum", "MaxPool", "Resize", "CastLike"),
    *("ReduceSum", "ReduceMax", "ReduceMin"),
}
_ADDED = -100  # to a score, by a mask that is given as such a term. A lower one saturates to it
_HIDDEN = 1e-9  # a Softmax gives less for a score that is hidden
_MOST_GROWTH = 4  # of an output's peak


def padded_samples(
    path: Path, samples: Sequence[Sample], prover: Prover
) -> tuple[list[Sample], list[str]]:
    """The first sample, with half hidden by each input that could hide some and never does. Then
    with all but one place hidden, where a mean is largest. With the names of those inputs."""
    graph = ir.load(path).graph
    sample, shortest, changed = samples[0], dict(samples[0]), list[str]()
    for value in graph.inputs:
        name = str(value.name)
        if name not in sample or sample[name].dtype.kind not in "biuf" or not sample[name].size:
            continue
        seen = numpy.unique([each[name] for each in samples])
        reached = list(downstream([value], _PASSED))
        softmaxes = [str(each.outputs[0].name) for each in reached if each.op_type == "Softmax"]
        plain = _is_plain_mask(sample[name], seen)
        compared = any(each.op_type in COMPARISONS for each in reached)
        if not (plain or softmaxes or (compared and sample[name].dtype.kind in "iu")):
            continue
        watched = [] if plain else softmaxes[:1]
        for array, least in _edits(sample[name], seen, reached):
            edited = {**sample, name: array}
            with suppress(Failed):  # the model takes no such input
                old, new = prover.inner(path, watched, [sample, edited])
                if _hides(old, new, watched) and (softmaxes or not _swells(old, new)):
                    sample, changed, shortest[name] = edited, [*changed, name], least
                    break
    if not changed:
        return [], []
    with suppress(Failed):
        old, new = prover.inner(path, [], [sample, shortest])
        if _hides(old, new, []):
            return [sample, shortest], changed
    return [sample], changed


def _is_plain_mask(array: Array, seen: Array) -> bool:
    """It may also go to a pooling, or to a fused attention, where no Softmax shows what it does."""
    if array.dtype.kind == "b":
        return len(seen) == 1
    return seen.tolist() == [1] and array.ndim > 1


def _edits(array: Array, seen: Array, reached: Sequence[ir.Node]) -> Iterator[tuple[Array, Array]]:
    """Each way in which such an input may hide half, and all but one place. `seen` are its values
    in all samples."""
    values: list[float] = []
    if seen.tolist() in ([0], [1]):
        values.append(1 - int(seen[0]))
        if array.dtype.kind == "f" and not seen[0]:
            values.append(_ADDED)
    elif array.dtype.kind in "iu":
        if len(seen) == 1:  # a length
            yield numpy.asarray(array - array // 2), numpy.ones_like(array)
        tokens = dict.fromkeys((*_compared(reached), 0))  # one of them may stand for padding
        limits = numpy.iinfo(array.dtype)
        values += (v for v in tokens if v not in seen and limits.min <= v <= limits.max)
    axes = [axis for axis, size in enumerate(array.shape) if size > 1]
    if array.dtype.kind == "f" and len(seen) > 2 and 0 in _compared(reached):
        values, axes = [0], axes[:-1]  # features, of which a row of zeros is padding
    if axes:
        for value in values:
            half, least = array.copy(), array.copy()
            half.swapaxes(0, axes[-1])[(array.shape[axes[-1]] + 1) // 2 :] = value
            least.swapaxes(0, axes[-1])[1:] = value
            yield half, least


def _compared(nodes: Sequence[ir.Node]) -> Iterator[float]:
    for node in nodes:
        for value in operands(node) if node.op_type in COMPARISONS else ():
            with suppress(Unfit):
                yield number(value)


def _hides(old: Sample, new: Sample, softmaxes: Sequence[str]) -> bool:
    """An input that leaves an output no number is not one that the model is meant for."""
    if any(_holes(new[name]) > _holes(old[name]) for name in old if name not in softmaxes):
        return False
    if softmaxes:
        return any(
            (new[name] >= _HIDDEN).sum() < (old[name] >= _HIDDEN).sum() for name in softmaxes
        )
    return not all(numpy.array_equal(flat(old[name]), flat(new[name])) for name in old)


def _swells(old: Sample, new: Sample) -> bool:
    """Ones may be a divisor and no mask. Zeros there would stretch every range after them."""
    peaks = ([abs(flat(each[name]) * 1.0).max(initial=0) for each in (old, new)] for name in old)
    return any(after > _MOST_GROWTH * before for before, after in peaks)


def _holes(output: Array) -> int:
    values = flat(output)
    return int((~numpy.isfinite(values)).sum()) if values.dtype.kind == "f" else 0
