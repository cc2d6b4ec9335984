"""NIST's timed transcripts: STM has a line for each segment, and CTM one for each word."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from hypref_server.errors import ParseError
from hypref_server.formats.base import (
    HYPOTHESIS,
    SPEAKER,
    Field,
    Format,
    Parsed,
    Record,
    timed_records,
    with_offsets,
)
from hypref_server.formats.codec import FIXED, Absent, Codec, Reparsed
from hypref_server.formats.facts import Timing
from hypref_server.formats.segments import ReadOptions, Role, Traits

_SECONDS = r"-?(?:\d{1,9}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d\d?)?"
_RECORDING = r"\s*(?P<file>\S+)\s+(?P<channel>\S+)\s+"
_LABELS = r"<\S*>(?!\S)"
_SEGMENT = re.compile(
    rf"{_RECORDING}(?P<speaker>\S+)\s+(?P<start>{_SECONDS})\s+(?P<end>{_SECONDS})(?!\S)(?:\s+{_LABELS})?\s*"
)
_WORD = re.compile(
    rf"{_RECORDING}(?:(?P<start>{_SECONDS})\s+(?P<duration>{_SECONDS})|\*\s+\*)\s+(?P<word>\S+)"
    rf"(?:\s+(?:{_SECONDS}|(?i:na|nan|<na>))(?:\s.*)?)?\s*$"  # its confidence, kind and speaker
)
_EXCLUDED = re.compile(r"(?i)ignore_time_segment_in_scoring")
_ALTERNATIVES = {"<ALT_BEGIN>": "{", "<ALT>": "/", "<ALT_END>": "}"}
_TAGS = r"\\;|(?<=\S);\S*"  # `word;tag`, and a semicolon that starts none
_SAMPLE = 60  # lines


class _SegmentWords(Codec):
    marks = re.compile(_TAGS)

    def meaning(self, mark: str) -> str:
        return ";" if mark == "\\;" else ""

    def escape(self, text: str) -> str:
        return text.replace(";", "\\;")

    def fits(self, raw: str) -> bool:
        return not ("\n" in raw or re.match(rf"\s|{_LABELS}", raw) or _EXCLUDED.search(raw))


class _Word(_SegmentWords):
    """The codec of a CTM's word. A line cannot do without one, so `@` stands for none."""

    marks = re.compile(rf"{_TAGS}|\A@\Z")

    def fits(self, raw: str) -> bool:
        return raw.split() == [raw] and raw.upper() not in _ALTERNATIVES

    def may_drop(self, mark: str) -> bool:
        return True

    def enclose(self, raw: str) -> str | None:
        return None if raw else "@"


class _Alternation(Codec):
    marks = re.compile(r"\S+")

    def meaning(self, mark: str) -> str:
        return _ALTERNATIVES.get(mark.upper(), "")


_WORDS, _ONE_WORD, _MARK = _SegmentWords(), _Word(), Reparsed(_Alternation())
_NO_WORDS = Absent(_WORDS, before=" ")


def _lines(text: str) -> Iterator[tuple[str, int]]:
    lines = with_offsets(text.split("\n"))
    return ((line, offset) for line, offset in lines if line.strip() and not line.lstrip().startswith(";;"))


def _segments(text: str, excluded: list[Timing]) -> Iterator[tuple[Record, Timing]]:
    for line, offset in _lines(text):
        if not (found := _SEGMENT.match(line)):
            raise ParseError(
                offset, "An STM line has a recording, channel, speaker, start and end in seconds, and words."
            )
        timing = Timing(float(found["start"]), float(found["end"]), f"{found['file']} {found['channel']}")
        raw = line[found.end() :]
        if _EXCLUDED.search(raw):
            excluded.append(timing)
            continue
        speaker = Field(
            offset + found.start("speaker"), offset + found.end("speaker"), found["speaker"], FIXED
        )
        codec = _WORDS if found[0][-1].isspace() else _NO_WORDS
        words = Field(offset + found.end(), offset + len(line), _WORDS.decode(raw), codec)
        yield {SPEAKER: speaker, HYPOTHESIS: words}, timing


def _parse_stm(text: str, role: Role, options: ReadOptions) -> Parsed:
    excluded: list[Timing] = []
    return timed_records(_segments(text, excluded))._replace(profile="transcript", excluded=excluded)


def _word(line: str, offset: int) -> tuple[Field, Timing | None]:
    """A line's word with its time, or its mark of alternatives, which has none."""
    found = _WORD.match(line)
    codec = _MARK if found and found["word"].upper() in _ALTERNATIVES else _ONE_WORD
    if not found or not (found["start"] or codec is _MARK):
        raise ParseError(
            offset, "A CTM line has a recording, channel, start and duration in seconds, and one word."
        )
    field = Field(
        offset + found.start("word"), offset + found.end("word"), codec.decode(found["word"]), codec
    )
    if codec is _MARK:
        return field, None
    start = float(found["start"])
    return field, Timing(start, start + float(found["duration"]), f"{found['file']} {found['channel']}")


def _words(text: str, role: Role) -> Iterator[tuple[Record, Timing]]:
    """The words. Those of a group of alternatives stay together, since all get the time of its latest."""
    group: list[Field] = []
    timings: list[Timing] = []
    depth = 0
    for line, offset in _lines(text):
        field, timing = _word(line, offset)
        group.append(field)
        if timing:
            timings.append(timing)
        elif role == "reference":  # whose words are its segments
            raise ParseError(field.start, "A reference with alternatives must be STM or trn.")
        elif field.text != "{" and not depth:
            raise ParseError(field.start, "This has no <ALT_BEGIN> before it.")
        else:
            depth += (field.text == "{") - (field.text == "}")
        if not depth:
            latest = max(timings, key=lambda timing: timing.middle, default=None)
            yield from (({HYPOTHESIS: each}, latest) for each in group if latest)
            group, timings = [], []
    if group:
        raise ParseError(group[0].start, "This has no <ALT_END> after it.")


def _parse_ctm(text: str, role: Role, options: ReadOptions) -> Parsed:
    return timed_records(_words(text, role))._replace(profile="transcript")


def _recognises(
    pattern: re.Pattern[str], name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]
) -> bool:
    """Whether nearly all lines have the pattern. With whole seconds, it takes the usual channel to tell."""
    lines = [line for line, _ in _lines("\n".join(head))][:_SAMPLE]
    found = list(filter(None, map(pattern.match, lines)))
    is_telling = any(
        "." in each["start"]
        or (each["channel"] in "12ABab" and re.search(r"[^\W\d]", each[0][each.end(2) :]))
        for each in found
        if each["start"]
    )
    has_header = bool(found) and found[0].string != lines[0]
    return is_telling and not has_header and len(found) >= 0.9 * len(lines) and not name.endswith(".tsv")


_TRAITS = Traits(timed=True, alternatives=True, sclite_defaults=True)
STM = Format(_parse_stm, partial(_recognises, _SEGMENT), traits=_TRAITS)
CTM = Format(_parse_ctm, partial(_recognises, _WORD), traits=_TRAITS._replace(timed_words=True))
