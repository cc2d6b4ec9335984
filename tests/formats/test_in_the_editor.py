"""Every format over the protocol: marks, hovers, quick fixes and annotations land on the right characters."""

import json
import re

import pytest

from tests.support.corpora import write_files
from tests.support.lsp import area, position
from tests.support.terminal import run, run_json

SOURCE = ["Kein Boot heute", "Das Café & die Bar öffnen um 9"]
REFERENCE = ["no boat today", 'the café & the "bar" open at 9']
DRAFT = ["no boat today", 'the café & the "bar" open at NINE']


def xml(text):
    return text.replace("&", "&amp;").replace('"', "&quot;")


def rows(template, *sides, escape=str):
    return "".join(
        template.format(number, *map(escape, texts)) for number, texts in enumerate(zip(*sides, strict=True))
    )


def cell(text):
    return '"' + text.replace('"', '""') + '"'


def wrapped(text):
    return '""\n' + "\n".join(json.dumps(part, ensure_ascii=False) for part in re.findall(r".{1,12}", text))


def xliff(targets):
    units = rows(
        '<trans-unit id="u{}">\n<source>{}</source><target>{}</target></trans-unit>\n',
        SOURCE,
        targets,
        escape=xml,
    )
    return f'<xliff version="1.2"><file original="a"><body>\n{units}</body></file></xliff>\n'


def xliff_2(targets):
    units = rows(
        '<unit id="u{}"><segment><source>{}</source><target>{}</target></segment></unit>',
        SOURCE,
        targets,
        escape=xml,
    )
    namespace = "urn:oasis:names:tc:xliff:document:2.0"
    return f'<xliff version="2.0" xmlns="{namespace}"><file id="a">{units}</file></xliff>'


def sgml(root, texts):
    segments = rows('<seg id="{}">{}</seg>\n', texts, escape=xml)
    return f'<{root}>\n<doc docid="d" sysid="s">\n{segments}</doc>\n</{root}>\n'


def wmt_xml():
    tags = [("src", "", SOURCE), ("ref", ' translator="A"', REFERENCE), ("hyp", ' system="S"', DRAFT)]
    parts = [
        "<{0}{1}><p>{2}</p></{0}>\n".format(tag, more, rows('<seg id="{}">{}</seg>\n', texts, escape=xml))
        for tag, more, texts in tags
    ]
    return f'<dataset id="t"><doc id="d">\n{"".join(parts)}</doc></dataset>\n'


def po(targets):
    return 'msgid ""\nmsgstr "Language: en\\n"\n\n' + rows(
        "# {}\nmsgid {}\nmsgstr {}\n\n", SOURCE, targets, escape=wrapped
    )


def captions(texts):
    return [{"image_id": number, "caption": text} for number, text in enumerate(texts)]


def backwards(text):
    return "".join(reversed(text.splitlines(keepends=True)))


# The first file is the draft.
PAIRS = {
    "lines": {"hyp.txt": rows("{1}\n", DRAFT), "ref.txt": rows("{1}\n", REFERENCE)},
    "kaldi": {"hyp.text": rows("a_{} {}\n", DRAFT), "ref.text": backwards(rows("a_{} {}\n", REFERENCE))},
    "trn": {"hyp.trn": rows("{1} (a_{0})\n", DRAFT), "ref.trn": backwards(rows("{1} (A_{0})\n", REFERENCE))},
    "fairseq": {
        "generate-test.txt": "loaded\n"
        + rows("S-{0}\t{1}\nT-{0}\t{2}\nH-{0}\t-0.1\tx\nD-{0}\t-0.1\t{3}\n", SOURCE, REFERENCE, DRAFT)
    },
    "jsonl": {"run.jsonl": rows('{{"id": {}, "ref": {}, "hyp": {}}}\n', REFERENCE, DRAFT, escape=json.dumps)},
    "tsv": {"run.tsv": "id\treference\thypothesis\n" + rows("{}\t{}\t{}\n", REFERENCE, DRAFT)},
    "csv": {"run.csv": "Run 1\nID;Reference;MT\n" + rows("{};{};{}\r\n", REFERENCE, DRAFT, escape=cell)},
    "coco": {
        "results.json": json.dumps(captions(DRAFT)),
        "captions_val.json": json.dumps({"annotations": captions([*REFERENCE, "more"])}),
    },
    "blocks": {"hyp.txt": rows("{1}\n", DRAFT), "refs.txt": rows("{1}\nsomething else\n\n", REFERENCE)},
    "sgml": {"hyp.sgm": sgml("tstset", DRAFT), "ref.sgm": sgml("refset", REFERENCE)},
    "wmt-xml": {"all.xml": wmt_xml()},
    "xliff": {"draft.xlf": xliff(DRAFT), "reference.xlf": xliff(REFERENCE)},
    "xliff 2": {"draft.xlf": xliff_2(DRAFT), "reference.xlf": xliff_2(REFERENCE)},
    "po": {"draft.po": po(DRAFT), "reference.po": po(REFERENCE)},
}


def where(text, part):
    lines = text[: text.index(part)].split("\n")
    return area(len(lines) - 1, len(lines[-1]), len(lines) - 1, len(lines[-1]) + len(part))


@pytest.mark.parametrize("name", PAIRS)
async def test_an_edit_in_a_segment_is_marked_explained_annotated_and_fixed(serve, name):
    draft, text = next(iter(PAIRS[name].items()))
    client = await serve(
        PAIRS[name] | {"hypref.toml": 'metrics = ["wer"]\nchecks.substitution = "warning"\n'}
    )
    client.open(draft)
    assert (await client.scores(draft))["corpus"]["wer"]["errors"] == 1
    if name != "blocks":
        assert (await client.request("hypref/pairing", {"uri": client.uri(draft)}))["format"] == name.split()[
            0
        ]

    client.change(draft, {"range": where(text, "NINE"), "text": "ELEVEN"})
    text = text.replace("NINE", "ELEVEN")
    word = where(text, "ELEVEN")
    assert [mark["range"] for mark in await client.diagnostics(draft, "substitution")] == [word]
    assert (await client.request("textDocument/hover", client.document(draft) | {"position": word["start"]}))[
        "range"
    ] == word
    assert (await client.annotate(draft, word))["text"] == "ELEVEN"

    fix = next(action for action in await client.actions(draft, word) if "edit" in action)
    [edit] = fix["edit"]["changes"][client.uri(draft)]
    client.change(draft, {"range": edit["range"], "text": edit["newText"]})
    assert (await client.scores(draft))["corpus"]["wer"]["errors"] == 0
    assert [each["state"] for each in (await client.annotations(draft))["annotations"]] == ["fixed"]
    [listed] = run_json(client.folder, "annotations", "list", draft)["annotations"]
    assert (listed["state"], listed["line"]) == ("fixed", word["start"]["line"] + 1)  # NINE is on disk


@pytest.mark.parametrize(
    ("name", "typed"), [("jsonl", '"'), ("xliff", "<b"), ("coco", '"'), ("wmt-xml", "&")]
)
async def test_a_half_typed_file_keeps_its_results_and_shows_one_error(serve, name, typed):
    draft, text = next(iter(PAIRS[name].items()))
    client = await serve(PAIRS[name])
    client.open(draft)
    before, at = await client.scores(draft), where(text, "NINE")["start"]
    client.type(draft, at["line"], at["character"], typed)
    client.save(draft)
    [error] = [diagnostic for diagnostic in await client.diagnostics(draft) if diagnostic["severity"] == 1]
    assert (error["code"], error["range"]["start"]["line"]) == ("unreadable", at["line"])
    assert ((await client.scores(draft))["corpus"], (await client.scores(draft))["complete"]) == (
        before["corpus"],
        False,
    )
    client.type(draft, at["line"], at["character"], "", end=at["character"] + len(typed))
    assert await client.scores(draft) == before


async def test_a_file_that_is_broken_when_it_is_opened_is_scored_once_it_is_mended(serve):
    whole = PAIRS["xliff"]["draft.xlf"]
    client = await serve(PAIRS["xliff"] | {"draft.xlf": whole.replace("NINE", "<NINE")})
    client.open("draft.xlf")
    [error] = await client.diagnostics("draft.xlf")
    [finding] = run_json(client.folder, "check", "draft.xlf")["findings"]
    assert error["range"]["start"] == position(finding["line"] - 1, finding["start"])
    assert f"line {finding['line']}" in run(client.folder, "score", "draft.xlf").stderr
    client.change("draft.xlf", {"text": whole})
    assert (await client.scores("draft.xlf"))["complete"]


async def test_a_reference_that_is_typed_into_the_same_file_counts_at_once(serve):
    client = await serve({"run.jsonl": '{"refs": ["we sail"], "hyp": "we row"}\n'})
    client.open("run.jsonl")
    client.type("run.jsonl", 0, 19, ', "we row"')
    assert (await client.scores("run.jsonl"))["corpus"]["wer"]["score"] == 0
    [back] = await client.at("textDocument/definition", "run.jsonl", 0, 16)
    assert back["range"] == area(0, 43, 0, 46)


async def test_missing_and_repeated_ids(serve):
    files = {
        "hyp.text": "u_1 we sail\nu_9 what\nu_1 again\nu_3 we row\n",
        "ref.text": "u_3 we go\nu_2 lost\nu_1 we sail\n",
    }
    client = await serve(files)
    client.open("hyp.text")
    findings = run_json(client.folder, "check", "hyp.text")["findings"]
    about_ids = [(f["code"], f["id"], f["line"], f["end"]) for f in findings if f["severity"] == "error"]
    assert about_ids == [
        ("missing-id", "u_2", 1, 0),
        ("missing-id", "u_9", 2, 3),
        ("duplicate-id", "u_1", 3, 3),
    ]
    assert sum(diagnostic["severity"] == 1 for diagnostic in await client.diagnostics("hyp.text")) == 3
    refused = run(client.folder, "score", "hyp.text")
    assert (refused.exit_code, "“u_2” (line 2)" in refused.stderr) == (2, True)
    assert (
        (await client.scores("hyp.text"))["complete"],
        (await client.scores("hyp.text"))["corpus"]["wer"]["errors"],
    ) == (
        False,
        1,
    )

    client.change("hyp.text", {"range": area(2, 0, 3, 0), "text": ""})
    client.type("hyp.text", 1, 2, "2", end=3)
    assert (
        (await client.scores("hyp.text"))["complete"],
        (await client.scores("hyp.text"))["corpus"]["wer"]["errors"],
    ) == (
        True,
        2,
    )
    write_files(client.folder, {"hyp.text": "u_3 we row\n"})
    skipping = run_json(client.folder, "score", "hyp.text", "--set", "missing-ids=skip")
    assert (skipping["corpus"]["wer"]["score"], "2 ids" in skipping["notices"][0]) == (0.5, True)


async def test_thousands_of_missing_ids_stay_within_what_an_editor_draws(serve):
    client = await serve(
        {"hyp.text": rows("a_{} {}\n", ["x"] * 3000), "ref.text": rows("b_{} {}\n", ["x"] * 3000)}
    )
    client.open("hyp.text")
    messages = [diagnostic["message"] for diagnostic in await client.diagnostics("hyp.text")]
    assert len(messages) < 60
    assert sum(message.startswith("3000 ids") for message in messages) == 2


def test_fairseq_takes_a_plain_reference_in_the_order_of_its_ids(tmp_path):
    write_files(
        tmp_path, {"out.txt": "D-1\t-1\tb c\nH-1\t-1\tb c\nH-0\t-1\ta\nD-0\t-1\ta\n", "gold": "a\nb d\n"}
    )
    report = run_json(tmp_path, "score", "out.txt", "-r", "gold", "--lines")
    assert [(line["id"], line["scores"]["wer"]["errors"]) for line in report["lines"]] == [("1", 1), ("0", 0)]


@pytest.mark.parametrize(
    "files",
    [
        {"hyp.txt": "Es kostet Euro.\n", "src.txt": "It costs %d euros.\n"},
        {"app.po": 'msgid "It costs %d euros."\nmsgstr "Es kostet Euro."\n'},
    ],
)
async def test_a_draft_with_only_a_source_gets_the_checks_that_need_no_reference(serve, files):
    client, draft = await serve(files), next(iter(files))
    client.open(draft)
    [mark] = await client.diagnostics(draft)
    assert mark["code"] == "placeholder"
    assert "It costs %d euros." in await client.hover(draft, *mark["range"]["start"].values())
    assert (await client.hints(draft), (await client.scores(draft))["corpus"]) == ([], {})
    assert (await client.annotate(draft, mark["range"]))["state"] == "open"
    assert "Costliest lines" not in [row["label"] for row in await client.tree(draft)]
    assert run(client.folder, "check", draft, "--fail-on", "warning").exit_code == 1
    assert "no reference" in run(client.folder, "score", draft).stderr


@pytest.mark.parametrize(
    "files",
    [
        {"run.jsonl": '{"hyp": "", "ref": "we sail"}\n'},
        {"run.csv": "source,mt\nwe sail,\n"},
        {"hyp.csv": "id,text\na,\n", "ref.csv": "id,text\na,we sail\n"},
    ],
)
async def test_drafts_that_are_all_blank_are_paired(serve, files):
    client, draft = await serve(files), next(iter(files))
    client.open(draft)
    assert len(await client.diagnostics(draft, "empty")) == 1


async def test_ordinary_data_files_are_left_alone(serve):
    files = {
        "package.json": '{"name": "x", "source": "a", "output": "b"}',
        "predictions.json": '{"accuracy": 0.9}',
        "output.xml": "<results><test/></results>",
        "prices.csv": "item,price\ntea,2\n",
        "ref.txt": "we sail\n",
    }
    client = await serve(files)
    assert [await client.request("hypref/pairing", {"uri": client.uri(name)}) for name in files] == [None] * 5


async def test_the_editor_offers_the_systems_of_a_file_and_remembers_the_choice(serve):
    table = "system,id,ref,hyp\nbig,1,we sail,we sail\nsmall,1,we sail,we row\n"
    client = await serve({"all.csv": table})
    client.open("all.csv")
    assert "2 systems" in (await client.diagnostics("all.csv"))[0]["message"]
    await client.act("all.csv", area(0, 0, 0, 0), "Score the system “small”")
    assert (await client.scores("all.csv"))["corpus"]["wer"]["score"] == 0.5
    both = run_json(client.folder, "compare", "all.csv", "all.csv", "--system", "big", "--system", "small")
    assert both["systems"][1]["corpus"]["wer"]["delta"] == 0.5


def test_systems_are_compared_by_id_whatever_their_order(tmp_path):
    lines = [f"a_{number} {'x ' * (number % 7)}y\n" for number in range(40)]
    files = {
        "hyp.a.text": "".join(lines),
        "hyp.b.text": "".join(lines[::-1]),
        "ref.text": rows("a_{} {}\n", ["y"] * 40),
    }
    write_files(tmp_path, files)
    first, second = run_json(tmp_path, "compare", "hyp.a.text", "hyp.b.text")["systems"]
    assert first["corpus"]["wer"]["interval"] == second["corpus"]["wer"]["interval"]
    assert second["corpus"]["wer"]["p_value"] == 1


def test_plain_lines_in_the_order_of_fairseqs_ids_join_its_output(tmp_path):
    write_files(
        tmp_path, {"generate.txt": "T-1\tb c\nH-1\t-1\tx\nT-0\ta\nH-0\t-1\tx\n", "mine": "a\nb d\n\n"}
    )
    assert run_json(tmp_path, "score", "mine", "-r", "generate.txt")["corpus"]["wer"]["errors"] == 1


@pytest.mark.parametrize("column", ["filename", "audio_filepath"])
def test_rows_that_name_their_recordings_are_joined_by_them(tmp_path, column):
    table = rows("f{}.wav,{},{}\n", ["we sail", "they row"], ["we sail", "they go"])
    header = f"{column},reference,prediction\n"
    write_files(tmp_path, {"a.csv": header + table, "b.csv": header + backwards(table)})
    assert run_json(tmp_path, "compare", "a.csv", "b.csv")["systems"][1]["corpus"]["wer"]["delta"] == 0


def test_the_same_references_in_another_order_and_without_ids_are_refused(tmp_path):
    table = "we sail,we sail\nthey row,they go\n"
    write_files(tmp_path, {"a.csv": "ref,hyp\n" + table, "b.csv": "ref,hyp\n" + backwards(table)})
    assert "in another order" in run(tmp_path, "compare", "a.csv", "b.csv").stderr


@pytest.mark.parametrize("identity", ["/data/{}.wav", "00000{}"])
def test_paths_and_padded_numbers_are_ids(tmp_path, identity):
    write_files(tmp_path, dict.fromkeys(["hyp.txt", "ref.txt"], rows(identity + " {}\n", ["we sail"] * 3)))
    assert run_json(tmp_path, "score", "hyp.txt")["corpus"]["wer"]["reference_length"] == 6


@pytest.mark.parametrize(
    ("files", "notice"),
    [
        ({"hyp.txt": "a_2 they row\na_1 we sail\n", "ref.txt": "we sail\nthey row\n"}, "by position"),
        (PAIRS["blocks"], "groups of references"),
    ],
)
def test_a_reading_that_may_not_be_meant_is_said(tmp_path, files, notice):
    write_files(tmp_path, files)
    assert notice in " ".join(run_json(tmp_path, "score", next(iter(files)))["notices"])


async def test_each_system_of_a_file_has_its_own_annotations(serve):
    client = await serve({"all.csv": "system,id,ref,hyp\nbig,1,we sail,we go\na/b,1,we sail,we row\n"})
    client.open("all.csv")
    await client.execute("hypref.setSystem", uri=client.uri("all.csv"), system="a/b")
    await client.annotate("all.csv", area(2, 17, 2, 20))
    (client.folder / "all.csv").rename(client.folder / "new.csv")
    client.close("all.csv")
    client.renamed("all.csv", "new.csv")
    await client.scores("new.csv")
    listed = [
        run_json(client.folder, "annotations", "list", "new.csv", "--system", name) for name in ("big", "A/B")
    ]
    assert [[each["text"] for each in own["annotations"]] for own in listed] == [[], ["row"]]


async def test_a_record_can_be_annotated_from_anywhere_on_its_line_and_keeps_it_under_a_new_id(serve):
    client = await serve(
        {
            "run.jsonl": '{"id": "a", "ref": "we sail", "hyp": "we row"}\n'
            '{"id": "b", "ref": "so on", "hyp": "so"}\n'
        }
    )
    client.open("run.jsonl")
    assert (await client.annotate("run.jsonl", area(0, 0, 1, 0)))["text"] == "we row"
    assert (await client.act("run.jsonl", area(1, 0, 1, 0), "Reviewed"))["range"] == area(1, 36, 1, 36)
    client.type("run.jsonl", 0, 8, "renamed-")
    assert [each["state"] for each in (await client.annotations("run.jsonl"))["annotations"]] == [
        "open",
        "open",
    ]
    write_files(client.folder, {"broken.jsonl": "{"})
    assert (
        len(run_json(client.folder, "annotations", "list", "run.jsonl", "-r", "broken.jsonl")["annotations"])
        == 2
    )


async def test_a_broken_reference_can_be_exchanged_for_another(serve):
    client = await serve(PAIRS["xliff"] | {"other.xlf": xliff(DRAFT)})
    client.open("draft.xlf")
    await client.scores("draft.xlf")
    write_files(client.folder, {"reference.xlf": "<xliff><file"})
    await client.wait(lambda: not client.status("draft.xlf")["complete"])
    await client.execute(
        "hypref.setReferences", uri=client.uri("draft.xlf"), references=[client.uri("other.xlf")]
    )
    assert (await client.scores("draft.xlf"))["corpus"]["wer"]["score"] == 0


async def test_the_hint_stands_outside_the_markup_unless_segments_share_a_line(serve):
    client = await serve(PAIRS["xliff"] | PAIRS["coco"])
    for name in ("draft.xlf", "results.json"):
        client.open(name)
    lines = PAIRS["xliff"]["draft.xlf"].split("\n")
    assert (await client.hints("draft.xlf"))[0]["position"] == position(2, len(lines[2]))
    assert (await client.hints("results.json"))[0]["position"] == where(
        PAIRS["coco"]["results.json"], "today"
    )["end"]


@pytest.mark.parametrize("line", ["w10{0} w20{0} w30{0}", "Line{0} is the text", "{0}. We sail"])
def test_numbered_words_are_not_taken_for_ids(tmp_path, line):
    write_files(tmp_path, dict.fromkeys(["hyp.txt", "ref.txt"], rows(line + "\n", range(20))))
    assert run_json(tmp_path, "score", "hyp.txt")["corpus"]["wer"]["reference_length"] == 20 * len(
        line.split()
    )


def test_blank_lines_in_files_of_about_one_length_do_not_make_groups_of_references(tmp_path):
    groups = [f"we sail {number}\nwe row {number}\n\n" for number in range(10)]
    draft = "".join(f"we sail {number}\n" for number in range(28))
    write_files(tmp_path, {"hyp.txt": draft, "ref.txt": "".join(groups)})
    assert "hyp.txt has 28 lines" in run(tmp_path, "score", "hyp.txt").stderr
