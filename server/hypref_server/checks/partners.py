"""The texts that a hypothesis is checked against."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hypref_server.checks.base import Related, ScoredSegment

_MESSAGE_KEY = re.compile(r"[a-z][a-zA-Z0-9-]*(?:[._]+[a-zA-Z0-9-]+)+")


class Partner(NamedTuple):
    text: str
    name: str  # as it stands within a sentence
    reference: int | None  # None for the source

    def related(self, start: int, end: int, message: str) -> Related | None:
        return None if self.reference is None else Related(self.reference, start, end, message)


def references_of(scored: ScoredSegment) -> list[Partner]:
    """Those that are not blank."""
    labels = scored.context.reference_labels
    return [
        Partner(text, "the reference" if len(labels) == 1 else labels[index], index)
        for index, text in enumerate(scored.segment.references)
        if text.strip()
    ]


def source_of(scored: ScoredSegment, even_a_key: bool = False) -> Partner | None:
    """A message key such as `login.button_label` says nothing of its translation, but that it needs one."""
    text = (scored.source or "").strip()
    is_key = _MESSAGE_KEY.fullmatch(text) is not None and text != scored.segment.hypothesis.strip()
    return Partner(scored.source or "", "the source", None) if text and (even_a_key or not is_key) else None


def partners_of(scored: ScoredSegment) -> list[Partner]:
    """The source first, if there is one."""
    source = source_of(scored)
    return [source, *references_of(scored)] if source else references_of(scored)


def not_in(partners: Sequence[Partner]) -> str:
    """To follow "is"."""
    references = sum(partner.reference is not None for partner in partners)
    theirs = "the reference" if references == 1 else "the references"
    if 0 < references < len(partners):
        return f"in neither the source nor {theirs}"
    return f"not in {theirs if references else 'the source'}"
