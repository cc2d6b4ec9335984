"""The features of `learned`, their weights, and the scale from 0 to 1 that their sum is put on.

A copy of the reference has 1 for each reward and 0 for each penalty.
"""

import json
import math
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from zlib import crc32

from rapidfuzz.distance import LCSseq, Levenshtein

from hypref.alignment.links import link_words, permutation_of
from hypref.metrics.learned.pieces import PieceKind, Pieces, Votes, likeness, share, shared
from hypref.permutations.scores import pet_score
from hypref.text.words import unicode_pattern

# Careless writing, which judges punish by more than the few characters that it changes.
_STOP = r"\p{Sentence_Terminal}"
_CLOSERS = r"""[\p{Pe}\p{Pf}\p{Pi}"']*+"""
# Not the dot in 3.5, after an initial, or in an ellipsis.
_END = rf"(?:(?<!\.|\b\p{{L}})\.(?!\.)|[!?]){_CLOSERS}(?=\s|$)|(?![.!?]){_STOP}(?!{_STOP})"
_LOWER_CASE_START = rf"(?:^|{_END})\s*+\p{{Ll}}"


def count_sentences(text: Pieces) -> int:
    return max(1, len(unicode_pattern(_END).findall(text.written)))


def lower_case_starts(hypothesis: Pieces, reference: Pieces) -> int:
    """How many more sentences start in lower case than in the reference, unless that has no capitals."""
    if reference.written.islower():
        return 0
    starts = unicode_pattern(_LOWER_CASE_START).findall
    return max(0, len(starts(hypothesis.written)) - len(starts(reference.written)))


def foreign_words(hypothesis: Pieces, reference: Pieces) -> list[str]:
    """The words with letters that English lacks, unless the reference has them, with accents or not."""
    odd = [word for word in hypothesis.folded if not word.isascii() and word[0].isalpha()]
    known = set(map(_without_accents, reference.folded)) if odd else set()
    return [word for word in odd if _without_accents(word) not in known]


def _without_accents(word: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))


REWARDS = (
    *("character-bigrams", "character-4-grams", "characters-in-sequence", "characters-unedited"),
    *("words", "word-pairs"),
    *("agreed-4-grams", "agreed-word-pairs", "agreed-written-pairs", "nearest-text"),
)
UNSUPPORTED = ("unsupported-bigrams", "unsupported-4-grams")
PENALTIES = (*UNSUPPORTED, "reordering", "slips", "sentence-count", "too-long", "too-short")

_LONGEST_COMPARED = 8000  # characters; edit distance is quadratic
_FREE_RATIO = 1.4  # good translations differ this much in length
_FREE_CHARACTERS = 4  # and short ones by more


def measure(hypothesis: Pieces, reference: Pieces, english: bool) -> dict[str, float]:
    """The features from the reference alone. Neither text may be empty."""
    both = shared(hypothesis, reference)
    in_sequence, unedited = _compare_characters(hypothesis, reference)
    # Where a line is too short to have a kind of piece, its characters stand in.
    recall = share(both, reference.totals, unedited).tolist()
    precision = share(both, hypothesis.totals, unedited).tolist()
    order = permutation_of(link_words(hypothesis.folded, reference.folded))
    sentences = count_sentences(hypothesis), count_sentences(reference)
    foreign = foreign_words(hypothesis, reference) if english else ()
    nearest = likeness(hypothesis, reference, [PieceKind.BIGRAMS]) if reference.length > 1 else unedited
    slips = lower_case_starts(hypothesis, reference) + len(foreign)
    return {
        "character-bigrams": recall[PieceKind.BIGRAMS],
        "character-4-grams": recall[PieceKind.FOURGRAMS],
        "characters-in-sequence": in_sequence,
        "characters-unedited": unedited,
        "words": recall[PieceKind.WORDS],
        "word-pairs": recall[PieceKind.PAIRS],
        "agreed-4-grams": recall[PieceKind.FOURGRAMS],
        "agreed-word-pairs": recall[PieceKind.PAIRS],
        "agreed-written-pairs": recall[PieceKind.WRITTEN_PAIRS],
        "nearest-text": nearest,
        "unsupported-bigrams": 1 - precision[PieceKind.BIGRAMS],
        "unsupported-4-grams": 1 - precision[PieceKind.FOURGRAMS],
        "reordering": 1 - pet_score(order) if len(order) > 1 else 0.0,
        "slips": slips / (slips + max(sentences)),
        "sentence-count": 1 - min(sentences) / max(sentences),
        "too-long": _excess(hypothesis.length, reference.length),
        "too-short": _excess(reference.length, hypothesis.length),
    }


def with_peers(alone: dict[str, float], hypothesis: Pieces, votes: Votes) -> dict[str, float]:
    """The features with the peers' votes. Peers can vouch for a wording, but not overrule the reference."""
    agreed, supported = votes.found_in(hypothesis)
    unsupported = 1 - share(supported, hypothesis.totals)
    rewards = {
        "agreed-4-grams": agreed[PieceKind.FOURGRAMS],
        "agreed-word-pairs": agreed[PieceKind.PAIRS],
        "agreed-written-pairs": agreed[PieceKind.WRITTEN_PAIRS],
        "nearest-text": max(
            trust * likeness(hypothesis, peer, [PieceKind.BIGRAMS]) for peer, trust in votes.peers
        ),
    }
    penalties = {
        "unsupported-bigrams": unsupported[PieceKind.BIGRAMS],
        "unsupported-4-grams": unsupported[PieceKind.FOURGRAMS],
        "too-long": _excess(hypothesis.length, votes.length),
    }
    changes = {name: max(0.0, value - alone[name]) for name, value in rewards.items()}
    changes |= {name: min(0.0, value - alone[name]) for name, value in penalties.items()}
    return alone | {name: float(alone[name] + votes.strength * change) for name, change in changes.items()}


def _excess(length: int, expected: int) -> float:
    return max(0.0, math.log((length + _FREE_CHARACTERS) / (expected + _FREE_CHARACTERS) / _FREE_RATIO))


def _compare_characters(hypothesis: Pieces, reference: Pieces) -> tuple[float, float]:
    """The share of the reference in their longest common subsequence, and 1 minus the edit rate."""
    here, there = " ".join(hypothesis.folded), " ".join(reference.folded)
    longest = max(len(here), len(there))
    count = math.ceil(longest / _LONGEST_COMPARED)
    parts = list(zip(_split(here, count), _split(there, count), strict=True))
    common = sum(LCSseq.similarity(*part) for part in parts)
    edits = sum(Levenshtein.distance(*part) for part in parts)
    return common / len(there), max(0.0, 1 - edits / longest)


def _split(text: str, count: int) -> Iterator[str]:
    return (text[len(text) * part // count : len(text) * (part + 1) // count] for part in range(count))


WEIGHTS_FILE = files("hypref") / "data" / "learned.json"
FLOOR = 0.05  # below this a sum is bent, so that it never passes 0


@dataclass(frozen=True)
class LinearModel:
    """The features' weights, scaled so that `base` and those of the rewards add up to 1."""

    weights: Mapping[str, float]

    @classmethod
    def scaled(cls, weights: Mapping[str, float]) -> "LinearModel":
        span = sum(abs(weights[name]) for name in (*REWARDS, *UNSUPPORTED))
        return cls({name: weights[name] / span for name in (*REWARDS, *PENALTIES)})

    @cached_property
    def base(self) -> float:
        """The intercept: what unsupported wording can cost, so that a line that shares nothing sums to 0."""
        return -sum(self.weights[name] for name in UNSUPPORTED)

    @property
    def fingerprint(self) -> str:
        return f"{crc32(json.dumps([(n, f'{w:.6f}') for n, w in self.weights.items()]).encode()):08x}"

    def total(self, features: Mapping[str, float]) -> float:
        return self.base + sum(weight * features[name] for name, weight in self.weights.items())


def on_scale(total: float) -> float:
    """The score for a weighted sum: itself, but for the worst lines, which near 0 and keep their order."""
    # Rounded, so that a copy of the reference has exactly 1.
    return round(total if total >= FLOOR else FLOOR * math.exp(total / FLOOR - 1), 12)


@cache
def shipped_model() -> LinearModel:
    return LinearModel.scaled(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["weights"])
