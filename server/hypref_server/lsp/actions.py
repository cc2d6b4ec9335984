"""Code actions: quick fixes, dismissing a finding, and annotating."""

from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from hypref.text.excerpts import quote
from hypref_server.annotations.mqm import CATEGORIES, NO_ERROR, SEVERITIES
from hypref_server.annotations.review import Placed
from hypref_server.checks.registry import TITLES
from hypref_server.engine.rows import segment_of
from hypref_server.errors import InputError
from hypref_server.lsp.annotating import dismissible, only_severity
from hypref_server.lsp.parameters import field, path_in
from hypref_server.lsp.patience import patiently
from hypref_server.lsp.server import HyprefServer, Spot
from hypref_server.lsp.spots import record_spot
from hypref_server.views.annotation_text import verdict
from hypref_server.views.quick_fixes import equivalents, offer_fixes
from hypref_server.views.report import Json
from hypref_server.views.safe_text import printable

_KIND = "quickfix"
_ROLES = {"hypothesis": "output", "references": "reference"}


async def code_actions(ls: HyprefServer, params: types.CodeActionParams) -> list[Json] | None:
    only = params.context.only
    actions = None if only and not {"", _KIND} & set(only) else await _actions(ls, params)
    if actions is None:
        return None
    if ls.editor.takes_action_literals:
        return [action | {"title": printable(action["title"]), "kind": _KIND} for action in actions]
    return list(_as_commands(ls, params.text_document.uri, actions))


def _as_commands(ls: HyprefServer, uri: str, actions: list[Json]) -> Iterator[Json]:
    """A command cannot hold an edit, so it has us ask the editor for one."""
    path = ls.open_path(uri)
    for action in actions:
        if "command" in action:
            yield action["command"]
        elif path and ls.editor.applies_edits:
            fix = {"uri": uri, "version": ls.editor.files[path].version, "edit": action["edit"]}
            yield _command(action["title"], "hypref.applyFix", fix)["command"]


def apply_fix(ls: HyprefServer, params: Any) -> None:
    edit, path = ls.protocol.parse(field(params, "edit"), types.WorkspaceEdit), path_in(params)
    if path not in ls.editor.files or ls.editor.files[path].version != field(params, "version"):
        raise InputError("The text has changed since this fix was offered. Ask for the fixes again.")
    ls.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit))


async def _actions(ls: HyprefServer, params: types.CodeActionParams) -> list[Json] | None:
    uri = params.text_document.uri
    spot, last = record_spot(ls, uri, params.range.start), record_spot(ls, uri, params.range.end)
    if spot is None:
        return list(_reading_choices(ls, uri)) or None
    # The fixes are for the first line of a selection: never for a whole file at once.
    length = len(spot.evaluation.sides.hypothesis.segments.texts[spot.segment])
    end = last.offset if last and last.segment == spot.segment else length
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    fixes = await _fixes(ls, spot, end, automatic)
    if fixes is None:
        return None
    actions = [*fixes, *_dismissals(ls, spot, end, params), *_amendments(ls, spot, params)]
    # Otherwise every line would have a light bulb.
    if not automatic:
        actions += _new_annotations(ls, uri, params.range)
    return actions


def _reading_choices(ls: HyprefServer, uri: str) -> Iterator[Json]:
    """For a file that cannot be read until the user says which system or key is meant."""
    session = ls.session(ls.open_path(uri))
    if session is None or session.problem is None:
        return
    for name in session.systems:
        yield _command(f"Score the system {quote(name)}", "hypref.setSystem", {"uri": uri, "system": name})
    if choice := session.key_choice:
        for key in choice.candidates:
            title = f"Use {quote(key)} as the {_ROLES.get(choice.side, choice.side)}"
            yield _command(title, "hypref.setKey", {"uri": uri, "side": choice.side, "key": key})


async def _fixes(ls: HyprefServer, spot: Spot, end: int, automatic: bool) -> list[Json] | None:
    """None if the text has changed meanwhile. A long line's are worked out only when the user asks."""
    evaluation, index, start = spot
    texts, edits = evaluation.matching.texts(index), evaluation.text_edits
    if texts is None or not evaluation.sides.references or (texts.is_long and automatic):
        return []
    side, is_transcript = evaluation.sides.hypothesis, evaluation.sides.profile == "transcript"
    where = evaluation.scorer, segment_of(texts), start, max(start, end)
    fixes, alike = await patiently(
        texts, lambda: (offer_fixes(*where), list(equivalents(*where) if is_transcript else ()))
    )
    if edits != evaluation.text_edits or evaluation is not ls.evaluation(side.path):
        return None
    uri, actions = ls.editor.uri(side.path), []
    for fix in fixes:
        if edit := side.segments.replacement(index, *fix.edit(texts.hypothesis)):
            change = {"range": ls.editor.positions.range(side.document, *edit[:2]), "newText": edit[2]}
            actions.append({"title": fix.title, "edit": {"changes": {uri: [change]}}})
    for wanted, written in alike:
        title = f"Treat {quote(written)} as equivalent to {quote(wanted)}, in the settings"
        actions.append(_command(title, "hypref.addEquivalent", {"uri": uri, "words": [wanted, written]}))
    return actions


def _dismissals(ls: HyprefServer, spot: Spot, end: int, params: types.CodeActionParams) -> Iterator[Json]:
    here = {"uri": params.text_document.uri, "position": _position(params.range.start)}
    findings = {
        finding.key: finding
        for finding in dismissible(spot.evaluation, spot.segment)
        if finding.start <= end and spot.offset <= finding.end
    }
    for code, subject in findings:
        title = f"Dismiss for good: {TITLES.get(code, code)}{f' ({quote(subject, 24)})' if subject else ''}"
        yield _command(title, "hypref.dismiss", here | {"code": code, "subject": subject})


def _amendments(ls: HyprefServer, spot: Spot, params: types.CodeActionParams) -> Iterator[Json]:
    side = spot.evaluation.sides.hypothesis
    review = ls.live.sessions[side.path].review
    start, end = (
        ls.editor.positions.place(side.document, at) for at in (params.range.start, params.range.end)
    )
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    for each in review.on_segment(spot.segment) if review else ():
        touched = each.start and each.end and each.start <= end and start <= each.end
        # One without text is hard to hit, so it is offered anywhere on its line.
        if (each.start == each.end and not automatic) or (touched and each.start != each.end):
            yield from _amendments_of(each, params.text_document.uri, ls.editor.asks_user)


def _amendments_of(each: Placed, uri: str, asks_user: bool) -> Iterator[Json]:
    which = {"uri": uri, "id": each.id}
    name = f"{verdict(each)}{f': {quote(each.text, 24)}' if each.text.strip() else ''}"
    if asks_user:
        if each.category != NO_ERROR:
            yield _command(f"Edit annotation ({name})…", "hypref.editAnnotation", which)
        yield _command(f"Delete annotation ({name})", "hypref.removeAnnotation", which)
        return
    for severity in SEVERITIES if each.category != NO_ERROR else ():
        if severity != each.severity:
            yield _command(
                f"Make annotation {severity} ({name})",
                "hypref.amendAnnotation",
                which | {"severity": severity},
            )
    yield _command(f"Delete annotation ({name})", "hypref.deleteAnnotation", which)


def _new_annotations(ls: HyprefServer, uri: str, area: types.Range) -> Iterator[Json]:
    where = {"uri": uri, "range": {"start": _position(area.start), "end": _position(area.end)}}
    if ls.editor.asks_user:
        yield {"title": "Annotate…", "command": {"title": "Annotate…", "command": "hypref.annotateSelection"}}
    yield _command(
        "Reviewed, nothing wrong", "hypref.annotate", where | {"category": NO_ERROR, "severity": "neutral"}
    )
    if ls.editor.asks_user:
        return
    # Editors have no common way to ask a question, so each answer is an action.
    for category in CATEGORIES:
        for severity in [only] if (only := only_severity(category)) else ["minor", "major"]:
            details = where | {"category": category, "severity": severity}
            yield _command(f"Annotate: {category}, {severity}", "hypref.annotate", details)
    title = "Show the reference" if ls.live.blind else "Hide the reference"
    yield _command(title, "hypref.setBlind", {"blind": not ls.live.blind})


def _position(position: types.Position) -> Json:
    return {"line": position.line, "character": position.character}


def _command(title: str, command: str, argument: dict[str, Any]) -> Json:
    return {
        "title": title,
        "command": {"title": printable(title), "command": command, "arguments": [argument]},
    }
