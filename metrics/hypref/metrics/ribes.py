"""RIBES (Isozaki et al. 2010): the share of word pairs in order, lowered for missing words and brevity."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hypref.alignment.contexts import Placement, place_words
from hypref.metrics.base import Metric, Score, Setup, Statistics, Tokenize
from hypref.metrics.bleu import brevity_penalty
from hypref.metrics.wording import Wording
from hypref.permutations.flat import pair_count, rising_pairs
from hypref.segment import Segment
from hypref.text.excerpts import plural, quote
from hypref.text.rules import Token, TokenRules
from hypref.validation import NotNegative


@dataclass(frozen=True, slots=True)
class RibesScore(Score):
    """RIBES and its three factors, from 0 to 1. For a corpus each is the mean of the lines."""

    kendall: float
    precision: float
    brevity_penalty: float


@dataclass(frozen=True)
class ContextAlignment:
    """RIBES's placements in `references[reference]`, the best. Two words can share one place."""

    reference: int
    hypothesis_tokens: tuple[Token, ...]
    reference_tokens: tuple[Token, ...]
    placements: tuple[Placement, ...]


class _Judged(NamedTuple):
    figures: tuple[float, float, float, float]
    reference: int
    placements: list[Placement]


class Ribes(Metric[RibesScore, ContextAlignment]):
    name = "ribes"
    label = "RIBES"
    width = 5

    def __init__(
        self,
        setup: Setup,
        alpha: NotNegative = 0.25,
        beta: NotNegative = 0.1,
        case_sensitive: bool = False,
        tokenize: Tokenize = None,
    ) -> None:
        super().__init__(setup)
        words = setup.words_for(tokenize)
        self.rules = replace(words, lowercase=words.lowercase or not case_sensitive)
        self.alpha = alpha
        self.beta = beta
        self.signature = self._sign(self.rules, f"alpha:{alpha!r}", f"beta:{beta!r}")
        self._note_tokens(words.tokenize, tokenize)

    def _best(self, segment: Segment, rules: TokenRules) -> _Judged:
        hypothesis, references = segment.tokens(rules)
        judged = [
            self._judge(hypothesis, reference, index)
            for index, reference in zip(segment.counted(rules), references, strict=True)
        ]
        return max(judged, key=lambda candidate: candidate.figures[0])

    def _judge(self, hypothesis: list[str], reference: list[str], index: int) -> _Judged:
        placements = place_words(hypothesis, reference)
        placed = len(placements)
        if placed > 1:
            kendall = rising_pairs([j for _, j, _ in placements]) / pair_count(placed)
        else:
            kendall = float(placed == len(reference) == 1)
        precision = placed / max(1, len(hypothesis))
        penalty = brevity_penalty(len(hypothesis), len(reference))
        score = kendall * precision**self.alpha * penalty**self.beta
        return _Judged((score, kendall, precision, penalty), index, placements)

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows = np.zeros((len(segments), self.width))
        for row, segment in zip(rows, segments, strict=True):
            if any(segment.tokens(self.rules)[1]):
                row[:] = 1, *segment.derive(self._best, self.rules).figures
        return rows

    def corpus_score(self, totals: Sequence[float]) -> RibesScore:
        score, *factors = (total / max(1, totals[0]) for total in totals[1:])
        return RibesScore(score if totals[0] else None, self.signature, *factors)

    def explain(self, segment: Segment) -> ContextAlignment:
        _, reference, placements = segment.derive(self._best, self.rules)
        return ContextAlignment(reference, *segment.placed_tokens(self.rules, reference), tuple(placements))


class RibesWording(Wording[Ribes, RibesScore, ContextAlignment], of=Ribes):
    def describe(self, score: RibesScore, detail: ContextAlignment) -> str:
        if score.score is None:
            return "no reference words"
        pairs = pair_count(len(detail.placements))
        placed = f"{len(detail.placements)}/{len(detail.hypothesis_tokens)} words placed"
        if not pairs:
            return f"{placed}, so no pair to judge"
        factors = [
            f"{round(score.kendall * pairs)}/{pairs} pairs in order ({score.kendall:.2f})",
            f"{placed} ({score.precision**self.metric.alpha:.2f})",
        ]
        if score.brevity_penalty < 1:
            factors.append(f"shorter than the reference ({score.brevity_penalty**self.metric.beta:.2f})")
        return " × ".join(factors)

    def describe_token(self, detail: ContextAlignment, index: int) -> str:
        tokens = detail.hypothesis_tokens
        placement = next((placement for placement in detail.placements if placement[0] == index), None)
        if placement is None:
            known = any(token.text == tokens[index].text for token in detail.reference_tokens)
            return "not placed, no context singles it out" if known else "not in the reference"
        i, j, reach = placement
        context = " ".join(token.text for token in tokens[i + min(reach, 0) : i + max(reach, 0) + 1])
        wrong = sum(
            (other_i - i) * (other_j - j) <= 0 for other_i, other_j, _ in detail.placements if other_i != i
        )
        order = f"out of order with {plural(wrong, 'word')}" if wrong else "in order"
        return f"placed by {quote(context)}, {order}" if reach else order

    def corpus_describe(self, score: RibesScore) -> str:
        if score.score is None:
            return "no reference words"
        return (
            f"pairs in order {score.kendall:.1%} · words placed {score.precision:.1%} · "
            f"BP {score.brevity_penalty:.2f} (means of lines)"
        )
