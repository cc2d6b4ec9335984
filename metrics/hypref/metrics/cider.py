"""CIDEr and CIDEr-D: the n-grams that a caption shares with its references, the rare ones weighing most."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import add
from typing import Any, ClassVar, NamedTuple

import numpy as np

from hypref.metrics.base import Score, Setup, Statistics, parse_tokenize
from hypref.metrics.line_mean import LineMean
from hypref.segment import Segment
from hypref.text.excerpts import plural, quote
from hypref.text.rules import Token, token_at
from hypref.text.scripts import is_unspaced
from hypref.validation import Parser, number

_ORDERS = 4
_SCALE = 10
_NGRAMS_SHOWN = 2
_NEEDS_A_CORPUS = "weighs n-grams by how few segments have them, so it is undefined on a single segment"

# The weight of each n-gram of one order. An n-gram is its words, each with a space after it.
_Vector = dict[str, float]


class WeightedNgram(NamedTuple):
    """`segments` have it in their references. `gain` is its part of the line's score."""

    words: tuple[str, ...]
    segments: int
    gain: float


@dataclass(frozen=True)
class CiderWeights:
    """`matched` has the n-grams that score, the greatest gain first; their gains add up to the score.

    `missed` has the references' words that the hypothesis lacks, the weightiest first.
    `length_factor` is what CIDEr-D leaves of the score for the difference in length.
    """

    hypothesis_tokens: tuple[Token, ...]
    token_segments: tuple[int, ...]  # for each token, how many segments have it in their references
    segments: int
    matched: tuple[WeightedNgram, ...]
    missed: tuple[WeightedNgram, ...]
    length_factor: float


class _Rarity(dict[int | None, float]):
    """The inverse document frequency for each number of segments, with None for none; filled when asked."""

    def __init__(self, segments: int) -> None:
        self._log_segments = math.log(max(segments, 1))

    def __missing__(self, having: int | None) -> float:
        self[having] = self._log_segments - math.log(max(having or 1, 1))
        return self[having]


class Cider(LineMean[Score, CiderWeights]):
    """The columns: 1, whether the score is defined, and the score."""

    name = "cider"
    label = "CIDEr"
    options: ClassVar[Mapping[str, Parser[Any]]] = {"tokenize": parse_tokenize}
    variant_of: ClassVar[str | None] = "cider-d"
    needs_corpus = True
    width = 3

    def __init__(self, setup: Setup, tokenize: str | None = None) -> None:
        self.rules = self._word_rules(setup, tokenize, "coco")
        self._signature = self._sign(setup, self.rules, "df:corpus", *self._choices())
        self._segments = 0
        self._having: Counter[str] = Counter()  # for each n-gram, the segments whose references have it

    def _choices(self) -> list[str]:
        return []

    def _products(self, ours: _Vector, theirs: _Vector) -> _Vector:
        return {ngram: ours[ngram] * theirs[ngram] for ngram in ours.keys() & theirs.keys()}

    def _length_factor(self, difference: int) -> float:
        return 1.0

    def learn(self, references: Sequence[str], sign: int) -> None:
        ngrams: set[str] = set()
        for text in references:
            ngrams.update(*_ngrams(self.rules.tokens(text)))
        self._segments += sign
        if sign > 0:
            self._having.update(ngrams)
            return
        for ngram in ngrams:
            self._having[ngram] -= 1
            if not self._having[ngram]:
                del self._having[ngram]

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        if self._segments < 2:
            return np.tile([1.0, 0.0, 0.0], (len(segments), 1))
        rarity = _Rarity(self._segments)
        return np.array([(1, 1, self._score(segment, rarity)) for segment in segments], dtype=np.float64)

    def _score(self, segment: Segment, rarity: _Rarity) -> float:
        # fsum, since a plain sum would round by the order of a set, which differs between processes.
        terms = self._terms(segment, rarity)
        return sum([math.fsum(products.values()) * scale * length for products, scale, length in terms])

    def _terms(self, segment: Segment, rarity: _Rarity) -> Iterator[tuple[_Vector, float, float]]:
        """For each reference and order: the products of shared weights, their scale and the length factor."""
        hypothesis, references = segment.tokens(self.rules)
        vectors = [self._vector(ngrams, rarity) for ngrams in _ngrams(hypothesis)]
        share = _SCALE / (_ORDERS * len(references))
        for reference in references:
            length_factor = self._length_factor(len(hypothesis) - len(reference))
            for ours, ngrams in zip(vectors, _ngrams(reference), strict=True):
                if ours.keys().isdisjoint(ngrams):  # then no longer n-gram is shared either
                    break
                theirs = self._vector(ngrams, rarity)
                if norms := math.hypot(*ours.values()) * math.hypot(*theirs.values()):
                    yield self._products(ours, theirs), share / norms, length_factor

    def _vector(self, ngrams: list[str], rarity: _Rarity) -> _Vector:
        vector = dict(zip(ngrams, map(rarity.__getitem__, map(self._having.get, ngrams)), strict=True))
        if len(vector) < len(ngrams):
            for ngram, count in Counter(ngrams).items():
                if count > 1:
                    vector[ngram] *= count
        return vector

    def corpus_score(self, totals: Sequence[float]) -> Score:
        _, defined, total = totals
        return Score(total / defined if defined else None, self._signature)

    def line_score(self, statistics: Sequence[float], segment: Segment) -> Score:
        return self.corpus_score(statistics)

    def explain(self, segment: Segment) -> CiderWeights:
        rarity = _Rarity(self._segments)
        gains: defaultdict[str, float] = defaultdict(float)
        unpenalised = 0.0
        for products, scale, length_factor in self._terms(segment, rarity):
            unpenalised += math.fsum(products.values()) * scale
            for ngram, product in products.items():
                gains[ngram] += product * scale * length_factor
        best_first = sorted(filter(gains.get, gains), key=lambda ngram: (-gains[ngram], ngram))
        tokens = self.rules.placed_tokens(segment.hypothesis)
        return CiderWeights(
            tokens,
            tuple(self._having[f"{token.text} "] for token in tokens),
            self._segments,
            tuple(
                WeightedNgram(tuple(ngram.split()), self._having[ngram], gains[ngram]) for ngram in best_first
            ),
            self._missed(segment, rarity),
            math.fsum(gains.values()) / unpenalised if unpenalised else 1.0,
        )

    def _missed(self, segment: Segment, rarity: _Rarity) -> tuple[WeightedNgram, ...]:
        hypothesis, references = segment.tokens(self.rules)
        said = set(hypothesis)
        counts = Counter(word for word in chain.from_iterable(references) if word not in said)
        words = [WeightedNgram((word,), self._having[f"{word} "], 0.0) for word in counts]
        return tuple(sorted(words, key=lambda each: -counts[each.words[0]] * rarity[each.segments]))

    def describe(self, score: Score, detail: CiderWeights) -> str:
        if score.score is None:
            return _NEEDS_A_CORPUS
        gains = [f"{self._quote(ngram)} +{ngram.gain:.2f}" for ngram in detail.matched[:_NGRAMS_SHOWN]]
        parts = [f"most from {', '.join(gains)}" if score.score >= 0.005 else "next to nothing is gained"]
        if detail.missed:
            parts.append(f"misses {', '.join(map(self._quote, detail.missed[:_NGRAMS_SHOWN]))}")
        if detail.length_factor < 0.995:
            parts.append(f"length penalty {1 - detail.length_factor:.0%}")
        return " · ".join(parts)

    def _quote(self, ngram: WeightedNgram) -> str:
        joined = "".join(ngram.words)
        return quote(joined if all(map(is_unspaced, joined)) else " ".join(ngram.words), 32)

    def describe_word(self, detail: CiderWeights, offset: int) -> str | None:
        index = token_at(detail.hypothesis_tokens, offset)
        if index is None or detail.hypothesis_tokens[index].end == offset or detail.segments < 2:
            return None
        words = [token.text for token in detail.hypothesis_tokens]
        around = {
            tuple(words[start : start + order])
            for order in range(1, _ORDERS + 1)
            for start in range(max(0, index - order + 1), index + 1)
        }
        gain = sum(ngram.gain for ngram in detail.matched if ngram.words in around)
        spread = (
            f"in the references of {detail.token_segments[index]} of {plural(detail.segments, 'segment')}"
        )
        return f"its n-grams gain {gain:.2f}, {spread}" if gain else f"gains nothing, {spread}"

    def corpus_describe(self, score: Score) -> str:
        return "needs at least two segments" if score.score is None else "out of 10 · mean of lines"

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        return [f"CIDEr {_NEEDS_A_CORPUS}."] if totals[0] == 1 and not totals[1] else []


class CiderD(Cider):
    """Harder to game: repeating an n-gram earns no more, and a difference in length costs."""

    name = "cider-d"
    label = "CIDEr-D"
    options = {"sigma": number("a number above 0", lambda value: 0 < value < math.inf), **Cider.options}
    variant_of = None

    def __init__(self, setup: Setup, sigma: float = 6.0, tokenize: str | None = None) -> None:
        self._sigma = sigma
        super().__init__(setup, tokenize)

    def _choices(self) -> list[str]:
        return [f"sigma:{self._sigma!r}"]

    def _products(self, ours: _Vector, theirs: _Vector) -> _Vector:
        return {
            ngram: min(ours[ngram], theirs[ngram]) * theirs[ngram] for ngram in ours.keys() & theirs.keys()
        }

    def _length_factor(self, difference: int) -> float:
        deviations = difference / self._sigma
        return math.exp(-deviations * deviations / 2)


def _ngrams(words: list[str]) -> list[list[str]]:
    """By order. As strings they remember their hashes, which tuples would work out at each look-up."""
    spaced = [word + " " for word in words]
    orders = [spaced]
    for order in range(1, _ORDERS):
        orders.append(list(map(add, orders[-1], spaced[order:])))
    return orders
