"""The commands that give a hypothesis peers, and that switch its likely errors on and off."""

import os
from pathlib import Path
from typing import Any

from pygls.exceptions import JsonRpcInvalidParams

from hypref.validation import OptionError, share
from hypref_server.engine.effective_settings import LIKELY_SHARE
from hypref_server.errors import InputError
from hypref_server.lsp.choices import open_session
from hypref_server.lsp.parameters import path_in
from hypref_server.lsp.server import HyprefServer
from hypref_server.project.pairing.finder import pairs_using
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.loading import Overrides
from hypref_server.project.settings.writing import (
    forget_choice,
    record_likely_share,
    record_peers,
    settings_file_for,
)
from hypref_server.views.report import Json
from hypref_server.workspace.session import Session


def set_peers(ls: HyprefServer, params: Any) -> Json:
    """Without `peers`, takes the other outputs that have the same reference. An empty list undoes that."""
    session = open_session(ls, params)
    path = session.pair.hypothesis
    settings = settings_file_for(path)
    peers = _named(params["peers"], session.pair) if "peers" in params else _other_outputs(ls, session.pair)
    if peers:
        record_peers(settings, path, peers)
    else:
        forget_choice(settings, path, "peers")
    ls.live.recheck(ls.live.documents.open)
    if not peers and session.pair.peers:
        raise InputError(f"A pattern in {settings} gives this file its peers; remove it there.")
    return {"settings": settings.as_uri(), "peers": [peer.as_uri() for peer in peers]}


def _named(uris: Any, pair: Pair) -> list[Path]:
    if not isinstance(uris, list):
        raise JsonRpcInvalidParams("Invalid parameters: `peers` must be a list of URIs")
    files = [path_in({"uri": uri}) for uri in uris]
    peers = [file for file in files if file and _could_be_peer(file, pair)]
    if len(peers) < len(files):
        raise InputError(
            "A peer must be another output: not this file, a snapshot, a reference or the source."
        )
    return list(dict.fromkeys(peers))


def _other_outputs(ls: HyprefServer, own: Pair) -> list[Path]:
    name, by_hand = own.hypothesis.name, "name them under `peers` in a [[pair]] of hypref.toml"
    if not own.references:
        raise InputError(f"{name} has no separate reference to find other outputs by; {by_hand}.")
    disk = ls.live.documents.disk_for(own.hypothesis)
    pairs = [pair for file in own.references for pair in pairs_using(file, disk, Overrides("", {}))]
    pairs += [session.pair for session in ls.live.sessions.values()]
    found = {pair.hypothesis for pair in pairs if set(pair.references) & set(own.references)}
    # A link such as `hyp.best` would give one system two votes.
    ordered = sorted(found, key=lambda file: (not file.is_symlink(), file))
    peers = {os.path.realpath(file): file for file in ordered if _could_be_peer(file, own)}
    if not peers:
        raise InputError(
            f"No other output pairs with {own.references[0].name}. "
            f"Put other systems' outputs beside {name}, named like it, or {by_hand}."
        )
    return sorted(peers.values())


def _could_be_peer(file: Path, pair: Pair) -> bool:
    """A snapshot is an earlier state of a draft, and would vouch for its mistakes."""
    own = filter(None, (pair.hypothesis, *pair.references, pair.source))
    return file.suffix != ".baseline" and os.path.realpath(file) not in map(os.path.realpath, own)


def set_likely_errors(ls: HyprefServer, params: Any) -> Json:
    session = open_session(ls, params)
    try:
        wanted = share("`share`", params.get("share", LIKELY_SHARE))
    except OptionError as error:
        raise JsonRpcInvalidParams(f"Invalid parameters: {error}") from error
    settings, previous = settings_file_for(session.pair.hypothesis), _share(session)
    record_likely_share(settings, wanted or 0)
    ls.live.recheck(ls.live.documents.open)
    if session.evaluation and _share(session) != wanted:
        raise InputError("The editor's own hypref settings decide on likely-error; change them there.")
    return {"settings": settings.as_uri(), "previous": previous}


def _share(session: Session) -> float:
    return (session.evaluation.checks.likely_share or 0.0) if session.evaluation else 0.0
