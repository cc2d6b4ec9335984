"""B-WER and U-WER: the word error rates on a list of words, such as names, and on the rest (Le et al. 2021).

A substitution or a deletion counts by the reference's word, and an insertion by the inserted one.
"""

import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Annotated, ClassVar

import numpy as np

from hypref.metrics.base import Attachment, Metric, Setup, Statistics, Tokenize
from hypref.metrics.wer import Alignment, Distance, Wer, WerScore, WerWording
from hypref.segment import Batch, Segment
from hypref.text.rules import TokenRules
from hypref.text.words import unicode_pattern
from hypref.validation import OptionError, is_list, list_of, path, text

WORD_LIST = Attachment("b-wer.words", "words")

_Given = str | frozenset[str] | tuple[str, ...] | None  # a file; one list; each segment's, joined by spaces


def _parse_words(name: str, value: object) -> _Given:
    if not (is_list(value) or isinstance(value, set)):
        return path(name, value)
    items = list(value)
    if items and not any(isinstance(item, str) for item in items):
        return tuple(" ".join(list_of(text)(name, item)) for item in items)
    return frozenset(list_of(text)(name, items))


def signed_words(name: str, lines: Iterable[str]) -> str:
    """What a signature calls a list of words: the name of its file, if it has one, and a checksum."""
    text = "\n".join(" ".join(line.split()) for line in lines).rstrip()
    return f"{name.replace('|', '_')}[{zlib.crc32(text.encode(errors='surrogatepass')):08x}]"


class BiasedWer(Wer):
    """WER on the listed words."""

    name = "b-wer"
    label = "B-WER"
    shares_options_with = "wer"
    counts_listed: ClassVar[bool] = True

    def __init__(
        self,
        setup: Setup,
        words: Annotated[_Given, _parse_words] = None,
        distance: Distance = None,
        tokenize: Tokenize = None,
    ) -> None:
        super().__init__(setup, distance, tokenize)
        self.weights = None  # the costs only choose the alignment
        self._given = words
        self._for_all = " ".join(words) if isinstance(words, frozenset) else ""
        if isinstance(words, frozenset | tuple):
            listed = signed_words("", sorted(words) if isinstance(words, frozenset) else words)
        else:
            listed = setup.word_list
        self.signature = self._sign(self.rules, *self._choices, f"words:{listed}")

    def attachments(self) -> Mapping[Attachment, object]:
        if self._given is None:
            raise OptionError(f"{self.name} needs a list of words: name its file with --words or b-wer.words")
        return {} if isinstance(self._given, frozenset) else {WORD_LIST: self._given}

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        return np.array(list(map(self._count_chosen, segments)), dtype=np.float64)

    def batch_statistics(self, batch: Batch) -> Statistics:
        return Metric.batch_statistics(self, batch)

    def _count_chosen(self, segment: Segment) -> tuple[int, ...]:
        choice, edits = self.fewest_edits(segment)
        hypothesis, references = segment.tokens(self.rules)
        listed = _entries(segment.attached.get(WORD_LIST.key, self._for_all), self.rules)
        here, there = (
            [is_listed == self.counts_listed for is_listed in _marks(words, listed)]
            for words in (hypothesis, references[choice])
        )
        errors = dict.fromkeys(("substitution", "deletion", "insertion"), 0)
        for kind, written, wanted in edits:
            if kind != "match":
                errors[kind] += sum(there[j] for j in wanted) if wanted else sum(here[i] for i in written)
        return *errors.values(), sum(there), sum(errors.values()), 0


class UnbiasedWer(BiasedWer):
    """WER on the words that are not listed."""

    name = "u-wer"
    label = "U-WER"
    shares_options_with = "b-wer"
    counts_listed = False


@lru_cache(maxsize=1 << 15)
def _bare(token: str) -> str:
    """A token as it is looked up: "Hamlet," is the listed word "hamlet"."""
    return unicode_pattern(r"^\p{P}+|(?<!\p{P})\p{P}+$").sub("", token.casefold())


@lru_cache(maxsize=4)
def _entries(words: str, rules: TokenRules) -> Mapping[int, Collection[tuple[str, ...]]]:
    """The listed words' tokens, by their number. A Chinese word has several, which count only together."""
    entries: dict[int, set[tuple[str, ...]]] = {}
    for word in words.split():
        if any(tokens := tuple(map(_bare, rules.tokens(word)))):
            entries.setdefault(len(tokens), set()).add(tokens)
    return entries


def _marks(tokens: Sequence[str], entries: Mapping[int, Collection[tuple[str, ...]]]) -> list[bool]:
    """Whether each token is of a listed word."""
    words, marks = tuple(map(_bare, tokens)), [False] * len(tokens)
    for length, listed in entries.items():
        for start in range(len(words) - length + 1):
            if words[start : start + length] in listed:
                marks[start : start + length] = [True] * length
    return marks


class ListedWordsWording(WerWording, of=BiasedWer):
    def describe(self, score: WerScore, detail: Alignment) -> str:
        return self.corpus_describe(score)

    def describe_token(self, detail: Alignment, index: int) -> None:
        return None  # WER says it
