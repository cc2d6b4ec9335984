import json
import random

import pytest

from tests.support.corpora import data_path, read_lines, write_files, write_lines
from tests.support.lsp import area
from tests.support.random_edits import expected_diagnostics, first_texts, random_change, shown
from tests.support.terminal import run, run_json

REFERENCE = "the ferry leaves at nine\nbring a warm coat\nthe crossing takes an hour\n"
HYPOTHESIS = "the ferry leaves at nine bring a\nworm coat the crossing takes hour\n"
PAIR = {"hyp.txt": HYPOTHESIS, "ref.txt": REFERENCE}
LIVE = PAIR | {"hypref.toml": "resegment = true\nprofile = 'transcript'\nchecks.score = 'off'\n"}


def line_errors(folder, *arguments):
    report = run_json(folder, "score", *arguments, "--resegment", "--lines", "-m", "wer")
    return [line["scores"]["wer"]["errors"] for line in report["lines"]]


def records(*rows):
    return "".join(json.dumps({"doc_id": name, "text": text}) + "\n" for name, text in rows)


def test_scores_are_those_of_the_references_segments_and_say_so(tmp_path):
    write_files(tmp_path, PAIR)
    report = run_json(tmp_path, "score", "hyp.txt", "--resegment")
    assert line_errors(tmp_path, "hyp.txt") == [0, 1, 1]
    assert all("|reseg:mwer|" in score["signature"] for score in report["corpus"].values())
    assert report["reading"]["summary"][-1].startswith("Resegmented to the 3 segments of ref.txt")


@pytest.mark.parametrize(
    ("hypothesis", "is_offered"),
    [
        (HYPOTHESIS, True),
        (REFERENCE.replace("\n", " "), True),
        (REFERENCE.replace("\n", " ", 1), True),
        (REFERENCE.replace("warm ", "warm\n"), True),
        (REFERENCE.replace("bring a warm coat\n", ""), False),
        ("something else was said on that day\nand nobody wrote it down for us\n", False),
    ],
)
def test_line_count_offers_it_only_if_the_texts_match_as_wholes(tmp_path, hypothesis, is_offered):
    write_files(tmp_path, PAIR | {"hyp.txt": hypothesis})
    refusal = run(tmp_path, "score", "hyp.txt", "-r", "ref.txt")
    assert (refusal.exit_code, "--resegment" in refusal.stderr) == (2, is_offered)


@pytest.mark.parametrize(
    ("hypothesis", "reference"),
    [
        (
            {"hyp.jsonl": records(("b", "so we go home"), ("a", "we sail"))},
            {"ref.jsonl": records(("a", "we sail"), ("a", "so"), ("b", "we go"), ("b", "home"))},
        ),
        (
            {"hyp.txt": "we sail\nso we go home\n"},
            {"ref.jsonl": records(("a", "we sail"), ("a", "so"), ("b", "we go"), ("b", "home"))},
        ),
        (
            {"hyp.text": "talk_2 so we go home\ntalk_1 we sail\n"},
            {"ref.text": "talk_1-001 we sail\ntalk_1-002 so\ntalk_2-001 we go\ntalk_2-002 home\n"},
        ),
        (
            {"hyp/a.txt": "we sail\n", "hyp/b.txt": "so we go home\n"},
            {"ref/a.txt": "we sail\nso\n", "ref/b.txt": "we go\nhome\n"},
        ),
    ],
)
def test_no_word_leaves_its_recording_or_document(tmp_path, hypothesis, reference):
    write_files(tmp_path, hypothesis | reference)
    own, other = (next(iter(files)).partition("/")[0] for files in (hypothesis, reference))
    assert line_errors(tmp_path, own, "-r", other) == [0, 1, 1, 0]


def test_a_recording_on_one_side_only_is_named(tmp_path):
    reference = records(("a", "we sail"), ("b", "we go"), ("b", "home"))
    write_files(
        tmp_path, {"ref.jsonl": reference, "hyp.jsonl": records(("a", "we sail"), ("c", "we go home"))}
    )
    refusal = run(tmp_path, "score", "hyp.jsonl", "--resegment")
    assert refusal.exit_code == 2
    assert "The recording “c” is in hyp.jsonl but not in ref.jsonl." in refusal.stderr
    report = run_json(tmp_path, "score", "hyp.jsonl", "--resegment", "--set", "missing-ids=skip")
    assert report["corpus"]["wer"]["deletions"] == 3
    assert "Only ref.jsonl has the recording “b”. Those words count as deleted." in report["notices"]


def test_too_long_a_recording_is_refused_at_once(tmp_path):
    write_files(tmp_path, PAIR | {"hyp.txt": "a " * 200_001})
    assert "the limit is 200,000" in run(tmp_path, "score", "hyp.txt", "--resegment").stderr


def test_systems_that_are_cut_differently_can_be_compared(tmp_path):
    write_files(
        tmp_path, {"hyp.a.txt": HYPOTHESIS, "hyp.b.txt": REFERENCE.replace("\n", " "), "ref.txt": REFERENCE}
    )
    flags = "hyp.a.txt", "hyp.b.txt", "-r", "ref.txt", "--resegment", "-m", "wer"
    for command in ("compare", "rank"):
        printed = run(tmp_path, command, *flags).stdout
        assert all(part in printed for part in ("14.3%", " 0.0%", "reseg:mwer")), printed
    assert run(tmp_path, "report", *flags, "-o", "page.html").exit_code == 0
    assert "reseg:mwer" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize(("system", "language"), [("OpenNMT", "de"), ("DLUT", "zh")])
def test_a_wmt_output_on_one_line_scores_as_it_did(tmp_path, system, language):
    folder = data_path(f"mt/wmt22.en-{language}")
    output, reference = (
        read_lines(folder / f"{name}.{language}.txt")[:800] for name in (f"hyp.{system}", "ref.A")
    )
    joined = ("" if language == "zh" else " ").join(output)
    write_lines(tmp_path, {"hyp.txt": output, "joined.txt": [joined], "ref.txt": reference})

    def scores(name, *flags):
        return run_json(tmp_path, "score", name, "-r", "ref.txt", "-m", "bleu,wer", *flags)["corpus"]

    original, ours = scores("hyp.txt"), scores("joined.txt", "--resegment")
    assert ours["bleu"]["score"] == pytest.approx(original["bleu"]["score"], abs=0.5)
    assert ours["wer"]["errors"] <= original["wer"]["errors"]
    if language != "zh":
        mweralign = pytest.importorskip("mweralign")
        write_lines(tmp_path, {"theirs.txt": mweralign.align_texts("\n".join(reference), joined).split("\n")})
        assert ours["wer"]["errors"] <= scores("theirs.txt")["wer"]["errors"]


async def test_findings_hovers_and_fixes_keep_their_places_in_the_file(serve):
    client = await serve(LIVE)
    client.open("hyp.txt")
    found = {each["code"]: each["range"] for each in await client.diagnostics("hyp.txt")}
    assert found == {"substitution": area(1, 0, 1, 4), "deletion": area(1, 28, 1, 29)}
    assert "bring a [-worm-]{+warm+} coat" in await client.hover("hyp.txt", 0, 27)
    assert "the ferry leaves" in await client.hover("hyp.txt", 0, 5)
    fix, *_ = await client.actions("hyp.txt", area(1, 1, 1, 1))
    assert json.dumps({"range": area(1, 1, 1, 2), "newText": "a"}, sort_keys=True) in json.dumps(
        fix, sort_keys=True
    )


async def test_a_quick_fix_on_line_count_turns_it_on(serve):
    client = await serve(PAIR | {"hypref.toml": "[checks]\nscore = 'off'\n"})
    client.open("hyp.txt")
    (error,) = (each for each in await client.diagnostics("hyp.txt") if each["code"] == "line-count")
    await client.act("hyp.txt", error["range"], "Resegment")
    assert (client.folder / "hypref.toml").read_text("utf-8").startswith("resegment = true\n")
    assert "line-count" not in {each["code"] for each in await client.diagnostics("hyp.txt")}
    assert "Resegment" not in json.dumps(await client.actions("hyp.txt", error["range"]))


async def test_an_annotation_stays_on_its_word_when_the_cut_moves(serve):
    client = await serve(LIVE | {"hyp.txt": "the ferry leaves at nine well bring a warm coat\n"})
    client.open("hyp.txt")
    await client.annotate("hyp.txt", area(0, 25, 0, 29))
    for start, end, text, moved in (
        (20, 25, "", -5),
        (20, 20, "nine ", 0),
        (30, 36, "", 0),
        (0, 0, "so\n", 0),
    ):
        client.type("hyp.txt", 0, start, text, end)
        await client.scores("hyp.txt")
        (annotation,) = (await client.annotations("hyp.txt"))["annotations"]
        line = text.count("\n")
        assert (annotation["state"], annotation["range"]) == (
            "open",
            area(line, 25 + moved, line, 29 + moved),
        )


async def test_a_blind_review_follows_an_edit_to_the_reference(serve):
    client = await serve(LIVE | {"src.txt": "eins\nzwei\ndrei\nvier\n"})
    await client.execute("hypref.setBlind", blind=True)
    client.open("hyp.txt")
    client.open("ref.txt")
    client.type("ref.txt", 2, 12, "\n", 13)
    await client.annotate("hyp.txt", area(1, 29, 1, 33))
    assert (await client.scores("hyp.txt"))["segments"] == 4
    assert "Review" in await client.hover("hyp.txt", 1, 30)
    assert "vier" in await client.hover("hyp.txt", 1, 30)
    assert "drei" in await client.hover("hyp.txt", 1, 15)


async def test_settled_results_equal_a_fresh_scoring(serve, tmp_path):
    fixed = "tokenize = '13a'\nwer.tokenize = 'none'\nmetrics = 'wer,bleu'\n"
    client = await serve({"hypref.toml": f"resegment = true\nprofile = 'transcript'\n{fixed}"})
    completes = []
    for seed in range(14):
        rng = random.Random(seed)
        names = ["hyp.txt", "ref.A.txt", *["ref.B.txt"] * (seed % 2)]
        texts = {name: text for name, text in first_texts(rng).items() if name in names}
        texts["hyp.txt"] = texts["hyp.txt"].replace("\n", " ", 3)
        hypothesis, fresh = f"{seed}/hyp.txt", tmp_path / f"{seed}-fresh"
        write_files(tmp_path / str(seed), texts)
        for name in texts:
            client.open(f"{seed}/{name}")
        for _ in range(20):
            name = rng.choice([*texts, "hyp.txt", "hyp.txt"])
            change, texts[name] = random_change(rng, texts[name], "utf-16", seed % 2 and name != "hyp.txt")
            client.change(f"{seed}/{name}", change)
            if rng.random() < 0.4:
                await rng.choice(
                    [client.scores, client.hints, lambda name: client.at("textDocument/hover", name, 0, 9)]
                )(hypothesis)
        write_files(fresh, texts)
        live = await client.scores(hypothesis, lines=True)
        if live["complete"]:
            terminal = run_json(fresh, "score", "hyp.txt", "--lines")
            assert [live[key] for key in ("corpus", "lines")] == [
                terminal[key] for key in ("corpus", "lines")
            ]
            diagnostics = sorted(map(shown, await client.diagnostics(hypothesis)))
            assert diagnostics == expected_diagnostics(fresh, texts["hyp.txt"], "utf-16"), seed
        completes.append(live["complete"])
        for name in texts:
            client.close(f"{seed}/{name}")
    assert sum(completes) >= 8
