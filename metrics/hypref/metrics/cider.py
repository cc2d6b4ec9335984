"""CIDEr and CIDEr-D: the n-grams that a caption shares with its references, the rare ones weighing most."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.alignment.frequencies import (
    ORDERS,
    DocumentFrequencies,
    Integers,
    changes,
    count_ngrams,
    word_keys,
)
from hypref.metrics.base import Metric, Score, Setup, Statistics, Tokenize
from hypref.metrics.wording import MeanWording
from hypref.segment import Segment
from hypref.text.excerpts import plural, quote
from hypref.text.rules import Token, token_at
from hypref.text.words import is_unspaced
from hypref.validation import number

_SCALE = 10
_NGRAMS_SHOWN = 2
_NEEDS_A_CORPUS = "weighs n-grams by how few segments have them, so it is undefined on a single segment"

_Sigma = Annotated[float, number("a number above 0", lambda value: 0 < value < math.inf)]
_Floats = NDArray[np.float64]


class WeightedNgram(NamedTuple):
    """An n-gram, how many `segments` have it in their references, and its part of the line's score."""

    words: tuple[str, ...]
    segments: int
    gain: float


@dataclass(frozen=True)
class CiderWeights:
    """What CIDEr's n-grams are worth in one line.

    `matched` has the n-grams that score, the greatest gain first; their gains add up to the score.

    `missed` has the references' words that the hypothesis lacks, the weightiest first.
    `length_factor` is what CIDEr-D leaves of the score for the difference in length.
    """

    hypothesis_tokens: tuple[Token, ...]
    token_segments: tuple[int, ...]  # for each token, how many segments have it in their references
    segments: int
    matched: tuple[WeightedNgram, ...]
    missed: tuple[WeightedNgram, ...]
    length_factor: float


class _Terms(NamedTuple):
    """The terms of CIDEr's cosines: one for each n-gram that a hypothesis shares with a reference."""

    segments: Integers
    starts: Integers
    orders: Integers
    having: Integers
    gains: _Floats
    unpenalised: _Floats  # the gains before the length factor


class Cider(Metric[Score, CiderWeights]):
    """CIDEr. Its columns: 1, whether the score is defined, and the score."""

    name = "cider"
    label = "CIDEr"
    needs_corpus = True
    width = 3

    def __init__(self, setup: Setup, tokenize: Tokenize = None) -> None:
        super().__init__(setup)
        self.rules = self._own_words("coco", tokenize)
        self.signature = self._sign(self.rules, "df:corpus", *self._choices())
        self._frequencies = DocumentFrequencies()

    def _choices(self) -> list[str]:
        return []

    def _products(self, ours: _Floats, theirs: _Floats) -> _Floats:
        return ours * theirs

    def _length_factors(self, differences: Integers) -> _Floats:
        return np.ones(len(differences))

    def update_corpus(self, references: Sequence[str], sign: int) -> None:
        self._frequencies.add([self.rules.tokens(text) for text in references], sign)

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows = np.zeros((len(segments), self.width))
        rows[:, 0] = 1
        if segments and self._frequencies.segments > 1:
            terms = self._terms(segments)
            rows[:, 1] = 1
            rows[:, 2] = np.bincount(terms.segments, terms.gains, len(segments))
        return rows

    def _terms(self, segments: Sequence[Segment]) -> _Terms:
        """The cosines' terms. Once sorted, a hypothesis's n-gram comes right before its references'."""
        texts: list[list[str]] = []
        sizes = []
        for segment in segments:
            hypothesis, references = segment.tokens(self.rules)
            texts += [hypothesis, *references]
            sizes.append(1 + len(references))
        owners = np.repeat(np.arange(len(segments)), sizes)
        hypotheses = (np.cumsum(sizes) - sizes)[owners]
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        length_factors = self._length_factors(lengths - lengths[hypotheses])
        scales = _SCALE / (ORDERS * (np.array(sizes)[owners] - 1))

        ngrams = count_ngrams(texts)
        having = self._frequencies.look_up(ngrams.keys)
        weights = ngrams.counts * self._rarity(having)
        vectors = ngrams.texts * ORDERS + ngrams.orders
        norms = np.sqrt(np.bincount(vectors, weights * weights))

        opens = changes(ngrams.keys, owners[ngrams.texts])
        theirs = np.flatnonzero(~opens & (weights > 0))
        ours = np.flatnonzero(opens)[opens.cumsum()[theirs] - 1]
        shared = ngrams.texts[ours] == hypotheses[ngrams.texts[ours]]
        ours, theirs = ours[shared], theirs[shared]
        cosines = self._products(weights[ours], weights[theirs]) / (
            norms[vectors[ours]] * norms[vectors[theirs]]
        )
        text = ngrams.texts[theirs]
        gains = cosines * scales[text]
        places = ngrams.starts[ours], ngrams.orders[ours]
        return _Terms(owners[text], *places, having[ours], gains * length_factors[text], gains)

    def _rarity(self, having: Integers) -> _Floats:
        rarity: _Floats = np.log(max(self._frequencies.segments, 1) / np.maximum(having, 1))
        return rarity

    def corpus_score(self, totals: Sequence[float]) -> Score:
        _, defined, total = totals
        return Score(total / defined if defined else None, self.signature)

    def explain(self, segment: Segment) -> CiderWeights:
        words, _ = segment.tokens(self.rules)
        terms = self._terms([segment])
        gains: dict[tuple[tuple[str, ...], int], float] = {}
        columns = (terms.starts, terms.orders, terms.having, terms.gains)
        for start, order, having, gain in zip(*[column.tolist() for column in columns], strict=True):
            ngram = tuple(words[start : start + order + 1]), having
            gains[ngram] = gains.get(ngram, 0) + gain
        matched = [WeightedNgram(*ngram, gain) for ngram, gain in gains.items() if gain]
        return CiderWeights(
            self.rules.placed_tokens(segment.hypothesis),
            tuple(self._frequencies.look_up(word_keys(words)).tolist()),
            self._frequencies.segments,
            tuple(sorted(matched, key=lambda ngram: (-ngram.gain, ngram.words))),
            self._missed(segment),
            float(terms.gains.sum() / terms.unpenalised.sum()) if len(terms.gains) else 1.0,
        )

    def _missed(self, segment: Segment) -> tuple[WeightedNgram, ...]:
        hypothesis, references = segment.tokens(self.rules)
        said = set(hypothesis)
        counts = Counter(word for word in chain.from_iterable(references) if word not in said)
        words = list(counts)
        having = self._frequencies.look_up(word_keys(words))
        weights = np.array(list(counts.values())) * self._rarity(having)
        return tuple(
            WeightedNgram((words[at],), int(having[at]), 0.0) for at in np.argsort(-weights, kind="stable")
        )

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        return [f"CIDEr {_NEEDS_A_CORPUS}."] if totals[0] == 1 and not totals[1] else []


class CiderD(Cider):
    """CIDEr-D, which is harder to game: a repeated n-gram earns no more, and a wrong length costs."""

    name = "cider-d"
    label = "CIDEr-D"

    def __init__(self, setup: Setup, sigma: _Sigma = 6.0, tokenize: Tokenize = None) -> None:
        self._sigma = sigma
        super().__init__(setup, tokenize)

    def _choices(self) -> list[str]:
        return [f"sigma:{self._sigma!r}"]

    def _products(self, ours: _Floats, theirs: _Floats) -> _Floats:
        return np.minimum(ours, theirs) * theirs

    def _length_factors(self, differences: Integers) -> _Floats:
        with np.errstate(over="ignore"):  # with a tiny sigma; the factor is then rightly 0
            return np.exp(-np.square(differences / self._sigma) / 2)


class CiderWording(MeanWording[Cider, Score, CiderWeights], of=Cider):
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
            for order in range(1, ORDERS + 1)
            for start in range(max(0, index - order + 1), index + 1)
        }
        gain = sum(ngram.gain for ngram in detail.matched if ngram.words in around)
        spread = (
            f"in the references of {detail.token_segments[index]} of {plural(detail.segments, 'segment')}"
        )
        return f"its n-grams gain {gain:.2f}, {spread}" if gain else f"gains nothing, {spread}"

    def corpus_describe(self, score: Score) -> str:
        return "needs at least two segments" if score.score is None else "out of 10 · mean of lines"
