"""Snapdragon chips."""

from qnnspec.model.page import Fact, Identifier, Page

FIRST_HTP = 68  # older Hexagons have the DSP backend in its place


class Chip(Fact, frozen=True):
    model: Identifier  # SM8650
    number: int  # the SDK's number for it, 57
    arch: int | None = None  # its Hexagon architecture, 75
    names: tuple[str, ...] = ()  # what it is sold as, without the brand: "8 Gen 3"
    has_float: bool | None = None  # on its HTP; None where that was never measured
    vtcm_mb: int | None = None  # the HTP's own memory
    float_source: str = ""  # who saw `has_float` on devices, where the library on a PC differs


class ChipsPage(Page, frozen=True, tag="chips"):
    chips: tuple[Chip, ...]  # several models may share a number


class MeasuredChip(Fact, frozen=True):
    """What the HTP library answered for one of the SDK's numbers."""

    number: int
    has_float: bool
    arch: int | None = None  # None where the chip has no Hexagon that the library knows
    vtcm_mb: int | None = None


class MeasuredChipsPage(Page, frozen=True, tag="measured-chips"):
    chips: tuple[MeasuredChip, ...]  # every number that the library starts for
