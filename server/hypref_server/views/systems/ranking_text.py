"""What `rank` prints: an experiment's tables with their notes, or the same as TSV or JSON."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hypref.metrics import AnyMetric
from hypref.significance.bootstrap import SIGNIFICANCE, Resampling
from hypref.significance.ranks import CORRECTION, RankedScore, Ranking, best_first
from hypref.text.excerpts import in_words, plural
from hypref_server import Json
from hypref_server.analysis.ranking.experiment import UnrankedOutput
from hypref_server.analysis.ranking.names import natural_order
from hypref_server.analysis.ranking.results import RankedSet, across_sets, metrics_of
from hypref_server.views.safe_text import printable, spreadsheet_text
from hypref_server.views.systems.comparison_text import (
    write_draws,
    write_test_set,
    write_too_few,
    write_winner,
)
from hypref_server.views.systems.result_tables import ResultCell, ResultTable, write_tables

_PLOT_WIDTH = 32
_GAP = RankedScore(None, None, None)


class RankResults(NamedTuple):
    """All that `rank` has found."""

    sets: Sequence[RankedSet]
    unranked: Sequence[UnrankedOutput]
    resampling: Resampling
    notices: Sequence[str]
    is_curve: bool = False  # the systems are in the natural order of their names, and not the best first

    def ordered(self, names: Iterable[str]) -> list[str]:
        return sorted(names, key=natural_order) if self.is_curve else list(names)


def ranking_text(results: RankResults, format: str) -> str:
    """The tables as `text`, `markdown` or `latex`."""
    sets, tables = results.sets, []
    if len(sets) > 1:
        tables += [_sets_table(results, name, metric) for name, metric in metrics_of(sets).items()]
    for each in sets:
        if each.ranked.groups:
            tables += [_groups_table(results, each, name) for name in each.metrics]
        elif len(sets) == 1:
            tables.append(_metrics_table(results, each))
    return write_tables(tables, list(_notes(results)), list(_signatures(sets)), format)


def _metrics_table(results: RankResults, ranked: RankedSet) -> ResultTable:
    """Systems by metrics, with their ranks by the first."""
    scores = ranked.scores()
    names = results.ordered(scores)
    columns = [(metric, [scores[name][key] for name in names]) for key, metric in ranked.metrics.items()]
    header = [metric.wording.figure_label for metric, _ in columns]
    return _ranked_table(results, _title(ranked, columns[0][0]), names, header, columns)


def _groups_table(results: RankResults, ranked: RankedSet, key: str) -> ResultTable:
    """Systems by groups for one metric, with their ranks by it on all segments."""
    metric, groups = ranked.metrics[key], ranked.ranked.groups
    overall, *by_group = map(ranked.scores, (None, *groups))
    order = best_first([corpus[key].score for corpus in overall.values()], metric.higher_is_better)
    names = results.ordered(map(list(overall).__getitem__, order))
    columns = [(metric, [scores[name][key] for name in names]) for scores in (overall, *by_group)]
    header = ["all", *(f"{name} ({ranking.segments})" for name, ranking in groups.items())]
    return _ranked_table(results, _title(ranked, metric), names, header, columns)


def _ranked_table(
    results: RankResults,
    title: str,
    names: Sequence[str],
    header: Sequence[str],
    columns: Sequence[tuple[AnyMetric, Sequence[RankedScore]]],
) -> ResultTable:
    metric, first = columns[0]
    ranks = [ResultCell(found.ranks) for found in first]
    figures = (_figures(metric, [found.score for found in own]) for metric, own in columns)
    rows = list(zip(ranks, map(ResultCell, names), *figures, strict=True))
    return ResultTable(
        title, ["rank", "system", *header], rows, 2, _plot(metric, first) if results.is_curve else ()
    )


def _sets_table(results: RankResults, key: str, metric: AnyMetric) -> ResultTable:
    """Systems by test sets for one metric, each figure with its ranks."""
    by_name = across_sets(results.sets, key)
    rows = [by_name[name] for name in results.ordered(by_name)]
    columns = [[ResultCell(row.name) for row in rows]]
    for own in zip(*([found or _GAP for found in row.scores] for row in rows), strict=True):
        cells = zip(_figures(metric, [found.score for found in own]), own, strict=True)
        columns.append([cell._replace(aside=found.ranks if found.rank else "") for cell, found in cells])
    columns.append(_figures(metric, [row.mean for row in rows]))
    counts = f"{plural(len(rows), 'system')} in {len(results.sets)} test sets"
    title = f"{metric.wording.figure_label} and (ranks) of {counts}"
    plot = _plot(metric, [RankedScore(row.mean, None, None) for row in rows]) if results.is_curve else ()
    header = ["system", *(each.name for each in results.sets), "macro mean"]
    return ResultTable(title, header, list(zip(*columns, strict=True)), 1, plot)


def _figures(metric: AnyMetric, figures: Sequence[float | None]) -> list[ResultCell]:
    best = figures[best_first(figures, metric.higher_is_better)[0]]
    return [ResultCell(metric.wording.write_figure(each), each == best is not None) for each in figures]


def _plot(metric: AnyMetric, scores: Sequence[RankedScore]) -> list[str]:
    """A heading and a line for each score: a dot within its interval. Down the rows the dots make a curve."""
    points = [
        at for found in scores if found.score is not None for at in (found.score, *(found.interval or ()))
    ]
    if len(set(points)) < 2:
        return []
    low, high = min(points), max(points)

    def column(figure: float) -> int:
        return round((figure - low) / (high - low) * (_PLOT_WIDTH - 1))

    def line(found: RankedScore) -> str:
        if found.score is None:
            return ""
        start, dot, end = sorted(map(column, (found.score, *(found.interval or [found.score] * 2))))
        return " " * start + "─" * (dot - start) + "●" + "─" * (end - dot)

    first, last = map(metric.wording.write_figure, (low, high))
    return [first + last.rjust(_PLOT_WIDTH - len(first)), *map(line, scores)]


def _title(ranked: RankedSet, metric: AnyMetric) -> str:
    test_set = write_test_set(ranked.selection.size, ranked.references)
    return f"{plural(len(ranked.outputs), 'system')} by {metric.wording.figure_label}, on {test_set}"


def _notes(results: RankResults) -> Iterator[str]:
    sets = results.sets
    if len(sets) == 1:
        only, metric = sets[0], next(iter(sets[0].metrics.values()))
        yield from filter(
            None, [write_winner(only.ranked.overall, metric, lambda key: only.outputs[key].name)]
        )
    else:
        yield "Segments: " + ", ".join(f"{each.selection.size} in {each.name}" for each in sets) + "."
        if any(row.mean is None for key in metrics_of(sets) for row in across_sets(sets, key).values()):
            yield "A dash is a gap: the system has no score in that test set, and so no mean."
    if doubtful := [each.outputs[hypothesis].name for each in sets for hypothesis in each.doubtful]:
        names = in_words(list(dict.fromkeys(doubtful)))
        yield f"Lines seem to be out of place in {names}, which lowers the scores."
    if unranked := [each.output.name for each in results.unranked]:
        yield f"Could not be scored, and so not ranked: {', '.join(unranked)}."
    draws = write_draws(results.resampling, sets[0].selection)
    yield f"Ranks: paired bootstrap of all pairs ({draws}), {CORRECTION} correction at {SIGNIFICANCE}."
    yield from dict.fromkeys(filter(None, (write_too_few(each.selection, "Ranks") for each in sets)))


def _signatures(sets: Sequence[RankedSet]) -> Iterator[str]:
    """Each signature once, after the test sets that it holds for unless that is all of them."""
    having = defaultdict(list)
    for key in metrics_of(sets):
        for each in (each for each in sets if key in each.metrics):
            having[each.ranked.overall.signatures[key]].append(each.name)
    return (
        text if len(names) == len(sets) else f"{', '.join(names)}: {text}" for text, names in having.items()
    )


def ranking_tsv(results: RankResults) -> Iterator[str]:
    """A row for each system: its scores, and then their ranks, intervals and signatures."""
    sets, several = results.sets, len(results.sets) > 1
    first = next(iter(metrics_of(sets)))
    names = results.ordered(across_sets(sets, first))
    scores: dict[str, list[object]] = {}
    further: dict[str, list[object]] = {}
    for key in metrics_of(sets):
        for prefix, signature, by_name in _tsv_parts(sets, key):
            own = [by_name.get(name, {}).get(key, _GAP) for name in names]
            scores[prefix + key] = [found.score for found in own]
            ends = [(*(found.rank or (None, None)), *(found.interval or (None, None))) for found in own]
            for at, end in enumerate(("best_rank", "worst_rank", "low", "high")):
                further[f"{prefix}{key}_{end}"] = [each[at] for each in ends]
            further |= {f"{prefix}{key}_signature": [signature] * len(names)} if signature else {}
        if several:
            across = across_sets(sets, key)
            scores[f"mean:{key}"] = [across[name].mean for name in names]
    paths = {output.name: hypothesis for hypothesis, output in sets[0].outputs.items()}
    columns = {"system": names, **scores, **further} | (
        {} if several else {"hypothesis": [paths[n] for n in names]}
    )
    return ("\t".join(map(_tsv_cell, row)) for row in (columns, *zip(*columns.values(), strict=True)))


def _tsv_parts(
    sets: Sequence[RankedSet], key: str
) -> Iterator[tuple[str, str, Mapping[str, Mapping[str, RankedScore]]]]:
    """For each test set and group that has a metric: its columns' prefix, any signature, and its scores."""
    for each in (each for each in sets if key in each.metrics):
        prefix = f"{each.name}:" * (len(sets) > 1)
        yield prefix, each.ranked.overall.signatures[key], each.scores()
        yield from ((f"{prefix}{group}:", "", each.scores(group)) for group in each.ranked.groups)


def _tsv_cell(value: object) -> str:
    return spreadsheet_text(value) if isinstance(value, str) else "" if value is None else str(value)


def ranking_json(results: RankResults) -> Json:
    """What `rank --format json` prints."""
    unranked = [{"hypothesis": each.output.hypothesis, "reason": each.reason} for each in results.unranked]
    whole = _set_json(results, results.sets[0]) if len(results.sets) == 1 else _sets_json(results)
    return whole | {
        "unranked": unranked,
        "correction": CORRECTION,
        **results.resampling._asdict(),
        "resample_by": results.sets[0].selection.grouping.resample_by,
        "notices": list(results.notices),
    }


def _set_json(results: RankResults, ranked: RankedSet) -> Json:
    def of_ranking(ranking: Ranking) -> Json:
        plain, systems = ranking.to_dict(), {}
        for system in plain["systems"]:
            name, path, held = ranked.outputs[system["hypothesis"]]
            doubtful = system["hypothesis"] in ranked.doubtful
            systems[name] = system | {"name": name, "file": str(path), "system": held, "doubtful": doubtful}
        listed = list(map(systems.__getitem__, results.ordered(systems)))
        return {"systems": listed, "pairs": plain["pairs"], "segments": ranking.segments}

    groups = {name: of_ranking(ranking) for name, ranking in ranked.ranked.groups.items()}
    whole = of_ranking(ranked.ranked.overall) | {"references": list(map(str, ranked.references))}
    return whole | ({"groups": groups} if ranked.selection.grouping.by else {})


def _sets_json(results: RankResults) -> Json:
    sets = {each.name: _set_json(results, each) for each in results.sets}
    rows = {key: across_sets(results.sets, key) for key in metrics_of(results.sets)}
    entries = {name: {system["name"]: system for system in own["systems"]} for name, own in sets.items()}
    systems = [
        {
            "hypothesis": name,
            "name": name,
            "corpus": {
                key: {"score": own[name].mean, "interval": None, "rank": None} for key, own in rows.items()
            },
            "test_sets": {key: own.get(name) for key, own in entries.items()},
        }
        for name in results.ordered(next(iter(rows.values())))
    ]
    pairs = [pair | {"test_set": name} for name, own in sets.items() for pair in own["pairs"]]
    return {"systems": systems, "pairs": pairs, "test_sets": sets}


def ranking_bare(results: RankResults) -> Iterator[str]:
    """A line for each system, or each of its groups: the names and the figures, as means over test sets."""
    sets, metrics = results.sets, metrics_of(results.sets)
    groups: list[str | None] = list(dict.fromkeys(group for each in sets for group in each.ranked.groups))
    means = {
        (row.name, group, key): row.mean
        for group in groups or [None]
        for key in metrics
        for row in across_sets(sets, key, group).values()
    }
    for name in results.ordered(across_sets(sets, next(iter(metrics)))):
        for group in groups or [None]:
            figures = (
                each.wording.write_bare(means.get((name, group, key))) for key, each in metrics.items()
            )
            yield "\t".join([*map(printable, filter(None, (name, group))), *figures])
