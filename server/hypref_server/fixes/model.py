from typing import NamedTuple

from hypref_server.files.stretch import edited_stretch


class Fix(NamedTuple):
    title: str
    text: str  # the whole segment afterwards
    code: str  # of the finding that it answers

    def edit(self, before: str) -> tuple[int, int, str]:
        """The stretch of `before` that changes, and its new text. The rest keeps its marks and the cursor."""
        start, removed, added = edited_stretch(before, self.text)
        return start, start + removed, self.text[start : start + added]
