"""A row reads the same, whatever it is made for, and whenever its scores are put into words."""

import random
from pathlib import Path

import pytest

from hypref_server.checks.base import UNWORDED, Finding
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import open_sides
from hypref_server.files.document import Document
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import build_settings
from tests.support.odd_text import odd_columns


def evaluation_of(metrics, live, **settings):
    columns = dict(zip(("hyp", "one", "other"), odd_columns(random.Random(1), 80, 2), strict=True))
    settings = build_settings({"metrics": metrics, **settings}, None)
    pair = Pair(Path("hyp"), (Path("one"), Path("other")), None, "lines")
    sides = open_sides(pair, settings, lambda path: Document("\n".join(columns[path.name]) + "\n"))
    return Evaluation(sides, settings, live=live)


def shown(evaluation):
    maker = evaluation.maker
    return [
        ([maker.worded(row, each) for each in row.findings], maker.headline(row)) for row in evaluation.rows
    ]


@pytest.mark.parametrize("metrics", [["wer", "bleu", "pet", "pef"], ["chrf", "pef"]])
def test_rows_read_the_same_worded_alone_together_or_at_once(metrics):
    typed, scrolled, listed = (evaluation_of(metrics, live) for live in (True, True, False))
    for index in range(len(typed.rows)):
        typed.refresh(range(index, index + 1))
    scrolled.work.finish()
    scrolled.maker.word(scrolled.rows)
    listed.keep_to_findings(with_hints=True)
    listed.work.finish()
    assert shown(scrolled) == shown(listed) == shown(typed)
    assert [(row.edits, row.words) for row in scrolled.rows] == [(row.edits, row.words) for row in typed.rows]
    hints = [each.message for findings, *_ in shown(typed) for each in findings if each.code == "score"]
    assert len(hints) > 20
    assert UNWORDED not in hints


@pytest.mark.parametrize(
    ("settings", "unread"),
    [
        ({}, {"bleu", "chrf", "pef"}),
        ({"checks": {"score": "warning", "insertion": "warning"}}, {"pef"}),
        ({"thresholds": {"pef": {"warning": 0.99}}}, set()),
    ],
)
def test_findings_and_notices_need_no_other_statistics(settings, unread):
    whole, lean = (evaluation_of(["bleu", "chrf", "ter", "pet", "pef"], False, **settings) for _ in range(2))
    lean.keep_to_findings(with_hints=False)
    whole.work.finish()
    lean.work.finish()
    assert lean.maker.unread == unread
    assert [row.findings for row in lean.rows] == [row.findings for row in whole.rows]
    assert lean.notices() == whole.notices()


def test_a_check_may_ask_for_any_score():
    def check(scored):
        yield Finding("score", "warning", repr(scored.scores["bleu"]))

    whole = evaluation_of(["bleu"], live=False)
    whole, lean = (Evaluation(whole.sides, whole.settings, [check]) for _ in range(2))
    lean.keep_to_findings(with_hints=False)
    whole.work.finish()
    lean.work.finish()
    assert [row.findings for row in lean.rows] == [row.findings for row in whole.rows]
