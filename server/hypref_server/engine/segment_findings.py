"""The findings on each segment: its row's and the file checks', less the dismissed and rationed."""

from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from hypref_server.checks.base import SEVERITIES, Finding, FindingKey, Severity
from hypref_server.checks.file_check import RankingCheck
from hypref_server.engine.matching import Matching
from hypref_server.engine.rows import Row
from hypref_server.files.document import Splice

T = TypeVar("T")

MOST_OF_ONE_SEGMENT = 200  # findings of one severity that are selected

_SHORT_FILE = 100  # segments; up to here nothing is rationed
_RATION = 10  # beyond it, rationed findings stand on at most one segment in this many
_MARGIN = 40  # segments on each side of the view that count as around it
_rank_of = attrgetter("rank")
_HINT = SEVERITIES.index("hint")
_RANK, _RANKED_SEVERITY = len(SEVERITIES), len(SEVERITIES) + 1


def is_notable(finding: Finding) -> bool:
    """Whether a finding is more than the hint that states the scores, which nearly every line has."""
    return finding.code != "score" or finding.severity != "hint"


class ShownFindings(NamedTuple):
    """The findings to show, as the segments and severities that they have, and how many of each are not."""

    chosen: list[tuple[int, Severity]]
    left_out: dict[Severity, int]
    crowded: set[int]  # chosen segments of whose findings only a part may fit


class FindingIndex:
    """How many findings each segment has, as arrays, so that choosing needs no walk over the file."""

    def __init__(self, size: int) -> None:
        # A column for each segment: a count for each severity, then its rationed finding's rank and severity.
        self._table = np.zeros((len(SEVERITIES) + 2, size), dtype=np.int32)
        self._news: dict[int, Iterable[Finding]] = {}  # yet to be entered, which is quicker for many at once
        self._withheld: tuple[int, NDArray[np.bool_]] | None = None
        self._selection: tuple[object, ShownFindings] | None = None

    def apply_edit(self, splice: Splice) -> None:
        self._enter_news()
        fresh = np.zeros((len(self._table), splice.added), dtype=np.int32)
        parts = [self._table[:, : splice.start], fresh, self._table[:, splice.start + splice.removed :]]
        self._table = np.concatenate(parts, axis=1)
        self._withheld = self._selection = None

    def put(self, index: int, findings: Iterable[Finding]) -> None:
        self._news[index] = findings

    def _enter_news(self) -> None:
        if not self._news:
            return
        indexes, columns = list(self._news), np.array(list(map(_column, self._news.values()))).T
        self._news = {}
        differing = columns != self._table[:, indexes]
        if differing.any():
            self._table[:, indexes] = columns
            self._selection = None
            self._withheld = None if differing[_RANK].any() else self._withheld

    def withheld(self, count: int) -> NDArray[np.bool_]:
        """For each segment of a file of `count`, whether its rationed finding misses the cut."""
        self._enter_news()
        if self._withheld is None or self._withheld[0] != count:
            ranks, ration = self._table[_RANK], count // _RATION
            ranked = np.flatnonzero(ranks != 0)
            withheld = np.zeros(len(ranks), dtype=np.bool_)
            if count > _SHORT_FILE and len(ranked) > ration:
                turns = ranked - ranks[ranked].astype(np.int64) * len(ranks)  # by rank, then by place
                withheld[ranked[np.argpartition(turns, ration)[ration:]]] = True
            self._withheld = count, withheld
        return self._withheld[1]

    def select(self, count: int, view: Sequence[range], limit: int) -> ShownFindings:
        """The findings that fit `limit`: those around the view, then others by severity and nearness."""
        self._enter_news()
        key = count, tuple(view), limit
        if self._selection is None or self._selection[0] != key:
            self._selection = key, self._select(count, view, limit)
        return self._selection[1]

    def _select(self, count: int, view: Sequence[range], limit: int) -> ShownFindings:
        counts = self._table[: len(SEVERITIES)].copy()
        withheld = np.flatnonzero(self.withheld(count))
        counts[self._table[_RANKED_SEVERITY, withheld], withheld] -= 1
        totals = counts.sum(axis=1)
        segments, severities = _contenders(counts, view, limit, all_fit=totals.sum() <= limit)
        gaps = [np.maximum(shown.start - segments, segments - shown.stop + 1).clip(0) for shown in view]
        distances = np.min(gaps, axis=0) if gaps else segments
        order = np.lexsort((segments, distances, severities, distances > _MARGIN, distances > 0))
        sizes = counts[severities, segments][order].clip(max=MOST_OF_ONE_SEGMENT)
        taken = order[: np.searchsorted(np.cumsum(sizes), limit, side="right")]
        np.subtract.at(totals, severities[taken], sizes[: len(taken)])
        chosen = sorted(zip(segments[taken].tolist(), severities[taken].tolist(), strict=True))
        return ShownFindings(
            [(segment, SEVERITIES[severity]) for segment, severity in chosen],
            {severity: total for severity, total in zip(SEVERITIES, totals.tolist(), strict=True) if total},
            set(segments[taken][sizes[: len(taken)] == MOST_OF_ONE_SEGMENT].tolist()),
        )


def _column(findings: Iterable[Finding]) -> list[int]:
    column = [0] * (_RANKED_SEVERITY + 1)
    for finding in findings:
        severity = SEVERITIES.index(finding.severity)
        column[severity] += 1
        if finding.rank:
            column[_RANK], column[_RANKED_SEVERITY] = finding.rank, severity
    return column


def _contenders(
    counts: NDArray[np.int32], view: Sequence[range], limit: int, all_fit: bool
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The segments and severities that are worth sorting: only the `limit` nearest on each side can win."""
    found = []
    for severity, own in enumerate(counts):
        segments = np.flatnonzero(own != 0)
        if not all_fit:
            wanted = np.zeros(len(segments), dtype=np.bool_)
            reach = 0 if severity == _HINT else limit
            for shown in view:
                first, stop = np.searchsorted(segments, [shown.start - _MARGIN, shown.stop + _MARGIN])
                wanted[max(0, first - reach) : stop + reach] = True
            segments = segments[wanted] if view else segments[:reach]
        found.append(segments)
    return np.concatenate(found), np.repeat(np.arange(len(found)), list(map(len, found)))


Dismissals = Mapping[int, frozenset[FindingKey]]


class SegmentFindings:
    """The findings that stand on the segments of one evaluation."""

    def __init__(
        self, rows: Sequence[Row | None], matching: Matching, ranking_checks: Sequence[RankingCheck]
    ) -> None:
        """The owner of `rows` changes them in place, and then calls `apply_edit` or `renew`."""
        self._rows = rows
        self._matching = matching
        self._ranking_checks = ranking_checks
        self._index = FindingIndex(len(rows))
        self._versions = [0] * len(rows)
        self._of_file_checks: dict[str, dict[int, tuple[Finding, ...]]] = {}  # by code and segment
        self.dismissed: Dismissals = {}

    def on(self, index: int) -> tuple[Finding, ...]:
        self._choose()
        findings = self._undismissed(index)
        if any(map(_rank_of, findings)) and self._index.withheld(self._matching.count)[index]:
            return tuple(finding for finding in findings if not finding.rank)
        return findings

    def stamps(self, indexes: list[int]) -> list[object]:
        """For each segment, a key that stays equal for as long as its findings and the layout do."""
        self._choose()
        withheld = self._index.withheld(self._matching.count)[indexes].tolist()
        return list(zip(map(self._versions.__getitem__, indexes), withheld, strict=True))

    def select(self, view: Sequence[range], limit: int) -> ShownFindings:
        self._choose()
        return self._index.select(self._matching.count, view, limit)

    def renew(self, index: int) -> None:
        """Counts the findings of a segment's new row."""
        row = self._rows[index]
        for check in self._ranking_checks:
            if row:
                check.record(index, row.texts.hypothesis, row.findings, row.candidates)
            else:
                check.record(index, "", (), None)
        self._count(index)

    def replace(self, code: str, findings: Iterable[tuple[int, Finding]]) -> None:
        """Puts a file check's new findings on their segments, in place of its last."""
        earlier, now = self._of_file_checks.get(code, {}), dict[int, tuple[Finding, ...]]()
        for index, finding in findings:
            now[index] = *now.get(index, ()), finding
        self._of_file_checks[code] = now
        for index in earlier.keys() | now.keys():
            if earlier.get(index) != now.get(index):
                self._count(index)

    def apply_edit(self, splice: Splice) -> None:
        self._index.apply_edit(splice)
        self._versions[splice.start : splice.start + splice.removed] = [0] * splice.added
        for check in self._ranking_checks:
            check.apply_edit(splice)
        self.dismissed = _spliced(self.dismissed, splice)
        self._of_file_checks = {code: _spliced(found, splice) for code, found in self._of_file_checks.items()}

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
        for found in self._of_file_checks.values():
            findings += found.get(index, ())
        return tuple(finding for finding in findings if finding.key not in keys) if keys else findings


def _spliced(by_segment: Mapping[int, T], splice: Splice) -> dict[int, T]:
    return {
        index if index < splice.start else index + splice.added - splice.removed: value
        for index, value in by_segment.items()
        if not splice.start <= index < splice.start + splice.removed
    }
