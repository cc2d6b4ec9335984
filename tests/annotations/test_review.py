import pytest

from hypref_server.annotations.listing import Progress
from hypref_server.annotations.mqm import NO_ERROR, REFERENCE_ERROR, SOURCE_ERROR, penalty
from hypref_server.checks.base import Finding
from hypref_server.errors import InputError
from hypref_server.files.document import Place
from tests.annotations.drafts import DRAFT, MISTRANSLATION, Desk


@pytest.mark.parametrize(
    ("category", "severity", "expected"),
    [
        (MISTRANSLATION, "major", 5),
        ("House/Anything", "minor", 1),
        (MISTRANSLATION, "neutral", 0),
        ("Fluency/Punctuation", "minor", 0.1),
        ("Fluency/Punctuation", "major", 5),
        ("Non-translation!", "major", 25),
        (SOURCE_ERROR, "major", 0),
        (REFERENCE_ERROR, "major", 0),
        (NO_ERROR, "major", 0),
    ],
)
def test_penalties(category, severity, expected):
    assert penalty(category, severity) == expected


def test_progress(tmp_path):
    desk = Desk(tmp_path)
    assert desk.review.progress() == Progress(10, 0, 0, 0, 0, None, None)
    desk.mark(0, "", NO_ERROR)
    desk.mark(4, "food")
    desk.mark(4, "wagon", severity="minor")
    desk.mark(6, "rain", REFERENCE_ERROR)
    desk.mark(9, "Forget")
    assert desk.review.progress() == Progress(10, 4, 4, 0, 0, 11 / 4, 11 / 4)
    desk.replace(4, "food", "dining")
    desk.remove(9)
    desk.settle()
    assert desk.review.progress() == Progress(9, 3, 2, 1, 1, 2, 1 / 3)
    assert [placed.text for placed in desk.review.on_segment(4)] == ["food", "wagon"]


def test_amend_delete_and_undelete(tmp_path):
    desk = Desk(tmp_path)
    placed = desk.mark(4, "food", comment="first")
    desk.replace(4, "food", "dining")
    amended = desk.review.amend(placed.id, category="Style", comment="")
    assert (amended.category, amended.severity, amended.comment) == ("Style", "major", "")
    desk.review.delete(placed.id)
    assert desk.seen() == []
    desk.insert(0, "A heading")
    desk.review.undelete(placed.id)
    desk.review.undelete(placed.id)
    assert desk.seen() == [("fixed", 5, "dining")]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda r: r.annotate(Place(10, 0), Place(10, 0), "Style", "minor"), "Line 11 holds no segment"),
        (lambda r: r.annotate(Place(-1, 0), Place(0, 1), "Style", "minor"), "holds no segment"),
        (lambda r: r.annotate(Place(0, 0), Place(0, 1), "Style", "dire"), "major, minor or neutral"),
        (lambda r: r.annotate(Place(0, 0), Place(0, 1), " ", "minor"), "needs a category"),
        (lambda r: r.delete("nothing"), "no annotation nothing"),
        (lambda r: r.undelete("nothing"), "no deleted annotation"),
        (lambda r: r.dismiss(10, Finding("empty", "warning", "")), "no segment 11"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        change(Desk(tmp_path).review)
    assert not list(tmp_path.iterdir())


def test_the_revision_rises_only_with_what_can_be_seen(tmp_path):
    desk = Desk(tmp_path)
    desk.mark(4, "food")
    placed, revision = desk.settle(), desk.review.revision
    desk.review.reload()
    desk.replace(8, "against", "around")
    assert desk.settle() is placed
    assert desk.review.revision == revision
    desk.replace(4, "Our", "Their")
    assert desk.review.revision > revision


def test_a_dismissal_follows_its_segment_and_can_be_taken_back(tmp_path):
    def thanks(scored):
        if "Thank" in scored.segment.hypothesis:
            yield from (Finding("number", "information", "Odd.", subject=subject) for subject in "ab")

    def found(evaluation):
        evaluation.work.finish()
        return [
            (i, finding.subject) for i in range(len(evaluation.rows)) for finding in evaluation.findings(i)
        ]

    desk = Desk(tmp_path, checks=[thanks])
    finding = Finding("number", "information", "Odd.", subject="a")
    dismissed = desk.review.dismiss(5, finding)
    assert desk.review.dismiss(5, finding) == dismissed
    assert not desk.review.is_reviewed(5)
    desk.insert(0, "A heading", desk.documents)
    desk.replace(6, "you", "you all")
    desk.settle()
    assert found(desk.evaluation) == found(desk.reopened().evaluation) == [(2, "a"), (2, "b"), (6, "b")]
    assert desk.review.dismissed() == [dismissed._replace(segment=6)]
    desk.review.delete(dismissed.id)
    assert (6, "a") in found(desk.evaluation)


def test_where_segments_have_ids_they_decide(tmp_path):
    desk = Desk(
        tmp_path, [f"u{number} {line}" for number, line in enumerate(DRAFT)], None, None, input_format="kaldi"
    )
    assert desk.mark(5, "you").start == Place(5, 9)
    desk.remove(5)
    desk.insert(0, "u5 Cheers")
    assert desk.seen() == [("fixed", 0, "Cheers")]
    desk.replace(0, "u5", "u55")
    assert desk.seen() == [("orphaned",)]
    desk.replace(2, "u1", "u5")
    assert desk.seen() == [("open", 2, "you")]
