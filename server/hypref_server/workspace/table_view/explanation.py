"""What the table's selected row opens to: each score's parts, the tree, the links of its words, its image."""

from collections.abc import Container, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path

from hypref.alignment.links import Link
from hypref.metrics.order import WordOrder
from hypref.segment import Segment
from hypref.text.rules import Token, token_at
from hypref_server import Json
from hypref_server.engine.attachments.images import ImageFolder
from hypref_server.engine.explaining import links_to_source, reasons_for
from hypref_server.engine.rows import segment_of
from hypref_server.errors import InputError
from hypref_server.files.utf16 import code_point_offset, utf16_offsets
from hypref_server.views.segment.card import caption_image, metric_lines
from hypref_server.views.segment.card_markup import thumbnail_uri
from hypref_server.views.segment.difference import written
from hypref_server.views.segment.marked_row import order_tree
from hypref_server.workspace.blind import with_blindness
from hypref_server.workspace.draft import Draft

_MOST_WORDS = 120  # on each side of the drawing
_MOST_SINGLE_WORDS = 30  # more would not fit a line, so then one line joins each run of words


def explain_row(draft: Draft, index: int, stretch: range, trusted: bool) -> Json:
    """A segment's explanation. Links are given for the words in a `stretch`, such as one piece."""
    evaluation, texts = draft.evaluation, draft.evaluation.matching.texts(index)
    path = _image(draft, index, trusted)
    image = {"image": thumbnail_uri(path)} if path else {}
    if texts is None or not evaluation.scorer.metrics:
        return {"lines": []} | image
    scorer, reasons = evaluation.scorer, reasons_for(evaluation, texts)
    explanation, names = reasons.explanation(), evaluation.sides.reference_labels()
    lines = metric_lines(scorer, explanation, names)
    orders = [explanation.details[metric.name] for metric in scorer.order_metrics] if names else []
    trees = (order_tree(order, texts.hypothesis, names) for order in orders if order.moves)
    return image | {
        "lines": [[line.label, "".join(span.text for span in line.spans)] for line in lines],
        "tree": next(filter(None, trees), None),
        "links": _links(orders[0], reasons.segment, stretch, names) if orders else None,
    }


def _image(draft: Draft, index: int, trusted: bool) -> str | None:
    """The image that a metric reads, also in a blind review; else that of its id in `images` beside it."""
    whole = with_blindness(draft.session, False).evaluation or draft.evaluation
    texts, id = whole.matching.texts(index), whole.sides.hypothesis.segments.id(index)
    if named := texts and caption_image(whole, segment_of(texts)):
        return named
    folder = draft.path.with_name("images")
    with suppress(OSError, InputError):
        return _images_in(folder, folder.stat().st_mtime_ns).find(id, 0) if trusted and id else None
    return None


@lru_cache(maxsize=1)
def _images_in(folder: Path, _stamp: int) -> ImageFolder:
    return ImageFolder(folder)


def linked_spans(draft: Draft, index: int, offset: int, in_source: bool) -> Json | None:
    """Both ends of the links of the word at an offset of the draft or its source, all in UTF-16 units."""
    links = links_to_source(draft.evaluation, index)
    shown_source = draft.evaluation.matching.source_text(index)  # `coverage.source` may name another
    if links is None or links.source != shown_source:
        return None
    texts = {"draft": draft.text(index), "source": links.source}
    own, other = ("source", "draft") if in_source else ("draft", "source")
    tokens, follow = (
        (links.source_tokens, links.rendering) if in_source else (links.hypothesis_tokens, links.rendered)
    )
    offset = code_point_offset(texts[own], offset)
    if (word := token_at(tokens, offset)) is None or not (linked := follow(offset)):
        return None
    spans = {own: [tokens[word][1:]], other: linked}
    return {kind: [utf16_offsets(texts[kind], list(span)) for span in spans[kind]] for kind in texts}


def _links(order: WordOrder, segment: Segment, stretch: range, names: Sequence[str]) -> Json | None:
    """The words of both sides, and for each link its place on each and whether it has moved."""
    own = [at for at, token in enumerate(order.hypothesis_tokens) if token.start in stretch][:_MOST_WORDS]
    links = [link for link in order.links if own and own[0] <= link[0] <= own[-1]]
    if not links:
        return None
    other = range(len(order.reference_tokens))
    if len(other) > _MOST_WORDS:  # a word that is linked from afar would stretch the drawing over the text
        places = sorted(there for _, there in links)
        middle = places[len(places) // 2]
        places = [there for there in places if abs(there - middle) < _MOST_WORDS // 2]
        other = range(places[0], places[-1] + 1)
    moved = {at for move in order.moves for at in move.hypothesis}
    links = [link for link in links if link[1] in other]
    runs = (
        _runs(links, moved) if max(len(own), len(other)) > _MOST_SINGLE_WORDS else [[each] for each in links]
    )
    above, heres = _parts(segment.hypothesis, order.hypothesis_tokens, range(own[0], own[-1] + 1), runs, 0)
    below, theres = _parts(segment.references[order.reference], order.reference_tokens, other, runs, 1)
    return {
        "label": names[order.reference],
        "own": above,
        "other": below,
        "links": [[*ends, run[0][0] in moved] for run, *ends in zip(runs, heres, theres, strict=True)],
    }


def _runs(links: Sequence[Link], moved: Container[int]) -> list[list[Link]]:
    """The links in runs that have the same order on both sides, and have all moved or all stayed."""
    ranks = {there: rank for rank, there in enumerate(sorted(there for _, there in links))}
    groups = groupby(enumerate(links), key=lambda each: (ranks[each[1][1]] - each[0], each[1][0] in moved))
    return [[link for _, link in group] for _, group in groups]


def _parts(
    text: str, tokens: Sequence[Token], shown: range, runs: Sequence[Sequence[Link]], side: int
) -> tuple[list[str], list[int]]:
    """One side's words, cut where each run starts and ends, and for each run the number of its part."""
    ends = {at for run in runs for at in (run[0][side], run[-1][side] + 1)}
    cuts = sorted({shown.start, shown.stop, *ends})
    parts = [written(text, tokens, range(*span)) for span in pairwise(cuts)]
    return parts, [cuts.index(run[0][side]) for run in runs]
