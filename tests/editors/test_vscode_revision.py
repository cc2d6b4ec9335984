"""Reviewing a revision without a reference, in real VS Code."""

import json
import re
import sys

from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.repositories import commit
from tests.support.sentences import text
from tests.support.vscode import until, vscode

SOURCE = [
    "Die Fähre geht um sechs.",
    "Hunde an die Leine.",
    "Das Café ist offen.",
    "Bei Sturm fahren wir nicht.",
]
FIRST = ["The ferry leaves at six.", "Dogs to the rope.", "The café is open.", "In a storm we stay here."]
REVISED = [FIRST[0], "Dogs on a rope.", *FIRST[2:], "Have a good trip!"]


def test_review_what_has_changed_and_write_its_scorecard(tmp_path, vsix):
    work = tmp_path / "work"
    first = {"draft.txt": text(FIRST), "source.txt": text(SOURCE), "hypref.toml": "review.pass-mark = 20\n"}
    commit(work, first, "First delivery")
    write_files(work, {"draft.txt": text(REVISED), "source.txt": text([*SOURCE, "Gute Fahrt!"])})
    with vscode(tmp_path / "profile", vsix, work, {"hypref.server.path": sys.executable}) as window:
        keyboard, changes = window.page.keyboard, window.page.locator('[id="hypref.hypref.changes"]')
        window.open("draft.txt")
        expect(window.scores).to_contain_text("Checks only", timeout=120_000)
        window.command("hypref: Review Changes Since")
        window.asks("A commit")
        window.pick("First delivery", "First delivery")
        expect(window.scores).to_contain_text("HTER 10.5 · Touched 40.0%")
        expect(window.line("trip")).to_contain_text(re.compile(r"✎\snew"))

        window.go(1)
        keyboard.press("F7")
        expect(window.cursor).to_contain_text("Ln 2,")
        expect(window.panel).to_contain_text(re.compile(r"Dogs to the\s*on a rope"))
        window.go(2, 11)
        keyboard.press("F2")
        window.asks("Category")
        window.pick("mistr", "Accuracy/Mistranslation")
        window.asks("Severity")
        window.pick("major", "major")
        window.answer("Comment", "a lead")
        expect(changes).to_contain_text("1/2 changes")
        window.go(2, 11)
        keyboard.press("Control+Shift+ArrowRight")
        keyboard.insert_text("lead")
        expect(window.scores).to_contain_text("HTER 15.8")
        keyboard.press("F7")
        expect(window.cursor).to_contain_text("Ln 5,")
        keyboard.press("Control+Enter")
        expect(changes).to_contain_text("2/2 changes")

        window.command("hypref: Write Scorecard")
        window.pick("JSON", "JSON")
        expect(window.page.locator(".quick-input-box input")).to_have_value(re.compile("scorecard.json$"))
        keyboard.press("Enter")
        expect(window.notifications).to_contain_text("Scorecard written")
        card = json.loads((work / "scorecard.json").read_text(encoding="utf-8"))
        assert (card["words"], card["penalty"], card["passed"], card["errors"]["changed"]) == (6, 5, False, 1)

        # The earlier version outlasts the server, and a commit of the revision.
        window.command("File: Save All")
        until(lambda: "lead" in (work / "draft.txt").read_text(encoding="utf-8"))
        commit(work)
        window.restart_server()
        window.go(1, 11)
        keyboard.insert_text("still ")
        expect(window.scores).to_contain_text("HTER 20.0 · Touched 60.0%")
