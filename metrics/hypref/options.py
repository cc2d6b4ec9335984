"""The options that change scores, under the same keys in Python, settings files and flags."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from hypref.metrics import DEFAULT_METRICS, METRICS, AnyMetric
from hypref.metrics.base import Setup
from hypref.text.rewrites import NORMALIZERS, Groups, Normalizer, parse_groups
from hypref.text.rules import TokenRules
from hypref.text.tokenizers import parse_tokenize
from hypref.validation import OptionError, Parser, boolean, is_list, names_from, spelled_as_in, table

# Each table of options, and the metric that says which keys it has. `rouge` is for all four of that family.
_TABLES = {**{name: name for name in METRICS}, "rouge": "rougeLsum"}


def metric_name(written: str, known: Collection[str] = METRICS) -> str:
    """A metric's name as the registry spells it: `rougeL` for `ROUGE-L`. An unknown one stays as it is."""
    return spelled_as_in(known, written)


def _options_of(metric: str) -> Parser[dict[str, Any]]:
    return lambda name, value: table(METRICS[metric].options)(name, value)


def _parse_normalize(name: str, value: object) -> tuple[str | Normalizer, ...]:
    """Parses the names of normalisers, among which Python may give functions."""
    if callable(value):
        return (value,)
    if not is_list(value):
        return names_from(NORMALIZERS)(name, value)
    steps: list[Any] = list(value)
    names = names_from(NORMALIZERS)(name, [step for step in steps if not callable(step)])
    return *names, *(step for step in steps if callable(step))


OPTION_PARSERS: dict[str, Parser[Any]] = {
    "metrics": names_from(METRICS, "metric"),
    "tokenize": parse_tokenize,
    "lowercase": boolean,
    "normalize": _parse_normalize,
    "equivalent": parse_groups,
    "alternatives": boolean,
    "optional-words": boolean,
    **{name: _options_of(metric) for name, metric in _TABLES.items()},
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
    optional_words: bool = False
    inline_tags: bool = False  # see `TokenRules`; it follows from the format, and is no setting
    imported: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # options, by the user's name
    functions: tuple[Normalizer, ...] = ()  # those among `normalize`

    def metric_class(self, name: str) -> type[AnyMetric]:
        if name in self.imported:
            from hypref.metrics.imported import imported_metric

            return imported_metric(name, **self.imported[name])
        return METRICS[name]

    def without_reference(self) -> tuple[str, ...]:
        """The names of the metrics that need no reference."""
        return tuple(
            name
            for name in self.metrics
            if not self.metric_class(name).needs_reference_with(self.by_metric.get(name, {}))
        )

    def build_metric(self, name: str, setup: Setup) -> AnyMetric:
        kind = self.metric_class(name)
        family = self._with_shared(kind.shares_options_with) if self.by_metric else {}
        shared = {key: value for key, value in family.items() if key.replace("_", "-") in kind.options}
        build: Callable[..., AnyMetric] = kind
        return build(setup, **{**shared, **self.by_metric.get(name, {})})

    def _with_shared(self, name: str | None) -> dict[str, Any]:
        """A table's options, with those of the table that its metric shares in turn."""
        further = self._with_shared(METRICS[name].shares_options_with) if name and name in METRICS else {}
        return further | dict(self.by_metric.get(name or "", {}))

    @property
    def implied(self) -> tuple[str, ...]:
        """The metrics that are asked for by naming their file."""
        has_words = "words" in self.by_metric.get("b-wer", {})
        return *self.imported, *("b-wer", "u-wer") * has_words


def build_options(parsed: Mapping[str, Any]) -> Options:
    """`Options` from values that `OPTION_PARSERS` has passed one by one; checks that they fit together."""
    as_given = (
        "metrics",
        "tokenize",
        "lowercase",
        "equivalent",
        "alternatives",
        "optional_words",
        "imported",
    )
    options = Options(
        normalize=tuple(name for name in NORMALIZERS if name in parsed.get("normalize", ())),
        functions=tuple(filter(callable, parsed.get("normalize", ()))),
        by_metric={name: parsed[key] for name in _TABLES if (key := name.replace("-", "_")) in parsed},
        **{key: parsed[key] for key in as_given if key in parsed},
    )
    if not options.metrics:
        raise OptionError(f"metrics is empty; choose from {', '.join(METRICS)}")
    for name in options.by_metric:
        if name in options.imported:
            raise OptionError(
                f"{name}'s options are for hypref's own metric; give imported.{name} another name"
            )
        options.build_metric(_TABLES[name], Setup(TokenRules("none"), unspaced=False, references="1"))
    return options


def merge(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """The layers of options as one: later ones win, key by key within tables.

    `bleu.smooth` stands for `smooth` in the table `bleu`, and so does `BLEU.smooth`.
    """
    return _merge(layers, _TABLES)


def _merge(layers: Iterable[Mapping[str, Any]], tables: Collection[str] = ()) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for layer in layers:
        for dotted, value in layer.items():
            key, dot, rest = str(dotted).replace("_", "-").partition(".")
            key, value = spelled_as_in(tables, key), {rest: value} if dot else value
            if isinstance(value, Mapping):
                earlier = merged.get(key)
                value = _merge([earlier if isinstance(earlier, Mapping) else {}, value])
            merged[key] = value
    return merged
