"""How other systems put some words of a hypothesis."""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from hypref.text.excerpts import quote
from hypref.text.rules import Token, TokenRules
from hypref_server.views.segment.difference import Span

_PEER_LINE_CHARACTERS = 80
_WORDING_CHARACTERS = 36


def wordings(
    rules: TokenRules, hypothesis: str, start: int, end: int, peers: Sequence[str]
) -> list[tuple[str, int]]:
    """What the peers have for `start..end`, and how many have it, the commonest first. It can be empty."""
    own = rules.placed_tokens(hypothesis)
    inside = [number for number, token in enumerate(own) if token.start < end and token.end > start]
    if not inside:
        return []
    marked = range(inside[0], inside[-1] + 1)
    counts: Counter[tuple[str, ...]] = Counter()
    spellings: dict[tuple[str, ...], str] = {}
    for peer in filter(str.strip, peers):
        tokens = rules.placed_tokens(peer)
        found = tokens[_counterpart(_folded_words(own), marked, _folded_words(tokens))]
        counts[_folded_words(found)] += 1
        spellings.setdefault(_folded_words(found), peer[found[0].start : found[-1].end] if found else "")
    # Of equally common ones, a wording of about the same length is the likeliest to be the counterpart.
    ranked = sorted(counts, key=lambda words: (-counts[words], not words, abs(len(words) - len(marked))))
    return [(spellings[words], counts[words]) for words in ranked]


def _folded_words(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.text.casefold() for token in tokens)


def _counterpart(own: Sequence[str], marked: range, other: Sequence[str]) -> slice:
    """A peer's words for the `marked` ones: the same, even if moved; else all between the nearest shared."""
    after, before = 0, len(other)
    for block in LCSseq.editops(own, other).as_matching_blocks():
        for there, here in enumerate(range(block.a, block.a + block.size), start=block.b):
            if here < marked.start:
                after = there + 1
            elif here >= marked.stop:
                before = min(before, there)
    wanted = own[marked.start : marked.stop]
    places = _places(wanted, other)
    near = [place for place in places if after <= place <= before - len(wanted)]
    moved = places if len(places) == len(_places(wanted, own)) == 1 else []
    return next((slice(place, place + len(wanted)) for place in near or moved), slice(after, before))


def _places(wanted: Sequence[str], words: Sequence[str]) -> list[int]:
    return [place for place in range(len(words)) if words[place : place + len(wanted)] == wanted]


def wording_spans(counts: Sequence[tuple[str, int]]) -> list[Span]:
    """The wordings with their counts, as many as fit on a line."""
    spans: list[Span] = []
    for shown, (wording, count) in enumerate(counts):
        said = quote(wording, _WORDING_CHARACTERS) if wording else "nothing here"
        if spans and sum(len(span.text) for span in spans) + len(said) > _PEER_LINE_CHARACTERS:
            return [*spans, Span(f" · {sum(count for _, count in counts[shown:])} more")]
        spans += [Span(" · ")] * bool(spans) + [Span(said), *[Span(f" ×{count}")] * (count > 1)]
    return spans
