"""Between the protocol's positions and places in a document."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from lsprotocol import types
from numpy.typing import NDArray

from hypref_server.files.document import Document, Place

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_WIDER_FROM = {"utf-8": (0x80, 0x800, 0x10000), "utf-16": (0x10000,), "utf-32": ()}
_LONG_LINE = 5000  # characters


@dataclass(frozen=True)
class Positions:
    """Converts between places and one editor's positions."""

    encoding: str = "utf-16"
    # The protocol ends a line at a lone CR, where our documents do not. Neovim and Helix do not either.
    breaks_at_cr: bool = True

    def place(self, document: Document, position: types.Position) -> Place:
        """The place at a position. One past the end of a line, or of the document, means that end."""
        breaks = document.carriage_returns if self.breaks_at_cr else []
        passed = bisect_left(range(len(breaks)), position.line, key=lambda k: breaks[k].line + k)
        line = position.line - passed
        if line >= len(document.lines):
            return Place(len(document.lines) - 1, len(document.lines[-1]))
        start = _start_after(breaks, passed, line)
        end = breaks[passed].column if passed < len(breaks) and breaks[passed].line == line else None
        return Place(line, start + self._code_points(document.lines[line][start:end], position.character))

    def position(self, document: Document, place: Place) -> dict[str, int]:
        breaks = document.carriage_returns
        if not (breaks and self.breaks_at_cr):
            return {"line": place.line, "character": self._units(document.lines[place.line], place.column)}
        passed = bisect_left(breaks, place)
        start = _start_after(breaks, passed, place.line)
        units = self._units(document.lines[place.line][start:], max(0, place.column - start))
        return {"line": place.line + passed, "character": units}

    def range(self, document: Document, start: Place, end: Place) -> dict[str, Any]:
        return {"start": self.position(document, start), "end": self.position(document, end)}

    def _units(self, text: str, characters: int) -> int:
        """How many code units the first so many characters of `text` take."""
        if text.isascii():
            return min(characters, len(text))
        if len(text) > _LONG_LINE:
            return int(_running_units(text, self.encoding)[min(characters, len(text))])
        codec, size = _CODECS[self.encoding]
        return len(text[:characters].encode(codec, "surrogatepass")) // size

    def _code_points(self, text: str, units: int) -> int:
        """How many characters of `text` fit whole in so many units."""
        most = min(units, len(text))
        if self._units(text, most) == most:  # each takes one unit, as nearly all do in UTF-16
            return most
        return bisect_left(range(len(text)), units + 1, key=lambda index: self._units(text, index + 1))


def position_json(position: types.Position) -> dict[str, int]:
    return {"line": position.line, "character": position.character}


def range_json(area: types.Range) -> dict[str, Any]:
    return {"start": position_json(area.start), "end": position_json(area.end)}


@lru_cache(maxsize=4)
def _running_units(text: str, encoding: str) -> NDArray[np.int32]:
    """The units before each character, for a line that is too long to encode again for each mark."""
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    units = np.ones(len(points) + 1, dtype=np.int32)
    units[0] = 0
    for first in _WIDER_FROM[encoding]:
        units[1:] += points >= first
    return np.cumsum(units, dtype=np.int32)


def _start_after(breaks: list[Place], passed: int, line: int) -> int:
    return breaks[passed - 1].column + 1 if passed and breaks[passed - 1].line == line else 0
