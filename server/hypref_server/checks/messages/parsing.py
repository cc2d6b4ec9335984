"""Parses a message once, with the readers that its syntax calls for."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from hypref.text.words import Span
from hypref_server.checks.messages.icu import CHOICE, IcuMessage, read_icu
from hypref_server.checks.messages.literals import read_markdown, read_rst
from hypref_server.checks.messages.message import Message, MessageCode, Placeholder, blanked
from hypref_server.checks.messages.printf import read_printf
from hypref_server.checks.messages.syntaxes import Syntax, syntax_of
from hypref_server.checks.messages.tags import read_tags
from hypref_server.checks.messages.variables import read_fields, read_java_fields, read_variables
from hypref_server.formats.facts import SegmentFacts

_SIGN_OF_CODE = re.compile(r"[%#\[${}<`|;]")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,10}\d{0,2}|#\d{1,7}|#x[\da-fA-F]{1,6});")
_DOUBLE_BRACES = re.compile(r"\{\{[^{}]*\}\}")
_FORM = re.compile(r"(?:\|\||[^|])+")
_INTERVAL = re.compile(
    r"\s*(?:\{[\d\s,.-]+\}|[\[\]]\s*(?:-Inf|[\d.-]+)\s*,\s*(?:\+?Inf|\*|[\d.-]+)\s*[\[\]])"
)
_COUNT = re.compile(r"(?:(?<![a-zA-Z])count|Count)(?![a-z])|^\W*(?:L?n|num\w*)\W*$")
MOST_FORMS = 10  # in a message of Symfony's
_LONGEST_LABEL = 120  # characters; a longer text has no accelerator
_LONGEST_KEPT = 500  # characters


def parse_message(text: str, facts: SegmentFacts) -> Message:
    syntax = syntax_of(facts)
    if not facts.protected and not _SIGN_OF_CODE.search(text):  # as in most labels of a menu
        return Message(accelerators=_accelerators(text, syntax.accelerator))
    return (_parse_again if len(text) <= _LONGEST_KEPT else _parse)(text, syntax, facts.protected)


def _parse(text: str, syntax: Syntax, protected: tuple[str, ...]) -> Message:
    icu = read_icu(text) if _is_icu(text, syntax) else None
    codes = [_protected(text, protected), *_read(text, syntax, icu)]
    placeholders = tuple(sorted((p for code in codes for p in code.placeholders), key=lambda p: p.start))
    spans = [span for code in codes for span in code.spans]
    accelerators = _accelerators(blanked(text, spans), syntax.accelerator)
    forms = plural_forms(text) if not icu and "|" in text and _has_forms(text, placeholders) else []
    if forms:
        between = zip([0, *(end for _, end in forms)], (start for start, _ in forms), strict=False)
        spans += between
        placeholders = tuple(p for p in placeholders if any(a <= p.start < b for a, b in forms))
    asides = icu.asides if icu else [(0, forms[-1][0])] if forms else ()
    faults = [fault for code in codes for fault in code.faults]
    return Message(placeholders, spans, faults, accelerators, icu, forms, asides)


_parse_again = lru_cache(maxsize=1024)(_parse)  # a project has each source once for every language


def _read(text: str, syntax: Syntax, icu: IcuMessage | None) -> Iterator[MessageCode]:
    """The code of each syntax. Each reader sees the text without what those before it have taken."""
    if "rst" in syntax.others:
        yield (literals := read_rst(text))
        text = text if syntax.flagged else blanked(text, literals.spans)
    elif "markdown" in syntax.others:
        yield read_markdown(text)
    if "<" in text:
        yield read_tags(text)
    if "&" in text:
        yield MessageCode(rest=tuple(entity.span() for entity in _ENTITY.finditer(text)))
    if icu:
        yield icu.code
        text = text if icu.code.faults else blanked(text, icu.code.spans)
    elif syntax.braces not in ("", "icu"):
        yield (
            fields := read_java_fields(text) if syntax.braces == "java" else read_fields(text, syntax.braces)
        )
        text = blanked(text, fields.spans).replace("{", " ")
    if "printf" in syntax.flagged and "%" in text:
        yield (directives := read_printf(text, syntax.printf))._replace(faults=())
        text = blanked(text, directives.spans)
    yield (variables := read_variables(text, syntax))
    if syntax.printf and "printf" not in syntax.flagged and "%" in text:
        yield read_printf(blanked(text, variables.spans), syntax.printf, by_sight=True)._replace(faults=())


def _is_icu(text: str, syntax: Syntax) -> bool:
    if "{" not in text and "}" not in text:
        return False
    if syntax.braces == "icu" and not _DOUBLE_BRACES.search(text):
        return True
    return not ("braces" in syntax.flagged and syntax.braces != "icu") and CHOICE.search(text) is not None


def _protected(text: str, stretches: Sequence[str]) -> MessageCode:
    found = (match for stretch in stretches for match in re.finditer(re.escape(stretch), text))
    return MessageCode(tuple(Placeholder(match[0], *match.span(), "protected") for match in found))


@cache
def _accelerator(sign: str) -> re.Pattern[str]:
    """A doubled sign is the sign itself, and one in an address, a path or "R&D" is part of that."""
    in_name = r"[A-Z]&[A-Z](?![a-z])|" if sign == "&" else ""
    return re.compile(rf"{sign}{sign}|{in_name}(?<!\S)\S*?(?:://|@\w|=\w|\w\.[a-z])\S*|({sign})(?=[^\W_])")


def _accelerators(words: str, sign: str) -> list[int]:
    if not sign or sign not in words or len(words) > _LONGEST_LABEL:
        return []
    return [match.start() for match in _accelerator(sign).finditer(words) if match[1]]


def plural_forms(text: str) -> list[Span]:
    """The forms that `|` parts in a message of Symfony's, each without its interval, such as `]1,Inf[`."""
    forms = []
    for form in _FORM.finditer(text):
        interval = _INTERVAL.match(text, *form.span())
        forms.append((interval.end() if interval else form.start(), form.end()))
    return forms


def _has_forms(text: str, placeholders: Sequence[Placeholder]) -> bool:
    """Whether `|` parts plural forms, and not the parts of a title or the choices of a usage line."""
    forms = plural_forms(text)
    if not 2 <= len(forms) <= MOST_FORMS:
        return False
    variables = [each for each in placeholders if each.kind == "variable"]
    first, *_, last = ({each.name for each in variables if start <= each.start < end} for start, end in forms)
    return bool(_INTERVAL.match(text) or first & last or any(map(_COUNT.search, last)))


def is_count(placeholder: Placeholder) -> bool:
    """Whether a placeholder looks like the number by which a plural form is chosen."""
    return placeholder.type.startswith(("integer", "unsigned")) or _COUNT.search(placeholder.name) is not None
