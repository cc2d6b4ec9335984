"""Runs an extractive question answering model: the answer is a stretch of the text."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from hypref.inference.encoding import most_tokens, without_surrogates
from hypref.inference.loading import in_batches, load, load_model
from hypref.inference.queries import Answer, Query

_WINDOW = 384  # tokens with the question, as SQuAD models are trained
_LONGEST_ANSWER = 30  # tokens


class _PassageWindow(NamedTuple):
    query: int
    inputs: dict[str, list[int]]
    text: slice  # the tokens that are neither the question nor marks
    offsets: list[tuple[int, int]]  # of those


class _AnswerSpan(NamedTuple):
    logit: float  # unlike a probability, it can be compared between windows
    probability: float
    start: int
    end: int


class Reader:
    """Runs an extractive question-answering model.

    The texts are the question and the passage. An answer has `start`, `end` and `probability`, is empty
    if the model finds none, or has the `tokens` of a question that is too long and their `limit`.
    """

    def __init__(self, name: str, abstain: bool) -> None:
        self._abstain = abstain
        self._tokenizer = load(AutoTokenizer, name, split_special_tokens=True, padding_side="right")
        self._model = load_model(AutoModelForQuestionAnswering, name)
        self._window = min(_WINDOW, most_tokens(self._tokenizer, self._model.config))

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        answers: list[Answer] = []
        windows: list[_PassageWindow] = []
        limit = self._window // 3
        for index, query in enumerate(queries):
            question, passage = map(without_surrogates, query.texts)
            tokens = len(self._tokenizer.tokenize(question, verbose=False))
            answers.append({"tokens": tokens, "limit": limit} if tokens > limit else {})
            windows += self._windows(index, question, passage) if tokens <= limit else []
        spans = in_batches(
            [len(window.inputs["input_ids"]) for window in windows],
            lambda indexes: self._read([windows[index] for index in indexes]),
        )
        offered: dict[int, list[_AnswerSpan]] = defaultdict(list)
        for window, span in zip(windows, spans, strict=True):
            if span:
                offered[window.query].append(span)
        for index, own in offered.items():
            best = max(own)
            answers[index] = {"start": best.start, "end": best.end, "probability": best.probability}
        return answers

    def _windows(self, query: int, question: str, passage: str) -> list[_PassageWindow]:
        """A passage's windows, which overlap so much that any answer is whole in one of them."""
        whole = self._tokenizer(question, passage, return_offsets_mapping=True, verbose=False)
        inside = [place for place, side in enumerate(whole.sequence_ids()) if side == 1]
        if not inside:
            return []
        first, stop, offsets = inside[0], inside[-1] + 1, whole.pop("offset_mapping")
        room, overlap = self._window - (len(offsets) - len(inside)), self._window // 3
        windows = []
        for start in range(first, max(first + 1, stop - overlap), room - overlap):
            end = min(start + room, stop)
            inputs = {key: [*ids[:first], *ids[start:end], *ids[stop:]] for key, ids in whole.items()}
            text = slice(first, first + end - start)
            windows.append(_PassageWindow(query, inputs, text, offsets[start:end]))
        return windows

    def _read(self, windows: Sequence[_PassageWindow]) -> list[_AnswerSpan | None]:
        inputs = self._tokenizer.pad([window.inputs for window in windows], return_tensors="pt")
        output = self._model(**inputs.to(self._model.device))
        return list(map(self._best_span, windows, output.start_logits.cpu(), output.end_logits.cpu()))

    def _best_span(self, window: _PassageWindow, start_logits: Any, end_logits: Any) -> _AnswerSpan | None:
        starts, ends = start_logits[window.text], end_logits[window.text]
        allowed = torch.ones(len(starts), len(ends), dtype=torch.bool).triu().tril(_LONGEST_ANSWER - 1)
        logits = (starts[:, None] + ends[None, :]).masked_fill(~allowed, -torch.inf)
        first, last = divmod(int(logits.argmax()), len(ends))
        # A model that can abstain does so by pointing at the first mark.
        if self._abstain and start_logits[0] + end_logits[0] > logits[first, last]:
            return None
        probability = float(starts.softmax(0)[first] * ends.softmax(0)[last])
        start, end = window.offsets[first][0], window.offsets[last][1]
        return _AnswerSpan(float(logits[first, last]), probability, start, end)
