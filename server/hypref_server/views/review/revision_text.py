"""A revision in words and as JSON: each change, and the effort in all."""

from collections.abc import Iterator, Mapping, Sequence

from hypref.metrics.base import Score
from hypref.scorer import plain_scores
from hypref.text.excerpts import plural, shorten
from hypref_server import Json
from hypref_server.checks.base import Finding
from hypref_server.engine.file_findings import no_reference_notice
from hypref_server.engine.revision.changes import Effort, Revised, Revision
from hypref_server.files.document import Place
from hypref_server.views.findings.finding_reports import finding_report
from hypref_server.views.segment.word_edits import (
    CONTEXT_CHARACTERS,
    brief_difference,
    marked,
    word_difference,
    word_edits,
)


def source_now(revision: Revision, change: Revised) -> str | None:
    """A change's source; for a removed segment, the one that it had."""
    if change.kind == "removed":
        return change.earlier_source
    return revision.evaluation.matching.source_text(change.segment)


def describe_change(revision: Revision, change: Revised, context: int = CONTEXT_CHARACTERS) -> str:
    """A change on one line: the difference of its text, and of its source."""
    own = marked(brief_difference(change.before, change.after, context))
    source = source_now(revision, change) or ""
    if change.kind != "changed":
        return own or f"(blank) {shorten(source, 80)}".strip()
    if change.earlier_source is None:
        return own
    of_source = marked(brief_difference(change.earlier_source, source, context))
    return f"{own} Source: {of_source}" if change.is_touched else f"Only the source: {of_source}"


def change_places(revision: Revision, change: Revised) -> tuple[Place, Place]:
    """Where a change's first edit is. A removed segment is at the start of the next, or at the file's end."""
    segments = revision.evaluation.sides.hypothesis.segments
    if change.segment >= len(segments.texts):
        last = len(segments.texts) - 1
        end = segments.place(last, len(segments.texts[last])) if segments.texts else Place(0, 0)
        return end, end
    edits = word_edits(change.before, change.after) if change.kind == "changed" else []
    start, stop = edits[0][:2] if edits else (0, len(change.after))
    return segments.place(change.segment, start), segments.place(change.segment, stop)


def change_lines(revision: Revision) -> Iterator[str]:
    """Each change with its line and its HTER, for a terminal."""
    width = len(str(len(revision.evaluation.sides.hypothesis.document.lines)))
    for change in revision.changes:
        line = change_places(revision, change)[0].line + 1
        yield f"{line:>{width}}  {change_figure(revision, change):<10}  {describe_change(revision, change)}"


def change_figure(revision: Revision, change: Revised) -> str:
    """A changed segment's HTER; of another, that it is new or removed."""
    if change.kind != "changed":
        return change.kind
    if not change.is_touched:
        return "new source"
    return f"HTER {write_hter(revision.hter(change.before, change.after))}"


def change_id(revision: Revision, change: Revised) -> str | None:
    if change.kind != "removed":
        return revision.evaluation.sides.hypothesis.segments.id(change.segment)
    return revision.before.ids[change.origin or 0] if revision.before.ids else None


def with_changes(findings: Sequence[Json], revision: Revision) -> list[Json]:
    """A check's findings with the changes among them: as hints, since a change is no fault."""
    return sorted([*_change_findings(revision), *findings], key=lambda report: report["line"])


def _change_findings(revision: Revision) -> Iterator[Json]:
    path = revision.evaluation.sides.hypothesis.path
    for change in revision.changes:
        finding = Finding(change.kind, "hint", describe_change(revision, change))
        segment = None if change.kind == "removed" else change.segment + 1
        report = finding_report(path, finding, *change_places(revision, change))
        yield report | {"segment": segment, "id": change_id(revision, change)}


def effort_scores(effort: Effort) -> Mapping[str, Score]:
    """The figures that join a corpus's scores."""
    return {"hter": effort.hter, "touched": Score(effort.share, "touched|changed+new")}


def write_hter(score: Score) -> str:
    return "–" if score.score is None else f"{score.score:.{2 if 0 < score.score < 10 else 1}f}"


def write_share(effort: Effort) -> str:
    return "–" if effort.share is None else f"{effort.share:.1%}"


def count_changes(effort: Effort) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in effort.counts.items() if count) or "no change"


def effort_rows(revision: Revision) -> list[Json]:
    """HTER and the share touched, as `status_rows` words other scores."""
    if (effort := revision.effort) is None:
        return []
    hter, name = effort.hter, revision.earlier.name
    words = plural(int(hter.reference_length), revision.scorer.metrics["ter"].wording.token_name)
    segments = f"{effort.touched} of {plural(effort.segments, 'segment')}"
    said = {
        "hter": (f"HTER {write_hter(hter)}", f"{plural(hter.edits, 'edit')} in {words} since {name}"),
        "touched": (f"Touched {write_share(effort)}", f"{segments}: {count_changes(effort)}"),
    }
    return [
        {
            "brief": said[key][0],
            "change": "",
            "detail": said[key][1],
            "signature": score.signature,
            "headline": True,
        }
        for key, score in effort_scores(effort).items()
    ]


def describe_revision(revision: Revision) -> str:
    """One sentence on what has changed."""
    name, sides = revision.earlier.name, revision.evaluation.sides
    draft = f"{sides.hypothesis.path} ({sides.system})" if sides.system else sides.hypothesis.path
    if revision.earlier.draft is None or revision.effort is None:
        return f"{draft} is not in {name}, so all of it is new."
    effort = revision.effort
    figures = f"HTER {write_hter(effort.hter)}, {write_share(effort)} of the segments touched"
    return f"{draft} since {name}: {count_changes(effort)}{f'; {figures}' if revision.changes else ''}."


def revision_report(revision: Revision) -> Json:
    """A settled revision as JSON."""
    effort = revision.effort
    figures: Json = {"hter": effort.hter.score, "touched": effort.share} if effort else {}
    figures |= effort.counts.items() if effort else ()
    changes = [_change_report(revision, change) for change in revision.changes]
    return {
        "version": revision.earlier.name,
        "commit": revision.earlier.commit,
        **figures,
        "changes": changes,
    }


def with_effort(report: Json, revision: Revision) -> Json:
    """A corpus's report with HTER and the share touched among its scores, which it then no longer lacks."""
    scores = plain_scores(effort_scores(revision.effort)) if revision.effort else {}
    own, evaluation = report["corpus"], revision.evaluation
    lacking = None if own else no_reference_notice(evaluation.settings, evaluation.scorer)
    notices = [notice for notice in report["notices"] if notice != lacking]
    notices += [describe_revision(revision)] * (revision.earlier.draft is None)
    if revision.effort and revision.effort.hter.score is None and revision.effort.counts["changed"]:
        notices.append(
            "There is no HTER: a segment is too long to search for shifts. Split it into sentences."
        )
    pending = [*report["pending"], *(() if revision.rematching.done else ("hter", "touched"))]
    return report | {"corpus": own | scores | own, "notices": notices, "pending": pending}


def _change_report(revision: Revision, change: Revised) -> Json:
    return {
        "kind": change.kind,
        "segment": None if change.kind == "removed" else change.segment + 1,
        "earlier_segment": None if change.origin is None else change.origin + 1,
        "line": change_places(revision, change)[0].line + 1,
        "id": change_id(revision, change),
        "source": source_now(revision, change),
        "earlier_source": change.earlier_source,
        "before": None if change.kind == "new" else change.before,
        "after": None if change.kind == "removed" else change.after,
        "difference": [span._asdict() for span in word_difference(change.before, change.after)],
        "hter": revision.hter(change.before, change.after).score if change.kind == "changed" else None,
    }
