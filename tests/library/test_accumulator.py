"""Batches and processes give what one call of `score` does."""

import pickle
import random
from dataclasses import replace

import pytest

import hypref
from tests.support.metric_names import TEXT_METRICS

WORDS = ["the", "ferry", "Leaves", "at", "noon,", "a", "coat"]
METRICS = [name for name in TEXT_METRICS if name not in ("lrscore", "perplexity")]


def corpus(size, words=WORDS, space=" "):
    rng = random.Random(size)

    def line():
        return space.join(rng.choices(words, k=rng.randint(0, 8)))

    return [line() for _ in range(size)], [[line() for _ in range(1 + (n == 30))] for n in range(size)]


def at_once(*arguments, **options):
    return replace(hypref.score(*arguments, **options), lines=[])


@pytest.mark.parametrize("metrics", [METRICS, "wer,bleu,pet"])
def test_it_equals_scoring_at_once_after_every_batch(metrics):
    # The first batches look English and have one reference; the whole is Chinese, and has not.
    hypotheses, references = (a + b for a, b in zip(corpus(9), corpus(40, "渡轮中午出发", ""), strict=True))
    accumulator, signatures = hypref.Accumulator(metrics, lowercase=True), set()
    for start, end in [(0, 4), (4, 4), (4, 9), (9, 30), (30, 35), (35, 49)]:
        accumulator.add(hypotheses[start:end], references[start:end])
        scores = accumulator.compute()
        assert scores == at_once(hypotheses[:end], references[:end], metrics, lowercase=True)
        signatures.add(scores.corpus["bleu"].signature)
    assert len(signatures) == 3
    accumulator.reset()
    assert (len(accumulator), accumulator.compute().segments, scores.segments) == (0, 0, 49)


def test_pickled_parts_merge_into_the_whole():
    hypotheses, references = corpus(40)
    parts = [hypref.Accumulator("bleu,cider-d", normalize=str.upper) for _ in range(3)]
    for part, own in zip(parts, (slice(0, 0), slice(0, 25), slice(25, 40)), strict=True):
        part.add(hypotheses[own], references[own])
        part.compute()
    first, *others = pickle.loads(pickle.dumps(parts))
    assert first.merge(*others).compute() == at_once(
        hypotheses, references, "bleu,cider-d", normalize=str.upper
    )


def fed(hypotheses, references, metrics, size=300):
    accumulator = hypref.Accumulator(metrics)
    for start in range(0, len(hypotheses), size):
        accumulator.add(hypotheses[start : start + size], references[start : start + size])
    return accumulator


def test_a_long_corpus_is_kept_as_sums_under_the_first_guess():
    texts = [a + b for a, b in zip(corpus(1200), corpus(2500, "渡轮中午出发", ""), strict=True)]
    accumulator = fed(*texts, "wer,bleu,chrf,rouge1")
    assert accumulator.compute() == at_once(*texts, "wer,bleu,chrf,rouge1")
    assert len(accumulator) == 3700
    assert len(pickle.dumps(accumulator)) < 2000


@pytest.mark.parametrize("metrics", ["bleu,wer", "bleu,cider-d"])
def test_long_and_short_parts_merge_into_the_whole(metrics):
    hypotheses, references = corpus(2600)
    cuts = slice(0, 20), slice(20, 1400), slice(1400, 2600)
    parts = [fed(hypotheses[own], references[own], metrics) for own in cuts]
    first, *others = pickle.loads(pickle.dumps(parts))
    assert first.merge(*others).compute() == at_once(hypotheses, references, metrics)


def test_sums_under_different_guesses_are_not_merged():
    english, chinese = fed(*corpus(1200), "bleu"), fed(*corpus(1200, "渡轮中午出发", ""), "bleu")
    with pytest.raises(ValueError, match=r"tok:13a.*tok:zh.*set the options"):
        english.merge(chinese)
    assert len(english) == 1200


def test_items_for_each_segment_come_with_their_batch():
    def alignments(*own):
        return {"hypothesis_alignment": list(own), "reference_alignment": ["0-0 1-1"] * len(own)}

    accumulator = hypref.Accumulator("lrscore")
    accumulator.add(["b a"], ["a b"], lrscore=alignments("0-1 1-0"))
    accumulator.add(["a b"], ["a b"], lrscore=alignments("0-0 1-1"))
    whole = at_once(["b a", "a b"], ["a b"] * 2, "lrscore", lrscore=alignments("0-1 1-0", "0-0 1-1"))
    assert hypref.Accumulator("lrscore").merge(accumulator).compute() == whole
    with pytest.raises(hypref.OptionError, match="with every batch"):
        accumulator.add(["a b"], ["a b"])
    for _ in range(500):
        accumulator.add(["b a", "a b"], ["a b"] * 2, lrscore=alignments("0-1 1-0", "0-0 1-1"))
    scores = accumulator.compute()
    assert (scores.segments, scores.notices) == (1002, [])
    assert scores.corpus["lrscore"].score == pytest.approx(whole.corpus["lrscore"].score)


def test_mistakes_are_refused_at_once_and_add_nothing():
    with pytest.raises(hypref.OptionError, match="did you mean 'bleu'"):
        hypref.Accumulator("blue")
    accumulator = hypref.Accumulator("bleu")
    accumulator.add(["a"], ["a"])
    with pytest.raises(ValueError, match="references for 1"):
        accumulator.add(["a", "b"], ["a"])
    with pytest.raises(TypeError, match="cannot do without"):
        accumulator.add(["a"], None)
    with pytest.raises(hypref.OptionError, match="give lowercase to Accumulator"):
        accumulator.add(["a"], ["a"], lowercase=True)
    with pytest.raises(ValueError, match="score differently"):
        accumulator.merge(hypref.Accumulator("bleu", lowercase=True))
    assert len(accumulator) == 1
