"""Runs `coverage` and its check on pairs of a translation and its source, without files."""

from hypref.inference import running
from hypref.metrics.coverage import Coverage
from hypref.segment import Segment
from hypref_server.checks.base import Context, ScoredSegment
from hypref_server.project.settings.schema import CheckSettings
from tests.support.made_up_answers import scorer_for


def with_nearby(pairs):
    """These pairs, each with the nearby sources that it has if they are a file's lines."""
    offsets = [offset for offset in range(-Coverage.reach, Coverage.reach + 1) if offset]
    sources = {at: source for at, (_, source) in enumerate(pairs) if source.strip()}
    return [
        (*pair, tuple((offset, sources[at + offset]) for offset in offsets if at + offset in sources))
        for at, pair in enumerate(pairs)
    ]


def linked_lines(pairs, model=None):
    """A `ScoredSegment` for each pair, with the model's answer. A third item is its `nearby` sources."""
    scorer = scorer_for("coverage", coverage={"model": model} if model else {})
    answers = {}
    segments = [Segment(text, [""], None, (), answers, *source) for text, *source in pairs]
    answers |= running.answer_all(query for segment in segments for query in scorer.queries(segment))
    context = Context(scorer, CheckSettings(), [])
    return [ScoredSegment(segment, {}, context, segment.source) for segment in segments]
