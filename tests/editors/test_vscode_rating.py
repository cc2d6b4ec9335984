"""A second rater's work in real VS Code: ESA from the keyboard, marks in the source, and the scorecard."""

import json
import re
import sys

from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.sentences import text
from tests.support.terminal import run_json
from tests.support.vscode import until, vscode

DRAFT = "渡轮六点出发。\n冬天我们每天开车两次，夏天更多。\n请走小路。\n"
SOURCE = text(
    [
        "The ferry leaves at six.",
        "In winter we sail twice a day, and more in summer.",
        "Always keep to the paths.",
    ]
)
OLD_MARK = {"segment": 2, "category": "Style", "severity": "minor", "start": 6, "end": 8, "id": "a1"}
OLD_MARK |= {"anchor": {"text": DRAFT.splitlines()[1]}}
FILES = {
    "hyp.zh": DRAFT,
    "src.en": SOURCE,
    "hypref.toml": '[review]\nmode = "esa"\npass-mark = 200\n',
    "hyp.zh.annotations.jsonl": f'{{"format": "hypref-annotations", "version": 1}}\n{json.dumps(OLD_MARK)}\n',
}


def own_marks(folder):
    listed = run_json(folder, "annotations", "list", "hyp.zh")["annotations"]
    own = (each for each in listed if each["rater"] == "second")
    return [
        (e["line"], e["category"], e["severity"], e["text"] or e.get("source_span", {}).get("text"))
        for e in own
    ]


def test_a_second_rater_scores_in_esa_marks_the_source_and_writes_the_scorecard(tmp_path, vsix):
    work, settings = tmp_path / "work", {"hypref.server.path": sys.executable, "hypref.rater": "second"}
    write_files(work, FILES)
    with vscode(tmp_path / "profile", vsix, work, settings) as window:
        keyboard, box = window.page.keyboard, window.page.locator(".quick-input-widget")
        window.open("hyp.zh")
        expect(window.review).to_contain_text("1/3 reviewed", timeout=120_000)
        window.command("Focus on Review View")
        expect(window.row("1 without a rater")).to_be_visible()
        keyboard.press("Control+1")

        keyboard.press("Control+Enter")
        window.asks("Who made the earlier")
        window.pick("else", "somebody else")
        window.answer("Score", "950")
        expect(box).to_contain_text("A score is a number from 0 to 100")
        expect(window.asks("Score")).to_have_value("")
        window.answer("Score", "95")
        expect(window.cursor).to_contain_text("Ln 2,")  # reviewed by the other, but not scored by this rater

        window.row("Other raters' marks").get_by_role("checkbox").click()
        expect(window.review).to_contain_text("1/3 reviewed")
        expect(window.editor.locator(".squiggly-info")).to_have_count(0)
        keyboard.press("Control+1")
        for key in ["Home", *["ArrowRight"] * 7]:
            keyboard.press(key)
        keyboard.press("F2")
        window.asks("Severity")
        window.pick("major", "major")
        expect(window.row("2: Unspecified")).to_contain_text("“开车”")  # the word, and not its clause

        keyboard.press("End")
        keyboard.press("F2")
        window.asks("Severity")
        window.pick("omission, maj", "omission, major")
        expect(window.row("2: Omission")).to_be_visible()
        keyboard.press("F2")
        expect(box).to_contain_text("Add another annotation here")
        window.pick("severity", "Change the severity")
        window.asks("Severity")
        window.pick("minor", "minor")
        until(lambda: (2, "Accuracy/Omission", "minor", None) in own_marks(work))
        expect(box).to_be_hidden()
        keyboard.press("Control+Enter")
        window.answer("Score", "40")
        expect(window.cursor).to_contain_text("Ln 3,")

        keyboard.press("Control+\\")
        expect(window.page.locator(".editor-group-container")).to_have_count(2)
        window.open("src.en")
        window.go(3, 2)
        window.command("hypref: Annotate")
        window.asks("Severity")
        window.pick("minor", "minor")
        expect(window.row("3: Omission")).to_contain_text("“Always”")
        outlined = window.page.locator(
            ".editor-group-container.active .view-overlays [class*=TextEditorDecoration]"
        )
        until(
            lambda: "dashed" in outlined.evaluate_all("all => all.map(e => getComputedStyle(e).borderStyle)")
        )
        keyboard.press("F2")
        expect(box).to_contain_text("Annotation on “Always”")
        keyboard.press("Escape")
        expect(box).to_be_hidden()
        assert own_marks(work) == [
            (2, "Unspecified", "major", "开车"),
            (2, "Accuracy/Omission", "minor", None),
            (3, "Accuracy/Omission", "minor", "Always"),
        ]

        expect(window.row("Scorecard")).to_contain_text("FAIL 333.3 for 1,000 words")
        window.command("hypref: Hide or Show Other Raters")
        expect(window.row("Scorecard")).to_contain_text("FAIL 214.3 for 1,000 words")
        expect(window.row("2: Unspecified")).to_contain_text("by second")
        window.command("hypref: Write Scorecard")
        window.pick("Workbook", "Workbook")
        expect(box.locator(".quick-input-box input")).to_have_value(re.compile("hyp.zh.scorecard.xlsx$"))
        keyboard.press("Enter")
        until((work / "hyp.zh.scorecard.xlsx").exists)
    figures = {row[0]: row[1] for row in load_workbook(work / "hyp.zh.scorecard.xlsx")["Scorecard"].values}
    assert [figures[name] for name in ("Penalty", "Mean score, 0 to 100", "Span F1, by characters")] == [
        4.5,
        67.5,
        1,
    ]
    assert (work / "hyp.zh").read_text(encoding="utf-8") == DRAFT
