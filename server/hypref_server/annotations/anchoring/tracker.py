"""Keeps every record's place current through edits, redoing only those that an edit can affect."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

import numpy as np

from hypref_server.annotations.anchoring.anchors import CurrentTexts, partner_sides
from hypref_server.annotations.anchoring.fingerprints import Fingerprints, IdIndex, fingerprint
from hypref_server.annotations.anchoring.locating import AnchorSearch
from hypref_server.annotations.anchoring.placing import PIECES, Spot, extent, place_record
from hypref_server.annotations.anchoring.spans import LONG
from hypref_server.annotations.store.records import Anchor, Record
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.sides import Side
from hypref_server.files.document import Splice, edited_stretch
from hypref_server.steps import Steps, finish

_SMALL_EDIT = 50  # segments; after a larger one everything is looked for again


class _Group:
    """The records that share an anchor, and the segments where it was last found."""

    def __init__(self, anchor: Anchor, row: int) -> None:
        self.anchor, self.row = anchor, row
        self.records: list[Record] = []
        self.segments: range | None = None


class Tracker:
    """Where each record stands: `spots`, with None for an orphan. They are guesses until `relocate` ends."""

    def __init__(self, evaluation: Evaluation) -> None:
        self._evaluation = evaluation
        self._layout = evaluation.layout
        self._draft = Fingerprints(evaluation.sides.hypothesis)
        self._partners = {name: Fingerprints(side) for name, side in partner_sides(evaluation.sides).items()}
        self._ids: IdIndex | None = None  # only if an anchor has one
        self._groups: dict[Anchor, _Group] = {}
        self._rows: list[_Group] = []
        # For each group, the segments that its place depends on, and those that it stands on.
        self._seen = np.zeros((0, 2), dtype=np.int64)
        self._held = np.zeros((0, 2), dtype=np.int64)
        self._wanted: dict[int, set[_Group]] = defaultdict(set)
        self._stale: dict[_Group, None] = {}
        self._unplaced: dict[Record, None] = {}  # their segments are known, and their spans are not
        self.spots: dict[Record, Spot | None] = {}
        self.moved: set[Record] = set()  # those with a new spot; for the caller to clear
        if evaluation.sides.hypothesis.recut:
            evaluation.on_recut.append(self.apply_edit)

    def take(self, records: Collection[Record]) -> None:
        """Tracks these records, in place of those that it had."""
        for record in self.spots.keys() - records:
            del self.spots[record]
            self._unplaced.pop(record, None)
            self._groups[record.anchor].records.remove(record)
        added = [record for record in records if record not in self.spots]
        for record in added:
            if record.anchor not in self._groups:
                self._groups[record.anchor] = group = _Group(record.anchor, len(self._rows))
                self._rows.append(group)
            if record.anchor.id is not None:
                self._ids = self._ids or IdIndex(self._draft.side.segments)
        room = np.zeros((len(self._rows) - len(self._seen), 2), dtype=np.int64)
        self._seen, self._held = np.concatenate([self._seen, room]), np.concatenate([self._held, room])
        for record in added:
            group = self._groups[record.anchor]
            if not group.records:
                self._hold(group, self._first_guess(group.anchor))
            group.records.append(record)
            self._stale[group] = None
            self._place(record, group.segments)

    def apply_edit(self, splices: Mapping[Side, Splice]) -> None:
        for partner in self._partners.values():
            if partner.side in splices:
                partner.apply_edit(splices[partner.side])
        if any(
            side is not self._draft.side and (each.removed or each.added) for side, each in splices.items()
        ):
            self._invalidate(self._rows)
        if own := splices.get(self._draft.side):
            splice, earlier = self._draft.apply_edit(own)
            if self._ids and self._ids.apply_edit(own):
                self._invalidate(self._rows)
            self._invalidate_after(splice, earlier)
            self._guess_after(splice, earlier)

    def touch(self, segments: range) -> None:
        """Counts the records on these segments as moved."""
        rows = np.flatnonzero((self._held[:, 0] < segments.stop) & (self._held[:, 1] >= segments.start))
        self.moved.update(record for row in rows.tolist() for record in self._rows[row].records)

    def relocate(self) -> Steps[None]:
        """Looks for the records whose places are guesses."""
        yield from self._update_indexes()
        while self._stale or self._unplaced:
            if self._unplaced:
                record, _ = self._unplaced.popitem()
                self._place(record, self._groups[record.anchor].segments)
            else:
                self._locate(self._stale.popitem()[0])
            yield

    def relocate_now(self, records: Collection[Record]) -> None:
        """Makes the places of just these records certain. Steps of `relocate` must then be begun anew."""
        finish(self._update_indexes())
        for record in records:
            if (group := self._groups[record.anchor]) in self._stale:
                del self._stale[group]
                self._locate(group)
            if record in self._unplaced:
                del self._unplaced[record]
                self._place(record, group.segments)

    def _update_indexes(self) -> Steps[None]:
        if self._layout is not self._evaluation.layout:
            self._layout = self._evaluation.layout
            self._invalidate(self._rows)
        for index in filter(None, (self._draft, *self._partners.values(), self._ids)):
            yield from index.update()

    def _locate(self, group: _Group) -> None:
        ids = self._ids.places if self._ids else {}
        current = CurrentTexts(self._draft, self._partners, self._evaluation.matching, ids)
        search, texts = AnchorSearch(group.anchor, current), tuple(map(str, group.anchor.body))
        index, is_neighbour = search.run(), search.evidence.is_neighbour
        found = None if index is None else extent(self._draft.texts, index, texts, is_neighbour)
        self._seen[group.row] = search.seen.start - PIECES, search.seen.stop + PIECES + len(texts)
        for value in search.wanted:
            self._wanted[value].add(group)
        if found == group.segments:  # their spots are valid meanwhile, so they can wait for another step
            self._unplaced.update(dict.fromkeys(group.records))
            return
        self._hold(group, found)
        for record in group.records:
            self._place(record, found)

    def _place(self, record: Record, segments: range | None) -> None:
        self._put(record, place_record(record, segments, self._evaluation) if segments else None)

    def _put(self, record: Record, spot: Spot | None) -> None:
        if record not in self.spots or self.spots[record] != spot:
            self.spots[record] = spot
            self.moved.add(record)

    def _hold(self, group: _Group, segments: range | None) -> None:
        group.segments = segments
        self._held[group.row] = (segments.start, segments.stop) if segments else (-1, -1)

    def _first_guess(self, anchor: Anchor) -> range | None:
        texts = self._draft.texts
        for index in (anchor.index, anchor.index + len(texts) - anchor.total):
            if 0 <= index < len(texts) and texts[index] == anchor.texts[0]:
                return range(index, min(index + len(anchor.body), len(texts)))
        return range(anchor.index, anchor.index + 1) if anchor.index < len(texts) else None

    def _invalidate(self, groups: Iterable[_Group]) -> None:
        self._stale.update((group, None) for group in groups if group.records)

    def _invalidate_after(self, splice: Splice, earlier: list[str]) -> None:
        if splice.removed != splice.added or splice.added > _SMALL_EDIT:
            self._invalidate(self._rows)
        elif splice.added:
            stop = splice.start + splice.added
            rows = np.flatnonzero((self._seen[:, 0] < stop) & (self._seen[:, 1] > splice.start))
            self._invalidate(self._rows[row] for row in rows.tolist())
            for text in (*earlier, *self._draft.texts[splice.start : stop]):
                self._invalidate(self._wanted.get(fingerprint(text), ()))

    def _guess_after(self, splice: Splice, earlier: list[str]) -> None:
        """Guesses new places: records below the edit move with their lines, and those in it stay."""
        start, stop, shift = splice.start, splice.start + splice.removed, splice.added - splice.removed
        touched = np.flatnonzero((self._held[:, 1] > start) & (self._held[:, 0] < stop)).tolist()
        if shift:
            self._shift(stop, shift)
        long_line = splice.removed == splice.added == 1 and len(earlier[0]) > LONG
        edit = edited_stretch(earlier[0], self._draft.texts[start]) if long_line else None
        for group in (self._rows[row] for row in touched):
            held = group.segments or range(0)
            first = min(held.start, start) if shift and splice.added <= PIECES else held.start
            last = min(max(held.stop + shift, first + 1), first + len(held) + PIECES, len(self._draft.texts))
            gone = not splice.added and start <= held.start and held.stop <= stop
            self._hold(group, None if gone else range(first, last) or None)
            self._stale.pop(group, None)
            self._stale[group] = None  # the last in is the first out, and this is where the user looks
            for record in group.records:
                if not (edit and self._slide(record, start, edit)):
                    self._place(record, group.segments)

    def _slide(self, record: Record, index: int, edit: Splice) -> bool:
        """A quick guess for a span that an edit of its long line has missed. Returns whether it has."""
        spot = self.spots[record]
        if spot is None or not spot.first == spot.last == index:
            return False
        if spot.start > edit.start + edit.removed:
            shift = edit.added - edit.removed
            self._put(record, spot._replace(start=spot.start + shift, end=spot.end + shift))
            return True
        return spot.end < edit.start

    def _shift(self, start: int, shift: int) -> None:
        rows = np.flatnonzero(self._held[:, 0] >= start)
        self._held[rows] += shift
        for row, held in zip(rows.tolist(), self._held[rows].tolist(), strict=True):
            group = self._rows[row]
            group.segments = range(*held)
            for record in group.records:
                if spot := self.spots[record]:
                    self.spots[record] = spot._replace(first=spot.first + shift, last=spot.last + shift)
            self.moved.update(group.records)
