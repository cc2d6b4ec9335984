"""What speaks against each word of a line. Nothing here knows a language."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from statistics import fmean
from typing import NamedTuple

from hypref_server.findings.reading.words import is_unspaced
from hypref_server.findings.suspects.witnesses import Pair, Witnesses, pairs_of, script_of_letter
from hypref_server.findings.suspects.words import pieces_of

_NEARBY = 2  # words on each side
_LONG_WORD = 12
_USUAL_EXCESS, _MOST_EXCESS = 0.2, 1.2  # of the logarithm of the ratio of lengths
_DOUBT = 2  # so many agreeing words are added to a line, lest a short one seem wholly wrong


class Features(NamedTuple):
    """Each has a value for each word, from 0 to about 1."""

    rare_word: Sequence[float]
    new_letters: Sequence[float]  # the share of its runs of letters that nobody has
    rare_pairs: Sequence[float]  # that it forms with its neighbours
    rare_nearby: Sequence[float]
    repeated: Sequence[float]
    other_script: Sequence[float]
    punctuation: Sequence[float]
    word_length: Sequence[float]
    line_rare_pairs: Sequence[float]
    line_new_letters: Sequence[float]
    line_lacks: Sequence[float]  # the share of the reference's runs of letters
    line_too_long: Sequence[float]


def features_of(words: Sequence[str], length: int, witnesses: Witnesses) -> Features:
    """For a line of `length` characters, with at least one word."""
    pairs = pairs_of(words)
    surplus = _surplus(pairs, witnesses)
    joints = list(map(max, witnesses.rarities(pairs), surplus))
    rare_pairs = _on_words(joints)
    # A lone Chinese character says little: it is a word together with one of its neighbours.
    rare = [
        (own + min(sides)) / 2 if is_unspaced(word) else own
        for word, own, sides in zip(words, witnesses.rarities(words), pairwise(joints), strict=True)
    ]
    pieces = list(map(pieces_of, words))
    known = witnesses.pieces.__contains__
    new_letters = [1 - sum(map(known, own)) / len(own) for own in pieces]
    expected = ("", witnesses.script)
    excess = math.log((length + 10) / (witnesses.length + 10)) - _USUAL_EXCESS
    count = len(words)
    return Features(
        rare_word=rare,
        new_letters=new_letters,
        rare_pairs=rare_pairs,
        rare_nearby=_moving_mean(rare_pairs),
        repeated=_on_words(surplus),
        other_script=[
            0.0 if script_of_letter(word[0]) in expected else rarity * bool(witnesses.script)
            for word, rarity in zip(words, rare, strict=True)
        ],
        punctuation=[not word[0].isalnum() for word in words],
        word_length=[math.log(min(len(word), _LONG_WORD), _LONG_WORD) for word in words],
        line_rare_pairs=[sum(rare_pairs) / (count + _DOUBT)] * count,
        line_new_letters=[sum(new_letters) / (count + _DOUBT)] * count,
        line_lacks=[_lacking(set(chain.from_iterable(pieces)), witnesses)] * count,
        line_too_long=[min(max(excess, 0.0), _MOST_EXCESS)] * count,
    )


def _surplus(pairs: Sequence[Pair], witnesses: Witnesses) -> list[float]:
    """1 for each pair that has come before, more often than the reference has it."""
    if len(set(pairs)) == len(pairs):
        return [0.0] * len(pairs)
    seen: Counter[Pair] = Counter()
    surplus = []
    for pair in pairs:
        seen[pair] += 1
        surplus.append(float(seen[pair] > max(1, witnesses.most_often[pair])))
    return surplus


def _on_words(of_pairs: Sequence[float]) -> list[float]:
    return [(before + after) / 2 for before, after in pairwise(of_pairs)]


def _moving_mean(values: Sequence[float]) -> list[float]:
    sums, count = [0.0, *accumulate(values)], len(values)
    windows = ((max(0, at - _NEARBY), min(count, at + _NEARBY + 1)) for at in range(count))
    return [(sums[stop] - sums[start]) / (stop - start) for start, stop in windows]


def _lacking(pieces: set[str], witnesses: Witnesses) -> float:
    """Of the closest reference; or of the average peer, since some peer is always close."""
    shares = [len(theirs - pieces) / (len(theirs) + _DOUBT) for theirs in witnesses.standard_pieces]
    return min(shares) if witnesses.references else fmean(shares)
