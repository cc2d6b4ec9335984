"""A linear model, trained to rank translations as judges do, after BEER (Stanojević and Sima'an 2014)."""

from typing import NamedTuple

from hypref.metrics.base import LineMean, Setup
from hypref.metrics.learned.features import foreign_words, measure, on_scale, shipped_model, with_peers
from hypref.metrics.learned.pieces import count_votes, piece_rules, pieces_of
from hypref.metrics.learned.reasons import FeatureEffect, LearnedReasons, LearnedWording, word_support
from hypref.segment import Segment


class _Measured(NamedTuple):
    """The score against one reference. There are no features if it or the hypothesis is empty."""

    score: float
    reference: int
    alone: dict[str, float]
    combined: dict[str, float]  # with the peers


class Learned(LineMean[LearnedReasons]):
    name = "learned"
    label = "Learned"
    needs_language = True
    reads_peers = True
    wording_class = LearnedWording

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.rules = piece_rules(setup.rules)
        self._model = shipped_model()
        self._english = setup.language == "en"
        self.signature = self._sign(
            self.rules,
            f"lang:{'en' if self._english else 'other'}",
            f"weights:{self._model.fingerprint}|peers:{setup.peers}",
        )

    def _against(self, segment: Segment, index: int) -> _Measured:
        hypothesis = pieces_of(segment.hypothesis, self.rules)
        reference = pieces_of(segment.references[index], self.rules)
        if not hypothesis.length or not reference.length:
            return _Measured(float(hypothesis.length == reference.length), index, {}, {})
        alone = measure(hypothesis, reference, self._english)
        votes = count_votes(segment.references[index], tuple(segment.peers), self.rules)
        combined = with_peers(alone, hypothesis, votes) if votes else alone
        return _Measured(on_scale(self._model.total(combined)), index, alone, combined)

    def measured(self, segment: Segment) -> _Measured:
        """The score and features against the reference that a line does best on. Training reads them too."""
        indexes = segment.counted(self.rules) if len(segment.present) > 1 else segment.present
        return max((self._against(segment, index) for index in indexes), key=lambda found: found.score)

    def line_value(self, segment: Segment) -> float:
        return self.measured(segment).score

    def explain(self, segment: Segment) -> LearnedReasons:
        _, index, alone, combined = self.measured(segment)
        texts = (segment.hypothesis, segment.references[index], *segment.peers)
        hypothesis, reference, *others = (pieces_of(text, self.rules) for text in texts)
        peers = [peer for peer in others if peer.length]
        foreign = foreign_words(hypothesis, reference) if self._english else []
        here, there = segment.placed_tokens(self.rules, index)
        weights = self._model.weights
        effects = tuple(
            FeatureEffect(name, value, weights[name] * value, weights[name] * (value - alone[name]))
            for name, value in combined.items()
        )
        return LearnedReasons(
            index,
            len(peers),
            self._model.base,
            effects,
            word_support(here, reference, peers, foreign),
            word_support(there, hypothesis, peers, ()),
        )
