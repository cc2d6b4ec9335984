"""What the editor is told outside the hypotheses: mistakes in settings files, and references that tie."""

import json
import os
from concurrent.futures import Future
from functools import partial
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from hypref_server.errors import InputError, PlacedError
from hypref_server.files.document import Document
from hypref_server.files.reading import read_file
from hypref_server.lsp.editor import Editor
from hypref_server.lsp.protocol import HyprefProtocol
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.writing import record_pair, settings_file_for
from hypref_server.views.safe_text import printable
from hypref_server.workspace.workspace import Workspace


class SettingsMessages:
    """Marks mistakes in settings files, and asks which reference is meant where several tie."""

    def __init__(
        self, server: LanguageServer, protocol: HyprefProtocol, workspace: Workspace, editor: Editor
    ) -> None:
        self._server, self._protocol, self._workspace, self._editor = server, protocol, workspace, editor
        self._marked: dict[Path, str] = {}
        self._asked: set[Pair] = set()

    def send(self) -> None:
        errors = {e.path: e for e in self._workspace.settings_errors.values() if isinstance(e, PlacedError)}
        for path in self._marked.keys() | errors.keys():
            if self._marked.get(path, "") != str(errors.get(path, "")):
                file = self._editor.files.get(path)
                diagnostics = self._diagnostics(errors[path]) if path in errors else []
                self._protocol.publish_diagnostics(
                    self._editor.uri(path),
                    file.version if file else None,
                    json.dumps(diagnostics),
                )
        self._marked = {path: str(error) for path, error in errors.items()}
        for pair in () if self._editor.asks_user else set(self._workspace.ties.values()) - self._asked:
            self._asked.add(pair)
            self._ask(pair)

    def _diagnostics(self, error: PlacedError) -> list[object]:
        try:
            area = self._editor.positions.range(Document(read_file(error.path)), *error.span)
        except (InputError, IndexError):  # it has changed again, and will be read again
            return []
        return [
            {
                "range": area,
                "severity": 1,
                "code": "settings",
                "source": "hypref",
                "message": printable(error.cause),
            }
        ]

    def _ask(self, pair: Pair) -> None:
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
        self._server.window_show_message_request(params).add_done_callback(
            partial(self._answered, pair, groups)
        )

    def _answered(
        self, pair: Pair, groups: dict[str, tuple[Path, ...]], answer: Future[types.MessageActionItem | None]
    ) -> None:
        """Writes the user's choice to the settings, where the next look at the disk finds it."""
        chosen = None if answer.cancelled() or answer.exception() else answer.result()
        try:
            if chosen and chosen.title in groups:
                record_pair(
                    settings_file_for(pair.hypothesis), pair.hypothesis, groups[chosen.title], pair.source
                )
        except InputError as error:
            self._protocol.show_message(str(error))
