"""Counts of segments that make a corpus score say less than it seems to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hypref.text.excerpts import plural


@dataclass(frozen=True)
class Census:
    """How many segments have a blank reference, or equal theirs. Like statistics, these counts add."""

    segments: int = 0
    blank: int = 0  # those whose every reference is blank
    equal: int = 0  # those that equal a reference

    def __add__(self, other: "Census") -> "Census":
        return Census(self.segments + other.segments, self.blank + other.blank, self.equal + other.equal)

    def __sub__(self, other: "Census") -> "Census":
        return Census(self.segments - other.segments, self.blank - other.blank, self.equal - other.equal)

    def notices(self) -> list[str]:
        notices = []
        if self.blank:
            counted = f"The reference is blank in {self.blank:,} of {plural(self.segments, 'segment')}"
            notices.append(f"{counted}, so any words there count as errors.")
        if self.equal == self.segments > self.blank:
            notices.append("Every line equals its reference. Is the gold text being scored against itself?")
        return notices


def take_census(segments: Iterable[tuple[str, Sequence[str]]]) -> Census:
    """Counts hypotheses, each given with its references."""
    count = blank = equal = 0
    for hypothesis, references in segments:
        bare = list(map(str.strip, references))
        count, blank, equal = count + 1, blank + (not any(bare)), equal + (hypothesis.strip() in bare)
    return Census(count, blank, equal)
