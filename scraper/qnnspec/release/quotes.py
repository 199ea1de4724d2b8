"""The vendor's sentences, by fingerprint. They stay on the user's machine."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

FOLDER = ".quotes"


def quote_files(directory: Path, quotes: Mapping[str, str]) -> dict[str, str]:
    """The files that keep these quotes and the earlier ones."""
    text = json.dumps(dict(quotes) | read_quotes(directory), indent=0, sort_keys=True)
    return {f"{FOLDER}/.gitignore": "*\n", f"{FOLDER}/quotes.json": text + "\n"}


def read_quotes(directory: Path) -> dict[str, str]:
    """Empty where none are kept: nothing depends on them, and scraping again restores them."""
    try:
        quotes = json.loads((directory / FOLDER / "quotes.json").read_bytes())
        return {key: str(text) for key, text in quotes.items()}
    except (OSError, ValueError, AttributeError):
        return {}


def quoted(keys: Iterable[str | None], quotes: Mapping[str, str]) -> list[str]:
    """Those that are kept, each on one line, so that no part of it can leave a TOML comment."""
    return [" ".join(quotes[key].split()) for key in keys if key and key in quotes]
