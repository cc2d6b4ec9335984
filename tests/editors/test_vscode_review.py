"""A review in real VS Code, from the keyboard."""

import json
import os
import re
import sys

import pytest
from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.programs import require
from tests.support.vscode import until, vscode

pytestmark = pytest.mark.skipif(os.name == "nt", reason="code-server does not run on Windows")

FILES = {
    "src.txt": "Die Fähre geht um sechs.\nIm Winter fährt sie <b>zweimal</b>.\nBitte bleiben Sie am Weg.\n",
    "ref.txt": "The ferry leaves at six.\nIn winter it runs <b>twice</b>.\nPlease keep to the paths.\n",
    "hyp.new.txt": "The ferry leaves at six.\nIn winter it drives <b>twice</b>.\nPlease stay on the ways.\n",
    "hyp.old.txt": "The ferry goes at six.\nIn winter it runs <b>twice</b>.\nPlease stay on the ways.\n",
}


@pytest.fixture(scope="module", autouse=True)
def programs():
    require("code-server")
    require("chromium")


@pytest.fixture
def folder(tmp_path):
    settings = json.dumps({"hypref.server.path": sys.executable})
    write_files(tmp_path / "work", FILES | {".vscode/settings.json": settings})
    return tmp_path / "work"


def open_draft(window, name="hyp.new.txt"):
    window.open(name)
    expect(window.scores).to_contain_text("BLEU", timeout=120_000)
    window.command("Focus on Review View")
    expect(window.row("Costliest lines")).to_be_visible()
    window.page.keyboard.press("Control+1")


def test_annotate_correct_restart_and_export(tmp_path, folder, vsix):
    with vscode(tmp_path / "first", vsix, folder) as window:
        keyboard = window.page.keyboard
        open_draft(window)
        window.go(2, 14)
        keyboard.press("Control+Shift+ArrowRight")
        keyboard.press("F2")
        window.asks("Category")
        window.pick("mistr", "Accuracy/Mistranslation")
        window.asks("Severity")
        window.pick("major", "major")
        window.answer("Comment", "=ferries run")
        expect(window.row("2: Mistranslation")).to_contain_text("“drives” =ferries run")
        expect(window.review).to_contain_text("1/3 reviewed · MQM 5.00")
        expect(window.editor.locator(".squiggly-info")).to_have_count(1)

        keyboard.press("Control+.")
        expect(window.page.locator(".action-widget").first).to_contain_text(
            re.compile("“runs” for “drives” \\(WER −20")
        )
        keyboard.press("Enter")
        expect(window.line("winter")).to_contain_text(re.compile(r"it\sruns.*✓\sWER\s0%"))
        expect(window.row("MQM")).to_contain_text("0.00 still open")
        keyboard.press("Control+Enter")
        expect(window.cursor).to_contain_text("Ln 3,")
        keyboard.press("Control+Enter")
        expect(window.review).to_contain_text("2/3 reviewed · MQM 2.50")
        keyboard.press("Control+s")
        until(lambda: "runs" in (folder / "hyp.new.txt").read_text())

    with vscode(tmp_path / "second", vsix, folder) as window:
        open_draft(window)
        expect(window.row("2: Mistranslation").locator(".codicon-check")).to_be_visible()
        window.command("hypref: Export Annotations")
        window.pick("MQM", "MQM TSV")
        expect(window.page.locator(".quick-input-box input")).to_have_value(re.compile("annotations.tsv$"))
        window.page.keyboard.press("Enter")
        until((folder / "annotations.tsv").exists)
        _, error, fine = (folder / "annotations.tsv").read_text().splitlines()
        assert (
            "In winter it <v>drives</v> <b>twice</b>.\tAccuracy/Mistranslation\tMajor\t=ferries run" in error
        )
        assert "Please stay on the ways.\tNo-error" in fine

        window.command("File: Reveal Active File in Explorer View")
        expect(window.page.locator(".explorer-folders-view .monaco-list-row.focused")).to_contain_text(
            "hyp.new"
        )
        window.page.locator(".explorer-folders-view .monaco-list-row.focused").click()
        window.page.locator(".explorer-folders-view .monaco-list").press("F2")
        window.page.locator(".explorer-folders-view input").fill("hyp.final.txt")
        window.page.keyboard.press("Enter")
        until((folder / "hyp.final.txt.annotations.jsonl").exists)
        expect(window.review).to_contain_text("2/3 reviewed")


def test_the_review_view_leads_to_lines_and_can_hide_the_reference(tmp_path, folder, vsix):
    with vscode(tmp_path / "profile", vsix, folder) as window:
        open_draft(window)
        window.page.keyboard.press("F4")
        expect(window.cursor).to_contain_text("Ln 3,")
        expect(window.panel).to_contain_text("Bitte bleiben Sie")

        window.click_row("Baseline")
        window.pick("old", "hyp.old.txt")
        expect(window.line("winter")).to_contain_text(re.compile(r"▼\sWER\s20%\s\(\+20\)"))
        window.click_row("Lost")
        window.click_row("2: 1 more edit")
        expect(window.cursor).to_contain_text("Ln 2,")
        expect(window.panel).to_contain_text("In winter it runs <b>twice</b>.")

        window.command("hypref: Hide Reference")
        expect(window.panel).to_contain_text("Blind review")
        expect(window.panel).not_to_contain_text("runs")
        expect(window.editor).not_to_contain_text("WER")
        window.reference.click()
        expect(window.line("winter")).to_contain_text("WER")
