"""ROUGE: the share of words, word pairs or a common subsequence that a summary and its reference have."""

from abc import abstractmethod
from bisect import bisect
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, pairwise, repeat
from typing import ClassVar

import numpy as np

from hypref.metrics.base import Score, Setup, Statistics, parse_tokenize
from hypref.metrics.line_mean import LineMean
from hypref.segment import Segment
from hypref.text.excerpts import plural, quote
from hypref.text.rules import Token, TokenRules, token_at
from hypref.text.stems import parse_language
from hypref.text.word_rules import SENTENCE_BREAK, stemmer_name
from hypref.validation import boolean
from hypref.words.subsequences import Shared, lcs, lcs_length, union_lcs

_GAPS_SHOWN = 2

# Matches, and the units of the hypothesis and of the reference.
_Counts = tuple[int, int, int]


@dataclass(frozen=True, slots=True)
class RougeScore(Score):
    """`score` is F. All three run from 0 to 1, and a corpus has the mean of its lines for each."""

    precision: float | None
    recall: float | None


@dataclass(frozen=True)
class RougeOverlap:
    """What a hypothesis shares with `references[reference]`, the one with the best F.

    `matches` and the totals count words, or word pairs for ROUGE-2. `hypothesis_matched` and
    `reference_matched` are the indexes of the tokens that lie in a match. `missed` quotes the longest
    stretches of the reference that do not.
    """

    reference: int
    hypothesis_tokens: tuple[Token, ...]
    reference_tokens: tuple[Token, ...]
    hypothesis_matched: tuple[int, ...]
    reference_matched: tuple[int, ...]
    matches: int
    hypothesis_total: int
    reference_total: int
    missed: tuple[str, ...]


class _Rouge(LineMean[RougeScore, RougeOverlap]):
    options = {"stem": boolean, "language": parse_language, "tokenize": parse_tokenize}
    width = 4

    _matching: ClassVar[str]  # how the matches are found, with `{}` for their number and unit
    _unit: ClassVar[str] = "{}"
    _if_matched: ClassVar[str]
    _if_only_present: ClassVar[str]

    def __init__(
        self, setup: Setup, stem: bool | None = None, language: str | None = None, tokenize: str | None = None
    ) -> None:
        stems = language if stem is None else (language or "english") if stem else None
        rules = self._word_rules(setup, tokenize, "rouge")
        self.rules = replace(
            rules, punctuation=tokenize is not None, sentence_marks=True, stem_language=stems
        )
        self._signature = self._sign(setup, self.rules, f"stem:{stemmer_name(stems)}")

    @abstractmethod
    def _counts(self, segment: Segment) -> list[_Counts]:
        """For each reference that is counted."""

    @abstractmethod
    def _shared(self, segment: Segment, reference: int) -> Shared:
        """`reference` counts among those that are counted."""

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        return np.array([self._row(segment) for segment in segments], dtype=np.float64)

    def _row(self, segment: Segment) -> tuple[float, ...]:
        counts = self._counts(segment)
        return 1, *_measures(counts[_best(counts)])

    def corpus_score(self, totals: Sequence[float]) -> RougeScore:
        lines, f, precision, recall = totals[:4]
        if not lines:
            return RougeScore(None, self._signature, None, None)
        return RougeScore(f / lines, self._signature, precision / lines, recall / lines)

    def line_score(self, statistics: Sequence[float], segment: Segment) -> RougeScore:
        return self.corpus_score(statistics)

    def explain(self, segment: Segment) -> RougeOverlap:
        counts = self._counts(segment)
        best = _best(counts)
        reference = segment.counted(self.rules)[best]
        tokens, reference_tokens = segment.placed_tokens(self.rules, reference)
        shared = self._shared(segment, best)
        missed = _longest_gaps(segment.references[reference], reference_tokens, set(shared.reference))
        matched = tuple(shared.hypothesis), tuple(shared.reference)
        return RougeOverlap(reference, tokens, reference_tokens, *matched, *counts[best], missed)

    def summary(self, score: RougeScore) -> str:
        if score.score is None:
            return self.brief(score)
        return f"{self.brief(score)} (P {score.precision:.2f}, R {score.recall:.2f})"

    def describe(self, score: RougeScore, detail: RougeOverlap) -> str:
        unit = self._unit.format("token" if self._unspaced_tokens else "word")
        parts = [
            self._matching.format(plural(detail.matches, unit)),
            f"precision {detail.matches}/{detail.hypothesis_total}",
            f"recall {detail.matches}/{detail.reference_total}",
        ]
        if detail.missed and detail.matches:
            parts.append("misses " + ", ".join(quote(text, 28) for text in detail.missed))
        return " · ".join(parts)

    def describe_word(self, detail: RougeOverlap, offset: int) -> str | None:
        index = token_at(detail.hypothesis_tokens, offset)
        if index is None or detail.hypothesis_tokens[index].end == offset:  # punctuation after a word
            return None
        if index in detail.hypothesis_matched:
            return self._if_matched
        word = detail.hypothesis_tokens[index].text
        present = any(token.text == word for token in detail.reference_tokens)
        return self._if_only_present if present else "not in the reference"

    def corpus_describe(self, score: RougeScore) -> str:
        if score.score is None:
            return "no lines"
        return f"precision {score.precision:.3f} · recall {score.recall:.3f} · mean of lines"


class Rouge1(_Rouge):
    name = "rouge1"
    label = "ROUGE-1"
    _matching = "{} shared"
    _if_matched = "shared"
    _if_only_present = "more often than in the reference"

    def _counts(self, segment: Segment) -> list[_Counts]:
        hypothesis, references = segment.tokens(self.rules)
        return [_count_shared(hypothesis, reference) for reference in references]

    def _shared(self, segment: Segment, reference: int) -> Shared:
        hypothesis, references = segment.tokens(self.rules)
        return Shared(
            _covered(hypothesis, references[reference], 1), _covered(references[reference], hypothesis, 1)
        )


class Rouge2(_Rouge):
    name = "rouge2"
    label = "ROUGE-2"
    _matching = "{} shared"
    _unit = "{} pair"
    _if_matched = "in a shared pair"
    _if_only_present = "in no pair that counts"

    def _counts(self, segment: Segment) -> list[_Counts]:
        hypothesis, references = segment.tokens(self.rules)
        pairs = list(pairwise(hypothesis))
        return [_count_shared(pairs, list(pairwise(reference))) for reference in references]

    def _shared(self, segment: Segment, reference: int) -> Shared:
        hypothesis, references = segment.tokens(self.rules)
        return Shared(
            _covered(hypothesis, references[reference], 2), _covered(references[reference], hypothesis, 2)
        )


class RougeL(_Rouge):
    name = "rougeL"
    label = "ROUGE-L"
    _matching = "{} in the same order"
    _if_matched = "in order"
    _if_only_present = "out of order or repeated"

    def _counts(self, segment: Segment) -> list[_Counts]:
        hypothesis, references = segment.tokens(self.rules)
        return [(lcs_length(hypothesis, words), len(hypothesis), len(words)) for words in references]

    def _shared(self, segment: Segment, reference: int) -> Shared:
        hypothesis, references = segment.tokens(self.rules)
        return lcs(hypothesis, references[reference])


class RougeLsum(RougeL):
    """Two more columns: whether the hypothesis, and whether a reference, has several sentences."""

    name = "rougeLsum"
    label = "ROUGE-Lsum"
    width = 6
    _matching = "{} in order within sentences"

    def _row(self, segment: Segment) -> tuple[float, ...]:
        hypothesis, references = segment.derive(_sentences, self.rules)
        return *super()._row(segment), len(hypothesis) > 1, max(map(len, references)) > 1

    def _counts(self, segment: Segment) -> list[_Counts]:
        if self._is_unsplit(segment):
            return super()._counts(segment)
        hypothesis, references = segment.tokens(self.rules)
        return [
            (len(shared.reference), len(hypothesis), len(reference))
            for shared, reference in zip(
                segment.derive(_summary_matches, self.rules), references, strict=True
            )
        ]

    def _shared(self, segment: Segment, reference: int) -> Shared:
        if self._is_unsplit(segment):
            return super()._shared(segment, reference)
        return segment.derive(_summary_matches, self.rules)[reference]

    def _is_unsplit(self, segment: Segment) -> bool:
        hypothesis, references = segment.derive(_sentences, self.rules)
        return max(map(len, (hypothesis, *references))) <= 1

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        lines, *_, split_hypotheses, split_references = totals
        marks = "sentence breaks (newlines, <n> or <t> </t>)"
        if not lines or (split_hypotheses and split_references):
            return []
        if not split_hypotheses and not split_references:
            return [f"ROUGE-Lsum found no {marks}, so it equals ROUGE-L."]
        side, other = ("hypothesis", "reference") if split_hypotheses else ("references", "hypothesis")
        return [f"ROUGE-Lsum found {marks} only in the {side}, and takes each {other} as one sentence."]


def _measures(counts: _Counts) -> tuple[float, float, float]:
    matches, hypothesis_total, reference_total = counts
    if not matches:
        return 0.0, 0.0, 0.0
    precision, recall = matches / hypothesis_total, matches / reference_total
    return 2 * precision * recall / (precision + recall), precision, recall


def _best(counts: list[_Counts]) -> int:
    """The first of the references with the highest F."""
    return 0 if len(counts) == 1 else max(range(len(counts)), key=lambda index: _measures(counts[index])[0])


def _count_shared(hypothesis: Sequence[Hashable], reference: Sequence[Hashable]) -> _Counts:
    """A unit counts as often as the side has it that has it less often."""
    distinct = set(hypothesis)
    if len(distinct) == len(hypothesis):
        matches = len(distinct.intersection(reference))
    else:
        counts = Counter(hypothesis)
        matches = sum(map(min, counts.values(), map(Counter(reference).get, counts, repeat(0))))
    return matches, len(hypothesis), len(reference)


def _within(allowance: "Counter[Hashable]", units: Iterable[tuple[int, Hashable]]) -> list[int]:
    """The positions of the units that come before their allowance is spent."""
    kept = []
    for position, unit in units:
        if allowance[unit]:
            allowance[unit] -= 1
            kept.append(position)
    return kept


def _covered(words: list[str], other: list[str], order: int) -> list[int]:
    """The positions of the words in an n-gram that counts."""
    units, others = (words, other) if order == 1 else (pairwise(words), pairwise(other))
    starts = _within(Counter(others), enumerate(units))
    return sorted({start + step for start in starts for step in range(order)})


def _sentences(segment: Segment, rules: TokenRules) -> tuple[list[list[str]], list[list[list[str]]]]:
    """The tokens of the hypothesis and of each counted reference, by sentence."""
    hypothesis, references = segment.tokens(rules)
    texts = [segment.references[index] for index in segment.counted(rules)]
    return _split(segment.hypothesis, hypothesis, rules), list(map(_split, texts, references, repeat(rules)))


def _split(text: str, words: list[str], rules: TokenRules) -> list[list[str]]:
    parts = SENTENCE_BREAK.split(text)
    sentences = [words] if len(parts) == 1 else [rules.tokens(part) for part in parts if part.strip()]
    if list(chain.from_iterable(sentences)) != words:  # a tokeniser or normaliser looked across a break
        sentences = _split_by_offsets(text, rules)
    return [sentence for sentence in sentences if sentence]


def _split_by_offsets(text: str, rules: TokenRules) -> list[list[str]]:
    breaks = [mark.start() for mark in SENTENCE_BREAK.finditer(text)]
    sentences: list[list[str]] = [[] for _ in range(len(breaks) + 1)]
    for token in rules.placed_tokens(text):
        sentences[bisect(breaks, token.start)].append(token.text)
    return sentences


def _summary_matches(segment: Segment, rules: TokenRules) -> list[Shared]:
    """A hypothesis word may serve several sentences, but counts no more often than the hypothesis has it."""
    words, reference_words = segment.tokens(rules)
    hypothesis, references = segment.derive(_sentences, rules)
    found = []
    for sentences, theirs in zip(references, reference_words, strict=True):
        used, taken = union_lcs(hypothesis, sentences)
        taken = _within(Counter(words), ((index, theirs[index]) for index in taken))
        used = _within(Counter(theirs[index] for index in taken), ((index, words[index]) for index in used))
        found.append(Shared(used, taken))
    return found


def _longest_gaps(text: str, tokens: tuple[Token, ...], matched: set[int]) -> tuple[str, ...]:
    """In the order of the text."""
    gaps = [(before + 1, after - 1) for before, after in pairwise([-1, *sorted(matched), len(tokens)])]
    spans = [(tokens[first].start, tokens[last].end) for first, last in gaps if first <= last]
    longest = sorted(spans, key=lambda span: span[0] - span[1])[:_GAPS_SHOWN]
    return tuple(" ".join(SENTENCE_BREAK.sub(" ", text[start:end]).split()) for start, end in sorted(longest))
