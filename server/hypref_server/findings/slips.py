"""Finds runs of lines that match the reference a few lines away better than they match their own.

Each line votes for the offset at which it shares the most words with the reference, or abstains. Enough
votes for one offset, close together, are firm; a slip lasts until another offset is firm.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.text.excerpts import plural
from hypref.text.scripts import UNSPACED_RANGES

REACH = 3  # the largest slip, in lines
_OFFSETS = range(-REACH, REACH + 1)
_WEAK_LEAD, _STRONG_LEAD = (
    0.1,
    0.28,
)  # over the next best offset, as a share of what that one leaves unmatched
_FIRM_VOTES, _FIRM_WEIGHT, _FIRM_DENSITY = 4, 7, 0.8  # a strong vote weighs 2; density is weight per line
_EDGE = 30  # lines on each side of a firm run in which its true ends are sought
CHARACTERS_A_LINE = 600
_CHARACTERS_AT_ONCE = 12_000

# The first letters of each word, since endings vary; in scripts without spaces, each pair of characters.
LETTER = rf"[^\s!-/:-@\[-`{{-~\u2010-\u205e\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f{UNSPACED_RANGES}]"
STEM_LETTERS = 5

Likeness = NDArray[np.uint8]  # in percent: a row for each line, and a column for each offset


class Slip(NamedTuple):
    """Each line from `first` to `last` matches the reference's line `offset` further on."""

    cause: int  # `first`, or the first of the surplus lines that stand before it
    first: int
    last: int
    offset: int


class SlipSearch:
    """An edit costs a look at seven lines, and a pass over the votes only if it changes one."""

    def __init__(self, hypothesis: Sequence[str], reference: Sequence[str], count: int) -> None:
        self._hypothesis, self._reference, self._count = hypothesis, reference, count
        self._likeness = np.zeros((count, len(_OFFSETS)), dtype=np.uint8)
        self._votes = np.zeros((count, 2), dtype=np.int8)  # offset and weight
        self._unknown = bytearray(b"\1" * count)
        self._edges = bytearray(count)  # lines whose likeness has placed the end of a slip
        self._outdated = False
        self.slips: list[Slip] = []

    @property
    def settled(self) -> bool:
        return not self._outdated and 1 not in self._unknown

    def forget(self, index: int) -> None:
        start, stop = max(0, index - REACH), min(self._count, index + REACH + 1)
        self._unknown[start:stop] = b"\1" * (stop - start)

    def step(self) -> bool:
        """Returns whether `slips` has been made anew."""
        if 1 in self._unknown:
            self._compare_some()
            return False
        self.find_slips()
        return True

    def find_slips(self) -> None:
        """From the likeness that has been recorded."""
        self._edges, self._outdated = bytearray(self._count), False
        self.slips = list(self._find_slips())

    def _compare_some(self) -> None:
        @cache
        def theirs(index: int) -> set[str]:
            return _features(self._reference[index]) if 0 <= index < self._count else set()

        indexes, rows = [], []
        index, budget = 0, _CHARACTERS_AT_ONCE
        while budget > 0 and (index := self._unknown.find(1, index)) >= 0:
            self._unknown[index] = 0
            own = _features(self._hypothesis[index])
            nearby = map(theirs, range(index - REACH, index + REACH + 1))
            # The 2 keeps a match of one short line with another from weighing much.
            rows.append([200 * len(own & other) // (len(own) + len(other) + 2) for other in nearby])
            indexes.append(index)
            self._outdated |= bool(self._edges[index])
            budget -= 100 + min(len(self._hypothesis[index]), CHARACTERS_A_LINE)
        self.record(indexes, np.array(rows, dtype=np.uint8))

    def record(self, indexes: list[int] | slice, likeness: Likeness) -> None:
        second, best = np.sort(likeness)[:, -2:].T
        lead = (best - second) / (100 - second)
        weights = (lead >= _WEAK_LEAD).astype(int) + (lead >= _STRONG_LEAD)
        votes = np.column_stack([(likeness.argmax(axis=1) - REACH) * (weights > 0), weights])
        self._outdated |= not np.array_equal(votes, self._votes[indexes])
        self._likeness[indexes], self._votes[indexes] = likeness, votes

    def _find_slips(self) -> Iterator[Slip]:
        runs = [(0, 0, 0), *self._firm_runs(), (self._count, self._count, 0)]
        for before, (start, stop, offset), after in zip(runs, runs[1:], runs[2:], strict=False):
            if offset:
                first = self._turn(max(before[1] - 1, start - _EDGE, 0), start + 1, before[2], offset)
                stop = self._turn(stop - 1, min(after[0] + 1, stop + _EDGE, self._count), offset, after[2])
                first = max(first, -offset)
                yield Slip(self._cause(first, before[2], offset), first, stop - 1, offset)

    def _firm_runs(self) -> list[tuple[int, int, int]]:
        """The start, stop and offset of each. Neighbours with the same offset are one."""
        if not self._votes[:, 0].any():
            return []
        lines = np.flatnonzero(self._votes[:, 1])
        offsets, weights = self._votes[lines].T
        breaks = (offsets[1:] != offsets[:-1]) | (np.diff(lines) > 2 * _FIRM_VOTES)
        firsts = np.flatnonzero(np.concatenate([[True], breaks]))
        lasts = np.append(firsts[1:], len(lines)) - 1
        weight = np.add.reduceat(weights, firsts, dtype=np.int64)
        dense = weight >= np.maximum(_FIRM_WEIGHT, _FIRM_DENSITY * (lines[lasts] - lines[firsts] + 1))
        firm = (lasts - firsts + 1 >= _FIRM_VOTES) & (dense | (offsets[firsts] == 0))
        starts, stops, offsets = lines[firsts[firm]], lines[lasts[firm]] + 1, offsets[firsts[firm]]
        if not len(offsets):
            return []
        turns = offsets[1:] != offsets[:-1]
        opening, closing = np.append(True, turns), np.append(turns, True)
        return list(
            zip(starts[opening].tolist(), stops[closing].tolist(), offsets[opening].tolist(), strict=True)
        )

    def _turn(self, start: int, stop: int, earlier: int, later: int) -> int:
        """The line in this stretch from which the later offset fits better than the earlier one."""
        watched = slice(max(0, start - 2 * REACH), stop)
        self._edges[watched] = b"\1" * (stop - watched.start)
        likeness = self._likeness[start:stop].astype(int)
        # A line is not counted into a slip for a word that it shares by chance.
        doubt = 3 * (bool(later) - bool(earlier))
        gains = likeness[:, REACH + earlier] - likeness[:, REACH + later] + doubt
        return start + int(np.argmax(np.concatenate([[0], np.cumsum(gains)])))

    def _cause(self, first: int, earlier: int, offset: int) -> int:
        """Lines that pushed the rest down match nothing themselves."""
        cause = first
        while cause > max(0, first - (earlier - offset)):
            vote, weight = self._votes[cause - 1]
            if weight and vote == earlier and self._likeness[cause - 1, REACH + earlier] >= 25:
                break
            cause -= 1
        return cause


def distinct_slips(searches: Mapping[int, SlipSearch]) -> Iterator[tuple[int, Slip]]:
    """Each with the key of its search. A slip against several references is one slip."""
    covered = bytearray(max((slip.last + 1 for each in searches.values() for slip in each.slips), default=0))
    for number, search in searches.items():
        for slip in search.slips:
            if covered.find(1, slip.first, slip.last + 1) < 0:
                covered[slip.first : slip.last + 1] = b"\1" * (slip.last + 1 - slip.first)
                yield number, slip


def describe_slip(slip: Slip, reference: str, lines: Sequence[int] = ()) -> str:
    """`lines` are those of the first and last segment and of the first one's match, if not their numbers."""
    first, last, match = lines or (slip.first + 1, slip.last + 1, slip.first + slip.offset + 1)
    return (
        f"Lines {first} to {last} have slipped {'up' if slip.offset > 0 else 'down'} by "
        f"{plural(abs(slip.offset), 'line')}: line {first} matches line {match} of {reference}, and so on."
    )


@cache
def _patterns() -> list[re.Pattern[str]]:
    """Compiled on first use, since such large classes take milliseconds."""
    stem = rf"((?:{LETTER}){{1,{STEM_LETTERS}}}[0-9]*){LETTER}*"
    return list(map(re.compile, (stem, rf"(?=([{UNSPACED_RANGES}]{{2}}))", f"[{UNSPACED_RANGES}]")))


def _features(text: str) -> set[str]:
    stem, pair, unspaced = _patterns()
    text = text[:CHARACTERS_A_LINE].lower()
    features = set(stem.findall(text))
    if not text.isascii() and unspaced.search(text):
        features.update(pair.findall(text))
    return features
