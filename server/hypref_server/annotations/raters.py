"""Each rater's score, and how far the raters agree."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from hypref.significance.raters import RaterFigure, krippendorff_alpha, ratio, span_f1
from hypref_server.annotations.listing import Rating, given_scores
from hypref_server.annotations.mqm import is_draft_error
from hypref_server.annotations.scorecard import RatedSegment
from hypref_server.files.long_text import hold


class RaterScore(NamedTuple):
    """What one rater has made of the segments that they reviewed."""

    rater: str  # "" for annotations that name none
    reviewed: int
    words: int
    errors: int
    penalty: float
    per_segment: RaterFigure | None
    per_thousand_words: RaterFigure | None
    score: RaterFigure | None  # their mean, from 0 to 100


class RaterAgreement(NamedTuple):
    """How far raters agree on the segments of which at least two have judged the same text."""

    segments: int
    span_f1: RaterFigure | None
    score_alpha: RaterFigure | None  # Krippendorff's, of the scores from 0 to 100
    penalty_alpha: RaterFigure | None  # and of the penalties


def rater_scores(segments: Sequence[RatedSegment]) -> list[RaterScore]:
    rated = defaultdict(list)
    for segment in segments:
        for rater in segment.raters:
            rated[rater].append(segment)
    return [_rater_score(rater, rated[rater]) for rater in sorted(rated)]


def _rater_score(rater: str, segments: Sequence[RatedSegment]) -> RaterScore:
    own = [[each for each in segment.ratings if each.record.rater == rater] for segment in segments]
    penalties, words = list(map(_penalty, own)), [segment.words for segment in segments]
    ids = {each.placed.id for ratings in own for each in ratings}
    return RaterScore(
        rater,
        len(segments),
        math.ceil(sum(words)),
        sum(error.placed.id in ids for segment in segments for error in segment.errors),
        math.fsum(penalties),
        ratio([(penalty, 1) for penalty in penalties]),
        ratio([(1000 * penalty, count) for penalty, count in zip(penalties, words, strict=True)]),
        ratio([(segment.scores[rater], 1) for segment in segments if rater in segment.scores]),
    )


def agreement(segments: Sequence[RatedSegment]) -> RaterAgreement | None:
    """The raters' agreement; None unless two have judged the same text."""
    shared = [raters for segment in segments if len(raters := _on_shared_text(segment)) > 1]
    if not shared:
        return None
    return RaterAgreement(
        len(shared),
        span_f1([list(map(_characters, raters)) for raters in shared]),
        krippendorff_alpha([list(given_scores(chain(*raters)).values()) for raters in shared]),
        krippendorff_alpha([list(map(_penalty, raters)) for raters in shared]),
    )


def _on_shared_text(segment: RatedSegment) -> list[list[Rating]]:
    """Each rater's ratings of that text of a segment which most of them have judged."""
    judged = dict.fromkeys((hold(each.judged_text.strip()), each.record.rater) for each in segment.ratings)
    [(text, _)] = Counter(text for text, _ in judged).most_common(1)
    by_rater = defaultdict(list)
    for each in segment.ratings:
        if each.judged_text.strip() == str(text):
            by_rater[each.record.rater].append(each)
    return list(by_rater.values())


def _penalty(ratings: Iterable[Rating]) -> float:
    return math.fsum(each.penalty for each in ratings)


def _characters(ratings: Iterable[Rating]) -> set[int]:
    """The offsets that a rater's errors cover in a segment's text, without the spaces around that."""
    covered: set[int] = set()
    for each in ratings:
        record, text = each.record, each.judged_text
        if record.span and record.severity != "neutral" and is_draft_error(record.category):
            before = record.anchor.offset_of(each.nth) + len(text) - len(text.lstrip())
            start, end = (edge - before for edge in record.span)
            covered.update(range(max(start, 0), min(end, len(text.strip()))))
    return covered
