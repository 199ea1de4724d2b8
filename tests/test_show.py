import json

import pytest

from graph_files import run


def test_an_op(capsys):
    out = run(capsys, "show", "QNN_OP_SOFTMAX", "--backend", "gpu", "--release", "2.39").out
    assert out.startswith("Softmax in release 2.39.0 (master rules as of 2.35.0)")
    assert "axis    optional; UINT_32; scalar; default rank(in[0]) - 1" in out
    assert "FLOAT_16|FLOAT_32" in out and "[gpu/Softmax/axis/default]" in out
    assert "HtpOpDef" not in out


def test_an_op_fits_two_screens_in_plain_words(capsys):
    short, whole = (
        run(capsys, "show", "Conv2d", "--backend", "htp", "--release", "2.39", *more).out
        for more in ((), ("--all",))
    )
    assert short.count("\n") <= 90 < whole.count("\n") and "Example\n  (FLOAT_32[" in short
    assert "--all shows" in short and "--all shows" not in whole and "unseen" not in whole
    assert "support may have come since" in short


def test_a_sheet_has_a_rule_once_and_none_that_its_table_cannot_break(capsys):
    def rules(op):
        out = run(capsys, "show", op, "--backend=htp", "--release=2.51", "--format=json").out
        return json.loads(out)["op"]["backends"]["htp"]["rules"]

    symmetric = [
        each
        for each in rules("MatMul")
        if each["notation"].endswith("symmetric(in[1])") and each["configuration"] == "INT16"
    ]
    assert [(each["refused_at"], each["in_part"]) for each in symmetric] == [("never", True)]
    assert any("BFLOAT_16" in each["words"] for each in rules("MatMul"))
    assert not any("BFLOAT_16" in e["words"] or "in[1]" in e["words"] for e in rules("HardSwish"))


def test_an_op_that_only_a_library_knows(capsys):
    out = run(capsys, "show", "IsNan", "--backend", "htp", "--release", "2.51", "--all").out
    assert "known here, although the op is newer than the master page" in out
    assert "does not hold" not in out and "optional" not in out


def test_an_op_as_json_has_its_history(capsys):
    op = json.loads(run(capsys, "show", "softmax", "--release=2.39", "--format=json").out)["op"]
    assert op["backends"]["htp"]["release"] == "2.35.0"
    assert {each["framework"] for each in op["equivalents"]} >= {"ONNX", "PYTORCH"}
    entries = {
        (e["release"], e["since"]) for e in op["history"] if "SFIXED_POINT_16" in e["summary"]
    }
    assert entries >= {("2.32.0", None), ("2.35.0", "2.25.0")}


def test_a_page_that_is_too_old_does_not_say_no(capsys):
    op = json.loads(run(capsys, "show", "STFT", "--release=2.39", "--format=json").out)["op"]
    assert (op["backends"]["htp"]["listed"], op["backends"]["gpu"]["listed"]) == (None, False)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("LeakyRelu", "ONNX LeakyRelu becomes Prelu"),
        ("aten::leaky_relu_", "becomes Prelu"),
        ("torch.nn.Conv2d(3, 16)", "[gpu/Conv2d/"),
        ("fp16", "QNN_DATATYPE_FLOAT_16 is 0x0216"),
        ("0x416", "QNN_DATATYPE_UFIXED_POINT_16 is 0x0416"),
        ("0xc26", "3110 (0xc26) is QNN_OP_PACKAGE_ERROR_VALIDATION_FAILURE"),
        ("SM8650", "SM8650 (Snapdragon 8 Gen 3): SoC number 57, Hexagon v75"),
        ("snapdragon 8 gen 3", "SM8650"),
        ("75", "SM8650"),
        ("Erf", "becomes Gelu (only within"),
        ("torch.all", "ReduceSum"),
        ("nn.RNN", "unrolled"),
        ("torch.fft.rfft", "no complex numbers"),
        ("aten.index_copy.default", "becomes ScatterNd"),
        ("nn.Dropout", "leaves it out"),
        (
            "QnnBackend_initialize",
            "removed in core API 2.0.0 (SDK 2.0.0); replaced by QnnBackend_c",
        ),
        ("float64", "QNN_DATATYPE_FLOAT_64: added in core API 2.9.0 (SDK 2.15.0)"),
    ],
)
def test_other_names(capsys, name, line):
    assert line in run(capsys, "show", name, "--backend", "gpu", "--release", "2.39").out


def test_a_misspelt_name(capsys):
    done = run(capsys, "show", "Sofmax")
    assert done.status == 2 and "did you mean Softmax?" in done.err


def test_a_default_that_no_page_gives_reads_as_one_phrase(capsys):
    """A comma in it would end the reach of a "not" or a "when" before it."""
    out = run(capsys, "show", "Conv2d", "--backend", "htp", "--release", "2.51", "--all").out
    assert "to be left out or at its default value" in " ".join(out.split())
