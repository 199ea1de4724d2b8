"""A comparison as the body of a pull request."""

import re
from collections.abc import Mapping

from qnnspec.diff.change import Diff
from qnnspec.diff.digest import page_title, sections, tally
from qnnspec.diff.text import inheritance
from qnnspec.emit.environment import environment

# GitHub takes 65,536 characters, and a workflow adds its own notes.
MAX_CHARACTERS = 60_000
_MOST_IN_CELL = 400


def markdown_report(diff: Diff, quotes: Mapping[str, str], guessed: bool = False) -> str:
    """Rows go from the end of the report until it fits."""
    env = environment()
    env.filters |= {"text": _text, "code": _code, "page": page_title}
    template = env.get_template("reports/changes.md.j2")
    parts = sections(diff, quotes)
    nodes = sorted(diff.nodes or (), key=lambda node: node.impact != "breaking")

    def render(most: int) -> str:
        # A long list of nodes leaves half of the room to the changes.
        shown = nodes[: most // 2 if parts else most]
        left, limits = most - len(shown), []
        for section in parts:
            limits.append(min(left, len(section.rows)))
            left -= limits[-1]
        return template.render(
            diff=diff,
            tally=tally(diff),
            inheritance=inheritance(diff),
            guessed=guessed,
            nodes=shown,
            sections=list(zip(parts, limits, strict=True)),
            marked=any(row.unannounced for section in parts for row in section.rows),
        )

    fits, most = 0, 2 * len(nodes) + sum(len(section.rows) for section in parts)
    if len(report := render(most)) <= MAX_CHARACTERS:
        return report
    while most - fits > 1:
        middle = (fits + most) // 2
        fits, most = (middle, most) if len(render(middle)) <= MAX_CHARACTERS else (fits, middle)
    return render(fits)


def _one_line(text: str) -> str:
    line = "".join(char if char.isprintable() else " " for char in text).strip()
    return line if len(line) <= _MOST_IN_CELL else f"{line[:_MOST_IN_CELL]}…"


def _text(text: str) -> str:
    """An underscore inside a word, and `in[0]` with no link after it, are plain already."""
    special = r"[\\`*<>&|~$@#!]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])|(?<=\])[(:\[]"
    return re.sub(special, r"\\\g<0>", _one_line(text))


def _code(text: str) -> str:
    """Text from a page or a graph goes in a code span, where GitHub links and mentions nothing."""
    line = _one_line(text).replace("|", "\\|")
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    space = " " if "`" in line or not line else ""
    return f"{fence}{space}{line}{space}{fence}"
