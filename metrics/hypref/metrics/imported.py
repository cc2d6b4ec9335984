"""Per-line scores that were worked out elsewhere: COMET, UMIC, task success, human ratings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hypref.metrics.base import Attachment, Metric, Score, Setup, Statistics
from hypref.metrics.wording import MeanWording
from hypref.segment import Segment
from hypref.text.excerpts import plural
from hypref.validation import OptionError
from hypref.version import __version__


@dataclass(frozen=True, slots=True)
class ImportedScore(Score):
    """A score from a file. It is `stale` if the line, or any of a corpus, has been edited since."""

    stale: bool


class ImportedMetric(Metric[ImportedScore, None]):
    """Scores from a file. The columns: 1, whether there is a score, the score, and whether it is stale."""

    needs_reference = False
    may_lack_lines = True
    width = 4
    file: ClassVar[str]

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._scores = Attachment(f"imported.{self.name}.file", "scores", per_system=True)
        self.signature = f"{self.name}|imported:{self.file}|hypref:{__version__}"

    def attachments(self) -> Mapping[Attachment, object]:
        return {self._scores: self.file}

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows = np.zeros((len(segments), self.width))
        for row, segment in zip(rows, segments, strict=True):
            row[0] = 1
            if written := segment.attached.get(self._scores.key):
                row[1:] = 1, float(written), bool(segment.attached.get(self._scores.stale_key))
        return rows

    def corpus_score(self, totals: Sequence[float]) -> ImportedScore:
        _, scored, total, stale = totals
        return ImportedScore(total / scored if scored else None, self.signature, stale > 0)

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        segments, scored, _, stale = map(round, totals)
        notices = []
        if 0 < scored < segments:
            notices.append(f"{self.label} is the mean of the {scored} of {segments} segments that have one.")
        if stale:
            notices.append(f"{self.label} is stale on {plural(stale, 'segment')}, edited since it was made.")
        return notices


def imported_metric(
    name: str, file: str | None = None, label: str | None = None, higher_is_better: bool = True
) -> type[ImportedMetric]:
    """The metric class for `[imported.NAME]`, since a name and a direction are looked up there."""
    if file is None:
        raise OptionError(f"imported.{name} needs `file`")
    own = {"name": name, "label": label or name, "file": file, "higher_is_better": higher_is_better}
    return type(ImportedMetric.__name__, (ImportedMetric,), own)


class ImportedWording(MeanWording[ImportedMetric, ImportedScore, None], of=ImportedMetric):
    def describe(self, score: ImportedScore, detail: None) -> str:
        if score.score is None:
            return "no score was imported for this line"
        return f"{score.score:g}, imported" + "; stale, since the line has been edited" * score.stale

    def corpus_describe(self, score: ImportedScore) -> str:
        return "the mean of the imported scores"
