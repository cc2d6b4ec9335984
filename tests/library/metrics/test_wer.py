from collections import Counter

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypref

sentences = st.lists(st.sampled_from(["a", "b", "cc", "A", "dd."]), max_size=10).map(" ".join)


@given(sentences, sentences.filter(bool))
def test_equals_jiwer_and_its_own_alignment(hypothesis, reference):
    explanation = hypref.explain(hypothesis, reference, "wer")
    score, expected = explanation.scores["wer"], jiwer.process_words(reference, hypothesis)
    assert score.score == pytest.approx(expected.wer)
    counts = (score.substitutions, score.deletions, score.insertions)
    assert counts == (expected.substitutions, expected.deletions, expected.insertions)

    aligned = Counter()
    for edit in explanation.details["wer"].edits:
        aligned[edit.kind] += max(len(edit.hypothesis), len(edit.reference))
    assert counts == (aligned["substitution"], aligned["deletion"], aligned["insertion"])


def test_the_corpus_rate_pools_errors_instead_of_averaging_lines():
    assert hypref.score(["x", "a b c d"], ["y", "a b c d"]).corpus["wer"].score == pytest.approx(1 / 5)


def test_an_empty_reference_has_no_rate_but_its_insertions_count():
    scores = hypref.score(["a b", "uh um"], ["a b", ""])
    assert scores.lines[1].scores["wer"].score is None
    assert scores.corpus["wer"].score == 1


def test_the_reference_with_fewest_errors_is_used_and_the_first_of_equals():
    explanation = hypref.explain("a b c", ["x y z", "", "a b c d", "a b"])
    assert explanation.details["wer"].reference == 2
    assert explanation.scores["wer"].reference_length == 4


def test_words_part_at_any_white_space_and_keep_their_case_and_punctuation():
    assert hypref.explain("a\u00a0b\tC d.", "a b c d", tokenize="char").scores["wer"].errors == 2


def test_a_script_without_spaces_uses_the_pairs_tokens_and_says_so():
    scores = hypref.score(["船六点开"], ["船七点开"])
    assert scores.corpus["wer"].score == 0.25
    assert "tok:mixed" in scores.corpus["wer"].signature
    assert "WER counts mixed tokens" in scores.notices[0]
    assert hypref.score(["船六点开"], ["船七点开"], wer={"tokenize": "none"}).corpus["wer"].score == 1
