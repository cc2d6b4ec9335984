"""What the references and the peers of one segment have, summed up."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from statistics import median

from hypref.text.words import main_script
from hypref_server.checks.error_spans.words import Pair, pairs_of, pieces_of, words_of

_REFERENCE_VOTES = 2  # a peer has one


class Witnesses:
    """None of the texts is blank, and there is at least one. The `standards` are the references, or the
    peers where there is no reference."""

    def __init__(self, references: Sequence[str], peers: Sequence[str]) -> None:
        self.references, self.peers = len(references), len(peers)
        self.length = median(map(len, (*references, *peers)))
        lines = list(map(words_of, (*references, *peers)))
        self._standards = lines[: self.references] or lines
        # How many have each word, and each pair of neighbours.
        self.in_references = _tally(lines[: self.references])
        self.in_peers = _tally(lines[self.references :])
        self.pieces = _pieces(list(set().union(*lines)))
        self.standard_pieces = list(map(_pieces, self._standards))
        self.reference_pieces = set().union(*self.standard_pieces[: self.references])
        self.script = main_script(chain.from_iterable(self._standards))
        most = _REFERENCE_VOTES * self.references + self.peers
        self._rarities = [1 - math.log1p(votes) / math.log1p(most) for votes in range(most + 1)]

    def rarities(self, units: Sequence[str | Pair]) -> list[float]:
        """1 for what nobody has and 0 for what all have. The first witness counts for the most."""
        references, peers = self.in_references.get, self.in_peers.get
        return [self._rarities[_REFERENCE_VOTES * references(unit, 0) + peers(unit, 0)] for unit in units]

    @cached_property
    def most_often(self) -> Counter[Pair]:
        """How often each pair may occur before it is a repetition."""
        most: Counter[Pair] = Counter()
        for line in self._standards:
            most |= Counter(pairs_of(line))
        return most


@lru_cache(maxsize=4)  # they stay the same while a line is typed in
def witnesses_of(references: tuple[str, ...], peers: tuple[str, ...]) -> Witnesses | None:
    references, peers = tuple(filter(str.strip, references)), tuple(filter(str.strip, peers))
    return Witnesses(references, peers) if references or peers else None


def _tally(lines: Sequence[Sequence[str]]) -> Counter[str | Pair]:
    units: list[set[str | Pair]] = [{*line, *pairs_of(line)} for line in lines]
    return Counter(chain.from_iterable(units))


def _pieces(words: Sequence[str]) -> set[str]:
    return set(chain.from_iterable(map(pieces_of, words)))
