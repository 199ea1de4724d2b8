"""Every op that any stored release names, and how it is spelt."""

from collections.abc import Iterator

from qnnspec.model.history import OpHistoryPage
from qnnspec.model.layers import LayersPage, SupportedOpsPage
from qnnspec.model.names import name_key, settled_spellings
from qnnspec.model.ops import MasterPage, SupplementPage
from qnnspec.model.page import Page
from qnnspec.release.store import Store


def op_names(page: Page) -> Iterator[str]:
    """The ops that a page lists, or that its history adds."""
    if isinstance(page, MasterPage | SupplementPage):
        yield from (op.name for op in page.ops)
    elif isinstance(page, LayersPage | SupportedOpsPage):
        yield from (layer.op for layer in page.layers)
    elif isinstance(page, OpHistoryPage) and page.id == "op-history":
        events = (event for version in page.versions for event in version.events)
        yield from (op for event in events if event.kind == "op-added" for op in event.ops)


class Roster:
    """A name that was generated once stays, so that no release breaks an import."""

    def __init__(self, store: Store) -> None:
        self.names: dict[str, str] = {}  # by name_key
        self.enums: dict[str, dict[str, dict[str, int]]] = {}  # by name_key and parameter
        settled = settled_spellings()
        for version in store.versions:
            for page in sorted(store.own(version).values(), key=lambda page: page.id != "master"):
                for name in op_names(page):
                    self.names.setdefault(name_key(name), settled.get(name_key(name), name))
                for op in page.ops if isinstance(page, MasterPage) else ():
                    enums = self.enums.setdefault(name_key(op.name), {})
                    for parameter in op.parameters:
                        if parameter.values:
                            enums.setdefault(parameter.name, {}).update(parameter.values)
        self.names = dict(sorted(self.names.items()))
