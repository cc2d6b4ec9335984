"""References in groups: one on each line, and blank lines between one segment's and the next's."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from hypref.text.words import WORDS_AND_PAIRS
from hypref_server.formats.base import (
    MAX_REFERENCES,
    Field,
    Format,
    LineRecords,
    Parsed,
    Record,
    numbered_reference,
    with_offsets,
)
from hypref_server.formats.codec import Codec
from hypref_server.formats.segments import ReadOptions, Role, Traits

_NOTICE = "Read as groups of references between blank lines. If it is not, set input-format=lines."
_SAMPLE = 60
_HEAD_LINES, _HEAD_BYTES = 990, 60_000  # a head that is longer may be just the start of its file
_ALIKE = 0.3  # the share of a line's words that its group must hold, on average
_MARGIN = 1.3  # over the share that they hold when the files are paired line by line


class _FilledLine(Codec):
    def fits(self, raw: str) -> bool:
        return "\n" not in raw and not _blank(raw) and not raw.startswith("\ufeff")


_FILLED_LINE = _FilledLine()


def _blank(line: str) -> bool:
    return not line.lstrip("\ufeff").strip()


def _records(lines: Iterable[str]) -> Iterator[Record]:
    for blank, group in groupby(with_offsets(lines), lambda each: _blank(each[0])):
        if not blank:
            yield {
                numbered_reference(number): Field(offset, offset + len(line), line, _FILLED_LINE)
                for number, (line, offset) in enumerate(group, 1)
            }


def _reread(lines: Sequence[str], edited: range) -> LineRecords:
    start, stop = edited.start, edited.stop
    while start and not _blank(lines[start - 1]):
        start -= 1
    while stop < len(lines) and not _blank(lines[stop]):
        stop += 1
    return LineRecords(range(start, stop), _records(lines[start:stop]))


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    return Parsed(_records(text.split("\n")), (numbered_reference(1),), notices=(_NOTICE,), reread=_reread)


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    groups = [list(group) for blank, group in groupby(head, _blank) if not blank]
    if len(groups) < 2 or not 1 < max(map(len, groups)) <= MAX_REFERENCES:
        return False
    return any(_answers_groups(_trimmed(partner), _trimmed(head), groups) for partner in partner_heads)


def _trimmed(head: Sequence[str]) -> Sequence[str]:
    return head[: max((index + 1 for index, line in enumerate(head) if line.strip()), default=0)]


def _answers_groups(partner: Sequence[str], lines: Sequence[str], groups: Sequence[Sequence[str]]) -> bool:
    """Whether the partner's n-th line goes with the n-th group, rather than with the n-th line."""
    compared = range(1, min(len(partner), len(groups), _SAMPLE))  # line 0 fits either way
    if not compared:
        return False
    from statistics import fmean

    by_group = fmean(max(_share(partner[n], line) for line in groups[n]) for n in compared)
    by_line = fmean(_share(partner[n], lines[n]) for n in compared)
    if len(partner) == len(groups):
        return by_group > 0 and by_group >= by_line
    is_whole = len(lines) < _HEAD_LINES and len("".join(lines).encode(errors="replace")) < _HEAD_BYTES
    if is_whole and abs(len(partner) - len(lines)) <= abs(len(partner) - len(groups)):
        return False
    unbroken = all(partner[n].strip() for n in compared)
    return unbroken and len(compared) >= 4 and by_group >= max(_ALIKE, _MARGIN * by_line)


def _share(line: str, other: str) -> float:
    words = set(WORDS_AND_PAIRS.split(line.lower()))
    return len(words.intersection(WORDS_AND_PAIRS.split(other.lower()))) / max(1, len(words))


BLOCKS = Format(_parse, recognises=_recognises, traits=Traits(only_references=True))
