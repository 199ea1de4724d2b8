"""A user's own corrections."""

import pytest

from qnnspec.model.config import Config, ParamConfig, TensorConfig
from qnnspec.model.datatypes import DATATYPES
from qnnspec.model.errors import InputError
from qnnspec.validators.choose import open_validators

HEAD = 'page = "gpu"\nops = ["Softmax"]\nreason = "Seen on our devices."\n'


def verdict(folder, corrections, dtype="FLOAT_16", op="Softmax", backend="gpu", **params):
    (folder / "qnnspec.toml").write_text('corrections = ["mine.toml"]')
    (folder / "mine.toml").write_text(corrections, "utf-8-sig", newline="\r\n")
    x = TensorConfig(DATATYPES[dtype], (2, 3, 4, 5))
    config = Config(op, (x,), (x,), {name: ParamConfig(value) for name, value in params.items()})
    return open_validators(folder, None, (backend,), [op]).validate(config, backend).verdict


@pytest.fixture
def replacing(spec):
    [statement] = next(op for op in spec.pages["gpu"].ops if op.name == "Softmax").statements
    return f'[[statement]]\n{HEAD}fingerprints = ["{statement.fingerprint}"]\n'


def test_a_statement_is_disabled_or_replaced(tmp_path, replacing):
    assert verdict(tmp_path, "", axis=1) == "unsupported"
    assert verdict(tmp_path, replacing, axis=1) == "supported"
    assert verdict(tmp_path, replacing + 'rules = ["axis >= 2"]', axis=2) == "supported"
    assert verdict(tmp_path, replacing + 'rules = ["axis >= 2"]', axis=1) == "unsupported"


def test_a_rule_holds_for_its_releases(tmp_path):
    rule = f'[[rule]]\n{HEAD}operand = "in[0]"\nrules = ["rank(self) <= 3"]\n'
    assert verdict(tmp_path, rule + 'since = "2.39"') == "unsupported"
    assert verdict(tmp_path, rule + 'until = "2.38"') == "supported"


def test_a_row_and_a_parameter_are_added(tmp_path):
    row = f'[[datatypes]]\n{HEAD}operands = {{ "in[0]" = ["INT_8"], "out[0]" = ["INT_8"] }}'
    assert verdict(tmp_path, row, "INT_8") == "supported"
    parameter = f'[[parameter]]\n{HEAD.replace("gpu", "master")}name = "fast"\ndatatype = "BOOL_8"\ndefault = "0"'
    assert verdict(tmp_path, parameter, fast=True) == "supported"


def test_the_users_entry_wins_over_ours(tmp_path):
    entry = '[[statement]]\npage = "htp"\nops = ["Resize"]\nfingerprints = ["71313c656bf0"]\nreason = "Any mode runs."'
    assert verdict(tmp_path, "", op="Resize", backend="htp", nearest_mode=3) == "unsupported"
    assert verdict(tmp_path, entry, op="Resize", backend="htp", nearest_mode=3) == "supported"


@pytest.mark.parametrize(
    ("corrections", "message"),
    [
        ("[[rule", "mine.toml: this corrections file is damaged"),
        ("format = 2", "mine.toml: this corrections file has format 2, which is newer"),
        ('[[rule]]\npage = "gpu"\nops = ["Softmax"]\nrules = ["axis > 0"]', "reason"),
        (
            f'[[rule]]\n{HEAD}rules = ["axes > 0"]',
            "mine.toml, rule 1, for Softmax: Softmax has no parameter axes",
        ),
        (f'[[datatypes]]\n{HEAD}operands = {{ "in[0]" = ["HUGE"] }}', "HUGE is not a datatype"),
        (
            f'[[rule]]\n{HEAD.replace("Softmax", "Sofmax")}rules = ["axis > 0"]',
            "did you mean Softmax",
        ),
        (
            f'[[rule]]\n{HEAD}configuration = "FP17"\nrules = ["axis > 0"]',
            "no datatype row has the configuration FP17",
        ),
    ],
)
def test_a_bad_file_is_named(tmp_path, corrections, message):
    with pytest.raises(InputError, match=message):
        verdict(tmp_path, corrections)
