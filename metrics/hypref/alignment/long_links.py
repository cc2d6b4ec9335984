"""Linking the runs of a long line one length at a time. A line that loops has too many runs to list."""

from bisect import bisect_left
from functools import partial

import numpy as np

from hypref.alignment.nearest import Link, Linked, link_nearest
from hypref.alignment.suffixes import Indexes, Suffixes


def link_runs_by_length(hypothesis: list[str], reference: list[str], linked: Linked) -> list[Link]:
    suffixes = Suffixes(hypothesis, reference)
    links: list[Link] = []
    length = suffixes.longest_repeat
    while length > 1:
        room = _room(linked)
        places = _shared(suffixes, room, length)
        if not len(places):
            length = bisect_left(range(1, length), True, key=partial(_none_shared, suffixes, room))
            continue
        sides = (places >= suffixes.reference_start).astype(np.int64)
        columns = suffixes.names(places, length), sides, places - sides * suffixes.reference_start
        links += link_nearest(zip(*(column.tolist() for column in columns), strict=True), length, linked)
        length -= 1
    return links


def _room(linked: Linked) -> Indexes:
    """For each place, how many unlinked words follow in a row."""
    taken = np.frombuffer(linked[0] + b"\1" + linked[1] + b"\1", dtype=np.uint8)
    places = np.arange(len(taken))
    next_taken: Indexes = np.minimum.accumulate(np.where(taken, places, len(taken))[::-1])[::-1]
    return next_taken - places


def _shared(suffixes: Suffixes, room: Indexes, length: int) -> Indexes:
    """The places of the unlinked stretches of this length that both sides have."""
    places = np.flatnonzero(room >= length)
    names = suffixes.names(places, length)
    # Sorted, a name that both sides have shows as an even key with the next odd one after it.
    keys = np.sort(2 * names + (places >= suffixes.reference_start))
    shared = keys[1:][keys[1:] ^ keys[:-1] == 1] >> 1
    return places[np.isin(names, shared)] if len(shared) else places[:0]


def _none_shared(suffixes: Suffixes, room: Indexes, length: int) -> bool:
    return not len(_shared(suffixes, room, length))
