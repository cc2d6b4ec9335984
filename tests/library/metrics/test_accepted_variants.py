"""Alternatives in a reference, equivalent words, and the raw and normalised WER."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import hypref
from hypref.alignment.alternatives import Resolver
from hypref.text.rules import TokenRules
from tests.support.metric_names import TEXT_METRICS

WORDS = TokenRules("none")
word = st.sampled_from("abc")
# A sequence is a list of words and groups; a group is a tuple of sequences.
sequences = st.recursive(
    st.lists(word, max_size=2),
    lambda inner: st.lists(word | st.lists(inner, min_size=2, max_size=3).map(tuple), max_size=3),
    max_leaves=8,
)


def resolve_alternatives(hypothesis, reference, rules):
    return Resolver(rules).resolve(hypothesis, [reference])[1]


def written(sequence):
    return " ".join(
        item if isinstance(item, str) else "{ " + " / ".join(written(choice) or "@" for choice in item) + " }"
        for item in sequence
    )


def readings(sequence):
    found = [[]]
    for item in sequence:
        endings = [[item]] if isinstance(item, str) else [own for choice in item for own in readings(choice)]
        found = [start + ending for start in found for ending in endings]
    return found


@given(st.lists(word, max_size=6), sequences)
def test_the_best_of_all_readings_is_chosen_in_place(hypothesis, sequence):
    reference = written(sequence)
    resolved = resolve_alternatives(" ".join(hypothesis), reference, WORDS)
    assert all(new in (old, " ") for old, new in zip(reference, resolved, strict=True))
    assert resolved.split() in readings(sequence)
    fewest = min(Levenshtein.distance(hypothesis, reading) for reading in readings(sequence))
    assert Levenshtein.distance(hypothesis, resolved.split()) == fewest


@given(sequences, sequences)
def test_the_best_two_readings_are_chosen_if_both_sides_have_choices(said, wanted):
    hypothesis, reference = Resolver(WORDS).resolve(written(said), [written(wanted)])
    assert hypothesis.split() in readings(said)
    assert reference.split() in readings(wanted)
    fewest = min(Levenshtein.distance(one, other) for one in readings(said) for other in readings(wanted))
    assert Levenshtein.distance(hypothesis.split(), reference.split()) == fewest


@pytest.mark.parametrize("reference", ["a { b / c", "a / b } c", "dear {name} me@home (ok)", "} a / b {"])
def test_other_braces_are_text(reference):
    assert resolve_alternatives("a b", reference, WORDS) == reference


def test_slashes_within_words_and_deep_nesting():
    assert resolve_alternatives("and/or", "{ both / and/or }", WORDS).split() == ["and/or"]
    assert resolve_alternatives("b", "{a/b}", WORDS) == "   b "
    assert resolve_alternatives("b", "{ a / " * 2000 + "b" + " }" * 2000, WORDS).split() == ["b"]


def test_the_spaces_that_are_left_cost_no_characters():
    why = hypref.explain("a c d", "a { b / c } d", "cer,chrf", alternatives=True, chrf={"whitespace": True})
    assert (why.scores["cer"].score, why.scores["chrf"].score) == (0, 100)
    assert "alt:sclite" in why.scores["cer"].signature


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("OK, we're gonna", "okay, we're going to"),
        ("all  right", "okay"),
        ("book ok-ish ok's", "book ok-ish ok's"),
        ("5 3.5 5.", "five 3.5 five."),
        ("我有兩个ok", "我有两个okay"),
    ],
)
def test_whole_words_are_read_as_the_first_of_their_group(text, tokens):
    groups = (("Okay", "ok"), ("going to", "gonna"), ("OK", "all right"), ("five", "5"), ("两", "兩"))
    assert TokenRules("none", lowercase=True, equivalent=groups).tokens(text) == tokens.split()


def test_equivalents_keep_offsets_and_reach_every_metric():
    options = {"equivalent": [["going to", "gonna"]]}
    names = [name for name in TEXT_METRICS if name != "wer-raw"]
    why = hypref.explain("we are gonna leave", "we are going to leave", names, **options)
    same = hypref.explain("we are going to leave", "we are going to leave", names, **options)
    assert why.scores == same.scores
    assert all("|equiv:1[" in score.signature for score in why.scores.values())
    assert why.details["wer"].hypothesis_tokens[2:] == (("going", 7, 12), ("to", 7, 12), ("leave", 13, 18))


@pytest.mark.parametrize("groups", [["okay", "ok"], [["ok"]], [["ok", " "]], [["ok", 5]], "ok"])
def test_malformed_groups_are_refused(groups):
    with pytest.raises(hypref.OptionError, match="equivalent must be"):
        hypref.explain("a", "a", equivalent=groups)


def test_raw_and_normalised_wer_bracket_the_users():
    why = hypref.explain(
        "Hello, ok ﬁne", "hello okay fine", "wer-raw,wer,wer-norm", equivalent=[["okay", "ok"]]
    )
    assert [score.errors for score in why.scores.values()] == [3, 2, 0]


@pytest.mark.parametrize("word", ["किताबें", "বাংলা", "தமிழ்", "తెలుగు", "ગુજરાતી", "മലയാളം", "ਪੰਜਾਬੀ", "ශ්‍රී"])
def test_normalising_keeps_indic_vowel_signs(word):
    rules = TokenRules("none", True, ("subwords", "nfc", "nfkc", "punctuation"))
    assert rules.tokens(f"“{word}”।") == [word]


def test_words_that_differ_in_a_vowel_sign_stay_different():
    assert hypref.explain("दिन", "दान।", "wer-norm").scores["wer-norm"].substitutions == 1
