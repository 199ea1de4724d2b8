"""Text that reaches generated code stays text."""

import ast
import subprocess

from hypothesis import given
from hypothesis import strategies as st

from qnnspec.cli.common import printable
from qnnspec.emit.escapes import c_literal, python_literal

AWKWARD = "\"'*/ /* {{ </script> ` \\ ??/ \x1b[2J \n é7"


@given(st.text() | st.just(AWKWARD))
def test_python(text):
    assert ast.literal_eval(python_literal({text: (text,)})) == {text: (text,)}


def test_c_in_a_string_and_in_a_comment(program, tmp_path):
    literal = c_literal(AWKWARD)
    source = f"#include <stdio.h>\n/* {literal} */\nint main(void) {{ return fputs({literal}, stdout) < 0; }}\n"
    command = [program("cc"), "-xc", "-std=c99", "-Wall", "-Werror", "-", "-o", tmp_path / "say"]
    subprocess.run(command, input=source, text=True, check=True)
    assert subprocess.check_output([tmp_path / "say"]) == AWKWARD.encode()


def test_terminal():
    assert printable("a\x1b[2J\rb\u202e") == "a\\x1b[2J\\rb\\u202e"
