"""Many segments as columns of texts, for the kernels that score a whole corpus."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import chain
from typing import Any, TypeVar

from hypref.segment import Segment
from hypref.text.rules import TokenRules
from hypref.text.spelling import Spelling, spell

T = TypeVar("T")

Columns = Sequence[Sequence[str]]  # the hypotheses, then each reference


class Batch:
    """Segments with equally many references. Like a `Segment`, it remembers what is derived from them."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self.references = len(segments[0].references)  # of each segment
        self.columns: Columns = [
            [segment.hypothesis for segment in segments],
            *zip(*[segment.references for segment in segments], strict=True),
        ]
        self._derived: dict[Hashable, Any] = {}

    def __len__(self) -> int:
        return len(self.segments)

    def derive(self, compute: "Callable[[Batch, TokenRules], T]", rules: TokenRules) -> T:
        key = (compute, rules)
        if key not in self._derived:
            self._derived[key] = compute(self, rules)
        result: T = self._derived[key]
        return result

    def encoded(self, rules: TokenRules) -> Columns:
        """The columns with one character for each token, the same for equal tokens throughout."""
        return self._as_columns(self.derive(_encode, rules).texts)

    def encoded_without_case(self, rules: TokenRules) -> Columns:
        return self._as_columns(self.derive(_encode, rules).without_case())

    def _as_columns(self, texts: list[str]) -> Columns:
        return [texts[index * len(self) : (index + 1) * len(self)] for index in range(len(self.columns))]


def _encode(batch: Batch, rules: TokenRules) -> Spelling:
    return spell(list(chain.from_iterable(batch.columns)), rules)


def by_segment(columns: Iterable[Sequence[str]]) -> list[str]:
    """Each hypothesis, followed by its references."""
    return list(chain.from_iterable(zip(*columns, strict=True)))


def by_pair(columns: Columns) -> list[str]:
    """Each reference, preceded by its hypothesis."""
    return by_segment(side for references in columns[1:] for side in (columns[0], references))
