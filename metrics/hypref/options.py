"""The options that change scores, under the same keys in Python, settings files and flags."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hypref.metrics import DEFAULT_METRICS, METRICS, AnyMetric
from hypref.metrics.base import Setup
from hypref.text.rewrites import NORMALIZERS, Groups, parse_groups
from hypref.text.rules import TokenRules
from hypref.text.tokenizers import parse_tokenize
from hypref.validation import OptionError, Parser, boolean, names_from, table


def _options_of(metric: str) -> Parser[dict[str, Any]]:
    return lambda name, value: table(METRICS[metric].options)(name, value)


OPTION_PARSERS: dict[str, Parser[Any]] = {
    "metrics": names_from(METRICS, "metric"),
    "tokenize": parse_tokenize,
    "lowercase": boolean,
    "normalize": names_from(NORMALIZERS),
    "equivalent": parse_groups,
    "alternatives": boolean,
    **{name: _options_of(name) for name in METRICS},
}


@dataclass(frozen=True)
class Options:
    """The parsed options: which metrics to compute, and all that changes their scores."""

    metrics: tuple[str, ...] = DEFAULT_METRICS
    tokenize: str = "auto"
    lowercase: bool = False
    normalize: tuple[str, ...] = ()
    by_metric: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    equivalent: Groups = ()
    alternatives: bool = False
    inline_tags: bool = False  # see `TokenRules`; it follows from the format, and is no setting
    imported: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # options, by the user's name

    def metric_class(self, name: str) -> type[AnyMetric]:
        if name in self.imported:
            from hypref.metrics.imported import imported_metric

            return imported_metric(name, **self.imported[name])
        return METRICS[name]

    def without_reference(self) -> tuple[str, ...]:
        """The names of the metrics that need no reference."""
        return tuple(name for name in self.metrics if not self.metric_class(name).needs_reference)

    def build_metric(self, name: str, setup: Setup) -> AnyMetric:
        kind = self.metric_class(name)
        shared = self.by_metric.get(kind.shares_options_with or "", {})
        build: Callable[..., AnyMetric] = kind
        return build(setup, **{**shared, **self.by_metric.get(name, {})})


def build_options(parsed: Mapping[str, Any]) -> Options:
    """`Options` from values that `OPTION_PARSERS` has passed one by one; checks that they fit together."""
    as_given = ("metrics", "tokenize", "lowercase", "equivalent", "alternatives", "imported")
    options = Options(
        normalize=tuple(name for name in NORMALIZERS if name in parsed.get("normalize", ())),
        by_metric={name: parsed[key] for name in METRICS if (key := name.replace("-", "_")) in parsed},
        **{key: parsed[key] for key in as_given if key in parsed},
    )
    if not options.metrics:
        raise OptionError(f"metrics is empty; choose from {', '.join(METRICS)}")
    for name in options.by_metric:
        options.build_metric(name, Setup(TokenRules("none"), unspaced=False, references="1"))
    return options


def merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """The layers of options as one: later ones win, key by key within tables.

    `bleu.smooth` stands for `smooth` in the table `bleu`.
    """
    merged: dict[str, Any] = {}
    for layer in layers:
        for dotted, value in layer.items():
            key, dot, rest = str(dotted).replace("_", "-").partition(".")
            value = {rest: value} if dot else value
            if isinstance(value, Mapping):
                earlier = merged.get(key)
                value = merge(earlier if isinstance(earlier, Mapping) else {}, value)
            merged[key] = value
    return merged
