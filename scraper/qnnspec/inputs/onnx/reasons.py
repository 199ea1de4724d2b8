"""Why the provider left a node, in our words. The words are data."""

import re
from collections.abc import Collection
from functools import cache, cached_property
from pathlib import Path

import msgspec
import tomli

from qnnspec.inputs.onnx.model import Model
from qnnspec.inputs.onnx.shapes import described
from qnnspec.inputs.reading import Refusal


class Reason(msgspec.Struct, forbid_unknown_fields=True):
    message: str
    pattern: str | None = None
    sure: bool = True


class Advice(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    kinds: tuple[str, ...]
    text: str
    ops: tuple[str, ...] = ()
    datatypes: tuple[str, ...] = ()
    makes: str = ""
    after: str = ""
    not_after: str = ""
    parameter: str = ""
    relation: str = ""
    quantized: bool | None = None
    dequantized: bool = False
    before_opset: int = 0


class Knowledge(msgspec.Struct, forbid_unknown_fields=True):
    default_arch: int
    chips: dict[str, tuple[int, str]]
    quantizers: frozenset[str]
    shape_readers: frozenset[str]
    shape_makers: dict[str, int]
    nan_test: str
    conversion: str
    known_domains: frozenset[str]
    fused_only: frozenset[str]
    bookkeeping: frozenset[str]
    about_a_backend: str
    for_htp_only: str
    axis_moved: frozenset[str]
    reasons: dict[str, Reason]
    advice: list[Advice]
    cures: dict[str, str]


@cache
def knowledge() -> Knowledge:
    text = (Path(__file__).parents[2] / "data/onnx.toml").read_text("utf-8")
    return msgspec.convert(tomli.loads(text), Knowledge)


def refusal(name: str, **facts: str) -> Refusal:
    reason = knowledge().reasons[name]
    return Refusal("onnxruntime", name, reason.message.format(**facts), sure=reason.sure)


class Reasons:
    """For one model. `generic` is for a lowering that was not made for the backend in question."""

    def __init__(self, model: Model, generic: bool, stale: Collection[str]) -> None:
        self._model, self._generic, self._stale = model, generic, set(stale)

    def of(self, number: int, op: str, said: str) -> Refusal:
        """`op` is what the user's node `number` had become when the provider said that."""
        known = knowledge()
        said = self._model.untagged(said, "this node").rstrip(".! ")
        name = next(
            name
            for name, reason in known.reasons.items()
            if reason.pattern is not None and re.search(reason.pattern, said, re.I)
        )
        if name != "edge" and self._for_want_of_shapes(number, name):
            return self._dynamic
        if name == "unknown-shape" and self._stale.intersection(self._model.nodes[number].outputs):
            name = "stale-shape"
        one_backend = re.search(known.about_a_backend, said)
        if self._generic and one_backend and not re.search(known.for_htp_only, said):
            name = "untried"
        return refusal(name, op=op, said=re.sub(r"^QNN( EP)?: ", "", said))

    def _for_want_of_shapes(self, number: int, name: str) -> bool:
        """With fixed inputs, arithmetic on shapes is folded into constants and patterns fuse."""
        node = self._model.nodes[number]
        dynamic, from_shapes = self._reach
        if dynamic.isdisjoint(node.inputs) and node.parent is None:
            return False
        if name == "unknown-shape" or node.op in knowledge().fused_only:
            return bool(dynamic)
        return not from_shapes.isdisjoint(node.inputs + node.outputs)

    @cached_property
    def _reach(self) -> tuple[set[str], set[str]]:
        """The tensors that come of a dynamic input, and those that come of their shapes alone."""
        dynamic = {each.name for each in self._model.dynamic}
        from_shapes: set[str] = set()
        for node in self._model.nodes:
            if sources := dynamic.intersection(node.inputs):
                dynamic.update(node.outputs)
                if sources <= from_shapes or node.op in knowledge().shape_readers:
                    from_shapes.update(node.outputs)
        return dynamic, from_shapes

    @cached_property
    def _dynamic(self) -> Refusal:
        return refusal("dynamic-shape", inputs=described(self._model.dynamic))
