import random

import pytest

from hypref.text import words
from tests.support.odd_text import PIECES

LINE = "Don't re-use 1,000.5 サーバー, 東京 कि!"
EXPECTED = {
    "WORDS": "Don t re use 1 000 5 サ ー バ ー 東 京 कि",
    "WORDS_AND_PAIRS": "Don t re use 1 000 5 サー ーバ バー 東京 कि",
    "SPELLED_WORDS": "Don't re use サーバー 東京 क",
    "WORDS_AND_PUNCTUATION": "Don ' t re - use 1 , 000 . 5 サ ー バ ー , 東 京 कि !",
    "ANCHOR_WORDS": "Don ' t re - use 1 , 000 . 5 サ ー バ ー , 東 京 क ि !",
    "EQUIVALENT_WORDS": "Don't re-use 1,000.5 サ ー バ ー , 東 京 कि !",
    "WHOLE_WORDS": "Don't re - use 1,000.5 サ ー バ ー , 東 京 कि !",
    "MARKABLE_WORDS": "Don't re - use 1,000.5 サーバー , 東 京 कि !",
    "COMPOUND_WORDS": "Don't re-use 1,000.5 サーバー , 東 京 कि !",
    "JAPANESE_COMPOUND_WORDS": "Don't re-use 1,000.5 サーバー , 東京 कि !",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_each_policy_cuts_a_line_in_its_own_way(name):
    policy = getattr(words, name)
    assert policy.split(LINE) == EXPECTED[name].split()
    # With a stretch that is too long to be cached.
    assert policy.split(f"{LINE} {'!' * 100}")[: len(policy.split(LINE))] == EXPECTED[name].split()


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - {"WORDS_AND_PAIRS"}))
def test_spans_hold_the_words_and_no_white_space(name):
    policy, rng = getattr(words, name), random.Random(0)
    for _ in range(200):
        text = "".join(rng.choices([*PIECES, *LINE], k=rng.randrange(60)))
        found = policy.split(text)
        assert [text[start:end] for start, end in policy.spans(text)] == found
        assert " ".join(found).split() == found


def test_the_scripts_without_spaces():
    assert all(map(words.is_unspaced, "漢々𠮷ひカｶーกລកကཀ"))
    assert not any(map(words.is_unspaced, ["", *"aяאक한。😀"]))
