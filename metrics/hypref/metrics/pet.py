"""Word order by permutation trees (PET) and forests (PEF), after Stanojević and Sima'an (2014)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal, NamedTuple

import numpy as np

from hypref.metrics.base import Metric, Score, Setup, Statistics, parse_tokenize, signed_change
from hypref.permutations.scores import DEFAULT_BETA, LEAST_BETA, Loss, tree_losses, tree_score
from hypref.permutations.tree import Node
from hypref.segment import Segment
from hypref.text.excerpts import quote
from hypref.text.rules import Token, token_at
from hypref.validation import number
from hypref.words.links import Link
from hypref.words.order import LinkedOrder, Move, linked_orders


@dataclass(frozen=True, slots=True)
class OrderScore(Score):
    """`score` judges the order of the linked words alone; `combined` also counts the missing words."""

    combined: float | None


@dataclass(frozen=True, slots=True)
class CorpusOrderScore(OrderScore):
    reordered: int  # segments in which something moved


@dataclass(frozen=True, slots=True)
class LineOrderScore(OrderScore):
    permutation: tuple[int, ...]
    reference_length: int
    moved: int  # blocks


@dataclass(frozen=True)
class WordOrder:
    """The order of a hypothesis against `references[reference]`, the one that it scores best on.

    Position k of the permutation, and of the tree, is `links[k]`.
    """

    reference: int
    hypothesis_tokens: tuple[Token, ...]
    reference_tokens: tuple[Token, ...]
    links: tuple[Link, ...]
    tree: Node | None
    losses: tuple[Loss, ...]
    moves: tuple[Move, ...]


class _Best(NamedTuple):
    combined: float
    score: float
    reference: int
    order: LinkedOrder


class Pet(Metric[LineOrderScore, CorpusOrderScore, WordOrder]):
    name: ClassVar[Literal["pet", "pef"]] = "pet"
    label = "PET"
    options = {
        "beta": number(f"from {LEAST_BETA:f} to 1", lambda value: LEAST_BETA <= value <= 1),
        "alpha": number("from 0 to 1", lambda value: 0 <= value <= 1),
        "tokenize": parse_tokenize,
    }
    digits = 3
    width = 4

    def __init__(
        self, setup: Setup, beta: float = DEFAULT_BETA, alpha: float = 0.5, tokenize: str = "auto"
    ) -> None:
        self.rules = setup.rules_for(tokenize)
        self._beta = beta
        self._alpha = alpha
        ignoring_case = replace(self.rules, lowercase=True)
        self._signature = self._sign(setup, ignoring_case, "link:exact", f"beta:{beta!r}", f"alpha:{alpha!r}")

    def _best(self, segment: Segment) -> _Best:
        orders = segment.derive(linked_orders, self.rules)
        counted = segment.counted(self.rules)
        judged = [self._judge(order, index) for order, index in zip(orders, counted, strict=True)]
        return max(judged, key=lambda candidate: candidate.combined)

    def _judge(self, order: LinkedOrder, reference: int) -> _Best:
        linked = len(order.links)
        if not linked:
            return _Best(0.0, 0.0, reference, order)
        score = tree_score(order.tree, self.name, self._beta)
        overlap = 2 * linked / (len(order.hypothesis) + order.reference_length)
        penalty = math.exp(1 - order.reference_length / linked)
        return _Best(self._alpha * overlap + (1 - self._alpha) * penalty * score, score, reference, order)

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows = []
        for segment in segments:
            _, references = segment.tokens(self.rules)
            weight = sum(map(len, references)) // len(references)
            best = self._best(segment)
            reordered = list(best.order.permutation) != sorted(best.order.permutation)
            rows.append((weight, weight * best.score, weight * best.combined, reordered))
        return np.array(rows, dtype=np.float64)

    def corpus_score(self, totals: Sequence[float]) -> CorpusOrderScore:
        weight, score, combined, reordered = totals
        if not weight:
            return CorpusOrderScore(None, self._signature, None, 0)
        return CorpusOrderScore(score / weight, self._signature, combined / weight, int(reordered))

    def line_score(self, statistics: Sequence[float], segment: Segment) -> LineOrderScore:
        combined, score, _, order = self._best(segment)
        return LineOrderScore(
            score, self._signature, combined, order.permutation, order.reference_length, len(order.moves)
        )

    def explain(self, segment: Segment) -> WordOrder:
        _, _, reference, order = self._best(segment)
        losses = tuple(tree_losses(order.tree, self.name, self._beta))
        tokens = segment.placed_tokens(self.rules, reference)
        return WordOrder(reference, *tokens, tuple(order.links), order.tree, losses, order.moves)

    def brief(self, score: LineOrderScore) -> str:
        return f"{self.label} {_figure(score)}"

    def basis(self, score: LineOrderScore) -> str:
        moved = f", {score.moved} moved" if score.moved else ""
        return f", {len(score.permutation)}/{score.reference_length} linked{moved}"

    def describe(self, score: LineOrderScore, detail: WordOrder) -> str:
        order = "no order to judge" if len(score.permutation) < 2 else f"order {_figure(score)}"
        return f"{order}, combined {score.combined:.2f}"

    def describe_word(self, detail: WordOrder, offset: int) -> str | None:
        index = token_at(detail.hypothesis_tokens, offset)
        if index is None:
            return None
        if all(i != index for i, _ in detail.links):
            return "not linked"
        moves = [move for move in detail.moves if index in move.hypothesis]
        if not moves:
            return "in order"
        move = min(moves, key=lambda move: len(move.hypothesis))
        if not move.reference.start:
            return "moved, first in the reference"
        return (
            f"moved, after {quote(detail.reference_tokens[move.reference.start - 1].text)} in the reference"
        )

    def corpus_brief(self, score: OrderScore) -> str:
        # The order score alone is near 1 for any system, gibberish included.
        return f"{self.label} –" if score.combined is None else f"{self.label} {score.combined:.3f} combined"

    def corpus_describe(self, score: CorpusOrderScore) -> str:
        if score.score is None:
            return "no reference words"
        figure = f"{score.score:.3f}"
        return (
            f"order of the linked words alone {'>0.999' if score.reordered and figure == '1.000' else figure}"
        )

    def figure(self, score: OrderScore) -> float | None:
        return score.combined

    @property
    def figure_label(self) -> str:
        return f"{self.label} combined"

    def line_change(self, before: LineOrderScore, now: LineOrderScore) -> str:
        has_order = min(len(before.permutation), len(now.permutation)) > 1
        return signed_change(before.score, now.score, self.scale, [2]) if has_order else ""


class Pef(Pet):
    name = "pef"
    label = "PEF"
    variant_of = "pet"


def _figure(score: LineOrderScore) -> str:
    if len(score.permutation) < 2:
        return "–"
    figure = f"{score.score:.2f}"
    return ">0.99" if score.moved and figure == "1.00" else figure
