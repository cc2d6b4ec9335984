"""What the formats with tags and PO all promise: as saved anywhere, through any edit and any fix."""

import os
import random
import re

import pytest

from hypref_server.errors import InputError
from hypref_server.formats import detect_format
from tests.formats.markup_support import FORMATS, SAMPLES, Open

ROUNDS = int(os.environ.get("HYPREF_FUZZ_ROUNDS", 150))
PIECES = [
    *"<>&\"'\\/ \n;#ä🌊\0]",
    *[
        "",
        "",
        "word",
        " word ",
        "&amp;",
        "&#10;",
        "&#1;",
        "&lt;x1&gt;",
        "<x1>",
        "]]>",
        "<![CDATA[",
        "<![CDATA[<]]>",
    ],
    *['<g id="9">', "</g>", '<x id="9"/>', "<ph>a</ph>", "<!-- a -->", '<mrk mtype="seg" mid="1">a</mrk>'],
    *["</seg>", '<seg id="1">', "</target>", '"\n"', "\\n", "\\3", "\\x", '\nmsgstr "'],
]
each_sample = pytest.mark.parametrize(("text", "format", "system"), SAMPLES.values(), ids=SAMPLES)


def everything(file):
    sides = [side for role in ("hypothesis", "reference", "source") for _, side in file.reading.own(role)]
    places = [
        [(side.place(index, 0), side.place(index, len(text))) for index, text in enumerate(side.texts)]
        for side in sides
    ]
    return file.segments, [side.texts for side in sides], places, list(file.reading.notices)


@each_sample
def test_it_is_recognised_by_its_text_alone(text, format, system):
    assert detect_format("draft.txt", text.split("\n")) == format


@pytest.mark.parametrize(
    "line", ["<doc> is a tag", "<dataset><row/></dataset>", "Save it as <xliff>.", 'msgid "is a keyword"', ""]
)
def test_prose_about_them_is_not(line):
    assert detect_format("draft.txt", [line, "More words."]) == "lines"


@each_sample
@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip(),
        lambda text: text + "\n \n\n",
    ],
    ids=["bom", "crlf", "cr", "no-final-newline", "blank-lines"],
)
def test_as_people_save_it(text, format, system, save):
    assert everything(Open(save(text), format, system=system)) == everything(
        Open(text, format, system=system)
    )


@each_sample
def test_typing_in_a_segment_parses_nothing(text, format, system, monkeypatch):
    parses, plain = [], FORMATS[format]
    monkeypatch.setitem(FORMATS, format, plain._replace(parse=lambda *a: parses.append(a) or plain.parse(*a)))
    file = Open(text, format, system=system)
    for index in [index for index, segment in enumerate(file.side.texts) if segment]:
        for key in " ab ":
            before = file.side.texts[index]
            end = file.side.place(index, len(before))
            assert file.edit(end, end, key) == (index, 1, 1)
            assert file.side.texts[index] == before + key
    assert len(parses) == 1


@each_sample
def test_any_edits_give_what_a_fresh_reading_gives(text, format, system):
    chance, whole = random.Random(4), 0
    for _ in range(ROUNDS):
        file = Open(text, format, system=system)
        for _ in range(3):
            index = chance.randrange(len(file.side.texts))
            start = file.offset_of(file.side.place(index, chance.randint(0, len(file.side.texts[index]))))
            start = start if chance.random() < 0.7 else chance.randrange(len(file.text))
            end = min(start + chance.choice([0, 0, 1, 4, 16]), len(file.text))
            file.edit(file.place_at(start), file.place_at(end), chance.choice(PIECES))
            try:
                fresh = Open(file.text, format, system=system)
            except InputError:
                assert file.reading.parse_error
                break
            assert file.reading.parse_error == fresh.reading.parse_error, file.text
            if fresh.reading.parse_error or not fresh.side.texts:
                break
            assert everything(file) == everything(fresh), file.text
            whole += 1
    assert whole > ROUNDS / 3


@each_sample
def test_any_fix_changes_its_text_and_nothing_else(text, format, system):
    chance, made = random.Random(4), 0
    for _ in range(ROUNDS):
        file = Open(text, format, system=system)
        wanted, sources = list(file.side.texts), file.texts("source")
        index = chance.randrange(len(wanted))
        start = chance.randint(0, len(wanted[index]))
        end = min(start + chance.randrange(8), len(wanted[index]))
        new = "".join(chance.choices(PIECES, k=2))
        if change := file.side.replacement(index, start, end, new):
            file.edit(*change)
            wanted[index] = wanted[index][:start] + new + wanted[index][end:]
            fresh = Open(file.text, format, system=system)
            assert ([text for _, text in fresh.segments], fresh.texts("source")) == (wanted, sources), change
            tags = r"<(?:g|x|ph|pc|sc|ec|cp) id"
            assert len(re.findall(tags, file.text)) >= len(re.findall(tags, text))
            made += 1
    assert made > ROUNDS / 10
