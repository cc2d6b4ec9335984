"""Which stretches are proposed as gaps, from words whose matches are made up."""

from hypref.alignment.gaps import likeliest_gaps, linked_words
from hypref.alignment.meaning import link_by_meaning
from hypref.text.words import WHOLE_WORDS

# A word's cosine with its nearest, at the layer that links and at the last, by how the word is written.
RENDERED, FREELY_RENDERED, DROPPED = (0.9, 0.9), (0.63, 0.9), (0.63, 0.5)


def proposed(text):
    """Each gap's extents. Words in capitals are dropped, and those in title case rendered freely."""
    spans = WHOLE_WORDS.spans(text)
    words = [text[start:end] for start, end in spans]
    cosines = [
        DROPPED if each.isupper() else FREELY_RENDERED if each.istitle() else RENDERED for each in words
    ]

    def layer(depth):
        # The other text has one piece for each word, and a weak word is nearest to a strong one's.
        nearest = [at if own[depth] > 0.8 else 0 for at, own in enumerate(cosines)]
        return {"nearest": nearest, "cosines": [own[depth] for own in cosines]}

    side = {"spans": [offset for span in spans for offset in span], **layer(0), "deep": layer(1)}
    linked = linked_words(text, spans, link_by_meaning({"texts": [side, side]}, spans, spans), 0)
    return [[" ".join(word.text for word in linked[run]) for run in runs] for runs in likeliest_gaps(linked)]


def test_a_dropped_clause_is_one_gap_and_a_sound_line_has_none():
    assert proposed("the ferry, WHICH CARRIES LORRIES, leaves today") == [["WHICH CARRIES LORRIES"]]
    assert proposed("the ferry, which carries lorries, leaves today") == []


def test_what_the_last_layer_finds_in_the_other_text_is_no_gap():
    assert proposed("the ferry, Which Carries Lorries, leaves today") == []


def test_a_gap_that_draws_in_freely_rendered_words_comes_with_its_core():
    assert proposed("the ferry leaves today, WEATHER PERMITTING Naturally Enough") == [
        ["WEATHER PERMITTING Naturally Enough", "WEATHER PERMITTING"]
    ]


def test_the_heaviest_gap_comes_first():
    found = proposed("the ferry, QUITE FULL, leaves the harbour today, UNLESS ANOTHER STORM ARRIVES")
    assert found == [["UNLESS ANOTHER STORM ARRIVES"], ["QUITE FULL"]]
