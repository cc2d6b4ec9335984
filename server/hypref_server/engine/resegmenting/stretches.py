"""Which of an output's own segments go with which of the reference's: by recording, document or time."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise, product, starmap
from typing import NamedTuple

import numpy as np

from hypref_server.engine.folders import document_names
from hypref_server.engine.joins.by_id import stem_of
from hypref_server.engine.sides import Side
from hypref_server.formats.facts import Timing
from hypref_server.formats.key_names import DOCUMENTS, RECORDINGS, plain

# What follows the recording's name in an utterance's id: its number, or its start and end.
_ID_ENDINGS = re.compile(r"[-_:.]?[\d.]+$"), re.compile(r"[-_:.]?[\d.]+[-_][\d.]+$")


class Stretch(NamedTuple):
    """Segments of the output and of the reference that hold the same speech, each in spoken order."""

    written: Sequence[int]
    wanted: Sequence[int]  # never empty


class Stretches(NamedTuple):
    """Every segment of the reference, each in one stretch. Output that is in none is not scored."""

    shared: list[Stretch]
    unknown: dict[str, int]  # the recordings that only the output has, each with its first segment
    silent: list[str]  # those that only the reference has


def by_recording(output: Side, reference: Side) -> Stretches:
    """A stretch for each recording or document, less the output whose middle is in an excluded region."""
    recordings, excluded = _recordings(output, reference), _excluded(reference)
    if not (excluded and output.reading.traits.timed):
        return recordings

    def scored(written: Sequence[int], wanted: Sequence[int]) -> Stretch:
        regions = excluded.get(_timing(reference, wanted[0]).recording.casefold(), ())
        middles = ((index, _timing(output, index).middle) for index in written)
        kept = [index for index, at in middles if not any(each.start <= at < each.end for each in regions)]
        return Stretch(kept, wanted)

    return recordings._replace(shared=list(starmap(scored, recordings.shared)))


def _recordings(output: Side, reference: Side) -> Stretches:
    """A stretch for each recording or document; one for all, unless both files tell them apart."""
    own, theirs = (
        _groups(side, names)
        for side, names in zip((output, reference), _names(output, reference), strict=True)
    )
    ids, wanted_ids = output.segments.ids, reference.segments.ids
    if ids and wanted_ids and set(ids) == set(wanted_ids):  # files with ids come in any order
        places = {id: place for place, id in enumerate(wanted_ids)}
        own = {name: sorted(group, key=lambda index: places[ids[index]]) for name, group in own.items()}
    excluded = _excluded(reference)  # which may be all that it has of a recording
    return Stretches(
        [Stretch(own.get(name, ()), wanted) for name, wanted in theirs.items()],
        {name: group[0] for name, group in own.items() if name not in theirs and name not in excluded},
        [name for name in theirs if name not in own],
    )


def by_time(output: Side, reference: Side) -> Stretches:
    """A stretch for each segment of the reference, with the words that sclite gives it.

    Each segment or excluded region in turn takes words until the middle of one is no longer before its end.
    The last takes all that are left.
    """
    recordings, excluded, shared = _recordings(output, reference), _excluded(reference), list[Stretch]()
    for written, wanted in recordings.shared:
        takers: list[tuple[Timing, int | None]] = [(_timing(reference, index), index) for index in wanted]
        takers += [(region, None) for region in excluded.get(takers[0][0].recording.casefold(), ())]
        takers.sort(key=lambda taker: taker[0].start)
        # sclite keeps a segment's end in single precision, which decides on a word that it halves.
        ends = np.array([*(timing.end for timing, _ in takers[:-1]), np.inf], np.float32)
        middles = np.maximum.accumulate([_timing(output, index).middle for index in written])
        stops = np.maximum.accumulate(np.searchsorted(middles, ends.astype(float))).tolist()
        for (_, index), (start, stop) in zip(takers, pairwise([0, *stops]), strict=True):
            shared += [] if index is None else [Stretch(written[start:stop], [index])]
    return recordings._replace(shared=shared)


def _timing(side: Side, index: int) -> Timing:
    return side.segments.timing(index) or Timing(0, 0)


def _excluded(reference: Side) -> dict[str, list[Timing]]:
    """The regions that are not scored, by their recording's name in lower case."""
    regions = defaultdict(list)
    for region in reference.reading.excluded:
        regions[region.recording.casefold()].append(region)
    return regions


def _groups(side: Side, names: Sequence[str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for index, name in enumerate(names):
        groups[name].append(index)
    for group in groups.values() if side.reading.traits.timed else ():
        group.sort(key=lambda index: _timing(side, index).start)
    return groups


def _names(output: Side, reference: Side) -> tuple[Sequence[str], Sequence[str]]:
    """Each side's recording for each segment, in the finest way of naming them on which the two agree."""
    own, theirs = (list(_declared(side)) for side in (output, reference))
    own_ids, their_ids = (_from_ids(side) for side in (output, reference))
    # A whole id may be a recording's name, but not on both sides, or there would be nothing to cut.
    ways = [
        way
        for way in product([*own, *own_ids], [*theirs, *their_ids])
        if list(way) != own_ids[:1] + their_ids[:1]
    ]
    if agreeing := [(one, other) for one, other in ways if set(one) == set(other)]:
        return max(agreeing, key=lambda way: len(set(way[0])))
    for one, other in [*product([*own, *own_ids], theirs), *product([*own, *own_ids[:1]], their_ids[1:2])]:
        if not set(one).isdisjoint(other):
            return one, other
    count = len(output.segments.texts)
    documents = list(dict.fromkeys(theirs[0])) if theirs else []
    if theirs and not own and count == len(documents):  # a line for each
        return documents, theirs[0]
    several = [len(set(names[0])) > 1 for names in (own, theirs) if names]
    are_timed = output.reading.traits.timed and reference.reading.traits.timed
    if own and theirs and (any if are_timed else all)(several):  # none is shared, which is an error
        return own[0], theirs[0]
    return [""] * count, [""] * len(reference.segments.texts)


def _declared(side: Side) -> Iterator[list[str]]:
    """The recordings or documents of a side's segments, in each way in which its file gives them."""
    reading, size = side.reading, len(side.segments.texts)
    timings = map(side.segments.timing, range(size if reading.traits.timed else 0))
    keys = (key for name in (*DOCUMENTS, *RECORDINGS) for key in reading.key_names if plain(key) == name)
    found = [[timing.recording if timing else "" for timing in timings], *map(reading.values, keys)]
    if files := document_names(side):
        yield from (
            [f"{file} {name}" for file, name in zip(files, each, strict=True)] for each in filter(any, found)
        )
        yield list(files)
    stem = cache(lambda name: stem_of(name).casefold())
    yield from (list(map(stem, each)) for each in found if any(each))


def _from_ids(side: Side) -> list[list[str]]:
    """What a side's ids may say of recordings: the whole id first, and then `talk1` for `talk1-0007`."""
    ids = [stem_of(id).casefold() for id in side.segments.ids or ()]
    return [ids, *([ending.sub("", id) for id in ids] for ending in _ID_ENDINGS)] if ids else []
