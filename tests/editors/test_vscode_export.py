"""Exporting over other work, in real VS Code."""

import re
import sys

from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.vscode import until, vscode

EXPORT = "hyp.txt.annotations.tsv"
GLOSSARY = "source\ttarget\nferry\tFähre\n"


def test_an_export_over_a_glossary_is_asked_about(tmp_path, vsix):
    work = tmp_path / "work"
    write_files(work, {"hyp.txt": "we row\n", "ref.txt": "we sail\n", EXPORT: GLOSSARY})
    with vscode(tmp_path / "profile", vsix, work, {"hypref.server.path": sys.executable}) as window:
        window.open("hyp.txt")
        expect(window.scores).to_contain_text("BLEU", timeout=120_000)
        dialog, box = window.page.locator(".monaco-dialog-box"), window.page.locator(".quick-input-box input")
        for answer in ("Cancel", "Replace"):
            assert (work / EXPORT).read_text("utf-8") == GLOSSARY
            window.command("hypref: Export Annotations")
            window.pick("MQM", "MQM TSV")
            expect(box).to_have_value(re.compile(f"{EXPORT}$"))
            window.page.keyboard.press("Enter")
            expect(window.page.locator(".quick-input-widget")).to_contain_text("already exists")
            window.page.keyboard.press("Enter")
            expect(dialog).to_contain_text("is no earlier export of hyp.txt")
            dialog.get_by_role("button", name=answer).click()
            expect(dialog).to_be_hidden()
        until(lambda: (work / EXPORT).read_text("utf-8").startswith("system\t"))
