"""Kaldi's `text`: an utterance's id, white space, and its words, if it has any."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import compress, islice

from hypref.text.words import is_word_character
from hypref_server.formats.base import HYPOTHESIS, ID, Field, Format, Record, filled, parse_transcript
from hypref_server.formats.codec import FIXED, PLAIN, Absent
from hypref_server.formats.utterance_ids import (
    are_distinct,
    are_ids,
    are_numbered_alike,
    are_reordered,
    are_shared,
    bare_id,
    first_words,
)

_ID = re.compile(r"\s*(\S+)(\s?)")
_CODE = re.compile(r"[A-Za-z]+[_-]?\d[\w-]*")
_BEFORE_TAB = re.compile(r"\S+\t[^\t]*$")
_AFTER_BARE_ID = Absent(PLAIN, before=" ")


def _record(line: str, offset: int) -> Record | None:
    found = _ID.match(line)
    if not found:
        return None
    codec = PLAIN if found[2] else _AFTER_BARE_ID
    return {
        ID: Field(offset + found.start(1), offset + found.end(1), bare_id(found[1]), FIXED),
        HYPOTHESIS: Field(offset + found.end(), offset + len(line), line[found.end() :], codec),
    }


def _all_words_are_codes(head: Sequence[str]) -> bool:
    """Whether the lines' second words look like ids too, so that the first ones say nothing."""
    pairs = [words for line in filled(head) if len(words := line.split(None, 2)) > 1]
    return 2 * sum(_CODE.fullmatch(words[1]) is not None for words in pairs) > len(pairs)


def recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    words, others = first_words(head), list(map(first_words, partner_heads))
    before_tabs = len(words) > 1 and all(map(_BEFORE_TAB.match, filled(head))) and are_distinct(words)
    if before_tabs and (all(map(str.isdecimal, words)) or any(set(words) & set(other) for other in others)):
        return True
    # Numbered prose may be verses or a list, but a recogniser's unpunctuated words have only their ids.
    numbered = compress(partner_heads, (are_numbered_alike(words, other) for other in others))
    have_ids = _begin_with_ids(name, words, others) or any(
        _is_unpunctuated(head) or _is_unpunctuated(other) for other in numbered
    )
    return have_ids and (_is_kaldis(name) or not _all_words_are_codes(head))


def _is_unpunctuated(head: Sequence[str]) -> bool:
    signs = (re.findall(r"[^\w\s'<>\[\]\u200c\u200d-]", _ID.sub("", line, 1)) for line in head)
    punctuated = (each for each in signs if not all(map(is_word_character, each)))  # but for vowel signs
    return 10 * len(list(islice(punctuated, len(head) // 10 + 1))) < len(head)


def _is_kaldis(name: str) -> bool:
    return name in ("text", "test_filt.txt") or name.endswith(".text")


def _begin_with_ids(name: str, words: list[str], others: list[list[str]]) -> bool:
    if are_ids(words) or any(are_reordered(words, other) or are_shared(words, other) for other in others):
        return True
    if _is_kaldis(name) and words:
        return len(set(words)) == len(words) and all(re.search(r"\d$|_", word) for word in words)
    # A draft of a line or two says little, but its partner may know these ids.
    return any(are_ids(other) and 2 * len(set(words) & set(other)) > len(words) for other in others)


def _could_be(head: Sequence[str]) -> bool:
    """Whether the first words could be ids. Any word can be one, but plain text repeats them."""
    words = first_words(head)
    return len(set(words)) > 0.9 * len(words)


KALDI = Format(partial(parse_transcript, _record), recognises, could_be=_could_be)
