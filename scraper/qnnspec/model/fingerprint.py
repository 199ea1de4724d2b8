"""How a vendor's sentence is identified without being kept. This is part of the stored format."""

import hashlib
import re
from functools import lru_cache


@lru_cache(maxsize=20_000)
def fingerprint(text: str) -> str:
    """Twelve hex digits that ignore letter case, spacing, quotes and a closing full stop."""
    # A space between digits is kept: "1 2" is not "12".
    bare = re.sub(r"""["'`]|\s(?:(?!\d)|(?<!\d\s))""", "", text.casefold()).rstrip(".")
    return hashlib.sha256(bare.encode(errors="replace")).hexdigest()[:12]


@lru_cache(maxsize=20_000)
def prose_fingerprint(text: str) -> str:
    """Of running text, in which only words, numbers and operators count, and no punctuation."""
    return fingerprint("".join(re.findall(r"[^\W_]+|[-+/%^<>=]|!(?==)|(?<=\d)[.,](?= ?\d)", text)))
