"""A comparison as JSON's fields, and a witness in a few words."""

from collections.abc import Mapping
from typing import Any

from msgspec.structs import asdict

from qnnspec.diff.change import Change, Diff, Witness
from qnnspec.model.config import TensorConfig
from qnnspec.model.datatypes import DATATYPE_NAMES, ENCODINGS

_ENCODINGS = {code: name for name, code in ENCODINGS.items()}


def diff_fields(diff: Diff, quotes: Mapping[str, str]) -> dict[str, Any]:
    fields = asdict(diff) | {"changes": [_change(change, quotes) for change in diff.changes]}
    del fields["nodes"]
    if diff.nodes is not None:
        fields["nodes"] = [asdict(node) | {"impact": node.impact} for node in diff.nodes]
    return fields


def _change(change: Change, quotes: Mapping[str, str]) -> dict[str, Any]:
    fields = asdict(change) | {"witness": change.witness and _witness(change.witness)}
    fields["summary"] = " ".join(filter(None, (change.op, change.operand, change.summary)))
    if quotes:
        fields["quotes"] = [quotes[key] for key in change.fingerprints if key in quotes]
    return fields


def _witness(witness: Witness) -> dict[str, Any]:
    """Its keys follow the arguments of `validate` and of `Tensor`."""
    config = witness.config
    return {
        "op": config.op,
        "backend": witness.backend,
        "inputs": [each and _tensor(each) for each in config.inputs],
        "outputs": [each and _tensor(each) for each in config.outputs],
        "params": {name: each.value for name, each in config.params.items()},
        "param_dtypes": {
            name: DATATYPE_NAMES[each.dtype]
            for name, each in config.params.items()
            if each.dtype is not None
        },
        "arch": witness.arch,
        "old": witness.before,
        "new": "unsupported",
        "rule": witness.rule,
        "message": witness.message,
    }


def _tensor(tensor: TensorConfig) -> dict[str, Any]:
    fields = tensor._asdict() | {"dtype": DATATYPE_NAMES[tensor.dtype]}
    if known := tensor.quantization:
        fields["quantization"] = known._asdict() | {"encoding": _ENCODINGS[known.encoding]}
    return fields


def witness_text(witness: Witness) -> str:
    """`(FLOAT_32[?,?], INT_32) -> FLOAT_32, axis=1`. A `?` is a dimension that does not matter."""
    config = witness.config
    sides = []
    for tensors in (config.inputs, config.outputs):
        texts = [_tensor_text(each) if each else "none" for each in tensors]
        texts[8:] = [f"and {len(texts) - 8} more"] if len(texts) > 8 else []
        sides.append(texts[0] if len(texts) == 1 else f"({', '.join(texts)})")
    params = [
        f"{name}={each.value}".replace(" ", "")
        + ("" if each.dtype is None else f" as {DATATYPE_NAMES[each.dtype]}")
        for name, each in config.params.items()
    ]
    return ", ".join([" -> ".join(sides), *params, *[f"arch={witness.arch}"] * bool(witness.arch)])


def _tensor_text(tensor: TensorConfig) -> str:
    words = [DATATYPE_NAMES[tensor.dtype]]
    if tensor.shape is not None:
        sizes = (
            "dynamic" if axis in tensor.dynamic else "?" if size is None else str(size)
            for axis, size in enumerate(tensor.shape)
        )
        words[0] += f"[{','.join(sizes)}]"
    if tensor.static is not None:
        words.append("static" if tensor.static else "not static")
    if known := tensor.quantization:
        named = zip(known._fields[1:], known[1:], strict=True)
        words += [_ENCODINGS[known.encoding], *(f"{k}={v}" for k, v in named if v is not None)]
    return " ".join(words + ["sparse"] * tensor.sparse)
