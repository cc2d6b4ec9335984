"""How many findings each segment has, as arrays, so that choosing among them needs no walk over the file."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref_server.files.document import Splice
from hypref_server.findings.model import SEVERITIES, Finding, Severity

MOST_OF_ONE_SEGMENT = 200  # findings of one severity that are selected

_SHORT_FILE = 100  # segments; up to here nothing is rationed
_RATION = 10  # beyond it, rationed findings stand on at most one segment in this many
_MARGIN = 40  # segments on each side of the view that count as around it
_HINT = SEVERITIES.index("hint")
_RANK, _RANKED_SEVERITY = len(SEVERITIES), len(SEVERITIES) + 1


class Selection(NamedTuple):
    """The findings to show, as the segments and severities that they have, and how many of each are not."""

    chosen: list[tuple[int, Severity]]
    left_out: dict[Severity, int]


class FindingIndex:
    def __init__(self, size: int) -> None:
        # A row: a count for each severity, then the rank and severity of the segment's rationed finding.
        self._table = np.zeros((size, len(SEVERITIES) + 2), dtype=np.int32)
        self._withheld: tuple[int, NDArray[np.bool_]] | None = None
        self._selection: tuple[object, Selection] | None = None

    def follow(self, splice: Splice) -> None:
        fresh = np.zeros((splice.added, self._table.shape[1]), dtype=np.int32)
        parts = [self._table[: splice.start], fresh, self._table[splice.start + splice.removed :]]
        self._table = np.concatenate(parts)
        self._withheld = self._selection = None

    def put(self, index: int, findings: Iterable[Finding]) -> None:
        row = [0] * self._table.shape[1]
        for finding in findings:
            severity = SEVERITIES.index(finding.severity)
            row[severity] += 1
            if finding.rank:
                row[_RANK], row[_RANKED_SEVERITY] = finding.rank, severity
        if row != self._table[index].tolist():
            self._table[index] = row
            self._withheld = self._selection = None

    def withheld(self, count: int) -> NDArray[np.bool_]:
        """For each segment of a file of `count`, whether its rationed finding misses the cut."""
        if self._withheld is None or self._withheld[0] != count:
            ranks = self._table[:, _RANK]
            withheld = np.zeros(len(ranks), dtype=np.bool_)
            if count > _SHORT_FILE:
                ranked = np.flatnonzero(ranks)
                withheld[ranked[np.argsort(-ranks[ranked], kind="stable")[count // _RATION :]]] = True
            self._withheld = count, withheld
        return self._withheld[1]

    def select(self, count: int, view: Sequence[range], limit: int) -> Selection:
        """All that fit: those around the view, then all but hints by severity and nearness."""
        key = count, tuple(view), limit
        if self._selection is None or self._selection[0] != key:
            self._selection = key, self._select(count, view, limit)
        return self._selection[1]

    def _select(self, count: int, view: Sequence[range], limit: int) -> Selection:
        counts = self._table[:, : len(SEVERITIES)].copy()
        withheld = np.flatnonzero(self.withheld(count))
        counts[withheld, self._table[withheld, _RANKED_SEVERITY]] -= 1
        totals = counts.sum(axis=0)
        counts = counts.clip(max=MOST_OF_ONE_SEGMENT)
        if totals.sum() > limit:
            nearby = np.zeros(len(counts), dtype=np.bool_)
            for shown in view:
                nearby[max(0, shown.start - _MARGIN) : shown.stop + _MARGIN] = True
            counts[~nearby, _HINT] = 0
        segments, severities = np.nonzero(counts)
        gaps = [np.maximum(shown.start - segments, segments - shown.stop + 1).clip(0) for shown in view]
        distances = np.min(gaps, axis=0) if gaps else segments
        order = np.lexsort((distances, severities, distances > _MARGIN, distances > 0))
        sizes = counts[segments, severities][order]
        taken = order[: np.searchsorted(np.cumsum(sizes), limit, side="right")]
        np.subtract.at(totals, severities[taken], sizes[: len(taken)])
        chosen = sorted(zip(segments[taken].tolist(), severities[taken].tolist(), strict=True))
        return Selection(
            [(segment, SEVERITIES[severity]) for segment, severity in chosen],
            {severity: total for severity, total in zip(SEVERITIES, totals.tolist(), strict=True) if total},
        )
