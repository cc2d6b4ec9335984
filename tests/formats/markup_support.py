"""Small files in the formats with tags and in PO, and a document that is read as it is edited."""

from hypref_server.files.document import Document, Place
from hypref_server.formats import ReadOptions
from hypref_server.formats.reading import ParsedReading
from hypref_server.formats.registry import parsed_format

FORMATS = {name: parsed_format(name) for name in ("xliff", "wmt-xml", "sgml", "po")}


class Open:
    def __init__(self, text, format, role="hypothesis", system=None):
        self.document = Document(text)
        self.reading = ParsedReading(self.document, FORMATS[format], role, ReadOptions(system))
        self.side = self.reading.own(role)[0][1]

    @property
    def text(self):
        return "\n".join(self.document.lines)

    @property
    def segments(self):
        assert self.reading.parse_error is None
        return list(zip(self.side.ids, self.side.texts, strict=True))

    def texts(self, role):
        return {label: list(side.texts) for label, side in self.reading.own(role)}

    def place_at(self, offset):
        before = self.text[:offset]
        return Place(before.count("\n"), len(before.rpartition("\n")[2]))

    def offset_of(self, place):
        return sum(len(line) + 1 for line in self.document.lines[: place.line]) + place.column

    def edit(self, start, end, text):
        return self.side.apply_edit(self.document.edit(start, end, text))

    def retype(self, old, new):
        start = self.text.index(old)
        return self.edit(self.place_at(start), self.place_at(start + len(old)), new)

    def written(self, index, words):
        """The characters of the file that a mark on these words covers."""
        start = self.side.texts[index].index(words)
        ends = (self.offset_of(self.side.place(index, offset)) for offset in (start, start + len(words)))
        return self.text[slice(*ends)]

    def fix(self, index, old, new):
        start = self.side.texts[index].index(old)
        change = self.side.replacement(index, start, start + len(old), new)
        if change:
            self.edit(*change)
        return change is not None

    def parse_error(self):
        """The file from the fault on, and the message."""
        place, message = self.reading.parse_error
        return self.text[self.offset_of(place) :], message


def xliff(*units, version="1.2"):
    body = "\n".join(units)
    body = f"<body>\n{body}\n</body>" if version == "1.2" else f"\n{body}\n"
    namespace = f"urn:oasis:names:tc:xliff:document:{version}"
    return f'<xliff version="{version}" xmlns="{namespace}">\n<file id="f">{body}</file>\n</xliff>\n'


def unit(target, source="Open the gate", id="u"):
    return f'<trans-unit id="{id}"><source>{source}</source><target>{target}</target></trans-unit>'


XLIFF_1 = """<?xml version="1.0" encoding="utf-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
  <file original="harbour.html">
    <body>
      <trans-unit id="tide">
        <source>The <g id="1">tide</g> turns &amp; falls<x id="2"/></source>
        <target>Die <g id="1">Flut</g> 🌊 kippt &amp; f&#228;llt<x id="2"/></target>
        <alt-trans><source>The tide</source><target>Die Gezeit</target></alt-trans>
      </trans-unit>
      <trans-unit id="logo" translate="no"><source>Harbour</source></trans-unit>
      <trans-unit id="gate"><source>Open the gate</source></trans-unit>
      <trans-unit id="boat"><source>A boat</source><target state="new"/></trans-unit>
      <trans-unit id="rope"><source>Pull</source><target><![CDATA[<b>Zieh</b> & halt]]></target></trans-unit>
      <trans-unit id="two">
        <source>Wait. Go.</source>
        <seg-source><mrk mtype="seg" mid="1">Wait.</mrk> <mrk mtype="seg" mid="2">Go.</mrk></seg-source>
        <target><mrk mtype="seg" mid="2">Los <ph id="3">&lt;br&gt;</ph>jetzt.</mrk> <mrk mtype="seg" mid="1"/>
        </target>
      </trans-unit>
    </body>
  </file>
</xliff>
"""

XLIFF_2 = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="en" trgLang="de">
  <file id="f1">
    <unit id="u1">
      <mtc:matches xmlns:mtc="urn:oasis:names:tc:xliff:matches:2.0">
        <mtc:match ref="#s1"><source>Wait.</source><target>Harre.</target></mtc:match>
      </mtc:matches>
      <segment id="s1">
        <source><pc id="1">Wait</pc>.</source>
        <target xml:space="preserve"><pc id="1">Warte</pc>
  hier<cp hex="0007"/>.</target>
      </segment>
      <ignorable><source> </source></ignorable>
      <segment>
        <source><sc id="2"/>Go<ec startRef="2"/> <ph id="NAME"/></source>
        <target>
          <sc id="2"/><mrk id="m" type="term">Los</mrk><ec startRef="2"/> <![CDATA[&amp;]]> &amp;
          <!-- check --><ph id="NAME"/>
        </target>
      </segment>
    </unit>
  </file>
</xliff>
"""

WMT_XML = """<?xml version='1.0' encoding='utf-8'?>
<dataset id="harbour">
  <collection id="general">
    <doc id="news" origlang="de">
      <src lang="de"><p><seg id="1">Die Flut kommt.</seg><seg id="2">Taue &amp; Anker</seg></p></src>
      <ref lang="en" translator="B"><p><seg id="1">Here comes the tide.</seg></p></ref>
      <ref lang="en" translator="A"><p><seg id="1">The tide is coming.</seg>
        <seg id="2">Ropes &amp; anchors</seg></p></ref>
      <hyp system="gull"><p><seg id="2">Ropes &amp; hooks</seg><seg id="1">The flood comes.</seg></p></hyp>
      <hyp system="tern"><p><seg id="1">Tide comes.</seg></p></hyp>
      <supplemental type="clean"><p><seg id="1">Flut</seg></p></supplemental>
    </doc>
    <doc id="suite" testsuite="verbs">
      <src><p><seg id="1">Er geht.</seg></p></src><hyp system="gull"><p><seg id="1">He goes.</seg></p></hyp>
    </doc>
    <doc id="spare">
      <src><p><seg id="1">Ebbe</seg></p></src><hyp system="gull"><p><seg id="1">Ebb</seg></p></hyp>
    </doc>
  </collection>
</dataset>
"""

SGML = """<TSTSET setid=harbour srclang=any>
<DOC docid=news/1 SYSID='gull'>
<p>
<SEG id=1> Ropes & anchors cost < 5 &quot;coins&quot; </SEG>
<seg id="2">The flood
  comes &amp; goes.</seg>
<seg id=3/>
</p>
</DOC>
<doc docid="news/1" sysid="tern"><seg id="2">Tide comes.</seg></doc>
</TSTSET>
"""

PO = r"""# A harbour's signs.
msgid ""
msgstr ""
"Language: pl\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n<5 ? 1 : 2);\n"

#, fuzzy
#| msgid "The tide"
msgid ""
"The \"tide\" "
"turns\n"
msgstr ""
"\"Przyp"
"ływ\" się "
"zmienia\n"

msgctxt "door"
msgid "Open"
msgstr "Otwórz"

msgid "Open"
msgstr ""

msgid "One boat"
msgid_plural "%d boats"
msgstr[0] "Jedna łódź"
msgstr[1] "%d \305\202odzie"
msgstr[2] "%d łodzi"

#~ msgid "Anchor"
#~ msgstr "Kotwica"
"""

SAMPLES = {
    "xliff-1": (XLIFF_1, "xliff", None),
    "xliff-2": (XLIFF_2, "xliff", None),
    "wmt-xml": (WMT_XML, "wmt-xml", "gull"),
    "sgml": (SGML, "sgml", "gull"),
    "po": (PO, "po", None),
}
