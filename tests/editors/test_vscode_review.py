"""A review in real VS Code, from the keyboard."""

import json
import os
import re
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.programs import require
from tests.support.sentences import sentences, text
from tests.support.vscode import until, vscode

pytestmark = pytest.mark.skipif(os.name == "nt", reason="code-server does not run on Windows")

FILES = {
    "src.txt": "Die Fähre geht um sechs.\nIm Winter fährt sie <b>zweimal</b>.\nBitte bleiben Sie am Weg.\n",
    "ref.txt": "The ferry leaves at six.\nIn winter it runs <b>twice</b>.\nPlease keep to the paths.\n",
    "hyp.new.txt": "The ferry leaves at six.\nIn winter it drives <b>twice</b>.\nPlease stay on the ways.\n",
    "hyp.old.txt": "The ferry goes at six.\nIn winter it runs <b>twice</b>.\nPlease stay on the ways.\n",
}
RIGHT = text([*sentences(2), "In winter the ferry runs only twice a day", *sentences(20)[3:]])
WITH_PEERS = dict.fromkeys(["ref.txt", "hyp.one.txt", "hyp.two.txt"], RIGHT) | {
    "hyp.own.txt": RIGHT.replace("runs", "drives"),
    "hypref.toml": 'metrics = ["bleu"]\nimported.rating = { file = "ratings", label = "Rating" }\n',
    "ratings": text(1 if line == 7 else 5 for line in range(1, 21)),
}


@pytest.fixture(scope="module", autouse=True)
def programs():
    require("code-server")
    require("chromium")


def toml_extension(folder):
    """A stand-in, which loads the schemas that other extensions contribute as the real ones do: by URL."""
    manifest = {"name": "toml", "publisher": "test", "version": "1.0.0", "engines": {"vscode": "^1.91.0"}}
    manifest |= {
        "main": "main.js",
        "contributes": {"commands": [{"command": "toml.list", "title": "List Schemas"}]},
    }
    code = """const vscode = require("vscode");
        exports.activate = () => vscode.commands.registerCommand("toml.list", () => {
          const manifests = vscode.extensions.all.map((each) => each.packageJSON);
          const rules = manifests.flatMap((each) => each.contributes?.tomlValidation ?? []);
          const titles = rules.map(({ url }) => JSON.parse(require("fs").readFileSync(new URL(url))).title);
          vscode.window.setStatusBarMessage(`Schemas: ${titles}`);
        });"""
    with zipfile.ZipFile(folder / "toml.vsix", "w") as package:
        package.writestr("extension/package.json", json.dumps(manifest))
        package.writestr("extension/main.js", code)
    return folder / "toml.vsix"


@pytest.fixture(scope="module")
def shared_window(tmp_path_factory, programs, vsix):
    work = tmp_path_factory.mktemp("work")
    for name, files in {"annotated": FILES, "compared": FILES, "peers": WITH_PEERS}.items():
        write_files(work / name, files)
    profile, settings = tmp_path_factory.mktemp("profile"), {"hypref.server.path": sys.executable}
    with vscode(profile, vsix, work, settings, others=[toml_extension(profile)]) as window:
        yield window


@pytest.fixture
def window(shared_window):
    shared_window.close_all()
    return shared_window


def open_draft(window, name):
    window.open(name)
    expect(window.scores).to_contain_text("BLEU", timeout=120_000)
    window.command("Focus on Review View")
    expect(window.row("Costliest lines")).to_be_visible()
    window.page.keyboard.press("Control+1")


def test_annotate_correct_restart_and_export(window):
    keyboard, folder = window.page.keyboard, window.folder / "annotated"
    open_draft(window, "annotated/hyp.new.txt")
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

    window.close_all()
    window.command("hypref: Restart Server")
    open_draft(window, "annotated/hyp.new.txt")
    expect(window.row("2: Mistranslation").locator(".codicon-check")).to_be_visible()
    window.command("hypref: Export Annotations")
    window.pick("MQM", "MQM TSV")
    expect(window.page.locator(".quick-input-box input")).to_have_value(re.compile("annotations.tsv$"))
    window.page.keyboard.press("Enter")
    until((folder / "annotations.tsv").exists)
    _, error, fine = (folder / "annotations.tsv").read_text().splitlines()
    assert "In winter it <v>drives</v> <b>twice</b>.\tAccuracy/Mistranslation\tMajor\t=ferries run" in error
    assert "Please stay on the ways.\tNo-error" in fine

    window.command("File: Reveal Active File in Explorer View")
    explorer = window.page.locator(".explorer-folders-view")
    expect(explorer).to_contain_text("annotations.tsv")  # its arrival moves the rows
    expect(explorer.locator(".monaco-list-row.focused")).to_have_text(re.compile(r"^hyp\.new\.txt(?!\.)"))
    explorer.locator(".monaco-list").press("F2")
    expect(explorer.locator("input")).to_have_value("hyp.new.txt")
    explorer.locator("input").fill("hyp.final.txt")
    window.page.keyboard.press("Enter")
    until((folder / "hyp.final.txt.annotations.jsonl").exists)
    expect(window.review).to_contain_text("2/3 reviewed")


def test_the_review_view_leads_to_lines_and_can_hide_the_reference(window):
    open_draft(window, "compared/hyp.new.txt")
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


def test_peers_bring_likely_errors_which_can_be_switched_off(window):
    open_draft(window, "peers/hyp.own.txt")
    window.command("hypref: Take Other Outputs as Peers")
    expect(window.row("Likely errors")).to_contain_text("2% of the text, 2 peers")
    expect(window.editor.locator(".squiggly-info").first).to_be_visible()
    window.go(3, 23)
    expect(window.hover()).to_contain_text(re.compile("Peers.*runs.*×2"))
    window.page.keyboard.press("Escape")

    window.click_row("Likely errors", ".monaco-checkbox")
    expect(window.row("Likely errors")).to_contain_text("off, 2 peers")
    expect(window.editor.locator(".squiggly-info")).to_have_count(0)

    window.click_row("Rating")
    window.click_row("7: Rating")
    expect(window.cursor).to_contain_text("Ln 7,")


def test_a_toml_extension_can_load_the_schema(window):
    open_draft(window, "compared/hyp.old.txt")
    window.command("List Schemas")
    expect(window.page.locator(".statusbar")).to_contain_text("Schemas: hypref.toml")
