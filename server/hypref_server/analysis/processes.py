"""A pool of processes that ends with the command."""

import gc
import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Thread
from typing import TYPE_CHECKING, Any

from hypref.garbage import ALLOCATIONS_A_COLLECTION

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

_MOST_JOBS = 61  # on Windows


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def process_pool(
    jobs: int, prepare: Callable[..., None] | None = None, *arguments: Any
) -> Iterator["ProcessPoolExecutor"]:
    """A pool whose processes each `prepare` first. Use it within `without_processes`."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Spawning is all that Windows has, and the only safe way on macOS, so it is used everywhere.
    with _safe_path():
        pool = ProcessPoolExecutor(min(jobs, _MOST_JOBS), get_context("spawn"), _start, (prepare, arguments))
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def without_processes() -> suppress:
    """Ends a block quietly if no pool can be had, so that the caller does what is left itself."""
    from concurrent.futures import BrokenExecutor

    return suppress(OSError, NotImplementedError, BrokenExecutor)


@contextmanager
def interruptible() -> Iterator[None]:
    """Lets Ctrl+C end a long task in a process of the pool, which the command would have to wait for."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _safe_path() -> Iterator[None]:
    """Keeps new processes, which start as `python -c`, from importing a user's own signal.py."""
    before = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = before


def _start(prepare: Callable[..., None] | None, arguments: tuple[Any, ...]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
    if prepare:
        prepare(*arguments)


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
