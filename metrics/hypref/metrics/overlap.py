from typing import Any

from hypref.metrics.base import Metric
from hypref.metrics.cider import Cider, CiderD
from hypref.metrics.meteor import Meteor
from hypref.metrics.rouge import Rouge1, Rouge2, RougeL, RougeLsum

OVERLAP_METRICS: list[type[Metric[Any, Any, Any]]] = [
    Rouge1,
    Rouge2,
    RougeL,
    RougeLsum,
    Meteor,
    CiderD,
    Cider,
]
