"""Reads the graph JSON of the converters, ONNX Runtime and LiteRT."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec

from qnnspec.inputs import layout
from qnnspec.inputs.files import Source
from qnnspec.inputs.parameters import parameters
from qnnspec.inputs.reading import STANDARD_PACKAGE, Entry, Node, Reading, Request
from qnnspec.inputs.tensors import tensor_config
from qnnspec.model.config import Config, ParamConfig, TensorConfig
from qnnspec.model.errors import InputError

__all__ = ["STANDARD_PACKAGE", "Node", "entry_of", "nodes_in", "read_graph", "read_nodes"]

_SCALAR_MARK, _CONVERTER_ONLY_MARK = 0, 2  # in `param_map`
_ABSENT = ParamConfig(None)
_TENSOR, _NODE = msgspec.json.Decoder(layout.Tensor), msgspec.json.Decoder(layout.Node)


_MAY_LACK_NODES = (
    "This graph was dumped by ONNX Runtime, which leaves out the nodes that were refused, so they"
    " may be missing here. Check the .onnx model itself to see them."
)


class _Family(msgspec.Struct):
    """A converter's name for several ops."""

    named_by: str  # the converter-only parameter that has the real op
    op: str | None = None  # where it has none, or the node has the parameter `selector`
    selector: str | None = None
    drops: tuple[str, ...] = ()  # parameters that the real op does not have


_FAMILIES = {
    "Pool": _Family("pool_type"),
    "Pool3d": _Family("pool_type"),
    "Arg": _Family("arg_type"),
    "Reduce": _Family("reduce_type"),
    "Neuron": _Family("neuron_type", "ElementWiseNeuron", "operation"),
    "Eltwise_Binary": _Family("eltwise_type", "ElementWiseBinary", "operation"),
    "Eltwise_Unary": _Family("eltwise_type", "ElementWiseUnary", "operation"),
    "Eltwise_Ternary": _Family("eltwise_type", "ElementWiseSelect", drops=("operation",)),
}


def read_graph(path: Path) -> list[Node]:
    """The nodes in the file's order. Two may have one name."""
    return _read(Source(path))[0]


def read_nodes(source: Source, _request: Request) -> Reading:
    nodes, by_onnx_runtime = _read(source)
    return Reading(list(map(entry_of, nodes)), (_MAY_LACK_NODES,) if by_onnx_runtime else ())


def entry_of(node: Node) -> Entry:
    return Entry(node.name, node.config.op, (node,), inputs=node.inputs, outputs=node.outputs)


def nodes_in(
    source: Source, tensors: Mapping[str, Any], nodes: Iterable[tuple[str, Any]]
) -> list[Node]:
    """Of a graph that another reader has put in this layout."""
    configs: dict[str, TensorConfig | None] = {"": None}
    found = []
    try:
        for name, tensor in tensors.items():
            configs[name] = tensor_config(msgspec.convert(tensor, layout.Tensor))
        for name, node in nodes:
            typed = msgspec.convert(node, layout.Node, strict=False)
            found.append(_node(name, typed, configs, by_runtime=False))
    except (msgspec.MsgspecError, ValueError) as error:
        raise InputError(f"{source.name}: {name!r}: {error}") from None
    return found


def _read(source: Source) -> tuple[list[Node], bool]:
    """With whether ONNX Runtime wrote it. LiteRT has the same header, but names no package."""
    file = layout.decode_file(source)
    names_package = False
    by_runtime = (file.source, file.converter_command) == ("N/A", "")
    tensors: dict[str, TensorConfig | None] = {}
    nodes = []
    try:
        kind = "tensor"
        for name, raw in file.graph.tensors.items():
            tensor = tensor_config(_TENSOR.decode(raw))
            if tensors.setdefault(name.text, tensor) != tensor:
                raise ValueError("the graph has two different tensors of this name")
        tensors[""] = None
        kind = "node"
        for name, raw in file.graph.nodes.items():
            node = _NODE.decode(raw)
            names_package = node.package is not None
            nodes.append(_node(name.text, node, tensors, by_runtime))
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise InputError(f"{source.name}: {kind} {name.text!r}: {error}") from None
    return nodes, by_runtime and names_package


def _node(
    name: str, node: layout.Node, tensors: dict[str, TensorConfig | None], by_runtime: bool
) -> Node:
    params = parameters(node)
    named_package = params.pop("packageName", _ABSENT).value
    package = node.package or (named_package if isinstance(named_package, str) else None)
    op = _real_op(node.type, params)
    marks = node.param_map
    # Newer versions of LiteRT write a `param_map` too, and mark every scalar as converter-only.
    if marks and (not by_runtime or _SCALAR_MARK in marks.values()):
        params = {key: p for key, p in params.items() if marks.get(key) != _CONVERTER_ONLY_MARK}
    try:
        inputs = tuple(map(tensors.__getitem__, node.input_names or ()))
        outputs = tuple(map(tensors.__getitem__, node.output_names or ()))
    except KeyError as missing:
        raise ValueError(f"it names the tensor {missing}, which the graph lacks") from None
    config, package = Config(op, inputs, outputs, params), package or STANDARD_PACKAGE
    return Node(name, config, package, node.input_names or (), node.output_names or ())


def _real_op(written: str, params: dict[str, ParamConfig]) -> str:
    """The op behind a family's name. The parameters that only served to name it are taken out."""
    family = _FAMILIES.get(written)
    if not family:
        return written
    named = params.pop(family.named_by, _ABSENT).value
    for key in family.drops:
        params.pop(key, None)
    if isinstance(named, str) and family.selector not in params:
        return named
    return family.op or written
