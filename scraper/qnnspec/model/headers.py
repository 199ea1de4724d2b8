"""The names and numbers in the SDK's C headers."""

from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from qnnspec.model.ops import Datatype, OpDefinition, Operand
from qnnspec.model.page import Fact, Identifier, Page, Version

Code = Annotated[int, Meta(ge=0, lt=2**31)]


class HeaderOp(Fact, frozen=True):
    name: Identifier
    macro: Datatype  # what follows QNN_OP_
    parameters: tuple[Identifier, ...] = ()
    values: dict[Identifier, dict[Identifier, Code]] = {}  # by parameter


class HeadersPage(Page, frozen=True, tag="headers"):
    ops: tuple[HeaderOp, ...]
    datatypes: dict[Datatype, Code]
    encodings: dict[Datatype, Code]
    chips: dict[Identifier, Code] = {}
    opset: Version | None = None


def new_values(parameter: Operand, named: HeaderOp) -> dict[str, int]:
    """The headers' values that an enumerated parameter lacks. Spellings differ, so numbers tell."""
    return {
        name: value
        for name, value in named.values.get(parameter.name, {}).items()
        if parameter.values
        and name not in parameter.values
        and value not in parameter.values.values()
    }


def widened(op: OpDefinition, named: HeaderOp) -> OpDefinition:
    """The definition with the parameters and enum values that only the headers have."""
    known = (replace(each, values=each.values | new_values(each, named)) for each in op.parameters)
    added = (
        Operand(name, False, backend_specific=True, scalar=bool(values), values=values)
        for name in named.parameters
        if not op.operand(name)
        for values in [named.values.get(name, {})]
    )
    return replace(op, parameters=(*known, *added))
