"""Finding words that a judge or a colleague has quoted from a segment, without offsets to trust."""

import re
import unicodedata
from collections.abc import Sequence

Span = tuple[int, int]

_QUOTATION_MARKS = "\"'`“”„‘’‚«»「」"
_ELLIPSIS = re.compile(r"\[?(?:\.{3}|…)\]?")


def occurrences(text: str, quote: str) -> list[Span]:
    """Where a quote stands in a text: letter for letter if it can be, and as whole words if it can be."""
    if not quote:
        return []
    bare = quote.strip().strip(_QUOTATION_MARKS).strip()
    if not bare:
        return [found.span() for found in re.finditer(re.escape(quote.strip() or quote), text)]
    for pattern in (re.escape(quote.strip()), _loose(quote.strip()), _loose(bare)):
        if spans := [found.span() for found in re.finditer(pattern, text)]:
            return [span for span in spans if _is_whole(text, span)] or spans
    return _around_ellipsis(text, bare)


def nearest(spans: Sequence[Span], offset: int) -> Span | None:
    return min(spans, key=lambda span: abs(span[0] - offset), default=None)


def trimmed(text: str, span: Span) -> Span:
    """A span without the space that a subword tokeniser counts as part of the next word."""
    marked = text[slice(*span)]
    start = span[0] + len(marked) - len(marked.lstrip())
    return (start, start + len(marked.strip())) if marked.strip() else span


def _loose(quote: str) -> str:
    """A pattern for a quote in any case, spacing, Unicode form and style of quotation marks."""

    def piece(character: str) -> str:
        if character == " ":
            return r"\s+"
        if character in _QUOTATION_MARKS:
            return f"[{_QUOTATION_MARKS}]"
        return f"(?:{re.escape(character)}|{re.escape(unicodedata.normalize('NFD', character))})"

    return "(?i)" + "".join(map(piece, unicodedata.normalize("NFC", " ".join(quote.split()))))


def _is_whole(text: str, span: Span) -> bool:
    start, end = span
    return not any(at > 0 and at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end))


def _around_ellipsis(text: str, quote: str) -> list[Span]:
    """The stretch that a quote such as `hat … gesehen` covers."""
    parts = [part for part in _ELLIPSIS.split(quote) if part.strip()]
    if not parts or parts == [quote]:
        return []
    first, last = occurrences(text, parts[0]), occurrences(text, parts[-1])
    if len(parts) == 1 or not first:
        return first
    return [(first[0][0], end) for start, end in last if start >= first[0][1]][:1]
