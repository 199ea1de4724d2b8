"""One run of LiteRT's Qualcomm plugin, in a child process."""

import json
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from qnnspec.model.errors import InputError
from qnnspec.provider.process import Exit, child
from qnnspec.provider.session import installed_wheel

Command = Literal["apply", "partition", ""]

_SCRIPT = Path(__file__).with_name("litert_child.py")


class Op(msgspec.Struct):
    subgraph: int
    index: int
    op: str  # "CONV_2D"
    name: str  # of its first output, since an op has none
    inputs: list[int]
    outputs: list[int]
    has_float: bool
    custom: bool
    body: int | None = None  # the subgraph that spells out a composite op
    context: tuple[int, int] | None = None  # where a compiled part's binary starts, and its size
    built_for: list[str] | None = None  # a compiled part's maker and chip; empty if it does not say


class Run(NamedTuple):
    ops: list[Op]
    left: list[Op] | None  # those of the compiled model; None where there is none
    log: str  # LiteRT's
    backend_log: str
    failure: str  # that it crashed, or ran out of time


def run(path: Path, command: Command, soc: int, timeout: float) -> Run:
    """With no command, the ops are only listed."""
    job = {"model": str(path.absolute()), "command": command, "soc": soc}
    job["libraries"] = str(installed_wheel().htp.parent)
    with child(_SCRIPT, [json.dumps(job)], timeout) as ended:
        listed, said = ended.folder / "ops.json", ended.folder / "backend.log"
        if not listed.exists():
            cause = _failure(ended, timeout) or "this is not a LiteRT model, or it is cut short"
            raise InputError(f"{path}: {cause}")
        left = None
        if command == "apply" and ended.status == 0:
            left = run(ended.folder / "out.tflite", "", soc, timeout).ops
        return Run(
            msgspec.json.decode(listed.read_bytes(), type=list[Op]),
            left,
            ended.log,
            said.read_bytes().decode(errors="replace") if said.exists() else "",
            _failure(ended, timeout),
        )


def _failure(ended: Exit, timeout: float) -> str:
    if ended.status is None:
        return f"LiteRT was stopped after {timeout:g} s. --timeout gives it longer"
    return f"LiteRT crashed ({ended.death})" if ended.status < 0 else ""
