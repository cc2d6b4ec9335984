"""Utterances' ids: telling them from numbers, dates and words of the text, and the speaker that one names."""

import re
from collections.abc import Sequence
from itertools import filterfalse, islice

_SHARE = 0.9  # leaves room for a line that is half typed or cut off
_LONGEST = 300
_WORD = re.compile(r"(?:\.{0,2}/)?\w(?:[\w.+/\\:@#=-]*\w)?")
_DATE = re.compile(r"(?:\d{4}-\d\d?-\d\d?|\d\d?-(?:\d\d?|[A-Za-z]{3})-\d{2,4})(?:T[\d:.+Z-]*)?")
_AMOUNT = re.compile(r"[\d.,:/]+(?:-?[^\W\d_])*")  # 21st, 10km, 5-year-old
_LABEL = re.compile(
    r"(?i)(?:step|chapter|question|section|item|rule|day|part|fig|no|page|art|line|word)\W?[\d.]+"
)
_SURE = re.compile(r"(?i)^(?:utt|spk)|[^\W_]_[^\W_]|\d-\d+-\d|\.(?:wav|flac|mp3)$|^\d[0-9a-z]{2}[a-z]\d{4}$")
_LIKELY = re.compile(r"^[a-z]+[-.]?\d+$|[A-Za-z][-.]?\d{3}|\d{3}-\d{3}-|\w-\w+-\d|^[0-9a-f-]{16,}$")
_MANY = 10  # so many lines seldom all begin with the name of a product


def first_words(lines: Sequence[str]) -> list[str]:
    """The word that begins each line that has any, as an id."""
    return [bare_id(words[0]) for line in lines if (words := line.split(None, 1))]


def bare_id(word: str) -> str:
    """An id without the colon that logs print: `utt1: words`."""
    return word.removesuffix(":") or word


def _could_be_id(word: str) -> bool:
    if len(word) > _LONGEST or not _WORD.fullmatch(word) or not re.search(r"[\d_]", word):
        return False
    return not (_DATE.fullmatch(word) or _LABEL.fullmatch(word))


def _is_possible(word: str) -> bool:
    return not _AMOUNT.fullmatch(word) and _could_be_id(word)


def _mostly_distinct(words: Sequence[str]) -> bool:
    return 2 * len(set(words)) > len(words)


def _are_padded_numbers(words: Sequence[str]) -> bool:
    """Whether words are numbers such as 000017. Years, times and postcodes are shorter."""
    alike = len({len(word) for word in words}) == 1 and all(map(str.isdecimal, words))
    padded = 2 * sum(word.startswith("0") for word in words) > len(words)
    return alike and len(words[0]) > 5 and padded and _mostly_distinct(words)


def are_ids(words: Sequence[str]) -> bool:
    if _are_padded_numbers(words):
        return True
    enough = min(_SHARE * len(words), max(3, len(words) - 1))
    spare = int(len(words) - enough)
    misfits = list(islice(filterfalse(_is_possible, words), spare + 1))  # prose is known after a few lines
    if len(words) - len(misfits) < enough or not _mostly_distinct(words):
        return False
    possible = list(filter(_is_possible, words))
    if sum(bool(_SURE.search(word)) for word in possible) >= enough:
        return True
    one_series = len(set(possible)) > 1 and len({word.rstrip("0123456789") for word in possible}) == 1
    likely = sum(bool(_SURE.search(word) or _LIKELY.search(word)) for word in possible)
    return likely >= enough and (one_series or len(words) >= _MANY)


def are_shared(words: Sequence[str], others: Sequence[str]) -> bool:
    """Whether two files have, line for line or not, the same distinct words of a kind that ids can be."""
    if min(len(words), len(others)) < 3 or not mostly_shared(words, others):
        return False
    return all(map(_is_possible, set(words) & set(others)))


def are_numbered_alike(words: Sequence[str], others: Sequence[str], fewest: int = _MANY) -> bool:
    """Whether two files' first words are the same distinct numbers, which may be ids or text."""
    shared = set(words) & set(others)
    return len(shared) >= fewest and mostly_shared(words, others) and all(map(str.isdecimal, shared))


def mostly_shared(words: Sequence[str], others: Sequence[str]) -> bool:
    """Whether the distinct words that two files have in common stand for most lines of the shorter."""
    shared = (set(words) & set(others)) - {""}
    return len(shared) > 1 and 2 * len(shared) > min(len(words), len(others))


def are_distinct(words: Sequence[str]) -> bool:
    """Whether nearly every line has a word of its own. A line without one has ""."""
    return len(set(words) - {""}) >= _SHARE * len(words) > 0


def are_reordered(words: Sequence[str], others: Sequence[str]) -> bool:
    """Whether another file has these words in another order, which makes even bare numbers ids."""
    own, theirs = set(words), set(others)
    shared = own & theirs
    if len(shared) < max(2, len(words) / 2) or len(own) < len(words) or len(theirs) < len(others):
        return False
    in_order = [word for word in words if word in shared] == [word for word in others if word in shared]
    return not in_order and all(map(_could_be_id, own | theirs))


# The Wall Street Journal corpus: three characters for the speaker, then the kind of speech and four digits.
_WALL_STREET_JOURNAL = re.compile(r"(\d[0-9a-z]{2})[a-z][0-9a-z]{4}", re.IGNORECASE)
_LEADING_PART = re.compile(r"([^-_]+)[-_].")
_NO_SPEAKERS = frozenset({"utt", "utterance", "seg", "segment", "sample", "line", "id", "audio", "common"})
_COUNTED_SPEAKER = re.compile(r"((?:spk|spkr|speaker)[-_]\d+)[-_].", re.IGNORECASE)
# Kaldi's recipes for telephone calls (`sw02001-A_000098-001156`), and for the AMI meetings.
_CALLER = re.compile(r"(.+-[AB])_\d+-\d+$")
_IN_A_MEETING = re.compile(r"AMI_[^_]+_[^_]+_([^_]+)_\d")


def speaker_of(utterance: str) -> str | None:
    name = utterance.replace("\\", "/").rpartition("/")[2]  # the id may be the path of a recording
    if found := _WALL_STREET_JOURNAL.fullmatch(name):
        return found[1].lower()
    shapes = _CALLER, _IN_A_MEETING, _COUNTED_SPEAKER, _LEADING_PART
    found = next(filter(None, (shape.match(name) for shape in shapes)), None)
    return found[1] if found and found[1].lower() not in _NO_SPEAKERS else None
