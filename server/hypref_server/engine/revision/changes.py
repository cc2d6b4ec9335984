"""The segments that differ from a draft's earlier version, and the effort that this took, kept current."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple, cast

import numpy as np

from hypref.metrics.base import Score, Statistics
from hypref.metrics.ter import TerScore
from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.revision.earlier import Earlier, Version, has_sure_sources, read_earlier
from hypref_server.engine.revision.tracing import links_in_order, trace
from hypref_server.steps import BLOCKED, Steps, Work, in_steps, in_thread

_LONG = 4000  # characters of both texts; in the editor a longer search for shifts gets a thread
_STRIDE = 512  # segments between two pauses

Kind = Literal["changed", "new", "removed"]
KINDS: tuple[Kind, ...] = ("changed", "new", "removed")
_TextPair = tuple[str, str]  # before and after


class Revised(NamedTuple):
    """A segment that is not as it was."""

    kind: Kind
    segment: int  # for a removed one, the segment that now stands in its place; this may be past the last
    origin: int | None  # its index in the earlier version
    before: str
    after: str
    earlier_source: str | None = None  # if it is removed, or its source has changed

    @property
    def is_touched(self) -> bool:
        """Whether somebody has written in it: a change of the source alone is no work on the draft."""
        return self.kind == "new" or (self.kind == "changed" and self.before != self.after)


class Effort(NamedTuple):
    """How much was done to a draft. HTER is over the segments that both versions have."""

    hter: TerScore
    segments: int
    touched: int
    counts: Mapping[Kind, int]

    @property
    def share(self) -> float | None:
        return self.touched / self.segments if self.segments else None


def total_effort(efforts: Sequence[Effort]) -> Effort:
    """The effort on several drafts together. Of HTER's parts, only `edits` and the length are summed."""
    edits, words = (
        sum(each.hter.edits for each in efforts),
        sum(each.hter.reference_length for each in efforts),
    )
    is_known = words and all(each.hter.score is not None or not each.counts["changed"] for each in efforts)
    hter = replace(
        efforts[0].hter, score=100 * edits / words if is_known else None, edits=edits, reference_length=words
    )
    counts = {kind: sum(each.counts[kind] for each in efforts) for kind in KINDS}
    return Effort(hter, sum(each.segments for each in efforts), sum(each.touched for each in efforts), counts)


class Revision:
    """An evaluation's draft against an earlier version, which no check or other score ever sees.

    `changes`, in the order of the file, and `effort` are those of the latest `work` that was done.
    """

    def __init__(self, evaluation: Evaluation, earlier: Earlier, live: bool = False) -> None:
        self.evaluation, self.earlier, self._live = evaluation, earlier, live
        self.before = read_earlier(earlier, evaluation.sides)
        own = evaluation.scorer
        options = replace(own.options, metrics=("ter",))
        self.scorer = Scorer(
            options, replace(own.setup, references="1", alternatives=False, optional_words=False)
        )
        self.changes: Sequence[Revised] = ()
        self.effort: Effort | None = None
        self._rows: dict[_TextPair, bytes] = {}
        self._long_job: Future[object] | None = None
        self._work: tuple[object, Work[None]] = None, Work()

    @property
    def work(self) -> Work[None]:
        """What brings the results up to date. It begins anew after an edit, but scores only the new texts."""
        texts = self.evaluation.layout, self.evaluation.text_edits
        if self._work[0] != texts:
            self._work = texts, Work(self._update())
        return self._work[1]

    def stops(self) -> list[int]:
        """The segments that a review steps through. A removed one is met at its neighbour."""
        last = self.evaluation.matching.count - 1
        return list(dict.fromkeys(min(each.segment, last) for each in self.changes)) if last >= 0 else []

    def removed_at(self, index: int) -> list[Revised]:
        """The segments that were removed just before this one; for the last, also after it."""
        below = self._at(index + 1) if index == self.evaluation.matching.count - 1 else ()
        return [each for each in (*self._at(index), *below) if each.kind == "removed"]

    def _at(self, index: int) -> Sequence[Revised]:
        start, stop = (
            bisect_left(self.changes, at, key=lambda each: each.segment) for at in (index, index + 1)
        )
        return self.changes[start:stop]

    def change_of(self, index: int) -> Revised | None:
        return next((each for each in self._at(index) if each.kind != "removed"), None)

    def line_hter(self, index: int) -> Score:
        """The HTER of one of the draft's segments; a new one has none."""
        change, text = self.change_of(index), self.evaluation.sides.hypothesis.segments.texts[index]
        score = self.hter(change.before if change else text, text)
        return Score(None, score.signature) if change and change.kind == "new" else score

    def hter(self, before: str, after: str) -> TerScore:
        """One segment's HTER."""
        row = self._rows.get((before, after)) or self._statistics([(before, after)]).tobytes()
        return self._score(np.frombuffer(row))

    def _update(self) -> Steps[None]:
        now = yield from self._current()
        origins = yield from trace(self.before, now)
        changes: list[Revised] = []
        pairs: list[_TextPair] = []
        for index, origin in enumerate(origins):
            pairs += [] if origin is None else [(self.before.texts[origin], now.texts[index])]
            changes += self._changed(now, index, origin)
            if index % _STRIDE == 0:
                yield
        changes += yield from self._removed(origins)
        changes.sort(key=lambda each: (each.segment, each.kind != "removed"))
        if self._live:
            yield from self._score_long(pairs)
        sums = yield from in_steps(lambda some: self._statistics(some).sum(axis=0), pairs, self._cost)
        if len(self._rows) > 2 * len(pairs) + 1000:
            self._rows = {pair: self._rows[pair] for pair in pairs}
        hter = self._score(sum(sums, np.zeros(self.scorer.width)))
        counts = {kind: sum(each.kind == kind for each in changes) for kind in KINDS}
        self.changes = changes
        self.effort = Effort(hter, len(origins), sum(each.is_touched for each in changes), counts)

    def _current(self) -> Steps[Version]:
        matching, segments = self.evaluation.matching, self.evaluation.sides.hypothesis.segments
        sources: list[str] | None = None
        if self.before.sources is not None and has_sure_sources(matching):
            sources = []
            for index in range(matching.count):
                sources.append(matching.source_text(index) or "")
                if index % _STRIDE == 0:
                    yield
        return Version(segments.texts[: matching.count], sources, segments.ids)

    def _changed(self, now: Version, index: int, origin: int | None) -> Iterator[Revised]:
        text, before = now.texts[index], self.before
        if origin is None:
            if _holds_something(now, index):
                yield Revised("new", index, None, "", text)
            return
        source = None
        if before.sources and now.sources and before.sources[origin] != now.sources[index]:
            source = before.sources[origin]
        if before.texts[origin] != text or source is not None:
            yield Revised("changed", index, origin, before.texts[origin], text, source)

    def _removed(self, origins: Sequence[int | None]) -> Steps[list[Revised]]:
        before = self.before
        gone = sorted(set(range(len(before.texts))).difference(origins))
        unmoved = (yield from links_in_order(origins)) if gone else []
        removed = []
        for origin in (origin for origin in gone if _holds_something(before, origin)):
            above = bisect_left(unmoved, (origin, 0))
            place = unmoved[above - 1][1] + 1 if above else 0
            source = before.sources[origin] if before.sources else None
            removed.append(Revised("removed", place, origin, before.texts[origin], "", source))
            yield
        return removed

    def _score_long(self, pairs: Sequence[_TextPair]) -> Steps[None]:
        for count, pair in enumerate(pairs):
            while len(pair[0]) + len(pair[1]) > _LONG and pair not in self._rows:
                if self._long_job is None:
                    self._long_job = in_thread(partial(self._statistics, [pair]))
                while not self._long_job.done():  # which may be that of an earlier keystroke
                    yield BLOCKED
                job, self._long_job = self._long_job, None
                job.result()
            if count % _STRIDE == 0:
                yield

    def _cost(self, pair: _TextPair) -> int:
        return 2 if pair in self._rows else 20 + len(pair[1]) * (1 if pair[0] == pair[1] else 8)

    def _statistics(self, pairs: Sequence[_TextPair]) -> Statistics:
        """TER's rows with the earlier text as the hypothesis, and its correction as the reference."""
        new = [pair for pair in dict.fromkeys(pairs) if pair not in self._rows]
        rows = self.scorer.statistics([Segment(before, [after]) for before, after in new])
        self._rows.update(zip(new, (row.tobytes() for row in rows), strict=True))
        return np.frombuffer(b"".join(map(self._rows.__getitem__, pairs))).reshape(len(pairs), -1)

    def _score(self, totals: Statistics) -> TerScore:
        score = cast(TerScore, self.scorer.corpus_scores(totals.tolist())["ter"])
        return replace(score, signature=f"h{score.signature}")


def _holds_something(version: Version, index: int) -> bool:
    """Whether a segment is more than a blank line."""
    return any(column and column[index].strip() for column in version)
