"""`qnnspec fix`, with the real HTP library."""

import json
from types import SimpleNamespace

import numpy
import onnx
import pytest

from graph_files import run
from onnx_files import DYNAMIC, MODELS, answer, check, model, save

pytestmark = pytest.mark.usefixtures("forked_provider")

# Each model of tests/models with the rewrite that cures it. Those with a float form are quantized.
CURES = {
    "bool_gathernd": "cast-to-int32",
    "dynamic_conv": "undo-dynamic-quantization",
    "mask_indexing": "masked-indexing",
    "ort_fused": "unfuse",
    "shape_opset15_ge": "newer-opset",
    "silent_fp16_rms": "scale-squares",
    "uint8_table": "dequantize-table",
    "qdq_const_log": "fold-constants",
    "qdq_erf_gelu": "fuse-gelu",
    "silent_mask_range": "finite-mask",
    "v68_cast_to_bool": "compare-with-zero",
    "v68_const_where": "finite-mask",
    "v68_float": "quantize",
    "v68_isnan": "drop-nan-guard",
    "v68_tied_weight": "fold-constants",
}


def fix(capsys, path, output, *options, soc="SM8650"):
    return run(capsys, "fix", path, "--soc", soc, "--output", output, *options)


def fixed(capsys, path, output, *options, **target):
    done = fix(capsys, path, output, "--format", "json", *options, **target)
    assert done.out, done.err
    report = json.loads(done.out)
    return report | {"status": done.status, "names": [each["name"] for each in report["rewrites"]]}


def on_cpu(path, sample):
    import onnxruntime

    return onnxruntime.InferenceSession(path).run(None, dict(sample))


def edges(path):
    graph = onnx.load(path).graph
    return [(each.name, each.type.tensor_type.elem_type) for each in (*graph.input, *graph.output)]


@pytest.mark.parametrize("name", CURES)
def test_each_cause_is_cured(capsys, tmp_path, name):
    source, sample = MODELS / f"{name}.float.onnx", MODELS / f"{name}.npz"
    soc = "QCS6490" if name.startswith("v68") else "SM8650"
    options = ["--quantize", "a16w8"] if source.exists() or soc == "QCS6490" else []
    source = source if source.exists() else MODELS / f"{name}.onnx"
    output = tmp_path / "fixed.onnx"
    report = fixed(capsys, source, output, "--inputs", sample, *options, soc=soc)
    after = report["after"]
    assert (report["status"], after["partitions"], after["compiles"]) == (0, 1, True)
    assert after["on_backend"] == after["nodes"] and after["numbers"]["snr_db"] > 35
    assert CURES[name] in report["names"] and edges(output) == edges(source)
    onnx.checker.check_model(output)
    (right,), (seen,) = (on_cpu(each, numpy.load(sample)) for each in (source, output))
    assert abs(right - seen).max() < 0.02 * abs(right).max()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "(uint8[4,4] x) => (float[4,4] y) { t = Transpose(x) a = Max(t, x) y = Cast<to=1>(a) }",
            ["cast-to-int32", "cast-by-int32"],
        ),
        (
            """(float[96] x) => (float[96] y) <int64[6] six = {2,3,2,2,2,2}, int64[1] one = {96}> {
            a = Reshape(x, six) b = Transpose<perm=[5,2,0,4,1,3]>(a) c = Softmax<axis=2>(b) y = Reshape(c, one) }""",
            ["lower-rank"],
        ),
        (
            """(float[4,8] x) => (float[4,8] y) <float k = {400}> {
            a = Mul(x, k) r = Relu(a) b = Mul(r, a) h = Add(b, x)
            p = Mul(h, h) m = ReduceMean(p) s = Sqrt(m) y = Div(h, s) }""",
            ["scale-squares", "scale-down"],
        ),
        (
            """(float[1,2,4,4] x) => (float[1,2,3,3] y) <float s = {0.03}, uint8 z = {128},
            uint8[2,2,1,1] w = {99, 150, 160, 130}> {
            q = QuantizeLinear(x, s, z) c = QLinearConv(q, s, z, w, s, z, s, z)
            m = MaxPool<kernel_shape=[2,2]>(c) y = DequantizeLinear(m, s, z) }""",
            ["qdq-form"],
        ),
        ("(uint8[8] x) => (int64[8] y) { y = Cast<to=7>(x) }", ["cast-by-int32"]),
        ("(float[16] x) => (float[16] a, float[16] b) { a = Tanh(x) b = Mish(x) }", ["spell"]),
        (
            """(float[1,4,8,1] x) => (float[4,1,1,2] y) <int64[3] columns = {1,10,4},
            int64[2] image = {1,16}, int64[2] block = {1,10}, int64[3] steps = {4,1,4},
            float[1,2,4] w = {1,0,-1,0,0.5,0.5,0,-1}, float[1,2,2] r = {0.5,0,-0.5,1}, float k = {0.1}> {
            f = DFT<onesided=1>(x) c = Reshape(f, columns) i = Col2Im<strides=[1,2]>(c, image, block)
            m = Mul(i, k) s = Reshape(m, steps) y = RNN<hidden_size=2>(s, w, r) }""",
            ["spell"],
        ),
    ],
    ids=["bytes", "six axes", "large stream", "operator form", "cast", "function", "signals"],
)
def test_general_cures(capsys, tmp_path, text, names):
    report = fixed(capsys, save(tmp_path, f"general {text}"), tmp_path / "fixed.onnx")
    assert (report["status"], report["names"]) == (0, names)


def test_a_mask_that_hides_a_whole_row_is_quantized(capsys, tmp_path):
    text = """padded (float[2,8] x, bool[2,8] k) => (float[2,8] y) <float zero = {0}> {
        l = Log(zero) w = Where(k, zero, l) a = Add(x, w) s = Softmax(a) n = IsNaN(s) y = Where(n, zero, s)
    }"""
    x = numpy.random.default_rng(0).normal(size=(2, 8))
    numpy.savez(tmp_path / "sample.npz", x=x, k=[[0] * 8, [0, 0] + [1] * 6])
    options = "--quantize", "a16w8", "--inputs", tmp_path / "sample.npz"
    report = fixed(capsys, save(tmp_path, text), tmp_path / "fixed.onnx", *options, soc="QCS6490")
    assert report["status"] == 0 and [each["assume"] for each in report["assumed"]] == [
        "scores=100"
    ]


def test_functions_repeated_names_and_an_input_that_is_an_output(capsys, tmp_path):
    text = """odd (float[2,4] x) => (float[2,4] y, float[2,4] x) { [n] a = Tanh(x) [n] b = Relu(a) y = own.Bend(b) }
    <domain: "own", opset_import: ["" : 21]> Bend (u) => (v) { v = Sinh(u) }"""
    source = save(tmp_path, text, '<ir_version: 10, opset_import: ["" : 21, "own" : 1]>')
    report = fixed(capsys, source, tmp_path / "fixed.onnx")
    assert (report["status"], report["names"]) == (0, ["unique-names", "spell"])
    assert edges(tmp_path / "fixed.onnx") == edges(source)


def test_a_convolution_that_the_library_gets_wrong_is_widened(capsys, tmp_path):
    proto = model("short (float[1,32,8] x) => (float[1,32,8] y) { y = Conv<pads=[2,2]>(x, w) }")
    weights = numpy.random.default_rng(0).normal(0, 0.1, (32, 32, 5)).astype("float32")
    proto.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    onnx.save(proto, tmp_path / "model.onnx")
    report = fixed(capsys, tmp_path / "model.onnx", tmp_path / "fixed.onnx")
    assert (report["before"]["numbers"]["verdict"], report["status"]) == ("differ", 0)


def test_an_assumption_is_offered_and_waits_for_the_user(capsys, tmp_path):
    source, output = MODELS / "data_length.onnx", tmp_path / "fixed.onnx"
    done = fix(capsys, source, output, "--inputs", MODELS / "data_length.npz")
    assert done.status == 1 and "add --assume max-length=8\n" in done.out and "at: r_n" in done.out
    assert "Range" in {node.op_type for node in onnx.load(output).graph.node}
    done = fix(capsys, source, output, "--assume", "max-length=8")
    assert done.status == 0 and "[max-length=8]" in done.out
    assert answer(capsys, output, "--run")[0]["status"] == 0


def test_integers_are_judged_beyond_the_samples(capsys, tmp_path):
    """On small ones, the original runs whole and agrees."""
    text = """hashed (int64[4] a) => (int64[4] y) <int64 k = {31}, int64 p = {97}> {
        [times] c = Mul(a, k) y = Mod(c, p) }"""
    source, output = save(tmp_path, text), tmp_path / "fixed.onnx"
    report = fixed(capsys, source, output)
    assert (report["status"], report["left"][0]["nodes"]) == (1, ["times"])
    assert [each["assume"] for each in report["offers"]] == ["int32"]
    report = fixed(capsys, source, output, "--assume", "int32")
    assert (report["status"], report["names"]) == (0, ["exact-remainder"])
    assert [each["assume"] for each in report["assumed"]] == ["int32"]
    numpy.savez(tmp_path / "large.npz", a=[768114, -427349, 69_000_000, 5])
    found, _ = answer(capsys, output, "--run", "--inputs", tmp_path / "large.npz")
    assert found["numbers"]["outputs"][0]["snr_db"] == 120


@pytest.mark.parametrize(("kind", "offers"), [("int64", ["int32"]), ("bool", [])])
def test_64_bits_are_narrowed_unasked_only_where_the_values_must_fit(
    capsys, tmp_path, kind, offers
):
    text = f"g ({kind}[4] x) => (int64[4] y) {{ a = Cast<to=7>(x) b = Add(a, a) y = Neg(b) }}"
    report = fixed(capsys, save(tmp_path, text), tmp_path / "fixed.onnx")
    assert [each["assume"] for each in report["offers"]] == offers
    assert (report["fixed"], report["assumed"]) == (not offers, [])


def test_a_bound_that_a_sample_breaks_is_not_applied(capsys, tmp_path):
    report = fixed(
        capsys, MODELS / "data_length.onnx", tmp_path / "f.onnx", "--assume", "max-length=3"
    )
    assert (report["status"], report["names"]) == (1, [])
    assert "over the bound of 3" in report["dropped"][0]["reason"]


@pytest.mark.parametrize(
    ("last", "status"), [("Slice(v, back, far, axis, back)", 1), ("CumSum(v, zero)", 0)]
)
def test_a_sample_that_fills_the_bound_does_not_prove_the_padding(capsys, tmp_path, last, status):
    """Reversed, a shorter length would start with the padding."""
    text = """ranged (int32[1] n, float[1] x) => (float[N] y) <int32 zero = {0}, int32 one = {1},
        int64[1] back = {-1}, int64[1] far = {-99}, int64[1] axis = {0}> {
        s = Squeeze(n) r = Range(zero, s, one) f = Cast<to=1>(r) v = Add(f, x) y = LAST
    }""".replace("LAST", last)
    numpy.savez(tmp_path / "full.npz", n=numpy.int32([8]), x=numpy.float32([0.5]))
    options = "--inputs", tmp_path / "full.npz", "--assume", "max-length=8"
    report = fixed(capsys, save(tmp_path, text), tmp_path / "fixed.onnx", *options)
    assert (report["status"], "bound-length" in report["names"]) == (status, not status)


def test_an_assumption_must_hold_on_each_of_many_samples(capsys, tmp_path):
    """The one long sample is neither among the first, nor the largest in its values."""
    for place in range(12):
        length = 7 if place == 9 else 2
        numpy.savez(
            tmp_path / f"{place:02}.npz", m=[[1] * length + [0] * (8 - length)], x=[10 * place + 1]
        )
    options = "--inputs", tmp_path, "--assume", "max-length=4"
    assert fixed(capsys, MODELS / "data_length.onnx", tmp_path / "f.onnx", *options)["names"] == []


def test_two_faults_that_hide_each_others_cure_are_cured_together(capsys, tmp_path):
    text = """both (uint8[4,8] x) => (float[4,8] y) <float gain = {20}> {
        f = Cast<to=1>(x) g = Mul(f, gain) p = Mul(g, g) m = ReduceMean<axes=[1]>(p) s = Sqrt(m) y = Div(g, s)
    }"""
    source = save(tmp_path, text, '<ir_version: 10, opset_import: ["" : 17]>')
    report = fixed(capsys, source, tmp_path / "fixed.onnx")
    assert (report["status"], sorted(report["names"])) == (0, ["cast-by-int32", "scale-squares"])


@pytest.mark.parametrize("low", ["-50", "50"])
def test_a_rewrite_is_dropped_though_the_samples_hide_that_it_is_wrong(capsys, tmp_path, low):
    """The mask selects all of any sample or none, so no sample shows that Softmax mixes them."""
    text = """across (float[4,8] x) => (float[4,8] y) <float low = {LOW}> {
        k = Greater(x, low) n = NonZero(k) i = Transpose(n) g = GatherND(x, i) s = Softmax(g)
        y = ScatterND(x, i, s)
    }""".replace("LOW", low)
    report = fixed(capsys, save(tmp_path, text), tmp_path / "fixed.onnx")
    assert (report["status"], report["names"]) == (1, [])
    assert [each["name"] for each in report["dropped"]] == ["masked-indexing"]


@pytest.mark.parametrize(
    ("other", "sample"),
    [("Gather(g, zero)", [1, 2, 3, 4, 5, 6]), ("ReduceMax(g)", [9, 9, 9, 1, 2, 3])],
)
def test_rows_that_see_another_row_are_not_widened(capsys, tmp_path, other, sample):
    """In these samples the first row is selected, and several tie for the largest."""
    text = """across (float[6] x) => (float[6] y) <float low = {0}, int64 zero = {0}> {
        k = Greater(x, low) n = NonZero(k) i = Transpose(n) g = GatherND(x, i) o = OTHER
        s = Sub(g, o) y = ScatterND(x, i, s)
    }""".replace("OTHER", other)
    numpy.savez(tmp_path / "x.npz", x=numpy.float32(sample))
    options = "--inputs", tmp_path / "x.npz"
    report = fixed(capsys, save(tmp_path, text), tmp_path / "fixed.onnx", *options)
    assert (report["status"], report["names"]) == (1, [])


@pytest.mark.parametrize(("axis", "names"), [(1, ["masked-indexing"]), (0, [])])
def test_rows_are_widened_though_their_elements_are_written_back(capsys, tmp_path, axis, names):
    """As PyTorch exports `y[k] = x[k].softmax(axis)`. The sample selects every row."""
    text = """rows (float[6,8] x, bool[6] k) => (float[6,8] y)
        <int64[1] one = {1}, int64[1] flat = {-1}, int64[2] size = {6,8}> {
        n = NonZero(k) i = Transpose(n) g = GatherND(x, i) s = Softmax<axis=AXIS>(g)
        u = Unsqueeze(k, one) e = Expand(u, size) m = NonZero(e) j = Transpose(m)
        f = Reshape(s, flat) y = ScatterND(x, j, f)
    }""".replace("AXIS", str(axis))
    x = numpy.random.default_rng(0).normal(size=(6, 8)).astype("f")
    numpy.savez(tmp_path / "x.npz", x=x, k=numpy.ones(6, bool))
    options = "--inputs", tmp_path / "x.npz"
    report = fixed(capsys, save(tmp_path, text), tmp_path / "fixed.onnx", *options)
    assert report["status"] == (0 if names else 1)
    assert [each for each in report["names"] if each != "fold-constants"] == names


def test_what_cannot_be_cured_is_left_with_its_reason_and_the_rest_is_written(capsys, tmp_path):
    text = """partly (float[2,3,3] x) => (float[2] y) { [sinh] a = Sinh(x) [det] y = Det(a) }"""
    report = fixed(capsys, save(tmp_path, text), tmp_path / "fixed.onnx")
    assert (report["status"], report["names"], report["left"][0]["nodes"]) == (
        1,
        ["spell"],
        ["det"],
    )
    assert "no translation of Det" in report["left"][0]["message"]
    assert "Sinh" not in {node.op_type for node in onnx.load(tmp_path / "fixed.onnx").graph.node}


def test_a_model_that_runs_whole_with_wrong_numbers_is_not_written(capsys, tmp_path):
    """The sum overflows, which wraps on the CPU and saturates on HTP."""
    source = save(tmp_path, "bytes (uint8[4,4] x) => (uint8[4,4] y) { y = Add(x, x) }")
    report = fixed(capsys, source, tmp_path / "fixed.onnx", "--assume", "small-integers")
    assert (report["status"], report["names"]) == (1, [])
    assert "integers-as-floats" in [each["name"] for each in report["dropped"]]


def test_a_model_that_16_bits_cannot_compute_is_told_so(capsys, tmp_path):
    text = """phase (float[64] x) => (float[64] y) <float k = {4001.7}, float far = {3}> {
        b = Add(x, far) a = Mul(b, k) y = Sin(a) }"""
    report = fixed(capsys, save(tmp_path, text), tmp_path / "fixed.onnx")
    assert report["status"] == 1 and "follows the last bits" in report["left"][0]["message"]


def test_a_result_with_a_smaller_share_or_more_partitions_is_worse():
    from qnnspec.fix.report import Numbers
    from qnnspec.fix.search import Candidate, Search

    agree = Numbers("agree", 40, ())
    search = Search(None, None, None)
    search.kept = [
        Candidate(
            None,
            None,
            SimpleNamespace(compiles=True, runs=True, whole=False, share=share, partitions=parts),
            agree,
        )
        for share, parts in ((0.54, 78), (0.45, 19), (0.54, 80), (0.6, 80))
    ]
    assert list(map(search._is_no_worse, search.kept)) == [True, False, False, True]


def test_a_quantized_model_with_ruined_numbers_is_sent_back_to_the_float_one(capsys, tmp_path):
    source, inputs = MODELS / "silent_mask_range.onnx", (
        "--inputs",
        MODELS / "silent_mask_range.npz",
    )
    done = fix(capsys, source, tmp_path / "fixed.onnx", *inputs)
    assert done.status == 1 and "run fix on the float model" in done.out
    done = fix(capsys, source, tmp_path / "other.onnx", *inputs, "--quantize", "a16w8")
    assert done.status == 2 and "the float model" in done.err


def test_float64_is_named_as_the_model_has_it(capsys, tmp_path):
    """The provider has made the constant and the sum float32 by the time that the backend is asked."""
    text = "g (double[8] x) => (double[8] y) <double k = {3}> { a = Add(x, k) y = Tanh(a) }"
    printed = check(capsys, save(tmp_path, text)).out
    assert "the first input: is float64" in printed and "is float32" not in printed


def test_a_chip_without_float_asks_for_quantize(capsys, tmp_path):
    done = fix(capsys, MODELS / "v68_float.onnx", tmp_path / "fixed.onnx", soc="QCS6490")
    assert done.status == 1 and "--quantize a16w8" in done.out


def test_weights_in_another_file_stay_in_one_and_the_input_is_untouched(capsys, tmp_path):
    from qnnspec.fix import fix_model

    proto = model(
        "big (float[batch,256] x) => (float[batch,128] y) { a = MatMul(x, w) y = Sinh(a) }"
    )
    weights = numpy.random.default_rng(0).normal(0, 0.05, (256, 128)).astype("float32")
    proto.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    source, output = tmp_path / "model.onnx", tmp_path / "new/fixed.onnx"
    onnx.save(proto, source, save_as_external_data=True, location="taken.onnx.data")
    files = {each: each.read_bytes() for each in tmp_path.iterdir()}
    done = fix(capsys, source, tmp_path / "taken.onnx", "--shape", "x=2,256")
    assert done.status == 2 and "taken.onnx.data" in done.err
    steps = []
    report = fix_model(source, output, soc="SM8650", shapes=["x=2,256"], progress=steps.append)
    assert report.fixed and "Trying spell" in steps
    assert {each: each.read_bytes() for each in files} == files
    assert sorted(each.name for each in output.parent.iterdir()) == [
        "fixed.onnx",
        "fixed.onnx.data",
    ]
    (tmp_path / "second").hardlink_to(tmp_path / "taken.onnx.data")
    assert "hard links" in fix(capsys, source, output, "--shape", "x=2,256").err
    x = numpy.ones((2, 256), "float32")
    assert numpy.allclose(on_cpu(output, {"x": x})[0], numpy.sinh(x @ weights), atol=1e-4)


@pytest.mark.parametrize(
    ("output", "options", "words"),
    [
        ("model.onnx", [], "overwrite the model that is being fixed"),
        ("link.onnx", [], "overwrite the model that is being fixed"),
        ("other.onnx", [], "was not written by qnnspec fix"),
        ("fixed.txt", [], "must end in .onnx"),
        ("fixed.onnx", [], "--shape x=1,8"),
        ("fixed.onnx", ["--quantize", "a8w8"], "--quantize needs --inputs"),
        ("fixed.onnx", ["--assume", "max-lenght=4"], "max-length"),
        ("fixed.onnx", ["--assume", "max-length=many"], "whole number"),
        ("fixed.onnx", ["--shape", "x=1,8", "--timeout", "0.01"], "--timeout"),
    ],
)
def test_bad_input_gets_a_message_and_no_file_changes(capsys, tmp_path, output, options, words):
    source = save(tmp_path, DYNAMIC)
    (tmp_path / "link.onnx").symlink_to(source)
    (tmp_path / "other.onnx").write_bytes(source.read_bytes())
    files = {each: each.read_bytes() for each in tmp_path.iterdir()}
    done = fix(capsys, source, tmp_path / output, *options)
    assert done.status == 2 and words in done.err
    assert {each: each.read_bytes() for each in tmp_path.iterdir()} == files


def test_check_names_the_rewrite_that_cures_a_cause(capsys, tmp_path):
    printed = check(capsys, MODELS / "bool_gathernd.onnx").out
    assert "`qnnspec fix` has a rewrite for this: cast-to-int32" in printed
    found, _ = answer(capsys, MODELS / "v68_isnan.onnx", soc="QCS6490")
    assert found["model"]["rewrites"] == {"drop-nan-guard": ["n_n"]}
    source = save(tmp_path, "det (float[2,3,3] x) => (float[2] y) { y = Det(x) }")
    assert "qnnspec fix" not in check(capsys, source).out


@pytest.mark.parametrize(
    ("scheme", "soc", "rewrite"),
    [
        ("a8w8", "QCS6490", "wider-activations"),
        ("a16w8", "SM8650", "wider-weights"),
        ("a16w8", "QCS6490", "split-weights"),
    ],
)
def test_tensors_that_ruin_the_accuracy_stay_wider_where_the_chip_allows(
    capsys, tmp_path, scheme, soc, rewrite
):
    """One huge value takes up a range, of the weights or of a sum, and is then thrown away."""
    random = numpy.random.default_rng(0)
    x, w = (random.normal(size=shape).astype("float32") for shape in ((8, 32), (32, 32)))
    offset, keep = numpy.zeros(32, "float32"), numpy.ones(32, "float32")
    if scheme == "a8w8":
        offset[0], keep[0] = 5000, 0
    else:
        w[0], x[:, 0] = 500, 0
    proto = model(
        "outlier (float[8,32] x) => (float[8,32] y) { a = MatMul(x, w) b = Add(a, offset) y = Mul(b, keep) }"
    )
    for name, values in {"w": w, "offset": offset, "keep": keep}.items():
        proto.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    onnx.save(proto, tmp_path / "model.onnx")
    numpy.savez(tmp_path / "sample.npz", x=x)
    options = "--quantize", scheme, "--inputs", tmp_path / "sample.npz"
    report = fixed(capsys, tmp_path / "model.onnx", tmp_path / "fixed.onnx", *options, soc=soc)
    assert (report["status"], report["names"][:-1]) == (0, [rewrite])
    assert report["after"]["partitions"] == 1
