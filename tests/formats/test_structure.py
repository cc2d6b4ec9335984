"""Ids, times, keys and tags are never scored as text, and a file is decoded as it says."""

import json

import pytest

from tests.support.corpora import write_files
from tests.support.terminal import run, run_json

GOLD = ["the lamp is in the hall", "we paint the fence today", "her train was late again"]
OUTPUT = ["the lamp is in the shed", "we paint the fence today", "his train was late again"]


def written(template, texts, opening="", closing=""):
    return opening + "".join(template.format(n=n, text=text) for n, text in enumerate(texts, 1)) + closing


def counts(folder, *arguments):
    wer = run_json(folder, "score", *arguments)["corpus"]["wer"]
    return wer["errors"], wer["reference_length"]


@pytest.mark.parametrize(
    "template",
    [
        "{text} (None-{n})\n",
        "{text} (ann{n}-1)\n",
        "{text} ({n})\n",
        "ann{n}-1 {text}\n",
        "utt{n}: {text}\n",
        "{n}\t{text}\n",
        "clip{n}x\t{text}\n",
        '<seg id="{n}">{text}</seg>\n',
        '{{"text": "{text}"}}\n',
    ],
)
def test_ids_that_both_files_have_are_no_words(tmp_path, template):
    write_files(tmp_path, {"hyp.txt": written(template, OUTPUT), "ref.txt": written(template, GOLD)})
    assert counts(tmp_path, "hyp.txt") == (2, 16)


@pytest.mark.parametrize(
    ("template", "cause"), [("{text} (x-{n}a)\n", "line 3: A trn"), ("ann{n}-1 {text}\n", "“his”")]
)
def test_a_line_that_has_lost_its_id_is_a_fault(tmp_path, template, cause):
    write_files(
        tmp_path,
        {"hyp.txt": written(template, OUTPUT[:2], closing=OUTPUT[2]), "ref.txt": written(template, GOLD)},
    )
    assert cause in run(tmp_path, "score", "hyp.txt").stderr


@pytest.mark.parametrize("template", ["{n} {text}\n", "{text} (w{n}w)\n"])
def test_a_longer_file_shows_that_bare_numbers_are_ids(tmp_path, template):
    write_files(tmp_path, {"hyp.txt": written(template, OUTPUT * 4), "ref.txt": written(template, GOLD * 4)})
    assert counts(tmp_path, "hyp.txt") == (8, 64)


@pytest.mark.parametrize(
    ("name", "template", "opening", "closing"),
    [
        ("SubStation", "Dialogue: 0,0:00:0{n}.00,0:00:0{n}.90,A,,0,0,0,,{text}\n", "[Script Info]\n", ""),
        ("SubViewer", "0:00:0{n}.000,0:00:0{n}.900\n{text}\n\n", "", ""),
        ("time stamps", "[00:0{n}.000 --> 00:0{n}.900]  {text}\n", "", ""),
        ("time stamps", "00:00:0{n} {text}\n", "", ""),
        ("time stamps", "{n}.0\t{n}.9\t{text}\n", "", ""),
        ("Moses", "{n} ||| {text} ||| lm=-2 ||| -3\n", "", ""),
        ("Python", "{{'id': {n}, 'text': '{text}'}}\n", "", ""),
        ("TTML", "<p>{text}</p>\n", '<?xml version="1.0"?>\n<tt><body>\n', "</body></tt>\n"),
        ("XML with the root <lines>", "<line>{text}</line>\n", "<lines>\n", "</lines>\n"),
        ("Apple", '"key{n}" = "{text}";\n', "/* made up */\n", ""),
        ("catalogue of keys", "hall.lamp{n}={text}\n", "", ""),
        ("catalogue of keys", "  lamp{n}: {text}\n", "en:\n", ""),
        ("with records in it", ' "k{n}": {{"hyp": "{text}", "ref": "a"}},\n', "{\n", ' "k": {}\n}\n'),
        ("one JSON object", '{{"line": "{text}"}},', '{"rows": [', "{}]}"),
        ("add a header", "{n}\tdeutsch {n}\t{text}\n", "", ""),
        ("add a header", "LJ001-000{n}|{text}\n", "", ""),
    ],
)
def test_a_format_that_is_not_read_is_refused_by_name_whatever_the_file_is_called(
    tmp_path, name, template, opening, closing
):
    write_files(
        tmp_path, {"a.txt": written(template, OUTPUT, opening, closing), "b.txt": written("{text}\n", GOLD)}
    )
    for command, first, flag, second in (
        ("score", "a.txt", "-r", "b.txt"),
        ("score", "b.txt", "-r", "a.txt"),
        ("check", "b.txt", "-s", "a.txt"),
    ):
        result = run(tmp_path, command, first, flag, second)
        assert (result.exit_code, result.stdout) == (2, "")
        assert name in result.stderr


@pytest.mark.parametrize(
    "template",
    ["<p>{text}</p>\n", "[music] {text}\n", "{text} (laughs)\n", "Ann: {text}\n", "x = {n} {text}\n"],
)
def test_text_that_only_looks_like_structure_is_text(tmp_path, template):
    write_files(tmp_path, {"hyp.txt": written(template, OUTPUT), "ref.txt": written(template, GOLD)})
    assert run_json(tmp_path, "score", "hyp.txt")["reading"]["hypothesis"]["format"] == "lines"


@pytest.mark.parametrize("more", [{}, {"text": "Text"}, {"source": "Quelle", "name": "Name"}])
def test_a_flat_catalogue_is_checked_key_by_key(tmp_path, more):
    source = {"left": "You have 12 credits.", "hello": "Welcome, {user}"} | more
    draft = more | {"hello": "Willkommen", "left": "Sie haben 21 Punkte."}
    write_files(tmp_path, {"de.json": json.dumps(draft), "en.json": json.dumps(source, indent=1)})
    findings = run_json(tmp_path, "check", "de.json", "-s", "en.json")["findings"]
    assert {(each["id"], each["code"]) for each in findings} == {("hello", "placeholder"), ("left", "number")}


@pytest.mark.parametrize("gold", [{"cat.jpg": "a cat"}, {"cat": ["a cat", "the cat"]}])
def test_an_object_of_images_or_beside_lists_of_references_holds_captions(tmp_path, gold):
    write_files(
        tmp_path, {"mine.json": json.dumps(dict.fromkeys(gold, "a dog")), "refs.json": json.dumps(gold)}
    )
    assert "cider-d" in run_json(tmp_path, "score", "mine.json")["corpus"]


def xliff(*units, declaration=""):
    body = written('<trans-unit id="{n}">{text}</trans-unit>\n', units)
    return f'{declaration}<xliff version="1.2"><file><body>\n{body}</body></file></xliff>\n'


def test_a_unit_of_tags_alone_is_no_segment(tmp_path):
    layout = '<source><x id="1"/> <g id="2"></g></source><target><x id="1"/> <g id="2"></g></target>'
    literal = "<source>&lt;none&gt;</source><target>&lt;keine&gt;</target>"
    files = {
        name: xliff(layout, f"<source>Flur</source><target>{text}</target>", literal)
        for name, text in (("draft.xlf", OUTPUT[0]), ("reference.xlf", GOLD[0]))
    }
    write_files(tmp_path, files)
    assert (run_json(tmp_path, "score", "draft.xlf")["segments"], counts(tmp_path, "draft.xlf")) == (
        2,
        (1, 7),
    )


@pytest.mark.parametrize("between", [[], ["unjudged"], ["of a suite", "unjudged"]])
async def test_a_submission_may_have_lines_for_what_the_test_set_does_not_score(serve, between):
    def document(id, gold, more=""):
        reference = f'<ref translator="A"><seg id="1">{gold}</seg></ref>' if gold else ""
        return f'<doc id="{id}"{more}><src><seg id="1">Satz {id}</seg></src>{reference}</doc>\n'

    documents = (
        document("a", GOLD[0])
        + document("b", "", ' testsuite="t"')
        + document("c", "")
        + document("d", GOLD[2])
    )
    output = written("{text}\n", [OUTPUT[0], *between, OUTPUT[2]])
    client = await serve({"hyp.txt": output, "ref.xml": f"<dataset>\n{documents}</dataset>\n"})
    assert counts(client.folder, "hyp.txt", "-r", "ref.xml") == (2, 11)
    client.open("hyp.txt")
    await client.execute(
        "hypref.setReferences", uri=client.uri("hyp.txt"), references=[client.uri("ref.xml")]
    )
    client.type("hyp.txt", len(between) + 1, 0, "her", end=3)
    assert (
        (await client.scores("hyp.txt"))["segments"],
        (await client.scores("hyp.txt"))["corpus"]["wer"]["errors"],
    ) == (
        2,
        1,
    )


def test_fairseqs_unknown_word_matches_nothing(tmp_path):
    write_files(tmp_path, {"out.log": "S-0\tein <unk>\nT-0\ta big <<unk>>\nH-0\t-0.1\ta big <unk>\n"})
    corpus = run_json(tmp_path, "score", "out.log")["corpus"]
    assert (corpus["wer"]["errors"], corpus["bleu"]["matches"][0]) == (1, 2)
    assert "subword" in [each["code"] for each in run_json(tmp_path, "check", "out.log")["findings"]]
    write_files(tmp_path, {"cut.log": "T-0\ta\nH-0\t-0.1\ta\nT-1\tb\n"})
    assert "line 3: Segment 1 has no H" in run(tmp_path, "score", "cut.log").stderr


def test_one_utterance_in_a_file_with_kaldis_name_has_an_id(tmp_path):
    write_files(tmp_path, {"hyp.text": f"u1 {OUTPUT[0]}\n", "ref.text": f"u1 {GOLD[0]}\n"})
    assert counts(tmp_path, "hyp.text") == (1, 6)


def po(charset, translation):
    header = f'# Ours\nmsgid ""\nmsgstr "Language: xx\\n"\n"Content-Type: text/plain; charset={charset}\\n"\n'
    return f'{header}\nmsgid "a"\nmsgstr "{translation}"\n'


@pytest.mark.parametrize(
    ("charset", "word"), [("ISO-8859-15", "5€"), ("KOI8-R", "дом"), ("Shift_JIS", "表"), ("latin1", "Ã©")]
)
def test_a_file_is_decoded_as_it_declares(tmp_path, charset, word):
    declaration = f'<?xml version="1.0" encoding="{charset}"?>\n'
    files = {
        "a.po": po(charset, word).encode(charset),
        "b.po": po(charset, "".join(f"\\{byte:o}" for byte in word.encode(charset))),
        "c.xlf": xliff(f"<source>a</source><target>{word}</target>", declaration=declaration).encode(charset),
    }
    write_files(tmp_path, files | {"gold.txt": f"{word}\n"})
    for name in files:
        assert counts(tmp_path, name, "-r", "gold.txt", "--encoding", "cp437") == (0, 1)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (po("UTF-8", "caf\\351"), "not text in the file's charset, UTF-8"),
        (po("klingon", "café"), "declares the encoding klingon"),
        (po("cp1252", "\x81").encode("latin-1"), "0x81 is not CP1252"),
    ],
)
def test_bytes_that_do_not_fit_the_declaration_are_refused(tmp_path, content, cause):
    write_files(tmp_path, {"a.po": content, "gold.txt": "a\n"})
    assert cause in run(tmp_path, "score", "a.po", "-r", "gold.txt").stderr


async def test_letters_that_the_editor_has_lost_are_not_scored(serve):
    data = po("ISO-8859-1", "déjà").encode("latin-1")
    client = await serve({"fr.po": data})
    client.open("fr.po", data.decode(errors="replace"))
    [error] = await client.diagnostics("fr.po")
    assert "reopen it with ISO-8859-1" in error["message"]
    client.change("fr.po", {"text": data.decode("latin-1")})
    assert (await client.scores("fr.po"))["segments"] == 1


@pytest.mark.parametrize("name", ["hyp.txt", "hyp.jsonl"])
async def test_blank_references_are_counted_and_a_copy_of_the_reference_is_pointed_out(serve, name):
    template = "{text}\n" if name == "hyp.txt" else '{{"hyp": "{text}"}}\n'
    client = await serve(
        {name: written(template, GOLD), "ref.txt": written("{text}\n", GOLD), "few.txt": " \n\nher\n"}
    )
    [notice] = run_json(client.folder, "score", name, "-r", "few.txt")["notices"]
    assert "blank in 2 of 3 segments" in notice
    [notice] = run_json(client.folder, "score", name, "-r", "ref.txt")["notices"]
    assert "Every line equals its reference" in notice
    client.open(name)
    await client.execute("hypref.setReferences", uri=client.uri(name), references=[client.uri("ref.txt")])
    assert (await client.scores(name))["notices"] == [notice]
    client.type(name, 1, 12, "x")
    assert (await client.scores(name))["notices"] == []


def test_numbers_before_prose_are_text_and_that_is_said(tmp_path):
    files = {"hyp.txt": written("{n} {text}.\n", OUTPUT * 4), "ref.txt": written("{n} {text}.\n", GOLD * 4)}
    write_files(tmp_path, files)
    assert counts(tmp_path, "hyp.txt") == (8, 76)
    assert "input-format=kaldi" in run(tmp_path, "score", "hyp.txt").stderr
    assert counts(tmp_path, "hyp.txt", "--set", "input-format=kaldi") == (8, 64)
