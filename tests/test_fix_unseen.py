"""What `qnnspec fix` writes is right on inputs unlike its samples, on the real HTP library."""

from pathlib import Path

import numpy
import onnx
import onnx_ir as ir
import pytest

from onnx_files import model, save
from qnnspec.fix import fix_model
from qnnspec.fix.drafts import Drafts, draft_file
from qnnspec.fix.hiding import padded_samples
from qnnspec.fix.proof import Prover
from qnnspec.fix.rewrites import rewrite
from qnnspec.fix.rewrites.groundwork import settle
from qnnspec.inputs.onnx.lowering import target_for
from qnnspec.inputs.onnx.model import Model
from qnnspec.provider.session import CPU, run

pytestmark = pytest.mark.usefixtures("forked_provider")

GENERATED = Path(__file__).parent.parent / "generated"
SOC_MODELS = {"SM8650": 57, "QCS6490": 35}


def on_htp_and_cpu(fixed, original, sample, chip):
    target = target_for(Model(fixed), "htp", SOC_MODELS[chip], {}, ())
    return run(draft_file(fixed), [sample], target)[0], run(draft_file(original), [sample])[0]


def is_near(seen, right, share):
    """Row by row."""
    return (abs(seen - right).max(-1) <= share * abs(right).max(-1)).all()


# Each way to ask for padding: the input with none, and with some.
MASKS = {
    "ones": ([[1] * 8], [[1] * 3 + [0] * 5]),
    "filled": ([[1] * 8], [[0] * 2 + [1] * 6]),
    "padding": ([[False] * 8], [[False] * 6 + [True] * 2]),
    "term": (numpy.zeros((1, 8), "f"), numpy.float32([[0] * 5 + [-1e4] * 3])),
    "tokens": ([[5, 6, 7, 8, 9, 5, 6, 7]], [[5, 6, 7, 1, 1, 1, 1, 1]]),
    "length": ([8], [3]),
    "pooled": (numpy.ones((1, 8), "f"), numpy.float32([[1] * 2 + [0] * 6])),
}
MASKED = """
masked (float[4,8] x, int64[1,8] ones, int64[1,8] filled, bool[1,8] padding, float[1,8] term,
        int64[1,8] tokens, int64[1] length, float[1,8] pooled)
    => (float[4,8] a, float[4,8] b, float[4,8] c, float[4,8] d, float[4,8] e, float[4,8] f, float[4,8] g)
    <float one = {1}, float lowest = {-3.4e38}, float low = {-1e4}, float hundred = {-100},
     int64 none = {0}, int64 pad = {1}, int64[8] places = {0,1,2,3,4,5,6,7}> {
    a1 = Cast<to=1>(ones) a2 = Sub(one, a1) a3 = Mul(a2, lowest) a4 = Add(x, a3) a = Softmax(a4)
    b1 = Equal(filled, none) b2 = Where(b1, low, x) b = Softmax(b2)
    c1 = Where(padding, hundred, x) c = Softmax(c1)
    d1 = Add(x, term) d = Softmax(d1)
    e1 = Equal(tokens, pad) e2 = Where(e1, lowest, x) e = Softmax(e2)
    f1 = Less(places, length) f2 = Where(f1, x, lowest) f = Softmax(f2)
    g1 = Sub(one, pooled) g2 = Mul(g1, hundred) g3 = Add(x, g2) g = Sigmoid(g3)
}"""


def test_masks_work_though_no_sample_that_calibrated_them_is_padded(tmp_path):
    x = numpy.random.default_rng(0).normal(size=(4, 8)).astype("f")
    full, padded = (
        {"x": x} | {name: numpy.array(pair[place]) for name, pair in MASKS.items()}
        for place in (0, 1)
    )
    numpy.savez(tmp_path / "full.npz", **full)
    source, output = save(tmp_path, MASKED), tmp_path / "fixed.onnx"
    options = {"soc": "QCS6490", "quantize": "a16w8", "directory": GENERATED}
    report = fix_model(source, output, inputs=tmp_path / "full.npz", **options)
    assert report.fixed and "They were compared on 2 samples only" in report.notices[0]
    assert report.notices[1].startswith("No sample hides anything with ones, filled, padding")
    seen, right = on_htp_and_cpu(output, source, padded, "QCS6490")
    assert [name for name in right if not is_near(seen[name], right[name], 0.03)] == []


POOLED = """
pooled (float[4,8] x, int64[1,8] tokens, int64[1] length, bool[1,8] kept)
    => (float[4,1] a, float[4,1] b, float[4,8] c)
    <float lowest = {-3.4e38}, int64 pad = {1}, int64[8] places = {0,1,2,3,4,5,6,7}, int64[1] last = {-1}> {
    a1 = Greater(tokens, pad) a2 = Cast<to=1>(a1) a3 = Mul(x, a2) a4 = ReduceSum(a3, last)
    a5 = ReduceSum(a2, last) a = Div(a4, a5)
    b1 = Less(places, length) b2 = Cast<to=1>(b1) b3 = Mul(x, b2) b4 = ReduceSum(b3, last)
    b5 = ReduceSum(b2, last) b = Div(b4, b5)
    c1 = Where(kept, x, lowest) c2 = LogSoftmax(c1) c = Exp(c2)
}"""


def test_a_mean_over_one_place_is_not_clipped_to_that_of_a_full_sample(tmp_path):
    x = numpy.outer([2, -2, 1, -1], [1, -0.5, 0.5, 0, -1, 0.5, 0, 0.25]).astype("f")
    full, short = (
        {"x": x, "tokens": numpy.where(kept, 5, 1), "length": kept.sum(1), "kept": kept}
        for kept in (numpy.arange(8)[None] < count for count in (8, 1))
    )
    numpy.savez(tmp_path / "full.npz", **full)
    source, output = save(tmp_path, POOLED), tmp_path / "fixed.onnx"
    options = {"soc": "QCS6490", "quantize": "a16w8", "directory": GENERATED}
    assert fix_model(source, output, inputs=tmp_path / "full.npz", **options).fixed
    seen, right = on_htp_and_cpu(output, source, short, "QCS6490")
    assert [name for name in right if not is_near(seen[name], right[name], 0.03)] == []


@pytest.mark.parametrize(
    ("hidden", "mask"),
    [("Where(k, x, low)", [True] * 5 + [False] * 3), ("Where(k, x, nan)", [True] * 8)],
    ids=["padded already", "no number once padded"],
)
def test_no_sample_is_added_without_need_or_use(tmp_path, hidden, mask):
    text = f"""masked (float[8] x, bool[8] k) => (float[8] y) <float low = {{-100}}, float nan = {{nan}}> {{
        a = {hidden} y = Softmax(a) }}"""
    path, sample = save(tmp_path, text), {"x": numpy.arange(8, dtype="f"), "k": numpy.array(mask)}
    prover = Prover(Drafts(tmp_path), [sample], CPU, 60)
    assert padded_samples(path, [sample], prover)[1] == []


@pytest.mark.parametrize(
    ("body", "changed"),
    [
        ("a = Add(k, small) y = Div(x, a)", []),
        (
            "a = Abs(x) s = ReduceSum(a, last) e = Equal(s, zero) w = Where(e, low, x) y = Softmax<axis=0>(w)",
            ["x"],
        ),
    ],
    ids=["ones that divide", "rows of zeros"],
)
def test_what_asks_for_padding_goes_by_its_use(tmp_path, body, changed):
    text = f"""g (float[8,2] x, float[8,2] k) => (float[8,2] y) <float low = {{-100}},
        float zero = {{0}}, float small = {{1e-5}}, int64[1] last = {{-1}}> {{ {body} }}"""
    sample = {"x": numpy.linspace(1, 2, 16, dtype="f").reshape(8, 2), "k": numpy.ones((8, 2), "f")}
    prover = Prover(Drafts(tmp_path), [sample], CPU, 60)
    assert padded_samples(save(tmp_path, text), [sample], prover)[1] == changed


PEAKS = numpy.array([0, 1e-4, 1e-2, 1, 16_000, 16_500, 30_000, 60_000])
NORMS = """
norms (float[8,{0}] x) => (float[8,{0}] a, float[8,{0}] b, float[8,{0}] c, float[8,{0}] d,
                           float[8,{0}] e, float[8,{0}] f, float[8,{0}] g, float[8,{0}] h,
                           float[8,{0}] i)
    <int64[1] last = {{-1}}, int64[1] row = {{{0}}}, int64[2] all = {{8,{0}}}, float one = {{1}},
     float small = {{1e-6}}, float tiny = {{1e-12}}, float power = {{-0.5}}, float eighth = {{0.125}}> {{
    squares = Mul(x, x) mean = ReduceMean(squares, last) kept = Add(mean, small) root = Sqrt(kept)
    a = Div(x, root)
    b1 = Reciprocal(root) b = Mul(x, b1)
    c1 = Div(one, root) c = Mul(c1, x)
    d1 = Pow(kept, power) d = Mul(x, d1)
    e1 = ReduceL2(x, last) e2 = Clip(e1, tiny) e3 = Expand(e2, all) e = Div(x, e3)
    f1 = ReduceL2<keepdims=0>(x, last) f2 = Add(f1, small) f3 = Unsqueeze(f2, last) f = Div(x, f3)
    g = LpNormalization(x)
    h1 = Expand(one, row) h = LayerNormalization(x, h1)
    i1 = ReduceL2(x, last) i2 = Mul(i1, eighth) i3 = Add(i2, small) i = Div(x, i3)
}}"""


@pytest.mark.parametrize("length", [64, 8192])
def test_scaled_norms_hold_for_every_peak_that_fits_16_bits(tmp_path, length):
    source, output = save(tmp_path, NORMS.format(length)), tmp_path / "fixed.onnx"
    scaled = ir.from_proto(model(NORMS.format(length)))
    settle(scaled)
    assert rewrite(scaled, "scale-squares") and rewrite(scaled, "scale-layer-norms")
    onnx.save(ir.to_proto(scaled), output)
    # Most values are at the peak, and the few below zero are nearly twice that from the mean.
    rows = numpy.random.default_rng(0).normal(3, 2, (8, length)).clip(-1, 1)
    sample = {"x": (rows * PEAKS[:, None]).astype("f")}
    seen, right = on_htp_and_cpu(output, source, sample, "SM8650")
    assert [name for name in right if not is_near(seen[name], right[name], 0.01)] == []
