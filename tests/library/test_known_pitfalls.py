"""Mistakes that users have reported in other scorers."""

import math
import unicodedata

import pytest
from sacrebleu.metrics import BLEU

import hypref
from hypref.text.excerpts import shorten


def test_words_spoken_into_silence_count_in_the_corpus():
    scores = hypref.score(["lock the shed door", "thank you"], ["lock the shed door", ""], "wer")
    assert scores.lines[1].scores["wer"].score is None
    assert (scores.corpus["wer"].score, scores.corpus["wer"].insertions) == (0.5, 2)


def test_the_corpus_rate_is_no_mean_of_lines():
    long = "the night train stops at every village"
    assert hypref.score(["yes", long], ["yet", long], "wer").corpus["wer"].score == 1 / 8


@pytest.mark.parametrize(("distance", "expected"), [("levenshtein", (2, 0, 0)), ("sclite", (0, 1, 1))])
def test_tied_alignments_are_counted_as_they_are_shown(distance, expected):
    why = hypref.explain("soup please", "cold soup", "wer", wer={"distance": distance})
    score = why.scores["wer"]
    shown = [
        sum(
            max(len(edit.hypothesis), len(edit.reference))
            for edit in why.details["wer"].edits
            if edit.kind == kind
        )
        for kind in ("substitution", "deletion", "insertion")
    ]
    assert (score.substitutions, score.deletions, score.insertions) == tuple(shown) == expected


def test_accepted_alternatives_are_no_errors():
    why = hypref.explain("i wanna stay", "{ um / @ } i { want to / wanna } stay", "wer", alternatives=True)
    assert (why.scores["wer"].errors, why.scores["wer"].reference_length) == (0, 3)


def test_a_blank_reference_keeps_the_brevity_penalty():
    scores = hypref.score(["the pond froze over"], [["the pond froze over in one cold night", ""]], "bleu")
    assert scores.corpus["bleu"].score == pytest.approx(100 * math.exp(1 - 8 / 4))


@pytest.mark.parametrize("separator", ["\r", "\u2028", "\x85"])
def test_a_line_break_within_a_segment_is_a_space(separator):
    scores = hypref.score([f"two geese{separator}crossed the yard"], ["two geese crossed the yard"])
    assert (scores.segments, scores.corpus["wer"].score, scores.corpus["bleu"].score) == (1, 0, 100)


def test_chinese_is_split_without_being_asked():
    hypothesis, reference = "他今天在家里看书", "他今天在学校看书"
    expected = BLEU(tokenize="zh").corpus_score([hypothesis], [[reference]]).score
    assert hypref.score([hypothesis], [reference], "bleu").corpus["bleu"].score == pytest.approx(expected)
    assert expected > 0


def test_decomposed_letters_match_only_when_asked():
    reference = "le café est déjà fermé"
    hypothesis = unicodedata.normalize("NFD", reference)
    assert hypref.explain(hypothesis, reference).scores["bleu"].matches[0] == 2
    assert hypref.explain(hypothesis, reference, normalize="nfc").scores["bleu"].score == 100


def test_a_correct_short_line_gets_full_marks():
    assert hypref.explain("see you", "see you").scores["bleu"].score == 100


@pytest.mark.parametrize(
    ("smooth", "product"),
    [
        ("none", 0),
        ("floor", 4 / 5 * 2 / 4 * 0.1 / 3 * 0.1 / 2),
        ("add-k", 4 / 5 * 3 / 5 / 4 / 3),
        ("exp", 4 / 5 * 2 / 4 / 6 / 8),
    ],
)
def test_smoothing_changes_a_line_and_its_signature(smooth, product):
    why = hypref.explain("our cat hates cold rain", "our cat likes cold rain", bleu={"smooth": smooth})
    assert why.scores["bleu"].score == pytest.approx(100 * product**0.25)
    assert f"smooth:{smooth}" in why.scores["bleu"].signature


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("we met at the Donaudampfschifffahrt", "we met …ifffahrt"),
        ("Donaudampfschifffahrt is on the way", "Donaudam… the way"),
    ],
)
def test_a_quotation_keeps_whole_words_where_it_can(text, short):
    assert shorten(text, 18) == short
