"""The words of a segment that could be marked, packed small, since every row keeps its own."""

import math
from collections.abc import Iterator
from itertools import islice
from struct import Struct
from typing import NamedTuple

LEVELS = 1 << 14  # of confidence, evenly spaced in log-odds; 0 is no candidate's
LEVELS_PER_LOG_ODDS = 1024
IN_REFERENCE = 1 << 15

PACKED = Struct("<HIIIIHHH??")


class Candidate(NamedTuple):
    """A word that could be marked, with the evidence that its message quotes."""

    level: int
    cost: int  # the characters that marking it adds: its own, and the spaces to neighbours marked before it
    position: int  # among the words of the line
    start: int
    end: int
    # Who has the word, and who has it with the word before and after: the number of peers, plus
    # `IN_REFERENCE` if a reference does. So the least is what is hardest to find.
    # With the source alone it is 1 for a word that is linked.
    own: int
    before: int
    after: int
    repeated: bool
    other_script: bool

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp((LEVELS // 2 - self.level) / LEVELS_PER_LOG_ODDS))


class Candidates(NamedTuple):
    """A segment's candidates in the order in which they are marked, so that a count tells which are."""

    packed: bytes
    references: int  # that are not blank
    peers: int
    too_long: bool  # the line

    def first(self, count: int) -> list[Candidate]:
        return list(map(Candidate._make, islice(PACKED.iter_unpack(self.packed), count)))

    def costs(self) -> Iterator[tuple[int, int]]:
        """The level and the cost of each candidate."""
        return (fields[:2] for fields in PACKED.iter_unpack(self.packed))
