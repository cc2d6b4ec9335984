"""What fairseq's generate command prints: lines such as `D-12`, in any order of ids, among log lines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, groupby, islice, pairwise
from typing import NamedTuple

from hypref_server.errors import ParseError
from hypref_server.formats.base import (
    HYPOTHESIS,
    ID,
    REFERENCE,
    SOURCE,
    Field,
    Format,
    LineRecords,
    Parsed,
    Record,
    with_offsets,
)
from hypref_server.formats.codec import FIXED, PLAIN, Absent, Codec
from hypref_server.formats.segments import ReadOptions, Role, Traits

# Each column takes the first line with the first of its tags: D is H detokenised, and n-best lists lead
# with the best.
_TAGS = {HYPOTHESIS: "DH", REFERENCE: "T", SOURCE: "S"}
_SCORED_TAGS = "DH"
_TAGGED = re.compile(rf"([{''.join(_TAGS.values())}])-(\d+)(\t|$)")
_SCORE = re.compile(r"-?(?:\d+\.\d+(?:e[-+]?\d+)?|\de-\d+|inf|nan)(\t|$)|-?\d+(\t)")
_SAMPLE = 50


class _Unscored(Codec):
    def fits(self, raw: str) -> bool:
        return "\n" not in raw and not _SCORE.match(raw)


class _Reference(Codec):
    """A reference, whose unknown word fairseq writes as `<<unk>>`, so that no `<unk>` matches it.

    Most tokenisers would take the brackets off, so it is read as the word that fairseq's own validation uses.
    """

    marks = re.compile("<<unk>>")

    def meaning(self, mark: str) -> str:
        return "UNKNOWNTOKENINREF"


_UNSCORED, _TARGET = _Unscored(), _Reference()
_NEEDS_TAB = Absent(_UNSCORED, before="\t")  # an empty text whose line has lost its trailing white space


class _TaggedLine(NamedTuple):
    tag: str
    id: Field
    text: Field


class _LogLayout(NamedTuple):
    grouped: bool  # a segment's lines stand together, as they do until someone sorts the file
    n_best: bool


def _tagged(lines: Iterable[str]) -> Iterator[_TaggedLine]:
    for line, offset in with_offsets(lines):
        if found := _TAGGED.match(line):
            scored = found[1] in _SCORED_TAGS
            score = _SCORE.match(line, found.end()) if scored else None
            start = (score or found).end()
            codec = _NEEDS_TAB if line[start - 1] != "\t" else _UNSCORED if scored and not score else PLAIN
            codec = _TARGET if found[1] == "T" and codec is PLAIN else codec
            id = Field(offset + found.start(2), offset + found.end(2), found[2], FIXED)
            text = Field(offset + start, offset + len(line), codec.decode(line[start:]), codec)
            yield _TaggedLine(found[1], id, text)


def _record(group: Iterable[_TaggedLine]) -> Record:
    first = {line.tag: line for line in reversed(list(group))}
    chosen = {column: [first[tag] for tag in tags if tag in first] for column, tags in _TAGS.items()}
    lines = {column: found[0] for column, found in chosen.items() if found}
    return {ID: next(iter(lines.values())).id} | {column: line.text for column, line in lines.items()}


def _adjacent_records(lines: Iterable[str]) -> Iterator[Record]:
    return (_record(group) for _, group in groupby(_tagged(lines), lambda line: line.id.text))


def _scattered_records(lines: Iterable[str]) -> Iterator[Record]:
    groups: dict[str, list[_TaggedLine]] = {}
    for line in _tagged(lines):
        groups.setdefault(line.id.text, []).append(line)
    return map(_record, groups.values())


def _layout(lines: Sequence[str]) -> _LogLayout:
    sample = [(line.id.text, line.tag) for line in islice(_tagged(lines), _SAMPLE)]
    best = [line for line in sample if line[1] in _SCORED_TAGS]
    together = sum(one[0] == other[0] and one[1] != other[1] for one, other in pairwise(sample))
    groups = [(id, {tag for _, tag in own}) for id, own in groupby(sample, lambda line: line[0])]
    split = any(one[0] == other[0] and not one[1] & other[1] for one, other in combinations(groups, 2))
    return _LogLayout(4 * together >= len(sample) and not split, len(set(best)) < len(best))


def _past_group(lines: Sequence[str], indexes: range) -> int:
    """How many of these lines lie before the second id that they hold."""
    seen = set()
    for count, index in enumerate(indexes):
        if found := _TAGGED.match(lines[index].lstrip("\ufeff")):
            seen.add(found[2])
        if len(seen) > 1:
            return count
    return len(indexes)


def _reread(layout: _LogLayout, role: Role, lines: Sequence[str], edited: range) -> LineRecords | None:
    if not layout.grouped or _layout(lines) != layout:
        return None
    start = edited.start - _past_group(lines, range(edited.start - 1, -1, -1))
    stop = edited.stop + _past_group(lines, range(edited.stop, len(lines)))
    return LineRecords(range(start, stop), _complete(_adjacent_records(lines[start:stop]), role))


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    lines = text.split("\n")
    layout = _layout(lines)
    records = _adjacent_records(lines) if layout.grouped else _scattered_records(lines)
    notices = ["Of each n-best list, the first hypothesis is scored."] if layout.n_best else []
    reread = partial(_reread, layout, role)
    return Parsed(_complete(records, role), (ID, HYPOTHESIS), notices=notices, reread=reread)


def _complete(records: Iterable[Record], role: Role) -> Iterator[Record]:
    """Passes records on, refusing one without its output, as at the end of a log that is cut off."""
    for record in records:
        if role == "hypothesis" and HYPOTHESIS not in record:
            raise ParseError(record[ID].start, f"Segment {record[ID].text} has no H or D line.")
        yield record


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    tagged = list(_tagged(head))
    scored = any(line.tag in _SCORED_TAGS and line.text.codec is PLAIN for line in tagged)
    return scored and (len(tagged) > 1 or len(tagged) == sum(map(bool, head)))


def _holds(head: Sequence[str], options: ReadOptions) -> frozenset[Role]:
    roles: dict[Role, str] = {"hypothesis": "DH", "reference": "T", "source": "S"}
    tags = {line.tag for line in _tagged(head)}
    return frozenset(role for role, wanted in roles.items() if tags.intersection(wanted))


FAIRSEQ = Format(_parse, _recognises, _holds, Traits(in_plain_order=True, numbered=True, token_logprobs=True))
