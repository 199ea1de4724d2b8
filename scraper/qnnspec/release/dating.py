"""What the histories say of versions."""

from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from msgspec.structs import replace

from qnnspec.model.history import ApiBlock, ApiHistoryPage, OpHistoryPage
from qnnspec.model.page import Page
from qnnspec.model.versions import release_number, version_key


def highest_sdk(pages: Iterable[Page]) -> str | None:
    """The highest SDK version in the histories' version columns: a lower bound on the release."""
    found: list[str] = []
    for page in pages:
        if isinstance(page, OpHistoryPage):
            found += (version.sdk for version in page.versions)
        elif isinstance(page, ApiHistoryPage):
            found += (sdk for block in page.blocks for sdk in block.sdks)
    return release_number(max(found, key=version_key)) if found else None


def date_api_history(page: ApiHistoryPage, earlier: Sequence[ApiHistoryPage]) -> ApiHistoryPage:
    """Gives a flattened changelog's items the versions that earlier releases' tables show.

    An item that no table has is bounded by its neighbours. The order of `earlier` is no matter.
    """
    if any(block.sdks for block in page.blocks):
        return page
    tables = [[block for block in other.blocks if block.sdks] for other in earlier]
    items = _items(page.blocks)
    # Later tables merge rows that earlier ones kept apart, so the narrowest date wins.
    dates: dict[int, list[ApiBlock]] = {}
    for known in map(_items, tables):
        # Matching in order keeps a sentence that the vendor reuses from taking an older date.
        matcher = SequenceMatcher(None, _keys(items), _keys(known), autojunk=False)
        for ours, theirs, size in matcher.get_matching_blocks():
            for step in range(size):
                if _fits(items[ours + step], known[theirs + step]):
                    dates.setdefault(ours + step, []).append(known[theirs + step])
    for index, rows in dates.items():
        row = min(rows, key=lambda row: (len(row.sdks), version_key(row.sdks[0])))
        items[index] = replace(items[index], first=row.first, last=row.last, sdks=row.sdks)
    blocks = []
    for _, run in groupby(_bounded(items), lambda b: (b.api, b.first, b.last, b.sdks)):
        alike = list(run)
        blocks.append(replace(alike[0], events=tuple(item.events[0] for item in alike)))
    return replace(page, blocks=tuple(blocks))


def _items(blocks: Iterable[ApiBlock]) -> list[ApiBlock]:
    """A block for each item."""
    return [replace(block, events=(event,)) for block in blocks for event in block.events]


def _keys(items: list[ApiBlock]) -> list[tuple[str, str]]:
    return [(item.api, item.events[0].fingerprint) for item in items]


def _fits(item: ApiBlock, row: ApiBlock) -> bool:
    """Whether a row is no older than the changelog itself says that the item is."""
    return not (item.first and row.last) or version_key(row.last) >= version_key(item.first)


def _bounded(items: list[ApiBlock]) -> list[ApiBlock]:
    """An undated item is no newer than the dated one above it, and no older than the one below."""
    bounded = list(items)
    above = below = None
    for index, item in enumerate(items):
        above = item if item.sdks else above
        if above and above.api == item.api and item.first is None:
            bounded[index] = replace(item, last=above.last)
    for index, item in reversed(list(enumerate(items))):
        below = item if item.sdks else below
        if below and below.api == item.api and item.first is None:
            bounded[index] = replace(bounded[index], first=below.first)
    return bounded
