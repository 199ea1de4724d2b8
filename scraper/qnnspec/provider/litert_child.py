"""The child process: lists a .tflite's ops, and has LiteRT's Qualcomm plugin compile it.

It is run as a script and imports nothing of the project. Its argument is the job as JSON. It leaves
`ops.json` in its working folder; with a command, it then becomes LiteRT's own tool.
"""

import json
import mmap
import os
import re
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

# The plugin finds only these, so the wheel's GPU backend is out of its reach.
_LIBRARIES = ("QnnHtp", "HtpPrepare", "QnnSystem", "QnnIr", "QnnSaver")


def _ops(path: str) -> list[dict[str, Any]]:
    schema = import_module("ai_edge_litert.schema_py_generated")
    with open(path, "rb") as file:
        model = schema.Model.GetRootAs(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    builtins = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}
    codes = [model.OperatorCodes(index) for index in range(model.OperatorCodesLength())]
    names = [
        (each.CustomCode() or b"").decode(errors="replace")
        or builtins.get(max(each.BuiltinCode(), each.DeprecatedBuiltinCode()), "UNKNOWN")
        for each in codes
    ]
    found, floats = [], {schema.TensorType.FLOAT32, schema.TensorType.FLOAT16}
    for number in range(model.SubgraphsLength()):
        graph = model.Subgraphs(number)
        for index in range(graph.OperatorsLength()):
            op = graph.Operators(index)
            own = {"subgraph": number, "index": index, "op": names[op.OpcodeIndex()]}
            own["inputs"] = [op.Inputs(at) for at in range(op.InputsLength())]
            own["outputs"] = [op.Outputs(at) for at in range(op.OutputsLength())]
            first = graph.Tensors(op.Outputs(0)).Name() if op.OutputsLength() else b""
            types = (graph.Tensors(at).Type() for at in own["inputs"] + own["outputs"] if at >= 0)
            own["has_float"] = not floats.isdisjoint(types)
            own["custom"] = bool(codes[op.OpcodeIndex()].CustomCode())
            own["name"] = (first or b"").decode(errors="replace")
            found.append(own | _options(schema, model, op, names[op.OpcodeIndex()]))
    return found


def _options(schema: Any, model: Any, op: Any, name: str) -> dict[str, Any]:
    if name == "STABLEHLO_COMPOSITE":
        options, table = schema.StableHLOCompositeOptions(), op.BuiltinOptions2()
        options.Init(table.Bytes, table.Pos)
        return {"body": options.DecompositionSubgraphIndex()}
    if name == "DISPATCH_OP":
        found: dict[str, Any] = {"built_for": _stamp(model)}
        if b"bytecode_offset" in (packed := op.CustomOptionsAsNumpy().tobytes()):
            given = import_module("flatbuffers.flexbuffers").Loads(packed)
            found["context"] = [given["bytecode_offset"], given["bytecode_size"]]
        return found
    return {}


def _stamp(model: Any) -> list[str]:
    """The maker and the chip that a model was compiled for, where it says."""
    for each in map(model.Metadata, range(model.MetadataLength())):
        if each.Name() == b"LiteRtStamp" and (buffer := model.Buffers(each.Buffer())).DataLength():
            text: str = buffer.DataAsNumpy().tobytes().decode(errors="replace")
            return re.findall(r"[ -~]{2,}", text)[:2]
    return []


def main() -> None:
    job = json.loads(sys.argv[1])
    Path("ops.json").write_text(json.dumps(_ops(job["model"])), "utf-8")
    if not job["command"]:
        return
    home, wheel = Path(import_module("ai_edge_litert").__path__[0]), Path(job["libraries"])
    own = [wheel / f"lib{name}.so" for name in _LIBRARIES]
    for library in (*own, *wheel.with_suffix(".libs").glob("*")):
        Path(library.name).symlink_to(library)
    tool = home / "tools/apply_plugin_main"
    options = {
        "cmd": job["command"],
        "model": job["model"],
        "o": "out.tflite",
        "soc_manufacturer": "Qualcomm",
        "soc_model": job["soc"],
        "libs": home / "vendors/qualcomm/compiler",
        "qualcomm_backend": "htp",
        "qualcomm_log_level": "error",
    }
    # The backend's lines are buffered, and would break into LiteRT's.
    os.dup2(os.open("backend.log", os.O_WRONLY | os.O_CREAT), 1)
    arguments = [f"--{key}={value}" for key, value in options.items()]
    os.execve(tool, [str(tool), *arguments], os.environ | {"LD_LIBRARY_PATH": os.getcwd()})


if __name__ == "__main__":
    main()
