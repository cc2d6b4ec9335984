"""Screens: tests on a whole batch that clear most segments, so that a check need not look at them.

A screen may pass a segment on in vain, but must never clear one in which its check would find something.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, reduce
from itertools import compress, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.text.code_points import Flags
from hypref_server.checks.base import Check, Context, Finding, ScoredSegment
from hypref_server.checks.reading.columns import Signs, TextColumn
from hypref_server.checks.reading.text import MAY_HAVE_CODE, SIGNS_OF_ADDRESS
from hypref_server.formats.facts import SegmentFacts

_CODE = Signs(MAY_HAVE_CODE)


def where(flags: Flags) -> set[int]:
    """The segments whose flag is set."""
    return set(np.flatnonzero(flags).tolist())


class SegmentColumns:
    """The texts of one pair's segments by side. What a segment lacks is blank."""

    def __init__(self, segments: Sequence[ScoredSegment]) -> None:
        texts = [scored.segment for scored in segments]
        self.context = segments[0].context
        self.facts = [scored.facts for scored in segments]
        self.hypotheses = TextColumn([each.hypothesis for each in texts])
        self.references = list(map(TextColumn, zip(*[each.references for each in texts], strict=True)))
        self.sources = TextColumn([scored.source_text for scored in segments])
        self.sides = self.hypotheses, *self.references, self.sources

    def having(self, signs: Signs) -> set[int]:
        """The segments that have one of the signs on any side."""
        return set().union(*(side.having(signs) for side in self.sides))

    def containing(self, *parts: str) -> set[int]:
        return set().union(*(side.containing(*parts) for side in self.sides))

    @cached_property
    def with_code(self) -> set[int]:
        """The segments in which a text may have a `message`."""
        return self.having(_CODE).union(index for index, facts in enumerate(self.facts) if facts.protected)

    @cached_property
    def not_just_prose(self) -> set[int]:
        """The segments in which a text may differ from its `prose`."""
        return self.with_code | self.containing(*SIGNS_OF_ADDRESS)

    @cached_property
    def largest_references(self) -> NDArray[np.float64]:
        """For each segment, the greatest of its references' `sizes`."""
        return reduce(np.maximum, [side.sizes for side in self.references])

    @cached_property
    def without_reference(self) -> set[int]:
        return set.intersection(*(side.blank for side in self.references))


Screen = Callable[[SegmentColumns], Iterable[int]]


class ScreenedCheck(NamedTuple):
    """A check with the screen that gives its suspects. Called on one segment, it does without."""

    check: Check
    screen: Screen

    def __call__(self, scored: ScoredSegment) -> Iterable[Finding]:
        return self.check(scored)


def screened_by(screen: Screen) -> Callable[[Check], ScreenedCheck]:
    return lambda check: ScreenedCheck(check, screen)


def only_if(applies: Callable[[Context], object]) -> Callable[[Check], ScreenedCheck]:
    """The screen of a check that most pairs have no use for."""
    return screened_by(lambda columns: range(len(columns.facts)) if applies(columns.context) else ())


def only_with(fact: Callable[[SegmentFacts], object]) -> Callable[[Check], ScreenedCheck]:
    """The screen of a check of something that a file may say of a segment."""
    return screened_by(lambda columns: compress(count(), map(fact, columns.facts)))
