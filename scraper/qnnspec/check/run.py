"""Reads a file and judges its nodes."""

import os
from collections.abc import Collection
from pathlib import Path

from qnnspec.check.dialect import in_dialect
from qnnspec.check.judging import Judge
from qnnspec.check.reconciling import Reconciler
from qnnspec.check.report import Report
from qnnspec.inputs.files import Source
from qnnspec.inputs.readers import GRAPH, TFLITE, Reader
from qnnspec.inputs.reading import Reading, Request
from qnnspec.model.errors import InputError
from qnnspec.model.locations import releases_around, stored_releases
from qnnspec.model.names import BACKENDS, backend_named
from qnnspec.model.versions import version_key
from qnnspec.runtime._chips import Chips
from qnnspec.validators.choose import known_chips, open_validators

_BETWEEN = "SDK {} lies between releases {} and {}. A node on which they differ is unknown."
_ASSUMED = "No chip was named, so HTP is judged for {}. Name yours with --soc."


def check_graph(
    path: str | os.PathLike[str],
    backend: str,
    *,
    release: str | None = None,
    arch: int | str | None = None,
    soc: int | str | None = None,
    ignore: Collection[str] = (),
    directory: str | os.PathLike[str] = "generated",
    suggest: bool = False,
) -> Report:
    """Checks every node of a graph file on one backend, as `qnnspec check` does.

    `arch` is the Hexagon architecture, 75 or "v75", `soc` a chip such as "SM8650", and `ignore`
    holds rule ids. `suggest` fills in the nodes' `suggestions`, which takes longer. Bad input
    raises InputError, and a file that cannot be opened raises OSError.
    """
    folder, rules = Path(directory), [ignore] if isinstance(ignore, str) else ignore
    request = Request(backend_named(backend), release, ignore=rules, directory=folder)
    (report,) = check_source(Source(Path(path)), GRAPH, on_chip(request, arch, soc))
    if suggest:
        from qnnspec.check.advice import with_suggestions

        return with_suggestions(report, folder)
    return report


def target(
    arch: int | str | None, soc: int | str | None, directory: Path
) -> tuple[int | None, int | None]:
    """The architecture and the chip's number. The tree's own release knows the chips."""
    if arch is None and soc is None:
        return None, None
    usual = {str(number): number for number in Chips(()).archs}
    if soc is None and (number := usual.get(str(arch).lower().removeprefix("v"))):
        return number, None
    return open_validators(directory, None, (), ()).target(arch, soc)


def on_chip(request: Request, arch: int | str | None, soc: int | str | None) -> Request:
    """The request, for the chip or the architecture as the user typed it."""
    arch_number, soc_number = target(arch, soc, request.directory)
    request = request._replace(arch=arch_number, soc=soc_number)
    if soc is None:
        return request
    chips = known_chips(request.directory)
    name = chips.target(arch, soc).name
    if str(soc).strip().isdigit() and soc_number in chips.archs and soc_number != arch_number:
        request.progress(f"--soc {soc} is {name}, by its number. It is not Hexagon v{soc_number}.")
    return request._replace(chip=name)


def check_source(source: Source, reader: Reader, request: Request) -> list[Report]:
    """A report for the request's backend, or one for each backend where that is `all`."""
    if request.backend is None and not reader.shows_backend:
        if request.arch is None and request.soc is None:
            other = "" if reader is TFLITE else ", or --backend gpu"
            raise InputError(
                f"{source.name}: say what to check it on, such as --soc SM8650 for that chip's NPU"
                + other
            )
        request = request._replace(backend="htp")
    if request.backend == "all" and reader.per_backend:
        requests = (request._replace(backend=backend) for backend in BACKENDS)
        return [report for each in requests for report in check_source(source, reader, each)]
    reading = reader.read(source, request)
    if not (reading.entries or reading.headline or reading.problems or reading.unchecked):
        raise InputError(f"{source.name}: it has no nodes, so there is nothing to check")
    if request.run and reader.is_model and not reader.is_open:
        unrun = "its numbers: --run takes an ONNX model that is not compiled yet"
        reading = reading._replace(unchecked=(*reading.unchecked, unrun))
    backend = reading.backend or request.backend or ""
    backends = BACKENDS if backend == "all" else (backend,)
    ops = {node.config.op for entry in reading.entries for node in entry.lowered}
    if reading.release and reading.entries and not request.release:
        release, notice = _own_release(reading.release, request.directory)
        request = request._replace(release=release)
        reading = reading._replace(notices=(*reading.notices, notice))
    validators = open_validators(request.directory, request.release, backends, ops)
    chips = known_chips(request.directory) if reading.soc else validators.chips
    if reading.soc and (chip := chips.find(reading.soc)) and chip.number != request.soc:
        name = chips.target(None, reading.soc).name
        request = request._replace(arch=chip.arch, soc=chip.number, chip=name)
    request = request._replace(arch=request.arch or reading.arch)
    later = None
    if ops and (following := _next_release(request)):
        later = open_validators(request.directory, following, backends, ops)
        notice = _BETWEEN.format(request.release, validators.release, following)
        reading = reading._replace(notices=(*reading.notices, notice))
    reconcilers = (
        Reconciler(Judge(validators, each, request), Judge(later, each, request) if later else None)
        for each in backends
    )
    return [_report(each, reading, source.name, reader) for each in reconcilers]


def _own_release(sdk: str, directory: Path) -> tuple[str, str]:
    """The release for the SDK that a file shows, and the words that say so."""
    oldest = stored_releases(directory)[0]
    if version_key(sdk)[:2] < version_key(oldest)[:2]:
        return oldest, f"No release so old is stored, so the rules are those of {oldest}."
    release = max(sdk, oldest, key=version_key)
    return release, "The rules are those for that SDK; --release chooses others."


def _next_release(request: Request) -> str | None:
    """The stored one after the user's SDK, where that is not stored itself."""
    if not request.release:
        return None
    return releases_around(request.release, stored_releases(request.directory))[1]


def _report(reconciler: Reconciler, reading: Reading, file: str, reader: Reader) -> Report:
    judge = reconciler.judge
    validators, backend, request = judge.validators, judge.backend, judge.request
    nodes = tuple(map(reconciler.report, reading.entries))
    blamed = {problem.node for problem in reading.problems}
    if reading.numbers and reading.numbers.first:
        blamed.add(reading.numbers.first.node)
    if blamed:
        # The backend took such a node, but our rules were right to refuse it.
        nodes = tuple(n._replace(disagreement=None) if n.name in blamed else n for n in nodes)
    if reading.dialect:
        nodes = tuple(in_dialect(node, reading.dialect) for node in nodes)
    pages = ("master", backend, f"{backend}-measured")
    chip = validators.chips.target(request.arch, request.soc)
    assumed = chip.assumed and backend == "htp" and any(node.judged for node in nodes)
    return Report(
        validators.release,
        backend,
        request.arch,
        {page: validators.sources[page] for page in pages if page in validators.sources},
        nodes,
        reconciler.ignored,
        soc=request.soc,
        chip=(request.chip or chip.name) if request.soc else None,
        assumed=chip.name if assumed else None,
        float_source=chip.float_source,
        file=file,
        kind=reader.kind,
        is_open=reader.is_open,
        notices=(*reading.notices, _ASSUMED.format(chip.name)) if assumed else reading.notices,
        model=reading.model,
        ops=reading.ops,
        problems=reading.problems,
        changed=reading.changed,
        unchecked=reading.unchecked,
        headline=reading.headline,
        facts=reading.facts,
        numbers=reading.numbers,
        dialect=reading.dialect,
    )
