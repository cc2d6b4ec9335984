"""Where a finding's diagnostic in an editor differs from its line in `hypref check`."""

from collections.abc import Sequence

from hypref.text.excerpts import naming_reference
from hypref.text.words import is_word_character
from hypref_server.checks.base import Finding
from hypref_server.engine.segment_findings import is_notable
from hypref_server.files.document import Place


def as_shown(finding: Finding, references: Sequence[str], above_hover: bool) -> Finding:
    """A finding whose link names its reference. `above_hover`, the `score` hint has no figures."""
    if above_hover and not is_notable(finding):
        return finding._replace(message=f"Differs from {'each' if references[1:] else 'the'} reference.")
    if finding.related and references[1:]:
        message = naming_reference(finding.related.message, references[finding.related.reference])
        return finding._replace(related=finding.related._replace(message=message))
    return finding


def gap_at(place: Place, line: str) -> tuple[Place, Place]:
    """What to underline for words that are missing at a place: the space there, if there is one.

    Within a line, editors widen an empty range to the word that it touches, which is a right one.
    """
    if not 0 < place.column < len(line):
        return place, place
    is_first = is_word_character(line[place.column]) and not is_word_character(line[place.column - 1])
    start = place.column - is_first
    return Place(place.line, start), Place(place.line, start + 1)
