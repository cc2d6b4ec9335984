"""The metrics that work from the texts alone, and so can be tested without models, and the others."""

from hypref.metrics import METRICS

MODEL_METRICS = [name for name, metric in METRICS.items() if metric.runs_model]
TEXT_METRICS = [
    name for name in METRICS if name not in MODEL_METRICS and "words" not in METRICS[name].options
]
