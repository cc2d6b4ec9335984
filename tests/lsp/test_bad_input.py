"""Bad files, bad settings and bad requests get a message, and the server lives on."""

import os
import unicodedata

import pytest

from tests.support.corpora import write_files
from tests.support.lsp import area, position
from tests.support.platforms import posix_only
from tests.support.raw_client import RawClient
from tests.support.terminal import run, run_json

PAIR = {"hyp.txt": "we row\n", "ref.txt": "we sail\n"}


@pytest.mark.parametrize(
    ("name", "settings", "marked", "advice"),
    [
        (
            "hypref.toml",
            "lowercase = true\n\n[bleu]\n# why\nsmoth = 'exp'\n",
            area(4, 0, 4, 5),
            "'bleu.smooth'",
        ),
        ("hypref.toml", "metrics = ['wer', 'blue']\n", area(0, 19, 0, 23), "'bleu'"),
        ("hypref.toml", "[thresholds]\nwer = { warning = 60 }\n", area(1, 0, 1, 3), "0.6"),
        ("hypref.toml", "lowercase = yes\n", area(0, 12, 0, 12), "not valid TOML"),
        (
            "pyproject.toml",
            "[project]\nname = 'x'\n[tool]\nhypref = { lowercas = true }\n",
            area(3, 11, 3, 19),
            "'lowercase'",
        ),
    ],
)
async def test_a_mistake_in_the_settings_is_marked_on_its_key_until_it_is_mended(
    serve, name, settings, marked, advice
):
    client = await serve(PAIR | {name: settings})
    client.open("hyp.txt")
    await client.wait(lambda: client.published(name))
    [mark] = client.published(name)[-1]["diagnostics"]
    assert (mark["range"], advice in mark["message"]) == (marked, True)
    assert f"line {marked['start']['line'] + 1}" in run(client.folder, "score", "hyp.txt").stderr
    write_files(client.folder, {name: ""})
    await client.wait(lambda: not client.published(name)[-1]["diagnostics"])
    assert (await client.scores("hyp.txt"))["complete"]


async def test_any_editor_is_asked_once_which_of_two_references_is_meant(serve):
    client = await serve({"hyp.txt": "we row\n", "ref.dev.txt": "we sail\n", "ref.test.txt": "we row\n"})
    client.answers["window/showMessageRequest"] = {"title": "ref.test.txt"}
    client.open("hyp.txt")
    await client.wait(lambda: client.status("hyp.txt"))
    assert (await client.scores("hyp.txt"))["corpus"]["wer"]["score"] == 0
    assert [request["method"] for request in client.requests].count("window/showMessageRequest") == 1


@posix_only("mkfifo")
async def test_settings_cannot_make_the_server_wait_on_a_pipe(serve, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    client = await serve(
        {"a.txt": "we row\n", "hypref.toml": "[[pair]]\nhypothesis = 'a.txt'\nreferences = 'pipe'\n"}
    )
    client.open("a.txt")
    assert "not a regular file" in (await client.diagnostics("a.txt", "unreadable"))[0]["message"]


def test_past_a_limit_a_file_is_refused_with_the_limit(tmp_path):
    write_files(tmp_path, PAIR | {"long.txt": "we " * 400_000})
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate((1 << 30) + 1)
    assert (
        "line 1: a segment of 1,200,000 characters"
        in run(tmp_path, "score", "long.txt", "-r", "ref.txt").stderr
    )
    assert "limit of 1 GiB" in run(tmp_path, "score", "huge.txt", "-r", "ref.txt").stderr


async def test_an_entity_bomb_and_deep_nesting_get_one_error(serve):
    entities = "".join(f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    unit = '<trans-unit id="1"><source>a</source><target>&e11;</target></trans-unit>'
    files = {
        "bomb.xlf": f'<!DOCTYPE xliff [<!ENTITY e0 "x">{entities}]>'
        f'<xliff version="1.2"><file><body>{unit}</body></file></xliff>',
        "deep.jsonl": '{"hyp": "we row", "ref": "a"}\n{"hyp": "a", "ref": "a", "x": ' + "[" * 100_000 + "\n",
    }
    client = await serve(files)
    for name in files:
        client.open(name)
        assert [diagnostic["code"] for diagnostic in await client.diagnostics(name)] == ["unreadable"]
        assert run(client.folder, "score", name).exit_code == 2


async def test_every_malformed_request_is_answered(serve):
    client = await serve(PAIR, client_class=RawClient)
    client.open("hyp.txt")
    uri = client.uri("hyp.txt")
    odd = [None, 3, "x", [], {}, {"uri": 3}, {"uri": uri, "node": 5, "position": "x", "range": [1], "id": 1}]
    odd += [
        {"textDocument": {"uri": uri}, "position": position(-1, 0)},
        {"textDocument": {"uri": uri}, "position": position(0, 0), "by": "cost", "after": "x"},
    ]
    methods = [f"textDocument/{name}" for name in ("hover", "inlayHint", "definition", "codeAction")]
    methods += [
        f"hypref/{name}"
        for name in (
            "scores",
            "pairing",
            "difference",
            "counterparts",
            "card",
            "annotations",
            "review",
            "next",
        )
    ]
    answers = [await client.response(method, params) for method in methods for params in odd]
    for command in client.capabilities["executeCommandProvider"]["commands"]:
        answers += [
            await client.response("workspace/executeCommand", {"command": command, "arguments": [each]})
            for each in odd
        ]
    assert {answer["error"]["code"] for answer in answers if "error" in answer} <= {-32602, -32803}
    assert (await client.scores("hyp.txt"))["corpus"]["wer"]["errors"] == 1


def test_text_that_differs_only_in_normal_form_gets_a_finding(tmp_path):
    reference = "Die Tür ist grün\n"
    write_files(tmp_path, {"ref.txt": reference, "hyp.txt": unicodedata.normalize("NFD", reference)})
    findings = [f for f in run_json(tmp_path, "check", "hyp.txt")["findings"] if f["code"] != "score"]
    assert [(f["code"], f["start"], f["end"]) for f in findings] == [("unicode-form", 4, 8)]
    assert "normal form" in run_json(tmp_path, "score", "hyp.txt")["notices"][0]
    assert run_json(tmp_path, "check", "hyp.txt", "--normalize", "nfc")["findings"] == []
