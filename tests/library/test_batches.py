"""The kernels for whole corpora give the rows of the plain versions, to the last bit."""

import random
import re
import string
import subprocess
import sys

import numpy as np
import pytest

from hypref.alignment.links import link_spelt, link_words
from hypref.metrics import METRICS
from hypref.options import OPTION_PARSERS, build_options
from hypref.scorer import Scorer, choose_setup
from hypref.segment import Segment
from hypref.text import spelling
from hypref.text.rules import TokenRules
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
]


def assert_same_rows(columns, written):
    options = build_options(table(OPTION_PARSERS)("", {"metrics": NAMES} | written))
    scorer = Scorer(options, choose_setup(options, ["spaced"], str(len(columns) - 1)))
    segments = [Segment(hypothesis, own) for hypothesis, *own in zip(*columns, strict=True)]
    for segment in segments:
        scorer.learn(scorer.lessons(segment), 1)
    half = len(segments) // 2
    parts = [[column[part] for column in columns] for part in (slice(half), slice(half, None))]
    rows = np.vstack(list(map(scorer.batch_statistics, parts)))
    np.testing.assert_array_equal(rows, scorer.statistics(segments))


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
        WordRules("none", lowercase=True, pattern="rouge", sentence_marks=True),
    ],
    ids=lambda rules: rules.signature,
)
def test_cutting_at_once_gives_the_tokenisers_tokens(rules):
    rng = random.Random(0)
    pieces = [*PIECES, *string.punctuation, *"..,,--  5500aΣ\0猫ー’’Ａ。\u3000é"]
    batches = [["".join(rng.choices(pieces, k=rng.randrange(9))) for _ in range(4)] for _ in range(600)]
    spelt = [(texts, found) for texts in batches if (found := spelling._spell_at_once(texts, rules))]
    assert len(spelt) > 300
    for texts, found in spelt:
        tokens = list(found.tokens())
        assert len(set(tokens)) == len(tokens)
        assert [[tokens[ord(each)] for each in text] for text in found.texts] == list(
            map(rules.tokens, texts)
        )


@pytest.mark.parametrize("references", [1, 2])
@pytest.mark.parametrize("lowercase", [False, True])
def test_text_that_can_be_cut_at_once(references, lowercase):
    columns = odd_columns(random.Random(3), 150, references)
    columns = [[re.sub(r"\x1c|[.,]{2,}", "", text) for text in column] for column in columns]
    assert all(spelling._spell_at_once(column, TokenRules("13a")) for column in columns)
    assert_same_rows(columns, {"lowercase": lowercase})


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
