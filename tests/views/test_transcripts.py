import pytest

from tests.support.corpora import data_path, write_files
from tests.support.lsp import area
from tests.support.sentences import sentences
from tests.support.terminal import run_json

FILES = {
    "ref.text": "ann_1 okay we sail at dawn\nann_2 bring the warm coat\nbob_1 okay, Then.\n",
    "hyp.text": "bob_1 ok, then\nann_1 ok we sail sail at dawn\nann_2 bring coat\n",
}


@pytest.fixture
async def client(serve):
    client = await serve(FILES)
    client.open("hyp.text")
    return client


async def test_each_run_of_errors_is_underlined_and_deleted_words_are_ghost_text(client):
    warnings = [(d["code"], d["range"]) for d in await client.diagnostics("hyp.text") if d["severity"] == 2]
    assert [code for code, _ in warnings] == ["substitution", "substitution", "insertion", "deletion"]
    assert (warnings[0][1], warnings[3][1]) == (area(0, 6, 0, 14), area(2, 11, 2, 12))
    hints = [(hint["position"]["character"], hint["label"]) for hint in await client.hints("hyp.text")]
    assert hints[0][1] == "WER 100% WER norm. 50%"
    assert (11, "+ the warm") in hints


@pytest.mark.parametrize(
    ("written", "wanted", "marked"),
    [
        ("bring coat", "bring the coat", (5, 6)),
        ("the coat", "bring the coat", (0, 1)),
        ("bring the", "bring the coat", (9, 9)),
        ("u1 the coat", "u1 bring the coat", (2, 3)),
        ("bring the (u1)", "bring the coat (u1)", (9, 10)),
        ("我们出发", "我们明天出发", (2, 3)),
    ],
)
async def test_a_deletion_does_not_underline_a_word_beside_it(serve, written, wanted, marked):
    kind = "trn" if "(" in written else "kaldi" if written.startswith("u1") else "auto"
    settings = f"profile = 'transcript'\ninput-format = '{kind}'\n"
    client = await serve({"hyp.txt": f"{written}\n", "ref.txt": f"{wanted}\n", "hypref.toml": settings})
    client.open("hyp.txt")
    [deletion] = await client.diagnostics("hyp.txt", "deletion")
    assert deletion["range"] == area(0, marked[0], 0, marked[1])
    await client.act("hyp.txt", deletion["range"], "Dismiss for good: Deleted")
    assert await client.diagnostics("hyp.txt", "deletion") == []


async def test_right_to_left_text_has_its_deletion_marked_without_ghost_text(serve):
    files = {"hyp.txt": "אני הביתה\n", "ref.txt": "אני הולך הביתה\n", "hypref.toml": "profile = 'transcript'"}
    client = await serve(files)
    client.open("hyp.txt")
    assert [each["range"] for each in await client.diagnostics("hyp.txt", "deletion")] == [area(0, 3, 0, 4)]
    assert [hint["position"]["character"] for hint in await client.hints("hyp.txt")] == [9]


def test_the_raw_rate_stands_beside_one_that_the_user_has_normalised(tmp_path):
    write_files(tmp_path, FILES)
    corpus = run_json(tmp_path, "score", "hyp.text", "--lowercase", "--normalize", "punctuation")["corpus"]
    assert {name: score["errors"] for name, score in corpus.items()} == {"wer": 5, "wer-raw": 6}


async def test_treating_words_as_equivalent_writes_a_rule_and_changes_the_signature(client):
    before = (await client.scores("hyp.text"))["corpus"]["wer"]
    await client.act("hyp.text", area(1, 7, 1, 7), "Treat “ok” as equivalent to “okay”")
    after = (await client.scores("hyp.text"))["corpus"]["wer"]
    assert '["okay", "ok"]' in (client.folder / "hypref.toml").read_text("utf-8")
    assert after["errors"] < before["errors"]
    assert after["signature"] != before["signature"]
    assert run_json(client.folder, "score", "hyp.text")["corpus"]["wer"] == after


async def test_errors_are_grouped_by_speaker_and_by_confused_pair(client):
    speakers = [(row["label"], row["description"]) for row in await client.tree("hyp.text", "speakers")]
    assert speakers == [("bob", "WER 100.0%, 2 of 2 words"), ("ann", "WER 44.4%, 4 of 9 words")]
    assert [row["range"]["start"]["line"] for row in await client.tree("hyp.text", "speakers", "ann")] == [
        1,
        2,
    ]
    assert (await client.tree("hyp.text", "confusions", "okay → ok"))[0]["range"] == area(1, 6, 1, 8)
    causes = run_json(client.folder, "compare", "ref.text", "hyp.text", "-r", "ref.text")["systems"][1][
        "causes"
    ]
    assert "WER 44.4%, baseline 0.0%" in str(causes)


async def test_a_call_on_one_line_holds_up_nothing_and_is_marked_where_the_user_looks(serve):
    words = " ".join(sentences(3000)).split()
    call = " ".join("uh" if number % 9 == 0 else word for number, word in enumerate(words))
    files = {"hyp.txt": f"we row\n{call}\n", "ref.txt": f"we sail\n{' '.join(words)}\n"}
    client = await serve(files | {"hypref.toml": 'profile = "transcript"'})
    client.open("hyp.txt")
    await client.scores("hyp.txt")
    client.type("hyp.txt", 1, len(call), " bye")
    assert "sail" in await client.hover("hyp.txt", 0)
    await client.wait(lambda: client.status("hyp.txt")["corpus"]["wer"]["insertions"])
    assert [status for status in client.sent("hypref/status", "hyp.txt")[-3:] if status["pending"]]
    marks = await client.diagnostics("hyp.txt")
    assert len(marks) < 500
    assert "“bye” is inserted." in [mark["message"] for mark in marks]


@pytest.mark.parametrize(
    ("name", "options", "errors", "words"),
    [
        ("librispeech-test-clean/hyp.rnnt-baseline.text", [], 1921, 52576),
        ("librispeech-test-clean/hyp.rnnt-biased-nnlm.text", [], 1200, 52576),
        ("sclite/csrnab.hyp.trn", ["--lowercase"], 169, 1406),
    ],
)
def test_published_error_counts(tmp_path, name, options, errors, words):
    wer = run_json(tmp_path, "score", data_path(f"asr/{name}"), *options)["corpus"]["wer"]
    assert (wer["errors"], wer["reference_length"]) == (errors, words)
