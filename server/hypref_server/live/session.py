"""An open hypothesis and its results."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from hypref.metrics.base import Score
from hypref_server.annotations.review import Review
from hypref_server.comparison.causes import CauseGroup, gather_causes
from hypref_server.engine.baseline import baseline_row
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Row
from hypref_server.engine.survey import Survey, take_survey
from hypref_server.files.document import Document, Splice
from hypref_server.findings.model import Finding
from hypref_server.live.jobs import Job
from hypref_server.pairing.model import Pair


class Opening(NamedTuple):
    """The first settled scores, which later ones are compared with."""

    scores: Mapping[str, Score]
    complete: bool


@dataclass(eq=False)
class Session:
    """It has either an evaluation and a review, or the problem that prevents them."""

    pair: Pair
    opening_lines: Sequence[str]
    evaluation: Evaluation | None = None
    review: Review | None = None
    problem: Finding | None = None
    baseline: Evaluation | None = None
    baseline_problem: str = ""
    line_count_remark: str = ""
    opening: Opening | None = None
    since: str = "the file was opened"
    _survey: Job[Survey] = field(default_factory=Job)
    _causes: Job[list[CauseGroup]] = field(default_factory=Job)

    @property
    def settled(self) -> bool:
        return all(part.settled for part in (self.evaluation, self.review, self.baseline) if part)

    @property
    def evaluations(self) -> list[Evaluation]:
        return [evaluation for evaluation in (self.evaluation, self.baseline) if evaluation]

    @property
    def progress(self) -> float:
        return sum(each.progress for each in self.evaluations) / max(1, len(self.evaluations))

    @property
    def revision(self) -> object:
        """Equal for as long as every result stays the same."""
        return self._scores_revision, self.review.revision if self.review else None

    def fail(self, problem: Finding) -> None:
        self.evaluation = self.review = self.baseline = None
        self.problem = problem

    def follow(self, document: Document, lines: Splice) -> None:
        for evaluation in self.evaluations:
            evaluation.follow(document, lines)
        if self.review:
            self.review.follow(document, lines)

    def step(self, view: Sequence[range]) -> None:
        """What is in view comes first, then annotations, then the rest, and last the baseline."""
        evaluation, review = self.evaluation, self.review
        if evaluation is None or review is None or any(map(evaluation.refresh_some, view)):
            return
        if evaluation.matching.settled and not review.settled:
            review.step()
        elif not evaluation.settled:
            evaluation.step()
        elif self.baseline:
            self.baseline.step()

    def baseline_row(self, index: int) -> Row | None:
        return (
            baseline_row(self.evaluation, self.baseline, index) if self.evaluation and self.baseline else None
        )

    def survey(self) -> Survey | None:
        """None until it has been asked for often enough, on a settled session, to have done the work."""
        if self.evaluation is None:
            return None
        return self._survey.step(self._scores_revision, partial(take_survey, self.evaluation, self.baseline))

    def causes(self) -> list[CauseGroup] | None:
        """Likewise."""
        if self.evaluation is None or self.baseline is None:
            return []
        return self._causes.step(
            self._scores_revision, partial(gather_causes, self.baseline, self.evaluation)
        )

    @property
    def _scores_revision(self) -> object:
        return [(each, each.revision) for each in self.evaluations]

    def opening_scores(self) -> Mapping[str, Score] | None:
        """None while they cannot be compared with the scores of now."""
        evaluation = self.evaluation
        if evaluation is None or not evaluation.settled:
            return None
        scores = evaluation.corpus_scores()
        if self.opening is None:
            self.opening = Opening(scores, evaluation.matching.complete)
        elif _signatures(self.opening.scores) != _signatures(scores):
            self.opening, self.since = Opening(scores, evaluation.matching.complete), "the settings changed"
        return self.opening.scores if evaluation.matching.complete or not self.opening.complete else None


def _signatures(scores: Mapping[str, Score]) -> list[str]:
    return [score.signature for score in scores.values()]
