"""The metrics that work from the texts alone, and so can be tested without models, and the others."""

from hypref.metrics import METRICS
from hypref.metrics.base import Metric

TEXT_METRICS = [name for name, metric in METRICS.items() if metric.queries is Metric.queries]
MODEL_METRICS = [name for name in METRICS if name not in TEXT_METRICS]
