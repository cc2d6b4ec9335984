"""The words of a segment that could be marked, packed small, since every row keeps its own."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, starmap
from operator import itemgetter
from struct import Struct
from typing import NamedTuple

LEVELS = 1 << 14  # of confidence, evenly spaced in log-odds; 0 is no candidate's
LEVELS_PER_LOG_ODDS = 1024

_HEADER = Struct("<BHH?")  # which of the layouts follows, and the `LineEvidence`
_LAYOUTS = [Struct(f"<H7{number}??") for number in "BHI"]  # of a `Candidate`; in a sentence a byte suffices


class Candidate(NamedTuple):
    """A word that could be marked, with the evidence that its message quotes."""

    level: int
    cost: int  # the characters that marking it adds: its own, and the spaces to neighbours marked before it
    position: int  # among the words of the line
    start: int
    end: int
    # Who has the word, and who has it with the word before and after: the number of peers, plus
    # `in_reference` if a reference does. So the least is what is hardest to find.
    # With the source alone it is 1 for a word that is linked.
    own: int
    before: int
    after: int
    repeated: bool
    other_script: bool

    @property
    def confidence(self) -> float:
        return 1 / (1 + math.exp((LEVELS // 2 - self.level) / LEVELS_PER_LOG_ODDS))


class LineEvidence(NamedTuple):
    """What the messages of a line's marks say of the line as a whole."""

    references: int  # that are not blank
    peers: int
    too_long: bool

    @property
    def in_reference(self) -> int:
        """What a reference counts for among those who have a word: more than all the peers."""
        return self.peers + 1

    @property
    def enough(self) -> int:
        """The count from which a word is beyond doubt: a reference has it, or else every peer."""
        return self.in_reference if self.references else self.peers


class Candidates(bytes):
    """A segment's candidates in the order in which they are marked, so that a count tells which are."""

    __slots__ = ()

    @classmethod
    def pack(cls, candidates: Iterable[Sequence[int]], evidence: LineEvidence, length: int) -> "Candidates":
        """Packs the fields of each `Candidate` of a line that has `length` characters."""
        largest = max(length, 2 * evidence.in_reference)
        layout = (largest >= 1 << 8) + (largest >= 1 << 16)
        return cls(b"".join([_HEADER.pack(layout, *evidence), *starmap(_LAYOUTS[layout].pack, candidates)]))

    @property
    def evidence(self) -> LineEvidence:
        return LineEvidence._make(_HEADER.unpack_from(self)[1:])

    def first(self, count: int) -> list[Candidate]:
        return list(map(Candidate._make, islice(self._fields(), count)))

    def costs(self) -> Iterator[tuple[int, int]]:
        """The level and the cost of each candidate."""
        return map(itemgetter(0, 1), self._fields())

    def _fields(self) -> Iterator[tuple[int, ...]]:
        return _LAYOUTS[self[0]].iter_unpack(self[_HEADER.size :])
