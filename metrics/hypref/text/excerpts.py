"""Short quotations of users' text, for messages."""


def shorten(text: str, limit: int) -> str:
    """`text` on one line, with its middle left out if it is longer than `limit`."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    head = limit // 2
    return f"{text[:head].rstrip()}…{text[len(text) - (limit - head - 1) :].lstrip()}"


def quote(text: str, limit: int = 40) -> str:
    return f"“{shorten(text, limit)}”"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
