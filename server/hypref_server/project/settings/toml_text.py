"""Setting and deleting values in a TOML text, and leaving all its other lines as they are.

tomlkit loses or moves keys when a table is split or made of dotted keys, so it is given one statement at a
time. After each change the whole text is parsed again, and must equal the data with that one change.
"""

import copy
import math
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

Keys = tuple[str | int, ...]  # from the top of the document; a number is a place in an array

# Strings and comments are taken whole, so that the brackets in them do not count.
_TOKEN = re.compile(
    r'"""(?:\\.|[^\\])*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\])*"|\'[^\']*\'|#[^\n]*|[\[\]{}=\n]|\Z',
    re.DOTALL,
)


class _Statement(NamedTuple):
    """A table's header, or a key with its value. It takes whole lines."""

    table: Keys
    keys: Keys  # those of `table` in a header
    start: int
    value: int | None  # the offset after `=`
    end: int


class TomlText:
    """An editable TOML text. Raises ValueError if it is not TOML, or a change cannot be made exactly."""

    def __init__(self, text: str) -> None:
        self.text, self.data = text, _parse(text)
        self._newline = "\r\n" if "\r\n" in text else "\n"

    def get(self, keys: Keys, default: Any = None) -> Any:
        try:
            return _at(self.data, keys)
        except LookupError:
            return default

    def set(self, keys: Keys, value: Any) -> None:
        """Sets a value, making missing tables and arrays. The place after an array's last item appends."""
        wanted = copy.deepcopy(self.data)
        _put(wanted, keys, value)
        self._take([wanted], self._within_statement(keys, value, wanted) or self._added(keys, value))

    def delete(self, keys: Keys) -> None:
        wanted = [copy.deepcopy(self.data)]
        _put(wanted[0], keys, None)
        texts = self._within_statement(keys, None, wanted[0]) or [self._without(keys)]
        # A table or array that has no statement of its own goes with its last key.
        while (keys := keys[:-1]) and not _at(wanted[-1], keys):
            wanted.append(copy.deepcopy(wanted[-1]))
            _put(wanted[-1], keys, None)
        self._take(wanted, texts)

    def _take(self, wanted: list[Any], texts: list[str]) -> None:
        for text in texts:
            with suppress(tomllib.TOMLDecodeError):
                if (data := _parse(text)) in wanted:
                    self.text, self.data = text, data
                    return
        raise ValueError("the change would alter other keys")

    def _within_statement(self, keys: Keys, value: Any, wanted: Any) -> list[str]:
        """The texts to try if one statement holds the value: with it edited, or else written anew."""
        holders = (s for s in _statements(self.text) if s.value and keys[: len(s.keys)] == s.keys)
        holder = next(holders, None)
        if holder is None or (value is None and keys == holder.keys):
            return []
        texts = []
        for inner, new in ((keys[len(holder.keys) :], value), ((), _at(wanted, holder.keys))):
            with suppress(TOMLKitError, LookupError):
                alone = tomlkit.parse("x=" + self.text[holder.value : holder.end].replace("\r\n", "\n"))
                _put(alone, ("x", *inner), new, _inline)
                written = tomlkit.dumps(alone).removeprefix("x=").replace("\n", self._newline)
                texts.append(self.text[: holder.value] + written + self.text[holder.end :])
        return texts

    def _added(self, keys: Keys, value: Any) -> list[str]:
        """The texts to try for a new key: in a new table at the end, or else after its nearest kin."""
        if isinstance(keys[-1], int) and isinstance(value, dict):
            lines = "".join(_line((key,), each) for key, each in value.items())
            return [self._appended(f"[[{_dotted(keys[:-1])}]]\n{lines}")]
        texts = []
        if len(keys) > 1 and not any(isinstance(key, int) for key in keys):
            texts.append(self._appended(f"[{_dotted(keys[:-1])}]\n{_line(keys[-1:], value)}"))
        kin = [s for s in _statements(self.text) if keys[: len(s.table)] == s.table]
        if not kin:
            return [*texts, self._at_top(_line(keys, value))]
        nearest = max(
            reversed(kin), key=lambda s: sum(s.keys[: n + 1] == keys[: n + 1] for n in range(len(keys)))
        )
        return [*texts, self._inserted(nearest.end, _line(keys[len(nearest.table) :], value))]

    def _at_top(self, line: str) -> str:
        """The text with a line below its opening comments, but above those of its first table."""
        first = next(_statements(self.text), None)
        if first is None:
            return self._inserted(len(self.text), line)
        above = self.text[: first.start].splitlines(keepends=True)
        while above and re.match(r"\s*#(?!:schema)", above[-1]):
            above.pop()
        return self._inserted(len("".join(above)), line + "\n")

    def _appended(self, table: str) -> str:
        spaced = not self.text.strip() or self.text.endswith(2 * self._newline)
        return self._inserted(len(self.text), table if spaced else "\n" + table)

    def _inserted(self, offset: int, lines: str) -> str:
        lines = lines if self.text[offset - 1 : offset] in ("", "\n") else "\n" + lines
        return self.text[:offset] + lines.replace("\n", self._newline) + self.text[offset:]

    def _without(self, keys: Keys) -> str:
        text = self.text
        for statement in reversed([s for s in _statements(text) if s.keys[: len(keys)] == keys]):
            before, after = text[: statement.start], text[statement.end :]
            if statement.value is None and before.endswith(2 * self._newline) and after[:1] in "\r\n":
                before = before.removesuffix(self._newline)
            text = before + after
        return text


def _parse(text: str) -> dict[str, Any]:
    # NaN equals nothing, but a container takes the same object for equal.
    return tomllib.loads(text, parse_float=lambda number: math.nan if "nan" in number else float(number))


def _statements(text: str) -> Iterator[_Statement]:
    table: Keys = ()
    tables: Counter[Keys] = Counter()  # in each array of tables so far
    start, depth, value = 0, 0, None
    for token in _TOKEN.finditer(text):
        depth += (token[0] in ("[", "{")) - (token[0] in ("]", "}"))
        if token[0] == "=" and value is None:
            value = token.end()
        elif token[0] in ("\n", "") and not depth:
            line = text[start : token.end()].lstrip()
            if value:
                yield _Statement(table, (*table, *_names(text[start:value] + "0")), start, value, token.end())
            elif line.startswith("["):
                table, names = (), _names(line)
                for number, name in enumerate(names, start=1):
                    table += (name,)
                    tables[table] += number == len(names) and line.startswith("[[")
                    table += (tables[table] - 1,) if tables[table] else ()
                yield _Statement(table, table, start, None, token.end())
            start, value = token.end(), None


def _names(statement: str) -> list[str]:
    """The parts of a statement's dotted key."""
    names, data = [], tomllib.loads(statement)
    while isinstance(data, dict) and data:
        ((name, data),) = data.items()
        names.append(name)
    return names


def _at(data: Any, keys: Keys) -> Any:
    for key in keys:
        data = data[key]
    return data


def _put(data: Any, keys: Keys, value: Any, convert: Any = copy.deepcopy) -> None:
    """Sets a value in nested data. None, which TOML does not have, deletes."""
    key, *rest = keys
    present = key < len(data) if isinstance(key, int) else key in data
    if rest and present:
        _put(data[key], tuple(rest), value, convert)
    elif value is None:
        del data[key]
    else:
        for inner in reversed(rest):
            value = [value] if isinstance(inner, int) else {inner: value}
        if present or isinstance(key, str):
            data[key] = convert(value)
        else:
            data.append(convert(value))


def _inline(value: Any) -> Any:
    """A value as an inline item. Left to itself, tomlkit would give a table a header."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: _inline(each) for key, each in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(_inline, value))
        return array
    return tomlkit.item(value)


def _line(keys: Keys, value: Any) -> str:
    item = _inline(value)
    if isinstance(value, list) and (len(value) > 2 or any(isinstance(each, list) for each in value)):
        item.multiline(True)
    return f"{_dotted(keys)} = {item.as_string()}\n"


def _dotted(keys: Keys) -> str:
    return ".".join(tomlkit.key(key).as_string() for key in keys if isinstance(key, str))
