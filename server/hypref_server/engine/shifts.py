"""`shifted`: a run of lines that has slipped against its references, though the line counts agree."""

from collections.abc import Iterator, Sequence
from itertools import compress
from operator import ne

from hypref_server.engine.matching import Matching
from hypref_server.engine.sides import Sides
from hypref_server.findings.model import FileFinding, Finding, Related
from hypref_server.findings.slips import Slip, SlipSearch, describe_slip, distinct_slips

_MOST_CHANGES = 1000  # lines; after more a search starts again


class _Search(SlipSearch):
    """Remembers the texts that it has seen, so that it outlasts a line that is added and taken away again."""

    def __init__(self, hypothesis: Sequence[str], reference: Sequence[str], count: int) -> None:
        super().__init__(hypothesis, reference, count)
        self._copies = [(texts, list(texts[:count])) for texts in (hypothesis, reference)]

    def forget(self, index: int) -> None:
        super().forget(index)
        for texts, copy in self._copies:
            copy[index] = texts[index]

    def catch_up(self, count: int) -> bool:
        """Returns whether it could."""
        if any(len(copy) != count for _, copy in self._copies):
            return False
        changed = [
            index
            for texts, copy in self._copies
            if texts != copy
            for index in compress(range(count), map(ne, texts, copy))
        ]
        if len(changed) > _MOST_CHANGES:
            return False
        for index in changed:
            self.forget(index)
        return True


class Shifts:
    """One search for each reference. Where the line counts differ, `line-count` has said it already."""

    def __init__(self, sides: Sides, matching: Matching) -> None:
        self._sides = sides
        self._matching = matching
        self._latest: dict[int, _Search] = {}  # by reference, even if the counts differ now
        self.restart()

    @property
    def settled(self) -> bool:
        return self._described and all(search.settled for search in self._searches.values())

    def restart(self) -> None:
        """Segments have changed place or partner."""
        self._searches: dict[int, _Search] = {}
        self._found: list[tuple[int, Finding]] = []
        self._begun = self._described = False

    def forget(self, index: int) -> None:
        """This segment of the hypothesis, or one of its partners, has new text."""
        for search in self._searches.values():
            search.forget(index)

    def step(self) -> None:
        """Does a few milliseconds of work."""
        if not self._begun:
            self._begin()
        search = next((search for search in self._searches.values() if not search.settled), None)
        if search:
            self._described &= not search.step()
        if not self._described and all(search.settled for search in self._searches.values()):
            slips = distinct_slips(self._searches)
            self._found, self._described = (
                [(slip.cause, self._finding(slip, number)) for number, slip in slips],
                True,
            )

    def findings(self) -> Iterator[FileFinding]:
        texts = self._sides.hypothesis.segments.texts
        return ((index, finding._replace(end=len(texts[index]))) for index, finding in self._found)

    def _begin(self) -> None:
        own, count = self._sides.hypothesis.segments.texts, self._matching.count
        for number, reference in enumerate(self._sides.references):
            if (gap := self._matching.gaps.get(reference)) and not gap.surplus:
                if not (number in self._latest and self._latest[number].catch_up(count)):
                    self._latest[number] = _Search(own, reference.segments.texts, count)
                self._searches[number] = self._latest[number]
        self._begun = True

    def _finding(self, slip: Slip, number: int) -> Finding:
        own, reference = self._sides.hypothesis, self._sides.references[number]
        first, last = (own.segments.place(index, 0).line + 1 for index in (slip.first, slip.last))
        partner = slip.first + slip.offset
        match = reference.segments.place(partner, 0).line + 1
        message = describe_slip(slip, self._sides.name(reference), (first, last, match))
        related = Related(number, 0, 0, f"the match of line {first}", partner)
        return Finding("shifted", "error", message, related=related, subject=f"{slip.offset:+}")
