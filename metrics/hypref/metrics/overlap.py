from typing import Any

from hypref.metrics.base import Metric

OVERLAP_METRICS: list[type[Metric[Any, Any, Any]]] = []
