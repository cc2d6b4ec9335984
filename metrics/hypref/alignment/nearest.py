"""Of the places at which equal stretches stand, link those nearest the diagonal first."""

import heapq
from collections.abc import Iterable, Iterator

Link = tuple[int, int]  # positions in the hypothesis and in the reference, from 0
Linked = tuple[bytearray, bytearray]  # for each side, 1 where a word has a link
Place = tuple[int, int, int]  # a number that names the stretch, the side (1 is the reference), the position


class _Neighbours:
    """On a common scale the nearest pair are always neighbours, so only neighbours are queued."""

    def __init__(self, places: Iterable[Place], scales: tuple[int, int]) -> None:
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


def link_nearest(places: Iterable[Place], length: int, linked: Linked) -> list[Link]:
    neighbours = _Neighbours(places, (len(linked[1]), len(linked[0])))

    def overlapped(point: int) -> bool:
        # What was linked meanwhile is as long as this stretch, so it covers one of its ends.
        _, _, side, position = neighbours.points[point]
        return bool(linked[side][position] or linked[side][position + length - 1])

    links: list[Link] = []
    for (i, j), pair in neighbours.nearest_first():
        spent = list(filter(overlapped, pair))
        if not spent:
            links += link_run(i, j, length, linked)
        for point in spent or pair:
            neighbours.remove(point)
    return links


def link_run(i: int, j: int, length: int, linked: Linked) -> list[Link]:
    linked[0][i : i + length] = linked[1][j : j + length] = b"\1" * length
    return list(zip(range(i, i + length), range(j, j + length), strict=True))
