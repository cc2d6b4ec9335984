"""The encoder that links words by meaning, as `coverage`, LRscore and the word-order scores all ask it."""

import json
import re
from collections.abc import Iterable, Sequence

from hypref.alignment.meaning import MeaningLinks, link_by_meaning
from hypref.alignment.order import LinkedOrder
from hypref.inference.queries import Query, Task
from hypref.metrics.model_metric import short_name
from hypref.segment import Segment
from hypref.text.rewrites import INLINE_TAG
from hypref.text.rules import Token, TokenRules
from hypref.text.words import WordPolicy

DEFAULT_MODEL = "sentence-transformers/LaBSE"
SMALL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The layers that align best. The `scale` gives the small model's cosines the default's medians.
_SETTINGS: dict[str, dict[str, float]] = {
    DEFAULT_MODEL: {"layer": 8, "pooler": True},
    SMALL_MODEL: {"layer": 9, "scale": 0.7},
}


class LinkModel:
    """One encoder at one layer: the query for two texts, and the links that its answer gives."""

    def __init__(self, rules: TokenRules, model: str | None, layer: int | None) -> None:
        self.name = model or DEFAULT_MODEL
        known = next((each for each in _SETTINGS if short_name(each) == short_name(self.name)), "")
        settings = _SETTINGS.get(known, {}) | ({} if layer is None else {"layer": layer})
        # Which of the two measured models this is, if it is run as it was measured.
        self.measured_as = known if settings == _SETTINGS.get(known) else None
        self.signature = f"model:{self.name}|layer:{settings.get('layer', 'auto')}"
        self._settings = tuple(settings.items())
        self._inline_tags = rules.inline_tags

    def query(self, translation: str, other: str) -> Query:
        """The query for two texts' links."""
        return self._query("neighbours.Neighbours", translation, other)

    def query_with_trials(self, translation: str, source: str, rivals: Iterable[str]) -> Query:
        """The query that also tries their gaps and other sources, which takes over half as long again."""
        return self._query("trials.Trials", translation, source, *rivals)

    def _query(self, runner: str, *texts: str) -> Query:
        readable = (self.readable(text).rstrip() for text in texts)
        return Query(Task(runner, self.name, self._settings), tuple(readable))

    def readable(self, text: str) -> str:
        """A text as the model reads it: with spaces in place of inline tags, so that offsets still hold."""
        return re.sub(INLINE_TAG, lambda tag: " " * len(tag[0]), text) if self._inline_tags else text

    def links(
        self, segment: Segment, query: Query, ours: Sequence[Token], theirs: Sequence[Token]
    ) -> MeaningLinks | None:
        """The links between these tokens of a query's two texts. None while it is pending, or has failed."""
        answer = json.loads(segment.answers.get(query) or "{}")
        if "texts" not in answer:
            return None
        return link_by_meaning(answer, [token[1:] for token in ours], [token[1:] for token in theirs])

    @staticmethod
    def lacks(segment: Segment, queries: Iterable[Query]) -> tuple[bool, bool]:
        """Whether any of these queries is pending, and whether the model has failed on any."""
        answers = [segment.answers.get(query) for query in queries]
        return None in answers, any(answer and "failure" in json.loads(answer) for answer in answers)

    def orders(self, segment: Segment, rules: TokenRules) -> list[LinkedOrder]:
        """A hypothesis's order against each reference that counts; without links until the answer is in."""
        orders = []
        for index in segment.counted(rules):
            ours, theirs = segment.placed_tokens(rules, index)
            query = self.query(segment.hypothesis, segment.references[index])
            found, words = self.links(segment, query, ours, theirs), [token.text for token in ours]
            links = found.one_to_one() if found else []
            orders.append(LinkedOrder(index, len(ours), len(theirs), links, words.copy))
        return orders


def placed_words(policy: WordPolicy, text: str) -> tuple[Token, ...]:
    """A text's words as they are written, with their offsets."""
    return tuple(Token(text[start:end], start, end) for start, end in policy.spans(text))
