"""SPURTS (Feinglass and Yang 2021): how distinctive a caption's wording is, from the text alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from hypref.inference.queries import Answer, Query, Task
from hypref.metrics.base import Setup
from hypref.metrics.model_metric import ModelMetric, ModelScore, ModelWording, language_notices
from hypref.segment import Segment
from hypref.text.excerpts import plural, quote
from hypref.text.pieces import spans_of, whole_words
from hypref.text.rules import Token
from hypref.validation import text

_MODEL = "distilbert/distilroberta-base"


@dataclass(frozen=True)
class StyleWords:
    """The words that SPURTS's model `read`, and the stop words that were `hidden` from it."""

    read: tuple[Token, ...] = ()
    hidden: tuple[Token, ...] = ()
    cut: int = 0  # tokens past the model's limit


class Spurts(ModelMetric[ModelScore, StyleWords]):
    """SPURTS. Its values: the score, and whether the line was cut."""

    name = "spurts"
    label = "SPURTS"
    needs_reference = False
    value_count = 2

    def __init__(self, setup: Setup, model: Annotated[str, text] = _MODEL) -> None:
        super().__init__(setup, f"model:{model}")
        self.model = model
        self._task = Task("spurts.Style", model)

    def queries(self, segment: Segment) -> Sequence[Query]:
        line = self.bare(segment).hypothesis.rstrip()  # the authors keep a leading space
        return [Query(self._task, (line,))] if line else ()

    def values(self, segment: Segment, answers: Sequence[Answer]) -> Sequence[float]:
        return (answers[0]["score"], answers[0]["cut"] > 0) if answers else (0, 0)

    def detail(self, segment: Segment, answers: Sequence[Answer]) -> StyleWords:
        if not answers:
            return StyleWords()
        read, hidden = (self._words(segment.hypothesis, answers[0][key]) for key in ("read", "hidden"))
        seen = set(read)  # a word with a hidden piece, such as `dog's`, is still read
        return StyleWords(read, tuple(word for word in hidden if word not in seen), answers[0]["cut"])

    def notices(self) -> list[str]:
        if self.setup.language in ("en", ""):
            return []
        advice = "SPURTS is defined for English only."
        fallback = "SPURTS hides English stop words, and this text does not seem to be English."
        return language_notices(self.label, self.model, self.setup.language, advice) or [fallback]

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        cut = round(self.value_sums(totals)[1])
        notice = f"SPURTS reads only the start of {plural(cut, 'segment')}, too long for its model."
        return [notice] if cut else []

    def _words(self, line: str, flat: Sequence[int]) -> tuple[Token, ...]:
        spans = spans_of(flat, line, self.rules.markup, stripped=False)
        return tuple(Token(line[start:end], start, end) for start, end, _ in whole_words(line, spans))


class SpurtsWording(ModelWording[Spurts, ModelScore, StyleWords], of=Spurts):
    def describe_line(self, score: ModelScore, detail: StyleWords) -> str:
        parts = [f"too long: the last {plural(detail.cut, 'token')} went unread"] * bool(detail.cut)
        words = " ".join(word.text for word in detail.read)
        parts.append(f"style alone, from {quote(words, 60)}" if words else "no content words to judge")
        if detail.hidden:
            parts.append(f"{plural(len(detail.hidden), 'stop word')} hidden")
        return " · ".join(parts)

    def describe_place(self, detail: StyleWords, offset: int) -> str | None:
        hidden = any(word.start <= offset < word.end for word in detail.hidden)
        return "hidden as a stop word" if hidden else None
