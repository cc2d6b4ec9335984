"""How strongly the links between a translation and its source say that one lacks something, or all.

`scripts/train_coverage.py` fits each model's weights and limits, and `tests/benchmarks/coverage.py` measures
them on other languages.
"""

import json
import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from hypref.alignment.gaps import LinkedWord, clause_ends, gain, in_blocks, linked_words, weight_of
from hypref.metrics.coverage import Rival, SourceLinks
from hypref.metrics.linking import DEFAULT_MODEL
from hypref.text.words import count_words, is_word
from hypref_server.checks.reading.text import TokenizedText

COVERAGE_WEIGHTS_FILE = Path(__file__).with_name("coverage_weights.json")
SIDE_OF = {"omission": 1, "addition": 0}  # whose words the other lacks: the source's, or the translation's

_FEWEST_WORDS = 2  # of a gap, and of a line that is held against its rivals
_LABEL_WORDS = 3  # the most that either text of a label has
_TRANSLATES = 0.6  # the least cosine with a rival
# A rival must be twice as near: a catalogue's next message often says the same in words that are closer.
_RIVAL_GAIN = math.log(2)
_FAINT = 0.65  # the likeness under which a word is no better matched than by chance
_SOUND = 0.025  # the most by which a sound translation's words fall short of that, on average
_LONG_LINE = 200  # letters, beyond which more of them make a verdict no surer

Words = Sequence[LinkedWord]


class LineFeatures(NamedTuple):
    """What speaks for two texts' saying different things."""

    cosine: float
    deep_likeness: float  # of the words of both
    gain: float  # of the best gap: if a line only lacks a clause, it is no other line
    shortness: float  # of the longer text: without context, a word is often unlike its translation
    # How poorly each text is matched: even a stump matches a part. In a long line these are surer signs.
    shorter_faint: float
    longer_faint: float
    phrases: float  # the share of both that is linked in phrases
    sure_phrases: float  # the same, weighed by the line's length
    numbers: float  # the share of those that only one text has


class GapFeatures(NamedTuple):
    """What speaks for a gap's being real, within its block of sentences."""

    weight: float  # of its words
    gain: float  # how much nearer the two sides come without it
    clause_ends: float  # how many of its two ends are a clause's
    surplus: float  # how many more unmatched letters its side has than the other


class Suspect(NamedTuple):
    """A gap that is yet to be judged."""

    features: GapFeatures
    doubt: float  # to be taken off their sum: each block of a paragraph is one more chance of a false alarm
    words: Words


class Evidence:
    """A translation and its source, as the features that a `Judge` weighs."""

    def __init__(self, links: SourceLinks, hypothesis: TokenizedText) -> None:
        self._links = links
        self._plural = hypothesis.facts.plural
        texts = hypothesis, TokenizedText(links.source, hypothesis.facts)
        self._all = [
            linked_words(texts[side].text, [token[1:] for token in tokens], links.meaning, side)
            for side, tokens in enumerate((links.hypothesis_tokens, links.source_tokens))
        ]
        # Each side's words, without code and addresses.
        self.prose = [
            [word for word in words if is_word(text.main_reading.prose.text[slice(*word.span)])]
            for words, text in zip(self._all, texts, strict=True)
        ]
        self._by_length = sorted(self.prose if all(self.prose) else self._all, key=_letters)
        self._word_counts = [count_words(word.text for word in words) for words in self._by_length]

    @property
    def is_label(self) -> bool:
        """Whether both texts are a few words, which a good rendering often leaves unlike each other."""
        return max(self._word_counts) <= _LABEL_WORDS

    @property
    def is_stump(self) -> bool:
        """Whether one text is a sound translation of under half of the other."""
        shorter, longer = self._by_length
        is_sound = _mean(shorter, lambda word: word.in_phrase) > 0.5 and _mean(shorter, _faintness) < _SOUND
        return is_sound and 2 * _letters(shorter) < _letters(longer)

    def rival(self) -> Rival | None:
        """The nearby source that the line translates in place of its own, if there is one."""
        # A form that is also used for 21, or for any count, is rightly worded as the source's plural.
        own = self._plural.sources if self._plural else ()
        rivals = (rival for rival in self._links.rivals if rival.source not in own)
        best = max(rivals, key=lambda rival: rival.cosine, default=None)
        if best is None or best.cosine < _TRANSLATES or min(self._word_counts) < _FEWEST_WORDS:
            return None
        return best if all(self.prose) and gain(self._links.cosine, best.cosine) > _RIVAL_GAIN else None

    def line(self) -> LineFeatures | None:
        """None if there is nothing to compare."""
        if not (all(self._all) and any(self.prose)):
            return None
        shorter, longer = self._by_length
        sureness = math.sqrt(min(_letters(shorter), _LONG_LINE))
        both = [*shorter, *longer]
        phrases = _mean(both, lambda word: word.in_phrase)
        ours, theirs = map(_numbers, (shorter, longer))
        return LineFeatures(
            cosine=self._links.cosine,
            deep_likeness=_mean(both, lambda word: word.deep_match.likeness),
            gain=max([0, *(gap.gain for gaps in self._links.gaps for gap in gaps)]),
            shortness=1 / math.sqrt(_letters(longer) + 1),
            shorter_faint=sureness * _mean(shorter, _faintness),
            longer_faint=sureness * _mean(longer, _faintness),
            phrases=phrases,
            sure_phrases=sureness * phrases,
            numbers=len(ours ^ theirs) / (len(ours | theirs) + 1),
        )

    def gaps(self, side: int) -> Iterator[Suspect]:
        """The gaps of one side that hold enough prose to be told of."""
        starts = self._links.blocks
        own, other = (in_blocks(self.prose[each], starts[each]) for each in (side, 1 - side))
        for start, end, gained in self._links.gaps[side]:
            block = bisect_right(starts[side], start) - 1
            inside = [word for word in own[block] if start <= word.span[0] < end]
            # What a heavier gap explains cannot speak for this one too.
            own[block] = [word for word in own[block] if not start <= word.span[0] < end]
            if count_words(word.text for word in inside) >= _FEWEST_WORDS and other[block]:
                features = _gap_features(inside, own[block], other[block], gained)
                yield Suspect(features, math.log(len(own)), inside)


def _gap_features(inside: Words, rest: Words, other: Words, gained: float) -> GapFeatures:
    surplus = _unmatched(inside) + _unmatched(rest) - _unmatched(other)
    return GapFeatures(
        weight=math.sqrt(max(weight_of(inside), 0)),
        gain=gained,
        clause_ends=clause_ends(inside),
        surplus=surplus / math.sqrt(_letters(inside) + _letters(rest) + 25),
    )


def _faintness(word: LinkedWord) -> float:
    return max(_FAINT - word.match.likeness, 0)


def _numbers(words: Words) -> set[str]:
    """Their runs of digits, in any script, as ASCII."""
    runs = (run for word in words for run in re.findall(r"\d+", word.text))
    return {"".join(str(int(digit)) for digit in run) for run in runs}


def _letters(words: Words) -> float:
    return sum(word.letters for word in words)


def _unmatched(words: Words) -> float:
    return sum(word.letters * (1 - word.match.likeness) for word in words)


def _mean(words: Words, value: Callable[[LinkedWord], float]) -> float:
    return sum(word.letters * value(word) for word in words) / (_letters(words) or 1)


class Judge(NamedTuple):
    """One model's weight for each feature, and for each code the sum that a finding must exceed."""

    line: Mapping[str, float]
    gap: Mapping[str, float]
    limits: Mapping[str, float]

    def weigh(self, features: LineFeatures | GapFeatures) -> float:
        weights = self.line if isinstance(features, LineFeatures) else self.gap
        return sum(weights[name] * value for name, value in zip(features._fields, features, strict=True))

    def is_mismatch(self, evidence: Evidence) -> bool:
        """Whether the line says something else than its source, whatever stands around it."""
        features = evidence.line()
        if features is None or evidence.is_label or evidence.is_stump:
            return False
        return self.weigh(features) > self.limits["mismatch"]

    def weigh_gap(self, gap: Suspect) -> float:
        """One without which the texts come no closer has failed its trial, whatever else speaks for it."""
        return self.weigh(gap.features) - gap.doubt if gap.features.gain > 0 else -math.inf

    def gaps(self, evidence: Evidence, code: str) -> Iterator[Words]:
        return (gap.words for gap in evidence.gaps(SIDE_OF[code]) if self.weigh_gap(gap) > self.limits[code])


@cache
def shipped_judge(model: str | None) -> Judge:
    """That of a measured model, or else the default's."""
    return Judge(**json.loads(COVERAGE_WEIGHTS_FILE.read_text(encoding="utf-8"))[model or DEFAULT_MODEL])
