"""Word order by permutation trees (PET) and forests (PEF), after Stanojević and Sima'an (2014).

`OrderMetric` has what they share with the flat scores: the links, the best reference, and `combined`.
"""

import math
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.alignment.links import Link
from hypref.alignment.order import LinkedOrder, Move, link_batch, linker
from hypref.inference.queries import Query
from hypref.metrics.base import Metric, Score, Setup, Statistics, Tokenize
from hypref.metrics.wording import Wording, signed_change
from hypref.permutations.scores import DEFAULT_BETA, LEAST_BETA, Loss, tree_losses, tree_score
from hypref.permutations.tree import Node
from hypref.segment import Batch, Segment
from hypref.text.excerpts import quote
from hypref.text.rules import Token
from hypref.text.stems import Language
from hypref.validation import Layer, ModelName, OptionError, Share, choice, number


@dataclass(frozen=True, slots=True)
class OrderScore(Score):
    """Word order: `score` judges the linked words alone; `combined` also counts the missing ones."""

    combined: float | None

    def _figure(self) -> str:
        # The order score alone is near 1 for any system, so a log needs both.
        return Score._figure(self) + ("" if self.combined is None else f" (combined {self.combined:.4f})")


@dataclass(frozen=True, slots=True)
class CorpusOrderScore(OrderScore):
    """A corpus's word order: its lines' scores, weighted by the length of their references."""

    reordered: int  # segments in which something moved


@dataclass(frozen=True, slots=True)
class LineOrderScore(OrderScore):
    """One line's word order, with the permutation of its linked words."""

    permutation: tuple[int, ...]
    reference_length: int
    moved: int  # blocks


@dataclass(frozen=True, slots=True)
class _UnlinkedCorpus(CorpusOrderScore):
    """Stands for a corpus's score while the model that links words is `pending`, or if that has failed."""

    pending: bool = field(kw_only=True)


@dataclass(frozen=True, slots=True)
class _UnlinkedLine(LineOrderScore):
    """Stands for a line's score while the model that links words is `pending`, or if that has failed."""

    pending: bool = field(kw_only=True)


@dataclass(frozen=True)
class WordOrder:
    """The order of a hypothesis against `references[reference]`, the one that it scores best on.

    Position k of the permutation, and of the tree, is `links[k]`. Only PET and PEF have `tree` and `losses`.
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
    order: LinkedOrder


_LinkBy = Annotated[str, choice(["exact", "meaning"])]


class OrderMetric(Metric[Any, WordOrder]):
    """Scores the order of the linked words, as a `LineOrderScore` or a `CorpusOrderScore`."""

    headline_fields = ("score", "combined")
    judges_order = True
    shares_options_with = "coverage"
    width = 4  # with links by meaning, then also whether a line is pending and whether it has failed

    def __init__(
        self,
        setup: Setup,
        alpha: Share = 0.5,
        stem: Language = None,
        tokenize: Tokenize = "auto",
        link: _LinkBy = "exact",
        model: ModelName = None,
        layer: Layer = None,
    ) -> None:
        super().__init__(setup)
        self.rules = setup.rules_for(tokenize)
        self._alpha = alpha
        self._stem = stem
        self._linker = linker(stem)
        ignoring_case = replace(self.rules, lowercase=True)
        links = f"link:exact+stem[{stem}]" if stem else "link:exact"
        if link == "meaning":
            from hypref.metrics.linking import LinkModel

            if stem:
                raise OptionError(f"{self.name}.stem has no use where {self.name}.link is meaning; remove it")
            self._model = LinkModel(self.rules, model, layer)
            self._linker, links = self._model.orders, f"link:meaning|{self._model.signature}"
            self.runs_model, self.width = True, 6
            self.variant_of = None  # with other links it says something else
        self.signature = self._sign(ignoring_case, links, *self._choices(), f"alpha:{alpha!r}")

    def _choices(self) -> list[str]:
        return []

    @abstractmethod
    def _order_score(self, order: LinkedOrder) -> float:
        """The score, from 0 to 1, of an order in which something has moved."""

    def _tree(self, order: LinkedOrder) -> tuple[Node | None, tuple[Loss, ...]]:
        return None, ()

    def queries(self, segment: Segment) -> list[Query]:
        counted = segment.counted(self.rules) if self.runs_model else ()
        return [self._model.query(segment.hypothesis, segment.references[index]) for index in counted]

    def _best(self, segment: Segment) -> _Best:
        return self._best_of(segment.derive(self._linker, self.rules))

    def _best_of(self, orders: Sequence[LinkedOrder]) -> _Best:
        return max(map(self._judge, orders), key=itemgetter(0)) if len(orders) > 1 else self._judge(orders[0])

    def _judge(self, order: LinkedOrder) -> _Best:
        linked = len(order.links)
        if not linked:
            return _Best(0.0, 0.0, order)
        score = order.scores.get(self) if order.reordered else 1.0
        if score is None:
            score = order.scores[self] = self._order_score(order)
        overlap = 2 * linked / (order.hypothesis_length + order.reference_length)
        penalty = math.exp(1 - order.reference_length / linked)
        return _Best(self._alpha * overlap + (1 - self._alpha) * penalty * score, score, order)

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows = []
        for segment in segments:
            orders = segment.derive(self._linker, self.rules)
            weight = sum([order.reference_length for order in orders]) // len(orders)
            combined, score, order = self._best_of(orders)
            rows.append((weight, weight * score, weight * combined, order.reordered))
        if self.runs_model and segments:
            return np.hstack([rows, [self._model.lacks(each, self.queries(each)) for each in segments]])
        return np.array(rows, dtype=np.float64)

    def batch_statistics(self, batch: Batch) -> Statistics:
        if not (self._stem or self.runs_model):
            batch.derive(link_batch, self.rules)
        return self.statistics(batch.segments)

    def corpus_score(self, totals: Sequence[float]) -> CorpusOrderScore:
        weight, score, combined, reordered, *unanswered = totals
        if any(unanswered):
            return _UnlinkedCorpus(None, self.signature, None, 0, pending=unanswered[0] > 0)
        if not weight:
            return CorpusOrderScore(None, self.signature, None, 0)
        return CorpusOrderScore(score / weight, self.signature, combined / weight, int(reordered))

    def line_score(self, statistics: Sequence[float], segment: Segment) -> LineOrderScore:
        combined, score, order = self._best(segment)
        if self.runs_model and any(statistics[4:]):
            length = order.reference_length
            return _UnlinkedLine(None, self.signature, None, (), length, 0, pending=statistics[4] > 0)
        return LineOrderScore(
            score, self.signature, combined, order.permutation, order.reference_length, order.move_count
        )

    def best_order(self, segment: Segment) -> LinkedOrder:
        """The order against the reference that scores best; far cheaper than `explain`."""
        orders = segment.derive(self._linker, self.rules)
        return self._best_of(orders).order if len(orders) > 1 else orders[0]

    def moves(self, segment: Segment) -> tuple[Move, ...]:
        """The blocks that stand elsewhere in the best reference."""
        return self.best_order(segment).moves

    def explain(self, segment: Segment) -> WordOrder:
        order = self.best_order(segment)
        tokens = segment.placed_tokens(self.rules, order.reference)
        return WordOrder(order.reference, *tokens, tuple(order.links), *self._tree(order), order.moves)

    def figure(self, score: OrderScore) -> float | None:
        return score.combined

    def figures(self, totals: Statistics) -> NDArray[np.float64]:
        is_defined = (totals[:, 0] != 0) & ~totals[:, 4:].any(axis=1)
        return np.asarray(totals[:, 2] / np.where(is_defined, totals[:, 0], np.nan))

    def is_meaningful(self, score: LineOrderScore) -> bool:
        return len(score.permutation) > 1


_Beta = Annotated[float, number(f"from {LEAST_BETA:f} to 1", lambda value: LEAST_BETA <= value <= 1)]


class Pet(OrderMetric):
    name: ClassVar[Literal["pet", "pef"]] = "pet"
    label = "PET"

    def __init__(
        self,
        setup: Setup,
        beta: _Beta = DEFAULT_BETA,
        alpha: Share = 0.5,
        stem: Language = None,
        tokenize: Tokenize = "auto",
        link: _LinkBy = "exact",
        model: ModelName = None,
        layer: Layer = None,
    ) -> None:
        self._beta = beta
        super().__init__(setup, alpha, stem, tokenize, link, model, layer)

    def _choices(self) -> list[str]:
        return [f"beta:{self._beta!r}"]

    def _order_score(self, order: LinkedOrder) -> float:
        return tree_score(order.tree, self.name, self._beta)

    def _tree(self, order: LinkedOrder) -> tuple[Node | None, tuple[Loss, ...]]:
        return order.tree, tuple(tree_losses(order.tree, self.name, self._beta))


class Pef(Pet):
    name = "pef"
    label = "PEF"
    variant_of = "pet"


class OrderWording(Wording[OrderMetric, Any, WordOrder], of=OrderMetric):
    """The words for PET and PEF. Each flat score replaces `_describe_order` and `_describe_link`."""

    def _describe_order(self, score: LineOrderScore, detail: WordOrder) -> str:
        return f"order {_order_figure(score)}"

    def _describe_link(self, detail: WordOrder, place: int) -> str:
        """What the word of `detail.links[place]` does to the order."""
        index, _ = detail.links[place]
        moves = [move for move in detail.moves if index in move.hypothesis]
        if not moves:
            return "in order"
        start = min(moves, key=lambda move: len(move.hypothesis)).reference.start
        where = f"after {quote(detail.reference_tokens[start - 1].text)}" if start else "first"
        return f"moved, {where} in the reference"

    def brief(self, score: LineOrderScore) -> str:
        return self._labelled(score, _order_figure(score))

    def basis(self, score: LineOrderScore) -> str:
        if score.score is None:
            return ""
        moved = f", {score.moved} moved" if score.moved else ""
        return f", {len(score.permutation)}/{score.reference_length} linked{moved}"

    def describe(self, score: LineOrderScore, detail: WordOrder) -> str:
        if isinstance(score, _UnlinkedLine):
            return _why_unlinked(score)
        order = "no order to judge" if len(score.permutation) < 2 else self._describe_order(score, detail)
        return f"{order}, combined {score.combined:.2f}"

    def describe_token(self, detail: WordOrder, index: int) -> str:
        place = next((place for place, (i, _) in enumerate(detail.links) if i == index), None)
        if place is None:
            return "not linked"
        partner = detail.reference_tokens[detail.links[place][1]].text
        differs = partner.lower() != detail.hypothesis_tokens[index].text.lower()
        how = "meaning" if self.metric.runs_model else "stem"
        return f"linked by {how} to {quote(partner)}, " * differs + self._describe_link(detail, place)

    def corpus_brief(self, score: OrderScore) -> str:
        # The order score alone is near 1 for any system, gibberish included.
        figure = "–" if score.combined is None else f"{score.combined:.{self.digits}f} combined"
        return self._labelled(score, figure)

    def corpus_describe(self, score: CorpusOrderScore) -> str:
        if isinstance(score, _UnlinkedCorpus):
            return _why_unlinked(score)
        if score.score is None:
            return "no reference words"
        figure = f"{score.score:.3f}"
        figure = ">0.999" if score.reordered and figure == "1.000" else figure
        return f"order of the linked words alone {figure}"

    @property
    def figure_label(self) -> str:
        return f"{self.metric.label} combined"

    def line_change(self, before: LineOrderScore, now: LineOrderScore) -> str:
        has_order = min(len(before.permutation), len(now.permutation)) > 1
        return signed_change(before.score, now.score, self.scale, [2]) if has_order else ""


def _why_unlinked(score: _UnlinkedLine | _UnlinkedCorpus) -> str:
    return "pending: the model has yet to link the words" if score.pending else "the model could not run"


def _order_figure(score: LineOrderScore) -> str:
    if len(score.permutation) < 2:
        return "–"
    figure = f"{score.score:.2f}"
    return ">0.99" if score.moved and figure == "1.00" else figure
