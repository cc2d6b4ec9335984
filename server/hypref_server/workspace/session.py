"""An open hypothesis and its results."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from hypref.metrics.base import Score
from hypref_server import Json
from hypref_server.annotations.review import Review
from hypref_server.checks.base import Finding
from hypref_server.checks.likely_error import marked_share
from hypref_server.engine.effective_settings import setup_for
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import read_sides
from hypref_server.engine.reading_plan import Plan, plan_reading
from hypref_server.engine.revision.changes import Revision
from hypref_server.engine.revision.earlier import Earlier
from hypref_server.errors import InputError, KeyChoiceError, PlacedError, SystemChoiceError
from hypref_server.files.disk import head_of
from hypref_server.files.document import Document, Place, Splice
from hypref_server.files.reading import declared_encoding, is_legacy_encoded
from hypref_server.formats.key_names import listed
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import Settings
from hypref_server.steps import Steps, Work
from hypref_server.views.report import corpus_report, line_report, scored_lines, unscored_report
from hypref_server.views.revision_text import with_effort
from hypref_server.workspace.documents import OpenFile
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
        return marked_share(evaluation.checks, len(evaluation.sides.peers)) if evaluation else 0.0

    @property
    def revision(self) -> object:
        """A key that stays equal for as long as every result does."""
        changes = self.changes and (self.changes, self.changes.work.done)
        others = [(each, each.layout, each.text_edits) for each in self.other_outputs.values()]
        return self._scores_revision, self.review.revision if self.review else None, changes, others

    @property
    def has_parse_error(self) -> bool:
        if self.evaluation:
            return self.evaluation.sides.hypothesis.reading.parse_error is not None
        return self.problem is not None and self.problem.span is not None

    @property
    def must_be_read_again(self) -> bool:
        if self.evaluation is None:
            return self._waits_for_repair or self._rearranged
        sides = self.evaluation.sides
        return not sides.half_typed and (self._waits_for_repair or self._rearranged or sides.reshaped)

    def read(self, settings: Settings, load: Callable[[Path], Document]) -> None:
        """Catches up with the files and the settings, and keeps the results that still hold."""
        pair, rearranged, self._rearranged = self.pair, self._rearranged, False
        try:
            plan = plan_reading(pair, settings, load)
            _refuse_misdecoded(plan)
            evaluation = _evaluation_for(self.evaluation, plan, settings, rearranged)
            _ask_for_reference(evaluation)
        except InputError as error:
            own = error.span if isinstance(error, PlacedError) and error.path == pair.hypothesis else None
            self.fail(Finding("unreadable", "error", str(error), span=own))
            self.systems = error.systems if isinstance(error, SystemChoiceError) else ()
            self.key_choice = error if isinstance(error, KeyChoiceError) else None
            self._waits_for_repair = isinstance(error, PlacedError)
            return
        self.problem, self.key_choice, self._waits_for_repair = None, None, evaluation.sides.half_typed
        self._rearranged = rearranged and evaluation.sides.half_typed
        if evaluation is not self.evaluation:
            self.evaluation, self.review = evaluation, Review(evaluation)

        def read_output(path: Path, earlier: Evaluation | None) -> Evaluation:
            other = pair.for_output(path, bool(evaluation.sides.references), bool(evaluation.sides.source))
            return _evaluation_for(earlier, plan_reading(other, settings, load), settings, rearranged)

        self._read_other_outputs(read_output)
        try:
            self.baseline = read_output(pair.baseline, self.baseline) if pair.baseline else None
            self.baseline_problem = ""
        except InputError as error:
            self.baseline, self.baseline_problem = None, f"{error} The baseline is left out."

    def _read_other_outputs(self, read: Callable[[Path, Evaluation | None], Evaluation]) -> None:
        outputs, problems = {}, []
        for path in self.shown_outputs:
            try:
                if path not in (self.pair.hypothesis, self.pair.baseline):
                    outputs[path] = read(path, self.other_outputs.get(path))
            except InputError as error:
                problems.append(f"{error} Its column is left out.")
        self.other_outputs, self.unread_outputs = outputs, problems

    def compare_with(self, earlier: Earlier | None) -> None:
        """Sets the draft, as it has been read, against an earlier version. Raises if that cannot be read."""
        evaluation, known = self.evaluation, self.changes
        if earlier is None or evaluation is None:
            self.changes = None
        elif not (known and known.earlier is earlier and known.evaluation is evaluation):
            self.changes = Revision(evaluation, earlier, live=True)

    def fail(self, problem: Finding) -> None:
        self.evaluation = self.review = self.baseline = self.changes = self.key_choice = None
        self.problem, self.systems, self.other_outputs = problem, (), {}
        self._waits_for_repair = self._rearranged = False

    def apply_edit(self, document: Document, lines: Splice) -> None:
        for evaluation in (*self.evaluations, *self.other_outputs.values()):
            evaluation.apply_edit(document, lines)
        if self.row_keys and self.evaluation:
            own = self.evaluation.sides.hypothesis
            self.row_keys.follow(own.segments, self.evaluation.latest_splices.get(own))
        if self.review:
            self.review.apply_edit(document, lines)
        is_block = max(lines.removed, lines.added) > 2
        if self.evaluation is None:
            self._rearranged |= is_block
        for sides in (each.sides for each in self.evaluations):
            if is_block or (lines.removed != lines.added and sides.may_be_joined_anew):
                self._rearranged |= any(side.document is document for side in sides)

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
        """What keeps the results current, by urgency: pairing, annotations, changes, scores, baseline."""
        if (evaluation := self.evaluation) and (review := self.review):
            yield evaluation.pairing
            yield review.evaluation.pairing  # another one in a blind review
            yield review.work
            yield from (each.pairing for each in self.other_outputs.values())
            if self.changes:
                yield self.changes.work
            yield from (each.work for each in self.evaluations)

    def rescore_typed_segment(self) -> int | None:
        """Rescores the segment that is being typed in, and returns it; None after any other edit."""
        typing, evaluation = self.file.typing, self.evaluation
        if typing is None or evaluation is None:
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
            self.opening = OpeningScores(scores, evaluation.complete)
        elif _signatures(self.opening.scores) != _signatures(scores):
            self.opening, self.since = OpeningScores(scores, evaluation.complete), "the settings changed"
        return self.opening.scores if evaluation.complete or not self.opening.complete else None


def _refuse_misdecoded(plan: Plan) -> None:
    """Refuses a file that the editor has opened as UTF-8, with U+FFFD for the bytes that are not."""
    for path, document in plan.documents.items():
        lost = next((number for number, line in enumerate(document.lines) if "\ufffd" in line), None)
        if lost is not None and is_legacy_encoded(path):
            encoding = declared_encoding("\n".join(head_of(document))) or "its own encoding"
            cause = (
                "the file is not UTF-8, and the editor has lost letters in opening it. Do not save it: "
                f"reopen it with {encoding} (in VS Code, Change File Encoding)."
            )
            raise PlacedError(path, cause, Place(lost, document.lines[lost].index("\ufffd")))


def _ask_for_reference(evaluation: Evaluation) -> None:
    """Asks for a key if a draft has no partner: it may hold its reference under an unknown name."""
    sides = evaluation.sides
    others = sides.hypothesis.reading.keys.unexplained
    if others and not (sides.references or sides.source or evaluation.scorer.metrics):
        advice = f"If {listed(others)} holds it, say so with `keys.references`."
        raise KeyChoiceError(f"{sides.hypothesis.path} has no reference. {advice}", "references", others)


def _evaluation_for(
    earlier: Evaluation | None, plan: Plan, settings: Settings, rearranged: bool
) -> Evaluation:
    """The evaluation for a plan: the earlier one if it still serves, or if a file is half typed."""
    if earlier:
        sides = earlier.sides
        if sides.half_typed and {side.path for side in sides} == plan.documents.keys():
            return earlier
        is_alike = sides.plan == plan and earlier.settings.scoring == settings.scoring
        if is_alike and not sides.reshaped and earlier.scorer.setup == setup_for(sides, settings):
            again = read_sides(plan) if rearranged and sides.may_be_joined_anew else sides
            return earlier if again.joins == sides.joins else Evaluation(again, settings, live=True)
    return Evaluation(read_sides(plan), settings, live=True)


def _signatures(scores: Mapping[str, Score]) -> list[str]:
    return [score.signature for score in scores.values()]
