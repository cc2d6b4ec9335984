"""What reading a file provides. Nothing after this knows the format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from hypref_server.files.document import Place, Splice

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


class Traits(NamedTuple):
    """All that later stages may know of a format. They ask for a trait, and never for the format's name."""

    plain: bool = False  # each line is a segment, and holds nothing else
    only_references: bool = False  # the draft and the source beside them are plain
    bilingual: bool = False  # every file is a draft with its source, however broken its text
    json_object: bool = False  # a file is one JSON value, whose texts are looked up by key
    annotation_files: bool = False  # references are in a file for a whole data set, of which a draft has part
    in_plain_order: bool = False  # its segments fit a plain partner's lines, though they have ids
    numbered: bool = False  # its ids are the line numbers, from 0, of plain partner files
    ids_ignore_case: bool = False
    inline_tags: bool = False  # its texts hold stand-ins for markup, such as `<g1>`
    alternatives: bool = False  # a reference may offer several wordings: `{ a / b }`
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


class Segments(Protocol):
    """One side of one document, with a map between its texts and places in the file."""

    @property
    def texts(self) -> Sequence[str]:
        """The segments' texts: the same object throughout, changed in place."""

    @property
    def ids(self) -> Sequence[str] | None:
        """The segments' ids, changed in place. They may repeat; None if only position can pair this side."""

    def apply_edit(self, lines: Splice) -> Splice:
        """Applies a change to the document's lines; returns the least change to `texts` and `ids`."""

    def id(self, index: int) -> str | None:
        """A segment's id, for display: it may have one where `ids` is None."""

    def speaker(self, index: int) -> str | None: ...

    def id_span(self, index: int) -> tuple[Place, Place]:
        """Where to mark a problem with a segment's id."""

    def place(self, index: int, offset: int) -> Place:
        """Where this offset of this segment's text stands in the file."""

    def find(self, place: Place) -> tuple[int, int] | None:
        """The segment at this place, and the offset in its text.

        A place outside all texts belongs to the nearest on its line, so at most one side of a file answers.
        """

    def on_lines(self, lines: range) -> range:
        """The segments that touch these lines, and any between them."""

    def replacement(self, index: int, start: int, end: int, text: str) -> tuple[Place, Place, str] | None:
        """The edit to the file that puts `text` in place of `texts[index][start:end]`, if one is safe."""


class Reading(Protocol):
    """One document in one format. Its sides share one parse, and index i is the same segment in each."""

    @property
    def format(self) -> str:
        """The format's name, to show to users. Code asks for `traits`."""

    @property
    def traits(self) -> Traits: ...

    def own(self, role: Role) -> Sequence[tuple[str, Segments]]:
        """The sides that this file gives for a role, each with its label."""

    @property
    def shape(self) -> int:
        """A count that rises when an edit changes which sides `own` gives, or whether they have `ids`.

        Sides that were given before stay usable; one that is gone has blank texts.
        """

    @property
    def parse_error(self) -> ParseFailure | None:
        """Where and why the text does not parse, if so. The texts are then the last good ones, or none."""

    @property
    def notices(self) -> Sequence[str]: ...

    @property
    def profile(self) -> str: ...

    @property
    def keys(self) -> Keys:
        """The keys or columns that the file is read by; all empty if it has none."""

    @property
    def system(self) -> str | None:
        """The system that is read, if the file names any."""

    @property
    def submissions(self) -> Sequence[Sequence[bool]]:
        """For each way to write a longer plain file for this test set, which of its lines are segments."""

    def identifiers(self) -> Mapping[str, Sequence[str]]:
        """Each segment's value for each of `keys.identifiers`. It may take a pass over the file."""
