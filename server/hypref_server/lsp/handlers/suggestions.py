"""Importing a file into a review, and accepting, rejecting and stepping through what is suggested."""

from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types

from hypref_server import Json
from hypref_server.annotations.exchange.other_system import OtherSystemError
from hypref_server.annotations.exchange.reading import ImportChoices, import_lines, lines_to_import
from hypref_server.annotations.suggestions import comment_of
from hypref_server.checks.base import Finding
from hypref_server.errors import InputError, SystemChoiceError
from hypref_server.files.reading import read_file
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.handlers.annotations import annotation_json, draft_as_seen
from hypref_server.lsp.server import HyprefServer, field, optional_string, string
from hypref_server.views.review.annotation_text import describe_annotation, verdict
from hypref_server.views.review.import_text import import_notices, import_summary
from hypref_server.views.safe_text import printable
from hypref_server.workspace.draft import Draft
from hypref_server.workspace.proposals import Proposal, next_proposal, proposal_at


def import_annotations(ls: HyprefServer, params: Any) -> Json:
    """Imports a file, or answers with what the user must decide first."""
    draft, file = draft_as_seen(ls, params), path_of(string(params, "file"))
    if file is None:
        raise InputError("Only a file on disk can be imported.")
    switches = (params.get(key) is True for key in ("suggestions", "deleteMissing", "force"))
    choices = ImportChoices(
        optional_string(params, "system"), optional_string(params, "rater") or "", *switches
    )
    review = draft.review.whole()
    lines = lines_to_import(file, draft.evaluation.settings.encoding, read_file)
    try:
        incoming, imported = import_lines(review, lines, str(file), choices)
    except SystemChoiceError as error:
        return {"systems": list(error.systems)}
    except OtherSystemError as error:
        return {"refusal": str(error).replace(str(file), file.name)}
    draft.review.reload()
    can_delete = not choices.delete_missing and incoming.can_delete_missing
    return {
        "summary": import_summary(review, incoming, imported),
        "notices": import_notices(review, incoming, imported),
        "missing": len(incoming.missing) if can_delete else 0,
    }


def accept(ls: HyprefServer, params: Any) -> Json:
    draft = draft_as_seen(ls, params)
    match _chosen(ls, draft, params):
        case Proposal(segment=index, about=Finding() as finding):
            placed = draft.review.annotate_finding(index, finding, comment_of(finding, draft.evaluation))
        case proposal:
            placed = draft.review.accept(proposal.id if proposal else string(params, "id"))
    return annotation_json(ls, draft, placed) | {"message": printable(f"Annotated: {verdict(placed)}")}


def reject(ls: HyprefServer, params: Any) -> Json:
    draft = draft_as_seen(ls, params)
    match _chosen(ls, draft, params):
        case Proposal(segment=index, about=Finding() as finding):
            return {"id": draft.review.dismiss(index, finding).id, "dismissed": True}
        case proposal:
            draft.review.reject(identity := proposal.id if proposal else string(params, "id"))
            return {"id": identity, "dismissed": False}


def restore(ls: HyprefServer, params: Any) -> None:
    draft_as_seen(ls, params).review.reject(string(params, "id"), undo=True)


def _chosen(ls: HyprefServer, draft: Draft, params: Any) -> Proposal | None:
    """What is meant at a position. Without one, the id is a suggestion's."""
    if params.get("position") is None:
        return None
    position = ls.protocol.parse(field(params, "position"), types.Position)
    draft.review.settle()
    return proposal_at(
        draft, ls.editor.positions.place(draft.document, position), optional_string(params, "id")
    )


async def next_suggestion(ls: HyprefServer, path: Path | None, params: Any) -> Json | None:
    """`hypref/next` by `confidence`."""
    after = ls.protocol.parse(params["after"], tuple[float, int, int, str]) if params.get("after") else None
    search = partial(next_proposal, after=after, backwards=params.get("backwards") is True)
    found = await ls.scheduler.run_on(path, search, settled=True)
    if found is None or (draft := ls.state.draft(path)) is None:
        return None
    proposal, number, count = found
    about = proposal.about
    said = f"Likely error: {about.message}" if isinstance(about, Finding) else describe_annotation(about)
    return {
        "range": ls.editor.positions.range(draft.document, proposal.start, proposal.start),
        "after": list(proposal.rank),
        "id": proposal.id,
        "message": printable(f"{number:,} of {count:,}. {said}"),
    }
