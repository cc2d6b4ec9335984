"""The JSON that Whisper writes for a recording, and that of whisper.cpp, WhisperX and Transformers."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from hypref_server.errors import InputError, ParseError
from hypref_server.formats.base import HYPOTHESIS, SPEAKER, Format, Parsed, Record, timed_records
from hypref_server.formats.facts import Timing
from hypref_server.formats.json_values import (
    Value,
    by_key,
    check_depth,
    field_of,
    items,
    openers,
    past_space,
    sole_value,
    values_at,
)
from hypref_server.formats.key_names import is_hypothesis, is_reference
from hypref_server.formats.segments import ReadOptions, Role, Traits

_LISTS = ("segments", "chunks", "transcription")
# The paths to a segment's start and end, and how many of their units make a second.
_TIMES = (
    (("start",), ("end",), 1),
    (("timestamp", "0"), ("timestamp", "1"), 1),
    (("offsets", "from"), ("offsets", "to"), 1000),
)
_NUMBER = re.compile(r"-?\d{1,12}(?:\.\d*)?(?:[eE][-+]?\d\d?)?")
_FIRST_SEGMENT = re.compile(
    rf'"(?:{"|".join(_LISTS)})"\s*:\s*\[\s*(?:\]|\{{[^\]]{{0,20000}}?"(?:start|timestamps?|tokens)"\s*:)'
)
# The whole text comes first, and that of a long recording fills a file's first lines.
_LONG_TEXT = re.compile(r'\s*\{\s*(?:"task"[^{\[]*?"text"\s*:\s*"|"text"\s*:\s*"(?= |\\u|[^\0-~]))')


def _timing(text: str, values: Mapping[str, Value]) -> Timing | None:
    for first, last, units in _TIMES:
        found = ((values_at(text, values, path) or [Value(0, 0, None)])[0] for path in (first, last))
        start, end = (_NUMBER.fullmatch(text[each.start : each.end].strip('"')) for each in found)
        if start:  # the last chunk of a cut-off recording has no end
            return Timing(float(start[0]) / units, float((end or start)[0]) / units)
    return None


def _segments(text: str) -> Iterator[tuple[Record, Timing]]:
    whole = sole_value(text, "Not valid JSON: more follows the transcript.")
    values = by_key(text, whole.start) if text[whole.start] == "{" else {}
    listed = next((values[key] for key in _LISTS if key in values and text[values[key].start] == "["), None)
    if listed is None:
        raise ParseError(whole.start, 'Whisper\'s JSON is an object with a list of "segments".')
    for item in items(text, listed.start):
        own = by_key(text, item.start) if text[item.start] == "{" else {}
        timing = _timing(text, own)
        if "text" not in own or not timing:
            raise ParseError(item.start, 'A segment of Whisper\'s has a "start", an "end" and a "text".')
        keys = {HYPOTHESIS: "text", SPEAKER: "speaker"}
        yield {column: field_of(text, own[key]) for column, key in keys.items() if key in own}, timing


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    return timed_records(_segments(text) if text.strip() else ())._replace(profile="transcript")


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    text = "\n".join(head)
    if any(line.startswith("{") for line in head[1:] if head[0].rstrip().endswith("}")):  # records
        return False
    found: dict[str, str] = {}
    with suppress(InputError):
        check_depth(text)
        found = dict(openers(text, past_space(text)))
    if any(is_hypothesis(key) or is_reference(key) for key in found):
        return False
    if any(found.get(key) == "[" for key in _LISTS):
        return _FIRST_SEGMENT.search(text) is not None and '"text"' in text
    is_cut_off = list(found)[-1:] == ["text"] and not text.rstrip().endswith("}")
    return is_cut_off and _LONG_TEXT.match(text) is not None


WHISPER = Format(_parse, _recognises, traits=Traits(timed=True))
