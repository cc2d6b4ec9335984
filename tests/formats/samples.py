"""Small files in each format, and ways to read them."""

from hypref_server.files.document import Document, Place
from hypref_server.formats import ReadOptions, read_document

ROLES = ("hypothesis", "reference", "source")

XLIFF = """<xliff version="1.2"><file original="a"><body>
<trans-unit id="1"><source>Tom &amp; Ann</source><target>Tom &amp; <g id="1">Anna</g></target></trans-unit>
<trans-unit id="2"><source>Two
lines</source><target>Zwei
Zeilen</target></trans-unit>
</body></file></xliff>
"""
WMT_XML = """<dataset><doc id="d">
<src lang="de"><p><seg id="1">Hallo du</seg><seg id="2">Es regnet</seg></p></src>
<ref lang="en" translator="A"><p><seg id="1">Hello you</seg><seg id="2">It rains</seg></p></ref>
<hyp system="x" lang="en"><p><seg id="1">Hi &amp; bye</seg>
<seg id="2">It is raining</seg></p></hyp>
</doc></dataset>
"""
SGML = """<tstset setid="t"><doc docid="d" sysid="x">
<seg id="1">Tom &amp; Ann</seg>
<seg id="2">It rains</seg>
</doc></tstset>
"""
PO = 'msgid "One"\nmsgstr "Un \\"mot\\""\n\nmsgctxt "c"\nmsgid "Two"\nmsgstr ""\n"Deux "\n"mots\\n"\n'

ANDROID = r"""<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
<string name="a">It\'s <b>Tom</b> &amp; <xliff:g id="n">%s</xliff:g>\n\u00e9</string>
<string name="b" translatable="false">x</string>
<plurals name="c"><item quantity="one">" one  'day'"</item>
<item quantity="other">two
  days</item></plurals>
<string-array name="d"><item><![CDATA[<i>a</i> & \"b\"]]></item><item>@string/a</item><item/></string-array>
</resources>
"""
TMX = """<tmx version="1.4"><header srclang="en"/><body>
<tu tuid="a"><tuv xml:lang="fr"><seg>Tom &amp; <ph>&lt;br></ph>Anne</seg></tuv>
<tuv xml:lang="en"><seg>Tom &amp; Ann</seg></tuv></tu>
<tu tuid="b"><tuv xml:lang="en"><seg>It rains</seg></tuv><tuv xml:lang="fr"><seg>Il pleut</seg></tuv></tu>
</body></tmx>
"""

SRT = (
    "1\n00:00:01,000 --> 00:00:02,500\n<i>One two</i>  \nthree\n\n2\n00:00:03,000 --> 00:00:04,000\n\n"
    "3\n0:00:04.5 --> 0:00:06.0 X1:10\n{\\an8}- Four 😀 five\n"
)
WEBVTT = (
    "WEBVTT\nKind: captions\n\nNOTE a remark\nin two lines\n\nfirst\n00:01.000 --> 00:02.000 align:start\n"
    "<v Ann>Tom &amp; <c.loud>Jo</c>\nsay so\n\n00:03.000 --> 00:04.000\nIt <00:03.500>rains\n"
)
STM = (
    ";; note\ntalk A ann 0.5 2 <o,f0> one two;tag { three / @ }\n"
    "talk A gap 2 3 ignore_time_segment_in_scoring\n"
    "talk A bo 3 4.5\ntalk B bo 1 2.0 four\\;five 😀\n"
)
CTM = (
    "talk A 0.5 0.2 one 0.9\n;; note\ntalk A * * <ALT_BEGIN>\ntalk A 1 0.5 two;tag\ntalk A * * <ALT>\n"
    "talk A 1 0.2 @\ntalk A * * <ALT_END>\ntalk B 0.7 1 three\n"
)
WHISPER = (
    '{"text": " One two. Three", "segments": [{"start": 0.0, "end": 1.5, "text": " One \\"two\\"."},\n'
    '{"start": 1.5, "end": 2, "text": " Three \\u00e9", "speaker": "Ann"}], "language": "en"}'
)
RECOGS = (
    "a-1:\tref=['ONE', \"IT'S\"]\na-1:\thyp=['ONE', 'TWO', '\\u200b']\na-1:\ttimestamp_hyp=[0.1]\n"
    "a-2:\tref=three four\na-2:\thyp=[]\n"
)

# Format, role, text
SAMPLES = [
    ("lines", "hypothesis", "\ufeffone two\n\nthree 😀 four\nfive"),
    ("kaldi", "hypothesis", "a-1 one two\na-2\n\nb-1\tthree 😀 four\r\nb-2 five\n"),
    ("trn", "reference", ";; note\none { two / @ } (a-1)\n(a-2)\nthree (uh) four(b-1)\nfive (b-2 -12)\n"),
    (
        "fairseq",
        "hypothesis",
        "log\nS-1\tein\nT-1\tone\nH-1\t-0.5\to@@ ne\nD-1\t-0.5\tone\nP-1\t-1\nS-0\tzwei\nH-0\t-0.1\ttwo too\n"
        "S-2\tdrei\nT-2\nH-2\t-0.3\n",
    ),
    ("fairseq", "hypothesis", "H-1\t-0.5\tone\nH-0\ttwo\nT-0\ttoo\nT-1\twon\n"),
    (
        "jsonl",
        "hypothesis",
        '{"id": 1, "hyp": "a \\"b\\" \\ud83d\\ude00 c", "refs": ["x y", "z"], "src": "s"}\n\n'
        '{"id": "k", "refs": "w", "hyp": null, "more": {"a": [1]}}\n'
        '{"hyp": "d\\ne \\u00e9", "id": 3, "refs": []}\n',
    ),
    ("jsonl", "hypothesis", '{"system": "a", "mt": "one two"}\n{"system": "a", "mt": "three"}\n'),
    ("jsonl", "reference", '[\n {"id": 1, "text": "one two"},\n {"id": 2,\n  "text": ["a", "b c"]}\n]\n'),
    (
        "tsv",
        "hypothesis",
        'id\thyp\tref\n1\tone two\t"Hi," he said\n2\t"a ""b"""\tc\n3\t"open\tx\n4\tshort\n',
    ),
    ("tsv", "hypothesis", 'hyp\tref\n"one\ntwo"\tx y\n"a\tb"\tc\nd\t"e\nf"\ng\th\n'),
    (
        "tsv",
        "hypothesis",
        "system\tseg_id\tsource\ttarget\tcategory\tseverity\nx\t1\ts\ta <v>b</v> c\tA\tMinor\n"
        "x\t1\ts\t<v>a</v> b c\tB\tMinor\nx\t2\tt\td e\tNo-error\tNo-error\n",
    ),
    ("csv", "hypothesis", 'Title\n\nid,hyp,ref1,ref2\n1,one two,"a, b",c\n2,"say ""x""",d\n,,,\n3,,e,f\n'),
    ("csv", "reference", 'text;note\n"one\ntwo";x\nthree;"y\nz"\nfour;\n'),
    ("coco", "hypothesis", '[{"image_id": 1, "caption": "a \\t cat"}, {"caption": "dog", "image_id": 2}]'),
    (
        "coco",
        "reference",
        '{"annotations": [{"image_id": 1, "caption": "a cat"},\n{"image_id": 2, "caption": "a dog"}, '
        '{"image_id": 1, "caption": "the cat"}]}',
    ),
    ("coco", "reference", '{"one": ["a cat", "the cat"], "two": "a dog"}'),
    ("catalog", "hypothesis", '{\n "greet": "Hello {name}",\n "bye": "See you"\n}\n'),
    (
        "catalog",
        "hypothesis",
        '{"menu": {"open": "Open \\"it\\"",\n "days": ["one day", "two"]}, "n_other": "x y"}',
    ),
    ("catalog", "source", '{"a": {"message": "one two", "description": "d"},\n "b": {"message": "three"}}'),
    ("csv", "hypothesis", 'key,en,de,max length\nyes,"Yes, do",Ja bitte,9\nno,No,,\nok,Fine,Gut\n'),
    ("android", "hypothesis", ANDROID),
    ("tmx", "hypothesis", TMX),
    ("blocks", "reference", "one two\nthree\n\nfour\n \n\nfive\nsix 😀\nseven\n"),
    ("whole", "hypothesis", "one two\n\nthree 😀\n"),
    ("xliff", "hypothesis", XLIFF),
    ("wmt-xml", "hypothesis", WMT_XML),
    ("sgml", "hypothesis", SGML),
    ("po", "hypothesis", PO),
    ("srt", "hypothesis", SRT),
    ("vtt", "hypothesis", WEBVTT),
    ("stm", "reference", STM),
    ("ctm", "hypothesis", CTM),
    ("whisper", "hypothesis", WHISPER),
    ("icefall", "hypothesis", RECOGS),
]


def read(text, format, role="hypothesis", system=None, **keys):
    options = ReadOptions(system, {key: tuple(names.split(",")) for key, names in keys.items()})
    return read_document(Document(text), format, role, options)


def side(reading, role="hypothesis"):
    return reading.own(role)[0][1]


def sides(reading):
    return {(role, label): each for role in ROLES for label, each in reading.own(role)}


def texts(reading):
    """Such as `{"hypothesis": [...], "reference A": [...]}`."""
    assert reading.parse_error is None
    return {" ".join(name).strip(): list(each.texts) for name, each in sides(reading).items()}


def written(document, start, end):
    lines = document.lines[start.line : end.line + 1]
    lines[-1] = lines[-1][: end.column]
    return "\n".join(lines)[start.column :]


def place_at(document, offset):
    before = "\n".join(document.lines)[:offset]
    return Place(before.count("\n"), len(before.rpartition("\n")[2]))
