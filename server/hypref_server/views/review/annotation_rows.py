"""The review view's rows for annotations, suggestions and dismissed findings."""

from collections.abc import Iterator, Sequence
from functools import partial

from hypref.text.excerpts import quote
from hypref_server.annotations.listing import Placed
from hypref_server.annotations.live import Dismissed
from hypref_server.annotations.review import Review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.views.review.annotation_text import byline, describe_annotation, progress_detail
from hypref_server.views.review.tree_rows import Children, TreeRow, line_row, listing, warning_row

_CHANGED = (
    "Lines that have been edited, other than at a marked error, since they were judged. Read them again."
)


def annotation_rows(
    evaluation: Evaluation, review: Review, blind: bool, path: Sequence[str], limit: int
) -> Children:
    """The annotations. A blind review hides dismissals, whose messages may quote the reference."""
    match path:
        case []:
            return _marked_rows(review, blind, limit)
        case ["changed"]:
            return listing(review.changed(), partial(line_row, evaluation), limit)
        case ["fine"]:
            fine = [each for each in review.placed() if each.is_approval]
            return listing(fine, _annotation_row, limit)
        case ["dismissed"] if not blind:
            return listing(review.dismissed(), partial(_dismissed_row, evaluation), limit)
    return Children([])


def _marked_rows(review: Review, blind: bool, limit: int) -> Children:
    """The marked errors. Lines that are fine have a node of their own: there is little to say of them."""
    errors = [each for each in review.placed() if not each.is_approval]
    fine, changed = len(review.placed()) - len(errors), review.progress().changed
    changes = TreeRow("changed", "Changed since review", f"{changed:,}", "changed", _CHANGED, "collapsed")
    others = [("fine", "Nothing wrong", fine), ("dismissed", "Dismissed findings", len(review.dismissed()))]
    nodes = [TreeRow(key, label, f"{count:,}", children="collapsed") for key, label, count in others if count]
    rows, more = Children([]) if nodes and not errors else listing(errors, _annotation_row, limit, "None yet")
    nodes = [row for row in nodes if not (blind and row.key == "dismissed")]
    return Children([*([changes] if changed else []), *_rater_rows(review), *nodes, *rows], more)


def _rater_rows(review: Review) -> Iterator[TreeRow]:
    """The sidecar's problems, and what the user can say about other raters' marks."""
    yield from map(warning_row, review.problems)
    if review.unclaimed:
        yield TreeRow("claim", f"{review.unclaimed:,} without a rater", "are they yours?", "claim")
    if review.hides_others or len(review.raters()) > 1:
        yield TreeRow(
            "others", "Other raters' marks", kind="others-off" if review.hides_others else "others-on"
        )


def mqm_rows(review: Review) -> list[TreeRow]:
    progress = review.progress()
    if progress.mqm is None:
        return []
    if progress.mqm_open is None:
        left = "of lines that have changed since"
    elif progress.mqm_open == progress.mqm:
        left = "per reviewed line"
    else:
        left = f"{progress.mqm_open:.2f} still open"
    if (raters := len(review.raters())) > 1:
        left += f", {raters} raters"
    # The key has a space, so that it is not the name of an imported score.
    return [TreeRow("own mqm", f"MQM {progress.mqm:.2f}", left, tooltip=progress_detail(progress))]


def _dismissed_row(evaluation: Evaluation, each: Dismissed) -> TreeRow:
    start = None if each.segment is None else evaluation.sides.hypothesis.segments.place(each.segment, 0)
    label = f"{start.line + 1}" if start else "Line gone"
    return TreeRow(each.id, label, each.message, "dismissed", each.message, span=start and (start, start))


def suggestion_row(each: Placed) -> TreeRow:
    row, sure = _annotation_row(each), "" if each.confidence is None else f"{each.confidence:.0%} "
    return row._replace(description=sure + row.description, kind="suggestion")


def _annotation_row(each: Placed) -> TreeRow:
    line = each.start.line + 1 if each.start else "Line gone"
    what = "Nothing wrong" if each.is_approval else each.category.rpartition("/")[2]
    marked = each.source.text if each.source else each.text
    details = ["changed" if each.status == "changed" and not each.is_approval else ""]
    details += [quote(marked) if marked.strip() else "", byline(each).strip(), each.comment]
    kind = each.status if each.status != "open" else each.severity
    return TreeRow(
        each.id,
        f"{line}: {what}",
        " ".join(filter(None, details)),
        f"annotation-{'fine' if each.is_approval else kind}",
        describe_annotation(each),
        span=(each.start, each.end) if each.start and each.end else None,
    )
