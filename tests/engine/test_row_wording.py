"""A row's scores are put into the same words, whenever and however that is done."""

import random
from pathlib import Path

import pytest

from hypref_server.checks.base import UNWORDED
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import open_sides
from hypref_server.files.document import Document
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import build_settings
from tests.support.odd_text import odd_columns


def evaluation_of(metrics, live):
    columns = dict(zip(("hyp", "one", "other"), odd_columns(random.Random(1), 80, 2), strict=True))
    settings = build_settings({"metrics": metrics}, None)
    pair = Pair(Path("hyp"), (Path("one"), Path("other")), None, "lines")
    sides = open_sides(pair, settings, lambda path: Document("\n".join(columns[path.name]) + "\n"))
    return Evaluation(sides, settings, live=live)


def shown(evaluation):
    maker = evaluation.maker
    return [
        ([maker.worded(row, each) for each in row.findings], maker.headline(row), row.edits, row.words)
        for row in evaluation.rows
    ]


@pytest.mark.parametrize("metrics", [["wer", "bleu", "pet", "pef"], ["chrf", "pef"]])
def test_rows_read_the_same_worded_alone_together_or_at_once(metrics):
    typed, scrolled, listed = (evaluation_of(metrics, live) for live in (True, True, False))
    for index in range(len(typed.rows)):
        typed.refresh(range(index, index + 1))
    scrolled.work.finish()
    scrolled.maker.word(scrolled.rows)
    listed.word_all_hints()
    listed.work.finish()
    assert shown(scrolled) == shown(listed) == shown(typed)
    hints = [each.message for findings, *_ in shown(typed) for each in findings if each.code == "score"]
    assert len(hints) > 20
    assert UNWORDED not in hints
