"""Perplexity from the log-probabilities that a system wrote, which needs no model."""

import json
import math

import numpy as np
import pytest

import hypref
from hypref.metrics.base import Setup
from hypref.metrics.perplexity import Perplexity
from hypref.segment import Segment
from hypref.text.rules import TokenRules
from tests.support.corpora import data_path, read_lines


def score(hypotheses, **options):
    return hypref.score(hypotheses, None, "perplexity", perplexity=options)


def explain(hypothesis, **options):
    return hypref.explain(hypothesis, None, "perplexity", perplexity=options)


def test_the_two_corpus_figures():
    scores = score(["a", "b c d"], logprobs=[[-3], [-1, -1, -1]], base=2)
    assert [line.scores["perplexity"].score for line in scores.lines] == pytest.approx([8, 2])
    corpus = scores.corpus["perplexity"]
    assert (corpus.score, corpus.token_weighted, corpus.tokens) == pytest.approx((4, 2**1.5, 4))
    assert corpus.signature.startswith("perplexity|source:logprobs|base:2|")
    assert scores.notices == []


@pytest.mark.parametrize(("base", "expected"), [("e", math.e**2), (math.e, math.e**2), ("2", 4), (10, 100)])
def test_bases(base, expected):
    assert score(["a"], logprobs=["-2"], base=base).corpus["perplexity"].score == pytest.approx(expected)


@pytest.mark.parametrize(
    "line",
    [
        "-1 -3",
        " -1.0\t−3e0\r",
        "[-1.0, -3.0]",
        "-1,-3",
        "-4.0,0.0",
        "-4 0.00001",
        (-1, -3),
        np.array([-1.0, -3]),
    ],
)
def test_ways_to_write_a_line(line):
    assert score(["a b"], logprobs=[line]).corpus["perplexity"].score == pytest.approx(math.e**2)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("-1 0.7", "“0.7” is above 0"),
        ("-1 oops", "“oops”"),
        ("-1,0 -2,0", "“-1,0”"),
        ("nan", "“nan”"),
        ("-inf", "“-inf”"),
        ("-1e308 -1e308", "too low"),
        ("", "no log-probabilities"),
    ],
)
def test_bad_numbers_are_reported_and_not_scored(line, cause):
    scores = score(["a", "b"], logprobs=[line, "-1"])
    assert scores.lines[0].scores["perplexity"].score is None
    assert scores.corpus["perplexity"].score == pytest.approx(math.e)
    assert "leaves out 1 segment: the log-probabilities" in scores.notices[0]
    json.dumps(scores.to_dict(), allow_nan=False)
    assert cause in str(explain("a", logprobs=[line]))


@pytest.mark.parametrize(
    "options", [{"base": 3}, {"base": True}, {"logprobs": 5}, {"logprobs": [[None]]}, {"tokens": [[1]]}]
)
def test_bad_options_are_named(options):
    with pytest.raises(hypref.OptionError, match=f"perplexity.{next(iter(options))} must be"):
        score(["a"], **options)


@pytest.mark.parametrize(
    "tokens",
    [
        "the caf@@ é &apos;s",
        "▁The ▁caf é 's",
        "The ĠcafÃ © 's",
        "▁The ▁caf <0xC3> <0xA9>",
        "the caf ##é 's </s>",
        ["The", " caf", "é", "'s"],
    ],
)
def test_subwords_are_joined_and_placed(tokens):
    explained = explain(" The café's", logprobs=[-0.1, -2, -1, -0.2, -0.3], tokens=[tokens])
    detail = explained.details["perplexity"]
    (word,) = (word for word in detail.words if "café" in word.text)
    assert explained.hypothesis[word.start : word.end] == word.text
    assert word.loss >= 3
    assert sum(word.loss for word in detail.words) == pytest.approx(3.3)
    assert detail.end_loss == 0.3
    assert "most surprising: “café" in str(explained)


def test_without_tokens_the_words_serve_if_they_fit():
    assert "“b” (5%), the end (37%)" in str(explain("a b", logprobs="-0.1 -3 -1"))
    assert "token 2 (5%)" in str(explain("a b", logprobs="-0.1 -3 -0.1 -0.1"))


def test_tokens_of_some_other_output_are_reported():
    assert "do not match" in score(["a b c"], logprobs=["-1"], tokens=["a b c"]).notices[0]
    assert "3 tokens given for 1 value" in str(explain("a b c", logprobs="-1", tokens="a b c"))


def test_an_edited_line_keeps_its_number_and_says_that_it_is_stale():
    metric = Perplexity(Setup(TokenRules("13a"), False, "1"), logprobs="fairseq", base="2")
    given = {"perplexity.logprobs": "-1 -3", "perplexity.tokens": "old words"}
    fresh, edited = (
        Segment("old words", [""], given),
        Segment("new words", [""], given | {"perplexity.stale": "1"}),
    )
    assert metric.queries(edited) == ()
    rows = metric.statistics([fresh, edited])
    before, now = (metric.line_score(row.tolist(), edited) for row in rows)
    assert (before.stale, now.stale, now.score) == (False, True, before.score)
    assert metric.wording.brief(now) == "Perplexity 4.00 (stale)"
    detail = metric.explain(edited)
    assert metric.wording.describe(now, detail).startswith("edited since")
    assert [metric.wording.describe_word(detail, offset) for offset in (0, 4)] == [None, "probability 13%"]
    assert "stale in 1 segment" in metric.corpus_notices(rows.sum(axis=0).tolist())[0]


def test_a_real_system():
    logprobs = read_lines(data_path("logprobs/mlqe.ro-en.logprobs.txt"))
    tokens = read_lines(data_path("logprobs/mlqe.ro-en.tokens.txt"))
    hypotheses = [json.loads(row)["hyp"] for row in read_lines(data_path("human/postedit-mlqe.ro-en.jsonl"))]
    scores = score(hypotheses, logprobs=logprobs, tokens=tokens)
    means = [np.mean([float(field) for field in line.split()]) for line in logprobs]
    assert scores.corpus["perplexity"].score == pytest.approx(math.exp(-np.mean(means)))
    assert scores.notices == []
    for hypothesis, values, own in list(zip(hypotheses, logprobs, tokens, strict=True))[::10]:
        words = explain(hypothesis, logprobs=values, tokens=own).details["perplexity"].words
        covered = "".join(hypothesis[word.start : word.end] for word in words)
        assert covered.replace(" ", "") == hypothesis.replace(" ", "")
