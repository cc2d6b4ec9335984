"""Each metric's agreement with the judges, how sure that is, and which agrees best."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hypref.significance import measures
from hypref.significance.bootstrap import (
    ENOUGH_SEGMENTS,
    Interval,
    Resampling,
    draw_weights,
    interval_of,
)
from hypref.significance.measures import Floats, Indexes, Pairs, Tally
from hypref.text.excerpts import plural
from hypref_server.analysis.correlation.judgements import Judgements, folded, mean_or_nan
from hypref_server.analysis.correlation.scoring import Contender, Panel
from hypref_server.errors import InputError
from hypref_server.formats.key_names import listed

Measure = Literal["segment_tau", "wmt_tau", "pooled_tau", "system_pearson"]
MEASURES: tuple[Measure, ...] = ("segment_tau", "wmt_tau", "pooled_tau", "system_pearson")

_FEWEST_SYSTEMS, _ENOUGH_SYSTEMS = 3, 6
_MUCH = 0.1  # of the data
_MOST_PAIRS = 50_000_000

_Flags = NDArray[np.bool_]


class Figure(NamedTuple):
    value: float
    interval: Interval | None

    @property
    def is_positive(self) -> bool:
        return self.interval is not None and self.interval[0] > 0


class Standing(NamedTuple):
    contender: Contender
    figures: Mapping[Measure, Figure]  # those that are defined
    behind: Figure | None  # the best metric's figure minus its own, in the measure that ranks them
    undefined: int  # lines
    indifferent: int  # segments in which the judges prefer an output, and it ties them all


@dataclass(frozen=True)
class Agreement:
    standings: Sequence[Standing]  # the best first
    ranked_by: Measure
    from_rankings: bool
    systems: Sequence[str]
    segments: int
    deciding: int  # segments that bear on the measure that ranks
    outputs: int
    pairs: int  # within segments, that the judges did not tie
    length_tau: float | None  # the pooled tau of "shorter is better", if that measure is given
    notices: Sequence[str]

    @property
    def best(self) -> Standing | None:
        """None unless it surely agrees better than chance."""
        figure = self.standings[0].figures.get(self.ranked_by)
        return (
            self.standings[0] if figure and figure.is_positive and self.deciding >= ENOUGH_SEGMENTS else None
        )

    @property
    def as_good(self) -> list[Standing]:
        """The others that cannot be told apart from the best."""
        others = self.standings[1:] if self.best else ()
        return [other for other in others if other.behind and not other.behind.is_positive]


class Judged:
    """The judgements as arrays, with an item for each judged output, or for each that is `shared`."""

    def __init__(self, judgements: Judgements, shared: _Flags | None = None) -> None:
        indexes = judgements.judged() if shared is None else list(compress(judgements.judged(), shared))
        outputs = [judgements.outputs[index] for index in indexes]
        self.names = list(dict.fromkeys(output.system for output in outputs))
        self.systems = _numbered(output.system for output in outputs)
        self.segments = _numbered(output.segment for output in outputs)
        self.size = int(self.segments.max()) + 1
        self.members = [np.flatnonzero(self.systems == system) for system in range(len(self.names))]
        self.human = measures.rounded(np.array([mean_or_nan(output.scores) for output in outputs]))
        self.lengths = np.array([len(output.texts.hypothesis) for output in outputs], dtype=float)
        self.from_rankings = judgements.rankings is not None
        if self.from_rankings:
            rankings = np.array(judgements.rankings, dtype=float)
            better, worse, judges = rankings[np.isin(rankings[:, :2], indexes).all(axis=1)].T
            first, second = np.searchsorted(indexes, np.array([better, worse]))
            self.pairs = Pairs(first, second, judges, np.zeros(len(judges), dtype=bool))
        elif (np.bincount(self.segments) ** 2).sum() > 2 * _MOST_PAIRS:
            raise InputError(f"The segments hold over {_MOST_PAIRS:,} pairs of outputs. Are their ids right?")
        else:
            self.pairs = measures.pairs_from_scores(self.segments, self.human)
        self.deciding = len(np.unique(self.segments[self.pairs.better[~self.pairs.tied]]))
        # Pairs decide, unless hardly any segment has several judged outputs.
        compared = int((np.bincount(self.segments) > 1).sum())
        self.pooled = not self.from_rankings and (not self.deciding or compared < _MUCH * self.size)
        self.has_systems = len(self.names) >= _FEWEST_SYSTEMS and all(self.names)

    def sums(self, values: Floats, weights: Floats) -> Iterator[Floats]:
        """For each system."""
        return (weights[:, self.segments[own]] @ values[own] for own in self.members)

    def system_scores(self, weights: Floats) -> Floats:
        if self.from_rankings:
            return measures.expected_wins(self.pairs, self.segments, self.systems, weights)
        counted = np.column_stack([self.human, np.ones(len(self.human))])
        return np.column_stack([measures.ratio(*sums.T) for sums in self.sums(counted, weights)])


def measure_agreement(judgements: Judgements, panels: Sequence[Panel], resampling: Resampling) -> Agreement:
    missing = np.isnan(np.hstack([panel.lines for panel in panels]))
    ranked, shared = _common_ground(missing)
    judged = Judged(judgements, shared)
    panels = [
        replace(panel, lines=panel.lines[shared], statistics=panel.statistics[shared]) for panel in panels
    ]
    contenders = [contender for panel in panels for contender in panel.contenders]
    signs = np.array([1.0 if contender.higher_is_better else -1.0 for contender in contenders])
    lines = measures.rounded(np.hstack([panel.lines for panel in panels]) * signs).T
    tallies = [measures.tally(judged.pairs, judged.segments, own) for own in lines]
    samples = _samples(judged, panels, tallies, lines, signs, resampling)
    ranked_by: Measure = (
        "pooled_tau" if judged.pooled else "wmt_tau" if judged.from_rankings else "segment_tau"
    )
    undefined = missing.sum(axis=0)
    for own in samples.values():
        own[~ranked] = np.nan
    basis = judged.size if judged.pooled else judged.deciding
    for measure, own in samples.items():
        if (judged.deciding if measure in ("segment_tau", "wmt_tau") else judged.size) < ENOUGH_SEGMENTS:
            own[:, 1:] = np.nan  # no interval
    deciding = samples[ranked_by]
    order = np.argsort(-deciding[:, 0], kind="stable")
    standings = [
        Standing(
            contenders[index],
            {measure: figure for measure, own in samples.items() if (figure := _figure(own[index]))},
            _figure(deciding[order[0]] - deciding[index]) if index != order[0] else None,
            int(undefined[index]),
            int(np.sum((tallies[index].untied_by_judges > 0) & (tallies[index].untied_by_metric == 0))),
        )
        for index in order
    ]
    return Agreement(
        standings,
        ranked_by,
        judged.from_rankings,
        list(filter(None, judged.names)),
        judged.size,
        basis,
        len(judged.segments),
        round(judged.pairs.judges[~judged.pairs.tied].sum()),
        _length_tau(judged) if judged.pooled else None,
        [
            *_data_notices(judged),
            *_gap_notices(contenders, missing, ranked, shared),
            *_tie_notices(judged, standings),
            *_sign_notices(standings, ranked_by),
        ],
    )


def _common_ground(missing: _Flags) -> tuple[_Flags, _Flags]:
    """The metrics to rank, and the outputs that they all have a score for: on others they would not compare.

    A metric is left out, the sparsest first, if it would cost over half of the outputs that the fullest has.
    """
    scored = (~missing).sum(axis=0)
    ranked, shared = np.zeros(len(scored), dtype=np.bool_), np.ones(len(missing), dtype=np.bool_)
    for metric in np.argsort(-scored, kind="stable"):
        left = shared & ~missing[:, metric]
        if left.any() and 2 * left.sum() >= scored.max():
            ranked[metric], shared = True, left
    return ranked, shared


def _samples(
    judged: Judged,
    panels: Sequence[Panel],
    tallies: Sequence[Tally],
    lines: Floats,
    signs: Floats,
    resampling: Resampling,
) -> dict[Measure, Floats]:
    """A row for each metric: its actual figure, and then its figure in each resample."""
    parts: dict[Measure, list[Floats]] = defaultdict(list)
    for weights in chain([np.ones((1, judged.size))], draw_weights(judged.size, resampling)):
        parts["segment_tau"].append(np.array([measures.segment_tau(own, weights) for own in tallies]))
        parts["wmt_tau"].append(np.array([measures.wmt_tau(own, weights) for own in tallies]))
        if judged.pooled:
            each = weights[:, judged.segments]
            parts["pooled_tau"].append(
                np.array([measures.pooled_tau(judged.human, own, each) for own in lines])
            )
        if judged.has_systems:
            human = judged.system_scores(weights)
            figures = np.concatenate([_system_figures(judged, panel, weights) for panel in panels])
            turned = figures * signs[:, None, None]
            parts["system_pearson"].append(np.array([measures.pearson(human, own) for own in turned]))
    return {measure: np.hstack(own) for measure, own in parts.items()}


def _system_figures(judged: Judged, panel: Panel, weights: Floats) -> Floats:
    """By metric, weighting and system: corpus scores of the lines on which each system was judged."""
    figures = [list(map(panel.corpus, sums.tolist())) for sums in judged.sums(panel.statistics, weights)]
    return np.array(figures, dtype=float).T


def _length_tau(judged: Judged) -> float | None:
    (tau,) = measures.pooled_tau(judged.human, -judged.lengths, np.ones((1, len(judged.human))))
    return None if np.isnan(tau) else float(tau)


def _figure(samples: Floats) -> Figure | None:
    return None if np.isnan(samples[0]) else Figure(float(samples[0]), interval_of(samples[1:]))


def _numbered(keys: Iterable[Hashable]) -> Indexes:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def _data_notices(judged: Judged) -> Iterator[str]:
    systems = len(judged.names)
    if not judged.from_rankings and np.ptp(judged.human) == 0:
        yield "All the judged outputs have the same score, so there is nothing to agree with."
    elif not judged.deciding:
        yield "No segment has outputs that the judges tell apart, so the taus within segments are undefined."
    spellings = defaultdict(list)
    for name in judged.names:
        spellings[folded(name)].append(name)
    yield from (f"{listed(own)} count as different systems." for own in spellings.values() if len(own) > 1)
    if not all(judged.names):
        yield "Not all the outputs name their system, so the system-level Pearson is undefined."
    elif not judged.has_systems:
        yield f"The system-level Pearson needs {_FEWEST_SYSTEMS} systems, and is undefined for {systems}."
    elif systems < _ENOUGH_SYSTEMS:
        yield f"The system-level Pearson rests on only {systems} systems; its interval ignores that."
    if judged.has_systems and len(judged.segments) < (1 - _MUCH) * systems * judged.size:
        yield "The systems were judged on different segments, and each one's corpus score is of its own."


def _gap_notices(
    contenders: Sequence[Contender], missing: _Flags, ranked: _Flags, shared: _Flags
) -> Iterator[str]:
    for contender, undefined, is_ranked in zip(contenders, missing.sum(axis=0), ranked, strict=True):
        lack = f"{contender.label} is undefined for {undefined} of {plural(len(missing), 'output')}"
        if undefined == len(missing):
            yield f"{lack}."
        elif not is_ranked:
            yield f"{lack}, too many to rank it with the others. Name it alone in -m."
        elif undefined:
            yield f"{lack}. All metrics are measured on the {shared.sum()} that they share."


def _tie_notices(judged: Judged, standings: Sequence[Standing]) -> Iterator[str]:
    for contender, figures, _, _, indifferent in standings:
        if figures and indifferent > judged.deciding * _MUCH:
            yield (
                f"{contender.label} ties all the outputs in {indifferent} of {judged.deciding} segments. "
                "Its segment tau leaves those out, and its WMT tau does not."
            )


def _sign_notices(standings: Sequence[Standing], ranked_by: Measure) -> Iterator[str]:
    intervals = {s.contender: f.interval for s in standings if (f := s.figures.get(ranked_by)) and f.interval}
    contrary = [contender for contender, interval in intervals.items() if interval[1] < 0]
    if contrary and len(contrary) > len(intervals) / 2:
        yield "The metrics run against the judges. If a lower human score is better, add --lower-is-better."
    else:
        for column in (contender.name for contender in contrary if contender.signature is None):
            yield f"{column} runs against the judges. If lower is better there, add --lower-column {column}."
