"""`reading-speed` and `line-length`: cues that cannot be read in time, or do not fit the screen."""

import unicodedata
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from hypref.text.words import unicode_pattern
from hypref_server.checks.base import FileFinding, Finding
from hypref_server.checks.file_check import SEGMENT_END, FileCheck, FileResult, PairTexts
from hypref_server.project.settings.schema import CheckSettings
from hypref_server.steps import Steps


class _Limits(NamedTuple):
    line_length: float
    reading_speed: float  # characters a second
    script: str = ""  # as messages name it; in all that have a name, a narrow character counts half


_USUAL = _Limits(42, 21)
# The first whose characters a cue has. Japanese has Han too.
_WIDE_SCRIPTS = (
    (r"[\p{Hiragana}\p{Katakana}]", _Limits(16, 7, "Japanese")),
    (r"\p{Hangul}", _Limits(16, 12, "Korean")),
    (r"\p{Han}", _Limits(16, 9, "Chinese")),
)
_TAKING_NO_ROOM = ("Mn", "Me", "Cf")  # accents, vowel signs above and below, and marks of direction


class _Line(NamedTuple):
    """A line of a cue, by its offsets in the cue's text."""

    start: int
    end: int
    widths: list[float]  # of its characters
    limits: _Limits


def _limits_for(text: str) -> _Limits:
    fitting = (limits for script, limits in _WIDE_SCRIPTS if unicode_pattern(script).search(text))
    return _USUAL if text.isascii() else next(fitting, _USUAL)


def _width(character: str, limits: _Limits) -> float:
    if unicodedata.category(character) in _TAKING_NO_ROOM or "\u1160" <= character <= "\u11ff":
        return 0  # the last are the vowels and endings of a Korean syllable that is not composed
    return 0.5 if limits.script and unicodedata.east_asian_width(character) not in ("W", "F", "A") else 1


def _lines(text: str, breaks: list[int]) -> Iterator[_Line]:
    """A cue's lines. In two languages, each line has the limits of its own."""
    for start, end in pairwise([0, *breaks, len(text)]):
        line = text[start:end].strip()
        start, limits = text.index(line, start), _limits_for(text if _limits_for(line).script else line)
        widths = [1.0] * len(line) if line.isascii() else [_width(each, limits) for each in line]
        yield _Line(start, start + len(line), widths, limits)


class _CueCheck(FileCheck):
    """A check of the cues as their file has them, however they are cut for scoring."""

    def __init__(self, pair: PairTexts, settings: CheckSettings) -> None:
        self._settings = settings.subtitles

    @staticmethod
    def applies(pair: PairTexts, settings: CheckSettings) -> bool:
        return pair.cues is not None

    @abstractmethod
    def faults(self, text: str, breaks: list[int], seconds: float) -> Iterator[Finding]:
        """A cue's findings, at offsets in its own text."""

    def update(self, pair: PairTexts, edited: Collection[int] | None) -> Steps[FileResult]:
        assert pair.cues
        (cues, locate), found = pair.cues, list[FileFinding]()
        for index, text in enumerate(cues.texts):
            timing = cues.timing(index)
            if not (timing and text.strip()):
                continue
            for fault in self.faults(text, cues.line_breaks(index), round(timing.end - timing.start, 6)):
                first, last = locate(index, fault.start), locate(index, fault.end)
                if first and last:
                    end = last[1] if last[0] == first[0] else SEGMENT_END
                    subject = f"{timing.start:.3f} {fault.subject}".strip()
                    found.append((first[0], fault._replace(start=first[1], end=end, subject=subject)))
            yield
        return FileResult(found)

    def _limit(self, name: str, limits: _Limits) -> tuple[float, str]:
        """The user's limit or else the script's, and how a message ends that names it."""
        limit = self._settings.get(name, getattr(limits, name))
        whose = f" for {limits.script}" if limits.script and name not in self._settings else ""
        return limit, f"the limit{whose} is {limit:g}."


class LineLength(_CueCheck):
    def faults(self, text: str, breaks: list[int], seconds: float) -> Iterator[Finding]:
        for number, line in enumerate(_lines(text, breaks), 1):
            limit, ending = self._limit("line_length", line.limits)
            if (length := sum(line.widths)) > limit:
                fitting = sum(width <= limit for width in accumulate(line.widths))
                message = f"This line has {length:g} characters; {ending}"
                yield Finding(
                    "line-length", "warning", message, line.start + fitting, line.end, subject=str(number)
                )


class ReadingSpeed(_CueCheck):
    def faults(self, text: str, breaks: list[int], seconds: float) -> Iterator[Finding]:
        if seconds <= 0:
            message = "This cue is never shown: it ends no later than it starts."
            yield Finding("reading-speed", "warning", message, 0, len(text))
            return
        languages = defaultdict(list)  # a viewer reads only one
        for line in _lines(text, breaks):
            languages[line.limits].append(line)
        for limits, lines in languages.items():
            limit, ending = self._limit("reading_speed", limits)
            length = sum(sum(line.widths) for line in lines)
            if (speed := round(length / seconds, 1)) > limit:
                message = f"{speed:g} characters a second ({length:g} in {seconds:.2f} s); {ending}"
                start, end = lines[0].start, lines[-1].end
                yield Finding("reading-speed", "warning", message, start, end, subject=limits.script)
