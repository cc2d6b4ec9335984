"""The registry of metrics. A new one is a module here and an entry in this list."""

from typing import Any

from hypref.metrics.base import Metric
from hypref.metrics.bleu import Bleu
from hypref.metrics.cer import Cer
from hypref.metrics.chrf import Chrf, ChrfPlusPlus
from hypref.metrics.cider import Cider, CiderD
from hypref.metrics.flat_order import Fuzzy, Hamming, Kendall, Spearman, Ulam
from hypref.metrics.lrscore import LrMetric
from hypref.metrics.meteor import Meteor
from hypref.metrics.pet import Pef, Pet
from hypref.metrics.ribes import Ribes
from hypref.metrics.rouge import Rouge1, Rouge2, RougeL, RougeLsum
from hypref.metrics.ter import Ter
from hypref.metrics.wer import NormalizedWer, RawWer, Wer

AnyMetric = Metric[Any, Any, Any]

_ALL: list[type[AnyMetric]] = [
    *(Wer, NormalizedWer, RawWer, Cer, Ter),
    *(Bleu, Chrf, ChrfPlusPlus),
    *(Rouge1, Rouge2, RougeL, RougeLsum, Meteor, CiderD, Cider),
    *(Pet, Pef, Kendall, Spearman, Hamming, Ulam, Fuzzy, Ribes, LrMetric),
]

METRICS = {metric.name: metric for metric in _ALL}
DEFAULT_METRICS = ("wer", "bleu", "pet", "pef")
