"""icefall's `recogs`: for each utterance a line `ID:<tab>ref=['ITS', 'WORDS']`, and one with `hyp=`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from hypref_server.errors import ParseError
from hypref_server.formats.base import (
    HYPOTHESIS,
    ID,
    REFERENCE,
    Field,
    Format,
    Parsed,
    Record,
    filled,
    with_offsets,
)
from hypref_server.formats.codec import FIXED, PLAIN, Absent, Codec, Guarded
from hypref_server.formats.records import is_list, items_of
from hypref_server.formats.segments import ReadOptions, Role

_LINE = re.compile(r"\s*(\S+):\s+(ref|hyp|timestamp_\w+)=")
_COLUMNS = {"ref": REFERENCE, "hyp": HYPOTHESIS}
_UNLISTED = Guarded(PLAIN, lambda raw: not raw.lstrip().startswith("["))  # some recipes print plain text


class _ListedWords(Codec):
    """The codec of what stands between the first and the last quotation mark of a printed list."""

    marks = re.compile(r"""\\(?:x[\da-f]{2}|u[\da-f]{4}|U[\da-f]{8}|.)|['"], ['"]""")

    def __init__(self, opening: str, closing: str) -> None:
        self._opening, self._closing = opening, closing

    def meaning(self, mark: str) -> str:
        return "".join(items_of(f"'{mark}'")) if mark[0] == "\\" else " "

    def escape(self, text: str) -> str:
        return re.sub(r"""['"\\]""", r"\\\g<0>", text).replace(" ", "', '")

    def fits(self, raw: str) -> bool:
        listed = f"[{self._opening}{raw}{self._closing}]"
        return "\n" not in raw and is_list(listed) and " ".join(items_of(listed)) == self.decode(raw)


_listed_words = cache(_ListedWords)
_NO_WORDS = Absent(_listed_words("'", "'"), before="'", after="'")


def _words(written: str, offset: int) -> Field:
    if not written.lstrip().startswith("["):
        return Field(offset, offset + len(written), written, _UNLISTED)
    if not is_list(written):
        raise ParseError(offset, "This is no list of words in quotes, such as ['GOOD', 'DAY'].")
    text, quoted = " ".join(items_of(written)), [mark.start() for mark in re.finditer("['\"]", written)]
    if not quoted:
        inside = offset + written.index("[") + 1
        return Field(inside, inside, "", _NO_WORDS)
    first, last = quoted[0], quoted[-1]
    codec = _listed_words(written[first], written[last])
    return Field(
        offset + first + 1, offset + last, text, codec if codec.fits(written[first + 1 : last]) else FIXED
    )


def _fields(lines: Iterable[str]) -> Iterator[tuple[Field, str, Field]]:
    """The id, the side and the words of each line that has a side."""
    for line, offset in with_offsets(lines):
        if not (found := _LINE.match(line)) and line.strip():
            raise ParseError(offset, "A line of icefall's starts with an id, a colon, and ref= or hyp=.")
        if found and found[2] in _COLUMNS:
            id = Field(offset + found.start(1), offset + found.end(1), found[1], FIXED)
            yield id, found[2], _words(line[found.end() :], offset + found.end())


def _records(text: str) -> Iterator[Record]:
    waiting: dict[str, tuple[Field, str, Field]] = {}  # by id, a line whose other side is yet to come
    for id, side, words in _fields(text.split("\n")):
        if id.text not in waiting:
            waiting[id.text] = id, side, words
            continue
        _, other_side, other_words = waiting[id.text]
        if other_side == side:
            break
        del waiting[id.text]
        yield {ID: id, _COLUMNS[side]: words, _COLUMNS[other_side]: other_words}
    for id, side, _ in waiting.values():
        raise ParseError(id.start, f"{id.text} has no {'ref' if side == 'hyp' else 'hyp'}= line.")


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    return Parsed(_records(text), (ID, HYPOTHESIS, REFERENCE), profile="transcript")


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    lines = filled(head)
    return 2 * sum(_LINE.match(line) is not None for line in lines) > len(lines)


ICEFALL = Format(_parse, _recognises, lambda *_: frozenset({"hypothesis", "reference"}))
