"""An open hypothesis and its results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hypref.metrics.base import Score
from hypref_server import Json
from hypref_server.annotations.review import Deleted, Review
from hypref_server.checks.base import Finding
from hypref_server.checks.likely_error import marked_share
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.revision.changes import Revision
from hypref_server.engine.revision.earlier import Earlier
from hypref_server.engine.sides import Side
from hypref_server.errors import InputError, KeyChoiceError, PlacedError, SystemChoiceError
from hypref_server.files.document import Document, Splice
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import Settings
from hypref_server.steps import Steps, Work, as_steps, pause_in_typing
from hypref_server.views.review.revision_text import with_effort
from hypref_server.views.score_reports import corpus_report, line_report, scored_lines, unscored_report
from hypref_server.workspace.documents import OpenFile
from hypref_server.workspace.reading import ask_for_reference, evaluation_for, load_plan, refuse_misdecoded
from hypref_server.workspace.table_view.keys import RowKeys

T = TypeVar("T")


class OpeningScores(NamedTuple):
    """The first settled scores, which later ones are compared with."""

    scores: Mapping[str, Score]
    complete: bool


@dataclass(eq=False)
class Session:
    """An open hypothesis, with either an evaluation and a review, or the problem that prevents them."""

    file: OpenFile
    pair: Pair
    opening_lines: Sequence[str]
    settings: Settings = field(default_factory=Settings)  # which the evaluation may have yet to get
    evaluation: Evaluation | None = None
    review: Review | None = None
    problem: Finding | None = None
    systems: Sequence[str] = ()  # to choose among, if that is the problem
    key_choice: KeyChoiceError | None = None  # if that is the problem
    baseline: Evaluation | None = None
    baseline_problem: str = ""
    changes: Revision | None = None  # since an earlier version, if the user has chosen one
    row_keys: RowKeys | None = None  # once a table has shown the draft
    # The other systems' outputs that the table shows. They are scored only where they are looked at.
    shown_outputs: tuple[Path, ...] = ()
    other_outputs: Mapping[Path, Evaluation] = field(default_factory=dict)
    unread_outputs: Sequence[str] = ()  # why some of them are missing
    line_count_remark: str = ""
    opening: OpeningScores | None = None
    since: str = "the file was opened"
    reading: Work[None] = field(default_factory=Work)  # of its files, while the results that it has stand
    documents: set[Document] = field(default_factory=set)  # that the latest reading has loaded
    pair_is_kept: bool = False  # and was not looked for again, since the file may not have parsed
    late_parses: int = 0  # how often a parse has changed the results some time after an edit
    _deleted: Deleted = field(default_factory=dict)  # annotations, for an undo after a new reading
    _is_interrupted: bool = False  # the latest reading, by an edit
    _waits_for_repair: bool = False
    _rearranged: bool = False  # by an edit that may change a file's format, or what joins the files
    _analyses: dict[object, Work[Any]] = field(default_factory=dict)
    _analysed: object = None  # the revision of the scores that those are of

    blind = False

    @property
    def settled(self) -> bool:
        return all(work.done for work in self.work())

    @property
    def waits_for_models(self) -> bool:
        return self.evaluation is not None and self.evaluation.unanswered > 0

    @property
    def evaluations(self) -> list[Evaluation]:
        return [evaluation for evaluation in (self.evaluation, self.baseline) if evaluation]

    @property
    def progress(self) -> float:
        return sum(each.progress for each in self.evaluations) / max(1, len(self.evaluations))

    @property
    def likely_share(self) -> float:
        """The share of the text that `likely-error` may mark."""
        evaluation = self.evaluation
        return marked_share(self.settings.checks, len(evaluation.sides.peers)) if evaluation else 0.0

    @property
    def revision(self) -> object:
        """A key that stays equal for as long as every result does."""
        changes = self.changes and (self.changes, self.changes.work.done, self.changes.corrections)
        others = [(each, each.layout, each.text_edits) for each in self.other_outputs.values()]
        return self._scores_revision, self.review.revision if self.review else None, changes, others

    @property
    def is_reading(self) -> bool:
        """Whether one of its files is being read, or has edits that are yet to be parsed."""
        return not self.reading.done or self._behind is not None

    @property
    def is_unread(self) -> bool:
        """Whether there is nothing to tell yet of the texts as they are now."""
        return self._behind is not None if self.evaluation else self.is_reading

    @property
    def _behind(self) -> Side | None:
        return next(filter(None, (each.sides.behind for each in self.all_evaluations())), None)

    def all_evaluations(self) -> list[Evaluation]:
        """`evaluations`, and those that are only scored where they are looked at, or not at all."""
        return [*self.evaluations, *self.other_outputs.values()]

    @property
    def may_not_parse(self) -> bool:
        if self.evaluation:
            reading = self.evaluation.sides.hypothesis.reading
            return reading.parse_error is not None or reading.is_behind
        return self.problem is not None and self.problem.span is not None

    @property
    def must_be_read_again(self) -> bool:
        is_due = self._is_interrupted or self._is_outdated or self.must_be_paired_again
        return is_due and not self.is_reading

    @property
    def must_be_paired_again(self) -> bool:
        return self.pair_is_kept and not self.may_not_parse

    @property
    def _is_outdated(self) -> bool:
        if self.evaluation is None:
            return self._rearranged
        sides = self.evaluation.sides
        return (self._waits_for_repair or self._rearranged or sides.reshaped) and not sides.half_typed

    def read(self, settings: Settings, load: Callable[[Path], Document]) -> Steps[None]:
        """Catches up with the files and the settings, and keeps the results that still hold.

        These steps belong in `reading`, where an edit to a file that they have loaded ends them.
        """
        self.documents, self._is_interrupted = set(), False

        def load_and_note(path: Path) -> Document:
            self.documents.add(document := load(path))
            return document

        return self._read(settings, load_and_note)

    def _read(self, settings: Settings, load: Callable[[Path], Document]) -> Steps[None]:
        pair, rearranged = self.pair, self._rearranged
        try:
            plan = yield from load_plan(pair, settings, load)
            refuse_misdecoded(plan)
            evaluation = yield from evaluation_for(self.evaluation, plan, settings, rearranged)
            ask_for_reference(evaluation)
        except InputError as error:
            own = error.span if isinstance(error, PlacedError) and error.path == pair.hypothesis else None
            self.fail(Finding("unreadable", "error", str(error), span=own))
            self.systems = error.systems if isinstance(error, SystemChoiceError) else ()
            self.key_choice = error if isinstance(error, KeyChoiceError) else None
            self._waits_for_repair = isinstance(error, PlacedError)
            return
        is_new = evaluation is not self.evaluation
        review = self.review
        if is_new:
            review = yield from as_steps(partial(Review, evaluation, deleted=self._deleted))

        def read_output(path: Path, earlier: Evaluation | None) -> Steps[Evaluation]:
            other = pair.for_output(path, bool(evaluation.sides.references), bool(evaluation.sides.source))
            plan = yield from load_plan(other, settings, load)
            return (yield from evaluation_for(earlier, plan, settings, rearranged))

        others = yield from self._read_other_outputs(read_output)
        try:
            self.baseline = (yield from read_output(pair.baseline, self.baseline)) if pair.baseline else None
            self.baseline_problem = ""
        except InputError as error:
            self.baseline, self.baseline_problem = None, f"{error} The baseline is left out."
        # What is new is taken all at once: until now it would have missed an edit.
        self.evaluation, self.review, self.changes = evaluation, review, None if is_new else self.changes
        self.other_outputs, self.unread_outputs = others
        self.problem = self.key_choice = None
        self._waits_for_repair = evaluation.sides.half_typed or self._behind is not None
        self._rearranged = rearranged and self._waits_for_repair

    def _read_other_outputs(
        self, read: Callable[[Path, Evaluation | None], Steps[Evaluation]]
    ) -> Steps[tuple[dict[Path, Evaluation], list[str]]]:
        outputs, problems = {}, []
        for path in self.shown_outputs:
            try:
                if path not in (self.pair.hypothesis, self.pair.baseline):
                    outputs[path] = yield from read(path, self.other_outputs.get(path))
            except InputError as error:
                problems.append(f"{error} Its column is left out.")
        return outputs, problems

    def compare_with(self, earlier: Earlier | None) -> Steps[None]:
        """Sets the draft, as it has been read, against an earlier version. Raises if that cannot be read."""
        evaluation, known = self.evaluation, self.changes
        if earlier is None or evaluation is None:
            self.changes = None
        elif not (known and known.earlier is earlier):
            self.changes = yield from as_steps(partial(Revision, evaluation, earlier, live=True))

    def fail(self, problem: Finding) -> None:
        self.evaluation = self.review = self.baseline = self.changes = self.key_choice = None
        self.problem, self.systems, self.other_outputs = problem, (), {}
        self._waits_for_repair = self._rearranged = self._is_interrupted = False
        self.reading = Work()

    def apply_edit(self, document: Document, lines: Splice) -> None:
        self._follow(document, lines)
        self._note_rearranging(document, lines)
        if not self.reading.done and document in self.documents:
            self.reading, self._is_interrupted = Work(pause_in_typing()), True

    def _follow(self, document: Document, lines: Splice) -> None:
        for evaluation in (*self.evaluations, *self.other_outputs.values()):
            evaluation.apply_edit(document, lines)
        if self.row_keys and self.evaluation:
            own = self.evaluation.sides.hypothesis
            self.row_keys.follow(own.segments, self.evaluation.latest_splices.get(own))
        if self.review:
            self.review.apply_edit(document, lines)

    def _note_rearranging(self, document: Document, lines: Splice) -> None:
        is_block = max(lines.removed, lines.added) > 2
        if self.evaluation is None:
            self._rearranged |= (is_block or self._waits_for_repair) and document in self.documents
        for sides in (each.sides for each in self.evaluations):
            if is_block or (lines.removed != lines.added and sides.may_be_joined_anew):
                self._rearranged |= any(side.document is document for side in sides)

    def _catch_up(self, document: Document) -> Steps[None]:
        """Parses a file that was edited outside its segments. Those lines then count as edited once more.

        Its readings catch up together: a blind review's two must have the same segments, even if the next
        key breaks the file.
        """
        behind = (each.sides.behind for each in self.all_evaluations())
        readings = [side.reading for side in behind if side and side.document is document]
        for reading in readings:
            yield from reading.parse_ahead()
        edited = [reading.catch_up() for reading in readings]
        lines = range(min(each.start for each in edited), max(each.stop for each in edited))
        self._follow(document, Splice(lines.start, len(lines), len(lines)))
        self.late_parses += 1

    @property
    def own_evaluations(self) -> set[Evaluation]:
        """The draft's evaluation and its review's, which in a blind review is another."""
        return {self.evaluation, self.review.evaluation} if self.evaluation and self.review else set()

    def release_cut(self, unless: int | None = None) -> None:
        for evaluation in self.own_evaluations:
            evaluation.release_cut(unless)

    def view(self) -> list[range]:
        """The segments that matter most now, the cursor's first."""
        segments = self.evaluation.sides.hypothesis.segments if self.evaluation else None
        return [segments.on_lines(lines) for lines in self.file.view()] if segments else []

    def work_in_view(self) -> Iterator[Work[Any]]:
        """The rescoring of those segments in view that are stale."""
        for area in self.view():
            if self.evaluation and self.evaluation.has_stale(area):
                yield Work(self.evaluation.rescore(area))

    def work(self) -> Iterator[Work[Any]]:
        """What keeps the results current, by urgency: reading, pairing, annotations, changes, scores."""
        yield self.reading
        if side := self._behind:
            yield Work(self._catch_up(side.document))
        elif (evaluation := self.evaluation) and (review := self.review):
            yield evaluation.pairing
            yield review.evaluation.pairing  # another one in a blind review
            yield review.work
            yield from (each.pairing for each in self.other_outputs.values())
            if self.changes:
                yield self.changes.work
            yield from (each.work for each in self.evaluations)
            if self.changes:
                yield self.changes.rematching

    def rescore_typed_segment(self) -> int | None:
        """Rescores the segment that is being typed in, and returns it; None after any other edit."""
        typing, evaluation = self.file.typing, self.evaluation
        if typing is None or evaluation is None or evaluation.sides.behind:
            return None
        typed = evaluation.sides.hypothesis.segments.on_lines(range(typing.line, typing.line + 1))
        if len(typed) != 1:
            return None
        if self.review and evaluation.pairing.done:
            self.review.work.run()  # which begins with the annotations on this segment
        texts = evaluation.matching.texts(typed[0])
        if not (texts and texts.is_long):  # whose thread would hold up the answer
            evaluation.refresh(typed)
        return typed[0]

    def analysis(self, key: object, start: Callable[[], Steps[T]]) -> Steps[T]:
        """Work on the whole settled file, which requests share and which is kept until the scores change."""
        if self._analysed != self._scores_revision:
            self._analysed, self._analyses = self._scores_revision, {}
        if key not in self._analyses:
            self._analyses[key] = Work(start())
        work: Work[T] = self._analyses[key]
        yield from work.steps()
        return work.result

    def report(self) -> Json:
        """The corpus scores and notices, as `hypref score` reports them."""
        if self.evaluation:
            report = corpus_report(self.pair, self.evaluation)
            return with_effort(report, self.changes) if self.changes else report
        return unscored_report(self.pair, [self.problem.message] if self.problem else [])

    def line_reports(self) -> Steps[list[Json]]:
        reports = []
        for line in scored_lines(self.evaluation) if self.evaluation else ():
            reports.append(line_report(*line))
            yield
        return reports

    @property
    def _scores_revision(self) -> object:
        return [(each, each.revision) for each in self.evaluations]

    def opening_scores(self) -> Mapping[str, Score] | None:
        """The first settled scores; None while they cannot be compared with the scores of now."""
        evaluation = self.evaluation
        if evaluation is None or not evaluation.settled:
            return None
        scores = evaluation.corpus_scores()
        if self.opening is None:
            if self.is_reading:  # these may be against the references that it had
                return None
            self.opening = OpeningScores(scores, evaluation.complete)
        elif _signatures(self.opening.scores) != _signatures(scores):
            self.opening, self.since = OpeningScores(scores, evaluation.complete), "the settings changed"
        return self.opening.scores if evaluation.complete or not self.opening.complete else None


def _signatures(scores: Mapping[str, Score]) -> list[str]:
    return [score.signature for score in scores.values()]
