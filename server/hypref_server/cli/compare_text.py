"""A comparison in one screen: who wins, how surely, why, and which lines to look at."""

from collections.abc import Iterator, Sequence

import click

from hypref.text.excerpts import plural
from hypref_server.analysis.comparison.bootstrap import Resampling
from hypref_server.analysis.comparison.figures import write_basis, write_estimate, write_method
from hypref_server.analysis.comparison.systems import System, short_names
from hypref_server.cli.columns import aligned
from hypref_server.views.reading import reading_report
from hypref_server.views.safe_text import printable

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


def comparison_text(systems: Sequence[System], resampling: Resampling, top: int) -> Iterator[str]:
    baseline = systems[0].evaluation
    references = ", ".join(short_names(baseline.sides.reference_paths()))
    yield printable(
        f"{plural(baseline.matching.count, 'segment')}" + f" against {references}" * bool(references)
    )
    reading = dict.fromkeys(
        line for each in systems for line in reading_report(each.evaluation.sides)["summary"]
    )
    yield from (click.style(printable(line), dim=True) for line in reading)
    yield ""
    yield from _score_table(systems)
    for system in systems[1:]:
        yield ""
        yield click.style(printable(f"{system.name} {system.verdict}"), bold=True)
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
                rows.append([metric.figure_label, *own, "", "", "baseline"])
            else:
                outcome = click.style(system.outcome(name), fg=_COLOURS.get(system.outcome(name)))
                shared = write_basis(metric, system.estimates[name], systems[0].evaluation.matching.count)
                rows.append(
                    ["", *own, written.delta, written.p_value, ", ".join(filter(None, [outcome, shared]))]
                )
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
