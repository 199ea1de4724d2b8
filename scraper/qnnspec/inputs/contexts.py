"""Reads context binaries, alone or inside another file: what they were built for, and where they load."""

import json
import re
import struct
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from qnnspec.inputs.described import described
from qnnspec.inputs.files import Source
from qnnspec.inputs.reading import Problem, Reading, Request
from qnnspec.model.errors import InputError
from qnnspec.model.names import in_bytes
from qnnspec.model.versions import version_key
from qnnspec.native.system import BinaryInfo
from qnnspec.runtime._chips import Chip, Chips
from qnnspec.validators.choose import known_chips

# ExecuTorch puts a mark, a signature and the size before each binary, and now pads them.
_IN_PROGRAM = re.compile(rb"\xcd\xab\x78\x56.{8}(.{8})(?:\0{236})?(?=\0\0\0\x02)", re.DOTALL)
_BACKENDS = {3: "cpu", 4: "gpu", 5: "dsp", 6: "htp", 7: "hta"}
_LARGEST_TRIED = 2**30  # loading one takes about its size in memory
_TOO_NEW, _DOES_NOT_FIT = 5000, 5005


class Place(NamedTuple):
    file: Path
    start: int
    size: int


def read_binary(source: Source, request: Request) -> Reading:
    return read_places(source, [Place(source.path, 0, source.path.stat().st_size)], request)


def read_program(source: Source, request: Request) -> Reading:
    """ExecuTorch's .pte."""
    if source.head[4:6] != b"ET":
        raise InputError(f"{source.name}: this is not an ExecuTorch program")
    with source.mapped() as data:
        places = [
            Place(source.path, each.end(), struct.unpack("<Q", each[1])[0])
            for each in _IN_PROGRAM.finditer(data)
        ]
    if not places:
        raise InputError(
            f"{source.name}: this program has no QNN context binary that we can find: none of it"
            " was given to QNN, or an early ExecuTorch wrote it. Give the log of its export"
        )
    left = "A program does not show which nodes QNN refused; the log of its export does."
    reading = read_places(source, places, request)
    return reading._replace(notices=(*reading.notices, left))


def read_model(source: Source, request: Request) -> Reading:
    """An ONNX model that ONNX Runtime compiled ahead of time."""
    from qnnspec.provider.model_file import read_proto

    nodes, places = read_proto(source.path).graph.node, []
    for node in nodes:
        given = {each.name: each.s or each.i for each in node.attribute}
        if node.op_type != "EPContext" or not given.get("main_context", 1):
            continue
        if b"qnn" not in (maker := given.get("source") or b"QNN").lower():
            raise InputError(f"{source.name}: it was compiled for {maker.decode()!r}, not for QNN")
        context = given.get("ep_cache_context") or b""
        if given.get("embed_mode", 1):
            with source.mapped() as data:
                places.append(Place(source.path, data.find(context), len(context)))
        else:
            places.append(_beside(source, context.decode(errors="replace")))
    if not places:
        raise InputError(f"{source.name}: its context binary is in another model; check that one")
    own = ("EPContext", "QuantizeLinear", "DequantizeLinear")
    others = {node.op_type for node in nodes if node.op_type not in own}
    return read_places(source, places, request, others)


def _beside(source: Source, name: str) -> Place:
    file = source.path.parent / name
    if Path(name).is_absolute() or ".." in Path(name).parts or not file.is_file():
        raise InputError(f"{source.name}: its context binary is in {name}, which is not beside it")
    Source(file).refuse_stand_in()
    return Place(file, 0, file.stat().st_size)


def read_places(
    source: Source, places: Sequence[Place], request: Request, others: Collection[str] = ()
) -> Reading:
    """`others` are the ops that the file has beside its binaries."""
    places = list(dict.fromkeys(places))
    if any(not size or start + size > file.stat().st_size for file, start, size in places):
        raise InputError(f"{source.name}: its context binary is empty or cut short")
    told = described(source, "context", _subject(places), request.timeout)
    found = [BinaryInfo(*each) for each in told]
    chips = known_chips(request.directory)
    fit = _Fit(request, chips)
    for info in found:
        fit.judge(info)
    built = dict.fromkeys(_built_for(each, chips) for each in found)
    if not fit.problems:
        for_htp = [place for place, info in zip(places, found, strict=True) if info.arch]
        tried = [each for each in for_htp if each.size <= _LARGEST_TRIED]
        fit.unchecked += _doubts(source, tried, request.timeout)
        if tried != for_htp:
            built[f"A binary over {in_bytes(_LARGEST_TRIED)} is not tried for damage."] = None
    own = _BACKENDS.get(found[0].backend, "htp")
    what = f"{len(found)} context binaries" if found[1:] else "1 context binary"
    outside = (
        f"the ops outside its context binaries ({', '.join(sorted(others))}), which QNN most likely"
        " refused; check the model that it was compiled from"
    )
    return Reading(
        (),
        (*built, *fit.remarks(found)),
        backend=own if request.backend in (None, "all") else request.backend,
        problems=tuple(dict.fromkeys(fit.problems)),
        unchecked=(*dict.fromkeys(fit.unchecked), *([outside] if others else [])),
        headline=what + fit.word,
        facts={"contexts": [_facts(each, chips) for each in found]},
    )


def _subject(places: Sequence[Place]) -> str:
    return json.dumps([(str(file.absolute()), *rest) for file, *rest in places])


def _doubts(source: Source, places: Sequence[Place], timeout: float) -> list[str]:
    """A binary may be damaged behind a description that is whole. But the library on a PC does not
    have all that a device has, so its refusal is no proof."""
    try:
        code = described(source, "load", _subject(places), timeout) if places else 0
    except InputError:
        outcome = "crashed or hung on it"
    else:
        if not code:
            return []
        outcome = f"does not load it (error {code})"
    return [
        f"its contents: the HTP library here {outcome}. It is damaged, or needs an op package or a"
        " newer SDK; copy or download it again"
    ]


def _sdk(info: BinaryInfo) -> str | None:
    named = re.search(r"\d+\.\d+\.\d+", info.build)
    return named[0] if named else None


def _facts(info: BinaryInfo, chips: Chips) -> dict[str, object]:
    chip = chips.by_number.get(info.soc or 0)
    return {
        "sdk": _sdk(info),
        "soc": info.soc or None,
        "chip": chip.model if chip else None,
        "arch": info.arch,
        "vtcm_mb": info.vtcm_mb,
        "graphs": info.graphs,
    }


def _built_for(info: BinaryInfo, chips: Chips) -> str:
    words = f"Built by SDK {_sdk(info) or 'of an unknown release'}"
    if info.arch:
        chip = chips.named(info.soc).model if info.soc else "any chip"
        words += f" for {chip} (Hexagon v{info.arch}, {info.vtcm_mb} MiB of VTCM)"
    return f"{words}."


class _Fit:
    """Whether binaries load with the request's SDK, on its chip."""

    def __init__(self, request: Request, chips: Chips) -> None:
        self.request, self.chips = request, chips
        self.chip: Chip | None = None
        if request.soc:
            self.chip = chips.named(request.soc)._replace(model=request.chip or "")
        elif request.arch:
            self.chip = Chip(f"a v{request.arch} chip", 0, request.arch)
        self.problems: list[Problem] = []
        self.unchecked: list[str] = []

    @property
    def word(self) -> str:
        if self.problems:
            return " that will not load"
        return " that should load" if self.chip and not self.unchecked else ""

    def judge(self, info: BinaryInfo) -> None:
        sdk, release = _sdk(info), self.request.release
        own, asked = _BACKENDS.get(info.backend), self.request.backend
        if own and asked not in (None, "all", own):
            message = f"it was built for {own.upper()}, and not for {str(asked).upper()}"
            self.problems.append(Problem("load", message, "build it again for that backend"))
        if release and not sdk:
            self.unchecked.append("the binary does not say which SDK built it")
        elif release and sdk and version_key(release.lstrip("vV"))[:2] < version_key(sdk)[:2]:
            message = f"it was built by SDK {sdk}, and {release}, which is older, cannot load it"
            fix = f"run it with SDK {sdk} or later, or build it again with {release}"
            self.problems.append(Problem("load", message, fix, _TOO_NEW))
        if self.chip:
            self._on(self.chip, info)

    def _on(self, chip: Chip, info: BinaryInfo) -> None:
        again = f"build it again for {chip.model}"
        own = self.chips.by_number.get(info.soc or 0)
        if not info.arch:
            self.unchecked.append("its chip: only an HTP binary of SDK 2.29 or later tells it")
        elif not chip.arch:
            self.unchecked.append(f"its chip: the architecture of {chip.model} is not known")
        elif info.arch > chip.arch:
            message = f"it was built for Hexagon v{info.arch}, and {chip.model} has v{chip.arch}"
            self.problems.append(Problem("load", message, again, _DOES_NOT_FIT))
        elif info.soc == chip.number and chip.number and not chip.vtcm_mb:
            return
        elif not chip.vtcm_mb:
            self.unchecked.append(f"its VTCM: how much {chip.model} has is not known")
        elif (info.vtcm_mb or 0) > chip.vtcm_mb:
            message = f"it asks for {info.vtcm_mb} MiB of VTCM, and {chip.model} has {chip.vtcm_mb}"
            self.problems.append(Problem("load", message, again, _DOES_NOT_FIT))
        elif not chip.has_float and (own.has_float is not False if own else True):
            self.unchecked.append(
                f"its datatypes: it may compute in float, which {chip.model} is not known to have"
            )

    def remarks(self, found: Sequence[BinaryInfo]) -> Iterator[str]:
        sdks = sorted(filter(None, map(_sdk, found)), key=version_key)
        if sdks and not self.request.release:
            yield f"It needs SDK {sdks[-1]} or later on the device. Name yours with --release."
        if not self.chip:
            yield "No chip was named, so whether it fits yours was not judged. Name it with --soc."
        elif not self.problems and any(0 < (e.arch or 0) < (self.chip.arch or 0) for e in found):
            yield (
                "It was built for an older architecture. The SDK allows that by default, but it may"
                " run slower, and a program that asks for a strict match gets error 5011."
            )
