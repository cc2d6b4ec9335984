import json
import math
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

import hypref
from hypref.alignment.frequencies import DocumentFrequencies, sort_stably, word_keys
from hypref.metrics.base import Setup
from hypref.options import Options
from hypref.segment import Segment
from hypref.text.rules import TokenRules
from tests.support.corpora import data_path
from tests.support.overlap_peers import captions, line_scores, pycocoevalcap_lines, text_pair
from tests.support.programs import require

words = st.sampled_from(["a", "dog", "runs", "in", "snow", "ab", "b"])
hypothesis_text = st.lists(words, max_size=12).map(" ".join)
references_of_one = st.lists(st.lists(words, min_size=1, max_size=9).map(" ".join), min_size=1, max_size=3)
corpora = st.lists(st.tuples(hypothesis_text, references_of_one), min_size=2, max_size=5)


def build(name="cider-d", *learnt):
    metric = Options().build_metric(name, Setup(TokenRules("13a"), unspaced=False, references="1"))
    for references in learnt:
        metric.update_corpus(references, 1)
    return metric


def score_of(metric, segment):
    return metric.line_score(metric.statistics([segment])[0].tolist(), segment)


@given(corpora, st.sampled_from([6, 2.5]))
def test_odd_corpora_equal_pycocoevalcap(corpus, sigma):
    hypotheses, references = zip(*corpus, strict=True)
    scores = hypref.score(hypotheses, references, "cider-d", cider_d={"sigma": sigma})
    expected = pycocoevalcap_lines(hypotheses, references, str.split, sigma=sigma)
    assert line_scores(scores, "cider-d") == pytest.approx(expected, abs=1e-9)
    assert scores.corpus["cider-d"].score == pytest.approx(sum(expected) / len(expected))


def test_real_captions_equal_the_whole_coco_evaluation():
    require("java")  # for the evaluation's tokeniser
    hypotheses, references = captions("VinVL-base")
    texts = {*hypotheses, *(text for own in references for text in own)}
    tokens = PTBTokenizer().tokenize({text: [{"caption": text}] for text in texts})
    expected = pycocoevalcap_lines(hypotheses, references, lambda text: tokens[text])
    assert line_scores(hypref.score(hypotheses, references, "cider-d"), "cider-d") == pytest.approx(expected)


@pytest.mark.parametrize(("name", "published"), [("good", 0.5637), ("bad", 0.2790)])
def test_published_scores(name, published):
    folder = data_path("captions/clipscore-example")
    results, references = (
        json.loads((folder / f"{n}.json").read_bytes()) for n in (f"{name}_captions", "refs")
    )
    scores = hypref.score(results.values(), [references[image] for image in results], "cider-d")
    assert scores.corpus["cider-d"].score == pytest.approx(published, abs=5e-5)


@pytest.mark.parametrize(("folder", "system"), [("wmt23.en-he", "UvA-LTL"), ("wmt22.en-zh", "DLUT")])
def test_real_translations_on_our_tokens(folder, system):
    hypotheses, references = text_pair(f"mt/{folder}", system, step=20)

    def split(text):
        detail = hypref.explain(text, references[0], "cider-d").details["cider-d"]
        return [token.text for token in detail.hypothesis_tokens]

    expected = pycocoevalcap_lines(hypotheses, references, split)
    assert min(expected) < 1 < max(expected)
    assert line_scores(hypref.score(hypotheses, references, "cider-d"), "cider-d") == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A man's T-shirt, (red); isn’t it?", "a man 's t-shirt red is n't it"),
        ("a man 's dogs' bowl -- at 10:30 o'clock...", "a man 's dogs bowl at 10:30 o'clock"),
        ("1,000 or 3.5% and/or $5,more", "1,000 or 3.5 % and/or $ 5 more"),
        ("«Größe» किताब।", "größe किताब"),
    ],
)
def test_tokens(text, expected):
    assert build().rules.tokens(text) == expected.split()
    assert [token.text for token in build().rules.placed_tokens(text)] == expected.split()


def test_plain_cider_is_the_cosine_without_clipping_or_length_penalty():
    scores = hypref.score(["owl owl", "x"], ["owl perched", "y"], "cider,cider-d").lines[0].scores
    assert scores["cider"].score == pytest.approx(10 / 4 / math.sqrt(2))
    scores = hypref.score(["owl owl owl", "x"], ["owl perched", "y"], "cider,cider-d").lines[0].scores
    assert scores["cider"].score == pytest.approx(10 / 4 / math.sqrt(2))
    assert scores["cider-d"].score == pytest.approx(scores["cider"].score / 3 * math.exp(-1 / 72))


def test_one_segment_is_undefined_with_a_notice():
    line = "two herons wade in the shallows"
    alone = hypref.score([line], [line], "cider,cider-d")
    assert [score.score for score in (*alone.corpus.values(), *alone.lines[0].scores.values())] == [None] * 4
    assert len(alone.notices) == 1
    assert "single segment" in alone.notices[0]
    assert "undefined" in str(hypref.explain(line, line, "cider-d"))
    paired = hypref.score([line, ""], [line, "an empty beach"], "cider-d")
    assert (line_scores(paired, "cider-d"), paired.notices) == (pytest.approx([10, 0]), [])


def test_a_blank_reference_is_absent_and_blank_corpora_score_zero():
    padded = hypref.score(["a b", "c"], [["a b", ""], ["c", "d"]], "cider-d")
    assert line_scores(padded, "cider-d")[0] == pytest.approx(5)
    assert line_scores(hypref.score(["a", ""], ["", ""], "cider-d"), "cider-d") == [0, 0]


@settings(max_examples=60)
@given(corpora, st.lists(references_of_one, max_size=3), st.randoms(use_true_random=False))
def test_results_depend_on_what_is_learnt_and_not_on_how(corpus, passing, random):
    segments = [Segment(*pair) for pair in corpus]
    kept = [references for _, references in corpus]
    direct, edited = build("cider-d", *kept), build()
    for references in random.sample(kept + passing, len(kept + passing)):
        assert math.isfinite(edited.statistics(segments).sum())
        edited.wording.describe(score_of(edited, segments[0]), edited.explain(segments[0]))
        edited.update_corpus(references, 1)
    for references in passing:
        edited.update_corpus(references, -1)
    assert edited.statistics(segments).tolist() == direct.statistics(segments).tolist()
    assert edited.explain(segments[0]) == direct.explain(segments[0])


@given(corpora, st.sampled_from(["cider", "cider-d"]))
def test_the_gains_of_the_ngrams_add_up_to_the_score(corpus, name):
    metric, segment = build(name, *[references for _, references in corpus]), Segment(*corpus[0])
    gains = [ngram.gain for ngram in metric.explain(segment).matched]
    assert sum(gains) == pytest.approx(score_of(metric, segment).score)
    assert gains == sorted(gains, reverse=True)


def test_the_hover_shows_that_rare_words_carry_the_score():
    metric = build("cider-d", ["a grey heron fishing"], ["a grey wall"], ["a cow"])
    segment = Segment("A heron", ["a grey heron fishing"])
    detail = metric.explain(segment)
    assert metric.wording.describe(score_of(metric, segment), detail) == (
        "most from “heron” +1.62 · misses “fishing”, “grey” · length penalty 5%"
    )
    assert metric.wording.describe_word(detail, 0) == "gains nothing, in the references of 3 of 3 segments"
    assert (
        metric.wording.describe_word(detail, 2)
        == "its n-grams gain 1.62, in the references of 1 of 3 segments"
    )


@given(st.lists(st.integers(0, 9) | st.integers(2**64 - 9, 2**64 - 1) | st.integers(0, 2**64 - 1)))
def test_keys_sort_stably_also_when_they_differ_only_in_their_last_bits(numbers):
    keys, ranking = sort_stably(np.array(numbers, dtype=np.uint64))
    assert keys.tolist() == sorted(numbers)
    assert ranking.tolist() == sorted(range(len(numbers)), key=numbers.__getitem__)


def test_frequencies_stay_exact_through_many_edits():
    random, frequencies, held = Random(5), DocumentFrequencies(), []
    vocabulary = [f"w{number}" for number in range(40)]
    for step in range(2500):
        if held and random.random() < 0.3:
            frequencies.add(held.pop(random.randrange(len(held))), -1)
        else:
            held.append([random.choices(vocabulary, k=random.randrange(7)) for _ in range(2)])
            frequencies.add(held[-1], 1)
        if step < 40 or step % 401 < 3:
            expected = [sum(word in first + second for first, second in held) for word in vocabulary]
            assert frequencies.look_up(word_keys(vocabulary)).tolist() == expected
            assert frequencies.segments == len(held)


@settings(max_examples=60)
@given(corpora)
def test_a_line_scores_the_same_alone_as_in_a_batch(corpus):
    metric = build("cider-d", *[references for _, references in corpus])
    segments = [Segment(*pair) for pair in corpus]
    assert metric.statistics(segments).tolist() == [metric.statistics([one])[0].tolist() for one in segments]
