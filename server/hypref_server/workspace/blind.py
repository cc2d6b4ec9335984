"""A blind review: the draft is checked as if it had no reference, so no result can give one away."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

from hypref_server import Json
from hypref_server.checks.base import Finding
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.file_findings import NO_LIKELY_ERRORS, no_reference_notice
from hypref_server.engine.opening import read_sides
from hypref_server.engine.reading_plan import Plan
from hypref_server.engine.segment_findings import Dismissals
from hypref_server.errors import InputError
from hypref_server.files.document import Document, Place, Splice
from hypref_server.project.settings.schema import Settings
from hypref_server.steps import Steps, Work, as_steps
from hypref_server.workspace.session import Session

_NOTICE = "Blind review: the reference is hidden, so there are no scores, and the checks use only the source."
_UNREADABLE = "A reference cannot be read. Show the reference to see why."


@dataclass(eq=False)
class BlindSession(Session):
    """A session whose evaluation has no references, peers, baseline or metrics.

    Its review is that of the `hidden` session, which is matched but not scored: annotations are anchored by
    the references too, and must stand where they do for everybody else.
    """

    hidden: Session = field(kw_only=True)

    blind = True

    @property
    def may_not_parse(self) -> bool:
        return self.hidden.may_not_parse

    @property
    def _is_outdated(self) -> bool:
        return self.hidden._is_outdated

    def all_evaluations(self) -> list[Evaluation]:
        return [*self.evaluations, *self.hidden.all_evaluations()]

    def _read(self, settings: Settings, load: Callable[[Path], Document]) -> Steps[None]:
        hidden = self.hidden
        yield from hidden.read(settings, load)
        if hidden.problem:
            self._fail_without_quoting(hidden.problem)
            self.systems, self.key_choice = hidden.systems, hidden.key_choice
        elif hidden.evaluation and hidden.review is not self.review:
            self.evaluation = self.review = self.changes = None  # which no edit reaches any more
            if hidden._behind:  # a new reading would be ahead of the review's
                self._is_interrupted = True
                return
            try:
                self.evaluation = yield from as_steps(partial(_without_references, hidden.evaluation))
                self.review, self.problem = hidden.review, None
            except InputError as error:  # a file is half typed
                self._fail_without_quoting(Finding("unreadable", "error", str(error)))

    def _fail_without_quoting(self, problem: Finding) -> None:
        names_one = any(str(path) in problem.message for path in self.pair.references)
        self.fail(problem._replace(message=_UNREADABLE) if names_one else problem)

    def own_references(self, lines: range) -> list[tuple[Place, Place]]:
        """Where the draft's own file holds references on these lines, for the editor to cover them."""
        sides = self.hidden.evaluation.sides if self.hidden.evaluation else None
        return [
            (segments.place(index, 0), segments.place(index, len(segments.texts[index])))
            for _, segments in (sides.hypothesis.reading.own("reference") if sides else ())
            for index in segments.on_lines(lines)
            if segments.texts[index]
        ]

    def _follow(self, document: Document, lines: Splice) -> None:
        self.hidden._follow(document, lines)
        if self.evaluation:
            self.evaluation.apply_edit(document, lines)

    def _note_rearranging(self, document: Document, lines: Splice) -> None:
        self.hidden._note_rearranging(document, lines)

    def work(self) -> Iterator[Work[Any]]:
        if self.evaluation and self.review:
            dismissed = self.review.evaluation.segment_findings.dismissed
            if dismissed != self.evaluation.segment_findings.dismissed:
                yield Work(_dismiss(self.evaluation, dismissed))
        yield from super().work()

    def report(self) -> Json:
        report = super().report()
        if self.evaluation:
            lacking = no_reference_notice(self.evaluation.settings, self.evaluation.scorer), NO_LIKELY_ERRORS
            report["notices"] = [_NOTICE, *(each for each in report["notices"] if each not in lacking)]
        return report


def _dismiss(evaluation: Evaluation, dismissed: Dismissals) -> Steps[None]:
    evaluation.dismiss(dismissed)
    yield


def with_blindness(session: Session, blind: bool) -> Session:
    """The session to show. One that has been hidden comes back with its results."""
    if isinstance(session, BlindSession):
        return session if blind else session.hidden
    if blind:
        return BlindSession(session.file, session.pair, session.opening_lines, hidden=session)
    return session


def _without_references(whole: Evaluation) -> Evaluation:
    """An evaluation of the draft and its source. It reads them again: sides cannot share an edit."""
    sides = read_sides(cast(Plan, whole.sides.plan))
    sides = replace(sides, references=(), peers=(), attachments={}, image_folders={}, left_out=())
    # Even a metric that needs no reference may have seen one, as an imported score has.
    options = replace(whole.settings.options, metrics=())
    settings = replace(whole.settings, options=options, given=whole.settings.given | {"metrics"})
    return Evaluation(sides, settings, live=True)
