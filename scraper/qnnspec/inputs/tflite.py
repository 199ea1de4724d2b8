"""Reads a .tflite: LiteRT's own plugin lowers it, and the real HTP library answers for each op."""

import re
from collections.abc import Iterator
from importlib.metadata import version
from typing import NamedTuple

from qnnspec.inputs.contexts import Place, read_places
from qnnspec.inputs.described import need
from qnnspec.inputs.files import Source
from qnnspec.inputs.log import findings
from qnnspec.inputs.reading import Entry, Outcome, Problem, Reading, Refusal, Request
from qnnspec.model.errors import InputError
from qnnspec.model.names import counted
from qnnspec.model.versions import version_key
from qnnspec.provider import litert
from qnnspec.provider.litert import Op
from qnnspec.provider.session import installed_wheel
from qnnspec.validators.choose import known_chips

_ASSUMED = "SM8650"
_CONVERSIONS = ("QUANTIZE", "DEQUANTIZE")
_REFUSED = re.compile(
    r"LiteRT Op #(?P<index>\d+) '[^']*' \(code=\d+\) is not supported.*?"
    r'Outputs:(?:\s*\[0\] name="(?P<name>[^\n]*)"\s+tensor_idx)?'
    r"|Partitioned subgraph<(?P<subgraph>\d+)>, selected (?P<taken>\d+) ops, from a total of"
    r" (?P<all>\d+) ops\. resulted in (?P<parts>\d+)",
    re.DOTALL,
)
_ERROR = re.compile(r"^ERROR: \[(?:qnn_\w+|model_load)\.cc:\d+\] (\w.*)", re.MULTILINE)
_NO_TRANSLATION = Refusal(
    "litert",
    "no-translation",
    "LiteRT's Qualcomm plugin has no translation of this op, or of this form of it",
    suggestions=("spell it with other ops before you convert the model, or leave it on the CPU",),
)
_UNNAMED = Refusal(
    "litert", "unnamed", "only a compiled model shows whether LiteRT takes it", sure=False
)


class _Partitioning(NamedTuple):
    refused: dict[
        int, Entry | None
    ]  # by place among the ops: what the backend was asked, if it was
    taken: int
    offered: int
    parts: int


def read_compiled(source: Source, request: Request) -> Reading:
    """A model that was compiled ahead of time holds context binaries."""
    ops = _run(source, request, "", 0).ops
    built_for = next((op.built_for for op in ops if op.built_for is not None), None)
    if built_for is None:
        return read_tflite(source, request._replace(backend="htp"))
    places = [Place(source.path, *op.context) for op in ops if op.context]
    way = "Check the .tflite that it was compiled from"
    if built_for and built_for[0].lower() != "qualcomm":
        target = " ".join(built_for)
        raise InputError(
            f"{source.name}: it was compiled for {target}, so QNN cannot run it. {way}"
        )
    if not places:
        raise InputError(
            f"{source.name}: it was compiled for an NPU by an early LiteRT, in a form that we do"
            f" not read. {way}"
        )
    return read_places(source, places, request, {op.op for op in ops if not op.context})


def read_tflite(source: Source, request: Request) -> Reading:
    if request.backend not in ("htp", "all"):
        raise InputError(f"{source.name}: a .tflite is checked on HTP alone; give --soc")
    soc, notices = _chip(request)
    run = _run(source, request, "apply" if request.compile else "partition", soc)
    wheel, found = installed_wheel(), _partitioning(run)
    if not found.offered:
        cause = run.failure or f"LiteRT judges none of its ops: {_last_error(run)}"
        raise InputError(f"{source.name}: {cause}")
    entries, unchecked, headline = list(_entries(run, found)), [], ""
    asked, own = (
        version_key(e.lstrip("vV"))[:2] for e in (request.release or wheel.release, wheel.release)
    )
    answers = f"answers are those of the HTP library of {wheel.release}"
    if asked < own:
        unchecked.append(f"SDK {request.release}: the {answers}, which may take more")
    elif asked > own:
        notices.append(f"The {answers}.")
    if run.left is None and found.taken and found.offered - found.taken > len(found.refused):
        unchecked.append("LiteRT left some ops on the CPU without naming them")
        headline = f"{found.taken:,} of {counted(found.offered, 'node')}"
        entries = [
            each._replace(placement=None, refusals=(_UNNAMED,)) if not each.refusals else each
            for each in entries
        ]
    compiles = None
    problems: tuple[Problem, ...] = ()
    if request.compile and run.failure:
        unchecked.append(run.failure)
    elif request.compile:
        compiles = run.left is not None or not found.taken
        problems = () if compiles else _compile_problems(run)
    if on_devices := tuple(_float_on_devices(run, entries, request)):
        compiles, problems = False, on_devices
    provider = f"ai-edge-litert {version('ai-edge-litert')} with {wheel.name}"
    outcome = Outcome(found.parts, compiles, problems[0].message if problems else "", provider)
    return Reading(
        entries,
        tuple(notices),
        outcome,
        backend="htp",
        soc=None if request.soc else soc,
        problems=problems,
        unchecked=tuple(unchecked),
        headline=headline,
    )


def _float_on_devices(run: litert.Run, entries: list[Entry], request: Request) -> Iterator[Problem]:
    """The library on a PC takes float for some chips whose devices do not."""
    chips = known_chips(request.directory)
    target = chips.target(None, request.soc)
    floats = {_entry(op).name for op in run.ops if op.has_float and op.op not in _CONVERSIONS}
    names = [each.name for each in entries if each.placement == "backend" and each.name in floats]
    if names and target.float_source and target.has_float is False:
        message, _, fix = target.float_message.rpartition(": ")
        yield Problem("compile", message, fix, node=names[0], others=tuple(names[1:]))


def _run(source: Source, request: Request, command: litert.Command, soc: int) -> litert.Run:
    if source.head[4:8] != b"TFL3":
        state = "this is not a LiteRT model" if source.head else "it is empty"
        raise InputError(f"{source.name}: {state}")
    need(source, "litert", "ai_edge_litert", "onnxruntime_qnn")
    return litert.run(source.path, command, soc, request.timeout)


def _chip(request: Request) -> tuple[int, list[str]]:
    if request.soc:
        return request.soc, []
    if request.arch:
        raise InputError("LiteRT compiles for a chip, not for an architecture: give --soc")
    number = known_chips(request.directory).named(_ASSUMED).number
    return number, [f"No chip was named, so {_ASSUMED} is assumed. Name yours with --soc."]


def _partitioning(run: litert.Run) -> _Partitioning:
    """Composite ops are spelt out first, which moves the others, so a name counts before a number."""
    reasons = {each.name: each.refusals for each in findings(run.backend_log).entries}
    named: dict[str, list[int]] = {}
    for place, op in enumerate(run.ops):
        named.setdefault(op.name, []).append(place)
    places = {(op.subgraph, op.index): place for place, op in enumerate(run.ops)}
    refused: dict[int, Entry | None] = {}
    pending, counts, start = [], [0, 0, 0], 0
    for each in _REFUSED.finditer(run.log):
        before, start = run.log[start : each.start()], each.end()
        if each["index"]:
            asked = next((e for e in findings(before).entries if e.name), None)
            if asked:
                asked = asked._replace(refusals=reasons.get(asked.name, asked.refusals))
            pending.append((int(each["index"]), named.get(each["name"], []), asked))
            continue
        subgraph = int(each["subgraph"])
        # The plugin takes a custom op only with an op package, and does not name those that it leaves.
        pending += [(op.index, [], None) for op in run.ops if op.custom and op.subgraph == subgraph]
        for index, alike, asked in pending:
            at = alike[0] if len(alike) == 1 else places.get((subgraph, index))
            if at is not None:
                refused[at] = asked
        pending = []
        own = map(int, each.group("taken", "all", "parts"))
        counts = [total + count for total, count in zip(counts, own, strict=True)]
    return _Partitioning(refused, *counts)


def _entries(run: litert.Run, found: _Partitioning) -> Iterator[Entry]:
    """The compiled model shows best what stayed on the CPU: some ops are left in silence."""
    bodies = {op.body for op in run.ops}
    left = {(op.op, op.name) for op in run.left or ()}
    for place, op in enumerate(run.ops):
        if run.left is None or not op.name:
            stays = place in found.refused or not found.taken
        else:
            stays = (op.op, op.name) in left
        if op.subgraph in bodies and not (stays and place in found.refused):
            continue
        entry = _entry(op)
        if not stays:
            yield entry._replace(placement="backend")
        elif asked := found.refused.get(place):
            refusals = tuple(map(_of_a_model, asked.refusals))
            yield entry._replace(placement="cpu", lowered=asked.lowered, refusals=refusals)
        else:
            yield entry._replace(placement="cpu", refusals=(_NO_TRANSLATION,))


def _of_a_model(refusal: Refusal) -> Refusal:
    """A log's advice asks for more of the log, or doubts its chip. Here both are known."""
    return refusal._replace(kind="", suggestions=()) if refusal.kind in ("", "soc") else refusal


def _entry(op: Op) -> Entry:
    inputs, outputs = (
        [f"{op.subgraph}:{each}" for each in side if each >= 0] for side in (op.inputs, op.outputs)
    )
    return Entry(op.name or f"#{op.index}", op.op, inputs=inputs, outputs=outputs)


def _compile_problems(run: litert.Run) -> tuple[Problem, ...]:
    found = findings(f"{run.backend_log}\n{run.log}").problems
    if found:
        return tuple(each._replace(line=None) for each in found)
    fix = "cut the model in two to find the op, or try a newer LiteRT"
    return (Problem("compile", f"LiteRT did not compile it: {_last_error(run)}", fix),)


def _last_error(run: litert.Run) -> str:
    errors: list[str] = _ERROR.findall(run.log)
    return errors[-1] if errors else "it gives no reason"
