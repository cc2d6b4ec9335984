"""Systems side by side: all that `compare` and `report` say about whole files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hypref.metrics.base import Statistics
from hypref.significance.bootstrap import Bootstrap, Estimate, Outcome, Resampling
from hypref.text.words import SAMPLE_SEGMENTS
from hypref_server.analysis.comparison.causes import (
    CauseGroup,
    PairedLine,
    Snapshot,
    by_length,
    by_speaker,
    finding_causes,
    overall,
    segment_findings,
)
from hypref_server.analysis.comparison.word_causes import word_causes
from hypref_server.analysis.systems import system_names
from hypref_server.engine.attaching import borrows_scores
from hypref_server.engine.evaluation import Evaluation, baseline_index, reference_order
from hypref_server.steps import Steps, finish


@dataclass(frozen=True)
class System:
    """One system's results against the baseline."""

    name: str
    evaluation: Evaluation
    estimates: Mapping[str, Estimate]
    causes: Sequence[CauseGroup]  # none for the baseline
    differing: int  # lines whose text is not the baseline's

    def outcome(self, metric: str) -> Outcome:
        return self.estimates[metric].outcome(self.evaluation.scorer.metrics[metric].higher_is_better)


def compare_systems(evaluations: Sequence[Evaluation], resampling: Resampling) -> list[System]:
    """Compares settled evaluations that have the same references and metrics with the first, the baseline."""
    baseline, names, systems = evaluations[0], system_names(evaluations), []
    before = _texts_by_reference(baseline)
    estimated = _estimates(evaluations, resampling)
    for name, evaluation, estimates in zip(names, evaluations, estimated, strict=True):
        now = _texts_by_reference(evaluation)
        differing = sum(before.get(place, "") != now.get(place, "") for place in before.keys() | now.keys())
        causes = finish(gather_causes(baseline, evaluation)) if differing else []
        systems.append(System(name, evaluation, estimates, causes, differing))
    return systems


def _texts_by_reference(evaluation: Evaluation) -> dict[int, str]:
    texts = evaluation.sides.hypothesis.segments.texts
    return {place: texts[index] for index, place in reference_order(evaluation).items()}


def _estimates(evaluations: Sequence[Evaluation], resampling: Resampling) -> list[dict[str, Estimate]]:
    baseline = evaluations[0]
    # Counts differ only by blank lines at the end, which add nothing where a file lacks them.
    orders = list(map(reference_order, evaluations))
    slots = {place: slot for slot, place in enumerate(sorted(set().union(*(o.values() for o in orders))))}
    tables = [_statistics(each, order, slots) for each, order in zip(evaluations, orders, strict=True)]
    borrowed = {
        (system, name)
        for system, each in enumerate(evaluations)
        for name in baseline.scorer.metrics
        if borrows_scores(each.sides, baseline.sides, name)
    }
    return Bootstrap(baseline.scorer, tables, resampling, None, borrowed).against_first()


def _statistics(evaluation: Evaluation, order: Mapping[int, int], slots: Mapping[int, int]) -> Statistics:
    """A system's statistics in the order of the reference, so that a draw is the same segment in all."""
    table = np.zeros((len(slots), evaluation.scorer.width))
    scored = {slots[place]: row for index, place in order.items() if (row := evaluation.rows[index])}
    table[list(scored)] = evaluation.maker.statistics(list(scored.values()))
    return table


def gather_causes(baseline: Evaluation, system: Evaluation) -> Steps[list[CauseGroup]]:
    """Why a system differs from its baseline, both settled, as they are now, whatever edits follow."""
    partners = _partners(baseline, system)
    before, now = (
        Snapshot(each.scorer, each.corpus_scores(), list(each.rows), segment_findings(each))
        for each in (baseline, system)
    )
    sample = system.sides.primary_side.segments.texts[:SAMPLE_SEGMENTS]
    segments, is_transcript = system.sides.hypothesis.segments, system.sides.profile == "transcript"
    speakers = list(map(segments.speaker, range(len(partners)))) if is_transcript else []

    def steps() -> Steps[list[CauseGroup]]:
        lines = []
        for segment, partner in enumerate(partners):
            if (row := now.rows[segment]) and partner is not None and (earlier := before.rows[partner]):
                lines.append(PairedLine(segment, earlier, row))
            yield
        groups = [(yield from finding_causes(before, now, partners))]
        if system.sides.references:  # which all the other causes are about
            groups.insert(0, (yield from overall(lines, before, now)))
            groups += [(yield from by_speaker(lines, speakers))] if speakers else []
            groups += yield from word_causes(lines, now.scorer.setup.rules, sample)
            groups.append((yield from by_length(lines, before, now)))
        return [group for group in groups if group.causes]

    return steps()


def _partners(baseline: Evaluation, system: Evaluation) -> Sequence[int | None]:
    """For each segment of the system, the baseline's."""
    count = system.matching.count
    if count == baseline.matching.count and all(map(_goes_line_by_line, (baseline, system))):
        return range(count)
    return [baseline_index(system, baseline, index) for index in range(count)]


def _goes_line_by_line(evaluation: Evaluation) -> bool:
    gap = evaluation.matching.gaps.get(evaluation.sides.primary_side)
    return gap is not None and not gap.surplus


def gather_notices(systems: Sequence[System], more: Sequence[Sequence[str]]) -> list[str]:
    """The systems' notices and `more` of each, said once, with the system's name unless they hold for all."""
    own = [[*system.evaluation.notices(), *further] for system, further in zip(systems, more, strict=True)]
    notices = [
        notice if system.name in notice or all(notice in each for each in own) else f"{system.name}: {notice}"
        for system, listed in zip(systems, own, strict=True)
        for notice in listed
    ]
    evaluations = [system.evaluation for system in systems]
    return list(dict.fromkeys([*notices, *_incomparable(evaluations), *_partly_compared(systems)]))


def _partly_compared(systems: Sequence[System]) -> Iterator[str]:
    baseline = systems[0].evaluation
    for system in systems[1:]:
        for name, metric in baseline.scorer.metrics.items():
            found, count = system.estimates[name], baseline.matching.count
            if metric.may_lack_lines and 0 < found.segments < count:
                yield (
                    f"{system.name} is compared by {metric.label} on the {found.segments} of {count} "
                    "segments that both have a score for, where the baseline has "
                    f"{metric.wording.write_figure(found.baseline_score)}."
                )


def _incomparable(evaluations: Sequence[Evaluation]) -> Iterator[str]:
    first, *others = evaluations
    for attachment, side in first.sides.attachments.items():
        paths = [own.path for each in others if (own := each.sides.attachments.get(attachment))]
        if attachment.per_system and side.path in paths:
            yield (
                f"All systems get their {attachment.key} from {side.path.name}, which can be right for "
                "only one, so they are not compared by it. Put {file} or {stem} in its name."
            )
    for name, metric in first.scorer.metrics.items() if others else ():
        yield from metric.comparison_notices([each.corpus_scores()[name] for each in evaluations])
