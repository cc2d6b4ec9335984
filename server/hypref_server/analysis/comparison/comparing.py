"""Systems side by side: all that `compare` and `report` say about whole files."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from hypref.metrics.base import Statistics
from hypref.significance.bootstrap import ENOUGH_SEGMENTS, Estimate, Resampling, paired_bootstrap
from hypref.text.excerpts import in_words, plural
from hypref.text.words import SAMPLE_SEGMENTS
from hypref_server.analysis.comparison.causes import (
    STEP_LINES,
    CauseGroup,
    Checked,
    PairedLine,
    Scored,
    by_length,
    by_speaker,
    finding_causes,
    overall,
    segment_findings,
)
from hypref_server.analysis.comparison.word_causes import word_causes
from hypref_server.analysis.comparison.words import WordCutter
from hypref_server.engine.attaching import borrows_scores
from hypref_server.engine.evaluation import Evaluation, baseline_index, reference_order
from hypref_server.engine.rows import Row
from hypref_server.steps import Steps, finish, in_batches

SIGNIFICANCE = 0.05
_NO_DIFFERENCE = "is not significantly different from the baseline"

Outcome = Literal["better", "worse", "not significant", "too few lines", "the same", "undefined"]


@dataclass(frozen=True)
class System:
    name: str
    evaluation: Evaluation
    estimates: Mapping[str, Estimate]
    causes: Sequence[CauseGroup]  # none for the baseline
    differing: int  # lines whose text is not the baseline's

    def outcome(self, metric: str) -> Outcome:
        found = self.estimates[metric]
        if found.delta is None:
            return "undefined"
        if not found.delta:
            return "the same"
        if found.p_value is None:
            return "too few lines"
        if found.p_value >= SIGNIFICANCE:
            return "not significant"
        higher_is_better = self.evaluation.scorer.metrics[metric].higher_is_better
        return "better" if (found.delta > 0) == higher_is_better else "worse"

    @property
    def verdict(self) -> str:
        """What follows the system's name in a sentence on how it fares against the baseline."""
        labels = defaultdict(list)
        for name, metric in self.evaluation.scorer.metrics.items():
            labels[self.outcome(name)].append(metric.label)
        clear = [f"{way} by {in_words(labels[way])}" for way in ("better", "worse") if labels[way]]
        unclear, untested = labels["not significant"] + labels["the same"], labels["too few lines"]
        if not clear and not self.differing:
            return "has the same text as the baseline."
        if not clear and self.differing < ENOUGH_SEGMENTS:
            return f"differs from the baseline in {plural(self.differing, 'line')}, too few to test."
        if not clear and not unclear:
            cause = "too few lines are scored differently" if untested else "no metric has a score for both"
            return f"cannot be compared: {cause}."
        parts = [f"is significantly {', but '.join(clear)}" if clear else _NO_DIFFERENCE]
        parts += [f"by {in_words(unclear)} the difference is not significant"] if clear and unclear else []
        parts += [f"by {in_words(untested)} too few lines differ to test"] if untested else []
        return "; ".join(parts).removesuffix(".") + "."


def compare_systems(evaluations: Sequence[Evaluation], resampling: Resampling) -> list[System]:
    """For settled evaluations with the same references and metrics. The first is the baseline."""
    baseline = evaluations[0]
    names = short_names([evaluation.sides.hypothesis.path for evaluation in evaluations])
    chosen = [evaluation.sides.system for evaluation in evaluations]
    if len(set(names)) < len(names) and all(chosen):  # several systems of one file
        names = list(map(str, chosen))
    systems = []
    for name, evaluation, estimates in zip(
        names, evaluations, _estimates(evaluations, resampling), strict=True
    ):
        before, now = _texts_by_reference(baseline), _texts_by_reference(evaluation)
        differing = sum(before.get(place, "") != now.get(place, "") for place in before.keys() | now.keys())
        causes = finish(gather_causes(baseline, evaluation)) if differing else []
        systems.append(System(name, evaluation, estimates, causes, differing))
    return systems


def _texts_by_reference(evaluation: Evaluation) -> dict[int, str]:
    texts = evaluation.sides.hypothesis.segments.texts
    return {place: texts[index] for index, place in reference_order(evaluation).items()}


def gather_notices(systems: Sequence[System], more: Sequence[Sequence[str]]) -> list[str]:
    """Each once, with the system's name unless it holds for all. `more` has further ones for each system."""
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


def short_names(paths: Sequence[Path]) -> list[str]:
    """As much of the end of each path as tells it from the others."""

    def short(path: Path) -> str:
        others = [other.parts for other in paths if other != path]
        depths = range(1, len(path.parts))
        depth = next((n for n in depths if all(o[-n:] != path.parts[-n:] for o in others)), len(path.parts))
        return Path(*path.parts[-depth:]).as_posix()

    return ["standard input" if path == Path("-") else short(path) for path in paths]


def gather_causes(baseline: Evaluation, system: Evaluation) -> Steps[list[CauseGroup]]:
    """Of two settled evaluations as they are at this call, whatever edits arrive between the steps.

    Groups without causes are left out.
    """
    partners = _partners(baseline, system)
    before, now = (Scored(side.scorer, side.corpus_scores()) for side in (baseline, system))
    earlier, own = (Checked(list(side.rows), segment_findings(side)) for side in (baseline, system))
    sample = system.sides.primary_side.segments.texts[:SAMPLE_SEGMENTS]

    segments, is_transcript = system.sides.hypothesis.segments, system.sides.profile == "transcript"
    speakers = list(map(segments.speaker, range(len(partners)))) if is_transcript else []

    def steps() -> Steps[list[CauseGroup]]:
        lines = yield from _pair(earlier.rows, own.rows, partners)
        groups = [(yield from finding_causes(earlier, own, partners))]
        if system.sides.references:  # which all the other causes are about
            groups.insert(0, (yield from overall(lines, before, now)))
            groups += [(yield from by_speaker(lines, speakers))] if speakers else []
            groups += yield from word_causes(lines, WordCutter(now.scorer.setup.rules, sample))
            groups.append((yield from by_length(lines, before, now)))
        return [group for group in groups if group.causes]

    return steps()


def _partners(baseline: Evaluation, system: Evaluation) -> Sequence[int | None]:
    count = system.matching.count
    if count == baseline.matching.count and all(map(_goes_line_by_line, (baseline, system))):
        return range(count)
    return [baseline_index(system, baseline, index) for index in range(count)]


def _goes_line_by_line(evaluation: Evaluation) -> bool:
    gap = evaluation.matching.gaps.get(evaluation.sides.primary_side)
    return gap is not None and not gap.surplus


def _pair(
    baseline: Sequence[Row | None], system: Sequence[Row | None], partners: Sequence[int | None]
) -> Steps[list[PairedLine]]:
    lines = []
    for batch in in_batches(range(len(partners)), STEP_LINES):
        for segment in batch:
            partner, row = partners[segment], system[segment]
            if row and partner is not None and (earlier := baseline[partner]):
                lines.append(PairedLine(segment, earlier, row))
        yield
    return lines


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
    return paired_bootstrap(baseline.scorer, tables, resampling, borrowed)


def _statistics(evaluation: Evaluation, order: Mapping[int, int], slots: Mapping[int, int]) -> Statistics:
    """In the order of the reference, so that a draw is the same segment in every system."""
    table = np.zeros((len(slots), evaluation.scorer.width))
    scored = {slots[place]: row for index, place in order.items() if (row := evaluation.rows[index])}
    table[list(scored)] = evaluation.maker.statistics(list(scored.values()))
    return table
