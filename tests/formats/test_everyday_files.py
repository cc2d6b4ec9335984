"""Files as tools write them, each scored rightly or refused with its cause. One word in four is wrong."""

import json

import pytest

from tests.support.terminal import run

GOLD = [
    "the cat sat quietly",
    "we like green tea",
    "rain fell all night",
    "open the second door",
    "birds sing at dawn",
    "my brother plays chess",
    "this train goes north",
    "she bought fresh bread",
]
OUTPUT = [f"{text.rpartition(' ')[0]} zzz" for text in GOLD]
GERMAN = [f"Ein Satz Nummer {letter * 3}" for letter in "abcdefgh"]
ROWS, SHUFFLED = range(8), [5, 2, 7, 0, 6, 3, 1, 4]


def lines(write, order=ROWS):
    return "".join(f"{write(n)}\n" for n in order)


def records(make, order=ROWS):
    return lines(lambda n: json.dumps(make(n)), order)


@pytest.fixture
def score(tmp_path):
    def scored(name, own, reference=None, reference_name=None, *flags):
        (tmp_path / name).write_text(own, encoding="utf-8")
        if reference is not None:
            (tmp_path / reference_name).write_text(reference, encoding="utf-8")
            flags = ("-r", reference_name, *flags)
        result = run(tmp_path, "score", name, "-m", "wer", *flags)
        return result.stderr if result.exit_code else result.stdout.partition("WER")[2].split()[0]

    return scored


def test_the_harness_may_answer_with_a_number(score):
    def sample(n):
        answer = str(n if n % 4 else 99)
        return {"doc_id": n, "target": str(n), "resps": [[f"So it is {answer}"]], "filtered_resps": [answer]}

    assert score("samples.jsonl", records(sample)) == "25.0%"


def test_log_likelihoods_are_no_output(score):
    choices = [["-3.25", "False"], ["-0.5", "True"]]
    samples = records(lambda n: {"doc": {"q": GERMAN[n]}, "target": GOLD[n], "filtered_resps": choices})
    assert "log-likelihoods" in score("samples.jsonl", samples, lines(GOLD.__getitem__), "gold.txt")


def test_an_extracted_number_is_the_output_where_the_answers_are_numbers(score):
    own = records(lambda n: {"answer": n, "response": OUTPUT[n], "pred": n if n % 4 else 99})
    assert score("run.jsonl", own, lines(str), "gold.txt") == "25.0%"


def test_a_response_beside_its_chat(score):
    own = records(lambda n: {"response": OUTPUT[n], "labels": GOLD[n], "messages": [{"content": GERMAN[n]}]})
    assert score("run.jsonl", own) == "25.0%"


@pytest.mark.parametrize(
    ("right", "others"),
    [
        ("answer", lambda n: {"audio_filepath": f"{n}.wav", "text": GERMAN[n]}),
        ("translation", lambda n: {"audio": f"{n}.wav", "sentence": GERMAN[n]}),
        ("summary", lambda n: {"label": ["clean", "noisy"][n % 2]}),
        ("translation", lambda n: {"source": "de", "target": "en"}),
        ("target", lambda n: {"ref": f"doc-{n}"}),
    ],
)
def test_a_source_or_a_class_is_not_taken_for_the_reference(score, right, others):
    own = records(lambda n: {**others(n), right: GOLD[n], "pred_text": OUTPUT[n]})
    assert f'holds the reference? It could be "{right}"' in score("run.jsonl", own)
    assert score("run.jsonl", own, None, None, "--set", f"keys.references={right}") == "25.0%"


def test_a_gold_manifest_of_translated_speech(score):
    gold = records(lambda n: {"audio_filepath": f"{n}.wav", "text": GERMAN[n], "answer": GOLD[n]})
    assert 'It could be "answer", "text"' in score("hyp.txt", lines(OUTPUT.__getitem__), gold, "gold.json")


@pytest.mark.parametrize("answers", [[text.split()[1] for text in GOLD], list(ROWS)])
def test_single_gold_words_are_not_scored_against_themselves(score, answers):
    own = records(lambda n: {"target": answers[n], "guess": answers[n if n % 4 else n + 1]})
    assert 'It could be "guess", "target"' in score("run.jsonl", own, lines(answers.__getitem__), "gold.txt")


@pytest.mark.parametrize(
    ("index", "order"), [(lambda n: n, SHUFFLED), (lambda n: n + 1, ROWS), (SHUFFLED.__getitem__, ROWS)]
)
def test_an_unnamed_index_joins_where_the_texts_agree(score, index, order):
    own = ",prediction\n" + lines(lambda n: f"{index(n)},{OUTPUT[n]}", order)
    assert score("run.csv", own, ",reference\n" + lines(lambda n: f"{n},{GOLD[n]}"), "gold.csv") == "25.0%"


@pytest.mark.parametrize(
    ("key", "texts"),
    [("generated_question", OUTPUT), ("predicted_title", GERMAN), ("mine", ["Thank you."] * 8)],
)
def test_an_output_may_look_like_a_prompt_a_remark_or_a_label(score, key, texts):
    own = records(lambda n: {"target": GOLD[n], key: texts[n]})
    assert f'It could be "{key}", "target"' in score("run.jsonl", own, lines(GOLD.__getitem__), "gold.txt")


def test_a_key_that_repeats_shows_another_order_only_if_the_texts_do(score):
    gold = records(lambda n: {"source": GERMAN[n % 7], "ref": GOLD[n]})
    shuffled = records(lambda n: {"src": GERMAN[n % 7], "mt": OUTPUT[n]}, SHUFFLED)
    assert "in another order" in score("run.jsonl", shuffled, gold, "gold.jsonl")
    gold = records(lambda n: {"voice": f"v{n % 7}", "ref": GOLD[n]})
    own = records(lambda n: {"voice": f"v{SHUFFLED[n] % 7}", "mt": OUTPUT[n]})
    assert score("run.jsonl", own, gold, "gold.jsonl") == "25.0%"


def test_numbers_that_agree_by_chance_join_nothing(score):
    own = records(lambda n: {"pred": OUTPUT[n], "worker": SHUFFLED[n]})
    assert score("run.jsonl", own, records(lambda n: {"ref": GOLD[n], "worker": n}), "gold.jsonl") == "25.0%"


def test_a_repeated_value_does_not_leave_shuffled_records_to_position(score):
    own = records(lambda n: {"qid": f"q{n or 1}", "pred": OUTPUT[n]}, SHUFFLED)
    gold = records(lambda n: {"qid": f"q{n}", "ref": GOLD[n]})
    assert '"qid" in another order' in score("run.jsonl", own, gold, "gold.jsonl")


@pytest.mark.parametrize("shape", ["{text}\t(spk-{n})", "{text} [utt{n}]"])
def test_trn_with_a_tab_or_square_brackets(score, shape):
    own = lines(lambda n: shape.format(text=OUTPUT[n], n=n), SHUFFLED)
    assert score("hyp.txt", own, lines(lambda n: shape.format(text=GOLD[n], n=n)), "ref.txt") == "25.0%"


def test_a_markdown_tables_rule_is_no_segment(score):
    table = "| hyp | ref |\n|---|:--:|\n" + lines(lambda n: f"| {OUTPUT[n]} | {GOLD[n]} |")
    assert score("table.md", table) == "25.0%"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("<?php\nreturn [\n" + lines(lambda n: f"  'k{n}' => '{GOLD[n]}',") + "];\n", "catalogue"),
        ("export default {\n" + lines(lambda n: f"  k{n}: '{GOLD[n]}',") + "};\n", "catalogue"),
        (records(lambda n: [n, GOLD[n]]), "JSON lists"),
        (lines(lambda n: f"0:0{n}\n{GOLD[n]}"), "time stamps"),
        ('#!MLF!#\n"*/a.lab"\nyes\n.\n', "HTK"),
        (json.dumps({"pred": dict(enumerate(OUTPUT)), "ref": dict(enumerate(GOLD))}), 'orient="records"'),
    ],
)
def test_structure_is_refused_by_name(score, text, named):
    assert named in score("hyp.txt", text, text, "ref.txt")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_xml_in_utf16_needs_no_mark(tmp_path, encoding):
    unit = '<trans-unit id="1"><source>a coffee</source><target>un café</target></trans-unit>'
    xml = '<?xml version="1.0" encoding="UTF-16"?>\n'
    xml += f'<xliff version="1.2"><file><body>{unit}</body></file></xliff>'
    (tmp_path / "draft.xlf").write_bytes(xml.encode(encoding))
    (tmp_path / "ref.txt").write_text("le café\n", encoding="utf-8")
    assert "50.0%" in run(tmp_path, "score", "draft.xlf", "-r", "ref.txt", "-m", "wer").stdout


@pytest.mark.parametrize(("key", "name"), [("path", "b\\{}.flac"), ("audio", "{}.WAV"), ("id", "{}")])
def test_recordings_are_joined_whatever_their_folder_and_extension(score, key, name):
    own = records(lambda n: {"path": f"/a/{n}.wav", "hyp": OUTPUT[n]}, SHUFFLED)
    gold = records(lambda n: {key: name.format(n), "ref": GOLD[n]})
    assert score("a.jsonl", own, gold, "b.jsonl").startswith("25")


@pytest.mark.parametrize("first", [0, 1])
def test_row_numbers_are_not_taken_for_the_names_of_recordings(score, first):
    own = records(lambda n: {"path": f"/a/{SHUFFLED[n]}.wav", "hyp": OUTPUT[n]})
    gold = records(lambda n: {"id": n + first, "ref": GOLD[n]})
    assert score("a.jsonl", own, gold, "b.jsonl").startswith("25")
