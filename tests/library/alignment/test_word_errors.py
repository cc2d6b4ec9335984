import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import hypref
from hypref.alignment.edits import align, tally
from hypref.alignment.look_alikes import choose_matches, pair_look_alikes
from hypref.metrics.base import Metric
from hypref.options import Options
from hypref.scorer import Scorer, choose_setup
from hypref.segment import Segment


def substituted(hypothesis, reference):
    alignment = hypref.explain(hypothesis, reference, "wer").details["wer"]
    return [
        (alignment.hypothesis_tokens[i].text, alignment.reference_tokens[j].text)
        for kind, here, there in alignment.edits
        if kind == "substitution"
        for i, j in zip(here, there, strict=True)
    ]


@pytest.mark.parametrize("reference", ["the harbour big old", "the big harbour old", "the big old harbour"])
def test_a_word_is_paired_with_the_one_that_looks_like_it(reference):
    assert substituted("the harbor", reference) == [("harbor", "harbour")]
    assert substituted(reference, "the harbor") == [("harbour", "harbor")]


def test_a_match_moves_if_that_pairs_better():
    for reference in ("dog the cat the pig", "pig the dog the cat"):
        assert substituted("the kat", reference) == [("kat", "cat")]


words = st.lists(st.sampled_from(["sail", "sale", "sails", "boat", "boot", "a", "the"]), max_size=40)


@given(words, words)
def test_pairing_look_alikes_changes_no_count(hypothesis, reference):
    plain = align(hypothesis, reference)
    edits = pair_look_alikes(plain, hypothesis, reference)
    assert tally(edits) == tally(plain)
    assert [i for edit in edits for i in edit.hypothesis] == list(range(len(hypothesis)))
    assert [j for edit in edits for j in edit.reference] == list(range(len(reference)))
    for kind, here, there in edits:
        assert all(
            (hypothesis[i] == reference[j]) == (kind == "match") for i, j in zip(here, there, strict=False)
        )


@given(words, words)
@example(["the", "kat"], ["pig", "the", "dog", "the", "cat"])
@example(["the", "kat"], ["the", "cat", "the", "pig", "dog"])
def test_the_matches_alone_are_those_that_pairing_look_alikes_gives(hypothesis, reference):
    def matches(pair):
        edits = pair(align(hypothesis, reference), hypothesis, reference)
        return [link for kind, *runs in edits if kind == "match" for link in zip(*runs, strict=True)]

    assert matches(choose_matches) == matches(pair_look_alikes)


@pytest.mark.parametrize(
    ("hypothesis", "reference", "counts"),
    [
        ("The crossing takes 40 minutes.", "the crossing takes forty minutes", (1, 1, 1)),
        ("a listen-only call , Grace.", "a listen only call grace", (0, 4, 0)),
        ("25 tres", "twenty five trees", (0, 0, 2)),
        ("$1,000 or 5%", "$1000 or five percent", (0, 0, 3)),
        ("1.5 and -3 were 40 [noise]", "15 and 3 we're fourteen", (0, 0, 0)),
    ],
)
def test_errors_of_form(hypothesis, reference, counts):
    alignment = hypref.explain(hypothesis, reference, "wer").details["wer"]
    assert tuple(alignment.errors_of_form().values()) == counts


def test_an_explanation_says_how_many_errors_are_of_form():
    said = str(hypref.explain("The crossing takes 40 minutes.", "the crossing takes forty minutes", "wer"))
    assert said.endswith("only form: case 1, punctuation 1, numbers 1")


@pytest.mark.parametrize("name", ["wer", "pet"])
def test_the_figures_of_many_totals_are_those_of_each(name):
    options = Options(metrics=(name,))
    scorer = Scorer(options, choose_setup(options, ["a b c"], "1"))
    rows = scorer.statistics([Segment("c a x", ["a b c d"]), Segment("a", [""]), Segment("", ["a"])])
    metric, totals = scorer.metrics[name], rows[:, scorer.columns[name]]
    np.testing.assert_array_equal(metric.figures(totals), Metric.figures(metric, totals))
