"""A judgement is about the text that was judged."""

import re

import pytest

from hypref_server.annotations.mqm import NO_ERROR, OMISSION, REFERENCE_ERROR, SOURCE_ERROR
from hypref_server.files.document import Place
from tests.annotations.commands import annotations
from tests.annotations.drafts import DRAFT, MISTRANSLATION, REFERENCE, SOURCE, Desk, desk_of
from tests.support.terminal import run_json


def marked_desk(folder, marked, category=MISTRANSLATION):
    desk = Desk(folder, [*DRAFT[:4], re.sub(r"[][]", "", marked), *DRAFT[5:]])
    for number, found in enumerate(re.finditer(r"\[.*?\]", marked)):
        start, end = found.start() - 2 * number, found.end() - 2 * number - 2
        desk.review.annotate(Place(4, start), Place(4, end), category, "minor")
    return desk


@pytest.mark.parametrize(
    ("marked", "new", "reviewed"),
    [
        ("The [cat] sat.", "The dog sat.", True),
        ("The [cat] sat.", "The old grey dog sat.", True),
        ("The [cat] sat.", "The cats sat.", True),
        ("The [cat] sat.", "The sat.", True),
        ("The [cat] sat.", "  The cat sat. ", True),
        ("[Well] it sat.", "it sat.", True),
        ("It sat [down].", "It sat.", True),
        ("Cats [and] dogs sat.", "Cats, dogs sat.", True),
        ("[However] it sat.", "However, it sat.", True),
        ("[A] cat [sit] on [the] mat.", "The cat sat on a mat.", True),
        ("[The cat] The [dog] sat.", "A bird The dog sat.", True),
        ("[the cat] the [dog] sat.", "the cat the hound sat.", True),
        ("Wait[] he said.", "Wait, he said.", True),
        ("[All of it.]", "Something else.", True),
        ("Das [schöne] Öl", "Das gute O\u0308l", True),
        ("我们[明天]去北京。", "我们后天去北京。", True),
        ("我们[明天]去北京。", "我们后天去上海。", False),
        ("The [cat] sat.", "The cat stood.", False),
        ("The [cat] sat.", "The dog stood.", False),
        ("The [cat] sat.", "These dogs sat.", False),
        ("The [cat] sat.", "The dog resat.", False),
        ("The [cat] sat.", "The big cat sat.", False),
        ("The [cat] sat down.", "The dog sat  down.", False),
        ("The [cat] sat.", "The dog sat", False),
        ("It [sat].", "It stood. Nobody read this.", False),
        ("[A] cat sat on [the] mat.", "The cat lay on a mat.", False),
        ("[All of it.]", "", False),
        ("It sat[.]", "It sat and nobody read this.", False),
        ("It sat[,] it slept.", "It sat and it slept.", True),
    ],
)
def test_a_line_stays_reviewed_while_it_differs_only_at_its_errors(tmp_path, marked, new, reviewed):
    desk = marked_desk(tmp_path, marked)
    desk.rewrite(4, new)
    desk.settle()
    for review in (desk.review, desk.reopened()):
        assert (review.is_reviewed(4), review.is_changed(4)) == (reviewed, not reviewed)


@pytest.mark.parametrize(
    ("marked", "category", "new", "reviewed"),
    [
        ("It [sat].", OMISSION, "It sat down. Then it slept.", True),
        ("[]It sat there.", OMISSION, "It sat right there.", True),
        ("[]It sat there.", OMISSION, "It lay right there.", False),
        ("The [cat] sat.", REFERENCE_ERROR, "The dog sat.", False),
        ("[The cat sat.]", NO_ERROR, "The dog sat.", False),
    ],
)
def test_what_other_marks_allow(tmp_path, marked, category, new, reviewed):
    desk = marked_desk(tmp_path, marked, category)
    desk.rewrite(4, new)
    desk.settle()
    assert desk.review.is_reviewed(4) == reviewed


def test_a_draft_that_is_wiped_after_its_review_is_not_reviewed(tmp_path):
    desk = Desk(tmp_path)
    for line, text in enumerate(DRAFT):
        desk.mark(line, text, NO_ERROR if line % 2 else MISTRANSLATION)
    for line in range(len(DRAFT)):
        desk.rewrite(line, "")
    desk.save()
    found = run_json(tmp_path, "annotations", "list", "hyp.txt")
    assert found["changed"] == list(range(1, 11))
    assert [found["progress"][key] for key in ("reviewed", "changed", "mqm", "mqm_open")] == [
        0,
        10,
        2.5,
        None,
    ]
    result = annotations(tmp_path, "list", "hyp.txt")
    assert result.stdout.count("(changed since review)") == 10
    assert "0 of 10 segments reviewed, 10 changed since review." in result.stderr
    assert "still open" not in result.stderr


def test_errors_marked_on_several_states_of_a_line_all_count(tmp_path):
    desk = Desk(tmp_path)
    desk.mark(4, "food")
    desk.replace(4, "Our", "The")
    assert desk.review.changed() == [4]
    desk.mark(4, "middle")
    desk.replace(4, "food", "dining")
    desk.replace(4, "middle", "centre")
    desk.settle()
    assert desk.review.is_reviewed(4)


def test_each_line_of_a_longer_range_is_judged_alone(tmp_path):
    desk = Desk(tmp_path)
    desk.review.annotate(Place(3, 25), Place(4, 3), MISTRANSLATION, "minor")
    desk.replace(3, "ready", "out")
    desk.replace(4, "food", "dining")
    desk.settle()
    assert (desk.review.is_reviewed(3), desk.review.changed()) == (True, [4])


@pytest.mark.parametrize("rater", ["first", "second"])
@pytest.mark.parametrize("corrected", [False, True])
@pytest.mark.parametrize("how", ["mark_reviewed", NO_ERROR])
def test_reading_a_changed_line_again_renews_its_review_and_keeps_its_penalty(
    tmp_path, rater, corrected, how
):
    desk_of(tmp_path, "first").mark(4, "food")
    desk = desk_of(tmp_path, rater)
    desk.replace(4, "food", "dining" if corrected else "food")
    desk.replace(4, "middle", "centre")
    desk.settle()
    assert desk.review.changed() == [4]
    desk.mark(4, "", NO_ERROR) if how == NO_ERROR else desk.review.mark_reviewed(4)
    progress = desk.reopened().progress()
    assert (progress.reviewed, progress.changed, progress.mqm) == (1, 0, 5)
    assert progress.mqm_open == (0 if corrected else 5)
    desk.replace(4, "train", "boat")
    assert desk.review.changed() == [4]


def test_an_approval_of_an_earlier_text_does_not_lighten_an_open_error(tmp_path):
    desk_of(tmp_path, "first").mark(4, "", NO_ERROR)
    desk = desk_of(tmp_path, "second")
    desk.replace(4, "middle of the train", "back")
    desk.mark(4, "food")
    assert desk.review.progress().mqm_open == 5


def numbered(lines):
    return [f"{number} {line}" for number, line in enumerate(lines, start=1)]


@pytest.mark.parametrize(
    ("line", "text", "later", "expected"),
    [
        (4, "food", DRAFT[2:], ("open", 2, "food")),
        (9, "Forget", DRAFT[2:], ("open", 7, "Forget")),
        (4, "food", DRAFT[::-1], ("open", 5, "food")),
        (5, "you", DRAFT[2:], ("open", 3, "you")),
        (4, "food", [line.replace("food", "dining") for line in DRAFT[2:]], ("fixed", 2, "dining")),
        (4, "food", [*DRAFT[:4], *DRAFT[5:]], ("orphaned",)),
        (4, "food", [*DRAFT[:4], "Quite otherwise.", *DRAFT[5:]], ("fixed", 4, "Quite otherwise")),
        (1, "you", [DRAFT[0], "Thank God.", *DRAFT[2:]], ("fixed", 1, "God")),
    ],
)
def test_texts_outweigh_ids_that_have_been_given_anew(tmp_path, line, text, later, expected):
    desk = Desk(tmp_path, numbered(DRAFT), None, None, input_format="kaldi")
    desk.mark(line, text)
    desk.edit((0, 0), (10, 0), "".join(f"{each}\n" for each in numbered(later)))
    assert desk.seen() == [expected]


@pytest.mark.parametrize(
    ("category", "name", "partner"),
    [(REFERENCE_ERROR, "ref.txt", REFERENCE), (SOURCE_ERROR, "src.txt", SOURCE)],
)
@pytest.mark.parametrize("line", [4, 5])
def test_a_partners_error_is_fixed_there_and_not_by_moving_the_drafts_lines(
    tmp_path, category, name, partner, line
):
    desk = Desk(tmp_path)
    desk.mark(line, "", category)
    desk.insert(0, DRAFT[9])
    desk.remove(10)
    assert desk.seen() == [("open", line + 1, "")]
    desk.rewrite(line, "Now it is right.", name)
    assert desk.seen() == [("fixed", line + 1, "")]
    desk.rewrite(line, partner[line], name)
    assert desk.seen() == [("open", line + 1, "")]


def test_a_source_error_without_a_source_is_not_fixed_in_the_draft(tmp_path):
    desk = Desk(tmp_path, source=None)
    desk.mark(4, "food", SOURCE_ERROR)
    desk.replace(4, "food", "dining")
    assert desk.seen() == [("open", 4, "dining")]
