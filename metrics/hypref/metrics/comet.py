"""COMET (Rei et al. 2020): a trained estimate of a translation's quality, from its source and a reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, Any

from hypref.inference.comet_files import reference_use
from hypref.inference.queries import Answer, Query, Task
from hypref.metrics.base import Setup
from hypref.metrics.model_metric import ModelScore, ModelWording, SourceMetric
from hypref.segment import Segment
from hypref.text.excerpts import plural
from hypref.validation import SegmentTexts, text

DEFAULT_MODEL = "Unbabel/wmt22-comet-da"


@dataclass(frozen=True)
class CometEstimates:
    """COMET's `scores`: one for each of the `references` that it read, by index, or a single one without."""

    scores: tuple[float, ...] = ()
    references: tuple[int, ...] = ()
    truncated: bool = False  # the model could read only the start of a text


class Comet(SourceMetric[ModelScore, CometEstimates]):
    """COMET. Its values: the score, and whether a text was cut."""

    name = "comet"
    label = "COMET"
    needs_language = False
    value_count = 2
    left_out_because = "it lacks the source or the reference that the model needs"

    def __init__(
        self, setup: Setup, model: Annotated[str, text] = DEFAULT_MODEL, source: SegmentTexts = None
    ) -> None:
        use = reference_use(model)
        self.needs_reference, self._reads_references = use == "needed", use != "unread"
        self._task = Task("comet.Estimates", model, batch=16)
        references = [f"nrefs:{setup.references}"] * (use == "optional")
        super().__init__(setup, source, *references, f"model:{model}")

    @classmethod
    def needs_reference_with(cls, options: Mapping[str, Any]) -> bool:
        return reference_use(options.get("model", DEFAULT_MODEL)) == "needed"

    def queries(self, segment: Segment) -> list[Query]:
        source, bare = self.source_of(segment), self.bare(segment)
        if source is None:
            return []
        texts = bare.hypothesis.strip(), self.rules.bare(source).strip()
        references = [bare.references[index].strip() for index in self._references(segment)]
        return [Query(self._task, (*texts, each)) for each in references] or [Query(self._task, texts)]

    def _references(self, segment: Segment) -> list[int]:
        """The indexes of the references to read. A blank one serves only a model that cannot do without."""
        if not self._reads_references or not segment.references:
            return []
        return [at for at in segment.present if self.needs_reference or segment.references[at].strip()]

    def detail(self, segment: Segment, answers: Sequence[Answer]) -> CometEstimates:
        if not (answers and all(answers)):
            return CometEstimates()
        scores, is_cut = tuple(each["score"] for each in answers), any(each["cut"] for each in answers)
        return CometEstimates(scores, tuple(self._references(segment)), is_cut)

    def values(self, segment: Segment, answers: Sequence[Answer]) -> Sequence[float] | None:
        found = self.detail(segment, answers)
        return (fmean(found.scores), found.truncated) if found.scores else None

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        cut = round(self.value_sums(totals)[1])
        notice = f"COMET reads only the start of {plural(cut, 'segment')}, too long for its model."
        return super().corpus_notices(totals) + [notice] * bool(cut)


class CometWording(ModelWording[Comet, ModelScore, CometEstimates], of=Comet):
    digits = 4  # as `comet-score` prints it

    def describe_line(self, score: ModelScore, detail: CometEstimates) -> str:
        if not detail.scores:
            return f"no score: {self.metric.left_out_because}"
        if len(detail.scores) > 1:
            basis = "the mean over the references: " + ", ".join(f"{each:.2f}" for each in detail.scores)
        else:
            basis = f"a model's estimate, {'with the' if detail.references else 'without a'} reference"
        return basis + " · too long: only the start was read" * detail.truncated
