"""What holds for every format: edits, places and replacements."""

import os
import random

import pytest

from hypref_server.errors import InputError
from hypref_server.files.document import Document, Place, Splice
from hypref_server.formats import FORMATS, ReadOptions, detect_format, held_roles, read_document, registry
from tests.formats.samples import SAMPLES, place_at, side, sides, written

ROUNDS = int(os.environ.get("HYPREF_FUZZ_ROUNDS", 10))
PIECES = [
    *'ab 1 \n\n\t"",;\\(){}[]<>&:😀\ufeff\r',
    '""',
    "\\n",
    "\\u00e9",
    "&amp;",
    "<v>",
    "word ",
    "",
    "",
    "",
]
each_sample = pytest.mark.parametrize(
    ("format", "role", "text"), SAMPLES, ids=[f"{sample[0]}{n}" for n, sample in enumerate(SAMPLES)]
)


def open_text(text, format, role):
    document = Document(text)
    return document, read_document(document, format, role, ReadOptions())


def seen(document, reading):
    """All that a reading tells."""
    places = [Place(n, column) for n, line in enumerate(document.lines) for column in (0, len(line) // 2)]
    return list(reading.notices), {
        name: (
            list(each.texts),
            each.ids and list(each.ids),
            [
                ((each.id(n), each.timing(n)), each.speaker(n), each.id_span(n))
                for n in range(len(each.texts))
            ],
            [each.place(n, at) for n, text in enumerate(each.texts) for at in (0, len(text) // 2, len(text))],
            [each.find(place) for place in places],
            [each.on_lines(range(n, n + 1)) for n in range(len(document.lines))],
        )
        for name, each in sides(reading).items()
    }


def random_edit(rng, text, original):
    start = rng.randint(0, len(text))
    if rng.random() < 0.25:  # whole lines: added, removed or exchanged
        start = text.rfind("\n", 0, start) + 1
        end = rng.choice([start, text.find("\n", start) + 1 or len(text)])
        return start, end, rng.choice(["", *original.splitlines(keepends=True)])
    return start, min(len(text), start + rng.choice([0, 0, 0, 1, 1, 3, 12])), rng.choice(PIECES)


def contents(each):
    return [(text, each.id(index)) for index, text in enumerate(each.texts)]


def edit_and_check(document, reading, format, role, start, end, new):
    followed, shape = sides(reading), reading.shape
    before = {name: contents(each) for name, each in followed.items()}
    lines = document.edit(place_at(document, start), place_at(document, end), new)
    for name, each in followed.items():
        first, removed, added = each.apply_edit(lines)
        old, now = before[name], contents(each)
        assert [*old[:first], *now[first : first + added], *old[first + removed :]] == now
        assert not (removed and added) or old[first] != now[first]
        assert not (removed and added) or old[first + removed - 1] != now[first + added - 1]
        assert not reading.parse_error or now == old
    assert reading.shape > shape or sides(reading) == followed
    try:
        fresh = read_document(document, format, role, ReadOptions())
    except InputError:
        assert reading.parse_error
    else:
        assert reading.parse_error == fresh.parse_error
    if not reading.parse_error:
        assert seen(document, reading) == seen(document, fresh)
        return
    for _, _, spans, places, _, _ in seen(document, reading)[1].values():
        for line, column in [
            *places,
            *(end for _, _, span in spans for end in span),
            reading.parse_error.place,
        ]:
            assert column <= len(document.lines[line])


def test_every_format_has_a_sample():
    assert {format for format, _, _ in SAMPLES} == set(FORMATS)


@each_sample
def test_after_any_edits_a_reading_equals_a_fresh_one(format, role, text):
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        document, reading = open_text(text, format, role)
        assert reading.parse_error is None
        undo = []
        for _ in range(10):
            now = "\n".join(document.lines)
            if undo and rng.random() < (0.7 if reading.parse_error else 0.1):
                start, end, new = undo.pop()
            else:
                start, end, new = random_edit(rng, now, text)
                undo.append((start, start + len(new), now[start:end]))
            edit_and_check(document, reading, format, role, start, end, new)


@each_sample
def test_a_replacement_changes_that_text_and_nothing_else(format, role, text):
    rng, made = random.Random(0), 0
    for _ in range(3 * ROUNDS):
        document, reading = open_text(text, format, role)
        expected = {name: contents(each) for name, each in sides(reading).items()}
        name, each = rng.choice(list(sides(reading).items()))
        index = rng.randrange(len(each.texts))
        old, id = expected[name][index]
        start, end = sorted(rng.randint(0, len(old)) for _ in "ab")
        new = "".join(rng.choices([piece for piece in PIECES if piece != "\ufeff"], k=2))
        if edit := each.replacement(index, start, end, new):
            made += 1
            expected[name][index] = (old[:start] + new + old[end:], id)
            each.apply_edit(document.edit(*edit))
            assert reading.parse_error is None
            assert {name: contents(each) for name, each in sides(reading).items()} == expected
    assert made


@each_sample
def test_each_word_is_placed_on_itself_and_found_again(format, role, text):
    document, reading = open_text(text, format, role)
    words = [
        (each, index, segment.index(word), word)
        for each in sides(reading).values()
        for index, segment in enumerate(each.texts)
        for word in segment.split()
        if word.isascii() and word.isalpha()
    ]
    assert words
    for each, index, start, word in words:
        place = each.place(index, start)
        assert written(document, place, each.place(index, start + len(word))) == word
        assert [found for other in sides(reading).values() if (found := other.find(place))] == [
            (index, start)
        ]
        assert index in each.on_lines(range(place.line, place.line + 1))


@each_sample
@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.rstrip("\n"),
    ],
    ids=["byte-order mark", "CRLF", "CR", "no final newline"],
)
def test_the_way_of_saving_changes_nothing(format, role, text, save):
    text = text.replace("\r\n", "\n")
    readings = [open_text(each, format, role)[1] for each in (text, save(text))]
    clean, saved = ({name: contents(each) for name, each in sides(one).items()} for one in readings)
    assert saved == clean


@each_sample
def test_damaged_files_are_detected_and_read_without_a_crash(format, role, text):
    rng, read = random.Random(1), 0
    for _ in range(ROUNDS):
        damaged = text
        for _ in range(rng.randint(0, 8)):
            start, end, new = random_edit(rng, damaged, text)
            damaged = damaged[:start] + new + damaged[end:]
        name, head = rng.choice(["a.txt", "a.json", f"a.{format}"]), Document(damaged).lines
        assert held_roles(name, head, ReadOptions()) <= {"hypothesis", "reference", "source"}
        for chosen in (detect_format(name, head, [text.split("\n")]), format, rng.choice(list(FORMATS))):
            try:
                read += bool(seen(*open_text(damaged, chosen, role))[1])
            except InputError:
                continue
    assert read


@pytest.fixture
def whole_parses(monkeypatch):
    calls = []

    def counting(name, load=registry.parsed_format):
        def parse(*arguments):
            calls.append(arguments)
            return load(name).parse(*arguments)

        return load(name)._replace(parse=parse)

    monkeypatch.setattr(registry, "parsed_format", counting)
    return calls


@pytest.mark.parametrize(("format", "role", "text"), {s[0]: s for s in reversed(SAMPLES)}.values())
def test_typing_within_a_segment_parses_nothing(format, role, text, whole_parses):
    document, reading = open_text(text, format, role)
    whole_parses.clear()
    own = side(reading, role)
    place = own.place(0, 1)
    assert own.apply_edit(document.edit(place, place, "x")) == Splice(0, 1, 1)
    assert own.texts[0][1] == "x"
    assert not whole_parses


@pytest.mark.parametrize(
    ("format", "role", "header", "line"),
    [
        ("kaldi", "hypothesis", "", "u-# a b\n"),
        ("trn", "hypothesis", "", "a b (u-#)\n"),
        ("fairseq", "hypothesis", "", "S-#\tc\nH-#\t-0.1\ta b\n"),
        ("jsonl", "hypothesis", "", '{"id": #, "hyp": "a b"}\n'),
        ("tsv", "hypothesis", "id\thyp\n", '#\t"a" b\n'),
        ("csv", "hypothesis", "id,hyp\n", '#,"a, b"\n'),
        ("blocks", "reference", "", "a #\nb\n\n"),
    ],
)
def test_typing_a_new_segment_reads_only_its_lines(format, role, header, line, whole_parses):
    document, reading = open_text(
        header + "".join(line.replace("#", str(n)) for n in range(60)), format, role
    )
    whole_parses.clear()
    own, start = side(reading, role), len(header) + len(line)
    for place, new in [
        (place_at(document, start), "\n"),
        (place_at(document, start), line.replace("#", "99")),
    ]:
        own.apply_edit(document.edit(place, place, new))
    assert (len(own.texts), reading.parse_error, whole_parses) == (61, None, [])


def test_a_half_typed_line_keeps_the_last_texts_and_their_places():
    document, reading = open_text('{"hyp": "one"}\n{"hyp": "two"}\n', "jsonl", "hypothesis")
    own = side(reading)
    assert own.apply_edit(document.edit(Place(1, 0), Place(1, 0), '{"hyp": "ne\n')) == Splice(0, 0, 0)
    assert reading.parse_error == (Place(1, 8), "Not valid JSON: this string has no closing quote.")
    assert (own.texts, own.place(1, 0)) == (["one", "two"], Place(2, 9))
    assert own.replacement(0, 0, 1, "x") is None
    assert own.apply_edit(document.edit(Place(1, 11), Place(1, 11), 'w"}')) == Splice(1, 0, 1)
    assert (own.texts, reading.parse_error) == (["one", "new", "two"], None)


def test_a_file_that_is_broken_when_opened_gains_its_sides_once_mended():
    document, reading = open_text('{"hyp": "a", "ref": "b"', "jsonl", "hypothesis")
    own, shape = side(reading), reading.shape
    assert (own.texts, reading.own("reference"), reading.parse_error.place) == ([], [], Place(0, 23))
    assert own.apply_edit(document.edit(Place(0, 23), Place(0, 23), "}")) == Splice(0, 0, 1)
    assert (own.texts, side(reading, "reference").texts) == (["a"], ["b"])
    assert reading.shape > shape


def test_finishing_an_escape_mends_its_field_without_a_parse(whole_parses):
    document, reading = open_text('{"cat": "a b"}', "coco", "hypothesis")
    own = side(reading)
    own.apply_edit(document.edit(Place(0, 10), Place(0, 10), "\\"))
    assert reading.parse_error
    whole_parses.clear()
    assert own.apply_edit(document.edit(Place(0, 11), Place(0, 11), '"')) == Splice(0, 1, 1)
    assert (own.texts, reading.parse_error, whole_parses) == (['a" b'], None, [])
