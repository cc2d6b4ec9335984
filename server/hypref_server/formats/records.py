"""What tables and JSON records share: ids, fields that hold printed lists, and choosing one system."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence

from hypref_server.errors import ParseError, SystemChoiceError
from hypref_server.formats.base import ID, Column, Field, LineRecords, Parsed, Record
from hypref_server.formats.codec import FIXED, OffsetMap, Reparsed
from hypref_server.formats.key_names import listed
from hypref_server.formats.segments import Keys, ReadOptions, Role


def id_text(written: str) -> str:
    """An id as it is compared. pandas writes 17.0 for 17 in a column that has a gap."""
    text = written.strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


def add_id(record: dict[Column, Field], parts: Sequence[Field]) -> None:
    """Gives a record its id, placed at the id's last part, unless that is one of the record's texts too."""
    start, end, _, _ = parts[-1]
    starts = [part.start for part in parts]
    for column, field in record.items():
        if field.start in starts:  # editing this text changes the id, so it must be parsed again
            record[column] = field._replace(codec=Reparsed(field.codec))
            end = start if field.start == start else end
    record[ID] = Field(start, end, ":".join(id_text(part.text) for part in parts), FIXED)


_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+" """.strip())
_LIST = re.compile(rf"\s*\[\s*(?:(?:{_STRING.pattern})[\s,]*+)*+\]\s*")  # numpy prints no commas


def is_list(value: str) -> bool:
    return _LIST.fullmatch(value) is not None


def are_lists(values: Sequence[str]) -> bool:
    """Whether a key's first values, blank ones aside, are all lists as pandas prints them: `['a', 'b']`."""
    filled = [value for value in values if value.strip()]
    return any(map(_STRING.search, filled)) and all(map(is_list, filled))


def items_of(value: str) -> list[str]:
    return [_decoded(string) for string in _STRING.findall(value)]


def item_fields(field: Field, raw: str) -> list[Field]:
    """A field for each item of a field that should be a list. `raw` is the field as it is written."""
    if not field.text.strip():
        return [field._replace(codec=Reparsed(field.codec))]
    if not is_list(field.text):
        raise ParseError(field.start, "This is no list of texts in quotes, as it is in the records above.")
    offsets = OffsetMap(raw, field.codec)
    return [
        Field(
            field.start + offsets.raw_start(string.start() + 1),
            field.start + offsets.raw_end(string.end() - 1),
            _decoded(string[0]),
            Reparsed(field.codec),
        )
        for string in _STRING.finditer(field.text)
    ] or [Field(field.start, field.start, "", FIXED)]


def _decoded(string: str) -> str:
    """The text of a quoted string with Python's escapes, which include JSON's."""
    if "\\" not in string:
        return string[1:-1]
    try:
        with warnings.catch_warnings(action="ignore"):  # of a backslash that escapes nothing
            text: str = ast.literal_eval(string)
    except (SyntaxError, ValueError):
        return string[1:-1]
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


SystemRecord = tuple[str, Record]  # the system is "" in a file that names none


def choose_system(systems: Sequence[str], wanted: str | None) -> str:
    if wanted is None and len(systems) == 1:
        return systems[0]
    if wanted is None:
        choice = "Choose one with --system or the `system` setting."
        raise SystemChoiceError(f"It holds {len(systems)} systems: {listed(systems)}. {choice}", systems)
    if wanted in systems:
        return wanted
    alike = [name for name in systems if name.casefold() == wanted.casefold()]
    if len(alike) != 1:
        raise SystemChoiceError(f'It has no system named "{wanted}". It holds {listed(systems)}.', systems)
    return alike[0]


class SystemChoice:
    """Keeps one system's records of a file that is read by these keys."""

    def __init__(self, keys: Keys, options: ReadOptions, role: Role) -> None:
        self._keys, self._options, self._wanted, self._role = keys, options, options.system, role
        self._named = keys.system is not None
        self.chosen: str | None = None

    def shared(self, text: str, rows: Iterator[SystemRecord]) -> Iterable[SystemRecord]:
        """A text's rows, which are read only once if the file serves several systems."""
        serves_several = self._named or self._role != "hypothesis"
        return self._options.parsed_once((text, self._keys), rows) if serves_several else rows

    def parsed(self, rows: Iterable[SystemRecord], columns: Sequence[Column]) -> Parsed:
        """The parse of a whole file with these rows. It makes the choice."""
        keys, records = self._keys, self._select(rows)
        return Parsed(records, columns, keys.keyed, keys.notices, keys.profile, keys=keys, system=self.chosen)

    def _select(self, rows: Iterable[SystemRecord]) -> Iterator[Record]:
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

    def stretch(self, lines: range, rows: Iterable[SystemRecord]) -> LineRecords | None:
        """The chosen system's records on some edited lines; None if these may change the choice."""
        try:
            rows = list(rows)
        except ParseError as error:
            return LineRecords(lines, _failing(error))
        if not self._named:
            return LineRecords(lines, [record for _, record in rows])
        settled = self.chosen is not None and self.chosen == self._wanted
        if not settled and any(system != self.chosen for system, _ in rows):
            return None
        return LineRecords(lines, [record for system, record in rows if system == self.chosen])


def _failing(error: ParseError) -> Iterator[Record]:
    """Records that raise a parse error when they are read, by when its lines are known."""
    yield from ()
    raise error
