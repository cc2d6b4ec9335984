"""How far a reference and the peers agree on each piece of wording."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from statistics import median_low

import numpy as np

from hypref.metrics.learned.pieces import (
    Array,
    Keys,
    Kind,
    Pieces,
    by_kind,
    likeness,
    look_up,
    pieces_of,
    share,
)
from hypref.text.rules import TokenRules

_TELLING = [Kind.FOURGRAMS, Kind.WRITTEN_PAIRS]  # unrelated texts share few of these
_PREFERENCE = 8  # a peer that is 0.1 closer to the reference has e^0.8 times the say
_LEAST_CLOSENESS = 0.05  # below this a peer may be no translation at all, and its vote fades out
_REFERENCE_SHARE = 0.2  # the reference has one vote, and this much more for each of the peers'
_ENOUGH_VOTES = 4  # fewer peers are heard only in part
_POWER = 4  # only what nearly all agree on counts for much


@dataclass(frozen=True, eq=False)
class Votes:
    """`agreement` is from 0 to 1 for each of `keys`, the pieces that the reference or any peer has."""

    keys: Keys
    agreement: Array
    totals: Array  # of agreement, by kind
    length: int  # the reference's in characters, or the peers' median if that is more
    strength: float  # how far the peers count, from 0 to 1
    peers: tuple[tuple[Pieces, float], ...]  # each once, with the trust in it, from 0 to 1

    def found_in(self, hypothesis: Pieces) -> tuple[Array, Array]:
        """By kind: the share of the agreement that it holds, and how many of its pieces anybody has."""
        places, found = look_up(hypothesis.keys, self.keys)
        keys = hypothesis.keys[found]
        return share(by_kind(keys, self.agreement[places[found]]), self.totals), by_kind(keys)


@lru_cache(maxsize=16)  # keystrokes come back to the same few lines
def count_votes(reference: str, peers: tuple[str, ...], rules: TokenRules) -> Votes | None:
    """None if no peer has a say."""
    wanted = pieces_of(reference, rules)
    copies = Counter(sorted(peers))
    cut = [(pieces_of(text, rules), count) for text, count in copies.items()]
    voters = [(peer, count, close) for peer, count in cut if (close := likeness(peer, wanted, _TELLING))]
    if not voters:
        return None
    texts, counts, closeness = zip(*voters, strict=True)
    trust = np.minimum(1, np.array(closeness) / _LEAST_CLOSENESS)
    # Systems that say just the same are often one system, so each further copy counts for less.
    votes = np.sqrt(counts) * trust
    say = votes * np.exp(_PREFERENCE * np.array(closeness))
    say = np.append(say * votes.sum() / say.sum(), 1 + _REFERENCE_SHARE * votes.sum())

    everyone = [text.keys for text in (*texts, wanted)]
    keys, places = np.unique(np.concatenate(everyone), return_inverse=True)
    shares = (say / say.sum()).repeat(list(map(len, everyone)))
    agreement = np.bincount(places, shares).astype(np.float64) ** _POWER
    usual = median_low(text.length for text in (*texts, wanted))
    strength = min(1.0, math.sqrt(votes.sum() / _ENOUGH_VOTES))
    trusted = tuple(zip(texts, trust.tolist(), strict=True))
    return Votes(keys, agreement, by_kind(keys, agreement), max(usual, wanted.length), strength, trusted)
