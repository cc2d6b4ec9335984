"""A pair's results, kept current through edits. The terminal and the editor both run this."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, cast

import numpy as np

from hypref.inference.queries import Query
from hypref.metrics.base import Score
from hypref.scorer import Totals
from hypref.segment import Segment
from hypref_server.checks.base import Check, Context, FileFinding, Finding, is_final
from hypref_server.checks.file_check import RankingCheck
from hypref_server.checks.registry import CHECKS, as_configured, start_file_checks
from hypref_server.codes import CODES
from hypref_server.engine.attachments.lookup import Attachments
from hypref_server.engine.census import Census, take_census
from hypref_server.engine.effective_settings import checks_for, scorer_for
from hypref_server.engine.file_findings import NO_LIKELY_ERRORS, no_reference_notice
from hypref_server.engine.joins.gap import Gap
from hypref_server.engine.matching import Matching
from hypref_server.engine.pair_problems import PairProblems
from hypref_server.engine.rows import Row, RowMaker, RowUse, Texts, segment_of
from hypref_server.engine.segment_findings import Dismissals, SegmentFindings
from hypref_server.engine.sides import Side, Sides
from hypref_server.files.document import Document, Splice
from hypref_server.project.settings.schema import Settings
from hypref_server.steps import BLOCKED, Steps, Work, finish, in_steps, take_stale

if TYPE_CHECKING:
    from hypref.metrics.coverage import Coverage
    from hypref_server.engine.pending_queries import PendingQueries, QueryBatch
    from hypref_server.engine.resegmenting.recut import RecutSegments

_DONE, _STALE, _IN_THREAD = range(3)  # a segment's state; the last while a long line's thread scores it
# In characters of text to score: what it costs to look at a segment, at a model's answers, and to make a row.
_VISIT_COST, _LOOKUP_COST, _ROW_COST = 4, 20, 60
# Of the editor's first pass: some 50 sentences after an edit, which drops a batch, and 120 when all is quiet.
_FIRST_BATCH, _LARGEST_BATCH = 14_000, 34_000


class _Visit(NamedTuple):
    """What a look at a stale segment has shown."""

    segment: int
    cost: int
    changed: bool = False
    texts: Texts | None = None


class Evaluation:
    """The rows, findings and corpus scores of a pair. An edit only marks segments as stale.

    `work` brings everything up to date. Its first part, `pairing`, can be run alone: until that is done,
    which lines of files of unequal length go together is a guess. An edit replaces both.

    A stale segment whose texts turn out to be the same keeps its row, so it is always safe to mark more.
    """

    def __init__(
        self, sides: Sides, settings: Settings, checks: Sequence[Check] = CHECKS, live: bool = False
    ) -> None:
        """If it is `live`, long lines are scored in a thread, and keep their old rows meanwhile."""
        self._live = live
        self._use: RowUse = "editor" if live else "terminal"
        self.sides = sides
        self.settings = settings
        self.scorer = scorer_for(sides, settings)
        size = len(sides.hypothesis.segments.texts)
        self._attachments = Attachments(sides, self.scorer, settings.encoding)
        coverage = self.scorer.metrics.get("coverage")  # which imported scores may be named too
        self._coverage = cast("Coverage", coverage) if coverage and coverage.runs_model else None
        self.queries: PendingQueries | None = None
        if self.scorer.needs_models:
            from hypref_server.engine import pending_queries  # it is slow to load

            self.queries = pending_queries.PendingQueries(self.scorer, size, settings.model_refusal)
        self.checks = checks_for(sides, settings)
        self._segment_checks = checks
        complete = self._with_attachments if self.scorer.attachments or self.queries else None
        self.matching = Matching(
            sides, self.scorer.resolve, complete, self.checks.syntaxes if checks else None
        )
        self._pair = self.matching.pair_texts()
        self.file_checks = start_file_checks(self._pair, self.checks, scores_only=not checks)
        self._ranking_checks = {
            code: check for code, check in self.file_checks.items() if isinstance(check, RankingCheck)
        }
        self._edited: dict[str, set[int]] = {}  # for each file check that has seen this layout, since it ran
        self.maker = self._new_maker()
        self.rows: list[Row | None] = [None] * size
        self.layout = object()  # a new one whenever segments change place or partner
        self.reference_edits = self.text_edits = 0  # to a reference, and to any side
        self.latest_splices: Mapping[Side, Splice] = {}  # what the latest edit did to the segments
        # Told of a new cut, which is no edit.
        self.on_recut: list[Callable[[Mapping[Side, Splice]], None]] = []
        self.revision = 0  # rises whenever a row or a finding may have changed
        self.segment_findings = SegmentFindings(self.rows, self.matching, [*self._ranking_checks.values()])
        self._problems = PairProblems(sides, self.matching, settings, self.checks, self.segment_findings)
        self._states = bytearray([_STALE]) * size
        self._outdated = bytearray(size)  # rows to make again, though their texts are the same
        self._totals = Totals(self.scorer.width)
        self._census = Census()
        self._corpus: tuple[int, dict[str, Score]] | None = None
        self._corpus_changed = False  # what a metric such as CIDEr knows, since all rows were last made
        self._restart()

    @property
    def settled(self) -> bool:
        """Whether the results are those of the current texts, but for what models have yet to answer."""
        return self.work.done

    @property
    def progress(self) -> float:
        return self._states.count(_DONE) / len(self._states) if self._states else 1.0

    @property
    def unanswered(self) -> int:
        """How many segments wait for a model."""
        return self.queries.waiting if self.queries else 0

    def next_queries(self, area: range, seconds: float, skip: range = range(0)) -> "QueryBatch | None":
        """What to ask a model next about these segments: about so many seconds of work."""
        queries = self.queries
        return queries.next_batch(area, self.matching.texts, seconds, skip, self.layout) if queries else None

    def take_answers(self, batch: "QueryBatch", answers: Mapping[Query, str]) -> None:
        segments = batch.segments if batch.layout is self.layout else []
        if self.queries:
            self.queries.take(answers, segments)
        for index in segments:
            self._states[index] = _STALE
        self._restart()

    def invalidate_model_scores(self) -> None:
        """Marks every segment as stale, after a model has failed or been retried."""
        self._mark_all_stale()
        self.reference_edits += 1
        self._restart()

    def leave_out(self, segments: Collection[int], groups: Sequence[str]) -> None:
        """Keeps segments from being scored, before any is, and has the signatures name their groups."""
        self.matching.left_out, self.scorer.left_out = segments, groups

    def keep_to_findings(self, with_hints: bool) -> None:
        """Says, before any segment is scored, that no scores will be read but those in findings."""
        self._use = "findings and hints" if with_hints else "findings"
        self.maker = self._new_maker()

    def apply_edit(self, document: Document, lines: Splice) -> None:
        """Marks the segments that an edit to one of the documents has touched as stale."""
        splices = self.sides.apply_edit(document, lines)
        if self._take_splices(splices, self._attachments.apply_edit(document, lines)) or splices:
            self._restart()

    def release_cut(self, unless: int | None = None) -> None:
        """Cuts anew around the resegmented segment that was typed in last, unless it is this one."""
        if (recut := self.sides.hypothesis.recut) and recut.release(unless):
            self._restart()

    def _take_splices(self, splices: Mapping[Side, Splice], has_moved: bool) -> bool:
        """Marks changed segments as stale. Returns whether partners may have changed, or `has_moved`."""
        self.latest_splices = splices
        if (own := splices.get(self.sides.hypothesis)) and own.removed != own.added:
            self._splice_rows(own)
        moved = [*(self.matching.apply_edit(side, splice) for side, splice in splices.items()), has_moved]
        self.revision += len(splices)
        self.text_edits += len(splices)
        if self.matching.renew_facts(splices):
            self._edited = {}
            self._mark_all_stale()
        if any(moved):
            self._partners_changed()
        else:
            for side, splice in splices.items():
                self._texts_changed(side, splice)
        return any(moved)

    def has_stale(self, segments: range) -> bool:
        return self._states.find(_STALE, segments.start, max(0, segments.stop)) >= 0

    def rescore(self, segments: range) -> Steps[object]:
        """Brings the rows of these segments up to date. The steps must not be resumed after an edit."""
        stale = map(self._visit, take_stale(self._states, segments))
        return in_steps(self._replace_rows, stale, lambda visit: visit.cost)

    def refresh(self, segments: range) -> None:
        """Rescores these segments at once."""
        if self.has_stale(segments):
            finish(self.rescore(segments))

    def corpus_scores(self) -> dict[str, Score]:
        if self._corpus is None or self._corpus[0] != self.revision:
            self._corpus = self.revision, self.scorer.corpus_scores(self._totals.values())
        return dict(self._corpus[1])

    @property
    def complete(self) -> bool:
        return self.pairing_problem() is None

    @property
    def doubtful(self) -> bool:
        """Whether a finding stands that casts doubt on the scores, such as one of slipped lines."""
        return self._problems.casts_doubt

    def pairing_problem(self) -> str | None:
        return self._problems.pairing_problem()

    def notices(self) -> list[str]:
        notices = [
            *self._problems.notices(),
            *(self._census.notices() if self.sides.references and _STALE not in self._states else ()),
            *self._attachments.notices(),
            *(self.checks.terms.notices if self._segment_checks else ()),
            *(self.queries.notices() if self.queries else ()),
            *self.scorer.notices(self._totals.values()),
            None if self.sides.references else no_reference_notice(self.settings, self.scorer),
            NO_LIKELY_ERRORS if "likely-error" in self.file_checks and not self._has_second_opinion else None,
        ]
        return list(filter(None, notices))

    @property
    def _has_second_opinion(self) -> bool:
        """Whether the draft's words can be held against references, peers, or their links to the source."""
        return bool(self.sides.references or self.sides.peers or self._coverage)

    def file_findings(self, drafting: bool, most_ids: int | None = None) -> Iterator[FileFinding]:
        return self._problems.findings(drafting, most_ids)

    def edits(self, index: int) -> int:
        """How many word edits a segment is from its reference; 0 if it has none."""
        return row.edits if (row := self.rows[index]) else 0

    def findings(self, index: int) -> tuple[Finding, ...]:
        return self.segment_findings.on(index)

    def dismiss(self, dismissed: Dismissals) -> None:
        """Leaves out these findings of these segments, in place of those that were left out until now."""
        self.revision += self.segment_findings.dismiss(dismissed)

    def _restart(self) -> None:
        """Drops the work under way. What it has done is kept in the segments' states and by the checks."""
        gaps = [gap for gap in self.matching.gaps.values() if gap.is_guess]
        cuts = {
            side: side.recut
            for side in (self.sides.hypothesis, *self.sides.peers)
            if side.recut and side.recut.is_guess
        }
        self.pairing = Work(self._pair_anew(cuts, gaps) if gaps or cuts else None)
        self.work = Work(self._update())

    def _pair_anew(self, cuts: Mapping[Side, "RecutSegments"], gaps: Sequence[Gap]) -> Steps[None]:
        for side, recut in cuts.items():
            if (splice := (yield from recut.search())).added:
                self._take_splices({side: splice}, has_moved=True)
                for listener in self.on_recut:
                    listener({side: splice})
        for gap in gaps:
            guess = gap.at
            yield from gap.search()
            if gap.at != guess:
                self._partners_changed()

    def _update(self) -> Steps[None]:
        yield from self.pairing.steps()
        if self._live:
            yield from self._score_new_segments()
        yield from self._rescore_all()
        for code, check in self.file_checks.items():
            result = yield from check.update(self._pair, self._edited.get(code))
            self._edited[code] = set()
            if CODES[code].casts_doubt:
                self._problems.doubts[code] = result.findings
            else:
                self.segment_findings.replace(code, self._on_segments(result.findings))
            self.revision += 1
            if result.outdated is not None:
                self.maker = self._new_maker()  # without the rows that were kept for undo
                for index in result.outdated:
                    self._states[index], self._outdated[index] = _STALE, 1
                yield from self._rescore_all()
        self.maker.tidy()
        if self.queries:
            self.queries.tidy(self.rows)

    def _score_new_segments(self) -> Steps[None]:
        """The editor's first pass. A step makes too few rows for the kernels, so a batch takes several."""
        start, room = 0, _FIRST_BATCH
        while (start := self._states.find(_STALE, start)) >= 0 and self.rows[start] is None:
            coming, size, stop = {}, 0, start
            while stop < len(self.rows) and size < room:
                texts = self.matching.texts(stop) if self.rows[stop] is None else None
                length = texts.size if texts else 0
                if texts and not texts.is_long:
                    coming[stop] = texts
                stop, size = stop + 1, size + _ROW_COST + length
            if (yield from self.maker.make_ahead(coming.values())):
                made = [
                    _Visit(at, 0, True, texts) for at, texts in coming.items() if self._states[at] == _STALE
                ]
                for visit in made:
                    self._states[visit.segment] = _DONE
                self._replace_rows(made)
            yield from self.rescore(range(start, stop))
            yield
            room = min(room + _FIRST_BATCH // 8, _LARGEST_BATCH)

    def _rescore_all(self) -> Steps[None]:
        while True:
            yield from self.rescore(range(len(self.rows)))
            if _IN_THREAD in self._states:
                while self.maker.busy:
                    yield BLOCKED
                self._states[self._states.index(_IN_THREAD)] = _STALE
            elif self._corpus_changed:
                self._corpus_changed = False
                self._mark_all_stale()
                self._outdated = bytearray(b"\1" * len(self.rows))
                self.reference_edits += 1
            else:
                return

    def _visit(self, index: int) -> _Visit:
        row, texts = self.rows[index], self.matching.texts(index)
        if not self._outdated[index] and texts == (row.texts if row else None):
            self._record_queries(index)
            return _Visit(index, _VISIT_COST + (_LOOKUP_COST if self.queries else 0))
        if self._live and texts and texts.is_long and not self.maker.prepare(texts):
            self._states[index] = _IN_THREAD
            return _Visit(index, _VISIT_COST)
        size = 0 if texts is None or self.maker.has(texts) else texts.size + sum(map(len, texts.peers))
        return _Visit(index, _ROW_COST + size, True, texts)

    def _new_maker(self) -> RowMaker:
        labels = self.sides.reference_labels()
        context = Context(self.scorer, self.checks, labels, set(self.file_checks), self._ranking_checks)
        return RowMaker(context, self._segment_checks, self._use)

    def _on_segments(self, found: Iterable[FileFinding]) -> Iterator[tuple[int, Finding]]:
        """A file check's findings as their segments show them."""
        texts = self.sides.hypothesis.segments.texts
        for index, finding in found:
            if index is not None and not is_final(self.matching.facts(index)):
                within = finding._replace(end=min(finding.end, len(texts[index])))
                yield from ((index, each) for each in as_configured([within], self.checks))

    def _with_attachments(self, index: int, texts: Texts) -> Texts:
        texts = texts._replace(attached=self._attached(index), nearby=tuple(self._nearby_sources(index)))
        return self.queries.with_answers(texts) if self.queries else texts

    def _attached(self, index: int) -> tuple[tuple[str, str], ...]:
        place = self.matching.partner_index(self.sides.primary_side, index)
        return self._attachments.of(index, index if place is None else place)

    def _nearby(self, index: int) -> list[int]:
        """The other segments whose sources this one's row depends on, as theirs do on its source."""
        return self.matching.around(index, self._coverage.reach) if self._coverage else []

    def _nearby_sources(self, index: int) -> Iterator[tuple[int, str]]:
        for at in self._nearby(index):
            other = Segment("", (), dict(self._attached(at)), source=self.matching.source_text(at))
            if self._coverage and (source := self._coverage.source_of(other)) and source.strip():
                yield at - index, source

    def _record_queries(self, index: int) -> None:
        if self.queries:
            self.queries.record(index, self.rows[index])

    def _mark_all_stale(self) -> None:
        self._states[:] = bytes([_STALE]) * len(self.rows)

    def _partners_changed(self) -> None:
        self.layout, self._pair = object(), self.matching.pair_texts()
        self._problems.doubts, self._edited = {}, {}
        self._mark_all_stale()

    def _texts_changed(self, side: Side, splice: Splice) -> None:
        self.reference_edits += side is not self.sides.hypothesis and splice.added > 0
        for edited in range(splice.start, splice.start + splice.added):
            index = self.matching.hypothesis_index(side, edited)
            if index is not None:
                # Whichever side it is: the text of a plural form decides which source it has.
                for at in index, *self._nearby(index):
                    self._states[at] = _STALE
                for segments in self._edited.values():
                    segments.add(index)

    def _splice_rows(self, splice: Splice) -> None:
        gone = slice(splice.start, splice.start + splice.removed)
        self._exchange(self.rows[gone], (), any(self._outdated[gone]))
        self._outdated[gone] = bytes(splice.added)
        self.rows[gone] = [None] * splice.added
        self.segment_findings.apply_edit(splice)
        if self.queries:
            self.queries.apply_edit(splice)

    def _replace_rows(self, visits: list[_Visit]) -> None:
        changed = [visit.segment for visit in visits if visit.changed]
        if not changed:
            return
        wanted = {visit.segment: visit.texts for visit in visits if visit.texts}
        leaving, outdated = [self.rows[index] for index in changed], any(self._outdated[i] for i in changed)
        made = dict(zip(wanted, self._exchange(leaving, list(wanted.values()), outdated), strict=True))
        for index in changed:
            self.rows[index], self._outdated[index] = made.get(index), 0
            self.segment_findings.renew(index)
            self._record_queries(index)
        self.revision += 1

    def _exchange(self, rows: Sequence[Row | None], joining: Sequence[Texts], outdated: bool) -> list[Row]:
        """Takes `rows` out of the totals, and returns new rows for `joining`, which it has added to them."""
        leaving = [row for row in rows if row]
        self._corpus_changed |= self.scorer.update_corpus(
            map(segment_of, joining), (segment_of(row.texts) for row in leaving)
        )
        made = self.maker.make(joining)
        self._totals.add(np.concatenate([self.maker.statistics(made), -self.maker.statistics(leaving)]))
        self._census += take_census(row.texts[:2] for row in made) - take_census(r.texts[:2] for r in leaving)
        if not (self.scorer.needs_corpus or outdated):  # or undo would bring back old scores or marks
            self.maker.set_aside(leaving)
        return made


def baseline_index(system: Evaluation, baseline: Evaluation, index: int) -> int | None:
    """The baseline's segment for one of a system, by way of the reference: no stray line upsets it."""
    there = system.matching.partner_index(system.sides.primary_side, index)
    return None if there is None else baseline.matching.hypothesis_index(baseline.sides.primary_side, there)


def baseline_row(system: Evaluation, baseline: Evaluation, index: int) -> Row | None:
    """The baseline's row for a segment of a system, which is scored now if it is stale."""
    there = baseline_index(system, baseline, index)
    if there is None:
        return None
    baseline.refresh(range(there, there + 1))
    return baseline.rows[there]


def reference_order(evaluation: Evaluation) -> dict[int, int]:
    """For each paired segment, its place in the first reference: files with ids come in any order."""
    matching, primary = evaluation.matching, evaluation.sides.primary_side
    places = (matching.partner_index(primary, index) for index in range(matching.count))
    return {index: place for index, place in enumerate(places) if place is not None}
