"""Runs `coverage` and its check on pairs of a translation and its source, without files."""

from hypref.inference import running
from hypref.segment import Segment
from hypref_server.checks.base import Context, ScoredSegment
from hypref_server.project.settings.schema import CheckSettings
from tests.support.made_up_answers import scorer_for


def linked_lines(pairs, model=None):
    """A `ScoredSegment` for each pair, with the model's answer."""
    scorer = scorer_for("coverage", coverage={"model": model} if model else {})
    answers = {}
    segments = [Segment(text, [""], answers=answers, source=source) for text, source in pairs]
    answers |= running.answer_all(query for segment in segments for query in scorer.queries(segment))
    context = Context(scorer, CheckSettings(), [])
    return [ScoredSegment(segment, {}, context, segment.source) for segment in segments]
