"""Reads the model and the samples, searches, and writes the result."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
import onnx_ir as ir

from qnnspec.check.run import on_chip
from qnnspec.fix.applying import Draft, Rewriter
from qnnspec.fix.assumptions import parse_assumptions
from qnnspec.fix.drafts import Drafts, draft_file, opened
from qnnspec.fix.hiding import padded_samples
from qnnspec.fix.original import Original, read_original
from qnnspec.fix.output import refuse_destination, write_model
from qnnspec.fix.proof import Prover
from qnnspec.fix.quantizing import ACTIVATIONS, Quantizer
from qnnspec.fix.report import FixReport
from qnnspec.fix.reporting import reported
from qnnspec.fix.search import Candidate, Search
from qnnspec.fix.standing import ask
from qnnspec.inputs.onnx.lowering import target_for
from qnnspec.inputs.onnx.model import Model
from qnnspec.inputs.reading import Request
from qnnspec.model.errors import InputError
from qnnspec.provider.compare import flat
from qnnspec.provider.editing import unquantized
from qnnspec.provider.graph import Graph
from qnnspec.provider.options import provider_options
from qnnspec.provider.samples import read_samples, seeded_samples
from qnnspec.provider.session import Failed

_Path = str | os.PathLike[str]
_SEEDED = 2


def fix_model(
    path: _Path,
    output: _Path,
    *,
    soc: int | str,
    inputs: Sequence[_Path] | _Path = (),
    shapes: Sequence[str] = (),
    quantize: str | None = None,
    assume: Sequence[str] = (),
    options: Sequence[str] = (),
    libraries: Sequence[str] = (),
    timeout: float = 600,
    directory: _Path = "generated",
    progress: Callable[[str], None] = lambda _: None,
) -> FixReport:
    """Does what `qnnspec fix` does. `shapes`, `assume` and `options` hold words as its options take
    them, and `timeout` is for each step. Bad input raises InputError, and a file that cannot be
    opened or written raises OSError. Then nothing is written."""
    path, output = Path(path), Path(output)
    files = [Path(each) for each in ([inputs] if isinstance(inputs, str | os.PathLike) else inputs)]
    allowed = parse_assumptions([assume] if isinstance(assume, str) else assume)
    if quantize is not None and quantize not in ACTIVATIONS:
        raise InputError(f"--quantize {quantize}: give {' or '.join(ACTIVATIONS)}")
    if quantize and not files:
        raise InputError(
            "--quantize needs --inputs: each tensor's range comes from running the model on typical"
            " samples, and made-up ones would give wrong ranges"
        )
    request = Request("htp", directory=Path(directory), timeout=timeout, progress=progress)
    request = on_chip(request._replace(provider_options=options, libraries=libraries), None, soc)
    refuse_destination(output, [path])
    with TemporaryDirectory(prefix="qnnspec-") as folder:
        drafts = Drafts(Path(folder).resolve())
        progress("Reading the model")
        original = read_original(path, [shapes] if isinstance(shapes, str) else shapes, drafts)
        refuse_destination(output, original.weights)
        if quantize and original.quantized:
            raise InputError(f"{path}: it is quantized already. Give --quantize the float model")
        try:
            search = _search(original, drafts, request, files, allowed, quantize)
            progress("Asking the HTP library")
            start = Candidate(
                Draft(original.path, original.steps), original.path, ask(original.path, request)
            )
            best = search.improve(start)
        except (Failed, InputError) as error:
            text = str(error).replace(f"{original.path}: ", "").removeprefix(f"{path}: ")
            raise InputError(f"{path}: {text}") from None
        report = reported(path, output, original, search, best, bool(files))
        progress("Writing the model")
        assumed = " ".join(each.assume for each in report.assumed)
        notes = {"assumes": assumed} if assumed else {}
        write_model(original.dressed(ir.load(best.file)), output, bool(original.weights), notes)
    return report


def _search(
    original: Original,
    drafts: Drafts,
    request: Request,
    files: Sequence[Path],
    allowed: dict[str, int | None],
    scheme: str | None,
) -> Search:
    file = draft_file(original.path)
    samples = read_samples(files, file) if files else seeded_samples(file, _SEEDED)
    options = provider_options(request.provider_options)
    target = target_for(Model(original.path), "htp", request.soc, options, request.libraries)
    prover = Prover(drafts, samples, target, request.timeout)
    request.progress("Running the model on the CPU")
    if scheme:
        padded, masks = padded_samples(original.path, samples, prover)
        if padded:
            samples = [*samples, *padded]
            prover.add_padded(padded[0], masks)
    try:
        prover.right = prover.on_cpu(_reference(original, drafts))
    except Failed as error:
        which = "--inputs" if files else "made-up inputs (--inputs takes real ones)"
        raise Failed(
            f"it does not run on the CPU with {which}, so no fix can be proved: {error}"
        ) from None
    if not any(_holds_a_number(each) for sample in prover.right for each in sample.values()):
        raise Failed(
            "its outputs on the CPU hold no number, so no fix can be proved: give other --inputs"
        )
    quantizer = Quantizer(drafts, scheme, samples, request.timeout) if scheme else None
    rewriter = Rewriter(drafts, prover, allowed, scheme is not None, request.progress)
    return Search(rewriter, request, quantizer)


def _holds_a_number(output: object) -> bool:
    values = flat(output)
    return values.dtype.kind != "f" or bool(numpy.isfinite(values).any())


def _reference(original: Original, drafts: Drafts) -> Path:
    """A range that ruins a quantized model's numbers does so on the CPU too."""
    if not original.quantized:
        return original.path
    return drafts.save(opened(unquantized(Graph(draft_file(original.path)))))
