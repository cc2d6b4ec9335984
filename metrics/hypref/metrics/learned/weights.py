"""The weights, and the scale from 0 to 1 that their sum is put on."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from zlib import crc32

from hypref.metrics.learned.features import FAULTS, MERITS, UNSUPPORTED

WEIGHTS_FILE = files("hypref") / "data" / "learned.json"
FLOOR = 0.05  # below this a sum is bent, so that it never passes 0


@dataclass(frozen=True)
class Model:
    """The weights are scaled so that `base` and those of the merits add up to 1."""

    weights: Mapping[str, float]

    @classmethod
    def scaled(cls, weights: Mapping[str, float]) -> "Model":
        span = sum(abs(weights[name]) for name in (*MERITS, *UNSUPPORTED))
        return cls({name: weights[name] / span for name in (*MERITS, *FAULTS)})

    @cached_property
    def base(self) -> float:
        """As much as unsupported wording can cost, so that a line that shares nothing sums to 0."""
        return -sum(self.weights[name] for name in UNSUPPORTED)

    @property
    def fingerprint(self) -> str:
        return f"{crc32(json.dumps([(n, f'{w:.6f}') for n, w in self.weights.items()]).encode()):08x}"

    def total(self, features: Mapping[str, float]) -> float:
        return self.base + sum(weight * features[name] for name, weight in self.weights.items())


def on_scale(total: float) -> float:
    """The sum itself, but for the worst lines, which near 0 and keep their order."""
    # Rounded, so that a copy of the reference has exactly 1.
    return round(total if total >= FLOOR else FLOOR * math.exp(total / FLOOR - 1), 12)


@cache
def shipped_model() -> Model:
    return Model.scaled(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["weights"])
