"""The work on one chunk of lines. It needs nothing from any other, so any process can do it."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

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
        nearby = [stretch.read() for stretch in chunk.references]
        self.scorer.update_corpus(self._segments(chunk, chunk.hypothesis.read(), nearby))

    def score(self, chunk: Chunk) -> Scored:
        hypotheses, nearby = chunk.hypothesis.read(), [stretch.read() for stretch in chunk.references]
        segments = self._segments(chunk, hypotheses, nearby)
        statistics = self.scorer.statistics(segments)
        likeness = [measure_likeness(hypotheses, lines, chunk.margin) for lines in nearby if self.seeks_slips]
        lines = slice(chunk.start, chunk.start + chunk.hypothesis.lines)
        census = take_census((segment.hypothesis, segment.references) for segment in segments)
        return Scored(lines, statistics, likeness, self._write(chunk.start, segments, statistics), census)

    def _segments(self, chunk: Chunk, hypotheses: list[str], nearby: list[list[str]]) -> list[Segment]:
        references = zip(
            *(lines[chunk.margin : chunk.margin + len(hypotheses)] for lines in nearby), strict=True
        )
        return list(map(Segment, hypotheses, map(self.scorer.resolve, hypotheses, references)))

    def _write(self, start: int, segments: list[Segment], statistics: Statistics) -> str:
        if self.write_line is None:
            return ""
        lines = enumerate(map(self.scorer.line_scores, statistics.tolist(), segments), start + 1)
        return "".join(self.write_line(self.scorer, number, number, None, scores) for number, scores in lines)
