"""The files that `qa` and the CLIP scores read."""

import json
from pathlib import Path

import pytest

from hypref_server.engine.attachments.images import ImageFolder
from hypref_server.engine.attachments.questions import read_questions
from hypref_server.errors import InputError

EXPECTED = {2: [{"question": 'Who said "no"?', "answers": ["Ana", "40"]}]}


def read(text):
    return {key: json.loads(own) for key, own in read_questions(text.split("\n"), "q.tsv").items()}


@pytest.mark.parametrize(
    "text",
    [
        '2\tWho said "no"?\tAna\t40',
        '2\t"Who\xa0said\t""no""?"\tAna\t40',
        '\ufeffLine\tQuestion\tAnswer 1\tAnswer 2\r\n\r\n\t\t\r\n2.0\t"Who said ""no""?"\t Ana \t40\t\r\n',
        '# mine\nid\tquestion\tanswers\n2\tWho said "no"?\tAna\t40',
        'Questions for the pilot\n\nline\tquestion\tanswer\n2\tWho said "no"?\tAna\t40',
        '\tquestion\tnote\tgold answer\tline\n0\tWho said "no"?\thard\tAna\t2\n1\tWho said "no"?\t\t40\t2',
        '\ufeff{"line": 2, "question": "Who said \\"no\\"?", "answers": ["Ana", 40]}\n\n',
        '{"line": "2", "id": "q7", "question": "Who said \\"no\\"?", "answers": {"text": ["Ana", "40"]}}',
        '[\n {\n  "line": 2,\n  "question": "Who said \\"no\\"?",\n  "answers": ["Ana", "40"]\n }\n]',
        'line,question,answer,answer\n2,"Who said ""no""?",Ana,40',
    ],
)
def test_the_forms_of_a_file_of_questions(text):
    assert read(text) == EXPECTED


def test_ids_are_strings_unless_a_table_leaves_it_open():
    assert list(read("utt-1\tWho?\tAna\n007\tWho?\tAna")) == ["utt-1", 7]
    assert list(read('{"id": 974, "question": "Who?", "answer": "Ana"}')) == ["974"]
    assert read("\n") == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\tWho?\tAna\n\n2\tWhen?", "line 3: the question 'When.' has no accepted answer"),
        ("1 Who? Ana", "line 1: there is no tab"),
        ("\tWho?\tAna", "line 1: the line number or id is missing"),
        ("question\tanswer\nWho?\tAna", "line 1: no column holds the line number or id"),
        ("line\tquestion\tanswer\n0\tWho?\tAna", "line 2: a line is a whole number from 1, not 0"),
        ('{"line": 1.5, "question": "Who?", "answer": "Ana"}', "line 1: a line is a whole number from 1"),
        ('{"question": "Who?", "answer": "Ana"}', 'line 1: neither "line" nor "id"'),
        ('{"line": 1, "answer": "Ana"}', 'line 1: the "question" is missing'),
        ('{"line": 1, "question": "Who?", "answer": "Ana"}\n{"line": 2,', "line 2: not valid JSON"),
    ],
)
def test_a_fault_is_placed_and_named(text, message):
    with pytest.raises(InputError, match=f"^q.tsv, {message}"):
        read(text)


@pytest.mark.parametrize(
    ("id", "expected"),
    [
        ("cat", "cat.JPG"),
        ("cat.png", "cat.png"),
        ("photos/Cat.jpeg", "cat.JPG"),
        ("v1.2", "v1.2.webp"),
        ("974", "000000000974.jpg"),
        ("42", "COCO_val2014_000000000042.jpg"),
        ("COCO_val2014_000000000974.jpg", "000000000974.jpg"),
        (None, "003.png"),
        ("dog", ""),
        ("notes", ""),
        ("../outside", ""),
        ("../outside.jpg", ""),
    ],
)
def test_an_image_is_found_by_its_id(tmp_path, id, expected):
    folder = tmp_path / "images"
    folder.mkdir()
    names = "cat.JPG cat.png v1.2.webp 000000000974.jpg COCO_val2014_000000000042.jpg 003.png notes.txt"
    for name in [*names.split(), "../outside.jpg"]:
        (folder / name).touch()
    assert ImageFolder(folder).find(id, 3) == (expected and str(folder / expected))


def test_images_may_be_numbered_from_zero(tmp_path):
    for name in ("00.jpg", "01.jpg"):
        (tmp_path / name).touch()
    assert Path(ImageFolder(tmp_path).find(None, 1)).name == "00.jpg"
    assert Path(ImageFolder(tmp_path).find("1", 1)).name == "01.jpg"


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone: clipscore\.images must name a folder"):
        ImageFolder(tmp_path / "gone")


def test_images_without_the_first_or_the_last_number_do_not_show_where_they_start(tmp_path):
    for name in ("1.jpg", "2.jpg"):
        (tmp_path / name).touch()
    assert [ImageFolder(tmp_path).lacks_both_ends(count) for count in (2, 3)] == [False, True]
