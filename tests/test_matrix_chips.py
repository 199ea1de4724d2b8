"""The matrix's datatype tables for a chip, against the validators."""

from itertools import islice, product

from conftest import ROOT
from qnnspec.check.judging import Judge
from qnnspec.configs.examples import example
from qnnspec.inputs.reading import Node, Request
from qnnspec.matrix.cells import Line, cell
from qnnspec.model.config import TensorConfig
from qnnspec.release.load import load_spec
from qnnspec.release.store import Store
from qnnspec.rules.tables import is_needed, kinds_of
from qnnspec.validators.choose import open_validators

RELEASE = "2.51.0"


def combinations(op, columns, lines):
    """Of the datatypes of the operands that must be given."""
    needed = [at for at, each in enumerate(columns) if is_needed(op.definition, op.defined, each)]
    for line in lines:
        places = [at for at in needed if line.datatypes[at]]
        for names in islice(product(*(line.datatypes[at] for at in places)), 200):
            yield tuple(zip((columns[at] for at in places), names, strict=True))


def node(op, combination, datatypes):
    """The op's example, with these datatypes."""
    config = example(op.name)
    sides = {"in": list(config.inputs), "out": list(config.outputs)}
    for column, name in combination:
        side, _, rest = column.partition("[")
        first, _, more = rest.rstrip("]").partition("..")
        for at in range(len(sides.get(side, ()))):
            if at == int(first) or (more and at > int(first)):
                sides[side][at] = TensorConfig(datatypes[name])
    return Node("n", config._replace(inputs=tuple(sides["in"]), outputs=tuple(sides["out"])))


def test_the_page_leaves_out_just_what_the_validator_refuses_for_the_chip():
    spec = load_spec(Store(ROOT / "generated"), RELEASE)
    validators = open_validators(ROOT / "generated", RELEASE, ("htp",))
    chips = [chip for chip in spec.chips if (chip.arch or 0) >= 68]
    kinds = dict(zip(kinds_of(chips, [spec]), chips, strict=True))
    judges = [
        Judge(validators, "htp", Request("htp", arch=chip.arch, soc=chip.number))
        for chip in kinds.values()
    ]
    wrong, left_out = [], 0
    for op in spec.ops.values():
        found = cell(op, "htp", list(kinds))
        rows = (
            Line("", tuple(row.operands.get(each, ()) for each in found.columns), row.evidence)
            for row in op.backends["htp"].rows
        )
        whole = set(combinations(op, found.columns, rows))
        for place, judge in enumerate(judges):
            shown = set(combinations(op, found.columns, found.on(place).lines))
            for each in whole if example(op.name) else ():
                result = judge.result(node(op, each, spec.vocabulary.datatypes))
                broken = {f.rule for f in result.findings if f.verdict.value == "unsupported"}
                if f"htp/{op.name}/datatype" in broken:
                    continue  # the example's other operands are of another row
                if any(f.kind == "format" or f.parameters for f in result.findings):
                    continue  # the example is refused for more than its datatypes
                left_out += each not in shown
                if bool(broken) == (each in shown):
                    wrong.append((op.name, judge.request.soc, each, each in shown, broken))
    assert wrong == [] and left_out > 500


def test_a_datatype_that_the_output_must_share_and_cannot_is_left_out():
    """The DSP's page has FLOAT_32 for Reshape's input alone, and the master ties the two."""
    reshape = load_spec(Store(ROOT / "generated"), "2.35.0", ["Reshape"]).ops["Reshape"]
    assert any("FLOAT_32" in row.operands["in[0]"] for row in reshape.backends["dsp"].rows)
    shown = cell(reshape, "dsp", []).datatypes.first
    assert "FLOAT_32" not in shown and "UFIXED_POINT_8" in shown
