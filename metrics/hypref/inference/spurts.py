"""SPURTS's measure: how much an encoder's attention tells about which token attends to which."""

import re
import string
from collections.abc import Sequence
from importlib.resources import files
from typing import Any, NamedTuple

import torch
from transformers import AutoModel, AutoTokenizer

from hypref.inference.encoding import encode, flat, most_tokens, padded, rounded
from hypref.inference.loading import in_batches, load, load_model
from hypref.inference.queries import Answer, ModelError, Query

# Those of nltk's English stop words that can be a token.
_HIDDEN = frozenset((files("hypref") / "data" / "spurts-stop-words.txt").read_text(encoding="utf-8").split())
_DROPPED = frozenset(string.punctuation)
_FULL_STOP = re.compile(r" ?\.")


class _ContentTokens(NamedTuple):
    ids: list[int]
    read: list[tuple[int, int]]
    hidden: list[tuple[int, int]]
    cut: int


class Style:
    """Runs SPURTS's encoder on a line without its stop words.

    An answer has the `score`, the spans of the tokens `read` and `hidden`, and how many were `cut`.
    """

    def __init__(self, name: str) -> None:
        self._tokenizer = tokenizer = load(AutoTokenizer, name)
        if None in (tokenizer.cls_token_id, tokenizer.sep_token_id, tokenizer.pad_token_id):
            raise ModelError(f"SPURTS needs an encoder like RoBERTa or BERT, which {name} is not.")
        self._model = load_model(AutoModel, name, attn_implementation="eager")
        self._room = most_tokens(tokenizer, self._model.config) - 2

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        lines = [self._prepare(query.texts[0]) for query in queries]
        scores = in_batches(
            [len(line.ids) for line in lines], lambda batch: self._scores([lines[at].ids for at in batch])
        )
        return [
            {"score": score, "read": flat(line.read), "hidden": flat(line.hidden), "cut": line.cut}
            for line, score in zip(lines, rounded(scores), strict=True)
        ]

    def _prepare(self, text: str) -> _ContentTokens:
        tokenizer = self._tokenizer
        plain, origins = _without_full_stops(text)
        ids, spans, _ = encode(tokenizer, plain, add_special_tokens=False, split_special_tokens=True)
        words = [token.lstrip("Ġ▁") for token in tokenizer.convert_ids_to_tokens(ids)]
        kept = [at for at, word in enumerate(words) if word not in _DROPPED]
        line = _ContentTokens([tokenizer.cls_token_id], [], [], max(0, len(kept) - self._room))
        for at in kept[: self._room]:
            hidden = words[at] in _HIDDEN
            line.ids.append(tokenizer.pad_token_id if hidden else ids[at])
            start, end = spans[at]
            if start < end:
                (line.hidden if hidden else line.read).append((origins[start], origins[end - 1] + 1))
        line.ids.append(tokenizer.sep_token_id)
        return line

    def _scores(self, rows: Sequence[list[int]]) -> list[float]:
        padding = self._tokenizer.pad_token_id
        ids = padded(rows, padding)["input_ids"]
        layers = self._model(input_ids=ids, attention_mask=(ids != padding).long(), output_attentions=True)
        scores = []
        for index, size in enumerate(map(len, rows)):
            # Hidden stop words keep their rows. The batch's own padding must not.
            best = [_information(heads[index, :, :size, :size]).max() for heads in layers.attentions]
            scores.append(torch.stack(best).quantile(0.5).item() if size > 2 else 0.0)
        return scores


def _without_full_stops(text: str) -> tuple[str, list[int]]:
    """The text in lower case and without full stops, and the offset that each character had."""
    origins = [at for at, character in enumerate(text) for _ in character.lower()]
    lowered = text.lower()
    gone = {at for match in _FULL_STOP.finditer(lowered) for at in range(*match.span())}
    return _FULL_STOP.sub("", lowered), [origin for at, origin in enumerate(origins) if at not in gone]


def _information(heads: Any) -> Any:
    """Each head's normalised mutual information, with its map read as a joint distribution."""
    joint = heads / heads.sum(dim=(1, 2), keepdim=True)
    apart = _entropy(joint.sum(dim=1)) + _entropy(joint.sum(dim=2))
    return 2 * (apart - _entropy(joint.flatten(1))) / apart


def _entropy(shares: Any) -> Any:
    return -torch.xlogy(shares, shares).sum(dim=1)
