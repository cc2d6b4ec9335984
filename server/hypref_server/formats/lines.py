"""Plain text with one segment on each line."""

from collections.abc import Sequence

from hypref_server.files.document import Document, Place, Splice, difference
from hypref_server.formats.base import HYPOTHESIS, Field, Format, Parsed, with_offsets
from hypref_server.formats.codec import PLAIN
from hypref_server.formats.segments import Reading, ReadOptions, Role, Segments, Traits

# Not every editor takes it off the first line, and joining files leaves it on others.
_BYTE_ORDER_MARK = "\ufeff"


def _parse_submission(text: str, role: Role, options: ReadOptions) -> Parsed:
    """Parses plain lines of which a test set scores only some: see `Reading.submissions`."""
    lines = text.removesuffix("\n").split("\n")
    kept = options.scored_lines + (True,) * (len(lines) - len(options.scored_lines))
    records = [
        {HYPOTHESIS: Field(offset, offset + len(line), line, PLAIN)}
        for (line, offset), is_segment in zip(with_offsets(lines), kept, strict=False)
        if is_segment
    ]
    return Parsed(records, (HYPOTHESIS,))


LINES = Format(_parse_submission, traits=Traits(plain=True), name="lines")


class LinesReading(Reading):
    """The reading of plain text. A line is its own field, so it needs no parse and no table of places."""

    format, traits = LINES.name, LINES.traits

    def __init__(self, document: Document, role: Role) -> None:
        self._role = role
        self._segments = PlainLines(document)

    def own(self, role: Role) -> Sequence[tuple[str, Segments]]:
        return [("", self._segments)] if role == self._role else []


class PlainLines(Segments):
    def __init__(self, document: Document) -> None:
        self._document = document
        self.texts: list[str] = []
        self.apply_edit(Splice(0, 1, len(document.lines)))

    def apply_edit(self, lines: Splice) -> Splice:
        all_lines = self._document.lines
        start, removed, added = lines
        if start + added == len(all_lines):  # the last line is a segment only if it is not empty
            count = len(all_lines) - (all_lines[-1] == "")
            start = min(start, count, len(self.texts))
            removed, added = len(self.texts) - start, count - start
        texts = list(map(self._text, range(start, start + added)))
        change = difference(start, self.texts[start : start + removed], texts)
        self.texts[start : start + removed] = texts
        return change

    def _text(self, index: int) -> str:
        return self._document.lines[index].lstrip(_BYTE_ORDER_MARK)

    def place(self, index: int, offset: int) -> Place:
        return Place(index, offset + self._margin(index))

    def find(self, place: Place) -> tuple[int, int] | None:
        if place.line >= len(self.texts):
            return None
        return place.line, max(0, place.column - self._margin(place.line))

    def on_lines(self, lines: range) -> range:
        return range(max(0, lines.start), min(lines.stop, len(self.texts)))

    def replacement(self, index: int, start: int, end: int, text: str) -> tuple[Place, Place, str] | None:
        if "\n" in text or "\r" in text:
            return None
        # An empty last line is a segment only with a line end after it.
        emptied = not text and end - start == len(self._document.lines[index])
        last = index == len(self._document.lines) - 1
        return self.place(index, start), self.place(index, end), "\n" if emptied and last else text

    def _margin(self, index: int) -> int:
        return len(self._document.lines[index]) - len(self._text(index))
