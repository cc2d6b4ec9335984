"""`hypref annotations summary`, and the `[review]` settings."""

import json

import pytest
from openpyxl import load_workbook
from openpyxl.utils.escape import unescape

from hypref_server.annotations.mqm import NO_ERROR, OMISSION, penalty
from hypref_server.annotations.store.records import SourceSpan
from hypref_server.project.settings.review import parse_review
from tests.annotations.commands import HEADER, annotations, listed, row
from tests.annotations.drafts import DRAFT, SOURCE, Desk, desk_of, text_of
from tests.support.corpora import write_files
from tests.support.terminal import run, run_json

WORDS = 9 + 7 + 1  # of the three sources that `reviewed` takes in


def reviewed(folder, rater="first"):
    """Penalties of 25 + 0.1, 5 and 0."""
    desk = desk_of(folder, rater)
    desk.mark(4, "food wagon", severity="critical", comment="=SUM(A1:A9)")
    desk.mark(4, ".", "Fluency/Punctuation", "minor")
    desk.mark(7, "coffer", "Terminology")
    desk.mark(1, "", NO_ERROR)
    return desk


def summary(folder, *arguments):
    return run_json(folder, "annotations", "summary", *(arguments or ["hyp.txt"]))


def sheet(path, name):
    header, *rows = load_workbook(path)[name].values
    return [dict(zip(header, cells, strict=True)) for cells in rows]


def test_the_totals_are_of_the_reviewed_segments_as_they_were_judged(tmp_path):
    desk = reviewed(tmp_path)
    card = summary(tmp_path)
    assert (card["words"], card["penalty"], card["passed"], card["agreement"]) == (WORDS, 30.1, None, None)
    assert (card["per_thousand_words"], card["per_segment"]) == pytest.approx((30_100 / WORDS, 30.1 / 3))
    assert [tuple(each.values()) for each in card["categories"]] == [
        ("Accuracy/Mistranslation", 1, 0, 0, 0, 25),
        ("Fluency/Punctuation", 0, 0, 1, 0, 0.1),
        ("Terminology", 0, 1, 0, 0, 5),
    ]
    assert [(each["line"], each["penalty"]) for each in card["drafts"][0]["lines"]] == [
        (2, 0),
        (5, 25.1),
        (8, 5),
    ]
    desk.replace(4, "food wagon", "very fine restaurant car")
    desk.save()
    assert summary(tmp_path) == card | {"errors": {"open": 2, "changed": 1, "fixed": 0, "orphaned": 0}}


@pytest.mark.parametrize(("mark", "passed", "said"), [(1000, True, "PASS"), (999.9, False, "FAIL")])
def test_a_penalty_at_the_pass_mark_passes(tmp_path, mark, passed, said):
    desk = desk_of(tmp_path)
    for _ in range(10):  # ten tenths, on one source word
        desk.mark(1, ".", "Fluency/Punctuation", "minor")
    write_files(tmp_path, {"hypref.toml": f"[review]\npass-mark = {mark}\n"})
    assert summary(tmp_path)["passed"] is passed
    assert f"{said}: 1,000.00 penalty points" in annotations(tmp_path, "summary", "hyp.txt").stdout


def test_a_draft_that_nobody_has_read_does_not_pass(tmp_path):
    desk_of(tmp_path)
    card = summary(tmp_path, "hyp.txt", "--set", "review.pass-mark=20")
    assert (card["words"], card["per_thousand_words"], card["passed"], card["raters"]) == (0, None, None, [])
    annotations(tmp_path, "summary", "hyp.txt", "-o", "empty.xlsx")
    assert sheet(tmp_path / "empty.xlsx", "Errors") == []


@pytest.mark.parametrize(
    ("category", "severity", "cost"),
    [
        ("Style", "critical", 10),
        ("Style", "major", 5),
        ("Fluency/Punctuation", "minor", 2),
        ("Non-translation", "major", 10),
        ("brand_voice/Tone", "major", 8),
        ("Brand voice/Claims", "major", 50),
        ("Brand voice/Claims", "minor", 2),
        ("Brand voices", "major", 5),
        ("Source error", "critical", 0),
    ],
)
def test_the_narrowest_weight_counts(category, severity, cost):
    weights = {"critical": 10, "Minor": 2, "Brand voice": {"major": 8}, "Brand voice/Claims": {"major": 50}}
    assert penalty(category, severity, parse_review("review", {"weights": weights}).weights) == cost


def test_own_weights_count_in_every_command(tmp_path):
    reviewed(tmp_path)
    settings = '[review]\ntypology = ["Terminology", "Accuracy"]\nweights = { critical = 10, minor = 3 }\n'
    write_files(tmp_path, {"hypref.toml": settings})
    card = summary(tmp_path)
    assert [(each["category"], each["penalty"]) for each in card["categories"]] == [
        ("Terminology", 5),
        ("Accuracy/Mistranslation", 10),
        ("Fluency/Punctuation", 3),
    ]
    assert run_json(tmp_path, "annotations", "list", "hyp.txt")["progress"]["mqm"] == 6
    assert '"critical",10.0' in annotations(tmp_path, "export", "hyp.txt", "--format", "csv").stdout


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("weights = { mayor = 5 }", "did you mean 'major'"),
        ("weights = { Style = 5 }", "a category takes a table"),
        ("weights = { major = -1 }", "not negative"),
        ("typology = []", "must list"),
        ('pass-mark = "low"', "must be a number"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, line, cause):
    desk_of(tmp_path)
    write_files(tmp_path, {"hypref.toml": f"[review]\n{line}\n"})
    result = run(tmp_path, "annotations", "summary", "hyp.txt")
    assert (result.exit_code, cause in result.stderr) == (2, True)


def test_several_drafts_are_pooled_and_each_is_counted_once(tmp_path):
    reviewed(tmp_path / "a")
    desk_of(tmp_path / "b", "first").mark(0, "", NO_ERROR)
    names = "a/hyp.txt", "a/hyp.txt.annotations.jsonl", "b/hyp.txt", "./b/hyp.txt"
    card = summary(tmp_path, *names, "--set", "review.pass-mark=1200")
    assert (card["words"], card["passed"]) == (WORDS + 10, True)
    assert [each["passed"] for each in card["drafts"]] == [False, True]


def test_words_without_spaces_and_without_a_source(tmp_path):
    desk = Desk(tmp_path, ["We leave now", "Thanks"], None, ["我们现在出发。", "谢谢 Anna"])
    desk.save()
    for line in (0, 1):
        desk.mark(line, "", NO_ERROR)
    assert summary(tmp_path)["words"] == 3 + 2
    (tmp_path / "src.txt").unlink()
    card = summary(tmp_path)
    assert (card["words"], "own words are counted" in card["notices"][0]) == (4, True)


def test_the_workbook_has_every_error_and_no_formula(tmp_path):
    desk = reviewed(tmp_path, "@first")
    desk.mark(7, "", OMISSION, comment="+1 _x0041_ \x07" + "long " * 9000)
    desk.review.annotate_source(0, SourceSpan("heute", 27, 32), OMISSION, "minor")
    desk.replace(4, "food wagon", "=restaurant car")
    desk.rewrite(1, "=1+1")
    desk.save()
    annotations(tmp_path, "summary", "hyp.txt", "-o", "card.xlsx")
    cells = [cell for page in load_workbook(tmp_path / "card.xlsx") for cells in page.rows for cell in cells]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert {"=1+1", "=SUM(A1:A9)", "@first", 36.1} <= {cell.value for cell in cells}
    left_out, wagon, _, gap, _ = sheet(tmp_path / "card.xlsx", "Errors")
    assert (left_out["Marked in the source"], left_out["Source"]) == ("heute", SOURCE[0])
    after = DRAFT[4].replace("food wagon", "=restaurant car")
    assert (wagon["Status"], wagon["Before"], wagon["After"]) == ("changed", DRAFT[4], after)
    comment = unescape(gap["Comment"])  # as a spreadsheet does
    assert (gap["Before"], comment[:12], comment[-1]) == (f"[…]{DRAFT[7]}", "+1 _x0041_ �", "…")


def test_a_scorecard_replaces_only_an_untouched_one(tmp_path):
    reviewed(tmp_path)
    for _ in range(2):
        annotations(tmp_path, "summary", "hyp.txt", "-o", "card.xlsx")
    book = load_workbook(tmp_path / "card.xlsx")
    book["Errors"]["Z2"] = "The client's answer"
    book.save(tmp_path / "card.xlsx")
    for name, cause in [("card.xlsx", "--force"), ("src.txt", "inputs"), ("card.csv", "not csv")]:
        assert cause in run(tmp_path, "annotations", "summary", "hyp.txt", "-o", name).stderr
    annotations(tmp_path, "summary", "hyp.txt", "-o", "card.json")
    assert json.loads((tmp_path / "card.json").read_text("utf-8")) == summary(tmp_path)


def test_an_edited_error_is_changed_until_it_is_confirmed_in_that_text(tmp_path):
    desk = desk_of(tmp_path)
    error = desk.mark(4, "food")

    def status():
        desk.save()
        [placed], [report] = desk.settle(), listed(tmp_path)
        assert (report["state"], report.get("verified", False)) == ("fixed", placed.status == "fixed")
        assert f": {placed.status} major" in annotations(tmp_path, "list", "hyp.txt").stdout
        return placed.status

    desk.replace(4, "food", "dining")
    assert status() == "changed"
    desk.review.verify(error.id)
    assert status() == "fixed"
    desk.replace(4, "dining", "diving")
    assert status() == "changed"
    desk.review.mark_reviewed(4)
    assert status() == "fixed"


@pytest.mark.parametrize("name", ["out.tsv", "out.jsonl"])
def test_an_export_keeps_scores_source_spans_and_confirmations(tmp_path, name):
    desk = reviewed(tmp_path / "mine")
    desk.review.annotate_source(0, SourceSpan("heute", 27, 32), OMISSION, "minor")
    for index, score in ((4, 20), (4, 35), (9, 80.5)):
        desk.review.score(index, score)
    desk.replace(7, "coffer", "suitcase")
    desk.review.mark_reviewed(7)
    desk.save()
    theirs = tmp_path / "theirs"
    write_files(theirs, {each: desk.text(each) for each in desk.documents})
    annotations(desk.folder, "export", "hyp.txt", "-o", theirs / name)
    annotations(theirs, "import", "hyp.txt", name)
    assert (listed(theirs), summary(theirs)) == (listed(desk.folder), summary(desk.folder))
    assert (summary(theirs)["score"], summary(theirs)["errors"]["fixed"]) == ((35 + 80.5) / 2, 1)
    assert "Imported 0 " in annotations(desk.folder, "import", "hyp.txt", theirs / name).stdout
    assert "fährt <v>heute</v> zehn" in annotations(theirs, "export", "hyp.txt").stdout


def test_a_tables_span_in_the_source_is_kept_as_one(tmp_path):
    desk_of(tmp_path)
    lines = [HEADER, row(4, DRAFT[3], OMISSION, source="<v>Bitte</v> halten")]
    write_files(tmp_path, {"in.tsv": text_of(lines)})
    annotations(tmp_path, "import", "hyp.txt", "in.tsv")
    assert listed(tmp_path)[0]["source_span"] == {"text": "Bitte", "start": 0, "end": 5}
