"""Parsing a document's whole text: at once, or in the editor as steps, once typing has paused."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import partial
from typing import NamedTuple

from hypref.garbage import collecting_rarely
from hypref_server.errors import InputError, ParseError
from hypref_server.files.document import Place
from hypref_server.formats.base import Column, Format, Parsed
from hypref_server.formats.extents import LINE, Extents, gather, place_of, point_after
from hypref_server.formats.segments import ParseFailure, ReadOptions, Role
from hypref_server.steps import Steps, as_steps, pause_in_typing

_PARSED_AT_ONCE = 30_000  # characters, which take about as long as a few steps


class WholeParse(NamedTuple):
    parsed: Parsed
    extents: Extents
    texts: dict[Column, list[str]]


def is_long(lines: Sequence[str]) -> bool:
    """Whether a keystroke would wait noticeably for these lines to be parsed."""
    return len(lines) > _PARSED_AT_ONCE or len(lines) + sum(map(len, lines)) > _PARSED_AT_ONCE


def parse_whole(
    format: Format, role: Role, options: ReadOptions, lines: Sequence[str]
) -> WholeParse | ParseFailure:
    whole = "\n".join(lines)
    text = whole.lstrip("\ufeff")
    margin = len(whole) - len(text)
    try:
        # Seeking cycles takes a third of the time, but in the editor a rare search would be a long one.
        with nullcontext() if options.live else collecting_rarely():
            parsed = format.parse(text, role, options)
            extents, texts = gather(parsed.records, parsed.columns, lines, 0, margin)
    except ParseError as error:
        return failure_of(error, whole, 0, margin)
    return WholeParse(parsed._replace(records=()), extents, texts)


def parse_later(
    parse: Callable[[Sequence[str]], WholeParse | ParseFailure], lines: Sequence[str], edited: int
) -> Steps[WholeParse | ParseFailure]:
    """Steps that parse the lines as they are by then. A refusal of the file is put on the `edited` line."""
    yield from pause_in_typing()
    try:
        return (yield from as_steps(partial(parse, list(lines))))
    except InputError as error:
        return ParseFailure(Place(edited, 0), str(error))


def failure_of(error: ParseError, text: str, first_line: int, margin: int = 0) -> ParseFailure:
    offset = max(0, min(error.offset + margin, len(text)))
    return ParseFailure(place_of(point_after(first_line * LINE, text, offset)), str(error))
