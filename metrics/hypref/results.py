"""What `score` and `explain` return."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from hypref.metrics.base import Score


@dataclass(frozen=True)
class LineScores:
    """The scores of one segment; `segment` counts from 1."""

    segment: int
    scores: dict[str, Score]


@dataclass(frozen=True)
class Scores:
    """The scores of a corpus and of each of its segments, by metric name."""

    segments: int
    corpus: dict[str, Score]
    lines: list[LineScores] = field(repr=False)
    notices: list[str]

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, under the keys that `hypref score --format json` uses."""
        lines = [{"segment": line.segment, "scores": plain_scores(line.scores)} for line in self.lines]
        return {
            "segments": self.segments,
            "corpus": plain_scores(self.corpus),
            "lines": lines,
            "notices": list(self.notices),
        }


@dataclass(frozen=True)
class Explanation:
    """One segment's scores and, for each metric, the detail that they come from. Print it for a summary."""

    hypothesis: str
    references: tuple[str, ...]
    scores: dict[str, Score]
    details: dict[str, Any]
    descriptions: dict[str, str]

    def __str__(self) -> str:
        return "\n".join(self.descriptions.values())


def plain_scores(scores: Mapping[str, Score]) -> dict[str, dict[str, Any]]:
    return {
        name: {item.name: _plain(getattr(score, item.name)) for item in fields(score)}
        for name, score in scores.items()
    }


def _plain(value: object) -> object:
    return list(value) if isinstance(value, tuple) else value
