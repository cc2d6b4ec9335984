"""Each subword piece's nearest piece in another text, by a multilingual encoder's hidden states."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import torch
from transformers import AutoConfig, AutoModel, AutoTokenizer

from hypref.inference.encoding import Encoded, encode, flat, padded
from hypref.inference.loading import in_batches, load, load_model
from hypref.inference.queries import Answer, ModelError, Query
from hypref.text.sentences import sentence_starts

_MOST_PIECES = 128  # that are read together: sentence encoders are trained on no more, and blur beyond
_QUERIES_AT_ONCE = 64  # whose vectors are held together
_ROWS_AT_ONCE = 1024  # of the table of cosines, which for two long texts would not fit in memory
_DECIMALS = 3


_Passage = tuple[int, ...]


class _Pieces(NamedTuple):
    spans: list[tuple[int, int]]
    vectors: Any  # of length 1, a row for each piece


class Neighbours:
    """Runs an encoder up to one layer on two texts of any length. Long ones are read by sentence.

    The answer has, for each of the two `texts`, its pieces' `spans`, the index of each one's `nearest` piece
    in the other text (-1 if that has none), and their `cosines`.
    """

    def __init__(self, name: str, layer: int | None = None) -> None:
        config = load(AutoConfig, name)
        depth = config.num_hidden_layers
        if layer is not None and layer > depth:
            raise ModelError(f"coverage.layer is {layer}, but {name} has only {depth} layers.")
        config.num_hidden_layers = 2 * depth // 3 if layer is None else layer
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
            answers |= self._answer_together(ordered[start : start + _QUERIES_AT_ONCE])
        return [answers[query] for query in queries]

    def _answer_together(self, queries: Sequence[Query]) -> Iterator[tuple[Query, Answer]]:
        texts = {text for query in queries for text in query.texts}
        encoded = {text: encode(self._tokenizer, text, add_special_tokens=False) for text in texts}
        passages = {}
        for query in queries:
            # Both texts are read alike, since a vector also tells where in its passage a piece stands.
            is_long = any(len(encoded[text].ids) > _MOST_PIECES for text in query.texts)
            passages[query] = [_passages(text, encoded[text], is_long) for text in query.texts]
        vectors = self._embed(
            list(dict.fromkeys(ids for both in passages.values() for own in both for ids in own))
        )
        for query, both in passages.items():
            ours, theirs = (
                _Pieces(encoded[text].spans, torch.cat([vectors[ids] for ids in own]))
                for text, own in zip(query.texts, both, strict=True)
            )
            yield query, {"texts": [_nearest(ours, theirs), _nearest(theirs, ours)]}

    def _embed(self, rows: Sequence[_Passage]) -> dict[_Passage, Any]:
        opening, closing = self._frame[:1], self._frame[1:]

        def run(batch: list[int]) -> list[Any]:
            framed = [[*opening, *rows[at], *closing] or [0] for at in batch]  # a model cannot read nothing
            states = self._model(**padded(framed, self._tokenizer.pad_token_id))[0][:, len(opening) :].cpu()
            vectors = torch.nn.functional.normalize(states, dim=-1)
            return [own[: len(rows[at])] for own, at in zip(vectors, batch, strict=True)]

        return dict(zip(rows, in_batches(list(map(len, rows)), run), strict=True))


def _passages(text: str, encoded: Encoded, by_sentence: bool) -> list[_Passage]:
    """A text's ids in the runs that are read together. A sentence that is too long is cut evenly."""
    ends, ids = [end for _, end in encoded.spans], tuple(encoded.ids)
    starts = [bisect_right(ends, offset) for offset in sentence_starts(text)] if by_sentence else []
    cuts = []
    for start, stop in pairwise([0, *starts, len(ids)]):
        parts = -((start - stop) // _MOST_PIECES)
        cuts += [start + (stop - start) * part // parts for part in range(parts)]
    return [ids[start:stop] for start, stop in pairwise([*cuts, len(ids)])] or [()]


def _nearest(ours: _Pieces, theirs: _Pieces) -> Answer:
    nearest, cosines = [-1] * len(ours.spans), [0.0] * len(ours.spans)
    for start in range(0, len(ours.spans), _ROWS_AT_ONCE) if theirs.spans else ():
        rows = slice(start, start + _ROWS_AT_ONCE)
        best = (ours.vectors[rows] @ theirs.vectors.T).max(dim=1)
        nearest[rows], cosines[rows] = best.indices.tolist(), best.values.tolist()
    return {"spans": flat(ours.spans), "nearest": nearest, "cosines": [round(c, _DECIMALS) for c in cosines]}
