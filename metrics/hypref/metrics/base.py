"""What a metric computes, and the traits that it declares. Its words are in `wording`."""

import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import repeat
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, Literal, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from hypref.inference.queries import Query
from hypref.metrics.wording import MeanWording, Wording
from hypref.segment import Batch, Segment
from hypref.text.rules import TokenRules
from hypref.text.tokenizers import parse_tokenize
from hypref.validation import Parser, options_of
from hypref.version import __version__

if TYPE_CHECKING:
    from hypref.text.word_rules import WordRules

Statistics = NDArray[np.float64]  # one row for each segment; rows add up to the corpus
Tokenize = Annotated[str | None, parse_tokenize]  # a metric's option


@dataclass(frozen=True, slots=True)
class Score:
    """A metric's result. `score` is None if undefined; `signature` names every choice that changes it."""

    score: float | None
    signature: str

    def __str__(self) -> str:
        """One line for a log: the label and the figure, what that rests on, and the signature."""
        parts = "" if self.score is None else self._parts()
        return f"{self._figure()}{f' ({parts})' if parts else ''} [{self.signature}]"

    def _figure(self) -> str:
        """The label and the figure, with one digit more than a table has, since training moves it little."""
        from hypref.metrics import METRICS

        name = self.signature.partition("|")[0]
        label, wording = (
            (METRICS[name].label, METRICS[name].wording_class) if name in METRICS else (name, Wording)
        )
        if self.score is None:
            return f"{label} undefined"
        return f"{label} {self.score * wording.scale:.{wording.digits + 1}f}{wording.unit}"

    def _parts(self) -> str:
        return ""


@dataclass(frozen=True)
class Setup:
    """The choices made for a pair as a whole, from which every metric is built."""

    rules: TokenRules
    unspaced: bool  # the script has no spaces between words
    references: str  # how many each segment has: a number, or "var"
    alternatives: bool = False  # `{ a / b }` is resolved before scoring
    peers: int = 0  # how many other systems there are
    language: str = ""  # from `guess_language`, if a metric `needs_language`
    turkish_case: bool = False  # from `has_turkish_case`, on the same condition
    decimal_comma: bool = False  # from `has_decimal_comma`, on the same condition
    mixed_words: bool = False  # WER counts `mixed` tokens: the script calls for it, and no tokeniser is set
    optional_words: bool = False  # a word in round brackets need not be on the other side
    word_list: str = ""  # `signed_words` of the file that `b-wer` is given, from whoever has read it

    def rules_for(self, tokenize: str | None) -> TokenRules:
        """The pair's token rules with a metric's own `tokenize` option, unless that is `auto`."""
        return (
            self.rules if tokenize is None or tokenize == "auto" else replace(self.rules, tokenize=tokenize)
        )

    def words_for(self, tokenize: str | None) -> TokenRules:
        """Token rules for a metric whose own words end at white space, if the script has any."""
        return self.rules_for(tokenize or ("auto" if self.unspaced else "none"))


class Attachment(NamedTuple):
    """A further text that a metric needs for each segment, and what whoever reads its file must know."""

    key: str  # of its option, and of its text in `Segment.attached`
    # `scores` may be missing for some systems. `tokens` are those that `logprobs` are of.
    holds: Literal["text", "scores", "logprobs", "tokens", "questions", "images", "words"] = "text"
    per_system: bool = False  # it was made for one system's output, so an edit makes it stale

    @property
    def metric(self) -> str:
        """The name of the metric that has this option."""
        return self.key.split(".")[-2]

    @property
    def stale_key(self) -> str:
        """The key that `Segment.attached` has if the line has been edited since this text was made."""
        return f"{self.key.rpartition('.')[0]}.stale"


OwnScore = TypeVar("OwnScore", bound=Score)
Detail = TypeVar("Detail")


def scores_from(kind: type[OwnScore], size: int, *columns: Iterable[Any]) -> list[OwnScore]:
    """`size` scores from a column for each field, in a third of the time that a frozen `__init__` takes."""
    scores = list(map(object.__new__, repeat(kind, size)))
    for field, column in zip(fields(kind), columns, strict=True):
        deque(map(getattr(kind, field.name).__set__, scores, column), maxlen=0)
    return scores


def row_sums(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The sum of each row as Python's `sum` gives it. numpy's can differ in the last bit."""
    return np.fromiter(map(sum, zip(*values.T.tolist(), strict=True)), np.float64, len(values))


class Metric(ABC, Generic[OwnScore, Detail]):
    """Computes one metric. It is built from a `Setup`; the other parameters of `__init__` are its options.

    An option is a `bool`, or is `Annotated` with its parser from `validation`.
    A subclass needs `name`, `label`, `width`, `statistics` and `corpus_score`; all else has a default.
    """

    name: ClassVar[str]  # in settings, flags and JSON
    label: ClassVar[str]  # for people
    width: int  # columns of statistics
    options: ClassVar[Mapping[str, Parser[Any]]]  # read from `__init__`
    wording_class: ClassVar[type[Wording[Any, Any, Any]]] = Wording

    # The traits, which callers ask about so that none need know a metric by its name.
    higher_is_better: ClassVar[bool] = True
    # A metric that says nearly the same; where both are on, one-line displays show only that one.
    variant_of: str | None = None
    # Whether a segment's statistics depend on the references of all the others, as with CIDEr.
    needs_corpus: bool = False
    needs_reference: bool = True
    needs_source: bool = False  # the pair's
    needs_language: ClassVar[bool] = False
    runs_model: bool = False  # it may have `queries`
    # Whether one system can lack a score for a line that another has one for.
    may_lack_lines: ClassVar[bool] = False
    reads_peers: ClassVar[bool] = False
    # Whether it takes a system's own log-probabilities, by the options `logprobs` and `base`.
    reads_logprobs: ClassVar[bool] = False
    # Whether it is an `OrderMetric`, which finds the blocks of words that have moved.
    judges_order: ClassVar[bool] = False
    # A metric or a family whose options are its own defaults too, so that those that they share are set once.
    shares_options_with: ClassVar[str | None] = None
    # The fields of its scores that a table has columns for.
    headline_fields: ClassVar[tuple[str, ...]] = ("score",)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.options = options_of(cls.__init__)

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.rules = setup.rules
        self.signature = self._sign(setup.rules)
        self.other_tokens = ""  # the tokeniser whose tokens it counts in place of its own words
        self._notices: list[str] = []

    @classmethod
    def needs_reference_with(cls, options: Mapping[str, Any]) -> bool:
        """What `needs_reference` will be once the metric is built with these options."""
        return cls.needs_reference

    @cached_property
    def wording(self) -> Wording[Any, Any, Any]:
        """Puts this metric's scores into words."""
        return self.wording_class(self)

    @abstractmethod
    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        """A row of `width` numbers for each segment. The rows of a corpus add up to its totals."""

    def batch_statistics(self, batch: Batch) -> Statistics:
        """The rows of `statistics`, from a kernel that pays on many segments. All their references count."""
        return self.statistics(batch.segments)

    @abstractmethod
    def corpus_score(self, totals: Sequence[float]) -> OwnScore:
        """The score of the segments whose statistics add up to `totals`; of none, if all are 0."""

    def line_score(self, statistics: Sequence[float], segment: Segment) -> OwnScore:
        """One segment's score from its row: by default, that of a corpus of this segment alone."""
        return self.corpus_score(statistics)

    def batch_line_scores(self, rows: Statistics, segments: Sequence[Segment]) -> Iterable[OwnScore]:
        """The `line_score` of each row, from a kernel that pays on many segments."""
        return map(self.line_score, rows.tolist(), segments)

    def score_segment(self, segment: Segment) -> OwnScore:
        """One segment's score, for a caller that does not keep its statistics."""
        return self.line_score(self.statistics([segment])[0].tolist(), segment)

    def explain(self, segment: Segment) -> Detail:
        """The detail that a segment's score comes from, such as its alignment. None by default."""
        return cast(Detail, None)

    def figure(self, score: OwnScore) -> float | None:
        """The number of a score that systems and lines are ranked and compared by."""
        return score.score

    def figures(self, totals: Statistics) -> NDArray[np.float64]:
        """The `figure` of each row of totals, as a bootstrap needs by the thousand. NaN where undefined."""
        return np.array([self.figure(self.corpus_score(row)) for row in totals.tolist()], dtype=float)

    def is_meaningful(self, score: OwnScore) -> bool:
        """Whether a line's score says anything about it, so that it may be held against a threshold."""
        return score.score is not None

    def length_penalty(self, score: OwnScore) -> float | None:
        """The factor by which being short has lowered a corpus's score, if comparisons should name one."""
        return None

    def corpus_entry(self, segment: Segment) -> Hashable:
        """For a metric that `needs_corpus`: the part of a segment that the other scores depend on."""
        return segment.references

    def update_corpus(self, entry: Any, sign: int) -> None:
        """Counts one segment's `corpus_entry` into the corpus (`sign` 1) or out of it (-1)."""

    def queries(self, segment: Segment) -> Sequence[Query]:
        """What models must answer for this segment. They follow from its texts, not from other answers."""
        return ()

    def attachments(self) -> Mapping[Attachment, object]:
        """The further texts that the metric needs, each with its option's value.

        That is a path in settings, and a list with a text for each segment in Python.
        """
        return {}

    def notices(self) -> list[str]:
        """Warnings about how the metric is set up."""
        return self._notices

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        """Warnings about what the corpus with these totals holds."""
        return []

    def comparison_notices(self, scores: Sequence[OwnScore]) -> list[str]:
        """Warnings about comparing several systems by these corpus scores, one of each."""
        return []

    def _sign(self, rules: TokenRules, *choices: str) -> str:
        parts = [self.name, f"nrefs:{self.setup.references}", rules.signature, *choices]
        alternatives = "alt:sclite" + "+optional" * self.setup.optional_words
        return "|".join([*parts, *[alternatives] * self.setup.alternatives, f"hypref:{__version__}"])

    def _note_tokens(self, used: str, asked: str | None) -> None:
        """Records which tokeniser stands in for the metric's own words; with a notice, if nobody `asked`."""
        self.other_tokens = "" if used == "none" else used
        if self.other_tokens and not asked and (self.setup.unspaced or used == "mixed"):
            family = re.split("[- ]", self.label)[0]  # so that its variants give one notice
            self._notices = [f"{family} counts {used} tokens, since this script has no spaces between words."]

    def _own_words(self, pattern: str, tokenize: str | None) -> "WordRules":
        """Rules for the words of the metric's own `pattern`, unless that would take a clause for one word."""
        from hypref.text.word_rules import WordRules

        if tokenize is None and not self.setup.unspaced:
            return WordRules.like(self.setup.rules, pattern)
        if tokenize is None:
            self._note_tokens(self.setup.rules.tokenize, None)
        return WordRules.like(self.setup.rules_for(tokenize), None)


class LineMean(Metric[Score, Detail]):
    """A metric that gives each line one number, and a corpus their mean. It needs only `line_value`."""

    width = 2
    wording_class = MeanWording

    @abstractmethod
    def line_value(self, segment: Segment) -> float:
        """One segment's score."""

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        return np.array([(1, self.line_value(segment)) for segment in segments], dtype=np.float64)

    def corpus_score(self, totals: Sequence[float]) -> Score:
        return Score(totals[1] / totals[0] if totals[0] else None, self.signature)
