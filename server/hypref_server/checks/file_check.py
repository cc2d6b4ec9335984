"""The interface of a check that sees the whole file. One that sees a single segment is a `base.Check`."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from hypref_server.files.document import Splice
from hypref_server.formats.facts import NO_FACTS, Languages, SegmentFacts
from hypref_server.formats.segments import Segments
from hypref_server.project.settings.schema import CheckSettings
from hypref_server.steps import Steps

if TYPE_CHECKING:
    from hypref_server.checks.base import FileFinding, Finding
    from hypref_server.checks.error_spans.candidates import Candidates

SEGMENT_END = sys.maxsize  # as a finding's `end`: wherever its segment ends, whatever is typed there


class FileTexts(NamedTuple):
    """The segments of one file of a pair, in that file's own order."""

    name: str
    texts: Sequence[str]
    line: Callable[[int], int] = lambda index: index + 1  # on which a segment starts, from 1
    partner: Callable[[int], int | None] = lambda index: index  # its segment for one of the hypothesis
    by_id: bool = False  # whether ids pair it with the hypothesis
    uneven: bool = False  # whether position does, though the counts differ

    def text_for(self, index: int) -> str:
        """The text that goes with a segment of the hypothesis; blank if none does."""
        partner = self.partner(index)
        return "" if partner is None else self.texts[partner]


class Cues(NamedTuple):
    """A hypothesis's subtitles as its file has them."""

    written: Segments
    # For an offset in a cue, the segment and offset at which it is scored, if it is.
    locate: Callable[[int, int], tuple[int, int] | None]


class PairTexts(NamedTuple):
    """What a file check sees of a pair."""

    segments: int  # of the hypothesis, without surplus blank lines at its end
    hypothesis: FileTexts
    references: Sequence[FileTexts]
    source: FileTexts | None = None
    peers: Sequence[FileTexts] = ()
    languages: Languages = Languages()
    facts: Callable[[int], SegmentFacts] = lambda index: NO_FACTS  # of a segment of the hypothesis
    cues: Cues | None = None


class FileResult(NamedTuple):
    """What a file check has found."""

    findings: "Sequence[FileFinding]" = ()
    # If what it tells its segment check has changed: the segments on which that must run again.
    outdated: Sequence[int] | None = None


class FileCheck(ABC):
    """A check that sees the whole file. Each evaluation has its own, so it may remember its earlier work."""

    def __init__(self, pair: PairTexts, settings: CheckSettings) -> None:  # noqa: B027
        """Prepares the check, before any segment is scored. Long work belongs in `update`."""

    @staticmethod
    def applies(pair: PairTexts, settings: CheckSettings) -> bool:
        """Whether the check has anything to do for this pair. One whose level is "off" is not asked."""
        return True

    @abstractmethod
    def update(self, pair: PairTexts, edited: Collection[int] | None) -> Steps[FileResult]:
        """Checks the file, once its segments are scored. An edit drops these steps and calls this again.

        `edited` has the segments with new text, on any side, since the last call that ran to its end. It is
        None at first, and when segments have changed place, partner or facts. A check is free to ignore it.
        """


class RankingCheck(FileCheck):
    """A file check that chooses among what its segment check proposes, anew at each keystroke."""

    @abstractmethod
    def record(
        self, index: int, text: str, findings: "Sequence[Finding]", candidates: "Candidates | None"
    ) -> None:
        """Takes note of all that the segment checks have found in a segment's new text."""

    @abstractmethod
    def apply_edit(self, splice: Splice) -> None:
        """Forgets the segments that an edit has removed, and makes room for those that it has added."""

    @abstractmethod
    def choose(self) -> Sequence[int]:
        """Brings the choice up to date, and returns the segments for which it has changed."""

    @abstractmethod
    def chosen(self, index: int, text: str, findings: "tuple[Finding, ...]") -> "tuple[Finding, ...]":
        """A segment's findings, with those that this check has chosen in place of what was proposed."""
