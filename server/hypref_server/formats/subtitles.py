"""SRT and WebVTT. A segment is a cue's text as the viewer reads it: without markup, and on one line."""

import html
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from hypref_server.errors import ParseError
from hypref_server.formats.base import (
    HYPOTHESIS,
    SPEAKER,
    Field,
    Format,
    Parsed,
    Record,
    filled,
    timed_records,
    with_offsets,
)
from hypref_server.formats.codec import FIXED, Absent, Codec, Guarded, Reparsed
from hypref_server.formats.facts import Timing
from hypref_server.formats.segments import ReadOptions, Role, Traits

_TIME = r"(\d{1,4}(?::\d\d?){1,2})(?:[.,:](\d{1,6}))?"
_TIMES = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s+[\w-]+:\S+)*\s*")  # with the cue's position
_LIKE_TIMES = re.compile(r"\s*(?:\d+:\d+(?::\d+[.,]\d|\.\d{3})|(?:\d+:[\d:.,]*\s*)?-->\s*(?:\d|$))")
_NUMBER = re.compile(r"\s*\d+\s*")
_NO_CUE = re.compile(r"\s*(?:WEBVTT|NOTE|STYLE|REGION)(?:\s|$)")  # how WebVTT's other blocks start
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]+([^<>\n]+)>[ \t]*")
_MARKUP = (
    r"(?<!\s)(?:\s++\Z|[^\S\n]*+\n\s*+)|\{\\[^{}\n]{0,200}\}|<rt>[^<>\n]*</rt>|<\d[\d:.]*>"
    r"|(?i:</?(?:[ibusvc]|font|lang|ruby|rt)(?:[. ][^<>\n]{0,200})?>)"
)
_SAMPLE = 60  # lines


class _CueText(Codec):
    marks = re.compile(_MARKUP)

    def meaning(self, mark: str) -> str:
        return " " if "\n" in mark else html.unescape(mark) if mark[0] == "&" else ""

    def may_drop(self, mark: str) -> bool:
        return mark[0] not in "<{"

    def fits(self, raw: str) -> bool:
        lines = raw.split("\n")
        are_text = all(line.strip() and not _LIKE_TIMES.match(line) and "-->" not in line for line in lines)
        return are_text and not (_NUMBER.fullmatch(lines[-1]) or _VOICE.match(raw) or "\ufeff" in raw)


class _WebCueText(_CueText):
    marks = re.compile(rf"{_MARKUP}|&#?\w{{1,30}};")

    def escape(self, text: str) -> str:
        return html.escape(text, quote=False)


class _Cue(NamedTuple):
    timing: Timing
    times_end: int  # the offset at which its line of times ends
    lines: list[tuple[int, int]]  # the start and end of each line of its text


def _seconds(clock: str, fraction: str | None) -> float:
    whole = sum(int(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))
    return float(f"{whole}.{fraction or 0}")


def _cues(text: str, is_web: bool) -> Iterator[_Cue]:
    """The cues. As players do, it takes a blank line too many or too few for no end of one."""
    lines = list(with_offsets(text.split("\n")))
    cue, opens_block, is_aside = None, True, False
    for (line, offset), (following, _) in zip(lines, [*lines[1:], ("", 0)], strict=True):
        if times := _TIMES.fullmatch(line):
            yield from filter(None, [cue])
            timing = Timing(_seconds(*times.group(1, 2)), _seconds(*times.group(3, 4)))
            cue, is_aside = _Cue(timing, offset + len(line), []), False
        elif not line.strip():
            is_aside = False
        elif is_aside or (is_web and opens_block and _NO_CUE.match(line)):
            is_aside = True
        elif _LIKE_TIMES.match(line):
            example = "00:01:02.500 --> 00:01:04.000" if is_web else "00:01:02,500 --> 00:01:04,000"
            raise ParseError(offset, f"A cue's times stand alone on their line, as in {example}.")
        elif not _is_label(line, following, opens_block and is_web):
            if cue is None or (opens_block and _NUMBER.fullmatch(line) and cue.lines):
                raise ParseError(offset, "This belongs to no cue: a line with its times is missing.")
            cue.lines.append((offset, offset + len(line)))
        opens_block = not line.strip()
    yield from filter(None, [cue])


def _is_label(line: str, following: str, may_be_a_name: bool) -> bool:
    """Whether a line is the number or the name of the cue below it."""
    is_above_times = _TIMES.fullmatch(following) or _LIKE_TIMES.match(following)
    return bool(is_above_times and (may_be_a_name or _NUMBER.fullmatch(line)))


def _record(text: str, cue: _Cue, codec: Codec) -> Record:
    if not cue.lines:
        return {HYPOTHESIS: Field(cue.times_end, cue.times_end, "", Absent(codec, before="\n"))}
    start, end = cue.lines[0][0], cue.lines[-1][1]
    if start > cue.times_end + 1:  # after a blank line, an edit may make a label of it
        codec = Reparsed(codec)
    voice = _VOICE.match(text, start, end)
    speaker = {SPEAKER: Field(*voice.span(1), voice[1].strip(), FIXED)} if voice else {}
    if voice:
        start, codec = voice.end(), Guarded(codec, lambda raw: not raw[0].isspace())
    return {HYPOTHESIS: Field(start, end, codec.decode(text[start:end]), codec), **speaker}


def _parse(codec: Codec, text: str, role: Role, options: ReadOptions) -> Parsed:
    cues = _cues(text, isinstance(codec, _WebCueText))
    return timed_records((_record(text, cue, codec), cue.timing) for cue in cues)


def _is_webvtt(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    return any(re.match(r"\s*WEBVTT\b", line) for line in filled(head)[:1])


def _is_srt(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    lines = filled(head)[:_SAMPLE]
    return sum(_TIMES.fullmatch(line) is not None for line in lines) >= 0.15 * len(lines) > 0


_TRAITS = Traits(timed=True, subtitles=True)
SRT = Format(partial(_parse, _CueText()), _is_srt, traits=_TRAITS)
WEBVTT = Format(partial(_parse, _WebCueText()), _is_webvtt, traits=_TRAITS)
