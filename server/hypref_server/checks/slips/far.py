"""Finds where lines belong that match nothing near them, however far away that is.

Only lines that are adrift take part, so a sound file costs next to nothing. Each looks up its rare words
among the references of the others. Matches at one offset are followed both ways to the ends of their slip,
and the rest, where there are enough, show another order.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import Hashes, Places
from hypref_server.checks.slips.overlap import CHARACTERS_A_LINE, line_keys, pair_likeness
from hypref_server.steps import Steps, in_steps

T = TypeVar("T")

_WINDOW, _ADRIFT_IN_WINDOW = 8, 4  # lines; fewer than that are chance
_MOST_LOOKUPS = 8000  # beyond, an even sample of windows is looked up
_RARE = 16  # a key of more lines than this points nowhere
_LEAD = 0.25  # of a match over the lines' own partners, as a share of what those leave unmatched
_FEWEST_MATCHES, _BEYOND_NOISE, _SHARE_MATCHED = 4, 20, 0.2
_IN_PLACE = 0.25  # the most that lines out of order resemble their partners, between chance and a match
_CHANCE_SAMPLE = 50
_DOUBT, _GIVE_UP = 5, 60  # in percent of likeness: the gain that a line needs, and the loss that ends a slip
_LONG_STRETCH, _LONGEST_GAP, _PROBE_EVERY = 16, 100, 4  # lines


class Match(NamedTuple):
    """A line of the hypothesis, and the line of the reference that it resembles."""

    line: int
    partner: int
    likeness: float = 0

    @property
    def offset(self) -> int:
        return self.partner - self.line


@dataclass
class FarSearch:
    """One search for slips beyond `REACH`. `run` fills `slips` and `strays`."""

    hypothesis: Sequence[str]
    reference: Sequence[str]
    own: NDArray[np.uint8]  # each line's likeness to the reference's line of the same number
    watched: NDArray[np.bool_]  # is set for the lines whose text the result depends on
    slips: list[tuple[int, int, int]] = field(default_factory=list)  # start, stop and offset
    strays: list[Match] = field(default_factory=list)  # lines in another order

    def run(self, adrift: NDArray[np.bool_], explained: NDArray[np.bool_]) -> Steps[None]:
        """Seeks the places of the lines that are `adrift`, unless a near slip has `explained` them."""
        pool = np.flatnonzero(_crowded(adrift))
        self.watched[pool] = True
        lost = pool[~explained[pool]]
        lines, texts = yield from self._distinct(_sample(lost))
        if len(lines) < min(_FEWEST_MATCHES, len(adrift)):
            return
        probed = np.zeros(len(adrift), dtype=np.bool_)
        # A long stretch may be a second copy of lines that are in their place, as of a shard joined twice.
        # Every so many lines will show that, and spare a system that writes nonsense a look at all the rest.
        probed[::_PROBE_EVERY] = _has_long_stretch(lost, lines)
        probed[pool] = True
        matches = yield from self._match(lines, texts, np.flatnonzero(probed), adrift)
        offsets = [match.offset for match in matches if not adrift[match.partner]]
        if len(set(offsets)) < len(offsets):
            matches = yield from self._match(lines, texts, np.arange(len(adrift)), adrift)
        yield from self._extend(matches)
        unexplained = ~explained
        for start, stop, _ in self.slips:
            unexplained[start:stop] = False
        strays = [match for match in matches if unexplained[match.line] and adrift[match.partner]]
        self.strays = self._out_of_order(strays, lines[unexplained[lines]], pool)

    def _match(
        self, lines: Places, texts: list[str], candidates: Places, adrift: NDArray[np.bool_]
    ) -> Steps[list[Match]]:
        """The lines that clearly belong to one of these references."""
        self.watched[candidates] = True
        partners = yield from self._look_up(lines, texts, candidates)
        return (yield from self._confirm(lines, texts, partners, adrift))

    def _distinct(self, lines: Places) -> Steps[tuple[Places, list[str]]]:
        """The first line with each text: a stock answer that is given often is one piece of evidence."""
        firsts: dict[str, int] = {}
        for line in lines.tolist():
            firsts.setdefault(self.hypothesis[line][:CHARACTERS_A_LINE].strip(), line)
            yield
        firsts.pop("", None)
        return np.array(list(firsts.values()), dtype=np.int64), list(firsts)

    def _look_up(self, lines: Places, texts: list[str], pool: Places) -> Steps[Places]:
        """For each line, the reference that has the most of its rare keys: the nearest of equals, or -1."""
        keys, firsts, sharers, owners = yield from _index(texts)
        partners, best = np.full(len(lines), -1), np.zeros(len(lines))

        def look_up(batch: Places, references: list[str]) -> None:
            sought, holders = line_keys(references)
            places = keys.searchsorted(sought)
            counts = sharers.take(places, mode="clip") * (keys.take(places, mode="clip") == sought)
            stops = firsts.take(places, mode="clip") + counts
            hits = np.arange(counts.sum()) + np.repeat(stops - counts.cumsum(), counts)
            pairs, shared = np.unique(owners[hits] * len(batch) + holders.repeat(counts), return_counts=True)
            own, other = np.divmod(pairs, len(batch))
            sizes = np.bincount(holders, minlength=len(batch))
            scores = shared / np.sqrt(sizes[other]) + 1e-6 / (1 + np.abs(batch[other] - lines[own]))
            np.maximum.at(best, own, scores)
            winning = scores == best[own]
            partners[own[winning]] = batch[other[winning]]

        yield from _over_lines(look_up, self.reference, pool)
        return partners

    def _confirm(
        self, lines: Places, texts: list[str], partners: Places, adrift: NDArray[np.bool_]
    ) -> Steps[list[Match]]:
        """Keeps the matches that beat their lines' own partners by far: the best one for each reference."""
        order = np.argsort(partners, kind="stable")[np.count_nonzero(partners < 0) :]
        likeness = np.zeros(len(lines))

        def measure(batch: Places, references: list[str]) -> None:
            nonlocal order
            own, order = order[: len(batch)], order[len(batch) :]
            likeness[own] = pair_likeness([texts[index] for index in own], references)

        yield from _over_lines(measure, self.reference, partners[order])
        rival = np.maximum(self.own[lines], self.own[partners] * adrift[partners])
        clear = np.flatnonzero(likeness - rival >= _LEAD * (100 - rival))
        clear = clear[np.argsort(likeness[clear], kind="stable")]
        matches = map(Match, *(each[clear].tolist() for each in (lines, partners, likeness)))
        return sorted({match.partner: match for match in matches}.values())

    def _extend(self, matches: list[Match]) -> Steps[None]:
        """Grows a slip from each two matches at one offset, to where that no longer fits."""
        count, done, tried = len(self.own), 0, 0
        for number, (match, following) in enumerate(pairwise(matches)):
            offset = match.offset
            if match.line < tried or following.offset != offset or following.line > match.line + _WINDOW:
                continue
            ahead = yield from self._reach(np.arange(match.line, min(count, count - offset)), offset)
            behind = yield from self._reach(np.arange(match.line - 1, max(done, -offset) - 1, -1), offset)
            tried = match.line + ahead
            within = (matches[n] for n in range(number, min(len(matches), number + ahead)))
            if sum(each.offset == offset and each.line < tried for each in within) >= _FEWEST_MATCHES:
                # As with a near slip, lines that match nothing do not end it.
                goes_on = self.slips and self.slips[-1][2] == offset and match.line < done + _LONGEST_GAP
                self.slips.append((self.slips.pop()[0] if goes_on else match.line - behind, tried, offset))
                done = tried

    def _reach(self, lines: Places, offset: int) -> Steps[int]:
        """How many of these lines, from the first, fit the offset better than their own place."""
        seen = reach = total = most = 0
        while seen < len(lines):
            batch = lines[seen : seen + min(seen + 2 * _WINDOW, _LONGEST_GAP)]
            texts = [self.hypothesis[line] for line in batch.tolist()]
            self.watched[batch] = self.watched[batch + offset] = True
            likeness = pair_likeness(texts, [self.reference[line + offset] for line in batch.tolist()])
            for gain in (likeness - self.own[batch] - _DOUBT).tolist():
                seen, total = seen + 1, total + gain
                if total > most:
                    reach, most = seen, total
                elif total < most - _GIVE_UP:
                    return reach
            yield
        return reach

    def _out_of_order(self, strays: list[Match], sought: Places, pool: Places) -> list[Match]:
        """The strays of each stretch in which many lines match elsewhere, and hardly any their own partners.

        In monotonous text, such as commands or filled templates, a wrong line is often right elsewhere.
        There the lines around it still resemble their partners, and such matches turn up all over the file.
        """
        if not strays:
            return []
        chance = self._chance(strays)
        starts, stops = _stretches(pool)
        lines = np.array([stray.line for stray in strays])
        firsts, lasts = lines.searchsorted(starts), lines.searchsorted(stops)
        fewest = min(_FEWEST_MATCHES, len(self.own))
        needed = np.maximum(
            fewest, _SHARE_MATCHED * (sought.searchsorted(stops) - sought.searchsorted(starts))
        )
        crowds = []
        for stretch in np.flatnonzero(lasts - firsts >= needed):
            crowd = strays[firsts[stretch] : lasts[stretch]]
            matched = sum(stray.likeness for stray in crowd) / len(crowd)
            if self.own[starts[stretch] : stops[stretch]].mean() - chance <= _IN_PLACE * (matched - chance):
                crowds.append(crowd)
        noise = min((len(strays) - sum(map(len, crowds))) // 2, _BEYOND_NOISE)
        return [stray for crowd in crowds if len(crowd) >= fewest + noise for stray in crowd]

    def _chance(self, strays: list[Match]) -> float:
        """How alike lines are here that have nothing to do with each other."""
        some = strays[:: 1 + len(strays) // _CHANCE_SAMPLE]
        partners = [self.reference[stray.partner] for stray in some]
        half = len(some) // 2
        unrelated = partners[half:] + partners[:half]
        return float(np.median(pair_likeness([self.hypothesis[stray.line] for stray in some], unrelated)))


def _crowded(adrift: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The lines adrift that have enough others near them. A file of three lines needs all three."""
    if len(adrift) < _ADRIFT_IN_WINDOW:
        return np.full(len(adrift), adrift.sum() == _ADRIFT_IN_WINDOW - 1)
    window = np.ones(_WINDOW, dtype=np.uint8)
    full = np.convolve(adrift.view(np.uint8), window) >= _ADRIFT_IN_WINDOW
    return adrift & (np.convolve(full.view(np.uint8), window, "valid") > 0)


def _stretches(lines: Places) -> tuple[Places, Places]:
    """The start and stop of each stretch in which these lines are close together."""
    edges = np.flatnonzero(np.diff(lines) > _WINDOW)
    return lines[np.append(0, edges + 1)], lines[np.append(edges, -1)] + 1


def _has_long_stretch(lost: Places, sought: Places) -> bool:
    """Whether many lines in a row are lost, and not all with one stock answer."""
    dense = lost[_LONG_STRETCH:][lost[_LONG_STRETCH:] - lost[:-_LONG_STRETCH] <= _LONG_STRETCH + 2]
    starts, stops = _stretches(lost)
    sizes = (sought.searchsorted(stops) - sought.searchsorted(starts))[stops.searchsorted(dense, "right")]
    return bool((sizes > _LONG_STRETCH).any())


def _sample(lines: Places) -> Places:
    every = 1 + len(lines) // _MOST_LOOKUPS
    return lines.compress(np.arange(len(lines)) // _WINDOW % every == 0)


def _index(texts: list[str]) -> Steps[tuple[Hashes, Places, Places, Places]]:
    """The keys in order; where each one's texts begin, and how many there are if it is rare; those texts."""

    def keys_of(batch: Places, own: list[str]) -> tuple[Hashes, Places]:
        keys, holders = line_keys(own)
        return keys, batch[holders]

    found = yield from _over_lines(keys_of, texts, np.arange(len(texts)))
    keys, owners = map(np.concatenate, zip(*found, strict=True))
    order = keys.argsort()
    keys, owners = keys[order], owners[order]
    yield
    firsts = np.flatnonzero(np.append(True, keys[1:] != keys[:-1]))
    sharers = np.diff(firsts, append=len(keys))
    distinct = keys[firsts] if len(keys) else np.zeros(1, np.uint64)  # the texts may have no words
    return distinct, firsts, sharers * (sharers <= _RARE), owners


def _over_lines(
    function: Callable[[Places, list[str]], T], texts: Sequence[str], lines: Places
) -> Steps[list[T]]:
    """Calls `function` on these lines and the beginnings of their texts, a step's worth at a time."""
    return in_steps(
        lambda batch: function(np.array([line for line, _ in batch]), [text for _, text in batch]),
        ((line, texts[line][:CHARACTERS_A_LINE]) for line in map(int, lines)),
        lambda each: 20 + len(each[1]),
    )
