"""Tries whether a translation comes closer to another reading: one without a gap, or another source.

If the other text does lack a stretch, their sentence vectors come closer without it. Vamvas and Sennrich
(2022) put the same question to a translation model.
"""

from bisect import bisect_left, bisect_right
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import torch

from hypref.alignment.gaps import LinkedWord, gain, in_blocks, likeliest_gaps, linked_words
from hypref.alignment.meaning import block_offsets, link_by_meaning
from hypref.inference.loading import recall
from hypref.inference.neighbours import (
    DECIMALS,
    Neighbours,
    Passage,
    ReadText,
    Vectors,
    is_long,
    passages,
    unit,
)
from hypref.inference.queries import Answer, Query
from hypref.text.words import WHOLE_WORDS, Span

_UNRELATED = 0.3  # two texts whose cosine is lower are not worth a second reading
_KEPT_VECTORS = 4096  # of whole passages


class _Trial(NamedTuple):
    """A block of sentences with a stretch cut out, and the block that should translate it."""

    span: Span
    whole: Any  # the vector of the block
    other: Any  # and of the other text's
    untouched: Any  # of its passages that the cut leaves alone
    shortened: list[Passage]  # the others, after the cut

    def gain(self, vectors: Mapping[Passage, Vectors]) -> float:
        rest = self.untouched + sum(vectors[ids].whole for ids in self.shortened)
        return round(gain(_cosine(self.whole, self.other), _cosine(rest, self.other)), DECIMALS)


class Trials(Neighbours):
    """Adds to the answer of `Neighbours` the `cosine` of the two whole texts, and each one's `gaps`.

    Each text also gets `deep`: its `nearest` and `cosines` at the last layer. That links words worse, but
    tells better whether what a word says is anywhere in the other text. `rivals` has the first text's cosine
    with each text that the query has beyond the two.
    """

    runs_all_layers = True

    def __init__(self, name: str, **settings: Any) -> None:
        super().__init__(name, **settings)
        self._wholes: OrderedDict[Passage, Any] = OrderedDict()

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        answers = super().answer(queries)
        # Only now, since most rivals have then been read as their own lines' sources.
        rivalries = [(query.texts[0], query.texts[2:]) for query in queries]
        wholes = self._whole_vectors(text for own, rivals in rivalries if rivals for text in (own, *rivals))
        for answer, (own, rivals) in zip(answers, rivalries, strict=True):
            answer["rivals"] = [round(_cosine(wholes[own], wholes[each]), DECIMALS) for each in rivals]
        return answers

    def _whole_vectors(self, texts: Iterable[str]) -> dict[str, Any]:
        cut = {text: passages(text, own, is_long(own)) for text, own in self._encode(texts).items()}
        wanted = [ids for own in cut.values() for ids in own]
        self._embed(ids for ids in wanted if ids not in self._wholes)
        vectors = dict(zip(wanted, recall(self._wholes, wanted, _KEPT_VECTORS), strict=True))
        return {text: sum(vectors[ids] for ids in own) for text, own in cut.items()}

    def _embed(self, wanted: Iterable[Passage]) -> dict[Passage, Vectors]:
        vectors = super()._embed(wanted)
        self._wholes.update((ids, each.whole) for ids, each in vectors.items())
        return vectors

    def _link(self, ours: ReadText, theirs: ReadText) -> list[Answer]:
        texts = super()._link(ours, theirs)
        pieces = [torch.cat([each.deep for each in text.vectors]) for text in (ours, theirs)]
        deep = self._nearest(pieces, [text["blocks"] for text in texts])
        return [text | {"deep": own} for text, own in zip(texts, deep, strict=True)]

    def _compare(self, pairs: Sequence[Sequence[ReadText]]) -> list[Answer]:
        answers, gaps = super()._compare(pairs), []
        for pair, answer in zip(pairs, answers, strict=True):
            ours, theirs = (sum(each.whole for each in text.vectors) for text in pair)
            answer |= {"cosine": round(_cosine(ours, theirs), DECIMALS), "gaps": [[], []]}
            if answer["cosine"] >= _UNRELATED:
                gaps += [(answer["gaps"][side], trials) for side, trials in _trials(pair, answer)]
        vectors = self._embed(ids for _, trials in gaps for trial in trials for ids in trial.shortened)
        for found, trials in gaps:
            most, span = max((trial.gain(vectors), trial.span) for trial in trials)
            found.append([*span, most])
        return answers


def _cosine(ours: Any, theirs: Any) -> float:
    return float(unit(ours) @ unit(theirs))


def _trials(pair: Sequence[ReadText], answer: Answer) -> Iterator[tuple[int, list[_Trial]]]:
    """For each gap its side, and a trial of each extent that it may have."""
    tokens = [WHOLE_WORDS.spans(each.text) for each in pair]
    meaning = link_by_meaning(answer, *tokens)
    blocks = [_blocks(each, own["blocks"]) for each, own in zip(pair, answer["texts"], strict=True)]
    for side, text in enumerate(pair):
        all_words = linked_words(text.text, tokens[side], meaning, side)
        by_block = in_blocks(all_words, block_offsets(answer["texts"][side]))
        for words, own, theirs in zip(by_block, blocks[side], blocks[1 - side], strict=True):
            other = sum(pair[1 - side].vectors[at].whole for at in theirs)
            for runs in likeliest_gaps(words):
                yield side, [_trial(text, own, words, run, other) for run in runs]


def _trial(text: ReadText, block: range, words: Sequence[LinkedWord], run: slice, other: Any) -> _Trial:
    start, end = span = words[run.start].span[0], words[run.stop - 1].span[1]
    if run.stop < len(words):  # the comma on one side goes too
        end = words[run.stop].span[0]
    elif run.start:
        start = words[run.start - 1].span[1]
    first = bisect_right(text.spans, start, key=lambda piece: piece[1])
    stop = bisect_left(text.spans, end, key=lambda piece: piece[0])
    starts = text.starts
    touched = [at for at in block if starts[at] < stop and first < starts[at + 1]]
    return _Trial(
        span,
        whole=sum(text.vectors[at].whole for at in block),
        other=other,
        untouched=sum(text.vectors[at].whole * (at not in touched) for at in block),
        shortened=[
            text.passages[at][: max(first - starts[at], 0)] + text.passages[at][stop - starts[at] :]
            for at in touched
        ],
    )


def _blocks(text: ReadText, first_pieces: Sequence[int]) -> list[range]:
    """The indexes of each block's passages."""
    starts = text.starts
    firsts = [bisect_left(starts, piece) for piece in first_pieces]
    return [range(*ends) for ends in pairwise([*firsts, len(text.passages)])]
