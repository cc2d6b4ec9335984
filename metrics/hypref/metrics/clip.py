"""CLIPScore and RefCLIPScore (Hessel et al. 2021), and the context-aware CLIPScore (Kreiss et al. 2022)."""

import re
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from hypref.inference.queries import Answer, Query, Task
from hypref.metrics.base import Attachment, Setup
from hypref.metrics.model_metric import ModelMetric, ModelScore, ModelWording, language_notices
from hypref.segment import Segment
from hypref.text.excerpts import plural, quote
from hypref.validation import SegmentTexts, text

IMAGES, CONTEXTS = "clipscore.images", "context-clipscore.contexts"
DEFAULT_MODEL = "openai/clip-vit-base-patch32"
_PREFIX = "A photo depicts "
_WEIGHT = 2.5


@dataclass(frozen=True)
class ImageMatch:
    """The cosines between CLIP's embeddings that a score comes from. Those that it does not use are None."""

    image: str = ""  # the path
    image_cosine: float | None = None
    reference_cosine: float | None = None  # with the nearest reference
    context_cosine: float | None = None
    context_fit: float | None = None  # the two terms of the context-aware score
    image_gain: float | None = None
    cut: tuple[str, ...] = ()  # which of `caption`, `reference` and `context` are longer than `limit`
    limit: int = 0  # tokens
    problem: str | None = None  # why there is no score


class _ClipFamily(ModelMetric[ModelScore, ImageMatch]):
    """The three CLIP scores. A line's first query is its caption with its image, so they share it."""

    value_count = 2

    def __init__(
        self, setup: Setup, model: Annotated[str, text] = DEFAULT_MODEL, images: SegmentTexts = None
    ) -> None:
        self.model = model
        self._given = {IMAGES: images}
        self._task = Task("clip.Clip", model, batch=8)
        super().__init__(setup, f"model:{model}")

    def _partners(self, segment: Segment) -> list[str]:
        """The texts that the caption is compared with."""
        return []

    def _problem(self, segment: Segment) -> str | None:
        """Why a segment cannot be scored, if it cannot."""
        if self._unset:
            return f"needs {' and '.join(self._unset)} to be set"
        return None if segment.attached.get(IMAGES) else "no image was found for this segment"

    def _with_partners(self, match: ImageMatch, answers: Sequence[Answer]) -> ImageMatch:
        return match

    @abstractmethod
    def _value(self, match: ImageMatch) -> float: ...

    @property
    def _unset(self) -> list[str]:
        return [key for key, value in self._given.items() if value is None]

    def attachments(self) -> Mapping[Attachment, object]:
        return {
            Attachment(key, "images" if key == IMAGES else "text"): value
            for key, value in self._given.items()
            if value is not None
        }

    def queries(self, segment: Segment) -> list[Query]:
        if self._problem(segment):
            return []
        caption = _PREFIX + self.bare(segment).hypothesis.strip()
        with_texts = [Query(self._task, (caption, partner)) for partner in self._partners(segment)]
        return [Query(self._task, (caption,), segment.attached[IMAGES]), *with_texts]

    def detail(self, segment: Segment, answers: Sequence[Answer]) -> ImageMatch:
        image = segment.attached.get(IMAGES, "")
        if problem := self._problem(segment):
            return ImageMatch(image, problem=problem)
        own = answers[0]
        if "problem" in own:
            name = re.split(r"[/\\]", image.rstrip("/\\"))[-1]
            return ImageMatch(image, problem=f"the image {quote(name, 60)} {own['problem']}")
        match = ImageMatch(image, own["cosine"], cut=_cut("caption", [own]), limit=own["limit"])
        return self._with_partners(match, answers[1:])

    def values(self, segment: Segment, answers: Sequence[Answer]) -> Sequence[float] | None:
        match = self.detail(segment, answers)
        return None if match.problem else (self._value(match), bool(match.cut))

    def notices(self) -> list[str]:
        if self._unset:
            return [f"{self.label} has nothing to compare captions with: set {' and '.join(self._unset)}."]
        advice = "Set clipscore.model to a CLIP model that knows its language."
        return language_notices("CLIPScore", self.model, self.setup.language, advice)

    def corpus_notices(self, totals: Sequence[float]) -> list[str]:
        notices = [] if self._unset else super().corpus_notices(totals)
        if cut := round(self.value_sums(totals)[1]):
            notices.append(
                f"In {plural(cut, 'segment')} a text is too long for CLIP; {self.label} reads its start."
            )
        return notices


class ClipMetric(_ClipFamily):
    name = "clipscore"
    label = "CLIPScore"
    needs_reference = False
    left_out_because = "the image is missing or cannot be read"

    def _value(self, match: ImageMatch) -> float:
        return _clipscore(match)


class RefClipMetric(_ClipFamily):
    name = "refclipscore"
    label = "RefCLIPScore"
    shares_options_with = "clipscore"
    left_out_because = "the image is missing or cannot be read, or the reference is blank"

    def _partners(self, segment: Segment) -> list[str]:
        return [_PREFIX + each for each in map(str.strip, self.bare(segment).references) if each]

    def _problem(self, segment: Segment) -> str | None:
        return super()._problem(segment) or (None if self._partners(segment) else "the reference is blank")

    def _with_partners(self, match: ImageMatch, answers: Sequence[Answer]) -> ImageMatch:
        nearest = max(answer["cosine"] for answer in answers)
        return replace(match, reference_cosine=nearest, cut=match.cut + _cut("reference", answers))

    def _value(self, match: ImageMatch) -> float:
        image, reference = _clipscore(match), max(match.reference_cosine or 0.0, 0.0)
        return 2 * image * reference / (image + reference) if image + reference else 0.0


class ContextClipMetric(_ClipFamily):
    name = "context-clipscore"
    label = "Context CLIPScore"
    needs_reference = False
    shares_options_with = "clipscore"
    left_out_because = "the image is missing or cannot be read, or the context is blank"

    def __init__(
        self,
        setup: Setup,
        model: Annotated[str, text] = DEFAULT_MODEL,
        images: SegmentTexts = None,
        contexts: SegmentTexts = None,
    ) -> None:
        super().__init__(setup, model, images)
        self._given[CONTEXTS] = contexts

    def _partners(self, segment: Segment) -> list[str]:
        context = segment.attached.get(CONTEXTS, "").strip()
        return [context] if context else []

    def _problem(self, segment: Segment) -> str | None:
        return super()._problem(segment) or (None if self._partners(segment) else "the context is blank")

    def _with_partners(self, match: ImageMatch, answers: Sequence[Answer]) -> ImageMatch:
        """Adds the authors' terms `c·u(d)` and `d·(u(i) − u(c))`, where `u` scales to length 1."""
        cosine, (caption_norm, context_norm) = answers[0]["cosine"], answers[0]["norms"]
        return replace(
            match,
            context_cosine=cosine,
            context_fit=context_norm * cosine,
            image_gain=caption_norm * (match.image_cosine - cosine),
            cut=match.cut + _cut("context", answers),
        )

    def _value(self, match: ImageMatch) -> float:
        return (match.context_fit or 0.0) + (match.image_gain or 0.0)


def _clipscore(match: ImageMatch) -> float:
    return _WEIGHT * max(match.image_cosine or 0.0, 0.0)


def _cut(kind: str, answers: Sequence[Answer]) -> tuple[str, ...]:
    """`kind`, if the last text of any of these queries is too long."""
    return (kind,) * any(answer["tokens"][-1] > answer["limit"] for answer in answers)


class ClipWording(ModelWording[_ClipFamily, ModelScore, ImageMatch], of=_ClipFamily):
    def _formula(self, match: ImageMatch) -> str:
        floor = ", which counts as 0" * ((match.image_cosine or 0) < 0)
        return f"{_WEIGHT} × the cosine with the image, {match.image_cosine:.3f}{floor}"

    def describe_line(self, score: ModelScore, detail: ImageMatch) -> str:
        if detail.problem:
            return detail.problem
        cut = f" · only the first {detail.limit} tokens of the {' and the '.join(detail.cut)} are read"
        return self._formula(detail) + cut * bool(detail.cut)


class RefClipWording(ClipWording, of=RefClipMetric):
    def _formula(self, match: ImageMatch) -> str:
        return (
            f"the harmonic mean of CLIPScore, {_clipscore(match):.3f}, "
            f"and the cosine with the nearest reference, {match.reference_cosine:.3f}"
        )


class ContextClipWording(ClipWording, of=ContextClipMetric):
    def _formula(self, match: ImageMatch) -> str:
        return (
            f"fit with the context {match.context_fit:.2f} · what the image adds to it {match.image_gain:.2f}"
        )
