"""The words that a system loses, gains, adds and confuses, against a baseline."""

import heapq
import math
from array import array
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from rapidfuzz.distance import Levenshtein

from hypref.alignment.edits import closest
from hypref.text.excerpts import plural
from hypref.text.words import is_word
from hypref_server.analysis.comparison.causes import Cause, CauseGroup, PairedLine, largest_first
from hypref_server.analysis.comparison.words import WordCutter, quote_word
from hypref_server.steps import Steps, in_batches

Key = TypeVar("Key", bound=Hashable)


class Tally(Generic[Key]):
    def __init__(self) -> None:
        self.baseline: Counter[Key] = Counter()
        # A segment stands here once for each time that the system has the key more, or fewer, times.
        self.more: dict[Key, array[int]] = defaultdict(lambda: array("i"))
        self.fewer: dict[Key, array[int]] = defaultdict(lambda: array("i"))

    def add(self, segment: int, baseline: Mapping[Key, int], system: Mapping[Key, int]) -> None:
        self.baseline.update(baseline)
        if baseline == system:
            return
        for key, count in system.items():
            if (surplus := count - baseline.get(key, 0)) > 0:
                self.more[key].extend([segment] * surplus)
        for key, count in baseline.items():
            if (lack := count - system.get(key, 0)) > 0:
                self.fewer[key].extend([segment] * lack)

    def change(self, key: Key) -> int:
        return len(self.more.get(key, ())) - len(self.fewer.get(key, ()))

    def system(self, key: Key) -> int:
        return self.baseline[key] + self.change(key)

    def is_clear(self, key: Key) -> bool:
        """Whether the lines agree on the direction: frequent words are both lost and gained by chance."""
        more, fewer = len(self.more.get(key, ())), len(self.fewer.get(key, ()))
        return more != fewer and (not more or not fewer or abs(more - fewer) >= 2 * math.sqrt(more + fewer))

    def segments(self, key: Key) -> list[int]:
        """Those that move the count the way it goes as a whole, the ones that move it most first."""
        return by_count((self.more if self.change(key) > 0 else self.fewer).get(key, ()))


def by_count(segments: Iterable[int]) -> list[int]:
    return [segment for segment, _ in Counter(segments).most_common()]


_SHOWN = 10
_STEP_CHARACTERS = 4000
_STEP_KEYS = 1000
_LONGEST_CONFUSION = 2  # pieces on either side; in a longer stretch, which stands for which is a guess
_FREQUENCIES = {1: "seen once", 2: "2–4 times", 5: "5–19 times", 20: "20–99 times", 100: "100+ times"}

_Confusion = tuple[str, str]  # what the reference has, and what stands in its place


class _Usage(NamedTuple):
    matched: dict[str, int]
    stray: dict[str, int]  # in no reference; once for each line, so that one loop does not outweigh a habit
    confused: Counter[_Confusion]


class _Counts:
    def __init__(self, cutter: WordCutter) -> None:
        self._cutter = cutter
        self.wanted: Counter[str] = Counter()
        self.matched = Tally[str]()
        self.stray = Tally[str]()
        self.confused = Tally[_Confusion]()

    def add(self, line: PairedLine) -> None:
        texts = line.system.texts
        references = [self._cutter.pieces(text) for text in texts.references if text.strip()] or [[]]
        wanted = Counter(references[0])
        for other in references[1:]:
            wanted |= Counter(other)  # as in BLEU, a word counts as often as any one reference has it
        self.wanted.update(wanted)
        system = self._usage(texts.hypothesis, references, wanted)
        earlier = line.baseline.texts.hypothesis
        baseline = system if earlier == texts.hypothesis else self._usage(earlier, references, wanted)
        self.matched.add(line.segment, baseline.matched, system.matched)
        self.stray.add(line.segment, baseline.stray, system.stray)
        self.confused.add(line.segment, baseline.confused, system.confused)

    def _usage(self, hypothesis: str, references: list[list[str]], wanted: Counter[str]) -> _Usage:
        pieces = self._cutter.pieces(hypothesis)
        written = Counter(pieces)
        matched = {piece: min(count, wanted[piece]) for piece, count in written.items() if piece in wanted}
        stray = {piece: 1 for piece in written if piece not in wanted}
        reference = references[closest(pieces, references)]
        confused = Counter(
            (self._cutter.join(there), self._cutter.join(here))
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


def word_causes(lines: Sequence[PairedLine], cutter: WordCutter) -> Steps[list[CauseGroup]]:
    counts, cost = _Counts(cutter), 0
    for line in lines:
        counts.add(line)
        cost += 50 + line.system.texts.size
        if cost > _STEP_CHARACTERS:
            cost = 0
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

    def arrow(pair: _Confusion) -> str:
        return " → ".join(map(quote_word, pair))

    lost = yield from _leading(counts.matched, -1, is_word, quote_word, matches)
    gained = yield from _leading(counts.matched, +1, is_word, quote_word, matches)
    stray = yield from _leading(counts.stray, +1, is_word, quote_word, strays)
    confused = yield from _leading(counts.confused, +1, all, arrow, confusions)
    avoided = yield from _leading(counts.confused, -1, all, arrow, confusions)
    marks = yield from _leading(counts.matched, -1, is_mark, quote_word, matches)
    said = {cause.label for cause in marks}
    stray_marks = yield from _leading(counts.stray, +1, is_mark, quote_word, strays)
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


def _leading(
    tally: Tally[Key],
    direction: int,
    fits: Callable[[Key], bool],
    label: Callable[[Key], str],
    summary: Callable[[Key], str],
) -> Steps[list[Cause]]:
    """The keys whose counts have risen most or, with a direction of -1, fallen most."""
    best: list[Key] = []
    for keys in in_batches(list(tally.more if direction > 0 else tally.fewer), _STEP_KEYS):
        best += (
            key for key in keys if direction * tally.change(key) > 0 and tally.is_clear(key) and fits(key)
        )
        best = heapq.nlargest(_SHOWN, best, key=lambda key: abs(tally.change(key)))
        yield
    causes = []
    for key in best:
        causes.append(
            Cause(label(key), summary(key), tally.baseline[key], tally.system(key), tally.segments(key))
        )
        yield
    return causes


def _bands(counts: _Counts) -> Steps[list[Cause]]:
    floors = list(_FREQUENCIES)
    wanted, baseline, system = Counter[int](), Counter[int](), Counter[int]()
    changes = {floor: Counter[int]() for floor in floors}  # by segment
    cost = 0
    for word, frequency in counts.wanted.items():
        if not is_word(word):
            continue
        floor = floors[bisect_right(floors, frequency) - 1]
        wanted[floor] += frequency
        baseline[floor] += counts.matched.baseline[word]
        system[floor] += counts.matched.system(word)
        changes[floor].update(counts.matched.more.get(word, ()))
        changes[floor].subtract(counts.matched.fewer.get(word, ()))
        cost += 10 + frequency
        if cost > 10 * _STEP_KEYS:
            cost = 0
            yield
    causes = []
    for floor in sorted(wanted):
        before, now = baseline[floor] / wanted[floor], system[floor] / wanted[floor]
        direction = 1 if now > before else -1
        moved = [segment for segment, change in changes[floor].items() if direction * change > 0]
        moved.sort(key=changes[floor].__getitem__, reverse=direction > 0)
        summary = f"matched {now:.1%} of {wanted[floor]}, baseline {before:.1%}"
        causes.append(Cause(_FREQUENCIES[floor], summary, before, now, moved))
        yield
    return causes
