"""The `[review]` table: what errors are called, what they cost, and what a rater is asked and shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from hypref.validation import OptionError, boolean, choice, list_of, not_negative, table, text, unknown

SEVERITIES = ("critical", "major", "minor", "neutral")

Weights = Mapping[tuple[str, str], float]  # by category and severity; the category "" stands for all


@dataclass(frozen=True)
class ReviewSettings:
    typology: tuple[str, ...] = ()  # the categories to offer in place of MQM's
    weights: Weights = field(default_factory=dict)  # those that differ from WMT's
    pass_mark: float | None = None  # the highest penalty for 1,000 words that passes
    mode: str = "mqm"
    hide_others: bool = False


def _typology(name: str, value: object) -> tuple[str, ...]:
    names = [each.strip() for each in list_of(text)(name, value)]
    if not names or not all(names):
        raise OptionError(f'{name} must list the names of categories, such as ["Accuracy", "Style"]')
    return tuple(dict.fromkeys(names))


def _weights(name: str, value: object) -> Weights:
    if not isinstance(value, Mapping):
        raise OptionError(f"{name} must be a table with keys such as major, not {value!r}")
    weights = {}
    for key, given in value.items():
        is_category = isinstance(given, Mapping)
        for severity, weight in given.items() if is_category else [(key, given)]:
            if severity.lower() not in SEVERITIES:
                example = "" if is_category else f' (a category takes a table: "{key}" = {{ major = 10 }})'
                raise unknown("severity", severity, SEVERITIES, f" in {name}{example}")
            weights[key if is_category else "", severity.lower()] = not_negative(f"{name}.{key}", weight)
    return weights


_KEYS = table(
    {
        "typology": _typology,
        "weights": _weights,
        "pass-mark": not_negative,
        "mode": choice(["mqm", "esa"]),
        "hide-others": boolean,
    }
)


def parse_review(name: str, value: object) -> ReviewSettings:
    return ReviewSettings(**_KEYS(name, value))
