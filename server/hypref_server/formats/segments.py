"""What a format provides. Nothing after this knows the format."""

from collections.abc import Sequence
from typing import Protocol

from hypref_server.files.document import Place, Splice


class Segments(Protocol):
    """The segments of one document, with a map between their texts and places in the file."""

    @property
    def texts(self) -> Sequence[str]:
        """The same object throughout, changed in place."""

    def follow(self, lines: Splice) -> Splice:
        """Catch up with a change to the document's lines; returns the change to `texts`."""

    def id(self, index: int) -> str | None: ...

    def place(self, index: int, offset: int) -> Place:
        """Where this offset of this segment's text stands in the file."""

    def find(self, place: Place) -> tuple[int, int] | None:
        """The segment at this place, and the offset in its text."""

    def on_lines(self, lines: range) -> range:
        """The segments that touch these lines."""
