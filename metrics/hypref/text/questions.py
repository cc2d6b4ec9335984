"""Questions with their accepted answers: how they are written down, and when two answers are the same."""

import json
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import NamedTuple

import regex

from hypref.text.excerpts import quote

_ARTICLE = regex.compile(r"(?<!\S)(?:an?|the)\s+(?=\S*[\p{L}\p{N}])")
_PREPOSITION = regex.compile(r"^(?:at|because of|by|due to|for|from|in|of|on|to|with)\s+", regex.I)
_THOUSANDS = regex.compile(r"(?<=\d),(?=\d{3}(?!\d))")
# Unlike SQuAD's comparison, this keeps what changes an amount: 3.5 is not 35, nor is -5 or $5 the same as 5.
_SIGNIFICANT = regex.compile(r"[\p{L}\p{M}\p{N}\p{S}%‰]|(?<=\d)\p{P}(?=\d)|(?<![\p{L}\p{N}])[-.](?=\d)")
_DASH = regex.compile(r"[\p{Pd}−]")


class Question(NamedTuple):
    question: str
    answers: tuple[str, ...]


def question_from(item: object) -> Question:
    """The question in a JSON object, or a ValueError that says what is wrong with it."""
    if not isinstance(item, Mapping):
        raise ValueError(f'a question is an object with "question" and "answers", not {item!r}')
    question, given = item.get("question"), item.get("answers", item.get("answer"))
    if not isinstance(question, str) or not question.strip():
        raise ValueError('the "question" is missing, blank or not a string')
    if isinstance(given, Mapping) and "text" in given:  # as in SQuAD
        given = given["text"]
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]
    answers = tuple(dict.fromkeys(filter(None, map(_answer_text, listed))))
    if not answers:
        raise ValueError(f"the question {question.strip()!r} has no accepted answer")
    return Question(" ".join(question.split()), answers)


def _answer_text(answer: object) -> str:
    answer = answer["text"] if isinstance(answer, Mapping) and "text" in answer else answer
    if answer is None:
        return ""
    if isinstance(answer, bool) or not isinstance(answer, str | Real):
        raise ValueError(f"an answer must be a string, as the text would word it, not {answer!r}")
    return " ".join(str(answer).split())


def encode_questions(questions: Iterable[Question]) -> str:
    """A segment's questions as the text that is attached to it; empty if it has none."""
    items = [question._asdict() for question in questions]
    return json.dumps(items, ensure_ascii=False) if items else ""


def decode_questions(text: str) -> list[Question]:
    return list(map(question_from, json.loads(text))) if text else []


def same_answer(one: str, other: str, english: bool) -> bool:
    """Whether two answers are the same. One may lack the other's preposition, but not have another."""
    keys = _key(one, english), _key(other, english)
    bare = [_key(_PREPOSITION.sub("", each), english) for each in (one, other)] if english else keys
    return keys[0] in (keys[1], bare[1]) or bare[0] == keys[1]


def _key(answer: str, english: bool) -> str:
    """A key that is equal for answers that differ only in case, spacing, punctuation and English articles."""
    # Turkish dotted and dotless i fold together, since capitals do not say which language they are in.
    folded = unicodedata.normalize("NFKC", answer).casefold().replace("i\u0307", "i").replace("ı", "i")
    if english:
        folded = _THOUSANDS.sub("", _ARTICLE.sub("", folded))
    return "".join(_SIGNIFICANT.findall(_DASH.sub("-", folded))) or folded.strip()


def mismatch(given: str, accepted: Sequence[str]) -> str:
    """A wrong answer and the right one, in words that follow "gives"."""
    return f"{quote(given) if given else 'no answer'}, not {quote(accepted[0])}"
