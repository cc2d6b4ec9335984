"""What the metrics share that score from a model's answers, which may be pending."""

import json
import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, TypeVar, cast

import numpy as np

from hypref.inference.queries import Answer
from hypref.metrics.base import Attachment, Detail, Metric, Score, Setup, Statistics
from hypref.metrics.wording import MeanWording
from hypref.segment import Segment
from hypref.text.excerpts import plural
from hypref.validation import SegmentTexts
from hypref.version import __version__

_PENDING, _FAILED, _LEFT_OUT, _COUNTED, _VALUES = range(5)

_LANGUAGES = {"en": "English", "zh": "Chinese", "tr": "Turkish"}
_ONE_LANGUAGE = {
    "en": re.compile(
        r"(distil)?gpt2(-medium|-large|-xl)?|smollm2?-.*|pythia-\d.*|opt-\d.*|gpt-neo-\d.*"
        r"|(distil)?(roberta-(base|large)|bert-(base|large)-(un)?cased)(-mnli|-distilled-squad)?"
        r"|albert-\w+-v[12]|deberta(-v[23])?-(x*small|base|x*large)(-mnli)?|bart-(base|large)(-cnn|-mnli|-xsum)?"
        r"|xlnet-(base|large)-cased|electra-\w+-(generator|discriminator)|scibert_.*|modernbert-(base|large)"
        # for inference, question answering and images
        r"|nli-(minilm2|(distil)?roberta|deberta).*|deberta-v3-\w+-(mnli|zeroshot).*|distilbart-mnli.*"
        r"|((distil)?bert|(tiny)?roberta|deberta|minilm|electra)(?!.*multi).*-squad2?(-distilled)?"
        r"|clip-vit-(base|large)-patch.*|clip-vit-\w+-\d+-laion2b.*"
    ),
    "zh": re.compile(r"bert-base-chinese|chinese-(ro|mac)?bert.*|gpt2-chinese.*"),
    "tr": re.compile(r"(distil)?bert-base-turkish.*"),
}
_IN_HUB_CACHE = re.compile(r"models--(?:[^/]*--)?([^/]+)/snapshots/[^/]+$")


@dataclass(frozen=True, slots=True)
class ModelScore(Score):
    """A score from a model. While it is `pending`, which happens only in the editor, `score` is None."""

    pending: bool = field(default=False, kw_only=True)


OwnScore = TypeVar("OwnScore", bound=ModelScore)
OwnMetric = TypeVar("OwnMetric", bound="ModelMetric[Any, Any]")


class ModelMetric(Metric[OwnScore, Detail | None]):
    """A metric that scores from a model's answers to its `queries`.

    The columns: whether the line is pending, has failed, is left out or counts, and then its `values`.
    """

    runs_model = needs_language = True
    may_lack_lines = True
    value_count: ClassVar[int] = 1
    left_out_because: ClassVar[str] = "it is undefined there"

    def __init__(self, setup: Setup, *choices: str) -> None:
        """Signs with `choices`, and no tokeniser or case rule: a model reads the text as it is written."""
        super().__init__(setup)
        self.width = _VALUES + self.value_count
        references = [f"nrefs:{setup.references}"] * self.needs_reference
        markup = ["norm:inline-tags"] * setup.rules.inline_tags
        self.signature = "|".join([self.name, *references, *markup, *choices, f"hypref:{__version__}"])

    @abstractmethod
    def values(self, segment: Segment, answers: Sequence[Answer]) -> Sequence[float] | None:
        """Numbers that add up over lines, from the answers to `queries`. None leaves the line out."""

    def score_of(self, sums: Sequence[float], lines: int) -> OwnScore:
        """The score from the sums of `values` over so many lines: by default the mean of the first."""
        return cast(OwnScore, ModelScore(sums[0] / lines if lines else None, self.signature))

    @abstractmethod
    def detail(self, segment: Segment, answers: Sequence[Answer]) -> Detail:
        """What `explain` gives once the model has answered."""

    def bare(self, segment: Segment) -> Segment:
        """The segment as a model is given it: without inline tags."""
        if not self.rules.inline_tags:
            return segment
        return Segment(self.rules.bare(segment.hypothesis), list(map(self.rules.bare, segment.references)))

    def answers(self, segment: Segment) -> list[Answer] | None:
        """The decoded answers to a segment's queries; None while any is pending."""
        texts = [segment.answers.get(query) for query in self.queries(segment)]
        return None if None in texts else [json.loads(each) for each in texts if each]

    def statistics(self, segments: Sequence[Segment]) -> Statistics:
        rows = np.zeros((len(segments), self.width))
        for row, segment in zip(rows, segments, strict=True):
            answers = self.answers(segment)
            if answers is None or _failed(answers):
                row[_PENDING if answers is None else _FAILED] = 1
            elif (values := self.values(segment, answers)) is None:
                row[_LEFT_OUT] = 1
            else:
                row[_COUNTED], row[_VALUES:] = 1, values
        return rows

    def corpus_score(self, totals: Sequence[float]) -> OwnScore:
        """The corpus's score, undefined until all lines are scored: a part would pass for the whole."""
        if totals[_PENDING] or totals[_FAILED]:
            return replace(self.score_of([0.0] * self.value_count, 0), pending=totals[_PENDING] > 0)
        return self.score_of(totals[_VALUES:], round(totals[_COUNTED]))

    def explain(self, segment: Segment) -> Detail | None:
        answers = self.answers(segment)
        return None if answers is None or _failed(answers) else self.detail(segment, answers)

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        count = round(totals[_LEFT_OUT])
        return [f"{self.label} leaves out {plural(count, 'segment')}: {self.left_out_because}."] * bool(count)

    @staticmethod
    def value_sums(totals: Sequence[float]) -> Sequence[float]:
        return totals[_VALUES:]


class SourceMetric(ModelMetric[OwnScore, Detail]):
    """A model metric that reads the source: the pair's, unless its own option `source` gives one."""

    def __init__(self, setup: Setup, source: SegmentTexts, *choices: str) -> None:
        super().__init__(setup, *choices)
        self._attachment, self._sources = Attachment(f"{self.name}.source"), source
        self.needs_source = source is None

    def attachments(self) -> Mapping[Attachment, object]:
        return {} if self._sources is None else {self._attachment: self._sources}

    def source_of(self, segment: Segment) -> str | None:
        return segment.attached.get(self._attachment.key, segment.source)


def _failed(answers: Sequence[Answer]) -> bool:
    return any("failure" in answer for answer in answers)


def short_name(model: str) -> str:
    """A model's name in lower case, without its owner or the folders above it."""
    path = model.replace("\\", "/").rstrip("/").lower()
    cached = _IN_HUB_CACHE.search(path)
    return cached[1] if cached else path.rpartition("/")[2]


def language_notices(label: str, model: str, language: str, advice: str) -> list[str]:
    """A notice if the model is known to read only some other language than the text's."""
    name = short_name(model)
    return [
        f"{label}'s model {model} reads {_LANGUAGES[own]}, which this text does not seem to be. {advice}"
        for own, pattern in _ONE_LANGUAGE.items()
        if language not in ("", own) and pattern.fullmatch(name)
    ]


class ModelWording(MeanWording[OwnMetric, OwnScore, Detail | None], of=ModelMetric):
    """The words for a model's score. A line has no detail while it is pending, or if the model failed."""

    def describe_line(self, score: OwnScore, detail: Detail) -> str:
        """How the score of a line that the model has read comes about."""
        return self.corpus_describe(score)

    def describe_place(self, detail: Detail, offset: int) -> str | None:
        """What the word at this offset of a line that the model has read does to the score."""
        return None

    def describe(self, score: OwnScore, detail: Detail | None) -> str:
        if score.pending:
            return "pending: the model has yet to read this line"
        return "the model could not run" if detail is None else self.describe_line(score, detail)

    def describe_word(self, detail: Detail | None, offset: int) -> str | None:
        return None if detail is None else self.describe_place(detail, offset)

    def corpus_describe(self, score: OwnScore) -> str:
        return "pending" if score.pending else super().corpus_describe(score)
