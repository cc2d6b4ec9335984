"""Moving a block to where the reference has it."""

from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from hypref.alignment.order import Move
from hypref.metrics.order import WordOrder
from hypref.segment import Segment
from hypref.text.excerpts import quote
from hypref.text.scripts import is_unspaced
from hypref_server.views.fixes.wording import Fix

_MOST_MOVES = 2  # blocks lie within blocks


def move_fixes(segment: Segment, order: WordOrder, start: int, end: int) -> Iterator[Fix]:
    """For the moved blocks that touch `start..end`, the largest first."""
    tokens, reference = order.hypothesis_tokens, segment.references[order.reference]
    spans = (
        (move, tokens[move.hypothesis[0]].start, tokens[move.hypothesis[-1]].end) for move in order.moves
    )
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
            yield Fix(title, best, "reordering")


def _letters(text: str) -> list[str]:
    return sorted("".join(text.casefold().split()))


def _places(order: WordOrder, move: Move) -> list[int]:
    """Token indexes that the block could go in front of: beside either of its neighbours in the reference."""
    before = [(j, i) for i, j in order.links if j < move.reference.start]
    after = [(j, i) for i, j in order.links if j >= move.reference.stop]
    places = [max(before)[1] + 1 if before else 0, min(after)[1] if after else len(order.hypothesis_tokens)]
    return [place for place in places if not move.hypothesis.start <= place <= move.hypothesis.stop]


def _moved(segment: Segment, order: WordOrder, move: Move, place: int) -> str:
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
        pieces += [_joint(segment, order, left, right), words[right]]
    return "".join(pieces) + text[tokens[-1].end :]


def _joint(segment: Segment, order: WordOrder, left: int, right: int) -> str:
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
