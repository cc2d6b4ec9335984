import pytest

from tests.checks.messages_support import described, evaluated, findings_in, found
from tests.formats.markup_support import xliff


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("Usage: moor <berth> [<option>]", "Aufruf: moor <Platz> [<Option>]"),
        ("<no captain>", "<kein Kapitän>"),
        ("Hit <Space>", "<Leertaste> drücken"),
        ("<b>Fore</b> and <i>aft</i>", "<i>Achtern</i> und <b>vorn</b>"),
        ('<a href="/en/tides" title="Tides">Tides</a>', "<a title='Gezeiten' href='/de/tides'>Gezeiten</a>"),
        ('Pier <xliff:g id="n">%d</xliff:g>', "Steg %d"),
        ("<berth id='%s'> is taken", "<berth id=“%s”> ist belegt"),
    ],
)
def test_right_tags_and_words_in_angle_brackets(source, translation):
    assert found(source, translation) == []


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("Mind <b>the</b> gap", "Achtung Lücke", "[Lücke] “<b>” and “</b>” from the source are missing."),
        ("<link>Tides</link>", "<link>Flut", "[<link>Flut] “</link>” from the source is missing."),
        ("<b>Go</b>", "</b>Los<b>", "[</b>] “</b>” comes before the tag that it closes. -> <b>Los</b>"),
        ("<b><i>Go</i></b>", "<b><i>Los</b></i>", "[</b>] “</b>” comes while “<i>” is still open."),
        (
            '<a href="/tides">x</a>',
            '<a href="/flut">y</a>',
            '[/flut] “href” is “/flut” here, but “/tides” in the source. -> <a href="/tides">y</a>',
        ),
        (
            '<a href="%url%">x</a>',
            '<a href="%link%">y</a>',
            '[%link%] “%link%” here, but the source has “%url%”. -> <a href="%url%">y</a>',
        ),
        (
            '<a href="%s">x</a>',
            "<a href=„%s“>y</a>",
            '[„%s“] An attribute\'s value needs straight quotes. -> <a href="%s">y</a>',
        ),
        ('<img alt="{ship} at sea">', '<img alt="Auf See">', '[See">] “{ship}” from the source is missing.'),
    ],
)
def test_wrong_tags(source, translation, expected):
    assert found(source, translation) == [expected]


def test_without_a_source_a_reference_may_have_translated_a_tag(shown):
    assert shown("<noise/> Ahoi", "<zu leis/> Ahoi") == shown("<noise/> שלום", "<רעש> שלום") == []
    assert shown("<noise/> Ahoi", "Ahoi") == ["placeholder [<noise/>] “<noise/>” is not in the reference."]


def test_quotes_that_open_with_a_backtick_are_no_markdown():
    assert found("no berth `%s' at `%s'", "kein Platz „%s“ in „%s“") == []


def unit(*segments, attributes=""):
    inside = "".join(f"<segment><source>{a}</source><target>{b}</target></segment>" for a, b in segments)
    return evaluated(xliff(f'<unit id="u" {attributes}>{inside}</unit>', version="2.0"), "xliff")


def test_xliff_codes_may_change_their_form_and_their_segment():
    assert described(unit(('<pc id="1">Ebb</pc>', '<sc id="1"/>Ebbe<ec startRef="1"/>'))) == []
    assert described(unit(('<pc id="1">Ebb</pc>', '<ec startRef="1"/>Ebbe<sc id="1"/>'))) != []
    evaluation = unit(('Ebb <ph id="1"/>.', "Ebbe."), ("Flood.", 'Flut <ph id="1"/>.'))
    assert described(evaluation) == []
    side = evaluation.sides.hypothesis
    ends = side.segments.place(1, 4), side.segments.place(1, 11)
    evaluation.apply_edit(side.document, side.document.edit(*ends, ""))
    evaluation.work.finish()
    assert described(evaluation) == ["[Ebbe.] “<ph1>” from the source is missing."]


def test_what_xliff_keeps_from_translation_is_code():
    source = 'Press <mrk id="m" translate="no">Full Ahead</mrk>'
    assert described(unit((source, "Full Ahead drücken"))) == []
    assert described(unit((source, "Voll voraus"))) == [
        "[voraus] “Full Ahead” is marked as not to be translated, but is missing."
    ]
    freed = unit(('MV7 <mrk id="m" translate="yes">sails</mrk>', "MS7 fährt"), attributes='translate="no"')
    assert [finding.subject for _, finding in findings_in(freed)] == ["MV7"]


@pytest.mark.parametrize(
    ("source", "translation", "expected"),
    [
        ("Call :func:`tide.next_ebb`.", "Appelez :func:`~tide.next_ebb`.", []),
        ("A :term:`buoy` floats.", "Une :term:`bouée <buoy>` flotte.", []),
        ("Use ``{a} <b>`` twice: ``{a} <b>``", "Deux fois ``{a} <b>`` et ``x``", []),
        ("See `tides <https://example.org>`_.", "Voir `les marées <https://example.org>`_.", []),
        (
            "Call :func:`ebb`.",
            "Voir :func:`jusant`.",
            [
                "[:func:`jusant`] “:func:`jusant`” here, but the source has “:func:`ebb`”."
                " -> Voir :func:`ebb`."
            ],
        ),
        (
            "Set ``depth``.",
            "Réglez-le.",
            ["information [Réglez-le.] “``depth``” from the source is missing."],
        ),
        (
            "Try ``ship.name`` or ``1+2``",
            "``navire.nom``, ``1 + 2``",
            [
                "hint [``navire.nom``] “``navire.nom``” here, but the source has “``ship.name``”."
                " -> ``ship.name``, ``1 + 2``"
            ],
        ),
        (
            "Run `moor --fast` now",
            "Starte `moor --schnell`",
            [
                "[`moor --schnell`] “`moor --schnell`” here, but the source has “`moor --fast`”."
                " -> Starte `moor --fast`"
            ],
        ),
        ("Run `moor` now", "Starte `moor jetzt", ["[`] This “`” has no partner, so the markup would show."]),
        ("See [tides](/t)", "Siehe [Flut] (/t)", ["[(/t)] “](/t)” from the source is missing."]),
    ],
)
def test_code_in_documentation(source, translation, expected):
    assert found(source, translation) == expected
