"""A JSON catalogue: one object from keys to texts, flat or nested; Flutter's ARB and Chrome's too."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from hypref_server.errors import InputError, ParseError
from hypref_server.formats.base import HYPOTHESIS, ID, Field, Format, Parsed, filled
from hypref_server.formats.codec import FIXED
from hypref_server.formats.facts import (
    PLURAL_CATEGORIES,
    Languages,
    LengthLimit,
    PluralForm,
    SegmentFacts,
    limit_in,
)
from hypref_server.formats.json_values import (
    Value,
    by_key,
    check_depth,
    field_of,
    items,
    members,
    openers,
    past_space,
    plain_value,
    sole_value,
)
from hypref_server.formats.key_names import is_hypothesis, is_reference, known, listed
from hypref_server.formats.locales import is_locale
from hypref_server.formats.message_keys import plural_key
from hypref_server.formats.records import id_text
from hypref_server.formats.segments import ReadOptions, Role, Traits

# The keys of a message that is an object: in Chrome's extensions, FormatJS and Transifex.
_MESSAGES = frozenset({"message", "defaultMessage", "string"})
_NOTES = frozenset({"description", "placeholders", "developer_comment", "context", "character_limit", "id"})
_WIDEST_RECORD = 12  # keys
_TRANSLATED = SegmentFacts("translated")


def checked_start(text: str) -> int:
    """Where the one value of a valid JSON text starts."""
    return sole_value(text, "Not valid JSON: more follows its end.").start


def as_id(field: Field) -> Field:
    return field._replace(text=id_text(field.text), codec=FIXED)


class _Leaf(NamedTuple):
    """A value that is no object or list, wherever it stands."""

    id: str  # its path: `menu.file.open`, `planets.0`
    key: Value  # where that is marked
    value: Value
    in_record: bool = False  # beside keys such as `hyp` and `ref`
    limit: LengthLimit | None = None


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    start = checked_start(text)
    if text[start] != "{":
        raise ParseError(start, "A catalogue is a JSON object from keys to texts.")
    pairs = list(members(text, start))
    entries = [(key, value) for key, value in pairs if not _is_metadata(key)]
    leaves = _described_messages(text, entries) or list(_leaves(text, entries, ""))
    messages = [leaf for leaf in leaves if text[leaf.value.start] in '"n']
    _refuse_other_data(leaves, messages)
    records = [{ID: _id_field(leaf), HYPOTHESIS: field_of(text, leaf.value)} for leaf in messages]
    plurals = _plural_forms([leaf.id for leaf in messages])
    facts = [
        SegmentFacts("translated", plural=plurals.get(leaf.id), limit=leaf.limit)
        if leaf.limit or leaf.id in plurals
        else _TRANSLATED
        for leaf in messages
    ]
    locale = next((value.string or "" for key, value in pairs if key.string == "@@locale"), "")
    return Parsed(records, (ID, HYPOTHESIS), languages=Languages(target=locale), facts=facts)


def _is_metadata(key: Value) -> bool:
    """Whether a key holds Flutter's or MediaWiki's notes for translators, or a schema's address."""
    return (key.string or "").startswith(("@", "$schema"))


def _id_field(leaf: _Leaf) -> Field:
    quote = leaf.key.string is not None
    return Field(leaf.key.start + quote, leaf.key.end - quote, leaf.id, FIXED)


def _leaves(text: str, entries: Sequence[tuple[Value, Value]], path: str) -> Iterator[_Leaf]:
    is_nested = bool(path) and 1 < len(entries) <= _WIDEST_RECORD
    in_record = is_nested and _is_record([(key.string or "", text[value.start]) for key, value in entries])
    for number, (key, value) in enumerate(entries):
        id = path + (str(number) if key.string is None else id_text(field_of(text, key).text))
        if text[value.start] == "{":
            yield from _leaves(text, list(members(text, value.start)), f"{id}.")
        elif text[value.start] == "[":
            listed_values = [(Value(each.start, each.start, None), each) for each in items(text, value.start)]
            yield from _leaves(text, listed_values, f"{id}.")
        else:
            yield _Leaf(id, key, value, in_record)


def _described_messages(text: str, entries: Sequence[tuple[Value, Value]]) -> list[_Leaf]:
    """The messages of a file in which each is an object with notes for translators, as Chrome's are."""
    leaves = []
    for key, value in entries:
        parts = by_key(text, value.start) if text[value.start] == "{" else {}
        own = [parts[name] for name in parts.keys() - _NOTES]
        if len(own) != 1 or _MESSAGES.isdisjoint(parts) or text[own[0].start] in "[{":
            return []
        most = limit_in(plain_value(text, parts["character_limit"])) if "character_limit" in parts else None
        limit = LengthLimit(most) if most else None
        leaves.append(_Leaf(field_of(text, key).text, key, own[0], limit=limit))
    return leaves


def _refuse_other_data(leaves: Sequence[_Leaf], messages: Sequence[_Leaf]) -> None:
    if 2 * sum(leaf.in_record for leaf in leaves) > len(leaves) > _WIDEST_RECORD / 4:
        raise InputError(
            "It is one JSON object with records in it, which hypref does not read. "
            "Write one record for each segment."
        )
    if 3 * len(messages) < 2 * len(leaves):
        others = [leaf.id for leaf in leaves if leaf.value.string is None]
        raise InputError(f"This JSON is no catalogue of texts: it has no text at {listed(others[:3])}.")


def _plural_forms(ids: Sequence[str]) -> dict[str, PluralForm]:
    """The plural form that each key such as `file_one` is, if `file_other` is there too."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for id in ids:
        stem, form = plural_key(id) if id.endswith(PLURAL_CATEGORIES) else (id, "")
        if form and not stem.endswith("_ordinal"):  # whose categories are others
            groups[stem][form] = id
    for id in groups.keys() & set(ids):  # i18next falls back on the bare key
        groups[id].setdefault("one", id)
    return {
        id: PluralForm(form, tuple(forms))
        for forms in groups.values()
        if "other" in forms
        for form, id in forms.items()
    }


def members_of(head: Sequence[str]) -> list[tuple[str, str]]:
    """The keys of a file that is one JSON object and no test set's record, and how their values open."""
    return _members_in("\n".join(head))


@lru_cache(maxsize=8)  # each format that may fit a file asks, for that file and for its partners
def _members_in(text: str) -> list[tuple[str, str]]:
    found = _outer_members(text)
    return [] if _is_record(found) and not _is_namespace(text, found) else found


def _outer_members(text: str) -> list[tuple[str, str]]:
    if text.lstrip().startswith("{") and not re.search(r"\}\s*\n\s*\{", text):
        with suppress(InputError):
            check_depth(text)
            return list(openers(text, past_space(text)))
    return []


def _could_be(head: Sequence[str]) -> bool:
    """Whether a file is one object of texts. `source` and `target` may be buttons, unlike `hyp` and `ref`."""
    found = _outer_members("\n".join(head))
    keys = [key for key, _ in found]
    is_pair = any(map(is_hypothesis, keys)) and any(map(is_reference, keys))
    return bool(found) and not is_pair and all(opener in '"{' for _, opener in found)


def _is_namespace(text: str, found: Sequence[tuple[str, str]]) -> bool:
    """Whether all is within one object, like i18next's `translation`, that has more than languages in it."""
    opening = re.match(r'\s*\{\s*"[^"]*"\s*:\s*(?=\{)', text)
    if len(found) > 1 or not opening:
        return False
    inner = list(openers(text, opening.end()))
    return not _is_record(inner) and not all(is_locale(key) for key, _ in inner)


def _is_record(found: Sequence[tuple[str, str]]) -> bool:
    """Whether an object is a test set's record. A catalogue may well have a `text` or a `source` too."""
    keys, count = [key for key, _ in found], known((key for key, _ in found), ReadOptions())
    has_side = any(is_hypothesis(key) or is_reference(key) for key in keys)
    mixed = len({opener for _, opener in found}) > 1  # Whisper's: a text, its segments and a language
    return count == len(keys) or (count > 0 and 4 * count >= len(keys) and (has_side or mixed))


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    """Whether a file is a catalogue, or another object that is no record, which parsing it refuses."""
    return is_one_value(name, head) and any(opener != "[" for _, opener in members_of(head))


def is_one_value(name: str, head: Sequence[str]) -> bool:
    """Whether a file that opens an object is JSON as a whole, and not text whose first line is."""
    lines = filled(head)
    return name.endswith((".json", ".arb")) or len(lines) == 1 or lines[0].strip() == "{"


CATALOG = Format(
    _parse, recognises=_recognises, could_be=_could_be, traits=Traits(json_object=True, one_locale=True)
)
