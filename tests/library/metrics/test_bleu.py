import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU

import hypref

words = st.sampled_from(["a", "b", "c", "D", "d", "."])
sentences = st.lists(words, max_size=9).map(" ".join)
references = st.lists(st.lists(words, min_size=1, max_size=9).map(" ".join), min_size=2, max_size=2)


def bleu(hypothesis, references, **options):
    return hypref.explain(hypothesis, references, "bleu", bleu=options).scores["bleu"]


def test_a_repeated_word_is_clipped():
    score = bleu("the the the the the the the", ["the boat left the pier", "we saw the boat"])
    assert (score.matches[0], score.totals[0]) == (2, 7)
    assert score.precisions[0] == pytest.approx(100 * 2 / 7)


@given(
    corpus=st.lists(st.tuples(sentences, references), min_size=1, max_size=4),
    smoothing=st.sampled_from(
        [("exp", None), ("none", None), ("floor", None), ("floor", 0.3), ("add-k", None), ("add-k", 2)]
    ),
    order=st.integers(1, 6),
    lowercase=st.booleans(),
)
def test_equals_sacrebleu(corpus, smoothing, order, lowercase):
    hypotheses, refs = zip(*corpus, strict=True)
    smooth, value = smoothing
    options = {"smooth": smooth, "max_order": order} | ({"smooth_value": value} if value else {})
    ours = hypref.score(hypotheses, refs, ["bleu"], lowercase=lowercase, bleu=options)
    theirs = {
        "smooth_method": smooth,
        "smooth_value": value,
        "max_ngram_order": order,
        "lowercase": lowercase,
    }

    pairs = [(ours.corpus["bleu"], BLEU(**theirs).corpus_score(hypotheses, list(zip(*refs, strict=True))))]
    for line, (hypothesis, own) in zip(ours.lines, corpus, strict=True):
        pairs.append(
            (line.scores["bleu"], BLEU(effective_order=True, **theirs).sentence_score(hypothesis, own))
        )
    for score, expected in pairs:
        assert score.score == pytest.approx(expected.score, abs=1e-9)
        assert score.precisions == pytest.approx(expected.precisions)
        assert score.brevity_penalty == pytest.approx(expected.bp)
        assert (score.hypothesis_length, score.reference_length) == (expected.sys_len, expected.ref_len)


def test_weights_set_the_order_and_the_mean():
    score = bleu("a b c x", "a b c d", weights=[0.75, 0.25])
    assert score.score == pytest.approx(100 * (3 / 4) ** 0.75 * (2 / 3) ** 0.25)
    assert "order:2|weights:0.75,0.25" in score.signature


def test_an_order_without_weight_cannot_zero_the_score():
    assert bleu("a x b y", "a b c d", weights=[1, 0, 0, 0], smooth="none").score == pytest.approx(50)


def test_a_blank_reference_is_absent_and_keeps_the_brevity_penalty():
    scores = hypref.score(["we sail at"], [["we sail at dawn if it clears", " "]])
    assert scores.corpus["bleu"].brevity_penalty == pytest.approx(math.exp(1 - 7 / 3))
    assert scores.notices == ["In 1 segment a reference is missing or blank, so only the others count there."]


def test_each_token_knows_its_longest_match_and_its_clipping():
    matches = hypref.explain("we we sail at noon", "we sail at dawn").details["bleu"]
    assert [(m.token.text, m.longest_ngram, m.occurrences, m.allowed) for m in matches] == [
        ("we", 1, 2, 1),
        ("we", 3, 2, 1),
        ("sail", 3, 1, 1),
        ("at", 3, 1, 1),
        ("noon", 0, 1, 0),
    ]
