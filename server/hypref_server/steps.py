"""Long work as generators, which pause so that an editor can be answered meanwhile.

Work says only where it may pause. Whoever runs it sets the time budget: the editor's scheduler a few
milliseconds, and the terminal far more, since large batches are quicker.
"""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from time import perf_counter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")
R = TypeVar("R")

# Work that yields wherever it may pause, is sent the seconds that a step may take, and returns its result.
Steps = Generator[Any, float | None, T]
BLOCKED = object()  # what work yields when it can only wait: for a thread, or for a pause in typing

EDITOR_SECONDS, TERMINAL_SECONDS = 0.003, 0.25
_TYPING_SECONDS = 0.25  # keys that follow each other sooner are one burst
# Of a batch, in characters. A larger one would push numpy's arrays out of the cache.
_SMALLEST, _LARGEST = 2000, 1 << 18


class Work(Generic[T]):
    """Steps that are under way. Several callers can advance them; to begin again, make a new `Work`."""

    result: T  # once it is done

    def __init__(self, steps: Steps[T] | None = None) -> None:
        """Without `steps`, the work is done already."""
        self._steps = steps
        self._begun = self._blocked = False
        self._error: Exception | None = None

    @property
    def done(self) -> bool:
        return self._steps is None

    def run(self, seconds: float = EDITOR_SECONDS) -> bool:
        """Advances the work for about so long, or until it is blocked. Returns whether it is done."""
        if self._error:
            raise self._error
        last_start = perf_counter() + seconds / 2  # a step that is begun may take all of `seconds`
        try:
            while self._steps:
                begun, self._begun = self._begun, True
                self._blocked = self._steps.send(seconds if begun else None) is BLOCKED
                if self._blocked or perf_counter() > last_start:
                    return False
        except StopIteration as stop:
            self._steps, self.result = None, stop.value
        except Exception as error:
            self._error = error
            raise
        return True

    def steps(self) -> Steps[None]:
        """The rest of the work, as part of other work. Dropping that leaves this one where it is."""
        seconds = None
        while not self.run(seconds or EDITOR_SECONDS):
            seconds = yield BLOCKED if self._blocked else None

    def finish(self) -> None:
        while not self.run(TERMINAL_SECONDS):
            pass


def finish(steps: Steps[T]) -> T:
    """Runs steps to their end, for a caller that has nothing else to do meanwhile."""
    work = Work(steps)
    work.finish()
    return work.result


def in_steps(
    function: Callable[[list[T]], R], items: Iterable[T], size_of: Callable[[T], int]
) -> Steps[list[R]]:
    """Calls `function` on the items in batches, each as large as the time of the last says will fit a step.

    `size_of` weighs an item, roughly in characters. No item is drawn before the step that handles it.
    """
    results, room, rest = [], _SMALLEST, iter(items)
    while True:
        started, batch, size = perf_counter(), [], 0
        for item in rest:
            batch.append(item)
            if (size := size + size_of(item)) >= room:
                break
        if batch:
            results.append(function(batch))
        if size < room:
            return results
        taken = perf_counter() - started
        seconds = (yield) or EDITOR_SECONDS
        room = max(_SMALLEST, min(int(size * seconds / max(taken, 1e-6)), 4 * room, _LARGEST))


def pause_in_typing() -> Steps[None]:
    """Waits. Work that starts with this, and starts anew at each key, is done once for a burst of keys."""
    end = perf_counter() + _TYPING_SECONDS
    while perf_counter() < end:
        yield BLOCKED


def take_stale(marks: bytearray, area: range | None = None) -> Iterator[int]:
    """The indexes whose mark is 1. Each is cleared as it is drawn, so work that is dropped loses nothing."""
    index, stop = (0, len(marks)) if area is None else (area.start, max(0, area.stop))
    while (index := marks.find(1, index, stop)) >= 0:
        marks[index] = 0
        yield index


def in_thread(function: Callable[[], T]) -> "Future[T]":
    """Starts work that cannot be cut into steps, such as scoring a two-hour call on one line.

    It must only read what cannot change. A pool's threads would hold up the server's exit.
    """
    from concurrent.futures import Future

    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


class _DroppedError(Exception):
    """Ends the thread of `as_steps` once its result is not wanted."""


_own_thread = threading.local()  # in that of `as_steps`, `pause` waits for the next step


def as_steps(function: Callable[[], T]) -> Steps[T]:
    """Makes steps of a plain function, such as a parser, by giving it a thread that works during each step.

    It pauses, or ends if the steps are dropped, in its next loop over `pausing`; until then it shares the
    interpreter. So it must change nothing that others see, and be dropped if what it reads is edited.
    """
    turn, dropped, results = threading.Event(), threading.Event(), list[T]()

    def pause() -> None:
        if not turn.is_set():
            turn.wait()
        if dropped.is_set():
            raise _DroppedError

    def run() -> None:
        _own_thread.pause = pause
        with suppress(_DroppedError):
            results.append(function())

    turn.set()
    job, seconds = in_thread(run), None
    try:
        while True:
            with suppress(TimeoutError):
                job.exception(seconds or EDITOR_SECONDS)
            if job.done():
                job.result()  # raises what the function has raised
                return results[0]
            turn.clear()
            seconds = yield
            turn.set()
    finally:
        dropped.set()
        turn.set()


def pausing(items: Iterable[T]) -> Iterable[T]:
    """The items of a long loop. Under `as_steps` the work may pause, or end, before each."""
    pause = getattr(_own_thread, "pause", None)
    return items if pause is None else (pause() or item for item in items)
