"""A flat JSON catalogue: one object from keys to texts."""

import re
from collections.abc import Sequence
from contextlib import suppress

from hypref_server.errors import InputError, ParseError
from hypref_server.formats.base import HYPOTHESIS, ID, Field, Format, Parsed, filled
from hypref_server.formats.codec import FIXED
from hypref_server.formats.json_values import Value, check_depth, field_of, members, past_space, sole_value
from hypref_server.formats.key_names import is_hypothesis, is_reference, known, listed
from hypref_server.formats.records import id_text
from hypref_server.formats.segments import ReadOptions, Role, Traits


def checked_start(text: str) -> int:
    """Where the one value of a valid JSON text starts."""
    return sole_value(text, "Not valid JSON: more follows its end.").start


def as_id(field: Field) -> Field:
    return field._replace(text=id_text(field.text), codec=FIXED)


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    start = checked_start(text)
    if text[start] != "{":
        raise ParseError(start, "A catalogue is a JSON object from keys to texts.")
    pairs = [(key, value) for key, value in members(text, start) if not _is_metadata(key)]
    if others := [key.string or "" for key, value in pairs if text[value.start] not in '"n']:
        cause = f"it has no text at {listed(others[:3])}"
        raise InputError(f"This is a nested catalogue or other JSON that hypref does not read: {cause}.")
    records = ({ID: as_id(field_of(text, key)), HYPOTHESIS: field_of(text, value)} for key, value in pairs)
    return Parsed(records, (ID, HYPOTHESIS))


def _is_metadata(key: Value) -> bool:
    """Whether a key holds Flutter's notes for translators, or a schema's address."""
    return (key.string or "").startswith(("@", "$schema"))


def members_of(head: Sequence[str]) -> list[tuple[str, str]]:
    """The keys of a file that is one JSON object and no test set's record, and how their values open."""
    text = "\n".join(head)
    if not text.lstrip().startswith("{") or re.search(r"\}\s*\n\s*\{", text):
        return []
    with suppress(InputError):
        check_depth(text)
        found: list[tuple[str, str]] = []
        with suppress(ParseError):  # the head may be cut off, or half typed
            found.extend(
                (key.string or "", text[value.start]) for key, value in members(text, past_space(text))
            )
        return [] if _is_record(found) else found
    return []


def _is_record(found: Sequence[tuple[str, str]]) -> bool:
    """Whether an object is a test set's record. A catalogue may well have a `text` or a `source` too."""
    keys, count = [key for key, _ in found], known((key for key, _ in found), ReadOptions())
    has_side = any(is_hypothesis(key) or is_reference(key) for key in keys)
    mixed = len({opener for _, opener in found}) > 1  # Whisper's: a text, its segments and a language
    return count == len(keys) or (count > 0 and 4 * count >= len(keys) and (has_side or mixed))


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    """Whether a file is a catalogue, or another object that is no record and is to be refused by name."""
    return is_one_value(name, head) and any(opener != "[" for _, opener in members_of(head))


def is_one_value(name: str, head: Sequence[str]) -> bool:
    """Whether a file that opens an object is JSON as a whole, and not text whose first line is."""
    lines = filled(head)
    return name.endswith((".json", ".arb")) or len(lines) == 1 or lines[0].strip() == "{"


CATALOG = Format(_parse, recognises=_recognises, traits=Traits(json_object=True))
