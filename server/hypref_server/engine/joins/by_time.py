"""Pairs the cues of subtitles with those of their source, which a translator may have split or joined."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hypref_server.engine.sides import Side, Sides
from hypref_server.formats.facts import Timing

_SLIGHT_OVERLAP = 0.25  # of the shorter cue: less is loose timing, and no shared speech


class TimeJoin:
    """Two cues go together if each overlaps the other alone. The rest have no source that is all theirs."""

    def __init__(self, own: Side, source: Side) -> None:
        self.source, self._sides = source, (own, source)
        self._revisions = self._facts_revisions()
        ours, theirs = (_timings(side) for side in self._sides)
        overlaps = list(_overlaps(ours, theirs))
        here, there = Counter(pair[0] for pair in overlaps), Counter(pair[1] for pair in overlaps)
        pairs = {index: other for index, other in overlaps if here[index] == there[other] == 1}
        in_step = all(index == other for index, other in pairs.items())
        if len(ours) == len(theirs) and (in_step or 2 * len(pairs) < len(ours)):  # only the times differ
            pairs = {index: index for index in range(len(ours))}
        self._sources, self._drafts = pairs, {other: index for index, other in pairs.items()}
        self.unpaired = len(ours) - len(pairs), len(theirs) - len(pairs)

    def reference_index(self, index: int) -> int | None:
        return self._sources.get(index)

    def hypothesis_index(self, index: int) -> int | None:
        return self._drafts.get(index)

    @property
    def is_outdated(self) -> bool:
        return self._revisions != self._facts_revisions()

    def _facts_revisions(self) -> list[int]:
        return [side.reading.facts_revision for side in self._sides]


def join_times(sides: Sides) -> TimeJoin | None:
    """The join of a pair's source, if both it and the segments that are scored have times."""
    recut, source = sides.hypothesis.recut, sides.source
    own = recut.reference if recut else sides.hypothesis
    if source is None or source.reading is own.reading or not source.reading.traits.subtitles:
        return None
    goes_by_time = own.reading.traits.timed and own.segments.ids is None and not sides.source_is_output
    return TimeJoin(own, source) if goes_by_time else None


def _timings(side: Side) -> list[Timing]:
    return [side.segments.timing(index) or Timing(0, 0) for index in range(len(side.segments.texts))]


def _overlaps(ours: Sequence[Timing], theirs: Sequence[Timing]) -> Iterator[tuple[int, int]]:
    """The cues that share time, in one pass over both in the order of their starts."""
    own, other = (sorted(range(len(each)), key=each.__getitem__, reverse=True) for each in (ours, theirs))
    while own and other:
        one, two = ours[own[-1]], theirs[other[-1]]
        shared = min(one.end, two.end) - max(one.start, two.start)
        if shared > _SLIGHT_OVERLAP * min(one.end - one.start, two.end - two.start):
            yield own[-1], other[-1]
        (own if one.end <= two.end else other).pop()
