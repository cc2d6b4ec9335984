"""The files that are scored together."""

from dataclasses import dataclass, replace
from pathlib import Path


@dataclass(frozen=True)
class Pair:
    """A hypothesis and the other files that it goes with; it may hold references and a source itself.

    If sets of references tie, it has `candidates` in their place.
    """

    hypothesis: Path
    references: tuple[Path, ...]
    source: Path | None
    input_format: str = "auto"
    candidates: tuple[tuple[Path, ...], ...] = ()
    baseline: Path | None = None  # another output for the same segments, to compare with
    system: str | None = None  # of a file that holds several
    profile: str | None = None
    peers: tuple[Path, ...] = ()  # other systems' outputs for the same segments
    keys: tuple[tuple[str, tuple[str, ...]], ...] = ()  # the items of its own `keys` table
    source_is_output: bool = False  # it only says which segments there are, and is not read as a source

    def for_output(self, other: Path, has_references: bool, has_source: bool) -> "Pair":
        """The pair of another output: the same references, also those that the hypothesis's file holds."""
        references = self.references or ((self.hypothesis,) if has_references else ())
        source = self.source if references else self.source or self.hypothesis
        if other == self.hypothesis:
            return replace(self, baseline=None)
        # If it is one of the peers, the two change places, so that neither is its own peer.
        peers = tuple(self.hypothesis if peer == other else peer for peer in self.peers)
        return replace(
            self,
            hypothesis=other,
            references=references,
            source=source,
            baseline=None,
            peers=peers,
            source_is_output=not (references or has_source),
        )
