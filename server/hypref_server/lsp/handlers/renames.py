"""Keeps a draft's annotations and its pair through a rename or a Save As."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from hypref_server.annotations.store.sidecar import copy_sidecar, move_sidecar, sidecars_of
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.server import HyprefServer, path_in, string
from hypref_server.project.pairing.by_name import role_of
from hypref_server.project.pairing.names import could_hold_segments
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.writing import apply_rename, record_pair, settings_file_for


def did_rename_files(ls: HyprefServer, params: types.RenameFilesParams) -> None:
    for rename in params.files:
        old, new = path_of(rename.old_uri), path_of(rename.new_uri)
        if old is None or new is None:
            continue
        pair = ls.state.pair_under_name(old, new) if old in ls.state.drafts_seen or sidecars_of(old) else None
        try:
            move_sidecar(old, new)
        except InputError as error:
            ls.protocol.show_message(f"The annotations of {old.name} stay under its old name. {error}")
        # The settings of an open hypothesis may name a peer or a baseline in another folder.
        for neighbour in {file.parent: file for file in (old, *ls.state.sessions)}.values():
            with suppress(InputError):  # invalid settings have been reported already
                apply_rename(settings_file_for(neighbour), old, new)
        _keep_pair(ls, pair, new)
        if old in ls.state.earlier:
            ls.state.earlier[new] = ls.state.earlier.pop(old)
    ls.state.recheck()
    ls.scheduler.wake()


def copy_review(ls: HyprefServer, params: Any) -> None:
    """After Save As, the new file gets the pair and the annotations of the draft that it was saved from."""
    old, new = path_of(string(params, "from")), path_in(params)
    if old is None or new is None or old == new:
        raise JsonRpcInvalidParams("Invalid parameters: `uri` and `from` must be two files")
    copy_sidecar(old, new)
    _keep_pair(ls, ls.state.pair_under_name(old, new), new)
    ls.state.recheck()


def _keep_pair(ls: HyprefServer, earlier: Pair | None, draft: Path) -> None:
    """Writes a draft's pair to the settings, if its new name no longer leads to it."""
    if earlier is None or not (earlier.references or earlier.source):
        return
    now = ls.state.pair_under_name(draft, draft)
    if now and (now.references or (now.source and not earlier.references)):
        return
    advice = (
        f"To go on reviewing {draft.name}, choose its reference: in VS Code, run “hypref: Choose Reference”."
    )
    if role_of(draft, Disk()) in ("reference", "source") or not could_hold_segments(draft.name):
        if sidecars_of(draft):  # it may be meant as a reference or a backup now
            ls.protocol.show_message(f"The new name is not that of a draft. {advice}", types.MessageType.Info)
        return
    try:
        settings = settings_file_for(draft)
        record_pair(settings, draft, earlier.references, earlier.source)
    except InputError as error:
        ls.protocol.show_message(f"{error} {advice}")
    else:
        partners = ", ".join(path.name for path in (*earlier.references, earlier.source) if path)
        ls.protocol.show_message(
            f"{draft.name} stays paired with {partners}. That is saved in {settings.name}.",
            types.MessageType.Info,
        )
