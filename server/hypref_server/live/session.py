"""An open hypothesis and its results."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from hypref.metrics.base import Score
from hypref_server.engine.evaluation import Evaluation
from hypref_server.findings.model import Finding
from hypref_server.pairing.model import Pair


class Opening(NamedTuple):
    """The first settled scores, which later ones are compared with."""

    scores: Mapping[str, Score]
    complete: bool


@dataclass(eq=False)
class Session:
    """It has either an evaluation or the problem that prevents one."""

    pair: Pair
    evaluation: Evaluation | None = None
    problem: Finding | None = None
    line_count_remark: str = ""
    opening: Opening | None = None
    since: str = "the file was opened"

    @property
    def settled(self) -> bool:
        return self.evaluation is None or self.evaluation.settled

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
