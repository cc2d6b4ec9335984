"""Shares chunks among processes."""

import gc
import os
import signal
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from threading import Thread

from hypref.metrics.base import Setup
from hypref.options import Options
from hypref.scorer import Scorer
from hypref_server.analysis.streaming import ALLOCATIONS_A_COLLECTION
from hypref_server.analysis.streaming.chunks import Chunk, ChunkScorer, Scored, WriteLine

_SECONDS_A_JOB = 1.0  # the least work that repays starting a process
_MOST_JOBS = 61  # on Windows

_worker: ChunkScorer  # in a process of the pool


def score_chunks(worker: ChunkScorer, chunks: Sequence[Chunk], jobs: int | None) -> Iterator[Scored]:
    """In their order. Without `jobs`, as many cores join in as the time taken so far shows will pay."""
    left = deque(chunks)
    if worker.scorer.needs_corpus:  # what it has learnt is in this process
        jobs = 1
    while left and jobs is None:
        started = time.process_time()
        yield worker.score(left.popleft())
        paying = min(_cores(), int((time.process_time() - started) * len(left) / _SECONDS_A_JOB))
        # The first chunk is slow: modules load, and every word is new.
        jobs = paying if paying > 1 and len(left) < len(chunks) - 1 else None
    if (jobs := min(jobs or 1, len(left), _MOST_JOBS)) > 1:
        yield from _in_processes(worker, left, jobs)
    yield from map(worker.score, left)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _in_processes(worker: ChunkScorer, left: deque[Chunk], jobs: int) -> Iterator[Scored]:
    """Takes each chunk off `left` once it is scored. Where processes cannot be had, the rest stay there."""
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    setup = worker.scorer.setup
    setup = replace(setup, rules=replace(setup.rules))  # without its cached functions, which do not pickle
    arguments = worker.scorer.options, setup, worker.seeks_slips, worker.write_line
    # Spawning is all that Windows has, and the only safe way on macOS, so it is used everywhere.
    with (
        suppress(OSError, NotImplementedError, BrokenExecutor),
        _safe_path(),
        ProcessPoolExecutor(jobs, get_context("spawn"), _start_worker, arguments) as pool,
    ):
        futures = (pool.submit(_score, chunk) for chunk in list(left))
        running = deque(islice(futures, 2 * jobs))  # no more, or results would pile up
        while running:
            scored = running.popleft().result()
            left.popleft()
            yield scored
            running += islice(futures, 1)


@contextmanager
def _safe_path() -> Iterator[None]:
    """A process starts as `python -c`, which would import a user's own signal.py from the current folder."""
    before = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        os.environ["PYTHONSAFEPATH"] = before


def _start_worker(options: Options, setup: Setup, seeks_slips: bool, write_line: WriteLine | None) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl+C
    Thread(target=_end_with_parent, daemon=True).start()
    gc.set_threshold(ALLOCATIONS_A_COLLECTION)
    _worker = ChunkScorer(Scorer(options, setup), seeks_slips, write_line)


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _score(chunk: Chunk) -> Scored:
    return _worker.score(chunk)
