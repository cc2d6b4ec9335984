"""A logistic model, from a word's features to the odds that a judge marks it."""

import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from hypref_server.findings.suspects.features import Features

WEIGHTS_FILE = "weights.json"


class Model:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self._weights = np.array([weights[name] for name in Features._fields], dtype=np.float64)

    def log_odds(self, features: Features) -> NDArray[np.float64]:
        return self._weights @ np.array(features, dtype=np.float64)


@cache
def shipped_model() -> Model:
    text = files("hypref_server.findings.suspects").joinpath(WEIGHTS_FILE).read_text(encoding="utf-8")
    return Model(json.loads(text)["weights"])
