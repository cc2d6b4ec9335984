"""Human judgements of systems' outputs, whatever form they came in."""

import unicodedata
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hypref.significance.agreement import Ratings
from hypref_server.engine.rows import Texts


@dataclass
class JudgedOutput:
    """One system's text for one source segment. One that nobody judged still serves as a peer."""

    system: str  # blank where the judgements name none
    segment: Hashable
    texts: Texts
    scores: list[float] = field(default_factory=list)  # one for each judge
    columns: dict[str, list[float]] = field(default_factory=dict)  # further metrics, from the table

    def add_scores(self, score: float | None, columns: Mapping[str, float | None]) -> None:
        """Adds one row's scores: a judge's, and those of further metrics."""
        self.scores += [] if score is None else [score]
        for name, value in columns.items():
            self.columns.setdefault(name, []).extend([] if value is None else [value])


class Preference(NamedTuple):
    """Indexes of two outputs for one segment, and how many judges ranked them so."""

    better: int
    worse: int
    judges: float


@dataclass
class Judgements:
    """Outputs and what judges said of them: scores, of which the higher is better, or else `rankings`."""

    outputs: Sequence[JudgedOutput]
    rankings: Sequence[Preference] | None = None
    notices: list[str] = field(default_factory=list)

    def judged(self) -> list[int]:
        """The indexes of the outputs that somebody has judged."""
        if self.rankings is None:
            return [index for index, output in enumerate(self.outputs) if output.scores]
        return sorted({index for better, worse, _ in self.rankings for index in (better, worse)})

    def ratings(self) -> Ratings:
        """The judged outputs as numbers."""
        indexes, rankings = self.judged(), None
        outputs = [self.outputs[index] for index in indexes]
        if self.rankings is not None:
            rankings = np.array(self.rankings, dtype=float)
            rankings[:, :2] = np.searchsorted(indexes, rankings[:, :2])
        return Ratings(
            [output.system for output in outputs],
            [output.segment for output in outputs],
            np.array([mean_or_nan(output.scores) for output in outputs]),
            np.array([len(output.texts.hypothesis) for output in outputs], dtype=float),
            rankings,
        )


def folded(name: str) -> str:
    """A name in a form that is equal for the ways in which people write it."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def mean_or_nan(values: Sequence[float]) -> float:
    return fmean(values) if values else float("nan")
