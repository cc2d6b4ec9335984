"""What speaks against each word of a line. Nothing here knows a language."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise
from operator import mul
from statistics import fmean
from typing import NamedTuple

from hypref.text.words import is_unspaced, script_of
from hypref_server.checks.error_spans.vocabulary import Vocabulary
from hypref_server.checks.error_spans.witnesses import Witnesses
from hypref_server.checks.error_spans.words import Pair, pairs_of, pieces_of

_NEARBY = 2  # words on each side
_LONG_WORD = 12
_LENGTHS = {length: math.log(length, _LONG_WORD) for length in range(1, _LONG_WORD)}
_USUAL_EXCESS, _MOST_EXCESS = 0.2, 1.2  # of the logarithm of the ratio of lengths
_DOUBT = 2  # so many agreeing words are added to a line, lest a short one seem wholly wrong


class Features(NamedTuple):
    """Each has a value for each word, from 0 to about 1."""

    rare_word: Sequence[float]
    new_letters: Sequence[float]  # the share of its runs of letters that nobody has
    rare_long_word: Sequence[float]
    strange_letters: Sequence[float]  # the share that the reference lacks throughout the file, if it is rare
    rare_pairs: Sequence[float]  # that it forms with its neighbours
    rare_nearby: Sequence[float]
    repeated: Sequence[float]
    other_script: Sequence[float]
    word_length: Sequence[float]
    line_new_letters: Sequence[float]
    line_lacks: Sequence[float]  # the share of the reference's runs of letters
    line_too_long: Sequence[float]
    # The same for a whole file as a rule, so they set the confidence and not the order.
    few_witnesses: Sequence[float]
    bias: Sequence[float]


def features_of(words: Sequence[str], length: int, witnesses: Witnesses, vocabulary: Vocabulary) -> Features:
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
    known = witnesses.pieces
    new_letters = [
        0.0 if known.issuperset(own) else 1 - sum(map(known.__contains__, own)) / len(own) for own in pieces
    ]
    strange = [_strange(own, witnesses, vocabulary) for own in pieces]
    lengths = [_LENGTHS.get(length, 1.0) for length in map(len, words)]
    expected = ("", witnesses.script)
    excess = math.log((length + 10) / (witnesses.length + 10)) - _USUAL_EXCESS
    count = len(words)
    return Features(
        rare_word=rare,
        new_letters=new_letters,
        rare_long_word=list(map(mul, rare, lengths)),
        strange_letters=list(map(mul, rare, strange)),
        rare_pairs=rare_pairs,
        rare_nearby=_moving_mean(rare_pairs),
        repeated=_on_words(surplus),
        other_script=[
            0.0 if not rarity or script_of(word[0]) in expected else rarity * bool(witnesses.script)
            for word, rarity in zip(words, rare, strict=True)
        ],
        word_length=lengths,
        line_new_letters=[sum(new_letters) / (count + _DOUBT)] * count,
        line_lacks=[_lacking(set(chain.from_iterable(pieces)), witnesses)] * count,
        line_too_long=[min(max(excess, 0.0), _MOST_EXCESS)] * count,
        few_witnesses=[(witnesses.references + witnesses.peers) ** -0.5] * count,
        bias=[1.0] * count,
    )


def _strange(pieces: Sequence[str], witnesses: Witnesses, vocabulary: Vocabulary) -> float:
    """The line's own references count too, since they may lie beyond the vocabulary's sample."""
    if vocabulary.pieces.issuperset(pieces):
        return 0.0
    return len(set(pieces) - vocabulary.pieces - witnesses.reference_pieces) / len(pieces)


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
    windows = [values[at - _NEARBY if at > _NEARBY else 0 : at + _NEARBY + 1] for at in range(len(values))]
    return [sum(window) / len(window) for window in windows]


def _lacking(pieces: set[str], witnesses: Witnesses) -> float:
    """Of the closest reference; or of the average peer, since some peer is always close."""
    shares = [len(theirs - pieces) / (len(theirs) + _DOUBT) for theirs in witnesses.standard_pieces]
    return min(shares) if witnesses.references else fmean(shares)
