from hypothesis import given
from hypothesis import strategies as st

from tests.benchmarks.checks import text_findings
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
