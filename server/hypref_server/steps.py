"""Work that pauses often, so that an editor can be answered meanwhile."""

from collections.abc import Generator, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
Steps = Generator[None, None, T]  # work that yields every few milliseconds and then returns its result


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
