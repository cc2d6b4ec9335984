"""The library's entry points for several systems, `compare` and `rank`, which take strings."""

import operator
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hypref.arguments import pair_up, scored_batches, scorer_of
from hypref.metrics import DEFAULT_METRICS
from hypref.metrics.base import Statistics
from hypref.scorer import Scorer
from hypref.significance.bootstrap import (
    FEWEST_RESAMPLES,
    MOST_RESAMPLES,
    Bootstrap,
    Estimate,
    Outcome,
    Resampling,
    exact_sums,
)
from hypref.significance.ranks import Ranking, rank_systems
from hypref.text.excerpts import plural
from hypref.validation import OptionError, whole_number

_USUAL = Resampling()


@dataclass(frozen=True)
class Comparison:
    """A system against a baseline, by metric name. Print it for a line to log."""

    segments: int
    corpus: dict[str, Estimate]
    outcomes: dict[str, Outcome]
    signatures: dict[str, str]
    notices: list[str]
    summary: str

    def __str__(self) -> str:
        return self.summary

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON. `corpus` is as a system's in `hypref compare --format json`."""
        corpus = {
            name: {
                key: list(value) if isinstance(value, tuple) else value
                for key, value in found._asdict().items()
            }
            | {"outcome": self.outcomes[name], "signature": self.signatures[name]}
            for name, found in self.corpus.items()
        }
        return {"segments": self.segments, "corpus": corpus, "notices": list(self.notices)}


def compare(
    baseline: Iterable[str],
    hypotheses: Iterable[str],
    references: Iterable[str | Sequence[str]] | None,
    metrics: str | Sequence[str] | None = DEFAULT_METRICS,
    *,
    documents: Iterable[Hashable] | None = None,
    seed: int = _USUAL.seed,
    resamples: int = _USUAL.resamples,
    **options: Any,
) -> Comparison:
    """Test whether `hypotheses` are better than a `baseline`'s, by sacreBLEU's paired bootstrap.

    With `documents`, which names each segment's, whole documents are resampled. The rest is as in `score`.
    """
    systems = {"the baseline": baseline, "hypotheses": hypotheses}
    bootstrap = _bootstrap(systems, references, metrics, documents, seed, resamples, options)
    scorer, (_, estimates) = bootstrap.scorer, bootstrap.against_first()
    outcomes = {name: estimates[name].outcome(each.higher_is_better) for name, each in scorer.metrics.items()}
    summary = ", ".join(_summary(scorer, name, estimates[name], outcomes[name]) for name in estimates)
    return Comparison(
        len(bootstrap.tables[0]), estimates, outcomes, scorer.signatures(), _notices(bootstrap), summary
    )


def rank(
    systems: Mapping[str, Iterable[str]],
    references: Iterable[str | Sequence[str]] | None,
    metrics: str | Sequence[str] | None = ("chrf", *DEFAULT_METRICS),
    *,
    documents: Iterable[Hashable] | None = None,
    seed: int = _USUAL.seed,
    resamples: int = _USUAL.resamples,
    **options: Any,
) -> Ranking:
    """Rank systems, given as each one's name and hypotheses, by paired tests between all of them.

    The first metric decides the order. The other arguments are those of `compare`.
    """
    if not hasattr(systems, "items") or not dict(systems.items()):
        raise TypeError("rank() takes a dictionary with each system's name and its list of hypotheses")
    named = {str(name): hypotheses for name, hypotheses in systems.items()}
    metrics = ("chrf", *DEFAULT_METRICS) if metrics is None else metrics
    bootstrap = _bootstrap(named, references, metrics, documents, seed, resamples, options)
    ranking = rank_systems(bootstrap, list(named))
    return replace(ranking, notices=_notices(bootstrap) + ranking.notices)


def _bootstrap(
    systems: Mapping[str, Iterable[str]],
    references: Iterable[str | Sequence[str]] | None,
    metrics: str | Sequence[str] | None,
    documents: Iterable[Hashable] | None,
    seed: int,
    resamples: int,
    options: dict[str, Any],
) -> Bootstrap:
    resampling = Resampling(
        operator.index(seed),
        whole_number(FEWEST_RESAMPLES, MOST_RESAMPLES)("resamples", resamples),
    )
    scorer, tables = _statistics(systems, references, metrics, options)
    listed = None if documents is None else list(documents)
    if listed is not None and len(listed) != len(tables[0]):
        raise ValueError(
            f"{plural(len(tables[0]), 'segment')} but documents for {len(listed)}: "
            "documents[i] names the document of segment i"
        )
    return Bootstrap(scorer, tables, resampling, listed)


def _statistics(
    systems: Mapping[str, Iterable[str]],
    references: Iterable[str | Sequence[str]] | None,
    metrics: str | Sequence[str] | None,
    options: dict[str, Any],
) -> tuple[Scorer, list[Statistics]]:
    """A scorer for these references, and a table of its statistics for each of several named systems."""
    references = list(references) if isinstance(references, Iterator) else references
    tables, corpora = [], []
    for name, hypotheses in systems.items():
        try:
            corpora.append(pair_up(hypotheses, references))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}: {error}") from None
    if len(set(map(len, corpora))) > 1:
        raise ValueError("the systems have different numbers of segments")
    for texts in corpora:
        scorer = scorer_of(corpora[0], (), metrics, options, has_references=references is not None)
        if own := [each.key for each in scorer.attachments if each.per_system]:
            raise OptionError(f"{own[0]} belongs to one system, so several cannot be compared by it")
        batches = scored_batches(scorer, texts, [()] * len(texts))
        tables.append(np.vstack([np.empty((0, scorer.width)), *(rows for _, rows in batches)]))
    return scorer, tables


def _notices(bootstrap: Bootstrap) -> list[str]:
    notices = (bootstrap.scorer.notices(exact_sums(table)) for table in bootstrap.tables)
    return list(dict.fromkeys(notice for own in notices for notice in own))


def _summary(scorer: Scorer, name: str, found: Estimate, outcome: Outcome) -> str:
    wording = scorer.metrics[name].wording
    figures = " against ".join(map(wording.write_figure, (found.score, found.baseline_score)))
    chance = "" if found.p_value is None else f", p = {found.p_value:.3f}"
    return f"{wording.figure_label} {figures} ({outcome}{chance})"
