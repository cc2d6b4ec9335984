"""A text as the set of its pieces (character n-grams, words, nearby pairs), and peers' votes on them."""

import math
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import lru_cache
from statistics import median_low
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import BASE, code_points
from hypref.text.rules import TokenRules
from hypref.text.tokenizers import Tokenizer
from hypref.text.words import WORDS_AND_PUNCTUATION

Keys = NDArray[np.uint64]
Array = NDArray[np.float64]

_STEM = 4  # letters that stand for a word in a pair, so that its ending may differ
_REACH = 4  # how far apart the words of a pair may be
_LONGEST_CACHED = 1000

_MIX = np.uint64(BASE)
_KIND_SHIFT = np.uint64(61)


class PieceKind(IntEnum):
    BIGRAMS = 0  # of characters, without spaces
    FOURGRAMS = 1
    WORDS = 2  # folded, without punctuation
    PAIRS = 3  # of those words
    WRITTEN_PAIRS = 4  # with case, punctuation and the ends of the line


@dataclass(frozen=True, eq=False)
class Pieces:
    """A text's pieces, as sorted hashes. Each repeat has its own, so shared `keys` are clipped matches."""

    written: str
    length: int  # in characters, without spaces
    folded: list[str]  # its tokens
    keys: Keys
    totals: Array  # by kind


def piece_rules(rules: TokenRules) -> TokenRules:
    """The user's case, normalising and equivalents, with the tokens that the weights were trained on.

    Those are decided for each character, not for the file, so that a line scores the same wherever it stands.
    """
    return replace(rules, tokenize="learned", own=Tokenizer(WORDS_AND_PUNCTUATION.split))


def fold(token: str) -> str:
    return unicodedata.normalize("NFKC", token).lower()


def pieces_of(text: str, rules: TokenRules) -> Pieces:
    return (_cut if len(text) > _LONGEST_CACHED else _cut_cached)(text, rules)


def by_kind(keys: Keys, weights: Array | NDArray[np.bool_] | None = None) -> Array:
    return np.bincount((keys >> _KIND_SHIFT).astype(np.intp), weights, len(PieceKind)).astype(np.float64)


def look_up(keys: Keys, among: Keys) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Where each key is in the sorted `among`, and whether it is there at all."""
    if not len(among):
        return np.zeros(len(keys), np.intp), np.zeros(len(keys), np.bool_)
    places = np.minimum(among.searchsorted(keys), len(among) - 1)
    return places, among[places] == keys


def shared(one: Pieces, other: Pieces) -> Array:
    return by_kind(one.keys, look_up(one.keys, other.keys)[1])


def likeness(one: Pieces, other: Pieces, kinds: list[PieceKind]) -> float:
    """The F-score of these kinds of pieces."""
    both = 2 * shared(one, other)[kinds].sum()
    return float(both and both / (one.totals + other.totals)[kinds].sum())


def share(part: Array, whole: Array, otherwise: Array | float = 0.0) -> Array:
    return np.where(whole > 0, part / np.maximum(whole, 1e-300), otherwise)


def _cut(text: str, rules: TokenRules) -> Pieces:
    written = unicodedata.normalize("NFC", rules.rewrite(text))
    tokens = WORDS_AND_PUNCTUATION.split(written)
    folded = list(map(fold, tokens))
    words = [word for word in folded if word[0].isalnum()]
    characters = "".join(tokens)
    points = code_points(characters).astype(np.uint64)
    bigrams = _mixed(points[:-1], points[1:])
    kinds = [
        bigrams,
        _mixed(bigrams[:-2], bigrams[2:]),
        _hashes(words),
        _pairs(words, _REACH),
        _pairs([" ", *tokens, "\n"], min(_REACH, len(tokens))),  # the two ends are no pair
    ]
    counts = list(map(len, kinds))
    hashes = np.sort(
        _tagged(np.concatenate(kinds), np.arange(len(PieceKind), dtype=np.uint64).repeat(counts))
    )
    repeats = (np.arange(len(hashes)) - hashes.searchsorted(hashes)).astype(np.uint64)
    keys = np.sort(_tagged(hashes + repeats, hashes >> _KIND_SHIFT))
    return Pieces(written, len(characters), folded, keys, np.array(counts, dtype=np.float64))


_cut_cached = lru_cache(maxsize=2048)(_cut)


def _hashes(words: list[str]) -> Keys:
    # Python's own hash differs from run to run, and with it the order of sums and their last digits.
    return np.array([crc32(word.encode("utf-8", "surrogatepass")) for word in words], dtype=np.uint64)


def _pairs(words: list[str], reach: int) -> Keys:
    stems = _hashes([word[:_STEM] for word in words])
    first = _scrambled(stems)
    return np.concatenate([stems[:0], *(first[:-gap] + stems[gap:] for gap in range(1, reach + 1))])


def _scrambled(values: Keys) -> Keys:
    values = values * _MIX
    return (values ^ values >> np.uint64(32)) * _MIX


def _mixed(first: Keys, second: Keys) -> Keys:
    return _scrambled(first) + second


def _tagged(hashes: Keys, kinds: Keys) -> Keys:
    return _scrambled(hashes) >> np.uint64(3) | kinds << _KIND_SHIFT


_DISTINCTIVE = [PieceKind.FOURGRAMS, PieceKind.WRITTEN_PAIRS]  # unrelated texts share few of these
_PREFERENCE = 8  # a peer that is 0.1 closer to the reference has e^0.8 times the weight
_LEAST_CLOSENESS = 0.05  # below this a peer may be no translation at all, and its vote fades out
_REFERENCE_SHARE = 0.2  # the reference has one vote, and this much more for each of the peers'
_ENOUGH_VOTES = 4  # fewer peers count only in part
_POWER = 4  # only what nearly all agree on counts for much


@dataclass(frozen=True, eq=False)
class Votes:
    """How far the reference and the peers agree, from 0 to 1, on each piece that any of them has."""

    keys: Keys
    agreement: Array
    totals: Array  # of agreement, by kind
    length: int  # the reference's in characters, or the peers' median if that is more
    strength: float  # how far the peers count, from 0 to 1
    peers: tuple[tuple[Pieces, float], ...]  # each once, with the trust in it, from 0 to 1

    def found_in(self, hypothesis: Pieces) -> tuple[Array, Array]:
        """By kind: the share of the agreement that a hypothesis holds, and its pieces that anybody has."""
        places, found = look_up(hypothesis.keys, self.keys)
        keys = hypothesis.keys[found]
        return share(by_kind(keys, self.agreement[places[found]]), self.totals), by_kind(keys)


@lru_cache(maxsize=16)  # keystrokes come back to the same few lines
def count_votes(reference: str, peers: tuple[str, ...], rules: TokenRules) -> Votes | None:
    """The votes on one segment's wording; None if no peer is close enough to the reference to count."""
    wanted = pieces_of(reference, rules)
    copies = Counter(sorted(peers))
    cut = [(pieces_of(text, rules), count) for text, count in copies.items()]
    voters = [(peer, count, close) for peer, count in cut if (close := likeness(peer, wanted, _DISTINCTIVE))]
    if not voters:
        return None
    texts, counts, closeness = zip(*voters, strict=True)
    trust = np.minimum(1, np.array(closeness) / _LEAST_CLOSENESS)
    # Systems that say just the same are often one system, so each further copy counts for less.
    votes = np.sqrt(counts) * trust
    weight = votes * np.exp(_PREFERENCE * np.array(closeness))
    weight = np.append(weight * votes.sum() / weight.sum(), 1 + _REFERENCE_SHARE * votes.sum())

    everyone = [text.keys for text in (*texts, wanted)]
    keys, places = np.unique(np.concatenate(everyone), return_inverse=True)
    shares = (weight / weight.sum()).repeat(list(map(len, everyone)))
    agreement = np.bincount(places, shares).astype(np.float64) ** _POWER
    usual = median_low(text.length for text in (*texts, wanted))
    strength = min(1.0, math.sqrt(votes.sum() / _ENOUGH_VOTES))
    trusted = tuple(zip(texts, trust.tolist(), strict=True))
    return Votes(keys, agreement, by_kind(keys, agreement), max(usual, wanted.length), strength, trusted)
