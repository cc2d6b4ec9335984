"""Pairs the segments of two files by their ids."""

import re
from collections.abc import Sequence
from functools import cached_property

from hypref_server.engine.sides import Side
from hypref_server.files.document import Splice

_LAST_NUMBER = re.compile(r"(?<![0-9])0*([0-9]{1,12})$")
_AROUND_STEM = re.compile(r"^.*[/\\]|\.(?:wav|flac|mp3|mp4|m4a|ogg|opus|aac|sph|webm)$", re.IGNORECASE)


def stem_of(id: str) -> str:
    """A recording's name without its folder and extension."""
    return _AROUND_STEM.sub("", id)


class Ids:
    """Where each id of one side first stands. A copy, so that an edit can be told from a new id."""

    def __init__(
        self,
        side: Side,
        ignore_case: bool,
        by_number: bool = False,
        borrowed: Sequence[str] = (),
        by_stem: bool = False,
    ) -> None:
        """Reads a side's ids. One without may go `by_number`, its first lines by its partner's `borrowed`."""
        self.side, self._borrowed, self._by_stem = side, borrowed, by_stem
        self._ignore_case, self._by_number = ignore_case, by_number and side.segments.ids is None
        self.keys = self._read(0, len(side.segments.texts))
        self.first = dict(zip(reversed(self.keys), reversed(range(len(self.keys))), strict=True))

    def written(self, index: int) -> str:
        """A segment's id as its file has it. Beside fairseq's output, plain lines go by numbers from 0."""
        if not self._by_number:
            return self.side.segments.id(index) or ""
        return self._borrowed[index] if index < len(self._borrowed) else str(index)

    def lacking_in(self, other: "Ids") -> list[int]:
        indexes = sorted(self.first[key] for key in self.first.keys() - other.first.keys())
        # Blank lines at the end of a plain file are no segments.
        while self._by_number and indexes and not self.side.segments.texts[indexes[-1]].strip():
            indexes.pop()
        return indexes

    def unchanged_by(self, splice: Splice) -> bool:
        start, stop = splice.start, splice.start + splice.added
        return splice.removed == splice.added and self.keys[start:stop] == self._read(start, stop)

    @cached_property
    def repeats(self) -> list[int]:
        if len(self.first) == len(self.keys):
            return []
        return [index for index, key in enumerate(self.keys) if self.first[key] != index]

    def _read(self, start: int, stop: int) -> list[str]:
        ids = self.side.segments.ids
        keys = list(map(self.written, range(start, stop))) if ids is None else ids[start:stop]
        keys = list(map(stem_of, keys)) if self._by_stem else keys
        return [key.casefold() for key in keys] if self._ignore_case else list(keys)


class Join:
    """The pairing of two sides by id. Of an id that is repeated, the first is paired."""

    def __init__(self, hypothesis: Side, partner: Side) -> None:
        sides = hypothesis, partner
        ignore_case = any(side.reading.traits.ids_ignore_case for side in sides)
        by_number = _goes_by_number(hypothesis, partner)
        ids = hypothesis.segments.ids or partner.segments.ids or ()
        borrowed = sorted(ids, key=partner.id_order) if partner.id_order else ()
        self.own, self.other = (
            Ids(side, ignore_case, by_number, borrowed, partner.by_stem) for side in sides
        )

    def reference_index(self, index: int) -> int | None:
        return _across(self.own, self.other, index)

    def hypothesis_index(self, index: int) -> int | None:
        return _across(self.other, self.own, index)

    def unchanged_by(self, side: Side, splice: Splice) -> bool:
        return all(ids.unchanged_by(splice) for ids in (self.own, self.other) if ids.side is side)

    @cached_property
    def unknown(self) -> list[int]:
        """The segments of the hypothesis whose ids the partner lacks."""
        return self.own.lacking_in(self.other)

    @cached_property
    def unanswered(self) -> list[int]:
        """The segments of the partner whose ids the hypothesis lacks."""
        return self.other.lacking_in(self.own)

    @property
    def is_disjoint(self) -> bool:
        return len(self.unknown) == len(self.own.first) > 0

    @property
    def is_off_by_one(self) -> bool:
        """Whether both number the same count of segments, one from 0 and the other from 1."""
        if len(self.unknown) != 1 or len(self.unanswered) != 1:
            return False
        lacking = self.own.keys[self.unknown[0]], self.other.keys[self.unanswered[0]]
        numbers = {found[1] for id in lacking if (found := _LAST_NUMBER.search(id))}
        return numbers == {"0", str(len(self.own.first))}


def can_join(hypothesis: Side, partner: Side) -> bool:
    if _goes_by_number(hypothesis, partner) or None not in (hypothesis.segments.ids, partner.segments.ids):
        return True
    # Names such as those of recordings will do, if none repeats and the two files share most of them.
    if not are_named(hypothesis, partner):
        return False
    join = Join(hypothesis, partner)
    return not (join.own.repeats or join.other.repeats) and 2 * len(join.unknown) < len(join.own.keys)


def are_named(*sides: Side) -> bool:
    """Whether these sides' segments have ids, if only for display."""
    return all(side.segments.texts and side.segments.id(0) for side in sides)


def _goes_by_number(hypothesis: Side, partner: Side) -> bool:
    return bool(partner.id_order) or hypothesis.reading.traits.numbered or partner.reading.traits.numbered


def _across(here: Ids, there: Ids, index: int) -> int | None:
    if index >= len(here.keys) or here.first[key := here.keys[index]] != index:
        return None
    return there.first.get(key)
