"""What every stored page has."""

from typing import Annotated, ClassVar

from msgspec import Meta, Struct

from qnnspec.model.names import IDENTIFIER

FORMAT = 3  # the newest that any kind of page has

# Stored names reach generated code, so their form is checked when a page is opened too.
Identifier = Annotated[str, Meta(pattern=rf"\A{IDENTIFIER}\Z")]
Version = Annotated[str, Meta(pattern=r"\A[0-9]{1,4}(\.[0-9]{1,4}){0,2}\Z")]


class Fact(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The base of everything that is stored."""


class Page(Fact, frozen=True, kw_only=True, tag_field="kind"):
    format: ClassVar[int] = 2  # in which this kind was last changed

    id: str
    published: str | None = None  # an ISO date; only the Markdown export has one
