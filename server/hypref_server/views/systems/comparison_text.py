"""A comparison in words and JSON: who wins, how surely, why, and which lines to look at."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from hypref.metrics import AnyMetric
from hypref.metrics.wording import signed_change
from hypref.significance.bootstrap import ENOUGH_SEGMENTS, SIGNIFICANCE, Estimate, Resampling
from hypref.significance.ranks import Ranking, best_first
from hypref.text.excerpts import in_words, plural
from hypref_server import Json
from hypref_server.analysis.comparison.causes import Cause
from hypref_server.analysis.comparison.comparing import System
from hypref_server.analysis.groups import Selection
from hypref_server.analysis.systems import short_names
from hypref_server.engine.evaluation import Evaluation
from hypref_server.views.columns import aligned, dim
from hypref_server.views.reading_text import reading_report
from hypref_server.views.safe_text import printable, without_isolates

MOST_IN_DETAIL = 4  # systems, with the baseline; more get a row each
_COLOURS = {"better": "green", "worse": "red"}
_MARKS = {"better": "*", "worse": "*", "too few lines": "?"}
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
_MOST_NAMED = 5  # systems in a sentence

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


def write_test_set(segments: int, references: Sequence[Path]) -> str:
    """Such as `500 segments against ref.txt`."""
    names = ", ".join(short_names(references))
    return plural(segments, "segment") + (f" against {names}" if names else "")


def write_basis(metric: AnyMetric, estimate: Estimate, segments: int) -> str:
    """How many segments the figure rests on, unless on all."""
    is_partial = metric.may_lack_lines and estimate.segments < segments
    return f"on {estimate.segments} of {plural(segments, 'segment')}" if is_partial else ""


def write_method(resampling: Resampling, paired: bool, selection: Selection) -> str:
    """A sentence on how the intervals and p-values were found, or why there are none."""
    if too_few := write_too_few(selection, f"Intervals{' and p-values' if paired else ''}"):
        return too_few
    draws = write_draws(resampling, selection)
    return (
        f"Paired bootstrap, {draws}; significant means p < {SIGNIFICANCE}."
        if paired
        else f"Bootstrap, {draws}."
    )


def write_draws(resampling: Resampling, selection: Selection) -> str:
    """How many resamples were drawn, and of what unless that is segments."""
    by = selection.grouping.resample_by
    return f"{resampling.resamples} resamples{f' by {by}' if by else ''}, seed {resampling.seed}"


def write_too_few(selection: Selection, figures: str) -> str:
    """A sentence on why these figures are lacking, if there is too little to resample; else empty."""
    count = selection.size if selection.documents is None else len(set(selection.documents))
    if count >= ENOUGH_SEGMENTS:
        return ""
    if selection.documents is None:
        return f"{figures} need {ENOUGH_SEGMENTS} segments or more."
    by = selection.grouping.resample_by
    return f"{figures} need {ENOUGH_SEGMENTS} or more to draw from, and by {by} there are {count}."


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


def write_winner(ranking: Ranking, metric: AnyMetric, name_of: Callable[[str], str] = str) -> str:
    """A sentence on which system is the best by a metric, and whether that is sure; empty if none is."""
    scores = [system.corpus[metric.name].score for system in ranking.systems]
    best = ranking.systems[best_first(scores, metric.higher_is_better)[0]].hypothesis
    tests = [pair for pair in ranking.pairs if pair.metric == metric.name and best in pair[:2]]
    close = [
        name_of(pair.worse if pair.better == best else pair.better)
        for pair in tests
        if not (pair.significant and pair.better == best)
    ]
    said = f"{name_of(best)} has the best {metric.wording.figure_label}"
    if close:
        others = in_words(close) if len(close) <= _MOST_NAMED else f"{len(close)} others"
        is_tested = any(pair.p_value is not None and not pair.significant for pair in tests)
        doubt = "is not significantly better than" if is_tested else "too few lines differ to test it against"
        return f"{said}, but {doubt} {others}."
    rest = "all the others" if tests[1:] else "the other"
    return f"{said}, and is significantly better than {rest}." if tests else ""


def reading_summary(evaluations: Iterable[Evaluation]) -> list[str]:
    """How the systems' files were read, with each line said once."""
    lines = (line for each in evaluations for line in reading_report(each.sides)["summary"])
    return list(dict.fromkeys(lines))


def comparison_text(
    systems: Sequence[System], resampling: Resampling, selection: Selection, top: int | None
) -> Iterator[str]:
    """What `compare` prints. Of each ranking of words it has the `top` few; without `top`, no causes."""
    baseline, is_crowded = systems[0].evaluation, len(systems) > MOST_IN_DETAIL
    yield printable(write_test_set(selection.size, baseline.sides.reference_paths()))
    yield from map(dim, reading_summary(each.evaluation for each in systems))
    yield ""
    if is_crowded:
        systems = [systems[0], *_best_first(systems[1:])]
        columns = (
            (metric.wording.figure_label, [_mark(each, name, each.estimates, systems[0]) for each in systems])
            for name, metric in baseline.scorer.metrics.items()
        )
        yield from _grid("", [each.name for each in systems], columns)
    else:
        yield from _score_table(systems, selection.size)
    for name in baseline.scorer.metrics if selection.groups else ():
        yield ""
        yield from _group_table(systems, name, selection, is_crowded)
    if is_crowded or selection.groups:
        yield dim(f"Differences are from {systems[0].name}: * significant, ? too few lines differ to test.")
    for system in systems[1:] if top is not None else ():
        yield ""
        yield click.style(printable(f"{system.name} {write_verdict(system)}"), bold=True)
        yield from _cause_table(system, top or 0)
    yield ""
    if top is None:
        yield "--top 3 adds each system's causes. `hypref rank` tests all the systems against each other."
    yield dim(write_method(resampling, True, selection))
    for score in baseline.corpus_scores().values():
        yield dim(score.signature)


def comparison_bare(systems: Sequence[System]) -> Iterator[str]:
    """A line for each system, or each of its groups: the names and the figures."""
    metrics = systems[0].evaluation.scorer.metrics
    for system in systems:
        for group, estimates in (system.groups or {"": system.estimates}).items():
            figures = (metric.wording.write_bare(estimates[name].score) for name, metric in metrics.items())
            yield "\t".join([*map(printable, filter(None, (system.name, group))), *figures])


def _best_first(systems: Sequence[System]) -> list[System]:
    name, metric = next(iter(systems[0].evaluation.scorer.metrics.items()))
    return [
        systems[at]
        for at in best_first([each.estimates[name].score for each in systems], metric.higher_is_better)
    ]


def _mark(system: System, name: str, estimates: Mapping[str, Estimate], baseline: System) -> tuple[str, str]:
    """A system's figure, and its difference from the baseline marked by the test's outcome."""
    metric = baseline.evaluation.scorer.metrics[name]
    written = write_estimate(metric, estimates[name])
    outcome = estimates[name].outcome(metric.higher_is_better)
    delta = click.style(written.delta + _MARKS.get(outcome, " "), fg=_COLOURS.get(outcome))
    return written.score, "" if system is baseline else delta


def _group_table(
    systems: Sequence[System], name: str, selection: Selection, is_crowded: bool
) -> Iterator[str]:
    """One metric by group. The groups are the rows, unless there are many systems."""
    label = systems[0].evaluation.scorer.metrics[name].wording.figure_label
    groups = [f"{group} ({len(rows)})" for group, rows in selection.groups.items()]
    marks = [[_mark(each, name, own, systems[0]) for own in each.groups.values()] for each in systems]
    names = [each.name for each in systems]
    if is_crowded:
        return _grid(label, names, zip(groups, zip(*marks, strict=True), strict=True))
    return _grid(label, groups, zip(names, marks, strict=True))


def _grid(
    corner: str, labels: Sequence[str], columns: Iterable[tuple[str, Sequence[tuple[str, str]]]]
) -> Iterator[str]:
    """A table whose columns each have a figure and a difference for every label."""
    rows = [[corner], *([printable(label)] for label in labels)]
    for heading, cells in columns:
        for row, cell in zip(rows, [(printable(heading), ""), *cells], strict=True):
            row += cell if any(delta for _, delta in cells) else cell[:1]
    return aligned(rows, right=range(1, len(rows[0])))


def _score_table(systems: Sequence[System], segments: int) -> Iterator[str]:
    rows = [["", "", "score", "95% interval", "delta", "p", ""]]
    for name, metric in systems[0].evaluation.scorer.metrics.items():
        for system in systems:
            written = write_estimate(metric, system.estimates[name])
            own = [printable(system.name), written.score, written.interval]
            if system is systems[0]:
                rows.append([metric.wording.figure_label, *own, "", "", "baseline"])
            else:
                outcome = click.style(system.outcome(name), fg=_COLOURS.get(system.outcome(name)))
                shared = write_basis(metric, system.estimates[name], segments)
                remark = ", ".join(filter(None, [outcome, shared]))
                rows.append(["", *own, written.delta, written.p_value, remark])
    yield from aligned(rows, right={2, 4, 5})


def _cause_table(system: System, top: int) -> Iterator[str]:
    segments = system.evaluation.sides.hypothesis.segments
    rows = []
    for group in system.causes:
        heading = _HEADINGS.get(group.key, group.title)
        for cause in group.causes if group.key in _SHOWN_WHOLE else group.causes[:top]:
            lines = ", ".join(str(segments.line_number(index)) for index in cause.segments[:_EXAMPLES])
            rows.append([heading, printable(cause.label), cause.summary, lines])
            heading = ""
    if rows:
        yield from aligned([["", "", "", "see lines"], *rows], narrow=1)


def comparison_json(systems: Sequence[System], resampling: Resampling, selection: Selection) -> Json:
    """What `compare --format json` prints."""
    baseline = systems[0].evaluation
    return {
        "systems": [_system_json(system, selection) for system in systems],
        "references": list(map(str, baseline.sides.reference_paths())),
        "segments": selection.size,
        **resampling._asdict(),
        "resample_by": selection.grouping.resample_by,
    }


def _system_json(system: System, selection: Selection) -> Json:
    evaluation = system.evaluation
    scores, segments = evaluation.corpus_scores(), evaluation.sides.hypothesis.segments

    def cause_json(cause: Cause) -> Json:
        return {
            "label": without_isolates(cause.label),
            "summary": cause.summary,
            "baseline": cause.baseline,
            "system": cause.system,
            "line_count": len(cause.segments),
            "lines": [segments.line_number(index) for index in cause.segments[:_JSON_LINES]],
        }

    def corpus_json(estimates: Mapping[str, Estimate]) -> Json:
        return {
            name: estimates[name]._asdict()
            | {"label": metric.wording.figure_label, "signature": scores[name].signature}
            for name, metric in evaluation.scorer.metrics.items()
        }

    groups = {
        name: {"segments": len(selection.groups[name]), "corpus": corpus_json(estimates)}
        for name, estimates in system.groups.items()
    }
    return {
        "hypothesis": str(evaluation.sides.hypothesis.path),
        "reading": reading_report(evaluation.sides),
        "corpus": corpus_json(system.estimates),
        **({"groups": groups} if selection.grouping.by else {}),
        "differing_lines": system.differing,
        "causes": {group.key: list(map(cause_json, group.causes)) for group in system.causes},
    }
