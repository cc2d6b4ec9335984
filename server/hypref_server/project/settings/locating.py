"""Where in a settings file a mistake stands. No TOML parser says where a key is."""

import re
import tomllib
from collections.abc import Callable, Mapping
from typing import Any

from hypref_server.files.document import Place

_MOST_LINES = 600  # the search takes time in their square
_SYNTAX_PLACE = re.compile(r"\s*\(at (?:line (\d+), column (\d+)|end of document)\)")


def syntax_fault(message: str, lines: list[str]) -> tuple[str, Place]:
    found = _SYNTAX_PLACE.search(message)
    place = Place(int(found[1]) - 1, int(found[2]) - 1) if found and found[1] else Place(len(lines) - 1, 0)
    return _SYNTAX_PLACE.sub("", message), place


def key_span(
    lines: list[str], message: str, fault_of: Callable[[Mapping[str, Any]], str | None]
) -> tuple[Place, Place]:
    """The statement after the longest beginning of the file that does not have this fault."""
    line = 0
    for count in range(len(lines) - 1, 0, -1) if len(lines) <= _MOST_LINES else ():
        try:
            if fault_of(tomllib.loads("\n".join(lines[:count]))) != message:
                line = count
                break
        except tomllib.TOMLDecodeError:
            continue
    text = lines[line]
    # Within the line, the name that the message quotes; else the key.
    quoted = re.search(r"'(?:[\w-]+\.)*([^']+)'", message)
    named = quoted and re.search(rf"(?<![\w-]){re.escape(quoted[1])}(?![\w-])", text)
    start, end = found.span() if (found := named or re.search(r"[^\s=]+", text)) else (0, 0)
    return Place(line, start), Place(line, end)
