"""What reading a file provides. Nothing after this knows the format."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeVar, cast

from hypref_server.files.document import Place, Splice
from hypref_server.formats.facts import NO_FACTS, Languages, SegmentFacts, Timing
from hypref_server.steps import Steps

T = TypeVar("T")
Role = Literal["hypothesis", "reference", "source"]


class ParseFailure(NamedTuple):
    place: Place
    message: str  # names neither the file nor the line


@dataclass(frozen=True)
class ReadOptions:
    system: str | None = None
    # JSON keys or column headers for "hypothesis", "references", "source" and "id".
    keys: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    own_references: bool = True  # whether those that a hypothesis's file holds are used, and must be whole
    scored_lines: tuple[bool, ...] = ()  # for plain lines: which are segments, if not all are
    live: bool = False  # in an editor, where a long parse after an edit is left to `Reading.catch_up`
    # If set, files are read for one system after another and never edited, and keep their parses here.
    parses: dict[Hashable, Any] | None = field(default=None, compare=False)

    def parsed_once(self, key: Hashable, parse: Iterator[T]) -> Iterable[T]:
        """The items of a lazy `parse`, or those of an earlier one with the same `key`."""
        if self.parses is None:
            return parse
        if key not in self.parses:
            self.parses[key] = list(parse)
        return cast(list[T], self.parses[key])


class Traits(NamedTuple):
    """All that later stages may know of a format. They ask for a trait, and never for the format's name."""

    plain: bool = False  # each line is a segment, and holds nothing else
    undivided: bool = False  # a file is one segment, and so are its partners
    only_references: bool = False  # the draft and the source beside them are plain
    bilingual: bool = False  # every file is a draft with its source, however broken its text
    one_locale: bool = False  # it holds one locale's messages by key; the source is another locale's file
    json_object: bool = False  # a file is one JSON value, whose texts are looked up by key
    annotation_files: bool = False  # references are in a file for a whole data set, of which a draft has part
    in_plain_order: bool = False  # its segments fit a plain partner's lines, though they have ids
    numbered: bool = False  # its ids are the line numbers, from 0, of plain partner files
    ids_ignore_case: bool = False
    inline_tags: bool = False  # its texts hold stand-ins for markup, such as `<g1>`
    alternatives: bool = False  # a text may offer several wordings: `{ a / b }`
    timed: bool = False  # its segments have times, and need not be cut as a partner's are
    timed_words: bool = False  # each is one word, which goes to an STM's segment by its time
    subtitles: bool = False  # its segments are cues, which a viewer must be able to read
    sclite_defaults: bool = False  # only sclite scores it, so its alignment and blindness to case are usual
    token_logprobs: bool = False  # it may hold the log-probability of each token of the output


class Keys(NamedTuple):
    """The JSON keys or column headers that a file is read by, as it writes them."""

    hypothesis: str | None = None
    references: tuple[str, ...] = ()
    source: str | None = None
    id: tuple[str, ...] = ()  # its parts
    keyed: bool = False  # whether the id pairs segments, or is only shown
    speaker: str | None = None
    system: str | None = None
    profile: str = "translation"
    notices: tuple[str, ...] = ()
    unexplained: tuple[str, ...] = ()  # in a draft without references: other text, which may be one
    identifiers: tuple[str, ...] = ()  # those that might join the file to another


class Segments(ABC):
    """One side of one document, with a map between its texts and places in the file."""

    texts: Sequence[str]  # the same object throughout, changed in place

    @property
    def ids(self) -> Sequence[str] | None:
        """The segments' ids, changed in place. They may repeat; None if only position can pair this side."""
        return None

    def id(self, index: int) -> str | None:
        """A segment's id, for display: it may have one where `ids` is None."""
        return None

    def speaker(self, index: int) -> str | None:
        return None

    def facts(self, index: int) -> SegmentFacts:
        """What the file says of a segment."""
        return NO_FACTS

    def timing(self, index: int) -> Timing | None:
        return self.facts(index).timing

    def line_number(self, index: int) -> int:
        """The line on which a segment starts, from 1."""
        return self.place(index, 0).line + 1

    def line_breaks(self, index: int) -> list[int]:
        """The offsets in a segment's text at which it goes on in another line of the file."""
        return []

    def span(self, index: int) -> tuple[Place, Place]:
        """The stretch of the file that holds a segment's text."""
        return self.place(index, 0), self.place(index, len(self.texts[index]))

    def id_span(self, index: int) -> tuple[Place, Place]:
        """Where to mark a problem with a segment's id. Without one, that is its text."""
        return self.span(index)

    def markup(self, index: int) -> list[tuple[int, int]]:
        """The stretches of a segment's text that stand for inline tags, which no `replacement` may touch."""
        return []

    @abstractmethod
    def apply_edit(self, lines: Splice) -> Splice:
        """Applies a change to the document's lines; returns the least change to `texts` and `ids`."""

    @abstractmethod
    def place(self, index: int, offset: int) -> Place:
        """Where this offset of this segment's text stands in the file."""

    @abstractmethod
    def find(self, place: Place) -> tuple[int, int] | None:
        """The segment at this place, and the offset in its text.

        A place outside all texts belongs to the nearest on its line, so at most one side of a file answers.
        """

    @abstractmethod
    def on_lines(self, lines: range) -> range:
        """The segments that touch these lines, and any between them."""

    @abstractmethod
    def replacement(self, index: int, start: int, end: int, text: str) -> tuple[Place, Place, str] | None:
        """The edit to the file that puts `text` in place of `texts[index][start:end]`, if one is safe."""


class Reading(ABC):
    """One document in one format. Its sides share one parse, and index i is the same segment in each."""

    format: str  # its name, to show to users; code asks for `traits`
    traits: Traits
    parse_error: ParseFailure | None = None  # while there is one, the texts are the last good ones, or none
    is_behind = False  # while it is, the texts are those of before some edits, at the places of now
    unread: range | None = None  # in either case, the lines edited since the last good parse
    notices: Sequence[str] = ()
    profile = "translation"
    keys = Keys()
    key_names: Sequence[str] = ()  # of all the keys, columns or attributes that its segments have
    system: str | None = None  # the one that is read, if the file names any
    # For each way to write a longer plain file for this test set, which of its lines are segments.
    submissions: Sequence[Sequence[bool]] = ()
    languages = Languages()
    excluded: Sequence[Timing] = ()  # the stretches of its recordings in which no word is scored
    facts_revision = 0  # rises when an edit changes those, or the facts of any segment

    @abstractmethod
    def own(self, role: Role) -> Sequence[tuple[str, Segments]]:
        """The sides that this file gives for a role, each with its label."""

    def parse_ahead(self) -> Steps[None]:
        """Parses a text that it is behind, for `catch_up`. Not to be resumed after an edit."""
        yield from ()

    def catch_up(self) -> range:
        """Takes over that parse, and returns the edited lines.

        The sides tell what has changed at their next `apply_edit`.
        """
        return range(0)

    @property
    def shape(self) -> int:
        """A count that rises when an edit changes which sides `own` gives, or whether they have `ids`.

        Sides that were given before stay usable; one that is gone has blank texts.
        """
        return 0

    def values(self, name: str) -> Sequence[str]:
        """Each segment's value for one of `key_names`. It may take a pass over the file."""
        return ()

    def identifiers(self) -> Mapping[str, Sequence[str]]:
        """Each segment's value for each of `keys.identifiers`. It may take a pass over the file."""
        return {}
