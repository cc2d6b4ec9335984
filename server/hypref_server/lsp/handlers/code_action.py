"""Code actions: quick fixes, dismissing a finding, and the choices that make a pair readable."""

from collections.abc import Iterator
from typing import Any

from lsprotocol import types

from hypref.text.excerpts import quote
from hypref_server import Json
from hypref_server.checks.registry import TITLES
from hypref_server.engine.file_findings import RESEGMENT_ADVICE
from hypref_server.errors import InputError
from hypref_server.files.disk import relative_name
from hypref_server.lsp.editor import command_action
from hypref_server.lsp.handlers.review_actions import review_actions, source_actions
from hypref_server.lsp.positions import position_json
from hypref_server.lsp.server import HyprefServer, field, path_in
from hypref_server.project.pairing.finder import replacements_for
from hypref_server.project.pairing.pair import Pair
from hypref_server.views.safe_text import printable
from hypref_server.workspace.draft import Cursor, Offers

_KIND = "quickfix"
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
            yield command_action(action["title"], "hypref.applyFix", fix)["command"]


def apply_fix(ls: HyprefServer, params: Any) -> None:
    edit, path = ls.protocol.parse(field(params, "edit"), types.WorkspaceEdit), path_in(params)
    if path not in ls.state.files or ls.state.files[path].version != field(params, "version"):
        raise InputError("The text has changed since this fix was offered. Ask for the fixes again.")
    ls.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit))


async def _actions(ls: HyprefServer, params: types.CodeActionParams) -> list[Json] | None:
    uri = params.text_document.uri
    cursor, last = (ls.cursor(uri, at, in_record=True) for at in (params.range.start, params.range.end))
    if cursor is None:
        return [*_reading_choices(ls, uri), *source_actions(ls, params)] or None
    # The fixes are for the first line of a selection: never for a whole file at once.
    length = len(cursor.draft.text(cursor.segment))
    end = last.offset if last and last.segment == cursor.segment else length
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    fixes = await _fixes(ls, cursor, end, automatic)
    if fixes is None:
        return None
    return [
        *_resegmenting(cursor, uri),
        *fixes,
        *_dismissals(ls, cursor, end, params),
        *review_actions(ls, cursor, end, params),
    ]


def _resegmenting(cursor: Cursor, uri: str) -> Iterator[Json]:
    """The action that follows the advice of a `line-count` error on this segment."""
    for index, finding in cursor.draft.evaluation.file_findings(drafting=True):
        if index == cursor.segment and finding.message.endswith(RESEGMENT_ADVICE):
            title = "Resegment outputs to fit their references, in the settings"
            yield command_action(title, "hypref.resegment", {"uri": uri})


def _reading_choices(ls: HyprefServer, uri: str) -> Iterator[Json]:
    """The actions on a file that cannot be read until the user says which system, key or file is meant."""
    session = ls.state.session(ls.open_path(uri))
    if session is None or session.problem is None:
        return
    for name in session.systems:
        yield command_action(
            f"Score the system {quote(name)}", "hypref.setSystem", {"uri": uri, "system": name}
        )
    if choice := session.key_choice:
        for key in choice.candidates:
            title = f"Use {quote(key)} as the {_ROLES.get(choice.side, choice.side)}"
            yield command_action(title, "hypref.setKey", {"uri": uri, "side": choice.side, "key": key})
    yield from _new_references(ls, uri, session.pair)


def _new_references(ls: HyprefServer, uri: str, pair: Pair) -> Iterator[Json]:
    """The actions that put another file in the place of a reference that has gone."""
    disk = ls.state.documents.disk_for(pair.hypothesis)
    lost = next((file for file in pair.references if not disk.has_file(file)), None)
    for file in replacements_for(lost, pair, disk) if lost else ():
        references = [ls.editor.uri(file if each == lost else each) for each in pair.references]
        title = f"Use {relative_name(file, pair.hypothesis.parent)} as the reference"
        yield command_action(title, "hypref.setReferences", {"uri": uri, "references": references})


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
        actions.append(
            command_action(title, "hypref.addEquivalent", {"uri": uri, "words": [wanted, written]})
        )
    return actions


def _dismissals(ls: HyprefServer, cursor: Cursor, end: int, params: types.CodeActionParams) -> Iterator[Json]:
    here = {"uri": params.text_document.uri, "position": position_json(params.range.start)}
    findings = {
        finding.key: finding
        for finding in cursor.draft.dismissible(cursor.segment)
        if finding.start <= end and cursor.offset <= finding.end
    }
    for code, subject in findings:
        title = f"Dismiss for good: {TITLES.get(code, code)}{f' ({quote(subject, 24)})' if subject else ''}"
        yield command_action(title, "hypref.dismiss", here | {"code": code, "subject": subject})
