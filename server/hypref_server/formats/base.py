"""What a format's module provides: a `Format`, whose parser turns text into records of fields.

The helpers at the end serve formats whose records stand on lines of their own.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import starmap
from typing import NamedTuple

from hypref_server.formats.codec import Codec
from hypref_server.formats.facts import Languages, SegmentFacts, Timing
from hypref_server.formats.segments import Keys, ReadOptions, Role, Traits

Column = tuple[str, str]  # a role (or another kind of field), and a label that tells several apart
HYPOTHESIS: Column = ("hypothesis", "")  # also the main text of a file that has only one
REFERENCE: Column = ("reference", "")
SOURCE: Column = ("source", "")
ID: Column = ("id", "")
SPEAKER: Column = ("speaker", "")

MAX_REFERENCES = 200


class Field(NamedTuple):
    """A stretch of the parsed text, inside any quotes or tags, and its meaning. Fields never overlap.

    `text` is `codec.decode` of that stretch, except that an id's may be anything.
    """

    start: int
    end: int
    text: str
    codec: Codec


# One segment, with at least one field. A column that it lacks reads as "".
Record = Mapping[Column, Field]


class LineRecords(NamedTuple):
    """Whole lines, and all the records on them. Offsets count from the start of the first line."""

    lines: range
    records: Iterable[Record]


class Parsed(NamedTuple):
    records: Iterable[Record]  # read once, so it may be a generator, which may raise
    columns: Sequence[Column] = ()  # in order, even if no record has them; any others follow
    keyed: bool = True  # whether ids pair segments, or are only shown
    notices: Sequence[str] = ()
    profile: str = "translation"
    # Given all the document's lines and those that changed, reads these again, or a few more; None asks for
    # a whole parse. Only for formats whose records stand in order, each on lines of its own.
    reread: Callable[[Sequence[str], range], LineRecords | None] | None = None
    keys: Keys = Keys()
    system: str | None = None
    submissions: Sequence[Sequence[bool]] = ()  # see `Reading`
    key_names: Sequence[str] = ()  # see `Reading`
    # Given all the document's lines and some of `key_names`, gives each segment's value for each.
    values: Callable[[Sequence[str], Sequence[str]], Mapping[str, Sequence[str]]] | None = None
    # None, or one for each record by the time that those are read. Only a whole parse renews them, so a
    # format with `reread` has none, and a field that they depend on is `Reparsed`.
    facts: Sequence[SegmentFacts] = ()
    languages: Languages = Languages()  # if not given, those of the first record's facts
    excluded: Sequence[Timing] = ()  # see `Reading`; filled by the time that the records are read


class Format(NamedTuple):
    """How to recognise and parse one kind of file."""

    # Gets the text with LF line ends and no byte-order mark, and what the file is used as. It gives columns
    # their own roles: a reference or source that is missing is then taken from the hypothesis column.
    parse: Callable[[str, Role, ReadOptions], Parsed]
    # From the file's name in lower case, its first lines and its partners'. Doubt means no.
    recognises: Callable[[str, Sequence[str], Sequence[Sequence[str]]], bool] = lambda *_: False
    # The sides that a draft with these first lines holds.
    holds: Callable[[Sequence[str], ReadOptions], frozenset[Role]] = lambda *_: frozenset()
    traits: Traits = Traits()
    # Whether a file that it does not recognise may be in this format, if its path or its partner says so.
    could_be: Callable[[Sequence[str]], bool] | None = None
    name: str = ""  # the registry fills it in


@cache
def numbered_reference(number: int) -> Column:
    """The column of each segment's n-th reference, from 1."""
    return ("reference", str(number))


def with_offsets(lines: Iterable[str]) -> Iterator[tuple[str, int]]:
    """Each line and where it starts, less the byte-order marks that joining files leaves."""
    offset = 0
    for line in lines:
        bare = line.lstrip("\ufeff")
        yield bare, offset + len(line) - len(bare)
        offset += len(line) + 1


def parse_transcript(
    read: Callable[[str, int], Record | None], text: str, role: Role, options: ReadOptions
) -> Parsed:
    """Parses utterances, one on each line. `read` gives the record of a line at an offset, if any."""

    def records(lines: Iterable[str]) -> Iterator[Record]:
        return filter(None, starmap(read, with_offsets(lines)))

    def reread(lines: Sequence[str], edited: range) -> LineRecords:
        return LineRecords(edited, records(lines[edited.start : edited.stop]))

    return Parsed(records(text.split("\n")), (ID, HYPOTHESIS), profile="transcript", reread=reread)


def timed_records(timed: Iterable[tuple[Record, Timing]]) -> Parsed:
    """The parse of records that each have a time."""
    facts: list[SegmentFacts] = []

    def records() -> Iterator[Record]:
        for record, timing in timed:
            facts.append(SegmentFacts(timing=timing))
            yield record

    return Parsed(records(), (HYPOTHESIS,), facts=facts)


def filled(lines: Iterable[str]) -> list[str]:
    return list(filter(str.strip, lines))
