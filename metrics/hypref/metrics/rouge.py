"""ROUGE: the share of words, word pairs or a common subsequence that a summary and its reference have."""

from bisect import bisect
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, pairwise, repeat
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike
from rapidfuzz.distance import LCSseq

from hypref.alignment.ngram_matches import Counts, count_matches
from hypref.alignment.subsequences import Shared, lcs, union_lcs
from hypref.metrics.base import Metric, Score, Setup, Statistics, Tokenize, scores_from
from hypref.metrics.wording import MeanWording
from hypref.segment import Batch, Segment, by_pair
from hypref.text.excerpts import plural, quote
from hypref.text.rules import Token, TokenRules, token_at
from hypref.text.sentences import sentence_starts
from hypref.text.stems import Language
from hypref.text.word_rules import SENTENCE_BREAK, WordRules, stemmer_name

_GAPS_SHOWN = 2
_LETTERS = [chr(code) for code in range(1, 256)]


@dataclass(frozen=True, slots=True)
class RougeScore(Score):
    """ROUGE's F, with precision and recall, from 0 to 1. A corpus has the mean of its lines for each."""

    precision: float | None
    recall: float | None

    def _parts(self) -> str:
        return f"precision {self.precision:.4f}, recall {self.recall:.4f}"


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
    references: int  # how many were tried


class _Rouge(Metric[RougeScore, RougeOverlap]):
    width = 4
    rules: WordRules
    shares_options_with = "rouge"

    _order: ClassVar[int] = 1  # the words in a unit

    def __init__(
        self, setup: Setup, stem: bool | None = None, language: Language = None, tokenize: Tokenize = None
    ) -> None:
        super().__init__(setup)
        stems = language if stem is None else (language or "english") if stem else None
        rules = self._own_words("rouge", tokenize)
        self.rules = replace(
            rules, punctuation=tokenize is not None, sentence_marks=True, stem_language=stems
        )
        self._stemmer = f"stem:{stemmer_name(stems)}"
        self.signature = self._sign(self.rules, self._stemmer)

    def _matches(self, segments: Sequence[Segment], texts: list[str]) -> ArrayLike:
        """The number of matches in each pair of `texts`, which are the segments' from `_encode`."""
        return count_matches(texts, self._order)[:, -1]

    def _shared(self, segment: Segment, reference: int) -> Shared:
        """The matched words against one reference, by its index among those that count."""
        ours, theirs = segment.derive(_encode, self.rules)[2 * reference : 2 * reference + 2]
        return Shared(_covered(ours, theirs, self._order), _covered(theirs, ours, self._order))

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        return self._best(segments)[:, :4]

    def batch_statistics(self, batch: Batch) -> Statistics:
        texts = by_pair(batch.encoded(self.rules))
        matches = self._batch_matches(batch, texts)
        return self._choose(texts, matches, np.full(len(batch), batch.references))[:, :4]

    def _batch_matches(self, batch: Batch, texts: list[str]) -> ArrayLike:
        return batch.derive(_word_and_pair_matches, self.rules)[:, self._order - 1]

    def _best(self, segments: Sequence[Segment]) -> Statistics:
        """For each segment, against the first reference with the highest F: 1, F, precision, recall,
        the matches, the units of each side, and the index of that reference."""
        encoded = [segment.derive(_encode, self.rules) for segment in segments]
        texts = list(chain.from_iterable(encoded))
        return self._choose(
            texts, self._matches(segments, texts), np.fromiter(map(len, encoded), np.int64) // 2
        )

    def _choose(self, texts: list[str], counted: ArrayLike, sizes: Counts) -> Statistics:
        """The rows of `_best`, from the matches of all pairs. `sizes` are the numbers of references."""
        matches = np.asarray(counted)
        units = np.maximum(np.fromiter(map(len, texts), np.int64) - (self._order - 1), 0).reshape(-1, 2).T
        precision, recall = matches / np.maximum(units, 1)
        f = 2 * precision * recall / np.where(matches, precision + recall, 1)
        firsts = sizes.cumsum() - sizes
        best = np.lexsort((-f, np.repeat(firsts, sizes)))[firsts]
        columns = [column[best] for column in (f, precision, recall, matches, *units)]
        return np.column_stack([np.ones(len(sizes)), *columns, best - firsts])

    def corpus_score(self, totals: Sequence[float]) -> RougeScore:
        f, precision, recall = (total / totals[0] if totals[0] else None for total in totals[1:4])
        return RougeScore(f, self.signature, precision, recall)

    def batch_line_scores(self, rows: Statistics, segments: Sequence[Segment]) -> list[RougeScore]:
        f, *shares = rows[:, 1:4].T.tolist()
        return scores_from(RougeScore, len(rows), f, repeat(self.signature), *shares)

    def explain(self, segment: Segment) -> RougeOverlap:
        matches, total, reference_total, best = map(int, self._best([segment])[0, 4:])
        reference = segment.counted(self.rules)[best]
        tokens, reference_tokens = segment.derive(_placed, self.rules)[best]
        shared = self._shared(segment, best)
        missed = _longest_gaps(segment.references[reference], reference_tokens, set(shared.reference))
        matched = tuple(shared.hypothesis), tuple(shared.reference)
        tried = len(segment.counted(self.rules))
        return RougeOverlap(
            reference, tokens, reference_tokens, *matched, matches, total, reference_total, missed, tried
        )


class Rouge1(_Rouge):
    name = "rouge1"
    label = "ROUGE-1"


class Rouge2(_Rouge):
    name = "rouge2"
    label = "ROUGE-2"
    _order = 2


class RougeL(_Rouge):
    name = "rougeL"
    label = "ROUGE-L"

    def _matches(self, segments: Sequence[Segment], texts: list[str]) -> ArrayLike:
        return list(map(LCSseq.similarity, texts[::2], texts[1::2]))

    def _batch_matches(self, batch: Batch, texts: list[str]) -> ArrayLike:
        return self._matches((), texts)

    def _shared(self, segment: Segment, reference: int) -> Shared:
        return lcs(*segment.derive(_encode, self.rules)[2 * reference : 2 * reference + 2])


class RougeLsum(RougeL):
    """ROUGE-Lsum. Two more columns: whether the hypothesis, and a reference, has several sentences."""

    name = "rougeLsum"
    label = "ROUGE-Lsum"
    width = 6

    def __init__(
        self,
        setup: Setup,
        stem: bool | None = None,
        language: Language = None,
        tokenize: Tokenize = None,
        split_sentences: bool = False,
    ) -> None:
        super().__init__(setup, stem, language, tokenize)
        if split_sentences:
            self.rules = replace(self.rules, split_sentences=True)
            self.signature = self._sign(self.rules, self._stemmer, "split:punctuation")

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        split = [segment.derive(_sentences, self.rules) for segment in segments]
        flags = [(len(hypothesis) > 1, max(map(len, references)) > 1) for hypothesis, references in split]
        return np.column_stack([super().statistics(segments), flags])

    def batch_statistics(self, batch: Batch) -> Statistics:
        return self.statistics(batch.segments)  # encoding loses the sentence breaks

    def _matches(self, segments: Sequence[Segment], texts: list[str]) -> ArrayLike:
        matches: list[int] = []
        for segment in segments:
            if self._is_unsplit(segment):
                encoded = segment.derive(_encode, self.rules)
                matches += map(LCSseq.similarity, encoded[::2], encoded[1::2])
            else:
                matches += [len(shared.reference) for shared in segment.derive(_summary_matches, self.rules)]
        return matches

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
        advice = "Set rouge.split-sentences to find them by their punctuation."
        if not lines or self.rules.split_sentences or (split_hypotheses and split_references):
            return []
        if not split_hypotheses and not split_references:
            return [f"ROUGE-Lsum found no {marks}, so it equals ROUGE-L. {advice}"]
        side, other = ("hypothesis", "reference") if split_hypotheses else ("references", "hypothesis")
        return [
            f"ROUGE-Lsum found {marks} only in the {side}, and takes each {other} as one sentence. {advice}"
        ]


def _word_and_pair_matches(batch: Batch, rules: TokenRules) -> Counts:
    """The matches of ROUGE-1 and ROUGE-2, from one sort."""
    return count_matches(by_pair(batch.encoded(rules)), 2)


def _encode(segment: Segment, rules: TokenRules) -> list[str]:
    """The hypothesis and a reference, for each counted reference, with one character for each word.

    The words that the hypothesis lacks cannot match, and all get the same one.
    """
    hypothesis, references = segment.tokens(rules)
    if len(hypothesis) <= len(_LETTERS):
        letters = dict(zip(hypothesis, _LETTERS, strict=False))
    else:
        letters = dict(zip(dict.fromkeys(hypothesis), map(chr, count(1)), strict=False))
    ours = "".join(map(letters.__getitem__, hypothesis))
    texts: list[str] = []
    for reference in references:
        texts += ours, "".join(map(letters.get, reference, repeat("\0")))
    return texts


def _placed(segment: Segment, rules: TokenRules) -> list[tuple[tuple[Token, ...], tuple[Token, ...]]]:
    tokens = rules.placed_tokens(segment.hypothesis)
    return [(tokens, rules.placed_tokens(segment.references[index])) for index in segment.counted(rules)]


def _within(allowance: "Counter[Hashable]", units: Iterable[tuple[int, Hashable]]) -> list[int]:
    """The positions of the units that come before their allowance is spent."""
    kept = []
    for position, unit in units:
        if allowance[unit]:
            allowance[unit] -= 1
            kept.append(position)
    return kept


def _covered(words: str, other: str, order: int) -> list[int]:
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
    breaks = [mark.start() for mark in SENTENCE_BREAK.finditer(text)]
    if isinstance(rules, WordRules) and rules.split_sentences:
        breaks = sorted([*breaks, *sentence_starts(text)])
    parts = [text[start:end] for start, end in pairwise([0, *breaks, len(text)])]
    sentences = [rules.tokens(part) for part in parts if part.strip()] if breaks else [words]
    if list(chain.from_iterable(sentences)) != words:  # a tokeniser or normaliser looked across a break
        sentences = _split_by_offsets(text, breaks, rules)
    return [sentence for sentence in sentences if sentence]


def _split_by_offsets(text: str, breaks: list[int], rules: TokenRules) -> list[list[str]]:
    sentences: list[list[str]] = [[] for _ in range(len(breaks) + 1)]
    for token in rules.placed_tokens(text):
        sentences[bisect(breaks, token.start)].append(token.text)
    return sentences


def _summary_matches(segment: Segment, rules: TokenRules) -> list[Shared]:
    """What ROUGE-Lsum finds shared with each reference.

    A hypothesis word may serve several sentences, but counts no more often than the hypothesis has it.
    """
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
    """The longest stretches of a text that have no matched token, in the order of the text."""
    gaps = [(before + 1, after - 1) for before, after in pairwise([-1, *sorted(matched), len(tokens)])]
    spans = [(tokens[first].start, tokens[last].end) for first, last in gaps if first <= last]
    longest = sorted(spans, key=lambda span: span[0] - span[1])[:_GAPS_SHOWN]
    return tuple(" ".join(SENTENCE_BREAK.sub(" ", text[start:end]).split()) for start, end in sorted(longest))


class RougeWording(MeanWording[_Rouge, RougeScore, RougeOverlap], of=_Rouge):
    _matching = "{} shared"  # how the matches are found, with `{}` for their number and unit
    _unit = "{}"
    _if_matched = "shared"
    _if_only_present = "more often than in the reference"

    def summary(self, score: RougeScore) -> str:
        if score.score is None:
            return self.brief(score)
        return f"{self.brief(score)} (P {score.precision:.2f}, R {score.recall:.2f})"

    def describe(self, score: RougeScore, detail: RougeOverlap) -> str:
        unit = self._unit.format("token" if self.suffix else "word")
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
        if any(token.text == word for token in detail.reference_tokens):
            return self._if_only_present
        return "not in its best reference" if detail.references > 1 else "not in the reference"

    def corpus_describe(self, score: RougeScore) -> str:
        if score.score is None:
            return "no lines"
        return f"precision {score.precision:.3f} · recall {score.recall:.3f} · mean of lines"


class Rouge2Wording(RougeWording, of=Rouge2):
    _unit = "{} pair"
    _if_matched = "in a shared pair"
    _if_only_present = "in no pair that counts"


class RougeLWording(RougeWording, of=RougeL):
    _matching = "{} in the same order"
    _if_matched = "in order"
    _if_only_present = "out of order or repeated"


class RougeLsumWording(RougeLWording, of=RougeLsum):
    _matching = "{} in order within sentences"
