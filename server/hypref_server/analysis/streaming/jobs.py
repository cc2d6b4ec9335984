"""Scores chunks of lines, in several processes if that pays. No chunk needs anything from another."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice, starmap
from typing import NamedTuple

from hypref.metrics.base import Score, Statistics
from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref_server.analysis.processes import cores, process_pool, without_processes
from hypref_server.analysis.streaming.plain_file import ByteRange
from hypref_server.checks.slips.overlap import Likeness, measure_likeness
from hypref_server.engine.census import Census, take_census

_SECONDS_A_JOB = 1.0  # the least work that repays starting a process
_SLOW_CHUNKS = 3

# From the scorer, a segment's number, its line's, its id and its scores, to what is printed for it.
WriteLine = Callable[[Scorer, int, int, str | None, Mapping[str, Score]], str]


class Chunk(NamedTuple):
    """Some lines of a pair, from the index `start` on, by their places on the disk."""

    start: int
    hypothesis: ByteRange
    references: list[ByteRange]  # with the lines around them that a slip could match
    margin: int  # how many of those stand before


class ScoredChunk(NamedTuple):
    """All that is kept of a chunk once it is scored."""

    lines: slice
    statistics: Statistics
    likeness: list[Likeness]  # for each reference, if slips are sought
    text: str  # from `write_line`
    census: Census


class ChunkScorer(NamedTuple):
    """Reads chunks and feeds them to a scorer."""

    scorer: Scorer
    seeks_slips: bool
    write_line: WriteLine | None

    def read(self, chunk: Chunk) -> tuple[list[Segment], list[list[str]]]:
        """A chunk's segments, and the lines of each reference with those around them."""
        hypotheses, nearby = chunk.hypothesis.read(), [stretch.read() for stretch in chunk.references]
        own = slice(chunk.margin, chunk.margin + len(hypotheses))
        resolved = map(self.scorer.resolve, hypotheses, zip(*(lines[own] for lines in nearby), strict=True))
        return list(starmap(Segment, resolved)), nearby

    def score(self, chunk: Chunk) -> ScoredChunk:
        segments, nearby = self.read(chunk)
        hypotheses = [segment.hypothesis for segment in segments]
        statistics = self.scorer.statistics(segments)
        likeness = [measure_likeness(hypotheses, lines, chunk.margin) for lines in nearby if self.seeks_slips]
        lines = slice(chunk.start, chunk.start + len(segments))
        census = take_census((segment.hypothesis, segment.references) for segment in segments)
        text = self._write(chunk.start, segments, statistics)
        return ScoredChunk(lines, statistics, likeness, text, census)

    def _write(self, start: int, segments: list[Segment], statistics: Statistics) -> str:
        if self.write_line is None:
            return ""
        lines = enumerate(self.scorer.batch_line_scores(statistics, segments), start + 1)
        return "".join(self.write_line(self.scorer, number, number, None, scores) for number, scores in lines)


_chunk_scorer: ChunkScorer  # in a process of the pool


def score_chunks(
    chunk_scorer: ChunkScorer, chunks: Sequence[Chunk], jobs: int | None
) -> Iterator[ScoredChunk]:
    """Scores the chunks, in order. Without `jobs`, as many cores join in as the time so far justifies."""
    left = deque(chunks)
    if chunk_scorer.scorer.needs_corpus:  # what it has learnt is in this process
        jobs = 1
    while left and jobs is None:
        started = time.process_time()
        yield chunk_scorer.score(left.popleft())
        paying = min(cores(), int((time.process_time() - started) * len(left) / _SECONDS_A_JOB))
        # The first chunks are slow: modules load, and most words are new.
        jobs = paying if paying > 1 and len(left) < len(chunks) - _SLOW_CHUNKS else None
    if (jobs := min(jobs or 1, len(left))) > 1:
        yield from _in_processes(chunk_scorer, left, jobs)
    yield from map(chunk_scorer.score, left)


def _in_processes(chunk_scorer: ChunkScorer, left: deque[Chunk], jobs: int) -> Iterator[ScoredChunk]:
    """Scores chunks in a pool, taking each off `left`. If no pool can be had, the rest stay there."""
    with without_processes(), process_pool(jobs, _start_process, chunk_scorer) as pool:
        futures = (pool.submit(_score, chunk) for chunk in list(left))
        running = deque(islice(futures, 2 * jobs))  # no more, or results would pile up
        while running:
            scored = running.popleft().result()
            left.popleft()
            yield scored
            running += islice(futures, 1)


def _start_process(chunk_scorer: ChunkScorer) -> None:
    global _chunk_scorer
    _chunk_scorer = chunk_scorer


def _score(chunk: Chunk) -> ScoredChunk:
    return _chunk_scorer.score(chunk)
