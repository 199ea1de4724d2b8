"""The files that a measurement changes in a tree, and what it changed for some ops."""

from collections.abc import Iterator
from pathlib import Path

from qnnspec.measure.run import Measurement
from qnnspec.model.locations import PACKAGE, stored_releases
from qnnspec.model.measured import MeasuredPage
from qnnspec.model.names import name_key
from qnnspec.model.versions import version_key
from qnnspec.release.store import encode_page, read_page

_ENFORCED = {
    "validate": "enforced in validating",
    "build": "enforced in building",
    "never": "not enforced",
    "lifted": "lifted",
}


def file_of(release: str, page_id: str) -> str:
    return f"{PACKAGE}/releases/{release}/{page_id}.json"


def files_of(measured: Measurement, directory: Path) -> dict[str, str]:
    """Its page as what differs from the tree's page before it. The next one stays what it was."""
    release, page = measured.release, measured.page
    ours = [v for v in stored_releases(directory) if (directory / file_of(v, page.id)).is_file()]
    older = [each for each in ours if version_key(each) < version_key(release)]
    newer = [each for each in ours if version_key(each) > version_key(release)]

    def stored(version: str) -> MeasuredPage:
        found = read_page(directory / file_of(version, page.id))
        assert isinstance(found, MeasuredPage)
        return found

    pages = {release: page.differing(older[-1], stored(older[-1])) if older else page}
    if newer:
        pages[newer[0]] = stored(newer[0]).differing(release, page)
    files = {file_of(version, page.id): encode_page(each) for version, each in pages.items()}
    if measured.chips:
        files[file_of(release, measured.chips.id)] = encode_page(measured.chips)
    return files


def changes(before: MeasuredPage | None, after: MeasuredPage, op: str) -> list[str]:
    """What one page says of an op and the other does not, a line for each."""
    old, new = (list(_facts(page, op)) if page else [] for page in (before, after))
    gone = [f"- {each}" for each in old if each not in new]
    return gone + [f"+ {each}" for each in new if each not in old]


def _facts(page: MeasuredPage, name: str) -> Iterator[str]:
    for op in (each for each in page.ops if name_key(each.name) == name_key(name)):
        if not op.listed:
            yield "the backend does not have this op"
            return
        for row in op.datatypes:
            cells = (f"{column} {' or '.join(names)}" for column, names in row.operands.items())
            yield f"takes {', '.join(cells)}"
        for each in op.documented:
            rule, _, _ = each.rule.partition(" ")
            when = f", but in validating when {each.validated_when}" if each.validated_when else ""
            yield f"{rule} is {_ENFORCED[each.refused_at]}{when}"
        if op.unknown_parameter:
            yield f"the list of parameters is {_ENFORCED[op.unknown_parameter]}"
        general = (each for each in page.general if op.name not in each.exceptions)
        for own in (*general, *op.rules):
            verb = "may need" if own.doubtful else "needs"
            yield f"{verb} {own.rule}" + (" (to build)" if own.refused_at == "build" else "")
