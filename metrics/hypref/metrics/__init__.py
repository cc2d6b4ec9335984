"""The registry of metrics. A new one is a module here and an entry in this list."""

from typing import Any

from hypref.metrics.base import Metric
from hypref.metrics.bleu import Bleu
from hypref.metrics.overlap import OVERLAP_METRICS
from hypref.metrics.pet import Pef, Pet
from hypref.metrics.wer import NormalizedWer, RawWer, Wer

AnyMetric = Metric[Any, Any, Any]

_ALL: list[type[AnyMetric]] = [Wer, NormalizedWer, RawWer, Bleu, Pet, Pef, *OVERLAP_METRICS]

METRICS = {metric.name: metric for metric in _ALL}
DEFAULT_METRICS = ("wer", "bleu", "pet", "pef")
