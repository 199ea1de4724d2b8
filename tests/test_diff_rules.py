"""What a change to one op is called, and that every `breaking` has its proof."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from edited_releases import (
    BASE,
    changes,
    constrained,
    entry,
    specs,
    stated,
    store,
    with_parameter,
    without_datatype,
)
from qnnspec.diff.compare import compare
from qnnspec.model.ops import ConstraintRow, DatatypeRow
from qnnspec.validators.memory import from_spec


def effects(found):
    return [(c.impact, c.kind, *["restated"] * c.restated) for c in found]


def softmax(old, new, operand="in[0]"):
    before, after = (
        constrained(
            "gpu", "Softmax", *(stated(operand, rule) for rule in rules.split("; ") if rule)
        )
        for rules in (old, new)
    )
    return changes("gpu", "Softmax", after, before)


TIGHTER, LOOSER = ("breaking", "rule-tightened"), ("additive", "rule-loosened")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("rank(in[0]) <= 4", "rank(in[0]) <= 3", [TIGHTER]),
        ("rank(in[0]) <= 20", "rank(in[0]) <= 19", [TIGHTER]),
        ("rank(in[0]) <= 4", "rank(in[0]) <= 5", [LOOSER]),
        ("1 <= rank(in[0]) <= 4", "2 <= rank(in[0]) <= 5", [TIGHTER, LOOSER]),
        ("rank(in[0]) <= 4", "rank(in[0]) < 5", []),
        ("rank(in[0]) in {2, 3, 4}", "rank(in[0]) >= 2; rank(in[0]) <= 4", []),
        ("axis < rank(in[0]) - 1", "axis + 2 <= rank(in[0])", []),
        ("axis < rank(in[0])", "axis < rank(in[0]) - 1", [TIGHTER]),
        ("beta <= 2.5", "beta < 2.5", [TIGHTER]),
        ("shape(in[0])[-1] <= 4096", "shape(in[0])[-1] <= 2048", [TIGHTER]),
        ("shape(in[0])[0] % 2 == 0", "shape(in[0])[0] % 4 == 0", [TIGHTER]),
        ("", "static(in[0])", [("breaking", "rule-added")]),
        ("", "static(in[0]) or unseen", [("review", "rule-added")]),
        ("static(in[0])", "", [("additive", "rule-removed")]),
        ("", "rank(in[0]) == rank(out[0])", [("additive", "rule-added", "restated")]),
        # Nothing less passes, but showing it takes arithmetic that the solver does not have.
        (
            "shape(in[0])[0] % 4 == 0",
            "shape(in[0])[0] % 2 == 0",
            [("review", "rule-changed"), LOOSER],
        ),
    ],
)
def test_the_effect_of_a_rule(old, new, expected):
    assert effects(softmax(old, new)) == expected


def test_master_and_supplement_are_taken_together():
    limit = stated("in[0]", "rank(in[0]) <= 4")
    old = constrained("gpu", "Relu", limit)
    new = constrained("gpu", "Relu", limit, stated("out[0]", "rank(out[0]) <= 4"))
    assert effects(changes("gpu", "Relu", new, old)) == [("additive", "rule-added", "restated")]


def test_the_same_fingerprint_is_never_a_change():
    readings = (["rank(in[0]) <= 4"], ["rank(in[0]) <= 2"], [])
    first, *others = (
        constrained("gpu", "Relu", stated("in[0]", *rules, text="one sentence"))
        for rules in readings
    )
    for other in others:
        assert changes("gpu", "Relu", other, first) == changes("gpu", "Relu", first, other) == ()


def test_a_rule_that_gives_way_to_an_unread_statement_is_not_additive():
    old = constrained("gpu", "Relu", stated("in[0]", "rank(in[0]) <= 4"))
    new = constrained("gpu", "Relu", stated("in[0]", text="beyond the grammar"))
    assert sorted(effects(changes("gpu", "Relu", new, old))) == [
        ("review", "rule-removed"),
        ("review", "unread-added"),
    ]


def table(*rows):
    cells = ({"in[0]": tuple(ins.split()), "out[0]": tuple(outs.split())} for ins, outs in rows)
    return replace(
        constrained("gpu", "Cast"), datatypes=tuple(DatatypeRow("All", c) for c in cells)
    )


def test_rows_are_compared_by_their_combinations():
    joined = table(("FLOAT_16 INT_32", "FLOAT_16 INT_32"))
    split = table(("FLOAT_16", "FLOAT_16 INT_32"), ("INT_32", "FLOAT_16 INT_32"))
    fewer = table(("FLOAT_16", "INT_32"), ("INT_32", "FLOAT_16"))
    assert changes("gpu", "Cast", split, joined) == ()
    assert effects(changes("gpu", "Cast", fewer, joined)) == [("breaking", "combination-removed")]
    assert effects(changes("gpu", "Cast", joined, fewer)) == [("additive", "combination-added")]


def test_parameters_and_defaults():
    old = entry("master", "Softmax")
    fewer = replace(old, parameters=tuple(p for p in old.parameters if p.name != "beta"))
    fewer = replace(fewer, statements=tuple(s for s in old.statements if s.operand != "beta"))
    assert effects(changes("master", "Softmax", fewer)) == [("breaking", "operand-removed")]
    assert effects(changes("master", "Softmax", old, fewer)) == [("additive", "operand-added")]
    needed = with_parameter("Softmax", "beta", mandatory=True)
    assert effects(changes("master", "Softmax", needed)) == [("breaking", "rule-added")]
    other = with_parameter("Softmax", "beta", default="2")
    assert effects(changes("master", "Softmax", other)) == [("review", "default-changed")]


def test_a_correction_that_stops_applying():
    earlier = next(op for op in store().page("2.25.0", "cpu").ops if op.name == "MatMul")
    found = changes("cpu", "MatMul", entry("cpu", "MatMul"), earlier)
    assert ("review", "correction-lapsed") in effects(found)


def proved_and_mirrored(page, op, edited, kind):
    old, new = specs(page, op, edited)
    forward, back = compare(old, new).changes, compare(new, old).changes
    (change,) = (each for each in forward if each.kind == f"{kind}-removed")
    (mirror,) = (each for each in back if each.kind == f"{kind}-added")
    assert (change.impact, mirror.impact) == ("breaking", "additive")
    assert (change.operand, change.old, change.new) == (mirror.operand, mirror.new, mirror.old)
    witness = change.witness
    before, after = (
        from_spec(spec, (witness.backend,)).validate(witness.config, witness.backend, witness.arch)
        for spec in (old, new)
    )
    assert before.verdict != "unsupported" and after.verdict == "unsupported"
    assert witness.rule in [finding.rule for finding in after.findings]


def listed_ops(*pages):
    return st.sampled_from(
        [(page, op.name) for page in pages for op in store().page(BASE, page).ops]
    )


@settings(max_examples=4)
@given(listed_ops("gpu", "htp"))
def test_a_dropped_op(place):
    proved_and_mirrored(*place, None, "op")


@settings(max_examples=6)
@given(listed_ops("gpu"))
def test_a_dropped_datatype(place):
    own = entry(*place)
    column = min(own.datatypes[0].operands)
    cell = sorted({name for row in own.datatypes for name in row.operands[column]})
    if len(cell) > 1:
        proved_and_mirrored(*place, without_datatype(own, column, cell[0]), "datatype")


@settings(max_examples=4)
@given(st.data())
def test_a_dropped_enum_value(data):
    op, name = data.draw(st.sampled_from([("Pad", "scheme"), ("ElementWiseBinary", "operation")]))
    values = entry("master", op).operand(name).values
    lost = data.draw(st.sampled_from(sorted(values)))
    kept = {key: value for key, value in values.items() if key != lost}
    proved_and_mirrored("master", op, with_parameter(op, name, values=kept), "value")


@pytest.mark.parametrize("op", ["Split", "StridedSlice", "Concat", "Transpose"])
def test_a_tightened_rank_finds_its_witness_among_mandatory_parameters(op):
    own = entry("htp", op)
    limit = ConstraintRow("support", "All", (stated("in[0]", "rank(in[0]) <= 2"),))
    (change,) = changes("htp", op, replace(own, constraints=(*own.constraints, limit)))
    assert len(change.witness.config.inputs[0].shape) > 2
