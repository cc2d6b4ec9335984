"""`shifted`: a run of lines that has slipped against its references, though the line counts agree."""

from collections.abc import Iterator

from hypref_server.engine.file_findings import FileFinding
from hypref_server.engine.matching import Matching
from hypref_server.engine.sides import Sides


class Shifts:
    def __init__(self, sides: Sides, matching: Matching) -> None:
        self._sides = sides
        self._matching = matching

    @property
    def settled(self) -> bool:
        return True

    def restart(self) -> None:
        """Segments have changed place or partner."""

    def forget(self, index: int) -> None:
        """This segment of the hypothesis, or one of its partners, has new text."""

    def step(self) -> None:
        """Does a few milliseconds of work."""

    def findings(self) -> Iterator[FileFinding]:
        return iter(())
