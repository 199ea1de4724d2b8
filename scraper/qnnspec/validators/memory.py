"""Renders a release's validators from the templates, and imports them without writing a file."""

import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

from qnnspec.emit.environment import environment
from qnnspec.emit.python import validator_sources
from qnnspec.model.names import BACKENDS
from qnnspec.model.spec import Spec
from qnnspec.validators.package import Validators, fresh_name


class _Rendered(MetaPathFinder, Loader):
    def __init__(self) -> None:
        self.sources: dict[str, str] = {}  # by path, under the package's name

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for ending in (".py", "/__init__.py"):
            if (origin := name.replace(".", "/") + ending) in self.sources:
                return ModuleSpec(name, self, origin=origin, is_package=ending != ".py")
        return None

    def exec_module(self, module: ModuleType) -> None:
        origin = module.__spec__ and module.__spec__.origin
        exec(compile(self.sources[origin or ""], f"<{origin}>", "exec"), module.__dict__)


_rendered = _Rendered()
sys.meta_path.insert(0, _rendered)


def from_spec(spec: Spec, backends: tuple[str, ...] = BACKENDS) -> Validators:
    name = fresh_name()
    sources = validator_sources(environment(), spec, backends)
    _rendered.sources |= {f"{name}/{path}": source for path, source in sources.items()}
    found = _rendered.find_spec(name, None)
    assert found
    return Validators(found)
