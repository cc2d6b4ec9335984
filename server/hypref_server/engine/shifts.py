"""`shifted`: a run of lines that has slipped against its references, though the line counts agree."""

from collections.abc import Iterator

from hypref.text.excerpts import plural
from hypref_server.engine.matching import Matching
from hypref_server.engine.sides import Sides
from hypref_server.findings.model import FileFinding, Finding, Related
from hypref_server.findings.slips import Slip, SlipSearch


class Shifts:
    """One search for each reference. Where the line counts differ, `line-count` has said it already."""

    def __init__(self, sides: Sides, matching: Matching) -> None:
        self._sides = sides
        self._matching = matching
        self.restart()

    @property
    def settled(self) -> bool:
        return all(search.settled for search in self._searches.values())

    def restart(self) -> None:
        """Segments have changed place or partner."""
        own, count = self._sides.hypothesis.segments.texts, self._matching.count
        self._searches = {
            number: SlipSearch(own, reference.segments.texts, count)
            for number, reference in enumerate(self._sides.references)
            if (gap := self._matching.gaps.get(reference)) and not gap.surplus
        }
        self._found: list[tuple[int, Finding]] = []

    def forget(self, index: int) -> None:
        """This segment of the hypothesis, or one of its partners, has new text."""
        for search in self._searches.values():
            search.forget(index)

    def step(self) -> None:
        """Does a few milliseconds of work."""
        search = next((search for search in self._searches.values() if not search.settled), None)
        if search and search.step():
            self._found = list(self._describe())

    def findings(self) -> Iterator[FileFinding]:
        texts = self._sides.hypothesis.segments.texts
        return ((index, finding._replace(end=len(texts[index]))) for index, finding in self._found)

    def _describe(self) -> Iterator[tuple[int, Finding]]:
        """A slip against several references is one slip."""
        covered = bytearray(self._matching.count)
        for number, search in self._searches.items():
            for slip in search.slips:
                if covered.find(1, slip.first, slip.last + 1) < 0:
                    covered[slip.first : slip.last + 1] = b"\1" * (slip.last + 1 - slip.first)
                    yield slip.cause, self._finding(slip, number)

    def _finding(self, slip: Slip, number: int) -> Finding:
        own, reference = self._sides.hypothesis, self._sides.references[number]
        first, last = (own.segments.place(index, 0).line + 1 for index in (slip.first, slip.last))
        partner = slip.first + slip.offset
        message = (
            f"Lines {first} to {last} have slipped {'up' if slip.offset > 0 else 'down'} by "
            f"{plural(abs(slip.offset), 'line')}: line {first} matches line "
            f"{reference.segments.place(partner, 0).line + 1} of {self._sides.name(reference)}, and so on."
        )
        related = Related(number, 0, 0, f"the match of line {first}", partner)
        return Finding("shifted", "error", message, related=related, subject=f"{slip.offset:+}")
