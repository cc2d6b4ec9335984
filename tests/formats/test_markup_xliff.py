import re
from xml.etree import ElementTree

import pytest

from hypref_server.checks.reading.text import TokenizedText
from tests.formats.markup_support import XLIFF_1, XLIFF_2, Open, unit, xliff
from tests.support.corpora import data_path


def test_version_1_gives_targets_and_sources_but_no_alternatives_or_locked_units():
    file = Open(XLIFF_1, "xliff")
    assert file.segments == [
        ("tide", "Die <g1>Flut</g> 🌊 kippt & fällt<x2>"),
        ("gate", ""),
        ("boat", ""),
        ("rope", "<b>Zieh</b> & halt"),
        ("two#1", ""),
        ("two#2", "Los <ph3>jetzt."),
    ]
    sources = ["The <g1>tide</g> turns & falls<x2>", "Open the gate", "A boat", "Pull", "Wait.", "Go."]
    assert file.texts("source") == {"": sources}
    assert file.texts("reference") == {}
    assert Open(XLIFF_1, "xliff", "reference").segments == file.segments


def test_version_2_gives_segments_but_no_matches_or_ignorables():
    assert Open(XLIFF_2, "xliff").segments == [
        ("u1#s1", "<pc1>Warte</pc>\n  hier\a."),
        ("u1#2", "<sc2>Los<ec2> &amp; & <ph-NAME>"),
    ]


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ('<bpt id="1">&lt;b></bpt>Tor<ept id="1">&lt;/b></ept>', "<bpt1>Tor<ept1>"),
        ('<ph id="1">a<sub>b<ph id="2">c</ph>d</sub><![CDATA[</ph>]]></ph>Tor', "<ph1>Tor"),
        ('<bx id="1"/>Tor<ex id="1"/><it id="2" pos="open">{b}</it>', "<bx1>Tor<ex1><it2>"),
        ('<x id="a b" equiv-text="{{ x > 1 }}"/>Tor', "<x-a_b>Tor"),
        ('<mrk mtype="x-sdl-deleted">Tür</mrk><mrk mtype="x-sdl-added">Tor</mrk>', "Tor"),
        ("Tor&#x1F;&#x1F30A;", "Tor\x1f🌊"),
    ],
)
def test_native_code_is_no_text(written, text):
    file = Open(xliff(unit(written)), "xliff")
    assert file.segments == [("u", text)]
    assert file.written(0, "Tor") == "Tor"


@pytest.mark.parametrize("id", ["1", "START_BOLD", "a b/c", "é", "7" * 80])
def test_the_placeholder_check_can_tell_tags_apart(id):
    file = Open(xliff(unit(f'<x id="{id}1"/>Tor<x id="{id}2"/>')), "xliff")
    assert len({found.name for found in TokenizedText(file.side.texts[0]).placeholders}) == 2


def test_marks_land_on_what_is_written():
    file = Open(XLIFF_1, "xliff")
    assert file.written(0, "Flut") == "Flut"
    assert file.written(0, "& fällt") == "&amp; f&#228;llt"
    assert file.written(0, "<x2>") == '<x id="2"/>'
    assert file.written(3, "& halt") == "& halt"
    assert file.written(5, "<ph3>") == '<ph id="3">&lt;br&gt;</ph>'
    assert Open(XLIFF_2, "xliff").written(1, "Los") == "Los"


@pytest.mark.parametrize(
    ("index", "old", "new", "written"),
    [
        (0, "Flut", "<Ebbe> & Co", '<g id="1">&lt;Ebbe&gt; &amp; Co</g>'),
        (1, "", "Tor & Tür", "</source><target>Tor &amp; Tür</target></trans-unit>"),
        (2, "", "Boot", '<target state="new">Boot</target>'),
        (3, "halt", "<i>", "<![CDATA[<b>Zieh</b> & <i>]]>"),
        (3, "halt", "]]>", "& ]]]]><![CDATA[>]]>"),
        (4, "", "Warte.", '<mrk mtype="seg" mid="1">Warte.</mrk>'),
    ],
)
def test_a_fix_is_written_as_xml(index, old, new, written):
    file = Open(XLIFF_1, "xliff")
    wanted = file.side.texts[index].replace(old, new, 1)
    assert file.fix(index, old, new)
    assert written in file.text
    assert Open(file.text, "xliff").side.texts[index] == wanted


@pytest.mark.parametrize(
    ("index", "old", "new"),
    [(0, "<g1>Flut", "Ebbe"), (0, "g1", "b"), (0, "kippt", "<x3>"), (1, "", "<g1>Tor</g>"), (0, "Die", "\0")],
)
def test_no_fix_drops_a_tag_or_writes_a_stand_in(index, old, new):
    assert not Open(XLIFF_1, "xliff").fix(index, old, new)


def test_ids_tell_files_and_groups_apart_and_keep_true_repeats():
    groups = f'<group id="a">{unit("A")}</group><group>{unit("B")}{unit("C", id="v")}</group>'
    files = f'<file original="x">{groups}</file><file original="x">{unit("D")}{unit("E")}</file>'
    ids = Open(f"<xliff>{files}</xliff>", "xliff").side.ids
    assert ids == ["x/a/u", "x/group/u", "x/v", "x(2)/u", "x(2)/u"]


def test_translate_is_inherited_and_may_be_switched_on_again():
    again = unit("B", id="b").replace(" id", ' translate="yes" id')
    assert Open(xliff(f'<group translate="no">{unit("A")}{again}</group>'), "xliff").segments == [("b", "B")]


def test_a_target_without_markers_is_one_segment():
    marked = '<seg-source><mrk mtype="seg" mid="1">A.</mrk><mrk mtype="seg" mid="2">B.</mrk></seg-source>'
    file = Open(xliff(unit("Tor", "A. B.").replace("<target>", marked + "<target>")), "xliff")
    assert (file.segments, file.texts("source")) == ([("u", "Tor")], {"": ["A. B."]})
    file.retype("Tor", "")
    assert file.segments == [("u#1", ""), ("u#2", "")]


def test_prefixes_do_not_matter_and_other_namespaces_are_not_read():
    prefixed = re.sub(r"<(/?)(?=[a-z][a-z-]*[ >])(?!b>)", r"<\1x:", XLIFF_1).replace("xmlns=", "xmlns:x=")
    file = Open(prefixed, "xliff")
    assert file.segments == Open(XLIFF_1, "xliff").segments
    assert file.fix(1, "", "Tor")
    assert "<x:target>Tor</x:target>" in file.text
    foreign = unit("Tor").replace("<target>", '<my:target xmlns:my="urn:my">Tür</my:target><target>')
    assert Open(xliff(foreign), "xliff").segments == [("u", "Tor")]


@pytest.mark.parametrize(
    ("name", "count"), [("xliff-1.2/mozillavpn.de.xliff", 556), ("xliff-2.0/messages.de.xlf", 357)]
)
def test_real_files_read_as_a_tree_parser_reads_them(name, count):
    path = data_path(f"formats/{name}")
    file = Open(path.read_text("utf-8"), "xliff")
    targets = ["".join(target.itertext()) for target in ElementTree.parse(path).iterfind(".//{*}target")]
    assert [text.split() for text in file.side.texts] == [text.split() for text in targets]
    assert len(set(file.side.ids)) == count
