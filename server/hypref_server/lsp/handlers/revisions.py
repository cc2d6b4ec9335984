"""The commands that set an open draft against its earlier self."""

from pathlib import Path
from typing import Any

from hypref_server import Json
from hypref_server.engine.revision.earlier import Earlier, earlier_commit, earlier_file
from hypref_server.engine.sides import short_name
from hypref_server.errors import InputError
from hypref_server.files import git
from hypref_server.files.document import Document
from hypref_server.lsp.editor import path_of
from hypref_server.lsp.server import HyprefServer, optional_string, path_in
from hypref_server.workspace.draft import Draft

_MOST_COMMITS = 50


async def set_since(ls: HyprefServer, params: Any) -> Json:
    """Chooses a draft's earlier version, or none. One that cannot be read leaves all as it was."""
    await ls.scheduler.read(path := path_in(params))
    chosen = _chosen(ls, params) if {"revision", "file", "opened"} & params.keys() else None
    await ls.scheduler.run_on(path, lambda draft: draft.session.compare_with(chosen), settled=False)
    if path:
        ls.state.set_earlier(path, chosen)
    return {"name": chosen.name if chosen else None, "commit": chosen.commit if chosen else None}


def _chosen(ls: HyprefServer, params: Any) -> Earlier:
    draft = _draft(ls, params)
    pair, encoding = draft.session.pair, draft.evaluation.settings.encoding
    if (revision := optional_string(params, "revision")) is not None:
        _require_trust(ls)
        return earlier_commit(pair, revision, encoding)
    if (uri := optional_string(params, "file")) is None:
        text = Document("\n".join(draft.session.opening_lines))
        return Earlier("it was opened", Path(f"{draft.path} as it was opened"), text)
    if (file := path_of(uri)) is None or not file.is_file():  # a pipe would stop the server
        raise InputError(f"Cannot read {file or uri}: there is no such file.")
    earlier = earlier_file(pair, file, encoding)
    return earlier._replace(name=short_name(file, [draft.path]))


def list_commits(ls: HyprefServer, params: Any) -> list[Json]:
    """The latest commits that changed a draft."""
    path = _draft(ls, params).path
    _require_trust(ls)
    try:
        return [commit._asdict() for commit in git.history(path, _MOST_COMMITS)]
    except git.GitError as error:
        raise InputError(f"There are no commits to choose from: {error}.") from error


def _draft(ls: HyprefServer, params: Any) -> Draft:
    if (draft := ls.state.draft(path_in(params))) is None:
        raise InputError("Open a draft that can be read first.")
    return draft


def _require_trust(ls: HyprefServer) -> None:
    if not ls.state.trusted:
        raise InputError("Git is run only in a trusted folder. Trust this one, or choose a file instead.")
