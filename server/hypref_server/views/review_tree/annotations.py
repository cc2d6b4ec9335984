"""A review's annotations and the findings that it has dismissed."""

from hypref.text.excerpts import quote
from hypref_server.annotations.mqm import NO_ERROR
from hypref_server.annotations.review import Dismissed, Placed, Review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.views.annotation_text import describe_annotation, progress_detail
from hypref_server.views.review_tree.rows import Listing, TreeRow, listing


def annotation_rows(review: Review, limit: int) -> Listing:
    """Lines that are fine have a node of their own: there are many, and little to say of them."""
    errors = [each for each in review.placed() if each.category != NO_ERROR]
    fine = len(review.placed()) - len(errors)
    problems = [TreeRow(text, "", text, "warning", text) for text in review.problems]
    others = [("fine", "Nothing wrong", fine), ("dismissed", "Dismissed findings", len(review.dismissed()))]
    nodes = [TreeRow(key, label, f"{count:,}", children="collapsed") for key, label, count in others if count]
    listed = Listing([]) if nodes and not errors else listing(errors, _annotation_row, limit, "None yet")
    return Listing([*problems, *nodes, *listed.rows], listed.more)


def mqm_rows(review: Review) -> list[TreeRow]:
    progress = review.progress()
    if progress.mqm is None:
        return []
    if progress.mqm_open is None:
        left = "of lines that have changed since"
    else:
        left = (
            "per reviewed line"
            if progress.mqm_open == progress.mqm
            else f"{progress.mqm_open:.2f} still open"
        )
    if (raters := len(review.raters())) > 1:
        left += f", {raters} raters"
    # The key has a space, so that it is not the name of an imported score.
    return [TreeRow("own mqm", f"MQM {progress.mqm:.2f}", left, tooltip=progress_detail(progress))]


def fine_rows(review: Review, limit: int) -> Listing:
    return listing([each for each in review.placed() if each.category == NO_ERROR], _annotation_row, limit)


def dismissed_rows(evaluation: Evaluation, review: Review, limit: int) -> Listing:
    def row(each: Dismissed) -> TreeRow:
        segments = evaluation.sides.hypothesis.segments
        start = None if each.segment is None else segments.place(each.segment, 0)
        label = f"{start.line + 1}" if start else "Line gone"
        return TreeRow(each.id, label, each.message, "dismissed", each.message, span=start and (start, start))

    return listing(review.dismissed(), row, limit)


def _annotation_row(each: Placed) -> TreeRow:
    line = each.start.line + 1 if each.start else "Line gone"
    what = "Nothing wrong" if each.category == NO_ERROR else each.category.rpartition("/")[2]
    details = [quote(each.text) if each.text.strip() else "", each.comment]
    kind = each.state if each.state != "open" else each.severity
    return TreeRow(
        each.id,
        f"{line}: {what}",
        " ".join(filter(None, details)),
        f"annotation-{'fine' if each.category == NO_ERROR else kind}",
        describe_annotation(each),
        span=(each.start, each.end) if each.start and each.end else None,
    )
