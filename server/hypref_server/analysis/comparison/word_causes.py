"""The words that a system loses, gains, adds and confuses, against a baseline."""

import heapq
import math
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import groupby, pairwise
from operator import itemgetter, or_
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import regex
from rapidfuzz.distance import Levenshtein

from hypref.alignment.edits import closest
from hypref.text.excerpts import plural, shorten
from hypref.text.language import KANA
from hypref.text.rules import TokenRules
from hypref.text.words import COMPOUND_WORDS, JAPANESE_COMPOUND_WORDS, choose_tokenizer, is_unspaced, is_word
from hypref_server.analysis.comparison.causes import (
    Cause,
    CauseGroup,
    PairedLine,
    largest_first,
    most_telling,
)
from hypref_server.steps import Steps

_Counted = TypeVar("_Counted", bound=Hashable)

_SHOWN = 10
_LONGEST_CONFUSION = 2  # pieces on either side; in a longer stretch, which stands for which is a guess
_COMMON_SHARE, _COMMON_COUNT = 0.002, 20  # of the references' words: articles, prepositions and the like
_FREQUENCIES = {1: "seen once", 2: "2–4 times", 5: "5–19 times", 20: "20–99 times", 100: "100+ times"}

_Confusion = tuple[str, str]  # what the reference has, and what stands in its place

_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}\p{Bidi_Class=AN}]")


class _WordSplitter:
    """Cuts text into what a reader calls words and marks, with the pair's case and normalisation."""

    def __init__(self, rules: TokenRules, references: Sequence[str]) -> None:
        fitting = choose_tokenizer(references)
        self._spaced = fitting == "13a"
        self._rules = replace(rules, tokenize="none")
        self._policy = JAPANESE_COMPOUND_WORDS if fitting == "char" else COMPOUND_WORDS
        # Chinese and Thai are cut into characters, of which one alone says little.
        self.by_characters = not self._spaced and not (
            fitting == "char" and regex.search(KANA, "".join(references))
        )

    def pieces(self, text: str) -> list[str]:
        return self._policy.split(self._rules.rewrite(text))

    def terms(self, pieces: Sequence[str]) -> Counter[str]:
        """The words among pieces that are `by_characters`, with each two characters in a row for a word."""
        terms = Counter[str]()
        for unspaced, run in groupby(pieces, is_unspaced):
            words = list(run)
            terms.update(map("".join, pairwise(words)) if unspaced else words)
        return terms

    def join(self, pieces: Sequence[str]) -> str:
        return " ".join(pieces) if self._spaced or all(map(str.isascii, pieces)) else "".join(pieces)


class _Tally(Generic[_Counted]):
    """How often each key occurs in a baseline, and on which lines the system has it more or less often."""

    def __init__(self) -> None:
        self.baseline: Counter[_Counted] = Counter()
        # A segment stands here once for each time that the system has the key more, or fewer, times.
        self.more: dict[_Counted, array[int]] = defaultdict(lambda: array("i"))
        self.fewer: dict[_Counted, array[int]] = defaultdict(lambda: array("i"))

    def add(self, segment: int, baseline: Mapping[_Counted, int], system: Mapping[_Counted, int]) -> None:
        self.baseline.update(baseline)
        if baseline == system:
            return
        for key, count in system.items():
            if (surplus := count - baseline.get(key, 0)) > 0:
                self.more[key].extend([segment] * surplus)
        for key, count in baseline.items():
            if (lack := count - system.get(key, 0)) > 0:
                self.fewer[key].extend([segment] * lack)

    def change(self, key: _Counted) -> int:
        return len(self.more.get(key, ())) - len(self.fewer.get(key, ()))

    def system(self, key: _Counted) -> int:
        return self.baseline[key] + self.change(key)

    def is_clear(self, key: _Counted) -> bool:
        """Whether the lines agree on the direction: frequent words are both lost and gained by chance."""
        more, fewer = len(self.more.get(key, ())), len(self.fewer.get(key, ()))
        return more != fewer and (not more or not fewer or abs(more - fewer) >= 2 * math.sqrt(more + fewer))

    def segments(self, key: _Counted) -> list[int]:
        """The segments that move a key's count the way it goes as a whole, those that move it most first."""
        moving = Counter((self.more if self.change(key) > 0 else self.fewer).get(key, ()))
        return [segment for segment, _ in moving.most_common()]


class _Usage(NamedTuple):
    """What one hypothesis does with its references' words."""

    matched: dict[str, int]
    stray: dict[str, int]  # in no reference; once for each line, so that one loop does not outweigh a habit
    confused: Counter[_Confusion]


class _Counts:
    """The tallies of matched, stray and confused words over a corpus."""

    def __init__(self, splitter: _WordSplitter) -> None:
        self._splitter = splitter
        self.wanted: Counter[str] = Counter()
        self.matched = _Tally[str]()
        self.stray = _Tally[str]()
        self.stray_lines: dict[str, array[int]] = defaultdict(lambda: array("i"))  # the system's
        self.confused = _Tally[_Confusion]()
        # What is lost and gained: the words themselves, unless those are single characters.
        self.wanted_terms = Counter[str]() if splitter.by_characters else self.wanted
        self.terms = _Tally[str]() if splitter.by_characters else self.matched

    def add(self, line: PairedLine) -> None:
        texts = line.system.texts
        references = [self._splitter.pieces(text) for text in texts.references if text.strip()] or [[]]
        # As in BLEU, a word counts as often as any one reference has it.
        wanted = reduce(or_, map(Counter[str], references))
        self.wanted.update(wanted)
        system = self._usage(texts.hypothesis, references, wanted)
        earlier = line.baseline.texts.hypothesis
        baseline = system if earlier == texts.hypothesis else self._usage(earlier, references, wanted)
        self.matched.add(line.segment, baseline.matched, system.matched)
        self.stray.add(line.segment, baseline.stray, system.stray)
        self.confused.add(line.segment, baseline.confused, system.confused)
        for piece in system.stray:
            self.stray_lines[piece].append(line.segment)
        if self._splitter.by_characters:
            self._add_terms(line.segment, references, earlier, texts.hypothesis)

    def _add_terms(self, segment: int, references: list[list[str]], *hypotheses: str) -> None:
        wanted = reduce(or_, map(self._splitter.terms, references))
        self.wanted_terms.update(wanted)
        matched = (self._splitter.terms(self._splitter.pieces(text)) & wanted for text in hypotheses)
        self.terms.add(segment, *matched)

    def with_all_lines(self, stray: str) -> list[int]:
        """The lines on which the system has a stray word, first those where the baseline has not."""
        return list(dict.fromkeys([*self.stray.segments(stray), *self.stray_lines[stray]]))

    def _usage(self, hypothesis: str, references: list[list[str]], wanted: Counter[str]) -> _Usage:
        pieces = self._splitter.pieces(hypothesis)
        written = Counter(pieces)
        matched = {piece: min(count, wanted[piece]) for piece, count in written.items() if piece in wanted}
        stray = {piece: 1 for piece in written if piece not in wanted}
        reference = references[closest(pieces, references)]
        confused = Counter(
            (self._splitter.join(there), self._splitter.join(here))
            for there, here in _replacements(reference, pieces)
            # A word that has only moved, or that another reference has, is no confusion.
            if any(piece in stray for piece in here)
            and any(written[piece] < wanted[piece] for piece in there)
        )
        return _Usage(matched, stray, confused)


def _replacements(reference: list[str], hypothesis: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """The words of each short stretch that differs between two that match."""
    there = here = 0
    for block in Levenshtein.editops(reference, hypothesis).as_matching_blocks():
        if 0 < block.a - there <= _LONGEST_CONFUSION and 0 < block.b - here <= _LONGEST_CONFUSION:
            sides = reference[there : block.a], hypothesis[here : block.b]
            yield list(filter(is_word, sides[0])), list(filter(is_word, sides[1]))
        there, here = block.a + block.size, block.b + block.size


def word_causes(
    lines: Sequence[PairedLine], rules: TokenRules, sample: Sequence[str]
) -> Steps[list[CauseGroup]]:
    """The causes among single words. The `sample` of references shows how the script is cut into words."""
    counts = _Counts(_WordSplitter(rules, sample))
    for line in lines:
        counts.add(line)
        yield

    def matches(word: str) -> str:
        system, baseline = counts.matched.system(word), counts.matched.baseline[word]
        return f"matched {system} of {counts.wanted[word]}, baseline {baseline}"

    def strays(word: str) -> str:
        return f"stray on {plural(counts.stray.system(word), 'line')}, baseline {counts.stray.baseline[word]}"

    def confusions(pair: _Confusion) -> str:
        return f"{plural(counts.confused.system(pair), 'time')}, baseline {counts.confused.baseline[pair]}"

    def is_mark(piece: str) -> bool:
        return not is_word(piece)

    common = _common_count(counts.wanted)

    def is_telling(word: str) -> bool:
        doubles = _is_twofold(counts.stray.system(word), counts.stray.baseline[word])
        return is_word(word) and (counts.wanted[word] < common or doubles)

    def arrow(pair: _Confusion) -> str:
        return " → ".join(map(_quote_word, pair))

    lost = yield from _telling_terms(counts, -1)
    gained = yield from _telling_terms(counts, +1)
    stray = yield from _leading(counts.stray, +1, is_telling, _quote_word, strays, counts.with_all_lines)
    confused = yield from _leading(counts.confused, +1, all, arrow, confusions)
    avoided = yield from _leading(counts.confused, -1, all, arrow, confusions)
    marks = yield from _leading(counts.matched, -1, is_mark, _quote_word, matches)
    said = {cause.label for cause in marks}
    stray_marks = yield from _leading(counts.stray, +1, is_mark, _quote_word, strays, counts.with_all_lines)
    marks += (cause for cause in stray_marks if cause.label not in said)
    return [
        CauseGroup("lost-words", "Words lost most often", lost),
        CauseGroup("gained-words", "Words gained most often", gained),
        CauseGroup("stray-words", "Words that the reference lacks", stray),
        CauseGroup("confusions", "Confused pairs (reference → system)", confused),
        CauseGroup("avoided", "Confusions avoided (reference → baseline)", avoided),
        CauseGroup("punctuation", "Punctuation", largest_first(marks)[: _SHOWN // 2]),
        CauseGroup("frequency", "Accuracy by frequency in the reference", (yield from _bands(counts))),
    ]


def _telling_terms(counts: _Counts, direction: int) -> Steps[list[Cause]]:
    """The words that the system gains or, with a direction of -1, loses far more than it does words at large.

    By their counts alone, these would be the commonest words of the language, for any two systems.
    """
    tally, wanted = counts.terms, counts.wanted_terms
    before = tally.baseline.total()
    now = before + sum(map(len, tally.more.values())) - sum(map(len, tally.fewer.values()))
    trend = now / before if before and direction * (now - before) > 0 else 1
    common = _common_count(wanted)
    ranked = []
    for word in tally.more if direction > 0 else tally.fewer:
        yield
        baseline, system = tally.baseline[word], tally.system(word)
        expected = min(trend * baseline, wanted[word])
        if direction * (system - baseline) > 0 and (wanted[word] < common or _is_twofold(system, expected)):
            surprise = direction * (system - expected) / math.sqrt(system + expected + 1)
            ranked += [(surprise, word)] * (tally.is_clear(word) and is_word(word))
    causes, told = [], set[int]()
    for _, word in heapq.nlargest(3 * _SHOWN, ranked, key=itemgetter(0)):
        baseline, system, segments = tally.baseline[word], tally.system(word), tally.segments(word)
        # The pairs of characters within one long word would each tell of the same lines.
        if tally is counts.matched or 2 * len(told.intersection(segments)) <= len(segments):
            summary = f"matched {system} of {wanted[word]}, baseline {baseline}"
            causes.append(Cause(_quote_word(word), summary, baseline, system, segments))
            told.update(segments)
    return causes[:_SHOWN]


def _common_count(wanted: Counter[str]) -> float:
    """How often the references must have a word for it to be one of the language's commonest."""
    return max(_COMMON_COUNT, _COMMON_SHARE * wanted.total())


def _is_twofold(one: float, other: float) -> bool:
    return 2 * min(one, other) <= max(one, other)


def _leading(
    tally: _Tally[_Counted],
    direction: int,
    fits: Callable[[_Counted], bool],
    label: Callable[[_Counted], str],
    summary: Callable[[_Counted], str],
    segments: Callable[[_Counted], list[int]] | None = None,
) -> Steps[list[Cause]]:
    """The keys whose counts have risen most or, with a direction of -1, fallen most."""
    clear = []
    for key in tally.more if direction > 0 else tally.fewer:
        if direction * tally.change(key) > 0 and tally.is_clear(key) and fits(key):
            clear.append((abs(tally.change(key)), key))
        yield
    causes = []
    for _, key in heapq.nlargest(_SHOWN, clear, key=itemgetter(0)):
        figures = tally.baseline[key], tally.system(key)
        causes.append(Cause(label(key), summary(key), *figures, (segments or tally.segments)(key)))
        yield
    return causes


def _bands(counts: _Counts) -> Steps[list[Cause]]:
    """How many of the reference's words are matched, by how often it has them."""
    floors = list(_FREQUENCIES)
    wanted, baseline, system = Counter[int](), Counter[int](), Counter[int]()
    changes = {floor: Counter[int]() for floor in floors}  # by segment
    for word, frequency in counts.wanted.items():
        if not is_word(word):
            continue
        floor = floors[bisect_right(floors, frequency) - 1]
        wanted[floor] += frequency
        baseline[floor] += counts.matched.baseline[word]
        system[floor] += counts.matched.system(word)
        changes[floor].update(counts.matched.more.get(word, ()))
        changes[floor].subtract(counts.matched.fewer.get(word, ()))
        yield
    causes = []
    for floor in sorted(wanted):
        before, now = baseline[floor] / wanted[floor], system[floor] / wanted[floor]
        direction = 1 if now > before else -1
        moved = most_telling(list(changes[floor]), direction * np.array(list(changes[floor].values())))
        summary = f"matched {now:.1%} of {wanted[floor]}, baseline {before:.1%}"
        causes.append(Cause(_FREQUENCIES[floor], summary, before, now, moved))
        yield
    return causes


def _quote_word(word: str) -> str:
    """A word in quotes, isolated if it reads from right to left, lest it turn round the arrow beside it."""
    word = shorten(word, 30)
    return f"“\u2068{word}\u2069”" if _RIGHT_TO_LEFT.search(word) else f"“{word}”"
