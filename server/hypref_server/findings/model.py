from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hypref.metrics.base import Score
from hypref.scorer import Scorer
from hypref.segment import Segment

Severity = Literal["error", "warning", "information", "hint"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "information", "hint")  # the worst first


class Related(NamedTuple):
    """A stretch of one reference: in the segment's partner there, unless `segment` names another."""

    reference: int
    start: int
    end: int
    message: str
    segment: int | None = None


class Finding(NamedTuple):
    """`start` and `end` are offsets in a segment's text. A finding does not know where its segment is."""

    code: str
    severity: Severity
    message: str
    start: int = 0
    end: int = 0
    related: Related | None = None
    # Above 0 for a finding that is rationed: in a long file only those of the highest rank are reported.
    rank: int = 0


@dataclass(frozen=True)
class Context:
    """What a check may know besides its segment. It is the same for the whole pair."""

    scorer: Scorer
    thresholds: Mapping[str, Mapping[str, float]]
    reference_labels: Sequence[str]


class ScoredSegment(NamedTuple):
    segment: Segment
    scores: Mapping[str, Score]
    context: Context


Check = Callable[[ScoredSegment], Iterable[Finding]]
