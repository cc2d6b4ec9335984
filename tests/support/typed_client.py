"""pygls's own client, which holds each message, in either direction, to the protocol's types."""

import asyncio
import json
import os

from lsprotocol import converters, types
from pygls.lsp.client import LanguageClient
from pygls.protocol import LanguageServerProtocol

from tests.support import lsp

# One for all clients: it compiles each type at its first use, which takes longer than most tests.
_CONVERTER = converters.get_converter()
_FROM_SERVER = [
    *(method for method in types.METHOD_TO_TYPES if types.message_direction(method) != "clientToServer"),
    *("hypref/status", "hypref/modelProblem", "hypref/reviewChanged", "hypref/systems"),
]


def _command_or_action(data, _):
    """Tells the two apart. lsprotocol takes an action that has a command for a bare command."""
    kind = types.Command if isinstance(data.get("command"), str) else types.CodeAction
    return _CONVERTER.structure(data, kind)


_CONVERTER.register_structure_hook(types.Command | types.CodeAction, _command_or_action)


def _differences(sent, kept, path):
    if isinstance(sent, dict) and isinstance(kept, dict):
        for key, value in sent.items():
            if value != kept.get(key):
                yield from _differences(value, kept.get(key), f"{path}.{key}")
    elif isinstance(sent, list | tuple) and isinstance(kept, list | tuple) and len(sent) == len(kept):
        for index, values in enumerate(zip(sent, kept, strict=True)):
            yield from _differences(*values, f"{path}[{index}]")
    elif sent != kept:
        yield f"{path} is {sent!r}"


def _check_unchanged(data, typed):
    """Fails for what the converter would mend in silence, such as a misspelt key or a number for a string."""
    wrong = list(_differences(data, _CONVERTER.unstructure(typed), type(typed).__name__))
    assert not wrong, f"against the protocol's types: {'; '.join(wrong)}"


def _typed_params(method, params):
    kind = types.METHOD_TO_TYPES.get(method, (None, None, None))[2]
    if kind is None:  # one of our own methods, or one without parameters
        return params
    typed = _CONVERTER.structure(params, kind)
    _check_unchanged(params, typed)
    return typed


class _CheckingProtocol(LanguageServerProtocol):
    def __init__(self, client, converter):
        super().__init__(client, converter)
        self.inbox = client.inbox

    def structure_message(self, data):
        typed = super().structure_message(data)
        if typed is not data:  # pygls brings every object here, and types only the whole message
            json.dumps(data, allow_nan=False)  # Python reads NaN, which is not JSON
            _check_unchanged(data, typed)
            self.inbox.put_nowait(data)
        return typed


class _Connection(LanguageClient):
    def __init__(self, inbox):
        self.inbox = inbox
        super().__init__("test", "0", _CheckingProtocol, lambda: _CONVERTER)

    @property
    def process(self):
        return self._server

    def report_server_error(self, error, source):
        self.inbox.put_nowait(error)

    async def server_exit(self, server):
        self.inbox.put_nowait(EOFError(f"the server has ended with status {server.returncode}"))


class TypedClient(lsp.Client):
    async def spawn(self, command):
        self._connection = _Connection(self.inbox)
        for method in _FROM_SERVER:
            self._answer(method)
        await self._connection.start_io(*command, cwd=self.folder)
        self.process = self._connection.process
        self._log = asyncio.create_task(self._pass_on_log())

    def _answer(self, method):
        self._connection.feature(method)(lambda params: self.answers.get(method))

    async def _pass_on_log(self):
        while chunk := await self.process.stderr.read(1 << 16):
            os.write(2, chunk)

    def notify(self, method, params):
        self._connection.protocol.notify(method, _typed_params(method, params))

    def send_request(self, request_id, method, params):
        self._connection.protocol.send_request(method, _typed_params(method, params), msg_id=request_id)

    async def exit_status(self):
        return await asyncio.wait_for(self.process.wait(), lsp.TIMEOUT)

    async def kill(self):
        if self.process.returncode is None:
            self.process.kill()
        await self._connection.stop()
        await self._log
