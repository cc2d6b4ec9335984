"""How often each check fires on a system and on its baseline."""

from collections import defaultdict
from collections.abc import Sequence

from hypref.text.excerpts import plural
from hypref_server.comparison.model import Cause, CauseGroup, Steps, in_batches
from hypref_server.engine.evaluation import Evaluation
from hypref_server.findings.checks import TITLES
from hypref_server.findings.model import Finding

_STEP_LINES = 3000


def segment_findings(evaluation: Evaluation) -> list[tuple[Finding, ...]]:
    """For each segment, its own findings and those about the file that stand on it."""
    findings = list(map(evaluation.findings, range(evaluation.matching.count)))
    for index, finding in evaluation.file_findings(drafting=False):
        if index is not None and index < len(findings):
            findings[index] += (finding,)
    return findings


def is_notable(finding: Finding) -> bool:
    """Nearly every line has the hint that states its scores."""
    return finding.code != "score" or finding.severity != "hint"


def finding_causes(
    baseline: Sequence[Sequence[Finding]], system: Sequence[Sequence[Finding]], partners: Sequence[int | None]
) -> Steps[CauseGroup]:
    """`partners` has, for each segment of the system, the baseline's."""
    before, now = (yield from _segments_by_code(baseline)), (yield from _segments_by_code(system))
    causes = []
    for code in sorted(before.keys() | now.keys()):
        shared = set(before[code])
        segments = sorted(now[code], key=lambda segment: partners[segment] in shared)  # the new ones first
        summary = f"{plural(len(segments), 'line')}, baseline {len(shared)}"
        causes.append(Cause(TITLES.get(code, code), summary, len(shared), len(segments), segments))
        yield
    causes.sort(key=lambda cause: -abs((cause.system or 0) - (cause.baseline or 0)))
    return CauseGroup("findings", "Findings", causes)


def _segments_by_code(findings: Sequence[Sequence[Finding]]) -> Steps[defaultdict[str, list[int]]]:
    segments = defaultdict(list)
    for batch in in_batches(range(len(findings)), _STEP_LINES):
        for segment in batch:
            for code in {finding.code for finding in findings[segment] if is_notable(finding)}:
                segments[code].append(segment)
        yield
    return segments
