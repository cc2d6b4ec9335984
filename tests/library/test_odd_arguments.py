import numpy as np
import pytest

import hypref


@pytest.mark.parametrize(
    ("hypotheses", "references", "message"),
    [
        ({"u1": "a b"}, {"u1": "c d"}, "hypotheses is a dict"),
        (["a"], {"u1": "a"}, "references is a dict"),
        (["a"], [{"text": "a"}], r"references\[0\] is a dict"),
        ({"a", "b"}, ["a", "b"], "in the order of the segments"),
        (None, ["a"], "hypotheses must be a list"),
    ],
)
def test_only_texts_in_order_are_scored(hypotheses, references, message):
    with pytest.raises(TypeError, match=message):
        hypref.score(hypotheses, references)


def test_auto_looks_past_a_blank_reference():
    assert "tok:zh" in hypref.score(["船六点开"], [["", "船七点开"]]).corpus["bleu"].signature


def test_a_reference_that_normalising_empties_is_absent():
    hypothesis, reference = "we sail at", "we sail at dawn if it clears"
    alone = hypref.score([hypothesis], [reference], normalize="punctuation")
    padded = hypref.score([hypothesis], [["…", reference]], normalize="punctuation")
    assert padded.corpus["bleu"].brevity_penalty == alone.corpus["bleu"].brevity_penalty < 1
    assert padded.corpus["wer"].score == alone.corpus["wer"].score
    assert "only the others count" in padded.notices[0]
    details = hypref.explain(hypothesis, ["…", reference], normalize="punctuation").details
    assert details["wer"].reference == details["pet"].reference == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pet": {"beta": 1e-20}}, "pet.beta must be from 0.000001 to 1"),
        ({"bleu": {"smooth": "floor", "smooth_value": 500}}, "at most 1 for floor"),
        ({"bleu": {"smooth_value": 10**400}}, "must be a number"),
        ({"metrics": "nothing"}, "unknown metric 'nothing'; choose from wer"),
        ({"metrics": 3}, "unknown metric 3"),
        ({"tokenize": "13"}, "unknown value '13' for tokenize; did you mean '13a'"),
    ],
)
def test_options_out_of_range_say_what_would_do(options, message):
    with pytest.raises(hypref.OptionError, match=message):
        hypref.score(["a b"], ["b a"], **options)


def test_a_beta_too_small_to_compute_with_is_refused():
    with pytest.raises(ValueError, match="beta must be"):
        hypref.pet_score([2, 1, 3], beta=1e-18)
    assert 0 < hypref.pet_score([2, 1, 3], beta=1e-6) < 1


def test_numpy_values_and_no_metrics_stand_for_the_plain_ones():
    texts = ["We sail at dawn"], ["we sail at dusk"]
    given = {"max_order": np.int64(2), "weights": np.array([3, 1], dtype=np.float32)}
    assert hypref.score(*texts, None, lowercase=np.True_, bleu=given) == hypref.score(
        *texts, lowercase=True, bleu={"max_order": 2, "weights": [3, 1]}
    )
