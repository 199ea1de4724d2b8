import json
import re
import subprocess
import sys

import pytest

from graph_files import EXAMPLE, ROOT, array, node, run, softmax, tensor, write
from qnnspec.check import InputError, check_graph
from qnnspec.check.advice import with_suggestions
from qnnspec.check.judging import Judge
from qnnspec.check.reconciling import Reconciler
from qnnspec.check.retype import nearest_retypings
from qnnspec.configs.retyping import with_retyping
from qnnspec.inputs.read import read_graph
from qnnspec.inputs.reading import Entry, Node, Refusal, Request
from qnnspec.model.config import Config, ParamConfig, TensorConfig
from qnnspec.model.datatypes import DATATYPES
from qnnspec.validators.package import operands


def check(capsys, *arguments):
    """The last --release counts, so a test may name another."""
    return run(capsys, "check", "--release", "2.39.0", *arguments)


@pytest.mark.parametrize(
    ("name", "backend"),
    [
        ("resnet18_fp32", "gpu"),
        ("minilm", "htp"),
        ("resnet50", "htp"),
        ("resnet18_int8", "htp"),
        ("naf_block_int8", "htp"),
    ],
)
def test_graphs_that_are_known_to_run_are_supported(shared, name, backend):
    report = check_graph(shared / f"graphs/{name}_net.json", backend, arch="v75")
    assert report.nodes and report.failing("unknown") == []


def test_real_graphs_that_the_gpu_refuses(shared):
    def rules(name):
        report = check_graph(shared / f"graphs/{name}_net.json", "gpu")
        return {finding.rule for each in report.failing() for finding in each.findings}

    assert {rule.split("/")[-1] for rule in rules("resnet18_int8")} == {"datatype"}
    assert rules("detector_nms") >= {"gpu/NonZero/support", "gpu/NonMaxSuppression/support"}


def test_json(capsys):
    done = check(capsys, EXAMPLE, "--backend", "HTP", "--arch", "v75", "--format", "json")
    answer = json.loads(done.out)
    assert (answer["backend"], answer["arch"], answer["sources"]["htp"]) == ("htp", 75, "2.35.0")
    assert answer["nodes"][0] == {
        "name": "/head/Conv",
        "op": "Conv2d",
        "verdict": "supported",
        "findings": [],
        "suggestions": [],
    }
    (finding,) = answer["nodes"][2]["findings"]
    assert (finding["rule"], finding["operand"]) == ("htp/Softmax/axis/default", "axis")
    assert finding["link"].endswith("/HtpOpDefSupplement.html#softmax")


def test_nodes_that_share_a_cause_are_grouped(capsys, tmp_path):
    path = write(tmp_path, {f"n{number}": softmax(number % 2) for number in range(150)})
    out = check(capsys, path, "--backend", "gpu").out
    assert out.count("[gpu/Softmax/axis/default]") == 1
    assert re.search(r"axis: is 0, .* \(75 nodes\)", out)
    assert "n9 and 140 more" in out and "tried on the first 100 nodes" in out


def test_a_suggestion_says_when_it_holds_for_some_nodes_only(capsys, tmp_path):
    tensors = {"x": tensor("FLOAT_32"), "y": tensor("FLOAT_16")}  # CPU has no FLOAT_16
    half = softmax(1) | {"input_names": ["y"], "output_names": ["y"]}
    path = write(tmp_path, {"a": softmax(1), "b": half}, tensors)
    assert "CPU (rules as of 2.35.0; 1 of 2 nodes)" in check(capsys, path, "--backend=gpu").out


def test_a_release_that_takes_the_node_is_named(capsys, tmp_path):
    path = write(tmp_path, {"n": softmax(2)}, {"x": tensor("SFIXED_POINT_16")})
    out = check(capsys, path, "--backend", "htp", "--release", "2.25").out
    assert "works in release: 2.35.0" in out


def test_a_release_that_was_never_measured_is_no_way_round_a_measured_rule():
    report = check_graph(ROOT / "tests/cases/htp-v75.json", "htp", arch=75, release="2.51.0")
    measured = [
        each
        for each in report.failing()
        if all(f.evidence == "measured" and f.refused_at == "build" for f in each.findings)
    ]
    advised = with_suggestions(report._replace(nodes=tuple(measured)), ROOT / "generated")
    ways = [text for each in advised.nodes for text in each.suggestions]
    assert ways and not [text for text in ways if re.search(r"in release.*2\.[23]", text)]


def convolution(folder, weights):
    tensors = {"x": tensor("UFIXED_POINT_16", (1, 4, 4, 2)), "w": weights}
    params = {"stride": array([1, 1], [2]), "pad_amount": array([0] * 4, [2, 2])}
    return write(folder, {"n": node("Conv2d", ["x", "w"], tensor_params=params)}, tensors)


def test_a_suggestion_comes_with_its_quantization(capsys, tmp_path):
    path = convolution(tmp_path, tensor("SFIXED_POINT_32", (1, 1, 2, 2), type=4))
    out = check(capsys, path, "--backend", "htp", "--arch", "75").out
    assert "works with: in[1] as SFIXED_POINT_16, quantized per tensor, symmetric\n" in out


def test_a_chip_without_float_is_not_offered_another_float(capsys, tmp_path):
    tensors = {"x": tensor("FLOAT_32"), "y": tensor("FLOAT_16")}
    path = write(tmp_path, {"n": node("Cast", ["x"], ["y"])}, tensors)
    ways = re.findall("works with: .*", check(capsys, path, "--soc=SM7635", "--release=2.51").out)
    assert ways and not [way for way in ways if "as FLOAT" in way]


def test_indices_and_parameters_get_suggestions_too(capsys, tmp_path):
    gather = node("GatherElements", ["x", "x"], scalar_params={"axis": {"50": 1}})
    out = check(capsys, write(tmp_path, {"n": gather}), "--backend", "htp").out
    assert "works with: in[1] as INT_32; axis as UINT_32\n" in out


def test_an_unknown_says_which_fact_would_settle_it(capsys, tmp_path):
    path = convolution(tmp_path, tensor("SFIXED_POINT_16", (1, 1, 2, 2), type=4))
    done = check(capsys, path, "--backend", "htp")
    assert done.status == 0 and "--arch" in done.out
    assert check(capsys, path, "--backend", "htp", "--fail-on", "unknown").status == 1
    verdicts = [check_graph(path, "htp", arch=arch).nodes[0].verdict for arch in (68, "v75")]
    assert verdicts == ["unsupported", "supported"]


def test_retypings_of_the_recorded_rejections_are_supported(validators):
    def judge(config):
        return validators.validate(config, "htp", 75)

    mended = 0
    for each in read_graph(ROOT / "tests/cases/htp-v75.json")[::4]:
        findings = judge(each.config).findings
        if any(finding.rule.endswith("/datatype") for finding in findings):
            table = validators.validator(each.config.op, "htp").table
            found = nearest_retypings(each.config, findings, table, judge)
            if retyping := next(found, None):
                assert judge(with_retyping(each.config, retyping))
                mended += 1
    assert mended > 30


@pytest.mark.parametrize("backend", ["htp", "gpu"])
def test_a_searchs_short_answers_are_those_of_validate(validators, backend):
    for each in read_graph(ROOT / "tests/cases/htp-v75.json")[::4]:
        whole = validators.validate(each.config, backend)
        outline = validators.validator(each.config.op, backend).outline
        short = outline(*operands(each.config), None, None)
        assert validators.verdict(each.config, backend, None, None) == whole.verdict
        assert {(f.rule, f.operand, f.verdict) for f in short.findings} == {
            (f.rule, f.operand, f.verdict) for f in whole.findings
        }


def test_a_second_process_finds_the_same_suggestions(monkeypatch, tmp_path):
    path = write(tmp_path, {"n": node("Relu")}, {"x": tensor("FLOAT_64")})
    alone = check_graph(path, "htp", suggest=True).nodes[0].suggestions
    monkeypatch.setattr("qnnspec.check.advice._WORTH_A_PROCESS", 0)
    assert alone[0].startswith("works with: in[0], out[0] as FLOAT_32")
    assert check_graph(path, "htp", suggest=True).nodes[0].suggestions == alone


def test_ignore(capsys, tmp_path):
    path = write(tmp_path, {"n": softmax(1)})
    done = check(capsys, path, "--backend", "gpu", "--ignore", "gpu/Softmax/axis/default")
    assert done.status == 0 and "Ignored gpu/Softmax/axis/default on 1 node." in done.out
    done = check(capsys, path, "--backend=gpu", "--format=json", "--ignore=gpu/Softmax/axis")
    assert done.status == 1 and "did you mean gpu/Softmax/axis/default?" in done.err


def test_custom_and_misspelt_ops_are_unknown(tmp_path):
    nodes = {"a": softmax(2) | {"package": "acme"}, "b": node("Sofmax")}
    custom, misspelt = check_graph(write(tmp_path, nodes), "gpu").nodes
    assert (custom.verdict, misspelt.verdict) == ("unknown", "unknown")
    assert "acme" in custom.findings[0].message
    assert "did you mean Softmax?" in misspelt.findings[0].message


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--backend", "gpuu"], "did you mean gpu?"),
        (["--backend", "gpu", "--release", "0.0.1"], "older than every stored one"),
        (["--backend", "htp", "--arch", "new"], "such as 75"),
        (["--backend", "htp", "--arch", "57"], "--soc"),
        (["--backend", "htp", "--arch", "750"], "--soc"),
        (["--backend", "htp", "--soc", "SM8650", "--arch", "68"], "v75"),
        (["--backend", "npu"], "htp"),
        (["--backend", "htp", "--shape", "x=1"], "ONNX"),
        ([], "--backend"),
    ],
)
def test_bad_usage_exits_2(capsys, flags, message):
    done = check(capsys, EXAMPLE, *flags)
    assert (done.status, done.out) == (2, "") and message in done.err


def test_the_function_takes_one_backend():
    with pytest.raises(InputError, match="not a backend"):
        check_graph(EXAMPLE, "all")


def test_all_backends_pass_when_one_takes_the_whole_graph(capsys, tmp_path):
    path = write(tmp_path, {"n": softmax(2)})
    done = check(capsys, path, "--backend", "all")
    assert done.status == 0 and "Passes whole on: GPU, HTP." in done.out
    done = check(capsys, EXAMPLE, "--backend", "all", "--format", "json")
    cast = json.loads(done.out)["nodes"][-1]
    assert (done.status, cast["verdict"]) == (1, "supported")
    assert cast["backends"]["gpu"]["verdict"] == "unsupported"


def test_names_stay_text(capsys, tmp_path):
    path = write(tmp_path, {"a\x1b[2J\nforged": node("\x1b]0;x\x07")})
    out = check(capsys, path, "--backend", "gpu").out
    assert "a\\x1b[2J\\nforged" in out and "\x1b" not in out


def test_quote(capsys, tmp_path, spec):
    (tmp_path / "qnn_ops").mkdir()
    flags = [write(tmp_path, {"n": softmax(1)}), "--backend=gpu", "--quote", "--dir", tmp_path]
    assert "keeps no quotes" in check(capsys, *flags, "--format=json").err
    rules = spec.ops["Softmax"].backends["gpu"].rules
    (key,) = next(rule for rule in rules if rule.operand == "axis").fingerprints
    (tmp_path / ".quotes").mkdir()
    (tmp_path / ".quotes/quotes.json").write_text(json.dumps({key: "Their words"}))
    assert "    > Their words\n" in check(capsys, *flags).out


def test_a_graph_that_passes_loads_nothing_heavy(tmp_path):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
    script += "from qnnspec.cli.main import main; main()"
    command = [sys.executable, "-c", script, "check", write(tmp_path, {"n": softmax(2)})]
    done = subprocess.run([*command, "--backend=htp"], capture_output=True, text=True, check=True)
    heavy = {"bs4", "jinja2", "lark", "rich", "onnx", "inspect", "tomli", "qnnspec.release.store"}
    assert not heavy & set(done.stdout.split())


def test_a_chip_whose_number_reads_as_an_architecture_is_named(capsys):
    assert "SM8750, by its number. It is not Hexagon v69" in check(capsys, EXAMPLE, "--soc=69").err
    assert not check(capsys, EXAMPLE, "--soc=SM8750").err + check(capsys, EXAMPLE, "--soc=57").err


@pytest.mark.parametrize("chip", ["SM8650", "8 Gen 3", "57"])
def test_a_chip_gives_the_architecture(capsys, chip):
    assert check(capsys, EXAMPLE, "--backend=htp", "--soc", chip).out.startswith(
        "5 nodes on HTP v75 ("
    )


def test_the_nearest_datatype_has_the_same_size(tmp_path):
    tensors = {
        "x": tensor("INT_8", (9, 4)),
        "i": tensor("INT_32", (2,)),
        "y": tensor("INT_8", (2, 4)),
    }
    path = write(
        tmp_path,
        {"n": node("Gather", ["x", "i"], ["y"], scalar_params={"axis": {"50": 0}})},
        tensors,
    )
    (gather,) = check_graph(path, "htp", release="2.39.0", suggest=True).nodes
    assert gather.suggestions[0].startswith("works with: in[0], out[0] as ")
    assert "_8" in gather.suggestions[0] and "_8" in gather.suggestions[1]


def test_json_has_each_nodes_own_suggestions_and_evidence(capsys):
    softmax, cast = (
        each
        for each in json.loads(check(capsys, EXAMPLE, "--backend=gpu", "--format=json").out)[
            "nodes"
        ]
        if each["findings"]
    )
    assert "works with: out[0] as INT_32" in cast["suggestions"] and softmax["suggestions"] == []
    assert (cast["findings"][0]["evidence"], cast["findings"][0]["refused_at"]) == (
        "documented",
        None,
    )


def test_a_real_backends_answer_stands(validators):
    def judged(axis, **answer):
        shaped = TensorConfig(DATATYPES["FLOAT_16"], (2, 3, 4))
        config = Config("Softmax", (shaped,), (shaped,), {"axis": ParamConfig(axis)})
        entry = Entry("n", "Softmax", (Node("n", config),), **answer)
        return Reconciler(Judge(validators, "gpu", Request("gpu"))).report(entry)

    taken, refused = judged(0, placement="backend"), judged(2, refusals=(Refusal("backend"),))
    assert taken.verdict == "supported" and "gpu/Softmax/axis/default" in taken.disagreement
    assert refused.verdict == "unsupported" and "no rule" in refused.disagreement


def test_a_second_backend_is_not_taken_for_the_only_one(capsys):
    graph = ROOT / "examples/detector_head_net.json"
    status, _, error = run(capsys, "check", graph, "--backend", "htp", "--backend", "gpu")
    assert status == 2 and "both htp and gpu" in error


def test_what_only_devices_show_is_not_credited_to_the_library(capsys):
    graph = ROOT / "examples/detector_head_net.json"
    out = run(capsys, "check", graph, "--soc", "SM8350")[1]
    assert "/chip] recorded on a real device" in out and "/chip] measured" not in out
