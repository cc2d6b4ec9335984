"""The command that gives failed models another try."""

from typing import Any

from hypref_server.lsp.server import HyprefServer


def retry(ls: HyprefServer, params: Any) -> None:
    if ls.worker.models:
        ls.worker.models.retry()
