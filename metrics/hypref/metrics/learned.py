"""Agreement with the references and with other systems' outputs. Its weights are not trained yet."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np

from hypref.metrics.base import Score, Setup, Statistics
from hypref.metrics.chrf import Chrf
from hypref.metrics.line_mean import LineMean
from hypref.segment import Segment


class Learned(LineMean[Score, None]):
    name = "learned"
    label = "Learned"
    options = {}
    reads_peers = True
    width = 2

    def __init__(self, setup: Setup) -> None:
        self._chrf = Chrf(setup)
        self.rules = self._chrf.rules
        self._signature = self._sign(setup, self.rules, f"weights:untrained|peers:{setup.peers}")

    def _overlap(self, segment: Segment) -> float:
        return (self._chrf.corpus_score(self._chrf.statistics([segment])[0].tolist()).score or 0) / 100

    def _score(self, segment: Segment) -> float:
        own = self._overlap(segment)
        peers = [self._overlap(Segment(segment.hypothesis, [peer])) for peer in segment.peers if peer.strip()]
        return (own + fmean(peers)) / 2 if peers else own

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        return np.array([(1, self._score(segment)) for segment in segments], dtype=np.float64)

    def corpus_score(self, totals: Sequence[float]) -> Score:
        return Score(totals[1] / totals[0] if totals[0] else None, self._signature)

    def line_score(self, statistics: Sequence[float], segment: Segment) -> Score:
        return self.corpus_score(statistics)

    def explain(self, segment: Segment) -> None:
        return None

    def describe(self, score: Score, detail: None) -> str:
        return "character overlap with the reference and any peers, untrained"

    def describe_word(self, detail: None, offset: int) -> str | None:
        return None

    def corpus_describe(self, score: Score) -> str:
        return "mean of lines"
