"""Word order by permutation trees (PET) and forests (PEF), after Stanojević and Sima'an (2014)."""

from typing import Any, ClassVar, Literal

from hypref.alignment.order import LinkedOrder
from hypref.metrics.base import Setup
from hypref.metrics.order import OrderMetric
from hypref.permutations.scores import DEFAULT_BETA, LEAST_BETA, Loss, tree_losses, tree_score
from hypref.permutations.tree import Node
from hypref.validation import number


class Pet(OrderMetric):
    name: ClassVar[Literal["pet", "pef"]] = "pet"
    label = "PET"
    options = {
        "beta": number(f"from {LEAST_BETA:f} to 1", lambda value: LEAST_BETA <= value <= 1),
        **OrderMetric.options,
    }

    def __init__(self, setup: Setup, beta: float = DEFAULT_BETA, **options: Any) -> None:
        self._beta = beta
        super().__init__(setup, **options)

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
