"""Android's string resources: each `<string>`, and each item of a `<plurals>` or a `<string-array>`."""

import re
from collections.abc import Iterator
from typing import cast

from hypref_server.formats.base import HYPOTHESIS, ID, Field, Format, Parsed, Record
from hypref_server.formats.codec import Codec
from hypref_server.formats.facts import Languages, PluralForm, SegmentFacts
from hypref_server.formats.markup.elements import Element, ElementReader, is_well_formed
from hypref_server.formats.markup.syntax import SPACE, TAG, character, escaped, name_of, referenced, root_name
from hypref_server.formats.markup.xml_text import CDATA_END, CDATA_START, empty_content, id_field, inner_span
from hypref_server.formats.segments import ReadOptions, Role, Traits

_RESOURCES = frozenset({"string", "plurals", "string-array"})
_ESCAPE = r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u[0-9a-fA-F]{4}|\\&[#\w]+;|\\[^<]|[\"']"
_SPACES = r"[ \t\n]{2,}|[\t\n]"
_MARKUP = rf"&[#\w]+;|<!\[CDATA\[|<!--.*?(?:-->|\Z)|{TAG.pattern}"
_MARKS = {  # by whether they are sought within CDATA, and within double quotes
    (in_section, quoted): re.compile(
        "|".join([_ESCAPE, r"\]\]>" if in_section else _MARKUP, *([] if quoted else [_SPACES])]), re.DOTALL
    )
    for in_section in (False, True)
    for quoted in (False, True)
}
_MAY_HAVE_MARKS = re.compile(r"""[&<\\"'\t\n]|  """)
_CODE_UNITS = re.compile(r"(?:\\u[0-9a-fA-F]{4})+")
_WRITTEN = str.maketrans({"\\": "\\\\", "'": "\\'", '"': '\\"', "\n": "\\n", "\t": "\\t"})
_OTHER_RESOURCE = re.compile(r"[@?][*+]?(?:[\w.]+:)?\w+/[\w.]+|@null")
_STYLING_TAG = re.compile(r"(</?[a-z]+(?: [^<>]*)?>)")
_APOSTROPHE = "Android does not build with a bare apostrophe. Write \\' or put the text in double quotes."
_SHORT_ESCAPE = "Android does not build with this \\u: it needs four hexadecimal digits."


def _scan(raw: str) -> Iterator[tuple[re.Match[str], bool]]:
    """The marks of a string, each with whether it is within double quotes, where white space is kept."""
    offset, in_section, quoted = 0, False, False
    while mark := _MARKS[in_section, quoted].search(raw, offset):
        yield mark, quoted
        in_section = mark[0] == CDATA_START or (in_section and mark[0] != CDATA_END)
        quoted ^= referenced(mark[0]) == '"'
        offset = mark.end()


def _refused(raw: str) -> Iterator[re.Match[str]]:
    """The marks at which the resource compiler stops: a bare apostrophe, and a short `\\u`."""
    for mark, quoted in _scan(raw) if _MAY_HAVE_MARKS.search(raw) else ():
        if mark[0] == "\\u" or (referenced(mark[0]) == "'" and not quoted):
            yield mark


class _AndroidString(Codec):
    """Two layers of escapes: XML's, and within them those of Android's resource compiler."""

    def __init__(self) -> None:
        self.marks = cast("re.Pattern[str]", self)  # only `finditer` is asked of it

    def finditer(self, raw: str) -> Iterator[re.Match[str]]:
        return (mark for mark, _ in _scan(raw) if not self._is_text(mark[0]))

    def _is_text(self, mark: str) -> bool:
        """Whether a mark stands for itself: an apostrophe, or a tag that styles the text, such as `<b>`."""
        return mark == "'" or (mark[0] == "<" and mark[1] != "!" and name_of(mark) != "g")

    def meaning(self, mark: str) -> str:
        if _CODE_UNITS.fullmatch(mark):
            units = bytes.fromhex(mark.replace("\\u", ""))
            return units.decode("utf-16-be", "replace") if len(units) > 2 else character(int(mark[2:], 16))
        if mark[0] == "\\":
            return {"n": "\n", "t": "\t"}.get(mark[1:]) or referenced(mark[1:])
        if mark[0] == "&":
            return referenced(mark).strip('"')
        return " " if mark[0] in SPACE else ""

    def decode(self, raw: str) -> str:
        return self.decode_marks(raw, self.finditer(raw)) if _MAY_HAVE_MARKS.search(raw) else raw

    def fault(self, raw: str) -> tuple[int, str] | None:
        """What the resource compiler would refuse in a string, and its offset in the decoded text."""
        if (mark := next(_refused(raw), None)) is None:
            return None
        return len(self.decode(raw[: mark.start()])), _SHORT_ESCAPE if mark[0] == "\\u" else _APOSTROPHE

    def fits(self, raw: str) -> bool:
        stays_a_text = raw == raw.strip(SPACE) and not _OTHER_RESOURCE.fullmatch(raw)
        return stays_a_text and is_well_formed(raw) and raw.count("<") < 100 and not self.fault(raw)

    def escape(self, text: str) -> str:
        parts = _STYLING_TAG.split(text)
        parts[::2] = [escaped(part.translate(_WRITTEN)) for part in parts[::2]]
        return "".join(parts)

    def enclose(self, raw: str) -> str | None:
        """The text with an escape for a space at either end, which would otherwise be dropped."""
        kept = re.sub(r"\A | \Z", r"\\u0020", raw)
        return kept if self.fits(kept) and self.decode(kept) == self.decode(raw) else None


class _FaultyString(_AndroidString):
    """A string with which the app does not build. Any fix of its text also escapes its apostrophes."""

    def fits(self, raw: str) -> bool:
        return False  # mending it changes the segment's facts

    def enclose(self, raw: str) -> str | None:
        for start, end in reversed([mark.span() for mark in _refused(raw) if mark[0] != "\\u"]):
            raw = f"{raw[:start]}\\'{raw[end:]}"
        return _STRING.enclose(raw)


_STRING, _FAULTY_STRING = _AndroidString(), _FaultyString()


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    records: list[Record] = []
    facts: list[SegmentFacts] = []
    language = ""
    for resource in ElementReader(text, "resources", _RESOURCES):
        language = resource.inherited("tools:locale") or ""
        for element, id, plural in _messages(resource):
            field = _text_field(text, element)
            raw = text[field.start : field.end]
            if _is_translatable(element) and not _OTHER_RESOURCE.fullmatch(raw):
                fault = _STRING.fault(raw)
                field = field._replace(codec=_FAULTY_STRING) if fault else field
                records.append({ID: id_field(text, element, id), HYPOTHESIS: field})
                facts.append(
                    SegmentFacts("translated", flags=_flags(element), plural=plural, bad_escape=fault)
                )
    return Parsed(records, (ID, HYPOTHESIS), languages=Languages(target=language), facts=facts)


def _messages(resource: Element) -> Iterator[tuple[Element, str, PluralForm | None]]:
    """The elements of a resource that hold text, with their ids: `title`, `days[few]`, `planets[0]`."""
    name, product = resource.attributes.get("name", ""), resource.attributes.get("product", "default")
    name += "" if product == "default" else f" ({product})"
    items = [child for child in resource.children if child.name == "item"]
    if resource.name == "string":
        yield resource, name, None
    elif resource.name == "plurals":
        forms = tuple(item.attributes.get("quantity", "") for item in items)
        for item, form in zip(items, forms, strict=True):
            yield item, f"{name}[{form}]", PluralForm(form, forms)
    else:
        yield from ((item, f"{name}[{index}]", None) for index, item in enumerate(items))


def _flags(element: Element) -> tuple[str, ...]:
    return ("no-android-format" if element.inherited("formatted") == "false" else "android-format",)


def _is_translatable(element: Element) -> bool:
    return (element.inherited("translatable") or "").lower() != "false"


def _text_field(text: str, element: Element) -> Field:
    span = inner_span(text, element)
    if span is None:
        return empty_content(text, element, _STRING)
    raw = text[slice(*span)]
    start, bare = span[1] - len(raw.lstrip(SPACE)), raw.strip(SPACE)
    return Field(start, start + len(bare), _STRING.decode(bare), _STRING)


ANDROID = Format(
    _parse,
    recognises=lambda name, head, partner_heads: root_name(head) == "resources",
    traits=Traits(one_locale=True),
)
