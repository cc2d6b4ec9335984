"""Tries each gap between two texts, by reading its text once more without it.

If the other text does lack that stretch, their sentence vectors then come closer. Vamvas and Sennrich (2022)
put the same question to a translation model.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from hypref.alignment.gaps import in_blocks, likeliest_gaps, linked_words
from hypref.alignment.meaning import block_offsets, link_by_meaning
from hypref.inference.neighbours import DECIMALS, Neighbours, Passage, ReadText, unit
from hypref.inference.queries import Answer
from hypref.text.words import WHOLE_WORDS, Span

_UNRELATED = 0.3  # two texts whose cosine is lower are not worth a second reading
_FARTHEST = 1.02  # less a cosine, a distance that is never 0


class _Trial(NamedTuple):
    side: int
    span: Span
    whole: Any  # the vector of the gap's block
    other: Any  # and of the other text's
    untouched: Any  # of its passages that the gap leaves alone
    shortened: list[Passage]  # the others, without the gap


class GapTrials(Neighbours):
    """Adds to the answer of `Neighbours` the `cosine` of the two whole texts, and each one's `gaps`."""

    runs_all_layers = True

    def _compare(self, pairs: Sequence[Sequence[ReadText]]) -> list[Answer]:
        answers, trials = super()._compare(pairs), []
        for pair, answer in zip(pairs, answers, strict=True):
            ours, theirs = (sum(each.whole for each in text.vectors) for text in pair)
            answer |= {"cosine": round(_cosine(ours, theirs), DECIMALS), "gaps": [[], []]}
            if answer["cosine"] >= _UNRELATED:
                trials += [(answer, trial) for trial in _trials(pair, answer)]
        vectors = self._embed(ids for _, trial in trials for ids in trial.shortened)
        for answer, trial in trials:
            rest = trial.untouched + sum(vectors[ids].whole for ids in trial.shortened)
            before, after = (_FARTHEST - _cosine(each, trial.other) for each in (trial.whole, rest))
            answer["gaps"][trial.side].append([*trial.span, round(math.log(before / after), DECIMALS)])
        return answers


def _cosine(ours: Any, theirs: Any) -> float:
    return float(unit(ours) @ unit(theirs))


def _trials(pair: Sequence[ReadText], answer: Answer) -> Iterator[_Trial]:
    tokens = [WHOLE_WORDS.spans(each.text) for each in pair]
    meaning = link_by_meaning(answer, *tokens)
    blocks = [_blocks(each, own["blocks"]) for each, own in zip(pair, answer["texts"], strict=True)]
    for side, text in enumerate(pair):
        all_words, starts = linked_words(text.text, tokens[side], meaning, side), text.starts
        by_block = in_blocks(all_words, block_offsets(answer["texts"][side]))
        for words, own, other in zip(by_block, blocks[side], blocks[1 - side], strict=True):
            for run in likeliest_gaps(words):
                start, end = span = words[run.start].span[0], words[run.stop - 1].span[1]
                if run.stop < len(words):  # the comma on one side goes too
                    end = words[run.stop].span[0]
                elif run.start:
                    start = words[run.start - 1].span[1]
                first = bisect_right(text.spans, start, key=lambda piece: piece[1])
                stop = bisect_left(text.spans, end, key=lambda piece: piece[0])
                touched = [at for at in own if starts[at] < stop and first < starts[at + 1]]
                yield _Trial(
                    side,
                    span,
                    whole=sum(text.vectors[at].whole for at in own),
                    other=sum(pair[1 - side].vectors[at].whole for at in other),
                    untouched=sum(text.vectors[at].whole * (at not in touched) for at in own),
                    shortened=[
                        text.passages[at][: max(first - starts[at], 0)]
                        + text.passages[at][stop - starts[at] :]
                        for at in touched
                    ],
                )


def _blocks(text: ReadText, first_pieces: Sequence[int]) -> list[range]:
    """The indexes of each block's passages."""
    starts = text.starts
    firsts = [bisect_left(starts, piece) for piece in first_pieces]
    return [range(*ends) for ends in pairwise([*firsts, len(text.passages)])]
