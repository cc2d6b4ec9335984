"""Whose an annotation is, and what that does to the score."""

import json
import re
import shutil

import pytest

from hypref_server.annotations.mqm import NO_ERROR, REFERENCE_ERROR
from hypref_server.annotations.store.sidecar import copy_sidecar
from hypref_server.errors import InputError
from hypref_server.files.document import Place
from tests.annotations.commands import HEADER, annotations, listed, row
from tests.annotations.drafts import DRAFT, Desk, desk_of, text_of
from tests.support.corpora import write_files
from tests.support.platforms import move_state_folder

SIDECAR = "hyp.txt.annotations.jsonl"
FOOD = DRAFT[4].replace("food", "<v>food</v>")
WAGON = DRAFT[4].replace("wagon", "<v>wagon</v>")


def old_review(folder):
    """Penalties of 5, 0 and 1, in a sidecar from before raters were recorded."""
    desk = desk_of(folder)
    desk.mark(4, "food")
    desk.mark(0, "", NO_ERROR)
    desk.mark(7, "coffer", severity="minor")
    lines = map(json.loads, (folder / SIDECAR).read_text("utf-8").splitlines())
    bare = ({key: value for key, value in line.items() if key != "rater"} for line in lines)
    write_files(folder, {SIDECAR: text_of(map(json.dumps, bare))})
    return folder


def score(folder):
    review = Desk(folder).review
    return pytest.approx(review.progress().mqm), len(review.raters())


def take(folder, name, lines, *flags):
    write_files(folder, {name: text_of(lines)})
    return annotations(folder, "import", "hyp.txt", name, *flags)


def move_home(monkeypatch, home):
    monkeypatch.setenv("HOME", str(home))
    move_state_folder(monkeypatch, home / "state")


def test_the_pseudonym_is_stable_and_owes_nothing_to_the_account(tmp_path, monkeypatch):
    names = []
    for number, home in enumerate(["one", "one", "other"]):
        move_home(monkeypatch, tmp_path / home)
        names.append(desk_of(tmp_path / str(number)).mark(4, "food").rater)
    assert names[0] == names[1] != names[2]
    assert re.fullmatch("rater-[0-9a-f]{8}", names[0])
    shutil.rmtree(tmp_path / "one")
    move_home(monkeypatch, tmp_path / "one")
    assert desk_of(tmp_path / "again").mark(4, "food").rater != names[0]


def test_without_a_place_for_the_pseudonym_the_setting_is_asked_for(tmp_path, monkeypatch):
    (tmp_path / "home").touch()
    move_home(monkeypatch, tmp_path / "home")
    desk = desk_of(tmp_path / "draft")
    assert "set `rater`" in desk.review.refusal()
    with pytest.raises(InputError, match="set `rater`"):
        desk.mark(4, "food")
    assert desk_of(tmp_path / "draft", "first").mark(4, "food").rater == "first"


def test_two_raters_in_one_sidecar_are_averaged(tmp_path):
    desk_of(tmp_path, "first").mark(4, "food")
    desk_of(tmp_path, "second").mark(4, "wagon", severity="minor")
    assert score(tmp_path) == (3, 2)
    assert [each["rater"] for each in listed(tmp_path)] == ["first", "second"]


@pytest.mark.parametrize("rater", [None, "first"])
def test_the_owner_of_an_old_sidecar_carries_on_as_the_same_rater(tmp_path, rater):
    before = (old_review(tmp_path) / SIDECAR).read_text("utf-8").splitlines()
    desk = desk_of(tmp_path, rater)
    desk.review.claim()
    desk.review.amend(desk.review.on_segment(4)[0].id, comment="no such thing")
    desk.mark(0, "", NO_ERROR)
    assert (score(tmp_path), len(listed(tmp_path))) == ((6 / 3, 1), 3)
    desk.mark(4, "wagon", severity="minor")
    desk.mark(0, "drives", severity="minor")
    desk.mark(9, "", NO_ERROR)
    assert score(tmp_path) == (8 / 4, 1)
    assert [each["category"] for each in listed(tmp_path)].count(NO_ERROR) == 1
    assert before[-1] in (tmp_path / SIDECAR).read_text("utf-8").splitlines()
    desk_of(tmp_path, "second").mark(4, "", NO_ERROR)
    assert score(tmp_path) == (5 / 4, 2)


def test_the_only_old_annotation_is_still_its_owners_after_an_undo(tmp_path):
    desk = desk_of(old_review(tmp_path))
    ids = [placed.id for placed in desk.review.placed()]
    for identity in ids:
        desk.review.delete(identity)
    desk.mark(4, "wagon")
    desk.review.undelete(ids[1])
    assert score(tmp_path) == (10, 1)


def test_two_equal_old_reviews_are_two_raters_before_and_after_both_carry_on(tmp_path):
    mine, theirs = old_review(tmp_path / "mine"), old_review(tmp_path / "theirs")
    for expected in ("Imported 3 annotations.\nRater of those that name none: imported-", "Imported 0 "):
        assert expected in annotations(mine, "import", "hyp.txt", theirs / SIDECAR).stdout
        assert score(mine) == (2, 2)
    for folder, rater in ((mine, "first"), (theirs, "second")):
        desk_of(folder, rater).mark(4, "wagon", severity="minor")
    assert "Imported 1 annotation; 3 " in annotations(mine, "import", "hyp.txt", theirs / SIDECAR).stdout
    assert score(mine) == (7 / 3, 2)
    assert Desk(mine).review.raters() == ["first", "second"]


@pytest.mark.parametrize("name", ["out.tsv", "out.jsonl"])
@pytest.mark.parametrize("carrying_on", [False, True])
def test_ones_own_export_adds_nothing(tmp_path, name, carrying_on):
    annotations(old_review(tmp_path), "export", "hyp.txt", "-o", name)
    if carrying_on:  # which also withdraws a No-error that the export has
        desk_of(tmp_path).mark(0, "drives")
    before = listed(tmp_path)
    assert "Imported 0 " in annotations(tmp_path, "import", "hyp.txt", name).stdout
    assert (listed(tmp_path), score(tmp_path)[1]) == (before, 1)


def test_each_table_without_raters_is_one_other_rater(tmp_path):
    desk_of(tmp_path).mark(4, "food", "Style/Awkward", "minor")
    food, wagon = (row(5, target, rater="") for target in (FOOD, WAGON))
    take(tmp_path, "one.tsv", [HEADER, food, wagon])
    assert score(tmp_path) == (3 / 2, 2)
    take(tmp_path, "two.tsv", [HEADER, food])
    assert score(tmp_path) == (4 / 3, 3)
    for name, rows in (("one.tsv", [food, wagon]), ("renamed.tsv", [wagon, food]), ("two.tsv", [food])):
        assert "Imported 0 " in take(tmp_path, name, [HEADER, *rows]).stdout
    assert "Imported 1 " in take(tmp_path, "two.tsv", [HEADER, food, row(1, DRAFT[0], rater="")]).stdout
    assert score(tmp_path) == ((4 / 3 + 1) / 2, 3)

    exported = annotations(tmp_path, "export", "hyp.txt").stdout.splitlines()
    assert len({line.split("\t")[4] for line in exported[1:]}) == 3
    assert "Imported 0 " in take(tmp_path, "mine.tsv", exported).stdout


@pytest.mark.parametrize("change", ["delete", "amend"])
def test_an_export_of_an_edited_import_without_raters_adds_nothing(tmp_path, change):
    desk_of(tmp_path)
    take(tmp_path, "in.tsv", [HEADER, *(row(5, target, rater="") for target in (FOOD, WAGON))])
    review, first = Desk(tmp_path).review, listed(tmp_path)[0]["id"]
    review.delete(first) if change == "delete" else review.amend(first, severity="major")
    exported = annotations(tmp_path, "export", "hyp.txt").stdout.splitlines()
    assert "Imported 0 " in take(tmp_path, "out.tsv", exported).stdout


def test_files_that_number_their_annotations_alike_lose_none(tmp_path):
    desk_of(tmp_path)
    said = {"id": 1, "line": 5, "category": "Style", "severity": "minor"}
    food, wagon = (json.dumps(said | {"start": start, "end": start + 4}) for start in (4, 9))
    for lines, added in (([food, wagon], 2), ([wagon], 1), ([food, wagon], 0), ([wagon], 0)):
        assert f"Imported {added} " in take(tmp_path, "marks.jsonl", lines).stdout
    assert score(tmp_path) == (3 / 2, 2)


def test_the_same_file_adds_nothing_after_the_draft_has_been_edited(tmp_path):
    desk = desk_of(tmp_path)
    lines = [json.dumps({"line": 5, "start": 4, "end": 8, "category": "Style", "severity": "minor"})]
    take(tmp_path, "marks.jsonl", lines)
    desk.insert(0, "A heading", desk.documents)
    desk.save()
    assert "Imported 0 " in take(tmp_path, "marks.jsonl", lines).stdout


def test_a_file_can_be_given_to_a_rater_or_name_its_annotators(tmp_path):
    desk_of(tmp_path, "first").mark(4, "food")
    take(tmp_path, "one.tsv", [HEADER, row(5, WAGON, rater="")], "--rater", "first")
    assert score(tmp_path) == (6, 1)
    take(tmp_path, "two.tsv", [HEADER.replace("rater", "Annotator"), row(5, FOOD), row(5, FOOD, rater="r2")])
    assert score(tmp_path) == (8 / 3, 3)


def test_an_error_withdraws_only_its_raters_no_error(tmp_path):
    desk_of(tmp_path, "second").mark(4, "", NO_ERROR)
    desk = desk_of(tmp_path, "first")
    desk.mark(4, "", NO_ERROR, comment="Seems fine.")
    fault = desk.mark(4, "food", REFERENCE_ERROR)
    assert [placed.category for placed in desk.review.placed()].count(NO_ERROR) == 2
    desk.review.amend(fault.id, category="Style")
    assert [(each.category, each.rater, each.comment) for each in desk.review.placed()] == [
        (NO_ERROR, "second", ""),
        ("Style", "first", "Seems fine."),
    ]


def test_an_error_leaves_the_rest_of_a_longer_approval(tmp_path):
    desk = desk_of(tmp_path)
    desk.review.annotate(Place(3, 0), Place(6, 0), NO_ERROR, "neutral")
    desk.mark(4, "food")
    assert [(each.segment, each.category == NO_ERROR) for each in desk.settle()] == [
        (3, True),
        (4, False),
        (5, True),
    ]


def test_an_error_right_after_a_large_edit_withdraws_the_right_no_error(tmp_path):
    desk = desk_of(tmp_path)
    desk.mark(2, "", NO_ERROR)
    desk.edit((0, 0), (10, 0), text_of(DRAFT[::-1]))
    desk.mark(2, "coffer")
    assert [(each.segment, each.category == NO_ERROR) for each in desk.settle()] == [(2, False), (7, True)]


def test_a_raters_later_file_withdraws_their_no_error(tmp_path):
    desk_of(tmp_path)
    take(tmp_path, "in.tsv", [HEADER, row(5, DRAFT[4], NO_ERROR, NO_ERROR)])
    assert "No-errors withdrawn" in take(tmp_path, "in.tsv", [HEADER, row(5, FOOD)]).stderr
    assert [each["text"] for each in listed(tmp_path)] == ["food"]


def test_saving_over_a_copy_keeps_raters_and_doubles_nothing(tmp_path):
    mine, copy = old_review(tmp_path / "mine"), tmp_path / "copy"
    copy.mkdir()
    copy_sidecar(mine / "hyp.txt", copy / "hyp.txt")
    desk = desk_of(mine, "first")
    desk.review.amend(desk.mark(4, "wagon").id, severity="minor")
    desk.review.amend(desk.review.on_segment(7)[0].id, severity="major")
    copy_sidecar(mine / "hyp.txt", copy / "hyp.txt")
    assert score(copy) == score(mine) == (11 / 3, 1)


def test_a_colleague_who_marks_an_old_error_again_is_not_its_owner(tmp_path):
    colleague = desk_of(old_review(tmp_path), "second")
    colleague.mark(4, "food")
    colleague.mark(7, "coffer", severity="minor")
    assert score(tmp_path) == (2, 2)
    desk_of(tmp_path, "first").mark(0, "drives", severity="minor")
    assert score(tmp_path) == (7 / 3, 2)


@pytest.mark.parametrize("name", [SIDECAR, "out.tsv", "out.jsonl"])
def test_two_colleagues_equal_old_reviews_are_two_raters_for_a_third(tmp_path, name):
    desk_of(tmp_path)
    for colleague in ("one", "two"):
        folder = old_review(tmp_path / colleague)
        if name != SIDECAR:
            annotations(folder, "export", "hyp.txt", "-o", name)
        take(tmp_path, f"mailed-{name}", (folder / name).read_text("utf-8").splitlines())
    assert score(tmp_path) == (2, 2)


def test_tables_of_one_name_in_two_folders_are_two_raters(tmp_path):
    desk_of(tmp_path)
    food, wagon = (row(5, target, rater="") for target in (FOOD, WAGON))
    take(tmp_path, "ann/review.tsv", [HEADER, food])
    take(tmp_path, "bob/review.tsv", [HEADER, food, wagon])
    assert score(tmp_path) == (3 / 2, 2)


def style_mark(**more):
    return json.dumps({"line": 5, "start": 4, "end": 8, "category": "Style", "severity": "minor"} | more)


@pytest.mark.parametrize("change", [{"severity": "major"}, {"comment": "odd"}, {"score": 2}])
def test_an_error_that_its_rater_judges_anew_is_reported_and_not_doubled(tmp_path, change):
    desk_of(tmp_path)
    take(tmp_path, "marks.jsonl", [style_mark(rater="ann", score=1)])
    later = take(tmp_path, "marks.jsonl", [style_mark(**{"rater": "ann", "score": 1} | change)])
    assert "Judged otherwise" in later.stderr
    assert score(tmp_path) == (1, 1)


def test_what_a_later_file_adds_to_an_annotation_is_kept_or_reported(tmp_path):
    desk_of(tmp_path)
    take(tmp_path, "marks.jsonl", [style_mark(rater="ann")])
    take(tmp_path, "marks.jsonl", [style_mark(rater="ann", score=71)])
    (record,) = Desk(tmp_path).review.sidecar.records.values()
    assert record.fields["score"] == 71
    take(tmp_path, "in.tsv", [HEADER, row(5, WAGON)])
    assert "Judged otherwise" in take(tmp_path, "in.tsv", [f"score\t{HEADER}", f"9\t{row(5, WAGON)}"]).stderr


def test_another_programs_keys_may_be_spelt_otherwise_or_share_a_name_with_ours(tmp_path):
    desk_of(tmp_path)
    further = {"version": "2.0", "anchor": "p3", "record": 17}
    take(tmp_path, "marks.jsonl", [style_mark(Rater="ann", **further), style_mark(Rater="bob", version=3)])
    assert score(tmp_path) == (1, 2)
    first = next(iter(Desk(tmp_path).review.sidecar.records.values())).fields
    assert [first[key] for key in ("version", "imported_anchor", "record")] == list(further.values())


def test_a_first_new_mark_only_presumes_the_owner_and_says_so(tmp_path):
    before = (old_review(tmp_path) / SIDECAR).read_text("utf-8").splitlines()[1:]
    desk = desk_of(tmp_path, "second")
    desk.mark(4, "wagon", severity="minor")
    desk.mark(0, "drives", severity="minor")
    desk.mark(7, "", NO_ERROR)
    assert score(tmp_path) == (8 / 3, 1)
    assert set(before) < set((tmp_path / SIDECAR).read_text("utf-8").splitlines())
    assert [each["rater"] for each in listed(tmp_path)].count(None) == 3
    assert "presumes second" in annotations(tmp_path, "list", "hyp.txt").stderr
    assert "presumes second" in annotations(tmp_path, "summary", "hyp.txt").stdout

    annotations(tmp_path, "claim", "hyp.txt", "--rater", "first")
    assert score(tmp_path) == ((3 + 0.5 + 0.5) / 3, 2)
    assert Desk(tmp_path).review.problems == []


def test_a_colleague_who_says_so_leaves_the_old_annotations_to_their_owner(tmp_path):
    colleague = desk_of(old_review(tmp_path), "second")
    colleague.review.claim(is_theirs=False)
    colleague.mark(4, "wagon", severity="minor")
    assert (score(tmp_path), colleague.review.problems) == ((4 / 3, 2), [])
    assert [colleague.review.sidecar.ledger.unclaimed(name) for name in ("first", "second")] == [3, 0]
    owner = desk_of(tmp_path, "first")
    owner.review.claim()
    owner.mark(7, "who", severity="minor")
    assert (score(tmp_path), owner.review.raters()) == ((5 / 3, 2), ["first", "second"])
