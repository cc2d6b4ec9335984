"""Choosing one system of a file that holds several."""

from collections.abc import Iterable, Iterator, Sequence

from hypref_server.errors import ParseError, SystemChoiceError
from hypref_server.formats.base import Record, Stretch
from hypref_server.formats.key_names import listed
from hypref_server.formats.segments import Role

Row = tuple[str, Record]  # the system is "" in a file that names none


def choose_system(systems: Sequence[str], wanted: str | None) -> str:
    if wanted is None and len(systems) == 1:
        return systems[0]
    if wanted is None:
        choice = "Choose one with --system or the `system` setting."
        raise SystemChoiceError(f"It holds {len(systems)} systems: {listed(systems)}. {choice}", systems)
    alike = (
        [wanted] if wanted in systems else [name for name in systems if name.casefold() == wanted.casefold()]
    )
    if len(alike) != 1:
        raise SystemChoiceError(f'It has no system named "{wanted}". It holds {listed(systems)}.', systems)
    return alike[0]


class SystemChoice:
    def __init__(self, wanted: str | None, role: Role, named: bool) -> None:
        self._wanted, self._role, self._named = wanted, role, named
        self.chosen: str | None = None

    def select(self, rows: Iterable[Row]) -> Iterator[Record]:
        """From all the rows of the file."""
        if not self._named:
            return (record for _, record in rows)
        kept: dict[str, list[Record]] = {}
        for system, record in rows:
            records = kept.setdefault(system, [])
            if system.casefold() == (self._wanted or "").casefold() or len(kept) == 1:
                records.append(record)
        self.chosen = self._choose(list(kept)) if kept else None
        return iter(kept.get(self.chosen or "", ()))

    def _choose(self, systems: list[str]) -> str:
        only_partner = self._role != "hypothesis" and len(systems) == 1
        return systems[0] if only_partner else choose_system(systems, self._wanted)

    def stretch(self, lines: range, rows: Iterable[Row]) -> Stretch | None:
        """From the rows of some edited lines; None if these may change the choice."""
        try:
            rows = list(rows)
        except ParseError as error:
            return Stretch(lines, _failing(error))
        if not self._named:
            return Stretch(lines, [record for _, record in rows])
        settled = self.chosen is not None and self.chosen == self._wanted
        if not settled and any(system != self.chosen for system, _ in rows):
            return None
        return Stretch(lines, [record for system, record in rows if system == self.chosen])


def _failing(error: ParseError) -> Iterator[Record]:
    """A fault is raised when the records are read, by when its lines are known."""
    yield from ()
    raise error
