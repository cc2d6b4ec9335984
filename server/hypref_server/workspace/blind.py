"""A blind review: the draft is checked as if it had no reference, so no result can give one away."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from hypref_server.checks.base import Finding
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import Plan, read_sides
from hypref_server.errors import InputError
from hypref_server.files.document import Document, Place, Splice
from hypref_server.project.settings.schema import Settings
from hypref_server.workspace.session import Session

NOTICE = "Blind review: the reference is hidden, so there are no scores, and the checks use only the source."
_UNREADABLE = "A reference cannot be read. Show the reference to see why."


@dataclass(eq=False)
class BlindSession(Session):
    """Its evaluation has no references, peers, baseline or metrics.

    Its review is that of the `hidden` session, which is matched but not scored: annotations are anchored by
    the references too, and must stand where they do for everybody else.
    """

    hidden: Session = field(kw_only=True)

    @property
    def settled(self) -> bool:
        return super().settled and self._follows_review

    @property
    def waiting(self) -> bool:
        return super().waiting and self._follows_review

    @property
    def half_typed_itself(self) -> bool:
        return self.hidden.half_typed_itself

    @property
    def must_be_read_again(self) -> bool:
        return self.hidden.must_be_read_again

    @property
    def _follows_review(self) -> bool:
        if self.evaluation is None or self.review is None:
            return True
        whole = self.review.evaluation
        dismissed = whole.segment_findings.dismissed
        return whole.pairing.done and dismissed == self.evaluation.segment_findings.dismissed

    def read(self, settings: Settings, load: Callable[[Path], Document]) -> None:
        hidden = self.hidden
        hidden.read(settings, load)
        if hidden.problem:
            self._fail_without_quoting(hidden.problem)
            self.systems, self.key_choice = hidden.systems, hidden.key_choice
        elif hidden.evaluation and hidden.review is not self.review:
            try:
                self.evaluation = _without_references(hidden.evaluation)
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

    def follow(self, document: Document, lines: Splice) -> None:
        self.hidden.follow(document, lines)
        if self.evaluation:
            self.evaluation.apply_edit(document, lines)

    def step(self, view: Sequence[range]) -> None:
        if self.evaluation is None or self.review is None or self._follows_review:
            super().step(view)
        elif self.review.evaluation.pairing.done:
            self.evaluation.dismiss(self.review.evaluation.segment_findings.dismissed)
        else:
            self.review.evaluation.pairing.run()


def with_blindness(session: Session, blind: bool) -> Session:
    """The session to show. One that has been hidden comes back with its results."""
    if isinstance(session, BlindSession):
        return session if blind else session.hidden
    return BlindSession(session.pair, session.opening_lines, hidden=session) if blind else session


def _without_references(whole: Evaluation) -> Evaluation:
    """The files are read again, since sides follow edits and so cannot be shared."""
    sides = read_sides(cast(Plan, whole.sides.plan))
    sides = replace(sides, references=(), peers=(), attachments={}, image_folders={}, left_out=())
    settings = whole.settings
    # Even a metric that needs no reference may have seen one, as an imported score has.
    settings = replace(
        settings, options=replace(settings.options, metrics=()), given=settings.given | {"metrics"}
    )
    return Evaluation(sides, settings, live=True)
