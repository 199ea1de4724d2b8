"""Chooses who answers for a model: the real HTP library, or our rules."""

import sys
from importlib.util import find_spec

from qnnspec.inputs.files import Source
from qnnspec.inputs.reading import Reading, Request
from qnnspec.model.errors import InputError, NotLoaded
from qnnspec.model.locations import choose_release, read_manifest, shipped, stored_releases
from qnnspec.model.versions import version_key
from qnnspec.provider.model_file import INSTALL_ORT
from qnnspec.provider.session import installed_wheel


def read_model(source: Source, request: Request) -> Reading:
    need_provider()
    from qnnspec.inputs.onnx.by_backend import read_by_backend
    from qnnspec.inputs.onnx.by_rules import read_by_rules

    wheel, directory = installed_wheel(), request.directory
    release = choose_release(directory, request.release, stored_releases(directory))
    usual = read_manifest(shipped())[0], stored_releases(shipped())[-1]
    ours, theirs = version_key(release)[:2], version_key(wheel.release)[:2]
    # Only a release that the user chose, by --release or by a tree of their own, is an older one.
    older = ours < theirs and (request.release or release not in usual)
    if request.backend != "htp" or older:
        if request.run:
            raise InputError(
                f"{source.name}: --run needs the real backend, and only HTP of release"
                f" {wheel.release} is installed: leave out --backend and --release"
            )
        return read_by_rules(source, request)
    reading = read_by_backend(source, request)
    if ours == theirs:
        return reading
    notice = f"The answers are those of the HTP library of {wheel.release}, not of {release}."
    return reading._replace(notices=(notice, *reading.notices))


def need_provider() -> None:
    if not all(map(find_spec, ("onnx", "onnxruntime", "onnxruntime_qnn"))):
        need = "A verdict on each node needs the ort extra"
        if sys.version_info < (3, 11) or sys.platform == "darwin":
            need += ", with Python 3.11 or later on Linux or Windows"
        raise NotLoaded(f"{need}. {INSTALL_ORT}")
