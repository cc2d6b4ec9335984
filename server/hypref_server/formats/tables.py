"""CSV and TSV, with the columns found by their headers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import NamedTuple

from hypref_server.errors import InputError, ParseError
from hypref_server.files.cells import QUOTED_CELL, Cell, CellSplitter, Dialect, needs_unquoting
from hypref_server.files.table import MAX_COLUMNS, TITLE_LINES, Header, header_candidates
from hypref_server.formats import kaldi, trn
from hypref_server.formats.base import (
    HYPOTHESIS,
    ID,
    REFERENCE,
    SOURCE,
    SPEAKER,
    Column,
    Field,
    Format,
    LineRecords,
    Parsed,
    filled,
)
from hypref_server.formats.codec import FIXED, Codec, Guarded, Reparsed
from hypref_server.formats.facts import LengthLimit, SegmentFacts, limit_in
from hypref_server.formats.key_names import ROW_INDEX, is_mqm, is_reference, known
from hypref_server.formats.key_values import SAMPLE_RECORDS
from hypref_server.formats.keys import check_lists, choose_keys, draft_roles, mqm_place, reference_label
from hypref_server.formats.language_columns import LanguageColumns, count_languages, language_columns
from hypref_server.formats.records import (
    SystemChoice,
    SystemRecord,
    add_id,
    are_lists,
    id_text,
    item_fields,
    items_of,
)
from hypref_server.formats.segments import Keys, ReadOptions, Role
from hypref_server.formats.utterance_ids import are_ids

_LONGEST_GUESS = 2000  # a longer first line is taken for prose, unless the file's name says otherwise
_SAMPLE_LINES = 500  # the first rows are looked for among so many
_FIRST_CELL = re.compile(r"([^\s,;|]+)[,;|]\S")
_RULE = re.compile(r"\s*(?::?-{2,}:?\s*)?")
_DELIMITERS = {"csv": ",;\t|", "tsv": "\t,;"}
_ERROR_MARKS = "</?v>"  # in WMT's MQM layout they are not text


class _BareCell(Codec):
    def __init__(self, dialect: Dialect, error_marks: bool, opens_quote: bool) -> None:
        self._dialect, self._opens_quote = dialect, opens_quote
        self.marks = re.compile(_ERROR_MARKS) if error_marks else None

    def fits(self, raw: str) -> bool:
        tabbed = self._dialect.delimiter == "\t"
        if not raw.strip() or "\n" in raw or self._dialect.delimiter in raw or raw.startswith("\ufeff"):
            return False  # a row of blank cells is no segment
        opens_quote = (raw if tabbed else raw.lstrip(" ")).startswith('"')
        return opens_quote == self._opens_quote and not needs_unquoting(raw, self._dialect)

    def enclose(self, raw: str) -> str | None:
        tabbed = self._dialect.delimiter == "\t"
        if tabbed and ("\t" in raw or "\n" in raw):
            return None
        is_bare = tabbed and not needs_unquoting(raw, self._dialect)
        return raw if is_bare else '"' + raw.replace('"', '""') + '"'


class _QuotedCell(Codec):
    def __init__(self, dialect: Dialect, error_marks: bool) -> None:
        self._dialect = dialect
        self.marks = re.compile(f'""|{_ERROR_MARKS}' if error_marks else '""')

    def meaning(self, mark: str) -> str:
        return '"' if mark == '""' else ""

    def escape(self, text: str) -> str:
        return text.replace('"', '""')

    def fits(self, raw: str) -> bool:
        if self._dialect.delimiter == "\t":
            return "\t" not in raw and "\n" not in raw and needs_unquoting(f'"{raw}"', self._dialect)
        return bool(re.fullmatch(QUOTED_CELL, f'"{raw}"'))


def _distinct(names: Sequence[str]) -> tuple[str, ...]:
    """A header's names, with a number after each that has come before."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else name)
    return tuple(distinct)


def _width(header: Header) -> int:
    return sum(map(bool, header.names))


def _find_header(
    lines: Sequence[str], format: str, options: ReadOptions, languages: bool = True
) -> Header | None:
    """The first line that names two columns; else the first that names one; else the first of the widest.

    One name is not enough below a line that is as wide, for it may be data under a header of unknown names.
    """

    def count_known(header: Header) -> int:
        if header.written.count(header.dialect.delimiter) >= MAX_COLUMNS:
            raise InputError(
                f"Line {header.line + 1} has more than {MAX_COLUMNS:,} columns, which is the limit."
            )
        count = known(_distinct(header.names), options)
        if languages and count < 2 and len(header.names) > 1 and (named := count_languages(header.names)) > 1:
            return count + named
        return count

    widest, single = None, None
    for candidate in header_candidates(lines, count_known, _DELIMITERS[format]):
        header = candidate._replace(names=_distinct(candidate.names))
        wider = widest is None or _width(header) > _width(widest)
        if header.known > 1 or (header.known and wider and _width(header) > 1):
            return header
        if wider:
            widest = header
        if header.known and wider and not single:
            single = header
    return single or widest


def _without_error_marks(rows: Iterator[list[Cell]], header: Header) -> Iterator[list[Cell]]:
    if not is_mqm(header.names):
        return rows
    unmarked = partial(re.compile(_ERROR_MARKS).sub, "")
    return ([c._replace(text=unmarked(c.text)) if "v>" in c.text else c for c in cells] for cells in rows)


class _TableLayout(NamedTuple):
    header: Header
    keys: Keys
    printed_lists: frozenset[str]  # the columns whose cells are lists
    languages: LanguageColumns | None


def _sample(lines: Sequence[str], header: Header) -> dict[str, list[str]]:
    """The cells of the first rows, by column."""
    body = "\n".join(lines[header.line + 1 : header.line + _SAMPLE_LINES])
    split = _without_error_marks(CellSplitter(header.dialect).rows(body), header)
    read = ([cell.text for cell in cells] for cells in split)
    rows: list[list[str]] = []
    with suppress(ParseError):  # the lines may end within a cell, or be half typed
        rows.extend(islice((row for row in read if "".join(row).strip()), SAMPLE_RECORDS))
    rows = [row for row in rows if tuple(cell.strip() for cell in row) != header.names]
    named = ((place, name) for place, name in enumerate(header.names) if name)
    return {name: [row[place] if place < len(row) else "" for row in rows] for place, name in named}


def _layout(lines: Sequence[str], format: str, role: Role, options: ReadOptions) -> _TableLayout | None:
    header = _find_header(lines, format, options)
    if header is None:
        return None
    if _width(header) and not header.names[0] and ROW_INDEX not in header.names:
        indexed = header._replace(names=(ROW_INDEX, *header.names[1:]))
        header = indexed if all(map(str.isdecimal, _sample(lines, indexed)[ROW_INDEX])) else header
    sample = _sample(lines, header)
    if languages := language_columns(sample, options):
        return _TableLayout(header, languages.keys(sample, role, options), frozenset(), languages)
    keys = choose_keys(list(sample), role, options, "column", sample)
    printed = [name for name in (keys.hypothesis, *keys.references) if name and are_lists(sample[name])]
    for name in printed:
        keys = check_lists(keys, name, list(map(items_of, sample[name])))
    return _TableLayout(header, keys, frozenset(printed), None)


class _TableParser:
    """Turns the rows of a table into records, by the columns that its layout names."""

    def __init__(self, layout: _TableLayout) -> None:
        header, keys, printed, languages = layout
        self.facts: list[SegmentFacts] = []  # of the rows so far, in a table of languages
        self._shared_facts = languages and SegmentFacts("translated", languages.languages(keys))
        self._limit_place = header.names.index(languages.limit) if languages and languages.limit else None
        self._header = header
        named = {HYPOTHESIS: keys.hypothesis, SOURCE: keys.source, SPEAKER: keys.speaker}
        for name in keys.references:
            column = ("reference", reference_label(keys, name)) if keys.references[1:] else REFERENCE
            named[column] = name
        self._places = {column: header.names.index(name) for column, name in named.items() if name}
        self._list_columns = [column for column, name in named.items() if name in printed]
        self._id_places = [header.names.index(name) for name in keys.id]
        self._system_place = header.names.index(keys.system) if keys.system else None
        # What the MQM rows of one segment have in common, without which an id alone might merge segments.
        within = mqm_place(header.names) or filter(None, [keys.source] if keys.id else named.values())
        self._segment_places = [*self._id_places, *map(header.names.index, within)]
        self.columns: list[Column] = [*([ID] if keys.id else []), *self._places]
        self.cells, self.error_marks = CellSplitter(header.dialect), is_mqm(header.names)
        codecs = {
            "bare": _BareCell(header.dialect, self.error_marks, opens_quote=False),
            "opens a quote": _BareCell(header.dialect, self.error_marks, opens_quote=True),
            "quoted": _QuotedCell(header.dialect, self.error_marks),
        }
        self._codecs = {  # by `fragile`; a row that is edited to equal the header is no segment any more
            form: (Guarded(codec, lambda raw: raw.strip() not in header.names), Reparsed(codec))
            for form, codec in codecs.items()
        }

    def rows(self, text: str, offset: int = 0) -> Iterator[SystemRecord]:
        return (self._row(cells, text) for cells in self._segments(text, offset))

    def values(self, text: str, system: str | None, names: Sequence[str]) -> dict[str, list[str]]:
        """The cells of these columns, for the segments of a system."""
        rows = [cells for cells in self._segments(text, 0) if self._system(cells) == (system or "")]
        places = {name: self._header.names.index(name) for name in names}
        return {name: [id_text(_cell(cells, place)) for cells in rows] for name, place in places.items()}

    def _segments(self, text: str, offset: int) -> Iterator[list[Cell]]:
        written, seen = self._header.written, set()
        for cells in _without_error_marks(self.cells.rows(text, offset), self._header):
            start = cells[0].start - written.startswith('"')
            repeated = text.startswith(written, start) and cells[-1].end <= start + len(written)
            if repeated or self._blank(cells) or self._is_rule(cells):  # joining files repeats the header
                continue
            if len(cells) > len(self._header.names):
                self._refuse_surplus(cells)
            if self.error_marks:
                texts = ("".join(_cell(cells, at).split()) for at in self._segment_places)
                identity = self._system(cells), *texts
                if identity in seen:  # a further error of the same segment
                    continue
                seen.add(identity)
                for at in filter(range(len(cells)).__contains__, self._segment_places):
                    cells[at] = cells[at]._replace(fragile=True)  # an edit there parts or joins segments
            yield cells

    def _blank(self, cells: list[Cell]) -> bool:
        """Whether a row is no segment. Beside a source, one without text holds totals, units or a note."""
        if SOURCE in self._places and len(self._places) > 1:
            cells = [cells[place] for place in self._places.values() if place < len(cells)]
        return not any(cell.text.strip() or (cell.form == "quoted" and not cell.fragile) for cell in cells)

    def _is_rule(self, cells: list[Cell]) -> bool:
        """Whether a row is the line that Markdown draws under the header."""
        is_markdown = self._header.dialect.delimiter == "|"
        return is_markdown and all(_RULE.fullmatch(cell.text) for cell in cells)

    def _refuse_surplus(self, cells: list[Cell]) -> None:
        width = len(self._header.names)
        if extra := next((cell for cell in cells[width:] if cell.text.strip()), None):
            delimiter = self._header.dialect.delimiter
            advice = "A tab" if delimiter == "\t" else f'A "{delimiter}"'
            counts = f"This row has {len(cells)} cells and the header has {width}."
            raise ParseError(extra.start, f"{counts} {advice} within a cell needs quotes around the cell.")

    def _row(self, cells: list[Cell], text: str) -> SystemRecord:
        size = len(cells)
        record = {column: self._field(cells[place]) for column, place in self._places.items() if place < size}
        for column in filter(record.__contains__, self._list_columns):
            whole = record[column]
            record[column], *more = item_fields(whole, text[whole.start : whole.end])
            for number, item in enumerate(more if column != HYPOTHESIS else (), 2):
                record["reference", f"{column[1]}.{number}".lstrip(".")] = item
        if parts := [self._field(cells[place]) for place in self._id_places if place < size]:
            add_id(record, parts)
        if not record:
            record[self.columns[0]] = Field(cells[-1].end, cells[-1].end, "", FIXED)
        if facts := self._shared_facts:
            most = None if self._limit_place is None else limit_in(id_text(_cell(cells, self._limit_place)))
            self.facts.append(facts._replace(limit=LengthLimit(most)) if most else facts)
        return self._system(cells), record

    def _field(self, cell: Cell) -> Field:
        start, end, text, form, fragile = cell
        return tuple.__new__(Field, (start, end, text, self._codecs[form][fragile]))  # faster than `Field`

    def _system(self, cells: list[Cell]) -> str:
        return "" if self._system_place is None else _cell(cells, self._system_place).strip()


def _cell(cells: Sequence[Cell], place: int) -> str:
    return cells[place].text if place < len(cells) else ""


def _beyond_filled(lines: Sequence[str], indexes: range) -> int:
    """How many of these lines lead up to and include the first that is not blank."""
    return next((count for count, index in enumerate(indexes, 1) if lines[index].strip()), len(indexes))


def _parse(format: str, text: str, role: Role, options: ReadOptions) -> Parsed:
    most = TITLE_LINES + _SAMPLE_LINES
    head = text.split("\n", most)[:most]
    layout = _layout(head, format, role, options)
    if layout is None:
        return Parsed(())
    header, keys, table = layout.header, layout.keys, _TableParser(layout)
    systems = SystemChoice(keys, options, role)

    def reread(lines: Sequence[str], edited: range) -> LineRecords | None:
        if table.cells.crossed_lines or table.error_marks or edited.start <= header.line + 1:
            return None
        if edited.start < most and _layout(lines, format, role, options) != layout:
            return None
        # The neighbours show whether a quote now runs across lines.
        start = edited.start - _beyond_filled(lines, range(edited.start - 1, header.line, -1))
        stop = edited.stop + _beyond_filled(lines, range(edited.stop, len(lines)))
        again = _TableParser(layout)
        stretch = systems.stretch(range(start, stop), again.rows("\n".join(lines[start:stop])))
        return None if again.cells.crossed_lines else stretch

    def values(lines: Sequence[str], names: Sequence[str]) -> dict[str, list[str]]:
        return _TableParser(layout).values("\n".join(lines[header.line + 1 :]), systems.chosen, names)

    body = sum(len(line) + 1 for line in head[: header.line + 1])
    parsed = systems.parsed(systems.shared(text, table.rows(text, body)), table.columns)
    parsed = parsed._replace(key_names=list(filter(None, header.names)), values=values)
    if layout.languages:  # its facts are only made by a whole parse
        return parsed._replace(facts=table.facts, system=keys.hypothesis if options.system else None)
    return parsed._replace(reread=reread)


def _recognises(format: str, name: str, head: Sequence[str], partners: Sequence[Sequence[str]]) -> bool:
    lines = filled(head)
    if format == "tsv" and name.endswith((".tsv", ".tab")):  # unless it is ids and words with no header
        return not _is_transcript(name, head, partners)
    if _has_cells(lines, format) and not _is_transcript(name, head, partners):
        return True
    if any(len(line) > _LONGEST_GUESS for line in lines[:1]):
        return False
    with suppress(InputError):
        header = _find_header(lines[:3], format, ReadOptions(), languages=False)  # prose must not wait
        if header and (header.dialect.delimiter == "\t") == (format == "tsv"):
            count, following = known(header.names, ReadOptions()), lines[header.line + 1 : header.line + 2]
            titled = header.line and any(header.dialect.delimiter in line for line in lines[: header.line])
            return count > 1 and not titled and all(header.dialect.delimiter in line for line in following)
    return False


def _is_transcript(name: str, head: Sequence[str], partners: Sequence[Sequence[str]]) -> bool:
    """Whether the only tabs are those that set an id apart from its words."""
    recognised = (format.recognises(name, head, partners) for format in (kaldi, trn))
    return all(line.count("\t") <= 1 for line in head) and any(recognised)


def _has_cells(lines: Sequence[str], format: str) -> bool:
    """Whether every line has columns, header or none: as many tabs, or an id and then a delimiter."""
    whole = lines[:-1] if len(lines) > 10 else lines  # the last may be cut off
    if format == "tsv":
        tabs = {line.count("\t") for line in whole}
        inner = sum("\t" in line.strip() for line in whole)
        return len(whole) > 1 and len(tabs) == 1 and 2 * inner > len(whole)
    firsts = [_FIRST_CELL.match(line) for line in whole]
    return len(whole) > 1 and all(firsts) and are_ids([first[1] for first in firsts if first])


def _holds(format: str, head: Sequence[str], options: ReadOptions) -> frozenset[Role]:
    with suppress(InputError):
        if header := _find_header(head, format, options):
            sample = _sample(head, header)
            if language_columns(sample, options):
                roles: frozenset[Role] = frozenset({"hypothesis", "source"})
                return roles | {"reference"} if any(map(is_reference, sample)) else roles
            return draft_roles(sample, options)
    return frozenset()


CSV = Format(partial(_parse, "csv"), partial(_recognises, "csv"), partial(_holds, "csv"))
TSV = Format(partial(_parse, "tsv"), partial(_recognises, "tsv"), partial(_holds, "tsv"))
