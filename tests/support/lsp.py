"""A client that speaks raw JSON to a real server process, so that tests see what an editor would."""

import json
import queue
import subprocess
import threading
import time
from pathlib import Path

from tests.support.programs import HYPREF

TIMEOUT = 60
_ACTION_LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}


def position(line, character):
    return {"line": line, "character": character}


def area(line, start, end_line, end):
    return {"start": position(line, start), "end": position(end_line, end)}


class Client:
    """Files are named relative to `folder`."""

    def __init__(self, folder, capabilities=None, options=None, name="test", command=None, initialize=True):
        self.folder = Path(folder)
        self.notifications = []
        self.requests = []  # from the server
        self.answers = {}  # to those, by method
        self.versions = {}
        self._inbox = queue.Queue()
        self._last_id = 0
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command or [*HYPREF, "serve", "--stdio"], stdin=pipe, stdout=pipe, cwd=folder
        )
        threading.Thread(target=self._read, daemon=True).start()
        if initialize:
            can = dict(capabilities or {})
            can["textDocument"] = {"codeAction": _ACTION_LITERALS} | can.get("textDocument", {})
            self.initialize(capabilities=can, initializationOptions=options, clientInfo={"name": name})

    def initialize(self, **params):
        params = {"processId": None, "rootUri": self.folder.as_uri(), "capabilities": {}} | params
        self.capabilities = self.request("initialize", params)["capabilities"]
        self.notify("initialized", {})

    def _read(self):
        with self.process.stdout as output:
            while header := output.readline():
                length = int(header.removeprefix(b"Content-Length:"))
                while output.readline().strip():
                    pass
                self._inbox.put(json.loads(output.read(length), parse_constant=self._not_json))

    @staticmethod
    def _not_json(constant):
        raise AssertionError(f"the server sent {constant}")

    def send(self, message):
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, params):
        self.send({"method": method, "params": params})

    def receive(self, timeout=TIMEOUT):
        message = self._inbox.get(timeout=timeout)
        if "method" in message and "id" in message:
            self.requests.append(message)
            self.send({"id": message["id"], "result": self.answers.get(message["method"])})
        elif "method" in message:
            self.notifications.append(message)
        return message

    def response(self, method, params):
        self._last_id += 1
        self.send({"id": self._last_id, "method": method, "params": params})
        while "method" in (message := self.receive()) or message["id"] != self._last_id:
            pass
        return message

    def request(self, method, params):
        message = self.response(method, params)
        assert "error" not in message, message["error"]
        return message["result"]

    def wait(self, condition):
        """For what the server sends unasked."""
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            self.receive(max(0.0, deadline - time.monotonic()))

    def stop(self):
        try:
            self.request("shutdown", None)
            self.notify("exit", None)
            assert self.process.wait(TIMEOUT) == 0
        finally:
            self.process.kill()
            self.process.stdin.close()

    def uri(self, name):
        return (self.folder / name).as_uri()

    def document(self, name):
        return {"textDocument": {"uri": self.uri(name)}}

    def open(self, name, text=None):
        text = (self.folder / name).read_bytes().decode() if text is None else text
        self.versions[name] = 1
        item = {"uri": self.uri(name), "languageId": "plaintext", "version": 1, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def change(self, name, *changes):
        self.versions[name] += 1
        document = {"uri": self.uri(name), "version": self.versions[name]}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})

    def type(self, name, line, start, text, end=None):
        self.change(name, {"range": area(line, start, line, start if end is None else end), "text": text})

    def close(self, name):
        self.notify("textDocument/didClose", self.document(name))

    def scores(self, name, lines=False):
        return self.request("hypref/scores", self.document(name) | {"lines": lines})

    def at(self, method, name, line, character):
        return self.request(method, self.document(name) | {"position": position(line, character)})

    def hover(self, name, line, character=0):
        return self.at("textDocument/hover", name, line, character)["contents"]["value"]

    def hints(self, name, first=0, last=50):
        return self.request(
            "textDocument/inlayHint", self.document(name) | {"range": area(first, 0, last, 0)}
        )

    def actions(self, name, where, automatic=False):
        context = {"diagnostics": [], "triggerKind": 2 if automatic else 1}
        return self.request(
            "textDocument/codeAction", self.document(name) | {"range": where, "context": context}
        )

    def act(self, name, where, title):
        """Runs the command of the first code action whose title starts so."""
        action = next(action for action in self.actions(name, where) if action["title"].startswith(title))
        return self.execute(action["command"]["command"], **action["command"]["arguments"][0])

    def execute(self, command, **argument):
        return self.request("workspace/executeCommand", {"command": command, "arguments": [argument]})

    def refusal(self, command, **argument):
        params = {"command": command, "arguments": [argument]}
        return self.response("workspace/executeCommand", params)["error"]["message"]

    def annotate(self, name, where, category="Accuracy/Mistranslation", severity="major", **more):
        details = {"range": where, "category": category, "severity": severity}
        return self.execute("hypref.annotate", uri=self.uri(name), **details, **more)

    def annotations(self, name):
        return self.request("hypref/annotations", {"uri": self.uri(name)})

    def tree(self, name, *node, **more):
        """The rows of a node of the review view, once the scores have settled."""
        self.scores(name)
        return self.request("hypref/review", {"uri": self.uri(name), "node": node} | more)["rows"]

    def sent(self, method, name):
        found = [message["params"] for message in self.notifications if message["method"] == method]
        return [params for params in found if params["uri"] == self.uri(name)]

    def published(self, name):
        return self.sent("textDocument/publishDiagnostics", name)

    def status(self, name):
        return next(reversed(self.sent("hypref/status", name)), None)

    def diagnostics(self, name, code=None):
        """The latest, once the scores have settled."""
        self.scores(name)
        latest = self.published(name)[-1]
        assert latest["version"] == self.versions[name]
        return [diagnostic for diagnostic in latest["diagnostics"] if code in (None, diagnostic["code"])]
