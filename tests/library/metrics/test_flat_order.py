"""The flat order scores, RIBES and LRscore."""

import json
import math
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypref
from hypref.alignment.contexts import place_by_search, place_by_sorting
from hypref.alignment.order import LinkedOrder
from hypref.permutations import flat
from tests.support.corpora import data_path, read_lines

FLAT = ["kendall", "spearman", "hamming", "ulam", "fuzzy"]


def test_every_vector():
    for vector in map(json.loads, read_lines(data_path("word-order-vectors.jsonl"))):
        texts = (" ".join(map(str, side)) for side in (vector["perm"], sorted(vector["perm"])))
        scores = hypref.explain(*texts, FLAT).scores
        for name in FLAT:
            expected = pytest.approx(float(Fraction(vector[name])), abs=1e-12)
            assert getattr(flat, name)(vector["perm"]) == expected
            assert scores[name].score == expected


def test_each_says_what_it_counts():
    why = hypref.explain("a b d c", "a b c d", FLAT)
    assert [text.split(": ")[1] for text in why.descriptions.values()] == [
        "1 of 6 word pairs the wrong way round, combined 0.92",
        "distances count squared; the farthest is “d”, 1 place off, combined 0.95",
        "2 of 4 linked words at exactly their rank, combined 0.75",
        "moving 1 of 4 linked words restores the order, combined 0.83",
        "3 chunks, so a reader jumps 2 times, combined 0.67",
    ]


@pytest.mark.parametrize("name", ["pet", "pef", *FLAT])
def test_stems_link_what_exact_words_leave(name):
    texts = "Hunde jagen kleine Katzen", "kleinen Katze jagen Hund"
    assert hypref.explain(*texts, name).scores[name].permutation == (1,)
    score = hypref.explain(*texts, name, **{name: {"stem": "de"}}).scores[name]
    assert score.permutation == (4, 3, 1, 2)
    assert "link:exact+stem[german]" in score.signature


def test_exact_links_come_before_stems():
    assert hypref.explain("dogs dog", "dog dogs", "pet", pet={"stem": "en"}).scores["pet"].permutation == (
        2,
        1,
    )


@pytest.mark.parametrize(
    ("reference", "hypothesis", "places", "score"),
    [
        ("john hit bob yesterday", "Bob hit John yesterday", [2, 1, 0, 3], 0.5),
        ("the boy read the book", "the book was read by the boy", [3, 4, 2, 0, 1], 0.183865),
        (
            "he was interested in world history because he read the book",
            "he read the book because he was interested in world history",
            [7, 8, 9, 10, 6, 7, 1, 2, 3, 4, 5],
            0.309091,
        ),
        ("we met the new team on monday", "on monday we met a team", [5, 6, 0, 1, 4], 0.375860),
        ("a a a", "a a a", [0, 2], 0.903602),
        ("yes", "yes", [0], 1),
        ("yes please", "yes", [0], 0),
        ("yes", "", [], 0),
    ],
)
def test_ribes_equals_its_authors_scorer(reference, hypothesis, places, score):
    why = hypref.explain(hypothesis, reference, "ribes")
    assert [j for _, j, _ in why.details["ribes"].placements] == places
    assert why.scores["ribes"].score == pytest.approx(score, abs=1e-6)


def test_ribes_takes_the_best_reference_and_leaves_out_empty_ones():
    scores = hypref.score(["a b", "b a", "c"], [["b a", "a b"], ["a b"], [""]], "ribes")
    assert [line.scores["ribes"].score for line in scores.lines] == [1, 0, None]
    assert scores.corpus["ribes"].score == 0.5


@given(st.data(), st.sampled_from(["a", "ab", "abcde"]))
def test_sorting_places_words_as_searching_does(data, vocabulary):
    sides = [data.draw(st.lists(st.sampled_from(vocabulary), max_size=14)) for _ in range(2)]
    assert place_by_sorting(*sides) == place_by_search(*sides)


def lrscore(hypothesis_alignment, reference_alignment, references="w x y z", **options):
    options.update(hypothesis_alignment=[hypothesis_alignment], reference_alignment=[reference_alignment])
    return hypref.score(["w x z y"], [references], "lrscore,bleu", lrscore=options)


IN_ORDER = "0-0 1-1 2-2 3-3"


@pytest.mark.parametrize(
    ("alignment", "options", "reordering"),
    [
        ("0-0 1-1 2-3 3-2", {}, 1 - math.sqrt(1 / 6)),
        ("0-0 1-1 2-3 3-2", {"distance": "hamming"}, 0.5),
        ("0-3 0-0 1-1 2-2 3-2", {}, 1),  # the first point counts, and ties keep the source's order
        ("0-2 2-0 3-3", {}, 1 - math.sqrt(2 / 6)),  # word 1 follows word 0
        ("0-0 1-1 2-3 3-2", {"source": ["a b c d e"]}, 1 - math.sqrt(2 / 10)),
    ],
)
def test_lrscore_by_hand(alignment, options, reordering):
    scores = lrscore(alignment, IN_ORDER, alpha=0.25, **options).corpus
    assert scores["lrscore"].reordering == pytest.approx(reordering)
    assert scores["lrscore"].score == pytest.approx(0.25 * reordering + 0.0075 * scores["bleu"].score)


def test_lrscore_takes_the_best_reference_and_penalises_brevity():
    scores = lrscore(IN_ORDER, ["0-1 1-0 2-2 3-3", IN_ORDER], ["x w z y", "w x z y v"])
    assert scores.corpus["lrscore"].reordering == pytest.approx(math.exp(1 - 5 / 4))


def test_lrscore_says_what_is_missing():
    scores = hypref.score(["a"], ["a"], "lrscore", lrscore={"reference_alignment": ["0-0"]})
    assert scores.corpus["lrscore"].score is None
    assert scores.notices[0].endswith("set lrscore.hypothesis-alignment.")
    assert "is blank" in lrscore("", IN_ORDER).notices[0]


@pytest.mark.parametrize(
    ("alignment", "fault"), [("0-0 1:1", "“1:1”, which is no pair"), ("0-4", "only 4 words")]
)
def test_lrscore_names_a_fault(alignment, fault):
    scores = lrscore(alignment, IN_ORDER)
    assert scores.corpus["lrscore"].score is None
    assert "in 1 segment an alignment is not" in scores.notices[0]
    options = {"hypothesis_alignment": alignment, "reference_alignment": IN_ORDER}
    assert fault in str(hypref.explain("w x z y", "w x y z", "lrscore", lrscore=options))


@pytest.mark.parametrize(
    ("given", "message"), [("out.align", "reads no files"), (["0-0"] * 2, "2 items for 1"), (3, "a list")]
)
def test_lrscore_needs_an_alignment_for_each_segment(given, message):
    with pytest.raises(hypref.OptionError, match=message):
        hypref.score(["a"], ["a"], "lrscore", lrscore={"hypothesis_alignment": given})


@given(st.integers(0, 12).flatmap(lambda size: st.permutations(range(size))), st.data())
def test_moves_are_counted_without_listing_them(places, data):
    tokens = [data.draw(st.sampled_from(["word", ",", "字"])) for _ in places]
    order = LinkedOrder(0, len(places), len(places), list(enumerate(places)), tokens.copy)
    assert order.move_count == len(order.moves)
    nodes = order.tree.walk() if places else ()
    assert set(order.swaps) == {node for node in nodes if node.kind in ("inverted", "prime")}
