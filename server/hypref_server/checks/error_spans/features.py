"""What speaks against each word of a line, and the logistic model that weighs it.

Nothing here knows a language: a line is only held against its references and peers.
"""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain, pairwise
from operator import mul
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from hypref.text.words import is_unspaced, main_script, script_of
from hypref_server.checks.error_spans.vocabulary import Bigram, Vocabulary, pairs_of, pieces_of, words_of

_REFERENCE_VOTES = 2  # a peer has one


class ParallelTexts:
    """What the references and the peers of one segment have, summed up.

    None of the texts is blank, and there is at least one. The targets are the references, or else the peers.
    """

    def __init__(self, references: Sequence[str], peers: Sequence[str]) -> None:
        self.references, self.peers = len(references), len(peers)
        self.length = median(map(len, (*references, *peers)))
        lines = list(map(words_of, (*references, *peers)))
        self._targets = lines[: self.references] or lines
        # How many have each word, and each pair of neighbours.
        self.in_references = _tally(lines[: self.references])
        self.in_peers = _tally(lines[self.references :])
        self.target_pieces = list(map(_pieces, self._targets))
        self.pieces = _pieces(set().union(*lines).difference(*self._targets)).union(*self.target_pieces)
        self.reference_pieces = set().union(*self.target_pieces[: self.references])
        self.script = main_script(chain.from_iterable(self._targets))
        most = _REFERENCE_VOTES * self.references + self.peers
        self._rarities = [1 - math.log1p(votes) / math.log1p(most) for votes in range(most + 1)]

    def rarities(self, units: Sequence[str | Bigram]) -> list[float]:
        """Each unit's rarity: 1 if no text has it, and 0 if all do. The first text counts for the most."""
        references, peers = self.in_references.get, self.in_peers.get
        return [self._rarities[_REFERENCE_VOTES * references(unit, 0) + peers(unit, 0)] for unit in units]

    @cached_property
    def most_often(self) -> Counter[Bigram]:
        """How often each pair may occur before it is a repetition."""
        most: Counter[Bigram] = Counter()
        for line in self._targets:
            most |= Counter(pairs_of(line))
        return most


@lru_cache(maxsize=4)  # they stay the same while a line is typed in
def parallel_texts(references: tuple[str, ...], peers: tuple[str, ...]) -> ParallelTexts | None:
    references, peers = tuple(filter(str.strip, references)), tuple(filter(str.strip, peers))
    return ParallelTexts(references, peers) if references or peers else None


def _tally(lines: Sequence[Sequence[str]]) -> Counter[str | Bigram]:
    units: list[set[str | Bigram]] = [{*line, *pairs_of(line)} for line in lines]
    return Counter(chain.from_iterable(units))


def _pieces(words: Iterable[str]) -> set[str]:
    return set(chain.from_iterable(map(pieces_of, words)))


_NEARBY = 2  # words on each side
_LONG_WORD = 12
_LENGTHS = {length: math.log(length, _LONG_WORD) for length in range(1, _LONG_WORD)}
_USUAL_EXCESS, _MOST_EXCESS = 0.2, 1.2  # of the logarithm of the ratio of lengths
_SMOOTHING = 2  # so many agreeing words are added to a line, lest a short one seem wholly wrong


class Features(NamedTuple):
    """The features of a line. Each has a value for each word, from 0 to about 1."""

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
    few_parallel_texts: Sequence[float]
    bias: Sequence[float]


def features_of(
    words: Sequence[str], length: int, parallel: ParallelTexts, vocabulary: Vocabulary
) -> Features:
    """The features of a line of `length` characters, which has at least one word."""
    pairs = pairs_of(words)
    surplus = _surplus(pairs, parallel)
    joints = list(map(max, parallel.rarities(pairs), surplus))
    rare_pairs = _on_words(joints)
    # A lone Chinese character says little: it is a word together with one of its neighbours.
    rare = [
        (own + min(sides)) / 2 if is_unspaced(word) else own
        for word, own, sides in zip(words, parallel.rarities(words), pairwise(joints), strict=True)
    ]
    pieces = list(map(pieces_of, words))
    known = parallel.pieces
    new_letters = [
        0.0 if known.issuperset(own) else 1 - sum(map(known.__contains__, own)) / len(own) for own in pieces
    ]
    strange = [_strange(own, parallel, vocabulary) for own in pieces]
    lengths = [_LENGTHS.get(length, 1.0) for length in map(len, words)]
    expected = ("", parallel.script)
    excess = math.log((length + 10) / (parallel.length + 10)) - _USUAL_EXCESS
    count = len(words)
    return Features(
        rare_word=rare,
        new_letters=new_letters,
        rare_long_word=list(map(mul, rare, lengths)),
        strange_letters=list(map(mul, rare, strange)),
        rare_pairs=rare_pairs,
        rare_nearby=moving_mean(rare_pairs),
        repeated=_on_words(surplus),
        other_script=[
            0.0 if not rarity or script_of(word[0]) in expected else rarity * bool(parallel.script)
            for word, rarity in zip(words, rare, strict=True)
        ],
        word_length=lengths,
        line_new_letters=[sum(new_letters) / (count + _SMOOTHING)] * count,
        line_lacks=[_lacking(set(chain.from_iterable(pieces)), parallel)] * count,
        line_too_long=[min(max(excess, 0.0), _MOST_EXCESS)] * count,
        few_parallel_texts=[(parallel.references + parallel.peers) ** -0.5] * count,
        bias=[1.0] * count,
    )


def _strange(pieces: Sequence[str], parallel: ParallelTexts, vocabulary: Vocabulary) -> float:
    """The share of a word's pieces that are neither in the vocabulary nor in the line's own references."""
    if vocabulary.pieces.issuperset(pieces):
        return 0.0
    return len(set(pieces) - vocabulary.pieces - parallel.reference_pieces) / len(pieces)


def _surplus(pairs: Sequence[Bigram], parallel: ParallelTexts) -> list[float]:
    """1 for each pair that has come before, more often than the reference has it."""
    if len(set(pairs)) == len(pairs):
        return [0.0] * len(pairs)
    seen: Counter[Bigram] = Counter()
    surplus = []
    for pair in pairs:
        seen[pair] += 1
        surplus.append(float(seen[pair] > max(1, parallel.most_often[pair])))
    return surplus


def _on_words(of_pairs: Sequence[float]) -> list[float]:
    return [(before + after) / 2 for before, after in pairwise(of_pairs)]


def moving_mean(values: Sequence[float]) -> list[float]:
    """Each word's value, averaged with those of the words nearby."""
    windows = [values[at - _NEARBY if at > _NEARBY else 0 : at + _NEARBY + 1] for at in range(len(values))]
    return [sum(window) / len(window) for window in windows]


def _lacking(pieces: set[str], parallel: ParallelTexts) -> float:
    """The share lacking of the closest reference; or of the average peer, as one is always close."""
    shares = [len(theirs - pieces) / (len(theirs) + _SMOOTHING) for theirs in parallel.target_pieces]
    return min(shares) if parallel.references else fmean(shares)


WEIGHTS_FILE = Path(__file__).with_name("weights.json")


class LogisticModel:
    """From a word's features to the odds that a judge marks it."""

    def __init__(self, weights: Mapping[str, float], names: Sequence[str] = Features._fields) -> None:
        self._weights = [weights[name] for name in names]

    def log_odds(self, features: Sequence[Sequence[float]]) -> list[float]:
        """The log-odds of each word of a line. For so few, numpy would take longer."""
        return [sum(map(mul, self._weights, word)) for word in zip(*features, strict=True)]


@cache
def shipped_model() -> LogisticModel:
    return LogisticModel(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["weights"])
