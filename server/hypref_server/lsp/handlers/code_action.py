"""Code actions: quick fixes, dismissing a finding, and annotating."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from lsprotocol import types

from hypref.text.excerpts import quote
from hypref_server import Json
from hypref_server.annotations.mqm import NO_ERROR, offered_severities, typology
from hypref_server.annotations.review import Placed
from hypref_server.checks.registry import TITLES
from hypref_server.errors import InputError
from hypref_server.lsp.server import HyprefServer, field, path_in
from hypref_server.project.settings.review import SEVERITIES
from hypref_server.views.annotation_text import verdict
from hypref_server.views.safe_text import printable
from hypref_server.workspace.draft import Cursor, Draft, Offers
from hypref_server.workspace.proposals import proposals_on

_KIND = "quickfix"
_MOST_PROPOSALS = 10  # a selection in a transcript can hold thousands
_ROLES = {"hypothesis": "output", "references": "reference"}


async def code_action(ls: HyprefServer, params: types.CodeActionParams) -> list[Json] | None:
    only = params.context.only
    actions = None if only and not {"", _KIND} & set(only) else await _actions(ls, params)
    if actions is None:
        return None
    if ls.editor.takes_action_literals:
        return [action | {"title": printable(action["title"]), "kind": _KIND} for action in actions]
    return list(_as_commands(ls, params.text_document.uri, actions))


def _as_commands(ls: HyprefServer, uri: str, actions: list[Json]) -> Iterator[Json]:
    """The actions as bare commands. One cannot hold an edit, so it has us ask the editor for it."""
    path = ls.open_path(uri)
    for action in actions:
        if "command" in action:
            yield action["command"]
        elif path and ls.editor.applies_edits:
            fix = {"uri": uri, "version": ls.state.files[path].version, "edit": action["edit"]}
            yield _command(action["title"], "hypref.applyFix", fix)["command"]


def apply_fix(ls: HyprefServer, params: Any) -> None:
    edit, path = ls.protocol.parse(field(params, "edit"), types.WorkspaceEdit), path_in(params)
    if path not in ls.state.files or ls.state.files[path].version != field(params, "version"):
        raise InputError("The text has changed since this fix was offered. Ask for the fixes again.")
    ls.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit))


async def _actions(ls: HyprefServer, params: types.CodeActionParams) -> list[Json] | None:
    uri = params.text_document.uri
    cursor, last = (ls.cursor(uri, at, in_record=True) for at in (params.range.start, params.range.end))
    if cursor is None:
        return [*_reading_choices(ls, uri), *_source_annotations(ls, params)] or None
    # The fixes are for the first line of a selection: never for a whole file at once.
    length = len(cursor.draft.text(cursor.segment))
    end = last.offset if last and last.segment == cursor.segment else length
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    fixes = await _fixes(ls, cursor, end, automatic)
    if fixes is None:
        return None
    actions = [*fixes, *_dismissals(ls, cursor, end, params), *_amendments(ls, cursor, params)]
    actions += _acceptances(ls, cursor, end, params)
    # Otherwise every line would have a light bulb.
    if not automatic:
        actions += _new_annotations(ls, cursor.draft, uri, params.range)
    return actions


def _reading_choices(ls: HyprefServer, uri: str) -> Iterator[Json]:
    """The actions on a file that cannot be read until the user says which system or key is meant."""
    session = ls.state.session(ls.open_path(uri))
    if session is None or session.problem is None:
        return
    for name in session.systems:
        yield _command(f"Score the system {quote(name)}", "hypref.setSystem", {"uri": uri, "system": name})
    if choice := session.key_choice:
        for key in choice.candidates:
            title = f"Use {quote(key)} as the {_ROLES.get(choice.side, choice.side)}"
            yield _command(title, "hypref.setKey", {"uri": uri, "side": choice.side, "key": key})


async def _fixes(ls: HyprefServer, cursor: Cursor, end: int, automatic: bool) -> list[Json] | None:
    """The quick fixes; None if the text has changed meanwhile. A long line gets them only on request."""
    draft, index, start = cursor
    texts = draft.compared_texts(index)
    offers: Offers | None = [], []
    if texts and not (texts.is_long and automatic):
        offers = await ls.work_on_line(draft.fix_finder(texts, start, end), texts.is_long)
    if offers is None or draft != ls.state.draft(draft.path):
        return None
    uri, (fixes, alike), actions = ls.editor.uri(draft.path), offers, []
    for fix in *draft.corrections(index, start, end), *fixes:
        if edit := draft.replacement(index, fix):
            change = {"range": ls.editor.positions.range(draft.document, *edit[:2]), "newText": edit[2]}
            actions.append({"title": fix.title, "edit": {"changes": {uri: [change]}}})
    for wanted, written in alike:
        title = f"Treat {quote(written)} as equivalent to {quote(wanted)}, in the settings"
        actions.append(_command(title, "hypref.addEquivalent", {"uri": uri, "words": [wanted, written]}))
    return actions


def _dismissals(ls: HyprefServer, cursor: Cursor, end: int, params: types.CodeActionParams) -> Iterator[Json]:
    here = {"uri": params.text_document.uri, "position": _position(params.range.start)}
    findings = {
        finding.key: finding
        for finding in cursor.draft.dismissible(cursor.segment)
        if finding.start <= end and cursor.offset <= finding.end
    }
    for code, subject in findings:
        title = f"Dismiss for good: {TITLES.get(code, code)}{f' ({quote(subject, 24)})' if subject else ''}"
        yield _command(title, "hypref.dismiss", here | {"code": code, "subject": subject})


def _acceptances(
    ls: HyprefServer, cursor: Cursor, end: int, params: types.CodeActionParams
) -> Iterator[Json]:
    """The actions that make a suggestion or a finding an annotation, and that reject a suggestion."""
    first, last = ls.places(cursor.draft.document, params.range)
    here = {"uri": params.text_document.uri, "position": _position(params.range.start)}
    touched = (each for each in proposals_on(*cursor, end) if each.start <= last and first <= each.end)
    for each in islice(touched, _MOST_PROPOSALS):
        which, said = here | {"id": each.id}, f"{each.category}, {each.severity}"
        if isinstance(each.about, Placed):
            said += f": {quote(each.about.text, 24)}" if each.about.text.strip() else ""
            yield _command(f"Accept suggestion ({said})", "hypref.acceptSuggestion", which)
            yield _command(f"Reject suggestion ({said})", "hypref.rejectSuggestion", which)
        else:
            title = f"Make an annotation: {TITLES.get(each.about.code, each.about.code)} ({said})"
            yield _command(title, "hypref.acceptSuggestion", which)


def _amendments(ls: HyprefServer, cursor: Cursor, params: types.CodeActionParams) -> Iterator[Json]:
    start, end = ls.places(cursor.draft.document, params.range)
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    for each in cursor.draft.review.on_segment(cursor.segment):
        touched = each.start and each.end and each.start <= end and start <= each.end
        # One without text is hard to hit, so it is offered anywhere on its line.
        if (each.start == each.end and not automatic) or (touched and each.start != each.end):
            yield from _amendments_of(each, params.text_document.uri, ls.editor.asks_user)


def _amendments_of(each: Placed, uri: str, asks_user: bool) -> Iterator[Json]:
    which = {"uri": uri, "id": each.id}
    name = f"{verdict(each)}{f': {quote(each.text, 24)}' if each.text.strip() else ''}"
    if each.status == "changed" and each.category != NO_ERROR:
        yield _command(f"Confirm as fixed ({name})", "hypref.verifyAnnotation", which)
    if asks_user:
        if each.category != NO_ERROR:
            yield _command(f"Edit annotation ({name})…", "hypref.editAnnotation", which)
        yield _command(f"Delete annotation ({name})", "hypref.removeAnnotation", which)
        return
    for severity in SEVERITIES if each.category != NO_ERROR else ():
        if severity != each.severity:
            change = which | {"severity": severity}
            yield _command(f"Make annotation {severity} ({name})", "hypref.amendAnnotation", change)
    yield _command(f"Delete annotation ({name})", "hypref.deleteAnnotation", which)


def _source_annotations(ls: HyprefServer, params: types.CodeActionParams) -> Iterator[Json]:
    """The actions on words that are selected in the source of open drafts."""
    path = ls.open_path(params.text_document.uri)
    if params.range.start == params.range.end or ls.editor.asks_user:
        return
    for draft in filter(None, map(ls.state.draft, ls.state.sessions)):
        if (source := draft.evaluation.sides.source) and source.path == path and path != draft.path:
            where = {"uri": ls.editor.uri(draft.path), "range": _range(params.range), "inSource": True}
            yield from _judgements(draft, where, f"Annotate {draft.path.name}")


def _judgements(draft: Draft, where: Json, verb: str) -> Iterator[Json]:
    """An action for each category and severity: editors have no common way to ask a question."""
    settings = draft.review.settings
    for category in typology(settings):
        for severity in offered_severities(category, settings)[:3]:
            details = where | {"category": category, "severity": severity}
            yield _command(f"{verb}: {category}, {severity}", "hypref.annotate", details)


def _new_annotations(ls: HyprefServer, draft: Draft, uri: str, area: types.Range) -> Iterator[Json]:
    where = {"uri": uri, "range": _range(area)}
    if count := draft.review.unclaimed:
        for mine, whose in ((True, "mine"), (False, "somebody else's")):
            title = f"Annotations without a rater ({count}) are {whose}"
            yield _command(title, "hypref.claimAnnotations", {"uri": uri, "mine": mine})
    if ls.editor.asks_user:
        yield {"title": "Annotate…", "command": {"title": "Annotate…", "command": "hypref.annotateSelection"}}
    approval = where | {"category": NO_ERROR, "severity": "neutral"}
    yield _command("Reviewed, nothing wrong", "hypref.annotate", approval)
    if ls.editor.asks_user:
        return
    yield from _judgements(draft, where, "Annotate")
    for score in range(100, -1, -5) if draft.review.settings.mode == "esa" else ():
        details = {"uri": uri, "position": _position(area.start), "score": score}
        yield _command(f"Score the segment: {score}", "hypref.scoreSegment", details)
    title = "Show the reference" if ls.state.blind else "Hide the reference"
    yield _command(title, "hypref.setBlind", {"blind": not ls.state.blind})


def _range(area: types.Range) -> Json:
    return {"start": _position(area.start), "end": _position(area.end)}


def _position(position: types.Position) -> Json:
    return {"line": position.line, "character": position.character}


def _command(title: str, command: str, argument: Json) -> Json:
    call = {"title": printable(title), "command": command, "arguments": [argument]}
    return {"title": title, "command": call}
