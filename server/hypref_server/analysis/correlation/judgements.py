"""Judgements, whatever form they came in."""

import unicodedata
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from hypref_server.engine.rows import Texts


@dataclass
class Output:
    """One system's text for one source segment. One that nobody judged still serves as a peer."""

    system: str  # blank where the judgements name none
    segment: Hashable
    texts: Texts
    scores: list[float] = field(default_factory=list)  # one for each judge
    columns: dict[str, list[float]] = field(default_factory=dict)  # further metrics, from the table

    def take(self, score: float | None, columns: Mapping[str, float | None]) -> None:
        self.scores += [] if score is None else [score]
        for name, value in columns.items():
            self.columns.setdefault(name, []).extend([] if value is None else [value])


class Preference(NamedTuple):
    """Indexes of two outputs for one segment, and how many judges ranked them so."""

    better: int
    worse: int
    judges: float


@dataclass(frozen=True)
class Judgements:
    """Either the outputs have scores, of which the higher is better, or there are `rankings`."""

    outputs: Sequence[Output]
    rankings: Sequence[Preference] | None = None
    notices: Sequence[str] = ()

    def judged(self) -> list[int]:
        if self.rankings is None:
            return [index for index, output in enumerate(self.outputs) if output.scores]
        return sorted({index for better, worse, _ in self.rankings for index in (better, worse)})


def folded(name: str) -> str:
    """Equal for the ways in which people write one name."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".")


def mean_or_nan(values: Sequence[float]) -> float:
    return fmean(values) if values else float("nan")
