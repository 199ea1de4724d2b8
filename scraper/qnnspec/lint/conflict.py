"""A place where the pages contradict each other or themselves, and words for its message."""

from typing import NamedTuple

from qnnspec.model.names import BACKENDS
from qnnspec.model.spec import Spec

_TITLES = {
    "master": "the master definition",
    "layers": "the layer table",
    "supported-ops": "Supported Operations",
    "op-history": "the op history",
    **{backend: f"the {backend.upper()} supplement" for backend in BACKENDS},
    **{f"{backend}-op-history": f"the {backend.upper()} op history" for backend in BACKENDS},
}


class Conflict(NamedTuple):
    kind: str
    page: str  # the supplement that it concerns, where there is one
    op: str
    message: str
    fingerprints: tuple[str, ...] = ()


def title(spec: Spec, page: str) -> str:
    """A page's name. An inherited one shows its age, which may be all that is wrong with it."""
    source = spec.inherited.get(page)
    return _TITLES.get(page, page) + (f" (as of {source})" if source else "")
