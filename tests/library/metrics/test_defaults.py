"""A metric that only computes gets its signature and all its words from the defaults."""

from hypref.metrics.base import LineMean, Setup
from hypref.segment import Segment
from hypref.text.rules import TokenRules


class Length(LineMean):
    name, label = "length", "Length"

    def line_value(self, segment):
        return len(segment.tokens(self.rules)[0])


def test_one_method_makes_a_metric():
    metric = Length(Setup(TokenRules("13a"), unspaced=False, references="1"))
    short, long = Segment("a b", ["a"]), Segment("a b c.", ["a"])
    corpus = metric.corpus_score(metric.statistics([short, long]).sum(axis=0).tolist())
    before, now = map(metric.score_segment, (short, long))
    wording = metric.wording
    assert corpus.signature.startswith("length|nrefs:1|case:mixed|tok:13a|")
    assert [wording.corpus_brief(corpus), wording.summary(now)] == ["Length 3.000", "Length 4.00"]
    assert wording.line_change(before, now) == "+2.00"
    assert wording.describe(now, metric.explain(long)) == "the mean of the lines"
    assert wording.describe_word(metric.explain(long), 0) is None
    assert wording.corpus_brief(metric.corpus_score([0, 0])) == "Length –"
