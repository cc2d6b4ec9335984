"""How much each token surprises a causal language model."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from hypref.inference.encoding import encode, flat, most_tokens, padded, rounded
from hypref.inference.loading import in_batches, load, load_model
from hypref.inference.queries import Answer, ModelError, Query


class _Window(NamedTuple):
    line: int
    ids: list[int]
    first: int  # the first token to score; those before it are context


class Losses:
    """Runs a causal language model on a line.

    An answer has `losses`, in nats, and `spans`: each scored token's start and end in turn.
    """

    def __init__(self, name: str, window: int) -> None:
        self._tokenizer = load(AutoTokenizer, name)
        self._model = load_model(AutoModelForCausalLM, name)
        self._window = min(window, most_tokens(self._tokenizer, self._model.config))
        self._start = _start_token(self._tokenizer)
        if self._looks_ahead():
            raise ModelError(
                f"Perplexity needs a causal language model, but {name} reads in both directions."
            )

    def _looks_ahead(self) -> bool:
        """Whether the model sees what it predicts, as BERT does if transformers loads it as causal."""
        with torch.inference_mode():
            one, other = self._logits([[5, 6, 7], [5, 8, 9]])[:, 0]
        return not torch.allclose(one, other, rtol=1e-3, atol=1e-2)

    def _logits(self, rows: Sequence[Sequence[int]]) -> Any:
        return self._model(**padded(rows, self._tokenizer.pad_token_id), use_cache=False).logits

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        lines = [
            encode(self._tokenizer, query.texts[0], add_special_tokens=False, split_special_tokens=True)
            for query in queries
        ]
        windows = [
            window
            for index, line in enumerate(lines)
            for window in self._windows(index, self._start + line.ids)
        ]
        results = in_batches(
            [len(window.ids) for window in windows], lambda batch: self._losses([windows[at] for at in batch])
        )
        losses: list[list[float]] = [[] for _ in lines]
        for window, own in zip(windows, results, strict=True):
            losses[window.line] += own
        return [
            {"losses": rounded(own), "spans": flat(line.spans[len(line.ids) - len(own) :])}
            for line, own in zip(lines, losses, strict=True)
        ]

    def _windows(self, line: int, ids: list[int]) -> Iterator[_Window]:
        """A line's windows. They overlap by half, and each token is scored in the first that has it."""
        start, done = 0, 1
        while done < len(ids):
            yield _Window(line, ids[start : start + self._window], done - start)
            start, done = start + self._window // 2, start + self._window

    def _losses(self, windows: Sequence[_Window]) -> list[list[float]]:
        # Nothing is predicted from the last token, so the model need not read it.
        logits = self._logits([window.ids[:-1] for window in windows])
        return [
            torch.nn.functional.cross_entropy(
                own[first - 1 : len(ids) - 1], torch.tensor(ids[first:], device=own.device), reduction="none"
            ).tolist()
            for own, (_, ids, first) in zip(logits, windows, strict=True)
        ]


def _start_token(tokenizer: Any) -> list[int]:
    """The token before a line: the tokeniser's own first, else its start token, else its separator."""
    first = tokenizer("a")["input_ids"][0]
    own = first if first != tokenizer("a", add_special_tokens=False)["input_ids"][0] else None
    return [token for token in (own, tokenizer.bos_token_id, tokenizer.eos_token_id) if token is not None][:1]
