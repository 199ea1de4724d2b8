"""The JSON layout that the converters, ONNX Runtime and LiteRT share, and its decoding."""

import re
from contextlib import suppress
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from qnnspec.inputs.files import Source
from qnnspec.model.datatypes import UNDEFINED
from qnnspec.model.errors import InputError

MAX_RANK = 32
# JSON has no infinity, so this number stands for it on the way through the decoder.
INFINITY = 1e308

Code = Annotated[int, Meta(ge=0, le=0xFFFFFFFF)]
Axis = Annotated[int, Meta(ge=-(2**31), lt=2**31)]
Dims = Annotated[tuple[Annotated[int, Meta(ge=0, lt=0xFFFFFFFF)], ...], Meta(max_length=MAX_RANK)]


class ScaleOffset(Struct, frozen=True, gc=False):
    scale: float | None = None
    offset: float | None = None
    bitwidth: Code | None = None


class PerAxis(Struct, frozen=True, gc=False):
    axis: Axis | None = None
    bitwidth: Code | None = None
    scale_offsets: tuple[ScaleOffset, ...] | None = None
    scales: tuple[float | None, ...] | None = None
    offsets: tuple[float | None, ...] | None = None


class Blocks(Struct, frozen=True, gc=False):
    """One scale and one offset stand for those of all the blocks."""

    scale: float | None = None
    offset: float | None = None
    axis: Axis | None = None
    bitwidth: Code | None = None
    block_size: Dims | None = None
    blocks: Code | None = None
    block_scale_bitwidth: Code | None = None


class Quantization(Struct, frozen=True, gc=False):
    definition: Code | None = None
    encoding: Code | None = None
    scale_offset: ScaleOffset | None = None
    bw_scale_offset: ScaleOffset | None = None
    axis_scale_offset: PerAxis | None = None
    bw_axis_scale_offset: PerAxis | None = None
    block: Blocks | None = None
    blockwise_expansion: Blocks | None = None


class Tensor(Struct, gc=False):
    data_type: Code | None = None
    type: Code = UNDEFINED
    dims: Dims | None = None
    is_dynamic_dims: tuple[int | bool, ...] | None = None
    data_format: Code | None = field(default=None, name="dataFormat")
    sparse: Any = None
    quant_params: Quantization | None = None


class TensorParam(Struct, gc=False):
    data_type: Code = UNDEFINED
    dims: Dims | None = None
    data: Any = None


class Node(Struct, gc=False):
    type: str
    input_names: list[str] | None
    output_names: list[str] | None
    package: str | None = None
    scalar_params: dict[str, dict[Code, Any] | None] | None = None
    tensor_params: dict[str, dict[str, TensorParam]] | None = None
    param_map: dict[str, int] | None = None


class Name:
    """A key that equals no other, so that an entry is not lost where its name comes twice."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


class Graph(Struct):
    """Entries are decoded one at a time, which names the one at fault and saves memory."""

    tensors: dict[Name, msgspec.Raw]
    nodes: dict[Name, msgspec.Raw]


class GraphFile(Struct):
    graph: Graph
    converter_command: Any = None
    source: Any = field(default=None, name="model.cpp")


_FILE = msgspec.json.Decoder(GraphFile, dec_hook=lambda _, text: Name(text))

# Strings are passed over whole, since a name may hold these words.
_STRING_OR_NON_FINITE = rb'(?s)"[^"\\]*(?:\\.[^"\\]*)*"?|NaN|Infinity'
_FINITE = {b"NaN": b"null", b"Infinity": repr(INFINITY).encode().ljust(len("Infinity"))}


def decode_file(source: Source) -> GraphFile:
    data = source.data
    try:
        with suppress(msgspec.DecodeError):
            return _FILE.decode(data)
        if b"NaN" in data or b"Infinity" in data:
            data = re.sub(_STRING_OR_NON_FINITE, lambda m: _FINITE.get(m[0], m[0]), data)
        return _FILE.decode(data)
    except msgspec.ValidationError as error:
        cause = f"this is not a QNN graph, with `graph.tensors` and `graph.nodes`: {error}"
    except msgspec.DecodeError as error:
        cause = _syntax_fault(data, str(error))
    except UnicodeError:
        cause = "this is not a QNN graph: it is not text in UTF-8"
    except RecursionError:
        cause = "the JSON is nested too deeply"
    raise InputError(f"{source.name}: {cause}")


def _syntax_fault(data: bytes, message: str) -> str:
    if not re.match(rb"\s*[{\[]", data):
        return f"this is not a QNN graph: it is {'not JSON' if data.strip() else 'empty'}"
    found = re.fullmatch(r"(.*) \(byte (\d+)\)", message)
    cause, at = (found[1], int(found[2])) if found else ("the file is cut short", len(data))
    line, column = data.count(b"\n", 0, at) + 1, at - data.rfind(b"\n", 0, at)
    return f"line {line}, column {column}: {cause}"
