"""One segment's result. It depends on the texts alone, so it can be kept when lines move."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress, filterfalse, islice, repeat
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

import numpy as np

from hypref.inference.queries import Query
from hypref.metrics.base import Metric, Score, Statistics
from hypref.scorer import KERNEL_SEGMENTS, Scorer
from hypref.segment import Nearby, Segment
from hypref_server.checks.base import UNWORDED, Check, Context, Finding, ScoredSegment, summary_of
from hypref_server.checks.registry import checks_due
from hypref_server.checks.states import findings_of
from hypref_server.formats.facts import NO_FACTS, SegmentFacts
from hypref_server.steps import Steps, finish, in_thread

if TYPE_CHECKING:
    from concurrent.futures import Future

    from hypref.metrics.wer import WerScore
    from hypref_server.checks.error_spans.candidates import Candidates

_LONG = 12_000  # characters, of the hypothesis and its references together; a longer line gets a thread
_CHECKED_A_STEP = 8  # segments
_SPARE_ROWS = 1000  # kept for undo
# Up to here a screenful of rows can be worded when it is scrolled to. In Chinese each character is a word.
_QUICK_SIZE, _QUICK_WORDS = 600, 48

# What rows are made for, which decides what is computed and what is put into words at once. Those for
# `findings`, with or without the figures of every `score` hint, lack the statistics that no finding needs.
RowUse = Literal["terminal", "editor", "findings", "findings and hints"]


class Texts(NamedTuple):
    """All that a segment's row depends on, as a key that can be hashed."""

    hypothesis: str
    references: tuple[str, ...]
    source: str | None
    attached: tuple[tuple[str, str], ...] = ()  # see `Metric.attachments`
    peers: tuple[str, ...] = ()  # one for each of `Sides.peers`; blank where it has none
    answers: tuple[tuple[Query, str | None], ...] = ()  # None while pending
    facts: SegmentFacts = NO_FACTS
    nearby: Nearby = ()  # only for `coverage`

    @property
    def size(self) -> int:
        return len(self.hypothesis) + len("".join(self.references))

    @property
    def is_long(self) -> bool:
        return self.size > _LONG


@dataclass(slots=True, eq=False)
class Row:
    """A segment's statistics and findings, with the texts that they were made from."""

    texts: Texts
    statistics: bytes  # far smaller than an array for each segment
    findings: tuple[Finding, ...] = ()
    edits: int = 0  # words to substitute, delete or insert; what lines are ranked by
    words: int = 0  # of the reference that those edits lead to
    candidates: "Candidates | None" = None  # see `ScoredSegment`
    # Its scores in words, once they have been shown. Ask the `RowMaker` for them.
    _headline: str | None = None
    _summary: str | None = None


def segment_of(texts: Texts) -> Segment:
    hypothesis, references, source, attached, peers, answers, _, nearby = texts
    return Segment(hypothesis, references, dict(attached), peers, dict(answers), source, nearby)


@lru_cache(maxsize=1024)
def _shared(findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
    """These findings, or equal ones that other rows hold already, as most do."""
    return findings


def _is_quick_to_word(row: Row) -> bool:
    return row.words <= _QUICK_WORDS and row.texts.size <= _QUICK_SIZE


def _unread_metrics(context: Context, with_hints: bool) -> Collection[str]:
    """The metrics whose statistics bear on no finding and no notice."""
    scorer, settings = context.scorer, context.settings
    shows_figures = with_hints or settings.thresholds or settings.levels.get("score", "hint") != "hint"
    read = [*scorer.order_metrics[:1], *(scorer.headline if shows_figures else ())]
    return {
        name
        for name, metric in scorer.metrics.items()
        if metric not in read
        and name not in ("wer", *settings.thresholds)
        and type(metric).corpus_notices is Metric.corpus_notices
        and not metric.runs_model
    }


class _LineScores(Mapping[str, Score]):
    """A segment's scores, each made when a check asks for it."""

    __slots__ = ("_maker", "_segment", "_statistics", "_wer")

    def __init__(self, maker: "RowMaker", statistics: bytes, segment: Segment, wer: Score | None) -> None:
        self._maker, self._statistics, self._segment, self._wer = maker, statistics, segment, wer

    def __getitem__(self, name: str) -> Score:
        scorer = self._maker.scorer
        if name == "wer" and self._wer and name in scorer.metrics:
            return self._wer
        if name in self._maker.unread:
            return cast("Score", scorer.metrics[name].score_segment(self._segment))
        return scorer.line_score(name, np.frombuffer(self._statistics).tolist(), self._segment)

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self._maker.scorer.metrics else default

    def __iter__(self) -> Iterator[str]:
        return iter(self._maker.scorer.metrics)

    def __len__(self) -> int:
        return len(self._maker.scorer.metrics)


class RowMaker:
    """Makes rows by scoring and checking texts, unless a row that was set aside has them already."""

    def __init__(self, context: Context, checks: Sequence[Check], use: RowUse) -> None:
        self.scorer = context.scorer
        self.context = context
        self._checks = checks
        self.use = use
        self._for_findings = use in ("findings", "findings and hints")
        self.unread = _unread_metrics(context, use == "findings and hints") if self._for_findings else ()
        self._single: dict[str, Scorer] = {}  # for one metric each
        self._spare: dict[Texts, Row] = {}
        self._ahead: dict[Texts, Row] = {}
        self._long_job: Future[Row] | None = None
        self._finished: dict[Texts, Row] = {}

    @property
    def busy(self) -> bool:
        return self._long_job is not None and not self._long_job.done()

    def has(self, texts: Texts) -> bool:
        return texts in self._ahead or texts in self._spare

    def prepare(self, texts: Texts) -> bool:
        """Whether the row of these long texts is ready. If not, it is begun in a thread, if that is free."""
        job = self._long_job
        if job and job.done():
            self._long_job = None
            self._finished = {job.result().texts: job.result()}
        if texts not in self._finished and self._long_job is None:
            self._long_job = in_thread(lambda: finish(self._make_new([texts]))[0])
        return texts in self._finished

    def make(self, wanted: Sequence[Texts]) -> list[Row]:
        made: dict[Texts, Row | None] = dict.fromkeys(wanted)
        for texts in made if self._ahead or self._spare or self._finished else ():
            made[texts] = self._ahead.pop(texts, None) or self._finished.pop(texts, self._spare.get(texts))
        new = [texts for texts, row in made.items() if row is None]
        made.update(zip(new, finish(self._make_new(new)) if new else (), strict=True))
        return cast("list[Row]", list(made.values() if len(made) == len(wanted) else map(made.get, wanted)))

    def make_ahead(self, coming: Iterable[Texts]) -> Steps[bool]:
        """Makes rows in several steps, and keeps them for `make`. Returns False if that cannot be done."""
        if self.scorer.needs_corpus:  # they would be out of date by then
            return False
        new = list(filterfalse(self.has, coming))
        self._ahead = dict(zip(new, (yield from self._make_new(new)), strict=True))
        return True

    def _make_new(self, new: Sequence[Texts]) -> Steps[list[Row]]:
        segments = list(map(segment_of, new))
        statistics = self.scorer.statistics(segments, self.unread)
        rows = list(map(Row, new, map(np.ndarray.tobytes, statistics)))
        if not self._checks:
            return rows
        yield
        scored = list(map(self._scored, rows, segments, self._word_errors(segments, statistics)))
        due = checks_due(scored, self._checks)
        for number, (row, segment, checks) in enumerate(zip(rows, scored, due, strict=True)):
            if number % _CHECKED_A_STEP == 0:
                yield
            row.findings, row.candidates = _shared(findings_of(segment, checks)), segment.candidates
        if self.scorer.metrics:
            self._word_new(rows, segments)
        return rows

    def _scored(self, row: Row, segment: Segment, wer: "WerScore | None") -> ScoredSegment:
        if wer:
            row.edits, row.words = wer.errors, wer.reference_length
        scores = _LineScores(self, row.statistics, segment, wer)
        return ScoredSegment(segment, scores, self.context, segment.source, row.texts.facts)

    def _word_errors(self, segments: Sequence[Segment], rows: Statistics) -> "Iterable[WerScore | None]":
        scorer = self.scorer
        if "wer" not in scorer.metrics:
            has_reference = scorer.setup.references != "0"
            if self._for_findings or not (scorer.metrics and has_reference):  # then no lines are ranked
                return repeat(None)
            scorer = self._with_only("wer")
            rows = scorer.statistics(segments)
        return cast("Iterable[WerScore]", scorer.scores_by("wer", rows, segments))

    def _with_only(self, name: str) -> Scorer:
        if name not in self._single:
            self._single[name] = Scorer(replace(self.scorer.options, metrics=(name,)), self.scorer.setup)
        return self._single[name]

    def _word_new(self, rows: Sequence[Row], segments: Sequence[Segment]) -> None:
        """Words the rows that are sure to be shown, or slow to word later, while their links are at hand."""
        if self.use == "findings and hints":
            self._word(rows, segments, with_headline=False)
        elif self.use == "editor":
            due = [len(rows) < KERNEL_SEGMENTS or not _is_quick_to_word(row) for row in rows]
            self._word(list(compress(rows, due)), list(compress(segments, due)))

    def word(self, shown: Iterable[Row | None]) -> None:
        """Words rows that are about to be shown, which is quicker for many at once."""
        if rows := [row for row in shown if row and row._headline is None]:
            segments = [segment_of(row.texts) for row in rows]
            for metric in self.scorer.order_metrics[:1] if len(rows) >= KERNEL_SEGMENTS else ():
                if not metric.runs_model:  # its kernel leaves the links with the segments
                    self._with_only(metric.name).statistics(segments)
            self._word(rows, segments)

    def _word(self, rows: Sequence[Row], segments: Sequence[Segment], with_headline: bool = True) -> None:
        statistics, metrics = self.statistics(rows), self.scorer.headline
        columns = [self.scorer.scores_by(metric.name, statistics, segments) for metric in metrics]
        for row, *scores in zip(rows, *columns, strict=True):
            row._summary = summary_of(metrics, scores)
            if with_headline:
                briefs = [metric.wording.brief(score) for metric, score in zip(metrics, scores, strict=True)]
                row._headline = " ".join(briefs)

    def headline(self, row: Row) -> str:
        """A row's headline scores in brief; blank if it has none."""
        self.word([row])
        return row._headline or ""

    def worded(self, row: Row | None, finding: Finding) -> Finding:
        """A row's finding as it is shown: the `score` hint with its figures."""
        if row is None or finding.message != UNWORDED:
            return finding
        if row._summary is None:
            self.word([row])
        return Finding(finding.code, finding.severity, row._summary or "", finding.start, finding.end)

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
