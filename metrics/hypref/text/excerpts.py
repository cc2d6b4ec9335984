"""Short quotations of users' text, for messages."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice

_REFERENCE_OR_QUOTE = re.compile(r"“[^”]*”|\b(the reference)\b")


def shorten(text: str, limit: int) -> str:
    """`text` on one line, with its middle left out if it is longer than `limit`."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    half = max(1, (limit - 1) // 2)
    head, tail = text[:half], text[-half:]
    whole_head, whole_tail = head.rpartition(" ")[0], tail.partition(" ")[2]
    # A space beside the dots says that the word there is whole.
    start = f"{whole_head} " if whole_head else head
    end = f" {whole_tail}" if whole_tail else tail
    return f"{start}…{end}"


def quote(text: str, limit: int = 40) -> str:
    return f"“{shorten(text, limit)}”"


def naming_reference(remark: str, name: str | None) -> str:
    """A remark with a reference's `name` in place of "the reference", except within quoted words."""
    return _REFERENCE_OR_QUOTE.sub(lambda found: name if found[1] else found[0], remark) if name else remark


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def first_few(labels: Iterable[str], most: int) -> str:
    """The first labels with commas between them, and dots if there are more: `a, b, c, …`."""
    shown = list(islice(labels, most + 1))
    return ", ".join(shown if len(shown) <= most else [*shown[:most], "…"])


def in_words(labels: Sequence[str]) -> str:
    return f"{', '.join(labels[:-1])} and {labels[-1]}" if len(labels) > 1 else labels[0]
