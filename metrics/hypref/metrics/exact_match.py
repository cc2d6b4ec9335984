"""Exact match: the share of the hypotheses that equal one of their references."""

from hypref.metrics.base import LineMean, Score, Setup, Tokenize
from hypref.metrics.wording import Wording
from hypref.segment import Segment


class ExactMatch(LineMean[None]):
    name = "exact-match"
    label = "Exact match"

    def __init__(self, setup: Setup, tokenize: Tokenize = None) -> None:
        super().__init__(setup)
        self.rules = setup.rules_for(tokenize or "none")
        self.signature = self._sign(self.rules)

    def line_value(self, segment: Segment) -> float:
        hypothesis, references = segment.tokens(self.rules)
        return float(hypothesis in references)


class ExactMatchWording(Wording[ExactMatch, Score, None], of=ExactMatch):
    scale, digits, unit = 100, 1, "%"
    line_digits = (0,)

    def brief(self, score: Score) -> str:
        return f"{self.metric.label} {'yes' if score.score else 'no'}"

    def describe(self, score: Score, detail: None) -> str:
        return "equals a reference" if score.score else "equals no reference"

    def corpus_describe(self, score: Score) -> str:
        return "the share of the lines that equal a reference"
