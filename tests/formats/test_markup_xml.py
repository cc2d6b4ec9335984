"""What holds for any XML, tried on XLIFF."""

import re

import pytest

from hypref_server.errors import InputError
from hypref_server.formats.markup.elements import MAX_DEPTH
from tests.formats.markup_support import XLIFF_1, Open, unit, xliff


@pytest.mark.parametrize(
    ("old", "new", "at", "message"),
    [
        ("kippt", "kippt & steigt", "& steigt", "Write &amp;"),
        ("kippt", "kippt &am", "&am ", "Write &amp;"),
        ("kippt", "kippt&nbsp;", "&nbsp;", "does not know &nbsp;"),
        ("kippt", "kippt < 3", "< 3", "Write &lt;"),
        ("kippt", 'kippt <x id="', '<x id=" &amp;', "unfinished"),
        ("kippt", "kippt <b>", "<b> &amp;", "<b> is not closed"),
        ("kippt", "kippt </b>", "</b> &amp;", "</b> closes nothing"),
        ("kippt", "kippt \f", "\f", "U+000C"),
        ("kippt", "kippt ]]>", "]]> &amp;", "closes no CDATA"),
        ("kippt", "kippt <!-- so", "<!-- so", "comment is not closed"),
        ("jetzt", "<![CDATA[jetzt", "<![CDATA[jetzt", "CDATA section is not closed"),
        ('<x id="2"/></target>', "", "<target>Die <g", "<target> is not closed"),
        ("</xliff>", "", "\n\n", "ends before </xliff>"),
        ("</xliff>", "</xli", "</xli", "unfinished"),
        ("</xliff>", "</xliff><b/>", "<b/>", "after the tag that ends"),
    ],
)
def test_a_half_typed_file_has_one_fault_and_keeps_its_texts(old, new, at, message):
    file = Open(XLIFF_1, "xliff")
    before = file.segments
    file.retype(old, new)
    rest, said = file.parse_error()
    assert rest.startswith(at)
    assert message in said
    assert file.side.texts == [text for _, text in before]
    file.side.apply_edit(file.document.replace(XLIFF_1))
    assert file.segments == before


@pytest.mark.parametrize("definition", ['"ha ha"', 'SYSTEM "secret.txt"'])
@pytest.mark.parametrize("name", ["laugh", "% laugh"])
def test_a_declared_entity_is_refused(name, definition):
    with pytest.raises(InputError, match="declares the entity laugh on line 2"):
        Open(f"<!DOCTYPE xliff [\n<!ENTITY {name} {definition}>]>{xliff(unit('&laugh;'))}", "xliff")


def test_a_dtd_is_not_read(tmp_path):
    dtd = tmp_path / "xliff.dtd"
    dtd.write_text('<!ENTITY gate "Tor">', "utf-8")
    doctype = f'<!DOCTYPE xliff SYSTEM "{dtd}">'
    assert Open(doctype + xliff(unit("Tür")), "xliff").segments == [("u", "Tür")]
    rest, message = Open(doctype + xliff(unit("&gate;")), "xliff").parse_error()
    assert rest.startswith("&gate;")
    assert "does not know &gate;" in message


def test_nesting_has_a_limit():
    def nested(depth):
        return xliff(unit("<g>" * depth + "Tor" + "</g>" * depth))

    assert "Tor" in Open(nested(MAX_DEPTH - 5), "xliff").side.texts[0]
    for depth in (MAX_DEPTH, 100_000):
        with pytest.raises(InputError, match=f"more than {MAX_DEPTH} elements deep"):
            Open(nested(depth), "xliff")


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1", "Shift_JIS", "nonsense"])
def test_the_declared_encoding_does_not_matter(encoding):
    file = Open("\n" + XLIFF_1.replace("utf-8", encoding), "xliff")
    assert file.segments == Open(XLIFF_1, "xliff").segments


def test_layout_does_not_matter():
    minified = re.sub(r">\s*\n\s*<", "><", XLIFF_1)
    pretty = re.sub("(<(?:source|target)>)", "\\1\n\t", XLIFF_1).replace("</target>", "\n  </target>")
    for text in (minified, pretty.replace("kippt ", "kippt\n    ")):
        file = Open(text, "xliff")
        assert file.segments == Open(XLIFF_1, "xliff").segments
        assert file.written(0, "fällt") == "f&#228;llt"


def test_other_xml_is_named():
    assert (
        Open("<tmx><body/></tmx>", "xliff").parse_error()[1] == "This format starts with <xliff>, not <tmx>."
    )
