"""Keys for the table's rows. A segment keeps its key while others come, go and move around it."""

import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from operator import itemgetter

from hypref_server.files.document import Splice, difference
from hypref_server.formats.segments import Segments

_Identity = tuple[str | None, str]  # a segment's id and its text

# They go on from the clock, so that a key from before a restart of the server names no row.
_unused = count(time.time_ns() // 1000)


class RowKeys:
    """The key of each of a draft's segments. Where it is in doubt which segment one was, its key is new."""

    def __init__(self) -> None:
        self.keys: list[int] = []
        self.layout = next(_unused)  # a new one whenever `keys` changes
        self._segments: Segments | None = None
        self._seen: list[_Identity] = []
        self._indexes: dict[int, int] | None = None

    def index(self, key: int) -> int | None:
        """The segment that has a key now."""
        if self._indexes is None:
            self._indexes = {key: index for index, key in enumerate(self.keys)}
        return self._indexes.get(key)

    def follow(self, segments: Segments, splice: Splice | None = None) -> None:
        """Catches up with an edit to the segments, or with a new reading of their file."""
        if segments is not self._segments:
            self._segments = segments
            splice = difference(0, self._seen, _identities(segments, range(len(segments.texts))))
        if splice is None:
            return
        gone = slice(splice.start, splice.start + splice.removed)
        now = _identities(segments, range(splice.start, splice.start + splice.added))
        keys = _carried(self.keys[gone], self._seen[gone], now)
        self._seen[gone] = now
        if keys != self.keys[gone]:
            self.keys[gone], self._indexes, self.layout = keys, None, next(_unused)


def _identities(segments: Segments, indexes: range) -> list[_Identity]:
    return [(segments.id(index), segments.texts[index]) for index in indexes]


def _carried(keys: Sequence[int], before: Sequence[_Identity], now: Sequence[_Identity]) -> list[int]:
    """The keys of the segments that have taken the place of those that had `keys`."""
    if len(before) == len(now) == 1 and (before[0][0] == now[0][0] or before[0][1] == now[0][1]):
        return list(keys)
    origins = dict(_unique_matches(before, now, itemgetter(0))) if before else {}
    origins |= _unique_matches(before, now, tuple) if before else ()
    return [keys[origins[index]] if index in origins else next(_unused) for index in range(len(now))]


def _unique_matches(
    before: Sequence[_Identity], now: Sequence[_Identity], trait: Callable[[_Identity], Hashable]
) -> Iterator[tuple[int, int]]:
    """A segment's index now and before, for each that no other on either side shares its `trait` with."""
    counts = [Counter(map(trait, side)) for side in (before, now)]
    earlier = {trait(each): index for index, each in enumerate(before)}
    for index, own in enumerate(map(trait, now)):
        if own is not None and counts[0][own] == counts[1][own] == 1:
            yield index, earlier[own]
