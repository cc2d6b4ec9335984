"""`meaning` and `question`, from made-up answers."""

import pytest

from hypref_server.checks.base import Context, ScoredSegment
from hypref_server.checks.meaning import check_meaning, check_questions
from hypref_server.project.settings.schema import CheckSettings
from tests.support.made_up_answers import answered, inference, reader, scorer_for

CONTRADICTION = inference([0.001, 0.998], [0.001, 0.997])
OMISSION = inference([0.99, 0], [0.2, 0])
LOSS = [[{"question": "How much?", "answers": ["40 euros"]}]]


def findings(hypothesis, references, answer, metrics="entailment", **options):
    scorer = scorer_for(metrics, **options)
    segment = answered(scorer, hypothesis, references, answer)
    context = Context(scorer, CheckSettings(), [f"ref{n}" for n in range(len(references))])
    scored = ScoredSegment(segment, scorer.explain(segment).scores, context, None)
    return [*check_meaning(scored), *check_questions(scored)]


def test_a_contradiction_is_marked_on_the_word_that_differs():
    (finding,) = findings("It was not good", ["It was good"], CONTRADICTION)
    assert finding[:5] == (
        "meaning",
        "information",
        "Meaning contradicted: this line and the reference cannot both be true (probability 99%).",
        7,
        10,
    )
    assert finding.subject == "contradicted"


@pytest.mark.parametrize(
    ("hypothesis", "reference", "here", "there"),
    [
        ("Shut on Mondays.", "Shut on Mondays and holidays.", "Mondays", "and holidays"),
        ("The red van left.", "The big red van left.", "The red", "big"),
        ("这部电影不好看。", "这部电影很好看。", "不", "很"),
        ("It works?", "It works.", "It works?", "It works."),
        (" A b c d e f g h. ", "Z b c d e f g y.", "A b c d e f g h.", "Z b c d e f g y."),
        ("Yes", "…", "Yes", "…"),
    ],
)
def test_where_the_mark_stands(hypothesis, reference, here, there):
    (finding,) = findings(hypothesis, [reference], OMISSION)
    assert finding.message.startswith("Meaning omitted: the reference says something")
    assert hypothesis[finding.start : finding.end] == here
    assert reference[finding.related.start : finding.related.end] == there


def test_the_threshold_decides():
    assert findings("a", ["b"], OMISSION, entailment={"threshold": 0.2}) == []
    (finding,) = findings("a", ["", "b"], OMISSION, entailment={"threshold": 0.21})
    assert (
        finding.message == "Meaning omitted: ref1 says something that this line does not (probability 80%)."
    )


@pytest.mark.parametrize(
    ("hypothesis", "reference", "answer", "metrics"),
    [
        ("a", "b", None, "entailment"),
        ("a", "b", CONTRADICTION, "wer"),
        ("a", "b", lambda query: {"failure": "no memory"}, "entailment"),
        ("a", "b", lambda query: {"tokens": 600, "limit": 512}, "entailment"),
        ("a  b", "a b", CONTRADICTION, "entailment"),
        ("", "b", CONTRADICTION, "entailment"),
        ("...", "b", CONTRADICTION, "entailment"),
        ("a", "", CONTRADICTION, "entailment"),
    ],
)
def test_nothing_is_said_without_a_verdict_of_the_model(hypothesis, reference, answer, metrics):
    assert findings(hypothesis, [reference], answer, metrics) == []


@pytest.mark.parametrize(
    ("hypothesis", "reference", "expected"),
    [
        ("Lost 40 euros", "Down 40 euros", []),
        ("", "Down 40 euros", []),
        ("Lost 14 euros", "Down 40 euros", ["[14 euros] “How much?” gives “14 euros”, not “40 euros”."]),
        ("Lost a lot", "", ["[Lost a lot] “How much?” gives no answer, not “40 euros”."]),
        (
            "Lost 40 euros",
            "Down 14 euros",
            [
                "[Lost] “How much?” is not counted: the reference itself gives “14 euros”, not “40 euros”. "
                "Reword the question, or accept that answer."
            ],
        ),
    ],
)
def test_questions(hypothesis, reference, expected):
    found = findings(hypothesis, [reference], reader("40 euros", "14 euros"), "qa", qa={"questions": LOSS})
    assert [f"[{hypothesis[each.start : each.end]}] {each.message}" for each in found] == expected


def test_a_pending_question_is_not_a_failed_one():
    assert findings("Lost 14 euros", ["Down 40 euros"], None, "qa", qa={"questions": LOSS}) == []
