from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import CHRF

import hypref
from hypref.alignment.ngram_matches import count_matches

text = st.text("abAB  .(\t好😀", max_size=14).map(str.rstrip)


def plain_matches(hypothesis, reference, order):
    here, there = (
        Counter(tuple(side[at : at + order]) for at in range(len(side) - order + 1))
        for side in (hypothesis, reference)
    )
    return (here & there).total()


@settings(max_examples=100)
@given(
    st.lists(st.tuples(*[st.text("ab\0\ud800", max_size=12)] * 2), max_size=4), st.booleans(), st.booleans()
)
def test_sorting_equals_counting(pairs, as_words, large_alphabet):
    pairs += [("".join(map(chr, range(1100))), "ab")] * large_alphabet
    texts = [list(side) if as_words else side for pair in pairs for side in pair]
    expected = [[plain_matches(*pair, order) for order in range(1, 7)] for pair in pairs]
    assert count_matches(texts, 6).tolist() == expected


@given(
    st.lists(st.tuples(text, st.lists(text.filter(bool), min_size=1, max_size=3)), min_size=1, max_size=4),
    st.fixed_dictionaries(
        {
            "char_order": st.integers(1, 7),
            "word_order": st.integers(0, 3),
            "beta": st.integers(1, 3),
            "whitespace": st.booleans(),
            "eps_smoothing": st.booleans(),
        }
    ),
    st.booleans(),
)
def test_equals_sacrebleu_on_odd_text(segments, options, lowercase):
    hypotheses, references = zip(*segments, strict=True)
    scores = hypref.score(
        hypotheses, references, "chrf", lowercase=lowercase, chrf={**options, "tokenize": "none"}
    )
    oracle = CHRF(**options, lowercase=lowercase)
    padded = [[[*own, None, None][index] for own in references] for index in range(3)]
    assert scores.corpus["chrf"].score == pytest.approx(oracle.corpus_score(hypotheses, padded).score)
    for line, segment in zip(scores.lines, segments, strict=True):
        assert line.scores["chrf"].score == pytest.approx(oracle.sentence_score(*segment).score)


def test_a_near_miss_is_named():
    why = hypref.explain("die alten Fahrräder", "das alte Fahrrad", "chrf")
    assert "“Fahrräder” gets credit for “Fahrr”" in str(why)


def test_word_ngrams_use_the_pairs_tokens_without_spaces():
    hypothesis, reference = "我明天坐火车", "我明天坐飞机"
    scores = hypref.score([hypothesis], [reference], "chrf,chrf++")
    assert scores.corpus["chrf"].score == pytest.approx(CHRF().sentence_score(hypothesis, [reference]).score)
    spaced = CHRF(word_order=2).sentence_score(" ".join(hypothesis), [" ".join(reference)])
    assert scores.corpus["chrf++"].score == pytest.approx(spaced.score)
    assert scores.notices == ["chrF++ counts zh tokens, since this script has no spaces between words."]
