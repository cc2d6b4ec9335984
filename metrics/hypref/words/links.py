"""Link equal words one to one, wherever they stand.

The longest run of equal, unlinked words is linked first. Among runs of one length the one
nearest the diagonal wins (the least |i * len(reference) - j * len(hypothesis)|), then the leftmost.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

Link = tuple[int, int]  # positions in the hypothesis and in the reference, from 0
_Run = tuple[int, int, int]  # those two positions, and a length


def link_words(hypothesis: list[str], reference: list[str]) -> list[Link]:
    """The links in the order of the hypothesis."""
    if hypothesis == reference:
        return [(index, index) for index in range(len(hypothesis))]
    linked = bytearray(len(hypothesis)), bytearray(len(reference))
    links = _link_runs(hypothesis, reference, *linked)
    links += _link_single_words(hypothesis, reference, *linked)
    return sorted(links)


def permutation_of(links: list[Link]) -> tuple[int, ...]:
    """The ranks, from 1, of the links' reference positions."""
    rank = {position: rank for rank, position in enumerate(sorted(j for _, j in links), start=1)}
    return tuple(rank[j] for _, j in links)


def _link_runs(
    hypothesis: list[str], reference: list[str], hypothesis_linked: bytearray, reference_linked: bytearray
) -> list[Link]:
    """Runs of two words or more. A run that a longer one has cut into goes back in the queue as pieces."""

    def entry(i: int, j: int, length: int) -> tuple[int, int, int, int]:
        return -length, abs(i * len(reference) - j * len(hypothesis)), i, j

    queue = [entry(*run) for run in _maximal_runs(hypothesis, reference)]
    heapq.heapify(queue)
    links: list[Link] = []
    while queue:
        negative_length, _, i, j = heapq.heappop(queue)
        length = -negative_length
        if hypothesis_linked.find(1, i, i + length) < 0 and reference_linked.find(1, j, j + length) < 0:
            hypothesis_linked[i : i + length] = reference_linked[j : j + length] = b"\1" * length
            links += zip(range(i, i + length), range(j, j + length), strict=True)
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
    """Compares slices that double while they match and halve when they do not."""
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


def _link_single_words(
    hypothesis: list[str], reference: list[str], hypothesis_linked: bytearray, reference_linked: bytearray
) -> list[Link]:
    """With no runs left, words of different spelling no longer compete, so each is settled alone."""
    reference_places = _free_places(reference, reference_linked)
    links: list[Link] = []
    for word, here in _free_places(hypothesis, hypothesis_linked).items():
        there = reference_places.get(word)
        if there and len(here) == len(there) == 1:
            links.append((here[0], there[0]))
        elif there:
            links += _nearest_first(here, there, len(hypothesis), len(reference))
    return links


def _free_places(words: list[str], linked: bytearray) -> dict[str, list[int]]:
    places = defaultdict(list)
    for position, word in enumerate(words):
        if not linked[position]:
            places[word].append(position)
    return places


def _nearest_first(here: list[int], there: list[int], here_length: int, there_length: int) -> Iterator[Link]:
    """On a common scale the nearest pair are always neighbours, so only neighbours are queued."""
    points = sorted([(i * there_length, 0, i) for i in here] + [(j * here_length, 1, j) for j in there])
    before = list(range(-1, len(points) - 1))
    after = list(range(1, len(points) + 1))
    taken = bytearray(len(points))
    queue: list[tuple[int, Link, int, int]] = []

    def offer(left: int, right: int) -> None:
        if left >= 0 and right < len(points) and points[left][1] != points[right][1]:
            (x, side, a), (y, _, b) = points[left], points[right]
            heapq.heappush(queue, (y - x, (b, a) if side else (a, b), left, right))

    for index in range(len(points) - 1):
        offer(index, index + 1)
    while queue:
        _, link, left, right = heapq.heappop(queue)
        if taken[left] or taken[right]:
            continue
        taken[left] = taken[right] = 1
        yield link
        left, right = before[left], after[right]
        if left >= 0:
            after[left] = right
        if right < len(points):
            before[right] = left
        offer(left, right)
