"""TER's greedy search for shifts (Snover et al. 2006), within the limits that sacreBLEU sets."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, islice
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import LCSseq, Levenshtein

from hypref.alignment.beam import BEAM, Beam, BeamRow, distance
from hypref.alignment.distance_rows import cheapest_path, place_masks
from hypref.alignment.edits import as_characters

MOST_CANDIDATES = 1000  # over the whole search; the round that reaches it is dropped
MOST_ROWS = 600_000  # of the distance table, over the whole search
_LONGEST_BLOCK = 10
_FARTHEST = 50
_LONG_LINE = 1000  # past this, redoing a few rows is cheaper than a whole distance without the beam

_READS_HYPOTHESIS = bytes.maketrans(b"msid", b"\1\1\1\0")
_READS_REFERENCE = bytes.maketrans(b"msid", b"\1\1\0\1")

_Words = TypeVar("_Words", str, list[int])


class BlockShift(NamedTuple):
    """A shift: the `length` words from `start` on go before the word at `target`."""

    start: int
    length: int
    target: int

    @property
    def new_start(self) -> int:
        # A target within the block, or just after it, moves it on by that many words.
        return self.target - self.length if self.target > self.start + self.length else self.target

    def apply(self, words: _Words) -> _Words:
        start, end, to = self.start, self.start + self.length, self.new_start
        rest = words[:start] + words[end:]
        return rest[:to] + words[start:end] + rest[to:]


class ShiftSearch(NamedTuple):
    shifts: list[tuple[BlockShift, int]]  # in turn, each with the edits that it spares
    path: str  # as `Beam.path`, for the shifted hypothesis
    capped: bool  # the search ended at `MOST_CANDIDATES`

    @property
    def edits(self) -> int:
        return len(self.shifts) + len(self.path) - self.path.count("m")


def search_shifts(hypothesis: Sequence[str], reference: Sequence[str]) -> ShiftSearch | None:
    """Makes the shift that spares most edits until none spares any. None if that takes over `MOST_ROWS`."""
    return search_encoded(*as_characters(hypothesis, reference))


def search_encoded(hypothesis: str, reference: str) -> ShiftSearch | None:
    """`search_shifts` for texts with one character for each word."""
    if hypothesis == reference:
        return ShiftSearch([], "m" * len(reference), False)
    is_short = 2 * MOST_CANDIDATES * (len(hypothesis) + 1) < MOST_ROWS  # so it cannot reach that limit
    found = _search_without_beam(hypothesis, reference) if is_short else None
    return found or _BeamSearch(hypothesis, reference).run()


def _search_without_beam(words: str, reference: str) -> ShiftSearch | None:
    """The search by exact distances, which is far quicker than by Tercom's beam.

    The beam never lowers a distance, so it changes nothing while the chosen paths keep within it.

    None once one might not: a path strays from the diagonal no further than it has insertions or deletions.
    """
    places, unavoidable = place_masks(reference), _unavoidable_edits(words, reference)
    shifts: list[tuple[BlockShift, int]] = []
    allowed = MOST_CANDIDATES
    while True:
        path = cheapest_path(words, reference, places)
        if max(path.count("i"), path.count("d")) >= BEAM - 1:
            return None
        now = len(path) - path.count("m")
        if now == unavoidable:
            return ShiftSearch(shifts, path, False)
        candidates = list(islice(_candidates(words, reference, path), allowed))
        allowed -= len(candidates)
        ranks = [
            (Levenshtein.distance(shift.apply(words), reference), -shift.length, shift)
            for shift in set(candidates if allowed else ())
        ]
        if not ranks or min(ranks)[0] >= now:
            return ShiftSearch(shifts, path, not allowed)
        after, _, shift = min(ranks)
        shifts.append((shift, now - after))
        words = shift.apply(words)


class _BeamSearch:
    def __init__(self, hypothesis: str, reference: str) -> None:
        self._words = hypothesis
        self._reference = reference
        self._beam = Beam(len(hypothesis), reference)
        self._table = self._beam.table(hypothesis)
        self._rows_left = MOST_ROWS
        self._unavoidable = _unavoidable_edits(hypothesis, reference)

    def run(self) -> ShiftSearch | None:
        shifts: list[tuple[BlockShift, int]] = []
        allowed = MOST_CANDIDATES
        while True:
            path = self._beam.path(self._table, self._words)
            if distance(self._table[-1]) == self._unavoidable:
                return ShiftSearch(shifts, path, False)
            candidates = list(islice(_candidates(self._words, self._reference, path), allowed))
            allowed -= len(candidates)
            best = self._best(set(candidates)) if allowed else None
            if self._rows_left < 0:
                return None
            if best is None:
                return ShiftSearch(shifts, path, not allowed)
            shift, saved, rows = best
            shifts.append((shift, saved))
            self._words = shift.apply(self._words)
            kept = min(shift.start, shift.new_start) + 1
            later = [(first - saved, rises, falls) for first, rises, falls in self._table[kept + len(rows) :]]
            self._table[kept:] = rows + later
            self._rows_left -= len(self._table)

    def _best(self, candidates: set[BlockShift]) -> tuple[BlockShift, int, list[BeamRow]] | None:
        """The shift that spares most edits; then the longest, the earliest, and the earliest target.

        The distance without the beam is quick and never higher, so few candidates need their rows.
        """
        now = distance(self._table[-1])
        hopes = [
            (now - self._least_distance(shift), shift.length, -shift.start, -shift.target, shift)
            for shift in candidates
        ]
        best, best_rank = None, (1, 0, 0, 0)
        for hope, length, early, early_target, shift in sorted(hopes, reverse=True):
            if (hope, length, early, early_target) < best_rank or self._rows_left < 0:
                break
            start, last_start = sorted((shift.start, shift.new_start))
            rows, saved = self._beam.changed_table(
                self._table, shift.apply(self._words), start, last_start + length
            )
            self._rows_left -= len(rows)
            if (rank := (saved, length, early, early_target)) > best_rank:
                best, best_rank = (shift, saved, rows), rank
        return best

    def _least_distance(self, shift: BlockShift) -> int:
        if len(self._words) > _LONG_LINE:
            return 0
        return Levenshtein.distance(shift.apply(self._words), self._reference)


def _unavoidable_edits(hypothesis: str, reference: str) -> int:
    """The edits that no shift can spare: those of the words that one side has more often."""
    return max(len(hypothesis), len(reference)) - LCSseq.similarity(sorted(hypothesis), sorted(reference))


def _candidates(words: str, reference: str, path: str) -> Iterator[BlockShift]:
    """Blocks that the reference has nearby, with an error on both sides, and where they could go."""
    here, there = path.replace("d", ""), path.replace("i", "")
    here, there = here.replace("i", "s"), there.replace("d", "s")
    read = _words_read(path)
    for start, place, shortest in _nearby_equals(words, reference, here, there):
        for length in range(shortest, _LONGEST_BLOCK + 1):
            block = words[start : start + length]
            already_there = start < read[place + 1] <= start + length
            if already_there or len(block) < length or not reference.startswith(block, place):
                break
            for target in dict.fromkeys(read[place : place + length + 1]):
                yield BlockShift(start, length, target)


def _nearby_equals(words: str, reference: str, here: str, there: str) -> Iterator[tuple[int, int, int]]:
    """The places of equal words within a shift's reach, and the shortest block from them that has errors.

    `here` and `there` have an "s" for each wrong word of their side. A block grows leftwards from its
    first wrong word for as long as the reference has it, which it mostly does not at all.
    """
    shared = set(reference)
    for error in [index for index, step in enumerate(here) if step == "s" and words[index] in shared]:
        for start in range(error, max(-1, error - _LONGEST_BLOCK), -1):
            block, end = words[start : error + 1], error + _FARTHEST + 1
            place = reference.find(block, start - _FARTHEST if start > _FARTHEST else 0, end)
            if place < 0 or (start < error and here[start] == "s"):
                break
            while place >= 0:
                if (other := there.find("s", place, place + _LONGEST_BLOCK) - place) >= 0:
                    yield start, place, max(len(block), other + 1)
                place = reference.find(block, place + 1, end)


def _words_read(path: str) -> list[int]:
    """For each k, how many words of the hypothesis the path has passed with the reference's kth."""
    steps = path.encode()
    return [0, *compress(accumulate(steps.translate(_READS_HYPOTHESIS)), steps.translate(_READS_REFERENCE))]
