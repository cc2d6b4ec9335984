import math

import pytest

import hypref


def moved_text(hypothesis, reference):
    order = hypref.explain(hypothesis, reference).details["pet"]
    return [
        (" ".join(order.hypothesis_tokens[index].text for index in move.hypothesis), move.direction)
        for move in order.moves
    ]


def test_the_segment_score_combines_overlap_and_order():
    score = hypref.explain("At dawn we take a boat", "we take the old boat at dawn").scores["pef"]
    assert score.permutation == (4, 5, 1, 2, 3)
    assert score.score == pytest.approx(0.309828, abs=1e-6)
    assert score.combined == pytest.approx(0.5 * 10 / 13 + 0.5 * math.exp(1 - 7 / 5) * score.score)


def test_alpha_and_beta_are_options():
    score = hypref.explain("a b d c", "a b c d", pet={"alpha": 0, "beta": 0.3}).scores["pet"]
    assert score.combined == score.score == hypref.pet_score([1, 2, 4, 3], beta=0.3)


def test_the_best_reference_is_used_and_the_corpus_is_weighted_by_mean_length():
    scores = hypref.score(["a b", "b a"], [["b a x y z", "a b"], "a b"])
    assert [line.scores["pet"].score for line in scores.lines] == [1, 0]
    assert scores.corpus["pet"].score == pytest.approx(3 / (3 + 2))


def test_without_reference_words_the_corpus_is_undefined():
    assert hypref.score(["a"], [""]).corpus["pet"].score is None


def test_only_the_smaller_side_of_a_swap_has_moved():
    assert moved_text("At dawn we take the boat", "We take the boat at dawn") == [("At dawn", "later")]
    assert moved_text("We take the boat at dawn", "At dawn we take the boat") == [("at dawn", "earlier")]


def test_punctuation_does_not_make_a_side_larger():
    assert moved_text("( yes ! ) we sail", "we sail ( yes ! )") == [("( yes ! )", "later")]


@pytest.mark.parametrize(
    ("hypothesis", "expected"),
    [
        ("a b c d e f g h i j k l m n o p", "PET 1.00, 16/16 linked:"),
        ("a b d c e f g h i j k l m n o p", "PET >0.99, 16/16 linked, 1 moved:"),
        ("x y a", "PET –, 1/16 linked:"),
    ],
)
def test_the_figure_comes_with_its_basis(hypothesis, expected):
    assert expected in str(hypref.explain(hypothesis, "a b c d e f g h i j k l m n o p"))
