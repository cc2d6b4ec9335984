"""What raised and what lowered a line's `learned` score, as data and in words."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from hypref.metrics.base import Score
from hypref.metrics.learned.features import FLOOR
from hypref.metrics.learned.pieces import Pieces, fold
from hypref.metrics.wording import MeanWording
from hypref.text.excerpts import plural, quote
from hypref.text.rules import Token, token_at
from hypref.text.words import is_unspaced

_LEAST_SHOWN = 0.005
_CAUSES = {
    "characters": (
        *("character-bigrams", "character-4-grams", "characters-in-sequence", "characters-unedited"),
        *("agreed-4-grams", "nearest-text"),
    ),
    "words": ("words", "word-pairs", "agreed-word-pairs", "agreed-written-pairs"),
    "unsupported": ("unsupported-bigrams", "unsupported-4-grams"),
}
_CAUSE_OF = {feature: cause for cause, features in _CAUSES.items() for feature in features}
_PHRASES = {
    "characters": "shared characters",
    "words": "shared words",
    "reordering": "another word order",
    "slips": "a sentence that starts in lower case",
    "sentence-count": "another number of sentences",
    "too-long": "being too long",
    "too-short": "being too short",
}


class FeatureEffect(NamedTuple):
    """What a feature adds: its weight times its `value`, of which `from_peers` is the peers'."""

    feature: str
    value: float
    effect: float
    from_peers: float


class WordSupport(NamedTuple):
    """Who else has a word. `shared`: the other side has it. `foreign`: it looks untranslated."""

    token: Token
    shared: bool
    peers: int  # that have it
    foreign: bool


@dataclass(frozen=True)
class LearnedReasons:
    """Why a line has its `learned` score, against `references[reference]`, the best.

    From 0.05 up, the score is `base` plus the effects.
    There are no effects if the hypothesis or the reference is empty.
    """

    reference: int
    peers: int  # that have an output for this segment
    base: float
    effects: tuple[FeatureEffect, ...]
    hypothesis_words: tuple[WordSupport, ...]
    reference_words: tuple[WordSupport, ...]


def word_support(
    tokens: Sequence[Token], other: Pieces, peers: Sequence[Pieces], foreign: Collection[str]
) -> tuple[WordSupport, ...]:
    theirs, odd = set(other.folded), set(foreign)
    having = Counter(word for peer in peers for word in set(peer.folded))
    folded = ((token, fold(token.text)) for token in tokens)
    return tuple(WordSupport(token, word in theirs, having[word], word in odd) for token, word in folded)


class LearnedWording(MeanWording[Any, Score, LearnedReasons]):
    def describe(self, score: Score, detail: LearnedReasons) -> str:
        if not detail.effects:
            empty = "the reference is" if detail.hypothesis_words else "the line is"
            return f"{empty if detail.hypothesis_words or detail.reference_words else 'both are'} empty"
        sums: dict[str, float] = {"peers": 0.0}
        for feature, _, effect, from_peers in detail.effects:
            # A penalty that the peers excuse is simply a smaller penalty.
            from_agreement = from_peers if effect > 0 else 0.0
            cause = _CAUSE_OF.get(feature, feature)
            sums[cause] = sums.get(cause, 0.0) + effect - from_agreement
            sums["peers"] += from_agreement

        def listed(sign: int) -> str:
            shown = [(sign * size, cause) for cause, size in sums.items() if sign * size >= _LEAST_SHOWN]
            mark = "+" if sign > 0 else "−"
            return ", ".join(
                f"{_phrase(cause, detail)} {mark}{size:.2f}" for size, cause in sorted(shown)[::-1]
            )

        raised, lowered = listed(1), listed(-1)
        # What most peers have too is surely wanted; the rest may be the reference's own way of putting it.
        missing = _longest_run(detail.reference_words, detail.peers / 2, detail.peers)
        parts = [
            f"starts at {detail.base:.2f}",
            raised and f"raised by {raised}",
            lowered and f"lowered by {lowered}",
            "levels off near 0" if detail.base + sum(sums.values()) < FLOOR else "",
            missing and f"misses {missing}",
        ]
        return " · ".join(filter(None, parts))

    def describe_word(self, detail: LearnedReasons, offset: int) -> str | None:
        index = token_at(tuple(word.token for word in detail.hypothesis_words), offset)
        if index is None or not detail.effects:
            return None
        _, shared, having, foreign = detail.hypothesis_words[index]
        among = f"{having} of {plural(detail.peers, 'peer')}"
        if foreign:
            return "lowers it: looks untranslated, with letters that English lacks"
        if shared:
            return "raises it: in the reference" + (f" and {among}" if detail.peers else "")
        if having:
            return (
                f"not in the reference, but {among} {'has' if having == 1 else 'have'} it, so it costs less"
            )
        if detail.peers:
            return f"lowers it: in neither the reference nor {'the' if detail.peers == 1 else 'any'} peer"
        return "lowers it: not in the reference, though its characters may earn some credit"

    def corpus_describe(self, score: Score) -> str:
        peers = self.metric.setup.peers
        return f"mean of lines, with {plural(peers, 'peer') if peers else 'no peers'}"


def _phrase(cause: str, reasons: LearnedReasons) -> str:
    if cause == "peers":
        return f"agreement with {plural(reasons.peers, 'peer')}"
    if cause == "unsupported":
        where = "in neither the reference nor a peer" if reasons.peers else "not in the reference"
        example = _longest_run(reasons.hypothesis_words, 0, 0)
        return f"wording {where}" + (example and f" ({example})")
    if cause == "slips" and (foreign := [word for word in reasons.hypothesis_words if word.foreign]):
        return f"a word that looks untranslated ({quote(foreign[0].token.text, 24)})"
    return _PHRASES[cause]


def _longest_run(words: Sequence[WordSupport], fewest: float, most: int) -> str:
    """The longest run of words that are not shared and that so many peers have: quoted, or empty."""

    def counts(word: WordSupport) -> bool:
        return not word.shared and fewest <= word.peers <= most and word.token.text[0].isalnum()

    runs = (_joined(word.token for word in run) for wanted, run in groupby(words, counts) if wanted)
    longest = max(runs, key=len, default="")
    return longest and quote(longest, 32)


def _joined(tokens: Iterable[Token]) -> str:
    texts = [token.text for token in tokens]
    return ("" if all(is_unspaced(text[0]) for text in texts) else " ").join(texts)
