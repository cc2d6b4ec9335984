"""A segment's whole explanation, before any markup, as in `hypref explain` and the Line panel."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Literal, NamedTuple

from hypref.metrics.base import Score
from hypref.metrics.wer import Alignment
from hypref.scorer import Explanation, Scorer
from hypref.segment import Segment
from hypref.text.excerpts import naming_reference, quote
from hypref.text.rules import Token, token_at
from hypref_server.annotations.listing import Placed
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.explaining import Reasons, links_to_source, reasons_for
from hypref_server.engine.passages import passage_at, passage_scorer, same_passage
from hypref_server.engine.rows import Row, Texts
from hypref_server.views.review.annotation_text import describe_annotation
from hypref_server.views.safe_text import is_right_to_left
from hypref_server.views.segment.baseline_text import line_changes
from hypref_server.views.segment.difference import Span, difference_spans, window
from hypref_server.views.segment.order_tree import Branch, outline
from hypref_server.views.segment.peer_wordings import wording_spans, wordings

if TYPE_CHECKING:
    from hypref.metrics.coverage import SourceLinks

_SPACES = re.compile(" {3,}")  # where alternatives that were not chosen stood

# "drawn parts" are those of a score that the difference or the tree shows as well.
Topic = Literal[
    "passage", "note", "source", "reference", "other text", "difference", "word", "parts", "drawn parts"
]


class CardLine(NamedTuple):
    """A labelled line of a card."""

    label: str
    spans: Sequence[Span]
    topic: Topic = "note"
    focus: int = 0  # in a line that quotes a text, how far into it the pointer's place lies

    @property
    def right_to_left(self) -> bool:
        return is_right_to_left("".join(span.text for span in self.spans))


@dataclass(frozen=True)
class Card:
    """A segment's explanation."""

    headline: Sequence[Span]
    lines: Sequence[CardLine]
    tree: Branch | None
    after_tree: Sequence[CardLine]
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
    """A segment's card for the pointer at `offset`. Texts over `limit` characters are cut around it."""
    texts = evaluation.matching.texts(index)
    if texts is None:
        return None
    if not evaluation.scorer.metrics:
        share = (offset or 0) / max(1, len(texts.hypothesis))
        return source_card(texts.source, share, limit, annotations, blind=False)
    if offset is not None and texts.is_long:
        return _passage_card(evaluation, index, texts, offset, limit, annotations, baseline)
    before = evaluation.maker.line_scores(baseline) if baseline and not texts.is_long else None
    beside = _Beside(
        annotations,
        _peer_lines(evaluation, texts, index, offset),
        baseline.texts.hypothesis if baseline else None,
        before,
    )
    return _scored_card(evaluation, reasons_for(evaluation, texts), offset, limit, beside)


class _Beside(NamedTuple):
    """What a card shows beside a segment's own texts and scores."""

    annotations: Sequence[Placed]
    peers: Sequence[CardLine] = ()
    baseline: str | None = None
    baseline_scores: Mapping[str, Score] | None = None


def _passage_card(
    evaluation: Evaluation,
    index: int,
    texts: Texts,
    offset: int,
    limit: int | None,
    annotations: Sequence[Placed],
    baseline: Row | None,
) -> Card:
    """A long line's card: its scores as far as they are known, and all else of the words at `offset`."""
    passage = passage_at(texts.hypothesis, offset)
    card, lines = Card([], list(map(_annotation_line, annotations)), None, [], None), []
    if evaluation.sides.references:
        theirs = partial(same_passage, texts.hypothesis, passage)
        own = Texts(texts.hypothesis[passage], tuple(map(theirs, texts.references)), None)
        beside = _Beside(annotations, baseline=theirs(baseline.texts.hypothesis) if baseline else None)
        reasons = Reasons(passage_scorer(evaluation.scorer), own)
        card = _scored_card(evaluation, reasons, offset - passage.start, limit, beside)
        lines.append(CardLine("Passage", [Span("only the words around here: "), *card.headline], "passage"))

    if links := links_to_source(evaluation, index):
        lines += _linked_lines(evaluation.scorer, links, offset, limit)
    elif texts.source:  # nothing aligns it with the draft
        share = offset / max(1, len(texts.hypothesis))
        lines.append(_text_line("Source, roughly", texts.source, "source", share=share, limit=limit))
    headline = [Span("Whole line: being scored")]
    if (row := evaluation.rows[index]) and evaluation.maker.headline(row):
        is_current = row.texts[:2] == texts[:2]
        headline = [
            Span(f"Whole line{'' if is_current else ', before the edit'}: "),
            Span(evaluation.maker.headline(row), "strong"),
        ]
    word = card.word and card.word._replace(
        start=passage.start + card.word.start, end=passage.start + card.word.end
    )
    return replace(card, headline=headline, lines=[*lines, *card.lines], word=word)


def _linked_lines(scorer: Scorer, links: "SourceLinks", offset: int, limit: int | None) -> Iterator[CardLine]:
    """What a long line's word renders, and the source around that."""
    if (at := token_at(links.hypothesis_tokens, offset)) is not None:
        metric, word = scorer.metrics["coverage"], quote(links.hypothesis_tokens[at].text, 24)
        said = Span(f" {metric.wording.describe_word(links, offset)}")
        yield CardLine(metric.label, [Span(word, "strong"), said], "parts")
    yield _linked_source(links, offset, limit)


def _linked_source(links: "SourceLinks", offset: int, limit: int | None) -> CardLine:
    """The source, around what the linked word nearest to `offset` renders."""
    ours, theirs = links.hypothesis_tokens, links.source_tokens
    nearest = min(links.links, key=lambda link: abs(ours[link[0]].start - offset), default=None)
    share = theirs[nearest[1]].start / len(links.source) if nearest else 0
    return _text_line("Source", links.source, "source", share=share, limit=limit)


def _scored_card(
    evaluation: Evaluation, reasons: Reasons, offset: int | None, limit: int | None, beside: _Beside
) -> Card:
    scorer, segment = reasons.scorer, reasons.segment
    explanation, alignment = reasons.explanation(), reasons.alignment()
    names = evaluation.sides.reference_labels()
    text_line = partial(_text_line, share=(offset or 0) / max(1, len(segment.hypothesis)), limit=limit)

    reference = segment.references[alignment.reference]
    lines = [text_line("Source", segment.source, "source")] if segment.source else []
    if to_source := explanation.details.get("coverage"):
        lines = [_linked_source(to_source, offset or 0, limit)]
    lines += [text_line(names[alignment.reference], reference, "reference")] if names else []
    if beside.baseline == segment.hypothesis:
        lines.append(CardLine("Baseline", [Span("the same", "label")], "other text"))
    elif beside.baseline is not None:
        lines.append(text_line("Baseline", beside.baseline))
    lines += map(_annotation_line, beside.annotations)
    if names:
        label = "Diff" if len(names) == 1 else f"Diff to {names[alignment.reference]}"
        spans, focus = difference_spans(segment.hypothesis, reference, alignment, offset or 0, limit)
        lines.append(CardLine(label, spans, "difference", focus))
    lines += beside.peers

    links = None if names else to_source
    tokens = links.hypothesis_tokens if links else reasons.tokens()
    pointed = None if offset is None else token_at(tokens, offset)
    word = None if pointed is None else tokens[pointed]
    if word:  # with the source alone, what the word renders is the first thing that a hover should say
        line = _word_line(scorer, explanation, word, min(offset or 0, word.end - 1), names)
        lines.append(line._replace(topic="parts" if links else "word"))
    lines += metric_lines(scorer, explanation, names)

    orders = (explanation.details[metric.name] for metric in scorer.order_metrics)
    order = next((order for order in orders if order.tree), links and links.order)
    others = [text_line(names[n], segment.references[n]) for n in segment.present if n != alignment.reference]
    tree = outline(order, segment.hypothesis, links.links if links else ()) if order else None
    if links and tree:
        lines.append(
            CardLine("Order", [Span("drawn against the source's; a swap is no error")], "drawn parts")
        )
    before = beside.baseline_scores or explanation.scores
    image = caption_image(evaluation, segment)
    return Card(list(_headline(scorer, explanation, before, names)), lines, tree, others, word, image)


def caption_image(evaluation: Evaluation, segment: Segment) -> str | None:
    """The path of the image that a caption describes, if the settings that name it are trusted."""
    images = (
        segment.attached.get(each.key) for each in evaluation.scorer.attachments if each.holds == "images"
    )
    return None if evaluation.settings.model_refusal else next(filter(None, images), None)


def source_card(
    source: str | None, share: float, limit: int | None, annotations: Sequence[Placed], blind: bool
) -> Card:
    """The card for a blind review, or a draft without a reference: nothing from one, not even a score."""
    lines = [] if source is None else [_text_line("Source", source, "source", share=share, limit=limit)]
    lines += map(_annotation_line, annotations)
    title = "Blind review" if blind else "No scores"
    reason = "the reference is hidden" if blind else "there is no reference"
    return Card([Span(title, "strong"), Span(f": {reason}")], lines, None, [], None)


def _text_line(
    label: str, text: str, topic: Topic = "other text", *, share: float, limit: int | None
) -> CardLine:
    span = Span(window(_SPACES.sub(" ", text), share, limit)) if text.strip() else Span("(blank)", "label")
    return CardLine(label, [span], topic, int(share * len(span.text)))


def _annotation_line(annotation: Placed) -> CardLine:
    return CardLine("Review", [Span(describe_annotation(annotation))])


def _reference_name(detail: object, names: Sequence[str]) -> str | None:
    """The name of the one reference that a score is against, if there are several to tell apart."""
    index: int | None = getattr(detail, "reference", None)
    return names[index] if index is not None and len(names) > 1 else None


def _headline(
    scorer: Scorer, explanation: Explanation, baseline: Mapping[str, Score], names: Sequence[str]
) -> Iterator[Span]:
    changes = line_changes(scorer, baseline, explanation.scores)
    for number, metric in enumerate(scorer.headline):
        score = explanation.scores[metric.name]
        if number:
            yield Span(" · ")
        yield Span(metric.wording.brief(score), "strong")
        name = _reference_name(explanation.details[metric.name], names)
        yield Span(changes[metric.name] + (f" against {name}" if name else "") + metric.wording.basis(score))


def _word_line(
    scorer: Scorer, explanation: Explanation, word: Token, offset: int, names: Sequence[str]
) -> CardLine:
    """What a word does to each score. A metric that cuts it further speaks of the part at `offset`."""
    spans: list[Span] = []
    for metric in scorer.headline:
        detail = explanation.details[metric.name]
        if said := metric.wording.describe_word(detail, offset):
            name = _reference_name(detail, names)
            named = naming_reference(said, name)
            label = f"{metric.label} ({name})" if name and named == said else metric.label
            spans += [Span(f"{' · ' if spans else ''}{label}: {named}")]
    written = quote(explanation.hypothesis[word.start : word.end], 24)
    return CardLine("Word", [Span(written, "strong"), Span(" "), *spans], "word")


def metric_lines(scorer: Scorer, explanation: Explanation, names: Sequence[str]) -> Iterator[CardLine]:
    """A line for each headline metric, which its variants share."""
    for metric in scorer.headline:
        variants = [other for other in scorer.metrics.values() if other.variant_of == metric.name]
        spans: list[Span] = []
        against = None
        for each in (metric, *variants):
            detail = explanation.details[each.name]
            if spans:
                spans += [Span(" · "), Span(each.label, "label"), Span(" ")]
            if (name := _reference_name(detail, names)) not in (against, None):
                against = name
                spans.append(Span(f"against {name}: "))
            spans.append(Span(each.wording.describe(explanation.scores[each.name], detail)))
        is_drawn = isinstance(explanation.details[metric.name], Alignment) or metric.judges_order
        yield CardLine(metric.label, spans, "drawn parts" if is_drawn else "parts")


def _peer_lines(evaluation: Evaluation, texts: Texts, index: int, offset: int | None) -> list[CardLine]:
    """How the peers put the words of the likely error at `offset`, if there is one."""
    if offset is None or not texts.peers or texts.is_long:  # aligning a long line with each peer would stall
        return []
    marks = (finding for finding in evaluation.findings(index) if finding.code == "likely-error")
    mark = next((mark for mark in marks if mark.start <= offset <= mark.end), None)
    if mark is None:
        return []
    counts = wordings(evaluation.scorer.setup.rules, texts.hypothesis, mark.start, mark.end, texts.peers)
    return [CardLine("Peers", wording_spans(counts))] if counts else []
