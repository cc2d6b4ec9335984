"""What LSP 3.17 asks of any server: its life cycle, and respect for what the editor can do."""

import json
import subprocess
import sys
from contextlib import AsyncExitStack

import pytest

from tests.support.corpora import write_files
from tests.support.lsp import TIMEOUT, area, position
from tests.support.programs import HYPREF
from tests.support.raw_client import RawClient

PAIR = {"hyp.txt": "we row at dawn\n", "ref.txt": "we sail at dawn\n"}
ROW = area(0, 3, 0, 6)
NO_LITERALS = {"textDocument": {"codeAction": {}}}


@pytest.fixture
async def start(tmp_path):
    """A server that has been sent nothing yet."""
    write_files(tmp_path, PAIR)
    async with AsyncExitStack() as stack:

        async def started(*flags):
            client = RawClient(tmp_path)
            await client.spawn([*HYPREF, "serve", *flags])
            stack.push_async_callback(client.kill)
            return client

        yield started


async def code(client, method, params=None):
    return (await client.response(method, params))["error"]["code"]


async def test_requests_are_served_only_between_initialize_and_shutdown(start):
    client = await start()
    hover = client.document("hyp.txt") | {"position": position(0, 0)}
    client.open("hyp.txt")
    assert [await code(client, method, hover) for method in ("textDocument/hover", "shutdown", "x")] == [
        -32002
    ] * 3
    assert await code(client, "initialize", {"capabilities": 3}) == -32602
    await client.initialize()
    assert await client.request("textDocument/hover", hover) is None  # that didOpen was dropped
    assert client.notifications == []
    client.open("hyp.txt")
    assert await code(client, "initialize", {"capabilities": {}}) == -32600
    assert "sail" in await client.hover("hyp.txt", 0)
    await client.request("shutdown", None)
    assert [await code(client, method, hover) for method in ("textDocument/hover", "shutdown", "x")] == [
        -32600
    ] * 3
    client.notify("exit", None)
    assert client.process.wait(TIMEOUT) == 0


@pytest.mark.parametrize("initialized", [False, True])
async def test_exit_without_shutdown_has_status_1(start, initialized):
    client = await start()
    if initialized:
        await client.initialize()
    client.notify("exit", None)
    assert client.process.wait(TIMEOUT) == 1


@pytest.mark.parametrize("by_flag", [False, True])
async def test_the_server_ends_with_the_editor_though_its_input_stays_open(start, by_flag):
    with subprocess.Popen(
        [sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE
    ) as editor:
        client = await start("--stdio", *[f"--clientProcessId={editor.pid}"] * by_flag)
        await client.initialize(processId=None if by_flag else editor.pid)
        client.open("hyp.txt")
        assert (await client.scores("hyp.txt"))["complete"]
        editor.kill()
        if sys.platform != "linux":
            editor.wait()
        assert client.process.wait(TIMEOUT) == 1


async def test_what_is_not_a_message_gets_an_error_and_headers_go_in_any_case(start):
    client = await start()
    for body in (b"{", b"\xff", b"[]", json.dumps({"id": 7, "method": "shutdown"}).encode()):
        client.process.stdin.write(b"content-length:%d\r\nContent-Type: x\r\n\r\n%s" % (len(body), body))
    client.process.stdin.flush()
    answers = [await client.receive() for _ in range(4)]
    assert [(each["id"], each["error"]["code"]) for each in answers] == [
        *[(None, -32700)] * 2,
        (None, -32600),
        (7, -32600),
    ]
    await client.initialize(initializationOptions={"nested": {"jsonrpc": "2.0"}})
    await client.stop()


async def test_values_of_a_later_protocol_are_passed_over(start):
    numbers, words = {"valueSet": [1, 99]}, ["asciidoc", "markdown"]
    item = {"documentationFormat": words, "tagSupport": numbers, "insertTextModeSupport": numbers}
    capabilities = {
        "general": {"positionEncodings": ["utf-7", "utf-8"]},
        "workspace": {
            "workspaceEdit": {"resourceOperations": ["create", "copy"], "failureHandling": "retry"},
            "symbol": {"symbolKind": numbers, "tagSupport": numbers},
        },
        "textDocument": {
            "hover": {"contentFormat": words},
            "completion": {"completionItem": item, "completionItemKind": numbers, "insertTextMode": 9},
            "publishDiagnostics": {"tagSupport": numbers},
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["x.y"]}}},
            "rename": {"prepareSupportDefaultBehavior": 9},
            "foldingRange": {"foldingRangeKind": {"valueSet": ["x"]}},
            "semanticTokens": {"requests": {}, "tokenTypes": [], "tokenModifiers": [], "formats": ["x"]},
            "telepathy": {},
        },
    }
    client = await start()
    await client.initialize(capabilities=capabilities, trace="compact")
    assert client.capabilities["positionEncoding"] == "utf-8"
    client.open("hyp.txt")
    assert (await client.at("textDocument/hover", "hyp.txt", 0, 0))["contents"]["kind"] == "markdown"
    diagnostic = {"range": ROW, "message": "of another server", "severity": 9, "tags": [9]}
    context = {"diagnostics": [diagnostic], "triggerKind": 9, "only": ["x.y", "quickfix"]}
    asked = client.document("hyp.txt") | {"range": ROW, "context": context}
    assert "edit" in (await client.request("textDocument/codeAction", asked))[0]


@pytest.mark.parametrize(
    ("formats", "kind"),
    [
        (["plaintext", "markdown"], "plaintext"),
        (["markdown", "plaintext"], "markdown"),
        (["asciidoc"], "plaintext"),
    ],
)
async def test_a_hover_has_the_format_that_the_editor_prefers(serve, formats, kind):
    capabilities = {"textDocument": {"hover": {"contentFormat": formats}}}
    client = await serve(PAIR, client_class=RawClient, capabilities=capabilities)  # asciidoc has no type
    client.open("hyp.txt")
    assert (await client.at("textDocument/hover", "hyp.txt", 0, 0))["contents"]["kind"] == kind


async def test_only_the_kinds_that_are_asked_for_are_offered(serve):
    client = await serve(PAIR)
    assert client.capabilities["codeActionProvider"] == {"codeActionKinds": ["quickfix"]}
    client.open("hyp.txt")

    async def offered(*only):
        asked = client.document("hyp.txt") | {"range": ROW, "context": {"diagnostics": [], "only": only}}
        return await client.request("textDocument/codeAction", asked)

    assert {action["kind"] for action in await offered("quickfix")} == {"quickfix"}
    assert not await offered("refactor", "source.fixAll", "quickfix.other")


async def test_an_editor_without_action_literals_gets_commands_that_work(serve):
    client = await serve(PAIR, capabilities=NO_LITERALS | {"workspace": {"applyEdit": True}})
    client.answers["workspace/applyEdit"] = {"applied": True}
    assert client.capabilities["codeActionProvider"] is True
    client.open("hyp.txt")
    commands = await client.actions("hyp.txt", ROW)
    assert {tuple(command) for command in commands} == {("title", "command", "arguments")}
    assert {each["command"] for each in commands} <= set(
        client.capabilities["executeCommandProvider"]["commands"]
    )
    fix = commands[0]
    await client.execute(fix["command"], **fix["arguments"][0])
    [request] = [each for each in client.requests if each["method"] == "workspace/applyEdit"]
    assert request["params"]["edit"] == {
        "changes": {client.uri("hyp.txt"): [{"range": ROW, "newText": "sail"}]}
    }

    mark = next(each for each in commands if each["title"].startswith("Annotate: "))
    assert (await client.execute(mark["command"], **mark["arguments"][0]))["text"] == "row"
    client.type("hyp.txt", 0, 0, "so ")
    assert "has changed" in await client.refusal(fix["command"], **fix["arguments"][0])


async def test_an_editor_that_cannot_apply_an_edit_is_offered_none(serve):
    client = await serve(PAIR, capabilities=NO_LITERALS)
    client.open("hyp.txt")
    offered = {command["command"] for command in await client.actions("hyp.txt", ROW)}
    assert "hypref.annotate" in offered
    assert "hypref.applyFix" not in offered


async def test_a_refusal_leaves_no_traceback_in_the_log(capfd, serve):
    client = await serve({"hyp.txt": "a boat\n", "ref.txt": "a ferry\n"})
    client.open("hyp.txt")
    assert "no annotation" in await client.refusal(
        "hypref.deleteAnnotation", uri=client.uri("hyp.txt"), id="a0"
    )
    await client.scores("hyp.txt")
    assert "Traceback" not in capfd.readouterr().err
