"""Fetching a draft's earlier version from a file, a folder or git, and reading it as the draft is read."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import NamedTuple, cast

from hypref_server.engine.matching import Matching
from hypref_server.engine.opening import read_sides
from hypref_server.engine.reading_plan import Plan
from hypref_server.engine.sides import Sides
from hypref_server.errors import InputError
from hypref_server.files import git
from hypref_server.files.document import Document
from hypref_server.files.reading import decode, read_file, read_limited, read_text
from hypref_server.formats.registry import format_by_extension
from hypref_server.project.pairing.pair import Pair

_SHORT_ID = 7


class Earlier(NamedTuple):
    """The files of a draft's earlier version."""

    name: str  # of the file or the revision, for people
    path: Path  # of the file; for git, the revision and the draft's path, for messages
    draft: Document | None  # None if the draft did not exist yet
    source: Document | None = None  # as it was then, if that is known
    commit: str | None = None


class Version(NamedTuple):
    """The segments of one version of a draft."""

    texts: Sequence[str]
    sources: Sequence[str] | None = None  # None unless it is sure which goes with which
    ids: Sequence[str] | None = None


def fetch_earlier(pair: Pair, since: str, encoding: str | None, may_be_new: bool = False) -> Earlier:
    """The version that `since` names: a file; else a folder with a copy of the project; else a revision.

    A draft that git has never seen, or that the folder lacks, is refused unless it `may_be_new`.
    """
    path = Path(since)
    if not since.strip():
        raise InputError("Name the earlier version: a file, or a git revision such as HEAD.")
    if os.path.exists(path) and not path.is_dir():
        return earlier_file(pair, path, encoding)
    parts = pair.hypothesis.resolve().parts
    copies = (path.joinpath(*parts[start:]) for start in range(1, len(parts)))
    if copy := next(filter(os.path.isfile, copies), None):
        return earlier_file(pair, copy, encoding)
    try:
        commit = git.find_commit(pair.hypothesis, since)
    except git.GitError as error:
        if not os.path.isdir(path):
            raise InputError(
                f"Cannot find the earlier version {since}: it is no file, and {error}."
            ) from error
        if not may_be_new:
            raise InputError(f"The folder {since} holds no earlier version of {pair.hypothesis}.") from error
        return Earlier(since, path, None)
    return _committed(pair, since, commit, encoding, may_be_new)


def earlier_file(pair: Pair, path: Path, encoding: str | None) -> Earlier:
    """A file as the earlier version. If it lies in a copy of the draft's folder, so may its source."""
    if path.resolve() == pair.hypothesis.resolve():
        raise InputError(f"{path} is the draft itself. Name an earlier copy of it, or a git revision.")
    source = None
    with suppress(InputError, ValueError):
        if pair.source:
            beside = path.parent / os.path.relpath(pair.source, pair.hypothesis.parent)
            if beside.resolve() != pair.source.resolve():  # today's may have gained or lost lines since
                source = Document(read_file(beside, encoding))
    return Earlier(path.as_posix(), path, Document(read_text(path, encoding)), source)


def earlier_commit(pair: Pair, revision: str, encoding: str | None) -> Earlier:
    """A git revision as the earlier version."""
    try:
        commit = git.find_commit(pair.hypothesis, revision)
    except git.GitError as error:
        raise InputError(f"Cannot find the earlier version {revision}: {error}.") from error
    return _committed(pair, revision, commit, encoding, may_be_new=False)


def _committed(
    pair: Pair, revision: str, commit: git.Commit, encoding: str | None, may_be_new: bool
) -> Earlier:
    short = commit.id[:_SHORT_ID]
    name = short if commit.id.startswith(revision) else f"{revision} ({short})"

    def document(path: Path) -> Document | None:
        data = git.read_committed(commit, path)
        if data is None:
            return None
        return Document(
            decode(read_limited(BytesIO(data), f"{path} in {name}"), f"{path} in {name}", encoding)
        )

    try:
        draft = document(pair.hypothesis)
        if draft is None and not (may_be_new or git.is_tracked(commit, pair.hypothesis)):
            raise InputError(f"{pair.hypothesis} is not in {name}, and git does not track it.")
        source = document(pair.source) if draft and pair.source else None
    except git.GitError as error:
        raise InputError(f"Cannot read {pair.hypothesis} in {name}: {error}.") from error
    return Earlier(name, Path(f"{pair.hypothesis} in {short}"), draft, source, commit.id)


def read_earlier(earlier: Earlier, now: Sides) -> Version:
    """The earlier version's segments, read with the formats and keys of the draft."""
    if earlier.draft is None:
        return Version(())
    plan, path = cast(Plan, now.plan), earlier.path
    own, source = plan.pair.hypothesis, plan.pair.source if earlier.source else None
    documents = {**plan.documents, path: earlier.draft}
    if source and earlier.source:
        documents[source] = earlier.source
    plan = replace(
        plan,
        pair=replace(plan.pair, hypothesis=path, source=source, peers=()),
        documents=documents,
        formats={**plan.formats, path: format_by_extension(path.name) or plan.formats[own]},
        attachments={},
    )
    sides = read_sides(plan)
    matching = Matching(sides)
    # A reference's file, which is today's, may hold a source too.
    was_then = sides.source is not None and sides.source.document in (earlier.draft, earlier.source)
    sources = None
    if was_then and has_sure_sources(matching):
        sources = [matching.source_text(index) or "" for index in range(matching.count)]
    segments = sides.hypothesis.segments
    same_ids = sides.hypothesis.reading.keys.id == now.hypothesis.reading.keys.id
    return Version(segments.texts[: matching.count], sources, segments.ids if same_ids else None)


def has_sure_sources(matching: Matching) -> bool:
    """Whether each segment has a source, with no guess at where a file lacks lines."""
    return matching.source_fits and not matching.has_gap
