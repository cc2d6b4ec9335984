"""From the text of a file of judgements to its table: JSON, cells under a header, or bare scores."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hypref.text.excerpts import quote
from hypref_server.analysis.correlation import columns
from hypref_server.analysis.correlation.table import Row, Table
from hypref_server.engine.attachments.numbers import read_rows
from hypref_server.errors import InputError
from hypref_server.formats import ReadOptions
from hypref_server.formats.base import ParseError
from hypref_server.formats.cells import Dialect, Rows
from hypref_server.formats.key_names import known, plain
from hypref_server.formats.numbers import is_score

_TITLE_LINES = 30  # the header is among so many lines
_SPACES = " "  # WMT's score files have any white space between their cells
_DELIMITERS = "\t,;|"
_JSON_START = re.compile(r"\s*(?:(?:#|//|```).*\s+)?(?:\[\s*)?\{")  # a comment is then refused as JSON
_BETWEEN_OBJECTS = re.compile(r"[\s,\ufeff]*")


class _Header(NamedTuple):
    line: int
    dialect: Dialect
    names: list[str]


def read_table(lines: Sequence[str], name: str, human: str | None = None, files: Sequence[str] = ()) -> Table:
    """`files` are the hypothesis files, if any: bare scores have a column for each."""
    lines = [line.lstrip("\ufeff") for line in lines]
    if not any(map(str.strip, lines)):
        raise InputError(f"{name} is empty.")
    if _JSON_START.match(text := "\n".join(lines)):
        rows = list(_json_rows(text, name))
        table = Table(name, list(dict.fromkeys(key for row in rows for key in row.cells)), rows)
    else:
        lines = lines if lines[-1] else lines[:-1]
        header = _find_header(lines, human)
        table = _under_header(lines, header, name) if header else _bare_scores(lines, name, files)
    if not table.rows:
        raise InputError(f"{name} has a header and no rows.")
    return table


def _json_rows(text: str, name: str) -> Iterator[Row]:
    """One object after another, on their own lines or in an array."""
    if text.lstrip().startswith("["):
        text = text.replace("[", " ", 1).rstrip().removesuffix("]")
    decoder, end, counted, line = json.JSONDecoder(), 0, 0, 1
    while (between := _BETWEEN_OBJECTS.match(text, end)) and (start := between.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
        try:
            cells, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            cause = error.msg.lower() if isinstance(error, json.JSONDecodeError) else "it is too large"
            raise InputError(f"{name}, line {line}: this is not valid JSON ({cause}).") from error
        if not isinstance(cells, dict):
            raise InputError(f"{name}, line {line}: this is not a JSON object.")
        yield Row(line, cells)


def _header_at(index: int, line: str, delimiter: str) -> _Header:
    try:
        cells = [cell.text for cell in next(Rows(Dialect(delimiter, True), 0).read(line), [])]
    except ParseError:
        cells = []
    names = line.split() if delimiter == _SPACES else [cell.strip() for cell in cells]
    return _Header(index, Dialect(delimiter, always_quotes='"' in line), names)


def _delimiters(line: str) -> list[str]:
    """A name such as `Human score` has a space of its own."""
    found = [delimiter for delimiter in _DELIMITERS if delimiter in line]
    return found or ["\t"] + [_SPACES] * (plain(line) not in columns.KNOWN)


def _find_header(lines: Sequence[str], human: str | None) -> _Header | None:
    """The first of the lines that name the most columns: a title above it may have a known word."""

    def meaning(header: _Header) -> int:
        names = {plain(name) for name in header.names}
        count = sum(
            n in columns.KNOWN or n == plain(human or "score") or known([n], ReadOptions()) for n in names
        )
        is_prose = (
            header.dialect.delimiter == _SPACES and 2 * count <= len(names) and "_" not in lines[header.line]
        )
        return 0 if is_prose else count

    candidates = [
        _header_at(index, line, delimiter)
        for index, line in enumerate(lines[:_TITLE_LINES])
        for delimiter in _delimiters(line)
    ]
    # Of readings that name as many columns, the wider has split the line where it should.
    best = max(candidates, key=lambda header: (meaning(header), -header.line, len(header.names)))
    if len(best.names) > 1 and any(map(is_score, filter(None, best.names))):
        return best if meaning(best) > 1 else None  # else it is a row, of a system called "ref", say
    return best if meaning(best) else None


def _split_rows(lines: Sequence[str], header: _Header, name: str) -> Iterator[tuple[int, list[str]]]:
    body, line = lines[header.line + 1 :], header.line + 2
    if len(header.names) == 1:
        yield from enumerate(([text.strip().strip('"')] for text in body), start=line)
    elif header.dialect.delimiter == _SPACES:
        yield from enumerate(map(str.split, body), start=line)
    else:
        yield from read_rows(body, header.dialect, len(header.names), name, line)


def _under_header(lines: Sequence[str], header: _Header, name: str) -> Table:
    names, rows = header.names, []
    # Some of WMT's MQM files leave the comments out of the header.
    most = len(names) + (plain(names[-1]) == "severity")
    for line, cells in _split_rows(lines, header, name):
        filled = any(map(str.strip, cells))
        if any(map(str.strip, cells[most:])) or (
            filled and header.dialect.delimiter == _SPACES and len(cells) < len(names)
        ):
            raise InputError(f"{name}, line {line}: {len(cells)} cells, but the header has {len(names)}.")
        # In a single column a blank line is a missing score. Joining files repeats the header.
        if (filled or len(names) == 1) and [cell.strip() for cell in cells] != names:
            rows.append(Row(line, dict(reversed(list(zip(names, cells, strict=False))))))
    return Table(name, list(dict.fromkeys(filter(None, names))), rows)


def _bare_scores(lines: Sequence[str], name: str, files: Sequence[str]) -> Table:
    """A score on each line, alone or after a system or an id; or a score for each file."""
    cells = [[cell.strip(' "') for cell in _bare_cells(line, len(files))] for line in lines]
    first, width = next((n, len(row)) for n, row in enumerate(cells) if lines[n].strip())
    if width > max(2, len(files)) or not is_score(cells[first][-1]):
        raise InputError(
            f"{name}, line {first + 1}: {quote(lines[first])} is neither a score nor a header such as "
            "system, seg_id, human_score. If it is a header, name its column of scores with --human. "
            "If this is a draft, it has no annotations."
        )
    for number, row in enumerate(cells, start=1):
        if len(row) != width and any(row):
            raise InputError(f"{name}, line {number}: {len(row)} cells, but line {first + 1} has {width}.")
    numbered = list(enumerate(cells, start=1))
    if width == 1:
        return Table(name, ["score"], [Row(line, {"score": row[0]}) for line, row in numbered])
    if width == len(files) and all(is_score(row[0]) for row in cells):
        rows = [
            Row(line, {"system": file, "score": score})
            for line, row in numbered
            for file, score in zip(files, row + [""] * width, strict=False)
        ]
        return Table(name, ["system", "score"], rows)
    if width > 2:
        raise InputError(
            f"{name} has {width} columns, and needs a header such as system, seg_id, human_score."
        )
    keys = [row[0] for row in cells if any(row)]
    names = ["id" if len(set(keys)) == len(keys) or all(map(str.isdigit, keys)) else "system", "score"]
    return Table(name, names, [Row(n, dict(zip(names, row, strict=True))) for n, row in numbered if any(row)])


def _bare_cells(line: str, files: int) -> list[str]:
    if files < 2 and is_score(line.strip('"')):  # whose comma is a decimal one
        return [line]
    delimiter = next((each for each in "\t;" if each in line), None)
    return line.split(delimiter or (None if " " in line.strip().replace(", ", ",") else ",")) or [""]
