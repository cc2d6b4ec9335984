"""The table view in real VS Code."""

import re

from playwright.sync_api import expect

from tests.support.vscode import until


class Table:
    """Opens a draft as text, and then as a table by the button in its title bar."""

    def __init__(self, window, name):
        self.window, self.path, self.keys = window, window.folder / name, window.page.keyboard
        window.open(name)
        window.page.locator(".editor-group-container.active .editor-actions").get_by_label(
            "Open as Table"
        ).click()
        self.frame = until(self._find_frame)
        self.selected = self.frame.locator(".segment.selected")
        self.cursor = self.frame.locator(".selected textarea:focus")
        self.numbers = self.frame.locator(".segment .state > span")
        self.refusal = self.frame.locator(".refusal")
        expect(self.cursor).to_be_visible()

    def _find_frame(self):
        self.window.page.wait_for_timeout(20)  # only during a call does Playwright hear of new frames
        frames = (frame for frame in self.window.page.frames if frame.name == "pending-frame")
        return next((frame for frame in frames if frame.locator(".canvas").count()), None)

    def cell(self, number, label="Draft"):
        return self.frame.get_by_role("textbox", name=f"{label} {number}", exact=True)

    def expect_row(self, number):
        expect(self.cursor).to_have_attribute("aria-label", f"Draft {number}")

    def select(self, number, words):
        """Puts the cursor in a row, and selects these words in it."""
        self.cell(number).focus()
        self.expect_row(number)
        select = """(area, words) => {
            const start = area.value.indexOf(words);
            area.setSelectionRange(start, start + words.length);
        }"""
        expect(self.cursor).to_have_value(re.compile(re.escape(words)))
        self.cursor.evaluate(select, words)

    def save(self, expected):
        """Saves, and waits for the file to hold these bytes."""
        self.keys.press("Control+s")
        try:
            until(lambda: self.path.read_bytes() == expected.encode(), 60)
        finally:
            assert self.path.read_bytes().decode() == expected
