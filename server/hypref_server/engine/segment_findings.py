"""The findings that stand on each segment: its row's, less the dismissed ones and those beyond the ration."""

from collections.abc import Mapping, Sequence

from hypref_server.checks.base import Finding, FindingKey
from hypref_server.checks.file_check import RankingCheck
from hypref_server.engine.finding_index import FindingIndex, Selection
from hypref_server.engine.matching import Matching
from hypref_server.engine.rows import Row
from hypref_server.files.document import Splice

Dismissals = Mapping[int, frozenset[FindingKey]]


class SegmentFindings:
    def __init__(
        self, rows: Sequence[Row | None], matching: Matching, ranking_checks: Sequence[RankingCheck]
    ) -> None:
        """The owner of `rows` changes them in place, and then calls `apply_edit` or `renew`."""
        self._rows = rows
        self._matching = matching
        self._ranking_checks = ranking_checks
        self._index = FindingIndex(len(rows))
        self._versions = [0] * len(rows)
        self.dismissed: Dismissals = {}

    def on(self, index: int) -> tuple[Finding, ...]:
        self._choose()
        findings = self._undismissed(index)
        if any(finding.rank for finding in findings) and self._index.withheld(self._matching.count)[index]:
            return tuple(finding for finding in findings if not finding.rank)
        return findings

    def stamps(self, indexes: list[int]) -> list[object]:
        """For each segment, a key that stays equal for as long as its findings and the layout do."""
        self._choose()
        withheld = self._index.withheld(self._matching.count)[indexes].tolist()
        return list(zip(map(self._versions.__getitem__, indexes), withheld, strict=True))

    def select(self, view: Sequence[range], limit: int) -> Selection:
        self._choose()
        return self._index.select(self._matching.count, view, limit)

    def renew(self, index: int) -> None:
        """Counts the findings of a segment's new row."""
        row = self._rows[index]
        for check in self._ranking_checks:
            check.record(index, row.texts.hypothesis if row else "", row.findings if row else ())
        self._count(index)

    def apply_edit(self, splice: Splice) -> None:
        self._index.apply_edit(splice)
        self._versions[splice.start : splice.start + splice.removed] = [0] * splice.added
        for check in self._ranking_checks:
            check.apply_edit(splice)
        self.dismissed = {
            index if index < splice.start else index + splice.added - splice.removed: keys
            for index, keys in self.dismissed.items()
            if not splice.start <= index < splice.start + splice.removed
        }

    def dismiss(self, dismissed: Dismissals) -> bool:
        """Replaces the dismissed findings. Returns whether that has changed anything."""
        earlier, self.dismissed = self.dismissed, dict(dismissed)
        for index, _ in earlier.items() ^ dismissed.items():
            self.renew(index)
        return earlier != dismissed

    def _choose(self) -> None:
        for check in self._ranking_checks:
            for index in check.choose():
                self._count(index)

    def _count(self, index: int) -> None:
        self._versions[index] += 1
        self._index.put(index, self._undismissed(index))

    def _undismissed(self, index: int) -> tuple[Finding, ...]:
        if (row := self._rows[index]) is None:
            return ()
        findings, keys = row.findings, self.dismissed.get(index)
        for check in self._ranking_checks:
            findings = check.chosen(index, row.texts.hypothesis, findings)
        return tuple(finding for finding in findings if finding.key not in keys) if keys else findings
