"""The kernels for whole corpora give the rows of the plain versions, to the last bit."""

import random
import subprocess
import sys

import numpy as np
import pytest

from hypref.metrics import METRICS
from hypref.options import OPTION_PARSERS, build_options
from hypref.scorer import Scorer, choose_setup
from hypref.segment import Segment
from hypref.text import spelling
from hypref.validation import table
from hypref.words.links import link_spelt, link_words
from tests.support.odd_text import odd_columns

NAMES = [name for name in METRICS if name not in ("lrscore", "meteor", "ter", "ribes")]
OPTIONS = [
    {},
    {"lowercase": True},
    {"tokenize": "intl", "bleu": {"max-order": 7}, "rouge1": {"stem": True}, "pet": {"stem": "english"}},
    {"tokenize": "zh", "wer": {"distance": "sclite"}, "rouge2": {"tokenize": "13a"}},
    {"tokenize": "none", "chrf": {"whitespace": True}, "rougeL": {"tokenize": "none"}, "pef": {"beta": 0.9}},
    {"tokenize": "char", "normalize": "nfkc,punctuation,subwords", "equivalent": [["a b", "c"]]},
]


def assert_same_rows(columns, written):
    options = build_options(table(OPTION_PARSERS)("", {"metrics": NAMES} | written))
    scorer = Scorer(options, choose_setup(options, ["spaced"], str(len(columns) - 1)))
    segments = [Segment(hypothesis, own) for hypothesis, *own in zip(*columns, strict=True)]
    for segment in segments:
        scorer.learn(segment.references, 1)
    half = len(segments) // 2
    parts = [[column[part] for column in columns] for part in (slice(half), slice(half, None))]
    rows = np.vstack(list(map(scorer.batch_statistics, parts)))
    np.testing.assert_array_equal(rows, scorer.statistics(segments))


@pytest.mark.parametrize("references", [1, 3])
@pytest.mark.parametrize("written", OPTIONS, ids=lambda written: written.get("tokenize"))
def test_odd_text(written, references):
    assert_same_rows(odd_columns(random.Random(references), 150, references), written)


def test_a_speller_that_is_full_starts_again(monkeypatch):
    monkeypatch.setattr(spelling, "_MOST_WORDS", 10)
    assert_same_rows(odd_columns(random.Random(0), 60, 2), {})


def test_line_breaks_long_lines_and_nothing():
    long = " ".join(map(str, random.Random(0).choices(range(50), k=400)))
    assert_same_rows([["well-\nknown a\nb", "", long, "\ud800 a"], ["wellknown b", "", long[::-1], "a"]], {})
    assert_same_rows([[""], [""], [" "]], {})


@pytest.mark.parametrize("letters", ["ab", "abcd", "abcdefghijklmnop"])
def test_spelt_texts_get_the_same_links(letters):
    rng = random.Random(letters)
    for _ in range(1500):
        hypothesis, reference = ("".join(rng.choices(letters, k=rng.randrange(18))) for _ in range(2))
        if rng.random() < 0.5:
            reference = hypothesis[5:] + reference[:3] + hypothesis[:7]
        assert link_spelt(hypothesis, reference) == link_words(list(hypothesis), list(reference))


def test_metrics_are_registered_under_their_own_names():
    assert [metric.name for metric in METRICS.values()] == list(METRICS)


def test_a_metric_loads_without_the_others():
    code = "import sys, hypref.options, hypref.metrics.bleu; sys.exit('hypref.metrics.ter' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
