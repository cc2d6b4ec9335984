"""Ranking systems by paired tests between all of them.

A system's range of ranks is WMT's: it stands below all that beat it significantly, and above all that it
beats. The tests of one metric are corrected together for their false discovery rate. Holm's correction would
need p-values below 1 / resamples from eleven systems on, and so would find no difference at all.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from hypref.metrics import AnyMetric
from hypref.significance.bootstrap import SIGNIFICANCE, Bootstrap, Interval

CORRECTION = "Benjamini-Hochberg"


class RankedScore(NamedTuple):
    """A system's figure by one metric, its 95% interval, and its best and worst rank. None if undefined."""

    score: float | None
    interval: Interval | None
    rank: tuple[int, int] | None

    @property
    def ranks(self) -> str:
        """The range of ranks in writing: `2–4`."""
        return "–".join(map(str, dict.fromkeys(self.rank))) if self.rank else "–"


class RankedSystem(NamedTuple):
    """A system, by the name that its ranking knows it by, with its scores by metric."""

    hypothesis: str
    corpus: dict[str, RankedScore]


class PairTest(NamedTuple):
    """The test of two systems by one metric. `p_value` is before the correction, and `significant` after."""

    better: str
    worse: str
    metric: str
    p_value: float | None
    significant: bool = False


@dataclass(frozen=True)
class Ranking:
    """Systems, the best first by the first metric, with the tests of all their pairs."""

    systems: list[RankedSystem]
    pairs: list[PairTest] = field(repr=False)
    segments: int
    signatures: dict[str, str]  # by metric
    notices: list[str]
    summary: str = field(repr=False)  # a line for each system, which is what `print` shows

    def __str__(self) -> str:
        return self.summary

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, under the keys that `hypref rank --format json` uses."""

        def plain(found: RankedScore, signature: str) -> dict[str, Any]:
            interval, rank = (pair and list(pair) for pair in (found.interval, found.rank))
            return {"score": found.score, "interval": interval, "rank": rank, "signature": signature}

        systems = [
            {
                "hypothesis": name,
                "corpus": {key: plain(own, self.signatures[key]) for key, own in corpus.items()},
            }
            for name, corpus in self.systems
        ]
        pairs = [pair._asdict() for pair in self.pairs]
        return {"systems": systems, "pairs": pairs, "segments": self.segments, "notices": list(self.notices)}


def rank_systems(bootstrap: Bootstrap, names: Sequence[str]) -> Ranking:
    """Ranks the systems of a bootstrap, which have these distinct names."""
    scorer = bootstrap.scorer
    systems, pairs, notices = [RankedSystem(name, {}) for name in names], [], []
    for key, metric in scorer.metrics.items():
        estimates = [bootstrap.alone(key, index) for index in range(len(names))]
        order = best_first([each.score for each in estimates], metric.higher_is_better)
        scored = [index for index in order if estimates[index].score is not None]
        tests = _corrected(list(_pair_tests(bootstrap, key, scored, names)))
        wins = Counter(test.better for test in tests if test.significant)
        losses = Counter(test.worse for test in tests if test.significant)
        for (name, corpus), found in zip(systems, estimates, strict=True):
            rank = None if found.score is None else (1 + losses[name], len(scored) - wins[name])
            corpus[key] = RankedScore(found.score, found.interval, rank)
        pairs += tests
        least = 1 / (bootstrap.resampling.resamples + 1)
        if any(test.p_value == least and not test.significant for test in tests):
            notices.append(
                f"By {metric.label}, the correction for {len(tests)} pairs asks for smaller p-values than "
                f"{bootstrap.resampling.resamples} resamples can give. More would narrow the ranks."
            )
    first, metric = next(iter(scorer.metrics.items()))
    order = best_first([system.corpus[first].score for system in systems], metric.higher_is_better)
    systems = [systems[index] for index in order]
    summary = "\n".join(_summary(system, scorer.metrics) for system in systems)
    return Ranking(systems, pairs, len(bootstrap.tables[0]), scorer.signatures(), notices, summary)


def _summary(system: RankedSystem, metrics: Mapping[str, AnyMetric]) -> str:
    wordings = {key: metric.wording for key, metric in metrics.items()}
    figures = (
        f"{own.figure_label} {own.write_figure(system.corpus[key].score)}" for key, own in wordings.items()
    )
    return f"{next(iter(system.corpus.values())).ranks} {system.hypothesis}: {', '.join(figures)}"


def best_first(figures: Sequence[float | None], higher_is_better: bool) -> list[int]:
    """The indexes of these figures from the best to the worst, and then those of the undefined."""
    sign = -1 if higher_is_better else 1
    return sorted(range(len(figures)), key=lambda at: (figures[at] is None, sign * (figures[at] or 0)))


def _pair_tests(
    bootstrap: Bootstrap, metric: str, order: Sequence[int], names: Sequence[str]
) -> Iterator[PairTest]:
    sign = 1 if bootstrap.scorer.metrics[metric].higher_is_better else -1
    for better, worse in combinations(order, 2):
        found = bootstrap.paired(metric, better, worse)
        # On just the segments that both have a score for, the two may change places.
        first, second = (worse, better) if sign * (found.delta or 0) < 0 else (better, worse)
        yield PairTest(names[first], names[second], metric, found.p_value)


def _corrected(tests: Sequence[PairTest]) -> list[PairTest]:
    """The tests, with those marked that Benjamini and Hochberg's (1995) procedure finds significant."""
    ascending = sorted(test.p_value for test in tests if test.p_value is not None)
    passing = (p for place, p in enumerate(ascending, 1) if p < SIGNIFICANCE * place / len(ascending))
    limit = max(passing, default=0)
    return [test._replace(significant=test.p_value is not None and test.p_value <= limit) for test in tests]
