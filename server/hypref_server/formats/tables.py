"""CSV and TSV, with the columns found by their headers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from hypref_server.errors import InputError
from hypref_server.formats import kaldi
from hypref_server.formats.by_line import filled
from hypref_server.formats.cells import Dialect, Rows
from hypref_server.formats.codec import FIXED
from hypref_server.formats.ids import add_id
from hypref_server.formats.keys import Keys, choose_keys, draft_roles, glance_options, is_mqm, known
from hypref_server.formats.model import (
    HYPOTHESIS,
    ID,
    REFERENCE,
    SOURCE,
    SPEAKER,
    Column,
    Field,
    Format,
    Parsed,
    ParseError,
    Record,
    Stretch,
)
from hypref_server.formats.segments import ReadOptions, Role
from hypref_server.formats.systems import Row, SystemChoice

MAX_COLUMNS = 20_000
_LIST_CELL = re.compile(r"""\[(?:'|"")[^\]]* [^\]]*(?:'|"")\]""")
_LIST_NOTICE = (
    "A cell that holds a list is read as one text. Give each reference a column, or use JSON Lines."
)
_TITLE_LINES = 30  # the header is among so many lines
_LONGEST_GUESS = 2000  # a longer first line is taken for prose, unless the file's name says otherwise
_SAMPLE = 50  # rows that show whether a file is a draft
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"])"?[\s,;]*', re.IGNORECASE)  # Excel's
_DELIMITERS = {"csv": ",;\t|", "tsv": "\t,;"}


class _Header(NamedTuple):
    line: int
    written: str
    dialect: Dialect
    names: tuple[str, ...]

    @property
    def width(self) -> int:
        return sum(map(bool, self.names))


def _header_at(index: int, line: str, delimiter: str) -> _Header:
    if line.count(delimiter) >= MAX_COLUMNS:
        raise InputError(f"Line {index + 1} has more than {MAX_COLUMNS:,} columns, which is the limit.")
    try:
        cells = next(Rows(Dialect(delimiter, always_quotes=True), MAX_COLUMNS).read(line))
    except ParseError:
        cells = []
    seen: Counter[str] = Counter()
    names = []
    for name in (cell.text.strip() for cell in cells):
        seen[name] += 1
        names.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    always_quotes = delimiter == "\t" and '"' in line
    return _Header(index, line, Dialect(delimiter, always_quotes, is_mqm(names)), tuple(names))


def _candidates(lines: Sequence[str], format: str, options: ReadOptions) -> Iterator[_Header]:
    """Each of the first lines as a header, split at the delimiter that makes most sense of it."""
    delimiters = _DELIMITERS[format]
    for index, marked in enumerate(islice(lines, _TITLE_LINES)):
        line = marked.lstrip("\ufeff")
        if separator := _SEPARATOR_LINE.fullmatch(line):
            delimiters = separator[1]
        elif line.strip():
            readings = [_header_at(index, line, delimiter) for delimiter in delimiters]
            yield max(readings, key=lambda header: (known(header.names, options), len(header.names)))


def _find_header(lines: Sequence[str], format: str, options: ReadOptions) -> _Header | None:
    """The first line that names two columns; else the first that names one; else the first of the widest.

    One name is not enough below a line that is as wide, for it may be data under a header of unknown names.
    """
    widest, single = None, None
    for header in _candidates(lines, format, options):
        count, wider = known(header.names, options), widest is None or header.width > widest.width
        if count > 1 or (count and wider and header.width > 1):
            return header
        if wider:
            widest = header
        if count and wider and not single:
            single = header
    return single or widest


class _Table:
    def __init__(self, header: _Header, keys: Keys) -> None:
        self._header, self._keys = header, keys
        named = {HYPOTHESIS: keys.hypothesis, SOURCE: keys.source, SPEAKER: keys.speaker}
        for name in keys.references:
            named[("reference", keys.label(name)) if len(keys.references) > 1 else REFERENCE] = name
        self._places = {column: header.names.index(name) for column, name in named.items() if name}
        self._id_places = [header.names.index(name) for name in keys.id]
        self._system_place = header.names.index(keys.system) if keys.system else None
        self.columns: list[Column] = [*([ID] if keys.id else []), *self._places]
        self.cells = Rows(header.dialect, len(header.names))

    def rows(self, text: str, offset: int = 0) -> Iterator[Row]:
        written, seen = self._header.written, set()
        for cells in self.cells.read(text, offset):
            start = cells[0].start - written.startswith('"')
            repeated = text.startswith(written, start) and cells[-1].end <= start + len(written)
            if repeated or self._blank(cells):  # joining files repeats the header
                continue
            row = self._row(self._checked(cells))
            if self._header.dialect.error_marks and ID in row[1]:
                if (identity := (row[0], row[1][ID].text)) in seen:  # a further error of the same segment
                    continue
                seen.add(identity)
            yield row

    def _blank(self, cells: list[Field]) -> bool:
        """Where segments have a source, a row without any text is none: it holds totals, units or a note."""
        if SOURCE in self._places and len(self._places) > 1:
            cells = [cells[place] for place in self._places.values() if place < len(cells)]
        return not any(cell.text.strip() or cell.codec is self.cells.in_quotes for cell in cells)

    def _checked(self, cells: list[Field]) -> list[Field]:
        width = len(self._header.names)
        if extra := next((cell for cell in cells[width:] if cell.text.strip()), None):
            delimiter = self._header.dialect.delimiter
            advice = "A tab" if delimiter == "\t" else f'A "{delimiter}"'
            counts = f"This row has {len(cells)} cells and the header has {width}."
            raise ParseError(extra.start, f"{counts} {advice} within a cell needs quotes around the cell.")
        return cells

    def _row(self, cells: list[Field]) -> Row:
        size = len(cells)
        record = {column: cells[place] for column, place in self._places.items() if place < size}
        if parts := [cells[place] for place in self._id_places if place < size]:
            add_id(record, parts)
        if not record:
            record[self.columns[0]] = Field(cells[-1].end, cells[-1].end, "", FIXED)
        place = self._system_place
        return cells[place].text.strip() if place is not None and place < size else "", record


def _beyond_filled(lines: Sequence[str], indexes: range) -> int:
    """How many of these lines lead up to and include the first that is not blank."""
    return next((count for count, index in enumerate(indexes, 1) if lines[index].strip()), len(indexes))


def _parse(format: str, text: str, role: Role, options: ReadOptions) -> Parsed:
    head = text.split("\n", _TITLE_LINES)[:_TITLE_LINES]
    header = _find_header(head, format, options)
    if header is None:
        return Parsed(())
    keys = choose_keys(list(filter(None, header.names)), role, options, "column")
    table = _Table(header, keys)
    systems = SystemChoice(options.system, role, named=keys.system is not None)

    def reread(lines: Sequence[str], edited: range) -> Stretch | None:
        if table.cells.crossed_lines or header.dialect.error_marks or edited.start <= header.line:
            return None
        if edited.start == header.line + 1 or _find_header(lines, format, options) != header:
            return None
        # The neighbours show whether a quote now runs across lines.
        start = edited.start - _beyond_filled(lines, range(edited.start - 1, header.line, -1))
        stop = edited.stop + _beyond_filled(lines, range(edited.stop, len(lines)))
        again = _Table(header, keys)
        stretch = systems.stretch(range(start, stop), again.rows("\n".join(lines[start:stop])))
        return None if again.cells.crossed_lines else stretch

    body = sum(len(line) + 1 for line in head[: header.line + 1])
    records = systems.select(table.rows(text, body))
    notices = (
        *keys.notices,
        *([_LIST_NOTICE] if _LIST_CELL.search("".join(head[header.line + 1 :][:1])) else []),
    )
    return Parsed(records, table.columns, keys.keyed, notices, keys.profile, reread=reread)


def _recognises(format: str, name: str, head: Sequence[str], partners: Sequence[Sequence[str]]) -> bool:
    lines = filled(head)
    if format == "tsv" and name.endswith((".tsv", ".tab")):  # unless it is ids and words with no header
        return not (all(line.count("\t") <= 1 for line in lines) and kaldi.recognises(name, head, partners))
    if any(len(line) > _LONGEST_GUESS for line in lines[:1]):
        return False
    with suppress(InputError):
        header = _find_header(lines[:3], format, ReadOptions())
        if header and (header.dialect.delimiter == "\t") == (format == "tsv"):
            count, following = known(header.names, ReadOptions()), lines[header.line + 1 : header.line + 2]
            titled = header.line and any(header.dialect.delimiter in line for line in lines[: header.line])
            return count > 1 and not titled and all(header.dialect.delimiter in line for line in following)
    return False


def _holds(format: str, head: Sequence[str], options: ReadOptions) -> frozenset[Role]:
    with suppress(InputError):
        if header := _find_header(head, format, options):
            names = list(filter(None, header.names))
            keys = choose_keys(names, "hypothesis", glance_options(names, options), "column")
            rows = _Table(header, keys).rows("\n".join(head[header.line + 1 :]))
            sample: list[Record] = []
            with suppress(ParseError):  # the head may be cut off
                sample.extend(record for _, record in islice(rows, _SAMPLE))
            return draft_roles(keys, options, sample)
    return frozenset()


CSV = Format("csv", partial(_parse, "csv"), partial(_recognises, "csv"), partial(_holds, "csv"))
TSV = Format("tsv", partial(_parse, "tsv"), partial(_recognises, "tsv"), partial(_holds, "tsv"))
