"""What would work for the nodes of a cause. Nothing is suggested that has not been validated."""

from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from qnnspec.check.causes import Cause
from qnnspec.check.report import Report
from qnnspec.check.retype import Retyping, nearest_retypings, retyped
from qnnspec.model.config import Config
from qnnspec.model.names import BACKENDS
from qnnspec.model.spec import Spec
from qnnspec.release.load import load_spec
from qnnspec.release.store import Store
from qnnspec.validators.choose import open_validators
from qnnspec.validators.memory import from_spec
from qnnspec.validators.package import Validators

if TYPE_CHECKING:
    from qnn_ops import Result

MOST_NODES = 100  # of a cause, on which a suggestion is tried
_MOST_RETYPINGS = 2


class Advice(NamedTuple):
    """Each way out, with the number of the nodes tried that it makes `supported`."""

    tried: int
    retypings: list[tuple[Retyping, int]]
    backends: dict[str, int]
    releases: dict[str, int]


class Adviser:
    """`ops` are those that it will be asked about."""

    def __init__(self, report: Report, directory: Path, ops: Collection[str]) -> None:
        self.release = report.release
        self._report, self._ops = report, ops
        self._store = Store(directory)
        self._spec = load_spec(self._store, report.release, ops)
        self._validators = open_validators(directory, report.release, BACKENDS, ops)

    def sources(self, release: str) -> dict[str, str]:
        return self._store.sources(release)

    def advise(self, cause: Cause) -> Advice:
        configs = [node.config for node in cause.nodes[:MOST_NODES]]
        own = self._report.backend

        def passing(validators: Validators, backend: str) -> int:
            return sum(map(bool, map(self._judge(validators, backend), configs)))

        backends = {name: passing(self._validators, name) for name in BACKENDS if name != own}
        releases = {other.release: passing(other, own) for other in self._other_releases}
        return Advice(
            len(configs),
            list(islice(self._retypings(cause.op, configs), _MOST_RETYPINGS)),
            {name: count for name, count in backends.items() if count},
            {name: count for name, count in releases.items() if count},
        )

    def _judge(self, validators: Validators, backend: str) -> Callable[[Config], "Result"]:
        arch, ignored = self._report.arch, self._report.ignored
        return lambda config: validators.validate(config, backend, arch).ignoring(ignored)

    def _retypings(self, name: str, configs: list[Config]) -> Iterator[tuple[Retyping, int]]:
        op, backend = self._spec.ops[name], self._report.backend
        judge = self._judge(self._validators, backend)
        offered: list[Retyping] = []
        for found in nearest_retypings(configs[0], op.definition, op.backends[backend].rows, judge):
            if not any(earlier.items() <= found.items() for earlier in offered):
                offered.append(found)
                yield found, sum(bool(judge(retyped(config, found))) for config in configs)

    @cached_property
    def _other_releases(self) -> list[Validators]:
        backend = self._report.backend

        def has_any(spec: Spec) -> bool:
            return any(op.backends[backend].listed for op in spec.ops.values())

        others = (version for version in self._store.versions if version != self._report.release)
        specs = (load_spec(self._store, version, self._ops) for version in others)
        return [from_spec(spec, (backend,)) for spec in specs if has_any(spec)]
