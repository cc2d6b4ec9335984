"""Merging two raters' work, and accepting suggestions and findings from the keyboard, in real VS Code."""

import json
import re
import sys

from playwright.sync_api import expect

from tests.annotations.commands import listed
from tests.annotations.drafts import DRAFT, REFERENCE, desk_of, text_of
from tests.support.corpora import write_files
from tests.support.terminal import run_json
from tests.support.vscode import until, vscode

SETTINGS = {"hypref.server.path": sys.executable, "hypref.rater": "first"}


def import_file(window, path):
    window.command("hypref: Import Annotations")
    box = window.page.locator(".quick-input-box input")
    expect(box).to_have_value(re.compile("/work/?$"))
    box.fill(str(path))
    expect(window.page.locator(".quick-input-list .focused")).to_contain_text(path.name)
    window.page.keyboard.press("Enter")


def told(window, text):
    return window.page.locator(".notification-list-item", has_text=text)


def test_a_colleagues_work_is_merged_and_another_systems_is_refused(tmp_path, vsix):
    work = tmp_path / "work"
    for folder, rater, severity in ((work, "first", "major"), (tmp_path / "theirs", "second", "minor")):
        desk = desk_of(folder, rater)
        desk.mark(4, "food wagon", severity=severity)
        desk.save()
    desk.mark(0, "drives")
    write_files(work, {"second.annotations.jsonl": desk.review.sidecar.path.read_text(encoding="utf-8")})
    rows = [f"<v>{text[:3]}</v>{text[3:]}\tStyle\tMinor" for text in REFERENCE]
    write_files(work, {"other.annotations.tsv": text_of(["target\tcategory\tseverity", *rows])})

    with vscode(tmp_path / "profile", vsix, work, SETTINGS) as window:
        window.open_scored("hyp.txt")
        expect(window.review).to_contain_text("1/10 reviewed · MQM 5.00")
        import_file(window, work / "other.annotations.tsv")
        dialog = window.page.locator(".monaco-dialog-box")
        expect(dialog).to_contain_text("seems to judge another system")
        dialog.get_by_role("button", name="Cancel").click()
        expect(dialog).to_be_hidden()

        import_file(window, work / "second.annotations.jsonl")
        expect(told(window, "Imported 2 annotations.")).to_be_visible()
        expect(window.review).to_contain_text("2/10 reviewed · MQM 4.00")  # 5, and the mean of 5 and 1
        window.command("Focus on Review View")
        window.click_row("Findings")  # it is folded, to leave room for the annotations
        expect(window.row("1: Mistranslation")).to_contain_text("by second")
    assert sorted((each["line"], each["rater"]) for each in listed(work)) == [
        (1, "second"),
        (5, "first"),
        (5, "second"),
    ]
    assert len(run_json(work, "annotations", "summary", "hyp.txt")["raters"]) == 2


def test_suggestions_and_a_finding_become_annotations_from_the_keyboard(tmp_path, vsix):
    work, draft = tmp_path / "work", [*DRAFT[:5], "We leave at 17 sharp."]
    verdicts = [{"mt": text, "COMET": 0.8} for text in draft]
    verdicts[0]["errors"] = [
        {"text": "drives", "confidence": 0.4, "severity": "minor", "start": 20, "end": 27}
    ]
    verdicts[4]["errors"] = [
        {"text": "food wagon", "confidence": 0.9, "severity": "major", "start": 3, "end": 14}
    ]
    files = {"hyp.txt": text_of(draft), "ref.txt": text_of([*REFERENCE[:5], "We leave at 19 sharp."])}
    write_files(work, files | {"xcomet.json": json.dumps({"hyp.txt": verdicts})})

    with vscode(tmp_path / "profile", vsix, work, SETTINGS) as window:
        keyboard, status = window.page.keyboard, window.page.locator(".statusbar")
        window.open_scored("hyp.txt")
        import_file(window, work / "xcomet.json")
        expect(told(window, "Imported 2 suggestions.")).to_be_visible()
        window.command("Focus on Review View")
        window.click_row("Suggestions")
        expect(window.row("5: Unspecified")).to_contain_text("90% “food wagon”")
        assert listed(work) == []

        window.go(1)
        keyboard.press("F9")
        expect(window.cursor).to_contain_text("Ln 5, Col 5")
        expect(status).to_contain_text("1 of 2. xCOMET suggests (90%)")
        keyboard.press("Alt+Enter")
        expect(status).to_contain_text("Annotated: Unspecified, major")
        expect(window.review).to_contain_text("1/6 reviewed · MQM 5.00")
        keyboard.press("F9")
        expect(window.cursor).to_contain_text("Ln 1, Col 22")
        keyboard.press("Shift+Alt+Enter")
        expect(told(window, "Suggestion rejected.")).to_be_visible()
        keyboard.press("F9")
        expect(status).to_contain_text("No further suggestion")

        window.go(6, 14)
        keyboard.press("Alt+Enter")
        until(lambda: len(listed(work)) == 2)
    assert [(each["text"], each["category"], each["rater"]) for each in listed(work)] == [
        ("food wagon", "Unspecified", "first"),
        ("17", "Accuracy/Mistranslation", "first"),
    ]
    assert (work / "hyp.txt").read_text(encoding="utf-8") == files["hyp.txt"]
