"""Rule notation, and the type check of a rule against its op."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qnnspec.model.expression import OPPOSITES, Name, build, call, loop, number, tensor
from qnnspec.rules.algebra import either
from qnnspec.rules.lowering import violation
from qnnspec.rules.notation import RuleError, parse, show

ATOMS = st.sampled_from([Name("axis"), Name("i"), call("rank", tensor("in", 0))])
TERMS = st.recursive(
    ATOMS | st.sampled_from([0, 3, -2, 0.5, 1e-12, 2**40]).map(number),
    lambda inner: st.builds(call, st.sampled_from([*"+-*/%", "min", "[]"]), inner, inner)
    | st.builds(call, st.just("if"), st.builds(call, st.just("<"), inner, inner), inner, inner),
    max_leaves=5,
)
RULES = st.recursive(
    st.builds(build, st.sampled_from([*OPPOSITES, "in"]), st.tuples(TERMS, TERMS))
    | st.builds(build, st.just("in"), st.tuples(TERMS, ATOMS, ATOMS)),
    lambda inner: st.builds(build, st.sampled_from(["and", "or", "->"]), st.tuples(inner, inner))
    | st.builds(build, st.just("not"), st.tuples(inner))
    | st.builds(loop, st.sampled_from(["all", "any"]), st.just("i"), TERMS, TERMS, inner),
    max_leaves=6,
)


@given(RULES)
def test_any_rule_prints_and_parses_back(rule):
    assert parse(show(rule)) == rule


def test_every_stored_rule_prints_and_parses_back(spec):
    rules = [
        rule
        for op in spec.ops.values()
        for part in (op, *op.backends.values())
        for rule in part.rules
    ]
    assert len(rules) > 3000
    assert all(parse(show(rule.expr)) == rule.expr for rule in rules)


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        ("rank(in[0]) <= 4", "rank(in[0]) <= 5", "rank(in[0]) <= 5"),
        ("mode == A", "mode in {B, C}", "mode in {A, B, C}"),
        ("x == 1 and y == 2", "x == 1 and y == 3", "x == 1 and y in {2, 3}"),
        ("1 <= x <= 2", "4 <= x <= 5", "1 <= x <= 2 or 4 <= x <= 5"),
    ],
)
def test_alternatives_join(first, second, joined):
    assert show(either([parse(first), parse(second)])) == joined


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("axis >", "not rule notation"),
        ("axis > 0; import os", "not rule notation"),
        ("(" * 60 + "1" + " + 1)" * 60, "nested"),
        ("axes > 0", "has no parameter axes"),
        ("rank(in[3]) > 0", r"has no in\[3\]"),
        ("rank(in[0])", "is a number, not a condition"),
        ("dtype(in[0]) < FLOAT_16", "does not take"),
        ("dtype(in[0]) == 534", "is a number, not a datatype"),
        ("open(axis) == 1", "nothing that a rule can use"),
    ],
)
def test_a_bad_rule_is_refused(spec, text, message):
    with pytest.raises(RuleError, match=message):
        violation(parse(text), spec.ops["Softmax"].definition)
