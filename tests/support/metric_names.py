"""The metrics that work from the texts alone, and so can be tested without models."""

from hypref.metrics import METRICS

TEXT_METRICS = list(METRICS)[: list(METRICS).index("perplexity")]
