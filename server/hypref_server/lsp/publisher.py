"""What one editor has been told about one hypothesis, so that only news is sent."""

import json
import math
import time
from collections.abc import Sequence
from pathlib import Path

from pygls.lsp.server import LanguageServer

from hypref_server.annotations.review import Review
from hypref_server.engine.file_findings import no_reference_notice
from hypref_server.files.document import Document
from hypref_server.lsp.diagnostics import Diagnostics
from hypref_server.lsp.editor import Editor, OpenFile
from hypref_server.lsp.progress import Progress
from hypref_server.lsp.protocol import HyprefProtocol
from hypref_server.views.annotation_text import progress_brief, progress_detail
from hypref_server.views.report import Json, corpus_report, status_rows, unscored_report
from hypref_server.workspace.blind import NOTICE, BlindSession
from hypref_server.workspace.session import Session

# Results are sent the moment that they settle. These say how long unsettled ones are held back.
_PATIENCE = 0.025
_PATIENT_ROUNDS = 4  # however slow the machine is: so many steps settle a short file
_BACKGROUND_INTERVAL = 0.4
_LONG_FILE = 1000  # segments; no search through more ends within that patience
_COVER_MARGIN = 300  # lines


def publish(protocol: HyprefProtocol, uri: str, version: int | None, diagnostics: str = "[]") -> None:
    file = json.dumps({"uri": uri} if version is None else {"uri": uri, "version": version})
    params = f'{file[:-1]},"diagnostics":{diagnostics}}}'
    protocol.send_json(f'{{"jsonrpc":"2.0","method":"textDocument/publishDiagnostics","params":{params}}}')


def session_report(session: Session) -> Json:
    if session.evaluation and isinstance(session, BlindSession):
        report = corpus_report(session.pair, session.evaluation)
        lacking = no_reference_notice(session.evaluation.settings, session.evaluation.scorer)
        return report | {"notices": [NOTICE, *(each for each in report["notices"] if each != lacking)]}
    if session.evaluation:
        return corpus_report(session.pair, session.evaluation)
    return unscored_report(session.pair, [session.problem.message] if session.problem else [])


def _review_status(review: Review | None) -> Json | None:
    progress = review.progress() if review and review.placed() else None
    return {"brief": progress_brief(progress), "detail": progress_detail(progress)} if progress else None


class Publisher:
    def __init__(
        self, server: LanguageServer, protocol: HyprefProtocol, editor: Editor, path: Path, document: Document
    ):
        self.file: OpenFile = editor.files[path]
        self._path = path
        self._server = server
        self._protocol = protocol
        self._editor = editor
        self._document = document
        self._diagnostics = Diagnostics(editor, document)
        self._encoded_revision = -1  # of the document, when its diagnostics were last encoded
        self._progress = Progress(server, f"Scoring {path.name}") if editor.shows_progress else None
        self._due = math.inf
        self._rounds_held = 0
        self._in_background = False
        self._sent_diagnostics: tuple[int, str] | None = None
        self._sent_status: Json | None = None
        self._hinted: object = None
        self._revision: object = None

    def view(self, session: Session) -> Sequence[range]:
        """The segments that matter most now."""
        segments = session.evaluation.sides.hypothesis.segments if session.evaluation else None
        return [segments.on_lines(lines) for lines in self.file.view()] if segments else []

    def view_is_stale(self, session: Session) -> bool:
        evaluation = session.evaluation
        return evaluation is not None and any(map(evaluation.has_stale, self.view(session)))

    def touch(self) -> None:
        """Something may have changed. Behind a long job there is no point in waiting for it to settle."""
        self._due = min(self._due, time.monotonic() + (0 if self._in_background else _PATIENCE))

    def answer_keystroke(self, session: Session) -> bool:
        """Scores and publishes the one segment that has been typed in, if there is one.

        Whatever else follows from that, such as the status or other marks, is left to `send_if_due`.
        """
        typing, evaluation = self.file.typing, session.evaluation
        if not (typing and evaluation and self._sent_diagnostics) or self._is_answered:
            return False
        typed = evaluation.sides.hypothesis.segments.on_lines(range(typing.line, typing.line + 1))
        if typing.since > self._encoded_revision or len(typed) != 1:
            return False
        if session.review and evaluation.pairing.done:
            session.review.work.run()
        texts = evaluation.matching.texts(typed[0])
        if not (texts and texts.is_long):  # whose thread would hold up this answer
            evaluation.refresh(typed)
        diagnostics = self._diagnostics.amend(session, evaluation, self.view(session), typed[0])
        if diagnostics is None:
            return False
        self._send_diagnostics(diagnostics)
        self._encoded_revision = self._document.revision
        return True

    def send_if_due(self, session: Session) -> None:
        if self._due == math.inf:
            return
        if not (session.settled or self._is_overdue(session)):
            self._rounds_held += 1
            return
        self._rounds_held = 0
        self._send_diagnostics(self._diagnostics.encode(session, self.view(session)))
        self._encoded_revision = self._document.revision
        self._send_status(session)
        self._refresh_hints(session)
        self._announce_revision(session)
        self._show_progress(session)
        self._in_background = not session.settled
        self._due = time.monotonic() + _BACKGROUND_INTERVAL if self._in_background else math.inf

    def end(self, still_open: bool) -> None:
        """The file has been closed, or has lost its pair."""
        if self._progress:
            self._progress.end()
        publish(self._protocol, self.file.uri, self.file.version if still_open else None)
        if still_open and self._sent_status:
            nothing: Json = {
                "references": [],
                "source": None,
                "segments": 0,
                "corpus": {},
                "pending": [],
                "notices": [],
            }
            status = {"uri": self.file.uri, "hypothesis": str(self._path), "complete": False} | nothing
            self._protocol.notify("hypref/status", status)
            self._ask_for_new_hints()

    @property
    def _is_answered(self) -> bool:
        return self._sent_diagnostics is not None and self._sent_diagnostics[0] == self.file.version

    def _is_overdue(self, session: Session) -> bool:
        """Whether unsettled results should be sent. What is in view is always scored first."""
        is_long = session.evaluation is not None and len(session.evaluation.rows) > _LONG_FILE
        has_waited = self._in_background or self._rounds_held >= _PATIENT_ROUNDS
        is_time = (has_waited and time.monotonic() >= self._due) or (is_long and not self._is_answered)
        return is_time and not self.view_is_stale(session)

    def _send_diagnostics(self, diagnostics: str) -> None:
        if self._sent_diagnostics != (self.file.version, diagnostics):
            self._sent_diagnostics = self.file.version, diagnostics
            publish(self._protocol, self.file.uri, self.file.version, diagnostics)

    def _send_status(self, session: Session) -> None:
        status = {"uri": self.file.uri} | session_report(session)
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
                "blind": isinstance(session, BlindSession),
                "covered": self._covered(session) if isinstance(session, BlindSession) else [],
                "profile": evaluation.sides.profile,
            }
        if status != self._sent_status:
            self._sent_status = status
            self._protocol.notify("hypref/status", status)

    def _covered(self, session: BlindSession) -> list[Json]:
        """Well beyond the view, so that scrolling uncovers nothing."""
        near = (
            range(max(0, lines.start - _COVER_MARGIN), lines.stop + _COVER_MARGIN)
            for lines in self.file.view()
        )
        spans = sorted({span for lines in near for span in session.own_references(lines)})
        return [self._editor.positions.range(self._document, *span) for span in spans]

    def _refresh_hints(self, session: Session) -> None:
        """An editor asks again by itself only after an edit to the file that the hints are in."""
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
