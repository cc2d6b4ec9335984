"""From the text of a file of judgements to its table: JSON, cells under a header, or bare scores."""

import re
from collections.abc import Iterator, Sequence

from hypref.text.excerpts import quote
from hypref_server.analysis.correlation import columns
from hypref_server.analysis.correlation.table import JudgementRow, Table
from hypref_server.errors import InputError
from hypref_server.files.cells import Dialect
from hypref_server.files.scores import is_score, split_scores
from hypref_server.files.table import SPACES, WHOLE_LINE, Header, RowError, find_header, json_rows, rows_below
from hypref_server.formats import ReadOptions
from hypref_server.formats.key_names import known, plain

_DELIMITERS = "\t,;|" + SPACES  # WMT's score files have any white space between their cells
_JSON_START = re.compile(r"\s*(?:(?:#|//|```).*\s+)?(?:\[\s*)?\{")  # a comment is then refused as JSON


def read_table(lines: Sequence[str], name: str, human: str | None = None, files: Sequence[str] = ()) -> Table:
    """Reads judgements. `files` are the hypothesis files, if any: bare scores have a column for each."""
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


def _json_rows(text: str, name: str) -> Iterator[JudgementRow]:
    """A row for each JSON object, on their own lines or in an array."""
    try:
        for line, cells in json_rows(text):
            if not isinstance(cells, dict):
                raise RowError(line, "not a JSON object")
            yield JudgementRow(line, cells)
    except RowError as error:
        line, cause = error.args
        raise InputError(f"{name}, line {line}: this is {cause}.") from error


def _find_header(lines: Sequence[str], human: str | None) -> Header | None:
    def meaning(header: Header) -> int:
        names = {plain(name) for name in header.names}
        count = sum(
            n in columns.KNOWN or n == plain(human or "score") or known([n], ReadOptions()) for n in names
        )
        is_prose = 2 * count <= len(names) and "_" not in header.written
        is_one_name = plain(header.written) in columns.KNOWN  # such as `Human score`
        return 0 if header.dialect.delimiter == SPACES and (is_prose or is_one_name) else count

    best = find_header(lines, meaning, _DELIMITERS)
    if best and len(best.names) == 1:
        return best._replace(dialect=Dialect(WHOLE_LINE))
    # With a score in it and one known word it is a row, of a system called "ref", say.
    return None if best and best.known == 1 and any(map(is_score, filter(None, best.names))) else best


def _under_header(lines: Sequence[str], header: Header, name: str) -> Table:
    names, rows = header.names, []
    # Some of WMT's MQM files leave the comments out of the header.
    most = len(names) + (plain(names[-1]) == "severity")
    for line, cells in rows_below(header, lines, name):
        is_short = header.dialect.delimiter == SPACES and len(cells) < len(names)
        if is_short or any(map(str.strip, cells[most:])):
            raise InputError(f"{name}, line {line}: {len(cells)} cells, but the header has {len(names)}.")
        rows.append(JudgementRow(line, dict(reversed(list(zip(names, cells, strict=False))))))
    return Table(name, list(dict.fromkeys(filter(None, names))), rows)


def _bare_scores(lines: Sequence[str], name: str, files: Sequence[str]) -> Table:
    """A headerless table: a score on each line, alone or after a system or an id; or one per file."""
    cells = [split_scores(line, several=len(files) > 1) for line in lines]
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
        return Table(name, ["score"], [JudgementRow(line, {"score": row[0]}) for line, row in numbered])
    if width == len(files) and all(is_score(row[0]) for row in cells):
        rows = [
            JudgementRow(line, {"system": file, "score": score})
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
    rows = [JudgementRow(line, dict(zip(names, row, strict=True))) for line, row in numbered if any(row)]
    return Table(name, names, rows)
