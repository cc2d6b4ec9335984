"""The findings of a whole file, by kind."""

from collections.abc import Sequence
from functools import partial

from hypref_server.checks.base import SEVERITIES, FileFinding
from hypref_server.checks.registry import TITLES
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.survey import Survey
from hypref_server.views.report import finding_places
from hypref_server.views.review_tree.rows import Listing, TreeRow, listing


def finding_rows(evaluation: Evaluation, survey: Survey, path: Sequence[str], limit: int) -> Listing:
    def kind_row(code: str) -> TreeRow:
        count, severity = len(survey.findings[code]), SEVERITIES[_worst(survey, code)]
        return TreeRow(code, TITLES.get(code, code), f"{count:,}", severity, f"Code: {code}", "collapsed")

    kinds = sorted(survey.findings, key=lambda code: (_worst(survey, code), code))
    if not path:
        return listing(kinds, kind_row, limit)
    return listing(
        survey.findings[path[0]] if path[0] in kinds else (), partial(finding_row, evaluation), limit
    )


def finding_row(evaluation: Evaluation, found: FileFinding) -> TreeRow:
    index, finding = found
    span = finding_places(evaluation.sides.hypothesis.segments, index, finding)
    key = f"{index} {finding.start} {finding.subject} {finding.message}"
    return TreeRow(key, f"{span[0].line + 1}", finding.message, tooltip=finding.message, span=span)


def _worst(survey: Survey, code: str) -> int:
    return min(map(SEVERITIES.index, {finding.severity for _, finding in survey.findings[code]}))
