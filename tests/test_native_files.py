"""Context binaries, DLCs and .tflite files, as the real tools write and read them."""

import json
import struct
import subprocess
import sys
import zipfile

import flatbuffers
import onnx
import pytest
from ai_edge_litert import schema_py_generated as schema

from graph_files import ROOT, run
from qnnspec.inputs import described
from qnnspec.inputs.dlc import read_dlc
from qnnspec.inputs.files import Source
from qnnspec.inputs.read import read_graph
from qnnspec.inputs.reading import Request

MODEL = ROOT / "tests/models/v68_tied_weight.onnx"


def compile_ahead(output, form, model=MODEL):
    command = [sys.executable, ROOT / "tests/compile_ahead.py", model, output, form, "57"]
    subprocess.run(command, check=True, capture_output=True)


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    """For SM8650, with 8 MiB of VTCM."""
    folder = tmp_path_factory.mktemp("compiled")
    for form in ("embed", "beside"):
        compile_ahead(folder / f"{form}.onnx", form)
    binary = (folder / "beside_qnn.bin").read_bytes()
    head = struct.pack("<IqQ", 0x5678ABCD, 7, len(binary)).ljust(256, b"\0")
    (folder / "program.pte").write_bytes(b"\x3c\0\0\0ET12 QnnBackend" + head + binary)
    return folder


def answer(capsys, path, *options):
    done = run(capsys, "check", path, "--format=json", *options)
    assert done.out, done.err
    return done.status, json.loads(done.out)


@pytest.mark.parametrize("name", ["embed.onnx", "beside.onnx", "beside_qnn.bin", "program.pte"])
def test_a_context_binary_tells_what_it_was_built_for(capsys, compiled, name):
    status, found = answer(capsys, compiled / name, "--soc=SM8650", "--release=2.51")
    (facts,) = found["facts"]["contexts"]
    assert (status, found["kind"], found["problems"]) == (0, "context", [])
    assert [facts[key] for key in ("sdk", "soc", "arch", "vtcm_mb")] == ["2.51.0", 57, 75, 8]


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [(["--soc=SM8550"], 5005, "v73"), (["--soc=SM8650", "--release=2.47"], 5000, "2.47")],
)
def test_a_context_binary_that_will_not_load(capsys, compiled, options, code, words):
    status, found = answer(capsys, compiled / "beside_qnn.bin", *options)
    (problem,) = found["problems"]
    assert (status, problem["stage"], problem["code"]) == (1, "load", code)
    assert words in problem["message"]


def test_damage_behind_a_whole_description_is_no_pass(capsys, compiled, tmp_path):
    whole = (compiled / "beside_qnn.bin").read_bytes()
    (tmp_path / "half.bin").write_bytes(whole[:5000].ljust(len(whole), b"\0"))
    status, found = answer(capsys, tmp_path / "half.bin", "--soc=SM8650")
    assert status == 2 and "damaged" in found["unchecked"][0]


def test_a_chip_that_is_not_known_is_no_pass(capsys, compiled):
    status, found = answer(capsys, compiled / "beside_qnn.bin", "--soc=999")
    assert status == 2 and "not known" in found["unchecked"][0]


def test_ops_beside_a_context_binary_are_no_pass(capsys, compiled, tmp_path):
    model = onnx.load(compiled / "embed.onnx")
    model.graph.node.append(onnx.helper.make_node("Erf", [model.graph.output[0].name], ["last"]))
    onnx.save(model, tmp_path / "mixed.onnx")
    status, found = answer(capsys, tmp_path / "mixed.onnx", "--soc=SM8650")
    assert status == 2 and "(Erf)" in found["unchecked"][0]


def test_a_dlc_of_the_first_snpe_is_named_as_such(capsys, tmp_path):
    with zipfile.ZipFile(tmp_path / "old.dlc", "w") as file:
        file.writestr("dlc.metadata", "converter-command=x\nconverter-version=1.60.0.1\n")
    done = run(capsys, "check", tmp_path / "old.dlc", "--soc=SM8650")
    assert done.status == 2 and "SNPE 1.60 wrote it" in done.err


@pytest.fixture(scope="module")
def dlc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dlc")
    compile_ahead(folder, "dlc")
    return next(folder.glob("*.dlc"))


def test_a_dlc_has_the_nodes_of_the_providers_own_dump(dlc):
    def essence(node):
        config = node.config
        tensors = [
            (t.dtype, t.shape, t.static, t.quantization[:1] + t.quantization[2:3])
            for t in config.inputs + config.outputs
        ]
        return node.name, config.op, tensors, {k: p.value for k, p in config.params.items()}

    ours = [essence(each.lowered[0]) for each in read_dlc(Source(dlc), Request("htp")).entries]
    assert len(ours) > 2
    assert sorted(ours) == sorted(map(essence, read_graph(dlc.with_suffix(".json"))))


def tflite(path, *ops):
    """Each op takes the output of the one before."""
    model, graph = schema.ModelT(), schema.SubGraphT()
    model.version, model.buffers, model.subgraphs = 3, [schema.BufferT()], [graph]
    model.operatorCodes, graph.tensors, graph.operators = [], [], []
    for name in ("x", *(f"block/{op.lower()}" for op in ops)):
        graph.tensors.append(schema.TensorT(shape=[1, 8], name=name))
    for place, op in enumerate(ops):
        code = getattr(schema.BuiltinOperator, op, schema.BuiltinOperator.CUSTOM)
        custom = op if code == schema.BuiltinOperator.CUSTOM else None
        model.operatorCodes.append(schema.OperatorCodeT(min(code, 127), custom, builtinCode=code))
        inputs = [place, place] if op == "ATAN2" else [place]
        graph.operators.append(schema.OperatorT(place, inputs, [place + 1]))
    graph.inputs, graph.outputs = [0], [len(ops)]
    return packed(path, model)


def packed(path, model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    path.write_bytes(builder.Output())
    return path


def test_each_op_of_a_tflite_by_its_name(capsys, tmp_path):
    path = tflite(tmp_path / "m.tflite", "RELU", "ATAN2", "TANH")
    status, found = answer(capsys, path, "--soc=SM8650")
    assert (status, found["model"]["partitions"], found["model"]["compiles"]) == (1, 2, True)
    assert [(n["name"], n["placement"], n.get("refused_by")) for n in found["nodes"]] == [
        ("block/relu", "backend", None),
        ("block/atan2", "cpu", "litert"),
        ("block/tanh", "backend", None),
    ]
    _, found = answer(capsys, path, "--soc=QCS6490", "--no-compile")
    assert found["nodes"][0]["refused_by"] == "backend"
    (finding,) = found["nodes"][0]["findings"]
    assert "no float" in finding["message"]


def test_a_custom_op_stays_on_the_cpu_though_litert_does_not_name_it(capsys, tmp_path):
    path = tflite(tmp_path / "m.tflite", "RELU", "Mine", "TANH")
    for options in ([], ["--no-compile"]):
        status, found = answer(capsys, path, "--soc=SM8650", *options)
        assert (status, [n["placement"] for n in found["nodes"]]) == (
            1,
            ["backend", "cpu", "backend"],
        )


def test_a_context_binary_does_not_load_on_another_backend(capsys, compiled):
    status, found = answer(capsys, compiled / "beside_qnn.bin", "--backend=gpu")
    assert (status, found["problems"][0]["message"]) == (1, "it was built for HTP, and not for GPU")


def test_float_is_no_pass_on_a_chip_whose_devices_lack_it(capsys, tmp_path):
    path = tflite(tmp_path / "m.tflite", "RELU")
    status, found = answer(capsys, path, "--soc=SM8350", "--no-compile")
    (problem,) = found["problems"]
    assert (status, problem["node"]) == (1, "block/relu") and "no float" in problem["message"]


def test_a_tflite_for_another_makers_npu_is_named(capsys, tmp_path):
    path = tflite(tmp_path / "m.tflite", "RELU")
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    model.operatorCodes[0].customCode = "DISPATCH_OP"
    model.subgraphs[0].operators[0].customOptions = [0] * 8
    model.buffers.append(schema.BufferT(list(b"Acme".ljust(125, b"\0") + b"npu9\0")))
    model.metadata = [schema.MetadataT("LiteRtStamp", 1)]
    done = run(capsys, "check", packed(path, model))
    assert done.status == 2 and "compiled for Acme npu9" in done.err


def test_a_newer_librarys_pass_is_none_for_an_older_sdk(capsys, tmp_path):
    path = tflite(tmp_path / "m.tflite", "RELU")
    status, found = answer(capsys, path, "--soc=SM8650", "--release=2.35", "--no-compile")
    assert status == 2 and "SDK 2.35" in found["unchecked"][0]


@pytest.mark.parametrize("kind", ["bin", "pte", "dlc", "tflite"])
def test_a_file_that_is_cut_short_gets_a_message(capsys, tmp_path, compiled, dlc, kind):
    whole = {"bin": compiled / "beside_qnn.bin", "pte": compiled / "program.pte", "dlc": dlc}
    data = whole.get(kind, tflite(tmp_path / "whole.tflite", "RELU")).read_bytes()
    (path := tmp_path / f"cut.{kind}").write_bytes(data[: len(data) // 2])
    done = run(capsys, "check", path, "--soc=SM8650")
    assert (done.status, done.out) == (2, "") and "cut short" in done.err


def test_without_the_extra_it_says_what_to_install(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(described, "find_spec", lambda _: None)
    done = run(capsys, "check", tflite(tmp_path / "m.tflite", "RELU"), "--soc=SM8650")
    assert done.status == 2 and "qnnspec[litert]" in done.err
