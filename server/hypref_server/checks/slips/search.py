"""Finds lines that match the reference somewhere else better than in their own place.

Each line votes for the nearby offset at which it shares the most words with the reference, or abstains.
Enough votes for one offset, close together, are firm; a slip lasts until another offset is firm. Lines that
do not vote for their own place are adrift, and `far_slips` seeks theirs in the whole file.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from hypref_server.checks.slips.far import FarSearch, Match
from hypref_server.checks.slips.overlap import CHARACTERS_A_LINE, REACH, Likeness, measure_likeness
from hypref_server.steps import Steps, Work, in_steps, take_stale

# Over the next best offset, as a share of what that one leaves unmatched.
_WEAK_LEAD, _STRONG_LEAD = 0.1, 0.28
_FIRM_VOTES, _FIRM_WEIGHT, _FIRM_DENSITY = 4, 7, 0.8  # a strong vote weighs 2; density is weight per line
_EDGE = 30  # lines on each side of a firm run in which its true ends are sought
_EXPLAINING = 0.25  # the share of its lines that vote for a slip, above which they are sought no further
_AT_HOME = 80  # a line so like its own reference is in place, though its neighbours' are as like it


class Slip(NamedTuple):
    """A stretch in which each line from `first` to `last` matches the one `offset` further on.

    Or, if it has `examples`, those lines are in another order, and have no one offset.
    """

    cause: int  # `first`, or the first of the surplus lines that stand before it
    first: int
    last: int
    offset: int
    examples: tuple[Match, ...] = ()

    @property
    def matches(self) -> tuple[Match, ...]:
        return self.examples or (Match(self.first, self.first + self.offset),)


class SlipSearch:
    """The slips against one reference. An edit costs a look at seven lines, and seldom a new search."""

    def __init__(self, hypothesis: Sequence[str], reference: Sequence[str], count: int) -> None:
        self._hypothesis, self._reference, self._count = hypothesis, reference, count
        self._likeness = np.zeros((count, 2 * REACH + 1), dtype=np.uint8)
        self._votes = np.zeros((count, 3), dtype=np.int8)  # offset, weight, and whether it is adrift
        self._stale = bytearray(b"\1" * count)
        self._watched = np.zeros(count, dtype=np.bool_)  # lines of which more than the vote has counted
        self._search: Work[None] = Work()  # for `slips`, from the votes
        self.slips: list[Slip] = []

    def invalidate(self, index: int) -> None:
        """Marks the votes that depend on a line as stale, after an edit to it on either side."""
        start, stop = max(0, index - REACH), min(self._count, index + REACH + 1)
        self._stale[start:stop] = b"\1" * (stop - start)

    def update(self) -> Steps[None]:
        """Brings `slips` up to date."""
        lines = ((index, self._hypothesis[index]) for index in take_stale(self._stale))
        yield from in_steps(self._compare, lines, lambda line: 20 + min(len(line[1]), CHARACTERS_A_LINE))
        yield from self._search.steps()

    def record(self, lines: slice, likeness: Likeness) -> None:
        """Takes the votes of these lines from their likeness, which another process may have measured."""
        second, best = np.sort(likeness)[:, -2:].T
        lead = (best - second) / (100 - second)
        weights = (lead >= _WEAK_LEAD).astype(int) + (lead >= _STRONG_LEAD)
        offsets = (likeness.argmax(axis=1) - REACH) * (weights > 0)
        adrift = ((weights == 0) | (offsets != 0)) & (likeness[:, REACH] < _AT_HOME)
        votes = np.column_stack([offsets, weights, adrift])
        matters = self._watched[lines].any() or not np.array_equal(votes, self._votes[lines])
        if matters or not self._search.done:
            self._search = Work(self._find())
        self._stale[lines] = bytes(len(votes))
        self._likeness[lines], self._votes[lines] = likeness, votes

    def _compare(self, lines: list[tuple[int, str]]) -> None:
        for _, run in groupby(enumerate(lines), key=lambda each: each[1][0] - each[0]):
            indexes, own = zip(*(line for _, line in run), strict=True)
            start, stop = indexes[0], indexes[-1] + 1
            first = max(0, start - REACH)
            nearby = self._reference[first : min(self._count, stop + REACH)]
            self.record(slice(start, stop), measure_likeness(own, nearby, start - first))

    def _find(self) -> Steps[None]:
        self._watched[:] = False
        near = list(self._near_slips())
        explained = np.zeros(self._count, dtype=np.bool_)
        for slip in near:
            lines = slice(slip.first, slip.last + 1)
            explained[lines] = np.mean(self._votes[lines, 0] == slip.offset) >= _EXPLAINING
        far = FarSearch(self._hypothesis, self._reference, self._likeness[:, REACH], self._watched)
        yield from far.run(self._votes[:, 2] > 0, explained)
        distant = [Slip(start, start, stop - 1, by) for start, stop, by in far.slips if abs(by) > REACH]
        # Where a text repeats itself, lines that have slipped far can happen to fit nearby too.
        covered = np.zeros(self._count, dtype=np.bool_)
        for slip in distant:
            covered[slip.first : slip.last + 1] = True
        near = [slip for slip in near if covered[slip.first : slip.last + 1].mean() < 0.5]
        self.slips = _as_one_cause(sorted(near + distant), far.strays)

    def _near_slips(self) -> Iterator[Slip]:
        runs = [(0, 0, 0), *self._firm_runs(), (self._count, self._count, 0)]
        for before, (start, stop, offset), after in zip(runs, runs[1:], runs[2:], strict=False):
            if offset:
                first = self._turn(max(before[1] - 1, start - _EDGE, 0), start + 1, before[2], offset)
                stop = self._turn(stop - 1, min(after[0] + 1, stop + _EDGE, self._count), offset, after[2])
                first = max(first, -offset)
                yield Slip(self._cause(first, before[2], offset), first, stop - 1, offset)

    def _firm_runs(self) -> list[tuple[int, int, int]]:
        """The start, stop and offset of each firm run. Neighbours with the same offset are one."""
        if not self._votes[:, 0].any():
            return []
        lines = np.flatnonzero(self._votes[:, 1])
        offsets, weights = self._votes[lines, :2].T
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
        self._watched[max(0, start - 2 * REACH) : stop] = True
        likeness = self._likeness[start:stop].astype(int)
        # A line is not counted into a slip for a word that it shares by chance.
        doubt = 3 * (bool(later) - bool(earlier))
        gains = likeness[:, REACH + earlier] - likeness[:, REACH + later] + doubt
        return start + int(np.argmax(np.concatenate([[0], np.cumsum(gains)])))

    def _cause(self, first: int, earlier: int, offset: int) -> int:
        """The line at which a slip was caused. Lines that pushed the rest down match nothing themselves."""
        cause = first
        while cause > max(0, first - (earlier - offset)):
            vote, weight = self._votes[cause - 1, :2]
            if weight and vote == earlier and self._likeness[cause - 1, REACH + earlier] >= 25:
                break
            cause -= 1
        return cause


def _as_one_cause(slips: list[Slip], strays: list[Match]) -> list[Slip]:
    """Joins slips that pass each other into one of another order: lost lines leave the rest in order."""
    moved = list(strays)
    for before, after in pairwise(slips):
        if after.first + after.offset < before.first + before.offset:
            moved += [Match(line, line + s.offset) for s in (before, after) for line in (s.first, s.last)]
    if not moved:
        return slips
    first, last = min(moved).line, max(moved).line
    earliest = min(moved)
    examples = earliest, next((each for each in sorted(moved) if each.offset != earliest.offset), max(moved))
    apart = [slip for slip in slips if slip.last < first - _EDGE or slip.first > last + _EDGE]
    within = set(slips).difference(apart)
    first, last = min([first, *(slip.first for slip in within)]), max([last, *(slip.last for slip in within)])
    return sorted([*apart, Slip(first, first, last, 0, examples)])
