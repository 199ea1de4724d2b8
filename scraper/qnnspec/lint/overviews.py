"""The overview tables against the supplements and the master definition."""

from collections.abc import Iterator

from qnnspec.lint.conflict import Conflict, title
from qnnspec.model.layers import LayersPage, SupportedOpsPage
from qnnspec.model.names import BACKENDS, name_key
from qnnspec.model.ops import ALL
from qnnspec.model.spec import OpSpec, Spec


def overview_conflicts(spec: Spec) -> Iterator[Conflict]:
    ops = spec.by_key
    labels = {
        backend: {label for op in ops.values() for label in op.backends[backend].configurations}
        for backend in BACKENDS
    }
    for page in spec.pages.values():
        if not isinstance(page, LayersPage | SupportedOpsPage):
            continue
        for layer in page.layers:
            op = ops[name_key(layer.op)]
            if "master" in spec.pages and not op.defined:
                message = f"{title(spec, page.id)} lists it, but {title(spec, 'master')} does not"
                yield Conflict("undefined-op", page.id, op.name, message)
            # SNPE's AIP runtime spans two backends, so no supplement speaks for it.
            for backend in BACKENDS:
                marks = {
                    column.partition("_")[2]: column in layer.supported
                    for column in page.columns
                    if column.partition("_")[0].lower() == backend
                }
                for column, yes, fact in _differences(op, backend, marks, labels[backend]):
                    message = (
                        f"{title(spec, page.id)} says {'YES' if yes else 'NO'} for {column},"
                        f" but {title(spec, backend)} {fact}"
                    )
                    kind = "layer-table" if isinstance(page, LayersPage) else "supported-ops"
                    yield Conflict(kind, backend, op.name, message)


def _differences(
    op: OpSpec, backend: str, marks: dict[str, bool], labels: set[str]
) -> Iterator[tuple[str, bool, str]]:
    """Each column that the supplement contradicts, its mark, and what the supplement says.

    `marks` go by precision, and `labels` are those that the supplement uses for any op.
    """
    support = op.backends[backend]
    if not marks or support.listed is None:
        return
    if any(marks.values()) != support.listed:
        fact = "lists the op" if support.listed else "does not list the op"
        yield backend.upper(), not support.listed, fact
    elif support.rows and ALL not in support.configurations:
        for label, yes in marks.items():
            if label in labels and yes != (label in support.configurations):
                fact = f"has {'no datatype row' if yes else 'datatype rows'} for {label}"
                yield f"{backend.upper()} {label}", yes, fact
