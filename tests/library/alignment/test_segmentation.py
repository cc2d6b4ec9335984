from itertools import combinations_with_replacement, pairwise

from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from hypref.alignment.segmentation import resegment
from hypref.text.rules import TokenRules
from hypref_server.steps import finish

PLAIN = TokenRules("none")


def cut(lines, references, rules=PLAIN):
    text = " ".join(lines)
    starts = finish(
        resegment(lines, [[each] if isinstance(each, str) else each for each in references], rules)
    )
    return [text[start:end].strip() for start, end in pairwise([*starts, len(text)])]


def errors(parts, references):
    return sum(
        min(Levenshtein.distance(part, text.split()) for text in list(filter(None, texts)) or [""])
        for part, texts in zip(parts, references, strict=True)
    )


sentence = st.lists(st.sampled_from("abcd"), max_size=4).map(" ".join)


@given(
    st.lists(sentence.filter(bool), max_size=2),
    st.lists(st.tuples(sentence, sentence), min_size=1, max_size=4),
)
def test_no_cut_has_fewer_errors(lines, references):
    words = " ".join(lines).split()
    fewest = min(
        errors([words[start:end] for start, end in pairwise([0, *cuts, len(words)])], references)
        for cuts in combinations_with_replacement(range(len(words) + 1), len(references) - 1)
    )
    parts = [part.split() for part in cut(lines, references)]
    assert [word for part in parts for word in part] == words
    assert errors(parts, references) == fewest


def test_of_equal_cuts_it_takes_the_end_of_a_line_or_a_sentence():
    references = ["We sail at dawn.", "Bring a coat."]
    assert cut(["We sail at dawn. Do please Bring a coat."], references)[0] == "We sail at dawn."
    assert cut(["we sail at dawn all right", "bring a coat"], references)[0] == "we sail at dawn all right"


def test_a_reference_in_capitals_is_followed_by_its_words():
    parts = cut(["Well now, we sail. Bring a coat, please."], ["WE SAIL", "SO BRING A WARM COAT PLEASE"])
    assert parts == ["Well now, we sail.", "Bring a coat, please."]


def test_a_script_without_spaces_is_cut_between_characters_but_no_word_is():
    parts = cut(["我们用GPU训练。明天出发。"], ["我们用GPU来训练。", "明天就出发。"], TokenRules("mixed"))
    assert parts == ["我们用GPU训练。", "明天出发。"]
    whisper = TokenRules("none", normalize=("whisper-english",))
    assert "won't" in cut(["won't"], ["will", "not"], whisper)


def test_a_normaliser_does_not_join_two_sentences():
    whisper = TokenRules("none", normalize=("whisper-english",))
    assert cut(["It was forty. Um, two left."], ["It was 40", "2 left"], whisper) == [
        "It was forty.",
        "Um, two left.",
    ]
