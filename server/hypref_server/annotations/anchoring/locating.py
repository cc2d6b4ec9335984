"""Finding an anchor's segment in the draft as it is now.

Each kind of evidence names a few candidates. They are scored, and the best must also beat the case that
the segment has been deleted. Nothing here knows how the text came to be as it is.
"""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from hypref_server.annotations.anchoring.anchors import DRIFT, REACH, SEARCHED, CurrentTexts, Evidence
from hypref_server.annotations.anchoring.fingerprints import NOTHING
from hypref_server.annotations.anchoring.likeness import is_distinctive, likeness, nearest_texts
from hypref_server.annotations.store.records import Anchor

_HITS = 3  # of a text that occurs many times, how many on each side of the old position are candidates
_SIMILAR = 0.5  # a candidate less like the old text than this counts as rewritten
_CLOSE = 0.75
_SUPPORT = 0.15  # from the neighbours on one side; less is noise
_PARTNER = 0.4  # the support of one partner that is the same, without its neighbours
_CONVINCING = 6.0  # a score that ends the search


class _ScoredPlace(NamedTuple):
    grounded: bool  # in the draft's own text, and not only in its partners or its position
    score: float
    segment: int
    likeness: float
    distinct: bool  # its text alone tells that it is the segment


class AnchorSearch:
    """The search for one anchor's segment.

    After `run`, the result can only change if a segment in `seen` does, or one gets a text in `wanted`.
    """

    def __init__(self, anchor: Anchor, current: CurrentTexts) -> None:
        self._anchor, self._current = anchor, current
        self._text, self._texts = anchor.texts[0], current.draft.texts
        self.evidence = Evidence(anchor, current)
        self.wanted = [self.evidence.around[0]]
        self._visited: set[int] = set()
        self._candidates: dict[int, _ScoredPlace | None] = {}
        self._deletion = 0.0  # the best score of the case that it is gone

    @property
    def seen(self) -> range:
        visited = self._visited
        return range(min(visited) - REACH, max(visited) + REACH + 1) if visited else range(0)

    def run(self) -> int | None:
        anchor = self._anchor
        copies = self._current.draft.find(self.wanted[0], anchor.index, _HITS)
        self._visited.update(copies)
        if anchor.id is not None and self._current.ids:
            return self._by_id(anchor.id, copies)
        if len(copies) == 1 and anchor.rival < 1 and self._in_old_surroundings(copies[0]):
            return copies[0]
        best = self._by_text(copies)
        return best.segment if best else None

    def _by_text(self, copies: list[int]) -> _ScoredPlace | None:
        best = self._best([*copies, *self._candidate_places()])
        if best is None or not (best.score >= _CONVINCING and best.likeness > _CLOSE):
            best = self._best(self._further_places())
        return best

    def _by_id(self, identity: str, copies: list[int]) -> int | None:
        """The segment with this id, unless the texts show that the segments have been given other ids."""
        with_id = self._current.ids.get(identity, [])
        self._visited.update(with_id)
        alike, _, named = max(
            ((likeness(self._text, self._texts[i]), self._nearness(i), i) for i in with_id),
            default=(0, 0, None),
        )
        if named is not None and self._current.draft.at(named) == self.wanted[0]:
            return named
        if self._anchor.rival < 1 and (len(copies) == 1 or (copies and named is None)):
            return max(copies, key=self._nearness)
        best = self._by_text(copies)
        found = best.segment if best else None
        if named is None:
            return found if best and identity.isdigit() and best.likeness > _SIMILAR else None
        # Plain numbers often just count the rows, so with them less evidence will do.
        elsewhere = (
            best.grounded and best.likeness > alike if best else self._deletion > 0 and alike < _SIMILAR
        )
        moved = (
            elsewhere if identity.isdigit() else best and best.distinct and best.likeness > max(alike, _CLOSE)
        )
        return found if moved or self.evidence.displaced(named, alike) else named

    def _in_old_surroundings(self, index: int) -> bool:
        evidence = self.evidence
        return (
            1 in evidence.partner_support(index) or evidence.side(index, -1) + evidence.side(index, 1) > 1.2
        )

    def _candidate_places(self) -> Iterator[int]:
        yield from self._expected
        for step in (-2, -1, 1, 2):
            if (old := self.evidence.around.get(step)) is not None:
                self.wanted.append(old)
                yield from (hit - step for hit in self._current.draft.find(old, self._anchor.index, _HITS))

    @cached_property
    def _expected(self) -> list[int]:
        """The old position, from the top and from the bottom, and where the partners now put it."""
        anchor, current = self._anchor, self._current
        places = {anchor.index, anchor.index + len(self._texts) - (anchor.total or len(self._texts))}
        for name, around in self.evidence.partners.items():
            partner = current.partners[name]
            for step in (0, -1, 1):
                hits = [hit - step for hit in partner.find(around.get(step, NOTHING), anchor.index, _HITS)]
                for hit in (hit for hit in hits if hit >= 0):
                    matched = current.matching.hypothesis_index(partner.side, hit)
                    places.add(hit if matched is None else matched)
                if len(hits) == 1:
                    break
        return sorted(places)

    def _further_places(self) -> Iterator[int]:
        searched = 0
        for place in self._expected:
            yield from range(place - DRIFT, place + DRIFT + 1)
            among = range(max(searched, place - SEARCHED), place + SEARCHED + 1)
            searched = among.stop
            self._visited.update((among.start, among.stop))
            yield from nearest_texts(self._texts, among, self._text, _SIMILAR)

    def _best(self, places: Iterable[int]) -> _ScoredPlace | None:
        """The best of these places and of all that were weighed before."""
        for index in places:
            if 0 <= index <= len(self._texts) and index not in self._candidates:
                self._visited.add(index)
                self._candidates[index] = self._weigh(index) if index < len(self._texts) else None
                self._deletion = max(self._deletion, self._deletion_score(index))
        standing = (c for c in self._candidates.values() if c and (c.distinct or c.score > self._deletion))
        return max(standing, default=None)

    def _weigh(self, index: int) -> _ScoredPlace | None:
        anchor, evidence, long = self._anchor, self.evidence, is_distinctive(self._text)
        same = self._current.draft.at(index) == self.wanted[0]
        alike = 1.0 if same else likeness(self._text, self._texts[index])
        distinct = anchor.rival < 1 if same else alike > max(0.58 if long else 0.7, anchor.rival + 0.08)
        if not same and (alike > 0.4 or not long) and evidence.joined(index):
            alike, distinct = max(alike, 0.8), True
        elif not same and evidence.displaced(index, alike):
            return None
        sides, partners = (evidence.side(index, -1), evidence.side(index, 1)), evidence.partner_support(index)
        if not distinct and not self._supported_by_context(index, alike, sides, max(partners)):
            return None
        own = (alike - 0.3) / 0.7 * (5 if distinct else 1.5)
        own += (4 if same else 2.5 * (alike > _CLOSE)) if distinct and long else 0
        unmoved = index == anchor.index and len(self._texts) == anchor.total
        score = own + 2 * sum(sides) + 2 * max(partners) + min(partners) / 2 + self._nearness(index) + unmoved
        grounded = distinct or alike > _SIMILAR or min(sides) > _SUPPORT
        return _ScoredPlace(grounded, score, index, alike, distinct)

    def _nearness(self, index: int) -> float:
        return 3 / (3 + abs(index - self._anchor.index))

    def _supported_by_context(
        self, index: int, alike: float, sides: tuple[float, float], partners: float
    ) -> bool:
        """Whether its surroundings speak for a segment whose own text does not."""
        evidence = self.evidence
        if alike > _SIMILAR and (max(sides) > _SUPPORT or partners >= _PARTNER):
            return True
        if alike > 0.6 and any(
            evidence.side(index + way * gap, way) > 0.25 for way in (-1, 1) for gap in (1, 2)
        ):
            return True  # its neighbours are there, beyond a line or two that are new
        if min(sides) > _SUPPORT:
            return not evidence.partners_replaced(index)
        if partners >= _PARTNER:
            return not evidence.passed_by_neighbours(index) and not evidence.out_of_step(index)
        # With no partners to ask, a draft of the same length has most likely only been edited.
        unmoved = index == self._anchor.index and len(self._texts) == self._anchor.total
        hinted = alike > _SIMILAR or max(sides) > _SUPPORT
        return unmoved and hinted and not evidence.partners and not evidence.passed_by_neighbours(index)

    def _deletion_score(self, index: int) -> float:
        """The score of the case that the segment stood just before this one, and was deleted."""
        before = self.evidence.side(index, -1)
        after = self.evidence.side(index - 1, 1) if before > _SUPPORT else 0
        return 4 * math.sqrt(before * after) + 2 + self._nearness(index) if after > _SUPPORT else 0.0
