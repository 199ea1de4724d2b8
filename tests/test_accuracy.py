"""Verdicts against those that the real backends gave. `unknown` counts as a miss."""

import pytest

from recorded import SETS, recorded

# The least share of rejections found and of acceptances supported, and the most refused.
TARGETS = {
    "gpu": (1, 1, 0),
    "htp-v75": (0.95, 0.95, 0.035),
    "cpu": (0.95, 0.93, 0.05),
    "htp-v68": (0.88, 0.97, 0.01),
}


@pytest.mark.parametrize("name", SETS)
def test_accuracy(validators, name):
    verdicts = {True: [], False: []}
    for node, accepted in recorded(name):
        verdicts[accepted].append(validators.validate(node.config, *SETS[name]).verdict)
    found = verdicts[False].count("unsupported") / len(verdicts[False])
    supported, refused = (
        verdicts[True].count(each) / len(verdicts[True]) for each in ("supported", "unsupported")
    )
    sizes = f"{len(verdicts[False])} rejected, {len(verdicts[True])} accepted"
    print(f"{name}: {sizes}: {found:.1%} {supported:.1%} {refused:.1%}")
    assert found >= TARGETS[name][0]
    assert supported >= TARGETS[name][1]
    assert refused <= TARGETS[name][2]


def test_each_gpu_rejection_names_its_rule(validators):
    rejected = (node for node, accepted in recorded("gpu") if not accepted)
    named = {
        node.name: [finding.rule for finding in validators.validate(node.config, "gpu").findings]
        for node in rejected
    }
    assert named == {
        "n0002": ["gpu/Conv2d/datatype"],
        "n0003": ["gpu/Conv3d/support"],
        "n0005": ["gpu/Cast/datatype"],
        "n0007": ["gpu/Pad/scheme/rank"],
        "n0011": ["gpu/Softmax/axis/default"],
        "n0013": ["gpu/MatMul/in1/broadcast"],
        "n0016": ["gpu/Argmax/in0/rank"],
        "n0018": ["gpu/ElementWiseBinary/operation/value"],
        "n0021": ["gpu/Concat/axis/value"],
        "n0023": ["gpu/DepthToSpace/block_size/value"],
    }
