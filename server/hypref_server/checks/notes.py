"""What a file check has worked out of each segment of a draft, kept current through edits."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable
from itertools import chain
from typing import Generic, TypeVar

from hypref_server.checks.file_check import PairTexts
from hypref_server.formats.facts import SegmentFacts
from hypref_server.steps import Steps

T = TypeVar("T")

_SEGMENTS_A_STEP = 50


def is_draft(pair: PairTexts) -> bool:
    """Whether a pair has a source and no reference, so that only the file can vouch for a line."""
    return pair.source is not None and not pair.references


class SegmentNotes(Generic[T]):
    """A note on each translated segment, and a count of what the notes hold. An edit renews only its own."""

    def __init__(
        self,
        note_of: Callable[[str, str, SegmentFacts], T | None],
        counted: Callable[[T], Iterable[Hashable]] = lambda note: (),
        is_suspect: Callable[[T], bool] = lambda note: False,
    ) -> None:
        """`note_of` is given a translation, its source and its facts."""
        self._note_of, self._counted, self._is_suspect = note_of, counted, is_suspect
        self._read: list[tuple[tuple[str, str, SegmentFacts], T | None] | None] = []
        self.notes: dict[int, T] = {}  # by segment
        self.suspects: dict[int, T] = {}  # the few of them that must be judged anew after any edit
        self._counts: Counter[Hashable] = Counter()
        self._uncounted: list[T] = []

    @property
    def counts(self) -> Counter[Hashable]:
        self._count_new()
        return self._counts

    def update(self, pair: PairTexts, edited: Collection[int] | None) -> Steps[None]:
        """Reads the segments again that have changed. Dropping these steps loses nothing."""
        # After lines have moved, their notes are found again by their texts.
        earlier = dict(filter(None, self._read)) if edited is None else None
        for index in range(pair.segments, len(self._read)):
            self._put(index, None)
        del self._read[pair.segments :]
        self._read += [None] * (pair.segments - len(self._read))
        for number, index in enumerate(range(pair.segments) if edited is None else sorted(edited)):
            if index < pair.segments and pair.source:
                key = pair.hypothesis.texts[index], pair.source.text_for(index), pair.facts(index)
                note = earlier[key] if earlier and key in earlier else self._note(*key)
                self._read[index] = key, note
                self._put(index, note)
            if number % _SEGMENTS_A_STEP == 0:
                self._count_new()
                yield

    def _note(self, text: str, source: str, facts: SegmentFacts) -> T | None:
        is_done = facts.state != "needs-review" and not facts.is_untranslated(text, source)
        return self._note_of(text, source, facts) if is_done and text.strip() and source.strip() else None

    def _put(self, index: int, note: T | None) -> None:
        old = self.notes.pop(index, None)
        self.suspects.pop(index, None)
        if note is not None:
            self.notes[index] = note
            if self._is_suspect(note):
                self.suspects[index] = note
        if old is note:
            return
        if note is not None:
            self._uncounted.append(note)
        if old is not None:
            self._counts.subtract(self._counted(old))

    def _count_new(self) -> None:
        if self._uncounted:  # many at a time, which is far quicker
            self._counts.update(chain.from_iterable(map(self._counted, self._uncounted)))
            self._uncounted.clear()
