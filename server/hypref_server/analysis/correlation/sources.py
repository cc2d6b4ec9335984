"""From a row of judgements to the segment that it is about, and that segment's texts."""

import ast
import json
import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from hypref.text.excerpts import plural, quote
from hypref_server.analysis.correlation import columns
from hypref_server.analysis.correlation.table import JudgementRow, Table
from hypref_server.engine.rows import Texts
from hypref_server.errors import InputError, KeyChoiceError, SystemChoiceError
from hypref_server.formats import ReadOptions
from hypref_server.formats.key_names import listed, plain
from hypref_server.formats.key_values import SAMPLE_RECORDS
from hypref_server.formats.keys import choose_keys
from hypref_server.formats.segments import Keys

_FROM_ONE = ("line", "lineno", "linenumber")  # as every editor counts
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 300

_ERROR_MARKS = re.compile("</?v>")


class Partners(NamedTuple):
    """The lines of plain references and peers, by file name. A row's segment number says which is its own."""

    references: Mapping[str, Sequence[str]] = {}
    peers: Mapping[str, Sequence[str]] = {}


class RowSegment(NamedTuple):
    """The segment that a row of judgements is about, with its source, references and peers."""

    segment: Hashable
    texts: Texts  # with a blank hypothesis
    has_id: bool  # if not, a sentence that recurs in the test set is one segment


def text_columns(table: Table, options: ReadOptions, needed: bool = False) -> Keys:
    """The columns of a table that hold texts. Their `hypothesis` is None if it holds no outputs.

    Where the texts are `needed`, doubt about another column is put to the user.
    """
    # In other tables these can name an output.
    labels = [columns.find(table.names, columns.SYSTEM), columns.find(table.names, ["segment"])]
    if columns.has_all(table.names, columns.RANKING):  # whose lists of names and indexes can look like texts
        labels += [columns.find(table.names, [name]) for name in ("systems", "pairs")]
    names = [name for name in table.names if name not in labels or options.keys.get("hypothesis")]
    sample = {name: [row.label(name) for row in table.rows[:SAMPLE_RECORDS]] for name in names}
    is_mqm = columns.has_all(names, columns.MQM)  # there `target` is the output, whatever else there is
    try:
        return choose_keys(names, "hypothesis", options, "column", None if is_mqm else sample)
    except SystemChoiceError as error:
        raise InputError(
            f"{table.name} has several columns of outputs: {listed(error.systems)}. "
            "Name the one that was judged with `keys.hypothesis`."
        ) from error
    except InputError as error:
        is_other_doubt = isinstance(error, KeyChoiceError) and error.side != "hypothesis"
        if options.keys.get("hypothesis") or (needed and is_other_doubt):
            raise InputError(f"{table.name}: {error}") from error
        return Keys()


def text_in(table: Table, row: JudgementRow, column: str) -> str:
    """The text in a cell, without MQM's marks of errors."""
    cell = row.cells.get(column)
    if column not in row.cells:
        raise table.error_at(row, f"it has no {column}.")
    if isinstance(cell, list | dict | bool):
        raise table.error_at(row, f"its {column} is not a text.")
    text = "" if cell is None or cell != cell else str(cell)  # pandas reads an empty output as NaN
    return _ERROR_MARKS.sub("", text) if "<" in text and columns.has_all(table.names, columns.MQM) else text


def list_in(row: JudgementRow, column: str) -> list[Any] | None:
    """The list in a cell, where a table has it as JSON or as Python prints it; None if it holds no list."""
    cell = row.cells.get(column)
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        for parse in (json.loads, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                cell = parse(cell.strip()) if isinstance(cell, str) else cell
    return cell if isinstance(cell, list) else None


def row_segments(table: Table, keys: Keys, partners: Partners, notices: list[str]) -> list[RowSegment]:
    """The segment of each row of a table with texts."""
    ids = columns.segment_columns(table.names, keys.id if keys.keyed else ())
    within = [name for each in (columns.DOCUMENT, ["docsegid"]) if (name := columns.find(table.names, each))]
    if ids and within[1:] and len(table.labels(ids[-1])) == 1:  # Marot may leave globalSegId at 0 throughout
        ids = within
    references = _by_number(table, ids, keys, partners.references, notices) or [
        tuple(text for column in keys.references for text in _references(table, row, column))
        for row in table.rows
    ]
    peers = _by_number(table, ids, keys, partners.peers, notices) or [()] * len(table.rows)
    sources = [text_in(table, row, keys.source) if keys.source else None for row in table.rows]
    labels = [tuple(map(row.label, ids)) for row in table.rows]
    # An `id` that never repeats may number the rows, and not the segments.
    system = columns.find(table.names, columns.SYSTEM)
    may_have_rivals = (system is None or len(table.labels(system)) > 1) and (keys.source or keys.references)
    if may_have_rivals and len(set(labels)) == len(labels) and ids and plain(ids[-1]) in columns.ID:
        ids = []
    languages = columns.find(table.names, columns.LANGUAGES)
    found, counted = [], Counter[str]()
    for row, label, source, own, others in zip(table.rows, labels, sources, references, peers, strict=True):
        if ids and not label[-1]:
            raise table.error_at(row, f"it has no {ids[-1]}.")
        # Ids may start again in each document, so the source has a say too.
        wording = "".join((source or "").split())
        counted[row.label(system)] += 1
        segment = (label, wording) if ids else wording or own or counted[row.label(system)]
        texts = Texts("", own, source, peers=others)
        found.append(RowSegment((row.label(languages), segment), texts, bool(ids)))
    return found


def _references(table: Table, row: JudgementRow, column: str) -> list[str]:
    cell = row.cells.get(column)
    texts = list_in(row, column) if isinstance(cell, list) or plain(column).endswith("s") else None
    if texts is None:
        return [text_in(table, row, column)]
    if not all(isinstance(text, str) for text in texts):
        raise table.error_at(row, f"its {column} is not a list of texts.")
    return texts or [""]


def _by_number(
    table: Table, ids: Sequence[str], keys: Keys, files: Mapping[str, Sequence[str]], notices: list[str]
) -> list[tuple[str, ...]]:
    if files and len(ids) != 1:
        raise InputError(
            f"{table.name} needs a column such as seg_id, counted through the whole file, "
            f"to find its lines in {next(iter(files))}."
        )
    quoted = next(iter(keys.references), keys.hypothesis or columns.find(table.names, ["hyps"]))
    found = [
        [lines[index] for index in line_indexes(table, ids[0], name, lines, quoted, notices)]
        for name, lines in files.items()
    ]
    return list(zip(*found, strict=True))


def line_indexes(
    table: Table, column: str, file: str, lines: Sequence[str], quoted: str | None, notices: list[str]
) -> list[int]:
    """Each row's index in `lines`, from its number in `column`. The column `quoted` resembles the lines."""
    numbers = []
    for row in table.rows:
        if (number := _number(row, column)) is None:
            cause = f"the {column} {quote(row.label(column))} is not a number, and {file} has no ids."
            raise table.error_at(row, cause)
        numbers.append(number)
    first = table.first_id
    if first is None and (first := _first_number(table, column, lines, quoted)) is None:
        raise InputError(
            f"{table.name} does not show whether its {column} counts from 0 or from 1: none is 0, and "
            f"none is {len(lines)}, the number of segments in {file}. Add --first-id 0 or --first-id 1."
        )
    if not first and table.first_id is None:
        notices.append(f"In {table.name} the {column} is taken to count from 0.")
    for row, number in zip(table.rows, numbers, strict=True):
        if not 0 <= number - first < len(lines):
            cause = f"{file} has {plural(len(lines), 'segment')}, counted from {first}"
            raise table.error_at(row, f"the {column} is {number}, but {cause}.")
    return [number - first for number in numbers]


def _number(row: JudgementRow, column: str) -> int | None:
    label = row.label(column)
    return int(label) if label.isdecimal() and len(label) < 20 else None


def _first_number(table: Table, column: str, lines: Sequence[str], quoted: str | None) -> int | None:
    """Whether a table counts from 0 or 1; None if nothing tells. Any row may be absent, even the first."""
    numbers = {_number(row, column) for row in table.unfiltered or table.rows}
    own = [number for row in table.rows if (number := _number(row, column)) is not None]
    if 0 in numbers:
        return 0
    if max(own, default=len(lines)) >= len(lines):
        return 1
    votes = [0, 0]
    step = len(own) // _SAMPLE_ROWS + 1
    for row, number in zip(table.rows[::step], own[::step], strict=True) if quoted else ():
        text = row.label(quoted)[:_SAMPLE_CHARACTERS]
        fits = [
            Indel.normalized_similarity(text, lines[number - first][:_SAMPLE_CHARACTERS]) for first in (0, 1)
        ]
        votes[fits[1] > fits[0]] += fits[0] != fits[1]
    if max(votes) > 3 * min(votes):
        return votes.index(max(votes))
    return 1 if len(lines) in numbers or plain(column) in _FROM_ONE else None
