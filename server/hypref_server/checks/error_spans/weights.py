"""A logistic model, from a word's features to the odds that a judge marks it."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from operator import mul

from hypref_server.checks.error_spans.features import Features

WEIGHTS_FILE = "weights.json"


class Model:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = [weights[name] for name in Features._fields]

    def log_odds(self, features: Features) -> list[float]:
        """For a line's few words, numpy would take longer."""
        return [sum(map(mul, self._weights, word)) for word in zip(*features, strict=True)]


@cache
def shipped_model() -> Model:
    text = files("hypref_server.checks.error_spans").joinpath(WEIGHTS_FILE).read_text(encoding="utf-8")
    return Model(json.loads(text)["weights"])
