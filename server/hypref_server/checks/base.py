"""Findings, and the scored and tokenised segment that a segment check is given."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from hypref.metrics import AnyMetric
from hypref.metrics.base import Score
from hypref.scorer import Scorer
from hypref.segment import Segment
from hypref.text.rules import TokenRules
from hypref_server.checks.file_check import RankingCheck
from hypref_server.checks.reading.text import TokenizedText, cached_property
from hypref_server.files.document import Place
from hypref_server.formats.facts import NO_FACTS, SegmentFacts
from hypref_server.project.settings.schema import CheckSettings

if TYPE_CHECKING:
    from hypref_server.checks.error_spans.candidates import Candidates

Severity = Literal["error", "warning", "information", "hint"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "information", "hint")  # the worst first

# The `score` hint, which nearly every line has, gets its figures in place of this only where it is shown.
UNWORDED = "Differs from the reference."

FindingKey = tuple[str, str]  # what a dismissal remembers

_MESSAGE_KEY = re.compile(
    r"[a-z][a-zA-Z0-9-]*(?:[._]+[a-zA-Z0-9-]+)+|(?=[\da-f]{7})(?=.*\d)(?=.*[a-f])[\da-f]+"
    r"|[Tt]ranslator[ -]credits|Your (?:names|emails)"  # by custom, translators put in their own
)


def is_message_key(source: str) -> bool:
    """Whether a source is a key such as `login.button_label` or a hash, which is not translated."""
    return _MESSAGE_KEY.fullmatch(source.strip()) is not None


def summary_of(metrics: Sequence[AnyMetric], scores: Iterable[Score]) -> str:
    """A line's scores by these metrics, with the figures that they rest on."""
    return " · ".join([metric.wording.summary(score) for metric, score in zip(metrics, scores, strict=True)])


def is_final(facts: SegmentFacts) -> bool:
    """Whether a segment is locked or signed off, and so is left alone."""
    return facts.state in ("locked", "signed-off")


class Related(NamedTuple):
    """A stretch of one reference: in the segment's partner there, unless `segment` names another."""

    reference: int
    start: int
    end: int
    message: str
    segment: int | None = None


class Correction(NamedTuple):
    """The one right answer to a finding: `text` in place of a stretch of its segment."""

    title: str
    start: int
    end: int
    text: str


class Finding(NamedTuple):
    """What a check has found, at offsets in a segment's text. It does not know where its segment is."""

    code: str
    severity: Severity
    message: str
    start: int = 0
    end: int = 0
    related: Related | None = None
    # Above 0 for a finding that is rationed: in a long file only those of the highest rank are reported.
    rank: int = 0
    # What tells it from other findings of its code on its segment, and outlasts edits elsewhere in the text.
    subject: str = ""
    span: tuple[Place, Place] | None = None  # for one about the file that stands outside any segment's text
    confidence: float | None = None
    correction: Correction | None = None
    category: str = ""  # as an annotation, where that is not its code's

    @property
    def key(self) -> FindingKey:
        return self.code, self.subject


# A finding and the hypothesis segment that it stands on; None for the file as a whole.
FileFinding = tuple[int | None, Finding]


@dataclass(frozen=True)
class Context:
    """What a check may know besides its segment. It is the same for the whole pair, and must pickle."""

    scorer: Scorer
    settings: CheckSettings
    reference_labels: Sequence[str]
    file_checks: Collection[str] = ()  # the codes of those that apply
    ranking_checks: Mapping[str, RankingCheck] = field(default_factory=dict)  # by code

    @cached_property
    def word_rules(self) -> TokenRules:
        """The pair's normalisers, and words between spaces."""
        return replace(self.scorer.setup.rules, tokenize="none")

    @cached_property
    def wer_compares_words(self) -> bool:
        """Whether WER is among the scores, and has no errors where `word_rules` give a reference's words."""
        wer = self.scorer.wer if "wer" in self.scorer.metrics else None
        return wer is not None and wer.rules == self.word_rules and not wer.weights


class Partner(TokenizedText):
    """A text that the hypothesis is checked against: a reference or the source."""

    def __init__(self, text: str, name: str, reference: int | None, facts: SegmentFacts = NO_FACTS) -> None:
        super().__init__(text, facts)
        self.name = name  # as it stands within a sentence
        self.reference = reference  # None for the source

    def related(self, start: int, end: int, message: str) -> Related | None:
        return None if self.reference is None else Related(self.reference, start, end, message)


# From key to key a segment's partners stay the same, and so does all that has been read of them.
_partner = lru_cache(maxsize=8)(Partner)


class ScoredSegment:
    """A segment with its scores. All checks share its tokenised texts, which do no work until asked."""

    def __init__(
        self,
        segment: Segment,
        scores: Mapping[str, Score],
        context: Context,
        source: str | None,
        facts: SegmentFacts = NO_FACTS,
    ) -> None:
        self.segment, self.scores, self.context = segment, scores, context
        self.source_text, self.facts = source or "", facts
        self.candidates: Candidates | None = None  # which a check may leave for its `RankingCheck`

    @cached_property
    def hypothesis(self) -> TokenizedText:
        return TokenizedText(self.segment.hypothesis, self.facts)

    @cached_property
    def references(self) -> list[Partner]:
        """The references that are not blank."""
        labels = self.context.reference_labels
        return [
            _partner(text, "the reference" if len(labels) == 1 else labels[index], index, self.facts)
            for index, text in enumerate(self.segment.references)
            if text.strip()
        ]

    @cached_property
    def source_or_key(self) -> Partner | None:
        return (
            _partner(self.source_text, "the source", None, self.facts) if self.source_text.strip() else None
        )

    @cached_property
    def source(self) -> Partner | None:
        """The source, unless it is blank or only a message's key."""
        written = self.source_text.strip()
        is_key = is_message_key(written) and written != self.segment.hypothesis.strip()
        return None if is_key else self.source_or_key

    @cached_property
    def partners(self) -> list[Partner]:
        return [self.source, *self.references] if self.source else self.references

    @property
    def not_in_partners(self) -> str:
        """The words that follow "is" in a message about something that no partner has."""
        theirs = "the reference" if len(self.references) == 1 else "the references"
        if self.source and self.references:
            return f"in neither the source nor {theirs}"
        return f"not in {theirs if self.references else 'the source'}"


Check = Callable[[ScoredSegment], Iterable[Finding]]


def against_source(compare: Callable[[TokenizedText, TokenizedText], Iterable[Finding]]) -> Check:
    """A check that compares a translation with its source, neither blank. A reference can excuse it."""

    def check(scored: ScoredSegment) -> Iterable[Finding]:
        if not scored.source_or_key or not scored.segment.hypothesis.strip():
            return ()
        found = list(compare(scored.hypothesis, scored.source_or_key))
        if not found or not scored.source:
            return ()
        if not scored.references:
            return found
        if not (found := [each for each in found if each.severity != "hint"]):
            return ()
        excused = {each.key for reference in scored.references for each in compare(reference, scored.source)}
        kept = (each for each in found if each.key not in excused)
        # Beside a reference the scores count such slips already, and a system may make one on every line.
        return [each._replace(severity=SEVERITIES[SEVERITIES.index(each.severity) + 1]) for each in kept]

    return check
