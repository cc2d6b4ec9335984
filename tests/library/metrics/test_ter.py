import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import TER
from sacrebleu.metrics.lib_ter import BeamEditDistance, translation_edit_rate

import hypref
from hypref.alignment import shifts
from hypref.alignment.beam import Beam, distance
from hypref.alignment.edits import as_characters
from hypref.alignment.shifts import search_shifts

PIECES = [*"aB 5 .,-'(\"?\t好か。（", "'s", "&amp;", " it ", " was ", "\n-"]
odd_text = st.lists(st.sampled_from(PIECES), max_size=16).map("".join)


def scrambled(rng, length, vocabulary):
    """A reference, and a copy with blocks moved, dropped and added; some are wider than the beam."""
    reference = [f"w{rng.randrange(vocabulary)}" for _ in range(length)]
    hypothesis = list(reference)
    for _ in range(rng.randrange(6)):
        start, size = rng.randrange(len(hypothesis) + 1), rng.choice([1, 1, 2, 3, 12, 30])
        block, hypothesis[start : start + size] = hypothesis[start : start + size], []
        place = rng.randrange(len(hypothesis) + 1)
        hypothesis[place:place] = rng.choice([block, block, [], ["x"] * size * 2])
    return hypothesis, reference


@settings(max_examples=150)
@given(
    st.lists(st.tuples(odd_text, st.lists(odd_text, min_size=2, max_size=2)), min_size=1, max_size=3),
    st.fixed_dictionaries(
        dict.fromkeys(["normalized", "no_punct", "asian_support", "case_sensitive"], st.booleans())
    ),
)
def test_equals_sacrebleu_on_odd_text(segments, options):
    hypotheses = [hypothesis for hypothesis, _ in segments]
    references = [[f"{first} a", f"b {second}"] for _, (first, second) in segments]
    scores = hypref.score(hypotheses, references, "ter", ter={**options, "tokenize": "none"})
    expected = TER(**options).corpus_score(hypotheses, list(zip(*references, strict=True)))
    assert scores.corpus["ter"].score == pytest.approx(expected.score)

    detail = hypref.explain(hypotheses[0], references[0], "ter", ter={**options, "tokenize": "none"}).details[
        "ter"
    ]
    for token in detail.hypothesis_tokens:
        written = hypotheses[0][token.start : token.end].lower()
        assert (written[0], written[-1]) == (token.text[0].lower(), token.text[-1].lower()) or "&" in written


@pytest.mark.parametrize(("hypothesis", "reference"), [("", ""), ("a b", ""), ("", "a b"), ("a", "a")])
def test_empty_sides_equal_sacrebleu(hypothesis, reference):
    score = hypref.explain(hypothesis, reference, "ter").scores["ter"].score
    assert score == TER().sentence_score(hypothesis, [reference]).score


@settings(max_examples=200)
@given(st.integers(), st.sampled_from([1, 2, 5, 30, 60, 140]), st.sampled_from([1, 20, 27, 70, 140]))
def test_the_beam_equals_the_plain_table(seed, here, there):
    rng = random.Random(seed)
    text = "".join(rng.choices("abcdefghij"[: rng.choice([2, 10])], k=200))
    hypothesis, reference = text[rng.randrange(60) :][:here], text[rng.randrange(60) :][:there]
    beam = Beam(len(hypothesis), reference)
    table = beam.table(hypothesis)
    cost, trace = BeamEditDistance(list(reference))(list(hypothesis))
    assert distance(table[-1]) == cost
    assert beam.path(table, hypothesis) == trace.translate(str.maketrans(" id", "mdi"))


@pytest.mark.parametrize("long_line", [0, 1000])
def test_the_search_equals_sacrebleu_past_the_beam_and_the_cap(long_line, monkeypatch):
    monkeypatch.setattr(shifts, "_LONG_LINE", long_line)
    rng = random.Random(long_line)
    pairs = [scrambled(rng, *size) for size in [(12, 3)] * 20 + [(60, 300)] * 5]
    pairs.append((rng.choices("abc", k=45), rng.choices("abc", k=45)))
    capped = 0
    for hypothesis, reference in pairs:
        search = search_shifts(hypothesis, reference)
        assert search.edits == translation_edit_rate(hypothesis, reference)[0]
        capped += search.capped
    assert capped


@pytest.mark.parametrize(("length", "vocabulary"), [(6, 2), (15, 5), (40, 30), (70, 300)])
def test_the_search_without_the_beam_equals_that_within_it(length, vocabulary):
    rng = random.Random(length)
    pairs = [as_characters(*scrambled(rng, length, vocabulary)) for _ in range(150)]
    quick = {pair: found for pair in pairs if (found := shifts._search_without_beam(*pair))}
    assert 30 < len(quick) < len(pairs)
    assert quick == {pair: shifts._BeamSearch(*pair).run() for pair in quick}


def test_a_shift_is_explained():
    why = hypref.explain("At noon the ferry sails", "the ferry leaves at noon", "ter")
    assert why.details["ter"].shifts == (hypref.Shift((0, 1), 3, 4),)
    assert str(why).startswith(
        "TER 40.0: 1 shift (“at noon” 3 places later, in place of 4 edits) · 1 substituted"
    )


def test_a_search_past_the_limit_gives_no_rate(monkeypatch):
    monkeypatch.setattr(shifts, "MOST_ROWS", 3)
    scores = hypref.score(["c d a b", "a"], ["a b c d", "a"], "ter")
    assert [line.scores["ter"].score for line in scores.lines] == [None, 0]
    assert scores.corpus["ter"].score is None
    assert "too long in 1 segment" in scores.notices[0]
    assert "too long" in str(hypref.explain("c d a b", "a b c d", "ter"))
