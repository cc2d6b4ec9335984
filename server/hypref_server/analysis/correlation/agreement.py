"""The metrics' agreement with a file's judgements, and what a user must know to read it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hypref.significance.agreement import (
    FEWEST_SYSTEMS,
    Agreement,
    Comparisons,
    MetricScores,
    Standing,
    TooManyPairsError,
    rank_metrics,
)
from hypref.significance.bootstrap import Resampling
from hypref.text.excerpts import plural
from hypref_server.analysis.correlation.judgements import Judgements, folded
from hypref_server.errors import InputError
from hypref_server.formats.key_names import listed

_ENOUGH_SYSTEMS = 6
_MUCH = 0.1  # of the data


def measure_agreement(
    judgements: Judgements, scores: Sequence[MetricScores], resampling: Resampling
) -> Agreement:
    """The metrics ranked by their agreement, with all the notices on the judgements, scores and result."""
    ratings = judgements.ratings()
    try:
        agreement = rank_metrics(ratings, scores, resampling)
    except TooManyPairsError as error:
        raise InputError(f"{error} Are their ids right?") from error
    asked = [contender for each in scores for contender in each.contenders]
    as_asked = sorted(agreement.standings, key=lambda standing: asked.index(standing.contender))
    notices = [
        *judgements.notices,
        *(notice for each in scores for notice in each.notices),
        *_data_notices(agreement.compared),
        *_gap_notices(as_asked, len(ratings.systems), len(agreement.compared.human)),
        *_tie_notices(agreement),
        *_sign_notices(agreement),
    ]
    return replace(agreement, notices=list(dict.fromkeys(notices)))


def _data_notices(compared: Comparisons) -> Iterator[str]:
    systems = len(compared.names)
    if not compared.from_rankings and np.ptp(compared.human) == 0:
        yield "All the judged outputs have the same score, so there is nothing to agree with."
    elif not compared.untied_segments:
        yield "No segment has outputs that the judges tell apart, so the taus within segments are undefined."
    spellings = defaultdict(list)
    for name in compared.names:
        spellings[folded(name)].append(name)
    yield from (f"{listed(own)} count as different systems." for own in spellings.values() if len(own) > 1)
    if not all(compared.names):
        yield "Not all the outputs name their system, so the system-level Pearson is undefined."
    elif not compared.has_systems:
        yield f"The system-level Pearson needs {FEWEST_SYSTEMS} systems, and is undefined for {systems}."
    elif systems < _ENOUGH_SYSTEMS:
        yield f"The system-level Pearson rests on only {systems} systems; its interval ignores that."
    if compared.has_systems and len(compared.segments) < (1 - _MUCH) * systems * compared.segment_count:
        yield "The systems were judged on different segments, and each one's corpus score is of its own."


def _gap_notices(standings: Sequence[Standing], outputs: int, shared: int) -> Iterator[str]:
    for each in standings:
        lack = f"{each.contender.label} is undefined for {each.undefined} of {plural(outputs, 'output')}"
        if each.undefined == outputs:
            yield f"{lack}."
        elif not each.is_ranked:
            yield f"{lack}, too many to rank it with the others. Name it alone in -m."
        elif each.undefined:
            yield f"{lack}. All metrics are measured on the {shared} that they share."


def _tie_notices(agreement: Agreement) -> Iterator[str]:
    untied = agreement.compared.untied_segments
    for each in agreement.standings:
        if each.figures and each.tied_segments > untied * _MUCH:
            yield (
                f"{each.contender.label} ties all the outputs in {each.tied_segments} of {untied} segments. "
                "Its segment tau leaves those out, and its WMT tau does not."
            )


def _sign_notices(agreement: Agreement) -> Iterator[str]:
    figures = {each.contender: each.figures.get(agreement.ranked_by) for each in agreement.standings}
    intervals = {contender: own.interval for contender, own in figures.items() if own and own.interval}
    contrary = [contender for contender, interval in intervals.items() if interval[1] < 0]
    if contrary and len(contrary) > len(intervals) / 2:
        yield "The metrics run against the judges. If a lower human score is better, add --lower-is-better."
    else:
        for column in (contender.name for contender in contrary if contender.signature is None):
            yield f"{column} runs against the judges. If lower is better there, add --lower-column {column}."
