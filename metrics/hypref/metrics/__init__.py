"""The registry of metrics. A new one is a module here and an entry in this table."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any

from hypref.metrics.base import Metric

AnyMetric = Metric[Any, Any]

_CLASSES = {
    "wer": "wer.Wer",
    "wer-norm": "wer.NormalizedWer",
    "wer-raw": "wer.RawWer",
    "b-wer": "listed_words.BiasedWer",
    "u-wer": "listed_words.UnbiasedWer",
    "cer": "cer.Cer",
    "ter": "ter.Ter",
    "exact-match": "exact_match.ExactMatch",
    "bleu": "bleu.Bleu",
    "chrf": "chrf.Chrf",
    "chrf++": "chrf.ChrfPlusPlus",
    "rouge1": "rouge.Rouge1",
    "rouge2": "rouge.Rouge2",
    "rougeL": "rouge.RougeL",
    "rougeLsum": "rouge.RougeLsum",
    "meteor": "meteor.Meteor",
    "cider-d": "cider.CiderD",
    "cider": "cider.Cider",
    "pet": "order.Pet",
    "pef": "order.Pef",
    "kendall": "flat_order.Kendall",
    "spearman": "flat_order.Spearman",
    "hamming": "flat_order.Hamming",
    "ulam": "flat_order.Ulam",
    "fuzzy": "flat_order.Fuzzy",
    "ribes": "ribes.Ribes",
    "lrscore": "lrscore.LrMetric",
    "learned": "learned.metric.Learned",
    "perplexity": "perplexity.Perplexity",
    "bertscore": "bertscore.BertScoreMetric",
    "comet": "comet.Comet",
    "entailment": "entailment.Entailment",
    "coverage": "coverage.Coverage",
    "qa": "qa.QuestionAnswering",
    "clipscore": "clip.ClipMetric",
    "refclipscore": "clip.RefClipMetric",
    "context-clipscore": "clip.ContextClipMetric",
    "spurts": "spurts.Spurts",
}


class _Registry(Mapping[str, type[AnyMetric]]):
    """The metrics by name. Each module is imported when first needed, so a command loads only its own."""

    def __getitem__(self, name: str) -> type[AnyMetric]:
        module, attribute = _CLASSES[name].rsplit(".", 1)
        metric: type[AnyMetric] = getattr(import_module(f"{__name__}.{module}"), attribute)
        return metric

    def __contains__(self, name: object) -> bool:
        return name in _CLASSES

    def __iter__(self) -> Iterator[str]:
        return iter(_CLASSES)

    def __len__(self) -> int:
        return len(_CLASSES)


METRICS = _Registry()
# Names that users gave to scores of their own before hypref had these metrics. Their own go first.
IMPORTABLE_NAMES = ("comet", "coverage", "exact-match")
DEFAULT_METRICS = ("wer", "bleu", "pet", "pef")
