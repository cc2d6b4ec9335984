"""Causes, and the paired lines that they are drawn from."""

from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple, TypeVar

from hypref_server.engine.rows import Row

T = TypeVar("T")
Steps = Generator[None, None, T]  # work that yields every few milliseconds and then returns its result


class Cause(NamedTuple):
    label: str
    summary: str  # the evidence in a few words
    baseline: float | None
    system: float | None
    segments: Sequence[int]  # indexes in the system's file that show it, the most telling first


class CauseGroup(NamedTuple):
    key: str
    title: str
    causes: Sequence[Cause]


class PairedLine(NamedTuple):
    segment: int  # its index in the system's file
    baseline: Row
    system: Row

    @property
    def loss(self) -> int:
        """How many more word edits the system needs than the baseline."""
        return self.system.edits - self.baseline.edits


def largest_first(causes: Sequence[Cause]) -> list[Cause]:
    """By how far the system is from the baseline."""
    return sorted(causes, key=lambda cause: -abs((cause.system or 0) - (cause.baseline or 0)))


def in_batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def finish(steps: Steps[T]) -> T:
    """For callers that have nothing else to do meanwhile."""
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            result: T = stop.value
            return result
