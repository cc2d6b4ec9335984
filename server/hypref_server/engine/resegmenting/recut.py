"""The segments of an output that has been cut anew, with the map back to its file as it is."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.alignment.segmentation import resegment
from hypref.scorer import Scorer
from hypref.text.words import is_unspaced
from hypref_server.engine.resegmenting.stretches import Stretch, by_recording, by_time
from hypref_server.engine.sides import Side
from hypref_server.files.document import Place, Splice, difference, edited_stretch
from hypref_server.formats.facts import Timing
from hypref_server.formats.segments import Segments
from hypref_server.steps import Steps

NO_CHANGE = Splice(0, 0, 0)


class _Question(NamedTuple):
    """All that a stretch's cut depends on."""

    lines: tuple[str, ...]
    references: tuple[tuple[str, ...], ...]


class _Held(NamedTuple):
    """A segment's text, and where that starts in the stream."""

    segment: int
    start: int
    text: str


class RecutSegments(Segments):
    """An output with a segment for each of its reference's. `written` has those of its own file.

    The written texts, in the order of their stretches and each followed by a space, make one stream, and a
    segment is the part from its start to the next one's. An edit only moves the starts, which are then a
    guess until `search` has run.
    """

    def __init__(self, output: Side, references: Sequence[Side], scorer: Scorer, goes_by_time: bool) -> None:
        """All the `references` have the first one's segments. `scorer` says what words are."""
        self.written, self.reference, self.goes_by_time = output.segments, references[0], goes_by_time
        self._output, self.references, self._scorer = output, references, scorer
        self.texts: list[str] = []
        self._stream = ""
        self._starts = np.zeros(len(self.reference.segments.texts), np.int64)
        self._cuts: dict[_Question, list[int]] = {}  # of the stretches that no edit has touched since
        self._held: _Held | None = None
        self._expected: _Held | None = None  # to be held once its edit has come
        self._regroup()
        self._follow()

    @property
    def ids(self) -> Sequence[str] | None:
        return self.reference.segments.ids

    def id(self, index: int) -> str | None:
        return self.reference.segments.id(index)

    def speaker(self, index: int) -> str | None:
        return self.reference.segments.speaker(index)

    def timing(self, index: int) -> Timing | None:
        """The reference's times, or else those of the written segments that this one has words of."""
        first, last = (self._to_written(index, offset) for offset in (0, len(self.texts[index])))
        if (timing := self.reference.segments.timing(index)) or not (first and last):
            return timing
        start, end = self.written.timing(first[0]), self.written.timing(last[0])
        return start and end and start._replace(end=end.end)

    def hold(self, index: int, text: str) -> None:
        """Keeps a segment whole once an edit has given it this text, until another edit or `release`.

        A half-typed word may fit the next segment better, and would leave the cell that it is typed in.
        """
        self._expected = _Held(index, self._start(index), text)

    def release(self, unless: int | None = None) -> bool:
        """Lets the held segment, unless it is this one, be cut anew. Returns whether there was one."""
        if self._held is None or self._held.segment == unless:
            return False
        self._held, self.is_guess = None, True
        return True

    def apply_edit(self, lines: Splice) -> Splice:
        splice = self.written.apply_edit(lines)
        if self._output.reading.is_behind:
            return NO_CHANGE
        # The edit may also have been to a time, or to an id or a key that names a recording.
        is_typed = splice.removed == splice.added <= 1 and not (
            self.written.ids or self._output.reading.key_names
        )
        is_retimed = (
            is_typed
            and splice.added
            and self._timings
            and self._timings[splice.start] != self.written.timing(splice.start)
        )
        if not is_typed or is_retimed or self._facts != self._output.reading.facts_revision:
            self._regroup()
        return self._follow()

    def follow_references(self, splices: Mapping[Side, Splice]) -> Splice:
        """Catches up with an edit that has been applied to a reference."""
        start, removed, added = splice = splices.get(self.reference, NO_CHANGE)
        if all(side.reading.is_behind for side in splices):
            return NO_CHANGE
        self._expected = None
        following = self._starts[start + removed : start + removed + 1].tolist() or [len(self._stream)]
        kept = self._starts[start : start + min(removed, added)]
        new = np.array(following * (added - len(kept)), np.int64)
        self._starts = np.concatenate([self._starts[:start], kept, new, self._starts[start + removed :]])
        self._regroup()
        own, count = self._follow(), len(self.texts)
        # The ids are the reference's, so what has changed there has changed here.
        changes = [each for each in (own, splice) if each.removed or each.added]
        head = min((each.start for each in changes), default=count)
        stop = max((each.start + each.added for each in changes), default=count)
        return Splice(head, stop - head + removed - added, stop - head)

    def search(self) -> Steps[Splice]:
        """Finds the best cut, and returns what that has changed. The steps must not go on after an edit."""
        starts, asked = self._starts.copy(), set()
        for stretch, floor in zip(self.stretches.shared, self._floors, strict=True):
            if len(stretch.wanted) > 1:
                asked.add(question := self._question(stretch))
                if question not in self._cuts:
                    self._cuts[question] = yield from self._cut(question)
                starts[list(stretch.wanted)] = floor + np.array(self._cuts[question])
                yield
        self._cuts = {question: self._cuts[question] for question in asked}
        self.is_guess = False
        return self._take(starts)

    def _question(self, stretch: Stretch) -> _Question:
        lines = (self.written.texts[index].strip().replace("\n", " ") for index in stretch.written)
        columns = [side.segments.texts for side in self.references]
        columns = [texts for texts in columns if len(texts) == len(columns[0])]
        wanted = (tuple(texts[index] for texts in columns) for index in stretch.wanted)
        return _Question(tuple(filter(None, lines)), tuple(wanted))

    def _cut(self, question: _Question) -> Steps[list[int]]:
        """A stretch's starts. Which of a reference's alternatives count is settled by a first cut."""
        (lines, wanted), resolve, rules = question, self._scorer.resolve, self._scorer.wer.rules
        references = [resolve("", texts)[1] for texts in wanted]
        starts = yield from resegment(lines, references, rules)
        if references == list(wanted):
            return starts
        text = " ".join(lines)
        for number, (start, end) in enumerate(pairwise([*starts, len(text)])):
            references[number] = resolve(text[start:end], wanted[number])[1]
            yield
        return (yield from resegment(lines, references, rules))

    def _regroup(self) -> None:
        self.stretches = (by_time if self.goes_by_time else by_recording)(self._output, self.reference)
        reading, shared = self._output.reading, self.stretches.shared
        self._facts = reading.facts_revision
        self._timings = list(map(self.written.timing, range(len(self.written.texts) * reading.traits.timed)))
        self._pieces = [index for stretch in shared for index in stretch.written]
        self._piece_of = {index: piece for piece, index in enumerate(self._pieces)}
        self._order = np.array([index for stretch in shared for index in stretch.wanted], np.int64)

    def _follow(self) -> Splice:
        """Makes the stream anew, and moves the starts as the text around them has moved."""
        shared, earlier = self.stretches.shared, self._stream
        texts = [self.written.texts[index].strip() for index in self._pieces]
        self._stream = "".join([f"{text} " for text in texts if text]).replace("\n", " ")
        self._offsets = list(accumulate([len(text) + bool(text) for text in texts], initial=0))
        bounds = [self._offsets[piece] for piece in accumulate((len(s.written) for s in shared), initial=0)]
        self._floors, sizes = bounds[:-1], [len(stretch.wanted) for stretch in shared]
        self._held = None
        if (expected := self._expected) and self._stream.startswith(expected.text, expected.start):
            self._held, self._expected = expected, None
        head, removed, added = edited_stretch(earlier, self._stream)
        starts = self._starts[self._order]
        starts = np.where(starts > head, np.maximum(starts + added - removed, head), starts)
        starts = np.clip(starts, np.repeat(self._floors, sizes), np.repeat(bounds[1:], sizes))
        starts[list(accumulate(sizes, initial=0))[:-1]] = self._floors
        moved = np.empty_like(self._starts)
        moved[self._order] = np.maximum.accumulate(starts)
        self.is_guess = len(shared) < len(moved)
        return self._take(moved)

    def _around(self, held: _Held, starts: NDArray[np.int64]) -> NDArray[np.int64]:
        """These starts, moved so that the held segment has its text and no more."""
        rank, end = self._order.tolist().index(held.segment), held.start + len(held.text)
        end += self._stream.startswith(" ", end)
        before, after = self._order[:rank], self._order[rank + 1 :]
        starts[before], starts[after] = starts[before].clip(max=held.start), starts[after].clip(min=end)
        starts[held.segment], starts[after[:1]] = held.start, end
        return starts

    def _take(self, starts: NDArray[np.int64]) -> Splice:
        starts = self._around(self._held, starts) if self._held else starts
        self._starts, ends = starts, np.empty_like(starts)
        self._sorted_starts = starts[self._order].tolist()
        ends[self._order] = [*self._sorted_starts, len(self._stream)][1:]
        self._ends = ends
        texts = [
            self._stream[start:end].strip() for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]
        start, removed, added = splice = difference(0, self.texts, texts)
        self.texts[start : start + removed] = texts[start : start + added]
        return splice if removed or added else NO_CHANGE

    def _start(self, index: int) -> int:
        """Where a segment's text starts in the stream."""
        start = self._starts.item(index)
        return self._stream.index(self.texts[index][0], start) if self.texts[index] else start

    def _to_written(self, index: int, offset: int) -> tuple[int, int] | None:
        """The written segment and offset of an offset here. An empty segment follows the word before it."""
        if not self._stream:
            return (self._pieces[0], 0) if self._pieces else None
        at = self._start(index) + offset
        if not self.texts[index] and at and self._stream[at - 1] == " ":
            at -= 1
        piece = bisect_right(self._offsets, at) - 1
        text = self.written.texts[self._pieces[piece]]
        return self._pieces[piece], len(text) - len(text.lstrip()) + at - self._offsets[piece]

    def from_written(self, index: int, offset: int) -> tuple[int, int] | None:
        """The segment and offset of an offset in a written segment. None if that is not scored."""
        if (piece := self._piece_of.get(index)) is None:
            return None
        text = self.written.texts[index]
        inside = max(0, min(offset, len(text.rstrip())) - len(text) + len(text.lstrip()))
        at = self._offsets[piece] + inside if text.strip() else max(0, self._offsets[piece] - 1)
        segment = self._order.item(bisect_right(self._sorted_starts, at) - 1)
        return segment, max(0, min(at - self._start(segment), len(self.texts[segment])))

    def place(self, index: int, offset: int) -> Place:
        found = self._to_written(index, offset)
        return self.written.place(*found) if found else Place(0, 0)

    def find(self, place: Place) -> tuple[int, int] | None:
        found = self.written.find(place)
        return found and self.from_written(*found)

    def on_lines(self, lines: range) -> range:
        pieces = [self._piece_of[index] for index in self.written.on_lines(lines) if index in self._piece_of]
        if not pieces:
            return range(0)
        start, end = self._offsets[min(pieces)], self._offsets[max(pieces) + 1]
        # With the empty segments that are placed after these words, or before the very first.
        first = bisect_right(self._sorted_starts, start) - 1 if start else 0
        stop = bisect_right(self._sorted_starts, end)
        touched = self._order[first : stop - (stop > first + 1 and self._has_text_from(stop - 1, end))]
        return range(int(touched.min()), int(touched.max()) + 1)

    def _has_text_from(self, rank: int, offset: int) -> bool:
        return bool(self._sorted_starts[rank] == offset and self.texts[self._order[rank]])

    def replacement(self, index: int, start: int, end: int, text: str) -> tuple[Place, Place, str] | None:
        """Also None if the text would not read back: line breaks, and spaces at an end, are not kept."""
        own = self.texts[index]
        wanted = own[:start] + text + own[end:]
        first, last = self._to_written(index, start), self._to_written(index, end)
        if not (first and last) or "\n" in text or wanted != wanted.strip():
            return None
        if first[0] != last[0]:  # a word with the space before or after it, where that is a line end
            old = own[start:end]
            first = self._to_written(index, end - len(old.lstrip()))
            last = self._to_written(index, start + len(old.rstrip()))
            if text or not (old.strip() and first and last) or first[0] != last[0]:
                return None
        elif own and wanted:
            line = self.written.texts[first[0]]
            left = line[: first[1]].lstrip() + text + line[last[1] :].rstrip()
            if not left or left != left.strip():
                return None
        elif not any(index in each.wanted and first[0] in each.written for each in self.stretches.shared):
            return None  # the word before an empty segment is another recording's
        elif text and self._stream and not is_unspaced(text[0]):
            text = f" {text}" if self._starts[index] else f"{text} "
        return self.written.replacement(first[0], first[1], last[1], text)
