"""Runs a natural language inference model on two texts, in both directions."""

from collections.abc import Mapping, Sequence
from typing import Any

from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from hypref.inference.encoding import most_tokens, without_surrogates
from hypref.inference.loading import in_batches, load, load_model
from hypref.inference.queries import Answer, ModelError, Query


class Inference:
    """Runs a natural-language inference model on a pair of texts, in both directions.

    The texts are the premise and the claim. `forward` and `backward` each hold the probabilities of
    entailment and of contradiction. A pair that does not fit gets its `tokens` and the `limit` instead.
    """

    def __init__(self, name: str) -> None:
        config = load(AutoConfig, name)
        self._entailment, self._contradiction = _label_indexes(name, config.id2label)
        # Else a `</s>` in the text would pass for the end of the premise.
        self._tokenizer = load(AutoTokenizer, name, split_special_tokens=True)
        self._model = load_model(AutoModelForSequenceClassification, name)
        self._limit = most_tokens(self._tokenizer, self._model.config)

    def answer(self, queries: Sequence[Query]) -> list[Answer]:
        pairs = [tuple(map(without_surrogates, query.texts)) for query in queries]
        encoded = {
            pair: self._tokenizer(*pair, verbose=False) for texts in pairs for pair in (texts, texts[::-1])
        }
        lengths = {pair: len(encoding["input_ids"]) for pair, encoding in encoded.items()}
        fitting = [pair for pair in encoded if max(lengths[pair], lengths[pair[::-1]]) <= self._limit]
        results = in_batches(
            [lengths[pair] for pair in fitting],
            lambda indexes: self._judge([encoded[fitting[index]] for index in indexes]),
        )
        judged = dict(zip(fitting, results, strict=True))
        return [
            {"forward": judged[pair], "backward": judged[pair[::-1]]}
            if pair in judged
            else {"tokens": max(lengths[pair], lengths[pair[::-1]]), "limit": self._limit}
            for pair in pairs
        ]

    def _judge(self, encodings: list[Any]) -> list[list[float]]:
        inputs = self._tokenizer.pad(encodings, return_tensors="pt").to(self._model.device)
        return [
            [row[self._entailment], 0.0 if self._contradiction is None else row[self._contradiction]]
            for row in self._model(**inputs).logits.softmax(-1).tolist()
        ]


def _label_indexes(name: str, labels: Mapping[int, str]) -> tuple[int, int | None]:
    """The indexes of the labels for entailment and for contradiction.

    Models differ in their order, and some know only `entailment` and `not_entailment`.
    """
    entailment, contradiction = (
        next((index for index, label in labels.items() if label.lower().startswith(stem)), None)
        for stem in ("entail", "contradict")
    )
    if entailment is None or len(labels) < 2:
        raise ModelError(
            f"{name} is not a model for natural language inference: its labels are "
            f"{', '.join(list(labels.values())[:5])}, and entailment.model needs one named entailment."
        )
    return entailment, contradiction
