"""The segments that differ from a draft's earlier version, and the effort that this took, kept current."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from hypref_server.files.document import difference
from hypref_server.steps import BLOCKED, Steps, Work, in_steps, in_thread, pause_in_typing

_LONG = 4000  # characters of both texts; in the editor a longer search for shifts gets a thread
_STRIDE = 512  # segments between two pauses
_SHORT_FILE = 200  # segments; so few are matched anew at each key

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
    edits = sum(each.hter.edits for each in efforts)
    words = sum(each.hter.reference_length for each in efforts)
    is_known = words and all(each.hter.score is not None or not each.counts["changed"] for each in efforts)
    hter = replace(
        efforts[0].hter, score=100 * edits / words if is_known else None, edits=edits, reference_length=words
    )
    counts = {kind: sum(each.counts[kind] for each in efforts) for kind in KINDS}
    return Effort(hter, sum(each.segments for each in efforts), sum(each.touched for each in efforts), counts)


class _Match(NamedTuple):
    """What matching the two versions has found, kept current while single segments are typed in."""

    partners: object  # the state of all but the draft's texts
    now: Version
    origins: Sequence[int | None]
    totals: Statistics  # of TER
    kinds: Counter[tuple[Kind, bool]]  # the changes by their kind, and by whether they are touched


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
        self.corrections = 0  # how often `rematching` has changed what `work` had found
        self._match: _Match | None = None
        self._is_guess = False  # whether a segment that was typed in since is still the one that it was
        self._works: tuple[object, Work[None], Work[None]] = None, Work(), Work()

    @property
    def work(self) -> Work[None]:
        """What brings the results up to date after an edit. After typing, that is only in its own segment."""
        return self._current_works()[0]

    @property
    def rematching(self) -> Work[None]:
        """`work`, and once typing pauses, the matching of all segments that confirms it."""
        return self._current_works()[1]

    def _current_works(self) -> tuple[Work[None], Work[None]]:
        texts = self.evaluation.layout, self.evaluation.text_edits
        if self._works[0] != texts:
            self._works = texts, (work := Work(self._update())), Work(self._confirm(work))
        return self._works[1:]

    def stops(self) -> list[int]:
        """The segments that a review steps through. A removed one is met at its neighbour."""
        last = self.evaluation.matching.count - 1
        return list(dict.fromkeys(min(each.segment, last) for each in self.changes)) if last >= 0 else []

    def removed_at(self, index: int) -> list[Revised]:
        """The segments that were removed just before this one; for the last, also after it."""
        below = self._at(index + 1) if index == self.evaluation.matching.count - 1 else ()
        return [each for each in (*self._at(index), *below) if each.kind == "removed"]

    def _at(self, index: int) -> Sequence[Revised]:
        return self.changes[slice(*self._bounds(index))]

    def _bounds(self, index: int) -> list[int]:
        return [bisect_left(self.changes, at, key=lambda each: each.segment) for at in (index, index + 1)]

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
        match, texts = self._match, self._texts()
        if match and match.partners == self._partners() and len(texts) > _SHORT_FILE:
            index, removed, added = difference(0, match.now.texts, texts)
            if removed == added <= 1:
                yield from self._amend(match, index, texts) if added else ()
                return
        yield from self._match_all()

    def _amend(self, match: _Match, index: int, texts: Sequence[str]) -> Steps[None]:
        """Takes one segment's new text, on the guess that the segment is still the one that it was."""
        totals, now = match.totals, match.now._replace(texts=texts)
        if (origin := match.origins[index]) is not None:
            pairs = [(self.before.texts[origin], version.texts[index]) for version in (match.now, now)]
            yield from self._score_long(pairs)
            old, new = self._statistics(pairs)
            totals = totals - old + new
        start, stop = self._bounds(index)
        start += sum(each.kind == "removed" for each in self.changes[start:stop])
        own = list(self._changed(now, index, origin))
        kinds = match.kinds - _kinds(self.changes[start:stop]) + _kinds(own)
        changes = [*self.changes[:start], *own, *self.changes[stop:]]
        self._take(changes, match._replace(now=now, totals=totals, kinds=kinds), is_guess=True)

    def _confirm(self, work: Work[None]) -> Steps[None]:
        yield from work.steps()
        if self._is_guess:
            yield from pause_in_typing()
            guess = self.changes
            yield from self._match_all()
            self.corrections += self.changes != guess

    def _match_all(self) -> Steps[None]:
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
        yield from self._score_long(pairs)
        sums = yield from in_steps(lambda some: self._statistics(some).sum(axis=0), pairs, self._cost)
        if len(self._rows) > 2 * len(pairs) + 1000:
            self._rows = {pair: self._rows[pair] for pair in pairs}
        totals = sum(sums, np.zeros(self.scorer.width))
        self._take(changes, _Match(self._partners(), now, origins, totals, _kinds(changes)), is_guess=False)

    def _take(self, changes: Sequence[Revised], match: _Match, is_guess: bool) -> None:
        self.changes, self._match, self._is_guess = changes, match, is_guess
        counts = {kind: match.kinds[kind, True] + match.kinds[kind, False] for kind in KINDS}
        touched = sum(match.kinds[kind, True] for kind in KINDS)
        self.effort = Effort(self._score(match.totals), len(match.origins), touched, counts)

    def _partners(self) -> object:
        return self.evaluation.layout, self.evaluation.reference_edits

    def _texts(self) -> Sequence[str]:
        return self.evaluation.sides.hypothesis.segments.texts[: self.evaluation.matching.count]

    def _current(self) -> Steps[Version]:
        matching, segments = self.evaluation.matching, self.evaluation.sides.hypothesis.segments
        sources: list[str] | None = None
        if self.before.sources is not None and has_sure_sources(matching):
            sources = []
            for index in range(matching.count):
                sources.append(matching.source_text(index) or "")
                if index % _STRIDE == 0:
                    yield
        return Version(self._texts(), sources, segments.ids)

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
        for count, pair in enumerate(pairs if self._live else ()):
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


def _kinds(changes: Iterable[Revised]) -> Counter[tuple[Kind, bool]]:
    return Counter((each.kind, each.is_touched) for each in changes)


def _holds_something(version: Version, index: int) -> bool:
    """Whether a segment is more than a blank line."""
    return any(column and column[index].strip() for column in version)
