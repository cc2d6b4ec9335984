"""JSON records: one on each line, in one list, or spread over lines one after another."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from hypref_server.errors import InputError
from hypref_server.formats.by_line import filled, with_offsets
from hypref_server.formats.codec import FIXED
from hypref_server.formats.ids import add_id
from hypref_server.formats.json_values import (
    Value,
    by_key,
    check_depth,
    documents,
    field_of,
    fields_of,
    items,
    past_space,
    value_at,
)
from hypref_server.formats.keys import Keys, choose_keys, draft_roles, glance_options
from hypref_server.formats.model import (
    HYPOTHESIS,
    ID,
    SOURCE,
    SPEAKER,
    Column,
    Field,
    Format,
    Parsed,
    ParseError,
    Stretch,
    numbered_reference,
)
from hypref_server.formats.segments import ReadOptions, Role
from hypref_server.formats.systems import Row, SystemChoice

_SAMPLE = 50  # records from which the keys are learnt
_KEY_DEPTH = 4
_LONGEST_SYSTEM = 3  # words; more is a chat model's system prompt


class _Entry(NamedTuple):
    """A record as it is written: a value in some text, which starts at `shift` in what is being parsed."""

    text: str
    value: Value
    shift: int = 0

    def values(self, depth: int) -> dict[str, Value]:
        """By key, with nested keys joined by dots. A bare string or list is the record's text."""
        if self.text[self.value.start] != "{":
            return {"text": self.value}
        values = by_key(self.text, self.value.start)
        if depth == 1:
            return values
        for key in [key for key, value in values.items() if self.text[value.start] == "{"]:
            nested = _Entry(self.text, values[key]).values(depth - 1)
            values |= {f"{key}.{name}": value for name, value in nested.items()}
        return values


def _line_entry(line: str, offset: int) -> _Entry:
    check_depth(line)
    try:
        value = value_at(line, past_space(line))
    except ParseError as error:
        raise ParseError(offset + error.offset, str(error)) from error
    if (rest := past_space(line, value.end)) < len(line):
        raise ParseError(offset + rest, "Not valid JSON Lines: more follows the record on this line.")
    return _Entry(line, value, offset)


def _line_entries(lines: Iterable[str]) -> Iterator[_Entry]:
    return (_line_entry(line, offset) for line, offset in with_offsets(lines) if line.strip())


def _first_lines(lines: Iterable[str], count: int) -> list[str]:
    return list(islice((line for line, _ in with_offsets(lines) if line.strip()), count))


def _sound_entries(lines: Iterable[str]) -> list[_Entry]:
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


def _spread_entries(text: str, checked: bool = True) -> Iterator[_Entry]:
    start = past_space(text)
    if not text.startswith("[", start):
        return (_Entry(text, value) for value in documents(text))
    if checked and (rest := past_space(text, value_at(text, start).end)) < len(text):
        raise ParseError(rest, "Not valid JSON: more follows the list.")
    return (_Entry(text, value) for value in items(text, start))


def _names(sample: Sequence[_Entry]) -> list[str]:
    """The keys that hold text."""
    names: dict[str, bool] = {}
    for entry in sample:
        for name, value in entry.values(_KEY_DEPTH).items():
            written = entry.text[value.start : min(value.end, value.start + 200)]
            names[name] = names.get(name, False) or not written.lstrip("[ \t\r\n").startswith("{")
    return [name for name, textual in names.items() if textual]


def _keys(sample: Sequence[_Entry], role: Role, options: ReadOptions) -> Keys:
    keys = choose_keys(_names(sample), role, options, "key")
    for entry in sample:
        values = entry.values(_depth(keys))
        system, hypothesis = values.get(keys.system or ""), values.get(keys.hypothesis or "")
        if system and len((system.string or "").split()) > _LONGEST_SYSTEM:
            keys = keys._replace(system=None)
        listing = hypothesis and entry.text[hypothesis.start] == "["
        if hypothesis and listing and len(list(islice(items(entry.text, hypothesis.start), 2))) > 1:
            if len(sample) == 1:
                advice = "Write one record for each segment."
                raise InputError(f'It is a single record whose "{keys.hypothesis}" is a list. {advice}')
            notice = f'Where "{keys.hypothesis}" is a list, only its first item is scored.'
            keys = keys._replace(notices=tuple(dict.fromkeys([*keys.notices, notice])))
    return keys


def _depth(keys: Keys) -> int:
    names = filter(None, (keys.hypothesis, *keys.references, keys.source, *keys.id))
    return 1 + max(name.count(".") for name in names)


def _reference_column(keys: Keys, name: str, number: int) -> Column:
    if len(keys.references) == 1:
        return numbered_reference(number)
    return "reference", keys.label(name) + (f".{number}" if number > 1 else "")


def _columns(keys: Keys) -> list[Column]:
    named = {ID: keys.id, HYPOTHESIS: keys.hypothesis, SOURCE: keys.source, SPEAKER: keys.speaker}
    references = [_reference_column(keys, name, 1) for name in keys.references]
    return [*(column for column, name in named.items() if name), *references]


def _rows(entries: Iterable[_Entry], keys: Keys) -> Iterator[Row]:
    depth = _depth(keys)
    singles = [(HYPOTHESIS, keys.hypothesis), (SOURCE, keys.source), (SPEAKER, keys.speaker)]
    for entry in entries:
        text, shift, values = entry.text, entry.shift, entry.values(depth)
        record: dict[Column, Field] = {}
        for column, name in singles:
            if name is not None and name in values and (fields := fields_of(text, values[name], shift)):
                record[column] = fields[0]
        for name in filter(values.__contains__, keys.references):
            for number, field in enumerate(fields_of(text, values[name], shift), 1):
                record[_reference_column(keys, name, number)] = field
        if parts := [field_of(text, values[name], shift) for name in keys.id if name in values]:
            add_id(record, parts)
        if not record:  # it still takes its turn among the segments
            record[_columns(keys)[0]] = Field(shift + entry.value.start, shift + entry.value.start, "", FIXED)
        system = values.get(keys.system) if keys.system else None
        yield field_of(text, system, shift).text if system else "", record


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    lines = text.split("\n")
    if by_line := _one_on_each_line(lines):
        entries, sample = _line_entries(lines), _sound_entries(_first_lines(lines, _SAMPLE))
    else:
        check_depth(text)
        entries = _spread_entries(text)
        sample = list(islice(entries, _SAMPLE))
        entries = chain(sample, entries)
    try:
        keys = _keys(sample, role, options)
    except InputError:
        if list(islice(entries, _SAMPLE)):  # a fault, if there is one, says more
            raise
        return Parsed(())
    systems = SystemChoice(options.system, role, named=keys.system is not None)

    def reread(lines: Sequence[str], edited: range) -> Stretch | None:
        with suppress(InputError):
            sample = _sound_entries(_first_lines(lines, _SAMPLE))
            if _one_on_each_line(lines) and _keys(sample, role, options) == keys:
                return systems.stretch(edited, _rows(_line_entries(lines[edited.start : edited.stop]), keys))
        return None

    records = systems.select(_rows(entries, keys))
    return Parsed(
        records, _columns(keys), keys.keyed, keys.notices, keys.profile, reread=reread if by_line else None
    )


def _glance(head: Sequence[str]) -> list[_Entry]:
    """The first records of a text that may be cut off, or not be JSON."""
    entries: list[_Entry] = []
    with suppress(ParseError, InputError):
        if _one_on_each_line(head):
            return _sound_entries(_first_lines(head, _SAMPLE))
        check_depth(text := "\n".join(head))
        entries.extend(islice(_spread_entries(text, checked=False), _SAMPLE))
    return entries


def _draft_keys(sample: Sequence[_Entry], options: ReadOptions) -> Keys | None:
    try:
        return _keys(sample, "hypothesis", glance_options(_names(sample), options))
    except InputError:
        return None


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    if name.endswith(".json"):
        return True
    lines = filled(head)
    if not lines or not all(line.lstrip().startswith("{") for line in lines):
        return False
    # A model may have been asked to answer in JSON, so the keys must be those of a test set.
    keys = _draft_keys(_glance(lines), ReadOptions())
    return bool(keys and (keys.id or keys.references or keys.source))


def _holds(head: Sequence[str], options: ReadOptions) -> frozenset[Role]:
    sample = _glance(head)
    keys = _draft_keys(sample, options)
    with suppress(ParseError):
        if keys:
            return draft_roles(keys, options, [record for _, record in _rows(sample, keys)])
    return frozenset()


JSONL = Format("jsonl", _parse, _recognises, _holds)
