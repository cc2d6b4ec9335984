"""From a segment to its candidates."""

from collections.abc import Sequence

import numpy as np

from hypref.segment import Segment
from hypref_server.findings.suspects.candidates import (
    IN_REFERENCE,
    LEVELS,
    LEVELS_PER_LOG_ODDS,
    Candidates,
    Suspect,
    pack,
    support,
)
from hypref_server.findings.suspects.features import features_of
from hypref_server.findings.suspects.model import Model
from hypref_server.findings.suspects.witnesses import Pair, Witnesses, pairs_of, witnesses_of
from hypref_server.findings.suspects.words import placed_words

Span = tuple[int, int]

_SMALL_WORD = 3  # characters
_MUCH_LONGER = 0.3  # `line_too_long` at about 1.65 times the length


def candidates_of(segment: Segment, model: Model) -> Candidates | None:
    witnesses = witnesses_of(segment.references, tuple(segment.peers))
    words, spans = placed_words(segment.hypothesis)
    if not (witnesses and words):
        return None
    features = features_of(words, len(segment.hypothesis), witnesses)
    own, joints = _supports(words, witnesses), _supports(pairs_of(words), witnesses)
    scaled = model.log_odds(features, witnesses) * LEVELS_PER_LOG_ODDS + LEVELS // 2
    levels: list[int] = scaled.clip(1, LEVELS - 1).astype(np.int64).tolist()
    # Nothing can be said against a word that a reference (or else every peer) has with both its neighbours.
    enough = IN_REFERENCE if witnesses.references else witnesses.peers
    for at, repeated in enumerate(features.repeated):
        if joints[at] >= enough and joints[at + 1] >= enough and not repeated:
            levels[at] = 0
    levels = _bridged(levels, spans)
    costs = _costs(levels, spans)
    suspects = [
        Suspect(
            *(levels[at], costs[at], at, *spans[at], own[at], joints[at], joints[at + 1]),
            repeated=features.repeated[at] > 0,
            other_script=features.other_script[at] > 0,
        )
        for at in sorted(range(len(words)), key=levels.__getitem__, reverse=True)
        if levels[at]
    ]
    too_long = features.line_too_long[0] > _MUCH_LONGER
    return Candidates(pack(suspects), witnesses.references, witnesses.peers, too_long) if suspects else None


def _supports(units: Sequence[str | Pair], witnesses: Witnesses) -> list[int]:
    references, peers = witnesses.in_references.get, witnesses.in_peers.get
    return [support(references(unit, 0), peers(unit, 0)) for unit in units]


def _bridged(levels: Sequence[int], spans: Sequence[Span]) -> list[int]:
    """A comma or small word is marked as soon as both its neighbours are, so that they form one span."""
    bridged = list(levels)
    for at in range(1, len(levels) - 1):
        if spans[at][1] - spans[at][0] <= _SMALL_WORD:
            bridged[at] = max(levels[at], min(levels[at - 1], levels[at + 1]) - 1)
    return bridged


def _costs(levels: Sequence[int], spans: Sequence[Span]) -> list[int]:
    """Of two neighbours, the one that is marked second pays for the space between them."""
    costs = [end - start for start, end in spans]
    for at in range(1, len(spans)):
        costs[at - (levels[at - 1] < levels[at])] += spans[at][0] - spans[at - 1][1]
    return costs
