"""A draft's annotations as they stand in its text now, kept current through edits."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from hypref_server.annotations.anchoring.placing import Spot
from hypref_server.annotations.anchoring.tracker import Tracker
from hypref_server.annotations.listing import Listing, Placed, Progress, Rating, as_placed, given_scores
from hypref_server.annotations.mqm import fitted_category
from hypref_server.annotations.store.records import Record
from hypref_server.annotations.store.sidecar import Sidecar, own_rater, sidecar_path
from hypref_server.annotations.suggestions import Pending, decisions, standing
from hypref_server.checks.base import FindingKey
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.files.document import Document, Splice
from hypref_server.steps import EDITOR_SECONDS, Steps, Work


class Dismissed(NamedTuple):
    """A finding that the user has dismissed; `segment` is None if its line is gone."""

    id: str
    code: str
    message: str
    segment: int | None


class LiveAnnotations:
    """The annotations of one draft. An edit moves them by a quick guess, which `work` confirms."""

    def __init__(self, evaluation: Evaluation, whole: bool = False) -> None:
        """Unless it is to be `whole`, it leaves out the other raters' work if the settings say so."""
        self.evaluation, self.settings = evaluation, evaluation.settings.review
        self.hides_others = self.settings.hide_others and not whole
        sides = evaluation.sides
        self.sidecar = Sidecar(sidecar_path(sides.hypothesis.path, sides.system), sides)
        self.problems: Sequence[str] = []
        self.unclaimed = 0  # annotations that name no rater and may be this user's
        self._is_users = not whole
        self._among_raters = False
        self.revision = 0  # rises whenever anything that can be asked of it may have changed
        self._segments = sides.hypothesis.segments
        self._tracker: Tracker | None = None  # only while there is something to track
        self._stored_records: dict[str, Record] = {}
        self._records: dict[str, Record] = {}  # those of them that are shown
        self._listing = Listing(self._segments.texts, self.settings.weights)
        self._pending = Pending()
        self._outdated: set[Record] = set()  # moved since they were listed
        self._count = evaluation.matching.count
        self._dismissals: list[Record] = []
        self._work: Work[None] = Work()
        self._layout = evaluation.layout  # that `_work` is for
        self.reload()
        self._send_dismissals()

    @property
    def work(self) -> Work[None]:
        """What remains to be done until every annotation's place is certain."""
        if self._layout is not self.evaluation.layout:
            self._restart()
        return self._work

    def reload(self) -> None:
        self.sidecar.reload()
        self._take_records()

    def apply_edit(self, document: Document, lines: Splice) -> None:
        """Moves the annotations with an edit that has been applied to the evaluation."""
        if self._count != self.evaluation.matching.count:
            self._count = self.evaluation.matching.count
            self.revision += 1
        if self._tracker is None or not self.evaluation.latest_splices:
            return
        self._tracker.apply_edit(self.evaluation.latest_splices)
        self._restart()
        if document is self.evaluation.sides.hypothesis.document:
            # Where a file holds more than its segments, they can move without a change to their texts.
            last = len(document.lines) if lines.removed != lines.added else lines.start + lines.added
            self._tracker.touch(self._segments.on_lines(range(lines.start, last)))
        self._take_moves()

    def settle(self) -> None:
        """Confirms every guess at once. What is stored or exported must not rest on one."""
        self.evaluation.pairing.finish()
        self.work.finish()

    def _settle_only(self, records: Iterable[Record]) -> None:
        """Confirms the guesses about a few records. After an edit of a long line, all would take a while."""
        self.evaluation.pairing.finish()
        if self._tracker and not self.work.done:
            self._tracker.relocate_now(list(records))
            self._take_moves()
            self._restart()

    def placed(self) -> Sequence[Placed]:
        """The annotations in the order of the file, orphans last."""
        return self._listed().placed()

    def on_segment(self, index: int) -> Sequence[Placed]:
        return self._listed().on_segment(index)

    def ratings(self) -> dict[int, list[Rating]]:
        """What counts on each segment that has been rated."""
        listing = self._listed()
        return {index: listing.ratings(index) for index in listing.judged()}

    @cached_property
    def rater(self) -> str:
        """This user's name as a rater; "" if they cannot have one, for which `refusal` gives the reason."""
        with suppress(InputError):
            return own_rater(self.evaluation.settings)
        return ""

    def is_own(self, record: Record) -> bool:
        return bool(record.rater) and record.rater == self.rater and not record.presumed

    def own_score(self, index: int) -> float | None:
        """The score that this user has given a segment."""
        return given_scores(self._listed().ratings(index)).get(self.rater)

    def is_done(self, index: int) -> bool:
        """Whether this user has nothing left to do on a segment. In ESA that takes their score."""
        return self.is_reviewed(index) and (self.settings.mode != "esa" or self.own_score(index) is not None)

    def pending(self) -> Sequence[Placed]:
        """The suggestions that await a decision, in the order of the file."""
        self._listed()
        return self._pending.in_order()

    def suggestions(self) -> list[Placed]:
        """The suggestions that await a decision, the most confident first."""
        return sorted(self.pending(), key=lambda each: standing(each.confidence, each.severity))

    def marks(self) -> Sequence[Placed]:
        """What an editor draws: `placed` and `pending` together."""
        return self._pending.among(self.placed())

    def is_reviewed(self, index: int) -> bool:
        """Whether a segment has been judged, and differs from that text only at its marked errors."""
        return self._listed().is_reviewed(index)

    def is_changed(self, index: int) -> bool:
        """Whether a segment has been judged, but is no longer reviewed."""
        return self._listed().is_changed(index)

    def changed(self) -> Sequence[int]:
        """The segments that have changed since their review."""
        return self._listed().changed()

    def raters(self) -> list[str]:
        """Who has rated this draft. Annotations from before raters were recorded have the rater ""."""
        return sorted({record.rater for record in self._records.values() if record.is_rating})

    def progress(self) -> Progress:
        return self._listed().progress(self.evaluation.matching.count)

    def dismissed(self) -> Sequence[Dismissed]:
        found = [self._dismissed(record) for record in self._dismissals]
        return sorted(found, key=lambda dismissed: (dismissed.segment is None, dismissed.segment or 0))

    def spot(self, record: Record) -> Spot | None:
        return self._tracker.spots.get(record) if self._tracker else None

    def _is_shown(self, record: Record) -> bool:
        return not (self.hides_others and record.is_rating) or self.is_own(record)

    def _take_records(self) -> None:
        ledger = self.sidecar.ledger
        unclaimed = ledger.unclaimed(self.rater) if self._is_users and ledger.unnamed() else 0
        self.revision, self.unclaimed = self.revision + (unclaimed != self.unclaimed), unclaimed
        if (self.sidecar.records, self.sidecar.problems) == (self._stored_records, self.problems):
            return
        self._stored_records, self.problems = self.sidecar.records, self.sidecar.problems
        shown = {key: record for key, record in self._stored_records.items() if self._is_shown(record)}
        for record in set(self._records.values()).difference(shown.values()):
            self._listing.remove(record)
            self._pending.put(record, None)
        self._records = shown
        records = dict.fromkeys(self._records.values())
        self._tracker = (self._tracker or Tracker(self.evaluation)) if records else None
        if self._tracker:
            self._tracker.take(records)
        self._restart()
        self._outdated &= records.keys()
        if self._among_raters != (len(self.raters()) > 1):
            self._among_raters, self._outdated = not self._among_raters, set(records)
        self._dismissals = [record for record in records if record.dismissal]
        self.revision += 1
        self._take_moves()
        self._send_dismissals()

    def _restart(self) -> None:
        self._layout = self.evaluation.layout
        self._work = Work(self._relocate(Work(self._tracker.relocate())) if self._tracker else None)

    def _relocate(self, search: Work[None]) -> Steps[None]:
        """Runs the tracker's search, and takes over what it has moved at each pause."""
        while not search.done:
            search.run((yield) or EDITOR_SECONDS)
            self._take_moves()

    def _take_moves(self) -> None:
        if self._tracker and (moved := self._tracker.moved):
            self._tracker.moved = set()
            self._outdated |= moved
            self.revision += 1
            if not moved.isdisjoint(self._dismissals):
                self._send_dismissals()

    def _send_dismissals(self) -> None:
        keys: dict[int, frozenset[FindingKey]] = {}
        for record in self._dismissals:
            if record.dismissal and (spot := self.spot(record)):
                keys[spot.first] = keys.get(spot.first, frozenset()) | {record.dismissal}
        self.evaluation.dismiss(keys)

    def _listed(self) -> Listing:
        outdated: Iterable[Record] = self._outdated
        if len(self._outdated) > max(100, len(self._records) // 2):  # then it is quicker to start again
            self._listing = Listing(self._segments.texts, self.settings.weights)
            outdated = self._records.values()
        for record in outdated:
            if record.is_rating:
                self._listing.put(record, self.spot(record), self._placed(record))
            elif record.kind == "suggestion":
                self._pending.put(record, self._if_pending(record))
        self._outdated.clear()
        return self._listing

    def _if_pending(self, record: Record) -> Placed | None:
        """A suggestion in its place, unless its words have changed or a rater who is shown has decided."""
        placed, decided = self._placed(record), decisions(record)
        is_decided = self.rater in decided if self.hides_others else bool(decided)
        if record.kind != "suggestion" or is_decided or placed.state != "open":
            return None
        return placed._replace(category=fitted_category(record.category, self.settings))

    def _placed(self, record: Record) -> Placed:
        return as_placed(record, self.spot(record), self.evaluation.sides.hypothesis, self._among_raters)

    def _dismissed(self, record: Record) -> Dismissed:
        spot = self.spot(record)
        return Dismissed(record.id, record.fields["code"], record.comment, spot.first if spot else None)
