"""Choosing what to join two files by, when their ids alone do not say."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from hypref_server.engine.joins.by_id import are_named, stem_of
from hypref_server.engine.sides import Side, SortKey
from hypref_server.errors import InputError, KeyChoiceError
from hypref_server.formats.key_names import ROW_INDEX, is_identifying, listed, plain
from hypref_server.formats.key_values import is_prose
from hypref_server.project.pairing.content import written_length

_COMPARED = 200  # segments, spread over the file
_CLEARLY_BETTER = 10  # points of likeness, out of 100


class _JoinKey(NamedTuple):
    name: str | None  # None for the ids that the file has anyway
    written: str  # what the file calls it
    values: Sequence[str]

    @property
    def is_unique(self) -> bool:
        return all(self.values) and len(set(self.values)) == len(self.values)

    @property
    def is_numeric(self) -> bool:
        return all(map(str.isdecimal, self.values))

    @property
    def is_row_number(self) -> bool:
        if not self.is_numeric or len(first := self.values[0]) >= 18:
            return False
        return self.values == [str(int(first) + n) for n in range(len(self.values))]


class _KeyMatch(NamedTuple):
    own: _JoinKey
    other: _JoinKey
    partners: list[int | None]  # for each of our segments

    @property
    def evidence(self) -> tuple[bool, ...]:
        """The match's rank. Row numbers add nothing to position; words and names seldom agree by chance."""
        informative = not (self.own.is_row_number and self.other.is_row_number)
        are_ids = self.own.name is None and self.other.name is None
        return informative, are_ids, not self.own.is_numeric, _same_name(self.own, self.other)


def join_keys(hypothesis: Side, partner: Side, keep_own: bool) -> tuple[str | None, str | None]:
    """A key of each file whose values are unique and shared; None where the file stays as it is read.

    With `keep_own`, the hypothesis is joined to another file already, and its ids must stay.
    """
    if not _may_gain(hypothesis, partner):
        return None, None
    own, other = _keys(hypothesis, only_ids=keep_own), _keys(partner, only_ids=False)
    unique = ([key for key in keys if key.is_unique] for keys in (own, other))
    found = filter(None, (_match(*pair) for pair in product(*unique)))
    matches = [match for match in found if not _is_by_chance(match, hypothesis, partner)]
    best = max(matches, key=lambda match: match.evidence, default=None)
    if best is None or not best.evidence[0]:
        _refuse_other_order(hypothesis, partner, own, other)
    if best is None:
        return None, None
    if rivals := [m for m in matches if m.evidence == best.evidence and _disagree(m, best)]:
        names = [match.own.written for match in (best, *rivals)]
        message = f"{listed(names)} would each join {hypothesis.path} to {partner.path} in another way."
        raise KeyChoiceError(f"{message} Name the one to go by with `keys.id`.", "id", names)
    by_ids = all(side.segments.ids is not None for side in (hypothesis, partner))
    as_it_is = [m for m in matches if m.evidence[1]] if by_ids else [_by_position(best)]
    changes_nothing = any(match and not _disagree(match, best) for match in as_it_is)
    if changes_nothing and (by_ids or is_prose(best.own.values[:50]) or best.own.written == ROW_INDEX):
        return None, None
    return best.own.name, best.other.name


def _may_gain(hypothesis: Side, partner: Side) -> bool:
    """Whether both files have something to join by, and one has more than its ids."""
    sides = (hypothesis, partner)
    further = [set(side.reading.keys.identifiers) - _id_name(side) for side in sides]
    usable = (names or side.segments.ids is not None for names, side in zip(further, sides, strict=True))
    return any(further) and all(usable) and all(side.segments.texts for side in sides)


def _id_name(side: Side) -> set[str]:
    keys = side.reading.keys
    return set(keys.id) if keys.keyed and len(keys.id) == 1 else set()


def _keys(side: Side, only_ids: bool) -> list[_JoinKey]:
    ids = side.segments.ids
    keys = [] if ids is None else [_JoinKey(None, ":".join(side.reading.keys.id) or "id", list(ids))]
    further: Mapping[str, Sequence[str]] = {} if only_ids else side.reading.identifiers()
    return keys + [
        _JoinKey(name, name, values) for name, values in further.items() if name not in _id_name(side)
    ]


def _same_name(own: _JoinKey, other: _JoinKey) -> bool:
    return plain(own.written) == plain(other.written)


def _match(own: _JoinKey, other: _JoinKey) -> _KeyMatch | None:
    shared, fewest = len(set(own.values) & set(other.values)), min(len(own.values), len(other.values))
    alike = _same_name(own, other) or (own.name is None and other.name is None)
    if shared < (fewest // 2 + 1 if alike else fewest):
        return None
    if own.is_numeric and not alike and not (is_identifying(own.written) and is_identifying(other.written)):
        return None
    places = {value: index for index, value in enumerate(other.values)}
    return _KeyMatch(own, other, list(map(places.get, own.values)))


def share_stems(hypothesis: Side, partner: Side) -> bool:
    """Whether two files name the same recordings but for folder and extension, as `/a/1.wav` and `1` do."""
    if not are_named(hypothesis, partner):
        return False
    ids = (map(side.segments.id, range(len(side.segments.texts))) for side in (hypothesis, partner))
    own, other = (_JoinKey("stem", "stem", [stem_of(id or "") for id in each]) for each in ids)
    fewer, more = sorted((set(own.values), set(other.values)), key=len)
    match = _match(own, other) if own.is_unique and other.is_unique and fewer <= more else None
    return match is not None and not _is_by_chance(match, hypothesis, partner)


def _is_by_chance(match: _KeyMatch, hypothesis: Side, partner: Side) -> bool:
    """Whether numbers that are no file's ids agree by chance: the texts fit much better as they stand."""
    texts, others = hypothesis.segments.texts, partner.segments.texts
    if None in (match.own.name, match.other.name) or not match.own.is_numeric or len(texts) != len(others):
        return False
    joined = [(text, others[at]) for text, at in zip(texts, match.partners, strict=True) if at is not None]
    return _likeness(list(zip(texts, others, strict=True))) >= _likeness(joined) + _CLEARLY_BETTER


def _likeness(pairs: Sequence[tuple[str, str]]) -> float:
    from rapidfuzz.fuzz import ratio

    spread = pairs[:: len(pairs) // _COMPARED + 1]
    return sum(ratio(one[:300].lower(), other[:300].lower()) for one, other in spread) / len(spread)


def _by_position(match: _KeyMatch) -> _KeyMatch | None:
    count = len(match.own.values)
    return match._replace(partners=list(range(count))) if count == len(match.other.values) else None


def _disagree(one: _KeyMatch, other: _KeyMatch) -> bool:
    return any(a != b and None not in (a, b) for a, b in zip(one.partners, other.partners, strict=True))


def _refuse_other_order(
    hypothesis: Side, partner: Side, own: Sequence[_JoinKey], other: Sequence[_JoinKey]
) -> None:
    """Refuses two files if a key whose values repeat shows that position would pair the wrong rows."""
    for one, two in product(own, other):
        alike = one.name is not None and (_same_name(one, two) or not one.is_numeric)
        if not alike or (one.is_unique and two.is_unique):
            continue
        if _in_another_order(one, two) and not _fit_anyway(hypothesis, partner, one, two):
            raise InputError(
                f"{hypothesis.path} and {partner.path} have the same values of {listed([one.written])} in "
                "another order, but some repeat. Give each row a value of its own, or sort them alike."
            )


def _fit_anyway(hypothesis: Side, partner: Side, own: _JoinKey, other: _JoinKey) -> bool:
    """Whether the rows where two keys differ are clearly more like their partners than like the next ones."""
    texts, others = hypothesis.segments.texts, partner.segments.texts
    rows = [at for at, (one, two) in enumerate(zip(own.values, other.values, strict=True)) if one != two]
    beside, after = ([(texts[at], others[(at + step) % len(others)]) for at in rows] for step in (0, 1))
    return _likeness(beside) >= _likeness(after) + 2 * _CLEARLY_BETTER


def _in_another_order(own: _JoinKey, other: _JoinKey) -> bool:
    if sorted(own.values) == sorted(other.values):
        return own.values != other.values
    if own.is_numeric and not is_identifying(own.written):
        return False
    shared = len(set(own.values) & set(other.values))
    in_place = sum(one == two for one, two in zip(own.values, other.values, strict=False))
    return len(own.values) == len(other.values) and 2 * shared > len(own.values) and 2 * in_place < shared


class LineOrder(NamedTuple):
    key: str | None  # None for the ids that the file has anyway
    sort_key: SortKey


def line_order(keyed: Side, lines: Side, only_ids: bool) -> LineOrder | None:
    """How to sort a file's records to fit a partner without ids, if the texts show that it is in that order.

    Batches and runs on several devices write their records as they finish.
    """
    texts, others = keyed.segments.texts, lines.segments.texts
    if lines.segments.ids is not None or not written_length(others) <= len(texts) <= len(others):
        return None
    as_written = list(range(len(texts)))

    def likeness(order: Sequence[int]) -> float:
        return _likeness([(texts[at], other) for at, other in zip(order, others, strict=False)])

    only_ids = only_ids or not any(map(is_identifying, set(keyed.reading.keys.identifiers) - _id_name(keyed)))
    keys = [key for key in _keys(keyed, only_ids) if key.name is None or is_identifying(key.name)]
    sort_keys: tuple[SortKey, ...] = (_natural, str)
    scores = {}
    for key, sort_key in product([key for key in keys if key.is_unique], sort_keys):
        order = sorted(as_written, key=list(map(sort_key, key.values)).__getitem__)
        if order != as_written:
            scores[LineOrder(key.name, sort_key)] = likeness(order)
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and scores[best] >= likeness(as_written) + _CLEARLY_BETTER else None


def _natural(id: str) -> list[str | tuple[int, str]]:
    """A sort key under which `request-9` comes before `request-10`."""
    parts = re.split(r"([0-9]+)", id)
    return [(len(part.lstrip("0")), part.lstrip("0")) if at % 2 else part for at, part in enumerate(parts)]
