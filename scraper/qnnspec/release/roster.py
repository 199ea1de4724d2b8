"""Every name that any stored release has: how it is spelt, and which releases may have it."""

from collections.abc import Container, Iterator

from msgspec.structs import replace

from qnnspec.model.datatypes import DATATYPES, EARLY_ENCODINGS, ENCODINGS, Vocabulary
from qnnspec.model.headers import HeaderOp, HeadersPage, new_values, widened
from qnnspec.model.history import OpHistoryPage
from qnnspec.model.layers import LayersPage, SupportedOpsPage
from qnnspec.model.names import member_name, name_key, settled_spellings
from qnnspec.model.ops import MasterPage, OpDefinition, SupplementPage
from qnnspec.model.page import Page
from qnnspec.model.versions import version_key
from qnnspec.release.chips import merged_chips
from qnnspec.release.store import Store

# An op by its `name_key`, then perhaps one of its parameters, then perhaps a value of that.
Key = tuple[str | int, ...]


def op_names(page: Page) -> Iterator[str]:
    """The ops that a page lists, or that its history adds."""
    if isinstance(page, MasterPage | SupplementPage | HeadersPage):
        yield from (op.name for op in page.ops)
    elif isinstance(page, LayersPage | SupportedOpsPage):
        yield from (layer.op for layer in page.layers)
    elif isinstance(page, OpHistoryPage):
        events = (event for version in page.versions for event in version.events)
        yield from (op for event in events if event.kind == "op-added" for op in event.ops)


def _as_named(op: OpDefinition | HeaderOp) -> HeaderOp:
    if isinstance(op, HeaderOp):
        return op
    values = {each.name: each.values for each in op.parameters if each.values}
    return HeaderOp(op.name, "", tuple(each.name for each in op.parameters), values)


def _keys(op: HeaderOp) -> Iterator[Key]:
    key = name_key(op.name)
    yield (key,)
    for parameter in op.parameters:
        yield key, parameter
        yield from ((key, parameter, value) for value in op.values.get(parameter, {}).values())


class Roster:
    """A name that was generated once stays, so that no release breaks an import."""

    def __init__(self, store: Store, only: Container[str] | None = None) -> None:
        """`only` names the pages to go by, where those are enough."""
        self.names: dict[str, str] = {}  # by name_key
        self.members: dict[str, str] = {}  # by name_key
        self.enums: dict[str, dict[str, dict[str, int]]] = {}  # by name_key and parameter
        self._first: dict[Key, tuple[int, ...]] = {}
        # The masters and the headers, oldest first: each one's release, id and names.
        self._whole: list[tuple[tuple[int, ...], str, set[Key]]] = []
        self._headers: dict[str, HeadersPage] = {}
        self._named: dict[str, HeaderOp] = {}  # as the newest headers that have each op give it
        pages = []
        for version in store.versions:
            own = store.own(version, only)
            if isinstance(headers := own.get("headers"), HeadersPage):
                self._headers[version] = headers
                self._named |= {name_key(op.name): op for op in headers.ops}
            for name in sorted(own, key=lambda name: (name != "master", name != "headers")):
                self._add(version_key(version), own[name])
                pages.append(own[name])
        self.names = dict(sorted(self.names.items()))
        self.chips = merged_chips(pages)
        self.vocabulary = Vocabulary(
            _more(DATATYPES, [page.datatypes for page in self._headers.values()]),
            _more(ENCODINGS, [page.encodings for page in self._headers.values()]),
        )

    def _add(self, version: tuple[int, ...], page: Page) -> None:
        settled = settled_spellings()
        for name in op_names(page):
            if (key := name_key(name)) not in self.names:
                self.names[key] = settled.get(key, name)
                macro = self._named[key].macro if key in self._named else ""
                self.members[key] = member_name(self.names[key], macro)
                self._first[key,] = version
        if isinstance(page, MasterPage | HeadersPage):
            ops = [_as_named(op) for op in page.ops]
            keys = {key for op in ops for key in _keys(op)}
            self._whole.append((version, page.id, keys))
            self._first = dict.fromkeys(keys, version) | self._first
            for op in ops:
                for parameter, values in op.values.items():
                    known = self.enums.setdefault(name_key(op.name), {}).setdefault(parameter, {})
                    # The headers spell some values otherwise than the master does.
                    taken = set(known.values()) if isinstance(page, HeadersPage) else ()
                    known |= {name: value for name, value in values.items() if value not in taken}

    def may_have(self, release: str, *key: str | int) -> bool:
        """A name that only later releases show may be older, back to the last list without it."""
        asked = version_key(release)
        if (first := self._first[key]) > asked:
            return all(key in keys for version, _, keys in self._whole if asked <= version < first)
        stands, defined = True, False
        for version, page, keys in self._whole:
            # A master may lag behind the headers, so only one that drops a name counts against it.
            if first <= version <= asked and (page == "headers" or defined or key in keys):
                stands = key in keys
                defined |= stands and page == "master"
        return stands

    def came_after(self, source: str, release: str, op: str) -> bool:
        """Whether a release may have an op that no page as old as `source` names."""
        key = name_key(op)
        old = version_key(source)
        return old < min(self._first[key,], version_key(release)) and self.may_have(release, key)

    def added_since(self, source: str, op: OpDefinition) -> HeaderOp:
        """The parameters and the enum values of a definition that only later releases name."""
        key, old, named = name_key(op.name), version_key(source), _as_named(op)
        added = tuple(name for name in named.parameters if self._first.get((key, name), old) > old)
        values = {
            name: later
            for name, each in named.values.items()
            if name not in added
            and (
                later := {
                    n: v for n, v in each.items() if self._first.get((key, name, v), old) > old
                }
            )
        }
        return replace(named, parameters=added, values=values)

    def from_headers(self, release: str, op: OpDefinition) -> HeaderOp:
        """What the headers add to an op's definition, of the names that a release may have."""
        key = name_key(op.name)
        named = self._named.get(key, HeaderOp(op.name, ""))
        added = tuple(
            name
            for name in named.parameters
            if not op.operand(name) and self.may_have(release, key, name)
        )
        values = {name: named.values[name] for name in added if name in named.values}
        for parameter in op.parameters:
            for name, value in new_values(parameter, named).items():
                if self.may_have(release, key, parameter.name, value):
                    values.setdefault(parameter.name, {})[name] = value
        return replace(named, parameters=added, values=values)

    def completed(self, release: str, op: OpDefinition) -> OpDefinition:
        """A definition with every name that a rule may use in a release."""
        return replace(widened(op, self.from_headers(release, op)), vocabulary=self.vocabulary)

    def encodings_at(self, source: str) -> frozenset[str]:
        """The encodings that a page of this release can speak of."""
        known = [p for v, p in self._headers.items() if version_key(v) <= version_key(source)]
        named = (name for page in known for name in page.encodings)
        return EARLY_ENCODINGS.union(named) & self.vocabulary.encodings.keys()


def _more(usual: dict[str, int], tables: list[dict[str, int]]) -> tuple[tuple[str, int], ...]:
    """What the tables add. A code keeps its first name, and a name its first code."""
    known = dict(usual)
    for table in tables:
        for name, code in table.items():
            if code not in known.values():
                known.setdefault(name, code)
    return tuple(item for item in known.items() if item[0] not in usual)
