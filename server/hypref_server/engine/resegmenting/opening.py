"""Cutting a pair's outputs anew when it is read."""

from collections.abc import Sequence
from dataclasses import replace

from hypref.scorer import Scorer
from hypref.text.rules import TokenRules
from hypref_server.engine.effective_settings import scorer_for
from hypref_server.engine.resegmenting.recut import RecutSegments
from hypref_server.engine.sides import Side, Sides
from hypref_server.errors import InputError
from hypref_server.project.settings.schema import Settings
from hypref_server.steps import pausing

MOST_WORDS = 200_000  # of a recording, some 20 hours: the time grows with the square of this


def resegmented(sides: Sides, settings: Settings) -> Sides:
    """The sides with the hypothesis and its peers in the segments of the first reference."""
    scorer, first = scorer_for(sides, settings), sides.references[0]
    alike = [side for side in sides.references if side.segments.ids == first.segments.ids]
    # A cue is shown at other times than it is spoken, and single words are too short to be hit.
    has_spoken_times = first.reading.traits.sclite_defaults and not first.reading.traits.timed_words

    def recut(side: Side) -> Side:
        has_times = side.reading.traits.timed_words and has_spoken_times
        segments = RecutSegments(side, alike, scorer, goes_by_time=has_times and settings.resegment is None)
        for written, wanted in segments.stretches.shared:
            for each, indexes in ((side, written), (first, wanted)) if len(wanted) > 1 else ():
                _refuse_too_long(each, [each.segments.texts[index] for index in indexes], scorer)
        for _ in pausing(segments.search()):
            pass
        side.reading.traits = side.reading.traits._replace(plain=False)  # a line is no longer a segment
        return replace(side, segments=segments, recut=segments)

    # What the hypothesis's own file holds beside it is in the segments that it had.
    source = None if sides.source and sides.source.reading is sides.hypothesis.reading else sides.source
    return replace(
        sides, hypothesis=recut(sides.hypothesis), peers=tuple(map(recut, sides.peers)), source=source
    )


def _refuse_too_long(side: Side, texts: Sequence[str], scorer: Scorer) -> None:
    if sum(map(len, texts)) <= MOST_WORDS:
        return
    rules = TokenRules(scorer.wer.rules.tokenize)  # without the normalisers, which may be slow
    if (words := sum(len(rules.tokens(text)) for text in texts)) > MOST_WORDS:
        raise InputError(
            f"{side.path} would be resegmented in one piece of {words:,} words; the limit is {MOST_WORDS:,}. "
            "Give each recording or document a file of its own, in two folders."
        )
