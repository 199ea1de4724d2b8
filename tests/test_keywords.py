"""Keywords only spare the grammar a try: they never hide a pattern that would match."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qnnspec.scrape.grammar.keywords import keywords


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (r"(?:the )?Rank of {tensor}", {"rank of "}),
        (r"{tensor} (?:is|are) (?P<format>sparse|dense)", {"sparse", "dense"}),
        (r"dimensions? {term}", {"dimension"}),
        (r"(?:<= ?|at most ){term}", {"<=", "at most "}),
        (r"(?!between )(?:static)?\w+", {""}),
        (r"rank|\d", {"rank", ""}),
        (r"[(|]axis{0,2}\)", {"axi"}),
    ],
)
def test_the_rarest_part_that_cannot_be_left_out(source, words):
    assert keywords(source) == words


ATOMS = st.sampled_from(["a", "b", "B", " ", "=", "ab", r"\w", r"\(", "[a)]", "[^|]", "."])
REPEATS = st.sampled_from(["", "", "?", "*", "+", "??", "+?", "{0,2}", "{2}", "{,1}"])
OPENINGS = st.sampled_from(["(", "(?:", "(?=", "(?!", "(?-i:"])
SOURCES = st.recursive(
    st.builds(str.__add__, ATOMS, REPEATS),
    lambda inner: st.one_of(
        st.lists(inner, min_size=2, max_size=3).map("".join),
        st.lists(inner, min_size=2, max_size=2).map("|".join),
        st.builds("{}{}){}".format, OPENINGS, inner, REPEATS),
    ),
    max_leaves=6,
)
TEXTS = [a + b + c for a in ["", *"aB ="] for b in ["", *"Ab =("] for c in ["", *"ab)", "ab"]]


@settings(max_examples=300)
@given(SOURCES)
def test_a_text_that_matches_has_a_keyword(source):
    pattern, words = re.compile(source, re.IGNORECASE), keywords(source)
    matching = (text.lower() for text in TEXTS if pattern.search(text))
    assert [text for text in matching if not any(word in text for word in words)] == []
