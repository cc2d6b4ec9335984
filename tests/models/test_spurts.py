import pytest

import hypref

EXPECTED = {
    "a dog on a bed": 0.306293,
    "a man riding a motorcycle down a dirt road": 0.349879,
    "a shaggy terrier dozes on a crumpled quilt": 0.546381,
    "It was good": 0.262271,
    "A dog, on a bed . ": 0.306293,
    "": 0,
    "...": 0,
}


def test_reference_values():
    scores = hypref.score(list(EXPECTED), None, "spurts")
    assert [line.scores["spurts"].score for line in scores.lines] == pytest.approx(
        list(EXPECTED.values()), abs=1e-5
    )
    assert scores.corpus["spurts"].score == pytest.approx(sum(EXPECTED.values()) / len(EXPECTED), abs=1e-5)


def test_words_keep_their_places_through_lower_casing_and_deletion():
    line = "İzmir . The dog's on a quilt."
    detail = hypref.explain(line, None, "spurts").details["spurts"]
    assert [line[word.start : word.end] for word in detail.read] == ["İzmir", "dog's", "quilt"]
    assert [word.text for word in detail.hidden] == ["The", "on", "a"]


def test_a_line_that_is_too_long_is_reported():
    assert "the last 3 tokens went unread" in str(hypref.explain("dog " * 513, None, "spurts"))
