"""BLEU: the geometric mean of clipped n-gram precisions, times a penalty for being short."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.alignment.ngram_matches import Counts, count_matches
from hypref.metrics.base import Metric, Score, Setup, Statistics, Tokenize, row_sums, scores_from
from hypref.metrics.wording import Wording
from hypref.segment import Batch, Segment, by_segment
from hypref.text.rules import Token, token_at
from hypref.validation import OptionError, choice, list_of, not_negative, path, whole_number

_Ngram = tuple[str, ...]

parse_order = whole_number(1, 100)
_DEFAULT_SMOOTH_VALUES = {"floor": 0.1, "add-k": 1.0}


@dataclass(frozen=True, slots=True)
class BleuScore(Score):
    """BLEU and its smoothed `precisions`, from 0 to 100. `matches` and `totals` are plain counts."""

    precisions: tuple[float, ...]
    matches: tuple[int, ...]
    totals: tuple[int, ...]
    brevity_penalty: float
    hypothesis_length: int
    reference_length: int

    def _parts(self) -> str:
        precisions = "/".join(f"{precision:.1f}" for precision in self.precisions)
        lengths = f"length {self.hypothesis_length}/{self.reference_length}"
        return f"{precisions}, BP {self.brevity_penalty:.3f}, {lengths}"


class TokenMatch(NamedTuple):
    """A hypothesis token, the longest n-gram around it that a reference has too, and its clipping."""

    token: Token
    longest_ngram: int
    occurrences: int  # in the hypothesis
    allowed: int  # the most in any one reference


class Bleu(Metric[BleuScore, tuple[TokenMatch, ...]]):
    name = "bleu"
    label = "BLEU"

    def __init__(
        self,
        setup: Setup,
        smooth: Annotated[str, choice(["exp", "floor", "add-k", "none"])] = "exp",
        smooth_value: Annotated[float | None, not_negative] = None,
        max_order: Annotated[int | None, parse_order] = None,
        weights: Annotated[tuple[float, ...] | None, list_of(not_negative)] = None,
        tokenize: Tokenize = "auto",
        model: Annotated[str | None, path] = None,
    ) -> None:
        super().__init__(setup)
        self.rules = setup.rules_for(tokenize)
        if model:
            from hypref.text.sentencepiece import load_sentencepiece

            if tokenize != "auto":
                raise OptionError("bleu.model is a tokeniser, so it cannot go with bleu.tokenize")
            name, pieces = load_sentencepiece(model)
            self.rules, self.other_tokens = replace(setup.rules, tokenize=name, own=pieces), "spm"
        self._weights = _weights(weights, max_order)
        self._order = len(self._weights)
        self.width = 3 + 2 * self._order
        self._smooth = smooth
        self._smooth_value = _DEFAULT_SMOOTH_VALUES.get(smooth, 0.0) if smooth_value is None else smooth_value
        if smooth == "floor" and self._smooth_value > 1:  # no match would count for more than one
            raise OptionError(f"bleu.smooth-value must be at most 1 for floor, not {self._smooth_value:g}")

        value = f"[{self._smooth_value!r}]" if smooth in _DEFAULT_SMOOTH_VALUES else ""
        choices = [f"smooth:{smooth}{value}", f"order:{self._order}"]
        if len(set(self._weights)) > 1:
            choices.append(f"weights:{','.join(map(repr, self._weights))}")
        self.signature = self._sign(self.rules, *choices, "eff:no")
        self._line_signature = self._sign(self.rules, *choices, "eff:yes")

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        return np.array([self._count(*segment.tokens(self.rules)) for segment in segments], dtype=np.float64)

    def batch_statistics(self, batch: Batch) -> Statistics:
        encoded = batch.encoded(self.rules)
        length, *others = (np.fromiter(map(len, column), np.int64) for column in encoded)
        ascending = np.sort(others, axis=0)  # so that the shorter of two that are as near comes first
        nearest = ascending[np.abs(ascending - length).argmin(axis=0), np.arange(len(batch))]
        matches = count_matches(by_segment(encoded), self._order, batch.references)
        totals = np.maximum(0, length[:, None] - np.arange(self._order))
        return np.column_stack([np.ones(len(batch)), length, nearest, matches, totals])

    def _count(self, hypothesis: list[str], references: list[list[str]]) -> list[int]:
        length = len(hypothesis)
        nearest = min(map(len, references), key=lambda other: (abs(other - length), other))
        matches = [0] * self._order
        for index in range(self._order):
            matches[index] = _clipped_matches(hypothesis, references, index + 1)
            if not matches[index]:
                break
        totals = [max(0, length - index) for index in range(self._order)]
        return [1, length, nearest, *matches, *totals]

    def corpus_score(self, totals: Sequence[float]) -> BleuScore:
        return self._score(totals, effective_order=False)

    def line_score(self, statistics: Sequence[float], segment: Segment) -> BleuScore:
        # A line of two words has no 4-grams; leaving those orders out lets it reach 100.
        return self._score(statistics, effective_order=True)

    def batch_line_scores(self, rows: Statistics, segments: Sequence[Segment]) -> list[BleuScore]:
        counts = rows[:, 1:].astype(np.int64)
        lengths, matches, totals = np.hsplit(counts, [2, 2 + self._order])
        precisions, counted = self._batch_precisions(matches, totals)
        penalties = list(map(brevity_penalty, *lengths.T.tolist()))
        scores = 100 * np.array(penalties) * _geometric_means(precisions, counted * np.array(self._weights))
        by_order = (zip(*each.T.tolist(), strict=True) for each in (100 * precisions, matches, totals))
        columns = scores.tolist(), repeat(self._line_signature), *by_order, penalties, *lengths.T.tolist()
        return scores_from(BleuScore, len(rows), *columns)

    def figures(self, totals: Statistics) -> NDArray[np.float64]:
        matches, ngrams = np.hsplit(totals[:, 3:], 2)
        if self._smooth == "add-k" or not matches.all():  # only then does smoothing come into it
            return super().figures(totals)
        log_mean = np.average(np.log(matches / ngrams), axis=1, weights=self._weights)
        return np.asarray(100 * np.exp(log_mean + np.minimum(0, 1 - totals[:, 2] / totals[:, 1])))

    def length_penalty(self, score: BleuScore) -> float:
        return score.brevity_penalty

    def _score(self, statistics: Sequence[float], effective_order: bool) -> BleuScore:
        segments, length, reference_length, *counts = map(int, statistics)
        matches, totals = tuple(counts[: self._order]), tuple(counts[self._order :])
        penalty = brevity_penalty(length, reference_length)
        precisions = list(self._precisions(matches, totals)) if matches[0] else []
        padded = (*precisions, *[0.0] * (self._order - len(precisions)))
        mean = _geometric_mean(precisions if effective_order else padded, self._weights)
        score = 100 * penalty * mean if segments else None
        signature = self._line_signature if effective_order else self.signature
        percentages = tuple(100 * precision for precision in padded)
        return BleuScore(score, signature, percentages, matches, totals, penalty, length, reference_length)

    def _precisions(self, matches: Sequence[int], totals: Sequence[int]) -> Iterator[float]:
        """Smoothed precisions, up to the last order that has any n-grams."""
        halved = 1.0
        for index, (matched, total) in enumerate(zip(matches, totals, strict=True)):
            added = self._smooth_value if self._smooth == "add-k" and index else 0
            if total + added == 0:
                return
            if matched + added:
                yield (matched + added) / (total + added)
            elif self._smooth == "exp":
                halved /= 2
                yield halved / total
            else:
                yield self._smooth_value / total if self._smooth == "floor" else 0.0

    def _batch_precisions(self, matches: Counts, totals: Counts) -> tuple[Statistics, NDArray[np.bool_]]:
        """The `_precisions` of each row, padded with zeros, and which of them count."""
        added = (np.arange(self._order) > 0) * self._smooth_value * (self._smooth == "add-k")
        matched, ngrams = matches + added, totals + added
        counted = (ngrams > 0) & (matches[:, :1] > 0)
        if self._smooth == "exp":
            matched = np.where(matches, matched, np.where(matches, 1, 0.5).cumprod(axis=1))
        elif self._smooth == "floor":
            matched = np.where(matches, matched, self._smooth_value)
        return np.divide(matched, ngrams, out=np.zeros_like(matched), where=counted), counted

    def explain(self, segment: Segment) -> tuple[TokenMatch, ...]:
        hypothesis, references = segment.tokens(self.rules)
        longest = [0] * len(hypothesis)
        for order in range(1, self._order + 1):
            known = {ngram for reference in references for ngram in _ngrams(reference, order)}
            for start, ngram in enumerate(_ngrams(hypothesis, order)):
                if ngram in known:
                    longest[start : start + order] = [order] * order
        occurrences = Counter(hypothesis)
        allowed = [Counter(reference) for reference in references]
        return tuple(
            TokenMatch(token, order, occurrences[token.text], max(counts[token.text] for counts in allowed))
            for token, order in zip(self.rules.placed_tokens(segment.hypothesis), longest, strict=True)
        )


def _weights(weights: tuple[float, ...] | None, max_order: int | None) -> tuple[float, ...]:
    if weights is None:
        return (1.0,) * (max_order or 4)
    if not any(weights):
        raise OptionError("bleu.weights needs at least one weight above 0")
    if max_order is not None and len(weights) != max_order:
        raise OptionError(f"bleu.weights has {len(weights)} weights, but bleu.max-order is {max_order}")
    return weights


def _ngrams(tokens: list[str], order: int) -> Iterator[_Ngram]:
    return zip(*[tokens[start:] for start in range(order)], strict=False)


def _clipped_matches(hypothesis: list[str], references: list[list[str]], order: int) -> int:
    """The number of matching n-grams. Each counts at most as often as one reference has it."""
    ngrams = list(_ngrams(hypothesis, order))
    distinct = set(ngrams)
    if len(distinct) == len(ngrams):  # with no repeats there is nothing to clip
        return len(ngrams) - len(distinct.difference(*[_ngrams(tokens, order) for tokens in references]))
    allowed = [Counter(_ngrams(tokens, order)) for tokens in references]
    return sum(
        min(count, max([counts.get(ngram, 0) for counts in allowed]))
        for ngram, count in Counter(ngrams).items()
    )


def brevity_penalty(length: int, reference_length: int) -> float:
    if length >= reference_length:
        return 1.0
    return math.exp(1 - reference_length / length) if length else 0.0


def _geometric_mean(values: Sequence[float], weights: Sequence[float]) -> float:
    """The mean by relative weights. Those past the last value are left out."""
    weighted = [(value, weight) for value, weight in zip(values, weights, strict=False) if weight]
    if not weighted or not all(value for value, _ in weighted):
        return 0.0
    total = sum(weight for _, weight in weighted)
    return math.exp(sum(weight * math.log(value) for value, weight in weighted) / total)


def _geometric_means(values: Statistics, weights: Statistics) -> Statistics:
    """The `_geometric_mean` of each row. numpy's logarithm and power could differ in the last bit."""
    totals = row_sums(weights)
    is_zero = ((values == 0) & (weights > 0)).any(axis=1) | (totals == 0)
    logarithms = np.fromiter(map(math.log, np.where(values, values, 1).ravel().tolist()), np.float64)
    exponents = row_sums(weights * logarithms.reshape(values.shape)) / np.where(is_zero, 1, totals)
    return np.where(is_zero, 0.0, list(map(math.exp, exponents.tolist())))


class BleuWording(Wording[Bleu, BleuScore, tuple[TokenMatch, ...]], of=Bleu):
    digits = 1

    def summary(self, score: BleuScore) -> str:
        precisions = "/".join(
            f"{precision:.0f}" if total else "–"
            for precision, total in zip(score.precisions, score.totals, strict=True)
        )
        return f"{self.brief(score)} ({precisions}, BP {score.brevity_penalty:.2f})"

    def describe_word(self, detail: tuple[TokenMatch, ...], offset: int) -> str | None:
        index = token_at(tuple(match.token for match in detail), offset)
        if index is None:
            return None
        match = detail[index]
        if not match.allowed:
            return "in no reference"
        if match.occurrences > match.allowed:
            return f"clipped, {match.allowed} of {match.occurrences} count"
        order = match.longest_ngram
        return "matches only on its own" if order == 1 else f"in a matching {order}-gram"

    def corpus_describe(self, score: BleuScore) -> str:
        counts = enumerate(zip(score.matches, score.totals, score.precisions, strict=True), start=1)
        orders = [
            f"{order}-gram {matched}/{total} {_percentage(precision, matched / total)}"
            for order, (matched, total, precision) in counts
            if total
        ]
        penalty = f"BP {score.brevity_penalty:.2f}"
        if score.brevity_penalty < 1:
            penalty += f" (length {score.hypothesis_length}/{score.reference_length})"
        return " · ".join([*orders, penalty])


def _percentage(precision: float, unsmoothed: float) -> str:
    return (
        f"{precision:.0f}%" if math.isclose(precision, 100 * unsmoothed) else f"→ {precision:.0f}% smoothed"
    )
