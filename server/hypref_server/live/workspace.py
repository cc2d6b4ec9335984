"""Keeps one session for each open hypothesis, through edits, changes on disk and new settings."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from hypref_server.engine.evaluation import Evaluation, setup_for
from hypref_server.engine.sides import Sides, open_sides
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, Stamp, stamp
from hypref_server.files.document import Document, Splice
from hypref_server.files.reading import read_text
from hypref_server.findings.model import Finding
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
        self.review_around(path)

    def close(self, path: Path) -> None:
        self.documents.open.pop(path, None)
        self.sessions.pop(path, None)
        self.partners.discard(path)
        self._watched.pop(path, None)
        self.review(self.documents.open)  # any of them may have used its unsaved text, under any name

    def follow(self, document: Document, lines: Splice) -> None:
        for session in self.sessions.values():
            if session.evaluation and (lines.removed or lines.added):
                session.evaluation.follow(document, lines)

    def configure(self, keys: Mapping[str, Any]) -> None:
        self._overrides = Overrides(_EDITOR, keys)
        self.review(self.documents.open)

    def poll(self) -> bool:
        """Looks for changes on disk; returns whether there were any.

        Polling a few paths needs no help from the editor and works on network drives and through links.
        """
        now = cache(stamp)
        changed = [
            own for own, seen in self._watched.items() if any(now(p) != old for p, old in seen.items())
        ]
        if changed:
            self.review(changed)
        return bool(changed)

    def review_around(self, path: Path) -> None:
        self.review(
            {path, *(own for own, seen in self._watched.items() if path in seen or path.parent in seen)}
        )

    def review(self, paths: Iterable[Path]) -> None:
        for path in paths:
            disk = Disk(self.documents.open)
            self._review(path, disk)
            self._watched[path] = disk.seen
        evaluations = [session.evaluation for session in self.sessions.values() if session.evaluation]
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

    def _review(self, path: Path, disk: Disk) -> None:
        settings, error = self._settings(path, disk)
        earlier = self.sessions.get(path)
        pair = earlier.pair if error and earlier else find_pair(path, settings, disk)
        self.partners.discard(path)
        if pair is None or not pair.references:
            self.sessions.pop(path, None)
            if pairs_using(path, disk, self._overrides):
                self.partners.add(path)
            return
        session = self.sessions[path] = earlier if earlier and earlier.pair == pair else Session(pair)
        if earlier and earlier is not session:
            same_references = earlier.pair.references == pair.references
            session.opening = earlier.opening if same_references else None
            session.since = earlier.since if same_references else "the references changed"
        if error:
            session.evaluation, session.problem = None, Finding("settings", "error", error)
            return
        try:
            sides = open_sides(pair, partial(self.documents.load, disk=disk, encoding=settings.encoding))
        except InputError as unreadable:
            session.evaluation, session.problem = None, Finding("unreadable", "error", str(unreadable))
            return
        if not _still_serves(session.evaluation, sides, settings):
            session.evaluation = Evaluation(sides, settings)
        session.problem = None
        session.line_count_remark = self._carriage_return_remark(session.evaluation)

    def _carriage_return_remark(self, evaluation: Evaluation | None) -> str:
        """VS Code makes a lone CR a line break before it sends the text, so only the disk shows it."""
        if evaluation is None or evaluation.matching.complete:
            return ""
        for side in evaluation.sides:
            if side.path in self.documents.open and not side.document.carriage_returns:
                try:
                    found = Document(read_text(side.path)).carriage_returns
                except InputError:
                    continue
                if found:
                    return (
                        f" On disk, line {found[0].line + 1} of {evaluation.sides.name(side)} holds a lone "
                        "carriage return (CR). This editor starts a new line there and scorers do not: "
                        "join the two lines."
                    )
        return ""


def _still_serves(evaluation: Evaluation | None, sides: Sides, settings: Settings) -> bool:
    if evaluation is None:
        return False
    same_texts = [side.document for side in evaluation.sides] == [side.document for side in sides]
    same_rules = (evaluation.settings.options, evaluation.settings.checks) == (
        settings.options,
        settings.checks,
    )
    same_problem = evaluation.sides.source_problem == sides.source_problem
    return (
        same_texts and same_rules and same_problem and evaluation.scorer.setup == setup_for(sides, settings)
    )
