"""The word difference: each stretch of the hypothesis that the reference words otherwise."""

from typing import NamedTuple

from hypref.metrics.wer import Alignment
from hypref_server.engine.counterparts import differing_runs


class Change(NamedTuple):
    """Where the hypothesis has `start..end`, the reference has `wanted`. Either can be empty."""

    start: int
    end: int
    wanted: str


def changes(alignment: Alignment, reference: str) -> list[Change]:
    own, other = alignment.hypothesis_tokens, alignment.reference_tokens
    found = []
    for here, there in differing_runs(alignment):
        wanted = reference[other[there[0]].start : other[there[-1]].end] if there else ""
        if here:
            found.append(Change(own[here[0]].start, own[here[-1]].end, wanted))
        else:
            place = own[here.start - 1].end if here.start else 0
            found.append(Change(place, place, wanted))
    return found
