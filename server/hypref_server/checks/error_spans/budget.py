"""Shares out the characters that `likely-error` may mark among a file's segments.

All candidates stand in one queue: by confidence, and then by place. Those before the first that does not fit
are marked. A histogram of their characters gives the level at which that happens, so an edit touches only its
own segment and the few that have a candidate near that level.
"""

import numpy as np
from numpy.typing import NDArray

from hypref_server.checks.error_spans.candidates import LEVELS, Candidates
from hypref_server.files.document import Splice

# A segment's column holds the lowest and the highest cut for which the rest of it is right; its characters at
# the cut's own level; how many of those it has been granted; and how many of its words are marked.
_LOW, _HIGH, _TIED, _GRANTED, _MARKED = range(5)
_EMPTY = (0, LEVELS, 0, 0, 0)


class MarkBudget:
    """How many of each segment's candidates are marked, within a share of the file's characters."""

    def __init__(self, size: int, share: float) -> None:
        self._share = share
        self.candidates: list[Candidates | None] = [None] * size
        self._lengths = [0] * size
        self._table = _empty_columns(size)
        self._total = 0  # characters of text
        self._histogram = [0] * LEVELS
        self._cut = LEVELS - 1  # all above this level are marked, and none below it
        self._above = 0
        self._balanced = True

    def marked(self, index: int) -> int:
        """How many of the segment's candidates are marked, as of the last `balance`."""
        return int(self._table[_MARKED, index])

    def put(self, index: int, length: int, candidates: Candidates | None) -> None:
        """Replaces a segment's candidates. It has no marks until the next `balance`."""
        self._count(index, -1)
        self._lengths[index], self.candidates[index] = length, candidates
        self._count(index, +1)
        self._table[:, index] = (LEVELS, 0, 0, 0, 0) if candidates else _EMPTY

    def apply_edit(self, splice: Splice) -> None:
        start, stop = splice.start, splice.start + splice.removed
        for index in range(start, stop):
            self._count(index, -1)
        self.candidates[start:stop] = [None] * splice.added
        self._lengths[start:stop] = [0] * splice.added
        parts = [self._table[:, :start], _empty_columns(splice.added), self._table[:, stop:]]
        self._table = np.concatenate(parts, axis=1)

    def balance(self) -> list[int]:
        """Brings `marked` up to date, and returns the segments for which it has changed."""
        if self._balanced:
            return []
        self._balanced = True
        room, table = self._move_cut(), self._table
        outdated = ((table[_LOW] > self._cut) | (table[_HIGH] < self._cut)).nonzero()[0].tolist()
        changed = [index for index in outdated if self._grant(index, 0)]
        tied = (table[_TIED] != 0).nonzero()[0]
        wanted = table[_TIED, tied]
        grants = np.minimum(np.maximum(room - wanted.cumsum() + wanted, 0), wanted)
        differing = grants != table[_GRANTED, tied]
        regranted = zip(tied[differing].tolist(), grants[differing].tolist(), strict=True)
        return changed + [index for index, granted in regranted if self._grant(index, granted)]

    def _count(self, index: int, sign: int) -> None:
        self._balanced = False
        self._total += sign * self._lengths[index]
        if candidates := self.candidates[index]:
            for level, cost in candidates.costs():
                self._histogram[level] += sign * cost
                if level > self._cut:
                    self._above += sign * cost

    def _move_cut(self) -> int:
        """Moves the cut to the highest level that does not fit whole. Returns the characters left for it."""
        allowed = int(self._share * self._total)
        while self._above > allowed:
            self._cut += 1
            self._above -= self._histogram[self._cut]
        while self._cut and self._above + self._histogram[self._cut] <= allowed:
            self._above += self._histogram[self._cut]
            self._cut -= 1
        return allowed - self._above

    def _grant(self, index: int, granted: int) -> bool:
        """Marks the words above the cut, and `granted` characters at it. Returns whether that is news."""
        low, high, tied, marked = 0, LEVELS, 0, 0
        candidates = self.candidates[index]
        for level, cost in candidates.costs() if candidates else ():
            if level < self._cut:
                low = level + 1
                break
            if level > self._cut:
                high, marked = level - 1, marked + 1
            else:
                tied += cost
                marked += tied <= granted
        earlier = self.marked(index)
        valid = (self._cut, self._cut) if tied else (low, high)
        self._table[:, index] = *valid, tied, granted, marked
        return marked != earlier


def _empty_columns(count: int) -> NDArray[np.int32]:
    return np.repeat(np.array(_EMPTY, dtype=np.int32)[:, None], count, axis=1)
