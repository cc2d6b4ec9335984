"""A recording that is cut otherwise than its reference, in real VS Code."""

import sys

from playwright.sync_api import expect

from tests.support.corpora import write_files
from tests.support.vscode import vscode

FILES = {
    "hyp.txt": "The ferry leaves at 9. Bring a\nworm coat. The crossing takes fourteen minutes.\n",
    "ref.txt": "the ferry leaves at nine\nbring a warm coat\nthe crossing takes 40 minutes\n",
    "hypref.toml": "resegment = true\nprofile = 'transcript'\nnormalize = ['whisper-english']\n",
}


def test_marks_stand_on_the_written_words_and_follow_typing(tmp_path, vsix):
    write_files(tmp_path / "work", FILES)
    with vscode(
        tmp_path / "profile", vsix, tmp_path / "work", {"hypref.server.path": sys.executable}
    ) as window:
        window.open_scored("hyp.txt")
        warnings = window.editor.locator(".squiggly-warning")
        expect(warnings).to_have_count(2, timeout=120_000)

        window.go(2, 33)
        expect(window.hover()).to_contain_text("“fourteen” for “40”")
        window.page.keyboard.press("Escape")

        window.go(2, 2)
        window.page.keyboard.press("Delete")
        window.page.keyboard.insert_text("a")
        expect(warnings).to_have_count(1)
        window.close_all()
