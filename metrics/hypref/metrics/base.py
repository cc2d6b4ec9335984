"""What a metric provides. Everything that shows scores works from this alone."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from hypref.batch import Batch
from hypref.inference.queries import Query
from hypref.metrics.wording import signed_change as signed_change
from hypref.segment import Segment
from hypref.text.rules import TokenRules
from hypref.text.tokenizers import parse_tokenize as parse_tokenize
from hypref.validation import Parser
from hypref.version import __version__

Statistics = NDArray[np.float64]  # one row for each segment; rows add up to the corpus


@dataclass(frozen=True, slots=True)
class Score:
    """`score` is None where it is undefined. `signature` names every choice that changes the number."""

    score: float | None
    signature: str


@dataclass(frozen=True)
class Setup:
    """The choices made for a pair as a whole."""

    rules: TokenRules
    unspaced: bool  # the script has no spaces between words
    references: str  # how many each segment has: a number, or "var"
    alternatives: bool = False  # `{ a / b }` in references is resolved before scoring
    peers: int = 0  # how many other systems there are
    language: str = ""  # from `guess_language`, if a metric `needs_language`
    turkish_case: bool = False  # likewise, from `has_turkish_case`
    decimal_comma: bool = False  # and from `has_decimal_comma`
    mixed_words: bool = False  # WER counts `mixed` tokens: the script calls for it, and no tokeniser is set

    def rules_for(self, tokenize: str) -> TokenRules:
        return self.rules if tokenize == "auto" else replace(self.rules, tokenize=tokenize)

    def words_for(self, tokenize: str | None) -> TokenRules:
        """For a metric whose own words end at white space, which a script without spaces does not allow."""
        return self.rules_for(tokenize or ("auto" if self.unspaced else "none"))


LineScore = TypeVar("LineScore", bound=Score)
CorpusScore = TypeVar("CorpusScore", bound=Score)
Detail = TypeVar("Detail")


class Metric(ABC, Generic[LineScore, CorpusScore, Detail]):
    """A subclass is built from a `Setup` and, as keyword arguments, its parsed `options`."""

    name: ClassVar[str]
    label: ClassVar[str]
    options: ClassVar[Mapping[str, Parser[Any]]]
    higher_is_better: ClassVar[bool] = True
    # A metric that says nearly the same; where both are on, one-line displays show only that one.
    variant_of: ClassVar[str | None] = None
    # Whether a segment's statistics depend on the references of all the others, as with CIDEr.
    needs_corpus: bool = False
    needs_reference: ClassVar[bool] = True
    needs_language: ClassVar[bool] = False
    # Whether one system can lack a score for a line that another has one for.
    may_lack_lines: ClassVar[bool] = False
    reads_peers: ClassVar[bool] = False
    judges_order: ClassVar[bool] = False
    # A metric whose options are its own defaults too, so that those that they share are set once.
    shares_options_with: ClassVar[str | None] = None
    # The fields of its scores that a table has columns for.
    headline_fields: ClassVar[tuple[str, ...]] = ("score",)
    # How a corpus's `figure` is written: times `scale`, to `digits` places, then `unit`.
    scale: ClassVar[float] = 1
    digits: ClassVar[int] = 1
    unit: ClassVar[str] = ""

    rules: TokenRules
    width: int  # columns of statistics
    _suffix = ""  # see `token_suffix`
    _notices: Sequence[str] = ()

    @property
    def wording(self) -> Self:
        return self

    def corpus_entry(self, segment: Segment) -> Hashable:
        """For a metric that `needs_corpus`: the part of a segment that the other scores depend on."""
        return segment.references

    def update_corpus(self, entry: Any, sign: int) -> None:
        """Counts one segment's `corpus_entry` into the corpus (`sign` 1) or out of it (-1)."""

    def queries(self, segment: Segment) -> Sequence[Query]:
        """What models must answer for this segment. They follow from its texts, not from other answers."""
        return ()

    def attachments(self) -> Mapping[str, object]:
        """Further texts that it needs for each segment, by their key in `Segment.attached`.

        A value is that of the option: a path in settings, a list with a text for each segment in Python.
        """
        return {}

    @abstractmethod
    def statistics(self, segments: Sequence[Segment]) -> Statistics: ...

    def batch_statistics(self, batch: Batch) -> Statistics:
        """The same rows, from a kernel that pays on hundreds of segments. All their references count."""
        return self.statistics(batch.segments)

    @abstractmethod
    def corpus_score(self, totals: Sequence[float]) -> CorpusScore: ...

    @abstractmethod
    def line_score(self, statistics: Sequence[float], segment: Segment) -> LineScore: ...

    def score_segment(self, segment: Segment) -> LineScore:
        """One segment's score, for a caller that does not keep its statistics."""
        return self.line_score(self.statistics([segment])[0].tolist(), segment)

    @abstractmethod
    def explain(self, segment: Segment) -> Detail: ...

    @abstractmethod
    def brief(self, score: LineScore) -> str:
        """The label and the figure: `BLEU 41.1`."""

    def basis(self, score: LineScore) -> str:
        """What to add to `brief`, wherever there is room, if the figure alone can mislead."""
        return ""

    def summary(self, score: LineScore) -> str:
        """`brief` with the few figures that it rests on."""
        return self.brief(score) + self.basis(score)

    @abstractmethod
    def describe(self, score: LineScore, detail: Detail) -> str:
        """One line on how the score comes about."""

    @abstractmethod
    def describe_word(self, detail: Detail, offset: int) -> str | None:
        """What the word at this offset of the hypothesis does to the score."""

    @abstractmethod
    def corpus_brief(self, score: CorpusScore) -> str: ...

    @abstractmethod
    def corpus_describe(self, score: CorpusScore) -> str: ...

    def figure(self, score: LineScore | CorpusScore) -> float | None:
        """The number that systems and lines are ranked and compared by."""
        return score.score

    def is_meaningful(self, score: LineScore) -> bool:
        """Whether a line's score says anything about it, so that it may be held against a threshold."""
        return score.score is not None

    def length_penalty(self, score: CorpusScore) -> float | None:
        """The factor by which being short has lowered a corpus's score, if the metric has such a one."""
        return None

    def comparison_notices(self, scores: Sequence[CorpusScore]) -> list[str]:
        """Warnings about comparing several systems by these scores, one of each."""
        return []

    @property
    def figure_label(self) -> str:
        return self.label + self._suffix

    def write_figure(self, figure: float | None) -> str:
        return "–" if figure is None else f"{figure * self.scale:.{self.digits}f}{self.unit}"

    def corpus_change(self, before: CorpusScore, now: CorpusScore) -> str:
        """The signed difference on the scale of `corpus_brief`; empty if too small to show."""
        # With more digits where needed: one word moves a large corpus very little.
        digits = range(self.digits, self.digits + 4)
        return signed_change(self.figure(before), self.figure(now), self.scale, digits)

    def line_change(self, before: LineScore, now: LineScore) -> str:
        """The signed difference on the scale of `brief`; empty if too small to show."""
        return signed_change(before.score, now.score, self.scale, [self.digits])

    def notices(self) -> list[str]:
        return list(self._notices)

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        """Those that depend on what the corpus holds."""
        return []

    def _sign(self, setup: Setup, rules: TokenRules, *choices: str) -> str:
        parts = [self.name, f"nrefs:{setup.references}", rules.signature, *choices]
        if setup.alternatives:
            parts.append("alt:sclite")
        return "|".join([*parts, f"hypref:{__version__}"])


def token_suffix(tokenize: str) -> str:
    """What follows the figure of a metric that counts other tokens than its own words."""
    return "" if tokenize == "none" else f" ({tokenize})"


def token_notices(label: str, setup: Setup, asked: str | None, used: str) -> list[str]:
    if asked or used == "none" or not (setup.unspaced or used == "mixed"):
        return []
    return [f"{label} counts {used} tokens, since this script has no spaces between words."]
