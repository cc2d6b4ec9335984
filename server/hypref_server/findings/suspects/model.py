"""A logistic model, from a word's features to the odds that a judge marks it."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from hypref_server.findings.suspects.features import Features
from hypref_server.findings.suspects.witnesses import Witnesses

WEIGHTS_FILE = "weights.json"
NAMES = (*Features._fields, "bias")


def blend(witnesses: Witnesses) -> NDArray[np.float64]:
    """How much each of a feature's two weights counts: that for one witness, and that for very many."""
    one = (witnesses.references + witnesses.peers) ** -0.5
    return np.array([one, 1 - one])


def inputs(features: Features) -> NDArray[np.float64]:
    """A row for each of `NAMES`, and a column for each word."""
    return np.array([*features, [1.0] * len(features[0])], dtype=np.float64)


class Model:
    def __init__(self, weights: Mapping[str, Sequence[float]]) -> None:
        self._weights = np.array([weights[name] for name in NAMES], dtype=np.float64)

    def log_odds(self, features: Features, witnesses: Witnesses) -> NDArray[np.float64]:
        return self._weights @ blend(witnesses) @ inputs(features)


@cache
def shipped_model() -> Model:
    text = files("hypref_server.findings.suspects").joinpath(WEIGHTS_FILE).read_text(encoding="utf-8")
    return Model(json.loads(text)["weights"])
