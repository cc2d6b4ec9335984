"""The kernels for whole corpora give the rows of the plain versions, to the last bit."""

import gc
import random
import string
import subprocess
import sys
from itertools import starmap
from unittest.mock import patch

import numpy as np
import pytest

import hypref
from hypref.alignment.batch_links import link_many
from hypref.alignment.links import link_words
from hypref.alignment.ngram_matches import count_matches
from hypref.metrics import METRICS
from hypref.metrics.bleu import Bleu, _clipped_matches
from hypref.options import OPTION_PARSERS, build_options
from hypref.scorer import Scorer, choose_setup
from hypref.segment import Segment
from hypref.text import token_ids
from hypref.text.rules import TokenRules
from hypref.text.transcript import TranscriptRules
from hypref.text.word_rules import WordRules
from hypref.validation import table
from tests.support.metric_names import TEXT_METRICS
from tests.support.odd_text import PIECES, odd_columns

NAMES = [name for name in TEXT_METRICS if name not in ("lrscore", "meteor", "ribes")]
OPTIONS = [
    {},
    {"lowercase": True},
    {"tokenize": "intl", "bleu": {"max-order": 7}, "rouge1": {"stem": True}, "pet": {"stem": "english"}},
    {"tokenize": "zh", "wer": {"distance": "sclite"}, "rouge2": {"tokenize": "13a"}},
    {"tokenize": "none", "chrf": {"whitespace": True}, "rougeL": {"tokenize": "none"}, "pef": {"beta": 0.9}},
    {"tokenize": "char", "normalize": "nfkc,punctuation,subwords", "equivalent": [["a b", "c"]]},
    {"bleu": {"smooth": "floor", "weights": [0, 2, 0.3]}, "chrf": {"beta": 0, "char-order": 20}},
    {"bleu": {"smooth": "add-k", "smooth-value": 0.3}, "chrf": {"eps-smoothing": True}, "alternatives": True},
    {"bleu": {"smooth": "none", "weights": [0, 0, 1]}, "optional-words": True},
]


def assert_same_rows(columns, written):
    assert_same_rows_of([(hypothesis, own) for hypothesis, *own in zip(*columns, strict=True)], written)


def assert_same_rows_of(texts, written):
    options = build_options(table(OPTION_PARSERS)("", {"metrics": NAMES} | written))
    scorer = Scorer(options, choose_setup(options, ["spaced"], "var"))
    scorer.update_corpus(starmap(Segment, texts))

    def scored(parts, fewest):
        segments = list(starmap(Segment, texts))
        with patch("hypref.scorer.KERNEL_SEGMENTS", fewest):
            rows = np.vstack([scorer.statistics(segments[part]) for part in parts])
            return rows, scorer.batch_line_scores(rows, segments)

    half = len(texts) // 2
    rows, lines = scored([slice(half), slice(half, None)], 1)
    plain_rows, plain_lines = scored([slice(None)], len(texts) + 1)
    np.testing.assert_array_equal(rows, plain_rows)
    assert repr(lines) == repr(plain_lines)  # also that counts are integers, and no figure is numpy's


def test_segments_with_any_number_of_references_and_more_text_than_a_batch_holds(monkeypatch):
    monkeypatch.setattr("hypref.scorer.MOST_CHARACTERS", 3000)
    monkeypatch.setattr("hypref.scorer._LONGEST_IN_A_BATCH", 150)
    rng = random.Random(5)
    lines = zip(*odd_columns(rng, 200, 3), strict=True)
    assert_same_rows_of([(hypothesis, own[: rng.randint(1, 3)]) for hypothesis, *own in lines], {})


def test_the_library_uses_the_kernels_for_a_corpus_and_not_for_a_line():
    with patch.object(Bleu, "batch_statistics", autospec=True, side_effect=Bleu.batch_statistics) as kernel:
        hypref.score(["a b"], ["a c"], "bleu")
        assert kernel.call_count == 0
        hypref.score(["a b"] * 500, ["a c"] * 500, "bleu")
        assert kernel.call_count == 1


@pytest.mark.parametrize("references", [1, 3])
@pytest.mark.parametrize("written", OPTIONS, ids=lambda written: written.get("tokenize"))
def test_odd_text(written, references):
    assert_same_rows(odd_columns(random.Random(references), 150, references), written)


@pytest.mark.parametrize(
    "rules",
    [
        TokenRules("13a"),
        TokenRules("13a", lowercase=True),
        TokenRules("none"),
        TokenRules("mixed"),
        TokenRules("zh"),
        TokenRules("zh", normalize=("nfkc", "subwords"), inline_tags=True),
        TokenRules("char", lowercase=True),
        TokenRules("13a", normalize=("punctuation",), equivalent=(("a", "b"),)),
        TranscriptRules("none", lowercase=True, normalize=("nfkc",)),
        WordRules("none", lowercase=True, normalize=("nfkc",), pattern="rouge", sentence_marks=True),
        WordRules("none", lowercase=True, pattern="rouge", sentence_marks=True),
    ],
    ids=lambda rules: rules.signature,
)
def test_cutting_at_once_gives_the_tokenisers_tokens(rules):
    rng = random.Random(0)
    pieces = [*PIECES, *string.punctuation, *"......,,--\n  555500aΣ\0猫ー’’Ａ。\u3000é"]
    batches = [["".join(rng.choices(pieces, k=rng.randrange(9))) for _ in range(4)] for _ in range(600)]
    encoded = [(texts, found) for texts in batches if (found := token_ids._encode_at_once(texts, rules))]
    assert len(encoded) > 300
    for texts, found in encoded:
        tokens = dict(found.tokens())
        assert len(set(tokens.values())) == len(tokens)
        assert [[tokens[ord(each)] for each in text] for text in found.texts] == list(
            map(rules.tokens, texts)
        )


@pytest.mark.parametrize("references", [1, 2])
@pytest.mark.parametrize("lowercase", [False, True])
def test_text_that_can_be_cut_at_once(references, lowercase):
    columns = odd_columns(random.Random(3), 150, references)
    columns = [[text.replace("\x1c", "") for text in column] for column in columns]
    assert all(token_ids._encode_at_once(column, TokenRules("13a")) for column in columns)
    assert_same_rows(columns, {"lowercase": lowercase})


@pytest.mark.parametrize("references", [1, 2, 5])
@pytest.mark.parametrize(("alphabet", "orders"), [(2, 4), (2, 70), (90, 6), (3000, 6), (0x110000, 9)])
def test_ngram_matches_equal_a_count_by_dictionary(alphabet, orders, references, monkeypatch):
    monkeypatch.setattr("hypref.alignment.ngram_matches._SYMBOLS_AT_ONCE", 3000)
    rng, texts, expected = random.Random(alphabet), [], []
    for length in [0, 1, 2, 3, 8, 40, 90] * 6 + [2500 // orders]:
        pieces = [
            "".join(map(chr, rng.choices(range(alphabet), k=rng.randint(1, 12)))) for _ in range(length)
        ]
        own = [
            "".join(rng.choices(pieces, k=rng.randint(0, length)))[: 3 * length]
            for _ in range(references + 1)
        ]
        texts += own
        expected.append([_clipped_matches(own[0], own[1:], order + 1) for order in range(orders)])
    assert count_matches(texts, orders, references).tolist() == expected
    assert count_matches(list(map(list, texts)), orders, references).tolist() == expected


def test_line_breaks_long_lines_and_nothing():
    long = " ".join(map(str, random.Random(0).choices(range(50), k=400)))
    assert_same_rows([["well-\nknown a\nb", "", long, "\ud800 a"], ["wellknown b", "", long[::-1], "a"]], {})
    assert_same_rows([[""], [""], [" "]], {})


@pytest.mark.parametrize("ids", ["ab", "abcd", "abcdefghijklmnop"])
def test_encoded_texts_get_the_same_links(ids):
    rng, pairs = random.Random(ids), [("", ""), ("a" * 40, "a" * 50), (ids + "z" * 1100, ids[::-1])]
    for _ in range(1500):
        hypothesis, reference = ("".join(rng.choices(ids, k=rng.randrange(18))) for _ in range(2))
        if rng.random() < 0.5:
            reference = hypothesis[5:] + reference[:3] + hypothesis[:7]
        pairs.append((hypothesis, reference))
    expected = [link_words(list(hypothesis), list(reference)) for hypothesis, reference in pairs]
    assert link_many(*zip(*pairs, strict=True)) == expected


@pytest.mark.parametrize("threshold", [0, 555, 10**7])
def test_scoring_leaves_the_garbage_collector_as_it_was_even_after_an_error(threshold):
    usual = gc.get_threshold()
    gc.set_threshold(threshold)
    try:
        hypref.score(["a b"], ["a c"])
        with pytest.raises(TypeError):
            hypref.score([None], ["a c"])
        assert gc.get_threshold() == (threshold, *usual[1:])
    finally:
        gc.set_threshold(*usual)


def test_metrics_are_registered_under_their_own_names():
    assert [metric.name for metric in METRICS.values()] == list(METRICS)


def test_a_metric_loads_without_the_others():
    code = "import sys, hypref; hypref.score([], [], 'bleu'); sys.exit('hypref.metrics.ter' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
