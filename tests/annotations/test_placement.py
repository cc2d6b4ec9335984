"""Each case also checks, through `Desk.seen`, that a review which missed the edits agrees."""

import pytest

from hypref_server.annotations.mqm import NO_ERROR, OMISSION, REFERENCE_ERROR, SOURCE_ERROR
from hypref_server.files.document import Place
from tests.annotations.drafts import DRAFT, MISTRANSLATION, REFERENCE, SOURCE, Desk

ALL = ("hyp.txt", "ref.txt", "src.txt")
ORPHANED = [("orphaned",)]


@pytest.fixture(params=["source and reference", "reference", "alone"])
def desk(request, tmp_path):
    reference = None if request.param == "alone" else REFERENCE
    return Desk(tmp_path, DRAFT, reference, SOURCE if request.param.startswith("source") else None)


def post_edit_all_but(desk, kept):
    for line, text in enumerate(desk.lines()):
        if line != kept:
            desk.rewrite(line, "Well, " + text.replace("the", "this").replace(".", "!"))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("The [cat] sat.", "The dog sat.", "fixed: The [dog] sat."),
        ("The [cat] sat.", "The sat.", "fixed: The []sat."),
        ("The [cat] sat.", "The cart sat.", "fixed: The [cart] sat."),
        ("The [cat] sat.", "Yes, the cat sat down.", "open: Yes, the [cat] sat down."),
        ("The [cat] sat.", "The cats sat.", "open: The [cat]s sat."),
        ("The [cat] sat.", "The bobcat sat.", "open: The bob[cat] sat."),
        ("The [cat] sat.", "The big cat there sat.", "open: The big [cat] there sat."),
        ("The [cat] sat.", "A catamaran sank.", "fixed: [A catamaran sank]."),
        ("The[ cat ]sat.", "So the cat sat.", "open: So the[ cat ]sat."),
        ("[the] cat and the dog", "a cat and the dog", "fixed: [a] cat and the dog"),
        ("the cat and [the] dog", "a cat and the dog", "open: a cat and [the] dog"),
        ("the cat and [the] dog", "the cat and a dog", "fixed: the cat and [a] dog"),
        ("the cat and [the] dog", "the bird, the cat and the dog", "open: the bird, the cat and [the] dog"),
        ("I saw the [the] dog.", "I saw the dog.", "fixed: I saw the []dog."),
        ("I saw [the] the dog.", "I saw the dog.", "fixed: I saw []the dog."),
        ("I saw [house] by the lake.", "I saw home by the house.", "fixed: I saw [home] by the house."),
        ("[Yesterday] I went to her.", "I went to her Yesterday.", "open: I went to her [Yesterday]."),
        ("我们[明天]去北京。", "我们后天去北京。", "fixed: 我们[后天]去北京。"),
        ("我们[明天]去北京。", "他说我们明天就去上海。", "open: 他说我们[明天]就去上海。"),
        ("Das [schöne] Öl", "Das scho\u0308ne O\u0308l", "open: Das [scho\u0308ne] O\u0308l"),
        ("😀 a [cat] sat", "😀😀 a cat sat", "open: 😀😀 a [cat] sat"),
        ("Wait[] he said.", "Wait, he said.", "fixed: Wait[,] he said."),
        ("Wait[] he said.", "Wait he shouted.", "open: Wait[] he shouted."),
        ("Wait[] he said.", "Wait  he said.", "open: Wait[]  he said."),
        ("We met [] today at noon.", "We met Jo today at one.", "fixed: We met [Jo] today at one."),
        ("[All of it.]", "", "fixed: []"),
    ],
)  # fmt: skip
def test_a_span_through_an_edit_of_its_line(tmp_path, old, new, expected):
    desk = Desk(tmp_path, [*DRAFT[:4], old.replace("[", "").replace("]", ""), *DRAFT[5:]])
    desk.review.annotate(Place(4, old.index("[")), Place(4, old.index("]") - 1), MISTRANSLATION, "minor")
    desk.rewrite(4, new)
    desk.seen()
    (placed,) = desk.review.placed()
    start, end = placed.start.column, placed.end.column
    assert f"{placed.state}: {new[:start]}[{new[start:end]}]{new[end:]}" == expected


def test_undo_reopens_and_no_edit_rewrites_the_sidecar(desk):
    desk.mark(4, "food wagon")
    stored = desk.review.sidecar.path.read_bytes()
    desk.replace(4, "food wagon", "restaurant car")
    assert desk.seen() == [("fixed", 4, "restaurant car")]
    desk.remove(4)
    assert desk.seen() == ORPHANED
    desk.insert(4, DRAFT[4])
    assert desk.seen() == [("open", 4, "food wagon")]
    assert desk.review.sidecar.path.read_bytes() == stored


@pytest.mark.parametrize("line", [1, 5])
def test_correcting_one_of_two_equal_lines_leaves_its_annotation_there(desk, line):
    desk.mark(line, "Thank you")
    desk.rewrite(line, "Much obliged.")
    assert desk.seen() == [("fixed", line, "Much obliged")]
    desk.insert(0, "A heading")
    assert desk.seen() == [("fixed", line + 1, "Much obliged")]
    desk.remove(line + 1)
    assert desk.seen() == ORPHANED


def test_a_file_of_equal_lines(tmp_path):
    desk = Desk(tmp_path, ["Thank you."] * 30, ["Thanks."] * 30, None)
    desk.mark(12, "you")
    desk.mark(14, "you")
    desk.replace(12, "you", "God")
    assert desk.seen() == [("fixed", 12, "God"), ("open", 14, "you")]


def test_lines_that_differ_in_one_number(tmp_path):
    lines = [f"This is line {number} of the little draft." for number in range(40)]
    desk = Desk(tmp_path, lines, [line.replace("little", "small") for line in lines], None)
    for line in (5, 15, 25, 35):
        desk.mark(line, "little")
    desk.replace(5, "little", "tiny")
    desk.rewrite(15, "Something else altogether")
    desk.remove(25)
    expected = [("fixed", 5, "tiny"), ("fixed", 15, "Something else altogether"), ("open", 34, "little")]
    assert desk.seen() == expected + ORPHANED


def test_a_line_rewritten_among_post_edited_neighbours(desk):
    desk.mark(7, "coffer")
    post_edit_all_but(desk, 7)
    desk.rewrite(7, "Its owner was a mystery")
    assert desk.seen() == [("fixed", 7, "Its owner was a mystery")]
    desk.insert(0, "A heading")
    assert desk.seen() == [("fixed", 8, "Its owner was a mystery")]


def test_the_partners_place_a_line_when_every_line_is_rewritten(tmp_path):
    desk = Desk(tmp_path)
    desk.mark(7, "coffer")
    for line in range(len(DRAFT)):
        desk.rewrite(line, f"第{line}句")
    desk.insert(0, "新", ALL)
    assert desk.seen() == [("fixed", 8, "第7句")]


@pytest.mark.parametrize("everywhere", [False, True])
def test_lines_inserted_and_deleted_above(desk, everywhere):
    names = list(desk.documents) if everywhere else ["hyp.txt"]
    desk.mark(5, "you")
    desk.mark(7, "coffer")
    desk.insert(0, "One\nTwo\nThree", names)
    assert [placed.segment for placed in desk.review.placed()] == [8, 10]  # before it has settled
    assert desk.seen() == [("open", 8, "you"), ("open", 10, "coffer")]
    desk.remove(0, names, count=6)
    assert desk.seen() == [("open", 2, "you"), ("open", 4, "coffer")]


@pytest.mark.parametrize("line", [0, 4, 5, 9])
@pytest.mark.parametrize("how", ["draft", "everywhere", "count kept", "neighbours edited"])
def test_a_deleted_line_orphans_its_annotation(desk, line, how):
    desk.mark(line, DRAFT[line][:5])
    if how == "neighbours edited":
        post_edit_all_but(desk, line)
    desk.remove(line, list(desk.documents) if how == "everywhere" else ["hyp.txt"])
    if how in ("count kept", "neighbours edited"):
        desk.insert(9 if line < 6 else 0, "Quite a new line.")
    assert desk.seen() == ORPHANED


@pytest.mark.parametrize("to", [0, 3, 5, 9])
def test_a_moved_line_takes_its_annotation_along(desk, to):
    desk.mark(4, "food wagon")
    desk.remove(4)
    desk.insert(to, DRAFT[4])
    assert desk.seen() == [("open", to, "food wagon")]
    desk.replace(to, "food", "dining")
    assert desk.seen() == [("fixed", to, "dining wagon")]


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (0, ("open", 7, "rain strongly")),
        (3, ("open", 7, "rain strongly")),
        (27, ("open", 7, "rain strongly")),
        (32, ("fixed", 6, "rain \nstrongly")),
        (40, ("open", 6, "rain strongly")),
        (54, ("open", 6, "rain strongly")),
    ],
)
def test_a_line_split_by_enter(desk, column, expected):
    desk.mark(6, "rain strongly")
    desk.edit((6, column), (6, column), "\n")
    assert desk.seen() == [expected]


@pytest.mark.parametrize(("line", "text"), [(4, "food"), (5, "you"), (6, "rain")])
def test_a_line_joined_to_a_neighbour(desk, line, text):
    desk.mark(line, text)
    desk.edit((line - 1, len(DRAFT[line - 1])), (line, 0), " ")
    assert desk.seen() == [("open", line - 1, text)]
    desk.edit((line - 1, len(desk.lines()[line - 1])), (line, 0), " ")
    assert desk.seen() == [("open", line - 1, text)]


def test_a_range_over_several_lines(desk):
    placed = desk.review.annotate(Place(3, 25), Place(5, 5), MISTRANSLATION, "minor")
    assert placed.text == f"ready.\n{DRAFT[4]}\nThank"
    assert [desk.review.is_reviewed(index) for index in range(2, 7)] == [False, True, True, True, False]
    desk.replace(3, "Please", "Do")
    desk.replace(5, "you", "them")
    desk.insert(0, "A heading")
    assert desk.seen() == [("open", 4, placed.text)]
    desk.remove(5)
    assert desk.seen() == [("fixed", 4, "ready.\nThank")]


@pytest.mark.parametrize("line", [4, 9])
def test_a_selection_of_a_whole_line_with_its_line_end(desk, line):
    placed = desk.review.annotate(Place(line, 0), Place(line + 1, 0), MISTRANSLATION, "minor")
    assert (placed.start, placed.end) == (Place(line, 0), Place(line + 1, 0))
    assert desk.review.progress().reviewed == 1
    desk.insert(0, "A heading")
    assert desk.seen() == [("open", line + 1, DRAFT[line] + "\n")]
    if line == 4:
        desk.rewrite(line + 2, "Much obliged.")
        assert desk.seen() == [("open", line + 1, DRAFT[line] + "\n")]


def test_an_annotation_on_text_that_was_never_saved(desk):
    desk.insert(2, "A line that is thrown away.")
    desk.replace(5, "food wagon", "dining wagon")
    desk.mark(2, "thrown")
    desk.mark(5, "dining")
    desk.mark(5, "middle")
    desk.remove(2)
    desk.rewrite(4, DRAFT[4])
    assert desk.seen() == [("fixed", 4, "food"), ("open", 4, "middle"), *ORPHANED]


def test_another_reference_changes_nothing(tmp_path):
    desk = Desk(tmp_path, source=None)
    desk.mark(5, "you")
    desk.mark(7, "coffer")
    desk.replace(7, "coffer", "suitcase")
    desk.edit((0, 0), (10, 0), "".join(line + "\n" for line in SOURCE[:7]), "ref.txt")
    assert desk.seen() == [("open", 5, "you"), ("fixed", 7, "suitcase")]


def test_a_segment_replaced_on_all_sides_is_gone(tmp_path):
    desk = Desk(tmp_path)
    desk.mark(7, "coffer")
    for name in ALL:
        desk.rewrite(7, f"Zzz {name}", name)
    assert desk.seen() == ORPHANED


def test_an_omission_is_fixed_by_words_added_where_it_points(desk):
    desk.review.annotate(Place(3, 12), Place(3, 12), OMISSION, "major")
    desk.replace(3, "ready", "at the ready")
    assert desk.seen() == [("open", 3, "")]
    desk.replace(3, "your", "all of your")
    assert desk.seen() == [("fixed", 3, "all of ")]


def test_an_omission_marked_on_a_word_is_fixed_by_words_added_beside_it(desk):
    desk.mark(3, "tickets", OMISSION)
    desk.replace(3, "tickets", "train tickets")
    assert desk.seen() == [("fixed", 3, "train tickets")]


def test_an_omission_at_the_start_of_a_line_is_fixed_by_words_added_anywhere(desk):
    desk.review.annotate(Place(3, 0), Place(3, 0), OMISSION, "major")
    desk.replace(3, "hold", "get out")
    assert desk.seen() == [("open", 3, "")]
    desk.replace(3, "ready", "ready for the guard")
    assert desk.seen() == [("fixed", 3, "")]


def test_no_error_lapses_with_any_edit_and_is_renewed_not_repeated(desk):
    first = desk.mark(3, "", NO_ERROR)
    assert desk.mark(3, "hold", NO_ERROR) == first
    desk.replace(3, "ready", "out")
    assert desk.seen() == [("fixed", 3, "")]
    assert desk.review.is_changed(3)
    assert desk.mark(3, "", NO_ERROR).id == first.id
    assert desk.seen() == [("open", 3, "")]


@pytest.mark.parametrize(("category", "name"), [(REFERENCE_ERROR, "ref.txt"), (SOURCE_ERROR, "src.txt")])
def test_a_fault_of_a_partner_is_fixed_there(tmp_path, category, name):
    desk = Desk(tmp_path)
    desk.mark(4, "food", category)
    desk.replace(4, "food", "dining")
    desk.rewrite(3, "Another line.", name)
    assert desk.seen() == [("open", 4, "dining")]
    desk.rewrite(4, "Now it is right.", name)
    assert desk.seen() == [("fixed", 4, "dining")]


def test_an_emptied_draft(desk):
    desk.mark(4, "food")
    desk.remove(0, count=10)
    assert [placed.state for placed in desk.review.placed()] == ["orphaned"]
    assert desk.seen() == ORPHANED


def test_a_very_long_line(tmp_path):
    words = [f"w{number * 7919 % 1009}x{number % 13}" for number in range(30_000)]
    words[20_000], words[100] = "marked", "also"
    desk = Desk(tmp_path, [" ".join(words), "again " * 5000], None, None)
    desk.mark(0, "marked")
    desk.mark(0, "also")
    desk.mark(1, "again", nth=2500)
    desk.replace(0, "marked", "mended")
    desk.edit((0, 0), (0, 0), "Typed first. ")
    desk.edit((1, 0), (1, 0), "Once ")
    assert desk.seen() == [("open", 0, "also"), ("fixed", 0, "mended"), ("open", 1, "again")]
    assert desk.review.placed()[2].start.column == 5 + 6 * 2500
