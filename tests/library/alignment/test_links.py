from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from hypref.alignment.links import link_words, permutation_of


def link_by_definition(hypothesis, reference):
    links = {}

    def run_length(i, j):
        inside = i < len(hypothesis) and j < len(reference)
        free = inside and i not in links and j not in links.values()
        return 1 + run_length(i + 1, j + 1) if free and hypothesis[i] == reference[j] else 0

    while hypothesis and reference:
        length, _, i, j = min(
            (-run_length(i, j), abs(i * len(reference) - j * len(hypothesis)), i, j)
            for i in range(len(hypothesis))
            for j in range(len(reference))
        )
        if not length:
            break
        links.update({i + step: j + step for step in range(-length)})
    return sorted(links.items())


@settings(max_examples=1500)
@given(st.data(), st.sampled_from(["ab", "abc", "abcdefg"]))
def test_equals_the_definition(data, vocabulary):
    hypothesis, reference = (data.draw(st.lists(st.sampled_from(vocabulary), max_size=18)) for _ in range(2))
    assert link_words(hypothesis, reference) == link_by_definition(hypothesis, reference)


def test_unlinked_words_are_dropped_from_the_permutation():
    links = link_words(
        ["at", "dawn", "we", "take", "a", "boat"], ["we", "take", "the", "old", "boat", "at", "dawn"]
    )
    assert permutation_of(links) == (4, 5, 1, 2, 3)


def test_a_long_line_of_one_word():
    assert link_words(["la"] * 5000 + ["x"], ["y"] + ["la"] * 5000) == [(i, i + 1) for i in range(5000)]


@given(st.data(), st.sampled_from(["a", "ab", "abc", "abcdefg"]))
def test_the_way_for_long_lines_equals_the_definition(data, vocabulary):
    hypothesis, reference = (data.draw(st.lists(st.sampled_from(vocabulary), max_size=24)) for _ in range(2))
    with patch("hypref.alignment.links._LONG_LINE", -1):
        assert link_words(hypothesis, reference) == link_by_definition(hypothesis, reference)


def test_a_long_line_that_loops():
    links = link_words(["a", "b"] * 2500, ["a", "b", "c"] * 2500)
    assert links == [(i, i + i // 2) for i in range(5000)]
