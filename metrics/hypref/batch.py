"""Many segments as columns of texts, for the kernels that score a whole corpus."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from hypref.segment import Segment
from hypref.text.rules import TokenRules
from hypref.text.spelling import Speller

T = TypeVar("T")

Columns = Sequence[Sequence[str]]  # the hypotheses, then each reference


class Batch:
    """Like a `Segment`, it remembers what is derived from its texts. `spellers` outlive it."""

    def __init__(self, columns: Columns, spellers: dict[TokenRules, Speller]) -> None:
        self.columns = columns
        self.references = len(columns) - 1  # of each segment
        self._spellers = spellers
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.columns[0])

    @cached_property
    def segments(self) -> list[Segment]:
        return [Segment(texts[0], texts[1:]) for texts in zip(*self.columns, strict=True)]

    def part(self, indexes: Sequence[int]) -> "Batch":
        return Batch([[column[index] for index in indexes] for column in self.columns], self._spellers)

    def derive(self, compute: "Callable[[Batch, TokenRules], T]", rules: TokenRules) -> T:
        key = (compute, rules)
        if key not in self._derived:
            self._derived[key] = compute(self, rules)
        result: T = self._derived[key]
        return result

    def spelt(self, rules: TokenRules) -> Columns:
        """With one character for each token."""
        return self.derive(Batch._spell, rules)

    def spelt_without_case(self, rules: TokenRules) -> Columns:
        return [self._spellers[rules].lower(column) for column in self.spelt(rules)]

    def _spell(self, rules: TokenRules) -> Columns:
        if rules not in self._spellers:
            self._spellers[rules] = Speller(rules)
        self._spellers[rules].make_room()
        return [self._spellers[rules].spell(column) for column in self.columns]


def by_segment(columns: Iterable[Sequence[str]]) -> list[str]:
    """Each hypothesis, followed by its references."""
    return list(chain.from_iterable(zip(*columns, strict=True)))


def by_pair(columns: Columns) -> list[str]:
    """Each reference, preceded by its hypothesis."""
    return by_segment(side for references in columns[1:] for side in (columns[0], references))
