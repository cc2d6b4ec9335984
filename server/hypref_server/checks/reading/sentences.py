"""Punctuation in each script: how sentences end, and what stands around words."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import Literal, NamedTuple

from hypref.text.words import script_of

Mark = Literal["full stop", "question mark", "exclamation mark", "colon", "ellipsis", ""]

_STOPS, _QUESTIONS, _EXCLAMATIONS = "。．｡।॥۔።։။។៕།", "?？؟፧\u037e", "!！"
_MARKS: dict[str, Mark] = {
    **dict.fromkeys(".․" + _STOPS, "full stop"),
    **dict.fromkeys(_QUESTIONS, "question mark"),
    **dict.fromkeys(_EXCLAMATIONS, "exclamation mark"),
    **dict.fromkeys(":：፦៖׃ः", "colon"),
    **dict.fromkeys("…⋯", "ellipsis"),
}
# What a keyboard's nearest sign stands for.
_TYPED_MARKS: dict[tuple[str, str], Mark] = {
    ("Greek", ";"): "question mark",
    ("Armenian", ":"): "full stop",
    ("Armenian", "՝"): "colon",
    ("Armenian", "`"): "colon",
    **{(script, "|"): "full stop" for script in ("Devanagari", "Bengali", "Gurmukhi", "Oriya")},
}
WITHOUT_FINAL_MARKS = frozenset({"Thai", "Lao", "Tibetan"})  # scripts

PUNCTUATION = ".,;:!?…\"'()“”‘’„«»؟،।_&"
_CLOSERS = "\"'”“’‘»«›)）」』】]}*_"
# What may follow the last mark: quotes, closing tags, direction marks, and an access key such as (_O).
_AFTER_MARK = re.compile(
    rf"(?:[(（][_&~]\w[)）]|</[\w:-]{{1,30}}>|<br ?/?>|\\n"
    rf"|[\s\u200b-\u200f\u202a-\u202e{re.escape(_CLOSERS)}])*$"
)
_TAIL = 60  # characters
_NOT_LATIN = re.compile("[\u0370-\u1dff\u3040-\ud7ff]")
BREAK_SIGNS = f".!?…؟{_STOPS}？！፧;:\n"
_BREAK = re.compile(
    rf"(?=[{BREAK_SIGNS}])"  # with which the search skips all else
    rf"(?:[.!?…؟]++(?:</\w+>|[{re.escape(_CLOSERS)}])*+(?:\s|<br ?/?>)|[{_STOPS}？！፧]++"
    r"|(?<=[\u3040-\u9fff])[!?]|(?<=[\u0370-\u03ff]);|(?<=[\u0531-\u0587]):|\n)\s*+(?=[^\w\n]{0,4}\w)"
)
_SHORT_FORM = re.compile(r"(?:(?<!\w)(?:\w|\d\d|[A-Z][a-z]{1,2}|etc|vs|approx|incl|resp)|\.\w{1,2}|\.)$")


class Ending(NamedTuple):
    """A text's final mark and its stretch. Without one, the stretch is the place where it would stand."""

    mark: Mark
    start: int
    end: int


@lru_cache(maxsize=4)  # several checks ask in turn about a segment's two texts
def bare_chunks(text: str) -> list[str]:
    """What stands between a text's spaces, in lower case and without punctuation around it.

    It is far quicker than cutting words, so checks ask it first whether they have anything to do.
    """
    return list(map(str.strip, text.lower().split(), repeat(PUNCTUATION)))


def triples(words: Sequence[str]) -> set[tuple[str, ...]]:
    """Each three words in a row."""
    return set(zip(words, words[1:], words[2:], strict=False))


def script_beyond_latin(text: str) -> str:
    """The script of a text's first letter that is not Latin, since Latin names turn up in all of them."""
    if text.isascii():
        return ""
    return next(filter(None, (script_of(found[0]) for found in _NOT_LATIN.finditer(text))), "")


def ending_of(text: str) -> Ending:
    """The mark that a text ends with, inside any closing quotes and tags."""
    end = len(text)
    if text[-1:].isalnum():
        return Ending("", end, end)
    if text[-1:] not in _MARKS and (after := _AFTER_MARK.search(text, max(0, end - _TAIL))):
        end = after.start()
    sign = text[end - 1 : end]
    if text.endswith("/..", 0, end):  # a path
        return Ending("", end, end)
    if text.endswith(("..", "。。", "・・"), 0, end):
        return Ending("ellipsis", len(text[:end].rstrip(sign)), end)
    mark = _TYPED_MARKS.get((script_beyond_latin(text), sign)) if sign in ";:՝`|" else None
    if mark := mark or _MARKS.get(sign):
        return Ending(mark, end - 1, end)
    end = len(text.rstrip())
    return Ending("", end, end)


def end_alike(text: str, other: str) -> bool:
    """A quick test that two texts have the same `ending_of`. It knows only the commonest cases."""
    if text[-1:].isalnum():
        return other[-1:].isalnum()
    mark = _MARKS.get(text[-1:])
    is_plain = text[-2:-1].isalnum() and other[-2:-1].isalnum() and ":" not in (text[-1], other[-1])
    return is_plain and mark is not None and mark == _MARKS.get(other[-1])


def is_list(text: str) -> bool:
    """Whether a text is many short lines or questions: ways to say a command, which vary by language."""
    items = re.split(r"\n|(?<=\?) ", text.strip())
    return len(items) > 4 and all(0 < len(item) < 40 and item[0] not in " -*•" for item in items)


def possible_breaks(text: str) -> list[re.Match[str]]:
    """Each place within a text where a sentence may end and another begin."""
    return list(_BREAK.finditer(text))


def is_sure(found: re.Match[str]) -> bool:
    """Whether one of `possible_breaks` is no abbreviation, ordinal, pause or wrapped line."""
    text, (start, end) = found.string, found.span()
    if found[0][0] in "\n…" or found[0].startswith("..") or text[end].islower() or text[end].isdigit():
        return False
    return found[0][0] != "." or not _SHORT_FORM.search(text, max(0, start - 8), start)
