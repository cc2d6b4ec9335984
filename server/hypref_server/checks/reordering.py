"""`reordering`: the largest block of a line that the reference has elsewhere.

Such blocks are errors no more often than other words are, so the message states a fact about the reference.
"""

from collections.abc import Iterator, Sequence

from hypref.alignment.order import LinkedOrder, Move
from hypref.text.excerpts import quote
from hypref.text.rules import Token, span_of
from hypref_server.checks.base import Finding, Related, ScoredSegment
from hypref_server.checks.screening import only_if

_CONTEXT_CHARACTERS = 7  # enough of the words before a place to find it by


@only_if(lambda context: context.scorer.order_metrics)
def check_reordering(scored: ScoredSegment) -> Iterator[Finding]:
    metric = next(iter(scored.context.scorer.order_metrics), None)
    if metric is None or not _has_wide_swap(order := metric.best_order(scored.segment)):
        return
    move = next(filter(_is_worth_a_mark, order.moves), None)
    if move is None:
        return
    ours, theirs = scored.segment.placed_tokens(metric.rules, order.reference)
    here, there = span_of(ours, move.hypothesis), span_of(theirs, move.reference)
    reference = scored.segment.references[order.reference]
    labels = scored.context.reference_labels
    whose = "The reference" if len(labels) == 1 else labels[order.reference]
    block = quote(reference[slice(*there)])
    message = f"{whose} has {block} {_where(move, theirs, reference)}."
    related = Related(order.reference, *there, f"{block} in the reference")
    distance = abs(move.block.start - (move.block.low - 1))
    rank = int(move.words * 2) * 1000 + min(distance, 999)
    yield Finding("reordering", "information", message, *here, related, rank)


def _has_wide_swap(order: LinkedOrder) -> bool:
    """A quick test that most lines fail: two tokens or more change places with two or more."""
    nodes = order.swaps if order.reordered else ()
    return any(child.children and node.width - child.width > 1 for node in nodes for child in node.children)


def _is_worth_a_mark(move: Move) -> bool:
    """Whether a move is more than a lone word, or small words that happen to match from far apart."""
    return move.words > 1 and max(len(move.hypothesis), len(move.reference)) < 2 * move.block.width


def _where(move: Move, tokens: Sequence[Token], reference: str) -> str:
    before = tokens[: move.reference.start]
    if not before:
        return f"{move.direction}, at the start"
    end = before[-1].end
    start = next((token.start for token in reversed(before) if end - token.start >= _CONTEXT_CHARACTERS), 0)
    return f"{move.direction}, after {quote(reference[start:end])}"
