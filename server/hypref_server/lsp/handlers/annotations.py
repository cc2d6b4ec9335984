"""A review's annotations, and the commands that change them. Each answers once the change is on disk."""

from collections.abc import Sequence
from typing import Any

from lsprotocol import types

from hypref_server import Json
from hypref_server.annotations.exchange.exporting import EXPORT_FORMATS, export_text, write_export
from hypref_server.annotations.mqm import CATEGORIES, penalty
from hypref_server.annotations.review import Placed
from hypref_server.errors import InputError
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.server import HyprefServer, field, optional_string, path_in, string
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
    area: types.Range = ls.protocol.parse(field(params, "range"), types.Range)
    category, severity = string(params, "category"), string(params, "severity")
    draft, comment = _draft_as_seen(ls, params), optional_string(params, "comment") or ""
    start, end = ls.places(draft.document, area)
    return _annotation_json(ls, draft, draft.review.annotate(start, end, category, severity, comment))


def mark_segment_reviewed(ls: HyprefServer, params: Any) -> Json:
    position: types.Position = ls.protocol.parse(field(params, "position"), types.Position)
    draft = _draft_as_seen(ls, params)
    index = draft.first_selected(*ls.places(draft.document, types.Range(position, position)))
    return _annotation_json(ls, draft, draft.review.mark_reviewed(index))


def _draft_as_seen(ls: HyprefServer, params: Any) -> Draft:
    """The draft, if it has the version that the user saw: in another, a place means something else."""
    draft, version = _draft(ls, params), params.get("version")
    if version is not None and ls.state.files[draft.path].version != version:
        raise InputError("The draft has changed meanwhile, so nothing was marked.")
    return draft


def amend_annotation(ls: HyprefServer, params: Any) -> Json:
    draft = _draft(ls, params)
    changes = {name: optional_string(params, name) for name in ("category", "severity", "comment")}
    return _annotation_json(ls, draft, draft.review.amend(string(params, "id"), **changes))


def delete_annotation(ls: HyprefServer, params: Any) -> None:
    _draft(ls, params).review.delete(string(params, "id"))


def restore_annotation(ls: HyprefServer, params: Any) -> None:
    _draft(ls, params).review.undelete(string(params, "id"))


def dismiss(ls: HyprefServer, params: Any) -> Json:
    position: types.Position = ls.protocol.parse(field(params, "position"), types.Position)
    key = string(params, "code"), optional_string(params, "subject") or ""
    draft, cursor = _draft(ls, params), ls.cursor(string(params, "uri"), position, in_record=True)
    found = [finding for finding in draft.dismissible(cursor.segment) if finding.key == key] if cursor else []
    if cursor is None or not found:
        raise InputError(f"There is no `{key[0]}` finding to dismiss on line {position.line + 1}.")
    return {"id": draft.review.dismiss(cursor.segment, found[0]).id}


def export_annotations(ls: HyprefServer, params: Any) -> None:
    target, kind = path_of(string(params, "target")), string(params, "format")
    if target is None or kind not in EXPORT_FORMATS:
        raise InputError(f"Export to a file, as one of {', '.join(EXPORT_FORMATS)}.")
    review = _draft(ls, params).review
    review.settle()
    write_export(target, export_text(review, kind), review, params.get("force") is True)


async def annotations(ls: HyprefServer, params: Any) -> Json | None:
    """`hypref/annotations`: a draft's annotations, or those at a position, and what can be chosen for one."""
    if (draft := await ls.scheduler.annotations_placed(path_in(params))) is None:
        return None
    return {
        "refusal": _refusal(ls, draft, params),
        "annotations": [_annotation_json(ls, draft, each) for each in _asked_for(ls, draft, params)],
        "progress": draft.review.progress().report(),
        "categories": [
            {"name": name, "help": text, "severity": only_severity(name)} for name, text in CATEGORIES.items()
        ],
        "problems": list(draft.review.problems),
    }


def _refusal(ls: HyprefServer, draft: Draft, params: Any) -> str | None:
    """Why annotating would fail, so that an editor need not ask for a comment first."""
    if params.get("range") is not None:
        area: types.Range = ls.protocol.parse(params["range"], types.Range)
        try:
            draft.first_selected(*ls.places(draft.document, area))
        except InputError as error:
            return str(error)
    return draft.review.refusal()


def _asked_for(ls: HyprefServer, draft: Draft, params: Any) -> Sequence[Placed]:
    if params.get("position") is None:
        return draft.review.placed()
    cursor = ls.cursor(params["uri"], ls.protocol.parse(params["position"], types.Position), in_record=True)
    return draft.review.on_segment(cursor.segment) if cursor else ()


def only_severity(category: str) -> str | None:
    """A category's severity, if the choice makes no difference to the score: then the user is not asked."""
    if penalty(category, "major") != penalty(category, "minor"):
        return None
    return "major" if penalty(category, "major") else "neutral"


def _annotation_json(ls: HyprefServer, draft: Draft, each: Placed) -> Json:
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
    }
