"""How scores are put into words. A metric only computes; all that shows its scores asks `metric.wording`.

The defaults suit any metric. One with more to say has a subclass at the end of its own module.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from hypref.text.rules import token_at

if TYPE_CHECKING:
    from hypref.metrics.base import Metric, Score

PENDING_MARK = "…"

OwnMetric = TypeVar("OwnMetric", bound="Metric[Any, Any]")
OwnScore = TypeVar("OwnScore", bound="Score")
Detail = TypeVar("Detail")


class Wording(Generic[OwnMetric, OwnScore, Detail]):
    """The words for one metric's scores. `class BleuWording(Wording, of=Bleu)` makes them BLEU's."""

    # A corpus's figure is written times `scale`, to `digits` places, and followed by `unit`.
    scale: ClassVar[float] = 1
    digits = 3  # a command may set its own
    unit: ClassVar[str] = ""
    line_digits: ClassVar[Sequence[int]] = ()  # to try in turn for a line's change, if not `digits`

    def __init_subclass__(cls, of: "type[Metric[Any, Any]] | None" = None) -> None:
        super().__init_subclass__()
        if of:
            of.wording_class = cls

    def __init__(self, metric: OwnMetric) -> None:
        self.metric = metric
        self.suffix = f" ({metric.other_tokens})" if metric.other_tokens else ""  # after a figure

    @property
    def token_name(self) -> str:
        """What the metric counts: `word`, or `zh token`."""
        return f"{self.metric.other_tokens} token" if self.suffix else "word"

    def brief(self, score: OwnScore) -> str:
        """A line's score as its label and figure: `BLEU 41.1`."""
        return self.corpus_brief(score)

    def basis(self, score: OwnScore) -> str:
        """What to add to `brief`, wherever there is room, if the figure alone can mislead."""
        return ""

    def summary(self, score: OwnScore) -> str:
        """A line's `brief` with the few figures that it rests on."""
        return self.brief(score) + self.basis(score)

    def describe(self, score: OwnScore, detail: Detail) -> str:
        """One line on how a line's score comes about. `detail` is from `Metric.explain`."""
        return self.corpus_describe(score)

    def describe_word(self, detail: Detail, offset: int) -> str | None:
        """What the word at this offset of the hypothesis does to the score."""
        index = token_at(getattr(detail, "hypothesis_tokens", ()), offset)
        return None if index is None else self.describe_token(detail, index)

    def describe_token(self, detail: Detail, index: int) -> str | None:
        """What one of a detail's `hypothesis_tokens` does to the score."""
        return None

    def corpus_brief(self, score: OwnScore) -> str:
        """A corpus's score as its label and figure."""
        return self._labelled(score, self.write_figure(score.score) + self.suffix)

    def corpus_describe(self, score: OwnScore) -> str:
        """One line on how a corpus's score comes about."""
        return f"{'higher' if self.metric.higher_is_better else 'lower'} is better"

    @property
    def figure_label(self) -> str:
        """The heading of a column of the metric's figures."""
        return self.metric.label + self.suffix

    def write_figure(self, figure: float | None) -> str:
        """A number from `Metric.figure` as tables show it, or a dash."""
        return "–" if figure is None else f"{figure * self.scale:.{self.digits}f}{self.unit}"

    def write_bare(self, figure: float | None) -> str:
        """The number of `write_figure` alone, for a script to read."""
        return "nan" if figure is None else self.write_figure(figure).removesuffix(self.unit)

    def corpus_change(self, before: OwnScore, now: OwnScore) -> str:
        """The signed difference of two corpus scores on the scale of `corpus_brief`; empty if too small."""
        # With more digits where needed: one word moves a large corpus very little.
        digits = range(self.digits, self.digits + 4)
        return signed_change(self.metric.figure(before), self.metric.figure(now), self.scale, digits)

    def line_change(self, before: OwnScore, now: OwnScore) -> str:
        """The signed difference of two line scores on the scale of `brief`; empty if too small to show."""
        return signed_change(before.score, now.score, self.scale, self.line_digits or [self.digits])

    def _labelled(self, score: OwnScore, figure: str) -> str:
        figure = PENDING_MARK if getattr(score, "pending", False) else figure
        return f"{self.metric.label} {figure}" + " (stale)" * getattr(score, "stale", False)


class MeanWording(Wording[OwnMetric, OwnScore, Detail]):
    """The words for a metric whose corpus score is the mean of its lines, each of which gets two digits."""

    line_digits = (2,)

    def brief(self, score: OwnScore) -> str:
        return self._labelled(score, "–" if score.score is None else f"{score.score:.2f}{self.suffix}")

    def corpus_describe(self, score: OwnScore) -> str:
        return "the mean of the lines"


def signed_change(before: float | None, now: float | None, scale: float, digits: Sequence[int]) -> str:
    """`now` minus `before`, scaled, to the first number of `digits` at which it shows; else empty."""
    change = 0.0 if before is None or now is None else (now - before) * scale
    for shown in digits:
        if round(change, shown):
            return f"{change:+.{shown}f}".replace("-", "−")
    return ""
