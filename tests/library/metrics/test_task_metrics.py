"""`entailment` and `qa`, from made-up answers. tests/models runs the real models."""

import pytest

import hypref
from hypref.text.questions import same_answer
from tests.support.made_up_answers import answered, corpus, inference, reader, scorer_for

GERMAN = "Der Zug ist nicht pünktlich, und wir warten auf den Bus"
LOSS = {"question": "How much was lost?", "answers": ["40 euros", "forty euros"]}
DAY = {"question": "When?", "answer": "Monday"}


@pytest.mark.parametrize(
    ("forward", "backward", "verdict", "probability"),
    [
        ([0.9, 0.0], [0.5, 0.1], "same", 0.5),
        ([0.9, 0.0], [0.1, 0.2], "omitted", 0.9),
        ([0.2, 0.1], [0.9, 0.0], "added", 0.8),
        ([0.2, 0.1], [0.1, 0.1], "omitted and added", 0.8),
        ([0.9, 0.0], [0.3, 0.6], "contradicted", 0.6),
    ],
)
def test_the_score_is_the_lower_direction(forward, backward, verdict, probability):
    scorer = scorer_for("entailment")
    explanation = scorer.explain(answered(scorer, "a", ["b"], inference(forward, backward)))
    assert explanation.scores["entailment"].score == min(forward[0], backward[0])
    detail = explanation.details["entailment"]
    assert (detail.verdict, detail.probability) == (verdict, pytest.approx(probability))


def test_the_best_reference_that_fits_the_model_counts():
    answers = {
        "far": {"forward": [0.9, 0], "backward": [0.1, 0]},
        "long": {"tokens": 600, "limit": 512},
        "near": {"forward": [0.6, 0], "backward": [0.7, 0]},
    }
    scorer = scorer_for("entailment")
    explanation = scorer.explain(answered(scorer, "a", ["", *answers], lambda query: answers[query.texts[0]]))
    assert (explanation.scores["entailment"].score, explanation.details["entailment"].reference) == (0.6, 3)


def test_blank_and_equal_lines_need_no_model():
    scores = hypref.score(
        ["", "a", " ", "(Applause)  now"], ["a", "", "", ["b", "(Applause) now"]], "entailment"
    )
    assert [line.scores["entailment"].score for line in scores.lines] == [0, 0, 1, 1]
    assert scores.corpus["entailment"].passed == 0.5


def test_a_line_that_is_too_long_is_reported_and_left_out():
    scorer = scorer_for("entailment")
    long = answered(scorer, "a", ["b"], lambda query: {"tokens": 600, "limit": 512})
    scores, notices = corpus(scorer, [long, answered(scorer, "a", ["b"], inference([0.8, 0], [0.9, 0]))])
    assert scores["entailment"].score == 0.8
    assert notices == ["Entailment leaves out 1 segment: with the reference it is too long for the model."]
    assert "600 tokens" in str(scorer.explain(long))


@pytest.mark.parametrize("name", ["entailment", "qa"])
def test_the_model_follows_the_language(name):
    asked = {"questions": []} if name == "qa" else {}
    english, other = (
        scorer_for(name, text, **{name: asked}).metrics[name] for text in ("It was good", GERMAN)
    )
    assert english.model != other.model
    assert english.notices() == other.notices() == []
    (notice,) = scorer_for(name, GERMAN, **{name: {**asked, "model": english.model}}).metrics[name].notices()
    assert "reads English" in notice
    assert other.model in notice


def test_the_corpus_counts_questions_and_not_lines():
    scorer = scorer_for("qa", qa={"questions": [[LOSS, DAY], LOSS, None]})
    read = reader("40 euros", "14 euros", "Forty Euros.")
    lines = [("Forty Euros.", "40 euros"), ("14 euros", ""), ("a", "b")]
    segments = [answered(scorer, own, [theirs], read, n) for n, (own, theirs) in enumerate(lines)]
    assert [scorer.explain(segment).scores["qa"].score for segment in segments] == [1, 0, None]
    scores, (notice,) = corpus(scorer, segments)
    assert (scores["qa"].score, scores["qa"].questions, scores["qa"].unusable) == (0.5, 2, 1)
    assert notice.startswith("QA leaves out 1 question")
    assert str(scorer.explain(segments[0])) == (
        "QA 1.00 (1/1): “When?” is not counted: the reference itself gives “40 euros”, not “Monday” · "
        "“How much was lost?” gives “Forty Euros.”"
    )


def test_one_reference_that_passes_is_enough():
    scorer = scorer_for("qa", qa={"questions": [[LOSS]]})
    segment = answered(scorer, "", ["", "nothing", "40 euros"], reader("40 euros"))
    explanation = scorer.explain(segment)
    assert (explanation.scores["qa"].score, explanation.details["qa"].outcomes[0].reference) == (0, 2)


def test_an_edit_asks_nothing_new_of_the_reference():
    scorer = scorer_for("qa", qa={"questions": [[LOSS, DAY]]})
    before, after = (set(scorer.queries(answered(scorer, own, ["r"], None))) for own in ("a", "b"))
    assert sorted(query.texts for query in after - before) == [("How much was lost?", "b"), ("When?", "b")]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("The Driver.", "driver", True),
        ("U.S.", "US", True),
        ("5mg", "5 mg", True),
        ("1,000", "1000", True),
        ("“３点”", "3点", True),
        ("İzmir", "izmir", True),
        ("3–5", "3-5", True),
        ("On Monday", "Monday", True),
        ("to Rome", "from Rome", False),
        ("3.5", "35", False),
        ("−5", "5", False),
        ("$5", "€5", False),
        ("5%", "5", False),
        ("vitamin A", "vitamin", False),
        ("not good", "good", False),
        ("?", "!", False),
    ],
)
def test_which_answers_are_the_same(one, other, same):
    assert same_answer(one, other, english=True) == same_answer(other, one, english=True) == same


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ([[{"question": "Who?"}]], r"qa.questions\[0\]: the question 'Who\?' has no accepted answer"),
        ([["Who?"]], 'an object with "question" and "answers"'),
        ([[{"question": "Is it?", "answer": True}]], "an answer must be a string"),
        ({1: [DAY]}, "a list of questions for each segment"),
        ([[DAY], [DAY]], "2 items for 1 segment"),
        ("questions.tsv", "reads no files"),
    ],
)
def test_bad_questions_are_named(questions, message):
    with pytest.raises(hypref.OptionError, match=message):
        hypref.explain("a", None, "qa", qa={"questions": questions})


def test_without_questions_a_notice_says_what_to_set():
    scores = hypref.score(["a"], None, "qa")
    assert scores.corpus["qa"].score is None
    assert "set qa.questions" in scores.notices[0]
