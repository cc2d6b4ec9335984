from hypothesis import given, settings
from hypothesis import strategies as st

from hypref_server.checks.file_check import SEGMENT_END
from hypref_server.formats.facts import Languages, LengthLimit, SegmentFacts
from tests.benchmarks.checks import text_findings
from tests.benchmarks.drafts import Unit, draft_findings
from tests.benchmarks.faults import Line

PIECES = [
    *"0159 .,:・%#{}<>/@▁İßé\u0301\u00a0\u200b²½５३万億十あ港אж😀",
    *[
        "  ",
        " ##",
        "@@ ",
        "000",
        "%s",
        "{a}",
        "<b>",
        "the ",
        "und ",
        "one ",
        " million",
        "ferry",
        "www.",
        "<unk>",
    ],
]
TERMS = {"term": [{"source": "ferry", "target": ["港", "the"], "forbidden": "und"}, {"forbidden": "%"}]}
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@given(texts, st.lists(texts, min_size=1, max_size=2), st.none() | texts)
def test_marks_lie_within_their_texts(hypothesis, references, source):
    for finding in text_findings(Line(hypothesis, tuple(references), source), TERMS):
        assert 0 <= finding.start <= finding.end <= len(hypothesis)
        if related := finding.related:
            assert 0 <= related.start <= related.end <= len(references[related.reference])


MARKS = [
    *"\n()（）\"«?!…。;-$€|؟։'",
    " km",
    " m",
    " pm",
    "1,250",
    "2.5",
    "a@b.org",
    "http://a",
    "Ab. Cd",
    "да да ",
    "ไ",
]
messages = st.lists(st.sampled_from([*PIECES, *MARKS * 2]), max_size=12).map("".join)
LANGUAGES = ["", "de", "fr_CA", "ja", "th", "ar", "sr@latin", "en-GB", "tlh", "x-?", "pt-rBR"]


@settings(max_examples=400)
@given(st.lists(st.tuples(messages, messages), min_size=1, max_size=3), st.sampled_from(LANGUAGES))
def test_a_drafts_marks_and_fixes_lie_within_their_texts(pairs, language):
    facts = SegmentFacts("translated", Languages("en", language), limit=LengthLimit(20, 2, "byte"))
    pairs += [(text + source, source + text) for text, source in pairs]  # which share their numbers
    for index, finding in draft_findings([Unit(text, source, facts) for text, source in pairs]):
        length = len(pairs[index][0])
        for start, end in filter(None, [finding[3:5], finding.correction and finding.correction[1:3]]):
            assert 0 <= start <= min(end, length)
            assert end <= length or end == SEGMENT_END
