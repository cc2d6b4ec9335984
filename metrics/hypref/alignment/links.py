"""Link equal words one to one, wherever they stand.

The longest run of equal, unlinked words is linked first. Among runs of one length the one
nearest the diagonal wins (the least |i * len(reference) - j * len(hypothesis)|), then the leftmost.
"""

import heapq
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count, pairwise
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:  # only long lines need it
    from hypref.alignment.suffixes import Indexes, Suffixes

Link = tuple[int, int]  # positions in the hypothesis and in the reference, from 0
_Linked = tuple[bytearray, bytearray]  # for each side, 1 where a word has a link
_Place = tuple[int, int, int]  # a number that names the stretch, the side (1 is the reference), the position


_Run = tuple[int, int, int]  # a link and a length
_LONG_LINE = 300 * 300  # pairs of words


def link_words(hypothesis: list[str], reference: list[str]) -> list[Link]:
    """The links between equal words, in the order of the hypothesis."""
    if hypothesis == reference:
        return [(index, index) for index in range(len(hypothesis))]
    linked = bytearray(len(hypothesis)), bytearray(len(reference))
    link_runs = _link_runs_by_length if len(hypothesis) * len(reference) > _LONG_LINE else _link_runs
    links = link_runs(hypothesis, reference, linked)
    links += _link_single_words(hypothesis, reference, linked)
    return sorted(links)


def add_stem_links(
    links: list[Link], hypothesis: list[str], reference: list[str], stem: Callable[[str], str]
) -> list[Link]:
    """These links, and more between the words that are left, by the same rules on their stems."""

    def stems(words: list[str], side: int) -> list[str]:
        # No token holds a space, so these stand-ins for the linked words match nothing.
        taken = {link[side] for link in links}
        return [f" {side}" if index in taken else stem(word) for index, word in enumerate(words)]

    return sorted(links + link_words(stems(hypothesis, 0), stems(reference, 1)))


def permutation_of(links: list[Link]) -> tuple[int, ...]:
    """The ranks, from 1, of the links' reference positions."""
    positions = [j for _, j in links]
    ranks = dict(zip(sorted(positions), count(1)))
    return tuple(map(ranks.__getitem__, positions))


def _link_runs(hypothesis: list[str], reference: list[str], linked: _Linked) -> list[Link]:
    """Links runs of two words or more, the longest first. One that is cut into is queued again as pieces."""
    hypothesis_linked, reference_linked = linked
    here, there = len(hypothesis), len(reference)

    def entry(i: int, j: int, length: int) -> tuple[int, int, int, int]:
        return -length, abs(i * there - j * here), i, j

    queue = [entry(*run) for run in _maximal_runs(hypothesis, reference)]
    heapq.heapify(queue)
    links: list[Link] = []
    while queue:
        negative_length, _, i, j = heapq.heappop(queue)
        length = -negative_length
        if hypothesis_linked.find(1, i, i + length) < 0 and reference_linked.find(1, j, j + length) < 0:
            links += _link_run(i, j, length, linked)
        elif length > 2:
            for start, end in _free_stretches(hypothesis_linked, i, i + length):
                for first, last in _free_stretches(reference_linked, j + start - i, j + end - i):
                    heapq.heappush(queue, entry(i + first - j, first, last - first))
    return links


def _maximal_runs(hypothesis: list[str], reference: list[str]) -> Iterator[_Run]:
    # Word pairs are grouped by the word before them. The group with the same word before it only
    # continues runs and is skipped whole, which keeps a line of one repeated word from being quadratic.
    places: dict[tuple[str, str], dict[str | None, list[int]]] = {}
    for j, pair in enumerate(pairwise(reference)):
        places.setdefault(pair, {}).setdefault(reference[j - 1] if j else None, []).append(j)
    for i in range(len(hypothesis) - 1):
        groups = places.get((hypothesis[i], hypothesis[i + 1]))
        for before, positions in groups.items() if groups else ():
            if i == 0 or before != hypothesis[i - 1]:
                for j in positions:
                    yield i, j, _run_length(hypothesis, i, reference, j)


def _run_length(hypothesis: list[str], i: int, reference: list[str], j: int) -> int:
    """The length of the equal run from `i` and `j`, by slices that double while they match."""
    most = min(len(hypothesis) - i, len(reference) - j)
    length, step = 2, 1
    while step:
        end = length + step
        if end <= most and hypothesis[i + length : i + end] == reference[j + length : j + end]:
            length, step = end, step * 2
        else:
            step //= 2
    return length


def _free_stretches(linked: bytearray, start: int, end: int) -> Iterator[tuple[int, int]]:
    while (start := linked.find(b"\0\0", start, end)) >= 0:
        stop = linked.find(1, start, end)
        stop = end if stop < 0 else stop
        yield start, stop
        start = stop


def _link_single_words(hypothesis: list[str], reference: list[str], linked: _Linked) -> list[Link]:
    """Links the words that no run has taken. Different words no longer compete."""
    reference_places = _free_places(reference, linked[1])
    links: list[Link] = []
    contested: list[_Place] = []
    for name, (word, here) in enumerate(_free_places(hypothesis, linked[0]).items()):
        there = reference_places.get(word)
        if there and len(here) == len(there) == 1:
            links.append((here[0], there[0]))
        elif there:
            contested += [(name, 0, i) for i in here] + [(name, 1, j) for j in there]
    return links + _link_nearest(contested, 1, linked) if contested else links


def _free_places(words: list[str], linked: bytearray) -> dict[str, list[int]]:
    places = defaultdict(list)
    for position, word in enumerate(words):
        if not linked[position]:
            places[word].append(position)
    return places


class _Neighbours:
    """The places of equal stretches, to be paired nearest the diagonal first.

    On a common scale the nearest pair are always neighbours, so only neighbours are queued.
    """

    def __init__(self, places: Iterable[_Place], scales: tuple[int, int]) -> None:
        self.points = sorted(
            (name, position * scales[side], side, position) for name, side, position in places
        )
        self._before = list(range(-1, len(self.points) - 1))
        self._after = list(range(1, len(self.points) + 1))
        self._gone = bytearray(len(self.points))
        self._queue: list[tuple[int, Link, int, int]] = []
        for index in range(len(self.points) - 1):
            self._offer(index, index + 1)

    def nearest_first(self) -> Iterator[tuple[Link, tuple[int, int]]]:
        while self._queue:
            _, link, left, right = heapq.heappop(self._queue)
            if not self._gone[left] and not self._gone[right]:
                yield link, (left, right)

    def remove(self, point: int) -> None:
        self._gone[point] = 1
        left, right = self._before[point], self._after[point]
        if left >= 0:
            self._after[left] = right
        if right < len(self.points):
            self._before[right] = left
        self._offer(left, right)

    def _offer(self, left: int, right: int) -> None:
        if left >= 0 and right < len(self.points):
            (name, x, side, a), (other_name, y, other_side, b) = self.points[left], self.points[right]
            if name == other_name and side != other_side:
                heapq.heappush(self._queue, (y - x, (b, a) if side else (a, b), left, right))


def _link_nearest(places: Iterable[_Place], length: int, linked: _Linked) -> list[Link]:
    neighbours = _Neighbours(places, (len(linked[1]), len(linked[0])))

    def overlapped(point: int) -> bool:
        # What was linked meanwhile is as long as this stretch, so it covers one of its ends.
        _, _, side, position = neighbours.points[point]
        return bool(linked[side][position] or linked[side][position + length - 1])

    links: list[Link] = []
    for (i, j), pair in neighbours.nearest_first():
        spent = list(filter(overlapped, pair))
        if not spent:
            links += _link_run(i, j, length, linked)
        for point in spent or pair:
            neighbours.remove(point)
    return links


def _link_run(i: int, j: int, length: int, linked: _Linked) -> list[Link]:
    linked[0][i : i + length] = linked[1][j : j + length] = b"\1" * length
    return list(zip(range(i, i + length), range(j, j + length), strict=True))


def _link_runs_by_length(hypothesis: list[str], reference: list[str], linked: _Linked) -> list[Link]:
    """Links a long line's runs one length at a time: a line that loops has too many to list."""
    from hypref.alignment.suffixes import Suffixes

    suffixes = Suffixes(hypothesis, reference)
    links: list[Link] = []
    length = suffixes.longest_repeat
    while length > 1:
        room = _room(linked)
        places = _shared(suffixes, room, length)
        if not len(places):
            length = bisect_left(range(1, length), True, key=partial(_none_shared, suffixes, room))
            continue
        sides = (places >= suffixes.reference_start).astype(np.int64)
        columns = suffixes.names(places, length), sides, places - sides * suffixes.reference_start
        links += _link_nearest(zip(*(column.tolist() for column in columns), strict=True), length, linked)
        length -= 1
    return links


def _room(linked: _Linked) -> "Indexes":
    """For each place, how many unlinked words follow in a row."""
    taken = np.frombuffer(linked[0] + b"\1" + linked[1] + b"\1", dtype=np.uint8)
    places = np.arange(len(taken))
    next_taken: Indexes = np.minimum.accumulate(np.where(taken, places, len(taken))[::-1])[::-1]
    return next_taken - places


def _shared(suffixes: "Suffixes", room: "Indexes", length: int) -> "Indexes":
    """The places of the unlinked stretches of this length that both sides have."""
    places = np.flatnonzero(room >= length)
    names = suffixes.names(places, length)
    # Sorted, a name that both sides have shows as an even key with the next odd one after it.
    keys = np.sort(2 * names + (places >= suffixes.reference_start))
    shared = keys[1:][keys[1:] ^ keys[:-1] == 1] >> 1
    return places[np.isin(names, shared)] if len(shared) else places[:0]


def _none_shared(suffixes: "Suffixes", room: "Indexes", length: int) -> bool:
    return not len(_shared(suffixes, room, length))
