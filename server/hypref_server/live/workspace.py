"""Keeps one session for each open hypothesis, through edits, changes on disk and new settings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from hypref_server.annotations.review import Review
from hypref_server.annotations.sidecar import sidecar_path
from hypref_server.engine.evaluation import Evaluation, setup_for
from hypref_server.engine.sides import Sides, open_sides
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, Stamp, stamp
from hypref_server.files.document import Document, Splice
from hypref_server.findings.model import Finding
from hypref_server.live.carriage_returns import carriage_return_remark
from hypref_server.live.documents import Documents
from hypref_server.live.session import Session
from hypref_server.pairing.finder import find_pair, pairs_using
from hypref_server.pairing.model import Pair
from hypref_server.settings.loading import Overrides, load_settings
from hypref_server.settings.model import Settings

_EDITOR = "the editor's hypref settings"


class Workspace:
    def __init__(self, report: Callable[[str], None]) -> None:
        """`report` tells the user of invalid settings, which may be all that would have paired a file."""
        self.documents = Documents(self.follow)
        self.sessions: dict[Path, Session] = {}
        self.partners: set[Path] = set()  # open references and sources
        self._overrides = Overrides(_EDITOR, {})
        self._report = report
        self._settings_errors: dict[Path, str] = {}
        # For each open file, all that its pairing and its partners' texts were read from.
        self._watched: dict[Path, dict[Path, Stamp | None]] = {}

    def open(self, path: Path, text: str) -> None:
        self.documents.open_in_editor(path, text)
        self.recheck_around(path)

    def close(self, path: Path) -> None:
        self.documents.open.pop(path, None)
        self.sessions.pop(path, None)
        self.partners.discard(path)
        self._watched.pop(path, None)
        self.recheck(self.documents.open)  # any of them may have used its unsaved text, under any name

    def follow(self, document: Document, lines: Splice) -> None:
        for session in self.sessions.values():
            if lines.removed or lines.added:
                session.follow(document, lines)

    def configure(self, keys: Mapping[str, Any]) -> None:
        self._overrides = Overrides(_EDITOR, keys)
        self.recheck(self.documents.open)

    def poll(self) -> bool:
        """Looks for changes on disk; returns whether there were any.

        Polling a few paths needs no help from the editor and works on network drives and through links.
        """
        now = cache(stamp)
        changed = [
            own for own, seen in self._watched.items() if any(now(p) != old for p, old in seen.items())
        ]
        if changed:
            self.recheck(changed)
        return bool(changed)

    def recheck_around(self, path: Path) -> None:
        self.recheck(
            {path, *(own for own, seen in self._watched.items() if path in seen or path.parent in seen)}
        )

    def recheck(self, paths: Iterable[Path]) -> None:
        for path in paths:
            disk = Disk(self.documents.open)
            self._recheck(path, disk)
            self._watched[path] = disk.seen
        evaluations = [each for session in self.sessions.values() for each in session.evaluations]
        self.documents.forget_all_but({side.document for each in evaluations for side in each.sides})

    def pairs_of(self, path: Path) -> list[Pair]:
        """Its own pair if it is a hypothesis, else those in which it is a partner. It need not be open."""
        if path in self.sessions:
            return [self.sessions[path].pair]
        disk = Disk(self.documents.open)
        if own := find_pair(path, self._settings(path, disk)[0], disk):
            return [own]
        pairs = [session.pair for session in self.sessions.values()]
        using = [pair for pair in pairs if path in (*pair.references, pair.source)]
        return list(dict.fromkeys([*using, *pairs_using(path, disk, self._overrides)]))

    def peek(self, pair: Pair) -> Evaluation | None:
        """The texts of a pair whose hypothesis is not open, matched but not scored."""
        disk = Disk(self.documents.open)
        settings, _ = self._settings(pair.hypothesis, disk)
        try:
            sides = open_sides(pair, partial(self.documents.load, disk=disk, encoding=settings.encoding))
        except InputError:
            return None
        evaluation = Evaluation(sides, settings)
        evaluation.matching.settle()
        return evaluation

    def _settings(self, path: Path, disk: Disk) -> tuple[Settings, str | None]:
        """The settings; or the defaults, and what is wrong."""
        try:
            settings = load_settings(path.parent, disk, self._overrides)
        except InputError as error:
            if str(error) not in self._settings_errors.values():
                self._report(str(error))
            self._settings_errors[path.parent] = str(error)
            return Settings(), str(error)
        self._settings_errors.pop(path.parent, None)
        return settings, None

    def _recheck(self, path: Path, disk: Disk) -> None:
        settings, error = self._settings(path, disk)
        earlier = self.sessions.get(path)
        pair = earlier.pair if error and earlier else find_pair(path, settings, disk)
        self.partners.discard(path)
        if pair is None or not pair.references:
            self.sessions.pop(path, None)
            if pairs_using(path, disk, self._overrides):
                self.partners.add(path)
            return
        session = self.sessions[path] = earlier or Session(pair, tuple(self.documents.open[path].lines))
        if session.pair.references != pair.references:
            session.opening, session.since = None, "the references changed"
        session.pair = pair
        if error:
            session.fail(Finding("settings", "error", error))
        else:
            self._open_texts(session, settings, disk)

    def _open_texts(self, session: Session, settings: Settings, disk: Disk) -> None:
        pair, load = session.pair, partial(self.documents.load, disk=disk, encoding=settings.encoding)
        try:
            evaluation = _evaluation(session.evaluation, open_sides(pair, load), settings)
        except InputError as unreadable:
            session.fail(Finding("unreadable", "error", str(unreadable)))
            return
        disk.watch(sidecar_path(pair.hypothesis))
        if session.review and evaluation is session.evaluation:
            session.review.reload()
        else:
            session.evaluation, session.review = evaluation, Review(evaluation)
        session.problem = None
        session.line_count_remark = carriage_return_remark(evaluation, self.documents.open)
        try:
            sides = open_sides(replace(pair, hypothesis=pair.baseline), load) if pair.baseline else None
            session.baseline = _evaluation(session.baseline, sides, settings) if sides else None
            session.baseline_problem = ""
        except InputError as unreadable:
            session.baseline, session.baseline_problem = None, f"{unreadable} The baseline is left out."


def _evaluation(earlier: Evaluation | None, sides: Sides, settings: Settings) -> Evaluation:
    """The earlier one, with its results, if it still serves."""

    def basis(sides: Sides, settings: Settings) -> object:
        texts = [(side.path, side.document, type(side.segments)) for side in sides]
        return texts, len(sides.references), sides.source_problem, settings.options, settings.checks

    same = earlier is not None and basis(earlier.sides, earlier.settings) == basis(sides, settings)
    if earlier and same and earlier.scorer.setup == setup_for(sides, settings):
        return earlier
    return Evaluation(sides, settings)
