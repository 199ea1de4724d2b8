"""Scrapes two sample releases into a scratch folder, uses the generated package, and reports."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

SAMPLES = Path(__file__).parent

USE = """
from qnn_ops import RELEASE, Backend, DataType, Op, Tensor, validate

x = Tensor(DataType.FLOAT_16, (1, 8, 8, 3))
result = validate(Op.SOFTMAX, Backend.GPU, inputs=[x], outputs=[x])
print(f"{RELEASE}: {result.verdict}", *result.findings, sep="\\n  ")
"""


def run(title: str, scratch: str, *arguments: str) -> None:
    print(f"\n== {title}", flush=True)
    # With the scratch folder first on the path, `import qnn_ops` finds the new package.
    subprocess.run(
        [sys.executable, *arguments], env=os.environ | {"PYTHONPATH": scratch}, check=True
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.md")
        for release in ("0.1.0", "0.2.0"):
            regen = ["regen", str(SAMPLES / release), "--release", release, "--dir", scratch]
            title = f"qnnspec regen examples/{release}"
            run(title, scratch, "-m", "qnnspec", *regen, "--report", str(report))
            run("A Softmax of rank 4 on the GPU", scratch, "-c", USE)
        print(f"\n== The report, as a pull request would show it\n{report.read_text('utf-8')}")


if __name__ == "__main__":
    main()
