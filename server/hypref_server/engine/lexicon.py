"""Keeps the vocabulary behind `likely-error` current, and finds the rows that a change in it outdates."""

from collections.abc import Sequence
from itertools import chain

from hypref_server.checks.error_spans.vocabulary import Census, Vocabulary
from hypref_server.engine.rows import Row
from hypref_server.engine.sides import Side, Sides

_CHARACTERS_AT_ONCE = 8000


class Lexicon:
    def __init__(self, sides: Sides, wanted: bool) -> None:
        self._sides = (sides.references or sides.peers) if wanted else ()
        self._census = Census()
        self._edited = False
        self._changes: Vocabulary | None = None  # that some rows may not know of
        self._next = 0  # the first row that has not been searched for them
        self._recount()
        self.vocabulary = self._census.vocabulary()

    @property
    def settled(self) -> bool:
        return not (self._edited or self.searching)

    @property
    def searching(self) -> bool:
        """Whether any row may be outdated."""
        return self._changes is not None

    def follow(self, side: Side) -> None:
        self._edited |= side in self._sides

    def rows_moved(self, start: int) -> None:
        self._next = min(self._next, start)

    def update(self) -> bool:
        """Returns whether the vocabulary has changed."""
        edited, self._edited = self._edited, False
        if not (edited and self._recount()):
            return False
        earlier, self.vocabulary = self.vocabulary, self._census.vocabulary()
        if earlier == self.vocabulary:
            return False
        self._changes = (self._changes or Vocabulary()) | (earlier ^ self.vocabulary)
        self._next = 0
        return True

    def search(self, rows: Sequence[Row | None]) -> list[int]:
        """Some more of the outdated rows."""
        found, room = [], _CHARACTERS_AT_ONCE
        while self._changes is not None and room > 0:
            if self._next >= len(rows):
                self._changes = None
                break
            if row := rows[self._next]:
                room -= len(row.texts.hypothesis)
                if self._changes.bears_on(row.texts.hypothesis):
                    found.append(self._next)
            room -= 10
            self._next += 1
        return found

    def _recount(self) -> bool:
        return self._census.recount(chain.from_iterable(side.segments.texts for side in self._sides))
