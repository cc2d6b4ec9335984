from pathlib import Path

import pytest

from hypref_server.checks.base import Finding
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import open_sides
from hypref_server.files.document import Document, Place
from hypref_server.formats.facts import Languages, LengthLimit, PluralForm, SegmentFacts, base_language
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import Settings
from tests.formats.markup_support import PO, XLIFF_2, Open, xliff

POLISH = Languages("", "pl")


def test_what_a_po_file_says_of_its_entries():
    file = Open(PO, "po")
    rule, sources = "nplurals=3; plural=(n==1 ? 0 : n<5 ? 1 : 2);", ("One boat", "%d boats")
    assert file.reading.languages == POLISH
    assert [file.side.facts(index) for index in range(6)] == [
        SegmentFacts("needs-review", POLISH),
        SegmentFacts("translated", POLISH, context="door"),
        SegmentFacts("translated", POLISH),
        *(
            SegmentFacts("translated", POLISH, plural=PluralForm(n, ("0", "1", "2"), rule, sources))
            for n in "012"
        ),
    ]


def test_flags_are_an_entrys_own():
    obsolete = '#, fuzzy\n#~ msgid "a"\n#~ msgstr "b"\n\n'
    text = obsolete + '#, c-format, max-length:12\n#, read-only\nmsgid "c"\nmsgstr ""'
    facts = Open(text, "po").side.facts(0)
    assert facts == SegmentFacts("locked", flags=("c-format",), limit=LengthLimit(12))
    assert Open(text.replace("read-only", "no-wrap"), "po").side.facts(0).state == "translated"


@pytest.mark.parametrize(
    ("of_unit", "of_target", "state", "limit"),
    [
        ("", "", "translated", None),
        ('maxwidth="9" size-unit="char"', 'state="new"', "untranslated", LengthLimit(9)),
        ('maxwidth="9" size-unit="pixel"', 'state="needs-review-l10n"', "needs-review", None),
        ('maxbytes="9" minbytes="2"', 'state="final"', "signed-off", LengthLimit(9, 2, "byte")),
        ('approved="yes"', "", "signed-off", None),
        ('mq:status="PartiallyEdited" mq:maxlengthchars="-1"', "", "needs-review", None),
        ('mq:status="Proofread" mq:locked="locked" mq:maxlengthchars="7"', "", "locked", LengthLimit(7)),
    ],
)
def test_states_and_limits_in_xliff_1(of_unit, of_target, state, limit):
    unit = f'<trans-unit id="u" {of_unit}><source>Gate</source><target {of_target}>Tor</target></trans-unit>'
    text = xliff(unit).replace('id="f"', 'source-language="en" target-language="de-AT"')
    assert Open(text, "xliff").side.facts(0) == SegmentFacts(state, Languages("en", "de-AT"), limit=limit)


def test_each_trados_segment_has_its_state():
    marked = "".join(f'<mrk mtype="seg" mid="{n}">Go.</mrk>' for n in "123")
    states = (
        '<sdl:seg id="1" conf="Draft"/><sdl:seg id="2" conf="Translated"/><sdl:seg id="3" locked="true"/>'
    )
    inside = (
        f"<seg-source>{marked}</seg-source><target>{marked}</target><sdl:seg-defs>{states}</sdl:seg-defs>"
    )
    side = Open(xliff(f'<trans-unit id="u">{inside}</trans-unit>'), "xliff").side
    assert [side.facts(index).state for index in range(3)] == ["needs-review", "translated", "locked"]


def test_states_and_limits_in_xliff_2():
    text = XLIFF_2.replace('id="s1"', 'id="s1" state="final"', 1).replace(
        '"u1"', '"u1" slr:sizeRestriction="2,40"'
    )
    facts = Open(text, "xliff").side.facts(0)
    assert facts == SegmentFacts("signed-off", Languages("en", "de"), limit=LengthLimit(40, 2))


def test_a_segment_marked_as_new_is_translated_once_it_has_its_own_words():
    new = SegmentFacts("untranslated")
    assert [new.is_untranslated(text, "Gate") for text in ("", "Gate", "Tor")] == [True, True, False]
    assert not SegmentFacts().is_untranslated("", "Gate")


def test_the_language_of_a_locale():
    assert [base_language(tag) for tag in ("pt_BR", "zh-Hant", "sr@latin", "German")] == [
        "pt",
        "zh",
        "sr",
        "",
    ]


def test_checks_see_the_facts_as_they_are_edited():
    def state(scored):
        return [Finding("term", "hint", scored.facts.state)]

    document = Document('msgid "Gate"\nmsgstr "Tor"\n')
    sides = open_sides(Pair(Path("de.po"), (), None, "po"), Settings(), lambda path: document)
    evaluation = Evaluation(sides, Settings(), [state])
    evaluation.work.finish()
    assert evaluation.findings(0)[0].message == "translated"
    evaluation.apply_edit(document, document.edit(Place(0, 0), Place(0, 0), "#, fuzzy\n"))
    evaluation.work.finish()
    assert evaluation.findings(0)[0].code == "needs-review"
