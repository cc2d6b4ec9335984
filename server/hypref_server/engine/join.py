"""Pairs the segments of two files by their ids."""

from collections.abc import Sequence
from functools import cached_property

from hypref_server.engine.sides import Side
from hypref_server.files.document import Splice


class Ids:
    """Where each id of one side first stands. A copy, so that an edit can be told from a new id."""

    def __init__(self, side: Side, ignore_case: bool) -> None:
        self.side = side
        self._ignore_case = ignore_case
        self.keys = self._read(0, len(side.segments.texts))
        self.first = dict(zip(reversed(self.keys), reversed(range(len(self.keys))), strict=True))

    def unchanged_by(self, splice: Splice) -> bool:
        stop = splice.start + splice.added
        return splice.removed == splice.added and self.keys[splice.start : stop] == self._read(
            splice.start, stop
        )

    @cached_property
    def repeats(self) -> list[int]:
        if len(self.first) == len(self.keys):
            return []
        return [index for index, key in enumerate(self.keys) if self.first[key] != index]

    def _read(self, start: int, stop: int) -> list[str]:
        """Plain lines go by their numbers from 0, as in fairseq's output."""
        ids = self.side.segments.ids
        keys: Sequence[str] = list(map(str, range(start, stop))) if ids is None else ids[start:stop]
        return [key.casefold() for key in keys] if self._ignore_case else list(keys)


class Join:
    """Of an id that is repeated, the first is paired."""

    def __init__(self, hypothesis: Side, partner: Side) -> None:
        ignore_case = hypothesis.reading.ids_ignore_case or partner.reading.ids_ignore_case
        self.own, self.other = Ids(hypothesis, ignore_case), Ids(partner, ignore_case)

    def reference_index(self, index: int) -> int | None:
        return _across(self.own, self.other, index)

    def hypothesis_index(self, index: int) -> int | None:
        return _across(self.other, self.own, index)

    def unchanged_by(self, side: Side, splice: Splice) -> bool:
        return all(ids.unchanged_by(splice) for ids in (self.own, self.other) if ids.side is side)

    @cached_property
    def unknown(self) -> list[int]:
        """The segments of the hypothesis whose ids the partner lacks."""
        return sorted(self.own.first[key] for key in self.own.first.keys() - self.other.first.keys())

    @cached_property
    def unanswered(self) -> list[int]:
        """The segments of the partner whose ids the hypothesis lacks."""
        indexes = sorted(self.other.first[key] for key in self.other.first.keys() - self.own.first.keys())
        if self.other.side.segments.ids is None:  # blank lines at the end of a plain file are no segments
            while indexes and not self.other.side.segments.texts[indexes[-1]].strip():
                indexes.pop()
        return indexes


def can_join(hypothesis: Side, partner: Side) -> bool:
    has_ids = partner.segments.ids is not None or hypothesis.reading.numbered
    return hypothesis.segments.ids is not None and has_ids


def _across(here: Ids, there: Ids, index: int) -> int | None:
    if index >= len(here.keys) or here.first[key := here.keys[index]] != index:
        return None
    return there.first.get(key)
