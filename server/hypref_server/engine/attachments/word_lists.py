"""Reads the words of `b-wer`: one list, a list for each utterance after its id, or one for each line."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

from hypref.text.excerpts import quote
from hypref_server.errors import InputError
from hypref_server.formats.segments import Segments
from hypref_server.formats.utterance_ids import are_ids
from hypref_server.project.pairing.content import written_length

_ROW = re.compile(r"""["']?([^\s,;"']*)["']?[\s,;]*(.*)""")
_JSON_LIST = re.compile(r"""\[\s*(?:"(?:[^"\\]|\\.)*+"[\s,]*+)*+\]""")
_SEPARATORS = re.compile(r"[;，、]|(?<!\d),|,(?!\d)")

WordLists = Callable[[str | None, int], str]  # from a segment's id and place to its words, joined by spaces


def read_word_lists(lines: Sequence[str], name: str, segments: Segments) -> WordLists:
    """The words for each of a reference's segments."""
    ids = {id.casefold() for index in range(len(segments.texts)) if (id := segments.id(index))}
    rows = _json_rows("\n".join(lines)) or [
        (found[1], found[2]) for line in lines if (found := _ROW.match(line.strip())) and found[1]
    ]
    known = sum(id.casefold() in ids for id, _ in rows)
    if known and 2 * known >= min(len(rows), len(ids)) and any(words for _, words in rows):
        by_id: dict[str, str] = {}
        for id, words in rows:
            by_id[id.casefold()] = f"{by_id.get(id.casefold(), '')} {_words(words)}"
        return lambda id, _: by_id.get((id or "").casefold(), "")
    if are_ids([id for id, _ in rows[:100]]) and any(words for _, words in rows):
        raise InputError(f"{name} has lists for ids such as {quote(rows[0][0])}, which the reference lacks.")
    lists = list(map(_words, lines))
    # One list has a word on each line, so it takes an empty line or a longer one to show that there are many.
    if 1 < len(lists) == len(segments.texts) and any(len(words.split()) != 1 for words in lists):
        return lambda _, place: "".join(lists[place : place + 1])
    if not written_length(lines):
        raise InputError(f"{name} holds no words.")
    for_all = _words("\n".join(lines)) if lines[0].lstrip().startswith("[") else " ".join(lists)
    return lambda *_: for_all


def _json_rows(text: str) -> list[tuple[str, str]]:
    with suppress(ValueError, RecursionError):
        if text.lstrip().startswith("{"):
            return [(id, json.dumps(words)) for id, words in json.loads(text).items()]
    return []


def _words(written: str) -> str:
    """A list's words. LibriSpeech's biasing lists have the reference first, and then the words as JSON."""
    with suppress(ValueError):
        if found := _JSON_LIST.search(written):
            return " ".join(json.loads(found[0]))
    return _SEPARATORS.sub(" ", written)
