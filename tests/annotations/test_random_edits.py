import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hypref_server.annotations.anchoring.spans import map_span
from hypref_server.annotations.mqm import NO_ERROR, OMISSION, REFERENCE_ERROR
from hypref_server.checks.base import Finding
from hypref_server.files.document import Place
from tests.annotations.drafts import DRAFT, MISTRANSLATION, Desk
from tests.annotations.history import CORPORA, POST_EDITING, UPHEAVAL, replay


@pytest.mark.parametrize("corpus", CORPORA)
@pytest.mark.parametrize(
    ("edits", "tolerated"), [(POST_EDITING, 0.02), (UPHEAVAL, 0.08)], ids=["post", "wild"]
)
def test_annotations_on_real_output_end_up_where_their_words_did(tmp_path, corpus, edits, tolerated):
    history = replay(tmp_path, corpus, edits, seed=7)
    assert len(history.mistakes()) <= tolerated * len(history.ids)
    assert history.desk.review.placed() == history.desk.reopened().placed()


def random_range(chance, lines):
    first = chance.randrange(len(lines))
    last = min(len(lines) - 1, first + chance.choice([0, 0, 0, 0, 1, 1, 3]))
    return sorted(
        Place(n, chance.choice([0, len(lines[n]), chance.randint(0, len(lines[n]))])) for n in (first, last)
    )


@pytest.mark.parametrize("seed", range(30))
def test_any_edits_leave_valid_places_and_settle_as_a_fresh_review_does(tmp_path, seed):
    chance, desk = random.Random(seed), Desk(tmp_path)
    typed = [
        "",
        "",
        "x",
        " ",
        "\n",
        "\n\n",
        "Thank you.",
        "the cat",
        "😀",
        "\ufeff",
        *(f"{line}\n" for line in DRAFT[:3]),
    ]
    for turn in range(40):
        name = chance.choice(["hyp.txt"] * 5 + ["ref.txt", "src.txt"])
        start, end = random_range(chance, desk.documents[name].lines)
        if name == "hyp.txt" and chance.random() < 0.4 and start.line < len(desk.lines()):
            category = chance.choice([MISTRANSLATION, MISTRANSLATION, OMISSION, REFERENCE_ERROR])
            made = desk.review.annotate(start, end, category, "minor")
            assert made.state == "open"
            assert made in desk.settle()
            desk.review.annotate(start, start, NO_ERROR, "neutral")
            desk.review.dismiss(start.line, Finding("number", "information", "A number differs."))
        else:
            desk.edit(start, end, chance.choice(typed), name)
        lines = desk.documents["hyp.txt"].lines
        for placed in (placed for placed in desk.review.placed() if placed.start):
            assert placed.start <= placed.end
            assert all(place.column <= len(lines[place.line]) for place in (placed.start, placed.end))
        if turn % 4 == 0:
            desk.seen()
            fresh = desk.reopened()
            assert (desk.review.progress(), desk.review.dismissed()) == (fresh.progress(), fresh.dismissed())


texts = st.text("ab .我", max_size=12)


@given(texts, texts, texts, texts, st.booleans())
def test_an_open_span_covers_its_text_and_any_span_lies_within_the_new_text(
    head, marked, tail, new, additions
):
    old = head + marked + tail
    start, end, changed = map_span(old, len(head), len(head + marked), new, additions)
    assert 0 <= start <= end <= len(new)
    assert changed or new[start:end] == marked


@given(texts, texts.filter(bool), texts, st.text("xy ", min_size=1, max_size=40), st.booleans())
def test_typing_at_an_edge_leaves_a_span_open(head, marked, tail, typed, before):
    new = head + (typed + marked if before else marked + typed) + tail
    assert not map_span(head + marked + tail, len(head), len(head + marked), new).changed
