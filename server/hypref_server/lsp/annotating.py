"""The commands that change a review. Each answers once the change is on disk."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from lsprotocol import types

from hypref_server.annotations.anchoring.placing import selection
from hypref_server.annotations.exchange.exporting import EXPORT_FORMATS, export_text, write_export
from hypref_server.annotations.mqm import CATEGORIES, penalty
from hypref_server.annotations.review import Placed, Review
from hypref_server.checks.base import Finding
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError
from hypref_server.files.document import Place
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.parameters import field, optional_string, path_in, string
from hypref_server.lsp.server import HyprefServer
from hypref_server.lsp.spots import record_spot
from hypref_server.views.report import Json


class Draft(NamedTuple):
    evaluation: Evaluation
    review: Review


def _draft(ls: HyprefServer, params: Any) -> Draft:
    session = ls.session(path_in(params))
    if session and session.evaluation and session.review:
        return Draft(session.evaluation, session.review)
    reason = (
        session.problem.message if session and session.problem else "Open a hypothesis that has a reference."
    )
    raise InputError(f"This file cannot be annotated now. {reason}")


def annotate(ls: HyprefServer, params: Any) -> Json:
    area: types.Range = ls.protocol.parse(field(params, "range"), types.Range)
    category, severity = string(params, "category"), string(params, "severity")
    draft, comment = _draft_as_seen(ls, params), optional_string(params, "comment") or ""
    start, end = _places(ls, draft, area)
    return _annotation_json(ls, draft, draft.review.annotate(start, end, category, severity, comment))


def mark_reviewed(ls: HyprefServer, params: Any) -> Json:
    position: types.Position = ls.protocol.parse(field(params, "position"), types.Position)
    draft = _draft_as_seen(ls, params)
    index, _, _ = selection(
        draft.evaluation.sides.hypothesis, *_places(ls, draft, types.Range(position, position))
    )
    return _annotation_json(ls, draft, draft.review.mark_reviewed(index))


def _draft_as_seen(ls: HyprefServer, params: Any) -> Draft:
    """A place means something only in the version of the text that the user saw."""
    draft, version = _draft(ls, params), params.get("version")
    opened = ls.editor.files.get(draft.evaluation.sides.hypothesis.path)
    if version is not None and (opened is None or opened.version != version):
        raise InputError("The draft has changed meanwhile, so nothing was marked.")
    return draft


def _places(ls: HyprefServer, draft: Draft, area: types.Range) -> tuple[Place, Place]:
    document = draft.evaluation.sides.hypothesis.document
    start, end = sorted(ls.editor.positions.place(document, position) for position in (area.start, area.end))
    return start, end


def amend(ls: HyprefServer, params: Any) -> Json:
    draft = _draft(ls, params)
    changes = {name: optional_string(params, name) for name in ("category", "severity", "comment")}
    return _annotation_json(ls, draft, draft.review.amend(string(params, "id"), **changes))


def delete(ls: HyprefServer, params: Any) -> None:
    _draft(ls, params).review.delete(string(params, "id"))


def restore(ls: HyprefServer, params: Any) -> None:
    _draft(ls, params).review.undelete(string(params, "id"))


def dismiss(ls: HyprefServer, params: Any) -> Json:
    position: types.Position = ls.protocol.parse(field(params, "position"), types.Position)
    key = string(params, "code"), optional_string(params, "subject") or ""
    draft, spot = _draft(ls, params), record_spot(ls, string(params, "uri"), position)
    found = (
        [finding for finding in dismissible(draft.evaluation, spot.segment) if finding.key == key]
        if spot
        else []
    )
    if spot is None or not found:
        raise InputError(f"There is no `{key[0]}` finding to dismiss on line {position.line + 1}.")
    return {"id": draft.review.dismiss(spot.segment, found[0]).id}


def export(ls: HyprefServer, params: Any) -> None:
    target, kind = path_of(string(params, "target")), string(params, "format")
    if target is None or kind not in EXPORT_FORMATS:
        raise InputError(f"Export to a file, as one of {', '.join(EXPORT_FORMATS)}.")
    review = _draft(ls, params).review
    review.settle()
    write_export(target, export_text(review, kind), review, params.get("force") is True)


def dismissible(evaluation: Evaluation, index: int) -> list[Finding]:
    """Not a broken pairing, which is a fact, and not a line's plain scores."""
    evaluation.refresh(range(index, index + 1))
    guesses = [
        found
        for at, found in evaluation.file_findings(drafting=True)
        if at == index and found.code == "shifted"
    ]
    own = [found for found in evaluation.findings(index) if (found.code, found.severity) != ("score", "hint")]
    return guesses + own


async def list_annotations(ls: HyprefServer, params: Any) -> Json | None:
    path = path_in(params)
    while (session := ls.session(path)) and session.evaluation and session.review:
        draft = Draft(session.evaluation, session.review)
        if draft.review.work.done:
            return {
                "refusal": _refusal(ls, draft, params),
                "annotations": [_annotation_json(ls, draft, each) for each in _asked_for(ls, draft, params)],
                "progress": draft.review.progress()._asdict(),
                "categories": [
                    {"name": name, "help": text, "severity": only_severity(name)}
                    for name, text in CATEGORIES.items()
                ],
                "problems": list(draft.review.problems),
            }
        await ls.worker.next_round()
    return None


def _refusal(ls: HyprefServer, draft: Draft, params: Any) -> str | None:
    """Why annotating would fail, so that an editor need not ask for a comment first."""
    if params.get("range") is not None:
        area: types.Range = ls.protocol.parse(params["range"], types.Range)
        try:
            selection(draft.evaluation.sides.hypothesis, *_places(ls, draft, area))
        except InputError as error:
            return str(error)
    return draft.review.refusal()


def _asked_for(ls: HyprefServer, draft: Draft, params: Any) -> Sequence[Placed]:
    if params.get("position") is None:
        return draft.review.placed()
    spot = record_spot(ls, params["uri"], ls.protocol.parse(params["position"], types.Position))
    return draft.review.on_segment(spot.segment) if spot else ()


def only_severity(category: str) -> str | None:
    """Where the choice makes no difference to the score, the user is not asked."""
    if penalty(category, "major") != penalty(category, "minor"):
        return None
    return "major" if penalty(category, "major") else "neutral"


def _annotation_json(ls: HyprefServer, draft: Draft, each: Placed) -> Json:
    document = draft.evaluation.sides.hypothesis.document
    return {
        "id": each.id,
        "range": ls.editor.positions.range(document, each.start, each.end)
        if each.start and each.end
        else None,
        "text": each.text,
        "category": each.category,
        "severity": each.severity,
        "comment": each.comment,
        "state": each.state,
        "rater": each.rater or None,
    }
