"""What the hover and `hypref explain` say about one segment, before any markup."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from hypref.metrics.base import Score
from hypref.metrics.order import WordOrder
from hypref.metrics.wer import Alignment
from hypref.results import Explanation
from hypref.scorer import Scorer
from hypref.text.excerpts import quote
from hypref.text.rules import Token, token_at
from hypref_server.annotations.review import Placed
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.explaining import reasons_for
from hypref_server.engine.rows import Row
from hypref_server.views.annotation_text import describe_annotation
from hypref_server.views.baseline_text import line_changes
from hypref_server.views.outline import Branch, outline
from hypref_server.views.peer_wording import peer_lines
from hypref_server.views.spans import Span, difference_spans, window

_SPACES = re.compile(" {3,}")  # where alternatives that were not chosen stood


class Line(NamedTuple):
    label: str
    spans: Sequence[Span]


@dataclass(frozen=True)
class Card:
    """The most useful part comes first: a hover shows about twelve lines before it scrolls."""

    headline: Sequence[Span]
    lines: Sequence[Line]
    tree: Branch | None
    after_tree: Sequence[Line]
    word: Token | None  # the one that is explained
    image: str | None = None  # the path of the one that a caption describes


def build_card(
    evaluation: Evaluation,
    index: int,
    offset: int | None = None,
    limit: int | None = None,
    annotations: Sequence[Placed] = (),
    baseline: Row | None = None,
) -> Card | None:
    """`offset` is the pointer's. Texts longer than `limit` characters are cut down to the part around it."""
    texts = evaluation.matching.texts(index)
    if texts is None:
        return None
    if not evaluation.scorer.metrics:
        return source_card(
            texts.source, (offset or 0) / max(1, len(texts.hypothesis)), limit, annotations, blind=False
        )
    scorer, reasons = evaluation.scorer, reasons_for(evaluation, texts)
    segment, explanation, alignment = reasons.segment, reasons.explanation(), reasons.alignment()
    names = evaluation.sides.reference_labels()
    text_line = partial(_text_line, share=(offset or 0) / max(1, len(segment.hypothesis)), limit=limit)

    reference = segment.references[alignment.reference]
    lines = [text_line("Source", texts.source)] if texts.source else []
    lines += [text_line(names[alignment.reference], reference)] if names else []
    if baseline:
        same = baseline.texts.hypothesis == segment.hypothesis
        lines.append(
            Line("Baseline", [Span("the same", "label")])
            if same
            else text_line("Baseline", baseline.texts.hypothesis)
        )
    lines += map(_annotation_line, annotations)
    if names:
        label = "Diff" if len(names) == 1 else f"Diff to {names[alignment.reference]}"
        spans = difference_spans(segment.hypothesis, reference, alignment, offset or 0, limit)
        lines.append(Line(label, spans))
    if offset is not None:
        lines += [Line(*wording) for wording in peer_lines(evaluation, texts, index, offset)]

    tokens = reasons.tokens()
    pointed = None if offset is None else token_at(tokens, offset)
    word = None if pointed is None else tokens[pointed]
    if word:
        lines.append(_word_line(scorer, explanation, word))
    lines += _metric_lines(scorer, explanation, alignment, names)

    orders = (detail for detail in explanation.details.values() if isinstance(detail, WordOrder))
    order = next((order for order in orders if order.tree), None)
    others = [text_line(names[n], segment.references[n]) for n in segment.present if n != alignment.reference]
    tree = outline(order, segment.hypothesis) if order else None
    before = evaluation.maker.line_scores(baseline) if baseline and not texts.is_long else explanation.scores
    images = (path for key, path in texts.attached if key.endswith(".images") and path)
    image = None if evaluation.settings.model_refusal else next(images, None)
    return Card(list(_headline(scorer, explanation, before)), lines, tree, others, word, image)


def source_card(
    source: str | None, share: float, limit: int | None, annotations: Sequence[Placed], blind: bool
) -> Card:
    """For a blind review, or a draft without a reference: nothing taken from one, not even a score."""
    lines = [] if source is None else [_text_line("Source", source, share, limit)]
    lines += map(_annotation_line, annotations)
    title, reason = (
        ("Blind review", "the reference is hidden") if blind else ("No scores", "there is no reference")
    )
    return Card([Span(title, "strong"), Span(f": {reason}")], lines, None, [], None)


def _text_line(label: str, text: str, share: float, limit: int | None) -> Line:
    return Line(
        label,
        [Span(window(_SPACES.sub(" ", text), share, limit)) if text.strip() else Span("(blank)", "label")],
    )


def _annotation_line(annotation: Placed) -> Line:
    return Line("Review", [Span(describe_annotation(annotation))])


def _headline(scorer: Scorer, explanation: Explanation, baseline: Mapping[str, Score]) -> Iterator[Span]:
    changes = line_changes(scorer, baseline, explanation.scores)
    for number, metric in enumerate(scorer.headline):
        score = explanation.scores[metric.name]
        if number:
            yield Span(" · ")
        yield Span(metric.brief(score), "strong")
        yield Span(changes[metric.name] + metric.basis(score))


def _word_line(scorer: Scorer, explanation: Explanation, word: Token) -> Line:
    spans: list[Span] = []
    for metric in scorer.headline:
        if said := metric.describe_word(explanation.details[metric.name], word.start):
            spans += [Span(f"{' · ' if spans else ''}{metric.label}: {said}")]
    return Line(
        "Word", [Span(quote(explanation.hypothesis[word.start : word.end], 24), "strong"), Span(" "), *spans]
    )


def _metric_lines(
    scorer: Scorer, explanation: Explanation, alignment: Alignment, names: list[str]
) -> Iterator[Line]:
    """A variant shares the line of the metric that it varies."""

    for metric in scorer.headline:
        variants = [other for other in scorer.metrics.values() if other.variant_of == metric.name]
        spans: list[Span] = []
        against = alignment.reference
        for each in (metric, *variants):
            detail = explanation.details[each.name]
            if spans:
                spans += [Span(" · "), Span(each.label, "label"), Span(" ")]
            if names and (own := getattr(detail, "reference", against)) not in (against, None):
                against = own
                spans.append(Span(f"against {names[against]}: "))
            spans.append(Span(each.describe(explanation.scores[each.name], detail)))
        yield Line(metric.label, spans)
