from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from hypref.metrics.base import Score
from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref_server.checks.error_spans.candidates import Candidates
from hypref_server.checks.error_spans.vocabulary import Vocabulary
from hypref_server.files.document import Place
from hypref_server.project.settings.checks import CheckSettings

Severity = Literal["error", "warning", "information", "hint"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "information", "hint")  # the worst first

FindingKey = tuple[str, str]  # what a dismissal remembers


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
    # What tells it from other findings of its code on its segment, and outlasts edits elsewhere in the text.
    subject: str = ""
    span: tuple[Place, Place] | None = None  # for one about the file that stands outside any segment's text
    confidence: float | None = None
    candidates: Candidates | None = None  # in a row, for the marks that will stand in place of this finding

    @property
    def key(self) -> FindingKey:
        return self.code, self.subject


# A finding and the hypothesis segment that it stands on; None for the file as a whole.
FileFinding = tuple[int | None, Finding]


@dataclass(frozen=True)
class Context:
    """What a check may know besides its segment. It is the same for the whole pair."""

    scorer: Scorer
    settings: CheckSettings
    reference_labels: Sequence[str]
    vocabulary: Vocabulary = field(default_factory=Vocabulary)  # of the references


class ScoredSegment(NamedTuple):
    segment: Segment
    scores: Mapping[str, Score]
    context: Context
    source: str | None


Check = Callable[[ScoredSegment], Iterable[Finding]]
