"""One hypothesis with its references: the unit that metrics work on."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any, TypeVar

from hypref.inference.queries import Query
from hypref.text.rules import Token, TokenRules

T = TypeVar("T")


class Segment:
    """Remembers what is derived from its texts, so that metrics share tokens and links."""

    __slots__ = ("_derived", "answers", "attached", "hypothesis", "peers", "present", "references")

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
        # A blank among several references is padding. Only if all are blank is the reference empty.
        self.present = [index for index, text in enumerate(references) if text.strip()] or [0]
        self._derived: dict[Hashable, Any] = {}

    def derive(self, compute: "Callable[[Segment, TokenRules], T]", rules: TokenRules) -> T:
        key = (compute, rules)
        if key not in self._derived:
            self._derived[key] = compute(self, rules)
        result: T = self._derived[key]
        return result

    def tokens(self, rules: TokenRules) -> tuple[list[str], list[list[str]]]:
        """The tokens of the hypothesis and of each reference in `counted`."""
        return self.derive(_tokenize, rules)[:2]

    def counted(self, rules: TokenRules) -> list[int]:
        """`present`, without the references of which these rules leave nothing."""
        return self.derive(_tokenize, rules)[2]

    def placed_tokens(self, rules: TokenRules, reference: int) -> tuple[tuple[Token, ...], tuple[Token, ...]]:
        return rules.placed_tokens(self.hypothesis), rules.placed_tokens(self.references[reference])


def _tokenize(segment: Segment, rules: TokenRules) -> tuple[list[str], list[list[str]], list[int]]:
    tokens = {index: rules.tokens(segment.references[index]) for index in segment.present}
    counted = [index for index in tokens if tokens[index]] or segment.present[:1]
    return rules.tokens(segment.hypothesis), [tokens[index] for index in counted], counted
