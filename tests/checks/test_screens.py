"""The screens only save time: the checks find the same with them as without."""

import random

import pytest

from hypref.segment import Segment
from hypref_server.checks.base import Context, ScoredSegment
from hypref_server.checks.reading.columns import SIZE_ERROR, TextColumn
from hypref_server.checks.reading.text import MAY_HAVE_CODE, TokenizedText
from hypref_server.checks.registry import checks_due
from hypref_server.checks.states import findings_of
from hypref_server.formats.facts import NO_FACTS, Languages, SegmentFacts
from hypref_server.project.settings.schema import CheckSettings
from tests.benchmarks import faults
from tests.benchmarks.checks import SYSTEMS, load, seen_with
from tests.benchmarks.drafts import TEXT_CHECKS, plain_scorer
from tests.benchmarks.faults import Line
from tests.support.corpora import data_path
from tests.support.odd_text import PIECES, odd_columns, odd_line

PLAIN = [
    *["the ferry", "is at", "and", "of the", "die Fähre", "ist nicht", "und", "le bac", "est dans", "паром"],
    *["渡轮", "はい", "no no", "hahaha" * 4, "." * 21, "! " * 11, "12 km", "(", ")", '"', "www.a.org"],
    *["I cannot translate", ".", "?", ":", "..", "。", "؟", ";", "\n", "Ab. Cd", "u\u0308ber", "über", "Ġ"],
    *["%s", "<b>", "</b>", "#NAME#", "Da_tei", "&Und", "@user", "{n, plural, one {ein} other {und und}}"],
]
CATALOGUE = SegmentFacts("translated", Languages("en", "es"))


def scored_segments(lines, facts=NO_FACTS):
    context = Context(plain_scorer(), CheckSettings(), ["one", "other"][: len(lines[0].references) or 1])
    return [
        ScoredSegment(Segment(line.hypothesis, line.references or ("",)), {}, context, line.source, facts)
        for line in lines
    ]


def codes_found_alike(lines, facts=NO_FACTS):
    segments, codes = scored_segments(lines, facts), set()
    for line, scored, due in zip(lines, segments, checks_due(segments, TEXT_CHECKS), strict=True):
        found = findings_of(scored, TEXT_CHECKS)
        assert findings_of(scored, due) == found, line
        codes |= {finding.code for finding in found}
    return codes


def test_a_columns_words_are_those_of_each_text():
    rng = random.Random(1)
    texts = [odd_line(rng, [*PIECES, "\n", "\0", "\ud83d", "ー", "๚"]) for _ in range(600)]
    assert list(map(tuple, TextColumn(texts).words)) == [TokenizedText(text).words for text in texts]


def test_a_columns_sizes_are_just_above_those_of_each_text():
    rng = random.Random(1)
    texts = [odd_line(rng, [*PIECES, *PLAIN, "\0", " \t ", "한", "של"]) for _ in range(600)]
    sizes = zip(TextColumn(texts).sizes, map(TokenizedText, texts), strict=True)
    errors = [size - text.size for size, text in sizes if not MAY_HAVE_CODE.search(text.text)]
    assert len(errors) > 100
    assert 0 < min(errors) < max(errors) < SIZE_ERROR


@pytest.mark.parametrize(
    ("references", "facts"), [(0, NO_FACTS), (0, CATALOGUE), (1, NO_FACTS), (2, NO_FACTS)]
)
def test_odd_lines(references, facts):
    rng = random.Random(references)
    rows = [*zip(*odd_columns(rng, 150, references + 1), strict=True)]
    for _ in range(700):
        pieces = rng.sample(PLAIN, rng.choice([2, 5, 12]))
        rows.append([odd_line(rng, rng.choice([pieces, PLAIN])).strip(" ") for _ in range(references + 2)])
    lines = [Line(own, tuple(theirs), source) for own, source, *theirs in rows]
    expected = {"empty", "truncated", "repetition", "overlong", "subword", "number", "bracket", "punctuation"}
    assert codes_found_alike(lines, facts) >= expected


@pytest.mark.parametrize("corpus", SYSTEMS)
def test_real_output_with_planted_faults(corpus):
    data_path(f"mt/{corpus}")
    rng, plants = random.Random(corpus), [plant for _, plant in faults.ON_A_LINE.values()]
    lines = rng.sample(load(corpus, SYSTEMS[corpus][0]), 150)
    others = rng.sample(load("wmt22.en-de", "PROMT") + load("wmt22.en-zh", "DLUT"), 30)
    lines += [rng.choice(plants)(line, rng) or line for line in lines[:80]]
    lines += [line._replace(hypothesis=other.hypothesis) for line, other in zip(lines, others, strict=False)]
    for setup in (1, True), (2, False), (0, True):
        assert "untranslated" in codes_found_alike([seen_with(line, *setup) for line in lines])


def test_a_plain_line_is_spared_the_checks_that_read_it():
    line = Line("Die Fähre legt mittags ab.", ("Die Fähre legt am Mittag ab.",), "The ferry leaves at noon.")
    due = {check.__name__ for check in checks_due(scored_segments([line] * 20), TEXT_CHECKS)[0]}
    assert due.isdisjoint({"check", "check_untranslated", "check_number", "check_repetition"})
