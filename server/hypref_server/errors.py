"""The errors that users can put right."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hypref_server.files.document import Place


class InputError(Exception):
    """Something that the user can put right. The message names the file, the cause and the fix."""


class ParseError(Exception):
    """The text is malformed or half typed. What the user must choose, or a limit, is an `InputError`."""

    def __init__(self, offset: int, message: str) -> None:
        super().__init__(message)
        self.offset = offset


def cause_of(error: OSError) -> str:
    """The system's words for an error, to end a sentence with."""
    return (error.strerror or str(error)).lower()


class PlacedError(InputError):
    """An input error whose cause is at a known place in a file."""

    def __init__(self, path: Path, cause: str, start: "Place", end: "Place | None" = None) -> None:
        super().__init__(f"{path}, line {start.line + 1}: {cause}")
        self.path, self.cause, self.span = path, cause, (start, end or start)


class SystemChoiceError(InputError):
    """The user has to say which of these systems is meant."""

    def __init__(self, message: str, systems: Sequence[str]) -> None:
        super().__init__(message)
        self.systems = systems


class LanguageChoiceError(SystemChoiceError):
    """A file holds translations into several languages, which are chosen among as systems are."""


class KeyChoiceError(InputError):
    """The user has to say which key or column holds a side. `side` is its name under `[keys]`."""

    def __init__(self, message: str, side: str, candidates: Sequence[str]) -> None:
        super().__init__(message)
        self.side, self.candidates = side, candidates
