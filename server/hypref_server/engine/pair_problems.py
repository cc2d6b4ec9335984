"""What is wrong with a pair as a whole, gathered as findings and as notices."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from hypref_server.checks.base import FileFinding
from hypref_server.checks.registry import as_configured
from hypref_server.engine.file_findings import (
    IdProblem,
    id_findings,
    id_problems,
    id_summary,
    left_out_notices,
    line_count_finding,
    missing_id_advice,
    parse_error_findings,
    reading_notices,
    recording_notices,
    source_finding,
    unknown_recordings,
)
from hypref_server.engine.joins.by_locale_key import key_findings
from hypref_server.engine.matching import Matching
from hypref_server.engine.segment_findings import SegmentFindings
from hypref_server.engine.sides import Sides
from hypref_server.project.settings.schema import CheckSettings, Settings


@dataclass
class PairProblems:
    """Asks `file_findings` about the pair as it is now, and leaves out what is dismissed or turned off."""

    sides: Sides
    matching: Matching
    settings: Settings
    checks: CheckSettings
    segment_findings: SegmentFindings
    doubts: dict[str, Sequence[FileFinding]] = field(default_factory=dict)  # file checks' latest, by code

    @property
    def casts_doubt(self) -> bool:
        return any(self._undismissed(self._doubts()))

    def pairing_problem(self) -> str | None:
        """Why the corpus scores cannot be trusted, if they cannot."""
        line_count = line_count_finding(self.sides, self.matching, drafting=False)
        found = (
            *parse_error_findings(self.sides),
            line_count,
            *unknown_recordings(self.sides, self.settings, 3),
        )
        problems = [finding.message for _, finding in filter(None, found)]
        of_ids = [problem for problem in self._id_problems() if problem.weight == "broken"]
        problems += map(id_summary, of_ids)
        if of_ids and all(problem.code == "missing-id" for problem in of_ids):
            problems.append(missing_id_advice(self.sides, self.matching))
        return " ".join(problems) or None

    def notices(self) -> list[str | None]:
        doubts = source_finding(self.sides, self.matching), *self._doubts()
        return [
            self.pairing_problem(),
            *(id_summary(problem) for problem in self._id_problems() if problem.weight != "broken"),
            *(finding.message for _, finding in self._undismissed(doubts)),
            *left_out_notices(self.sides, self.matching),
            *reading_notices(self.sides),
            *recording_notices(self.sides, self.settings),
        ]

    def findings(self, drafting: bool, most_ids: int | None = None) -> Iterator[FileFinding]:
        yield from parse_error_findings(self.sides)
        yield from unknown_recordings(self.sides, self.settings, most_ids)
        line_count = line_count_finding(self.sides, self.matching, drafting)
        source = source_finding(self.sides, self.matching)
        yield from self._undismissed([line_count, source, *self._doubts()])
        for problem in self._id_problems():
            yield from id_findings(self.sides, problem, most_ids)
        if self.matching.locale_join:
            yield from key_findings(self.sides, self.matching.locale_join, drafting, most_ids)

    def _doubts(self) -> Iterator[FileFinding]:
        """The latest findings that cast doubt on the scores, kept within texts that may have changed."""
        texts = self.sides.hypothesis.segments.texts
        for found in self.doubts.values():
            for index, finding in found:
                length = 0 if index is None else len(texts[index])
                yield index, finding._replace(start=min(finding.start, length), end=min(finding.end, length))

    def _id_problems(self) -> list[IdProblem]:
        has_ids = self.matching.ids or self.matching.joins
        return id_problems(self.sides, self.matching, self.settings.missing_ids) if has_ids else []

    def _undismissed(self, found: Iterable[FileFinding | None]) -> Iterator[FileFinding]:
        for index, finding in filter(None, found):
            if index is None or finding.key not in self.segment_findings.dismissed.get(index, ()):
                yield from ((index, kept) for kept in as_configured([finding], self.checks))
