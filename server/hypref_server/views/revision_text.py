"""A revision in words and as JSON: each change with its word difference, and the effort in all."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from rapidfuzz.distance import LCSseq

from hypref.metrics.base import Score
from hypref.scorer import plain_scores
from hypref.text.excerpts import plural, shorten
from hypref.text.words import WHOLE_WORDS
from hypref_server import Json
from hypref_server.checks.base import Finding
from hypref_server.engine.file_findings import no_reference_notice
from hypref_server.engine.revision.changes import Effort, Revised, Revision
from hypref_server.files.document import Place
from hypref_server.views.difference import Change, Span
from hypref_server.views.report import finding_report

_CONTEXT_CHARACTERS = 30  # that a one-line difference keeps on either side of an edit
_LONGEST_EDIT = 400  # characters, in a one-line difference
_MARKS = {"removed": "[-{}-]", "added": "{{+{}+}}"}  # as git's word diff has them
_VISIBLE_SPACES = str.maketrans({" ": "␣", "\u00a0": "⍽", "\u202f": "⍽", "\t": "⇥", "\n": "↵"})


def word_edits(before: str, after: str) -> list[Change]:
    """Each stretch of `after` that `before` words otherwise. Case, punctuation and spacing count."""
    old, new = WHOLE_WORDS.spans(before), WHOLE_WORDS.spans(after)
    blocks = LCSseq.editops(WHOLE_WORDS.split(before), WHOLE_WORDS.split(after)).as_matching_blocks()
    kept = [(old[block.a + at], new[block.b + at]) for block in blocks for at in range(block.size)]
    # “ice cream” against “ice-cream” reads better whole than as a space against a hyphen.
    joints = [
        (one, two)
        for one, two in pairwise(kept)
        if _joins(before[one[0][1] : two[0][0]], after[one[1][1] : two[1][0]])
    ]
    kept = sorted(set(kept).difference(*joints))
    edits, there, here = [], 0, 0
    for was, now in [*kept, ((len(before),) * 2, (len(after),) * 2)]:
        gone, come = before[there : was[0]], after[here : now[0]]
        if gone != come:
            head = int(gone[:1] == come[:1] == " ")
            tail = int(gone[head:][-1:] == come[head:][-1:] == " ")
            edits.append(Change(here + head, now[0] - tail, gone[head : len(gone) - tail]))
        there, here = was[1], now[1]
    return edits


def _joins(one: str, other: str) -> bool:
    """Whether two words have only a space between them in one text, and none in the other."""
    return any(
        gap.isspace() and len(joint) < 2 and not joint.isspace()
        for gap, joint in ((one, other), (other, one))
    )


def word_difference(before: str, after: str) -> list[Span]:
    """Two texts in one. The plain and the removed spans give `before`; the plain and the added, `after`."""
    spans, done = [], 0
    for start, end, earlier in word_edits(before, after):
        spans += [Span(after[done:start]), Span(earlier, "removed"), Span(after[start:end], "added")]
        done = end
    return [span for span in (*spans, Span(after[done:])) if span.text]


def version_marks(texts: Sequence[str]) -> list[dict[str, list[int]]]:
    """For each of a text's versions, the words that are `gone` in the next, and that have `come` in it."""
    marks: list[dict[str, list[int]]] = [defaultdict(list) for _ in texts]
    for (before, old), (after, new) in pairwise(zip(texts, marks, strict=True)):
        there = here = 0
        for text, style in word_difference(before, after):
            old["gone"] += [there, there + len(text)] * (style == "removed")
            new["come"] += [here, here + len(text)] * (style == "added")
            there, here = there + len(text) * (style != "added"), here + len(text) * (style != "removed")
    return marks


def visible(text: str) -> str:
    """An edit's text, with signs for its spaces if it has nothing else."""
    return text if text.strip() else text.translate(_VISIBLE_SPACES)


def brief_difference(before: str, after: str, context: int = _CONTEXT_CHARACTERS) -> list[Span]:
    """A word difference for one line, which keeps only so many characters around the edits."""
    spans = word_difference(before, after)
    return [
        Span(_around(span.text, context * (number > 0), context * (number < len(spans) - 1)))
        if span.style == "plain"
        else Span(visible(_around(span.text, _LONGEST_EDIT // 2, _LONGEST_EDIT // 2)), span.style)
        for number, span in enumerate(spans)
    ]


def _around(text: str, head: int, tail: int) -> str:
    """The whole words within so many characters of a text's two ends."""
    if len(text) <= head + tail + 10:
        return text
    first, last = text[:head], text[len(text) - tail :]
    return f"{first[: first.rfind(' ') + 1] or first}…{last[max(0, last.find(' ')) :]}"


def marked(spans: Sequence[Span]) -> str:
    return "".join(_MARKS.get(span.style, "{}").format(span.text) for span in spans)


def source_now(revision: Revision, change: Revised) -> str | None:
    """A change's source; for a removed segment, the one that it had."""
    if change.kind == "removed":
        return change.earlier_source
    return revision.evaluation.matching.source_text(change.segment)


def describe_change(revision: Revision, change: Revised, context: int = _CONTEXT_CHARACTERS) -> str:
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
