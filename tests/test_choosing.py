"""Which tree and which release a command works on."""

import os
import shutil
import sys
from unittest import mock

import pytest

from conftest import ROOT
from qnnspec.cli.main import COMMANDS, main
from qnnspec.model.errors import InputError
from qnnspec.model.locations import releases_around

STORED = ["1.2.6", "1.5.0", "1.9.0", "1.10.0"]
CORRECTION = """[[rule]]
page = "gpu"
ops = ["Relu"]
rules = ["shape(in[0])[0] <= 8123"]
reason = "Our driver fails on larger batches."
"""


@pytest.fixture
def qnnspec(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        with mock.patch.object(sys, "argv", ["qnnspec", *words]), pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr()

    return run


def tree(folder, settings=""):
    """Our two sample releases, 0.1.0 and 0.2.0, and a correction."""
    for old in ("format-1", "format-2"):
        for release in (ROOT / "tests/trees" / old / "qnn_ops/releases").glob("0.*"):
            shutil.copytree(release, folder / "qnn_ops/releases" / release.name)
    (folder / "mine.toml").write_text(CORRECTION)
    (folder / "qnnspec.toml").write_text(f'corrections = ["mine.toml"]\n{settings}')


SHOW = ("show", "Relu", "--backend", "gpu", "--all", "--release", "0.2")


@pytest.mark.parametrize(
    ("asked", "around"),
    [
        ("1.5", ("1.5.0", None)),
        ("v1.5.0.250530", ("1.5.0", None)),
        ("1.2", ("1.2.6", None)),
        ("1.2.7", ("1.2.6", "1.5.0")),
        ("1.8", ("1.5.0", "1.9.0")),
        ("1.9.40", ("1.9.0", "1.10.0")),
        ("3.0", ("1.10.0", None)),
    ],
)
def test_the_nearest_earlier_release_stands_for_a_version(asked, around):
    assert releases_around(asked, STORED) == around


def test_no_later_release_stands_for_a_version():
    with pytest.raises(InputError, match=r"1\.1\.0 is older than every stored one.*qnnspec regen"):
        releases_around("1.1", STORED)


@pytest.mark.parametrize(
    "command",
    [
        "show Relu --release 0.1.7",
        "lint --release 0.1.7",
        "matrix --output m.html --release 0.1.7",
        "stub Relu --backend cpu --into ops --release 0.1.7",
        "diff 0.1.7 0.2",
        "regen --release 0.1.7",
    ],
)
def test_a_command_takes_any_version_and_says_what_it_uses(qnnspec, tmp_path, command):
    tree(tmp_path / "generated", 'backends = ["gpu"]\ntargets = ["python"]')
    status, _, err = qnnspec(*command.split())
    assert status == 0
    assert "SDK 0.1.7 is not stored, so 0.1.0, the nearest earlier release, is used." in err


def test_the_settings_name_the_sdk_until_the_tree_moves_on(qnnspec, tmp_path):
    tree(tmp_path / "generated", 'release = "0.1.7"\nbackends = ["gpu"]\ntargets = ["python"]')
    assert "Release 0.1.0" in qnnspec("regen")[1]
    assert "SDK 0.1.7 is not stored" in qnnspec("show", "Relu")[2]
    qnnspec("regen", "--release", "0.2")
    _, out, err = qnnspec("show", "Relu")
    assert "0.2.0" in out.splitlines()[0] and err == ""


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(qnnspec, command):
    status, out, _ = qnnspec(command, "--help")
    assert status == 0 and f"\n  qnnspec {command} " in out and "--dir DIR" in out
    assert f"\n  {command} " in qnnspec("--help")[1]
    assert qnnspec("help", command)[1] == out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("chek a.json", "did you mean check?"),
        ("check a.json --sco=57", "did you mean --soc?"),
        ("check a.json --back gpu", "did you mean --backend?"),
        ("check a.json --timeout 0", "--timeout"),
        ("check a.json --backend gpu b.json", "error: b.json: No such file"),
        ("check --backend gpu -- -a.json", "error: -a.json: No such file"),
    ],
)
def test_a_slip_in_the_command_is_named(qnnspec, words, message):
    status, _, err = qnnspec(*words.split())
    assert status == 2 and message in err


def test_wildcards_are_expanded_on_windows(qnnspec, tmp_path, monkeypatch):
    (tmp_path / "a.json").touch()
    assert "error: *.json: No such file" in qnnspec("check", "*.json", "--backend", "gpu")[2]
    monkeypatch.setattr(sys, "platform", "win32")
    assert "error: a.json: " in qnnspec("check", "*.json", "--backend", "gpu")[2]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("slip", ["vendor/qnn_tre", "vendr/qnn_tree", "Vendor/QNN_TREES"])
def test_a_mistyped_folder_is_an_error(qnnspec, tmp_path, command, slip):
    (tmp_path / "vendor/qnn_tree").mkdir(parents=True)
    (tmp_path / "vendor/qnn_tree/qnnspec.toml").touch()
    status, _, err = qnnspec(command, "--dir", slip)
    assert status == 2 and f"no such folder; did you mean vendor{os.sep}qnn_tree?" in err
    assert not (tmp_path / slip).exists()


@pytest.mark.parametrize("folder", ["vendor", "vendor/qnn/qnn_ops"])
def test_a_folder_beside_the_tree_is_an_error(qnnspec, tmp_path, folder):
    tree(tmp_path / "vendor/qnn")
    status, _, err = qnnspec(*SHOW, "--dir", folder)
    assert status == 2 and f"did you mean vendor{os.sep}qnn?" in err


def test_the_usual_folder_must_be_there_only_where_it_is_named(qnnspec):
    assert qnnspec("show", "SM8650")[0] == 0
    assert qnnspec("show", "SM8650", "--dir", "generated")[0] == 2
    assert qnnspec("regen", "--check", "--dir", "elsewhere")[0] == 2


def test_settings_in_the_working_folder_are_used(qnnspec, tmp_path):
    tree(tmp_path)
    assert "8123" in qnnspec(*SHOW)[1]
    tree(tmp_path / "other")
    assert "qnnspec.toml in this folder is not used" in qnnspec(*SHOW, "--dir", "other")[2]
    tree(tmp_path / "generated")
    status, _, err = qnnspec(*SHOW)
    assert status == 2 and "give --dir . or --dir generated" in err
