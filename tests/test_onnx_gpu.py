"""ONNX models on the backends that our rules answer for. What compiles on the GPU is
as winml-cli recorded it on a device."""

import pytest

from onnx_files import answer, save

pytestmark = pytest.mark.usefixtures("forked_provider")


@pytest.mark.parametrize("op", ["Softmax", "LogSoftmax"])
def test_the_provider_moves_the_axis_to_the_end(capsys, tmp_path, op):
    text = f"g (float[2,4,5] x) => (float[2,4,5] y) {{ [node] y = {op}<axis=1>(x) }}"
    _, nodes = answer(capsys, save(tmp_path, text), backend="gpu")
    assert nodes["node"]["verdict"] == "supported"


def test_what_the_provider_has_for_htp_alone_is_refused(capsys, tmp_path):
    text = "g (float[6] x) => (int64[1,6] y) { [node] y = NonZero(x) }"
    _, nodes = answer(capsys, save(tmp_path, text), backend="gpu")
    assert nodes["node"]["verdict"] == "unsupported"


def test_a_node_that_the_provider_fails_to_lower_is_not_supported(capsys, tmp_path):
    text = "g (double[6] x) => (double[6] y) { [node] y = Reciprocal(x) }"
    _, nodes = answer(capsys, save(tmp_path, text), backend="gpu")
    assert nodes["node"]["verdict"] != "supported"


def test_a_backend_without_float_is_not_advised_to_compute_in_float(capsys, tmp_path):
    text = "g (float[2,4] x, float[2,4] k) => (float[2,4] y) { y = Add(x, k) }"
    _, nodes = answer(capsys, save(tmp_path, text), backend="dsp")
    (node,) = nodes.values()
    assert node["suggestions"][0].startswith("quantize it")


def test_a_quantized_input_is_not_called_plain_integers(capsys, tmp_path):
    text = """g (float[1,2,4,4] x) => (float[1,2,2,2] y) <float s = {0.1}, uint16 z = {0}> {
        q = QuantizeLinear(x, s, z) d = DequantizeLinear(q, s, z)
        p = MaxPool<kernel_shape=[2,2], strides=[2,2]>(d)
        r = QuantizeLinear(p, s, z) y = DequantizeLinear(r, s, z) }"""
    _, nodes = answer(capsys, save(tmp_path, text), backend="dsp")
    refused = [n for n in nodes.values() if n["op"] == "DequantizeLinear" and n["findings"]]
    assert refused and not any("plain integers" in str(n["suggestions"]) for n in refused)
