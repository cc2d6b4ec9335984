"""Checking the whole workspace, in real VS Code."""

import sys

from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.vscode import vscode

FILES = {
    "locales/en.json": '{\n "menu": {"hi": "Hello {name}"}\n}\n',
    "locales/de.json": '{\n "menu": {"hi": "Hallo"}\n}\n',
    "res/values/strings.xml": '<resources><string name="a">The water</string></resources>\n',
    "res/values-fr/strings.xml": '<resources><string name="a">L\'eau</string></resources>\n',
    "package.json": '{"name": "shop"}\n',
}


def test_one_command_fills_the_problems_view_and_an_open_file_has_no_doubles(tmp_path, vsix):
    work = tmp_path / "work"
    write_files(work, FILES)
    with vscode(tmp_path / "profile", vsix, work, {"hypref.server.path": sys.executable}) as window:
        window.command("hypref: Check Workspace")
        rows = window.page.locator(".markers-panel .monaco-list-row")
        lost, apostrophe = (rows.filter(has_text=text) for text in ("“{name}”", "bare apostrophe"))
        expect(lost).to_have_count(1, timeout=120_000)
        expect(apostrophe).to_have_count(1)

        # Once the server has the file, a mended fault goes, which it would not if the check's copy stayed.
        window.open("locales/de.json")
        window.go(2, 23)
        window.page.keyboard.insert_text(" {nom}")
        expect(rows.filter(has_text="{nom}")).to_have_count(1, timeout=120_000)
        expect(lost.filter(has_not_text="{nom}")).to_have_count(0)

        window.close_all()
        expect(lost.filter(has_not_text="{nom}")).to_have_count(1, timeout=120_000)
        expect(rows.filter(has_text="{nom}")).to_have_count(0)
