import json
import random
from fractions import Fraction
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hypref
from hypref.permutations.tree import moved_blocks
from tests.support.corpora import data_path, read_lines
from tests.support.forest import pet_pef_and_count

shuffles = st.integers(2, 10).flatmap(lambda size: st.permutations(range(1, size + 1)))


def check_against_enumeration(permutation, beta):
    pet, pef, count = pet_pef_and_count(permutation, beta)
    assert hypref.pet_score(permutation, float(beta)) == pytest.approx(pet, abs=1e-12)
    assert hypref.pef_score(permutation, float(beta)) == pytest.approx(pef, abs=1e-12)
    assert hypref.count_trees(permutation) == count


@pytest.mark.parametrize("size", range(2, 8))
def test_every_short_permutation_equals_the_enumeration(size):
    for permutation in permutations(range(1, size + 1)):
        check_against_enumeration(permutation, Fraction(3, 5))


@given(shuffles, st.sampled_from([Fraction(1, 100), Fraction(1, 3), Fraction(9, 10), Fraction(1)]))
def test_other_betas_equal_the_enumeration(permutation, beta):
    check_against_enumeration(permutation, beta)


def canonical(node):
    if not node.children:
        return "."
    children = [canonical(child) for child in node.children]
    if node.kind == "prime":
        lows = [child.low for child in node.children]
        return f"<{','.join(str(sorted(lows).index(low) + 1) for low in lows)}>({' '.join(children)})"
    text = children[0]
    for child in children[1:]:
        text = f"{'<1,2>' if node.kind == 'straight' else '<2,1>'}({text} {child})"
    return text


def test_the_word_order_vectors():
    rows = [json.loads(line) for line in read_lines(data_path("word-order-vectors.jsonl"))]
    assert len(rows) == 948
    for row in rows:
        permutation, beta = row["perm"], float(Fraction(row["beta"]))
        assert hypref.pet_score(permutation, beta) == pytest.approx(Fraction(row["pet"]), abs=1e-12)
        assert hypref.pef_score(permutation, beta) == pytest.approx(Fraction(row["pef"]), abs=1e-12)
        assert hypref.count_trees(permutation) == row["n_pets"]
        tree = hypref.permutation_tree(permutation)
        assert (canonical(tree) if tree else "") == row["tree"]


def test_losses_name_the_nodes_and_add_up():
    permutation = [2, 1, 3, 5, 7, 4, 6]
    losses = hypref.tree_losses(hypref.permutation_tree(permutation), "pef")
    assert [repr(loss.node) for loss in losses] == ["prime(5 7 4 6)", "inverted(2 1)"]
    assert sum(loss.amount for loss in losses) == pytest.approx(
        1 - pet_pef_and_count(permutation, Fraction(3, 5))[1]
    )


def test_pef_of_a_node_too_wide_to_enumerate():
    """Past 44 children the weights are truncated. Compare with the sum over the top cut of every stretch."""
    size = 70
    counts, weights = {1: 1}, {1: [1.0]}
    for width in range(2, size + 1):
        cuts = [
            (counts[left] * counts[width - left], weights[left] + weights[width - left])
            for left in range(1, width)
        ]
        counts[width] = sum(count for count, _ in cuts)
        weights[width] = [
            0.4 * sum(count / counts[width] * row[i] for count, row in cuts) for i in range(width)
        ]
    permutation = [*range(1, 11), 12, 11, *range(13, size + 1)]
    lost = weights[size - 1][10] * (2 - 0.8) / (size - sum(weights[size]))
    assert 1 - hypref.pef_score(permutation) == pytest.approx(lost, rel=1e-9)


def test_a_tree_as_deep_as_it_is_long():
    size = 20_000
    spiral = [value for low in range(1, size // 2 + 1) for value in (low, size + 1 - low)]
    assert repr(hypref.permutation_tree(spiral)).count("(") == size - 1
    assert 0 < hypref.pet_score(spiral) < 1
    assert hypref.pef_score(range(size, 0, -1)) == 0


@pytest.mark.parametrize("values", [[0, 1], [1, 1], [1, 3]])
def test_other_lists_are_refused(values):
    with pytest.raises(ValueError, match="not a permutation"):
        hypref.permutation_tree(values)


def test_the_blocks_that_stay_are_the_heaviest_in_order():
    rng = random.Random(1)
    for _ in range(300):
        tree = hypref.permutation_tree(rng.sample(range(1, 9), 8))
        moved = {block for block, _ in moved_blocks(tree, lambda node: node.width)}
        for node in tree.walk():
            subsets = [subset for count in range(9) for subset in combinations(node.children, count)]
            rising = [s for s in subsets if all(a.low < b.low for a, b in combinations(s, 2))]
            staying = tuple(child for child in node.children if child not in moved)
            assert staying in rising
            assert sum(child.width for child in staying) == max(
                sum(child.width for child in s) for s in rising
            )
