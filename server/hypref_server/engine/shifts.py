"""`shifted`: segments that have slipped against their references, or are in another order."""

from collections.abc import Iterator
from itertools import compress
from operator import ne

from hypref_server.checks.base import FileFinding, Finding, Related
from hypref_server.checks.slips import Slip, SlipSearch, describe_slip, distinct_slips
from hypref_server.engine.matching import Matching
from hypref_server.engine.sides import Side, Sides
from hypref_server.steps import Steps, in_batches

_MOST_CHANGES = 1000  # lines; after more a search starts again
_JOINED_AT_ONCE = 3000


class _Search(SlipSearch):
    """Has its own lists of the texts, so that it outlasts a line that is added and taken away again."""

    def __init__(self, hypothesis: list[str], reference: list[str]) -> None:
        super().__init__(hypothesis, reference, len(hypothesis))
        self._texts = hypothesis, reference

    def change(self, index: int, hypothesis: str, reference: str) -> None:
        self._texts[0][index], self._texts[1][index] = hypothesis, reference
        self.forget(index)

    def catch_up(self, hypothesis: list[str], reference: list[str]) -> bool:
        """Returns whether it could."""
        if len(hypothesis) != len(self._texts[0]):
            return False
        changed = [
            index
            for now, before in zip((hypothesis, reference), self._texts, strict=True)
            if now != before
            for index in compress(range(len(now)), map(ne, now, before))
        ]
        if len(changed) > _MOST_CHANGES:
            return False
        for index in changed:
            self.change(index, hypothesis[index], reference[index])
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

    @property
    def stands(self) -> bool:
        """Whether the latest search to finish has found anything."""
        return bool(self._found)

    def restart(self) -> None:
        """Segments have changed place or partner."""
        self._searches: dict[int, _Search] = {}
        self._found: list[tuple[int, Finding]] = []
        self._beginning: Steps[None] | None = self._begin()
        self._described = False

    def forget(self, index: int) -> None:
        """This segment of the hypothesis, or one of its partners, has new text."""
        if self._beginning:
            self.restart()
        for number, search in self._searches.items():
            if index < self._matching.count:
                partner = self._partner_text(self._sides.references[number], index)
                search.change(index, self._sides.hypothesis.segments.texts[index], partner)

    def step(self) -> None:
        """Does a few milliseconds of work."""
        for _ in self._beginning or ():
            return
        self._beginning = None
        search = next((search for search in self._searches.values() if not search.settled), None)
        if search:
            self._described &= not search.step()
        if not self._described and all(search.settled for search in self._searches.values()):
            slips = distinct_slips(self._searches)
            self._found = [(slip.cause, self._finding(slip, number)) for number, slip in slips]
            self._described = True

    def findings(self) -> Iterator[FileFinding]:
        texts = self._sides.hypothesis.segments.texts
        return ((index, finding._replace(end=len(texts[index]))) for index, finding in self._found)

    def _begin(self) -> Steps[None]:
        count = self._matching.count
        uneven = {side.reading for side, gap in self._matching.gaps.items() if gap.surplus}
        for number, reference in enumerate(self._sides.references):
            if reference.reading in uneven:
                continue
            partners = [] if self._is_joined(reference) else list(reference.segments.texts[:count])
            for batch in in_batches(range(len(partners), count), _JOINED_AT_ONCE):
                partners += [self._partner_text(reference, index) for index in batch]
                yield
            own = list(self._sides.hypothesis.segments.texts[:count])
            if not (number in self._latest and self._latest[number].catch_up(own, partners)):
                self._latest[number] = _Search(own, partners)
            self._searches[number] = self._latest[number]

    def _is_joined(self, reference: Side) -> bool:
        return any(side.reading is reference.reading for side in self._matching.joins)

    def _partner_text(self, reference: Side, index: int) -> str:
        partner = self._matching.partner_index(reference, index)
        return "" if partner is None else reference.segments.texts[partner]

    def _finding(self, slip: Slip, number: int) -> Finding:
        own, reference = self._sides.hypothesis, self._sides.references[number]

        def line_of(index: int) -> int:
            return own.segments.place(index, 0).line + 1

        def partner(index: int) -> int:
            return self._matching.partner_index(reference, index) or 0

        def partner_line(index: int) -> int:
            return reference.segments.place(partner(index), 0).line + 1

        name = self._sides.name(reference)
        message = describe_slip(slip, name, line_of, partner_line, self._is_joined(reference))
        line, match, _ = slip.matches[0]
        related = Related(number, 0, 0, f"the match of line {line_of(line)}", partner(match))
        subject = "order" if slip.examples else f"{slip.offset:+}"
        return Finding("shifted", "error", message, related=related, subject=subject)
