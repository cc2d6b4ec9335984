"""How the other systems put the words that a `likely-error` finding marks."""

from collections import Counter
from collections.abc import Sequence

from rapidfuzz.distance import LCSseq

from hypref.text.excerpts import quote
from hypref.text.rules import Token, TokenRules
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Texts
from hypref_server.views.spans import Span

_LINE_CHARACTERS = 80
_WORDING_CHARACTERS = 36


def peer_lines(
    evaluation: Evaluation, texts: Texts, index: int, offset: int | None
) -> list[tuple[str, list[Span]]]:
    """Nothing unless `offset` is in a likely error. Aligning a long line with each peer would stall."""
    if offset is None or not texts.peers or texts.is_long:
        return []
    marks = (finding for finding in evaluation.findings(index) if finding.code == "likely-error")
    mark = next((mark for mark in marks if mark.start <= offset <= mark.end), None)
    if mark is None:
        return []
    counts = wordings(evaluation.scorer.setup.rules, texts.hypothesis, mark.start, mark.end, texts.peers)
    return [("Peers", _spans(counts))] if counts else []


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
        found = tokens[_counterpart(_words(own), marked, _words(tokens))]
        counts[_words(found)] += 1
        spellings.setdefault(_words(found), peer[found[0].start : found[-1].end] if found else "")
    # Of equally common ones, a wording of about the same length is the likeliest to be the counterpart.
    ranked = sorted(counts, key=lambda words: (-counts[words], not words, abs(len(words) - len(marked))))
    return [(spellings[words], counts[words]) for words in ranked]


def _words(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.text.casefold() for token in tokens)


def _counterpart(own: Sequence[str], marked: range, other: Sequence[str]) -> slice:
    """The same words, even if they have moved; else all between the nearest words that the two share."""
    after, before = 0, len(other)
    for block in LCSseq.editops(own, other).as_matching_blocks():
        for here, there in zip(
            range(block.a, block.a + block.size), range(block.b, len(other)), strict=False
        ):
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


def _spans(counts: Sequence[tuple[str, int]]) -> list[Span]:
    spans: list[Span] = []
    for shown, (wording, count) in enumerate(counts):
        said = quote(wording, _WORDING_CHARACTERS) if wording else "nothing here"
        if spans and sum(len(span.text) for span in spans) + len(said) > _LINE_CHARACTERS:
            return [*spans, Span(f" · {sum(count for _, count in counts[shown:])} more")]
        spans += [Span(" · ")] * bool(spans) + [Span(said), *[Span(f" ×{count}")] * (count > 1)]
    return spans
