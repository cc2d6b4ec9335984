"""Nothing is lost: with real kills, a real limit on file size, real processes and a real merge."""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from hypref_server.annotations.scorecard import build_scorecard
from hypref_server.annotations.store import locking
from hypref_server.annotations.store.records import SourceSpan
from hypref_server.annotations.store.sidecar import move_sidecar, sidecar_path
from hypref_server.errors import InputError
from hypref_server.views.review.annotation_text import annotation_finding
from tests.annotations.drafts import Desk
from tests.annotations.test_long_lines import correct, judged_texts, long_desk
from tests.support.corpora import ROOT
from tests.support.platforms import posix_only
from tests.support.repositories import run_git

SIDECAR = "hyp.txt.annotations.jsonl"
WRITER = """
import pathlib, sys
from tests.annotations.drafts import Desk
desk = Desk(pathlib.Path(sys.argv[1]))
print("ready", flush=True)
sys.stdin.readline()
for number in range(int(sys.argv[2])):
    print(desk.mark(number % 10, "", comment="x" * int(sys.argv[3])).id, flush=True)
"""


def writers(folder, count, annotations, comment_size=0):
    command = [sys.executable, "-c", WRITER, folder, str(annotations), str(comment_size)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    started = [subprocess.Popen(command, cwd=ROOT, encoding="utf-8", **pipes) for _ in range(count)]
    assert [process.stdout.readline() for process in started] == ["ready\n"] * count
    return started


def go(process):
    process.stdin.write("\n")
    process.stdin.flush()


def comments(folder):
    return sorted(placed.comment for placed in Desk(folder).review.placed())


def test_reading_creates_nothing_and_writing_only_the_sidecar(tmp_path):
    desk = Desk(tmp_path)
    desk.review.reload()
    assert not list(tmp_path.iterdir())
    desk.mark(4, "food", comment="très 好 \u2028 \x85 \ud83d")
    assert os.listdir(tmp_path) == [SIDECAR]
    header, line = (tmp_path / SIDECAR).read_text("utf-8").splitlines()
    assert json.loads(header) == {"format": "hypref-annotations", "version": 1}
    assert r"très 好 \u2028 \u0085 \ud83d" in line
    assert comments(tmp_path) == ["très 好 \u2028 \x85 \ud83d"]


def test_a_version_1_sidecar_opens_whole(tmp_path):
    """The fixture must never be changed. The draft has been edited since it was written."""
    shutil.copy(Path(__file__).with_name("version-1.annotations.jsonl"), tmp_path / SIDECAR)
    desk = Desk(tmp_path)
    desk.rewrite(1, "Much obliged.")
    desk.replace(4, "food wagon", "restaurant car")
    desk.rewrite(6, "Heavy rain is due.", "ref.txt")
    desk.remove(7)
    desk.insert(0, "A heading", desk.documents)
    said = [(p.category, p.severity, p.comment, p.text, p.state, p.segment) for p in desk.settle()]
    assert said == [
        ("No-error", "neutral", "", "", "open", 1),
        ("Fluency/Register", "minor", "zu förmlich\tnicht?\n", "Thank you", "fixed", 2),
        ("Style/Awkward", "major", "", "ran away", "open", 3),
        ("Accuracy/Omission", "major", "", "", "open", 4),
        ("Accuracy/Mistranslation", "major", "", "food wagon", "fixed", 5),
        ("Reference error", "neutral", "", "rain", "fixed", 7),
        ("Style", "minor", "", "midnight.\nForget", "open", 8),
        ("Terminology", "minor", "", "coffer", "orphaned", None),
    ]
    assert [(d.code, d.message, d.segment) for d in desk.review.dismissed()] == [
        ("number", "10 is missing.", 1)
    ]
    assert desk.review.problems == []


def test_a_version_2_sidecar_opens_whole(tmp_path):
    """The fixture must never be changed."""
    shutil.copy(Path(__file__).with_name("version-2.annotations.jsonl"), tmp_path / SIDECAR)
    desk = Desk(tmp_path)
    desk.replace(4, "food wagon", "restaurant car")
    assert [(p.category, p.severity, p.text, p.status, p.source) for p in desk.settle()] == [
        ("Accuracy/Omission", "minor", "", "open", ("heute", 27, 32)),
        ("Accuracy/Mistranslation", "critical", "food wagon", "fixed", None),
        ("Brand/Tone", "minor", "coffer", "open", None),
    ]
    card, [suggestion] = build_scorecard([desk.review]), desk.review.suggestions()
    assert [(each.line, each.penalty, each.score) for each in card.segments] == [
        (1, 1, None),
        (2, 0, 92.5),
        (5, 25, 35),
        (8, 1, None),
    ]
    assert (suggestion.text, desk.review.problems) == ("end station", [])
    accepted = desk.review.accept(suggestion.id)
    record = desk.review.sidecar.records[accepted.id]
    assert record.rater == desk.review.rater
    assert (record.origin, record.confidence, desk.review.suggestions()) == ("judge", 0.8, [])
    assert build_scorecard([desk.review]).totals.penalty == card.totals.penalty + 5


@pytest.mark.parametrize(
    "add",
    [
        lambda desk: desk.mark(4, "wagon", severity="critical"),
        lambda desk: desk.review.score(4, 50),
        lambda desk: desk.review.annotate_source(0, SourceSpan("heute", 27, 32), "Other", "minor"),
    ],
)
def test_the_version_rises_with_the_first_record_that_needs_it(tmp_path, add):
    desk = Desk(tmp_path)
    desk.mark(4, "food")
    header, line = (tmp_path / SIDECAR).read_text("utf-8").splitlines()
    add(desk)
    assert (tmp_path / SIDECAR).read_text("utf-8").splitlines()[0] == header.replace("1", "2")
    assert line in (tmp_path / SIDECAR).read_text("utf-8").splitlines()


def test_other_programs_keys_in_version_1_are_not_taken_for_later_ones(tmp_path):
    Desk(tmp_path).mark(4, "food")
    header, line = (tmp_path / SIDECAR).read_text("utf-8").splitlines()
    foreign = {"score": 0.87, "verified": True, "source_span": [1, 2], "origin": 7, "confidence": "high"}
    (tmp_path / SIDECAR).write_text(f"{header}\n{json.dumps(json.loads(line) | foreign)}\n", "utf-8")
    card = build_scorecard([Desk(tmp_path).review])
    assert (card.totals.penalty, card.totals.score, card.notices) == (5, None, [])


def test_fingerprints_are_those_of_version_1(tmp_path):
    fixture = Path(__file__).with_name("version-1.annotations.jsonl").read_text("utf-8")
    stored = next(json.loads(line) for line in fixture.splitlines() if '"text": "food wagon"' in line)
    desk = Desk(tmp_path)
    desk.mark(4, "food wagon")
    (anchor,) = (record.fields["anchor"] for record in desk.review.sidecar.records.values())
    for key in ("draft", "source", "reference", "before", "after"):
        assert anchor[key] == stored["anchor"][key]


def test_a_kill_at_any_moment_loses_nothing_that_was_confirmed(tmp_path):
    chance, confirmed = random.Random(1), set()
    for process in writers(tmp_path, 5, 10_000, comment_size=20_000):
        go(process)
        confirmed.add(process.stdout.readline().strip())
        time.sleep(chance.uniform(0, 0.04))
        process.kill()
        confirmed.update(process.communicate()[0].split())
        review = Desk(tmp_path).review
        assert review.problems == []
        assert confirmed <= {placed.id for placed in review.placed()}
    Desk(tmp_path).mark(4, "food")
    assert os.listdir(tmp_path) == [SIDECAR]


def test_three_processes_writing_at_once_lose_nothing(tmp_path):
    processes = writers(tmp_path, 3, 40)
    for process in processes:
        go(process)
    confirmed = {identity for process in processes for identity in process.communicate()[0].split()}
    assert len(confirmed) == 120
    assert {placed.id for placed in Desk(tmp_path).review.placed()} == confirmed
    assert os.listdir(tmp_path) == [SIDECAR]


def test_a_lock_that_is_never_released_is_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(locking, "_TIMEOUT_SECONDS", 0.05)
    with locking.locked(tmp_path / SIDECAR), pytest.raises(InputError, match="another program is holding"):
        Desk(tmp_path).mark(4, "food")
    assert not os.listdir(tmp_path)


def test_two_editors_see_and_keep_each_others_changes(tmp_path):
    one, other = Desk(tmp_path), Desk(tmp_path)
    first, second = one.mark(4, "food"), one.mark(7, "coffer")
    other.review.amend(first.id, comment="theirs")
    other.review.delete(second.id)
    assert one.review.amend(first.id, severity="minor").comment == "theirs"
    with pytest.raises(InputError, match="deleted in another editor"):
        one.review.amend(second.id, comment="late")
    other.review.reload()
    assert other.settle() == one.settle() == [first._replace(severity="minor", comment="theirs")]


@posix_only("a limit on the size of files")
def test_a_full_disk_is_reported_and_changes_nothing(tmp_path):
    import resource

    desk = Desk(tmp_path)
    kept = desk.mark(4, "food")
    stored, limits = (tmp_path / SIDECAR).read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(stored) + 10, limits[1]))
    try:
        with pytest.raises(InputError, match=f"Cannot write .*{SIDECAR}: file too large"):
            desk.mark(7, "coffer")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (os.listdir(tmp_path), (tmp_path / SIDECAR).read_bytes()) == ([SIDECAR], stored)
    assert desk.settle() == [kept]
    desk.mark(7, "coffer")
    assert len(desk.settle()) == 2


@pytest.fixture
def git(tmp_path):
    def run(*arguments):
        return run_git(tmp_path, *arguments).returncode

    def commit():
        assert run("add", ".") == run("commit", "-m", "Annotate") == 0

    def merge(base, theirs, ours, style="merge"):
        assert run("init", "-b", "main") == 0
        (tmp_path / "hyp.txt").touch()
        base(Desk(tmp_path))
        commit()
        for branch, change in ((["-b", "theirs"], theirs), (["main"], ours)):
            assert run("checkout", *branch) == 0
            change(Desk(tmp_path))
            commit()
        return run("-c", f"merge.conflictStyle={style}", "merge", "theirs")

    return merge


def test_work_on_different_parts_merges_cleanly(tmp_path, git):
    def marking(line):
        return lambda desk: desk.mark(line, "", comment=str(line))

    assert git(marking(4), marking(8), marking(1)) == 0
    assert comments(tmp_path) == ["1", "4", "8"]


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3"])
def test_conflict_marks_show_both_sides_and_survive_writing(tmp_path, git, style):
    def side(name):
        def change(desk):
            desk.review.amend(desk.review.placed()[0].id, comment=f"{name} amended")
            desk.mark(7, "coffer", comment=f"{name} added")

        return change

    assert git(lambda desk: desk.mark(4, "food", comment="base"), side("their"), side("our"), style) == 1
    desk = Desk(tmp_path)
    assert comments(tmp_path) == ["our added", "our amended", "their added", "their amended"]
    assert "line 2: a merge left conflict marks" in desk.review.problems[0]

    ids = {placed.comment: placed.id for placed in desk.review.placed()}
    desk.mark(5, "you", comment="new")
    desk.review.delete(ids["our amended"])
    desk.review.amend(ids["their amended"], comment="settled")
    assert comments(tmp_path) == ["new", "our added", "settled", "their added"]
    assert '"new"' in (tmp_path / SIDECAR).read_text("utf-8").partition(">>>>>>>")[2]
    assert desk.review.problems


def test_a_union_merge_of_one_amended_annotation_does_not_double_its_penalty(tmp_path, git):
    def amending(comment):
        return lambda desk: desk.review.amend(desk.review.placed()[0].id, comment=comment)

    (tmp_path / ".gitattributes").write_bytes(b"*.annotations.jsonl merge=union\n")
    assert git(lambda desk: desk.mark(4, "food"), amending("theirs"), amending("ours")) == 0
    review = Desk(tmp_path).review
    assert (comments(tmp_path), review.progress().mqm) == (["ours", "theirs"], 5)
    assert "line 3: this id is in use already" in review.problems[0]


def test_both_sides_starting_a_sidecar(tmp_path, git):
    def marking(line):
        return lambda desk: desk.mark(line, "", comment=str(line))

    assert git(lambda desk: None, marking(8), marking(1)) == 1
    assert comments(tmp_path) == ["1", "8"]


@pytest.mark.parametrize("attributes", ["", "*.annotations.jsonl merge=union\n"])
def test_a_long_text_stays_for_the_other_branch(tmp_path, git, attributes):
    def deleting(_):
        review = long_desk(tmp_path).review
        review.delete(review.placed()[0].id)
        kept.update(correct(long_desk(tmp_path), [5, 6]))

    kept = {}
    (tmp_path / ".gitattributes").write_bytes(attributes.encode())
    git(
        lambda _: long_desk(tmp_path).mark(0, "N1x1ü"),
        deleting,
        lambda _: kept.update(correct(long_desk(tmp_path), [7, 8])),
    )
    assert judged_texts(long_desk(tmp_path).review).items() >= kept.items()


def test_unknown_keys_and_unreadable_lines_are_kept(tmp_path):
    desk = Desk(tmp_path)
    first = desk.mark(4, "food")
    header, line = (tmp_path / SIDECAR).read_bytes().splitlines()
    odd = [
        b'{"id": "cut sho',
        b"\xff\xfe not text",
        b"[" * 100_000,
        b"null",
        line.replace(b'"end": 8', b'"end": 800'),
    ]
    (tmp_path / SIDECAR).write_bytes(b"\n".join([header, line[:-1] + b', "house": [1]}', *odd]))
    desk.review.reload()
    assert "line 3 cannot be read (it is not JSON), nor can 4 more" in desk.review.problems[0]
    desk.review.amend(first.id, comment="amended")
    desk.mark(7, "coffer")
    lines = (tmp_path / SIDECAR).read_bytes().splitlines()
    assert json.loads(lines[1])["house"] == [1]
    assert lines[2:-1] == odd
    assert comments(tmp_path) == ["", "amended"]


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\r\n"), ("utf-8-sig", "\n")])
def test_a_sidecar_saved_by_another_program(tmp_path, encoding, end):
    Desk(tmp_path).mark(4, "food", comment="é")
    path = tmp_path / SIDECAR
    path.write_bytes(path.read_text("utf-8").replace("\n", end).encode(encoding))
    Desk(tmp_path).mark(7, "coffer")
    assert comments(tmp_path) == ["", "é"]
    assert path.read_bytes().decode().count(end) == 3


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_sidecar_in_another_encoding_is_refused_and_left_as_it_is(tmp_path, encoding):
    Desk(tmp_path).mark(4, "food")
    path = tmp_path / SIDECAR
    path.write_bytes(stored := path.read_text("utf-8").encode(encoding))
    desk = Desk(tmp_path)
    assert "Save it as UTF-8" in desk.review.refusal()
    with pytest.raises(InputError, match="not a sidecar in UTF-8"):
        desk.mark(7, "coffer")
    assert path.read_bytes() == stored


def test_a_newer_version_is_shown_and_never_changed(tmp_path):
    desk = Desk(tmp_path)
    placed = desk.mark(4, "food")
    path = tmp_path / SIDECAR
    path.write_bytes(newer := path.read_bytes().replace(b'"version": 1', b'"version": 3') + b"new syntax\n")
    for change in (lambda: desk.mark(7, "coffer"), lambda: desk.review.delete(placed.id)):
        with pytest.raises(InputError, match=r"newer hypref \(format version 3"):
            change()
    review = Desk(tmp_path).review
    assert review.placed() == [placed]
    assert ["newer hypref" in problem for problem in review.problems] == [True]
    assert (os.listdir(tmp_path), path.read_bytes()) == ([SIDECAR], newer)


def test_a_sidecar_that_cannot_be_read_is_not_overwritten(tmp_path):
    (tmp_path / SIDECAR).mkdir()
    desk = Desk(tmp_path)
    assert "Cannot read" in desk.review.problems[0]
    with pytest.raises(InputError, match="Cannot read"):
        desk.mark(4, "food")


@posix_only("file modes")
def test_the_mode_and_a_link_are_kept(tmp_path):
    (tmp_path / "store").touch(0o640)
    (tmp_path / SIDECAR).symlink_to("store")
    Desk(tmp_path).mark(4, "food")
    assert (tmp_path / SIDECAR).is_symlink()
    assert (tmp_path / "store").stat().st_mode & 0o777 == 0o640
    assert b"food" in (tmp_path / "store").read_bytes()


def test_a_rename_moves_the_sidecar_or_merges_it(tmp_path):
    draft, other = tmp_path / "hyp.txt", tmp_path / "other.txt"
    move_sidecar(draft, other)
    assert not os.listdir(tmp_path)
    Desk(tmp_path).mark(4, "food", comment="first")
    move_sidecar(draft, other)
    assert os.listdir(tmp_path) == [sidecar_path(other).name]
    Desk(tmp_path).mark(7, "coffer", comment="second")
    move_sidecar(other, draft)
    move_sidecar(draft, draft)
    assert (os.listdir(tmp_path), comments(tmp_path)) == ([SIDECAR], ["first", "second"])


def test_a_rename_does_not_merge_with_a_newer_version(tmp_path):
    Desk(tmp_path).mark(4, "food")
    sidecar_path(tmp_path / "other.txt").write_text(
        '{"format": "hypref-annotations", "version": 3}\n', "utf-8"
    )
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(InputError, match="newer hypref"):
        move_sidecar(tmp_path / "hyp.txt", tmp_path / "other.txt")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_approval_that_was_typed_into_the_sidecar_is_shown_as_one(tmp_path):
    desk = Desk(tmp_path, ["The ferry leaves at six."])
    desk.mark(0, "ferry")
    sidecar = tmp_path / SIDECAR
    sidecar.write_text(sidecar.read_text("utf-8").replace("Accuracy/Mistranslation", "no error"), "utf-8")
    review = desk.reopened()
    finding = annotation_finding(review.placed()[0])
    assert (finding.severity, finding.message) == ("hint", "Reviewed, nothing wrong")
    assert review.progress().open == 0
