"""Causes, and the paired lines that they are drawn from."""

from collections.abc import Sequence
from typing import NamedTuple

from hypref_server.engine.rows import Row


class Cause(NamedTuple):
    label: str
    summary: str  # the evidence in a few words
    baseline: float | None
    system: float | None
    segments: Sequence[int]  # indexes in the system's file that show it, the most telling first


class CauseGroup(NamedTuple):
    key: str
    title: str
    causes: Sequence[Cause]


class PairedLine(NamedTuple):
    segment: int  # its index in the system's file
    baseline: Row
    system: Row

    @property
    def loss(self) -> int:
        """How many more word edits the system needs than the baseline."""
        return self.system.edits - self.baseline.edits


def largest_first(causes: Sequence[Cause]) -> list[Cause]:
    """By how far the system is from the baseline."""
    return sorted(causes, key=lambda cause: -abs((cause.system or 0) - (cause.baseline or 0)))
