"""`qnnspec measure`, on a mock whose rules are known and on the real backends."""

import json
import shutil
import subprocess
import sys
from string import Template

import pytest
import tomli
from msgspec.structs import replace

from accuracy import TRIALS, asked
from conftest import ROOT
from graph_files import run
from qnnspec.configs.edits import with_value
from qnnspec.configs.examples import example
from qnnspec.configs.pairs import samples_of
from qnnspec.configs.quantizations import typed
from qnnspec.measure.general import general_rules, with_own_rules
from qnnspec.measure.phrasing import merged
from qnnspec.measure.verdicts import OpResult
from qnnspec.model.config import Config, Sample, Target, TensorConfig
from qnnspec.model.datatypes import DATATYPES
from qnnspec.model.expression import FALSE
from qnnspec.model.measured import MeasuredOp, MeasuredRule, Pair
from qnnspec.native import asking
from qnnspec.native.asking import ACCEPTED, CRASHED, TOO_SLOW
from qnnspec.native.workers import oracle, workers
from qnnspec.release.load import load_spec
from qnnspec.release.store import Store, encode_page, read_page
from qnnspec.rules.lowering import violation
from qnnspec.rules.notation import parse
from qnnspec.validators.choose import open_validators
from qnnspec.validators.memory import from_spec


def relu(datatype, *shape):
    tensor = typed(TensorConfig(0, shape, False), DATATYPES[datatype])
    return Config("Relu", (tensor,), (tensor,), {})


def command(folder, backend, directory, *ops):
    start = [sys.executable, "-m", "qnnspec", "measure", folder, "--backend", backend]
    return [*start, "--dir", directory, *(f"--op={op}" for op in ops)]


def measure(*arguments):
    return subprocess.run(command(*arguments), capture_output=True, encoding="utf-8")


def validators_of(directory, release, backend, *ops):
    return from_spec(load_spec(Store(directory), release, ops), [backend])


def compiled_mock(compiler, folder, *flags):
    source, library = ROOT / "tests/c/mock_backend.c", folder / "libQnnCpu.so"
    subprocess.run([compiler, "-shared", "-fPIC", *flags, source, "-o", library], check=True)
    return folder


@pytest.fixture(scope="module")
def mock(program, tmp_path_factory):
    return compiled_mock(program("gcc"), tmp_path_factory.mktemp("lib"))


@pytest.fixture(scope="module")
def measured(mock, tmp_path_factory):
    directory = tmp_path_factory.mktemp("tree")
    done = measure(mock, "cpu", directory, "Relu", "Softmax")
    assert done.returncode == 0, done.stderr
    return directory, done


def test_it_stores_a_page_under_the_librarys_release(measured):
    directory, done = measured
    page = read_page(directory / "qnn_ops/releases/2.41.0/cpu-measured.json")
    assert [op.name for op in page.ops if op.listed] == ["Relu"]
    assert page.unmeasured == ("Sharpen",)
    assert "ops: Relu" in done.stderr


@pytest.mark.parametrize(
    ("config", "findings"),
    [
        (relu("FLOAT_32", 2, 3, 4), []),
        (relu("FLOAT_32", 1, 2, 3, 4), [("cpu/Relu/in0/rank", "validate")]),
        (relu("FLOAT_32", 1, 1, 2, 3, 4), [("cpu/Relu/in0/rank", "validate")]),
        (relu("UFIXED_POINT_8", 4), [("cpu/Relu/datatype", "validate")]),
        (relu("INT_32", 4), [("cpu/Relu/in0/datatype", "build")]),
        (example("Softmax"), [("cpu/Softmax/support", "validate")]),
    ],
)
def test_it_finds_the_mocks_rules(measured, config, findings):
    found = validators_of(measured[0], "2.41.0", "cpu", config.op).validate(config, "cpu").findings
    assert [(each.rule, each.refused_at) for each in found] == findings
    assert all(each.evidence == "measured" for each in found)


def test_each_rule_has_a_pair_that_differs_in_one_thing(measured):
    page = read_page(measured[0] / "qnn_ops/releases/2.41.0/cpu-measured.json")
    rules = next(op.rules for op in page.ops if op.name == "Relu")
    assert [rule.rule for rule in rules] == ["rank(in[0]) <= 3", "dtype(in[0]) != INT_32"]
    taken, refused = (each.config.inputs[0] for each in samples_of("Relu", rules[0].pair))
    assert len(taken.shape) <= 3 < len(refused.shape)
    assert taken._replace(shape=refused.shape) == refused


def test_a_killed_run_goes_on_and_the_next_release_is_a_difference(
    mock, program, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with subprocess.Popen(command(mock, "cpu", tmp_path), stderr=subprocess.PIPE) as process:
        assert any(line.rstrip().endswith(b"ops: Relu") for line in process.stderr)
        process.kill()
    assert not (tmp_path / "qnn_ops").exists()
    with monkeypatch.context() as patch:  # so that only the first run can know Relu's rules
        patch.setenv("MOCK_REFUSES_ALL", "1")
        assert measure(mock, "cpu", tmp_path).returncode == 0
    later = compiled_mock(program("gcc"), tmp_path, "-DLATER")
    assert measure(later, "cpu", tmp_path).returncode == 0

    stored = json.loads((tmp_path / "qnn_ops/releases/2.42.0/cpu-measured.json").read_text())
    assert (stored["base"], [op["name"] for op in stored["ops"]]) == ("2.41.0", ["Relu"])
    for release, most in (("2.41.0", 3), ("2.42.0", 2)):
        validate = validators_of(tmp_path, release, "cpu", "Relu").validate
        taken = [rank for rank in (1, 2, 3, 4) if validate(relu("FLOAT_32", *[2] * rank), "cpu")]
        assert taken == list(range(1, most + 1))


def test_a_wrong_shape_stays_unsupported_though_the_backend_takes_it(measured):
    config = relu("FLOAT_32", 4)._replace(outputs=relu("FLOAT_32", 5).outputs)
    result = validators_of(measured[0], "2.41.0", "cpu", "Relu").validate(config, "cpu")
    assert result.verdict == "unsupported"
    assert [(each.evidence, each.refused_at) for each in result.findings] == [
        ("documented", "never")
    ]


def test_measurements_leave_earlier_releases_and_can_be_left_out(measured, tmp_path):
    config = relu("FLOAT_32", 1, 2, 3, 4)
    directory = shutil.copytree(measured[0], tmp_path / "tree")
    assert validators_of(directory, "2.35.0", "cpu", "Relu").validate(config, "cpu").findings == ()
    (directory / "qnnspec.toml").write_text('evidence = "documented"\n')
    assert validators_of(directory, "2.41.0", "cpu", "Relu").validate(config, "cpu").findings == ()


@pytest.mark.parametrize(("rules", "overtaken"), [(None, []), (("rank(in[0]) <= 2",), ["Softmax"])])
def test_a_later_page_overtakes_a_measurement_only_where_it_says_something_new(rules, overtaken):
    store = Store(ROOT / "generated")
    page = store.page("2.35.0", "htp")

    def reworded(op):
        row, *others = op.constraints
        first = replace(row.statements[0], fingerprint="0" * 12)
        first = replace(first, rules=rules) if rules else first
        return replace(
            op, constraints=(replace(row, statements=(first, *row.statements[1:])), *others)
        )

    ops = tuple(reworded(op) if op.name == "Softmax" else op for op in page.ops)
    later = store.with_pages("2.51.1", {"htp": replace(page, ops=ops)})
    assert load_spec(later, "2.51.1", ["Softmax"]).overtaken.get("htp", []) == overtaken


def test_lint_counts_what_the_library_enforces(measured, capsys):
    _, out, _ = run(capsys, "lint", "--dir", measured[0], "--release", "2.41.0", "--format", "json")
    rows = json.loads(out)["enforcement"]
    [row] = [row for row in rows if (row["backend"], row["page"]) == ("cpu", "master")]
    assert row["measured"] == "2.41.0" and row["confirmed"] >= 1 and row["not_enforced"] >= 1


@pytest.mark.parametrize(
    ("showing", "breaking", "exceptions"),
    [(5, 0, None), (6, 2, 2), (6, 9, 12)],  # three more ops do neither
)
def test_a_rule_that_many_ops_share_is_stored_once(showing, breaking, exceptions):
    rule = (MeasuredRule("not any_dynamic", pair=Pair((), ())),)
    kinds = [(rule, ())] * showing + [((), rule)] * breaking + [((), ())] * 3
    results = [OpResult(MeasuredOp(f"Op{n}", ""), *kind) for n, kind in enumerate(kinds)]
    general = general_rules(results)
    assert [len(each.exceptions) for each in general] == ([exceptions] if exceptions else [])
    assert with_own_rules(results[0], general).rules == (() if exceptions else rule)


def impatient_answers(folder, sizes):
    asking._WORK["validate"] = 0.2
    samples = [Sample(relu("FLOAT_32", *shape), Target()) for shape in sizes]
    return oracle(folder, "cpu").answers(samples, "validate")


def test_a_crash_a_hang_or_greed_costs_one_answer(mock, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    sizes = [(2,), (1, 1, 1, 1, 1), (3,), (999,), (4,), (998,), (5,)]
    with workers(mock, 1) as pool:
        answers = pool.submit(impatient_answers, mock, sizes).result()
    assert answers == [ACCEPTED, CRASHED, ACCEPTED, TOO_SLOW, ACCEPTED, CRASHED, ACCEPTED]


@pytest.mark.parametrize(
    ("backend", "content", "message"),
    [
        ("htp", None, "no libQnnHtp.so here"),
        ("gpu", None, "only cpu and htp can be measured"),
        ("htp", "text", "not a QNN backend that this machine can load"),
        ("htp", "mock", "not QNN's HTP backend"),
    ],
)
def test_a_missing_or_foreign_library(mock, tmp_path, capsys, backend, content, message):
    if content:
        other = (mock / "libQnnCpu.so").read_bytes()
        (tmp_path / "libQnnHtp.so").write_bytes(other if content == "mock" else b"text")
    status, _, error = run(capsys, "measure", tmp_path, "--backend", backend, "--dir", tmp_path)
    assert status == 2 and message in " ".join(error.split())
    assert not (tmp_path / "qnn_ops").exists()


def test_a_few_ops_may_not_hide_an_earlier_measurement(mock, measured, tmp_path):
    page = measured[0] / "qnn_ops/releases/2.41.0/cpu-measured.json"
    (earlier := tmp_path / "qnn_ops/releases/2.40.0").mkdir(parents=True)
    shutil.copy(page, earlier)
    done = measure(mock, "cpu", tmp_path, "Relu")
    assert done.returncode == 2 and "without --op" in " ".join(done.stderr.split())
    assert "Measured" not in done.stderr


def test_another_platform(mock, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    status, _, error = run(capsys, "measure", mock, "--backend", "cpu", "--dir", tmp_path)
    assert status == 2 and "needs Linux" in error


def test_the_real_backend_mends_a_page_that_was_spoilt(libraries, tmp_path):
    name, ops = "qnn_ops/releases/2.47.0/cpu-measured.json", ("Softmax", "Transpose")
    shipped = read_page(ROOT / "generated" / name)
    untrue = (MeasuredRule("rank(in[0]) <= 1", doubtful=True),)
    spoilt = (
        (
            replace(op, datatypes=op.datatypes[:1], documented=(), rules=untrue)
            if op.name in ops
            else op
        )
        for op in shipped.ops
    )
    (tmp_path / name).parent.mkdir(parents=True)
    (tmp_path / name).write_text(encode_page(replace(shipped, ops=tuple(spoilt))))
    done = measure(libraries("2.47.0"), "cpu", tmp_path, *ops)
    assert done.returncode == 0, done.stderr
    assert "Softmax: changed\n  - may need rank(in[0]) <= 1\n" in done.stdout

    def validated(page):
        """A run that starts from a page tries fewer builds, so their rules may differ."""
        return [
            (op.datatypes, [rule.rule for rule in op.rules if rule.refused_at == "validate"])
            for op in page.ops
        ]

    assert validated(read_page(tmp_path / name)) == validated(shipped)


@pytest.mark.parametrize("trial", TRIALS[:2] + TRIALS[-1:], ids=str)
def test_the_real_backend_confirms_each_shipped_pair(libraries, trial):
    libraries(trial.release)
    page = Store(ROOT / "generated").page(trial.release, f"{trial.backend}-measured")
    rules = [(rule.op, rule) for rule in page.general]
    rules += [(op.name, rule) for op in page.ops for rule in op.rules]
    firm = [(op, rule) for op, rule in rules if rule.refused_at == "validate" and not rule.doubtful]
    cases = asked(trial, [each for op, rule in firm for each in samples_of(op, rule.pair)])
    pairs = zip(firm, cases[::2], cases[1::2], strict=True)
    assert firm and [rule for rule, yes, no in pairs if no.accepted or not yes.accepted] == []


def test_a_crop_need_not_be_square():
    """Its example is, and the real backend takes any."""
    config = example("CropAndResize")
    output = config.outputs[0]
    count, _, _, channels = output.shape
    config.params["resize_dims"] = config.params["resize_dims"]._replace(value=[7, 3])
    config = config._replace(outputs=(output._replace(shape=(count, 7, 3, channels)),))
    assert validators_of(ROOT / "generated", "2.47.0", "cpu", config.op).validate(config, "cpu")


def test_a_hypothesis_for_certain_ops_fits_them():
    """`measure` passes over one that does not, so a slip in it would go unseen."""
    entries = tomli.loads((ROOT / "scraper/qnnspec/data/hypotheses.toml").read_text("utf-8"))
    named = [entry for own in entries.values() for entry in own if "ops" in entry]
    spec = load_spec(Store(ROOT / "generated"), "2.47.0", {op for e in named for op in e["ops"]})
    for entry in named:
        fields = dict.fromkeys("teab", "in[1]") | {key: each[0] for key, each in entry.items()}
        rule = parse(Template(entry["text"]).substitute(fields))
        for op in entry["ops"]:
            assert violation(rule, spec.ops[op].definition) != FALSE, entry


def test_fp16_goes_by_the_chip():
    validators = open_validators(ROOT / "generated", "2.47.0")
    verdicts = [
        validators.validate(relu("FLOAT_16", 4), "htp", soc=n).verdict for n in (30, 35, 39)
    ]
    assert verdicts == ["unsupported", "unsupported", "supported"]  # 30 by its devices


def test_float_that_a_later_release_gains_goes_by_the_chip_too():
    """ElementWiseMux came with 2.49, whose library refuses it in float for chip 35."""
    choice, half = (TensorConfig(DATATYPES[n], (1, 8, 8, 16)) for n in ("INT_32", "FLOAT_16"))
    mux = Config("ElementWiseMux", (choice, half, half), (half,), {})
    validators = open_validators(ROOT / "generated", "2.51.0", ["htp"])
    results = (validators.validate(mux, "htp", soc=soc) for soc in (35, 57))
    assert [any(f.kind == "chip" for f in each.findings) for each in results] == [True, False]


def concat(sizes, dynamic):
    """Of two tensors along their first axis. `dynamic` has each tensor's axes."""
    each = zip(sizes, dynamic, strict=True)
    *inputs, output = (TensorConfig(DATATYPES["FLOAT_32"], s, False, dynamic=d) for s, d in each)
    return with_value(Config("Concat", tuple(inputs), (output,), {}), "axis", 0)


def test_the_size_of_a_dynamic_axis_is_only_a_bound(libraries):
    """A cache that grows has the same bound before and after a step."""
    libraries("2.47.0")
    configs = [
        concat([(64, 8), (1, 8), (64, 8)], [(0,), (), (0,)]),
        concat([(64, 8), (1, 8), (64, 9)], [(0,), (), (0,)]),
        concat([(64, 8), (1, 8), (64, 8)], [(), (), ()]),
    ]
    cases = asked(TRIALS[-1], [Sample(each, Target()) for each in configs])
    validate = validators_of(ROOT / "generated", "2.47.0", "cpu", "Concat").validate
    assert [each.accepted for each in cases] == [True, False, False]
    assert [bool(validate(each, "cpu")) for each in configs] == [True, False, False]


def test_a_parameter_that_the_op_lacks_is_refused_where_the_library_does(libraries):
    libraries("2.47.0")
    configs = [with_value(example(op), "layout", 1) for op in ("Relu", "PoolMax2d")]
    samples = [Sample(each, Target(57)) for each in configs]
    validate = validators_of(ROOT / "generated", "2.47.0", "htp", "Relu", "PoolMax2d").validate
    assert [each.accepted for each in asked(TRIALS[1], samples)] == [False, True]
    assert asked(TRIALS[1], samples[1:], "finalize")[0].accepted
    found = [each for config in configs for each in validate(config, "htp", soc=57).findings]
    assert [each.refused_at for each in found] == ["validate", "never"]


@pytest.mark.parametrize(
    ("conditions", "left"),
    [
        (["dtype(in[0]) == INT_8", "dtype(in[0]) == INT_16"], ["dtype(in[0]) in {INT_16, INT_8}"]),
        (["static(in[0]) and sparse(in[0])", "static(in[0])"], ["static(in[0])"]),
        (["static(in[0])", "sparse(in[0])"], ["static(in[0])", "sparse(in[0])"]),
    ],
)
def test_rules_that_ask_the_same_are_one_where_their_conditions_are(conditions, left):
    def rules(texts):
        return [MeasuredRule(f"{each} -> rank(in[0]) <= 4") for each in texts]

    assert merged(rules(conditions)) == rules(left)


def test_a_failure_of_mixed_datatypes_is_not_blamed_on_a_shape(libraries, tmp_path):
    """HTP validates a Concat of unlike inputs, and then fails to build it."""
    folder = libraries("2.51.0")
    assert measure(folder, "htp", tmp_path, "Concat").returncode == 0
    a, b = (TensorConfig(DATATYPES["FLOAT_16"], (1, 8, size), False) for size in (16, 32))
    config = with_value(Config("Concat", (a, a), (b,), {}), "axis", 2)
    assert asked(TRIALS[0], [Sample(config, Target(57))], "finalize")[0].accepted
    result = validators_of(tmp_path, "2.51.0", "htp", "Concat").validate(config, "htp", soc=57)
    assert result.verdict == "supported"
