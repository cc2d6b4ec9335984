"""An estimate in words and digits, the same in the terminal and on the page."""

from typing import NamedTuple

from hypref.metrics import AnyMetric
from hypref.metrics.base import signed_change
from hypref.text.excerpts import plural
from hypref_server.analysis.comparison.bootstrap import ENOUGH_SEGMENTS, Estimate, Resampling
from hypref_server.analysis.comparison.systems import SIGNIFICANCE


class Written(NamedTuple):
    score: str
    interval: str
    delta: str
    delta_interval: str
    p_value: str


def write_estimate(metric: AnyMetric, estimate: Estimate) -> Written:
    def signed(change: float | None) -> str:
        # With more digits where needed, so that a small difference does not read as none.
        digits = range(metric.digits, metric.digits + 4)
        return "–" if change is None else signed_change(0, change, metric.scale, digits) or "0"

    return Written(
        metric.write_figure(estimate.score),
        " to ".join(map(metric.write_figure, estimate.interval or ())),
        signed(estimate.delta),
        " to ".join(map(signed, estimate.delta_interval or ())),
        _write_p_value(estimate.p_value),
    )


def write_basis(metric: AnyMetric, estimate: Estimate, segments: int) -> str:
    """How many segments the figure rests on, unless on all."""
    is_partial = metric.may_lack_lines and estimate.segments < segments
    return f"on {estimate.segments} of {plural(segments, 'segment')}" if is_partial else ""


def _write_p_value(p_value: float | None) -> str:
    if p_value is None:
        return "–"
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def write_method(resampling: Resampling, paired: bool, segments: int) -> str:
    if segments < ENOUGH_SEGMENTS:
        return (
            f"{'Intervals and p-values' if paired else 'Intervals'} need {ENOUGH_SEGMENTS} segments or more."
        )
    draws = f"{resampling.resamples} resamples, seed {resampling.seed}"
    return (
        f"Paired bootstrap, {draws}; significant means p < {SIGNIFICANCE}."
        if paired
        else f"Bootstrap, {draws}."
    )
