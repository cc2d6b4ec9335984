"""Which segments have yet to be looked at."""

from collections.abc import Iterator

_DONE, _STALE, _WAITING = range(3)


class Backlog:
    """A segment is done, stale, or waiting for the thread that scores a long line.

    They are counted, since the server asks many times for each keystroke whether any is left.
    """

    def __init__(self, size: int) -> None:
        self.restart(size)

    def restart(self, size: int) -> None:
        self._states = bytearray([_STALE]) * size
        self._counts = [0, size, 0]

    @property
    def stale(self) -> int:
        return self._counts[_STALE]

    @property
    def waiting(self) -> int:
        return self._counts[_WAITING]

    @property
    def share_done(self) -> float:
        return self._counts[_DONE] / len(self._states) if self._states else 1.0

    def has_stale(self, segments: range) -> bool:
        return self._next(segments.start, segments.stop) >= 0

    def take(self, segments: range) -> Iterator[int]:
        """The stale ones among these. Each counts as done from when it is drawn."""
        index = segments.start
        while (index := self._next(index, segments.stop)) >= 0:
            self._set(index, _DONE)
            yield index

    def add(self, index: int) -> None:
        self._set(index, _STALE)

    def put_off(self, index: int) -> None:
        self._set(index, _WAITING)

    def resume_one(self) -> None:
        self.add(self._states.index(_WAITING))

    def _next(self, start: int, stop: int) -> int:
        return self._states.find(_STALE, start, max(0, stop)) if self.stale else -1

    def _set(self, index: int, state: int) -> None:
        self._counts[self._states[index]] -= 1
        self._counts[state] += 1
        self._states[index] = state
