"""What holds for any metric."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hypref
from hypref.options import Options
from hypref.scorer import Scorer, choose_setup
from hypref.segment import Segment
from tests.support.metric_names import TEXT_METRICS

text = st.lists(st.sampled_from(["a", "b", "Ab", " ", " ", ".", "İ", "好", "\t", "&amp;"]), max_size=9).map(
    "".join
)


def said_of_words(name, hypothesis, references, offsets, attached=None, **options):
    chosen = Options(metrics=(name,), by_metric={name: options})
    scorer = Scorer(chosen, choose_setup(chosen, references, "1"))
    detail = scorer.explain(Segment(hypothesis, references, attached)).details[name]
    return [scorer.metrics[name].wording.describe_word(detail, offset) for offset in offsets]


@pytest.mark.parametrize("name", TEXT_METRICS)
@settings(max_examples=25)
@given(text, st.lists(text, min_size=1, max_size=3))
def test_odd_text_is_scored_and_explained(name, hypothesis, references):
    scores = hypref.score([hypothesis], [references], name)
    json.dumps(scores.to_dict(), allow_nan=False)
    assert scores.corpus[name].signature.startswith(f"{name}|")
    assert "" not in said_of_words(name, hypothesis, references, range(len(hypothesis) + 1))


def test_an_empty_corpus_has_no_scores():
    assert {score.score for score in hypref.score([], [], TEXT_METRICS).corpus.values()} == {None}


@pytest.mark.parametrize(
    ("name", "word", "said"),
    [
        ("cer", "ferries", "“ies” for “y”"),
        ("ter", "at", "shifted 3 places later, then matches"),
        ("ter", "ferries", "substituted for “ferry”"),
        ("chrf", "ferries", "credit for “ferr”"),
        ("kendall", "at", "on the wrong side of 2 words"),
        ("spearman", "the", "2 places too late"),
        ("hamming", "noon", "rank 2 here, 4 in the reference"),
        ("ulam", "ferries", "not linked"),
        ("fuzzy", "the", "starts a chunk, after a jump from “noon”"),
        ("ribes", "leave", "out of order with 2 words"),
    ],
)
def test_what_is_said_of_a_word(name, word, said):
    hypothesis = "at noon the ferries leave"
    reference = "at noon the ferry leave" if name == "cer" else "the ferry leave at noon"
    (actual,) = said_of_words(name, hypothesis, [reference], [hypothesis.index(word)])
    assert actual == said


def test_lrscore_traces_a_word_to_the_source():
    attached = {"lrscore.hypothesis-alignment": "0-1 1-0", "lrscore.reference-alignment": "0-0 1-1"}
    files = {"hypothesis_alignment": "hyp.align", "reference_alignment": "ref.align"}
    assert said_of_words("lrscore", "b a c", ["a b"], [0, 4], attached, **files) == [
        "from source word 2, rank 1 here, 2 in the reference",
        "aligned to no source word",
    ]
