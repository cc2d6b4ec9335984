"""The vectorised measures against their definitions, pair by pair."""

import math
import statistics
from itertools import combinations

import numpy as np
import pytest

from hypref.significance import measures
from hypref.significance.agreement import Contender, mean_scores
from hypref.significance.bootstrap import Resampling
from hypref_server.analysis.correlation.agreement import measure_agreement
from hypref_server.analysis.correlation.judgements import JudgedOutput, Judgements, Preference
from hypref_server.engine.rows import Texts

TEXTS = Texts("", ("",), None)


def signs(points):
    return [(np.sign(a - c), np.sign(b - d)) for (a, b), (c, d) in combinations(points, 2)]


def tau_b(points):
    both = signs(points)
    scale = math.sqrt(sum(abs(x) for x, _ in both) * sum(abs(y) for _, y in both))
    return sum(x * y for x, y in both) / scale if scale else math.nan


def by_definition(rows, segments):
    """`rows` hold system, segment, human score and metric. `segments` may repeat."""
    groups = [[row for row in rows if row[1] == segment] for segment in segments]
    points = [[row[2:] for row in group] for group in groups]
    untied = [x * y for own in points for x, y in signs(own) if x]
    drawn = [row for group in groups for row in group]
    means = [np.mean([r[2:] for r in drawn if r[0] == system], axis=0) for system in {r[0] for r in drawn}]
    return {
        "segment_tau": np.nanmean(list(map(tau_b, points))),
        "wmt_tau": np.mean(untied),
        "system_pearson": statistics.correlation(*zip(*means, strict=True)),
    }


def agreement_of(rows, *metrics, resamples=40):
    outputs = [JudgedOutput(str(system), segment, TEXTS, [human]) for system, segment, human, *_ in rows]
    scores = [
        mean_scores(Contender(str(n), str(n), None, True), np.array(own, dtype=float))
        for n, own in enumerate(metrics)
    ]
    return measure_agreement(Judgements(outputs), scores, Resampling(7, resamples))


@pytest.mark.parametrize("seed", range(5))
def test_figures_and_intervals_follow_their_definitions(seed):
    random = np.random.default_rng(seed)
    rows = [
        (system, segment, float(random.integers(3)), float(random.integers(4)))
        for segment in range(15)
        for system in range(5)
        if system == 0 or random.random() < 0.8
    ]
    (standing,) = agreement_of(rows, [row[3] for row in rows]).standings
    draws = [by_definition(rows, draw) for draw in np.random.default_rng(7).integers(15, size=(40, 15))]
    for measure, value in by_definition(rows, range(15)).items():
        ordered = sorted(draw[measure] for draw in draws)
        assert standing.figures[measure].value == pytest.approx(value)
        assert standing.figures[measure].interval == pytest.approx((ordered[1], ordered[-2]))


@pytest.mark.parametrize(("human_levels", "metric_levels"), [(1, 5), (2, 2), (7, 100), (100, 3), (100, 100)])
def test_a_weight_in_the_pooled_tau_is_a_repeated_line(human_levels, metric_levels):
    random = np.random.default_rng(human_levels)
    human, figures = (random.integers(n, size=40).astype(float) for n in (human_levels, metric_levels))
    figures[3] = np.nan
    weights = random.integers(3, size=(4, 40))
    points = np.column_stack([human, figures])
    expected = [tau_b([p for p in np.repeat(points, row, axis=0) if not np.isnan(p[1])]) for row in weights]
    assert measures.pooled_tau(human, figures, weights.astype(float)) == pytest.approx(expected, nan_ok=True)


def test_rankings_count_every_judge_and_a_metrics_ties_only_below():
    outputs = [JudgedOutput(system, 1, TEXTS) for system in "abc"]
    rankings = [Preference(0, 1, 3), Preference(1, 0, 1), Preference(0, 2, 2), Preference(1, 2, 4)]
    figures = [0.9, 0.1 + 0.2, 0.3]  # the last two differ by rounding alone
    scores = mean_scores(Contender("m", "m", None, True), np.array(figures))
    (standing,) = measure_agreement(Judgements(outputs, rankings), [scores], Resampling()).standings
    assert standing.figures["wmt_tau"].value == pytest.approx((3 - 1 + 2) / 10)
    assert standing.figures["segment_tau"].value == pytest.approx((3 - 1 + 2) / math.sqrt(10 * 6))
    expected_wins = [(3 / 4 + 1) / 2, (1 / 4 + 1) / 2, 0]
    assert standing.figures["system_pearson"].value == pytest.approx(
        statistics.correlation(expected_wins, figures)
    )


def test_metrics_are_measured_on_the_outputs_that_all_have_a_score_for():
    rows = [(system, 1, float(system)) for system in range(4)]
    agreement = agreement_of(rows, [1, 2, 3, None], [1, 2, 3, 0], [None] * 4, [None, None, None, 1])
    taus = {each.contender.name: each.figures.get("wmt_tau") for each in agreement.standings}
    assert taus == {"0": (1, None), "1": (1, None), "2": None, "3": None}  # no interval from one segment
    assert [each.undefined for each in agreement.standings] == [1, 0, 4, 3]
    said = " ".join(agreement.notices)
    assert "0 is undefined for 1 of 4 outputs. All metrics are measured on the 3 that they share." in said
    assert "3 is undefined for 3 of 4 outputs, too many to rank it" in said


def test_the_best_is_told_from_a_worse_metric_but_not_from_its_like():
    random = np.random.default_rng(0)
    rows = [(system, segment, random.normal()) for segment in range(60) for system in range(4)]
    human, noise = np.array([row[2] for row in rows]), random.normal(size=(2, len(rows)))
    agreement = agreement_of(rows, noise[0], human + noise[1], 2 * (human + noise[1]), resamples=200)
    assert agreement.best.contender.name == "1"
    assert [standing.contender.name for standing in agreement.as_good] == ["2"]
    assert agreement_of(rows, -human).best is None
    assert agreement_of(rows[:36], human[:36]).best is None  # nine segments
