"""What a test does with a real server process, and sees of it, as an editor would.

`TypedClient` is the usual client. `RawClient` is for malformed input and the life cycle. Either hands
over the server's JSON as it was sent, one message at a time, and only while the test awaits something.
"""

import asyncio
from abc import ABC, abstractmethod
from itertools import count
from pathlib import Path

from tests.support.programs import HYPREF

TIMEOUT = 60
_ACTION_LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}


def position(line, character):
    return {"line": line, "character": character}


def area(line, start, end_line, end):
    return {"start": position(line, start), "end": position(end_line, end)}


def sent(client, method):
    """The parameters of each notification with this method that the client has received."""
    return [each["params"] for each in client.notifications if each["method"] == method]


def messages(client):
    """The texts that the server has shown in pop-ups."""
    return [params["message"] for params in sent(client, "window/showMessage")]


class Client(ABC):
    """An editor's side of the protocol. Files are named relative to `folder`."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.notifications = []
        self.requests = []  # from the server
        self.answers = {}  # to those, by method
        self.versions = {}
        self.inbox = asyncio.Queue()  # the server's messages, or an exception in the place of a bad one
        self._ids = count(1)

    @abstractmethod
    async def spawn(self, command):
        """Starts the server as `self.process`, and from then on fills the inbox and answers its requests."""

    @abstractmethod
    def notify(self, method, params):
        """Sends a notification."""

    @abstractmethod
    def send_request(self, request_id, method, params):
        """Sends a request, without waiting for the response."""

    @abstractmethod
    async def exit_status(self):
        """Waits for the server to end."""

    @abstractmethod
    async def kill(self):
        """Ends the server if it still runs, and closes its pipes."""

    @classmethod
    async def start(cls, folder, capabilities=None, options=None, name="test", command=None):
        """A client whose server is running and initialized."""
        client = cls(folder)
        await client.spawn(command or [*HYPREF, "serve", "--stdio"])
        can = dict(capabilities or {})
        can["textDocument"] = {"codeAction": _ACTION_LITERALS} | can.get("textDocument", {})
        try:
            await client.initialize(
                capabilities=can, initializationOptions=options, clientInfo={"name": name}
            )
        except BaseException:
            await client.kill()
            raise
        return client

    async def initialize(self, **params):
        params = {"processId": None, "rootUri": self.folder.as_uri(), "capabilities": {}} | params
        self.capabilities = (await self.request("initialize", params))["capabilities"]
        self.notify("initialized", {})

    async def stop(self):
        try:
            await self.request("shutdown", None)
            self.notify("exit", None)
            assert await self.exit_status() == 0
        finally:
            await self.kill()

    async def receive(self):
        async with asyncio.timeout(TIMEOUT):
            message = await self.inbox.get()
        if isinstance(message, Exception):
            raise message
        if "method" in message:
            (self.requests if "id" in message else self.notifications).append(message)
        return message

    async def response(self, method, params):
        request_id = next(self._ids)
        self.send_request(request_id, method, params)
        while "method" in (message := await self.receive()) or message["id"] != request_id:
            pass
        return message

    async def request(self, method, params):
        message = await self.response(method, params)
        assert "error" not in message, message["error"]
        return message["result"]

    async def wait(self, condition):
        """Receives what the server sends unasked, until `condition()` holds."""
        async with asyncio.timeout(TIMEOUT):
            while not condition():
                await self.receive()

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

    def save(self, name):
        self.notify("textDocument/didSave", self.document(name))

    def renamed(self, old, new):
        """Tells the server of a file that the test has renamed."""
        self.notify(
            "workspace/didRenameFiles", {"files": [{"oldUri": self.uri(old), "newUri": self.uri(new)}]}
        )

    def scroll(self, name, first, last):
        self.notify("hypref/visibleRanges", {"uri": self.uri(name), "ranges": [area(first, 0, last, 0)]})

    async def scores(self, name, lines=False):
        return await self.request("hypref/scores", self.document(name) | {"lines": lines})

    async def at(self, method, name, line, character):
        return await self.request(method, self.document(name) | {"position": position(line, character)})

    async def hover(self, name, line, character=0):
        return (await self.at("textDocument/hover", name, line, character))["contents"]["value"]

    async def hints(self, name, first=0, last=50):
        return await self.request(
            "textDocument/inlayHint", self.document(name) | {"range": area(first, 0, last, 0)}
        )

    async def actions(self, name, where, automatic=False):
        context = {"diagnostics": [], "triggerKind": 2 if automatic else 1}
        return await self.request(
            "textDocument/codeAction", self.document(name) | {"range": where, "context": context}
        )

    async def act(self, name, where, title):
        """Runs the command of the first code action whose title starts so."""
        action = next(
            action for action in await self.actions(name, where) if action["title"].startswith(title)
        )
        return await self.execute(action["command"]["command"], **action["command"]["arguments"][0])

    async def execute(self, command, **argument):
        return await self.request("workspace/executeCommand", {"command": command, "arguments": [argument]})

    async def refusal(self, command, **argument):
        params = {"command": command, "arguments": [argument]}
        return (await self.response("workspace/executeCommand", params))["error"]["message"]

    async def annotate(self, name, where, category="Accuracy/Mistranslation", severity="major", **more):
        details = {"range": where, "category": category, "severity": severity}
        return await self.execute("hypref.annotate", uri=self.uri(name), **details, **more)

    async def annotations(self, name):
        return await self.request("hypref/annotations", {"uri": self.uri(name)})

    async def tree(self, name, *node, **more):
        """The rows of a node of the review view, once the scores have settled."""
        await self.scores(name)
        return (await self.request("hypref/review", {"uri": self.uri(name), "node": node} | more))["rows"]

    def sent(self, method, name):
        return [params for params in sent(self, method) if params["uri"] == self.uri(name)]

    def published(self, name):
        return self.sent("textDocument/publishDiagnostics", name)

    def status(self, name):
        return next(reversed(self.sent("hypref/status", name)), None)

    async def diagnostics(self, name, code=None):
        """The latest, once the scores have settled."""
        await self.scores(name)
        latest = self.published(name)[-1]
        assert latest["version"] == self.versions[name]
        return [diagnostic for diagnostic in latest["diagnostics"] if code in (None, diagnostic["code"])]
