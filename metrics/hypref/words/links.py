"""Link equal words one to one, wherever they stand.

The longest run of equal, unlinked words is linked first. Among runs of one length the one
nearest the diagonal wins (the least |i * len(reference) - j * len(hypothesis)|), then the leftmost.
"""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise

from hypref.words.long_links import link_runs_by_length
from hypref.words.nearest import Link, Linked, Place, link_nearest, link_run

_Run = tuple[int, int, int]  # a link and a length
_LONG_LINE = 300 * 300  # pairs of words


def link_words(hypothesis: list[str], reference: list[str]) -> list[Link]:
    """The links in the order of the hypothesis."""
    if hypothesis == reference:
        return [(index, index) for index in range(len(hypothesis))]
    linked = bytearray(len(hypothesis)), bytearray(len(reference))
    link_runs = link_runs_by_length if len(hypothesis) * len(reference) > _LONG_LINE else _link_runs
    links = link_runs(hypothesis, reference, linked)
    links += _link_single_words(hypothesis, reference, linked)
    return sorted(links)


def add_stem_links(
    links: list[Link], hypothesis: list[str], reference: list[str], stem: Callable[[str], str]
) -> list[Link]:
    """Links what is left by the same rules, on stems."""

    def stems(words: list[str], side: int) -> list[str]:
        # No token holds a space, so these stand-ins for the linked words match nothing.
        taken = {link[side] for link in links}
        return [f" {side}" if index in taken else stem(word) for index, word in enumerate(words)]

    return sorted(links + link_words(stems(hypothesis, 0), stems(reference, 1)))


def permutation_of(links: list[Link]) -> tuple[int, ...]:
    """The ranks, from 1, of the links' reference positions."""
    rank = {position: rank for rank, position in enumerate(sorted(j for _, j in links), start=1)}
    return tuple(rank[j] for _, j in links)


def _link_runs(hypothesis: list[str], reference: list[str], linked: Linked) -> list[Link]:
    """Runs of two words or more. A run that a longer one has cut into goes back in the queue as pieces."""

    def entry(i: int, j: int, length: int) -> tuple[int, int, int, int]:
        return -length, abs(i * len(reference) - j * len(hypothesis)), i, j

    hypothesis_linked, reference_linked = linked
    queue = [entry(*run) for run in _maximal_runs(hypothesis, reference)]
    heapq.heapify(queue)
    links: list[Link] = []
    while queue:
        negative_length, _, i, j = heapq.heappop(queue)
        length = -negative_length
        if hypothesis_linked.find(1, i, i + length) < 0 and reference_linked.find(1, j, j + length) < 0:
            links += link_run(i, j, length, linked)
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


def _link_single_words(hypothesis: list[str], reference: list[str], linked: Linked) -> list[Link]:
    """With no runs left, words of different spelling no longer compete."""
    reference_places = _free_places(reference, linked[1])
    links: list[Link] = []
    contested: list[Place] = []
    for name, (word, here) in enumerate(_free_places(hypothesis, linked[0]).items()):
        there = reference_places.get(word)
        if there and len(here) == len(there) == 1:
            links.append((here[0], there[0]))
        elif there:
            contested += [(name, 0, i) for i in here] + [(name, 1, j) for j in there]
    return links + link_nearest(contested, 1, linked) if contested else links


def _free_places(words: list[str], linked: bytearray) -> dict[str, list[int]]:
    places = defaultdict(list)
    for position, word in enumerate(words):
        if not linked[position]:
            places[word].append(position)
    return places
