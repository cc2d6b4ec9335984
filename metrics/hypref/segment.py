"""What metrics work on: one hypothesis with its references, or a batch of them for the kernels."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, TypeVar

from hypref.inference.queries import Query
from hypref.text.rules import Token, TokenRules
from hypref.text.token_ids import TokenIds, encode_tokens

T = TypeVar("T")
_UNKNOWN: Any = object()


Columns = Sequence[Sequence[str]]  # the hypotheses, then each reference
Nearby = tuple[tuple[int, str], ...]  # other segments' sources, each after how many segments further on it is


class Segment:
    """A hypothesis with its references. It remembers what is derived from them, for metrics to share."""

    __slots__ = (
        "_derived",
        "answers",
        "attached",
        "hypothesis",
        "nearby",
        "peers",
        "references",
        "size",
        "source",
    )

    def __init__(
        self,
        hypothesis: str,
        references: Sequence[str],
        attached: Mapping[str, str] | None = None,
        peers: Sequence[str] = (),
        answers: Mapping[Query, str | None] | None = None,
        source: str | None = None,
        nearby: Nearby = (),
    ) -> None:
        self.attached = attached or {}  # see `Metric.attachments`
        self.peers = peers  # other systems' outputs; a blank one has none for this segment
        self.answers = {} if answers is None else answers  # see `Metric.queries`
        self.hypothesis = hypothesis
        self.references = tuple(references)
        self.source = source
        self.nearby = nearby
        self.size = len(hypothesis) + len("".join(references))  # in characters
        self._derived: dict[Hashable, Any] = {}

    @property
    def present(self) -> list[int]:
        """The indexes of the references that are not blank padding. If all are blank, the first."""
        return [index for index, text in enumerate(self.references) if text.strip()] or [0]

    def derive(self, compute: "Callable[[Segment, TokenRules], T]", rules: TokenRules) -> T:
        """`compute(self, rules)`, worked out only once."""
        key = (compute, rules)
        result: T = self._derived.get(key, _UNKNOWN)
        if result is _UNKNOWN:
            result = self._derived[key] = compute(self, rules)
        return result

    def remember(self, compute: "Callable[[Segment, TokenRules], T]", rules: TokenRules, result: T) -> None:
        """Keeps a result that a batch kernel has found, so that `derive` need not find it again."""
        self._derived[compute, rules] = result

    def tokens(self, rules: TokenRules) -> tuple[list[str], list[list[str]]]:
        """The tokens of the hypothesis and of each reference in `counted`."""
        return self.derive(_tokenize, rules)[:2]

    def counted(self, rules: TokenRules) -> list[int]:
        """The indexes of the references that count: those `present` of which these rules leave a token."""
        return self.derive(_tokenize, rules)[2]

    def placed_tokens(self, rules: TokenRules, reference: int) -> tuple[tuple[Token, ...], tuple[Token, ...]]:
        return rules.placed_tokens(self.hypothesis), _placed_reference(rules, self.references[reference])


@lru_cache(maxsize=4)  # it stays the same from key to key, and from system to system
def _placed_reference(rules: TokenRules, text: str) -> tuple[Token, ...]:
    return rules.placed_tokens(text)


def _tokenize(segment: Segment, rules: TokenRules) -> tuple[list[str], list[list[str]], list[int]]:
    present = segment.present
    tokens = {index: rules.tokens(segment.references[index]) for index in present}
    counted = [index for index in tokens if tokens[index]] or present[:1]
    return rules.tokens(segment.hypothesis), [tokens[index] for index in counted], counted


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

    def encoded_without_case(self, rules: TokenRules) -> tuple[Columns, list[str]]:
        """The `encoded` columns with case ignored, and the token in lower case for each code point."""
        texts, tokens = self.derive(_encode, rules).without_case()
        return self._as_columns(texts), tokens

    def _as_columns(self, texts: list[str]) -> Columns:
        return [texts[index * len(self) : (index + 1) * len(self)] for index in range(len(self.columns))]


def _encode(batch: Batch, rules: TokenRules) -> TokenIds:
    return encode_tokens(list(chain.from_iterable(batch.columns)), rules)


def by_segment(columns: Iterable[Sequence[str]]) -> list[str]:
    """The texts of these columns in one list: each hypothesis, followed by its references."""
    return list(chain.from_iterable(zip(*columns, strict=True)))


def by_pair(columns: Columns) -> list[str]:
    """The texts of these columns in one list: each reference, preceded by its hypothesis."""
    return by_segment(side for references in columns[1:] for side in (columns[0], references))
