"""Runs black on generated Python, which takes it about a second for 2,000 lines."""

import re
from functools import lru_cache

import black
from black.mode import Mode, TargetVersion

from qnnspec.emit.environment import LINE_LENGTH

_STYLE = Mode(target_versions={TargetVersion.PY311}, line_length=LINE_LENGTH)
_LONG = re.compile(rf"^(?=.{{{LINE_LENGTH + 1}}})( *)(.*)\n", re.MULTILINE)


def formatted(source: str) -> str:
    """What black makes of a module, without giving it what it would leave as it is.

    That is a table after `# fmt: off`, and the validators' short lines: they have one statement
    or row each, in black's style. `make lint` holds the whole result to black.
    """
    rest = re.search(r"(?<=\n)\n(?:\n@(?:validator|Definition)\(|(# fmt: off))", source)
    if not rest:
        return _black(source)
    tail = source[rest.start() :]
    return _black(source[: rest.start()]) + (tail if rest[1] else _LONG.sub(_wrapped, tail))


def _black(source: str) -> str:
    return black.format_str(source, mode=_STYLE)


def _wrapped(match: re.Match[str]) -> str:
    return _statement(len(match[1]) // 4, match[2])


@lru_cache(maxsize=4096)
def _statement(depth: int, line: str) -> str:
    """One line, formatted among just enough code to put it at its depth."""
    *outer, indent = ("    " * level for level in range(depth + 1))
    if line.endswith(","):  # a row of a table
        above = "".join(f"{each}x(\n" for each in outer)
        below = "".join(f"{each}){',' if each else ''}\n" for each in reversed(outer))
    else:
        above = "".join(f"{each}if x:\n" for each in outer)
        below = "def x():\n    pass\n" * line.startswith("@")
        below += f"{indent}    pass\n" * line.endswith(":")
    return _black(f"{above}{indent}{line}\n{below}").removeprefix(above).removesuffix(below)
