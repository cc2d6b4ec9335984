"""Reads the questions of `qa` from JSON Lines or TSV."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence

from hypref.text.questions import Question, encode_questions, question_from
from hypref_server.errors import InputError

_Key = int | str  # a segment's number from 1, or its id
_Entry = tuple[_Key, Question]

_TSV_FORM = "A row is a line number or id, a question and its accepted answers, with tabs between."
_JSON_FORM = 'Each line is an object such as {"line": 1, "question": "Who won?", "answers": ["Ana"]}.'
_NUMBER = re.compile(r"(\d{1,18})(?:\.0)?", re.ASCII)  # pandas writes 17.0 in a column that has a gap
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')
_KEY_HEADINGS = ("line", "id", "segment", "line or id", "seg id", "segment id", "key")


def read_questions(lines: Sequence[str], name: str) -> Mapping[int | str, str]:
    """For each segment's number or id, the text to attach."""
    stripped = (line.lstrip("\ufeff").rstrip("\r\n") for line in lines)
    filled = [(number, line) for number, line in enumerate(stripped, 1) if line.strip() and line[:2] != "# "]
    is_json = bool(filled) and re.match(r'\s*(?:\{\s*(?:["\'}]|$)|\[\s*(?:\{|$))', filled[0][1]) is not None
    read = _json_entries if is_json else _Table().entries
    questions: dict[_Key, dict[str, Question]] = {}
    for number, line in filled:
        try:
            for key, new in read(line):
                own = questions.setdefault(key, {})
                # A question that is repeated, as in a table with one answer to a row, counts once.
                answers = (*own.get(new.question, new).answers, *new.answers)
                own[new.question] = Question(new.question, tuple(dict.fromkeys(answers)))
        except ValueError as error:
            raise InputError(
                f"{name}, line {number}: {error}. {_JSON_FORM if is_json else _TSV_FORM}"
            ) from None
    return {key: encode_questions(own.values()) for key, own in questions.items()}


def _json_entries(line: str) -> Iterator[_Entry]:
    try:
        item = json.loads(line)
    except json.JSONDecodeError as error:
        raise ValueError(f"not JSON Lines ({error.msg}, at column {error.colno})") from None
    except RecursionError:
        raise ValueError("not JSON Lines (nested too deeply)") from None
    for each in item if isinstance(item, list) else [item]:
        question = question_from(each)
        yield _json_key(each), question


def _json_key(item: Mapping[str, object]) -> _Key:
    given = item.get("id")
    if item.get("line") is not None:  # an `id` beside it may well be the question's own
        return _segment_number(str(item["line"]).strip())
    if isinstance(given, bool) or not isinstance(given, str | int | float) or not str(given).strip():
        raise ValueError('neither "line" nor "id" says which segment the question is for')
    return given.strip() if isinstance(given, str) else str(given).removesuffix(".0")


def _segment_number(text: str) -> int:
    if not (found := _NUMBER.fullmatch(text)) or not int(found[1]):
        raise ValueError(f"a line is a whole number from 1, not {text}")
    return int(found[1])


class _Table:
    """Without a header the columns are the key, the question and the answers. A header may reorder them."""

    def __init__(self) -> None:
        self._key, self._question = 0, 1
        self._by_line = False
        self._ignored: set[int] = set()  # columns headed otherwise, such as notes

    def entries(self, line: str) -> Iterator[_Entry]:
        cells = [_unquoted(cell.strip()) for cell in line.split("\t")]
        if not any(cells) or self._take_header(cells):
            return
        if len(cells) == 1:
            raise ValueError("there is no tab")
        cells += [""] * (max(self._key, self._question) + 1 - len(cells))
        others = self._ignored | {self._key, self._question}
        answers = [cell for column, cell in enumerate(cells) if column not in others]
        if not (key := cells[self._key]):
            raise ValueError("the line number or id is missing")
        question = question_from({"question": cells[self._question], "answers": answers})
        if self._by_line:
            yield _segment_number(key), question
        else:
            yield int(found[1]) if (found := _NUMBER.fullmatch(key)) else key, question

    def _take_header(self, cells: Sequence[str]) -> bool:
        headings = [re.sub(r"[\W_]+", " ", cell.lower()).strip() for cell in cells]
        question = next(
            (n for n, heading in enumerate(headings) if heading in ("question", "questions")), None
        )
        answers = [column for column, heading in enumerate(headings) if re.search(r"\banswer", heading)]
        if question is None or not answers:
            return False
        others = [column for column in range(len(cells)) if column != question and column not in answers]
        if not others:
            raise ValueError("no column holds the line number or id")
        named = (n for heading in _KEY_HEADINGS for n in others if headings[n] == heading)
        self._key, self._question = next(named, others[0]), question
        self._by_line = headings[self._key] == "line"
        self._ignored = {column for column in others if headings[column] or column < question}
        return True


def _unquoted(cell: str) -> str:
    """As a spreadsheet saves a cell that has a quotation mark, or some save every cell."""
    return found[1].replace('""', '"').strip() if (found := _QUOTED.fullmatch(cell)) else cell
