"""The CSV export, edited by a colleague and imported again."""

import csv
import io
import shutil

import pytest
from openpyxl import Workbook

from hypref_server.annotations.mqm import NO_ERROR, OMISSION
from hypref_server.files.document import Place
from tests.annotations.commands import annotations, listed
from tests.annotations.drafts import DRAFT, Desk
from tests.support.terminal import run, run_json

LINES = [*DRAFT[:7], "Nobody knew whose café it was.", '=SUM(A1) is "quoted"; twice', DRAFT[9]]


@pytest.fixture
def desk(tmp_path):
    (tmp_path / "own").mkdir()
    desk = Desk(tmp_path / "own", LINES)
    desk.mark(0, "drives", comment="007")
    desk.mark(1, "Thank", NO_ERROR)
    desk.mark(2, "cat", "Style", "minor", "-1 from me,\nreally", nth=1)
    desk.review.annotate(Place(3, 12), Place(3, 12), OMISSION, "major")
    desk.mark(4, "food wagon", comment="'=x")
    desk.mark(7, "café", comment="Übung 😀")
    desk.mark(8, "=SUM(A1)", comment="1/2")
    desk.review.score(4, 62.5)
    desk.review.score(6, 100)
    desk.replace(4, "food wagon", "restaurant car")
    desk.save()
    return desk


def exported(desk):
    text = annotations(desk.folder, "export", "hyp.txt", "--format", "csv").stdout_bytes.decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline="")))


def saved(rows, delimiter=",", encoding="utf-8-sig"):
    output = io.StringIO()
    writer = csv.DictWriter(output, dict.fromkeys(key for row in rows for key in row), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return output.getvalue().encode(encoding, "replace")


def take_back(desk, data, *flags):
    return run(desk.folder, "annotations", "import", "hyp.txt", "-", *flags, stdin=data)


def judged(folder):
    return [(each["line"], each["text"], each["severity"], each["comment"]) for each in listed(folder)]


@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "utf-8"), ("\t", "utf-16")])
def test_an_unedited_sheet_changes_nothing(desk, delimiter, encoding):
    before = desk.review.sidecar.path.read_bytes()
    result = take_back(desk, saved(exported(desk)[::-1], delimiter, encoding))
    assert (result.stdout, result.stderr) == ("Imported 0 annotations; 8 already there.\n", "")
    assert desk.review.sidecar.path.read_bytes() == before


def test_a_copy_of_the_draft_gets_the_whole_review(desk, tmp_path):
    desk.review.annotate(Place(5, 6), Place(6, 3), "Style", "minor")
    copy = shutil.copytree(desk.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*.annotations.*"))
    for _ in range(2):
        annotations(copy, "import", "hyp.txt", "-", stdin=saved(exported(desk)))
    assert listed(copy) == listed(desk.folder)
    cards = [run_json(each, "annotations", "summary", "hyp.txt") for each in (copy, desk.folder)]
    assert cards[0]["raters"] == cards[1]["raters"]


def test_changed_added_copied_and_deleted_rows(desk):
    rows = exported(desk)
    rows[0] |= {"severity": "Critical", "text": "drives ten"}
    rows[4] |= {"score": "40,5", "Reply": "agreed"}
    rows[5]["current_segment"] = "Nobody knew."
    copied = rows[2] | {"text": "dog", "comment": "'+ this"}
    rows = [
        copied,
        *rows[:3],
        *rows[4:],
        {"line": 10, "text": DRAFT[9][:4], "category": "style", "severity": "MINOR"},
    ]
    data, before = saved(rows, ";"), judged(desk.folder)
    result = take_back(desk, data)
    assert result.stdout.startswith(
        "Imported 2 annotations; 4 already there.\nChanged as in the spreadsheet: 3."
    )
    for notice in (
        "lacks them: 1 annotation (line 4)",
        "`imported_reply`",
        "`current_segment`",
        "--delete-missing",
    ):
        assert notice in result.stderr
    assert set(judged(desk.folder)) - set(before) == {
        (1, "drives ten", "critical", "007"),
        (3, "dog", "minor", "+ this"),
        (10, DRAFT[9][:4], "minor", ""),
    }
    review = Desk(desk.folder, desk.lines()).review
    assert (review.own_score(4), review.raters()) == (40.5, [review.rater])
    assert "Imported 0 annotations" in take_back(desk, data, "--delete-missing").stdout
    assert [each["line"] for each in listed(desk.folder)] == [1, 2, 3, 3, 5, 8, 9, 10]


def test_what_was_done_in_the_review_meanwhile_stays(desk):
    rows, (first, _, third, *_) = exported(desk), desk.review.placed()
    desk.review.amend(first.id, severity="minor")
    desk.review.amend(third.id, comment="mine")
    desk.mark(9, DRAFT[9][:4])
    rows[0]["comment"], rows[2]["comment"] = "theirs", "theirs"
    assert "made after its export" in take_back(desk, saved(rows), "--delete-missing").stderr
    assert "left as they are there: 1." in take_back(desk, saved(rows)).stderr
    assert judged(desk.folder)[:3:2] == [(1, "drives", "minor", "theirs"), (3, "cat", "minor", "mine")]
    assert len(listed(desk.folder)) == 8


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"severity": "grave"}, "line 2 cannot be read: its severity is 'grave'"),
        ({"category": ""}, "it has no category"),
        ({"text": "flies"}, "does not have the words “flies”"),
        ({"score": "120"}, "not a number from 0 to 100"),
        ({"id": "", "segment": "77", "annotated_segment": "", "current_segment": ""}, "from 1 to 10"),
    ],
)
def test_a_bad_cell_is_refused_with_all_others(desk, edit, message):
    rows, before = exported(desk), judged(desk.folder)
    rows[0] |= edit
    rows[2]["comment"] = "fine"
    result = take_back(desk, saved(rows))
    assert (result.exit_code, judged(desk.folder)) == (2, before)
    assert message in result.stderr


def test_letters_lost_in_saving_are_no_edits(desk):
    assert "garbled its letters" in take_back(desk, saved(exported(desk), encoding="ascii")).stderr


def test_a_sheet_that_was_saved_as_a_workbook(desk):
    rows, book = exported(desk), Workbook()
    rows[0] |= {"severity": "critical", "comment": "No,\nreally"}
    book.active.append(["Notes of my own"])
    sheet = book.create_sheet("Review")
    sheet.append(list(rows[0]))
    for row in rows:
        sheet.append([int(cell) if cell.isdigit() else cell or None for cell in row.values()])
    book.save(desk.folder / "back.xlsx")
    first, *others = judged(desk.folder)
    annotations(desk.folder, "import", "hyp.txt", "back.xlsx")
    assert judged(desk.folder) == [(*first[:2], "critical", "No,\nreally"), *others]


def test_a_scorecard_is_not_taken_for_more_errors(desk):
    annotations(desk.folder, "summary", "hyp.txt", "-o", "card.xlsx")
    assert "is a scorecard" in run(desk.folder, "annotations", "import", "hyp.txt", "card.xlsx").stderr
