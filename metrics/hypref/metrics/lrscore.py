"""LRscore (Birch and Osborne 2011): whether both translations reorder the source alike, mixed with BLEU."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np

from hypref.inference.queries import Query
from hypref.metrics.base import Attachment, Metric, Score, Setup, Statistics, Tokenize
from hypref.metrics.bleu import Bleu, brevity_penalty, parse_order
from hypref.metrics.linking import LinkModel, placed_words
from hypref.metrics.wording import Wording
from hypref.permutations.flat import pair_count, rising_pairs
from hypref.segment import Segment
from hypref.text.excerpts import plural, quote
from hypref.text.rules import Token, TokenRules
from hypref.text.words import ALIGNED_WORDS
from hypref.validation import Layer, ModelName, OptionError, Share, choice, is_list

_Points = list[tuple[int, int]]

# Pharaoh format: `0-0 1-2` links source word 0 to word 0, and source word 1 to word 2.
_POINT = re.compile(r"([0-9]{1,5})-([0-9]{1,5})")


_HYPOTHESIS, _REFERENCE = "lrscore.hypothesis-alignment", "lrscore.reference-alignment"
_SOURCE = "lrscore.source"
_BETWEEN_REFERENCES = "|||"
_Texts = str | tuple[str, ...] | None

# An aligner counts the words of the text as it is written, or the tokens of some tokeniser.
_ALIGNERS_TOKENS = ("none", "13a", "intl")

# The columns of statistics. A line without usable alignments has only `_SEGMENTS`, BLEU's, and the cause.
_SEGMENTS, _BLANK, _REORDERING, _STALE, _MALFORMED, _SOURCELESS, _PENDING, _FAILED, _BLEU = range(9)


@dataclass(frozen=True, slots=True)
class LrScore(Score):
    """LRscore and its two parts, from 0 to 1. `reordering` includes the brevity penalty."""

    reordering: float | None
    bleu: float | None
    stale: bool = False  # a line has been edited since it was aligned
    pending: bool = False  # the model has yet to align a line


@dataclass(frozen=True)
class SourceOrder:
    """Each source word's rank, from 1, in the hypothesis and in `references[reference]`."""

    reference: int = 0
    hypothesis_ranks: tuple[int, ...] = ()
    reference_ranks: tuple[int, ...] = ()
    hypothesis_tokens: tuple[Token, ...] = ()
    points: tuple[tuple[int, int], ...] = ()  # a source word and a token of the hypothesis
    problem: str | None = None  # why the alignments cannot be used


class _AlignmentError(ValueError):
    """A word alignment cannot be used; the message says why."""

    def __init__(self, message: str, column: int = _MALFORMED) -> None:
        super().__init__(message)
        self.column = column


class _Reordering(NamedTuple):
    reordering: float
    reference: int
    here: tuple[int, ...]
    there: tuple[int, ...]
    points: _Points
    blank: bool


def _parse_texts(name: str, value: object) -> _Texts:
    """Parses a file's name, or a text for each segment, which may be a list with one a reference."""
    if isinstance(value, str):
        return value
    if is_list(value):
        items = [item if isinstance(item, list | tuple) else [item] for item in value]
        if all(isinstance(text, str) for item in items for text in item):
            return tuple(map(_BETWEEN_REFERENCES.join, items))
    raise OptionError(f"{name} must be a file's name or, in Python, a list with a string for each segment")


class LrMetric(Metric[LrScore, SourceOrder]):
    name = "lrscore"
    label = "LRscore"
    shares_options_with = "coverage"

    def __init__(
        self,
        setup: Setup,
        hypothesis_alignment: Annotated[_Texts, _parse_texts] = None,
        reference_alignment: Annotated[_Texts, _parse_texts] = None,
        source: Annotated[_Texts, _parse_texts] = None,
        alpha: Share = 0.5,
        distance: Annotated[str, choice(["kendall", "hamming"])] = "kendall",
        max_order: Annotated[int, parse_order] = 4,
        tokenize: Tokenize = "auto",
        model: ModelName = None,
        layer: Layer = None,
    ) -> None:
        super().__init__(setup)
        given = {_HYPOTHESIS: hypothesis_alignment, _REFERENCE: reference_alignment, _SOURCE: source}
        self._given = {key: texts for key, texts in given.items() if texts is not None}
        self._missing = " and ".join(key for key in (_HYPOTHESIS, _REFERENCE) if key not in self._given)
        self._model = LinkModel(setup.rules, model, layer)
        self.runs_model = bool(self._missing)
        self.alpha = alpha
        self.distance = distance
        self._bleu = Bleu(setup, max_order=max_order, tokenize=tokenize)
        self.rules = self._bleu.rules
        self._aligner_rules = [TokenRules(name) for name in (*_ALIGNERS_TOKENS, self.rules.tokenize)]
        self.width = _BLEU + self._bleu.width
        choices = f"dist:{distance}", f"alpha:{alpha!r}", f"order:{max_order}"
        made = ["src:yes", self._model.signature] if self._missing else []
        self.signature = self._sign(
            self.rules, *choices, *made or [f"src:{'no' if source is None else 'yes'}"]
        )

    def attachments(self) -> Mapping[Attachment, object]:
        return {Attachment(key, per_system=key == _HYPOTHESIS): texts for key, texts in self._given.items()}

    def queries(self, segment: Segment) -> list[Query]:
        source = _source_of(segment)
        if source is None or not self._missing:
            return []
        sides = {
            _HYPOTHESIS: [segment.hypothesis],
            _REFERENCE: [segment.references[i] for i in segment.present],
        }
        return [
            self._model.query(text, source) for key in sides if key not in self._given for text in sides[key]
        ]

    def _judge(self, segment: Segment) -> _Reordering:
        points = self._points(segment, _HYPOTHESIS, segment.attached.get(_HYPOTHESIS), segment.hypothesis)
        hypothesis, references = segment.tokens(self.rules)
        given = segment.attached.get(_REFERENCE)
        texts = [None] * len(segment.references) if given is None else given.split(_BETWEEN_REFERENCES)
        source_words = len(self._source_words(segment))
        judged = []
        for index, reference in zip(segment.counted(self.rules), references, strict=True):
            if index < len(texts):
                others = self._points(segment, _REFERENCE, texts[index], segment.references[index])
                size = max([source_words, *(word + 1 for word, _ in points + others)])
                here, there = _source_ranks(points, size), _source_ranks(others, size)
                reordering = self._likeness(here, there) * brevity_penalty(len(hypothesis), len(reference))
                blank = bool((hypothesis and not points) or (reference and not others))
                judged.append(_Reordering(reordering, index, here, there, points, blank))
        if not judged or len(texts) > len(segment.references):
            raise _AlignmentError(f"{_REFERENCE} does not have its alignments in the order of the references")
        return max(judged, key=lambda candidate: candidate.reordering)

    def _points(self, segment: Segment, key: str, alignment: str | None, text: str) -> _Points:
        if key not in self._given:
            return self._linked_points(segment, text)
        if alignment is None:
            raise _AlignmentError(f"needs word alignments from the source: set {key}")
        try:
            return _read_points(alignment, max(len(rules.tokens(text)) for rules in self._aligner_rules))
        except _AlignmentError as error:
            raise _AlignmentError(f"{key} {error}") from None

    def _linked_points(self, segment: Segment, text: str) -> _Points:
        """The alignment that the model makes from the source to one of a segment's translations."""
        if (source := _source_of(segment)) is None:
            raise _AlignmentError(
                f"needs the source, or word alignments from it: set {self._missing}", _SOURCELESS
            )
        query = self._model.query(text, source)
        pending, _ = self._model.lacks(segment, [query])
        found = self._model.links(
            segment, query, placed_words(ALIGNED_WORDS, text), self._source_words(segment)
        )
        if pending:
            raise _AlignmentError("pending: the model has yet to align this line", _PENDING)
        if found is None:
            raise _AlignmentError("the model could not run", _FAILED)
        return sorted((word, token) for token, word in found.links)

    def _source_words(self, segment: Segment) -> tuple[Token, ...]:
        """The source's words: between white space, if they must be numbered as in a given alignment."""
        source = _source_of(segment) if self._missing else segment.attached.get(_SOURCE)
        if self._given.keys() & {_HYPOTHESIS, _REFERENCE}:
            return self._aligner_rules[0].placed_tokens(source or "")
        return placed_words(ALIGNED_WORDS, source or "")

    def _likeness(self, here: Sequence[int], there: Sequence[int]) -> float:
        if len(here) < 2:
            return 1.0
        if self.distance == "hamming":
            return _agreeing(here, there) / len(here)
        return 1 - math.sqrt(_crossing(here, there) / pair_count(len(here)))

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows = np.zeros((len(segments), self.width))
        rows[:, _SEGMENTS], rows[:, _BLEU:] = 1, self._bleu.statistics(segments)
        for row, segment in zip(rows, segments, strict=True):
            try:
                judged = self._judge(segment)
                row[_BLANK:_MALFORMED] = judged.blank, judged.reordering, "lrscore.stale" in segment.attached
            except _AlignmentError as error:
                row[error.column] = 1
        return rows

    def corpus_score(self, totals: Sequence[float]) -> LrScore:
        return self._score(totals, self._bleu.corpus_score(totals[_BLEU:]).score)

    def line_score(self, statistics: Sequence[float], segment: Segment) -> LrScore:
        return self._score(statistics, self._bleu.line_score(statistics[_BLEU:], segment).score)

    def _score(self, totals: Sequence[float], bleu: float | None) -> LrScore:
        if bleu is None or any(totals[_MALFORMED:_BLEU]):
            return LrScore(None, self.signature, None, bleu and bleu / 100, pending=totals[_PENDING] > 0)
        reordering, bleu = totals[_REORDERING] / totals[_SEGMENTS], bleu / 100
        score = self.alpha * reordering + (1 - self.alpha) * bleu
        return LrScore(score, self.signature, reordering, bleu, totals[_STALE] > 0)

    def explain(self, segment: Segment) -> SourceOrder:
        try:
            _, reference, here, there, points, _ = self._judge(segment)
        except _AlignmentError as error:
            return SourceOrder(problem=str(error))
        if _HYPOTHESIS not in self._given:
            return SourceOrder(
                reference, here, there, placed_words(ALIGNED_WORDS, segment.hypothesis), tuple(points)
            )
        last = max((token for _, token in points), default=-1)
        rules = next(rules for rules in self._aligner_rules if len(rules.tokens(segment.hypothesis)) > last)
        return SourceOrder(reference, here, there, rules.placed_tokens(segment.hypothesis), tuple(points))

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        notices = []
        if totals[_SOURCELESS]:
            notices.append(
                "LRscore needs the source, for a model to align, or its word alignments in Pharaoh format "
                f"(0-0 1-2): set {self._missing}."
            )
        if unusable := int(totals[_MALFORMED]):
            notices.append(
                f"LRscore has no score: in {plural(unusable, 'segment')} an alignment is not in Pharaoh "
                "format (0-0 1-2, the source first) or points past the end of its text. "
                "Explaining such a segment shows the fault."
            )
        if blank := int(totals[_BLANK]):
            notices.append(
                f"In {plural(blank, 'segment')} an alignment is blank; LRscore takes the source's order."
            )
        if stale := int(totals[_STALE]):
            notices.append(f"LRscore is stale on {plural(stale, 'segment')}, edited since it was aligned.")
        return notices


def _source_of(segment: Segment) -> str | None:
    return segment.attached.get(_SOURCE, segment.source)


def _read_points(text: str, target_words: int) -> _Points:
    points = []
    for item in text.split():
        match = _POINT.fullmatch(item)
        if not match:
            raise _AlignmentError(f"has {quote(item, 20)}, which is no pair of word numbers such as 0-1")
        if int(match[2]) >= target_words:
            raise _AlignmentError(f"has {item}, but the text has only {plural(target_words, 'word')}")
        points.append((int(match[1]), int(match[2])))
    return points


def _source_ranks(points: _Points, source_words: int) -> tuple[int, ...]:
    """Each source word's rank, from 1, in the translation. One without a point follows the word before."""
    first = dict(sorted(points, reverse=True))
    positions = [0]
    for word in range(source_words):
        positions.append(first.get(word, positions[-1]))
    ranks = [0] * source_words
    for rank, word in enumerate(sorted(range(source_words), key=lambda word: positions[word + 1]), start=1):
        ranks[word] = rank
    return tuple(ranks)


def _agreeing(here: Sequence[int], there: Sequence[int]) -> int:
    return sum(one == other for one, other in zip(here, there, strict=True))


def _crossing(here: Sequence[int], there: Sequence[int]) -> int:
    return pair_count(len(here)) - rising_pairs([other for _, other in sorted(zip(here, there, strict=True))])


class LrWording(Wording[LrMetric, LrScore, SourceOrder], of=LrMetric):
    def describe(self, score: LrScore, detail: SourceOrder) -> str:
        if detail.problem:
            return detail.problem
        here, there = detail.hypothesis_ranks, detail.reference_ranks
        if self.metric.distance == "hamming":
            order = f"{_agreeing(here, there)}/{len(here)} source words at the reference's rank"
        else:
            order = (
                f"{_crossing(here, there)}/{pair_count(len(here))} pairs of source words ordered differently"
            )
        return f"{order} · {self.corpus_describe(score)}"

    def describe_token(self, detail: SourceOrder, index: int) -> str:
        word = min((word for word, token in detail.points if token == index), default=None)
        if word is None:
            return "aligned to no source word"
        here, there = detail.hypothesis_ranks[word], detail.reference_ranks[word]
        ranks = (
            "ranked as in the reference" if here == there else f"rank {here} here, {there} in the reference"
        )
        return f"from source word {word + 1}, {ranks}"

    def corpus_describe(self, score: LrScore) -> str:
        if score.score is None:
            return "pending" if score.pending else "no usable word alignments"
        reordering = f"{self.metric.alpha:g} × reordering {score.reordering:.2f}"
        return f"{reordering} + {1 - self.metric.alpha:g} × BLEU {score.bleu:.2f}"
