"""How often each check fires on a system and on its baseline."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from hypref.text.excerpts import plural
from hypref_server.analysis.comparison.cause import Cause, CauseGroup, largest_first
from hypref_server.checks.base import Finding
from hypref_server.checks.registry import TITLES
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Row
from hypref_server.steps import Steps, in_batches

_STEP_LINES = 2000


class Checked(NamedTuple):
    """One of the two systems, as it was when the comparison began. Both lists go by segment."""

    rows: Sequence[Row | None]
    findings: Sequence[Sequence[Finding]]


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


def finding_causes(baseline: Checked, system: Checked, partners: Sequence[int | None]) -> Steps[CauseGroup]:
    """`partners` has, for each segment of the system, the baseline's."""
    before, capped_before = yield from _segments_by_code(baseline)
    now, capped_now = yield from _segments_by_code(system)
    causes = []
    for code in sorted(before.keys() | now.keys()):
        shared = set(before[code])
        segments = sorted(now[code], key=lambda segment: partners[segment] in shared)  # the new ones first
        # Two systems that both reach the cap would seem to be tied.
        caveat = " (not all are listed)" if code in capped_before | capped_now else ""
        summary = f"{plural(len(segments), 'line')}, baseline {len(shared)}{caveat}"
        causes.append(Cause(TITLES.get(code, code), summary, len(shared), len(segments), segments))
        yield
    return CauseGroup("findings", "Findings", largest_first(causes))


def _segments_by_code(checked: Checked) -> Steps[tuple[defaultdict[str, list[int]], set[str]]]:
    """Also returns the rationed codes of which some findings are left out."""
    segments, capped = defaultdict(list), set[str]()
    for batch in in_batches(range(len(checked.findings)), _STEP_LINES):
        for segment in batch:
            row, listed = checked.rows[segment], checked.findings[segment]
            for code in {finding.code for finding in listed if is_notable(finding)}:
                segments[code].append(segment)
            if row and listed is not row.findings:
                capped.update(
                    finding.code for finding in row.findings if finding.rank and finding not in listed
                )
        yield
    return segments, capped
