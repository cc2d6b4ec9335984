"""chrF (Popović 2015): an F-score of character n-grams. chrF++ adds words and word pairs."""

import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, repeat
from typing import Annotated, ClassVar

import numpy as np
from numpy.typing import NDArray

from hypref.alignment.ngram_matches import Counts, count_matches
from hypref.metrics.base import Metric, Score, Setup, Statistics, Tokenize, row_sums, scores_from
from hypref.metrics.wording import Wording
from hypref.segment import Batch, Segment, by_pair
from hypref.text.excerpts import quote
from hypref.text.rewrites import SINGLE_SPACES
from hypref.text.rules import Token
from hypref.text.tokenizers import Tokenizer
from hypref.validation import number, whole_number

_EPSILON = 1e-16
_PUNCTUATION = frozenset(string.punctuation)
_LONGEST_WORD = 60  # of those that are searched for a shared piece
_WORDS_SEARCHED = 40


@dataclass(frozen=True, slots=True)
class ChrfScore(Score):
    """chrF, from 0 to 100. `precision` and `recall` are means over the orders that both sides have."""

    precision: float
    recall: float


@dataclass(frozen=True)
class CharacterOverlap:
    """chrF's counts against `references[reference]`, the best, by order: characters, then words."""

    reference: int
    hypothesis_tokens: tuple[Token, ...]
    reference_tokens: tuple[Token, ...]
    matches: tuple[int, ...]
    reference_totals: tuple[int, ...]


def _split_words(text: str) -> list[str]:
    """chrF++'s words. One ASCII punctuation mark comes off each: the last character, else the first."""
    words: list[str] = []
    for word in text.split():
        if word[-1] in _PUNCTUATION and len(word) > 1:
            words += word[:-1], word[-1]
        elif word[0] in _PUNCTUATION and len(word) > 1:
            words += word[0], word[1:]
        else:
            words.append(word)
    return words


def _without_spaces(text: str) -> str:
    # Of all white space only the plain space is printable.
    return text.replace(" ", "") if text.isprintable() else "".join(text.split())


class Chrf(Metric[ChrfScore, CharacterOverlap]):
    name = "chrf"
    label = "chrF"
    _default_word_order: ClassVar[int] = 0

    def __init__(
        self,
        setup: Setup,
        char_order: Annotated[int, whole_number(1, 20)] = 6,
        word_order: Annotated[int | None, whole_number(0, 20)] = None,
        beta: Annotated[float, number("from 0 to 1000", lambda value: 0 <= value <= 1000)] = 2.0,
        whitespace: bool = False,
        eps_smoothing: bool = False,
        tokenize: Tokenize = None,
    ) -> None:
        super().__init__(setup)
        self.char_order = char_order
        self.word_order = self._default_word_order if word_order is None else word_order
        self.beta = beta
        self._whitespace = whitespace
        self._eps_smoothing = eps_smoothing
        self.width = 1 + 3 * (char_order + self.word_order)

        self._text_rules = setup.rules_for("none")
        if setup.alternatives:
            self._text_rules = replace(self._text_rules, own=Tokenizer(str.split, (SINGLE_SPACES,)))
        self.rules = setup.rules_for("char")
        words = setup.words_for(tokenize)
        used = words.tokenize if self.word_order else "none"
        if words.tokenize == "none":
            words = replace(words, tokenize="chrf", own=Tokenizer(_split_words))
        self._word_rules = words
        self._note_tokens(used, tokenize)
        self.signature = self._sign(
            words if self.word_order else self._text_rules,
            f"nc:{char_order}|nw:{self.word_order}|beta:{beta!r}",
            f"space:{'yes' if whitespace else 'no'}|eff:{'no' if eps_smoothing else 'yes'}",
        )

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows, _ = self._best(segments)
        return np.column_stack([np.ones(len(rows)), rows])

    def batch_statistics(self, batch: Batch) -> Statistics:
        if self._whitespace or self._eps_smoothing:
            return super().batch_statistics(batch)
        units = (self.rules, self.char_order), (self._word_rules, self.word_order)
        counts = np.hstack(
            [_count_ngrams(by_pair(batch.encoded(rules)), orders) for rules, orders in units if orders]
        )
        if batch.references > 1:
            best = self._batch_figures(counts)[0].reshape(len(batch), -1).argmax(axis=1)
            counts = counts[np.arange(len(batch)) * batch.references + best]
        return np.column_stack([np.ones(len(batch)), counts])

    def _best(self, segments: Sequence[Segment]) -> tuple[Counts, list[int]]:
        """For each segment, the counts against the reference that it scores best on, and that one's index."""
        counted = [
            segment.counted(self.rules) if len(segment.present) > 1 else segment.present
            for segment in segments
        ]
        texts: list[str] = []
        for segment, indexes in zip(segments, counted, strict=True):
            for index in indexes:
                texts += segment.hypothesis, segment.references[index]
        rows = self._count(texts)
        if len(rows) == len(segments):
            return rows, [indexes[0] for indexes in counted]
        candidates = enumerate(self._figures(row)[0] for row in rows.tolist())
        best = [max(islice(candidates, len(indexes)), key=lambda at: at[1])[0] for indexes in counted]
        flat = [index for indexes in counted for index in indexes]
        return rows[best], [flat[row] for row in best]

    def _count(self, texts: list[str]) -> Counts:
        """For each pair of texts and each order: the n-grams of the hypothesis, of the reference, of both."""
        rewritten = map(self._text_rules.rewrite, texts)
        characters = list(rewritten) if self._whitespace else list(map(_without_spaces, rewritten))
        counts = [_count_ngrams(characters, self.char_order)]
        if self.word_order:
            counts.append(_count_ngrams(list(map(self._word_rules.tokens, texts)), self.word_order))
        return np.hstack(counts)

    def _figures(self, counts: Sequence[float]) -> tuple[float, float, float]:
        """F, precision and recall, from the counts of all orders."""
        orders = list(zip(counts[::3], counts[1::3], counts[2::3], strict=True))
        shares = [(both / here, both / there) for here, there, both in orders if here and there]
        precision = sum(share for share, _ in shares) / max(1, len(shares))
        recall = sum(share for _, share in shares) / max(1, len(shares))
        if self._eps_smoothing:  # the mean of each order's F, in which a missing order is next to 0
            f_score = sum(
                self._f_score(
                    both / here if here else _EPSILON, both / there if there else _EPSILON, _EPSILON
                )
                for here, there, both in orders
            ) / len(orders)
        else:
            f_score = self._f_score(precision, recall)
        return 100 * f_score, 100 * precision, 100 * recall

    def _batch_figures(self, counts: Counts | Statistics) -> Statistics:
        """The `_figures` of many rows of counts, without eps smoothing, as three rows."""
        here, there, both = (counts[:, start::3] for start in range(3))
        orders = np.maximum(1, ((here > 0) & (there > 0)).sum(axis=1))
        precision, recall = (row_sums(both / np.maximum(1, total)) / orders for total in (here, there))
        weight = self.beta**2
        below = weight * precision + recall
        f_score = (1 + weight) * precision * recall / np.where(below, below, 1)
        return np.array([100 * f_score, 100 * precision, 100 * recall])

    def _f_score(self, precision: float, recall: float, undefined: float = 0.0) -> float:
        weight = self.beta**2
        below = weight * precision + recall
        return (1 + weight) * precision * recall / below if below else undefined

    def corpus_score(self, totals: Sequence[float]) -> ChrfScore:
        f_score, precision, recall = self._figures(totals[1:])
        return ChrfScore(f_score if totals[0] else None, self.signature, precision, recall)

    def batch_line_scores(self, rows: Statistics, segments: Sequence[Segment]) -> Iterable[ChrfScore]:
        if self._eps_smoothing:
            return super().batch_line_scores(rows, segments)
        f_scores, *shares = self._batch_figures(rows[:, 1:]).tolist()
        return scores_from(ChrfScore, len(rows), f_scores, repeat(self.signature), *shares)

    def figures(self, totals: Statistics) -> NDArray[np.float64]:
        here, there, both = (totals[:, start::3] for start in (1, 2, 3))
        if self._eps_smoothing or not both.all():  # only then are some orders left out
            return super().figures(totals)
        precision, recall, weight = (both / here).mean(axis=1), (both / there).mean(axis=1), self.beta**2
        return np.asarray(100 * (1 + weight) * precision * recall / (weight * precision + recall))

    def explain(self, segment: Segment) -> CharacterOverlap:
        rows, (reference,) = self._best([segment])
        counts = rows[0].tolist()
        tokens = segment.placed_tokens(self._word_rules, reference)
        return CharacterOverlap(reference, *tokens, tuple(counts[2::3]), tuple(counts[1::3]))


class ChrfPlusPlus(Chrf):
    name = "chrf++"
    label = "chrF++"
    _default_word_order = 2


def _count_ngrams(texts: Sequence[Sequence[str]], orders: int) -> Counts:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    totals = np.maximum(0, lengths[:, None] - np.arange(orders))
    # Where the reference is too short for an order, the hypothesis's n-grams do not count against it.
    here, there = totals[::2] * (totals[1::2] > 0), totals[1::2]
    return np.stack([here, there, count_matches(texts, orders)], axis=2).reshape(-1, 3 * orders)


class ChrfWording(Wording[Chrf, ChrfScore, CharacterOverlap], of=Chrf):
    digits = 1

    def describe(self, score: ChrfScore, detail: CharacterOverlap) -> str:
        longest = self.metric.char_order
        named = {0: "characters", longest - 1: f"{longest}-grams"} if longest > 1 else {0: "characters"}
        if self.metric.word_order:
            named = dict(enumerate(("words", "word pairs")[: self.metric.word_order], start=longest))
        found = ", ".join(
            f"{detail.matches[order]}/{detail.reference_totals[order]} {name}"
            for order, name in named.items()
            if detail.reference_totals[order]
        )
        credit = "" if self.metric.word_order else _partial_credit(detail)
        return " · ".join(filter(None, [self.corpus_describe(score), found and f"finds {found}", credit]))

    def describe_token(self, detail: CharacterOverlap, index: int) -> str:
        word = detail.hypothesis_tokens[index].text
        wanted = [token.text for token in detail.reference_tokens]
        if word in wanted:
            return "in the reference"
        piece = _shared_piece(word, " ".join(wanted))
        if len(piece) < 2:
            return "at most single characters match" if piece else "none of its characters match"
        return f"credit for {quote(piece)}"

    def corpus_describe(self, score: ChrfScore) -> str:
        return f"precision {score.precision:.0f}%, recall {score.recall:.0f}% (β {self.metric.beta:g})"


def _partial_credit(detail: CharacterOverlap) -> str:
    """The near miss that earns most, which a score of whole words would count as wrong."""
    wanted = dict.fromkeys(token.text for token in detail.reference_tokens)
    missing = dict.fromkeys(token.text for token in detail.hypothesis_tokens if token.text not in wanted)
    reference = " ".join(wanted)
    pieces = [(_shared_piece(word, reference), word) for word in islice(missing, _WORDS_SEARCHED)]
    piece, word = max(pieces, key=lambda pair: len(pair[0]), default=("", ""))
    return f"{quote(word, 24)} gets credit for {quote(piece, 24)}" if len(piece) > 3 and piece != word else ""


def _shared_piece(word: str, reference: str) -> str:
    """The longest stretch of the word that the reference has."""
    word, piece = word[:_LONGEST_WORD], ""
    for start in range(len(word)):
        while (
            start + len(piece) < len(word) and (longer := word[start : start + len(piece) + 1]) in reference
        ):
            piece = longer
    return piece
