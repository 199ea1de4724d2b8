"""The headers compile cleanly, and hold the pages' tables."""

import os
import subprocess
import sys

import pytest

import qnn_ops
from conftest import ROOT

HEADERS = sorted(path.name for path in qnn_ops.include_dir().glob("*.h"))
STRICT = ["-Wall", "-Wextra", "-Werror", "-pedantic", "-I", qnn_ops.include_dir()]
COMPILERS = {
    "gcc": ["-xc", "-std=c99"],
    "clang": ["-xc", "-std=c99"],
    "g++": ["-xc++", "-std=c++17"],
    "clang++": ["-xc++", "-std=c++17"],
}


@pytest.mark.parametrize("compiler", COMPILERS)
def test_each_header_compiles_alone(program, compiler, tmp_path):
    for header in HEADERS:
        (tmp_path / f"{header}.c").write_text(f'#include "{header}"\n#include "{header}"\n')
    command = [program(compiler), *COMPILERS[compiler], *STRICT, "-fsyntax-only"]
    run = subprocess.run([*command, *tmp_path.glob("*.c")], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")


@pytest.mark.parametrize("compiler", COMPILERS)
def test_two_units_link_and_read_the_tables(program, compiler, tmp_path):
    sdk = os.environ.get("QNN_INCLUDE_DIR")
    includes = "".join(f'#include "{name}"\n' for name in ["QnnOpDef.h"] * bool(sdk) + HEADERS)
    (tmp_path / "count.c").write_text(includes + """
        int count(void) {
          int op, listed = 0;
          for (op = 0; op < QNN_OPS_OP_COUNT; op++)
            listed += qnn_ops_gpu_support((qnn_ops_op)op)->listed == QNN_OPS_SUPPORTED;
          return listed;
        }\n""")
    (tmp_path / "main.c").write_text(includes + """
        #include <stdio.h>
        int count(void);
        int main(void) {
          const qnn_ops_support *cast = qnn_ops_gpu_support(qnn_ops_op_named("Cast"));
          const uint64_t wide = qnn_ops_datatype_bit(QNN_OPS_DATATYPE_INT_64);
          printf("%d %s %d %s %d ", count(), cast->columns[0].name, (cast->rows[1] & wide) != 0,
                 cast->columns[1].name, (cast->rows[2] & wide) != 0);
          printf("%d %d %s ", QNN_OPS_DATATYPE_FLOAT_16, QNN_OPS_PAD_SCHEME_EDGE, QNN_OPS_HTP_AS_OF);
          printf("%d%d", qnn_ops_is_release("v2.39.0.250926"), qnn_ops_is_release("v2.39.01"));
          return qnn_ops_validate_gpu(NULL, NULL) != QNN_OPS_UNKNOWN;
        }\n""")
    command = [
        program(compiler),
        *COMPILERS[compiler],
        *STRICT,
        "-isystem",
        sdk or ROOT / "tests/c/sdk",
    ]
    subprocess.run([*command, *tmp_path.glob("*.c"), "-o", tmp_path / "run"], check=True)
    assert (
        subprocess.check_output([tmp_path / "run"], text=True)
        == "101 in[0] 1 out[0] 0 534 3 2.35.0 10"
    )


@pytest.mark.parametrize(
    ("source", "flags", "complaint"),
    [
        ('#include "qnn_ops_gpu.h"', ["-ffast-math"], "need NaN"),
        (
            '#include "qnn_ops_sdk.h"\nint f(void) { return qnn_ops_explain(0, 0, 0, 0); }',
            [],
            "QnnTypes_h",
        ),
    ],
)
def test_a_build_that_would_be_wrong_stops(program, source, flags, complaint):
    command = [program("cc"), "-xc", "-", "-fsyntax-only", "-I", qnn_ops.include_dir(), *flags]
    run = subprocess.run(command, input=source, capture_output=True, text=True)
    assert run.returncode and complaint in run.stderr


@pytest.mark.parametrize(("minor", "mismatch"), [(7, 0), (4, 1)])
def test_a_mismatch_with_the_sdk_shows(program, minor, mismatch):
    source = (
        f'#include "qnn_ops_versions.h"\n#if QNN_OPS_SDK_MISMATCH != {mismatch}\n#error\n#endif\n'
    )
    version = [f"-DQNN_OPSET_VERSION_{part}" for part in ("MAJOR=2", f"MINOR={minor}", "PATCH=0")]
    command = [program("cc"), "-xc", "-", "-fsyntax-only", "-I", qnn_ops.include_dir(), *version]
    assert subprocess.run(command, input=source, text=True).returncode == 0


def test_cmake_example(program, tmp_path):
    cmake = program("cmake")
    source = ROOT / "examples/cmake"
    subprocess.run(
        [cmake, "-S", source, "-B", tmp_path, f"-DPython3_EXECUTABLE={sys.executable}"], check=True
    )
    subprocess.run([cmake, "--build", tmp_path], check=True)
    output = subprocess.check_output([tmp_path / "explain_softmax"], text=True)
    assert output == "GPU needs axis to be at its default [gpu/Softmax/axis/default]\n"
