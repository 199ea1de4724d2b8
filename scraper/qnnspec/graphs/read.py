"""Reads the graph JSON of the converters, ONNX Runtime and LiteRT."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from qnnspec.model.config import Config, ParamConfig, QuantizationConfig, TensorConfig
from qnnspec.model.datatypes import ENCODINGS, UNDEFINED
from qnnspec.model.errors import InputError

MAX_GRAPH_BYTES = 2**30
STANDARD_PACKAGE = "qti.aisw"

_STATIC_TYPES, _NULL_TYPE, _SPARSE_FORMAT, _CONVERTER_ONLY = (4, 6), 5, 1, 2
_Size = Annotated[int, Meta(ge=0, lt=0xFFFFFFFF)]


class _ScaleOffset(Struct, gc=False):
    scale: float | None = None
    offset: float | None = None
    bitwidth: int | None = None


class _PerAxis(Struct, gc=False):
    axis: int | None = None
    bitwidth: int | None = None
    scale_offsets: list[_ScaleOffset] = []


class _Quantization(Struct, gc=False):
    encoding: int = UNDEFINED
    scale_offset: _ScaleOffset | None = None
    bw_scale_offset: _ScaleOffset | None = None
    axis_scale_offset: _PerAxis | None = None
    bw_axis_scale_offset: _PerAxis | None = None


class _Tensor(Struct, gc=False):
    data_type: int = UNDEFINED
    type: int = UNDEFINED
    dims: tuple[_Size, ...] | None = None
    is_dynamic_dims: tuple[int | bool, ...] | None = None
    dataFormat: int = 0
    quant_params: _Quantization | None = None


class _TensorParam(Struct, gc=False):
    data_type: int = UNDEFINED
    dims: tuple[_Size, ...] | None = None
    data: Any = None


class _Node(Struct, gc=False):
    type: str
    input_names: list[str]
    output_names: list[str]
    package: str = STANDARD_PACKAGE
    scalar_params: dict[str, dict[int, Any]] | None = None
    tensor_params: dict[str, dict[str, _TensorParam]] | None = None
    param_map: dict[str, int] | None = None


class _Graph(Struct):
    tensors: dict[str, msgspec.Raw]
    nodes: dict[str, msgspec.Raw]


class _File(Struct):
    graph: _Graph


class Node(NamedTuple):
    name: str
    config: Config
    package: str


@cache
def _families() -> dict[str, dict[str, str]]:
    return tomllib.loads((Path(__file__).parent.parent / "data/families.toml").read_text("utf-8"))


def read_graph(path: Path) -> list[Node]:
    if path.stat().st_size > MAX_GRAPH_BYTES:
        raise InputError(
            f"{path}: the graph is larger than the limit of {MAX_GRAPH_BYTES >> 30} GiB"
        )
    place = "this is not a QNN graph"
    try:
        graph = msgspec.json.decode(path.read_text("utf-8-sig"), type=_File).graph
        tensors: dict[str, TensorConfig | None] = {}
        for name, raw in graph.tensors.items():
            place = f"tensor {name!r}"
            tensors[name] = _tensor(msgspec.json.decode(raw, type=_Tensor))
        tensors[""] = None
        nodes = []
        for name, raw in graph.nodes.items():
            place = f"node {name!r}"
            nodes.append(_node(name, msgspec.json.decode(raw, type=_Node), tensors))
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise InputError(f"{path}: {place}: {error}") from None
    return nodes


def _tensor(tensor: _Tensor) -> TensorConfig | None:
    if tensor.type == _NULL_TYPE:
        return None
    dynamic = tuple(axis for axis, flag in enumerate(tensor.is_dynamic_dims or ()) if flag)
    if dynamic and tensor.dims is not None and dynamic[-1] >= len(tensor.dims):
        raise ValueError("`is_dynamic_dims` is longer than `dims`")
    return TensorConfig(
        tensor.data_type,
        tensor.dims,
        None if tensor.type == UNDEFINED else tensor.type in _STATIC_TYPES,
        _quantization(tensor.quant_params or _Quantization()),
        dynamic,
        tensor.dataFormat == _SPARSE_FORMAT,
    )


def _quantization(given: _Quantization) -> QuantizationConfig:
    # ONNX Runtime writes `scale_offset` for every encoding, but it means something for one only.
    if given.encoding == ENCODINGS["SCALE_OFFSET"] and given.scale_offset:
        return QuantizationConfig(
            given.encoding, given.scale_offset.scale, given.scale_offset.offset
        )
    if given.encoding == ENCODINGS["BW_SCALE_OFFSET"] and (single := given.bw_scale_offset):
        return QuantizationConfig(
            given.encoding, single.scale, single.offset, None, single.bitwidth
        )
    if given.encoding != UNDEFINED and (
        axial := given.axis_scale_offset or given.bw_axis_scale_offset
    ):
        scales = tuple(pair.scale for pair in axial.scale_offsets if pair.scale is not None)
        offsets = tuple(pair.offset for pair in axial.scale_offsets if pair.offset is not None)
        bitwidth = axial.bitwidth or next((pair.bitwidth for pair in axial.scale_offsets), None)
        return QuantizationConfig(
            given.encoding, scales or None, offsets or None, axial.axis, bitwidth
        )
    return QuantizationConfig(given.encoding)


def _node(name: str, node: _Node, tensors: dict[str, TensorConfig | None]) -> Node:
    params = {}
    for key, typed in (node.scalar_params or {}).items():
        dtype, value = _only(typed, key)
        params[key] = ParamConfig(value, None if dtype == UNDEFINED else dtype)
    for key, named in (node.tensor_params or {}).items():
        tensor = _only(named, key)[1]
        params[key] = ParamConfig(
            tensor.data, None if tensor.data_type == UNDEFINED else tensor.data_type
        )
    op = node.type
    if family := _families().get(op):
        named_op = params.pop(family["named_by"], None)
        op = str(named_op.value) if named_op and "operation" not in params else family.get("op", op)
    for key, mark in (node.param_map or {}).items():
        if mark == _CONVERTER_ONLY:
            params.pop(key, None)
    for each in node.input_names + node.output_names:
        if each not in tensors:
            raise ValueError(f"it names the tensor {each!r}, which the graph lacks")
    inputs, outputs = (
        tuple(tensors[each] for each in names) for names in (node.input_names, node.output_names)
    )
    return Node(name, Config(op, inputs, outputs, params), node.package or STANDARD_PACKAGE)


def _only(entries: dict[Any, Any], parameter: str) -> tuple[Any, Any]:
    if len(entries) != 1:
        raise ValueError(f"the parameter {parameter!r} has {len(entries)} values, not one")
    return next(iter(entries.items()))
