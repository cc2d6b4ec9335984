"""Texts to a model's tokens, and back to places in the text."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch

from hypref.inference.loading import device

_DECIMALS = 6
_USUAL_LIMIT = 512
_NO_LIMIT = 1_000_000  # a tokeniser that states none has a huge number instead


class Encoded(NamedTuple):
    ids: list[int]
    spans: list[tuple[int, int]]  # (0, 0) for a token that is added, and if the tokeniser cannot tell
    cut: int  # how many more tokens the text has


def without_surrogates(text: str) -> str:
    """The text with `?` for each lone surrogate, which an editor can send and tokenisers refuse."""
    return text.encode(errors="replace").decode()


def encode(tokenizer: Any, text: str, limit: int | None = None, **options: Any) -> Encoded:
    text = without_surrogates(text)
    options |= {"return_offsets_mapping": tokenizer.is_fast, "verbose": False}
    encoded = tokenizer(text, **options)
    length = len(encoded["input_ids"])
    if limit is not None and length > limit:
        encoded = tokenizer(text, truncation=True, max_length=limit, **options)
    ids = encoded["input_ids"]
    return Encoded(ids, encoded.get("offset_mapping", [(0, 0)] * len(ids)), length - len(ids))


def most_tokens(tokenizer: Any, config: Any) -> int:
    positions = getattr(config, "max_position_embeddings", None) or -1
    if "roberta" in config.model_type or config.model_type in ("camembert", "mpnet", "longformer"):
        positions -= 2  # they number positions from after the padding token's id
    limits = [limit for limit in (tokenizer.model_max_length, positions) if 0 < limit < _NO_LIMIT]
    return int(min(limits, default=_USUAL_LIMIT))


def padded(rows: Sequence[Sequence[int]], padding: int | None) -> dict[str, Any]:
    """A model's arguments. Padding is on the right, so that it moves no token's position."""
    width = max(map(len, rows))
    ids = [[*row, *[padding or 0] * (width - len(row))] for row in rows]
    mask = [[1] * len(row) + [0] * (width - len(row)) for row in rows]
    return {
        "input_ids": torch.tensor(ids, device=device()),
        "attention_mask": torch.tensor(mask, device=device()),
    }


def rounded(values: Iterable[float]) -> list[float]:
    return [round(value, _DECIMALS) for value in values]


def flat(spans: Iterable[tuple[int, int]]) -> list[int]:
    return [offset for span in spans for offset in span]
