"""A pair's results, kept current through edits. The terminal and the editor both run this."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from hypref.inference.queries import Query
from hypref.metrics.base import Score
from hypref.totals import Totals
from hypref_server.checks.base import Check, Context, FileFinding, Finding
from hypref_server.checks.registry import CHECKS, as_configured
from hypref_server.engine.attaching import Attachments
from hypref_server.engine.backlog import Backlog
from hypref_server.engine.census import Census, take_census
from hypref_server.engine.corpus_knowledge import CorpusKnowledge
from hypref_server.engine.effective_settings import checks_for, scorer_for
from hypref_server.engine.file_findings import (
    left_out_notices,
    line_count_finding,
    no_reference_notice,
    parse_error_findings,
    reading_notices,
    source_finding,
)
from hypref_server.engine.id_findings import IdProblem, id_findings, id_problems, missing_id_advice, summary
from hypref_server.engine.lexicon import Lexicon
from hypref_server.engine.matching import Matching
from hypref_server.engine.pending_queries import PendingQueries, Questions
from hypref_server.engine.rows import Row, RowMaker, Texts
from hypref_server.engine.segment_findings import Dismissals, SegmentFindings
from hypref_server.engine.shifts import Shifts
from hypref_server.engine.sides import Side, Sides
from hypref_server.files.document import Document, Splice
from hypref_server.project.settings.schema import Settings

# The work of one step, a few milliseconds: characters to score, with a small charge for each segment seen.
_STEP_COST, _LIVE_STEP_COST = 4000, 2000
_VISIT_COST, _LOOKUP_COST = 4, 20


class Evaluation:
    """An edit only marks segments as stale. `step` does the work, a little at a time, until `settled`.

    A stale segment whose texts turn out to be the same keeps its row, so it is always safe to mark more.
    """

    def __init__(
        self, sides: Sides, settings: Settings, checks: Sequence[Check] = CHECKS, live: bool = False
    ) -> None:
        """If it is `live`, long lines are scored beside the steps, and keep their old rows meanwhile."""
        self._live = live
        self.sides = sides
        self.settings = settings
        self.scorer = scorer_for(sides, settings)
        size = len(sides.hypothesis.segments.texts)
        self._attachments = Attachments(sides, self.scorer, settings.encoding)
        self.inquiry = (
            PendingQueries(self.scorer, size, settings.model_refusal) if self.scorer.needs_models else None
        )
        further = self.scorer.attachments or self.inquiry
        self.matching = Matching(sides, self.scorer.resolve, self._complete if further else None)
        self.checks = checks_for(sides, settings)
        self._row_checks = checks
        self._lexicon = Lexicon(sides, wanted=bool(checks and self.checks.likely_share))
        self.maker = self._new_maker()
        self.rows: list[Row | None] = [None] * size
        self.layout = object()  # a new one whenever segments change place or partner
        self.reference_edits = self.text_edits = 0  # to a reference, and to any side
        self.latest_splices: Mapping[Side, Splice] = {}  # what the latest edit did to the segments
        self.revision = 0  # rises whenever a row or a finding may have changed
        self.segment_findings = SegmentFindings(self.rows, self.matching, self.checks)
        self._backlog = Backlog(size)
        self._totals = Totals(self.scorer.width)
        self._census = Census()
        self._corpus: tuple[int, dict[str, Score]] | None = None
        self._knowledge = CorpusKnowledge(self.scorer)
        self._outdated = bytearray(size)  # rows to make again, though their texts are the same
        self._shifts = Shifts(sides, self.matching)

    @property
    def settled(self) -> bool:
        scored = not (self._backlog.stale or self._backlog.waiting or self._knowledge.changed)
        return scored and self.matching.settled and self._shifts.settled and self._lexicon.settled

    @property
    def waiting(self) -> bool:
        """Whether `step` can do nothing until a long line has been scored."""
        only_long_lines = self._backlog.waiting > 0 and not self._backlog.stale
        return only_long_lines and self.maker.busy and self.matching.settled

    @property
    def progress(self) -> float:
        return self._backlog.share_done

    @property
    def unanswered(self) -> int:
        """How many segments wait for a model. That does not keep it from being `settled`."""
        return self.inquiry.waiting if self.inquiry else 0

    def questions(self, area: range, seconds: float, skip: range = range(0)) -> Questions | None:
        """What to ask a model next about these segments: about so many seconds of work."""
        inquiry = self.inquiry
        return inquiry.questions(area, self.matching.texts, seconds, skip, self.layout) if inquiry else None

    def take_answers(self, questions: Questions, answers: Mapping[Query, str]) -> None:
        segments = questions.segments if questions.layout is self.layout else []
        if self.inquiry:
            self.inquiry.take(answers, segments)
        for index in segments:
            self._backlog.add(index)

    def look_again(self) -> None:
        """For when a model has failed, or may be tried again."""
        self._backlog.restart(len(self.rows))
        self.reference_edits += 1

    def follow(self, document: Document, lines: Splice) -> None:
        """Takes in a change that has been made to one of the documents."""
        # One file can be several sides, and all must be up to date before any is compared.
        splices = [
            (side, side.segments.apply_edit(lines)) for side in self.sides if side.document is document
        ]
        self.latest_splices = dict(splices)
        for side, splice in splices:
            if side is self.sides.hypothesis and splice.removed != splice.added:
                self._splice_rows(splice)
        moved = [self.matching.follow(side, splice) for side, splice in splices]
        moved.append(self._attachments.apply_edit(document, lines))
        if any(moved):
            self._partners_changed()
        for side, splice in splices:
            self.revision += 1
            self.text_edits += 1
            self._lexicon.follow(side)
            if not any(moved):
                self._texts_changed(side, splice)

    def step(self) -> None:
        """Does a few milliseconds of work."""
        if not self.matching.settled:
            if self.matching.step():
                self._partners_changed()
        elif self.refresh_some(range(len(self.rows))):
            pass
        elif self._backlog.waiting:
            if not self.maker.busy:
                self._backlog.resume_one()
        elif self._knowledge.changed:
            self._knowledge.changed = False
            self._backlog.restart(len(self.rows))
            self._outdated = bytearray(b"\1" * len(self.rows))
            self.reference_edits += 1
        elif not self._lexicon.settled:
            self._follow_vocabulary()
        else:
            self._shifts.step()
            self.revision += 1
        if self.settled:
            self.maker.tidy()
            if self.inquiry:
                self.inquiry.tidy(self.rows)

    def has_stale(self, segments: range) -> bool:
        return self._backlog.has_stale(segments)

    def refresh(self, segments: range) -> None:
        while self.refresh_some(segments):
            pass

    def refresh_some(self, segments: range) -> bool:
        """Brings one step's worth of these segments up to date; returns whether any was stale."""
        changed: dict[int, Texts | None] = {}
        cost, most = 0, _LIVE_STEP_COST if self._live else _STEP_COST
        for index in self._backlog.take(segments):
            row, texts = self.rows[index], self.matching.texts(index)
            cost += _VISIT_COST
            if not self._outdated[index] and texts == (row.texts if row else None):
                cost += self._note(index)
            else:
                if self._live and texts and texts.is_long and not self.maker.prepare(texts):
                    self._backlog.put_off(index)
                else:
                    changed[index] = texts
                    cost += 0 if texts is None or self.maker.has(texts) else self._cost(texts)
            if cost >= most:
                break
        if changed:
            self._replace_rows(changed)
        return cost > 0

    def corpus_scores(self) -> dict[str, Score]:
        if self._corpus is None or self._corpus[0] != self.revision:
            self._corpus = self.revision, self.scorer.corpus_scores(self._totals.values())
        return dict(self._corpus[1])

    @property
    def complete(self) -> bool:
        return self.pairing_problem() is None

    @property
    def doubtful(self) -> bool:
        """Whether a `shifted` finding stands, so that the scores may be those of the wrong partners."""
        return any(self._kept(self._shifts.findings()))

    def pairing_problem(self) -> str | None:
        """Why the corpus scores cannot be trusted, if they cannot."""
        found = [
            *parse_error_findings(self.sides),
            line_count_finding(self.sides, self.matching, drafting=False),
        ]
        problems = [finding.message for _, finding in filter(None, found)]
        faults = [fault for fault in self._id_problems() if fault.weight == "broken"]
        problems += map(summary, faults)
        if faults and all(fault.code == "missing-id" for fault in faults):
            problems.append(missing_id_advice(self.sides, self.matching))
        return " ".join(problems) or None

    def notices(self) -> list[str]:
        guesses = self._kept([source_finding(self.sides, self.matching), *self._shifts.findings()])
        notices = [
            self.pairing_problem(),
            *(summary(fault) for fault in self._id_problems() if fault.weight != "broken"),
            *(finding.message for _, finding in guesses),
            *left_out_notices(self.sides, self.matching),
            *reading_notices(self.sides),
            *(self._census.notices() if self.sides.references and not self._backlog.stale else ()),
            *self._attachments.notices(),
            *(self.inquiry.notices() if self.inquiry else ()),
            *self.scorer.notices(self._totals.values()),
            None if self.sides.references else no_reference_notice(self.settings, self.scorer),
        ]
        return list(filter(None, notices))

    def file_findings(self, drafting: bool, most_ids: int | None = None) -> Iterator[FileFinding]:
        yield from parse_error_findings(self.sides)
        line_count = line_count_finding(self.sides, self.matching, drafting)
        yield from self._kept(
            [line_count, source_finding(self.sides, self.matching), *self._shifts.findings()]
        )
        for fault in self._id_problems():
            yield from id_findings(self.sides, fault, most_ids)

    def findings(self, index: int) -> tuple[Finding, ...]:
        return self.segment_findings.on(index)

    def dismiss(self, dismissed: Dismissals) -> None:
        """Leaves out these findings of these segments, in place of those that were left out until now."""
        self.revision += self.segment_findings.dismiss(dismissed)

    def _cost(self, texts: Texts) -> int:
        ranking = len(texts.hypothesis) + sum(map(len, texts.peers)) // 3 if self.checks.likely_share else 0
        return 60 + texts.size + ranking

    def _new_maker(self) -> RowMaker:
        labels, vocabulary = self.sides.reference_labels(), self._lexicon.vocabulary
        return RowMaker(Context(self.scorer, self.checks, labels, vocabulary), self._row_checks)

    def _follow_vocabulary(self) -> None:
        if self._lexicon.update():
            self.maker = self._new_maker()
            return
        for index in self._lexicon.search(self.rows):
            self._outdated[index] = 1
            self._backlog.add(index)

    def _complete(self, index: int, texts: Texts) -> Texts:
        place = self.matching.partner_index(self.sides.primary_side, index)
        texts = texts._replace(attached=self._attachments.of(index, index if place is None else place))
        return self.inquiry.with_answers(texts) if self.inquiry else texts

    def _note(self, index: int) -> int:
        """Returns what having looked for the segment's answers has cost."""
        if self.inquiry:
            self.inquiry.note(index, self.rows[index])
        return _LOOKUP_COST if self.inquiry else 0

    def _id_problems(self) -> list[IdProblem]:
        has_ids = self.matching.ids or self.matching.joins
        return id_problems(self.sides, self.matching, self.settings.missing_ids) if has_ids else []

    def _kept(self, found: Iterable[FileFinding | None]) -> Iterator[FileFinding]:
        for index, finding in filter(None, found):
            if index is None or finding.key not in self.segment_findings.dismissed.get(index, ()):
                yield from ((index, kept) for kept in as_configured([finding], self.checks))

    def _partners_changed(self) -> None:
        self._shifts.restart()
        self.layout = object()
        self._backlog.restart(len(self.rows))

    def _texts_changed(self, side: Side, splice: Splice) -> None:
        self.reference_edits += side is not self.sides.hypothesis and splice.added > 0
        for edited in range(splice.start, splice.start + splice.added):
            index = self.matching.hypothesis_index(side, edited)
            if index is not None:
                self._backlog.add(index)
                self._shifts.forget(index)

    def _splice_rows(self, splice: Splice) -> None:
        gone = slice(splice.start, splice.start + splice.removed)
        self._knowledge.exchange((row.texts for row in self.rows[gone] if row), ())
        self._retire(self.rows[gone], any(self._outdated[gone]))
        self._lexicon.rows_moved(splice.start)
        self._outdated[gone] = bytes(splice.added)
        self.rows[gone] = [None] * splice.added
        self.segment_findings.follow(splice)
        if self.inquiry:
            self.inquiry.follow(splice)

    def _replace_rows(self, changed: dict[int, Texts | None]) -> None:
        wanted = {index: texts for index, texts in changed.items() if texts}
        leaving = (row.texts for index in changed if (row := self.rows[index]))
        self._knowledge.exchange(leaving, wanted.values())
        made = dict(zip(wanted, self.maker.make(list(wanted.values())), strict=True))
        self._retire([self.rows[index] for index in changed], any(self._outdated[index] for index in changed))
        self._totals.add(self.maker.statistics(list(made.values())))
        self._census += take_census(row.texts[:2] for row in made.values())
        for index in changed:
            self.rows[index], self._outdated[index] = made.get(index), 0
            self.segment_findings.renew(index)
            self._note(index)
        self.revision += 1

    def _retire(self, rows: Sequence[Row | None], outdated: bool) -> None:
        retired = [row for row in rows if row]
        self._totals.subtract(self.maker.statistics(retired))
        self._census -= take_census(row.texts[:2] for row in retired)
        # Undo must not bring back old scores or marks.
        if not (self.scorer.needs_corpus or outdated or self._lexicon.searching):
            self.maker.set_aside(retired)
