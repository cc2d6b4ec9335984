"""`coverage`, its findings, and `likely-error` from its links: all from made-up answers."""

import pytest

from hypref.options import Options
from hypref.scorer import Scorer, choose_setup
from hypref_server.checks.base import Context, ScoredSegment
from hypref_server.checks.coverage import check_coverage
from hypref_server.checks.error_spans.features import shipped_model
from hypref_server.checks.error_spans.ranking import candidates_of
from hypref_server.checks.error_spans.source_features import shipped_source_model
from hypref_server.checks.error_spans.vocabulary import Vocabulary
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.formats.facts import NO_FACTS, PluralForm, SegmentFacts
from hypref_server.project.settings.schema import CheckSettings
from tests.support.corpora import write_lines
from tests.support.made_up_answers import answered, corpus, neighbours, scorer_for
from tests.support.terminal import run

GERMAN = neighbours(die="the", fähre="ferry", fährt="leaves", heute="today", morgens="early", ab="leaves")
SOURCE = "The ferry, which carries forty lorries, leaves today."
SCORER = scorer_for("coverage")


def findings(hypothesis, source, answer=GERMAN, nearby=(), facts=NO_FACTS):
    segment = answered(SCORER, hypothesis, [""], answer, source=source, nearby=nearby)
    scored = ScoredSegment(segment, {}, Context(SCORER, CheckSettings(), []), source, facts)
    return [(each.code, hypothesis[each.start : each.end], each.message) for each in check_coverage(scored)]


def test_an_omission_quotes_the_source_and_stands_where_it_belongs():
    message = "Nothing seems to render “which carries forty lorries”, which belongs after “Fähre”."
    assert findings("Die Fähre fährt heute.", SOURCE) == [("omission", "Fähre", message)]
    ((_, marked, message),) = findings(
        "Die Fähre fährt heute.", "Weather permitting anyhow, the ferry leaves today."
    )
    assert (marked, message.partition(", which ")[2]) == ("Die", "belongs before “Die”.")


def test_an_omission_at_a_sentences_end_is_not_put_into_the_next():
    ((_, marked, _),) = findings(
        "Die Fähre fährt. Nun heute.", "The ferry leaves, although nobody expected such punctuality. Today."
    )
    assert marked == "fährt"


def test_an_addition_is_marked_itself():
    found = findings("Die Fähre fährt heute, sofern keiner vorher streikt.", "The ferry leaves today.")
    assert [each[:2] for each in found] == [("addition", "sofern keiner vorher streikt")]


def test_another_lines_translation_is_one_mismatch_but_a_stump_is_an_omission():
    assert [each[:2] for each in findings(" Niemand kauft teures Gemüse. ", SOURCE)] == [
        ("mismatch", "Niemand kauft teures Gemüse.")
    ]
    rest = " ".join(f"word{number}" for number in range(40))
    assert [each[0] for each in findings("Die Fähre fährt heute.", f"The ferry leaves today. {rest}")] == [
        "omission"
    ]


@pytest.mark.parametrize(("offset", "where"), [(1, "1 segment below"), (-2, "2 segments above")])
def test_a_line_that_is_nearer_to_a_nearby_source_names_it_though_it_is_like_its_own(offset, where):
    draft, own, rival = "Die Fähre fährt heute.", "The ferry leaves early.", "The ferry leaves today."
    assert findings(draft, own, nearby=((-1, SOURCE),)) == []
    assert findings(draft, own, nearby=((-1, SOURCE), (offset, rival))) == [
        ("mismatch", draft, f"This seems to translate the source {where}: “{rival}”")
    ]


def test_a_rival_is_named_only_if_the_line_does_translate_it_and_is_no_lone_word():
    ((_, _, message),) = findings("Niemand kauft teures Gemüse.", SOURCE, nearby=((1, "Buses are late."),))
    assert "something other than" in message
    assert findings("Heute", "Now", nearby=((1, "Today"),)) == []
    assert [each[0] for each in findings("Die Fähre", "The bus", nearby=((1, "The ferry"),))] == ["mismatch"]


def test_a_plural_form_may_render_the_other_source_of_its_own_message():
    draft, one, many = "Die Fähre fährt heute.", "The ferry leaves early.", "The ferry leaves today."
    for sources, codes in [((one, many), []), ((one, "The ferries leave early."), ["mismatch"])]:
        facts = SegmentFacts(plural=PluralForm("one", ("one", "other"), sources=sources))
        assert [each[0] for each in findings(draft, one, nearby=((1, many),), facts=facts)] == codes


def test_the_model_is_not_asked_about_a_nearby_source_that_is_far_longer_than_the_line():
    nearby = (-1, SOURCE * 100), (1, "The ferry leaves today.")
    segment = answered(SCORER, "Die Fähre fährt heute.", [""], GERMAN, source=SOURCE, nearby=nearby)
    assert [query.texts[2:] for query in SCORER.queries(segment)] == [("The ferry leaves today.",)]
    assert [rival.offset for rival in SCORER.metrics["coverage"].explain(segment).rivals] == [1]


def test_a_long_paragraph_gets_each_of_its_omissions():
    words = [f"word{number}" for number in range(600)]
    found = findings(" ".join(words[:100] + words[108:590] + words[598:]), " ".join(words))
    assert sorted(marked for _, marked, _ in found) == ["word589", "word99"]


@pytest.mark.parametrize(
    ("hypothesis", "source"),
    [
        ("Die Fähre fährt heute.", "The ferry leaves today."),
        (
            "Die Fähre fährt heute.",
            "The ferry {vessel_name} %(departure_time)s {{harbour_name}} leaves today.",
        ),
        ("Die Fähre fährt heute.", 'The <a href="timetable" class="large button">ferry</a> leaves today.'),
        ("Die Fähre fährt heute.", "The ferry leaves today. https://example.org/ferries/summer/timetable"),
        ("Die Fähre fährt heute.", "ferry.timetable.departure_notice_label"),
        ("Raute", "Diamond"),
        ("Helles Design", "Light mode"),
        ("Ausstrahlende Sender", "{count, plural, one {Network} other {Networks}}"),
        ("", SOURCE),
        ("Die Fähre.", " "),
        ("Die Fähre.", None),
    ],
)
def test_code_keys_labels_and_blanks_are_left_alone(hypothesis, source):
    assert findings(hypothesis, source) == []


def test_nothing_is_found_while_the_model_is_awaited_or_if_it_fails():
    assert (
        findings("Die Fähre.", SOURCE, None)
        == findings("Die Fähre.", SOURCE, lambda _: {"failure": ""})
        == []
    )


def test_the_score_is_the_share_of_each_sides_words():
    pairs = [("Die Fähre fährt heute los.", SOURCE), ("Heute!", "Today!"), ("Ja", None)]
    scores, notices = corpus(
        SCORER, [answered(SCORER, own, [""], GERMAN, source=source) for own, source in pairs]
    )
    found = scores["coverage"]
    assert (found.source, found.hypothesis, found.score) == pytest.approx((5 / 9, 5 / 6, 10 / 15))
    assert notices == ["Coverage leaves out 1 segment: it has no source."]
    assert "|model:sentence-transformers/LaBSE|layer:8|" in found.signature
    assert "thresholds only for" in scorer_for("coverage", coverage={"model": "mine"}).notices([0] * 12)[0]


@pytest.mark.parametrize(("unlike", "good", "is_told"), [(5, 15, True), (5, 16, False), (4, 0, False)])
def test_a_draft_of_which_much_is_unlike_its_source_gets_a_notice_of_the_causes(unlike, good, is_told):
    drafts = ["Niemand kauft Gemüse."] * unlike + ["Die Fähre fährt heute."] * good + [""] * 30
    _, notices = corpus(SCORER, [answered(SCORER, own, [""], GERMAN, source=SOURCE) for own in drafts])
    assert [each.partition(" unlike")[0] for each in notices] == [
        "Coverage finds 5 of 20 translated segments"
    ] * is_told


def test_the_lines_that_the_model_has_read_first_do_not_pass_for_the_whole_draft():
    unlike = answered(SCORER, "Niemand kauft Gemüse.", [""], GERMAN, source=SOURCE)
    pending = answered(SCORER, "Die Fähre fährt heute.", [""], None, source=SOURCE)
    assert len(corpus(SCORER, [unlike] * 5)[1]) == 1
    assert corpus(SCORER, [unlike] * 5 + [pending] * 95)[1] == []


def test_a_word_leads_to_the_source_and_back_past_inline_tags():
    options = Options(metrics=("coverage",), inline_tags=True)
    scorer = Scorer(options, choose_setup(options, [], "0"))
    links = scorer.explain(
        answered(scorer, "<g1>Heute</g> fährt", [""], GERMAN, source="leaves <x1>today")
    ).details
    links = links["coverage"]
    assert (links.rendered(5), links.rendering(0), links.rendered(1)) == ([(11, 16)], [(14, 19)], [])
    assert scorer.metrics["coverage"].wording.describe_word(links, 5) == "renders “today”"
    assert links.order.tree.kind == "inverted"


@pytest.mark.parametrize("reference", ["", "Die Fähre legt nun los"])
def test_the_word_that_is_least_like_the_source_is_the_likeliest_error(reference):
    text = "Die Fähre fährt Gemüse {count}."
    segment = answered(SCORER, text, [reference], GERMAN, source="The ferry leaves today {number}.")
    evidence = shipped_source_model().evidence(
        TokenizedText(text), SCORER.metrics["coverage"].explain(segment)
    )
    found = candidates_of(segment, Vocabulary(), shipped_model(), evidence)
    marked = [text[each.start : each.end] for each in found.first(99)]
    assert marked[0] == "Gemüse"
    assert reference or "count" not in marked
    assert found != candidates_of(segment, Vocabulary(), shipped_model())


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["score", "-m", "coverage"], "Found no source for draft.txt, which coverage needs"),
        (["align"], "Found no source for draft.txt"),
        (["align", "-s", "short.txt"], "draft.txt has 2 lines and short.txt has 1"),
    ],
)
def test_a_source_that_is_missing_or_does_not_fit_is_refused(tmp_path, arguments, said):
    write_lines(tmp_path, {"draft.txt": ["Ja", "Nein"], "short.txt": ["Yes"]})
    result = run(tmp_path, *arguments, "draft.txt")
    assert (result.exit_code, said in result.stderr) == (2, True)


def test_a_line_of_code_alone_does_not_translate_a_sentence():
    assert [each[0] for each in findings("https://example.org/ferries", SOURCE)] == ["mismatch"]
    assert findings("{count} Stück", "{count}") == []
