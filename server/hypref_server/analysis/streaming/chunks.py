"""The work on one chunk of lines. It needs nothing from any other, so any process can do it."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from hypref.batch import Columns
from hypref.metrics.base import Score, Statistics
from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref_server.analysis.streaming.plain_file import Stretch
from hypref_server.checks.likeness import Likeness, measure_likeness
from hypref_server.engine.census import Census, take_census

# From the scorer, a segment's number, its line's, its id and its scores, to what is printed for it.
WriteLine = Callable[[Scorer, int, int, str | None, Mapping[str, Score]], str]


class Chunk(NamedTuple):
    start: int
    hypothesis: Stretch
    references: list[Stretch]  # with the lines around them that a slip could match
    margin: int  # how many of those stand before


class Scored(NamedTuple):
    lines: slice
    statistics: Statistics
    likeness: list[Likeness]  # for each reference, if slips are sought
    text: str  # from `write_line`
    census: Census


class ChunkScorer(NamedTuple):
    scorer: Scorer
    seeks_slips: bool
    write_line: WriteLine | None

    def learn(self, chunk: Chunk) -> None:
        _, *references = self._columns(chunk, [stretch.read() for stretch in chunk.references])
        for own in zip(*references, strict=True):
            self.scorer.learn(self.scorer.lessons(Segment("", own)), 1)

    def score(self, chunk: Chunk) -> Scored:
        nearby = [stretch.read() for stretch in chunk.references]
        columns = self._columns(chunk, nearby)
        statistics = self.scorer.batch_statistics(columns)
        likeness = [measure_likeness(columns[0], lines, chunk.margin) for lines in nearby if self.seeks_slips]
        lines = slice(chunk.start, chunk.start + chunk.hypothesis.lines)
        census = take_census(zip(columns[0], zip(*columns[1:], strict=True), strict=True))
        return Scored(lines, statistics, likeness, self._write(chunk.start, columns, statistics), census)

    def _columns(self, chunk: Chunk, nearby: list[list[str]]) -> Columns:
        hypotheses = chunk.hypothesis.read()
        references: Columns = [lines[chunk.margin : chunk.margin + len(hypotheses)] for lines in nearby]
        if self.scorer.options.alternatives:
            resolved = map(self.scorer.resolve, hypotheses, zip(*references, strict=True))
            references = list(zip(*resolved, strict=True))
        return [hypotheses, *references]

    def _write(self, start: int, columns: Columns, statistics: Statistics) -> str:
        if self.write_line is None:
            return ""
        rows = enumerate(zip(statistics.tolist(), *columns, strict=True), start + 1)
        return "".join(
            self.write_line(self.scorer, n, n, None, self.scorer.line_scores(row, Segment(hypothesis, own)))
            for n, (row, hypothesis, *own) in rows
        )
