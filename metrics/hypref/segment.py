"""One hypothesis with its references: the unit that metrics work on."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar

from hypref.inference.queries import Query
from hypref.text.rules import Token, TokenRules

T = TypeVar("T")


class Segment:
    """A hypothesis with its references. It remembers what is derived from them, for metrics to share."""

    __slots__ = ("_derived", "answers", "attached", "hypothesis", "peers", "references")

    def __init__(
        self,
        hypothesis: str,
        references: Sequence[str],
        attached: Mapping[str, str] | None = None,
        peers: Sequence[str] = (),
        answers: Mapping[Query, str | None] | None = None,
    ) -> None:
        self.attached = attached or {}  # see `Metric.attachments`
        self.peers = peers  # other systems' outputs; a blank one has none for this segment
        self.answers = {} if answers is None else answers  # see `Metric.queries`
        self.hypothesis = hypothesis
        self.references = tuple(references)
        self._derived: dict[Hashable, Any] = {}

    @property
    def size(self) -> int:
        """The characters of the hypothesis and its references."""
        return len(self.hypothesis) + sum(map(len, self.references))

    @property
    def present(self) -> list[int]:
        """The indexes of the references that are not blank padding. If all are blank, the first."""
        return [index for index, text in enumerate(self.references) if text.strip()] or [0]

    def derive(self, compute: "Callable[[Segment, TokenRules], T]", rules: TokenRules) -> T:
        """`compute(self, rules)`, worked out only once."""
        key = (compute, rules)
        if key not in self._derived:
            self._derived[key] = compute(self, rules)
        result: T = self._derived[key]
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
        return rules.placed_tokens(self.hypothesis), rules.placed_tokens(self.references[reference])


def _tokenize(segment: Segment, rules: TokenRules) -> tuple[list[str], list[list[str]], list[int]]:
    present = segment.present
    tokens = {index: rules.tokens(segment.references[index]) for index in present}
    counted = [index for index in tokens if tokens[index]] or present[:1]
    return rules.tokens(segment.hypothesis), [tokens[index] for index in counted], counted
