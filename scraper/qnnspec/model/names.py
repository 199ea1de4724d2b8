"""The names of backends, pages and ops."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from qnnspec.model.errors import InputError, did_you_mean

BACKENDS = ("cpu", "gpu", "htp", "dsp", "hta", "lpai")

IDENTIFIER = r"[A-Za-z][A-Za-z0-9_]{0,99}"


@cache
def _table() -> dict[str, Any]:
    import tomli  # checking a graph does without it

    return tomli.loads((Path(__file__).parent.parent / "data/names.toml").read_text("utf-8"))


def backend_named(text: str, *extra: str) -> str:
    known = (*BACKENDS, *extra)
    if text.lower() not in known:
        hint = did_you_mean(text, known)
        if text.lower() in ("npu", "hexagon", "nsp", "cdsp"):
            hint = "; Qualcomm's NPU is called HTP, so give --backend htp"
        raise InputError(f"{text!r} is not a backend ({', '.join(known)}){hint}")
    return text.lower()


def is_identifier(text: str) -> bool:
    return re.fullmatch(IDENTIFIER, text) is not None


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """Equal for all spellings of one name: `TopK`, `Topk` and `TOP_K`."""
    return name.replace("_", "").replace(" ", "").casefold()


def settled_spellings() -> dict[str, str]:
    """The spelling to keep, by `name_key`, for the ops that the pages spell in several ways."""
    return {name_key(name): name for name in [*_table()["spellings"], *_table()["members"]]}


def aliases() -> dict[str, str]:
    """The op that another name stands for, by that name's `name_key`."""
    return {name_key(alias): op for alias, op in _table()["aliases"].items()}


def member_name(op: str, macro: str = "") -> str:
    """The op's name in enums and macros: the SDK's `macro`, else `POOL_AVG_2D` for `PoolAvg2d`."""
    words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[a-z])(?=\d[dD]$)", "_", op)
    return str(_table()["members"].get(op, macro or re.sub(r"(\d)_D$", r"\1D", words).upper()))


def enum_name(op: str, parameter: str) -> str:
    """The class for a parameter's values: `PadScheme`."""
    return op + "".join(word.capitalize() for word in parameter.split("_"))


def listing(names: Iterable[object], conjunction: str = "and") -> str:
    """`A, B and C`."""
    *others, last = map(str, names)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def in_bytes(size: int) -> str:
    """`24 MiB`, to three or four digits."""
    units = ((1 << 30, "GiB"), (1 << 20, "MiB"), (1 << 10, "KiB"), (1, "bytes"))
    unit, name = next((each for each in units if size >= each[0]), units[-1])
    return f"{size / unit:.4g} {name}"
