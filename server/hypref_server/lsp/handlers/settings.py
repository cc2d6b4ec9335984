"""The commands that choose what a file is compared with and how."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Concatenate, Literal, ParamSpec

from pygls.exceptions import JsonRpcInvalidParams

from hypref.validation import OptionError, share
from hypref_server import Json
from hypref_server.checks.likely_error import DEFAULT_SHARE
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.server import HyprefServer, field, optional_string, path_in, string
from hypref_server.project.pairing.by_name import source_by_name
from hypref_server.project.pairing.finder import pairs_using
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.loading import Overrides
from hypref_server.project.settings.writing import (
    forget_choice,
    record_baseline,
    record_equivalent,
    record_key,
    record_likely_share,
    record_pair,
    record_peers,
    record_resegmenting,
    record_system,
    settings_file_for,
)
from hypref_server.workspace.documents import keep_snapshot
from hypref_server.workspace.session import Session

P = ParamSpec("P")

_SIDES = ("hypothesis", "references", "source", "id")


def _save(
    ls: HyprefServer, file: Path, record: Callable[Concatenate[Path, P], None], *args: P.args, **kw: P.kwargs
) -> Json:
    """Has `record` write a choice to a file's settings, and applies it. Returns the command's answer."""
    settings = settings_file_for(file)
    record(settings, *args, **kw)
    ls.state.recheck()
    return {"settings": settings.as_uri()}


def set_references(ls: HyprefServer, params: Any) -> Json:
    """Pairs a file with the given references from now on, by a `[[pair]]` in its settings file."""
    path = path_in(params)
    uris = field(params, "references")
    references = [path_in({"uri": uri}) for uri in uris] if isinstance(uris, list) else []
    if path is None or not references or not all(references) or path in references:
        raise JsonRpcInvalidParams("Choose one or more files other than the hypothesis itself.")
    own = [pair for pair in ls.state.pairs_of(path) if pair.hypothesis == path]
    source = own[0].source if own else source_by_name(path, Disk())
    source = None if source in references else source
    return _save(ls, path, record_pair, path, list(filter(None, references)), source)


def set_source(ls: HyprefServer, params: Any) -> Json:
    """Gives a file its source from now on, by a `[[pair]]` in its settings file."""
    path, source = path_in(params), path_of(string(params, "source"))
    if path is None or source is None or source == path:
        raise JsonRpcInvalidParams("Choose a file other than the hypothesis itself.")
    references = next((pair.references for pair in ls.state.pairs_of(path) if pair.hypothesis == path), ())
    if source in references:
        raise InputError(f"{source.name} is a reference of {path.name}, so it cannot be its source.")
    saved = _save(ls, path, record_pair, path, (), source)
    if any(pair.source != source for pair in ls.state.pairs_of(path)):
        # A pattern that gives references and a source yields only to an entry that has both.
        saved = _save(ls, path, record_pair, path, references, source)
    return saved


def _open_session(ls: HyprefServer, params: Any) -> Session:
    session = ls.state.session(path_in(params))
    if session is None:
        raise InputError("Open a hypothesis that has a reference first.")
    return session


def set_baseline(ls: HyprefServer, params: Any) -> Json:
    session = _open_session(ls, params)
    path = session.pair.hypothesis
    if baseline := _chosen_baseline(ls, session, params):
        return _save(ls, path, record_baseline, path, baseline) | {"baseline": baseline.as_uri()}
    return _forget(ls, session, "baseline") | {"baseline": None}


def _forget(ls: HyprefServer, session: Session, key: Literal["baseline", "peers"]) -> Json:
    """Takes a file's baseline or peers out of its settings. Returns the command's answer."""
    path = session.pair.hypothesis
    saved = _save(ls, path, forget_choice, path, key)
    if getattr(session.pair, key):
        raise InputError(
            f"A pattern in {settings_file_for(path)} gives this file its {key}; remove it there."
        )
    return saved


def _chosen_baseline(ls: HyprefServer, session: Session, params: Any) -> Path | None:
    path = session.pair.hypothesis
    moments = {"now": ls.state.documents.open[path].lines, "opened": session.opening_lines}
    if (moment := optional_string(params, "snapshot")) is not None:
        if moment not in moments:
            raise JsonRpcInvalidParams("Invalid parameters: `snapshot` must be `now` or `opened`")
        return keep_snapshot(path, moments[moment])
    uri = optional_string(params, "baseline")
    if uri is not None and path_of(uri) in (None, path):
        raise InputError("Choose a file other than the hypothesis itself.")
    return None if uri is None else path_of(uri)


def set_system(ls: HyprefServer, params: Any) -> Json:
    path, system = path_in(params), string(params, "system")
    if path is None:
        raise InputError("Only a file can hold several systems.")
    return _save(ls, path, record_system, path, system)


def set_key(ls: HyprefServer, params: Any) -> Json:
    path, side = path_in(params), string(params, "side")
    if path is None or side not in _SIDES:
        raise JsonRpcInvalidParams(f"Invalid parameters: choose a file, and a `side` of {', '.join(_SIDES)}")
    return _save(ls, path, record_key, path, side, string(params, "key"))


def add_equivalent(ls: HyprefServer, params: Any) -> Json:
    path, words = path_in(params), field(params, "words")
    if path is None or not isinstance(words, list) or [type(word) for word in words] != [str, str]:
        raise JsonRpcInvalidParams("Invalid parameters: `words` must be two strings")
    return _save(ls, path, record_equivalent, *words)


def resegment(ls: HyprefServer, params: Any) -> Json:
    return _save(ls, _open_session(ls, params).pair.hypothesis, record_resegmenting)


def set_blind(ls: HyprefServer, params: Any) -> None:
    ls.state.blind = field(params, "blind") is True
    ls.state.recheck()


def retry_models(ls: HyprefServer, params: Any) -> None:
    ls.models.retry()


def set_peers(ls: HyprefServer, params: Any) -> Json:
    """Gives a file peers: by default the other outputs with its reference. An empty list undoes that."""
    session = _open_session(ls, params)
    pair, path = session.pair, session.pair.hypothesis
    peers = _named_peers(params["peers"], pair) if "peers" in params else _other_outputs(ls, pair)
    saved = _save(ls, path, record_peers, path, peers) if peers else _forget(ls, session, "peers")
    return saved | {"peers": [peer.as_uri() for peer in peers]}


def _named_peers(uris: Any, pair: Pair) -> list[Path]:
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
    disk = ls.state.documents.disk_for(own.hypothesis)
    pairs = [pair for file in own.references for pair in pairs_using(file, disk, Overrides("", {}))]
    pairs += [session.pair for session in ls.state.sessions.values()]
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
    """Whether a file is another output. A snapshot is not: it would vouch for its draft's mistakes."""
    own = pair.hypothesis, *pair.partners
    return file.suffix != ".baseline" and os.path.realpath(file) not in map(os.path.realpath, own)


def set_likely_errors(ls: HyprefServer, params: Any) -> Json:
    session = _open_session(ls, params)
    try:
        wanted = share("`share`", params.get("share", DEFAULT_SHARE))
    except OptionError as error:
        raise JsonRpcInvalidParams(f"Invalid parameters: {error}") from error
    previous = session.likely_share
    saved = _save(ls, session.pair.hypothesis, record_likely_share, wanted or 0)
    if session.evaluation and session.likely_share != wanted:
        raise InputError("The editor's own hypref settings decide on likely-error; change them there.")
    return saved | {"previous": previous}
