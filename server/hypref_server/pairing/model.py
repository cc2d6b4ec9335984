from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Pair:
    """A hypothesis and its partners. If sets of references tie, it has only `candidates`."""

    hypothesis: Path
    references: tuple[Path, ...]
    source: Path | None
    input_format: str
    candidates: tuple[tuple[Path, ...], ...] = ()
    baseline: Path | None = None  # another output for the same segments, to compare with
