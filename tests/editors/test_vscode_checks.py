"""A translator's findings and their quick fixes, in real VS Code."""

import sys

from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.vscode import vscode

PO = """msgid ""
msgstr "Language: de\\n"

msgid "Add 3 ml of oil to the lamp."
msgstr "3 l Öl in die Lampe geben."

msgid "_Board the ferry"
msgstr "_An Bord gehen"

msgid "Board the ferry"
msgstr "Die Fähre betreten"

#, fuzzy
msgid "Leave the pier?"
msgstr "Den Anleger verlassen"

msgid "Lighthouse"
msgstr ""
"""


def test_a_fault_is_mended_by_its_quick_fix_and_conflicts_follow_typing(tmp_path, vsix):
    write_files(tmp_path / "work", {"de.po": PO})
    settings = {"hypref.server.path": sys.executable}
    with vscode(tmp_path / "profile", vsix, tmp_path / "work", settings) as window:
        window.open("de.po")
        warnings, notes = (window.editor.locator(f".squiggly-{kind}") for kind in ("warning", "info"))
        expect(warnings).to_have_count(1, timeout=120_000)
        expect(notes).to_have_count(3)

        window.go(5, 10)
        window.page.keyboard.press("Control+.")
        expect(window.page.locator(".action-widget").first).to_contain_text("Use “ml” for “l”")
        window.page.keyboard.press("Enter")
        expect(window.line("3 ml Öl")).to_be_visible()
        expect(warnings).to_have_count(0)

        window.go(11, 9)
        window.page.keyboard.press("Shift+End")
        window.page.keyboard.insert_text('An Bord gehen"')
        expect(notes).to_have_count(1)
        window.close_all()
