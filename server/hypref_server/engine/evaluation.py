"""A pair's results, kept current through edits. The terminal and the editor both run this."""

from collections.abc import Iterator, Sequence

from hypref.metrics.base import Score, Setup
from hypref.scorer import Scorer, choose_setup
from hypref.totals import Totals
from hypref_server.engine.file_findings import (
    FileFinding,
    carriage_return_notices,
    line_count_finding,
    source_finding,
)
from hypref_server.engine.finding_index import FindingIndex, Selection
from hypref_server.engine.matching import Matching
from hypref_server.engine.rows import Row, RowMaker, Texts
from hypref_server.engine.sides import Side, Sides
from hypref_server.files.document import Document, Splice
from hypref_server.findings.checks import CHECKS
from hypref_server.findings.model import Check, Context, Finding
from hypref_server.settings.model import Settings

# The work of one step, a few milliseconds: characters to score, with a small charge for each segment seen.
_STEP_COST = 4000
_VISIT_COST = 4


def setup_for(sides: Sides, settings: Settings) -> Setup:
    return choose_setup(settings.options, sides.references[0].segments.texts, str(len(sides.references)))


class Evaluation:
    """An edit only marks segments as stale. `step` does the work, a little at a time, until `settled`.

    A stale segment whose texts turn out to be the same keeps its row, so it is always safe to mark more.
    """

    def __init__(self, sides: Sides, settings: Settings, checks: Sequence[Check] = CHECKS) -> None:
        self.sides = sides
        self.settings = settings
        self.scorer = Scorer(settings.options, setup_for(sides, settings))
        self.matching = Matching(sides)
        self.maker = RowMaker(Context(self.scorer, settings.thresholds, sides.reference_labels()), checks)
        size = len(sides.hypothesis.segments.texts)
        self.rows: list[Row | None] = [None] * size
        self.layout = object()  # a new one whenever segments change place or partner
        self.reference_edits = 0
        self._stale = bytearray(b"\1" * size)
        self._totals = Totals(self.scorer.width)
        self._index = FindingIndex(size)

    @property
    def settled(self) -> bool:
        return self.matching.settled and 1 not in self._stale

    @property
    def progress(self) -> float:
        return self._stale.count(0) / len(self._stale) if self._stale else 1.0

    def follow(self, document: Document, lines: Splice) -> None:
        """Takes in a change that has been made to one of the documents."""
        # One file can be several sides, and all must be up to date before any is compared.
        splices = [(side, side.segments.follow(lines)) for side in self.sides if side.document is document]
        for side, splice in splices:
            if side is self.sides.hypothesis and splice.removed != splice.added:
                self._splice_rows(splice)
            if self.matching.follow(side, splice):
                self._partners_changed()
            elif side is not self.sides.source:
                self._texts_changed(side, splice)

    def step(self, first: Sequence[range] = ()) -> None:
        """Does a few milliseconds of work, on the segments in `first` if any of them is stale."""
        if any(self.refresh_some(segments) for segments in first):
            return
        if self.matching.settled:
            self.refresh_some(range(len(self.rows)))
        elif self.matching.step():
            self._partners_changed()
        if self.settled:
            self.maker.tidy()

    def refresh(self, segments: range) -> None:
        while self.refresh_some(segments):
            pass

    def refresh_some(self, segments: range) -> bool:
        """Brings one step's worth of these segments up to date; returns whether any was stale."""
        changed: dict[int, Texts | None] = {}
        index, cost = segments.start, 0
        while cost < _STEP_COST and (index := self._stale.find(1, index, max(0, segments.stop))) >= 0:
            self._stale[index] = 0
            row, texts = self.rows[index], self.matching.texts(index)
            cost += _VISIT_COST
            if texts != (row.texts if row else None):
                changed[index] = texts
                cost += 0 if texts is None or self.maker.has(texts) else 60 + sum(map(len, texts))
        if changed:
            self._replace_rows(changed)
        return cost > 0

    def corpus_scores(self) -> dict[str, Score]:
        return self.scorer.corpus_scores(self._totals.values())

    def notices(self) -> list[str]:
        about_files = [finding.message for _, finding in self.file_findings(drafting=False)]
        return [
            *about_files,
            *carriage_return_notices(self.sides),
            *self.scorer.notices(self._totals.values()),
        ]

    def file_findings(self, drafting: bool) -> Iterator[FileFinding]:
        line_count = line_count_finding(self.sides, self.matching, drafting)
        return filter(None, (line_count, source_finding(self.sides, self.matching)))

    def findings(self, index: int) -> tuple[Finding, ...]:
        row = self.rows[index]
        if row is None:
            return ()
        if self._index.withheld(self.matching.count)[index]:
            return tuple(finding for finding in row.findings if not finding.rank)
        return row.findings

    def select_findings(self, view: Sequence[range], limit: int) -> Selection:
        return self._index.select(self.matching.count, view, limit)

    def _partners_changed(self) -> None:
        self.layout = object()
        self._stale = bytearray(b"\1" * len(self.rows))

    def _texts_changed(self, side: Side, splice: Splice) -> None:
        self.reference_edits += side is not self.sides.hypothesis
        for edited in range(splice.start, splice.start + splice.added):
            index = self.matching.hypothesis_index(side, edited)
            if index is not None:
                self._stale[index] = 1

    def _splice_rows(self, splice: Splice) -> None:
        gone = slice(splice.start, splice.start + splice.removed)
        self._retire(self.rows[gone])
        self.rows[gone] = [None] * splice.added
        self._index.follow(splice)

    def _replace_rows(self, changed: dict[int, Texts | None]) -> None:
        wanted = {index: texts for index, texts in changed.items() if texts}
        made = dict(zip(wanted, self.maker.make(list(wanted.values())), strict=True))
        self._retire([self.rows[index] for index in changed])
        self._totals.add(self.maker.statistics(list(made.values())))
        for index in changed:
            row = self.rows[index] = made.get(index)
            self._index.put(index, row.findings if row else ())

    def _retire(self, rows: Sequence[Row | None]) -> None:
        retired = [row for row in rows if row]
        self._totals.subtract(self.maker.statistics(retired))
        self.maker.set_aside(retired)
