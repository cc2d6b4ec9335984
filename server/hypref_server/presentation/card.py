"""What the hover and `hypref explain` say about one segment, before any markup."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from hypref import Alignment, Explanation, WordOrder
from hypref.scorer import Scorer
from hypref.text.excerpts import quote, shorten
from hypref.text.rules import Token, token_at
from hypref_server.engine.counterparts import word_alignment
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import segment_of
from hypref_server.presentation.difference import changes
from hypref_server.presentation.outline import Branch, outline

Style = Literal["plain", "strong", "label", "removed", "added"]

_UNCHANGED_CHARACTERS = 50  # a longer stretch between two changes is folded


class Span(NamedTuple):
    text: str
    style: Style = "plain"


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


def build_card(
    evaluation: Evaluation, index: int, offset: int | None = None, limit: int | None = None
) -> Card | None:
    """`offset` is the pointer's. Texts longer than `limit` characters are cut down to the part around it."""
    texts = evaluation.matching.texts(index)
    if texts is None:
        return None
    scorer, segment = evaluation.scorer, segment_of(texts)
    explanation = scorer.explain(segment)
    alignment = word_alignment(scorer, segment)
    names = evaluation.sides.reference_labels()
    share = (offset or 0) / max(1, len(segment.hypothesis))

    def text_line(label: str, text: str) -> Line:
        return Line(label, [Span(_window(text, share, limit)) if text.strip() else Span("(blank)", "label")])

    lines = [text_line("Source", texts.source)] if texts.source else []
    lines.append(text_line(names[alignment.reference], segment.references[alignment.reference]))
    label = "Diff" if len(names) == 1 else f"Diff to {names[alignment.reference]}"
    lines.append(Line(label, _difference(explanation, alignment, offset or 0, limit)))

    tokens = scorer.setup.rules.placed_tokens(segment.hypothesis)
    pointed = None if offset is None else token_at(tokens, offset)
    word = None if pointed is None else tokens[pointed]
    if word:
        lines.append(_word_line(scorer, explanation, word))
    lines += _metric_lines(scorer, explanation, alignment, names)

    order = next((detail for detail in explanation.details.values() if isinstance(detail, WordOrder)), None)
    others = [text_line(names[n], segment.references[n]) for n in segment.present if n != alignment.reference]
    tree = outline(order, segment.hypothesis) if order else None
    return Card(list(_headline(scorer, explanation)), lines, tree, others, word)


def _headline(scorer: Scorer, explanation: Explanation) -> Iterator[Span]:
    for number, metric in enumerate(scorer.headline):
        score = explanation.scores[metric.name]
        if number:
            yield Span(" · ")
        yield Span(metric.brief(score), "strong")
        yield Span(metric.basis(score))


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
            if isinstance(detail, WordOrder) and detail.reference != against:
                against = detail.reference
                spans.append(Span(f"against {names[against]}: "))
            spans.append(Span(each.describe(explanation.scores[each.name], detail)))
        yield Line(metric.label, spans)


def _difference(explanation: Explanation, alignment: Alignment, offset: int, limit: int | None) -> list[Span]:
    text = explanation.hypothesis
    found = changes(alignment, explanation.references[alignment.reference])
    if not found:
        return [Span("none", "label")]
    start, end = _window_bounds(len(text), offset, limit)
    spans = [Span("…")] if start else []
    done = start
    for change in found:
        if change.end < start or change.start > end:
            continue
        spans.append(Span(_fold(text[done : max(done, change.start)])))
        removed = text[max(change.start, start) : min(change.end, end)]
        wanted = _window(change.wanted, 0, limit)
        # A missing word has no spaces of its own in the hypothesis.
        space = Span(" " if " " in text or " " in explanation.references[alignment.reference] else "")
        if removed:
            spans += [Span(removed, "removed"), Span(wanted, "added")]
        else:
            spans += [space, Span(wanted, "added")] if change.start else [Span(wanted, "added"), space]
        done = min(change.end, end)
    return [*spans, Span(_fold(text[done:end])), Span("…" if end < len(text) else "")]


def _fold(text: str) -> str:
    if len(text) <= _UNCHANGED_CHARACTERS:
        return text
    return f"{' ' * text[0].isspace()}{shorten(text, _UNCHANGED_CHARACTERS - 10)}{' ' * text[-1].isspace()}"


def _window_bounds(length: int, centre: int, limit: int | None) -> tuple[int, int]:
    if limit is None or length <= limit:
        return 0, length
    # A text this long is seen through a narrow window, so that the figures below it stay in view.
    size = limit // 4
    start = max(0, min(centre - size // 2, length - size))
    return start, start + size


def _window(text: str, share: float, limit: int | None) -> str:
    start, end = _window_bounds(len(text), int(share * len(text)), limit)
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
