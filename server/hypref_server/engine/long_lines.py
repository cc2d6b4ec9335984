"""A two-hour call on one line takes seconds to score, and cannot be cut into steps. It gets a thread."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")

LONG = 12_000  # characters, of the hypothesis and its references together


def in_thread(work: Callable[[], T]) -> Future[T]:
    """`work` must only read what cannot change. A pool's threads would hold up the server's exit."""
    future: Future[T] = Future()

    def run() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except Exception as error:
                future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
