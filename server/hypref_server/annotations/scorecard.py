"""A review's scorecard as plain data: its errors, what they cost, and whether that passes."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from hypref.text.excerpts import plural
from hypref.text.words import WORDS, count_words, is_unspaced
from hypref_server.annotations.listing import Placed, Rating, given_scores
from hypref_server.annotations.mqm import segment_penalty, standard_name, typology
from hypref_server.annotations.review import Review
from hypref_server.engine.sides import short_name
from hypref_server.files.long_text import Held
from hypref_server.project.settings.review import SEVERITIES, ReviewSettings


class MarkedError(NamedTuple):
    """An annotation that is no approval, with what a reader needs beside it."""

    placed: Placed  # its category, severity, comment, rater, `status`, and any span in the source
    marked_in: Held
    span: tuple[int, int] | None  # in that text; empty for a place, None for the segment as a whole
    penalty: float  # to its rater. The segment's is the mean over its raters

    @property
    def before(self) -> str:
        """The text that the error was marked in."""
        return str(self.marked_in)


class RatedSegment(NamedTuple):
    """A segment that somebody has reviewed."""

    index: int  # type: ignore[assignment]
    line: int  # from 1
    source: str | None
    text: str  # as it is now
    words: float  # of the source or, if it has none, of the text that was judged
    penalty: float  # the mean of its raters' sums
    scores: Mapping[str, float]  # from 0 to 100, by rater
    errors: Sequence[MarkedError]
    ratings: Sequence[Rating]  # all that the above rests on

    @property
    def raters(self) -> set[str]:
        return {each.record.rater for each in self.ratings}

    @property
    def score(self) -> float | None:
        return fmean(self.scores.values()) if self.scores else None


class ReviewTotals(NamedTuple):
    """What the reviewed segments add up to, as they were judged: correcting them changes nothing here."""

    segments: int  # reviewed or not
    reviewed: int
    words: int
    penalty: float
    score: float | None  # the mean of the segments that have one
    pass_mark: float | None  # the highest penalty for 1,000 words that passes

    @property
    def per_segment(self) -> float | None:
        return self.penalty / self.reviewed if self.reviewed else None

    @property
    def per_thousand_words(self) -> float | None:
        return 1000 * self.penalty / self.words if self.words else None

    @property
    def passed(self) -> bool | None:
        """The verdict; None without a pass mark, or if no word has been reviewed."""
        if self.pass_mark is None or self.per_thousand_words is None:
            return None
        return round(self.per_thousand_words, 9) <= self.pass_mark  # tenths do not add up exactly


class CategoryRow(NamedTuple):
    category: str
    counts: Mapping[str, int]  # of all raters' marks, for each of `SEVERITIES`
    penalty: float  # its share of the total


class DraftCard(NamedTuple):
    """One draft's part of a scorecard."""

    name: str  # enough of its path to tell it from the others, and its system
    path: Path
    system: str | None
    totals: ReviewTotals
    segments: Sequence[RatedSegment]
    orphans: Sequence[MarkedError]  # errors whose segment is gone, and which do not count


class Scorecard(NamedTuple):
    """The scorecard of one draft or of many. `raters.py` has each rater's score and their agreement."""

    totals: ReviewTotals
    categories: Sequence[CategoryRow]  # those with an error, in the order of the typology
    statuses: Mapping[str, int]  # the errors that are open, changed, fixed and orphaned
    drafts: Sequence[DraftCard]
    settings: ReviewSettings  # the first draft's
    notices: Sequence[str]  # what a reader must know to trust the figures

    @property
    def segments(self) -> list[RatedSegment]:
        return [segment for draft in self.drafts for segment in draft.segments]


def build_scorecard(reviews: Sequence[Review]) -> Scorecard:
    """The scorecard of one or more settled reviews."""
    paths = [review.evaluation.sides.hypothesis.path for review in reviews]
    drafts, settings = [_draft_card(review, paths) for review in reviews], reviews[0].settings
    segments = [segment for draft in drafts for segment in draft.segments]
    marks = {draft.totals.pass_mark for draft in drafts}
    totals = _totals(
        sum(d.totals.segments for d in drafts), segments, settings.pass_mark if len(marks) == 1 else None
    )
    statuses = Counter(error.placed.status for segment in segments for error in segment.errors)
    statuses["orphaned"] = sum(len(draft.orphans) for draft in drafts)
    by_status = {status: statuses[status] for status in ("open", "changed", "fixed", "orphaned")}
    notices = list(_notices(reviews, segments, statuses["orphaned"]))
    return Scorecard(totals, _categories(segments, settings), by_status, drafts, settings, notices)


def _draft_card(review: Review, among: Sequence[Path]) -> DraftCard:
    sides = review.evaluation.sides
    rated = review.ratings().items()
    segments = [_rated(review, *each) for each in rated if each[0] < len(sides.hypothesis.segments.texts)]
    lost = [(each, review.sidecar.records[each.id]) for each in review.placed() if each.segment is None]
    orphans = [
        MarkedError(each, record.anchor.held_text, record.span, 0.0)
        for each, record in lost
        if not each.is_approval
    ]
    totals = _totals(review.progress().segments, segments, review.settings.pass_mark)
    name = short_name(sides.hypothesis.path, among) + (f"@{sides.system}" if sides.system else "")
    return DraftCard(name, sides.hypothesis.path, sides.system, totals, segments, orphans)


def _rated(review: Review, index: int, ratings: Sequence[Rating]) -> RatedSegment:
    segments = review.evaluation.sides.hypothesis.segments
    source = review.evaluation.matching.source_text(index)
    return RatedSegment(
        index,
        segments.line_number(index),
        source,
        segments.texts[index],
        _words(ratings[0].judged_text if source is None else source),
        segment_penalty([(each.record.rater, each.penalty) for each in ratings]),
        given_scores(ratings),
        [
            MarkedError(placed, record.anchor.held_text, record.span, cost)
            for record, placed, nth, cost in ratings
            if record.kind == "annotation" and not nth and not placed.is_approval
        ],
        ratings,
    )


def _words(text: str) -> float:
    """A text's words: what stands between spaces or, in a script without any, two characters."""
    if text.isascii():
        return len(text.split())
    return sum(count_words(WORDS.split(each)) if any(map(is_unspaced, each)) else 1 for each in text.split())


def _totals(size: int, segments: Sequence[RatedSegment], pass_mark: float | None) -> ReviewTotals:
    scores = [score for each in segments if (score := each.score) is not None]
    words = math.ceil(sum(each.words for each in segments))
    penalty = math.fsum(each.penalty for each in segments)
    return ReviewTotals(size, len(segments), words, penalty, fmean(scores) if scores else None, pass_mark)


def _categories(segments: Iterable[RatedSegment], settings: ReviewSettings) -> list[CategoryRow]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    shares: dict[str, list[float]] = defaultdict(list)
    offered = {standard_name(name): name for name in typology(settings)}
    for segment in segments:
        for error in segment.errors:
            name = standard_name(error.placed.category)
            counts[name][error.placed.severity] += 1
            shares[name].append(error.penalty / len(segment.raters))
    # Any other name stands with the offered ones of its family, as Style/Awkward does with Style.
    families = [name.partition("/")[0] for name in offered]

    def position(name: str) -> tuple[int, int, str]:
        family = name.partition("/")[0]
        return [*families, family].index(family), [*offered, name].index(name), name

    return [
        CategoryRow(
            offered.get(name, name),
            {each: counts[name][each] for each in SEVERITIES},
            math.fsum(shares[name]),
        )
        for name in sorted(counts, key=position)
    ]


def _notices(reviews: Sequence[Review], segments: Sequence[RatedSegment], orphans: int) -> Iterator[str]:
    if unsourced := sum(segment.source is None for segment in segments):
        yield f"The draft's own words are counted for {plural(unsourced, 'segment')} without a source."
    yield from (problem for review in reviews for problem in review.problems)
    if orphans:
        yield f"Not counted, since the segment is gone: {plural(orphans, 'error')}."
    if len({review.settings.pass_mark for review in reviews}) > 1:
        yield "The drafts have different pass marks, so each has its own verdict, and the total has none."
    if any(review.settings.weights != reviews[0].settings.weights for review in reviews):
        yield "The drafts have different weights. Each is scored by its own."
