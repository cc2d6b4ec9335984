"""The result for one segment. It depends on the texts alone, so it can be kept when lines move."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from hypref.metrics.base import Score, Statistics
from hypref.segment import Segment
from hypref_server.findings.model import Check, Context, Finding, ScoredSegment

Texts = tuple[str, ...]  # the hypothesis, then each reference

_SPARE_ROWS = 1000  # kept for undo


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    texts: Texts
    statistics: bytes  # far smaller than an array for each segment
    findings: tuple[Finding, ...] = ()
    headline: str = ""


def segment_of(texts: Texts) -> Segment:
    return Segment(texts[0], texts[1:])


class RowMaker:
    """Scores texts, unless a row that was set aside has them already."""

    def __init__(self, context: Context, checks: Sequence[Check]) -> None:
        self.scorer = context.scorer
        self._context = context
        self._checks = checks
        self._spare: dict[Texts, Row] = {}

    def has(self, texts: Texts) -> bool:
        return texts in self._spare

    def make(self, wanted: Sequence[Texts]) -> list[Row]:
        new = [texts for texts in dict.fromkeys(wanted) if texts not in self._spare]
        segments = list(map(segment_of, new))
        made = {
            texts: self._row(texts, segment, statistics)
            for texts, segment, statistics in zip(
                new, segments, self.scorer.statistics(segments), strict=True
            )
        }
        return [made.get(texts) or self._spare[texts] for texts in wanted]

    def set_aside(self, rows: Iterable[Row]) -> None:
        self._spare.update((row.texts, row) for row in rows)

    def tidy(self) -> None:
        if len(self._spare) > 2 * _SPARE_ROWS:
            self._spare = dict(islice(self._spare.items(), len(self._spare) - _SPARE_ROWS, None))

    def statistics(self, rows: Sequence[Row]) -> Statistics:
        return np.frombuffer(b"".join(row.statistics for row in rows)).reshape(len(rows), self.scorer.width)

    def line_scores(self, row: Row) -> dict[str, Score]:
        return self.scorer.line_scores(np.frombuffer(row.statistics).tolist(), segment_of(row.texts))

    def _row(self, texts: Texts, segment: Segment, statistics: Statistics) -> Row:
        if not self._checks:
            return Row(texts, statistics.tobytes())
        scores = self.scorer.line_scores(statistics.tolist(), segment)
        scored = ScoredSegment(segment, scores, self._context)
        findings = tuple(finding for check in self._checks for finding in check(scored))
        headline = " ".join(metric.brief(scores[metric.name]) for metric in self.scorer.headline)
        return Row(texts, statistics.tobytes(), findings, headline)
