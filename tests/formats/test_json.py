import json
import random

import pytest

from hypref_server.errors import InputError
from hypref_server.files.document import Place
from tests.formats.samples import read, side, texts
from tests.support.corpora import data_path

RECORDS = [{"id": 7, "src": "s", "hyp": "a", "refs": ["b", "c"]}, {"id": "x", "hyp": None, "refs": [1.50]}]


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize(
    "text",
    [
        json_lines(RECORDS),
        json.dumps(RECORDS),
        json.dumps(RECORDS, indent=2),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    ],
)
def test_records_in_any_arrangement(text):
    reading = read(text, "jsonl")
    assert side(reading).ids == ["7", "x"]
    assert texts(reading) == {
        "hypothesis": ["a", ""],
        "reference 1": ["b", "1.5"],
        "reference 2": ["c", ""],
        "source": ["s", ""],
    }


def test_every_character_is_placed_on_its_own_escape():
    text = "".join(random.Random(0).choices('a "\\\n\té😀/', k=300))
    line = json.dumps({"hyp": text})
    own = side(read(line, "jsonl"))
    assert own.texts == [text]
    for offset, character in enumerate(text):
        start, end = own.place(0, offset), own.place(0, offset + 1)
        assert line[start.column : end.column] == json.dumps(character)[1:-1]
        assert own.find(start) == own.find(Place(0, end.column - 1)) == (0, offset)


def test_half_a_surrogate_pair_becomes_a_replacement_character():
    assert texts(read('{"hyp": "a \\ud83d b"}', "jsonl")) == {"hypothesis": ["a \ufffd b"]}


def test_a_nemo_manifest():
    row = {"audio_filepath": "d/84-1.wav", "text": "a", "pred_text": "b"}
    reading = read(json_lines([row]), "jsonl")
    own = side(reading)
    assert texts(reading) == {"hypothesis": ["b"], "reference": ["a"]}
    assert (own.ids, own.id(0), own.speaker(0), reading.profile) == (None, "d/84-1.wav", "84", "transcript")
    del row["pred_text"]
    assert side(read(json_lines([row]), "jsonl", "reference"), "reference").ids == ["d/84-1.wav"]


def test_what_a_file_gives_depends_on_its_use():
    text = '{"id": 1, "text": "a", "source": "s", "speaker": "Ann"}'
    assert texts(read(text, "jsonl", "reference")) == {"reference": ["a"], "source": ["s"]}
    assert texts(read(text, "jsonl", "source")) == {"source": ["s"]}
    assert side(read(text, "jsonl")).speaker(0) == "Ann"
    assert texts(read('["a", "b"]', "jsonl")) == {"hypothesis": ["a", "b"]}


def test_keys_from_the_settings_may_be_nested():
    text = '{"n": 1, "hyp": "no", "translation": {"de": "a", "en": "b"}, "x": "c", "y": "d"}'
    reading = read(
        text, "jsonl", hypothesis="translation.de", source="translation.en", references="x,y", id="n"
    )
    assert texts(reading) == {
        "hypothesis": ["a"],
        "reference x": ["c"],
        "reference y": ["d"],
        "source": ["b"],
    }
    assert side(reading).ids == ["1"]
    with pytest.raises(InputError, match=r'No key is named "nope", as `keys\.hypothesis` asks'):
        read(text, "jsonl", hypothesis="nope")
    with pytest.raises(InputError, match=r'No key is named "nope", as `keys\.references` asks'):
        read(text, "jsonl", "reference", references="nope")
    with pytest.raises(
        InputError, match=r'"translation.de", "translation.en". Name one with `keys.hypothesis`'
    ):
        read('{"translation": {"de": "a", "en": "b"}}', "jsonl")


def test_a_system_prompt_is_no_system():
    rows = [{"system": f"You are helper number {n}", "prediction": "a"} for n in (1, 2)]
    assert texts(read(json_lines(rows), "jsonl")) == {"hypothesis": ["a", "a"]}


def test_parallel_lists_are_not_mistaken_for_one_segment():
    with pytest.raises(InputError, match="one record for each segment"):
        read('{"predictions": ["a", "b"], "references": ["c", "d"]}', "jsonl")


@pytest.mark.parametrize("format", ["jsonl", "coco"])
@pytest.mark.parametrize("text", ["[" * 100_000, '{"a":' * 100_000, '[\n{"a":' * 201])
def test_deep_nesting_is_refused(format, text):
    with pytest.raises(InputError, match="nested more than 200"):
        read(text, format)


def test_brackets_in_strings_and_long_numbers_are_ordinary():
    assert texts(read(f'{{"hyp": "{"[" * 999}", "n": {"9" * 9999}}}', "jsonl")) == {"hypothesis": ["[" * 999]}


def test_coco_groups_references_by_image_and_keeps_a_drafts_duplicates():
    captions = [{"image_id": image, "caption": text} for image, text in [(2, "a"), (1, "b"), (2, "c")]]
    reading = read(json.dumps({"images": [{"id": 1}], "annotations": captions}), "coco", "reference")
    assert texts(reading) == {"reference 1": ["a", "b"], "reference 2": ["c", ""]}
    assert (side(reading, "reference").ids, reading.profile) == (["2", "1"], "caption")
    assert side(read(json.dumps(captions), "coco")).ids == ["2", "1", "2"]
    assert side(read('{"cat": "a", "dog": ["b"]}', "coco")).texts == ["a", "b"]
    assert read('[{"image_id": 1}]', "coco").parse_error.place == Place(0, 1)


def test_real_files_read_as_the_json_module_reads_them():
    text = data_path("human/esa-wmt24.en-hi.jsonl").read_text("utf-8")
    rows = [row for row in map(json.loads, text.split("\n")[:-1]) if row["system"] == "GPT-4"]
    found = texts(read(text, "jsonl", system="GPT-4"))
    assert list(found.values()) == [[row[key] for row in rows] for key in ("hyp", "ref", "src")]
    text = data_path("captions/coco-thumb/references.json").read_text("utf-8")
    found = zip(*texts(read(text, "coco", "reference")).values(), strict=True)
    assert [each for image in found for each in image] == [
        a["caption"] for a in json.loads(text)["annotations"]
    ]
