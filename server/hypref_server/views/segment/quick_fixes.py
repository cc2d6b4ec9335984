"""Quick fixes: a finding's one right answer, the reference's wording for a span, or its place for a block."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from hypref.alignment.order import Move
from hypref.metrics import AnyMetric
from hypref.metrics.order import WordOrder
from hypref.metrics.wer import Alignment
from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref.text.excerpts import naming_reference, quote
from hypref.text.rewrites import INLINE_TAG
from hypref.text.rules import Token, span_of
from hypref.text.words import is_unspaced
from hypref_server.checks.base import Finding
from hypref_server.engine.explaining import differing_runs
from hypref_server.views.segment.difference import Change, change_between, written

_MOST_RUNS = 4
_LONGEST_PHRASE = 4  # words

_MOST_MOVES = 2  # blocks lie within blocks

# Editors ask at every move of the cursor, so a line of more characters than this is judged by WER alone.
_LONG_LINE = 4000


class Fix(NamedTuple):
    """An edit that mends one span of a segment, or brings it closer to its reference."""

    title: str
    text: str  # the whole segment afterwards

    def edit(self, before: str) -> Change:
        return change_between(before, self.text)


def corrections(findings: Iterable[Finding], text: str, start: int, end: int) -> list[Fix]:
    """The fixes of those findings on a segment's `text` that touch `start..end` and have one right answer."""
    fixes = {}
    for finding in findings:
        if (fix := finding.correction) and finding.start <= end and start <= max(finding.end, fix.end):
            fixed = text[: fix.start] + fix.text + text[fix.end :]
            if fixed != text or finding.code == "escape":  # whose fault is in how the file writes it
                fixes[fixed] = Fix(fix.title, fixed)
    return list(fixes.values())


def offer_fixes(
    scorer: Scorer, segment: Segment, start: int, end: int, names: Sequence[str] = ()
) -> list[Fix]:
    """The fixes for `start..end` of a segment, titled with their effect and the reference's name."""
    metrics = [scorer.wer] if len(segment.hypothesis) > _LONG_LINE else scorer.headline
    fixes: dict[str, Fix] = {}
    for fix, reference in _fixes(scorer, metrics, segment, start, end):
        if not scorer.options.inline_tags or _tags(fix.text) == _tags(segment.hypothesis):
            name = names[reference] if len(names) > 1 else None
            fixes.setdefault(fix.text, fix._replace(title=naming_reference(fix.title, name)))
    fixes.pop(segment.hypothesis, None)
    before = [metric.score_segment(segment) for metric in metrics] if fixes else []
    offers = []
    for fix in fixes.values():
        # Not its attachments: alignments and imported scores are those of the old text.
        fixed = Segment(fix.text, segment.references, peers=segment.peers)
        changes = [
            (metric.label, metric.wording.line_change(score, metric.score_segment(fixed)))
            for metric, score in zip(metrics, before, strict=True)
        ]
        effect = ", ".join(f"{label} {change}" for label, change in changes if change)
        offers.append(fix._replace(title=f"{fix.title} ({effect or 'no change in score'})"))
    return offers


def _fixes(
    scorer: Scorer, metrics: Sequence[AnyMetric], segment: Segment, start: int, end: int
) -> Iterator[tuple[Fix, int]]:
    """Each fix, and the reference that it follows."""
    if order_metric := next((metric for metric in scorer.order_metrics if metric in metrics), None):
        order = order_metric.explain(segment)
        yield from ((fix, order.reference) for fix in _move_fixes(segment, order, start, end))
    alignment = scorer.wer.explain(segment)
    yield from ((fix, alignment.reference) for fix in _wording_fixes(segment, alignment, start, end))


def _tags(text: str) -> list[str]:
    return re.findall(INLINE_TAG, text)


def _wording_fixes(segment: Segment, alignment: Alignment, start: int, end: int) -> Iterator[Fix]:
    """Fixes for each differing run that touches `start..end`, and for just the words that are selected."""
    tokens = alignment.hypothesis_tokens
    runs = _touched_runs(alignment, start, end)
    selected = [index for index, token in enumerate(tokens) if start < token.end and token.start < end]
    if runs and selected and start < end:
        here = range(selected[0], selected[-1] + 1)
        there = range(_aligned_run(alignment, here[0]).start, _aligned_run(alignment, here[-1]).stop)
        runs.insert(0, (here, there))
    for here, there in dict.fromkeys(runs):
        if fix := _take_wording(segment, alignment, here, there):
            yield fix


def equivalents(scorer: Scorer, segment: Segment, start: int, end: int) -> Iterator[tuple[str, str]]:
    """The reference's words and the hypothesis's, for each short difference that touches `start..end`."""
    alignment = scorer.wer.explain(segment)
    own, other = alignment.hypothesis_tokens, alignment.reference_tokens
    pointed = [index for index, token in enumerate(own) if token.start <= start <= token.end]
    runs = _touched_runs(alignment, start, end)
    runs += [(range(index, index + 1), _aligned_run(alignment, index)) for index in pointed]
    for here, there in dict.fromkeys(runs):
        is_short = here and there and max(len(here), len(there)) <= _LONGEST_PHRASE
        if is_short and own[here[0]].text != other[there[0]].text:
            wanted = written(segment.references[alignment.reference], other, there)
            yield " ".join(wanted.split()), written(segment.hypothesis, own, here)


def _touched_runs(alignment: Alignment, start: int, end: int) -> list[tuple[range, range]]:
    tokens = alignment.hypothesis_tokens
    return [run for run in differing_runs(alignment) if _touches(tokens, run[0], start, end)][:_MOST_RUNS]


def _touches(tokens: Sequence[Token], run: range, start: int, end: int) -> bool:
    if run:
        return tokens[run[0]].start <= end and start <= tokens[run[-1]].end
    # Missing words belong between two others, and either of those will do.
    before, after = tokens[max(0, run.start - 1) : run.start], tokens[run.start : run.start + 1]
    return (not before or before[0].start <= end) and (not after or start <= after[0].end)


def _aligned_run(alignment: Alignment, index: int) -> range:
    """The reference's tokens that stand for the one at `index`: one, or none if it is inserted."""
    edit = next(edit for edit in alignment.edits if index in edit.hypothesis)
    step = edit.hypothesis.index(index) if edit.reference else 0
    return edit.reference[step : step + 1]


def _take_wording(segment: Segment, alignment: Alignment, here: range, there: range) -> Fix | None:
    """A fix that puts the reference's words for `here`, with its spaces, which is right in every script."""
    text, reference = segment.hypothesis, segment.references[alignment.reference]
    own, other = alignment.hypothesis_tokens, alignment.reference_tokens
    old, new = written(text, own, here), written(reference, other, there)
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
        (start, end), wanted = span_of(own, here), new
    if old and new:
        title = f"Use the reference's {quote(new)} for {quote(old, 24)}"
    else:
        title = f"Add the reference's {quote(new)}" if new else f"Remove {quote(old)}, as the reference does"
    return Fix(title, text[:start] + wanted + text[end:])


def _with_spaces(text: str, tokens: Sequence[Token], run: range) -> tuple[int, int]:
    start = tokens[run.start - 1].end if run.start else len(text) - len(text.lstrip())
    end = tokens[run.stop].start if run.stop < len(tokens) else len(text.rstrip())
    return start, max(start, end)


def _move_fixes(segment: Segment, order: WordOrder, start: int, end: int) -> Iterator[Fix]:
    """Fixes for the moved blocks that touch `start..end`, the largest first."""
    tokens, reference = order.hypothesis_tokens, segment.references[order.reference]
    spans = ((move, *span_of(tokens, move.hypothesis)) for move in order.moves)
    touched = [
        (move, first, last) for move, first, last in spans if move.words and first <= end and start <= last
    ]
    for move, first, last in touched[:_MOST_MOVES]:
        results = [_moved(segment, order, move, place) for place in _places(order, move)]
        # Normalising can hide characters between tokens, and a move must not lose them.
        results = [text for text in results if _letters(text) == _letters(segment.hypothesis)]
        # A lone word is often linked by chance, so moving it has to pay.
        rivals = [segment.hypothesis] if move.words <= 1 else []
        best = min(rivals + results, key=lambda text: Levenshtein.distance(text, reference), default=None)
        if best is not None:
            title = f"Move {quote(segment.hypothesis[first:last])} to where the reference has it"
            yield Fix(title, best)


def _letters(text: str) -> list[str]:
    return sorted("".join(text.casefold().split()))


def _places(order: WordOrder, move: Move) -> list[int]:
    """Token indexes that the block could go in front of: beside either of its neighbours in the reference."""
    before = [(j, i) for i, j in order.links if j < move.reference.start]
    after = [(j, i) for i, j in order.links if j >= move.reference.stop]
    places = [max(before)[1] + 1 if before else 0, min(after)[1] if after else len(order.hypothesis_tokens)]
    return [place for place in places if not move.hypothesis.start <= place <= move.hypothesis.stop]


def _moved(segment: Segment, order: WordOrder, move: Move, place: int) -> str:
    """The hypothesis with a block moved in front of the token at `place`."""
    text, tokens, block = segment.hypothesis, order.hypothesis_tokens, move.hypothesis
    rest = [index for index in range(len(tokens)) if index not in block]
    at = place if place < block.start else place - len(block)
    indexes = [*rest[:at], *block, *rest[at:]]
    words = [text[token.start : token.end] for token in tokens]
    # The word that opens the line gains a capital, and the one that opened it may lose its own.
    reference = segment.references[order.reference]
    for i, j in order.links:
        if indexes[0] != 0 and i in (0, indexes[0]):
            words[i] = reference[order.reference_tokens[j].start : order.reference_tokens[j].end]
    if tokens[0].text[0].isupper():
        words[indexes[0]] = words[indexes[0]][0].title() + words[indexes[0]][1:]
    pieces = [text[: tokens[0].start], words[indexes[0]]]
    for left, right in pairwise(indexes):
        pieces += [_separator(segment, order, left, right), words[right]]
    return "".join(pieces) + text[tokens[-1].end :]


def _separator(segment: Segment, order: WordOrder, left: int, right: int) -> str:
    """What goes between two tokens. New neighbours get a space unless one of them clings, as "." does."""
    text, tokens = segment.hypothesis, order.hypothesis_tokens
    if right == left + 1:
        return text[tokens[left].end : tokens[right].start]
    after_left = text[tokens[left].end : tokens[left + 1].start] if left + 1 < len(tokens) else " "
    before_right = text[tokens[right - 1].end : tokens[right].start] if right else " "
    clings = (
        not after_left and not tokens[left].text[-1].isalnum() and tokens[left].text not in ".,;:!?"
    ) or (not before_right and not tokens[right].text[0].isalnum())
    unspaced = is_unspaced(tokens[left].text[-1]) or is_unspaced(tokens[right].text[0])
    return "" if clings or unspaced else " "
