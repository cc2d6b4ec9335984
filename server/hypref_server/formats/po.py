"""gettext's PO files: each `msgstr` is a segment, with its `msgid` as the source."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from hypref_server.errors import ParseError
from hypref_server.files.reading import declared_encoding
from hypref_server.formats.base import HYPOTHESIS, ID, SOURCE, Field, Format, Parsed, Record
from hypref_server.formats.codec import FIXED, Codec, Reparsed, end_of
from hypref_server.formats.facts import Languages, LengthLimit, PluralForm, SegmentFacts, State, limit_in
from hypref_server.formats.message_keys import may_show_count
from hypref_server.formats.segments import ReadOptions, Role

_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "a": "\a", "b": "\b", "f": "\f", "v": "\v", "\\": "\\"}
_IN_ID = str.maketrans({meant: f"\\{letter}" for letter, meant in _LETTERS.items()})
_ESCAPES = _IN_ID | {ord('"'): '\\"'}
_BYTE = re.compile(r"\\([0-7]{1,3})|\\x([0-9a-fA-F]{1,2})")
# From the first string's opening quote to the last one's closing quote, with the wraps between them.
_BODY = re.compile(r"""[^"\\\n]*(?:(?:\\[ntrabfv\\"'?0-7]|\\x[0-9a-fA-F]|"\s*")[^"\\\n]*)*""")
_GAP = re.compile(r"(?:[\s\ufeff]+|#.*)*")  # obsolete entries are comments too
_KEYWORD = re.compile(r"(msgctxt|msgid_plural|msgid|msgstr|domain)(?:\s*\[\s*([0-9]{1,4})\s*\])?(?!\w)")
_WRAP = re.compile(r'"\s*"')
_QUOTE = re.compile(r'\s*"')
_MAY_FOLLOW = {
    "": ("msgctxt", "msgid"),
    "msgctxt": ("msgid",),
    "msgid": ("msgstr", "msgid_plural"),
    "msgid_plural": ("msgstr[n]",),
    "msgstr": ("msgctxt", "msgid", ""),
    "msgstr[n]": ("msgstr[n]", "msgctxt", "msgid", ""),
}
_FORM_FOR_ONE = re.compile(r"plural\s*=.*?\bn\s*==\s*1[\s)]*\?\s*(\d)\b")
_ONE_IS_SHARED = re.compile(r"nplurals\s*=\s*1\b|plural\s*=[\s(]*n\s*%\s*100?\s*[=!]=\s*1\b")  # by 21, say
_FLAGS = re.compile(r"^[ \t]*#[,=](.*)", re.MULTILINE)
_MAX_LENGTH = re.compile(r"max-length:([0-9]{1,9})")  # Weblate's flag, as `read-only` is
_RANGE = re.compile(r"range:\s*([0-9]{1,9})\.\.([0-9]{1,9})")
_FIRST_ENTRY = re.compile(r'(?:msgid|msgctxt)\s*"')
_SIGN_OF_WORK = re.compile(r'"Language: *\w|^msgstr(?:\[\d+\])?\s*"[^"]')


class _Strings(Codec):
    marks = re.compile(rf'"\s*"|(?:{_BYTE.pattern})+|\\.')

    def __init__(self, charset: str) -> None:
        self.charset = charset  # of the bytes that escapes such as \351 stand for

    def meaning(self, mark: str) -> str:
        if mark[0] == '"':
            return ""
        if mark[1] not in "x01234567":
            return _LETTERS.get(mark[1], mark[1])
        codes = bytes(int(octal, 8) % 256 if octal else int(hex, 16) for octal, hex in _BYTE.findall(mark))
        return codes.decode(self.charset, "replace") if codes else _LETTERS.get(mark[1], mark[1])

    def decode(self, raw: str) -> str:
        return super().decode(raw) if "\\" in raw else _WRAP.sub("", raw) if '"' in raw else raw

    def fits(self, raw: str) -> bool:
        return _BODY.fullmatch(raw) is not None and self.is_text(raw)

    def is_text(self, raw: str) -> bool:
        """Whether the bytes that it escapes are text in the file's charset."""
        if not _BYTE.search(raw):
            return True
        with suppress(LookupError):
            return self.decode(raw).count("\ufffd") == raw.count("\ufffd")
        return False

    def escape(self, text: str) -> str:
        return text.translate(_ESCAPES)

    def may_drop(self, mark: str) -> bool:
        return True


class _PoStatement(NamedTuple):
    kind: str  # the keyword, with `[n]` for any index
    form: int
    start: int  # of the keyword
    end: int
    value: Field
    comments: str  # those before it


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    facts: list[SegmentFacts] = []
    return Parsed(_records(text, facts), (ID, HYPOTHESIS, SOURCE), facts=facts)


def _records(text: str, facts: list[SegmentFacts]) -> Iterator[Record]:
    """Each translation's record. What the file says of it is added to `facts`."""
    header = ""
    for keys, translations in _entries(text):
        id = keys["msgid"].value.text
        id = f"{keys['msgctxt'].value.text} › {id}" if "msgctxt" in keys else id
        id = id if id.isprintable() and "\\" not in id else id.translate(_IN_ID)  # which is slow
        if not id:
            header = translations[0].value.text[:10_000]
            continue
        flags = ",".join(_FLAGS.findall(_flag_lines(next(iter(keys.values())).comments)))
        own = _facts(header, flags)
        if "msgctxt" in keys:
            own = own._replace(context=keys["msgctxt"].value.text)
        if "msgid_plural" in keys:
            one, many = keys["msgid"].value, keys["msgid_plural"].value
            names = tuple(str(each.form) for each in translations)
            passed = range(int(ends[1]), int(ends[2]) + 1) if (ends := _RANGE.search(flags)) else None
            form = PluralForm("", names, _header_field(header, "Plural-Forms"), (one.text, many.text), passed)
            facts += [own._replace(plural=form._replace(name=name)) for name in names]
            yield from _plurals(id, one, many, translations, header)
        else:
            facts.append(own)
            key, translation = keys["msgid"], translations[0].value
            yield {ID: Field(key.start, key.end, id, FIXED), SOURCE: key.value, HYPOTHESIS: translation}


def _flag_lines(comments: str) -> str:
    """The comments that are an entry's own: flags above an obsolete entry are that one's."""
    return comments.rpartition("\n#~")[2]


@lru_cache(maxsize=256)
def _facts(header: str, written_flags: str) -> SegmentFacts:
    flags = [flag.strip() for flag in written_flags.split(",")]
    state: State = "locked" if "read-only" in flags else "needs-review" if "fuzzy" in flags else "translated"
    languages = Languages(_header_field(header, "X-Source-Language"), _header_field(header, "Language"))
    syntax = tuple(flag for flag in flags if flag.endswith(("-format", "-text")))
    most = limit_in(found[1]) if (found := _MAX_LENGTH.search(written_flags)) else None
    return SegmentFacts(state, languages, syntax, limit=LengthLimit(most) if most else None)


def _header_field(header: str, name: str) -> str:
    found = re.search(rf"^{name}:(.*)", header, re.MULTILINE | re.IGNORECASE)
    return found[1].strip() if found else ""


def _plurals(
    id: str, one: Field, many: Field, forms: Sequence[_PoStatement], header: str
) -> Iterator[Record]:
    singular = int(found[1]) if (found := _FORM_FOR_ONE.search(header)) else 0
    # "One file" is no source for a form that must show its number.
    if (
        may_show_count(many.text)
        and not may_show_count(one.text)
        and (len(forms) == 1 or _ONE_IS_SHARED.search(header))
    ):
        singular = -1
    placed = set()
    for form in forms:
        source = one if form.form == singular else many
        if source in placed:  # fields may not overlap, so later forms have their source at its end
            source = Field(source.end, source.end, source.text, FIXED)
        placed.add(source)
        own_id = Field(form.start, form.end, f"{id}[{form.form}]", FIXED)
        yield {ID: own_id, SOURCE: source, HYPOTHESIS: form.value}


def _entries(text: str) -> Iterator[tuple[dict[str, _PoStatement], list[_PoStatement]]]:
    """Each entry's context and ids by their keywords, and its translations."""
    keys: dict[str, _PoStatement] = {}
    translations: list[_PoStatement] = []
    last = None
    for statement in _statements(text):
        _check_order(last, statement)
        last = statement
        if statement.kind.startswith("msgstr"):
            translations.append(statement)
            continue
        if translations:
            yield keys, translations
            keys, translations = {}, []
        keys[statement.kind] = statement
    if last:
        _check_order(last, None)
        yield keys, translations


def _check_order(last: _PoStatement | None, statement: _PoStatement | None) -> None:
    allowed, kind = _MAY_FOLLOW[last.kind if last else ""], statement.kind if statement else ""
    if kind in allowed:
        return
    if last and "" not in allowed:
        raise ParseError(last.start, f"This {last.kind} must be followed by {' or '.join(allowed)}.")
    if statement:
        raise ParseError(statement.start, f"This {kind} has no msgid of its own before it.")


def _statements(text: str) -> Iterator[_PoStatement]:
    offset, strings = 0, _Strings(declared_encoding(text) or "UTF-8")
    key = Reparsed(strings)  # a `msgid` is also part of an id
    while (offset := end_of(_GAP, text, gap := offset)) < len(text):
        keyword = _KEYWORD.match(text, offset)
        if not keyword or (keyword[2] and keyword[1] != "msgstr"):
            raise _stray(text, offset)
        quote = _QUOTE.match(text, keyword.end())
        if not quote:
            raise ParseError(offset, f"This {keyword[1]} must be followed by text in double quotes.")
        start, end = quote.end(), end_of(_BODY, text, quote.end())
        if not text.startswith('"', end):
            raise _unfinished(text, end)
        kind = "msgstr[n]" if keyword[2] else keyword[1]
        if kind != "domain":
            raw, codec = text[start:end], strings if keyword[1] == "msgstr" else key
            if not strings.is_text(raw):
                cause = f"are not text in the file's charset, {strings.charset}"
                raise ParseError(start, f"This string's escaped bytes {cause}.")
            value = Field(start, end, strings.decode(raw), codec)
            yield _PoStatement(kind, int(keyword[2] or 0), offset, keyword.end(), value, text[gap:offset])
        offset = end + 1


def _stray(text: str, offset: int) -> ParseError:
    before = text[text.rfind("\n", 0, offset) + 1 : offset].rstrip()
    if before.endswith('"'):
        quote = text.rindex('"', 0, offset)
        return ParseError(
            quote, 'This quote ends the string, but more follows. Write \\" for the sign itself.'
        )
    if text.startswith('"', offset):
        return ParseError(offset, "This string has no msgid or msgstr before it.")
    return ParseError(offset, "A line starts with msgctxt, msgid, msgid_plural, msgstr, a quote or #.")


def _unfinished(text: str, offset: int) -> ParseError:
    if text.startswith("\\", offset):
        return ParseError(offset, "This backslash starts no escape. Write \\\\ for the sign itself.")
    return ParseError(offset, "This string is not closed with a quote.")


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    lines = [line for line in map(str.strip, head) if line and line[0] != "#"]
    return bool(lines and _FIRST_ENTRY.match(lines[0])) and any(line.startswith("msgstr") for line in lines)


def _holds(head: Sequence[str], options: ReadOptions) -> frozenset[Role]:
    """The sides in a PO file. A template, with no language and no translation, holds only the source."""
    try:
        translated = any(record[HYPOTHESIS].text for record in _records("\n".join(head), []))
    except ParseError:  # the head may end anywhere
        translated = False
    is_draft = translated or any(map(_SIGN_OF_WORK.search, head))
    return frozenset({"hypothesis", "source"} if is_draft else {"source"})


PO = Format(_parse, recognises=_recognises, holds=_holds)
