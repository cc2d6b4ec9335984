"""The report of a review, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.repositories import commit
from tests.support.sentences import text
from tests.support.terminal import run

SOURCE = ["Die Fähre geht um sechs.", "Hunde nur an der Leine.", "Bei Sturm fahren wir nicht.", "Gute Fahrt!"]
DRAFT = ["The ferry 🚢 goes at six.", "Dogs on a lead.", "In a storm we sail <b>on</b>.", "Have a good trip!"]
ERRORS = [
    ("1", "The ferry 🚢 <v>goes</v> at six.", "Style", "minor", "first", "Ferries leave."),
    ("2", "Dogs<v></v> on a lead.", "Accuracy/Omission", "major", "first", "“nur” is missing."),
    (
        "3",
        "In a storm we <v>sail</v> <b>on</b>.",
        "Accuracy/Mistranslation",
        "critical",
        "second",
        "</script><i>No!",
    ),
    ("4", DRAFT[3], "No-error", "No-error", "second", ""),
]


@pytest.fixture
def reviewed(tmp_path):
    table = ["seg_id\ttarget\tcategory\tseverity\trater\tcomment", *map("\t".join, ERRORS)]
    files = {"draft.txt": text(DRAFT), "source.txt": text(SOURCE), "hypref.toml": "review.pass-mark = 20\n"}
    write_files(tmp_path, files)
    imported = run(tmp_path, "annotations", "import", "draft.txt", "-", stdin=text(table))
    assert imported.exit_code == 0, imported.stderr
    write_files(tmp_path, {"draft.txt": text([DRAFT[0].replace("goes", "leaves"), *DRAFT[1:]])})
    return tmp_path


def po(language, *entries):
    header = f'msgid ""\nmsgstr "Language: {language}\\n"\n'
    return header + "".join(f'\nmsgid "{source}"\nmsgstr "{target}"\n' for source, target in entries)


def texts(row):
    return dict(
        zip(
            *(row.locator(f".row:first-of-type > {tag}").all_inner_texts() for tag in ("dt", "dd")),
            strict=True,
        )
    )


def test_the_scorecard_comes_first_and_then_each_error_by_penalty(reviewed, open_report):
    page = open_report(reviewed / "draft.txt")
    assert page.locator("h2").all_inner_texts() == ["Scorecard", "Errors"]
    summary = json.loads(run(reviewed, "annotations", "summary", "draft.txt", "--format", "json").stdout)
    assert (summary["words"], summary["penalty"]) == (17, 31)
    expect(page.locator("#verdict")).to_contain_text("FAIL: 1,823.53 penalty points for 1,000 words")
    critical, omission, edited = page.locator("#rows > tr").all()
    assert texts(critical) == {"Source": SOURCE[2], "Text": DRAFT[2]}
    expect(critical).to_contain_text(re.compile("◆ Critical.*“sail”25 points · second · open</script><i>No!"))
    assert omission.locator(".gap").bounding_box()["width"] > 10
    assert texts(edited) == {"Source": SOURCE[0], "Before": DRAFT[0], "After": "The ferry 🚢 leaves at six."}
    assert edited.locator(".minor.gone, .come").all_inner_texts() == ["goes", "leaves"]
    expect(edited.locator(".status")).to_have_text("changed")
    assert ["✓" in row.inner_text() for row in (critical, edited)] == [True, False]
    assert "fixed" not in page.inner_text("body").lower()
    assert reviewed.name not in page.content()
    shapes = page.eval_on_selector_all(
        ".key :is(.critical, .major, .minor, .neutral)",
        "all => all.map(e => getComputedStyle(e).borderBottomStyle)",
    )
    assert len(set(shapes)) == 4
    page.select_option("#rater", "second")
    expect(page.locator("#rows > tr")).to_have_count(1)
    page.select_option("#rater", "")
    page.fill("#search", "ferries")
    expect(page.locator("#rows > tr")).to_have_text([re.compile("Ferries leave")])


def test_a_project_has_the_changes_of_all_its_drafts(tmp_path, open_report):
    kept = ("Thanks, %s", "Merci")
    commit(tmp_path, {"po/fr.po": po("fr", kept, ("Pier", "Quai"), ("Day ticket", "Billet du jour"))})
    now = {"fr.po": po("fr", kept, ("Day ticket", "Billet à la journée")), "he.po": po("he", ("Pier", "מזח"))}
    write_files(tmp_path / "po", now)
    page = open_report("po", "--since", "HEAD")
    expect(page.locator("#verdict")).to_contain_text("No segment has been reviewed")
    table = [row.split("\t") for row in page.locator("#changes tbody tr").all_inner_texts()]
    assert table == [["fr.po", "1", "0", "1", "50.0%", "60.0"], ["he.po", "0", "1", "0", "100.0%", "–"]]
    rows = page.locator("#rows > tr")
    assert list(map(texts, rows.all())) == [
        {"Source": "Thanks, %s", "Text": "Merci"},
        {"Source": "Pier", "Removed": "Quai"},
        {"Source": "Day ticket", "Before": "Billet du jour", "After": "Billet à la journée"},
        {"Source": "Pier", "New": "מזח"},
    ]
    expect(rows.first).to_contain_text("“%s” from the source is missing")
    expect(rows.last.locator("dd.output")).to_have_attribute("dir", "rtl")
    page.uncheck("[name=checks]")
    expect(rows).to_have_count(3)


def test_every_line_is_printed(tmp_path, open_report):
    before = [f"Crossing {number} goes at noon." for number in range(210)]
    write_files(tmp_path, {"old.txt": text(before), "new.txt": text(before).replace("goes", "leaves")})
    page = open_report("new.txt", "--since", "old.txt")
    expect(page.locator("#count")).to_have_text("1–200 of 210")
    page.evaluate("addEventListener('beforeprint', () => (window.printed = rows.children.length))")
    page.pdf()
    assert page.evaluate("window.printed") == 210


def test_an_error_whose_segment_is_gone_is_shown_and_does_not_count(reviewed, open_report):
    write_files(reviewed, {"draft.txt": text(DRAFT[:2]), "source.txt": text(SOURCE[:2])})
    page = open_report("draft.txt")
    expect(page.locator("#verdict")).to_contain_text("600.00")
    expect(page.locator("#rows > tr").last).to_contain_text(re.compile("In a storm we sail.*orphaned"))


def test_a_report_replaces_only_its_own_kind(reviewed):
    write_files(reviewed, {"old.txt": text(DRAFT), "lone/notes.txt": "No partner\n"})
    assert [run(reviewed, "report", "draft.txt", "-o", "review.html").exit_code for _ in range(2)] == [0, 0]
    assert (
        run(reviewed, "report", "draft.txt", "--since", "old.txt", "-o", "old.txt", "--force").exit_code == 2
    )
    assert (reviewed / "old.txt").read_text(encoding="utf-8") == text(DRAFT)
    assert "Found no reference" in run(reviewed, "report", "lone/notes.txt", "-o", "lone.html").stderr


def test_a_folders_scorecard_and_report_have_every_annotated_draft(reviewed):
    write_files(reviewed, {"more/notice.fr": "Bon voyage !\n"})  # which pairs with nothing
    mark = '{"line": 1, "start": 0, "end": 3, "category": "Style", "severity": "minor", "comment": "Plat."}'
    assert run(reviewed, "annotations", "import", "more/notice.fr", "-", stdin=mark).exit_code == 0
    for names in (["."], ["draft.txt", "more", "."]):
        summary = json.loads(run(reviewed, "annotations", "summary", *names, "--format", "json").stdout)
        assert (summary["segments"], summary["penalty"]) == (5, 32)
    assert "FAIL: 1,600.00" in run(reviewed, "report", ".", "-o", "-").stdout
