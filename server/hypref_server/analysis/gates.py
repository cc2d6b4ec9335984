"""Gates for a build: the least that a score must be, and the most that it may fall behind a baseline's."""

import operator
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from hypref.metrics import AnyMetric
from hypref.options import metric_name
from hypref.text.excerpts import in_words
from hypref_server.errors import InputError

if TYPE_CHECKING:  # `score` does without
    from hypref_server.analysis.comparison.comparing import System

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,2})?"
_REQUIREMENT = re.compile(rf"([^\s<>=≥≤]+)\s*(>=|<=|>|<|≥|≤)\s*([-+]?{_NUMBER})\s*(%?)")
TOLERANCE = re.compile(rf"\s*(?:([^\s=,]+)\s*=\s*)?({_NUMBER})\s*(%?)\s*")
_SIGNS = {
    ">=": operator.ge,
    "≥": operator.ge,
    ">": operator.gt,
    "<=": operator.le,
    "≤": operator.le,
    "<": operator.lt,
}
_NOISE = 12  # the decimal place beyond which 3 errors in 10 words are not quite 0.3

Measured = tuple[AnyMetric, float | None]  # a figure, with the metric whose scale it is on


class Requirement(NamedTuple):
    """A limit on a corpus score, as in `bleu>=28` or `wer<=4.5%`."""

    written: str
    metric: str
    sign: str
    limit: float
    is_percentage: bool

    def limit_for(self, metric: AnyMetric) -> float:
        """The limit on the metric's own scale. One that is likely to be meant on another is refused."""
        is_fraction = metric.wording.scale == 100
        if is_fraction and not self.is_percentage and self.limit > 1:
            raise InputError(
                f"--require {self.written}: {metric.label} is a fraction. "
                f"Write {self.limit:g}% or {self.limit / 100:g}."
            )
        if self.is_percentage and not is_fraction:
            raise InputError(
                f"--require {self.written}: {metric.label} is no percentage. Leave out the sign."
            )
        return self.limit / 100 if self.is_percentage else self.limit


def parse_requirements(written: Iterable[str]) -> list[Requirement]:
    """The requirements of all the `--require` flags, each of which may list several."""
    requirements = []
    for text in (part.strip() for each in written for part in each.split(",")):
        if not (found := _REQUIREMENT.fullmatch(text)):
            raise InputError(
                f"--require takes a metric, a sign and a number, such as 'bleu>=28' or 'wer<5%', "
                f"not {text!r}. The quotes keep the sign from the shell."
            )
        requirements.append(
            Requirement(text, metric_name(found[1]), found[2], float(found[3]), bool(found[4]))
        )
    return requirements


def unmet(requirements: Iterable[Requirement], measured: Mapping[str, Measured]) -> Iterator[str]:
    """A sentence for each requirement that these figures do not meet. An undefined one meets none."""
    for requirement in requirements:
        if requirement.metric not in measured:
            raise InputError(f"--require {requirement.written}: that metric needs a reference.")
        metric, figure = measured[requirement.metric]
        label = (
            metric.wording.figure_label if metric.name == requirement.metric else requirement.metric.upper()
        )
        limit = round(requirement.limit_for(metric), _NOISE)
        if figure is None or not _SIGNS[requirement.sign](round(figure, _NOISE), limit):
            written = "undefined" if figure is None else _apart(figure, limit, metric) + metric.wording.unit
            yield f"{label} is {written}, and {requirement.written} is required."


def _apart(figure: float, limit: float, metric: AnyMetric) -> str:
    """A figure as tables show it, with more decimals where it would read as the limit."""
    scale, fewest = metric.wording.scale, metric.wording.digits
    telling = (n for n in range(fewest, _NOISE) if round(figure * scale, n) != round(limit * scale, n))
    return f"{figure * scale:.{next(telling, fewest)}f}"


def parse_tolerances(written: Iterable[str], metrics: Mapping[str, AnyMetric]) -> dict[str, float]:
    """How far each metric may fall behind, on its own scale. It is written in points, as the table has it."""
    points: dict[str, float] = {}
    for text in (part for each in written for part in each.split(",")):
        if not (found := TOLERANCE.fullmatch(text)):
            raise InputError(
                f"A tolerance is a number of points, such as 0.5 or bleu=0.5,chrf=0.2, not {text!r}."
            )
        name = metric_name(found[1] or "", metrics)
        if name in points:
            raise InputError(
                f"There are two tolerances for {name or 'all metrics'}. A decimal has a point, as in 0.5."
            )
        if name and name not in metrics:
            raise InputError(f"The tolerance {text} is for a metric that is not compared. Add it to -m.")
        concerned = [metrics[name]] if name else metrics.values()
        if found[3] and (others := [each.label for each in concerned if each.wording.scale != 100]):
            raise InputError(f"A tolerance is in points, so for {in_words(others)} {text} needs no %.")
        points[name] = float(found[2])
    return {name: points.get(name, points.get("", 0)) / each.wording.scale for name, each in metrics.items()}


def regressions(systems: Sequence["System"], tolerances: Mapping[str, float]) -> Iterator[str]:
    """A sentence for each system and metric that is worse than the baseline by more than the tolerance."""
    baseline, *others = systems
    for system in others:
        for name, metric in baseline.evaluation.scorer.metrics.items():
            found, wording, allowed = system.estimates[name], metric.wording, tolerances[name]
            if found.delta is None:
                if baseline.estimates[name].score is not None:
                    yield f"{system.name} has no {wording.figure_label} to compare with {baseline.name}'s."
            elif (
                round((loss := -found.delta if metric.higher_is_better else found.delta) - allowed, _NOISE)
                > 0
            ):
                chance = "" if found.p_value is None else f" (p = {found.p_value:.3f})"
                yield (
                    f"{system.name} is worse than {baseline.name} by {_apart(loss, allowed, metric)} in "
                    f"{wording.figure_label}: {wording.write_figure(found.score)} against "
                    f"{wording.write_figure(found.baseline_score)}{chance}. "
                    f"The tolerance is {allowed * wording.scale:g}."
                )
