"""The word errors that are only a matter of writing: of case, punctuation or how a number is written."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, get_args

from hypref.alignment.edits import Edit
from hypref.text import whisper
from hypref.text.rules import Token
from hypref.text.transcript import TranscriptRules
from hypref.text.words import WORDS

Form = Literal["case", "punctuation", "numbers"]
FORMS: tuple[Form, ...] = get_args(Form)

_LONGEST = 8  # errors in a row that may be one thing written in two ways: "one hundred and twenty five"
_SPOKEN = TranscriptRules("none", lowercase=True)
_GROUPED_DIGITS = re.compile(r"\d[^\w\s]\d")

# The hypothesis's word and the reference's; one is empty unless it is a substitution.
_Error = tuple[str, str]


def errors_of_form(
    edits: Sequence[Edit], hypothesis: Sequence[Token], reference: Sequence[Token]
) -> Counter[Form]:
    """How many errors are of each form. One of both case and punctuation counts as the latter."""
    counts = Counter[Form]()
    for matches, run in groupby(edits, key=lambda edit: edit.kind == "match"):
        if not matches:
            counts.update(_forms([error for edit in run for error in _errors(edit, hypothesis, reference)]))
    return counts


def _errors(edit: Edit, hypothesis: Sequence[Token], reference: Sequence[Token]) -> Iterator[_Error]:
    for step in range(max(len(edit.hypothesis), len(edit.reference))):
        written = hypothesis[edit.hypothesis[step]].text if edit.hypothesis else ""
        yield written, reference[edit.reference[step]].text if edit.reference else ""


def _forms(errors: Sequence[_Error]) -> Iterator[Form]:
    """The form of each error in a run that has one. Short stretches go first, so as to take in no others."""
    written, wanted = ([error[side] for error in errors] for side in (0, 1))
    letters, wanted_letters = (list(map(_letters, side)) for side in (written, wanted))
    has_digits = any(word[:1].isdecimal() for word in (*letters, *wanted_letters))
    of_numbers = [has_digits and all(map(_is_of_number, error)) for error in errors]
    free = [True] * len(errors)
    for length in range(1, min(_LONGEST, len(errors)) + 1):
        for start in range(len(errors) - length + 1):
            part = slice(start, start + length)
            is_alike = "".join(letters[part]) == "".join(wanted_letters[part])
            if (is_alike or all(of_numbers[part])) and all(free[part]):
                one, other = (" ".join(filter(None, side[part])) for side in (written, wanted))
                if form := _of_signs(one, other) if is_alike else _of_spelling(one, other):
                    free[part] = [False] * length
                    yield from [form] * length


def _letters(word: str) -> str:
    return "".join(WORDS.split(word.casefold()))


def _is_of_number(word: str) -> bool:
    return all(part[0].isdecimal() or part in whisper.number_words() for part in WORDS.split(word.casefold()))


def _of_signs(written: str, wanted: str) -> Form | None:
    """The form of a difference between texts with the same letters. Between 1.5 and 15 it is none."""
    if written.casefold() == wanted.casefold():
        return "case"
    if _SPOKEN.tokens(written) != _SPOKEN.tokens(wanted):
        return None
    return "punctuation" if _GROUPED_DIGITS.findall(written) == _GROUPED_DIGITS.findall(wanted) else "numbers"


def _of_spelling(written: str, wanted: str) -> Form | None:
    """`numbers`, if one text spells out what the other has in digits."""
    both = written + wanted
    if not (written and wanted and any(map(str.isdecimal, both)) and any(map(str.isalpha, both))):
        return None
    one, other = (whisper.normalized(whisper.ENGLISH, text) for text in (written, wanted))
    return "numbers" if one == other else None
