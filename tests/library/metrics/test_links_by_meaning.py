"""LRscore and the word-order scores with a model's links, from made-up answers."""

import pytest

import hypref
from hypref.alignment.meaning import parallel_blocks
from tests.support.made_up_answers import answered, corpus, neighbours, scorer_for

SYNONYMS = neighbours(boat="ferry", departs="leaves", midday="noon", around="at")
REFERENCE = "ferry leaves at noon"
PARAPHRASE = "around midday boat departs"


@pytest.mark.parametrize("name", ["pet", "pef", "kendall", "spearman", "hamming", "ulam", "fuzzy"])
def test_a_paraphrased_clause_that_moved_scores_as_the_same_words_would(name):
    scorer = scorer_for(name, **{name: {"link": "meaning"}})
    line = scorer.explain(answered(scorer, PARAPHRASE, ["", REFERENCE], SYNONYMS))
    same = hypref.explain("at noon ferry leaves", REFERENCE, name).scores[name]
    assert (line.scores[name].score, line.scores[name].permutation) == (same.score, (3, 4, 1, 2))
    assert "|link:meaning|model:sentence-transformers/LaBSE|layer:8|" in line.scores[name].signature
    said = scorer.metrics[name].wording.describe_word(line.details[name], 0)
    assert said.startswith("linked by meaning to “at”, ")


@pytest.mark.parametrize("name", ["pef", "lrscore"])
@pytest.mark.parametrize(("answer", "pending"), [(None, True), (lambda query: {"failure": "no"}, False)])
def test_a_line_without_an_answer_leaves_the_corpus_without_a_score(name, answer, pending):
    scorer = scorer_for(name, pef={"link": "meaning"})
    segments = [
        answered(scorer, PARAPHRASE, [REFERENCE], each, source=REFERENCE) for each in (SYNONYMS, answer)
    ]
    scores, notices = corpus(scorer, segments)
    line = scorer.explain(segments[1])
    assert [(each.score, each.pending) for each in (scores[name], line.scores[name])] == [(None, pending)] * 2
    assert ("pending" if pending else "could not run") in line.descriptions[name]
    assert notices == []


def test_exact_links_and_given_alignments_need_no_model_and_the_model_is_named_once():
    given = {"hypothesis-alignment": ["0-0"], "reference-alignment": ["0-0"]}
    assert not scorer_for("pef,lrscore", lrscore=given).needs_models
    scorer = scorer_for("pef,lrscore,coverage", coverage={"model": "mine"}, pef={"link": "meaning"})
    assert all("|model:mine|" in each for each in scorer.signatures().values())
    with pytest.raises(hypref.OptionError, match="stem has no use"):
        scorer_for("pef", pef={"link": "meaning", "stem": "english"})


@pytest.mark.parametrize("kept", [(), ("hypothesis-alignment",), ("reference-alignment",)])
def test_lrscore_makes_the_alignments_that_are_not_given(kept):
    source = "ferry leaves at noon sharp"
    given = {"hypothesis-alignment": ["0-2 1-3 2-0 3-1"], "reference-alignment": ["0-0 1-1 2-2 3-3"]}
    wanted = hypref.score([PARAPHRASE], [REFERENCE], "lrscore", lrscore=given | {"source": [source]})
    scorer = scorer_for("lrscore", lrscore={key: given[key] for key in kept})
    segment = answered(scorer, PARAPHRASE, [REFERENCE], SYNONYMS, source=source)
    assert len(segment.answers) == 2 - len(kept)
    assert corpus(scorer, [segment])[0]["lrscore"].score == wanted.corpus["lrscore"].score < 0.5


def test_lrscore_sees_the_order_of_a_script_without_spaces():
    scorer = scorer_for("lrscore", "今天下雨")
    line = scorer.explain(answered(scorer, "下雨今天", ["今天下雨"], SYNONYMS, source="今天下雨"))
    assert line.details["lrscore"].hypothesis_ranks == (3, 4, 1, 2)


@pytest.mark.parametrize(
    ("tied", "cuts"),
    [
        ([(0, 0), (1, 1), (1, 2), (2, 3)], [(1, 1), (2, 3)]),  # a sentence is split
        ([(0, 0), (1, 1), (2, 3), (3, 4)], [(1, 1), (3, 4)]),  # one is dropped
        ([(0, 0), (1, 3), (2, 1), (3, 2), (4, 4)], [(4, 4)]),  # one has moved
        ([], []),
    ],
)
def test_two_texts_are_cut_where_no_sentence_reaches_across(tied, cuts):
    by_chance = [(0, 3), (2, 0)]
    assert parallel_blocks(tied * 6 + by_chance) == cuts
