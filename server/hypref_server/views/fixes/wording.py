"""Taking the reference's wording for one span."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hypref.metrics.wer import Alignment
from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref.text.excerpts import quote
from hypref.text.rewrites import INLINE_TAG
from hypref.text.rules import Token
from hypref_server.engine.counterparts import differing_runs, word_alignment
from hypref_server.files.stretch import edited_stretch


class Fix(NamedTuple):
    title: str
    text: str  # the whole segment afterwards
    code: str  # of the finding that it answers

    def edit(self, before: str) -> tuple[int, int, str]:
        """The stretch of `before` that changes, and its new text. The rest keeps its marks and the cursor."""
        start, removed, added = edited_stretch(before, self.text)
        return start, start + removed, self.text[start : start + added]


_MOST_RUNS = 4
_LONGEST_PHRASE = 4  # words


def wording_fixes(segment: Segment, alignment: Alignment, start: int, end: int) -> Iterator[Fix]:
    """For each differing run that touches `start..end`, and for just the words that are selected."""
    tokens = alignment.hypothesis_tokens
    runs = [run for run in differing_runs(alignment) if _touches(tokens, run[0], start, end)][:_MOST_RUNS]
    selected = [index for index, token in enumerate(tokens) if start < token.end and token.start < end]
    if runs and selected and start < end:
        here = range(selected[0], selected[-1] + 1)
        runs.insert(0, (here, range(_across(alignment, here[0])[0], _across(alignment, here[-1])[1])))
    for here, there in dict.fromkeys(runs):
        if fix := _take(segment, alignment, here, there):
            yield fix


def equivalents(scorer: Scorer, segment: Segment, start: int, end: int) -> Iterator[tuple[str, str]]:
    """The reference's words and the hypothesis's, for each short difference that touches `start..end`."""
    alignment = word_alignment(scorer, segment)
    own, other = alignment.hypothesis_tokens, alignment.reference_tokens
    pointed = [index for index, token in enumerate(own) if token.start <= start <= token.end]
    runs = [run for run in differing_runs(alignment) if _touches(own, run[0], start, end)][:_MOST_RUNS]
    runs += [(range(index, index + 1), range(*_across(alignment, index))) for index in pointed]
    for here, there in dict.fromkeys(runs):
        written, wanted = (
            _words(segment.hypothesis, own, here),
            _words(segment.references[alignment.reference], other, there),
        )
        if (
            here
            and there
            and max(len(here), len(there)) <= _LONGEST_PHRASE
            and own[here[0]].text != other[there[0]].text
        ):
            yield " ".join(wanted.split()), written


def _touches(tokens: Sequence[Token], run: range, start: int, end: int) -> bool:
    if run:
        return tokens[run[0]].start <= end and start <= tokens[run[-1]].end
    # Missing words belong between two others, and either of those will do.
    before, after = tokens[max(0, run.start - 1) : run.start], tokens[run.start : run.start + 1]
    return (not before or before[0].start <= end) and (not after or start <= after[0].end)


def _across(alignment: Alignment, index: int) -> tuple[int, int]:
    """The reference tokens that stand for this one: one, or none if it is inserted."""
    edit = next(edit for edit in alignment.edits if index in edit.hypothesis)
    if not edit.reference:
        return edit.reference.start, edit.reference.start
    there = edit.reference[edit.hypothesis.index(index)]
    return there, there + 1


def _take(segment: Segment, alignment: Alignment, here: range, there: range) -> Fix | None:
    """With the reference's spaces around the words too, which is right in every script."""
    text, reference = segment.hypothesis, segment.references[alignment.reference]
    own, other = alignment.hypothesis_tokens, alignment.reference_tokens
    old, new = _words(text, own, here), _words(reference, other, there)
    if [own[index].text for index in here] == [other[index].text for index in there]:
        return None
    start, end = _with_spaces(text, own, here)
    wanted = re.sub(" {2,}", " ", reference[slice(*_with_spaces(reference, other, there))])
    # A selection can leave words standing on a side where the reference has none.
    space = " " if " " in text.strip() else ""
    if here.start and not there.start and (new or here.stop < len(own)):
        wanted = space + wanted
    if here.stop < len(own) and there.stop == len(other) and (new or (here.start and there.start)):
        wanted += space
    wanted = wanted if here.start else wanted.lstrip()
    wanted = wanted if here.stop < len(own) else wanted.rstrip()
    if old and new and re.search(INLINE_TAG, text[start:end] + wanted):  # the tags around them stay
        start, end, wanted = own[here[0]].start, own[here[-1]].end, new
    if old and new:
        title = f"Use the reference's {quote(new)} for {quote(old, 24)}"
    else:
        title = f"Add the reference's {quote(new)}" if new else f"Remove {quote(old)}, as the reference does"
    return Fix(title, text[:start] + wanted + text[end:], "score")


def _words(text: str, tokens: Sequence[Token], run: range) -> str:
    return text[tokens[run[0]].start : tokens[run[-1]].end] if run else ""


def _with_spaces(text: str, tokens: Sequence[Token], run: range) -> tuple[int, int]:
    start = tokens[run.start - 1].end if run.start else len(text) - len(text.lstrip())
    end = tokens[run.stop].start if run.stop < len(tokens) else len(text.rstrip())
    return start, max(start, end)
