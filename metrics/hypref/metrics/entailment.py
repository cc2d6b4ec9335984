"""Whether the hypothesis and the reference follow from each other, as an NLI model judges it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from hypref.inference.queries import Answer, Query, Task
from hypref.metrics.base import Setup
from hypref.metrics.model_metric import ModelMetric, ModelScore, ModelWording, language_notices
from hypref.segment import Segment
from hypref.validation import ModelName, Share

ENGLISH_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"
MULTILINGUAL_MODEL = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"

Verdict = Literal["same", "contradicted", "omitted", "added", "omitted and added"]


@dataclass(frozen=True, slots=True)
class EntailmentScore(ModelScore):
    """Entailment's probabilities: `supported`, that the reference implies the line; `covered`, the reverse.

    `score` is the lower. `passed` is the share of lines on which it reaches the threshold.
    """

    supported: float | None
    covered: float | None
    passed: float | None


@dataclass(frozen=True)
class MeaningVerdict:
    """How the hypothesis stands to `references[reference]`, and the model's probability for that."""

    reference: int = 0
    verdict: Verdict | None = None
    probability: float = 0.0
    supported: float = 0.0
    covered: float = 0.0
    evident: bool = False  # the texts are equal or one is blank, so no model was asked
    problem: str | None = None  # why there is no verdict


class Entailment(ModelMetric[EntailmentScore, MeaningVerdict]):
    name = "entailment"
    label = "Entailment"
    value_count = 4
    left_out_because = "with the reference it is too long for the model"

    def __init__(self, setup: Setup, model: ModelName = None, threshold: Share = 0.5) -> None:
        self.model = model or (ENGLISH_MODEL if setup.language in ("en", "") else MULTILINGUAL_MODEL)
        self.threshold = threshold
        self._task = Task("nli.Inference", self.model, batch=8)
        super().__init__(setup, f"model:{self.model}", f"threshold:{threshold:g}")

    def queries(self, segment: Segment) -> list[Query]:
        segment = self.bare(segment)
        if _evident(segment):
            return []
        hypothesis = segment.hypothesis.strip()
        return [Query(self._task, (segment.references[i].strip(), hypothesis)) for i in segment.present]

    def detail(self, segment: Segment, answers: Sequence[Answer]) -> MeaningVerdict:
        segment = self.bare(segment)
        if evident := _evident(segment):
            return evident
        verdicts = [
            self._judge(index, answer["forward"], answer["backward"])
            for index, answer in zip(segment.present, answers, strict=True)
            if "forward" in answer
        ]
        if verdicts:
            return max(verdicts, key=lambda each: min(each.supported, each.covered))
        tokens, limit = min(answer["tokens"] for answer in answers), answers[0]["limit"]
        problem = f"too long to judge: {tokens} tokens with the reference, and the model reads {limit}"
        return MeaningVerdict(segment.present[0], problem=problem)

    def _judge(self, reference: int, forward: Sequence[float], backward: Sequence[float]) -> MeaningVerdict:
        supported, covered = forward[0], backward[0]
        failing = [direction for direction in (forward, backward) if direction[0] < self.threshold]
        # Contradiction is the verdict only where it is the likeliest of the three labels.
        against = [no for yes, no in failing if no > max(yes, 1 - yes - no)]
        verdict: Verdict
        if not failing:
            verdict, probability = "same", min(supported, covered)
        elif against:
            verdict, probability = "contradicted", max(against)
        elif len(failing) == 2:
            verdict, probability = "omitted and added", 1 - max(supported, covered)
        else:
            verdict, probability = "omitted" if covered < supported else "added", 1 - min(supported, covered)
        return MeaningVerdict(reference, verdict, probability, supported, covered)

    def values(self, segment: Segment, answers: Sequence[Answer]) -> Sequence[float] | None:
        judged = self.detail(segment, answers)
        if judged.problem:
            return None
        lower = min(judged.supported, judged.covered)
        return lower, judged.supported, judged.covered, lower >= self.threshold

    def score_of(self, sums: Sequence[float], lines: int) -> EntailmentScore:
        score, supported, covered, passed = (total / lines if lines else None for total in sums)
        return EntailmentScore(score, self.signature, supported, covered, passed)

    def notices(self) -> list[str]:
        advice = f"Set entailment.model to one that knows its language, such as {MULTILINGUAL_MODEL}."
        return language_notices(self.label, self.model, self.setup.language, advice)


def _evident(segment: Segment) -> MeaningVerdict | None:
    """The verdict on a line that is blank or equals a reference, for which no model is asked.

    Models give arbitrary answers on a blank, and can doubt that a fragment entails itself.
    """
    words = segment.hypothesis.split()
    for index in segment.present:
        if segment.references[index].split() == words:
            return MeaningVerdict(index, "same", 1.0, 1.0, 1.0, evident=True)
    first = segment.present[0]
    if not words:
        return MeaningVerdict(first, "omitted", 1.0, 1.0, 0.0, evident=True)
    if not segment.references[first].strip():
        return MeaningVerdict(first, "added", 1.0, 0.0, 1.0, evident=True)
    return None


class EntailmentWording(ModelWording[Entailment, EntailmentScore, MeaningVerdict], of=Entailment):
    def describe_line(self, score: EntailmentScore, detail: MeaningVerdict) -> str:
        if detail.problem:
            return detail.problem
        if detail.evident:
            blank = "the line" if detail.verdict == "omitted" else "the reference"
            return "equal to the reference" if detail.verdict == "same" else f"{blank} is blank"
        verdict = "same meaning" if detail.verdict == "same" else f"meaning {detail.verdict}"
        return (
            f"{verdict} · follows from the reference {detail.supported:.2f} · implies it {detail.covered:.2f}"
        )

    def corpus_describe(self, score: EntailmentScore) -> str:
        if score.passed is None:
            return super().corpus_describe(score)
        return f"the mean of the lines · {score.passed:.0%} reach {self.metric.threshold:g}"
