"""The texts of a pair."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from hypref_server.errors import InputError
from hypref_server.files.document import Document
from hypref_server.formats import FORMATS
from hypref_server.formats.segments import Segments
from hypref_server.pairing.model import Pair


@dataclass(frozen=True, eq=False)
class Side:
    path: Path
    document: Document
    segments: Segments


@dataclass(frozen=True)
class Sides:
    hypothesis: Side
    references: tuple[Side, ...]
    source: Side | None
    source_problem: str | None = None  # scores do not need the source, so they go on without it

    def __iter__(self) -> Iterator[Side]:
        return filter(None, (self.hypothesis, *self.references, self.source))

    def name(self, side: Side) -> str:
        """As much of the end of the path as tells this side from the others."""
        others = [other.path.parts for other in self if other.path != side.path]
        parts = side.path.parts
        depth = next(
            (n for n in range(1, len(parts)) if all(o[-n:] != parts[-n:] for o in others)), len(parts)
        )
        return Path(*parts[-depth:]).as_posix()

    def reference_labels(self) -> list[str]:
        """`Reference` if there is one; else the files' names without the endings that they share."""
        names = [self.name(side) for side in self.references]
        if len(names) == 1:
            return ["Reference"]
        while all("." in name for name in names) and len({name.rpartition(".")[2] for name in names}) == 1:
            names = [name.rpartition(".")[0] for name in names]
        return names


def open_sides(pair: Pair, load: Callable[[Path], Document]) -> Sides:
    def side(path: Path) -> Side:
        document = load(path)
        return Side(path, document, FORMATS[pair.input_format](document))

    hypothesis, references = side(pair.hypothesis), tuple(map(side, pair.references))
    try:
        return Sides(hypothesis, references, side(pair.source) if pair.source else None)
    except InputError as error:
        return Sides(hypothesis, references, None, str(error))
