"""The scheduled workflow's script, with a local remote, a fake `gh` and a fake `regen`."""

import json
import os
import subprocess

import pytest

from conftest import ROOT
from qnnspec.diff.change import Diff
from qnnspec.diff.markdown import markdown_report
from qnnspec.model.ops import SupplementPage
from qnnspec.release.store import encode_page

GH = """#!/bin/sh
case $2 in list) cat "$STATE/open" 2>/dev/null; exit 0;; create) echo 7 >"$STATE/open";; esac
echo "$*" | sed 's/ --body-file [^ ]*//' >>"$STATE/calls"
while [ $# -gt 0 ]; do [ "$1" = --body-file ] && cp "$2" "$STATE/body"; shift; done
"""
REGEN = """#!/bin/sh
for last; do :; done
cp "$2/report.md" "$last" && cp "$2/gpu.json" "$2/manifest.json" generated/qnn_ops/
"""


class Project:
    def __init__(self, root):
        self.root, self.clone = root, root / "clone"
        for name, text in (("gh", GH), ("regen", REGEN)):
            (root / name).write_text(text)
            (root / name).chmod(0o755)
        self.env = os.environ | {
            "PATH": f"{root}{os.pathsep}{os.environ['PATH']}",
            "STATE": str(root),
            "DOCS": str(root),
            "RELEASE": "",
            "QNNSPEC": str(root / "regen"),
            "GIT_CONFIG_GLOBAL": os.devnull,
        }
        (self.clone / "generated/qnn_ops").mkdir(parents=True)
        self.git("init", "--bare", root / "remote")
        self.git("init", "--initial-branch=main")
        self.git("remote", "add", "origin", root / "remote")
        self.publish(self.clone / "generated/qnn_ops", "1.0.0", "2001-01-01")
        self.git("add", ".")
        self.git(
            "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Start"
        )
        self.git("push", "origin", "main")

    def git(self, *arguments):
        run = subprocess.run(["git", *arguments], cwd=self.clone, env=self.env, capture_output=True)
        assert run.returncode == 0, run.stderr
        return run.stdout.decode()

    def publish(self, folder, release, date):
        page = SupplementPage(1, (), id="gpu", published=date)
        (folder / "gpu.json").write_text(encode_page(page))
        (folder / "manifest.json").write_text(
            json.dumps({"release": release, "files": []}, indent=1)
        )

    def track(self, release, date="2001-01-01", guessed=False, tests="true"):
        """Runs the script as on a fresh checkout, and returns its calls of `gh`."""
        self.git("reset", "--hard")
        self.publish(self.root, release, date)
        report = markdown_report(Diff("1.0.0", release, (), {}), {}, guessed)
        (self.root / "report.md").write_text(report)
        (self.root / "calls").write_text("")
        script = ROOT / ".github/scripts/track-release"
        subprocess.run([script], cwd=self.clone, env=self.env | {"TESTS": tests}, check=True)
        return (self.root / "calls").read_text().splitlines()

    def branch(self):
        return self.git("ls-remote", "origin", "qnn-release")

    def body(self):
        return (self.root / "body").read_text()


@pytest.fixture
def project(tmp_path, program):
    program("git")
    return Project(tmp_path)


@pytest.mark.parametrize("date", ["2001-01-01", "2002-02-02"])
def test_no_change_opens_nothing(project, date):
    assert (project.track("1.0.0", date), project.branch()) == ([], "")


def test_one_pull_request_is_opened_and_then_updated(project):
    assert project.track("1.1.0") == ["pr create --head qnn-release --title Track QNN 1.1.0"]
    assert project.body().startswith("**The tests passed.**\n\n# QNN 1.0.0 to 1.1.0")
    first = project.branch()
    project.track("1.1.0")
    assert project.branch() == first != ""
    assert project.track("1.2.0", tests="false")[0] == "pr edit 7 --title Track QNN 1.2.0"
    assert project.body().startswith("**The tests failed.**")
    assert project.branch() != first


def test_a_guessed_number_makes_a_draft(project):
    (call,) = project.track("1.1.0", guessed=True)
    assert call.endswith("(the number is a guess) --draft")
    assert "1.1.0 is a guess" in project.body()
    assert project.track("1.3.0")[-1] == "pr ready 7"


def test_a_failed_regen_pushes_nothing(project):
    project.env["QNNSPEC"] = "false"
    with pytest.raises(subprocess.CalledProcessError):
        project.track("1.1.0")
    assert project.branch() == ""
