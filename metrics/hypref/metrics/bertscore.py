"""BERTScore (Zhang et al. 2020): each token is matched with the most similar one, as an encoder sees them."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Annotated, NamedTuple

from hypref.inference.queries import Answer, Query, Task
from hypref.metrics.base import Setup
from hypref.metrics.model_metric import (
    ModelMetric,
    ModelScore,
    ModelWording,
    language_notices,
    short_name,
)
from hypref.segment import Segment
from hypref.text.excerpts import plural, quote
from hypref.text.pieces import Word, spans_of, whole_words
from hypref.validation import Layer, ModelName, OptionError, list_of, number

_Baseline = tuple[float, float, float]

MULTILINGUAL_MODEL = "google-bert/bert-base-multilingual-cased"
_PUBLISHED = json.loads((files("hypref") / "data" / "bertscore.json").read_text(encoding="utf-8"))
_LAYERS = {model: int(layer) for layer, models in _PUBLISHED["models_by_layer"].items() for model in models}
_WORDS_SHOWN = 2
_TOKENIZED_AT_ONCE = 2048
_NO_BASELINE = (0.0, 0.0, 0.0)


@dataclass(frozen=True, slots=True)
class BertScore(ModelScore):
    """BERTScore's F. `truncated` counts the segments of which the model could read only the start."""

    precision: float | None
    recall: float | None
    truncated: int


class MatchedWord(NamedTuple):
    """A word and its `similarity` to the other side: the mean over its tokens, on the score's scale.

    `match` is the word of the other side that they are most like; None if that is the sentence's boundary.
    """

    text: str
    start: int
    end: int
    similarity: float
    match: str | None


@dataclass(frozen=True)
class WordMatches:
    """BERTScore's matches with `references[reference]`, the best. A `cut` counts unread tokens."""

    reference: int = 0
    hypothesis_words: tuple[MatchedWord, ...] = ()
    reference_words: tuple[MatchedWord, ...] = ()
    hypothesis_cut: int = 0
    reference_cut: int = 0  # of the longest reference


class _Figures(NamedTuple):
    precision: float
    recall: float
    f: float


def known_layer(model: str) -> int | None:
    return _LAYERS.get(short_name(model))


def _known_baseline(model: str, layer: int | None, language: str) -> _Baseline | None:
    figures = _PUBLISHED["baselines"].get(short_name(model), {}).get(language)
    return tuple(figures) if figures and layer == known_layer(model) else None


def _may_take_leading_space(model: str) -> bool:
    """Whether a leading space can matter: for RoBERTa, GPT-2, and any unknown name."""
    name = short_name(model)
    return name not in _LAYERS or ("roberta" in name and not name.startswith("xlm"))


def _parse_language(name: str, value: object) -> str:
    written = value.lower() if isinstance(value, str) else ""
    if code := re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", _PUBLISHED["language_codes"].get(written, written)):
        return code[1]
    raise OptionError(f'{name} must be a language code such as "de", not {value!r}')


def _parse_baseline(name: str, value: object) -> _Baseline:
    figures = list_of(number("a list of numbers below 1", lambda figure: -math.inf < figure < 1))(name, value)
    if len(figures) != 3:
        raise OptionError(f"{name} must be three numbers, for precision, recall and F, not {value!r}")
    return figures[0], figures[1], figures[2]


class BertScoreMetric(ModelMetric[BertScore, WordMatches]):
    """BERTScore. Its values: precision, recall and F before rescaling, and whether a text was cut."""

    name = "bertscore"
    label = "BERTScore"
    headline_fields = ("score", "precision", "recall")
    value_count = 4
    left_out_because = "idf gives no weight to words that all references have, and there are no others"

    def __init__(
        self,
        setup: Setup,
        model: ModelName = None,
        layer: Layer = None,
        idf: bool = False,
        rescale: bool | None = None,
        baseline: Annotated[_Baseline | None, _parse_baseline] = None,
        language: Annotated[str | None, _parse_language] = None,
        leading_space: bool = True,
    ) -> None:
        self._language = language or setup.language
        self.model = model or _PUBLISHED["models"].get(self._language or "en", MULTILINGUAL_MODEL)
        self._layer = known_layer(self.model) if layer is None else layer
        self._wants_rescaling = baseline is not None if rescale is None else rescale
        known = _known_baseline(self.model, self._layer, self._language)
        self.baseline = (baseline or known) if self._wants_rescaling else None
        rescaling = ",".join(map(repr, baseline)) if baseline else self._language
        super().__init__(
            setup,
            f"model:{self.model}",
            f"layer:{'3/4' if self._layer is None else self._layer}",
            f"idf:{'yes' if idf else 'no'}",
            f"rescale:{rescaling if self.baseline else 'no'}",
            *[f"space:{'yes' if leading_space else 'no'}"] * _may_take_leading_space(self.model),
        )
        spacing = (("leading_space", leading_space),)
        depth = () if self._layer is None else (("layer", self._layer),)
        self._matching = Task("bertscore.Matches", self.model, spacing + depth)
        self._tokenizing = Task("bertscore.Tokens", self.model, spacing, _TOKENIZED_AT_ONCE)
        self.needs_corpus = idf
        self._references = 0
        self._having: Counter[int] = Counter()  # how many references have each token
        self._unknown: Counter[str | None] = Counter()  # answers that are pending (None) or are failures

    def _token_queries(self, segment: Segment) -> list[Query]:
        segment = self.bare(segment)
        references = (segment.references[index].strip() for index in segment.present)
        return [Query(self._tokenizing, (reference,)) for reference in references]

    def _match_queries(self, segment: Segment) -> list[Query]:
        segment = self.bare(segment)
        texts = (segment.hypothesis.strip(), *(segment.references[at].strip() for at in segment.present))
        return [Query(self._matching, texts)] if all(texts) else []

    def queries(self, segment: Segment) -> Sequence[Query]:
        return (self._token_queries(segment) if self.needs_corpus else []) + self._match_queries(segment)

    def corpus_entry(self, segment: Segment) -> tuple[str | None, ...]:
        return tuple(map(segment.answers.get, self._token_queries(segment)))

    def update_corpus(self, entry: Sequence[str | None], sign: int) -> None:
        for answer in entry:
            self._references += sign
            ids = None if answer is None else json.loads(answer).get("ids")
            if ids is None:
                self._unknown[answer] += sign
            for token in ids or ():
                self._having[token] += sign

    def answers(self, segment: Segment) -> list[Answer] | None:
        """A line's answers. With idf it waits for the tokens of all references, and fails if they do."""
        unknown = [answer for answer, count in self._unknown.items() if count > 0]
        texts = [*unknown, *map(segment.answers.get, self._match_queries(segment))]
        return None if None in texts else [json.loads(text) for text in texts if text]

    def _mean(self, ids: Sequence[int], similarities: Sequence[float]) -> float | None:
        weights = [1.0] * len(ids)
        if self.needs_corpus:
            weights = [math.log((self._references + 1) / (self._having[token] + 1)) for token in ids]
        total = math.fsum(weights)
        weighted = math.fsum(weight * value for weight, value in zip(weights, similarities, strict=True))
        return weighted / total if total > 0 else None

    def _by_reference(self, answer: Answer) -> dict[int, _Figures]:
        """The figures against each present reference, but those that idf leaves undefined."""
        hypothesis, *references = answer["texts"]
        found = {}
        for index, (reference, (ours, theirs)) in enumerate(zip(references, answer["pairs"], strict=True)):
            precision = self._mean(hypothesis["ids"], ours["best"])
            recall = self._mean(reference["ids"], theirs["best"])
            if not hypothesis["ids"] or not reference["ids"]:
                found[index] = _Figures(0, 0, 0)
            elif precision is not None and recall is not None:
                both = precision + recall
                found[index] = _Figures(precision, recall, 2 * precision * recall / both if both else 0)
        return found

    def values(self, segment: Segment, answers: Sequence[Answer]) -> Sequence[float] | None:
        if not answers:
            return 0, 0, 0, 0
        found = self._by_reference(answers[0]).values()
        cut = any(own["cut"] for own in answers[0]["texts"])
        return [*map(max, zip(*found, strict=True)), cut] if found else None

    def score_of(self, sums: Sequence[float], lines: int) -> BertScore:
        if not lines:
            return BertScore(None, self.signature, None, None, 0)
        precision, recall, f = (self._rescaled(total / lines, at) for at, total in enumerate(sums[:3]))
        return BertScore(f, self.signature, precision, recall, round(sums[3]))

    def _rescaled(self, value: float, figure: int) -> float:
        baseline = (self.baseline or _NO_BASELINE)[figure]
        return (value - baseline) / (1 - baseline)

    def detail(self, segment: Segment, answers: Sequence[Answer]) -> WordMatches:
        if not answers:
            return WordMatches(segment.present[0])
        (answer,) = answers
        found = self._by_reference(answer)
        best = max(found, key=lambda index: found[index].f, default=0)
        present = self.bare(segment).present
        lines = segment.hypothesis, segment.references[present[best]]
        hypothesis, *references = answer["texts"]
        words = [
            whole_words(line, spans_of(own["spans"], line, self.rules.markup))
            for line, own in zip(lines, (hypothesis, references[best]), strict=True)
        ]
        ours, theirs = (self._matched(side, lines, words, answer["pairs"][best][side]) for side in (0, 1))
        longest = max(own["cut"] for own in references)
        return WordMatches(present[best], ours, theirs, hypothesis["cut"], longest)

    def _matched(
        self, side: int, lines: Sequence[str], words: Sequence[list[Word]], tokens: Answer
    ) -> tuple[MatchedWord, ...]:
        others = {at: lines[1 - side][start:end] for start, end, pieces in words[1 - side] for at in pieces}
        matched = []
        for start, end, pieces in words[side]:
            votes: dict[str | None, float] = defaultdict(float)
            for at in pieces:
                votes[others.get(tokens["partners"][at])] += tokens["best"][at]
            similarity = self._rescaled(sum(votes.values()) / len(pieces), side)
            match = max(votes, key=votes.__getitem__)
            matched.append(MatchedWord(lines[side][start:end], start, end, similarity, match))
        return tuple(matched)

    def notices(self) -> list[str]:
        advice = f"Set bertscore.model to one that knows its language, such as {MULTILINGUAL_MODEL}."
        notices = language_notices(self.label, self.model, self._language, advice)
        if self._layer is None:
            notices.append(
                f"No tuned layer is known for {self.model}, so BERTScore takes the one three quarters "
                "of the way up. Set bertscore.layer to choose."
            )
        if self._wants_rescaling and not self.baseline:
            remedy = 'bertscore.language (such as "de") or ' if self._language == "other" else ""
            notices.append(
                f"BERTScore is not rescaled: no baseline is known for {self.model} at this layer and in "
                f"this language. Set {remedy}bertscore.baseline = [precision, recall, F]."
            )
        return notices

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        cut = round(self.value_sums(totals)[3])
        notice = f"BERTScore reads only the start of {plural(cut, 'segment')}, too long for its model."
        return super().corpus_notices(totals) + [notice] * bool(cut)


class BertScoreWording(ModelWording[BertScoreMetric, BertScore, WordMatches], of=BertScoreMetric):
    def basis(self, score: BertScore) -> str:
        return " (start only)" * bool(score.truncated)

    def describe_line(self, score: BertScore, detail: WordMatches) -> str:
        if score.score is None:
            return f"not scored: {self.metric.left_out_because}"
        parts = [
            f"too long: the {side}'s last {plural(cut, 'token')} went unread"
            for side, cut in (("hypothesis", detail.hypothesis_cut), ("reference", detail.reference_cut))
            if cut
        ]
        parts.append(f"precision {score.precision:.2f}, recall {score.recall:.2f}")
        for title, words in (("here", detail.hypothesis_words), ("in the reference", detail.reference_words)):
            if weakest := _weakest(words):
                parts.append(f"weakest {title}: {', '.join(map(_with_match, weakest))}")
        return " · ".join(parts)

    def describe_place(self, detail: WordMatches, offset: int) -> str | None:
        words = detail.hypothesis_words
        for word in words:
            if word.start <= offset < word.end:
                match = "no word" if word.match is None else quote(word.match, 24)
                return f"best match {match}, {word.similarity:.2f}"
        unread = detail.hypothesis_cut and words and offset >= words[-1].end
        return "past the model's limit, so unread" if unread else None

    def corpus_describe(self, score: BertScore) -> str:
        if score.score is None:
            return "pending" if score.pending else "no line is scored"
        parts = [f"precision {score.precision:.3f}, recall {score.recall:.3f}", "mean of lines"]
        return " · ".join(
            parts + ["idf"] * self.metric.needs_corpus + ["rescaled"] * bool(self.metric.baseline)
        )


def _weakest(words: Sequence[MatchedWord]) -> list[MatchedWord]:
    """The least similar words to name. Punctuation and words that match themselves come last."""
    weak = sorted((word for word in words if word.similarity < 0.995), key=lambda word: word.similarity)
    changed = [word for word in weak if word.match != word.text and any(map(str.isalnum, word.text))]
    distinct: dict[str, MatchedWord] = {}
    for word in changed or weak:
        distinct.setdefault(word.text, word)
    return list(distinct.values())[:_WORDS_SHOWN]


def _with_match(word: MatchedWord) -> str:
    match = "" if word.match in (None, word.text) else f" ≈ {quote(word.match or '', 24)}"
    return f"{quote(word.text, 24)}{match} {word.similarity:.2f}"
