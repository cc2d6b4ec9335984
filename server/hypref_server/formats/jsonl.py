"""JSON records: one on each line, in one list, or spread over lines one after another."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from hypref_server.errors import InputError, KeyChoiceError, ParseError
from hypref_server.formats.base import (
    HYPOTHESIS,
    ID,
    SOURCE,
    SPEAKER,
    Column,
    Field,
    Format,
    LineRecords,
    Parsed,
    filled,
    numbered_reference,
    with_offsets,
)
from hypref_server.formats.codec import FIXED
from hypref_server.formats.json_values import (
    KeyPath,
    Value,
    by_key,
    check_depth,
    documents,
    field_of,
    items,
    parse_path,
    past_space,
    paths_in,
    plain_value,
    sole_value,
    value_at,
    values_at,
)
from hypref_server.formats.key_names import listed
from hypref_server.formats.key_values import SAMPLE_RECORDS
from hypref_server.formats.keys import check_lists, choose_keys, draft_roles, reference_label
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
from hypref_server.steps import pausing

_KEY = re.compile(r'[{,]\s*+"([^"\\\n]{1,200})"\s*:')
_OPENING = re.compile(r'\s*(?:\{\s*"|\[\s*(?:\[\s*)*(?:\{\s*)?")')
_MOST_PATHS = 2000
_BARE = "text"  # the key that stands for a record that is just a string or a list


class _JsonRecord(NamedTuple):
    """A record as it is written: a value in some text, which starts at `shift` in what is being parsed."""

    text: str
    value: Value
    shift: int = 0

    @property
    def is_object(self) -> bool:
        return self.text[self.value.start] == "{"

    def values(self) -> dict[str, Value]:
        return by_key(self.text, self.value.start) if self.is_object else {_BARE: self.value}


class _RecordLayout(NamedTuple):
    keys: Keys
    paths: Mapping[str, KeyPath]  # of all the names in the sample
    printed_lists: frozenset[str]  # the names whose strings are lists


def _line_entry(line: str, offset: int) -> _JsonRecord:
    try:
        value = sole_value(line, "Not valid JSON Lines: more follows the record on this line.")
    except ParseError as error:
        raise ParseError(offset + error.offset, str(error)) from error
    return _JsonRecord(line, value, offset)


def _line_entries(lines: Iterable[str]) -> Iterator[_JsonRecord]:
    return (_line_entry(line, offset) for line, offset in with_offsets(lines) if line.strip())


def _first_lines(lines: Iterable[str], count: int) -> list[str]:
    return list(islice((line for line, _ in with_offsets(lines) if line.strip()), count))


def _sound_entries(lines: Iterable[str]) -> list[_JsonRecord]:
    entries = []
    for line in lines:
        with suppress(ParseError, InputError):
            entries.append(_line_entry(line, 0))
    return entries


def _one_on_each_line(lines: Sequence[str]) -> bool:
    first = _first_lines(lines, 2)
    if not first:
        return True
    if first[0].lstrip().startswith("["):
        return len(first) > 1 and bool(_sound_entries(first[:1]))
    # An object that is spread over lines goes on with a key or a comma, not with another object.
    return len(first) == 1 or first[1].lstrip().startswith("{") or bool(_sound_entries(first[:1]))


def _spread_entries(text: str, checked: bool = True) -> Iterator[_JsonRecord]:
    start = past_space(text)
    if not text.startswith("[", start):
        return (_JsonRecord(text, value) for value in documents(text))
    if checked and (rest := past_space(text, value_at(text, start).end)) < len(text):
        raise ParseError(rest, "Not valid JSON: more follows the list.")
    return (_JsonRecord(text, value) for value in items(text, start))


def _paths(sample: Sequence[_JsonRecord], options: ReadOptions) -> dict[str, KeyPath]:
    """The key paths, by name: the records' own, and any others that the settings spell out and exist."""
    records = [(entry.text, entry.values()) for entry in sample]
    found = dict.fromkeys(path for record in records for path in islice(paths_in(*record), _MOST_PATHS))
    paths = {".".join(path): path for path in islice(found, _MOST_PATHS)}
    for name in (name for names in options.keys.values() for name in names if name not in paths):
        if (path := parse_path(name)) and any(_leads_to_text(*record, path) for record in records):
            paths[name] = path
    return paths


def _leads_to_text(text: str, values: Mapping[str, Value], path: KeyPath) -> bool:
    return any(text[value.start] != "{" for value in values_at(text, values, path) or ())


def _lists(sample: Sequence[_JsonRecord], paths: Mapping[str, KeyPath]) -> dict[str, list[list[str]]]:
    """The values that each record has under each name."""
    records = [(entry.text, entry.values()) for entry in sample]
    return {
        name: [
            [plain_value(text, each) for each in values_at(text, own, path) or ()] for text, own in records
        ]
        for name, path in paths.items()
    }


def _firsts(lists: Mapping[str, Sequence[Sequence[str]]]) -> dict[str, list[str]]:
    return {name: [each[0] if each else "" for each in own] for name, own in lists.items()}


def _layout(sample: Sequence[_JsonRecord], role: Role, options: ReadOptions) -> _RecordLayout:
    paths = _paths(sample, options)
    if len(sample) == 1 and sum(len(path) == 2 and path[1].isdecimal() for path in paths.values()) > 1:
        raise InputError(
            "It is one JSON object of columns, which hypref does not read. "
            'Write one record for each segment: in pandas, with orient="records".'
        )
    lists = _lists(sample, paths)
    firsts = _firsts(lists)
    try:
        keys = choose_keys(list(paths), role, options, "key", firsts)
    except KeyChoiceError as choice:
        if len(sample) == 1 and any(len(lists[name][0]) > 1 for name in choice.candidates):
            raise InputError(
                f"It is one JSON object with lists in it, under {listed(list(sample[0].values()))}, which "
                "hypref does not read. Write one record for each segment."
            ) from choice
        raise
    sides = list(filter(None, (keys.hypothesis, *keys.references)))
    printed = frozenset(name for name in sides if are_lists(firsts[name]))
    for name in sides:
        own = list(map(items_of, firsts[name])) if name in printed else lists[name]
        keys = check_lists(keys, name, own, named=all(entry.is_object for entry in sample))
    single = tuple(name for name in keys.identifiers if all(len(each) == 1 for each in lists[name]))
    return _RecordLayout(keys._replace(identifiers=single), paths, printed)


def _later_keys(text: str, first: Sequence[_JsonRecord]) -> list[int]:
    """The offset of the first use of each key that the first records lack."""
    seen = {key for entry in first for key in _KEY.findall(entry.text, entry.value.start, entry.value.end)}
    offsets: dict[str, int] = {}
    for key in pausing(_KEY.finditer(text)):
        if key[1] not in seen and len(offsets) < SAMPLE_RECORDS:
            offsets.setdefault(key[1], key.start())
    return list(offsets.values())


def _line_at(text: str, offset: int) -> str:
    end = text.find("\n", offset)
    return text[text.rfind("\n", 0, offset) + 1 : end if end >= 0 else None].lstrip("\ufeff")


def _reference_column(keys: Keys, name: str, number: int) -> Column:
    if len(keys.references) == 1:
        return numbered_reference(number)
    return "reference", reference_label(keys, name) + (f".{number}" if number > 1 else "")


def _columns(keys: Keys) -> list[Column]:
    named = {ID: keys.id, HYPOTHESIS: keys.hypothesis, SOURCE: keys.source, SPEAKER: keys.speaker}
    references = [_reference_column(keys, name, 1) for name in keys.references]
    return [*(column for column, name in named.items() if name), *references]


def _rows(
    entries: Iterable[_JsonRecord], layout: _RecordLayout, options: ReadOptions
) -> Iterator[SystemRecord]:
    keys = layout.keys
    singles = [(HYPOTHESIS, keys.hypothesis), (SOURCE, keys.source), (SPEAKER, keys.speaker)]
    names = list(filter(None, (*dict(singles).values(), *keys.references, *keys.id, keys.system)))
    needed = _needed(keys, options)
    for entry in entries:
        found, start = _fields(entry, names, layout), entry.shift + entry.value.start
        for wanted in needed:
            if found.keys().isdisjoint(wanted):
                has = f" It has {listed(list(entry.values()))}." if entry.is_object and entry.values() else ""
                raise ParseError(start, f"This record lacks {listed(wanted)}, which others have.{has}")
        record = {column: found[name][0] for column, name in singles if name and found.get(name)}
        for name in keys.references:
            for number, field in enumerate(found.get(name, ()), 1):
                record[_reference_column(keys, name, number)] = field
        if parts := [found[name][0] for name in keys.id if found.get(name)]:
            add_id(record, parts)
        if not record:  # it still takes its turn among the segments
            record[_columns(keys)[0]] = Field(start, start, "", FIXED)
        system = found.get(keys.system or "")
        yield system[0].text if system else "", record


def _fields(entry: _JsonRecord, names: Iterable[str], layout: _RecordLayout) -> dict[str, list[Field]]:
    """A record's fields, for those of these names that it has."""
    text, shift, values, fields = entry.text, entry.shift, entry.values(), {}
    for name in names:
        if (found := values_at(text, values, layout.paths[name])) is not None:
            fields[name] = own = [field_of(text, value, shift) for value in found]
            if own and name in layout.printed_lists:
                fields[name] = item_fields(own[0], text[own[0].start - shift : own[0].end - shift])
    return fields


def _needed(keys: Keys, options: ReadOptions) -> list[Sequence[str]]:
    """The groups of keys of which every record must have one: without it, a score would be of no text."""
    references = keys.references if options.own_references or not keys.hypothesis else ()
    return [group for group in ([keys.hypothesis] if keys.hypothesis else (), references) if group]


def _values(
    entries: Iterable[_JsonRecord], layout: _RecordLayout, system: str | None, names: Sequence[str]
) -> dict[str, list[str]]:
    keys, paths, _ = layout
    columns: dict[str, list[str]] = {name: [] for name in names}
    for entry in entries:
        text, values = entry.text, entry.values()
        own = {
            name: "".join(plain_value(text, value) for value in values_at(text, values, paths[name]) or ())
            for name in filter(None, (*columns, keys.system))
        }
        if keys.system is None or own[keys.system] == system:
            for name, column in columns.items():
                column.append(id_text(own[name]))
    return columns


def _entries(lines: Sequence[str]) -> Iterator[_JsonRecord]:
    if _one_on_each_line(lines):
        return _line_entries(lines)
    check_depth(text := "\n".join(lines).lstrip("\ufeff"))
    return _spread_entries(text)


def _sample(text: str, lines: Sequence[str]) -> list[_JsonRecord]:
    """The first records, and any later one that is the first to have some key."""
    if _one_on_each_line(lines):
        first = _sound_entries(_first_lines(lines, SAMPLE_RECORDS))
        return first + _sound_entries(dict.fromkeys(_line_at(text, at) for at in _later_keys(text, first)))
    entries = _entries(lines)
    first = list(islice(entries, SAMPLE_RECORDS))
    offsets = _later_keys(text, first)
    later = (entry for entry in entries if any(entry.value.start <= at < entry.value.end for at in offsets))
    return first + list(later if offsets else ())


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    lines = text.split("\n")
    sample = _sample(text, lines)
    try:
        layout = _layout(sample, role, options)
    except InputError:
        if list(islice(_entries(lines), SAMPLE_RECORDS)):  # a parse error, if there is one, says more
            raise
        return Parsed(())
    keys = layout.keys
    systems = SystemChoice(keys, options, role)

    def reread(lines: Sequence[str], edited: range) -> LineRecords | None:
        with suppress(InputError):
            first = _sound_entries(_first_lines(lines, SAMPLE_RECORDS))
            own = lines[edited.start : edited.stop]
            same = _one_on_each_line(lines) and _layout(first, role, options) == layout
            if same and not _later_keys("\n".join(own), first):
                return systems.stretch(edited, _rows(_line_entries(own), layout, options))
        return None

    rows = systems.shared(text, _rows(_entries(lines), layout, options))
    return systems.parsed(rows, _columns(keys))._replace(
        reread=reread if _one_on_each_line(lines) else None,
        key_names=list(layout.paths),
        values=lambda lines, names: _values(_entries(lines), layout, systems.chosen, names),
    )


def _glance(head: Sequence[str]) -> list[_JsonRecord]:
    """The first records of a text that may be cut off, or not be JSON."""
    entries: list[_JsonRecord] = []
    with suppress(ParseError, InputError):
        if _one_on_each_line(head):
            return _sound_entries(_first_lines(head, SAMPLE_RECORDS))
        check_depth(text := "\n".join(head))
        entries.extend(islice(_spread_entries(text, checked=False), SAMPLE_RECORDS))
    return entries


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    if name.endswith(".json"):
        return True
    lines = filled(head)
    if not _OPENING.match("\n".join(lines[:3])):
        return False
    is_cut_off = len(lines) == 1 and len(lines[0]) > 10_000
    if is_cut_off or lines[0].strip() in ("{", "[", "[{"):
        return True
    opening = sum(_OPENING.match(line) is not None for line in lines)
    return bool(_glance(lines)) and (opening >= 0.9 * len(lines) or not _one_on_each_line(lines))


def _holds(head: Sequence[str], options: ReadOptions) -> frozenset[Role]:
    sample = _glance(head)
    return draft_roles(_firsts(_lists(sample, _paths(sample, options))), options)


JSONL = Format(_parse, _recognises, _holds)
