"""A progress bar in the editor, shown from the first report until `end`."""

import uuid
from concurrent.futures import Future
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer


class Progress:
    def __init__(self, server: LanguageServer, title: str) -> None:
        self._server = server
        self._title = title
        self._token: str | None = None
        self._begun = False

    def report(self, share: float, words: str = "") -> None:
        percentage = int(100 * share)
        if self._token is None:
            token = self._token = str(uuid.uuid4())
            created = self._server.window_work_done_progress_create(types.WorkDoneProgressCreateParams(token))
            created.add_done_callback(lambda answer: self._begin(token, percentage, answer))
        elif self._begun:
            message = f"{words} {percentage}%".strip() if share or not words else words
            self._send(self._token, types.WorkDoneProgressReport(percentage=percentage, message=message))

    def end(self) -> None:
        if self._token and self._begun:
            self._send(self._token, types.WorkDoneProgressEnd())
        self._token, self._begun = None, False

    def _begin(self, token: str, percentage: int, answer: Future[Any]) -> None:
        if answer.cancelled() or answer.exception():
            return
        self._send(token, types.WorkDoneProgressBegin(title=self._title, percentage=percentage))
        if token == self._token:
            self._begun = True
        else:  # the work was done before the editor answered
            self._send(token, types.WorkDoneProgressEnd())

    def _send(self, token: str, value: object) -> None:
        self._server.progress(types.ProgressParams(token, value))
