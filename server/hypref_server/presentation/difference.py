"""The word difference: each stretch of the hypothesis that the reference words otherwise."""

from itertools import groupby
from typing import NamedTuple

from hypref import Alignment


class Change(NamedTuple):
    """Where the hypothesis has `start..end`, the reference has `wanted`. Either can be empty."""

    start: int
    end: int
    wanted: str


def changes(alignment: Alignment, reference: str) -> list[Change]:
    """Edits next to each other make one change: a phrase reads better than its words in turn."""
    own, other = alignment.hypothesis_tokens, alignment.reference_tokens
    found = []
    for matches, group in groupby(alignment.edits, key=lambda edit: edit.kind == "match"):
        if matches:
            continue
        edits = list(group)
        here = own[edits[0].hypothesis.start : edits[-1].hypothesis.stop]
        there = other[edits[0].reference.start : edits[-1].reference.stop]
        wanted = reference[there[0].start : there[-1].end] if there else ""
        if here:
            found.append(Change(here[0].start, here[-1].end, wanted))
        else:
            place = own[edits[0].hypothesis.start - 1].end if edits[0].hypothesis.start else 0
            found.append(Change(place, place, wanted))
    return found
