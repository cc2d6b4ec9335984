"""Each subword piece's nearest piece in another text, by a multilingual encoder's hidden states."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any, ClassVar, NamedTuple

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from hypref.alignment.meaning import mutual_pieces, parallel_blocks
from hypref.inference.encoding import Encoded, encode, flat, padded
from hypref.inference.loading import in_batches, load, load_model
from hypref.inference.queries import Answer, ModelError, Query
from hypref.text.sentences import sentence_starts
from hypref.text.words import Span

_MOST_PIECES = 128  # that are read together: sentence encoders are trained on no more, and blur beyond
_QUERIES_AT_ONCE = 64  # whose vectors are held together
_ROWS_AT_ONCE = 1024  # of the table of cosines, which for two long texts would not fit in memory
_ASTRAY = 0.1  # taken off the cosine of two pieces whose sentences do not translate each other
DECIMALS = 3

Passage = tuple[int, ...]  # the ids of pieces that are read together


class Vectors(NamedTuple):
    """What the encoder makes of a passage."""

    pieces: Any  # a row of length 1 for each
    deep: Any  # the same at the last layer that is run
    whole: Any  # as long as the passage has pieces, so that several add up


class ReadText(NamedTuple):
    """A text as the encoder has read it."""

    text: str
    spans: list[Span]  # of its pieces
    passages: list[Passage]
    vectors: list[Vectors]
    starts: list[int]  # the index of each passage's first piece, and lastly the number of pieces


class Neighbours:
    """Runs an encoder up to one layer on two texts of any length. Long ones are read by sentence.

    The answer has, for each of the two `texts`, its pieces' `spans`, the index of each one's `nearest` piece
    in the other text (-1 if that has none), and their `cosines`, whose distance from 1 is multiplied by
    `scale`. `blocks` has the first piece of each run of sentences that translates the other text's.
    """

    runs_all_layers: ClassVar[bool] = False

    def __init__(self, name: str, layer: int | None = None, scale: float = 1, pooler: bool = False) -> None:
        config = load(AutoConfig, name)
        depth = config.num_hidden_layers
        if layer is not None and layer > depth:
            raise ModelError(f"coverage.layer is {layer}, but {name} has only {depth} layers.")
        self._layer, self._scale, self._pooler = 2 * depth // 3 if layer is None else layer, scale, pooler
        config.num_hidden_layers = depth if self.runs_all_layers else self._layer
        self._tokenizer = load(AutoTokenizer, name, split_special_tokens=True)
        if not self._tokenizer.is_fast or config.is_encoder_decoder:
            raise ModelError(f"{name} cannot link words: that takes an encoder with a fast tokeniser.")
        self._model = load_model(AutoModel, name, config=config)
        self._frame = encode(self._tokenizer, "").ids  # the tokens that open and close a text

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        # Texts of like length go together, and so do the translations of one source.
        ordered = sorted(queries, key=lambda query: (len(query.texts[1]), query.texts[1]))
        answers: dict[Query, Answer] = {}
        for start in range(0, len(ordered), _QUERIES_AT_ONCE):
            some = ordered[start : start + _QUERIES_AT_ONCE]
            answers.update(zip(some, self._compare(self._read(some)), strict=True))
        return [answers[query] for query in queries]

    def _read(self, queries: Sequence[Query]) -> list[list[ReadText]]:
        encoded = self._encode(text for query in queries for text in query.texts[:2])
        pairs = []
        for both in (query.texts[:2] for query in queries):
            # Both texts are read alike, since a vector also tells where in its passage a piece stands.
            by_sentence = any(is_long(encoded[text]) for text in both)
            pairs.append([(text, passages(text, encoded[text], by_sentence)) for text in both])
        vectors = self._embed(ids for pair in pairs for _, own in pair for ids in own)

        def read(text: str, own: list[Passage]) -> ReadText:
            starts = [0, *accumulate(map(len, own))]
            return ReadText(text, encoded[text].spans, own, [vectors[ids] for ids in own], starts)

        return [[read(*each) for each in pair] for pair in pairs]

    def _encode(self, texts: Iterable[str]) -> dict[str, Encoded]:
        return {
            text: encode(self._tokenizer, text, add_special_tokens=False) for text in dict.fromkeys(texts)
        }

    def _embed(self, wanted: Iterable[Passage]) -> dict[Passage, Vectors]:
        rows, opening, closing = list(dict.fromkeys(wanted)), self._frame[:1], self._frame[1:]

        def run(batch: list[int]) -> Iterable[Vectors]:
            framed = [[*opening, *rows[at], *closing] or [0] for at in batch]  # a model cannot read nothing
            output = self._model(**padded(framed, self._tokenizer.pad_token_id), output_hidden_states=True)
            for number, at in enumerate(batch):
                own = slice(len(opening), len(opening) + len(rows[at]))
                pieces = output.hidden_states[self._layer][number, own]
                last = output.last_hidden_state[number, : len(framed[number])]
                whole = output.pooler_output[number] if self._pooler else last.mean(dim=0)
                yield Vectors(unit(pieces.cpu()), unit(last[own].cpu()), len(pieces) * unit(whole.cpu()))

        return dict(zip(rows, in_batches(list(map(len, rows)), run), strict=True))

    def _compare(self, pairs: Sequence[Sequence[ReadText]]) -> list[Answer]:
        return [{"texts": self._link(*pair)} for pair in pairs]

    def _link(self, ours: ReadText, theirs: ReadText) -> list[Answer]:
        pieces = [torch.cat([each.pieces for each in text.vectors]) for text in (ours, theirs)]
        blocks, here, there = [[0], [0]], ours.starts, theirs.starts
        both = self._nearest(pieces, blocks)
        ties = ((bisect_right(here, i) - 1, bisect_right(there, j) - 1) for i, j in mutual_pieces(*both))
        # In a paragraph, a word that recurs would else find a partner anywhere, even if it was dropped.
        if cuts := parallel_blocks(ties):
            blocks = [[0, *(here[i] for i, _ in cuts)], [0, *(there[j] for _, j in cuts)]]
            both = self._nearest(pieces, blocks)
        return [
            {"spans": flat(text.spans), **own, "blocks": starts}
            for text, own, starts in zip((ours, theirs), both, blocks, strict=True)
        ]

    def _nearest(self, pieces: Sequence[Any], blocks: Sequence[Sequence[int]]) -> list[Answer]:
        """Each text's `nearest` and `cosines`, from its pieces' vectors and its blocks' first pieces."""
        in_block = [
            torch.bucketize(torch.arange(len(own)), torch.tensor(first), right=True)
            for own, first in zip(pieces, blocks, strict=True)
        ]
        answers = []
        for own, other in ((0, 1), (1, 0)):
            count = len(pieces[own])
            nearest, cosines = [-1] * count, [0.0] * count
            for start in range(0, count, _ROWS_AT_ONCE) if len(pieces[other]) else ():
                rows = slice(start, start + _ROWS_AT_ONCE)
                table = 1 - self._scale * (1 - pieces[own][rows] @ pieces[other].T)
                best = (table - _ASTRAY * (in_block[own][rows, None] != in_block[other])).max(dim=1)
                nearest[rows], cosines[rows] = best.indices.tolist(), best.values.tolist()
            answers.append({"nearest": nearest, "cosines": [round(each, DECIMALS) for each in cosines]})
        return answers


def unit(vectors: Any) -> Any:
    return torch.nn.functional.normalize(vectors, dim=-1)


def is_long(encoded: Encoded) -> bool:
    return len(encoded.ids) > _MOST_PIECES


def passages(text: str, encoded: Encoded, by_sentence: bool) -> list[Passage]:
    """A text's ids in the runs that are read together. A sentence that is too long is cut evenly."""
    ends, ids = [end for _, end in encoded.spans], tuple(encoded.ids)
    starts = [bisect_right(ends, offset) for offset in sentence_starts(text)] if by_sentence else []
    cuts = []
    for start, stop in pairwise([0, *starts, len(ids)]):
        parts = -((start - stop) // _MOST_PIECES)
        cuts += [start + (stop - start) * part // parts for part in range(parts)]
    return [ids[start:stop] for start, stop in pairwise([*cuts, len(ids)])] or [()]
