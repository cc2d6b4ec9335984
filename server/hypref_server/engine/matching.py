"""Which segment of each partner goes with which segment of the hypothesis."""

from hypref_server.engine.gap import Gap
from hypref_server.engine.rows import Texts
from hypref_server.engine.sides import Side, Sides
from hypref_server.files.document import Splice
from hypref_server.pairing.content import written_length


class Matching:
    """By position. `count` is the number of hypothesis segments, and there is one gap for each reference."""

    def __init__(self, sides: Sides) -> None:
        self._sides = sides
        self.count, *counts = self._counts()
        self._source_counts = self._fitting_counts()
        self.gaps = [
            self._gap(reference, count, guess=self.count)
            for reference, count in zip(sides.references, counts, strict=True)
        ]

    @property
    def settled(self) -> bool:
        return all(gap.settled for gap in self.gaps)

    @property
    def complete(self) -> bool:
        return not any(gap.surplus for gap in self.gaps)

    @property
    def source_fits(self) -> bool:
        return self._source_has(self.gaps[0].counts[1]) or self._source_has(self.count)

    def texts(self, index: int) -> Texts | None:
        """A reference that has no line for this segment is blank. None if none has."""
        partners = [gap.reference_index(index) for gap in self.gaps]
        if partners.count(None) == len(partners):
            return None
        references = zip(self._sides.references, partners, strict=True)
        texts = ["" if partner is None else side.segments.texts[partner] for side, partner in references]
        return Texts(self._sides.hypothesis.segments.texts[index], tuple(texts), self.source_text(index))

    def source_text(self, index: int) -> str | None:
        source = self._sides.source
        partner = self.partner_index(source, index) if source else None
        return source.segments.texts[partner] if source and partner is not None else None

    def partner_index(self, side: Side, index: int) -> int | None:
        """The segment of `side` that goes with this one of the hypothesis."""
        gap = self._gap_of(side)
        return gap.reference_index(index) if gap else self._same_index(side, index)

    def hypothesis_index(self, side: Side, index: int) -> int | None:
        gap = self._gap_of(side)
        return gap.hypothesis_index(index) if gap else self._same_index(side, index)

    def follow(self, side: Side, splice: Splice) -> bool:
        """Takes in an edit; returns whether segments may now have other partners."""
        self.count, *counts = self._counts()
        in_place = splice.removed == splice.added
        earlier, self._source_counts = self._source_counts, self._fitting_counts()
        moved = earlier != self._source_counts or (side is self._sides.source and not in_place)
        for number, (reference, count) in enumerate(zip(self._sides.references, counts, strict=True)):
            gap = self.gaps[number]
            touched = side in (self._sides.hypothesis, reference)
            if gap.counts != (self.count, count) or (touched and not in_place):
                # Most likely the new gap is where the user has just added or removed lines.
                edited = splice.start + min(splice.removed, splice.added)
                guess = self.count if gap.stops_early else gap.at if gap.surplus else edited
                self.gaps[number] = self._gap(reference, count, guess)
                moved = True
            elif touched:
                gap.forget(range(splice.start, splice.start + splice.added))
        return moved

    def step(self) -> bool:
        """Searches a little further; returns whether a gap has moved."""
        gap = next(gap for gap in self.gaps if not gap.settled)
        before = gap.at
        gap.step()
        return gap.at != before

    def settle(self) -> None:
        """Only before any segment is scored; after that, `Evaluation.step` must see the gaps move."""
        while not self.settled:
            self.step()

    def _counts(self) -> list[int]:
        """Blank lines at the end are dropped only where they pass the other sides' count."""
        texts = [side.segments.texts for side in (self._sides.hypothesis, *self._sides.references)]
        lengths = [len(own) for own in texts]
        if len(set(lengths)) == 1:
            return lengths
        wanted = max(min(lengths), *map(written_length, texts))
        return [min(length, wanted) for length in lengths]

    def _gap(self, reference: Side, count: int, guess: int) -> Gap:
        return Gap(
            self._sides.hypothesis.segments.texts, reference.segments.texts, (self.count, count), guess
        )

    def _gap_of(self, side: Side) -> Gap | None:
        """The source has too few words in common with the hypothesis, so it follows the first reference."""
        if side in self._sides.references:
            return self.gaps[self._sides.references.index(side)]
        return (
            self.gaps[0] if side is self._sides.source and self._source_has(self.gaps[0].counts[1]) else None
        )

    def _same_index(self, side: Side, index: int) -> int | None:
        fits = side is self._sides.hypothesis or self._source_has(self.count)
        return index if fits and index < self.count else None

    def _source_has(self, count: int) -> bool:
        return count in self._source_counts

    def _fitting_counts(self) -> range:
        """The numbers of segments that the source can be said to have: its last lines may be blank."""
        texts = self._sides.source.segments.texts if self._sides.source else None
        return range(0) if texts is None else range(written_length(texts), len(texts) + 1)
