import pytest

import hypref
from hypref.inference.queries import ModelError

SMALL = "distilbert/distilbert-base-cased-distilled-squad"
FILLER = "The weather stayed calm all week. "


def outcome(question, text, reference=None, accepted="?", **options):
    options = {"model": SMALL, "questions": [[{"question": question, "answer": accepted}]], **options}
    return hypref.explain(text, reference, "qa", qa=options).details["qa"].outcomes[0]


@pytest.mark.parametrize(
    ("question", "text", "answer", "probability"),
    [
        (
            "How much did the company lose?",
            "The company lost 40 million euros last year.",
            "40 million euros",
            0.921,
        ),
        (
            "How much did the company lose?",
            "The company lost 14 million euros last year.",
            "14 million euros",
            0.918,
        ),
        ("Where will the talks resume?", "The talks will resume on Monday.", "Monday", 0.969),
    ],
)
def test_reference_values(question, text, answer, probability):
    found = outcome(question, text).in_hypothesis
    assert found.text == text[found.start : found.end] == answer
    assert found.probability == pytest.approx(probability, abs=6e-4)


def test_a_corpus_with_a_question_that_fails_on_the_reference():
    reference = "The police officer injured the driver."
    questions = [
        {"question": "Who was injured?", "answer": "driver"},
        {"question": "Where?", "answer": "Rome"},
    ]
    hypotheses = ["The driver was injured by the police officer.", "The driver injured the police officer."]
    scores = hypref.score(
        hypotheses, [reference] * 2, "qa", qa={"model": SMALL, "questions": [questions] * 2}
    )
    assert [line.scores["qa"].score for line in scores.lines] == [1, 0]
    assert scores.corpus["qa"].unusable == 2


@pytest.mark.parametrize("before", [52, 60])
def test_a_long_text_is_read_to_its_end(before):
    """After 52 sentences the answer stands at the first window's end."""
    text = f"{FILLER * before}The ferry leaves at half past nine. {FILLER * (60 - before)}"
    found = outcome("When does the ferry leave?", text).in_hypothesis
    assert (found.text, found.start) == ("half past nine", text.index("half"))


def test_odd_inputs_are_answered_or_reported():
    assert "202 tokens" in outcome("very " * 200 + "long?", "A text.").problem
    assert outcome("Who?", "\u200b").in_hypothesis.text == ""
    assert outcome("Who won?", "😀 \ud83d [SEP] Ana won.", accepted="Ana").in_hypothesis.accepted


def test_the_default_model_can_find_no_answer():
    questions = [[{"question": "What should not be taken with the tablets?", "answer": "alcohol"}]] * 2
    hypotheses = ["Do not take the tablets with alcohol.", "Take the tablets with alcohol."]
    scores = hypref.score(hypotheses, None, "qa", qa={"questions": questions})
    assert [line.scores["qa"].score for line in scores.lines] == [1, 0]


def test_a_model_for_another_task_is_refused():
    with pytest.raises(ModelError, match="not trained for this task"):
        outcome("Who?", "Ana", model="distilbert/distilbert-base-uncased")
