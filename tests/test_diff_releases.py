"""The stored releases' changes, their reports, and the commands."""

import json
import shutil
import subprocess
import sys
from functools import cache

import pytest
from markdown_it import MarkdownIt

from conftest import ROOT
from edited_releases import store
from qnnspec.diff.change import Change, Diff, NodeChange
from qnnspec.diff.compare import compare
from qnnspec.diff.fields import diff_fields
from qnnspec.diff.markdown import markdown_report
from qnnspec.release.load import load_spec
from qnnspec.validators.memory import from_spec


@cache
def spec(release):
    return load_spec(store(), release)


@cache
def diff(old, new):
    return compare(spec(old), spec(new))


def test_the_gpu_page_from_2_35_to_2_39():
    found = diff("2.35.0", "2.39.0").changes
    assert {(c.op, c.kind, c.impact, c.restated) for c in found if c.page == "gpu"} == {
        ("CumulativeSum", "op-added", "additive", False),
        ("GatherNd", "op-added", "additive", False),
        ("Argmax", "datatype-added", "additive", False),
        ("Argmin", "datatype-added", "additive", False),
        ("StridedSlice", "datatype-added", "additive", False),
        ("Conv2d", "rule-added", "additive", True),
        ("FullyConnected", "rule-added", "additive", True),
    }
    assert not {c.page for c in found} & set(spec("2.39.0").inherited)


def test_the_ops_of_htp_from_2_25_to_2_35():
    found = [c for c in diff("2.25.0", "2.35.0").changes if c.page == "htp"]
    gone = "ArgbToRgb HeatMapMaxKeyPoint ImageProjectionTransform Nv12ToRgb Nv21ToRgb"
    assert [(c.op, c.impact, c.announced) for c in found if c.kind.startswith("op-")] == [
        *((op, "breaking", False) for op in gone.split()),
        ("IsInf", "additive", True),
    ]
    assert {c.newly_documented for c in found} == {"", "quantization"}


def test_a_release_does_not_differ_from_itself():
    assert diff("2.39.0", "2.39.0").changes == ()


def test_every_witness_in_the_json_replays():
    changes = json.loads(json.dumps(diff_fields(diff("2.25.0", "2.35.0"), {})))["changes"]
    proved = [c for c in changes if c["impact"] == "breaking" and "history" not in c["page"]]
    assert len(proved) > 50
    packages = [from_spec(spec(release)).package for release in ("2.25.0", "2.35.0")]
    for witness in (change["witness"] for change in proved):
        before, after = (replay(package, witness) for package in packages)
        assert (before.verdict, after.verdict) == (witness["old"], "unsupported")
        assert witness["old"] != "unsupported"
        assert witness["rule"] in [finding.rule for finding in after.findings]


def replay(package, witness):
    def tensor(fields):
        known = fields["quantization"]
        return package.Tensor(**fields | {"quantization": known and package.Quantization(**known)})

    params = witness["params"] | {
        name: package.Param(witness["params"][name], package.DataType[dtype])
        for name, dtype in witness["param_dtypes"].items()
    }
    sides = {side: [t and tensor(t) for t in witness[side]] for side in ("inputs", "outputs")}
    return package.validate(
        witness["op"], witness["backend"], params=params, arch=witness["arch"], **sides
    )


def test_the_report_opens_with_what_breaks():
    report = markdown_report(diff("2.25.0", "2.35.0"), {})
    assert len(report) < 65_536
    assert report.index("## Breaking") < report.index("ArgbToRgb†") < report.index("<details>")
    assert report.index("<details>") < report.index("## Op history")


def test_a_long_report_says_what_it_left_out():
    many = (Change("breaking", "op-removed", "gpu", f"Op{n}", "", f"is {n}") for n in range(4000))
    report = markdown_report(Diff("1.0.0", "2.0.0", tuple(many), {}), {})
    assert 50_000 < len(report) < 65_536
    assert f"_{4000 - report.count('| Op') + 1} more rows left out" in report


def test_foreign_text_stays_text():
    text = "`` a | <b>*c*</b> [d](http://e) \n# {{ f }} \x1b[31m </details> `"
    change = Change("review", "unread-added", "gpu", "Relu", "", text, fingerprints=("key",))
    node = NodeChange(text, text, "gpu", "supported", "unsupported", (text,))
    report = markdown_report(Diff("1.0.0", "2.0.0", (change,), {}, (node,)), {"key": text})
    page = MarkdownIt().enable("table").render(report)
    assert not any(tag in page for tag in ("<b>", "<em>", "<a ", "</details>", "\x1b"))
    assert (page.count("<td>"), page.count("&lt;/details&gt;")) == (11, 5)


def qnnspec(*arguments):
    command = [sys.executable, "-m", "qnnspec", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    """A tree with both sample releases, and what the second `regen` printed."""
    tree = tmp_path_factory.mktemp("samples")
    for release in ("0.1.0", "0.2.0"):
        options = ("--release", release, "--dir", tree, "--report", tree / "report.md")
        run = qnnspec("regen", ROOT / "examples" / release, *options)
        assert run.returncode == 0, run.stderr
    return tree, run.stdout


def test_regen_ends_with_the_changes(samples):
    tree, output = samples
    assert "0.1.0 to 0.2.0: 7 breaking, 0 to review, 7 additive" in output
    for line in ("Squash curve loses STEEP", "layers: Tanh loses GPU", "QnnSample_runOnce was rem"):
        assert line in output
    report = (tree / "report.md").read_text("utf-8")
    assert "| `rank(in[0]) <= 4` | `rank(in[0]) <= 3` | `FLOAT_16[?,?,?,?] -> FLOAT_16` |" in report
    assert "Max supported" not in report


def test_a_republished_release_is_compared_with_its_stored_pages(samples, tmp_path):
    tree = shutil.copytree(samples[0], tmp_path / "tree")
    page = tmp_path / "page.md"
    text = (ROOT / "examples/0.2.0/GpuOpDefSupplement.md").read_text("utf-8")
    page.write_text(text.replace("rank is 3", "rank is 5"), "utf-8")
    output = qnnspec("regen", page, "--release", "0.2", "--dir", tree).stdout
    assert "0 breaking, 0 to review, 1 additive" in output
    assert "rank(in[0]) <= 5 (was rank(in[0]) <= 3)" in output


def test_quotes_and_exit_status(samples):
    run = qnnspec("diff", "0.1", "0.2", "--dir", samples[0], "--quote", "--fail-on", "breaking")
    assert run.returncode == 1
    assert "> Shape: Max supported rank is 3" in run.stdout
    missing = qnnspec("diff", "0.1", "0.3", "--dir", samples[0])
    assert (missing.returncode, missing.stdout) == (2, "")
    assert "0.3.0 is not stored" in missing.stderr


def test_the_nodes_of_a_graph_that_change(samples, tmp_path):
    tensors = {f"rank{n}": {"data_type": 562, "dims": [2] * n} for n in (3, 4)}
    nodes = {t: {"type": "Softmax", "input_names": [t], "output_names": [t]} for t in tensors}
    graph = tmp_path / "net.json"
    graph.write_text(json.dumps({"graph": {"tensors": tensors, "nodes": nodes}}))
    options = ("--graph", graph, "--backend", "gpu", "--format", "json", "--dir", samples[0])
    (node,) = json.loads(qnnspec("diff", "0.1", "0.2", *options).stdout)["nodes"]
    assert (node["name"], node["old"], node["new"]) == ("rank4", "supported", "unsupported")
