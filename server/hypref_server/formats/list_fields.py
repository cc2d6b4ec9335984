"""Fields whose text is a printed list, `['a', 'b']`, as pandas and lm-evaluation-harness write references."""

import ast
import re
import warnings
from collections.abc import Sequence

from hypref_server.errors import ParseError
from hypref_server.formats.base import Field
from hypref_server.formats.codec import FIXED, OffsetMap, Reparsed

_STRING = re.compile(r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+" """.strip())
_LIST = re.compile(rf"\s*\[\s*(?:(?:{_STRING.pattern})[\s,]*+)*+\]\s*")  # numpy prints no commas


def are_lists(values: Sequence[str]) -> bool:
    """Whether a key's first values are all printed lists, blank ones aside."""
    filled = [value for value in values if value.strip()]
    return any(map(_STRING.search, filled)) and all(map(_LIST.fullmatch, filled))


def items_of(value: str) -> list[str]:
    return [_decoded(string) for string in _STRING.findall(value)]


def item_fields(field: Field, raw: str) -> list[Field]:
    """A field for each item of a field that should be a list. `raw` is the field as it is written."""
    if not field.text.strip():
        return [field._replace(codec=Reparsed(field.codec))]
    if not _LIST.fullmatch(field.text):
        raise ParseError(field.start, "This is no list of texts in quotes, as it is in the records above.")
    offsets = OffsetMap(raw, field.codec)
    return [
        Field(
            field.start + offsets.raw_start(string.start() + 1),
            field.start + offsets.raw_end(string.end() - 1),
            _decoded(string[0]),
            Reparsed(field.codec),
        )
        for string in _STRING.finditer(field.text)
    ] or [Field(field.start, field.start, "", FIXED)]


def _decoded(string: str) -> str:
    """Python's escapes include JSON's."""
    if "\\" not in string:
        return string[1:-1]
    try:
        with warnings.catch_warnings(action="ignore"):  # of a backslash that escapes nothing
            text: str = ast.literal_eval(string)
    except (SyntaxError, ValueError):
        return string[1:-1]
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
