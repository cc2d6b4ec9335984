"""What is typed in the table becomes the smallest edit of the file, in every format."""

import random

import pytest

from hypref_server.errors import InputError
from hypref_server.files.document import Document
from hypref_server.formats import ReadOptions, read_document
from hypref_server.workspace.table_view.editing import ConflictError, edit_cell
from hypref_server.workspace.table_view.keys import RowKeys
from tests.formats.samples import SAMPLES, read, side, texts

DRAFTS = [(format, text) for format, role, text in SAMPLES if role == "hypothesis"]
TAGGED = (
    '<xliff version="1.2"><file><body><trans-unit id="1"><source>s</source>\n'
    "<target>{}</target></trans-unit></body></file></xliff>"
)
BOLD = 'Tom &#38; <g id="1" ctype="bold">Ann</g> <mrk mtype="term">row</mrk> home<x id="2"/>'


def edited(file, format, index, typed, seen=None):
    document = Document(file)
    segments = side(read_document(document, format, "hypothesis", ReadOptions()))
    edit = edit_cell(segments, index, segments.texts[index] if seen is None else seen, typed)
    for each in reversed(edit.edits):
        document.edit(*each)
    return "\n".join(document.lines), edit


@pytest.mark.parametrize(("format", "file"), DRAFTS, ids=[format for format, _ in DRAFTS])
def test_any_typing_changes_only_its_own_segment_or_is_refused(format, file):
    rng, written = random.Random(0), 0
    for _ in range(60):
        before = texts(read(file, format))
        own = next(iter(before.values()))
        index = rng.randrange(len(own))
        start = rng.randint(0, len(own[index]))
        keys = rng.choice(["", "a", " b ", "é😀", '"', "\\", "&", "<", ",", "\t", "\n", "(x)", "'"])
        typed = own[index][:start] + keys + own[index][start + rng.choice([0, 0, 1, 5]) :]
        try:
            changed, edit = edited(file, format, index, typed)
        except InputError:
            continue
        assert edit.kept_tags or edit.text.split() == typed.split()
        own[index], written = edit.text, written + 1
        assert texts(read(changed, format)) == before, (file, typed)
        file = changed
    assert written > 10


@pytest.mark.parametrize(("format", "file"), DRAFTS, ids=[format for format, _ in DRAFTS])
def test_words_can_be_typed_key_by_key_at_the_end(format, file):
    own = side(read(file, format)).texts
    index = max((at for at, text in enumerate(own) if text.isprintable()), default=0)
    seen = own[index]
    for key in "ish" if format == "ctm" else " and so on":  # a further word would need a time
        file, _ = edited(file, format, index, seen + key, seen)
        seen += key
    assert side(read(file, format)).texts[index] == seen


def test_escapes_and_wraps_between_two_corrections_stay():
    record = '{"hyp": "Die F\\u00e4hre \\/ geht", "ref": "x"}'
    assert edited(record, "jsonl", 0, "Eine Fähre / ging")[0] == record.replace("Die", "Eine").replace(
        "geht", "ging"
    )
    entry = 'msgid "a"\nmsgstr ""\n"Le bac "\n"part tard"\n'
    assert (
        edited(entry, "po", 0, 'Un bac part "tôt"')[0]
        == 'msgid "a"\nmsgstr ""\n"Un bac "\n"part \\"tôt\\""\n'
    )


@pytest.mark.parametrize(
    ("typed", "raw"),
    [
        (
            "Tim & <g1>Anna</g> sail home<x2>",
            BOLD.replace("Tom", "Tim").replace("Ann", "Anna").replace("row", "sail"),
        ),
        ("Tom & <g1Ann</g> row home<x2>", BOLD),
        ("Tom & <g!1>Ann</g> row home<x2>", BOLD.replace("<g ", "!<g ")),
        ("Go", 'Go<g id="1" ctype="bold"></g><mrk mtype="term"></mrk><x id="2"/>'),
    ],
)
def test_inline_tags_survive_whatever_is_typed_over_them(typed, raw):
    assert edited(TAGGED.format(BOLD), "xliff", 0, typed)[0] == TAGGED.format(raw)


def test_what_a_file_cannot_hold_is_refused_with_the_reason():
    with pytest.raises(InputError, match="line break"):
        edited("one\ntwo\n", "lines", 0, "on\ne")
    with pytest.raises(InputError, match="Inline tags"):
        edited(TAGGED.format("Tom"), "xliff", 0, "<g1>Tom")
    with pytest.raises(InputError, match="locked"):
        edited('#, read-only\nmsgid "a"\nmsgstr "b"\n', "po", 0, "c")


def test_typing_is_merged_with_a_change_elsewhere_in_the_text_but_never_overwrites_one():
    assert (
        edited("Today we row home\n", "lines", 0, "we sail home", seen="we row home")[0]
        == "Today we sail home\n"
    )
    assert (
        edited("we row home now\n", "lines", 0, "we sail home", seen="we row home")[0] == "we sail home now\n"
    )
    with pytest.raises(ConflictError):
        edited("we swim home\n", "lines", 0, "we sail home", seen="we row home")
    with pytest.raises(ConflictError):  # or the key would join the word before
        edited("we row\n", "lines", 0, "we row home", seen="we row hom")


def test_a_key_follows_its_segment_and_is_given_up_in_doubt():
    document, keys = Document("a\nb\nsame\nsame\nc\n"), RowKeys()
    segments = side(read_document(document, "lines", "hypothesis", ReadOptions()))
    keys.follow(segments)
    first = list(keys.keys)

    def places_after(text):
        keys.follow(segments, segments.apply_edit(document.replace(text)))
        return list(map(keys.index, first))

    assert places_after("new\na\nb\nsame\nsame\nc\n") == [1, 2, 3, 4, 5]
    assert places_after("new\na\nB\nsame\nsame\nc\n") == [1, 2, 3, 4, 5]
    assert places_after("c\nsame\nsame\nB\nA\n") == [None, 3, None, None, 0]
    again = side(read_document(Document("top\nc\nsame\nsame\nB\nA\n"), "lines", "hypothesis", ReadOptions()))
    keys.follow(again)
    assert list(map(keys.index, first)) == [None, 4, None, None, 1]
