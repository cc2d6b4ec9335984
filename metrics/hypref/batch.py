"""Many segments as columns of texts, for the kernels that score a whole corpus."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

from hypref.segment import Segment
from hypref.text.rules import TokenRules
from hypref.text.spelling import Spelling, spell

T = TypeVar("T")

Columns = Sequence[Sequence[str]]  # the hypotheses, then each reference


class Batch:
    """Like a `Segment`, it remembers what is derived from its texts."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.references = len(columns) - 1  # of each segment
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.columns[0])

    @cached_property
    def segments(self) -> list[Segment]:
        return [Segment(texts[0], texts[1:]) for texts in zip(*self.columns, strict=True)]

    def part(self, indexes: Sequence[int]) -> "Batch":
        return Batch([[column[index] for index in indexes] for column in self.columns])

    def derive(self, compute: "Callable[[Batch, TokenRules], T]", rules: TokenRules) -> T:
        key = (compute, rules)
        if key not in self._derived:
            self._derived[key] = compute(self, rules)
        result: T = self._derived[key]
        return result

    def spelt(self, rules: TokenRules) -> Columns:
        """With one character for each token."""
        return self._as_columns(self.derive(_spell, rules).texts)

    def spelt_without_case(self, rules: TokenRules) -> Columns:
        return self._as_columns(self.derive(_spell, rules).without_case())

    def _as_columns(self, texts: list[str]) -> Columns:
        return [texts[index * len(self) : (index + 1) * len(self)] for index in range(len(self.columns))]


def _spell(batch: Batch, rules: TokenRules) -> Spelling:
    return spell(list(chain.from_iterable(batch.columns)), rules)


def by_segment(columns: Iterable[Sequence[str]]) -> list[str]:
    """Each hypothesis, followed by its references."""
    return list(chain.from_iterable(zip(*columns, strict=True)))


def by_pair(columns: Columns) -> list[str]:
    """Each reference, preceded by its hypothesis."""
    return by_segment(side for references in columns[1:] for side in (columns[0], references))
