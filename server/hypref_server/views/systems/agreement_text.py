"""What `correlate` prints: the metrics in order of their agreement with the judges, and which to trust."""

import textwrap
from collections.abc import Iterator, Mapping

import click

from hypref.significance.agreement import MEASURES, Agreement, Figure, Measure
from hypref.significance.bootstrap import ENOUGH_SEGMENTS, Resampling
from hypref.text.excerpts import in_words, plural
from hypref_server import Json
from hypref_server.views.columns import aligned, dim
from hypref_server.views.safe_text import printable

_TIE_RULE = (
    "(concordant - discordant) / all pairs that the judges did not tie; "
    "a metric's ties count in the denominator only"
)
_MEASURES: Mapping[Measure, tuple[str, str]] = {
    "segment_tau": ("segment tau", "the mean of Kendall's tau-b among the outputs for one source segment"),
    "wmt_tau": ("WMT tau", _TIE_RULE),
    "pooled_tau": (
        "pooled tau",
        "Kendall's tau-b across all lines. It has a length bias: it also rewards a metric for telling "
        "short or easy lines from long or hard ones",
    ),
    "system_pearson": ("system Pearson", "of the systems' corpus scores with their {human}"),
}
_WIDTH = 100


def agreement_text(agreement: Agreement, peers: int | None, resampling: Resampling) -> Iterator[str]:
    """What `correlate` prints. `peers` is the most that an output had, or None if no metric reads any."""
    compared = agreement.compared
    named = list(filter(None, compared.names))
    systems = f" of {plural(len(named), 'system')}" if named else ""
    pairs = f", with {plural(compared.untied_pairs, 'untied pair')}" if compared.untied_pairs else ""
    judged = "ranked output" if compared.from_rankings else "judged output"
    segments = plural(compared.segment_count, "segment")
    yield f"{plural(len(compared.human), judged)}{systems} for {segments}{pairs}"
    yield ""
    defined = [m for m in MEASURES if any(m in standing.figures for standing in agreement.standings)]
    shown = list(dict.fromkeys([agreement.ranked_by, *defined]))
    rows = [["", *(_MEASURES[measure][0] for measure in shown)]]
    for contender, figures, *_ in agreement.standings:
        rows.append([printable(contender.label), *(_written(figures.get(measure)) for measure in shown)])
    yield from aligned(rows)
    yield ""
    for line in textwrap.wrap(printable(_verdict(agreement)), _WIDTH):
        yield click.style(line, bold=True)
    yield ""
    human = "expected wins" if compared.from_rankings else "mean human scores"
    notes = [f"{': '.join(_MEASURES[measure]).format(human=human)}." for measure in shown]
    for note in (*notes, *_method(agreement, peers, resampling)):
        yield from map(dim, textwrap.wrap(printable(note), _WIDTH, subsequent_indent="  "))
    for standing in agreement.standings:
        if standing.contender.signature:
            yield dim(standing.contender.signature)


def agreement_json(agreement: Agreement, peers: int | None, resampling: Resampling) -> Json:
    """What `correlate --format json` prints."""

    def figure_json(figure: Figure | None) -> Json | None:
        return figure._asdict() if figure else None

    compared = agreement.compared
    return {
        "kind": "rankings" if compared.from_rankings else "scores",
        "systems": list(filter(None, compared.names)),
        "segments": compared.segment_count,
        "outputs": len(compared.human),
        "pairs": compared.untied_pairs,
        "peers": peers,
        "tie_rule": _TIE_RULE,
        "ranked_by": agreement.ranked_by,
        "best": agreement.best.contender.name if agreement.best else None,
        "as_good": [standing.contender.name for standing in agreement.as_good],
        "length_tau": agreement.length_tau,
        "metrics": {
            contender.name: {
                "label": contender.label,
                "signature": contender.signature,
                "higher_is_better": contender.higher_is_better,
                **{measure: figure_json(figures.get(measure)) for measure in MEASURES},
                "behind_first": figure_json(behind),
                "undefined_lines": undefined,
                "tied_segments": tied,
            }
            for contender, figures, behind, undefined, tied, _ in agreement.standings
        },
        **resampling._asdict(),
        "notices": agreement.notices,
    }


def _number(value: float) -> str:
    return f"{value:z.3f}".replace("-", "−")


def _written(figure: Figure | None) -> str:
    if figure is None:
        return "     –"
    interval = f" ({' to '.join(map(_number, figure.interval))})" if figure.interval else ""
    return f"{_number(figure.value):>6}{interval}"


def _verdict(agreement: Agreement) -> str:
    measure, best = _MEASURES[agreement.ranked_by][0], agreement.best
    if agreement.ranked_by not in agreement.standings[0].figures:
        return "These judgements cannot rank the metrics."
    if (segments := agreement.compared.segments_behind(agreement.ranked_by)) < ENOUGH_SEGMENTS:
        return f"The {measure} rests on {plural(segments, 'segment')}, too few to choose a metric by."
    if best is None:
        return f"Trust none of them here: not even the highest {measure} can be told apart from chance."
    label, as_good = best.contender.label, [standing.contender.label for standing in agreement.as_good]
    if len(agreement.standings) == 1:
        return f"By the {measure}, {label} agrees with these judges better than chance."
    if not as_good:
        return f"Trust {label}: its {measure} is significantly higher than that of the others."
    return f"Trust {label}: its {measure} is the highest. {in_words(as_good)} cannot be told apart from it."


def _method(agreement: Agreement, peers: int | None, resampling: Resampling) -> Iterator[str]:
    if agreement.length_tau is not None:
        yield f"Length alone, the shorter being better, has a pooled tau of {_number(agreement.length_tau)}."
    if any(figure.interval for standing in agreement.standings for figure in standing.figures.values()):
        yield (
            f"In brackets, 95% intervals from {resampling.resamples} resamples of the segments, "
            f"seed {resampling.seed}. The same resamples tell metrics apart (paired bootstrap)."
        )
    if turned := [s.contender.label for s in agreement.standings if not s.contender.higher_is_better]:
        yield f"Turned round, since lower is better: {', '.join(turned)}."
    if peers is not None:
        seen = f"the other systems' outputs as peers, up to {peers}" if peers else "no peers"
        yield f"learned had {seen}. It was trained on WMT's judgements, and on those its figures flatter it."
