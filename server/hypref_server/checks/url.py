"""`url`: a web or e-mail address of the source that is changed or lost."""

import re
from collections.abc import Iterable, Iterator

from hypref.text.excerpts import quote
from hypref_server.checks.base import Correction, Finding, against_source
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.screening import SegmentColumns, screened_by
from hypref_server.formats.facts import base_language

_ADDRESS = re.compile(
    r"(?:(?<![A-Za-z])(?:https?|ftp)://|(?<![A-Za-z./])www\.)[A-Za-z0-9][!#-&(-;=?-\[\]_a-z~\xc0-\u024f]*"
    r"|(?<![A-Za-z0-9.+_-])[A-Za-z0-9.+_-]{1,64}@[A-Za-z0-9-]+(?:\.[A-Za-z0-9-]+)*\.[A-Za-z]{2,}"
)
_SIGNS = "://", "@", "www."
_PARTS = re.compile(r"[/._=?&-]")
_MOST = 50  # addresses of one text


def _with_addresses(columns: SegmentColumns) -> Iterable[int]:
    return columns.sources.containing(*_SIGNS)


@screened_by(_with_addresses)
@against_source
def check_url(own: TokenizedText, source: TokenizedText) -> Iterator[Finding]:
    if not any(map(source.text.__contains__, _SIGNS)):
        return
    mine, theirs = _addresses(own.text), _addresses(source.text)
    new = [address for address in mine if address not in theirs]
    for address, (start, end) in theirs.items():
        # One in a tag's attribute is `placeholder`'s.
        if address in mine or _is_in_tag(source.text, start):
            continue
        wanted = source.text[start:end]
        changed = next(
            (each for each in new if ("://" in each) == ("://" in address)), new[0] if new else None
        )
        if changed is None:
            message = f"{quote(wanted, 60)} from the source is missing."
            yield Finding("url", "warning", message, *own.last_word, subject=address)
            continue
        new.remove(changed)
        if not _is_localised(changed, address, own) and not _has_ending(changed, address):
            place = mine[changed]
            message = f"{quote(own.text[slice(*place)], 60)} here, but the source has {quote(wanted, 60)}."
            correction = Correction(f"Use the source's {quote(wanted, 60)}", *place, wanted)
            yield Finding("url", "warning", message, *place, subject=address, correction=correction)


def _addresses(text: str) -> dict[str, tuple[int, int]]:
    """Where each address stands, without the punctuation of the sentence around it."""
    found = {}
    for match, _ in zip(_ADDRESS.finditer(text), range(_MOST), strict=False):
        address = match[0].partition("](")[0].rstrip(".,;:!?*_")
        while address[-1] in ")]" and address.count(address[-1]) > address.count("(["[address[-1] == "]"]):
            address = address[:-1].rstrip(".,;:!?")
        key = address.rstrip("/") if "/" in address else address.lower()
        found[key] = match.start(), match.start() + len(address)
    return found


def _is_in_tag(text: str, start: int) -> bool:
    starts_value = text.endswith(('="', "='", '="mailto:'), 0, start)
    return starts_value and text.rfind("<", 0, start) > text.rfind(">", 0, start)


def _is_localised(address: str, original: str, own: TokenizedText) -> bool:
    """Whether an address leads to the same site in the reader's language, as `/de/` for `/en/` does."""
    mine, theirs = (set(_PARTS.split(each.lower())) for each in (address, original))
    language = base_language(own.facts.languages.target)
    is_marked = language in mine - theirs if language else "en" in theirs - mine
    return is_marked and "@" not in original


def _has_ending(address: str, original: str) -> bool:
    """Whether an address only has a case ending, joined on as in Finnish or Hungarian."""
    return (
        address.startswith(original)
        and re.fullmatch(r"[:-][^\W\d]{1,5}", address[len(original) :]) is not None
    )
