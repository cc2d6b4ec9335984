"""What the values of a JSON key or a column, in a file's first records, say about what it holds."""

import re
from collections.abc import Mapping, Sequence

from hypref.text.words import is_unspaced

# For each name, its value in each of the first records; "" where a record has none.
Sample = Mapping[str, Sequence[str]]

SAMPLE_RECORDS = 50
_TWO_WORDS = re.compile(r"\S\s+[^\s\d]")
_LETTER = re.compile(r"(?!(?<=\d)e[-+]\d)[^\W\d_]")  # but for an exponent's
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*(?:e[-+]?\d+)?")
_ALIKE = 55  # unrelated sentences reach about 40, and two translations of one about 70
_COMPARED = 300  # characters of each text
_LONGEST_LABEL = 3  # words
_SENTENCE_ENDS = (".", "!", "?", "。")
_LONGEST_WORD = 8  # characters, on average


def is_prose(values: Sequence[str]) -> bool:
    return any(map(_has_several_words, values)) and not is_numeric(values)


def _has_several_words(value: str) -> bool:
    return bool(_TWO_WORDS.search(value)) or (not value.isascii() and sum(map(is_unspaced, value)) > 1)


def is_numeric(values: Sequence[str]) -> bool:
    """Whether there are values, and none has a letter."""
    return any(values) and not any(map(_LETTER.search, values))


def are_log_likelihoods(values: Sequence[str]) -> bool:
    return bool(values) and all(value[:1] == "-" and _FRACTION.fullmatch(value) for value in values)


def are_short_answers(values: Sequence[str], others: Sequence[str]) -> bool:
    """Whether a key holds what another does, where that is single words or numbers, as in a quiz."""
    filled = list(filter(None, values))
    shared = sum(value == other != "" for value, other in zip(values, others, strict=False))
    are_free_words = 2 * sum(map(str.isalpha, filled)) > len(filled) and not is_label(values)
    return not is_prose(others) and (4 * shared > len(others) or are_free_words)


def is_label(values: Sequence[str]) -> bool:
    """Whether a few short values recur, as the names of models and domains do."""
    filled = list(filter(None, values))
    return 2 * len(set(filled)) <= len(filled) and not has_sentence(filled)


def has_sentence(values: Sequence[str]) -> bool:
    """Whether any value is more than a name or a term."""
    return any(len(value.split()) > _LONGEST_LABEL or value.endswith(_SENTENCE_ENDS) for value in values)


def is_system_name(values: Sequence[str]) -> bool:
    """Whether a `system` key names systems, rather than holds a chat model's prompt or a system's output."""
    long = [value.strip() for value in values if len(value.split()) > _LONGEST_LABEL]
    if any(re.search(r"(?i)\byou\b|[.!?:]$", value) or len(value.split()) > 8 for value in long):
        return False
    return not (long and len(set(values)) == len(values) > 2) and all(len(value) < 100 for value in values)


def could_identify(values: Sequence[str]) -> bool:
    """Whether every record has a value, most have one of their own, and they are no measurements."""
    return all(values) and 2 * len(set(values)) > len(values) and not any(map(_FRACTION.fullmatch, values))


def resemble(values: Sequence[str], others: Sequence[str]) -> bool:
    """Whether two keys hold, record by record, versions of one text."""
    from rapidfuzz.fuzz import ratio

    likeness = [
        ratio(one[:_COMPARED].casefold(), other[:_COMPARED].casefold())
        for one, other in zip(values, others, strict=False)
        if one.strip() and other.strip()
    ]
    return bool(likeness) and not is_numeric(values) and sum(likeness) >= _ALIKE * len(likeness)


def are_words(lists: Sequence[Sequence[str]]) -> bool:
    """Whether lists hold the tokens of one text each, rather than several texts."""
    items = [item for each in lists for item in each]
    several = sum(len(set(each)) for each in lists) >= 2.5 * sum(map(bool, lists)) > 0
    short = sum(map(len, items)) < _LONGEST_WORD * len(items)
    return several and short and not any(len(item.split()) > 1 for item in items)


def are_alternatives(lists: Sequence[Sequence[str]], by_name: bool) -> bool:
    """Whether lists of outputs are n-best lists, rather than the sentences or fields of one output.

    `by_name` says that their key is named as an output's, which is enough for lists of one length.
    """
    longer = [each for each in lists if len(each) > 1]
    if not longer or (by_name and len({len(each) for each in lists if each}) == 1):
        return True
    return resemble([each[0] for each in longer], [each[1] for each in longer])
