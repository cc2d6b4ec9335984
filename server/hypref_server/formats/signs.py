"""A glance at a file's name and first lines, which no file that a format recognises can fail.

A format's module is loaded only once its sign is seen, so plain text waits for few of them.
"""

from collections.abc import Callable, Sequence

Sign = Callable[[str, Sequence[str]], bool]


def always(name: str, head: Sequence[str]) -> bool:
    return True


def opens_a_tag(name: str, head: Sequence[str]) -> bool:
    return _first_character(head) == "<"


def opens_json(name: str, head: Sequence[str]) -> bool:
    return name.endswith(".json") or _first_character(head) in ("{", "[")


def has_msgstr(name: str, head: Sequence[str]) -> bool:
    return "msgstr" in "".join(head)


def has_a_scored_tag(name: str, head: Sequence[str]) -> bool:
    return any(line[:2] in ("D-", "H-") and line[2:3].isdigit() for line in head)


def has_a_blank_line(name: str, head: Sequence[str]) -> bool:
    return not all(map(str.strip, head[:-1]))


def _first_character(head: Sequence[str]) -> str:
    return next(filter(None, map(str.lstrip, head)), "")[:1]
