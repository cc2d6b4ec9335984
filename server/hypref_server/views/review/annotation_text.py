"""Annotations and a review's progress, in words."""

from hypref.text.excerpts import plural, quote
from hypref_server.annotations.listing import Placed, Progress
from hypref_server.annotations.review import Review
from hypref_server.checks.base import Finding

REVIEWED, CHANGED = "✓", "changed since review"  # the marks of a review in a line's hint


def verdict(annotation: Placed) -> str:
    """An annotation's category and severity."""
    if annotation.is_approval:
        return "Reviewed, nothing wrong"
    return f"{annotation.category}, {annotation.severity}"


def describe_annotation(annotation: Placed, quoting: bool = True) -> str:
    """An annotation in a line. Without `quoting`, its marked text is left out unless it has changed."""
    changed = annotation.state != "open"
    text = f": {quote(annotation.text, 60)}" if annotation.text.strip() and (quoting or changed) else ""
    state = " (edited since)" if annotation.is_approval else f" ({annotation.status})"
    comment = f" — {annotation.comment}" if annotation.comment else ""
    return (
        suggested_by(annotation)
        + verdict(annotation)
        + (state if changed else "")
        + text
        + in_source(annotation)
        + byline(annotation)
        + comment
    )


def suggested_by(suggestion: Placed) -> str:
    """The words before a suggestion's verdict; none for an annotation."""
    if suggestion.suggested_by is None:
        return ""
    sure = "" if suggestion.confidence is None else f" ({suggestion.confidence:.0%})"
    return f"{suggestion.suggested_by or 'A model'} suggests{sure}: "


def in_source(annotation: Placed) -> str:
    return f" at {quote(annotation.source.text, 60)} in the source" if annotation.source else ""


def byline(annotation: Placed) -> str:
    """Who made an annotation, if the review has several raters."""
    return f" by {annotation.rater}" if annotation.among_raters and annotation.rater else ""


def annotation_finding(annotation: Placed) -> Finding:
    """An annotation as a finding, without a place. Only an error that is still there gets a squiggle."""
    pending = annotation.state == "open" and not annotation.is_approval
    code = "annotation" if annotation.suggested_by is None else "suggestion"
    return Finding(code, "information" if pending else "hint", describe_annotation(annotation, False))


def review_findings(review: Review) -> list[Finding]:
    """Findings about the annotations as a whole: the sidecar's problems, and orphans."""
    findings = [Finding("sidecar", "warning", problem) for problem in review.problems]
    if orphaned := review.progress().orphaned:
        message = (
            f"The line of {plural(orphaned, 'annotation')} is gone. "
            "Nothing is lost: the review view and `hypref annotations list` show them."
        )
        findings.append(Finding("annotation", "information", message))
    return findings


def progress_brief(progress: Progress) -> str:
    """A review's progress for the status bar. It has no MQM score once no line is as it was judged."""
    changed = f" · {progress.changed} changed since review" if progress.changed else ""
    mqm = f" · MQM {progress.mqm:.2f}" if progress.reviewed and progress.mqm is not None else ""
    return f"{progress.reviewed}/{progress.segments} reviewed{changed}{mqm}"


def error_counts(progress: Progress) -> str:
    """A review's errors by status, such as `2 open, 1 changed`; empty if it has none."""
    return ", ".join(f"{count} {state}" for state, count in progress.statuses().items() if count)


def progress_detail(progress: Progress) -> str:
    """The tooltip for `progress_brief`."""
    said = [f"Errors: {error_counts(progress) or 'none'}."]
    if progress.mqm_open is not None:
        said.append(
            "MQM is the mean penalty of a line as it was judged, so lower is better; "
            f"for the open errors of the reviewed lines it is {progress.mqm_open:.2f}."
        )
    if progress.changed:
        said.append(
            f"Changed since review, other than at a marked error: {plural(progress.changed, 'line')}."
        )
    return " ".join(said)
