import doctest
import json
import random

import numpy as np
import pytest

import hypref
from hypref.scorer import Totals


def test_the_example_in_the_package_docstring():
    result = doctest.testmod(hypref)
    assert result.attempted
    assert not result.failed


def test_results_are_strict_json_even_when_undefined():
    for scores in (hypref.score([], []), hypref.score([""], [""])):
        assert json.loads(json.dumps(scores.to_dict(), allow_nan=False))["corpus"]["wer"]["score"] is None


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((["a", "b"], [["a", "b"]]), ValueError, "transpose"),
        (("a b", "a b"), TypeError, "takes lists"),
        ((["a"], [[]]), ValueError, r"references\[0\] is an empty list"),
        ((["a", None], ["a", "b"]), TypeError, "index 1 holds None"),
        ((["a"], [float("nan")]), TypeError, "index 0 holds nan"),
        ((["a"], ["a"], ["blue"]), hypref.OptionError, "did you mean 'bleu'"),
        ((["a"], ["a"], []), hypref.OptionError, "metrics is empty"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        hypref.score(*arguments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"lower_case": True}, "did you mean 'lowercase'"),
        ({"lowercase": "yes"}, "true or false"),
        ({"bleu": {"smoth": "exp"}}, "did you mean 'bleu.smooth'"),
        ({"bleu": "exp"}, "must be a table"),
        ({"bleu.max-order": 2.5}, "whole number"),
        ({"bleu": {"weights": [1, 1], "max_order": 3}}, "2 weights"),
        ({"bleu": {"weights": [0]}}, "above 0"),
        ({"pet": {"beta": 0}}, "pet.beta must be from"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(hypref.OptionError, match=message):
        hypref.score(["a"], ["a"], **options)


@pytest.mark.parametrize(
    ("metric", "choices"),
    [
        ("wer", [{"lowercase": True}, {"normalize": "nfc"}, {"wer.tokenize": "13a"}]),
        ("pef", [{"tokenize": "intl"}, {"pef.beta": 0.5}, {"pef.alpha": 0}]),
        (
            "bleu",
            [
                {"tokenize": "char"},
                {"lowercase": True},
                {"bleu.smooth": "floor"},
                {"bleu.smooth": "floor", "bleu.smooth-value": 0.2},
                {"bleu.max-order": 2},
                {"bleu.weights": [4, 3, 2, 1]},
            ],
        ),
    ],
)
def test_each_choice_changes_the_signature(metric, choices):
    signatures = [
        hypref.score(["a"], ["a"], **options).corpus[metric].signature for options in [{}, *choices]
    ]
    signatures.append(hypref.score(["a"], [["a", "b"]]).corpus[metric].signature)
    assert len(set(signatures)) == len(signatures)
    assert "auto" not in "".join(signatures)


def test_totals_do_not_depend_on_the_order_of_edits():
    rng = random.Random(0)
    rows = np.array([[rng.uniform(0, 1e4), rng.random()] for _ in range(9000)])
    at_once, edited = Totals(2), Totals(2)
    at_once.add(rows[:8000])
    edited.add(rows[::-1])
    for row in rows[8000:]:
        edited.add(-row[None])
    assert edited.values() == at_once.values() == pytest.approx(rows[:8000].sum(axis=0), rel=1e-12)
