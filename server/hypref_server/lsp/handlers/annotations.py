"""A review's annotations, and the commands that change them. Each answers once the change is on disk."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types

from hypref_server import Json
from hypref_server.annotations.anchoring.placing import source_selection
from hypref_server.annotations.exchange.exporting import (
    EXPORT_FORMATS,
    export_bytes,
    export_name,
    export_notices,
    write_export,
)
from hypref_server.annotations.listing import Placed
from hypref_server.annotations.mqm import offered_severities, typology
from hypref_server.annotations.scorecard import build_scorecard
from hypref_server.annotations.store.records import SourceSpan
from hypref_server.errors import InputError
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.server import HyprefServer, field, optional_string, path_in, string
from hypref_server.views.review.scorecard_files import SCORECARD_FORMATS, scorecard_bytes, write_scorecard
from hypref_server.workspace.draft import Draft


def _draft(ls: HyprefServer, params: Any) -> Draft:
    path = path_in(params)
    if draft := ls.state.draft(path):
        return draft
    session = ls.state.session(path)
    problem = session.problem if session else None
    reason = problem.message if problem else "Open a hypothesis that has a reference."
    raise InputError(f"This file cannot be annotated now. {reason}")


def annotate(ls: HyprefServer, params: Any) -> Json:
    area = ls.protocol.parse(field(params, "range"), types.Range)
    category, severity = string(params, "category"), string(params, "severity")
    draft, comment = draft_as_seen(ls, params), optional_string(params, "comment") or ""
    if marked := _marked_source(ls, draft, params, area):
        return annotation_json(ls, draft, draft.review.annotate_source(*marked, category, severity, comment))
    start, end = ls.places(draft.document, area)
    return annotation_json(ls, draft, draft.review.annotate(start, end, category, severity, comment))


def _marked_source(
    ls: HyprefServer, draft: Draft, params: Any, area: types.Range
) -> tuple[int, SourceSpan] | None:
    """The words of the source that a range marks: in the source's own file, or in one that holds both."""
    source, is_meant = draft.evaluation.sides.source, params.get("inSource") is True
    marked = None
    if source and (is_meant or source.document is draft.document):
        marked = source_selection(draft.evaluation, *ls.places(source.document, area))
    if is_meant and not marked:
        raise InputError(f"Select words of one segment in the source of {draft.path.name}.")
    return marked


def mark_segment_reviewed(ls: HyprefServer, params: Any) -> Json:
    draft = draft_as_seen(ls, params)
    return annotation_json(ls, draft, draft.review.mark_reviewed(_segment_at(ls, draft, params)))


def score_segment(ls: HyprefServer, params: Any) -> None:
    draft, score = draft_as_seen(ls, params), field(params, "score")
    if type(score) not in (int, float):
        raise InputError(f"A segment's score is a number from 0 to 100, not {score!r}.")
    draft.review.score(_segment_at(ls, draft, params), score)


def _segment_at(ls: HyprefServer, draft: Draft, params: Any) -> int:
    position = ls.protocol.parse(field(params, "position"), types.Position)
    return draft.first_selected(*ls.places(draft.document, types.Range(position, position)))


def draft_as_seen(ls: HyprefServer, params: Any) -> Draft:
    """The draft, if it has the version that the user saw: in another, a place means something else."""
    draft, version = _draft(ls, params), params.get("version")
    source = draft.evaluation.sides.source if params.get("inSource") is True else None
    file = ls.state.files.get(source.path if source else draft.path)
    if version is not None and file and file.version != version:
        raise InputError(
            f"The {'source' if source else 'draft'} has changed meanwhile, so nothing was marked."
        )
    return draft


def amend_annotation(ls: HyprefServer, params: Any) -> Json:
    draft = _draft(ls, params)
    changes = {name: optional_string(params, name) for name in ("category", "severity", "comment")}
    return annotation_json(ls, draft, draft.review.amend(string(params, "id"), **changes))


def verify_annotation(ls: HyprefServer, params: Any) -> Json:
    draft = draft_as_seen(ls, params)
    return annotation_json(ls, draft, draft.review.verify(string(params, "id")))


def claim_annotations(ls: HyprefServer, params: Any) -> None:
    _draft(ls, params).review.claim(is_theirs=field(params, "mine") is True)


def delete_annotation(ls: HyprefServer, params: Any) -> None:
    _draft(ls, params).review.delete(string(params, "id"))


def restore_annotation(ls: HyprefServer, params: Any) -> None:
    _draft(ls, params).review.undelete(string(params, "id"))


def dismiss(ls: HyprefServer, params: Any) -> Json:
    position = ls.protocol.parse(field(params, "position"), types.Position)
    key = string(params, "code"), optional_string(params, "subject") or ""
    draft, cursor = _draft(ls, params), ls.cursor(string(params, "uri"), position, in_record=True)
    found = [finding for finding in draft.dismissible(cursor.segment) if finding.key == key] if cursor else []
    if cursor is None or not found:
        raise InputError(f"There is no `{key[0]}` finding to dismiss on line {position.line + 1}.")
    return {"id": draft.review.dismiss(cursor.segment, found[0]).id}


def export_annotations(ls: HyprefServer, params: Any) -> Json | None:
    target, kind = _target(params, EXPORT_FORMATS)
    review = _draft(ls, params).review.whole()
    write_export(target, export_bytes(review, kind), review, params.get("force") is True)
    notices = export_notices(review, kind)
    return {"notices": notices} if notices else None


def name_exports(ls: HyprefServer, params: Any) -> Json:
    return {kind: export_name(_draft(ls, params).review, kind) for kind in EXPORT_FORMATS}


def export_scorecard(ls: HyprefServer, params: Any) -> None:
    target, kind = _target(params, SCORECARD_FORMATS)
    reviews = [_draft(ls, params).review.whole()]
    card = build_scorecard(reviews)
    write_scorecard(target, scorecard_bytes(card, kind), reviews, params.get("force") is True)


def _target(params: Any, formats: Sequence[str]) -> tuple[Path, str]:
    target, kind = path_of(string(params, "target")), string(params, "format")
    if target is None or kind not in formats:
        raise InputError(f"Export to a file, as one of {', '.join(formats)}.")
    return target, kind


async def annotations(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/annotations`: a draft's annotations, or those at a position, and what can be chosen for one."""
    if (draft := await ls.scheduler.annotations_placed(path_in(params))) is None:
        return None
    review = draft.review
    index, in_source, refusal = _asked_about(ls, draft, params)
    found = review.placed()
    if params.get("position") is not None:
        found = () if index is None else review.on_segment(index)
    shown = [each for each in found if each.source or params.get("inSource") is not True]
    choices = {name: offered_severities(name, review.settings) for name in typology(review.settings)}
    return {
        "refusal": refusal or review.refusal(),
        "annotations": [annotation_json(ls, draft, each) for each in shown],
        "progress": review.progress().report(),
        "categories": [
            {"name": name, "help": text, "severity": choices[name][0] if len(choices[name]) == 1 else None}
            for name, text in typology(review.settings).items()
        ],
        "problems": list(review.problems),
        "mode": review.settings.mode,
        "inSource": in_source,
        "unclaimed": review.unclaimed,
        "score": None if index is None else review.own_score(index),
    }


def _asked_about(ls: HyprefServer, draft: Draft, params: Any) -> tuple[int | None, bool, str | None]:
    """The segment that is asked about, whether `range` is in its source, and why it cannot be annotated."""
    index = None
    try:
        if params.get("position") is not None and params.get("inSource") is not True:
            position = ls.protocol.parse(params["position"], types.Position)
            cursor = ls.cursor(params["uri"], position, in_record=True)
            index = cursor.segment if cursor else None
        if params.get("range") is not None:
            area = ls.protocol.parse(params["range"], types.Range)
            if marked := _marked_source(ls, draft, params, area):
                return marked[0], True, None
            draft.first_selected(*ls.places(draft.document, area))
    except InputError as error:  # said now, so that an editor need not ask for a comment first
        return index, False, str(error)
    return index, False, None


def annotation_json(ls: HyprefServer, draft: Draft, each: Placed) -> Json:
    span = (each.start, each.end) if each.start and each.end else None
    return {
        "id": each.id,
        "range": ls.editor.positions.range(draft.document, *span) if span else None,
        "text": each.text,
        "category": each.category,
        "severity": each.severity,
        "comment": each.comment,
        "state": each.state,
        "rater": each.rater or None,
    } | _marks_json(ls, draft, each)


def _marks_json(ls: HyprefServer, draft: Draft, each: Placed) -> Json:
    """The keys that an annotation has only where they hold."""
    is_others = each.rater not in ("", draft.review.rater)
    marks: Json = {"verified": each.verified, "byOther": is_others}
    evaluation, source = draft.evaluation, draft.evaluation.sides.source
    if each.source and source and each.segment is not None:
        index = evaluation.matching.partner_index(source, each.segment)
        if index is not None and (span := each.source.within(source.segments.texts[index])):
            marks["source"] = ls.editor.location(source, index, *span) | {"text": each.source.text}
    return {key: value for key, value in marks.items() if value}
