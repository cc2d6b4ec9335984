"""Reads the questions of `qa` from JSON, JSON Lines or a table."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from hypref.text.questions import Question, encode_questions, question_from
from hypref_server.errors import InputError
from hypref_server.files.cells import Dialect
from hypref_server.files.table import (
    Header,
    RowError,
    declared_delimiter,
    find_header,
    json_rows,
    read_rows,
    rows_below,
)

_Key = int | str  # a segment's number from 1, or its id
_Entry = tuple[_Key, Question]

_TABLE_FORM = "A row is a line number or id, a question and its accepted answers, with tabs between."
_JSON_FORM = 'A question is written {"line": 1, "question": "Who won?", "answers": ["Ana"]}.'
_JSON_START = re.compile(r"""\s*(?:\{\s*["'}]|\[\s*[{\]])""")
_NUMBER = re.compile(r"(\d{1,18})(?:\.0)?", re.ASCII)  # pandas writes 17.0 in a column that has a gap
_KEY_HEADINGS = ("line", "id", "segment", "seg id", "segment id", "key")


def read_questions(lines: Sequence[str], name: str) -> Mapping[int | str, str]:
    """The questions for each segment's number or id, as the text to attach."""
    bare = (line.lstrip("\ufeff").rstrip("\r\n") for line in lines)
    kept = ["" if line.startswith("# ") else line for line in bare]
    is_json = _JSON_START.match(text := "\n".join(kept))
    questions: dict[_Key, dict[str, Question]] = {}
    try:
        for key, new in _entries(json_rows(text), _from_object) if is_json else _table_entries(kept, name):
            own = questions.setdefault(key, {})
            # A question that is repeated, as in a table with one answer to a row, counts once.
            answers = (*own.get(new.question, new).answers, *new.answers)
            own[new.question] = Question(new.question, tuple(dict.fromkeys(answers)))
    except RowError as error:
        line, cause = error.args
        raise InputError(f"{name}, line {line}: {cause}. {_JSON_FORM if is_json else _TABLE_FORM}") from None
    return {key: encode_questions(own.values()) for key, own in questions.items()}


def _entries(items: Iterator[tuple[int, Any]], read: Callable[[Any], _Entry]) -> Iterator[_Entry]:
    for line, item in items:
        try:
            yield read(item)
        except ValueError as error:
            raise RowError(line, error) from None


def _segment_number(text: str) -> int:
    if not (found := _NUMBER.fullmatch(text)) or not int(found[1]):
        raise ValueError(f"a line is a whole number from 1, not {text}")
    return int(found[1])


def _from_object(item: Any) -> _Entry:
    question, given = question_from(item), item.get("id")
    if item.get("line") is not None:  # an `id` beside it may well be the question's own
        return _segment_number(str(item["line"]).strip()), question
    if isinstance(given, bool) or not isinstance(given, str | int | float) or not str(given).strip():
        raise ValueError('neither "line" nor "id" says which segment the question is for')
    return given.strip() if isinstance(given, str) else str(given).removesuffix(".0"), question


class _QuestionColumns(NamedTuple):
    """The columns of a table of questions. Those that are not named here hold answers."""

    key: int = 0
    question: int = 1
    ignored: frozenset[int] = frozenset()  # headed otherwise, such as notes
    by_line: bool = False  # else a key may be an id

    def read(self, cells: list[str]) -> _Entry:
        if len(cells) == 1:
            raise ValueError("there is no tab")
        named = dict(enumerate(cells))
        if not (key := named.pop(self.key, "")):
            raise ValueError("the line number or id is missing")
        asked = named.pop(self.question, "")
        answers = [cell for column, cell in named.items() if column not in self.ignored]
        question = question_from({"question": asked, "answers": answers})
        if self.by_line:
            return _segment_number(key), question
        return int(found[1]) if (found := _NUMBER.fullmatch(key)) else key, question


def _table_entries(lines: Sequence[str], name: str) -> Iterator[_Entry]:
    """A table's questions. Commas and semicolons divide cells only under a header: questions have them."""
    lines = ["\t".join(map(str.strip, line.split("\t"))) for line in lines]
    delimiter = declared_delimiter(lines) or "\t"
    # Between tabs, a question may well begin with a quotation.
    usual = Dialect(delimiter, always_quotes=True, loose=delimiter != "\t")
    if header := find_header(lines, _is_header, delimiter, usual.loose):
        rows = rows_below(header._replace(dialect=usual), lines, name)
    elif header := find_header(lines, _is_header, ";,", loose=True):
        rows = rows_below(header, lines, name)
    else:
        rows = read_rows(lines, usual, name)
    stripped = ((line, list(map(str.strip, cells))) for line, cells in rows if any(map(str.strip, cells)))
    return _entries(stripped, (_columns(header) if header else _QuestionColumns()).read)


def _headings(header: Header) -> tuple[list[str], list[int], list[int]]:
    """A header's names in plain words, and which columns hold questions and which answers."""
    headings = [re.sub(r"[\W_]+", " ", name.lower()).strip() for name in header.names]
    questions = [column for column, heading in enumerate(headings) if heading in ("question", "questions")]
    return headings, questions, [n for n, heading in enumerate(headings) if re.search(r"\banswer", heading)]


def _is_header(header: Header) -> bool:
    return all(_headings(header))


def _columns(header: Header) -> _QuestionColumns:
    headings, (question, *_), answers = _headings(header)
    others = [column for column in range(len(headings)) if column != question and column not in answers]
    if not others:
        raise RowError(header.line + 1, "no column holds the line number or id")
    headed = [column for column in others if headings[column]]
    key = next((n for each in _KEY_HEADINGS for n in others if headings[n] == each), (headed or others)[0])
    ignored = frozenset(column for column in others if column in headed or column < question)
    return _QuestionColumns(key, question, ignored, by_line=headings[key] == "line")
