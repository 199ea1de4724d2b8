"""The op histories against the pages that they describe."""

from collections.abc import Iterator

from qnnspec.lint.conflict import Conflict, title
from qnnspec.model.history import OpEvent, OpHistoryPage
from qnnspec.model.names import name_key
from qnnspec.model.spec import OpSpec, Spec
from qnnspec.model.versions import version_key


def history_conflicts(spec: Spec) -> Iterator[Conflict]:
    ops = spec.by_key
    for page in spec.pages.values():
        if not isinstance(page, OpHistoryPage):
            continue
        described = page.about
        source = spec.sources.get(described)
        events = [(version.sdk, event) for version in page.versions for event in version.events]
        removed = {name_key(op) for _, e in events if e.kind == "op-removed" for op in e.ops}
        for sdk, event in events:
            item, keys = f"{title(spec, page.id)}, at SDK {sdk},", (event.fingerprint,)
            for name in event.unresolved:
                if name_key(name) not in ops:
                    message = f"{item} has this name in an op's place, but no page has such an op"
                    yield Conflict("unresolved-name", page.id, name, message, keys)
            if source is None or version_key(sdk) > version_key(source):
                continue
            named = [ops[k] for k in map(name_key, event.ops) if k in ops and k not in removed]
            for op, what in _lacking(event, named, described):
                message = f"{item} adds {what}, but {title(spec, described)} does not have it"
                yield Conflict("history", page.id, op.name, message, keys)


def _lacking(event: OpEvent, ops: list[OpSpec], page: str) -> Iterator[tuple[OpSpec, str]]:
    """What an item adds and the page lacks."""
    if event.kind == "op-added":
        for op in ops:
            if not (op.defined if page == "master" else op.backends[page].listed):
                yield op, "the op"
    elif event.kind == "parameter-added" and page == "master":
        # An item on several ops does not say which of them got which parameter.
        for name in event.parameters:
            if not any(op.definition.operand(name) for op in ops):
                yield from ((op, f"the parameter {name}") for op in ops if op.defined)
