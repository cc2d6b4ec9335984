"""The other tests rely on the typed client to fail when a message breaks the protocol's types."""

import json
import sys

import pytest
from pygls.exceptions import JsonRpcInvalidParams

from tests.support.lsp import area
from tests.support.typed_client import TypedClient

SAYS_ITS_ARGUMENT = """if True:
    import sys
    body = sys.argv[1].encode()
    sys.stdout.buffer.write(b"Content-Length: %d\\r\\n\\r\\n%s" % (len(body), body))
    sys.stdout.buffer.flush()
    sys.stdin.read()"""
DIAGNOSTIC = {"range": area(0, 0, 0, 2), "message": "a slip", "severity": 2}


async def received(folder, diagnostic):
    params = {"uri": "file:///hyp.txt", "diagnostics": [diagnostic]}
    message = {"jsonrpc": "2.0", "method": "textDocument/publishDiagnostics", "params": params}
    client = TypedClient(folder)
    await client.spawn([sys.executable, "-c", SAYS_ITS_ARGUMENT, json.dumps(message)])
    try:
        return (await client.receive())["params"]["diagnostics"]
    finally:
        await client.kill()


async def test_a_sound_message_arrives_as_it_was_sent(tmp_path):
    assert await received(tmp_path, DIAGNOSTIC) == [DIAGNOSTIC]


@pytest.mark.parametrize(
    ("wrong", "error", "words"),
    [
        ({"severity": 9}, JsonRpcInvalidParams, "Invalid"),
        ({"range": area(-1, 0, 0, 2)}, JsonRpcInvalidParams, "Invalid"),
        ({"range": None}, JsonRpcInvalidParams, "Invalid"),
        ({"range": area(0, 0.5, 0, 2)}, AssertionError, "start.character is 0.5"),
        ({"message": 3}, AssertionError, "message is 3"),
        ({"sourse": "hypref"}, AssertionError, "sourse"),
        ({"data": float("nan")}, ValueError, "JSON"),
    ],
)
async def test_an_unsound_message_fails_the_test(tmp_path, wrong, error, words):
    with pytest.raises(error, match=words):
        await received(tmp_path, DIAGNOSTIC | wrong)
