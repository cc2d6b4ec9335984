"""`likely-error`: the spans that a judge is most likely to mark.

A segment cannot know how many of its words the file's budget allows. So the segment check only leaves its
candidates and one blank finding, and the file check shows marks in place of that.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain

from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.coverage import source_links
from hypref_server.checks.error_spans.budget import MarkBudget
from hypref_server.checks.error_spans.candidates import Candidates
from hypref_server.checks.error_spans.features import shipped_model
from hypref_server.checks.error_spans.marks import marks_of
from hypref_server.checks.error_spans.ranking import candidates_of
from hypref_server.checks.error_spans.source_features import shipped_source_model
from hypref_server.checks.error_spans.vocabulary import Vocabulary, WordCounts
from hypref_server.checks.file_check import FileResult, PairTexts, RankingCheck
from hypref_server.checks.screening import only_if
from hypref_server.files.document import Splice
from hypref_server.project.settings.schema import CheckSettings
from hypref_server.steps import Steps

DEFAULT_SHARE = 0.02  # where there are peers
PROPOSAL = Finding("likely-error", "information", "", rank=1)


def marked_share(settings: CheckSettings, peers: int) -> float:
    """The share of a file's text that `likely-error` may mark: the user's, or else the default."""
    if settings.levels.get("likely-error") == "off":
        return 0.0
    return DEFAULT_SHARE * bool(peers) if settings.likely_share is None else settings.likely_share


@only_if(lambda context: "likely-error" in context.file_checks)
def check_likely_error(scored: ScoredSegment) -> Iterator[Finding]:
    whole = scored.context.ranking_checks.get("likely-error")
    if not isinstance(whole, LikelyErrors):
        return
    links = source_links(scored)
    evidence = shipped_source_model().evidence(scored.hypothesis, links) if links else None
    scored.candidates = candidates_of(scored.segment, whole.vocabulary, shipped_model(), evidence)
    if scored.candidates:
        yield PROPOSAL


class LikelyErrors(RankingCheck):
    """Keeps the references' vocabulary current, and shares out the marks among the segments."""

    def __init__(self, pair: PairTexts, settings: CheckSettings) -> None:
        self._budget = MarkBudget(len(pair.hypothesis.texts), marked_share(settings, len(pair.peers)))
        self._counts = WordCounts()
        self._recount(pair)
        self.vocabulary = self._counts.vocabulary()
        self._changes: Vocabulary | None = None  # that some segments' candidates may not know of

    @staticmethod
    def applies(pair: PairTexts, settings: CheckSettings) -> bool:
        return marked_share(settings, len(pair.peers)) > 0

    def update(self, pair: PairTexts, edited: Collection[int] | None) -> Steps[FileResult]:
        if self._recount(pair) and (now := self._counts.vocabulary()) != self.vocabulary:
            self._changes, self.vocabulary = (self._changes or Vocabulary()) | (self.vocabulary ^ now), now
        if self._changes is None:
            return FileResult()
        outdated = []
        for index, text in enumerate(pair.hypothesis.texts):
            if self._changes.bears_on(text):
                outdated.append(index)
            yield
        self._changes = None
        return FileResult(outdated=outdated)

    def record(
        self, index: int, text: str, findings: Sequence[Finding], candidates: Candidates | None
    ) -> None:
        is_proposed = any(each.code == PROPOSAL.code for each in findings)  # not if the segment is locked
        self._budget.put(index, len(text), candidates if is_proposed else None)

    def apply_edit(self, splice: Splice) -> None:
        self._budget.apply_edit(splice)

    def choose(self) -> Sequence[int]:
        return self._budget.balance()

    def chosen(self, index: int, text: str, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        for at, finding in enumerate(findings):
            if finding.code == PROPOSAL.code:
                count = self._budget.marked(index)
                marks = marks_of(finding, self._budget.candidates[index], text, count) if count else ()
                return *findings[:at], *marks, *findings[at + 1 :]
        return findings

    def _recount(self, pair: PairTexts) -> bool:
        return self._counts.recount(chain.from_iterable(each.texts for each in pair.references or pair.peers))
