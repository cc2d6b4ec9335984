"""The Systems view's rows: each test set with its systems, the best first."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from hypref.significance.ranks import best_first
from hypref.text.excerpts import plural
from hypref_server import Json
from hypref_server.analysis.ranking.experiment import SystemOutput, UnrankedOutput
from hypref_server.analysis.ranking.names import name_systems, name_test_sets, natural_order
from hypref_server.analysis.ranking.standings import ScoredOutput, StandingSet
from hypref_server.views.safe_text import printable

_DOUBT = "Its lines seem to be out of place, which lowers its scores."


def systems_list(sets: Sequence[StandingSet]) -> list[Json]:
    """The test sets as `hypref/systems` has them."""
    if not sets:
        return []
    paths = [list(dict.fromkeys(output.path for output in each.outputs())) for each in sets]
    references = [(each.references or own)[0] for each, own in zip(sets, paths, strict=True)]
    rows = []
    for each, own, reference, name in zip(
        sets, paths, references, name_test_sets(paths, references), strict=True
    ):
        (files,) = name_systems([own], [reference])  # each set alone: a workspace's sets may be unrelated
        rows.append(_set_row(each, name, dict(zip(own, files, strict=True))))
    return sorted(rows, key=lambda row: natural_order(row["name"]))


def _set_row(standing: StandingSet, name: str, file_names: Mapping[Path, str]) -> Json:
    states = {
        **_scored_rows(standing),
        **{output: _row("unfinished", "being written…") for output in standing.written},
        **{each.output: _unranked_row(each) for each in standing.unranked},
    }
    names = {output: output.name if output.system else file_names[output.path] for output in states}
    places = {
        output: place for place, output in enumerate(sorted(names, key=lambda o: natural_order(names[o])))
    }
    systems = [
        row
        | {
            "name": printable(names[output]),
            "uri": output.path.as_uri(),
            "system": output.system,
            "place": places[output],
            "tooltip": "\n".join(map(printable, [output.path.name, *row["tooltip"]])),
        }
        for output, row in states.items()
    ]
    metrics = list(standing.scorer.metrics.values()) if standing.scorer else []
    against = ", ".join(path.name for path in standing.references) or "the references in each file"
    tooltip = [
        f"{plural(standing.segments, 'segment')} against {against}" if metrics else f"Against {against}"
    ]
    return {
        "key": standing.key,
        "name": printable(name),
        "description": plural(len(systems), "system")
        + (f" by {metrics[0].wording.figure_label}" if metrics else ""),
        "tooltip": "\n".join(map(printable, [*tooltip, *(metric.signature for metric in metrics)])),
        "references": [path.as_uri() for path in standing.references],
        "systems": systems,
    }


def _row(state: str, description: str, *tooltip: str) -> Json:
    return {"state": state, "description": description, "tooltip": tooltip, "corpus": None, "rank": None}


def _unranked_row(unranked: UnrankedOutput) -> Json:
    if unranked.progress is None:
        return _row("broken", "cannot be scored", unranked.reason)
    return _row("unfinished", "unfinished: {:,} of {:,}".format(*unranked.progress), unranked.reason)


def _scored_rows(standing: StandingSet) -> dict[SystemOutput, Json]:
    known = [(output, scored) for output, scored in standing.scored.items() if scored]
    rows = {}
    if standing.scorer and known:
        metric = next(iter(standing.scorer.metrics.values()))
        figures = [metric.figure(scored.corpus[metric.name]) for _, scored in known]
        for place, at in enumerate(best_first(figures, metric.higher_is_better)):
            rows[known[at][0]] = _scored_row(standing, *known[at], is_first=not place)
    return rows | {output: _row("waiting", "scoring…") for output in standing.scored if output not in rows}


def _scored_row(standing: StandingSet, output: SystemOutput, scored: ScoredOutput, is_first: bool) -> Json:
    assert standing.scorer
    metrics = standing.scorer.metrics
    figures = {name: metrics[name].figure(score) for name, score in scored.corpus.items()}
    wording = next(iter(metrics.values())).wording
    said = [wording.write_figure(next(iter(figures.values())))]
    tooltip = [metrics[name].wording.corpus_brief(score) for name, score in scored.corpus.items()]
    ranked, state = standing.ranks.get(output.hypothesis), "scored"
    if ranked and ranked.interval:
        tooltip[0] += f" (95% interval: {' to '.join(map(wording.write_figure, ranked.interval))})"
    if ranked and ranked.rank and len(standing.scored) > 1:
        said.append(f"rank {ranked.ranks}")
        tooltip.append(f"Rank {ranked.ranks} of {len(standing.scored)}, by paired tests between all of them")
        state = "best" if is_first else "near-best" if ranked.rank[0] == 1 else state
    if scored.doubtful:
        state, said, tooltip = "doubtful", [*said, "lines out of place"], [*tooltip, _DOUBT]
    return _row(state, " · ".join(said), *tooltip) | {"corpus": figures, "rank": ranked and ranked.rank}
