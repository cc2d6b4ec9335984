"""Systems side by side: all that `compare` and `report` say about whole files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import starmap

from hypref.significance.bootstrap import Estimate, Outcome, Resampling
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
from hypref_server.analysis.groups import Selection, segment_keys, select_segments
from hypref_server.analysis.systems import borrowed_scores, comparison_notices, merged_notices, system_names
from hypref_server.engine.evaluation import Evaluation, baseline_index
from hypref_server.steps import Steps, finish


@dataclass(frozen=True)
class System:
    """One system's results against the baseline."""

    name: str
    evaluation: Evaluation
    estimates: Mapping[str, Estimate]
    causes: Sequence[CauseGroup]  # none for the baseline
    differing: int  # lines whose text is not the baseline's
    groups: Mapping[str, Mapping[str, Estimate]] = field(default_factory=dict)  # each one's estimates

    def outcome(self, metric: str) -> Outcome:
        return self.estimates[metric].outcome(self.evaluation.scorer.metrics[metric].higher_is_better)


def compare_systems(
    evaluations: Sequence[Evaluation],
    resampling: Resampling,
    selection: Selection | None = None,
    with_causes: bool = True,
) -> list[System]:
    """Compares settled evaluations that have the same references and metrics with the first, the baseline."""
    selection = selection or select_segments(evaluations)
    baseline, systems = evaluations[0], []
    tables = list(starmap(selection.table, enumerate(evaluations)))
    borrowed = borrowed_scores(evaluations, [baseline])
    whole, groups = selection.bootstraps(baseline.scorer, tables, resampling, borrowed)
    estimated, by_group = whole.against_first(), {name: each.against_first() for name, each in groups}
    before = _texts_by_row(baseline, selection.rows[0])
    for index, (name, evaluation) in enumerate(zip(system_names(evaluations), evaluations, strict=True)):
        now = _texts_by_row(evaluation, selection.rows[index])
        differing = sum(before.get(row, "") != now.get(row, "") for row in before.keys() | now.keys())
        causes = finish(gather_causes(baseline, evaluation)) if differing and with_causes else []
        own = {group: estimates[index] for group, estimates in by_group.items()}
        systems.append(System(name, evaluation, estimated[index], causes, differing, own))
    return systems


def _texts_by_row(evaluation: Evaluation, rows: Mapping[int, int]) -> dict[int, str]:
    texts = evaluation.sides.hypothesis.segments.texts
    return {row: texts[index] for index, row in rows.items()}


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
    if _has_own_references(baseline, system):
        before, now = segment_keys([baseline, system])
        partners = {key: index for index, key in before.items()}
        return [partners.get(now.get(index)) for index in range(count)]
    if count == baseline.matching.count and all(map(_goes_line_by_line, (baseline, system))):
        return range(count)
    return [baseline_index(system, baseline, index) for index in range(count)]


def _has_own_references(baseline: Evaluation, system: Evaluation) -> bool:
    """Whether the two are systems of one file, which repeats the references for each."""
    return baseline.sides.hypothesis.path == system.sides.hypothesis.path and system.sides.system is not None


def _goes_line_by_line(evaluation: Evaluation) -> bool:
    gap = evaluation.matching.gaps.get(evaluation.sides.primary_side)
    return gap is not None and not gap.surplus


def gather_notices(systems: Sequence[System], more: Sequence[Sequence[str]]) -> list[str]:
    """The systems' notices and `more` of each, said once, with the system's name unless they hold for all."""
    own = [[*system.evaluation.notices(), *further] for system, further in zip(systems, more, strict=True)]
    notices = merged_notices([system.name for system in systems], own)
    evaluations = [system.evaluation for system in systems]
    return list(dict.fromkeys([*notices, *comparison_notices(evaluations), *_partly_compared(systems)]))


def _partly_compared(systems: Sequence[System]) -> Iterator[str]:
    baseline = systems[0].evaluation
    for system in systems[1:]:
        for name, metric in baseline.scorer.metrics.items():
            found, count = system.estimates[name], baseline.matching.count - len(baseline.matching.left_out)
            if metric.may_lack_lines and 0 < found.segments < count:
                yield (
                    f"{system.name} is compared by {metric.label} on the {found.segments} of {count} "
                    "segments that both have a score for, where the baseline has "
                    f"{metric.wording.write_figure(found.baseline_score)}."
                )
