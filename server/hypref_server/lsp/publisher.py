"""Sends results to the editor, and remembers what it has been told, so that only news is sent."""

import math
import time
from functools import partial
from pathlib import Path

from pygls.lsp.server import LanguageServer

from hypref_server import Json
from hypref_server.annotations.review import Review
from hypref_server.lsp.diagnostics import Diagnostics
from hypref_server.lsp.editor import Editor, ProgressBar
from hypref_server.lsp.protocol import HyprefProtocol
from hypref_server.lsp.settings_messages import SettingsMessages
from hypref_server.views.annotation_text import progress_brief, progress_detail
from hypref_server.views.report import status_rows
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

    def __init__(
        self, server: LanguageServer, protocol: HyprefProtocol, editor: Editor, workspace: Workspace
    ) -> None:
        self._protocol, self._workspace = protocol, workspace
        self._new = partial(_FilePublisher, server, protocol, editor)
        self._settings_messages = SettingsMessages(server, protocol, workspace, editor)
        self._hypotheses: dict[Path, _FilePublisher] = {}
        self._partner_versions: dict[Path, int] = {}

    def invalidate(self) -> None:
        """Notes that any result may have changed, and takes back those of files that have lost their pair."""
        sessions, files = self._workspace.sessions, self._workspace.files
        for path, publisher in list(self._hypotheses.items()):
            still_open = publisher.file is files.get(path)
            if path not in sessions or not still_open:
                self._hypotheses.pop(path).end(still_open)
        for session in sessions.values():
            self._of(session).invalidate()

    def publish_segment(self, session: Session, index: int) -> bool:
        """Publishes the diagnostics after typing in one segment. Returns False if more than that is new."""
        return self._of(session).publish_segment(session, index)

    def publish_if_due(self, session: Session) -> None:
        """Publishes a session's diagnostics and status once they have settled, or have been held too long."""
        self._of(session).publish_if_due(session)

    def publish_other_files(self) -> None:
        """Acknowledges edits to references and sources, which have no findings, and marks settings files."""
        workspace = self._workspace
        used = {path for s in workspace.sessions.values() for path in (*s.pair.references, s.pair.source)}
        partners = (workspace.partners | used) - self._hypotheses.keys()
        versions = {path: file.version for path, file in workspace.files.items() if path in partners}
        for path, version in versions.items() - self._partner_versions.items():
            self._protocol.publish_diagnostics(workspace.files[path].uri, version)
        self._partner_versions = versions
        self._settings_messages.send()

    def _of(self, session: Session) -> "_FilePublisher":
        if session.file.path not in self._hypotheses:
            self._hypotheses[session.file.path] = self._new(session.file)
        return self._hypotheses[session.file.path]


def _review_status(review: Review | None) -> Json | None:
    progress = review.progress() if review and review.placed() else None
    return {"brief": progress_brief(progress), "detail": progress_detail(progress)} if progress else None


class _FilePublisher:
    """What the editor has been told about one hypothesis."""

    def __init__(
        self, server: LanguageServer, protocol: HyprefProtocol, editor: Editor, file: OpenFile
    ) -> None:
        self.file = file
        self._server, self._protocol, self._editor = server, protocol, editor
        self._diagnostics = Diagnostics(editor, file)
        self._encoded_revision = -1  # of the document, when its diagnostics were last encoded
        self._progress = ProgressBar(server, f"Scoring {file.path.name}") if editor.shows_progress else None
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
        typing, evaluation = self.file.typing, session.evaluation
        if not (typing and evaluation and self._sent_diagnostics) or self._is_answered:
            return False
        if typing.since > self._encoded_revision:
            return False
        diagnostics = self._diagnostics.amend(session, evaluation, index)
        if diagnostics is None:
            return False
        self._send_diagnostics(diagnostics)
        self._encoded_revision = self.file.document.revision
        return True

    def publish_if_due(self, session: Session) -> None:
        if self._due == math.inf:
            return
        if not (session.settled or self._is_overdue(session)):
            self._slices_held += 1
            return
        self._slices_held = 0
        self._send_diagnostics(self._diagnostics.encode(session))
        self._encoded_revision = self.file.document.revision
        self._send_status(session)
        self._refresh_hints(session)
        self._announce_revision(session)
        self._show_progress(session)
        self._in_background = not session.settled
        self._due = time.monotonic() + _BACKGROUND_INTERVAL if self._in_background else math.inf

    def end(self, still_open: bool) -> None:
        """Takes back all results, since the file has been closed or has lost its pair."""
        if self._progress:
            self._progress.end()
        self._protocol.publish_diagnostics(self.file.uri, self.file.version if still_open else None)
        if still_open and self._sent_status:
            nothing: Json = {
                "references": [],
                "source": None,
                "segments": 0,
                "corpus": {},
                "pending": [],
                "notices": [],
            }
            status = {"uri": self.file.uri, "hypothesis": str(self.file.path), "complete": False} | nothing
            self._protocol.notify("hypref/status", status)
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
        if self._sent_diagnostics != (self.file.version, diagnostics):
            self._sent_diagnostics = self.file.version, diagnostics
            self._protocol.publish_diagnostics(self.file.uri, self.file.version, diagnostics)

    def _send_status(self, session: Session) -> None:
        status = {"uri": self.file.uri} | session.report()
        evaluation = session.evaluation
        if self._editor.wants_display and evaluation:
            rows = status_rows(evaluation.scorer, evaluation.corpus_scores(), session.opening_scores())
            names = list(dict.fromkeys(map(evaluation.sides.name, evaluation.sides.references)))
            status["display"] = {
                "scores": rows,
                "since": session.since,
                "references": names,
                "baseline": session.pair.baseline.name if session.pair.baseline else None,
                "review": _review_status(session.review),
                "blind": session.blind,
                "covered": self._covered(session) if isinstance(session, BlindSession) else [],
                "profile": evaluation.sides.profile,
            }
        if status != self._sent_status:
            self._sent_status = status
            self._protocol.notify("hypref/status", status)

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
            session.review.progress() if session.review else None,
        )
        if hinted != self._hinted:
            self._hinted = hinted
            self._ask_for_new_hints()

    def _announce_revision(self, session: Session) -> None:
        revision = session.revision, session.baseline_problem
        if self._editor.wants_display and revision != self._revision:
            self._revision = revision
            self._protocol.notify("hypref/reviewChanged", {"uri": self.file.uri})

    def _ask_for_new_hints(self) -> None:
        if self._editor.refreshes_hints:
            self._server.workspace_inlay_hint_refresh(None)

    def _show_progress(self, session: Session) -> None:
        if self._progress and session.settled:
            self._progress.end()
        elif self._progress and self._in_background:
            self._progress.report(session.progress)
