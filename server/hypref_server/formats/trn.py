"""sclite's trn: words, then the utterance's id in round brackets. `{ a / b }` stays in the text."""

import re
from collections.abc import Sequence
from functools import partial

from hypref_server.errors import ParseError
from hypref_server.formats.base import HYPOTHESIS, ID, Field, Format, Record, filled, parse_transcript
from hypref_server.formats.codec import FIXED, Absent, Codec
from hypref_server.formats.segments import Traits
from hypref_server.formats.utterance_ids import are_distinct, are_ids, are_reordered, mostly_shared

_ID = re.compile(r"\(\s*([^\s()]+)(?:\s+-?[\d.]+)?\s*\)\s*")  # Sphinx adds a score
_SQUARE_ID = re.compile(r"\[([^\W\d][\w.-]*\d[\w.-]*)\]\s*")  # not [noise], nor a citation's [12]
_COMMENT = ";;"
_WORD_OR_YEAR = re.compile(r"[^\W\d_]+|(?:19|20)\d\d")
_MANY = 10  # lines, which tell without a partner


class _TrnWords(Codec):
    def fits(self, raw: str) -> bool:
        return "\n" not in raw and not raw.startswith((_COMMENT, "\ufeff"))


class _WordsAgainstId(_TrnWords):
    """The codec of words that have no space before the id's bracket."""

    def fits(self, raw: str) -> bool:
        return super().fits(raw) and not raw[-1:].isspace()

    def enclose(self, raw: str) -> str | None:
        return f"{raw} " if super().fits(raw) else None


_WORDS, _WORDS_AGAINST_ID = _TrnWords(), _WordsAgainstId()
_NO_WORDS = Absent(_WORDS, after=" ")


def _id(line: str) -> re.Match[str] | None:
    if not line.rstrip().endswith((")", "]")):
        return None
    return _ID.fullmatch(line, line.rfind("(")) or _SQUARE_ID.fullmatch(line, line.rfind("["))


def _record(line: str, offset: int) -> Record | None:
    if not line.strip() or line.startswith(_COMMENT):
        return None
    found = _id(line)
    if not found:
        raise ParseError(offset + len(line), "A trn line ends with its id in brackets, such as (spk1-utt1).")
    spaced = line[: found.start()][-1:].isspace()
    end = found.start() - spaced
    codec = _WORDS if spaced else _WORDS_AGAINST_ID if end else _NO_WORDS
    return {
        ID: Field(offset + found.start(1), offset + found.end(1), found[1], FIXED),
        HYPOTHESIS: Field(offset, offset + end, line[:end], codec),
    }


def _ids(head: Sequence[str]) -> list[str]:
    found = (_id(line) for line in filled(head) if not line.startswith(_COMMENT))
    return [each[1] if each else "" for each in found]


def recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    ids = _ids(head)
    if not any(ids):
        return False
    others = list(map(_ids, partner_heads))
    if are_ids(ids) or any(are_reordered(ids, other) for other in others):
        return True
    # Two lines may well end in (laughs) and (applause).
    telling = len(ids) > 2 or not any(map(_WORD_OR_YEAR.fullmatch, ids))
    if are_distinct(ids) and (len(ids) >= _MANY or (telling and any(map(are_distinct, others)))):
        return True
    # A line that has lost its id is an error in a trn file, and does not make the others' ids words.
    return telling and any(mostly_shared(ids, other) for other in others)


TRN = Format(
    partial(parse_transcript, _record), recognises, traits=Traits(ids_ignore_case=True, alternatives=True)
)
