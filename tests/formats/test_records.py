"""JSON records and tables as tools write them: the right key is scored, or the user is asked."""

import json

import pytest

from tests.support.corpora import write_files
from tests.support.lsp import area
from tests.support.terminal import run, run_json

GOLD = ["the lamp is in the hall", "we paint the fence today", "her train was late again"]
OUTPUT = ["the lamp is in the shed", "we paint the fence today", "his train was late again"]
GERMAN = ["die Lampe steht im Flur", "wir streichen heute den Zaun", "ihr Zug kam wieder zu spät"]
ERRORS, WORDS = 2, 16


def records(make, order=(0, 1, 2)):
    return "".join(json.dumps(make(n, OUTPUT[n], GOLD[n])) + "\n" for n in order)


def lines(texts):
    return "".join(f"{text}\n" for text in texts)


def counts(report):
    return report["corpus"]["wer"]["errors"], report["corpus"]["wer"]["reference_length"]


def score(folder, files, *arguments):
    write_files(folder, files)
    first, *others = files
    return run_json(folder, "score", first, *(["-r", others[0]] if others else []), *arguments)


def refusal(folder, files, *arguments):
    write_files(folder, files)
    first, *others = files
    result = run(folder, "score", first, *(["-r", others[0]] if others else []), *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    return result.stderr


def harness(n, out, gold):
    return {
        "doc_id": n,
        "doc": {"translation": {"de": GERMAN[n], "en": gold}},
        "target": f" {gold}",
        "arguments": {"gen_args_0": {"arg_0": f"Translate: {GERMAN[n]}"}},
        "resps": [[f" {out}\nAnd more"]],
        "filtered_resps": [f" {out}"],
        "filter": "none",
        "bleu": [gold, out],
    }


def batch(body):
    return lambda n, out, gold: {"id": f"b{9 - n}", "custom_id": f"task-{n + 9}", "response": body(out)}


def chat(out):
    return {"choices": [{"index": 0, "message": {"role": "assistant", "content": out}}], "model": "big one"}


def thinking(out):
    thought = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "let me think"}]}
    return {"body": {"output": [thought, {"type": "message", "content": [{"text": out}]}]}}


@pytest.mark.parametrize(
    ("key", "make"),
    [
        ("filtered_resps", harness),
        ("filtered_resps", lambda n, out, gold: harness(n, out, gold) | {"target": str([gold, "x"])}),
        ("predict", lambda n, out, gold: {"prompt": GERMAN[n], "predict": out, "label": f"{gold}\n"}),
        (
            "pred_text_big",
            lambda n, out, gold: {"audio_filepath": f"{n}.wav", "text": gold, "pred_text_big": out},
        ),
        ("outputs.text", lambda n, out, gold: {"outputs": [{"text": out}, {"text": "no"}], "target": gold}),
        ("translation", lambda n, out, gold: {"translation": out, "ref": gold, "prediction": 0.5}),
        ("output", lambda n, out, gold: {"output": out, "ref": gold, "note": GERMAN[n], "set": "old news"}),
        ("hyp", lambda n, out, gold: {"hyp": [out, f"{out} now"][: n % 2 + 1], "refs": [{"text": gold}]}),
    ],
)
def test_what_tools_write_is_scored_by_its_output(tmp_path, key, make):
    report = score(tmp_path, {"run.jsonl": records(make)})
    assert (counts(report), report["reading"]["hypothesis"]["keys"]) == ((ERRORS, WORDS), [key])
    assert counts(score(tmp_path, {"run.jsonl": records(make), "gold.txt": lines(GOLD)})) == (ERRORS, WORDS)
    assert f'"{key}"' in run(tmp_path, "score", "run.jsonl").stdout


@pytest.mark.parametrize(
    "body",
    [lambda out: {"body": chat(out)}, chat, lambda out: {"body": {"choices": [{"text": out}]}}, thinking],
)
def test_a_batch_is_joined_by_its_custom_id_or_put_in_its_order(tmp_path, body):
    answers = records(batch(body), (2, 0, 1))
    gold = records(lambda n, out, gold: {"id": f"b{7 + n}x", "custom_id": f"task-{n + 9}", "reference": gold})
    report = score(tmp_path, {"batch.jsonl": answers, "gold.jsonl": gold})
    assert (counts(report), report["reading"]["references"][0]["id_keys"]) == ((ERRORS, WORDS), ["custom_id"])
    assert counts(score(tmp_path, {"batch.jsonl": answers, "gold.txt": lines(GOLD)})) == (ERRORS, WORDS)


def test_a_plain_output_takes_the_order_of_any_number_that_fits_its_text(tmp_path):
    gold = records(lambda n, out, gold: {"line_no": n + 9, "ref": gold}, (1, 2, 0))
    assert counts(score(tmp_path, {"out.txt": lines(OUTPUT), "gold.jsonl": gold})) == (ERRORS, WORDS)
    as_written = lines(OUTPUT[n] for n in (1, 2, 0))
    assert counts(score(tmp_path, {"out.txt": as_written, "gold.jsonl": gold})) == (ERRORS, WORDS)


def test_the_harness_on_several_devices_and_with_several_filters(tmp_path):
    report = score(tmp_path, {"samples.jsonl": records(harness, (0, 2, 1)), "gold.txt": lines(GOLD)})
    assert (counts(report), report["reading"]["references"][0]["joined_by"]) == ((ERRORS, WORDS), "id order")
    both = {"samples.jsonl": records(harness) + records(lambda *row: harness(*row) | {"filter": "strict"})}
    assert '"none", "strict"' in refusal(tmp_path, both)
    assert counts(score(tmp_path, both, "--system", "strict")) == (ERRORS, WORDS)


@pytest.mark.parametrize("vague", ["target", "text", "translation", "output"])
@pytest.mark.parametrize(
    ("key", "make"),
    [
        ("mine", lambda out: {"mine": out}),
        ("model", lambda out: {"model": out}),
        ("run.best", lambda out: {"run": {"best": out}}),
        (
            "turns.-1.content",
            lambda out: {"turns": [{"role": "user", "content": "go"}, {"role": "bot", "content": out}]},
        ),
    ],
)
def test_a_vague_key_is_not_taken_beside_other_text(tmp_path, vague, key, make):
    files = {"run.jsonl": records(lambda n, out, gold: {vague: gold} | make(out)), "gold.txt": lines(GOLD)}
    assert f'It could be "{key}", "{vague}"' in refusal(tmp_path, files)
    assert counts(score(tmp_path, files, "--set", f"keys.hypothesis={key}")) == (ERRORS, WORDS)


@pytest.mark.parametrize("failed", ["", None, "error", ["the", "lamp"]])
def test_the_gold_text_is_not_taken_because_a_run_has_failed(tmp_path, failed):
    files = {
        "run.jsonl": records(lambda n, out, gold: {"target": gold, "big_output": failed}),
        "gold.txt": lines(GOLD),
    }
    assert '"big_output", "target"' in refusal(tmp_path, files)


@pytest.mark.parametrize(("first", "second"), [("draft", "output"), ("mt", "final_translation")])
def test_a_first_pass_is_not_taken_beside_its_revision(tmp_path, first, second):
    files = {"run.jsonl": records(lambda n, out, gold: {first: f"well {out}", second: out, "ref": gold})}
    assert f'several hypotheses: "{first}", "{second}"' in refusal(tmp_path, files)
    assert counts(score(tmp_path, files, "--system", second)) == (ERRORS, WORDS)


def test_a_vague_column_and_a_vague_reference_are_not_taken_either(tmp_path):
    table = "Target;Engine B\n" + lines(map(";".join, zip(GOLD, OUTPUT, strict=True)))
    files = {"run.csv": table, "gold.txt": lines(GOLD)}
    assert '"Engine B", "Target"' in refusal(tmp_path, files)
    assert counts(score(tmp_path, files, "--system", "engine b")) == (ERRORS, WORDS)
    gold = records(lambda n, out, gold: {"text": GERMAN[n], "summary": gold})
    assert "Which key holds the reference?" in refusal(
        tmp_path, {"out.txt": lines(OUTPUT), "gold.jsonl": gold}
    )


async def test_the_editor_offers_the_keys_for_the_output_and_then_for_the_reference(serve):
    client = await serve({"run.jsonl": records(lambda n, out, gold: {"text": gold, "mine": out})})
    client.open("run.jsonl")
    assert "Which key" in (await client.diagnostics("run.jsonl"))[0]["message"]
    await client.act("run.jsonl", area(0, 0, 0, 0), "Use “mine” as the output")
    await client.scores("run.jsonl")
    await client.act("run.jsonl", area(0, 0, 0, 0), "Use “text” as the reference")
    assert (
        counts(await client.scores("run.jsonl"))
        == counts(run_json(client.folder, "score", "run.jsonl"))
        == (2, 16)
    )


@pytest.mark.parametrize("path", ["a.b.c", "a.0.b.c", "a[0].b[-2].c", "a[].b.*.c"])
def test_a_key_path_passes_through_lists(tmp_path, path):
    text = records(lambda n, out, gold: {"a": [{"b": [{"c": out}, {"c": out + "!"}]}], "ref": gold})
    assert counts(score(tmp_path, {"run.jsonl": text}, "--set", f"keys.hypothesis={path}")) == (ERRORS, WORDS)


@pytest.mark.parametrize(
    ("own", "other"),
    [
        (lambda n: {"clip": f"c{n}"}, lambda n: {"clip": f"c{n}"}),
        (lambda n: {"qid": n}, lambda n: {"question_id": str(n)}),
        (lambda n: {"id": f"run-{n}", "meta": {"hash": f"h{n}"}}, lambda n: {"id": f"h{n}"}),
        (lambda n: {"index": (n + 1) % 3, "clip": f"c{n}"}, lambda n: {"index": n, "clip": f"c{n}"}),
        (lambda n: {"src": GERMAN[n]}, lambda n: {"source": GERMAN[n]}),
    ],
)
def test_two_files_are_joined_by_any_key_that_is_unique_and_shared(tmp_path, own, other):
    files = {
        "out.jsonl": records(lambda n, out, gold: own(n) | {"hyp": out}, (2, 0, 1)),
        "gold.jsonl": records(lambda n, out, gold: other(n) | {"ref": gold}),
    }
    report = score(tmp_path, files)
    assert (counts(report), report["reading"]["references"][0]["joined_by"]) == ((ERRORS, WORDS), "id")


def test_a_table_joins_json_and_kaldi_by_such_a_key(tmp_path):
    table = "clip,hyp\n" + lines(f"c_{n},{OUTPUT[n]}" for n in (1, 2, 0))
    gold = records(lambda n, out, gold: {"take": f"c_{n}", "ref": gold})
    assert counts(score(tmp_path, {"out.csv": table, "gold.jsonl": gold})) == (ERRORS, WORDS)
    kaldi = lines(f"c_{n} {text}" for n, text in enumerate(GOLD))
    assert counts(score(tmp_path, {"out.csv": table, "gold.txt": kaldi})) == (ERRORS, WORDS)


def test_counts_and_scores_join_nothing_and_keys_that_disagree_are_asked_about(tmp_path):
    def files(own, other):
        return {
            "out.jsonl": records(lambda n, out, gold: own(n) | {"hyp": out}),
            "gold.jsonl": records(lambda n, out, gold: other(n) | {"ref": gold}),
        }

    measured = files(lambda n: {"length": n, "p": n + 0.5}, lambda n: {"length": 2 - n, "p": 2.5 - n})
    assert counts(score(tmp_path, measured)) == (ERRORS, WORDS)
    torn = files(lambda n: {"a": f"a{n}", "b": f"b{n}"}, lambda n: {"a": f"a{n}", "b": f"b{2 - n}"})
    assert '"a", "b" would each join' in refusal(tmp_path, torn)
    for choice in ("a", ""):
        assert counts(score(tmp_path, torn, "--set", f"keys.id={choice}")) == (ERRORS, WORDS)


@pytest.mark.parametrize(("first", "cause"), [(1, "count from 0"), (50, "no id in common")])
def test_skipping_is_neither_advised_nor_done_where_it_would_give_a_wrong_number(tmp_path, first, cause):
    files = {
        "out.jsonl": records(lambda n, out, gold: {"id": n, "hyp": out}),
        "gold.jsonl": records(lambda n, out, gold: {"id": n + first, "ref": gold}),
    }
    for message in refusal(tmp_path, files), refusal(tmp_path, files, "--set", "missing-ids=skip"):
        assert cause in message
        assert "skip" not in message


@pytest.mark.parametrize("as_list", [False, True])
@pytest.mark.parametrize(
    ("odd", "key"), [({"ref": "a b"}, "hyp"), ({"hyp": "a b", "answer key": "a b"}, "ref")]
)
def test_a_record_without_a_side_is_an_error_at_its_line(tmp_path, odd, key, as_list):
    rows = [json.dumps(row) for row in [{"hyp": "a b", "ref": "a c"}] * 70 + [odd]]
    text = "[" + ",\n".join(rows) + "]" if as_list else lines(rows)
    assert f'line 71: This record lacks "{key}"' in refusal(tmp_path, {"run.json": text})


@pytest.mark.parametrize("indent", [None, 1])
def test_a_reference_that_only_late_records_have_counts(tmp_path, indent):
    rows = [{"hyp": "a b", "ref": "a b"}] * 70 + [{"hyp": "a c", "ref": "a b", "ref2": "a c"}]
    text = lines(json.dumps(row, indent=indent) for row in rows)
    assert counts(score(tmp_path, {"run.jsonl": text})) == (0, 142)


async def test_a_cell_that_holds_a_list_gives_each_of_its_references(serve):
    table = "prediction,references\nit's a café,\"['no', \"\"it's a caf\\xe9\"\"]\"\nwe row,['we row']\n"
    client = await serve({"run.csv": table})
    client.open("run.csv")
    assert counts(await client.scores("run.csv")) == (0, 5)
    client.type("run.csv", 2, 12, "sail", end=15)
    assert counts(await client.scores("run.csv")) == (1, 5)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda n, out, gold: {"hyp": out.split(), "ref": gold}, "lists of words"),
        (lambda n, out, gold: {"hyp": out, "ref": gold.split()}, "lists of words"),
        (lambda n, out, gold: {"hyp": [out, *GERMAN[:n]], "ref": gold}, "no n-best lists"),
        (lambda n, out, gold: [f"utt{n}", out], "no n-best lists"),
    ],
)
def test_the_first_piece_of_an_output_is_not_scored_for_the_whole(tmp_path, make, cause):
    assert cause in refusal(tmp_path, {"run.jsonl": records(make)})


def test_mqm_rows_of_different_segments_are_not_merged_by_a_number_that_never_changes(tmp_path):
    rows = [f"A\td{n // 2}\t{n % 2}\t0\t{GERMAN[n]}\t{OUTPUT[n]}\tOther\tMinor" for n in (0, 0, 1, 2)]
    table = lines(["system\tdoc\tdocSegId\tglobalSegId\tsource\ttarget\tcategory\tseverity", *rows])
    report = score(tmp_path, {"rated.tsv": table, "gold.txt": lines(GOLD)}, "--lines")
    assert (counts(report), [line["id"] for line in report["lines"]]) == ((2, 16), ["d0:0", "d0:1", "d1:0"])


def test_a_system_that_chooses_nothing_is_said(tmp_path):
    report = score(tmp_path, {"out.txt": lines(OUTPUT), "gold.txt": lines(GOLD)}, "--system", "big")
    assert report["notices"] == ["out.txt names no systems, so “big” chooses nothing in it."]
