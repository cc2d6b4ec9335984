"""One segment's result. It depends on the texts alone, so it can be kept when lines move."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from hypref.inference.queries import Query
from hypref.metrics.base import Score, Statistics
from hypref.segment import Segment
from hypref_server.checks.base import Check, Context, Finding, ScoredSegment
from hypref_server.checks.states import findings_of
from hypref_server.formats.facts import NO_FACTS, SegmentFacts
from hypref_server.steps import in_thread

_LONG = 12_000  # characters, of the hypothesis and its references together; a longer line gets a thread
_SPARE_ROWS = 1000  # kept for undo


class Texts(NamedTuple):
    """All that a segment's row depends on, as a key that can be hashed."""

    hypothesis: str
    references: tuple[str, ...]
    source: str | None
    attached: tuple[tuple[str, str], ...] = ()  # see `Metric.attachments`
    peers: tuple[str, ...] = ()  # one for each of `Sides.peers`; blank where it has none
    answers: tuple[tuple[Query, str | None], ...] = ()  # None while pending
    facts: SegmentFacts = NO_FACTS

    @property
    def size(self) -> int:
        return len(self.hypothesis) + sum(map(len, self.references))

    @property
    def is_long(self) -> bool:
        return self.size > _LONG


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    """A segment's statistics and findings, with the texts that they were made from."""

    texts: Texts
    statistics: bytes  # far smaller than an array for each segment
    findings: tuple[Finding, ...] = ()
    headline: str = ""
    edits: int = 0  # words to substitute, delete or insert; what lines are ranked by
    words: int = 0  # of the reference that those edits lead to


def segment_of(texts: Texts) -> Segment:
    attached, answers = dict(texts.attached), dict(texts.answers)
    return Segment(texts.hypothesis, texts.references, attached, texts.peers, answers, texts.source)


class RowMaker:
    """Makes rows by scoring and checking texts, unless a row that was set aside has them already."""

    def __init__(self, context: Context, checks: Sequence[Check]) -> None:
        self.scorer = context.scorer
        self._context = context
        self._checks = checks
        self._spare: dict[Texts, Row] = {}
        self._ahead: dict[Texts, tuple[Segment, Statistics]] = {}
        self._long_job: Future[Row] | None = None
        self._finished: dict[Texts, Row] = {}

    @property
    def busy(self) -> bool:
        return self._long_job is not None and not self._long_job.done()

    def has(self, texts: Texts) -> bool:
        return texts in self._spare

    def prepare(self, texts: Texts) -> bool:
        """Whether the row of these long texts is ready. If not, it is begun in a thread, if that is free."""
        job = self._long_job
        if job and job.done():
            self._long_job = None
            self._finished = {job.result().texts: job.result()}
        if texts not in self._finished and self._long_job is None:
            self._long_job = in_thread(lambda: self._make_new([texts])[texts])
        return texts in self._finished

    def make(self, wanted: Sequence[Texts]) -> list[Row]:
        made = {texts: self._finished.pop(texts) for texts in list(self._finished) if texts in wanted}
        new = [texts for texts in dict.fromkeys(wanted) if texts not in self._spare and texts not in made]
        made |= self._make_new(new)
        return [made.get(texts) or self._spare[texts] for texts in wanted]

    def score_ahead(self, coming: Iterable[Texts]) -> None:
        """Keeps the statistics of texts that `make` will get a few at a time, too few for the kernels."""
        if not self.scorer.needs_corpus:  # or they could be out of date by then
            self._ahead |= self._score([texts for texts in coming if not (texts.is_long or self.has(texts))])

    def _make_new(self, new: Sequence[Texts]) -> dict[Texts, Row]:
        scored = {texts: found for texts in new if self._ahead and (found := self._ahead.pop(texts, None))}
        scored |= self._score([texts for texts in new if texts not in scored])
        return {texts: self._row(texts, *found) for texts, found in scored.items()}

    def _score(self, new: Sequence[Texts]) -> dict[Texts, tuple[Segment, Statistics]]:
        segments = list(map(segment_of, new))
        return dict(zip(new, zip(segments, self.scorer.statistics(segments), strict=True), strict=True))

    def set_aside(self, rows: Iterable[Row]) -> None:
        """Keeps rows that have left the file, so that undo need not score them again."""
        self._spare.update((row.texts, row) for row in rows if not row.texts.is_long)

    def tidy(self) -> None:
        """Frees what was worked out ahead, and the oldest of the rows that were set aside."""
        self._finished.clear()
        self._ahead.clear()
        if len(self._spare) > 2 * _SPARE_ROWS:
            self._spare = dict(islice(self._spare.items(), len(self._spare) - _SPARE_ROWS, None))

    def statistics(self, rows: Sequence[Row]) -> Statistics:
        return np.frombuffer(b"".join(row.statistics for row in rows)).reshape(len(rows), self.scorer.width)

    def line_scores(self, row: Row) -> dict[str, Score]:
        return self.scorer.line_scores(np.frombuffer(row.statistics).tolist(), segment_of(row.texts))

    def line_score(self, row: Row, name: str) -> Score:
        return self.scorer.line_score(name, np.frombuffer(row.statistics).tolist(), segment_of(row.texts))

    def line_figure(self, row: Row, name: str) -> float | None:
        """The number that a table shows for a line's score."""
        metric = self.scorer.metrics[name]
        if metric.judges_order:  # a line's is that of a corpus of one, which spares linking its words again
            return self.scorer.corpus_figure(name, np.frombuffer(row.statistics).tolist())
        return metric.figure(self.line_score(row, name))

    def _row(self, texts: Texts, segment: Segment, statistics: Statistics) -> Row:
        if not self._checks:
            return Row(texts, statistics.tobytes())
        scores = self.scorer.line_scores(statistics.tolist(), segment)
        scored = ScoredSegment(segment, scores, self._context, texts.source, texts.facts)
        findings = findings_of(scored, self._checks)
        headline = " ".join(metric.wording.brief(scores[metric.name]) for metric in self.scorer.headline)
        if not scores:  # there is no reference
            return Row(texts, statistics.tobytes(), findings)
        wer = self.scorer.word_errors(segment, scores)
        return Row(texts, statistics.tobytes(), findings, headline, wer.errors, wer.reference_length)
