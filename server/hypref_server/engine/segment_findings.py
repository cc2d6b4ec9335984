"""The findings that stand on each segment: its row's, less the dismissed ones and those beyond the ration.

In place of the finding that bears a row's candidates stand the `likely-error` marks that the budget allows.
"""

from collections.abc import Mapping, Sequence

from hypref_server.checks.base import Finding, FindingKey
from hypref_server.checks.error_spans.marks import marks_of
from hypref_server.engine.finding_index import FindingIndex, Selection
from hypref_server.engine.mark_budget import MarkBudget
from hypref_server.engine.matching import Matching
from hypref_server.engine.rows import Row
from hypref_server.files.document import Splice
from hypref_server.project.settings.checks import CheckSettings

Dismissals = Mapping[int, frozenset[FindingKey]]


class SegmentFindings:
    def __init__(self, rows: Sequence[Row | None], matching: Matching, checks: CheckSettings) -> None:
        """The owner of `rows` changes them in place, and then calls `follow` or `renew`."""
        self._rows = rows
        self._matching = matching
        self._index = FindingIndex(len(rows))
        self._budget = MarkBudget(len(rows), checks.likely_share) if checks.likely_share else None
        self.dismissed: Dismissals = {}

    def on(self, index: int) -> tuple[Finding, ...]:
        self._balance()
        findings = self._undismissed(index)
        if any(finding.rank for finding in findings) and self._index.withheld(self._matching.count)[index]:
            return tuple(finding for finding in findings if not finding.rank)
        return findings

    def stamps(self, indexes: list[int]) -> list[object]:
        """For each segment, a key that stays equal for as long as its findings do."""
        self._balance()
        withheld = self._index.withheld(self._matching.count)[indexes].tolist()
        marked = self._budget.marked_of(indexes) if self._budget else [0] * len(indexes)
        rows, dismissed = map(self._rows.__getitem__, indexes), map(self.dismissed.get, indexes)
        return list(zip(rows, dismissed, withheld, marked, strict=True))

    def select(self, view: Sequence[range], limit: int) -> Selection:
        self._balance()
        return self._index.select(self._matching.count, view, limit)

    def renew(self, index: int) -> None:
        if self._budget:
            row = self._rows[index]
            candidates = next(filter(None, (each.candidates for each in row.findings)), None) if row else None
            self._budget.put(index, len(row.texts.hypothesis) if row else 0, candidates)
        self._index.put(index, self._undismissed(index))

    def follow(self, splice: Splice) -> None:
        self._index.follow(splice)
        if self._budget:
            self._budget.follow(splice)
        self.dismissed = {
            index if index < splice.start else index + splice.added - splice.removed: keys
            for index, keys in self.dismissed.items()
            if not splice.start <= index < splice.start + splice.removed
        }

    def dismiss(self, dismissed: Dismissals) -> bool:
        """Returns whether that has changed anything."""
        earlier, self.dismissed = self.dismissed, dict(dismissed)
        for index, _ in earlier.items() ^ dismissed.items():
            self.renew(index)
        return earlier != dismissed

    def _balance(self) -> None:
        for index in self._budget.balance() if self._budget else ():
            self._index.put(index, self._undismissed(index))

    def _undismissed(self, index: int) -> tuple[Finding, ...]:
        row, keys = self._rows[index], self.dismissed.get(index)
        findings = row.findings if row else ()
        if row and self._budget:
            findings = _with_marks(row, self._budget.marked(index))
        return tuple(finding for finding in findings if finding.key not in keys) if keys else findings


def _with_marks(row: Row, count: int) -> tuple[Finding, ...]:
    for at, finding in enumerate(row.findings):
        if finding.candidates:
            marks = marks_of(finding, row.texts.hypothesis, count) if count else ()
            return *row.findings[:at], *marks, *row.findings[at + 1 :]
    return row.findings
