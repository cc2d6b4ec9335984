"""A sidecar has a long segment once, however often it is annotated and edited."""

import json
import random
import shutil
from pathlib import Path

import pytest

from hypref_server.files.long_text import LongText
from tests.annotations.commands import annotations, listed
from tests.annotations.drafts import DRAFT, Desk, text_of
from tests.support.lsp import area
from tests.support.terminal import run

SIDECAR = "hyp.txt.annotations.jsonl"


def talk(rounds=25):
    return " ".join(f"{sentence} N{n}x{k}ü" for n in range(rounds) for k, sentence in enumerate(DRAFT))


def long_desk(folder, text=None):
    folder.mkdir(exist_ok=True)
    return Desk(folder, [text or talk(), DRAFT[4]], None, None)


def correct(desk, numbers):
    """Marks words and corrects each before the next. Returns the texts that were judged, by id."""
    judged = {}
    for n in numbers:
        judged[desk.mark(0, f"N{n}x3ü").id] = desk.lines()[0]
        desk.replace(0, f"N{n}x3ü", f"mended{n}")
    return judged


def judged_texts(review):
    return {identity: record.anchor.text for identity, record in review.sidecar.records.items()}


def stored_lines(folder):
    return [json.loads(line) for line in (folder / SIDECAR).read_text("utf-8").splitlines()]


def write_lines(folder, lines):
    (folder / SIDECAR).write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")


@pytest.mark.parametrize("alphabet", ["ab ", "a", "好人天\ud83d😀 \n"])
def test_the_edits_between_two_long_texts_make_one_of_the_other(alphabet):
    chance = random.Random(alphabet.encode(errors="replace"))
    old = "".join(chance.choices(alphabet, k=12_000))
    for _ in range(30):
        new = old
        for at in chance.choices([0, len(old), *chance.sample(range(len(old)), 4)], k=3):
            new = new[:at] + "x" * chance.randrange(3) + new[at + chance.choice([0, 1, 900]) :]
        edited = old
        for start, end, text in reversed(list(LongText(old).edits_to(LongText(new)))):
            edited = edited[:start] + text + edited[end:]
        assert edited == str(LongText(new)) == new


def test_each_judgement_keeps_its_text_and_the_sidecar_has_that_once(tmp_path):
    desk = long_desk(tmp_path)
    judged = correct(desk, [3, 20, 4, 11, 0, 24, 12, 13, 14, 15, 16, 17, 18, 19])
    assert judged_texts(desk.reopened()) == judged
    assert {state for state, *_ in desk.seen()} == {"fixed"}
    assert desk.review.is_reviewed(0)
    desk.replace(0, "N7x7ü", "unmarked")
    desk.settle()
    assert desk.review.is_changed(0)
    desk.review.mark_reviewed(0)
    reopened = desk.reopened()
    assert (reopened.is_reviewed(0), reopened.progress().verified, reopened.problems) == (True, 14, [])
    assert (tmp_path / SIDECAR).stat().st_size < len(talk()) + 14 * 1200
    assert stored_lines(tmp_path)[0]["version"] == 2


def test_errors_of_earlier_versions_can_be_corrected_later(tmp_path):
    desk = long_desk(tmp_path)
    desk.mark(0, "N22x5ü")
    correct(desk, range(15))
    desk.replace(0, "N22x5ü", "late")
    desk.settle()
    assert desk.review.is_reviewed(0)


def test_a_sidecar_with_shared_texts_opens_whole(tmp_path):
    """The fixture must never be changed."""
    shutil.copy(Path(__file__).with_name("version-2-long.annotations.jsonl"), tmp_path / SIDECAR)
    mended = talk().replace("N3x3ü", "mended3")
    review = long_desk(tmp_path, mended.replace("N20x3ü", "mended20")).review
    assert [(each.text, each.status) for each in review.placed()] == [
        ("N3x3ü", "fixed"),
        ("N20x3ü", "changed"),
    ]
    assert (list(judged_texts(review).values()), review.problems) == ([talk(), mended], [])


def test_version_1_lines_are_left_until_a_change_and_then_share_their_text(tmp_path):
    desk = long_desk(tmp_path)
    judged = correct(desk, range(5))
    whole = [
        {**record.fields, "anchor": record.fields["anchor"] | {"text": record.anchor.text}, "house": [1]}
        for record in desk.review.sidecar.records.values()
    ]
    write_lines(tmp_path, old := [{"format": "hypref-annotations", "version": 1}, *whole])
    review = desk.reopened()
    assert (judged_texts(review), review.placed(), stored_lines(tmp_path)) == (judged, desk.settle(), old)
    judged[desk.mark(1, "food").id] = DRAFT[4]
    assert judged_texts(desk.reopened()) == judged
    assert sum("house" in line for line in stored_lines(tmp_path)) == 5
    assert (tmp_path / SIDECAR).stat().st_size < 2 * len(talk())


def test_lines_may_stand_in_any_order_and_twice(tmp_path):
    desk = long_desk(tmp_path)
    judged = correct(desk, range(4))
    header, *lines = stored_lines(tmp_path)
    write_lines(tmp_path, [header, *reversed(lines), *(line for line in lines if "anchor" not in line)])
    review = desk.reopened()
    assert (judged_texts(review), review.problems) == (judged, [])


@pytest.mark.parametrize("altered", [False, True])
def test_a_lost_or_altered_text_is_reported_and_stands_for_no_other(tmp_path, altered):
    desk = long_desk(tmp_path)
    judged = correct(desk, range(2))
    header, text, *rest = stored_lines(tmp_path)
    write_lines(tmp_path, [header, *[text | {"text": text["text"].lower()}] * altered, *rest])
    desk.review.reload()
    assert desk.settle() == []
    assert ("has been altered" if altered else "lacks the text") in desk.review.problems[0]
    desk.rewrite(0, talk())
    judged[desk.mark(0, "N9x9ü").id] = talk()
    assert judged_texts(desk.reopened()) == judged


def without_the_first_text(folder):
    """Drops the text that all later ones are edits to, as choosing one side of a conflict may."""
    header, text, *rest = stored_lines(folder)
    write_lines(folder, [header, *rest])
    return text


def test_annotations_outlast_a_lost_text_and_open_again_once_its_line_is_back(tmp_path):
    desk = long_desk(tmp_path)
    judged = correct(desk, range(3))
    text = without_the_first_text(tmp_path)
    desk.review.reload()
    assert "copy its line back" in desk.review.problems[0]
    judged |= correct(desk, [3])
    desk.review.delete(desk.mark(1, "food").id)
    write_lines(tmp_path, [*stored_lines(tmp_path), text])
    desk.review.reload()
    assert (judged_texts(desk.review), desk.review.problems) == (judged, [])


@pytest.mark.parametrize("held", range(3))
def test_a_lost_text_is_taken_from_the_draft_and_stored_with_the_next_change(tmp_path, held):
    desk = long_desk(tmp_path)
    judged = list(correct(desk, range(3)).items())
    without_the_first_text(tmp_path)
    desk.review.reload()
    before = stored_lines(tmp_path)
    desk.rewrite(0, judged[held][1])
    desk.review.reload()
    assert judged_texts(desk.review) == judged_texts(desk.reopened()) == dict(judged[held:])
    assert ("taken from the draft" in desk.review.problems[0], stored_lines(tmp_path)) == (True, before)
    desk.replace(0, "N9x9ü", "mended")
    added = {desk.mark(1, "food").id: DRAFT[4]}
    assert judged_texts(desk.reopened()) == dict(judged[held:]) | added
    assert desk.review.problems == desk.reopened().problems
    assert bool(desk.review.problems) == bool(held)


async def test_after_a_merge_that_drops_a_text_the_editor_and_the_terminal_show_its_annotations(serve):
    client = await serve({"hyp.txt": text_of([talk()]), "src.txt": "Der Zug\n"})
    client.open("hyp.txt")
    await client.annotate("hyp.txt", area(0, 4, 0, 9))
    without_the_first_text(client.folder)
    assert [each["text"] for each in listed(client.folder)] == ["train"]
    client.close("hyp.txt")
    client.open("hyp.txt")
    assert [each["text"] for each in (await client.annotations("hyp.txt"))["annotations"]] == ["train"]
    client.type("hyp.txt", 0, 4, "ferry", end=9)
    await client.annotate("hyp.txt", area(0, 13, 0, 20))
    assert [each["text"] for each in listed(client.folder)] == ["train", "Hamburg"]


def test_an_annotation_with_a_long_comment_can_be_amended_and_brought_back(tmp_path):
    desk = long_desk(tmp_path)
    identity = desk.mark(1, "food", comment=talk()).id
    desk.review.amend(identity, category="Style")
    desk.review.delete(identity)
    desk.review.undelete(identity)
    assert [(each.category, each.comment) for each in desk.reopened().placed()] == [("Style", talk())]


def test_a_change_in_a_conflict_keeps_the_texts_that_either_side_would_take_along(tmp_path):
    """The second text is in the conflict, and the third is stored as edits to it."""
    desk = long_desk(tmp_path)
    judged = correct(desk, range(3))
    lines = (tmp_path / SIDECAR).read_text("utf-8").splitlines(keepends=True)
    conflict = "".join(["<<<<<<< ours\n", *lines[3:5], "=======\n", ">>>>>>> theirs\n"])
    (tmp_path / SIDECAR).write_text("".join([*lines[:3], conflict, *lines[5:]]), "utf-8")
    judged |= correct(desk, [3])
    (tmp_path / SIDECAR).write_text((tmp_path / SIDECAR).read_text("utf-8").replace(conflict, ""), "utf-8")
    del judged[json.loads(lines[4])["id"]]
    review = desk.reopened()
    assert (judged_texts(review), review.problems) == (judged, [])


def test_the_second_version_of_an_annotation_keeps_its_id_when_its_line_is_shortened(tmp_path):
    desk = long_desk(tmp_path)
    desk.mark(0, "N3x3ü")
    [record] = desk.review.sidecar.records.values()
    whole = {**record.fields, "anchor": record.fields["anchor"] | {"text": talk()}}
    versions = [json.dumps(whole | {"comment": comment}, ensure_ascii=False) for comment in "ab"]
    (tmp_path / SIDECAR).write_text(text_of(versions), "utf-8")
    before = judged_texts(desk.reopened())
    added = desk.mark(1, "food").id
    assert judged_texts(desk.reopened()) == before | {added: DRAFT[4]}


def test_a_sidecar_with_an_altered_text_is_not_imported_and_that_is_said(tmp_path):
    desk = long_desk(tmp_path)
    desk.mark(0, "N3x3ü")
    desk.save()
    altered = (tmp_path / SIDECAR).read_text("utf-8").replace("Hamburg", "Bremen")
    (tmp_path / "theirs.jsonl").write_text(altered, "utf-8")
    refusal = run(tmp_path, "annotations", "import", "hyp.txt", "theirs.jsonl").stderr
    assert "line 2 cannot be read: its text has been altered" in refusal


@pytest.mark.parametrize("kind", ["tsv", "marot", "jsonl", "csv", "sidecar"])
def test_an_export_brings_the_review_to_another_copy(tmp_path, kind):
    """The line is too long for a spreadsheet's cell."""
    ours, theirs = (long_desk(tmp_path / name, talk(80)) for name in ("ours", "theirs"))
    for word in ("N0x0ü", "N79x9ü"):
        ours.mark(0, word)
    ours.save(), theirs.save()
    file = ours.folder / SIDECAR if kind == "sidecar" else tmp_path / "export"
    if kind != "sidecar":
        annotations(ours.folder, "export", "hyp.txt", "--format", kind, "-o", str(file))
    for folder in (theirs.folder, theirs.folder, ours.folder):
        annotations(folder, "import", "hyp.txt", str(file))
    assert listed(theirs.folder) == listed(ours.folder)
    assert list(judged_texts(theirs.reopened()).values()) == [talk(80)] * 2
    assert (theirs.folder / SIDECAR).stat().st_size < 1.1 * len(talk(80))


def test_a_cut_cell_does_not_stand_for_a_segment_that_has_changed_beyond_it(tmp_path):
    desk = long_desk(tmp_path, talk(80))
    desk.mark(0, "N79x9ü")
    desk.save()
    annotations(tmp_path, "export", "hyp.txt", "-o", "export.csv")
    (tmp_path / SIDECAR).unlink()
    desk.replace(0, "N78x0ü", "far longer than it was")
    desk.save()
    assert "too long for a cell" in run(tmp_path, "annotations", "import", "hyp.txt", "export.csv").stderr
