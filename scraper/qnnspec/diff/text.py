"""A comparison for the terminal."""

from collections.abc import Iterator, Mapping, Sequence
from textwrap import wrap

from qnnspec.diff.change import Diff
from qnnspec.diff.digest import MANY_OPS, Row, Section, page_title, sections, tally

_SUMMARY_ROWS, _SUMMARY_WIDTH = 20, 160


def heading(diff: Diff) -> str:
    span = (
        f"{diff.old} to {diff.new}"
        if diff.old != diff.new
        else f"{diff.new} as stored, to its new pages"
    )
    return f"{span}: {tally(diff)}"


def inheritance(diff: Diff) -> str:
    by_source: dict[str, list[str]] = {}
    for page, source in diff.inherited.items():
        if page.partition("-")[2] not in ("op-history", "api-history"):
            by_source.setdefault(source, []).append(page_title(page))
    parts = [f"{', '.join(pages)} as of {source}" for source, pages in by_source.items()]
    return f"Pages that {diff.new} lacks are no change: {'; '.join(parts)}." if parts else ""


def lacking_solver(diff: Diff) -> str:
    return (
        ""
        if diff.solver
        else (
            "python-sat is not installed, so a simpler search stood in for it. Where that gave up, a"
            " change is for review that may be harmless, or breaking with a witness that was not found."
        )
    )


def sampling(diff: Diff) -> str:
    measured = any(each.rule and each.page.endswith("-measured") for each in diff.changes)
    return measured * (
        "Measured rules are inferred from a sample of a library's answers, so a narrow change to"
        " one op's rules may be the sample's and not the backend's."
    )


def full_text(diff: Diff, quotes: Mapping[str, str]) -> Iterator[str]:
    yield from filter(
        None, (heading(diff), inheritance(diff), lacking_solver(diff), sampling(diff))
    )
    breaking = sum(change.impact == "breaking" for change in diff.changes)
    if diff.nodes is not None:
        yield from ("", f"Nodes whose verdict changes ({len(diff.nodes)})")
        for node in diff.nodes:
            yield f"  {node.backend.upper()}: {node.name} ({node.op}): {node.old} -> {node.new}"
            yield from (f"      {finding}" for finding in node.findings)
    for section in sections(diff, quotes):
        yield from ("", f"{section.title} ({section.size})")
        if section.title == "Breaking" and (more := breaking - int(section.size)):
            yield f"  {more} more below, among what is newly documented or first measured"
        for row in section.rows:
            yield from _lines(row)
            if row.witness:
                yield f"      witness: {row.ops[0]} {row.witness}"
                yield f"      refused: {row.refusal}"
            yield from (f"      > {quote}" for quote in row.quotes)


def summary_text(diff: Diff) -> Iterator[str]:
    """The sections that a report shows unfolded, and a count of each of the others."""
    yield from filter(None, (heading(diff), lacking_solver(diff)))
    for section in sections(diff, {}):
        yield from _summary(section, () if section.folded else section.rows[:_SUMMARY_ROWS])


def _summary(section: Section, rows: Sequence[Row]) -> Iterator[str]:
    yield f"{section.title} ({section.size})"
    for line, *_ in map(_lines, rows):
        yield line if len(line) <= _SUMMARY_WIDTH else f"{line[:_SUMMARY_WIDTH - 3]}..."
    if 0 < len(rows) < len(section.rows):
        yield f"  and {len(section.rows) - len(rows)} more"


def _lines(row: Row) -> list[str]:
    """Where one line would be long, each rule has its own."""
    ops = []
    if len(row.ops) > MANY_OPS:
        ops = wrap(
            ", ".join(row.ops), 120, initial_indent="      ops: ", subsequent_indent=" " * 11
        )
        row = row._replace(ops=(f"{len(row.ops)} ops{':' * bool(row.operands)}",))
    if len(line := _line(row)) <= _SUMMARY_WIDTH or not any(row.words):
        return [line, *ops]
    sides = zip(("was", "now"), row.words, strict=True)
    rules = [f"      {side}: {text}" for side, texts in sides for text in texts]
    return [_line(row._replace(summary=row.headline)), *rules, *ops]


def _line(row: Row) -> str:
    place = " ".join(filter(None, (page_title(row.page), row.version)))
    words = (
        ", ".join(row.ops),
        ", ".join(row.operands),
        row.summary,
        row.basis and f"[{row.basis}]",
    )
    return f"  {place}: {' '.join(filter(None, words))}"
