"""A transcript's errors by speaker."""

from collections import defaultdict
from collections.abc import Sequence

from hypref.text.excerpts import plural
from hypref_server.analysis.comparison.cause import Cause, CauseGroup, PairedLine
from hypref_server.steps import Steps, in_batches

_STEP_LINES = 3000


def by_speaker(lines: Sequence[PairedLine], speakers: Sequence[str | None]) -> Steps[CauseGroup]:
    """`speakers` goes by the system's segments. Those with whom it differs most come first."""
    spoken: dict[str, list[PairedLine]] = defaultdict(list)
    for batch in in_batches(lines, _STEP_LINES):
        for line in batch:
            if speaker := speakers[line.segment]:
                spoken[speaker].append(line)
        yield
    causes = []
    for speaker, own in sorted(
        spoken.items(), key=lambda item: (-abs(sum(line.loss for line in item[1])), item[0])
    ):
        before, now = (
            sum(row.edits for row in rows) / max(1, sum(row.words for row in rows))
            for rows in ([line.baseline for line in own], [line.system for line in own])
        )
        sign = 1 if now >= before else -1
        telling = sorted((line for line in own if line.loss * sign > 0), key=lambda line: -line.loss * sign)
        summary = f"WER {now:.1%}, baseline {before:.1%}, in {plural(len(own), 'segment')}"
        causes.append(Cause(speaker, summary, before, now, [line.segment for line in telling]))
        yield
    return CauseGroup("speakers", "Errors by speaker", causes)
