"""Model metrics where no model can run: without the extra, and in a folder that is not trusted."""

from importlib.util import find_spec

import pytest

from hypref_server.files.cache import Cache
from tests.support.corpora import write_files
from tests.support.lsp import sent
from tests.support.terminal import run

FILES = {"hyp.txt": "It was not good\n", "ref.txt": "It was good\n"}
ASKING = "metrics = ['wer', 'bertscore', 'entailment']\n"
without_torch = pytest.mark.skipif(find_spec("torch") is not None, reason="torch is installed")


@without_torch
def test_the_terminal_gives_the_command_to_run(tmp_path):
    write_files(tmp_path, FILES)
    result = run(tmp_path, "score", "hyp.txt", "-m", "wer,bertscore")
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(words in result.stderr for words in ("hypref[models]", "pip install", "torch", "transformers"))


@without_torch
@pytest.mark.parametrize(
    ("options", "method"), [({}, "window/showMessage"), ({"prompts": True}, "hypref/modelProblem")]
)
async def test_the_editor_is_told_once_and_the_other_metrics_carry_on(serve, options, method):
    client = await serve(FILES | {"hypref.toml": ASKING}, options=options)
    client.open("hyp.txt")
    await client.wait(lambda: client.status("hyp.txt") and client.status("hyp.txt")["pending"] == [])
    client.type("hyp.txt", 0, 7, "", end=11)
    scores = await client.scores("hyp.txt")
    assert [score["score"] for score in scores["corpus"].values()][:2] == [0, None]
    assert scores["pending"] == []
    (told,) = sent(client, method)
    assert "pip install" in told["message"]
    assert told.get("missingExtra", True)


@pytest.mark.parametrize(
    ("settings", "editor", "refused"),
    [
        (ASKING, {}, True),
        ("bertscore = { model = 'someone/else', layer = 1 }", {"metrics": ["wer", "bertscore"]}, True),
        ("bertscore.idf = false", {"metrics": ["wer", "bertscore"]}, False),
    ],
)
@without_torch
async def test_an_untrusted_folder_cannot_choose_a_model(serve, settings, editor, refused):
    client = await serve(FILES | {"hypref.toml": settings}, options={"trusted": False, "settings": editor})
    client.open("hyp.txt")
    await client.wait(lambda: client.status("hyp.txt") and client.status("hyp.txt")["pending"] == [])
    scores = await client.scores("hyp.txt")
    assert any("not trusted" in notice for notice in scores["notices"]) == refused
    assert bool(sent(client, "window/showMessage")) != refused  # which shows that a model was tried
    assert scores["corpus"]["wer"]["errors"] == 1


def test_the_cache_keeps_the_newest_within_its_limit(tmp_path):
    cache = Cache(tmp_path / "cache", 200_000)
    for number in range(100):
        cache.put({f"{number} {part}": "x" * 1000 for part in range(10)})
        assert (tmp_path / "cache").stat().st_size <= 200_000
    assert (cache.get("0 0"), cache.get("95 0")) == (None, "x" * 1000)


def test_a_damaged_or_unwritable_cache_is_an_empty_one(tmp_path):
    (tmp_path / "cache").write_text("not a database " * 100, "utf-8")
    damaged, unwritable = Cache(tmp_path / "cache", 1 << 20), Cache(tmp_path / "cache" / "inner", 1 << 20)
    for cache in (unwritable, damaged):
        assert cache.get("key") is None
        cache.put({"key": "value"})
    assert (damaged.get("key"), unwritable.get("key")) == ("value", None)
