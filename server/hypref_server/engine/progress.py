"""How much of a catalogue is translated."""

from typing import NamedTuple

from hypref_server.engine.matching import Matching
from hypref_server.engine.sides import Sides


class TranslationProgress(NamedTuple):
    translated: int
    untranslated: int  # entries that are blank or marked as new, and keys that only the source locale has


def progress_of(sides: Sides, matching: Matching) -> TranslationProgress | None:
    """A catalogue's progress. None for other drafts, and beside a reference: a blank is a fault there."""
    own, join = sides.hypothesis.segments, matching.locale_join
    if sides.references or not (join or (own.texts and own.facts(0).state)):
        return None
    entries = ((own.facts(index), text, matching.source_text(index)) for index, text in enumerate(own.texts))
    to_do = [
        facts.is_untranslated(text, source)
        for facts, text, source in entries
        if source and source.strip() and facts.state != "locked"
    ]
    lacking = sum(bool(join.source.segments.texts[index].strip()) for index in join.lacking) if join else 0
    return TranslationProgress(to_do.count(False), to_do.count(True) + lacking)
