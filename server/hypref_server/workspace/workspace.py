"""Keeps one session for each open hypothesis, through edits, changes on disk and new settings."""

from collections.abc import Callable, Container, Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from hypref_server.checks.base import Finding
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import open_sides
from hypref_server.engine.revision.earlier import Earlier
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, Stamp, stamp
from hypref_server.files.document import Document, Place, Splice
from hypref_server.files.reading import read_text
from hypref_server.project.pairing.finder import find_pair, pairs_using
from hypref_server.project.pairing.pair import Pair, formats_of
from hypref_server.project.settings.loading import Overrides, load_settings
from hypref_server.project.settings.schema import Settings
from hypref_server.steps import BLOCKED, Steps, Work
from hypref_server.workspace.blind import with_blindness
from hypref_server.workspace.documents import Documents, OpenFile
from hypref_server.workspace.draft import Draft
from hypref_server.workspace.reading import is_slow_to_read
from hypref_server.workspace.session import Session


def _carriage_return_remark(evaluation: Evaluation | None, open_files: Container[Path]) -> str:
    """What to add to a `line-count` finding if a lone CR is the cause, which VS Code shows only on disk."""
    if evaluation is None or evaluation.complete:
        return ""
    for side in evaluation.sides:
        if side.path in open_files and not side.document.carriage_returns:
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


_EDITOR = "the editor's hypref settings"


class Workspace:
    """The editor's open files, and a session for each that is a hypothesis."""

    def __init__(self, report: Callable[[str], None]) -> None:
        """`report` tells the user of invalid settings, which may be all that would have paired a file."""
        self.documents = Documents(self._document_changed)
        self.files: dict[Path, OpenFile] = {}
        self.edits = 0  # to any document, in the editor or on disk
        self.sessions: dict[Path, Session] = {}
        self.partners: set[Path] = set()  # open references and sources
        self.ties: dict[Path, Pair] = {}  # open files for which the user has to choose the references
        self.trusted = True  # whether settings files may make models run; set before `configure`
        self.blind = False  # whether the user has hidden the references; `recheck` after a change
        self.earlier: dict[Path, Earlier] = {}  # for each draft whose changes are under review
        self.drafts_seen: set[Path] = set()  # the hypotheses that are open or have been
        self._overrides = Overrides(_EDITOR, {})
        self._report = report
        self.settings_errors: dict[Path, InputError] = {}  # by the folder that they apply to
        # For each open file, all that its pairing and its partners' texts were read from.
        self._watched: dict[Path, dict[Path, Stamp | None]] = {}

    @property
    def editor_settings(self) -> Mapping[str, Any]:
        return self._overrides.keys

    def session(self, path: Path | None) -> Session | None:
        return self.sessions.get(path) if path else None

    def draft(self, path: Path | None) -> Draft | None:
        """What requests can ask about an open hypothesis; None for another file, or an unreadable one."""
        session = self.session(path)
        if session and session.evaluation and session.review:
            return Draft(session, session.evaluation, session.review)
        return None

    def open(self, path: Path, uri: str, version: int, text: str) -> None:
        self.documents.open_in_editor(path, text)
        self.files[path] = OpenFile(path, self.documents.open[path], uri, version)
        self.recheck_around(path)

    def close(self, path: Path) -> None:
        del self.files[path]
        self.documents.close_in_editor(path)
        if session := self.sessions.pop(path, None):
            session.reading = Work()  # which ends its thread
        self.partners.discard(path)
        self._watched.pop(path, None)
        self.ties.pop(path, None)
        folders = {other.parent for other in self.documents.open}
        self.settings_errors = {
            folder: error for folder, error in self.settings_errors.items() if folder in folders
        }
        self.recheck()  # any of them may have used its unsaved text, under any name

    def apply_edit(self, file: OpenFile, span: tuple[Place, Place] | None, text: str) -> None:
        """Replaces a span of an open file, or all of it, and marks what that touches as stale."""
        if span:
            lines, file.focus = file.document.edit(*span, text), span[0]
        else:
            lines = file.document.replace(text)
        file.note_edit(lines)
        self._document_changed(file.document, lines)

    def _document_changed(self, document: Document, lines: Splice) -> None:
        if lines.removed or lines.added:
            self.edits += 1
            for session in self.sessions.values():
                session.apply_edit(document, lines)

    def after_edits(self) -> None:
        """Reads the files again that an edit has made whole, given another side, or met half read."""
        if self.documents.find_outdated():
            self.recheck()
        elif due := [path for path, session in self.sessions.items() if session.must_be_read_again]:
            self.recheck(due)

    def configure(self, keys: Mapping[str, Any]) -> None:
        self._overrides = Overrides(_EDITOR, keys, self.trusted)
        self.recheck()

    def set_earlier(self, path: Path, earlier: Earlier | None) -> None:
        """Keeps the choice of a draft's earlier version, or of none, through later readings."""
        self.earlier.pop(path, None)
        self.earlier |= {path: earlier} if earlier else {}
        if path in self.sessions:
            self.recheck([path])

    def show_outputs(self, path: Path | None, outputs: tuple[Path, ...]) -> bool:
        """Chooses the other systems that a draft's table shows. Returns whether that is news."""
        session = self.session(path)
        if session is None or session.blind or session.shown_outputs == outputs:
            return False
        session.shown_outputs = outputs
        self.recheck([session.file.path])
        return True

    def poll(self) -> bool:
        """Looks for changes on disk; returns whether there were any.

        Polling a few paths needs no help from the editor and works on network drives and through links.
        """
        if self.documents.find_outdated():
            self.recheck()
            return True
        now = cache(stamp)
        # A reading is left to end, or a folder in which files come and go would keep starting it anew.
        reading = {path for path, session in self.sessions.items() if not session.reading.done}
        changed = [
            own
            for own, seen in self._watched.items()
            if own not in reading and any(now(path) != old for path, old in seen.items())
        ]
        if changed:
            self.recheck(changed)
        return bool(changed)

    def recheck_around(self, path: Path) -> None:
        self.recheck(
            {path, *(own for own, seen in self._watched.items() if path in seen or path.parent in seen)}
        )

    def recheck(self, paths: Iterable[Path] | None = None) -> None:
        """Pairs and reads these open files again, or all; results that still hold are kept."""
        self.documents.read_changed_files()
        for path in self.documents.open if self.documents.find_outdated() or paths is None else paths:
            disk = self.documents.disk_for(path)
            disk.watch(path)
            self._recheck(path, disk)
            self._watched[path] = disk.seen
        sessions = self.sessions.values()
        used = {side.document for own in sessions for each in own.all_evaluations() for side in each.sides}
        self.documents.forget_all_but(used.union(*(each.documents for each in sessions)))

    def pairs_of(self, path: Path) -> list[Pair]:
        """A hypothesis's own pair, or for another file those that it is a partner in. It need not be open."""
        if path in self.sessions:
            return [self.sessions[path].pair]
        disk = self.documents.disk_for(path)
        if own := find_pair(path, self._settings(path, disk)[0], disk):
            return [own]
        pairs = [session.pair for session in self.sessions.values()]
        using = [pair for pair in pairs if path in pair.partners]
        return list(dict.fromkeys([*using, *pairs_using(path, disk, self._overrides)]))

    def format_of(self, path: Path, pair: Pair) -> str:
        """The format that one of a pair's files is read in, or would be."""
        draft = self.draft(pair.hypothesis)
        read = [side.reading.format for side in draft.evaluation.sides if side.path == path] if draft else []
        return read[0] if read else formats_of(pair, self.documents.disk_for(path).head)[path]

    def pair_under_name(self, name: Path, text_of: Path) -> Pair | None:
        """The pair that a file would have, as the hypothesis, if it were called `name`."""
        head = Document("\n".join(Disk(self.documents.open).head(text_of)))
        disk = Disk({**self.documents.open, name: head})
        return find_pair(name, self._settings(name, disk)[0], disk)

    def open_unscored(self, pair: Pair) -> Evaluation | None:
        """The texts of a pair whose hypothesis is not open, matched but not scored."""
        disk = self.documents.disk_for(pair.hypothesis)
        settings, _ = self._settings(pair.hypothesis, disk)
        load = partial(self.documents.load, disk=disk, encoding=settings.encoding)
        try:
            sides = open_sides(pair, settings, load)
        except InputError:
            return None
        evaluation = Evaluation(sides, settings)
        evaluation.pairing.finish()
        return evaluation

    def _settings(self, path: Path, disk: Disk) -> tuple[Settings, InputError | None]:
        """The settings; or the defaults, and what is wrong."""
        try:
            settings = load_settings(path.parent, disk, self._overrides)
        except InputError as error:
            if str(error) not in map(str, self.settings_errors.values()):
                self._report(str(error))
            self.settings_errors[path.parent] = error
            return Settings(), error
        self.settings_errors.pop(path.parent, None)
        return settings, None

    def _recheck(self, path: Path, disk: Disk) -> None:
        settings, error = self._settings(path, disk)
        earlier = self.sessions.get(path)
        if earlier:
            earlier.reading = Work()
        keeps_pair = earlier and (error or earlier.may_not_parse)
        pair = earlier.pair if earlier and keeps_pair else find_pair(path, settings, disk)
        if pair and path in self.earlier:
            pair = pair.without(self.earlier[path].path)
        self.partners.discard(path)
        self.ties.pop(path, None)
        if pair is None or pair.candidates:
            self.sessions.pop(path, None)
            if pair:
                self.ties[path] = pair
            elif pairs_using(path, disk, self._overrides):
                self.partners.add(path)
            return
        self.drafts_seen.add(path)
        file = self.files[path]
        whole = with_blindness(earlier or Session(file, pair, tuple(file.document.lines)), False)
        if whole.pair.references != pair.references:
            whole.opening, whole.since = None, "the references changed"
        session = self.sessions[path] = with_blindness(earlier or whole, self.blind)
        session.pair = whole.pair = pair
        session.file = whole.file = file
        session.settings, session.pair_is_kept = settings, bool(keeps_pair and not error)
        if error:
            session.fail(Finding("settings", "error", str(error)))
            return
        session.reading = reading = Work(self._read(session, settings, disk))
        if not is_slow_to_read(pair, settings, disk):
            reading.finish()
            if session.must_be_paired_again:
                self._recheck(path, disk)

    def _read(self, session: Session, settings: Settings, disk: Disk) -> Steps[None]:
        yield BLOCKED  # first the requests that have queued behind a large file's text
        path = session.file.path
        load = partial(self.documents.load, disk=disk, encoding=settings.encoding, hypothesis=path)
        yield from session.read(settings, load)
        try:
            yield from session.compare_with(self.earlier.get(path))
        except InputError as problem:  # as with other keys than it has
            session.changes = None
            self._report(f"{problem} Changes since {self.earlier.pop(path).name} are no longer shown.")
        if session.review:
            disk.watch(session.review.sidecar.path)
            session.review.reload()  # it may have changed before it was watched
        session.line_count_remark = _carriage_return_remark(session.evaluation, self.documents.open)
