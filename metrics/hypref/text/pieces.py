"""From a model's tokens, which are often pieces of words, to the whole words that people read."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from hypref.text.rewrites import Rewrite, trace
from hypref.text.words import WHOLE_WORDS


class Word(NamedTuple):
    start: int
    end: int
    pieces: list[int]


def spans_of(
    flat: Sequence[int], text: str, markup: Sequence[Rewrite] = (), stripped: bool = True
) -> list[tuple[int, int]]:
    """Spans in `text`, from starts and ends in turn in what the model read: no `markup`, and `stripped`."""
    bare, starts, ends = trace(text, markup)
    shift = len(bare) - len(bare.lstrip()) if stripped else 0
    spans = [(start + shift, end + shift) for start, end in zip(flat[::2], flat[1::2], strict=True)]
    if bare == text:
        return spans
    starts = [*starts, len(text)]
    return [(starts[start], ends[end - 1] if end > start else starts[start]) for start, end in spans]


def whole_words(text: str, spans: Sequence[tuple[int, int]]) -> list[Word]:
    """The words that these pieces lie in. Words that share a piece become one.

    A piece of white space goes with the next word, and an empty one at the very start with none.
    """
    places = WHOLE_WORDS.spans(text)
    starts, ends = [start for start, _ in places], [end for _, end in places]
    origin = starts[0] if starts else 0
    words: list[Word] = []
    for piece, (start, end) in enumerate(spans):
        first = bisect_right(ends, start)
        if first == len(places) or start == end <= origin:
            continue
        last = max(first, bisect_left(starts, end) - 1)
        if words and starts[first] < words[-1].end:
            words[-1].pieces.append(piece)
            words[-1] = words[-1]._replace(end=max(words[-1].end, ends[last]))
        else:
            words.append(Word(starts[first], ends[last], [piece]))
    return words
