"""Why a system scores otherwise than its baseline, with the lines that show it."""

from collections.abc import Sequence

from hypref.text.scripts import SAMPLE_SEGMENTS
from hypref_server.analysis.comparison.cause import Cause, CauseGroup, PairedLine
from hypref_server.analysis.comparison.finding_causes import Checked, finding_causes, segment_findings
from hypref_server.analysis.comparison.line_causes import Scored, by_length, overall
from hypref_server.analysis.comparison.speaker_causes import by_speaker
from hypref_server.analysis.comparison.word_causes import word_causes
from hypref_server.analysis.comparison.words import WordCutter
from hypref_server.engine.baseline import baseline_index
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Row
from hypref_server.steps import Steps, in_batches

__all__ = ["Cause", "CauseGroup", "gather_causes"]

_STEP_LINES = 3000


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
    for batch in in_batches(range(len(partners)), _STEP_LINES):
        for segment in batch:
            partner, row = partners[segment], system[segment]
            if row and partner is not None and (earlier := baseline[partner]):
                lines.append(PairedLine(segment, earlier, row))
        yield
    return lines
