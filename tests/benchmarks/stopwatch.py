"""An editor with one file, which times a server from a message's first byte to its answer's last."""

import json
import select
import subprocess
import time

from tests.support.lsp import area, position

_CAPABILITIES = {"workspace": {"inlayHint": {"refreshSupport": True}}}


class Stopwatch:
    """It has no thread of its own, and it parses an answer only after it has noted the time."""

    def __init__(self, command, path):
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=path.parent, bufsize=0)
        self._unread = b""
        self.path = path
        self.settled = False
        self._version = self._last_id = 0
        # As VS Code's extension does, it asks for the status bar's text with each change.
        params = {"capabilities": _CAPABILITIES, "initializationOptions": {"display": True}}
        self.request("initialize", params | {"processId": None, "rootUri": path.parent.as_uri()})
        self._send({"method": "initialized", "params": {}})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def open(self):
        self._version += 1
        text = self.path.read_text(encoding="utf-8")
        item = self._document(version=self._version, languageId="plaintext", text=text)
        return self._until_published("textDocument/didOpen", item)

    def close(self):
        self._send({"method": "textDocument/didClose", "params": self._document()})

    def edit(self, line, column, text, end=None):
        self._version += 1
        change = {"range": area(line, column, *(end or (line, column))), "text": text}
        params = self._document(version=self._version) | {"contentChanges": [change]}
        return self._until_published("textDocument/didChange", params)

    def hover(self, line):
        return self.request("textDocument/hover", self._document() | {"position": position(line, 1)})

    def look_at(self, line):
        """Scrolls there."""
        shown = area(max(0, line - 50), 0, line + 50, 0)
        return self.request("textDocument/inlayHint", self._document() | {"range": shown})

    def settle(self):
        return self.request("hypref/scores", self._document())

    def rest(self, seconds):
        """Meanwhile it reads whatever else the server has to say."""
        until = time.perf_counter() + seconds
        while (
            self._unread
            or select.select([self.process.stdout], [], [], max(0, until - time.perf_counter()))[0]
        ):
            self._receive()

    def megabytes(self):
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)])) / 1024

    def request(self, method, params):
        self._last_id += 1
        started = self._send({"id": self._last_id, "method": method, "params": params})
        while True:
            message, arrived = self._receive()
            if "method" not in message:
                assert message.get("result"), message
                return arrived - started

    def _document(self, **more):
        return {"textDocument": {"uri": self.path.as_uri(), **more}}

    def _until_published(self, method, params):
        started = self._send({"method": method, "params": params})
        while True:
            message, arrived = self._receive()
            is_marks = message.get("method") == "textDocument/publishDiagnostics"
            if is_marks and message["params"].get("version") == self._version:
                self.diagnostics = message["params"]["diagnostics"]
                return arrived - started

    def _send(self, message):
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        started = time.perf_counter()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        return started

    def _receive(self):
        while b"\r\n\r\n" not in self._unread:
            self._unread += self._read()
        header, _, start = self._unread.partition(b"\r\n\r\n")
        length, data = int(header.split()[1]), bytearray(start)
        while len(data) < length:
            data += self._read()
        arrived = time.perf_counter()
        body, self._unread = data[:length], bytes(data[length:])
        message = json.loads(body)
        if "method" in message and "id" in message:
            self._send({"id": message["id"], "result": None})
        elif message.get("method") == "hypref/status":
            self.settled = not message["params"]["pending"]
        return message, arrived

    def _read(self):
        data = self.process.stdout.read(1 << 16)
        assert data, "the server has ended"
        return data
