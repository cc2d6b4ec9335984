"""Tracing each segment of a draft back to the one that it was in an earlier version."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import islice, pairwise

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from hypref_server.engine.revision.earlier import Version
from hypref_server.steps import Steps

_ALIKE_IN_PLACE = 0.5  # unrelated sentences have about 0.3 of their letters in line
_ALIKE_ELSEWHERE = 0.75
_COMPARED_CHARACTERS = 300  # of each text
_REACH = 25  # lines to either side of where one is expected
_MOST_COMPARISONS = 1_000_000  # past this a search keeps within `_REACH`, so that time stays linear
_STRIDE = 512  # segments between two pauses

_Key = Callable[[Version, int], Hashable]
_Stretch = tuple[list[int], list[int]]  # segments of the earlier version and of the draft, in one place


def trace(before: Version, now: Version) -> Steps[list[int | None]]:
    """For each segment of `now`, its index in `before`; None for a new one."""
    if before.sources is None or now.sources is None:
        before, now = before._replace(sources=None), now._replace(sources=None)
    links = _Links(before, now)
    yield from (_by_content if before.ids is None or now.ids is None else _by_ids)(links)
    return links.origins


def _by_ids(links: "_Links") -> Steps[None]:
    """Ids decide, unless the sources show that the file has been numbered anew."""
    yield from links.link_equal(lambda version, at: (_id(version, at), _content(version, at)))
    yield from links.link_equal(lambda version, at: (_id(version, at), _source(version, at)))
    if links.now.sources is not None:
        yield from links.link_equal(lambda version, at: _source(version, at) and _content(version, at))
        yield from links.link_equal(_source)
    yield from links.link_equal(_id)
    if _is_keyed_by_source(links.before):  # then an edit to a source has changed its id too
        yield from links.link_equal(lambda version, at: version.texts[at].strip(), only_unique=True)
        yield from links.link_moved()


def _is_keyed_by_source(version: Version) -> bool:
    """Whether ids are made of sources, as in gettext. Plural forms and escapes hide that in some."""
    sample = list(islice(zip(version.sources or (), version.ids or (), strict=False), 100))
    return 3 * sum(bool(source) and source[:20] in id for source, id in sample) > len(sample)


def _by_content(links: "_Links") -> Steps[None]:
    """The surest evidence first. What is unique may have moved; what repeats more likely stayed in place."""
    has_sources = links.now.sources is not None
    yield from links.link_equal(_content, only_unique=True)
    if has_sources:
        yield from links.link_equal(_source, only_unique=True)
    rewritten = yield from links.link_in_place()
    yield from links.link_equal(lambda version, at: version.texts[at].strip() and _content(version, at))
    if has_sources:
        yield from links.link_equal(_source)
    yield from links.link_moved()
    if not has_sources:  # which alone could tell a line that is rewritten in its place from a new one
        links.link(rewritten)
        for earlier, later in (yield from links.stretches()):
            links.link(zip(earlier, later, strict=True) if len(earlier) == len(later) else ())


def _id(version: Version, index: int) -> str:
    return version.ids[index] if version.ids else ""


def _source(version: Version, index: int) -> str:
    return version.sources[index] if version.sources else ""


def _content(version: Version, index: int) -> tuple[str, str]:
    return _source(version, index), version.texts[index]


def _compared(version: Version, indexes: Sequence[int]) -> list[str]:
    return ["".join(text[:_COMPARED_CHARACTERS] for text in _content(version, at)) for at in indexes]


class _Links:
    """The segments of two versions that have been found to be the same, so far."""

    def __init__(self, before: Version, now: Version) -> None:
        self.before, self.now = before, now
        self.origins: list[int | None] = [None] * len(now.texts)
        self._free = np.ones(len(before.texts), np.bool_), np.ones(len(now.texts), np.bool_)

    def link(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Links each of these pairs, unless one of its segments has a link already."""
        for earlier, later in pairs:
            if self._free[0][earlier] and self._free[1][later]:
                self.origins[later] = earlier
                self._free[0][earlier] = self._free[1][later] = False

    def unlinked(self, side: int, start: int = 0, stop: int | None = None) -> list[int]:
        found: list[int] = (np.flatnonzero(self._free[side][start:stop]) + start).tolist()
        return found

    def link_equal(self, key: _Key, only_unique: bool = False) -> Steps[None]:
        """Links segments with equal keys, the first to the first. An empty key equals none."""
        groups: tuple[dict[Hashable, list[int]], ...] = defaultdict(list), defaultdict(list)
        for side, version in enumerate((self.before, self.now)):
            for count, index in enumerate(self.unlinked(side)):
                groups[side][key(version, index)].append(index)
                if count % _STRIDE == 0:
                    yield
        for count, (value, later) in enumerate(groups[1].items()):
            earlier = groups[0].get(value, ())
            if value and (not only_unique or len(earlier) == len(later) == 1):
                self.link(zip(earlier, later, strict=False))
            if count % _STRIDE == 0:
                yield

    def stretches(self) -> Steps[list[_Stretch]]:
        """The unlinked segments between each two links that have kept their order."""
        ends = (
            (-1, -1),
            *(yield from links_in_order(self.origins)),
            (len(self.before.texts), len(self.origins)),
        )
        found = []
        for (top, first), (bottom, last) in pairwise(ends):
            if bottom - top > 1 and last - first > 1:
                found.append((self.unlinked(0, top + 1, bottom), self.unlinked(1, first + 1, last)))
                yield
        return [stretch for stretch in found if all(stretch)]

    def link_in_place(self) -> Steps[list[tuple[int, int]]]:
        """Links like segments that stand in the same place. Returns the unlike that stand one for one.

        A line can be edited into what another used to be. So what seemed to have moved has not, if each of
        its ends has a like segment in its own place that nothing else explains.
        """
        unmoved = {later for _, later in (yield from links_in_order(self.origins))}
        moved = {at: was for at, was in enumerate(self.origins) if was is not None and at not in unmoved}
        for later, earlier in moved.items():
            self.origins[later], self._free[0][earlier], self._free[1][later] = None, True, True
        pairs: list[tuple[int, int]] = []
        rewritten = []
        for olds, news in (yield from self.stretches()):
            old, new = _compared(self.before, olds), _compared(self.now, news)
            found = [(at, at) for at in range(len(old))] if old == new else (yield from _align(old, new))
            for there, here in found:
                if Levenshtein.normalized_similarity(old[there], new[here]) >= _ALIKE_IN_PLACE:
                    pairs.append((olds[there], news[here]))
                elif there == here and len(old) == len(new):
                    rewritten.append((olds[there], news[here]))
        left = set(moved.values())
        explained = (
            {was for was, at in pairs if at not in moved},
            {at for was, at in pairs if was not in left},
        )
        self.link((was, at) for at, was in moved.items() if not (was in explained[0] and at in explained[1]))
        self.link(pairs)
        return rewritten

    def link_moved(self) -> Steps[None]:
        """Links segments that were both moved and edited."""
        earlier, later = self.unlinked(0), self.unlinked(1)
        if len(earlier) * len(later) > _MOST_COMPARISONS:
            return
        choices = dict(zip(earlier, _compared(self.before, earlier), strict=True))
        for index, text in zip(later, _compared(self.now, later), strict=True):
            best = process.extractOne(
                text, choices, scorer=Levenshtein.normalized_similarity, score_cutoff=_ALIKE_ELSEWHERE
            )
            if best and text.strip():
                del choices[best[2]]
                self.link([(best[2], index)])
            yield


def links_in_order(origins: Sequence[int | None]) -> Steps[list[tuple[int, int]]]:
    """The most links that do not cross, as (earlier, later): the segments that have not moved."""
    tops: list[int] = []  # the least origin that a chain of each length ends in
    ends: list[int] = []
    previous = [-1] * len(origins)
    for index, origin in enumerate(origins):
        if origin is not None:
            length = bisect_left(tops, origin)
            previous[index] = ends[length - 1] if length else -1
            tops[length : length + 1], ends[length : length + 1] = [origin], [index]
        if index % _STRIDE == 0:
            yield
    chain, index = deque[tuple[int, int]](), ends[-1] if ends else -1
    while index >= 0:
        chain.appendleft((origins[index] or 0, index))
        index = previous[index]
    return list(chain)


def _align(old: Sequence[str], new: Sequence[str]) -> Steps[list[tuple[int, int]]]:
    """The pairs, in order, that are most alike in sum. Slight likeness counts, and outweighs a chance one."""
    reach = _REACH + min(abs(len(old) - len(new)), _MOST_COMPARISONS // len(new))
    best, rows, stop = np.zeros(len(old) + 1), [], 0  # `best[n]` is the sum within the first n of `old`
    for index, text in enumerate(new):
        middle, reached = index * len(old) // len(new), stop
        start, stop = max(0, middle - reach), min(len(old), middle + reach + 1)
        best[reached : stop + 1] = best[reached]
        alike = process.cdist([text], old[start:stop], scorer=Levenshtein.normalized_similarity)[0]
        paired, skipped = best[start:stop] + alike, best[start + 1 : stop + 1].copy()
        row = best[start + 1 : stop + 1] = np.maximum.accumulate(np.maximum(paired, skipped))
        rows.append((start, row == paired, row == skipped))
        yield
    pairs, left = [], len(old)
    for index, (start, is_paired, is_skipped) in reversed(list(enumerate(rows))):
        left = min(left, start + len(is_paired))
        while left > start and not (is_paired[left - 1 - start] or is_skipped[left - 1 - start]):
            left -= 1
        if left > start and is_paired[left - 1 - start]:
            left -= 1
            pairs.append((left, index))
    return pairs
