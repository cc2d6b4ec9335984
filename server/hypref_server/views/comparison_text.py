"""A comparison in words and JSON: who wins, how surely, why, and which lines to look at."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import click

from hypref.metrics import AnyMetric
from hypref.metrics.wording import signed_change
from hypref.significance.bootstrap import ENOUGH_SEGMENTS, SIGNIFICANCE, Estimate, Resampling
from hypref.text.excerpts import in_words, plural
from hypref_server import Json
from hypref_server.analysis.comparison.causes import Cause
from hypref_server.analysis.comparison.comparing import System
from hypref_server.analysis.systems import short_names
from hypref_server.views.columns import aligned
from hypref_server.views.report import reading_report
from hypref_server.views.safe_text import printable, without_isolates

_COLOURS = {"better": "green", "worse": "red"}
_HEADINGS = {  # for the groups whose titles are too long for the margin
    "lost-words": "Words lost",
    "gained-words": "Words gained",
    "stray-words": "Not in ref",
    "confusions": "Ref → system",
    "avoided": "Ref → baseline",
    "frequency": "Word frequency",
    "length": "Line length",
}
_SHOWN_WHOLE = {"overall", "findings", "frequency", "length"}  # the other groups are rankings
_EXAMPLES = 3

_JSON_LINES = 20  # for each cause
_NO_DIFFERENCE = "is not significantly different from the baseline"


class WrittenEstimate(NamedTuple):
    """An estimate's figures as text, the same in the terminal and on the page."""

    score: str
    interval: str
    delta: str
    delta_interval: str
    p_value: str


def write_estimate(metric: AnyMetric, estimate: Estimate) -> WrittenEstimate:
    def signed(change: float | None) -> str:
        # With more digits where needed, so that a small difference does not read as none.
        digits = range(metric.wording.digits, metric.wording.digits + 4)
        return "–" if change is None else signed_change(0, change, metric.wording.scale, digits) or "0"

    return WrittenEstimate(
        metric.wording.write_figure(estimate.score),
        " to ".join(map(metric.wording.write_figure, estimate.interval or ())),
        signed(estimate.delta),
        " to ".join(map(signed, estimate.delta_interval or ())),
        _write_p_value(estimate.p_value),
    )


def _write_p_value(p_value: float | None) -> str:
    if p_value is None:
        return "–"
    return "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def write_basis(metric: AnyMetric, estimate: Estimate, segments: int) -> str:
    """How many segments the figure rests on, unless on all."""
    is_partial = metric.may_lack_lines and estimate.segments < segments
    return f"on {estimate.segments} of {plural(segments, 'segment')}" if is_partial else ""


def write_method(resampling: Resampling, paired: bool, segments: int) -> str:
    """A sentence on how the intervals and p-values were found, or why there are none."""
    if segments < ENOUGH_SEGMENTS:
        return f"Intervals{' and p-values' if paired else ''} need {ENOUGH_SEGMENTS} segments or more."
    draws = f"{resampling.resamples} resamples, seed {resampling.seed}"
    if paired:
        return f"Paired bootstrap, {draws}; significant means p < {SIGNIFICANCE}."
    return f"Bootstrap, {draws}."


def write_verdict(system: System) -> str:
    """What follows the system's name in a sentence on how it fares against the baseline."""
    labels = defaultdict(list)
    for name, metric in system.evaluation.scorer.metrics.items():
        labels[system.outcome(name)].append(metric.label)
    clear = [f"{way} by {in_words(labels[way])}" for way in ("better", "worse") if labels[way]]
    unclear, untested = labels["not significant"] + labels["the same"], labels["too few lines"]
    if not clear and not system.differing:
        return "has the same text as the baseline."
    if not clear and system.differing < ENOUGH_SEGMENTS:
        return f"differs from the baseline in {plural(system.differing, 'line')}, too few to test."
    if not clear and not unclear:
        cause = "too few lines are scored differently" if untested else "no metric has a score for both"
        return f"cannot be compared: {cause}."
    parts = [f"is significantly {', but '.join(clear)}" if clear else _NO_DIFFERENCE]
    parts += [f"by {in_words(unclear)} the difference is not significant"] if clear and unclear else []
    parts += [f"by {in_words(untested)} too few lines differ to test"] if untested else []
    return "; ".join(parts).removesuffix(".") + "."


def reading_summary(systems: Sequence[System]) -> list[str]:
    """How the systems' files were read, with each line said once."""
    lines = (line for each in systems for line in reading_report(each.evaluation.sides)["summary"])
    return list(dict.fromkeys(lines))


def comparison_text(systems: Sequence[System], resampling: Resampling, top: int) -> Iterator[str]:
    """What `compare` prints, in one screen. Of each ranking of words it has the `top` few."""
    baseline = systems[0].evaluation
    references = ", ".join(short_names(baseline.sides.reference_paths()))
    against = f" against {references}" if references else ""
    yield printable(plural(baseline.matching.count, "segment") + against)
    yield from (click.style(printable(line), dim=True) for line in reading_summary(systems))
    yield ""
    yield from _score_table(systems)
    for system in systems[1:]:
        yield ""
        yield click.style(printable(f"{system.name} {write_verdict(system)}"), bold=True)
        yield from _cause_table(system, top)
    yield ""
    yield click.style(write_method(resampling, True, baseline.matching.count), dim=True)
    for score in baseline.corpus_scores().values():
        yield click.style(score.signature, dim=True)


def _score_table(systems: Sequence[System]) -> Iterator[str]:
    rows = [["", "", "score", "95% interval", "delta", "p", ""]]
    for name, metric in systems[0].evaluation.scorer.metrics.items():
        for system in systems:
            written = write_estimate(metric, system.estimates[name])
            own = [printable(system.name), written.score, written.interval]
            if system is systems[0]:
                rows.append([metric.wording.figure_label, *own, "", "", "baseline"])
            else:
                outcome = click.style(system.outcome(name), fg=_COLOURS.get(system.outcome(name)))
                shared = write_basis(metric, system.estimates[name], systems[0].evaluation.matching.count)
                remark = ", ".join(filter(None, [outcome, shared]))
                rows.append(["", *own, written.delta, written.p_value, remark])
    yield from aligned(rows, right={2, 4, 5})


def _cause_table(system: System, top: int) -> Iterator[str]:
    segments = system.evaluation.sides.hypothesis.segments
    rows = []
    for group in system.causes:
        heading = _HEADINGS.get(group.key, group.title)
        for cause in group.causes if group.key in _SHOWN_WHOLE else group.causes[:top]:
            lines = ", ".join(str(segments.place(index, 0).line + 1) for index in cause.segments[:_EXAMPLES])
            rows.append([heading, printable(cause.label), cause.summary, lines])
            heading = ""
    if rows:
        yield from aligned([["", "", "", "see lines"], *rows], narrow=1)


def comparison_json(systems: Sequence[System], resampling: Resampling) -> Json:
    """What `compare --format json` prints."""
    baseline = systems[0].evaluation
    return {
        "systems": list(map(_system_json, systems)),
        "references": list(map(str, baseline.sides.reference_paths())),
        "segments": baseline.matching.count,
        **resampling._asdict(),
    }


def _system_json(system: System) -> Json:
    evaluation = system.evaluation
    scores, segments = evaluation.corpus_scores(), evaluation.sides.hypothesis.segments

    def cause_json(cause: Cause) -> Json:
        return {
            "label": without_isolates(cause.label),
            "summary": cause.summary,
            "baseline": cause.baseline,
            "system": cause.system,
            "line_count": len(cause.segments),
            "lines": [segments.place(index, 0).line + 1 for index in cause.segments[:_JSON_LINES]],
        }

    return {
        "hypothesis": str(evaluation.sides.hypothesis.path),
        "reading": reading_report(evaluation.sides),
        "corpus": {
            name: system.estimates[name]._asdict()
            | {"label": metric.wording.figure_label, "signature": scores[name].signature}
            for name, metric in evaluation.scorer.metrics.items()
        },
        "differing_lines": system.differing,
        "causes": {group.key: list(map(cause_json, group.causes)) for group in system.causes},
    }
