"""The files that are scored together, and the format of each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hypref_server.formats import ReadOptions, detect_format, traits_of
from hypref_server.formats.registry import reference_shares
from hypref_server.project.settings.schema import Settings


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

    @property
    def partners(self) -> tuple[Path, ...]:
        """The references' files, and the source's."""
        return (*self.references, self.source) if self.source else self.references

    def read_options(self, settings: Settings) -> ReadOptions:
        """How to read the hypothesis. The pair's own keys go before those for all files."""
        return ReadOptions(self.system, {**settings.keys, **dict(self.keys)})

    def without(self, earlier: Path) -> "Pair":
        """The pair less the hypothesis's earlier version, which would vouch for the faults that it shares."""

        def others(paths: tuple[Path, ...]) -> tuple[Path, ...]:
            return tuple(path for path in paths if path != earlier)

        candidates = tuple(filter(None, map(others, self.candidates)))
        references = candidates[0] if len(candidates) == 1 else others(self.references)
        return replace(
            self,
            references=references,
            source=None if self.source == earlier else self.source,
            candidates=candidates if len(candidates) > 1 else (),
            peers=others(self.peers),
        )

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


def formats_of(pair: Pair, head: Callable[[Path], Sequence[str]]) -> dict[Path, str]:
    """The format of each file of a pair, its peers too. `head` gives a file's first lines."""
    formats = _formats_of_partners(pair, head)
    for peer in set(pair.peers) - formats.keys():
        formats[peer] = _formats_of_partners(replace(pair, hypothesis=peer, input_format="auto"), head)[peer]
    return formats


def _formats_of_partners(pair: Pair, head: Callable[[Path], Sequence[str]]) -> dict[Path, str]:
    heads = {path: head(path) for path in (pair.hypothesis, *pair.partners)}
    named = pair.input_format
    if traits_of(named).plain or traits_of(named).undivided:
        return dict.fromkeys(heads, named)
    formats = {
        path: detect_format(path.name, own, [lines for other, lines in heads.items() if other != path])
        for path, own in heads.items()
    }
    if named != "auto":
        looks = formats[pair.hypothesis]
        alike = [
            path for path in pair.references if reference_shares(named, looks, formats[path], heads[path])
        ]
        if pair.source and traits_of(named).one_locale and pair.source.suffix == pair.hypothesis.suffix:
            alike.append(pair.source)
        formats |= dict.fromkeys([pair.hypothesis, *alike], named)
    return formats
