"""Sends results to the editor, and remembers what it has been told, so that only news is sent."""

import json
import math
import os
import time
from concurrent.futures import Future
from pathlib import Path

from lsprotocol import types

from hypref_server import Json
from hypref_server.annotations.review import Review
from hypref_server.errors import InputError, PlacedError
from hypref_server.files.document import Document
from hypref_server.files.reading import read_file
from hypref_server.lsp.diagnostics import Diagnostics
from hypref_server.lsp.editor import Editor, ProgressBar
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.writing import record_pair, settings_file_for
from hypref_server.views.review.annotation_text import progress_brief, progress_detail
from hypref_server.views.review.revision_text import effort_rows
from hypref_server.views.review.revision_view import revision_status
from hypref_server.views.safe_text import printable
from hypref_server.views.score_reports import status_rows, unscored_report
from hypref_server.workspace.blind import BlindSession
from hypref_server.workspace.documents import OpenFile
from hypref_server.workspace.session import Session
from hypref_server.workspace.workspace import Workspace

# Results are sent the moment that they settle. These say how long unsettled ones are held back.
_HOLD_SECONDS = 0.025
_HOLD_SLICES = 4  # however slow the machine is: so many slices settle a short file
_BACKGROUND_INTERVAL = 0.4
_LONG_FILE = 1000  # segments; no search through more ends while results are held
_COVER_MARGIN = 300  # lines


class Publisher:
    """Publishes the results of all open files. It never scores."""

    def __init__(self, editor: Editor, workspace: Workspace) -> None:
        self._editor, self._workspace = editor, workspace
        self._settings = _SettingsPublisher(editor, workspace)
        self._hypotheses: dict[Path, FilePublisher] = {}
        self._partner_versions: dict[Path, int] = {}

    def invalidate(self) -> None:
        """Notes that any result may have changed, and takes back those of files that have lost their pair."""
        sessions, files = self._workspace.sessions, self._workspace.files
        for path, publisher in list(self._hypotheses.items()):
            still_open = publisher.file is files.get(path)
            if path not in sessions or not still_open:
                self._hypotheses.pop(path).end(still_open)
        for session in sessions.values():
            self.of(session).invalidate()

    def publish_other_files(self) -> None:
        """Acknowledges edits to references and sources, which have no findings, and marks settings files."""
        workspace = self._workspace
        used = {path for s in workspace.sessions.values() for path in (*s.pair.references, s.pair.source)}
        partners = (workspace.partners | used) - self._hypotheses.keys()
        versions = {path: file.version for path, file in workspace.files.items() if path in partners}
        for path, version in versions.items() - self._partner_versions.items():
            self._editor.protocol.publish_diagnostics(workspace.files[path].uri, version)
        self._partner_versions = versions
        self._settings.send()

    def of(self, session: Session) -> "FilePublisher":
        """The publisher of a session's own diagnostics and status."""
        if session.file.path not in self._hypotheses:
            self._hypotheses[session.file.path] = FilePublisher(self._editor, session.file)
        return self._hypotheses[session.file.path]


def _review_status(review: Review | None) -> Json | None:
    progress = review.progress() if review and (review.placed() or review.progress().reviewed) else None
    return {"brief": progress_brief(progress), "detail": progress_detail(progress)} if progress else None


def _rating_status(review: Review | None) -> Json | None:
    """What a key must know before it has an answer from the server."""
    if review is None:
        return None
    return {"mode": review.settings.mode, "hidesOthers": review.hides_others, "unclaimed": review.unclaimed}


class FilePublisher:
    """What the editor has been told about one hypothesis."""

    def __init__(self, editor: Editor, file: OpenFile) -> None:
        self.file, self._editor = file, editor
        self._diagnostics = Diagnostics(editor, file)
        self._encoded_revision = -1  # of the document, when its diagnostics were last encoded
        self._progress = ProgressBar(editor, f"Scoring {file.path.name}")
        self._due = time.monotonic() + _HOLD_SECONDS
        self._slices_held = 0
        self._in_background = False
        self._sent_diagnostics: tuple[int, str] | None = None
        self._sent_status: Json | None = None
        self._hinted: object = None
        self._revision: object = None

    def invalidate(self) -> None:
        # Behind long work there is no point in waiting for the results to settle.
        self._due = min(self._due, time.monotonic() + (0 if self._in_background else _HOLD_SECONDS))

    def publish_segment(self, session: Session, index: int) -> bool:
        """Publishes the diagnostics after typing in one segment. Returns False if more than that is new."""
        typing, evaluation = self.file.typing, session.evaluation
        if not (typing and evaluation and self._sent_diagnostics) or self._is_answered:
            return False
        if typing.since > self._encoded_revision:
            return False
        diagnostics = self._diagnostics.amend(session, evaluation, index)
        if diagnostics is None:
            return False
        self._send_diagnostics(diagnostics)
        return True

    def publish_if_due(self, session: Session) -> None:
        """Publishes the diagnostics and the status once they have settled, or have been held too long."""
        if self._due == math.inf:
            return
        if not (session.settled or self._is_overdue(session)):
            self._slices_held += 1
            return
        self._slices_held = 0
        self._send_diagnostics(self._diagnostics.encode(session))
        self._send_status(session)
        self._refresh_hints(session)
        self._announce_revision(session)
        if session.settled:
            self._progress.end()
        elif self._in_background:
            self._progress.report(session.progress)
        self._in_background = not session.settled
        self._due = time.monotonic() + _BACKGROUND_INTERVAL if self._in_background else math.inf

    def end(self, still_open: bool) -> None:
        """Takes back all results, since the file has been closed or has lost its pair."""
        self._progress.end()
        self._editor.protocol.publish_diagnostics(self.file.uri, self.file.version if still_open else None)
        if still_open and self._sent_status:
            unpaired = unscored_report(Pair(self.file.path, (), None), [])
            del unpaired["reading"], unpaired["doubtful"]
            self._editor.protocol.notify("hypref/status", {"uri": self.file.uri} | unpaired)
            self._ask_for_new_hints()

    @property
    def _is_answered(self) -> bool:
        return self._sent_diagnostics is not None and self._sent_diagnostics[0] == self.file.version

    def _is_overdue(self, session: Session) -> bool:
        """Whether unsettled results should be sent. What is in view is always scored first."""
        is_long = session.evaluation is not None and len(session.evaluation.rows) > _LONG_FILE
        has_waited = self._in_background or self._slices_held >= _HOLD_SLICES
        is_time = (has_waited and time.monotonic() >= self._due) or (is_long and not self._is_answered)
        return is_time and not any(session.work_in_view())

    def _send_diagnostics(self, diagnostics: str) -> None:
        self._encoded_revision = self.file.document.revision
        if self._sent_diagnostics != (self.file.version, diagnostics):
            self._sent_diagnostics = self.file.version, diagnostics
            self._editor.protocol.publish_diagnostics(self.file.uri, self.file.version, diagnostics)

    def _send_status(self, session: Session) -> None:
        status = {"uri": self.file.uri} | session.report()
        evaluation = session.evaluation
        if self._editor.wants_display and evaluation:
            rows = status_rows(evaluation.scorer, evaluation.corpus_scores(), session.opening_scores())
            changes, review = session.changes, session.review
            names = list(dict.fromkeys(map(evaluation.sides.name, evaluation.sides.references)))
            status["display"] = {
                "scores": [*rows, *(effort_rows(changes) if changes else ())],
                "changes": revision_status(changes, review) if changes and review else None,
                "since": session.since,
                "references": names,
                "baseline": session.pair.baseline.name if session.pair.baseline else None,
                "review": _review_status(session.review),
                "rating": _rating_status(session.review),
                "blind": session.blind,
                "covered": self._covered(session) if isinstance(session, BlindSession) else [],
                "profile": evaluation.sides.profile,
            }
        if status != self._sent_status:
            self._sent_status = status
            self._editor.protocol.notify("hypref/status", status)

    def _covered(self, session: BlindSession) -> list[Json]:
        """The references to cover in a blind draft: well beyond the view, so that scrolling shows none."""
        near = (
            range(max(0, lines.start - _COVER_MARGIN), lines.stop + _COVER_MARGIN)
            for lines in self.file.view()
        )
        spans = sorted({span for lines in near for span in session.own_references(lines)})
        return [self._editor.positions.range(self.file.document, *span) for span in spans]

    def _refresh_hints(self, session: Session) -> None:
        """Has the editor ask for new hints. By itself it does so only after an edit to their own file."""
        hinted = (
            [(each.layout, each.reference_edits) for each in session.evaluations],
            [each.queries.arrivals for each in session.evaluations if each.queries],
            session.baseline.text_edits if session.baseline else None,
            session.review and (session.review.progress(), len(session.review.sidecar.records)),
            session.changes and (session.changes, session.changes.corrections),
            session.late_parses,
        )
        if hinted != self._hinted:
            self._hinted = hinted
            self._ask_for_new_hints()

    def _announce_revision(self, session: Session) -> None:
        revision = session.revision, session.baseline_problem
        if self._editor.wants_display and revision != self._revision:
            self._revision = revision
            self._editor.protocol.notify("hypref/reviewChanged", {"uri": self.file.uri})

    def _ask_for_new_hints(self) -> None:
        if self._editor.refreshes_hints:
            self._editor.protocol.send_request(types.WORKSPACE_INLAY_HINT_REFRESH, None)


class _SettingsPublisher:
    """Marks mistakes in settings files, and asks which reference is meant where several tie."""

    def __init__(self, editor: Editor, workspace: Workspace) -> None:
        self._editor, self._workspace = editor, workspace
        self._marked: dict[Path, str] = {}
        self._asked: set[Pair] = set()

    def send(self) -> None:
        errors = {e.path: e for e in self._workspace.settings_errors.values() if isinstance(e, PlacedError)}
        for path in self._marked.keys() | errors.keys():
            if self._marked.get(path, "") != str(errors.get(path, "")):
                file = self._editor.files.get(path)
                diagnostics = json.dumps(self._diagnostics(errors[path]) if path in errors else [])
                version = file.version if file else None
                self._editor.protocol.publish_diagnostics(self._editor.uri(path), version, diagnostics)
        self._marked = {path: str(error) for path, error in errors.items()}
        for pair in () if self._editor.asks_user else set(self._workspace.ties.values()) - self._asked:
            self._asked.add(pair)
            self._ask_for_references(pair)

    def _diagnostics(self, error: PlacedError) -> list[object]:
        try:
            area = self._editor.positions.range(Document(read_file(error.path)), *error.span)
        except (InputError, IndexError):  # it has changed again, and will be read again
            return []
        message = printable(error.cause)
        return [{"range": area, "severity": 1, "code": "settings", "source": "hypref", "message": message}]

    def _ask_for_references(self, pair: Pair) -> None:
        folder = pair.hypothesis.parent
        groups = {
            ", ".join(os.path.relpath(path, folder) for path in group): group for group in pair.candidates
        }
        question = (
            f"hypref: more than one reference could belong to {pair.hypothesis.name}: {'; or '.join(groups)}."
        )
        params = types.ShowMessageRequestParams(
            types.MessageType.Info, question, list(map(types.MessageActionItem, groups))
        )

        def record(answer: Future[types.MessageActionItem | None]) -> None:
            """Writes the user's choice to the settings, where the next look at the disk finds it."""
            chosen = None if answer.cancelled() or answer.exception() else answer.result()
            try:
                if chosen and (references := groups.get(chosen.title)):
                    record_pair(settings_file_for(pair.hypothesis), pair.hypothesis, references, pair.source)
            except InputError as error:
                self._editor.protocol.show_message(str(error))

        asked = self._editor.protocol.send_request(types.WINDOW_SHOW_MESSAGE_REQUEST, params)
        asked.add_done_callback(record)
