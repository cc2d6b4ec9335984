"""The code actions that make and change annotations.

An editor that cannot ask the user a question gets one for each category and severity. Where a menu must be
short, that takes two steps: a severity marks the error, and the next menu there has its categories.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from lsprotocol import types

from hypref.text.excerpts import quote
from hypref_server import Json
from hypref_server.annotations.listing import Placed
from hypref_server.annotations.mqm import (
    NO_ERROR,
    OMISSION,
    SOURCE_ERROR,
    UNSPECIFIED,
    offered_severities,
    standard_name,
    typology,
)
from hypref_server.checks.registry import TITLES
from hypref_server.lsp.editor import Editor, command_action
from hypref_server.lsp.positions import position_json, range_json
from hypref_server.lsp.server import HyprefServer
from hypref_server.project.settings.review import SEVERITIES, ReviewSettings
from hypref_server.views.review.annotation_text import verdict
from hypref_server.workspace.draft import Cursor, Draft
from hypref_server.workspace.proposals import proposals_on

_FEW_CATEGORIES = 2  # so many fit a short menu with all their severities
_MOST_PROPOSALS = 10  # a selection in a transcript can hold thousands


def review_actions(
    ls: HyprefServer, cursor: Cursor, end: int, params: types.CodeActionParams
) -> Iterator[Json]:
    """The actions on the annotations at a range of a draft, and those that make a new one there."""
    draft, uri = cursor.draft, params.text_document.uri
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    first, last = ls.places(draft.document, params.range)
    found = []
    for each in draft.review.on_segment(cursor.segment):
        touched = each.start and each.end and each.start <= last and first <= each.end
        # One without text is hard to hit, so it is offered anywhere on its line.
        if (each.start == each.end and not automatic) or (touched and each.start != each.end):
            found.append(each)
    if _takes_two_steps(ls.editor, draft.review.settings):
        unfinished = (each for each in found if each.category == UNSPECIFIED and each.state == "open")
        if own := next((each for each in unfinished if each.rater == draft.review.rater), None):
            yield from _categories(own, uri, draft.review.settings)
            return
    for each in found:
        yield from _amendments(each, uri, ls.editor.asks_user)
    yield from _acceptances(ls, cursor, end, params)
    if not automatic:  # otherwise every line would have a light bulb
        yield from _new_annotations(ls, draft, uri, params.range)


def source_actions(ls: HyprefServer, params: types.CodeActionParams) -> Iterator[Json]:
    """The actions on words that are selected in the source of open drafts."""
    path = ls.open_path(params.text_document.uri)
    if params.range.start == params.range.end or ls.editor.asks_user:
        return
    for draft in filter(None, map(ls.state.draft, ls.state.sessions)):
        if (source := draft.evaluation.sides.source) and source.path == path and path != draft.path:
            where = {"uri": ls.editor.uri(draft.path), "range": range_json(params.range), "inSource": True}
            settings = draft.review.settings
            categories = list(typology(settings))
            if _takes_two_steps(ls.editor, settings):
                fitting = [name for name in categories if standard_name(name) in (OMISSION, SOURCE_ERROR)]
                categories = fitting or [UNSPECIFIED]
            yield from _judgements(categories, settings, where, f"Annotate {draft.path.name}")


def _acceptances(
    ls: HyprefServer, cursor: Cursor, end: int, params: types.CodeActionParams
) -> Iterator[Json]:
    """The actions that make a suggestion or a finding an annotation, and that reject a suggestion."""
    first, last = ls.places(cursor.draft.document, params.range)
    here = {"uri": params.text_document.uri, "position": position_json(params.range.start)}
    touched = (each for each in proposals_on(*cursor, end) if each.start <= last and first <= each.end)
    for each in islice(touched, _MOST_PROPOSALS):
        which, said = here | {"id": each.id}, f"{each.category}, {each.severity}"
        if isinstance(each.about, Placed):
            said += f": {quote(each.about.text, 24)}" if each.about.text.strip() else ""
            yield command_action(f"Accept suggestion ({said})", "hypref.acceptSuggestion", which)
            yield command_action(f"Reject suggestion ({said})", "hypref.rejectSuggestion", which)
        else:
            title = f"Make an annotation: {TITLES.get(each.about.code, each.about.code)} ({said})"
            yield command_action(title, "hypref.acceptSuggestion", which)


def _takes_two_steps(editor: Editor, settings: ReviewSettings) -> bool:
    return editor.needs_short_menus and len(typology(settings)) > _FEW_CATEGORIES


def _categories(annotation: Placed, uri: str, settings: ReviewSettings) -> Iterator[Json]:
    which = {"uri": uri, "id": annotation.id}
    for category in typology(settings):
        severities = offered_severities(category, settings)
        severity = annotation.severity if annotation.severity in severities else severities[0]
        change = which | {"category": category, "severity": severity}
        yield command_action(f"Category: {category}, {severity}", "hypref.amendAnnotation", change)
    yield command_action(f"Delete annotation ({_name(annotation)})", "hypref.deleteAnnotation", which)


def _name(annotation: Placed) -> str:
    return verdict(annotation) + (f": {quote(annotation.text, 24)}" if annotation.text.strip() else "")


def _amendments(each: Placed, uri: str, asks_user: bool) -> Iterator[Json]:
    which, name = {"uri": uri, "id": each.id}, _name(each)
    if each.status == "changed" and not each.is_approval:
        yield command_action(f"Confirm as fixed ({name})", "hypref.verifyAnnotation", which)
    if asks_user:
        if not each.is_approval:
            yield command_action(f"Edit annotation ({name})…", "hypref.editAnnotation", which)
        yield command_action(f"Delete annotation ({name})", "hypref.removeAnnotation", which)
        return
    for severity in SEVERITIES if not each.is_approval else ():
        if severity != each.severity:
            change = which | {"severity": severity}
            yield command_action(f"Make annotation {severity} ({name})", "hypref.amendAnnotation", change)
    yield command_action(f"Delete annotation ({name})", "hypref.deleteAnnotation", which)


def _judgements(
    categories: Iterable[str], settings: ReviewSettings, where: Json, verb: str
) -> Iterator[Json]:
    """An action for each category and severity."""
    for category in categories:
        for severity in offered_severities(category, settings)[:3]:
            details = where | {"category": category, "severity": severity}
            yield command_action(f"{verb}: {category}, {severity}", "hypref.annotate", details)


def _new_annotations(ls: HyprefServer, draft: Draft, uri: str, area: types.Range) -> Iterator[Json]:
    where, settings = {"uri": uri, "range": range_json(area)}, draft.review.settings
    if count := draft.review.unclaimed:
        for mine, whose in ((True, "mine"), (False, "somebody else's")):
            title = f"Annotations without a rater ({count}) are {whose}"
            yield command_action(title, "hypref.claimAnnotations", {"uri": uri, "mine": mine})
    if ls.editor.asks_user:
        yield {"title": "Annotate…", "command": {"title": "Annotate…", "command": "hypref.annotateSelection"}}
    approval = where | {"category": NO_ERROR, "severity": "neutral"}
    yield command_action("Reviewed, nothing wrong", "hypref.annotate", approval)
    if ls.editor.asks_user:
        return
    if _takes_two_steps(ls.editor, settings):
        for severity in offered_severities(UNSPECIFIED, settings)[:3]:
            details = where | {"category": UNSPECIFIED, "severity": severity}
            title = f"Annotate: {severity} error (the next menu here has the categories)"
            yield command_action(title, "hypref.annotate", details)
    else:
        yield from _judgements(typology(settings), settings, where, "Annotate")
    step = 10 if ls.editor.needs_short_menus else 5
    for score in range(100, -1, -step) if settings.mode == "esa" else ():
        rating = {"uri": uri, "position": position_json(area.start), "score": score}
        yield command_action(f"Score the segment: {score}", "hypref.scoreSegment", rating)
    title = "Show the reference" if ls.state.blind else "Hide the reference"
    yield command_action(title, "hypref.setBlind", {"blind": not ls.state.blind})
