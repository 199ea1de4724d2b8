"""Rules in plain words: for one config in a finding, and for any in a listing."""

import contextlib
import random
import re

import pytest
from msgspec.structs import replace

from qnnspec.configs.evaluation import Unknown, View, compiled
from qnnspec.model.config import Config, QuantizationConfig, Sample, Target, TensorConfig
from qnnspec.model.datatypes import DATATYPES
from qnnspec.model.spec import Rule, Support
from qnnspec.rules.functions import Type
from qnnspec.rules.lowering import Lowering, normal
from qnnspec.rules.notation import parse
from qnnspec.rules.wording import requirement, roles
from qnnspec.rules.words.conditions import simplified
from qnnspec.validators.memory import from_spec
from random_configs import random_config

NOTATION = re.compile(r"\w\(|[{}<>=%]|unseen|\('")

BYTES = TensorConfig(DATATYPES["UFIXED_POINT_8"], (2, 4), False, QuantizationConfig(0, 0.5, 0))
BLOCKS = QuantizationConfig(4, 0.5, 0, block_size=(1, 24))
WEIGHTS = TensorConfig(DATATYPES["SFIXED_POINT_8"], (4, 4), True, BLOCKS)
MATMUL = Config("MatMul", (BYTES, WEIGHTS), (BYTES,), {})


def all_rules(spec):
    for op in spec.ops.values():
        yield from ((op, rule) for rule in op.rules)
        yield from ((op, rule) for support in op.backends.values() for rule in support.rules)


def findings(spec, notation, config=MATMUL, **target):
    """Of a MatMul on an HTP that has this one rule on the weights."""
    rule = Rule("htp", "MatMul", "in[1]", "value", parse(notation))
    op = replace(spec.ops["MatMul"], rules=(), backends={"htp": Support(True, (), (rule,))})
    small = replace(spec, ops={"MatMul": op}, sources={})
    return from_spec(small, ["htp"]).validate(config, "htp", **target).findings


@pytest.mark.parametrize(
    ("notation", "message"),
    [
        ("rank(in[1]) in {3, 4}", "the weights have rank 2, but HTP needs 3 or 4"),
        (
            "encoding(in[1]) in {BLOCK, VECTOR} -> block_size(in[1])[1] % 32 == 0",
            "value 1 of the block size of the weights is 24, but HTP needs a multiple of 32"
            " when the encoding of the weights is BLOCK",
        ),
        (
            "power_of_two(block_size(in[1])[-1])",
            "HTP needs the last value of the block size of the weights to be a power of 2;"
            " here the block size of the weights is [1, 24]",
        ),
        (
            "not (static(in[1]) and dtype(in[0]) == UFIXED_POINT_8)",
            "in[0] is UFIXED_POINT_8, which HTP does not take when the weights are static",
        ),
        (
            "all(shape(in[1])[i] <= shape(in[0])[i] for i in range(rank(in[1])))",
            "dimension 0 of the weights is 4, but HTP needs at most 2 (dimension 0 of in[0])",
        ),
        (
            "not static(in[0]) and rank(in[0]) == 2 -> encoding(in[1]) != BLOCK",
            "HTP needs in[0] to be static when the rank of in[0] is 2 and the encoding of the weights"
            " is BLOCK",
        ),
        (
            "encoding(in[0]) == BLOCK",
            "the encoding of in[0] is SCALE_OFFSET (per tensor), but HTP needs BLOCK",
        ),
        ("soc not in {35, 57}", "the chip is SM8650, which HTP does not take"),
        ("arch >= 79", "the Hexagon architecture is v75 (SM8650), but HTP needs at least v79"),
        (
            "shape(in[1])[0] == (shape(in[0])[0] if transpose_in0 == 0 else shape(in[0])[1])",
            "dimension 0 of the weights is 4, but HTP needs 2 (dimension 0 of in[0])",
        ),
        (
            "rank(in[0]) == 3 or static(in[1]) -> rank(in[1]) <= 1",
            "the weights have rank 2, but HTP needs at most 1 when the weights are static",
        ),
        (
            "all(shape(in[0])[i] > 2 -> i == 0 for i in range(rank(in[0])))",
            "dimension 1 of in[0] is 4, but HTP needs at most 2",
        ),
        (
            "all(i != 0 -> shape(in[1])[i] <= 2 for i in range(rank(in[1])))",
            "dimension 1 of the weights is 4, but HTP needs at most 2",
        ),
        ("updateable(in[1])", "HTP needs the weights to be updateable"),
        (
            "blocks(in[1]) <= 8",
            "HTP needs the number of blocks for each channel of the weights to be at most 8; that"
            " depends on the number of blocks for each channel of in[1], which the config"
            " does not give",
        ),
        (
            "not static(in[1]) or unseen",
            "qnnspec cannot tell from one node whether HTP allows this, unless the weights are not"
            " static",
        ),
    ],
)
def test_a_finding_says_the_case_that_applies(spec, notation, message):
    assert [each.message for each in findings(spec, notation, soc=57)] == [message]


@pytest.mark.parametrize(
    ("notation", "subject", "seen", "limit"),
    [
        ("rank(in[1]) in {3, 4}", "rank(in[1])", 2, ("in", (3, 4))),
        ("3 <= rank(in[1]) <= rank(in[0]) + 2", "rank(in[1])", 2, ("between", (3, 4))),
        (
            "dtype(in[1]) == dtype(in[0])",
            "dtype(in[1])",
            "SFIXED_POINT_8",
            ("==", "UFIXED_POINT_8"),
        ),
        ("block_size(in[1])[1] % 32 == 0", "block_size(in[1])[1]", 24, ("multiple of", 32)),
        ("all(shape(in[0])[i] < 3 for i in range(2))", "shape(in[0])[1]", 4, ("<", 3)),
        ("symmetric(in[0])", "offsets(in[0])", 0, ("symmetric", -128)),
        ("updateable(in[1])", "", None, None),
    ],
)
def test_a_finding_names_the_term_to_blame(spec, notation, subject, seen, limit):
    [finding] = findings(spec, notation)
    assert (finding.subject, finding.seen, finding.limit) == (subject, seen, limit)


def test_a_chip_goes_by_the_name_that_the_caller_gave(spec):
    [finding] = findings(spec, "soc != 57", soc="8 gen 3")
    assert finding.message == "the chip is 8 Gen 3, which HTP does not take"


def test_sixteen_bit_weights_are_told_their_offset(validators):
    x = TensorConfig(DATATYPES["UFIXED_POINT_16"], (4, 4), False, QuantizationConfig(0, 0.5, 0))
    weights = x._replace(static=True, quantization=QuantizationConfig(0, 0.5, -32036))
    [finding] = validators.validate(Config("MatMul", (x, weights), (x,), {}), "htp", 75).findings
    assert re.match("the offset of the weights is -32036, but HTP .* needs -32768", finding.message)


def test_a_refusal_by_an_old_page_says_so_unless_the_backend_was_measured(spec):
    config = Config("Softmax", (BYTES._replace(dtype=DATATYPES["INT_64"]),), (), {})

    def message(sources):
        later = replace(
            spec, release="2.60.0", sources=sources, ops={"Softmax": spec.ops["Softmax"]}
        )
        return from_spec(later, ["gpu"]).validate(config, "gpu").findings[-1].message

    assert message({"gpu": "2.39.0"}).endswith("(as of 2.39.0; support may have come since)")
    assert "since" not in message({"gpu": "2.39.0", "gpu-measured": "2.60.0"})
    assert "since" not in message({"gpu": "2.60.0"})


@pytest.mark.parametrize(
    ("op", "notation", "words"),
    [
        ("Softmax", "is_default(axis)", "axis to be the last axis of in[0] (its default)"),
        ("Softmax", "1 <= rank(in[0]) <= 4", "the rank of in[0] to be from 1 to 4"),
        (
            "Conv2d",
            "all(stride[e] > 0 for e in range(len(stride)))",
            "each value of stride to be more than 0",
        ),
        (
            "Concat",
            "all(rank(in[each]) <= 5 for each in range(inputs))",
            "the rank of each input to be at most 5",
        ),
        (
            "Conv2d",
            "dtype(in[1]) == SFIXED_POINT_8 -> static(in[1])",
            "the weights (in[1]) to be static when the weights (in[1]) are SFIXED_POINT_8",
        ),
    ],
)
def test_a_requirement_needs_no_config(spec, op, notation, words):
    rule = Rule("gpu", op, "", "value", parse(notation))
    assert requirement(rule, spec.ops[op].definition) == f"GPU needs {words}"


def test_no_requirement_has_notation(spec):
    texts = {requirement(rule, op.definition, spec.chips) for op, rule in all_rules(spec)}
    assert len(texts) > 1000
    assert [text for text in texts if NOTATION.search(text)] == []
    assert [text for text in texts if len(text) > 400 or text.endswith("...")] == []


def test_a_requirement_spells_its_formula_out():
    rule = Rule("gpu", "", "", "shape", parse("a == (floor((b - c) / d + 1) if e == 0 else b)"))
    assert (
        requirement(rule) == "GPU needs a to be (((b - c) / d + 1, rounded down) if e is 0, else b)"
    )


@pytest.mark.parametrize(
    ("notation", "words"),
    [
        (
            "a in {1, 2, 3} and (a == 4 or b == 0 and a in {2, 3, 5}) -> c == 0",
            "c to be 0 when a is 2 or 3 and b is 0",
        ),
        (
            "a in {1, 2} and (a in {2, 3} or b == 0) -> c == 0",
            "c to be 0 when a is 1 or 2 and (a is 2, or b is 0)",
        ),
        (
            "broadcasts_to(in[1], in[0], 2)",
            "each dimension of in[1] to be 1 or that of in[0], but for the last 2 dimensions",
        ),
        ("a not in {2, 4} and b == 0 -> a == 16", "a to be 2, 4 or 16, when b is 0"),
        (
            "all(1 <= rank(in[each]) <= 4 for each in range(inputs))",
            "the rank of each input to be from 1 to 4",
        ),
        (
            "all(given(in[i]) and static(in[i]) -> rank(in[i]) == 2 for i in range(inputs))",
            "the rank of in[i] to be 2 if in[i] is static, for each input in[i]",
        ),
    ],
)
def test_a_requirement_says_all_and_nothing_twice(notation, words):
    assert requirement(Rule("gpu", "", "", "value", parse(notation))) == f"GPU needs {words}"


def test_a_long_requirement_counts_the_conditions_that_it_leaves_out():
    cases = " or ".join(f"shape(in[0])[{axis}] > 1024" for axis in range(20))
    text = requirement(Rule("gpu", "", "", "rank", parse(f"{cases} -> rank(in[0]) == 4")))
    assert text.endswith("dimension 6 of in[0] is more than 1024, and in 13 more cases")


def test_restating_a_rule_for_its_words_keeps_its_meaning(spec):
    def outcome(op, expr, view):
        lowered = normal(Lowering(op).expect(expr, Type.TRUTH), negated=False)
        with contextlib.suppress(Unknown):
            return bool(compiled(lowered, op)(view, {}))

    rng, compared = random.Random(5), 0
    for op, rule in all_rules(spec):
        if simplified(rule.expr) != rule.expr and rule.page in ("master", "htp"):
            view = View(Sample(random_config(rng, op, "htp"), Target(57, 75)))
            both = {outcome(op.definition, e, view) for e in (rule.expr, simplified(rule.expr))}
            assert both != {True, False}, rule
            compared += None not in both
    assert compared > 5


@pytest.mark.parametrize("backend", ["htp", "gpu"])
def test_every_message_is_short_and_plain(spec, validators, backend):
    rng = random.Random(3)
    messages = set()
    for op in [op for op in spec.ops.values() if op.backends[backend].listed] * 6:
        result = validators.validate(
            random_config(rng, op, backend), backend, rng.choice([None, 68])
        )
        messages |= {each.message for each in result.findings + result.undecided}
    assert len(messages) > 500
    assert [text for text in messages if len(text) > 220 or NOTATION.search(text)] == []


def test_each_role_is_of_an_operand_that_exists(spec):
    assert all(spec.ops[op].definition.operand(name) for op in roles() for name in roles()[op])
