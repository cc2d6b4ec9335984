"""What is measured of a hypothesis. A copy of the reference has 1 for each merit and 0 for each fault."""

import math
from collections.abc import Iterator

from rapidfuzz.distance import LCSseq, Levenshtein

from hypref.alignment.links import link_words, permutation_of
from hypref.metrics.learned.pieces import Kind, Pieces, likeness, share, shared
from hypref.metrics.learned.votes import Votes
from hypref.metrics.learned.writing import count_sentences, foreign_words, lower_case_starts
from hypref.permutations.scores import pet_score

MERITS = (
    *("character-bigrams", "character-4-grams", "characters-in-sequence", "characters-unedited"),
    *("words", "word-pairs"),
    *("agreed-4-grams", "agreed-word-pairs", "agreed-written-pairs", "nearest-text"),
)
UNSUPPORTED = ("unsupported-bigrams", "unsupported-4-grams")
FAULTS = (*UNSUPPORTED, "reordering", "slips", "sentence-count", "too-long", "too-short")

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
    slips = lower_case_starts(hypothesis, reference) + len(foreign)
    return {
        "character-bigrams": recall[Kind.BIGRAMS],
        "character-4-grams": recall[Kind.FOURGRAMS],
        "characters-in-sequence": in_sequence,
        "characters-unedited": unedited,
        "words": recall[Kind.WORDS],
        "word-pairs": recall[Kind.PAIRS],
        "agreed-4-grams": recall[Kind.FOURGRAMS],
        "agreed-word-pairs": recall[Kind.PAIRS],
        "agreed-written-pairs": recall[Kind.WRITTEN_PAIRS],
        "nearest-text": likeness(hypothesis, reference, [Kind.BIGRAMS]) if reference.length > 1 else unedited,
        "unsupported-bigrams": 1 - precision[Kind.BIGRAMS],
        "unsupported-4-grams": 1 - precision[Kind.FOURGRAMS],
        "reordering": 1 - pet_score(order) if len(order) > 1 else 0.0,
        "slips": slips / (slips + max(sentences)),
        "sentence-count": 1 - min(sentences) / max(sentences),
        "too-long": _excess(hypothesis.length, reference.length),
        "too-short": _excess(reference.length, hypothesis.length),
    }


def with_peers(alone: dict[str, float], hypothesis: Pieces, votes: Votes) -> dict[str, float]:
    """The features once the peers are heard. They can vouch for a wording, but not overrule the reference."""
    agreed, supported = votes.found_in(hypothesis)
    unsupported = 1 - share(supported, hypothesis.totals)
    merits = {
        "agreed-4-grams": agreed[Kind.FOURGRAMS],
        "agreed-word-pairs": agreed[Kind.PAIRS],
        "agreed-written-pairs": agreed[Kind.WRITTEN_PAIRS],
        "nearest-text": max(
            trust * likeness(hypothesis, peer, [Kind.BIGRAMS]) for peer, trust in votes.peers
        ),
    }
    faults = {
        "unsupported-bigrams": unsupported[Kind.BIGRAMS],
        "unsupported-4-grams": unsupported[Kind.FOURGRAMS],
        "too-long": _excess(hypothesis.length, votes.length),
    }
    changes = {name: max(0.0, value - alone[name]) for name, value in merits.items()}
    changes |= {name: min(0.0, value - alone[name]) for name, value in faults.items()}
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
