"""Scores and checks one large draft on several cores. A row needs nothing from any other."""

from collections import deque
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

from hypref.scorer import BATCH_CHARACTERS
from hypref_server.analysis.processes import cores, process_pool, without_processes
from hypref_server.checks.base import Context
from hypref_server.checks.registry import CHECKS
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Row, RowMaker, RowUse, Texts

if TYPE_CHECKING:
    from concurrent.futures import Future

_BYTES_A_JOB = 600_000  # of the hypothesis: about a second of work, the least that repays starting a process
_BYTES_A_ROW = 30  # what a row costs besides its text
_QUEUED = 2  # batches for each process, so that it need not wait for this one

_maker: RowMaker  # in a process of the pool


def make_rows_on_cores(evaluation: Evaluation, jobs: int | None) -> Generator[float, None, None]:
    """Makes rows with all `CHECKS`, which the evaluation finds as it settles. Yields its progress.

    This process is one of the `jobs`. Without that number, as many cores join in as the size justifies.
    """
    if evaluation.scorer.needs_corpus or evaluation.scorer.needs_models:  # what they know is in this process
        return
    texts = evaluation.sides.hypothesis.segments.texts
    size = len("".join(texts).encode(errors="replace")) + _BYTES_A_ROW * len(texts)
    if (jobs := jobs or min(cores(), size // _BYTES_A_JOB)) < 2:
        return
    evaluation.pairing.finish()
    left, maker = deque(_batches(evaluation)), evaluation.maker
    total, helpers = len(left), min(jobs, len(left)) - 1
    if helpers < 1:
        return
    running: deque[tuple[list[Texts], Future[list[Row]]]] = deque()
    with without_processes(), process_pool(helpers, _start_process, maker.context, maker.use) as pool:
        while left or running:
            while len(left) > 1 and len(running) < _QUEUED * helpers:
                batch = left.popleft()
                running.append((batch, pool.submit(_make, batch)))
            if left and not (running and running[0][1].done()):
                maker.set_aside(maker.make(left.popleft()))
            else:
                batch, future = running.popleft()
                rows = future.result()
                for row, own in zip(rows, batch, strict=True):
                    row.texts = own  # and not a copy of them
                maker.set_aside(rows)
            yield 1 - (len(left) + len(running)) / total


def _batches(evaluation: Evaluation) -> Iterator[list[Texts]]:
    """The distinct texts of the segments. `set_aside` keeps no long one, so those are left out."""
    batch, size = [], 0
    for texts in dict.fromkeys(map(evaluation.matching.texts, range(len(evaluation.rows)))):
        if texts and not texts.is_long:
            batch.append(texts)
            if (size := size + texts.size + _BYTES_A_ROW) >= BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _start_process(context: Context, use: RowUse) -> None:
    global _maker
    _maker = RowMaker(context, CHECKS, use)


def _make(batch: list[Texts]) -> list[Row]:
    return _maker.make(batch)
