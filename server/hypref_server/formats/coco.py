"""JSON that is looked up by key: COCO's captions, an object from images to captions, or a flat catalogue."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from hypref_server.errors import InputError, ParseError
from hypref_server.formats.base import (
    HYPOTHESIS,
    ID,
    Column,
    Field,
    Format,
    Parsed,
    Record,
    numbered_reference,
)
from hypref_server.formats.by_line import filled
from hypref_server.formats.codec import FIXED
from hypref_server.formats.ids import id_text
from hypref_server.formats.json_values import (
    Value,
    by_key,
    check_depth,
    field_of,
    fields_of,
    items,
    members,
    past_space,
    value_at,
)
from hypref_server.formats.key_names import is_hypothesis, is_reference, known, listed
from hypref_server.formats.segments import ReadOptions, Role, Traits

_Image = tuple[Field, list[Field]]  # its id and captions
_ANNOTATION_FILE = re.compile(r'\s*\{\s*"(?:info|images|annotations|licenses|type)"')
_LIST_OF_OBJECTS = re.compile(r'"(?:images|annotations|licenses)"\s*:\s*\[\s*[{\]]')
_ADVICE = "Write one record for each segment."
_IMAGE = re.compile(r"(?i).*\.(?:jpe?g|png|gif|webp|bmp)|(?:coco|image|img|pic|photo|video|frame).*\d|\d{4,}")


def _listed(text: str, start: int) -> Iterator[_Image]:
    for item in items(text, start):
        values = by_key(text, item.start) if text[item.start] == "{" else {}
        if "image_id" not in values or "caption" not in values:
            raise ParseError(item.start, 'A COCO caption is an object with "image_id" and "caption".')
        yield field_of(text, values["image_id"]), fields_of(text, values["caption"])


def _checked_start(text: str) -> int:
    """Where the one value of a valid JSON text starts."""
    check_depth(text)
    start = past_space(text)
    if (rest := past_space(text, value_at(text, start).end)) < len(text):
        raise ParseError(rest, "Not valid JSON: more follows its end.")
    return start


def _images(text: str) -> Iterator[_Image]:
    start = _checked_start(text)
    if text[start] == "[":
        return _listed(text, start)
    if text[start] != "{":
        raise ParseError(start, "A caption file is a JSON list or object.")
    pairs = list(members(text, start))
    for key, value in pairs:
        if key.string == "annotations" and text[value.start] == "[":
            return _listed(text, value.start)
    if _ANNOTATION_FILE.match(text) and _LIST_OF_OBJECTS.search(text):
        raise InputError('It has no "annotations", so it holds no captions.')
    return ((field_of(text, key), fields_of(text, value)) for key, value in pairs)


def _as_id(field: Field) -> Field:
    return field._replace(text=id_text(field.text), codec=FIXED)


def _references(images: Iterable[_Image]) -> Iterator[Record]:
    grouped: dict[str, _Image] = {}
    for id, captions in images:
        grouped.setdefault(id_text(id.text), (id, []))[1].extend(captions)
    for id, captions in grouped.values():
        columns = {numbered_reference(number): caption for number, caption in enumerate(captions, 1)}
        yield {ID: _as_id(id), **columns}


def _drafts(images: Iterable[_Image], notices: list[str]) -> Iterator[Record]:
    """An image that is listed twice stays so, to be reported as a duplicate."""
    for id, captions in images:
        if len(captions) > 1 and not (_IMAGE.fullmatch(id.text) or id.text.isdigit()):
            raise InputError(f'It is one JSON object whose "{id.text[:60]}" is a list. {_ADVICE}')
        if len(captions) > 1:
            notices[:] = ["Where an image has a list of captions, only the first is scored."]
        record: dict[Column, Field] = {ID: _as_id(id)}
        yield record | {HYPOTHESIS: captions[0]} if captions else record


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    images = _images(text) if text.strip() else iter(())
    if role == "reference":
        return Parsed(_references(images), (ID, numbered_reference(1)), profile="caption")
    notices: list[str] = []
    return Parsed(_drafts(images, notices), (ID, HYPOTHESIS), notices=notices, profile="caption")


def _parse_catalog(text: str, role: Role, options: ReadOptions) -> Parsed:
    return Parsed(_messages(text), (ID, HYPOTHESIS))


def _messages(text: str) -> Iterator[Record]:
    start = _checked_start(text)
    if text[start] != "{":
        raise ParseError(start, "A catalogue is a JSON object from keys to texts.")
    pairs = [(key, value) for key, value in members(text, start) if not _is_metadata(key)]
    if others := [key.string or "" for key, value in pairs if not _is_text(text, value)]:
        cause = f"it has no text at {listed(others[:3])}"
        raise InputError(f"This is a nested catalogue or other JSON that hypref does not read: {cause}.")
    return ({ID: _as_id(field_of(text, key)), HYPOTHESIS: field_of(text, value)} for key, value in pairs)


def _is_metadata(key: Value) -> bool:
    """Flutter's notes for translators, and a schema's address."""
    return (key.string or "").startswith(("@", "$schema"))


def _is_text(text: str, value: Value) -> bool:
    return text[value.start] in '"n'


def _members_of(head: Sequence[str]) -> list[tuple[str, str]]:
    """If a file is one JSON object and no record of a test set: its keys, and how their values open."""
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
    """A catalogue may well have a `text` or a `source` among its keys."""
    keys, count = [key for key, _ in found], known((key for key, _ in found), ReadOptions())
    has_side = any(is_hypothesis(key) or is_reference(key) for key in keys)
    mixed = len({opener for _, opener in found}) > 1  # Whisper's: a text, its segments and a language
    return count == len(keys) or (count > 0 and 4 * count >= len(keys) and (has_side or mixed))


def _is_coco_file(head: Sequence[str]) -> bool:
    text = "\n".join(head)
    if re.match(r"\s*\[\s*\{", text):
        return '"image_id"' in text and '"caption"' in text and not re.search(r'"(?:refs?|references)"', text)
    return bool(_ANNOTATION_FILE.match(text) and _LIST_OF_OBJECTS.search(text))


def _has_captions(head: Sequence[str]) -> bool:
    """Only images, and lists of references, tell an object of captions from a catalogue."""
    found = _members_of(head)
    if (
        not found
        or any(opener not in '"[' for _, opener in found)
        or re.search(r":\s*\[\s*\{", "".join(head[:3]))
    ):
        return False
    return 2 * sum(opener == "[" or bool(_IMAGE.fullmatch(key)) for key, opener in found) > len(found)


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    if _is_coco_file(head):
        return True
    beside_captions = any(_is_coco_file(other) or _has_captions(other) for other in partner_heads)
    return _is_one_value(name, head) and (
        _has_captions(head) or (beside_captions and bool(_members_of(head)))
    )


def _recognises_catalog(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    """Any other object that is no record is taken too, so that it is refused by name."""
    return _is_one_value(name, head) and any(opener != "[" for _, opener in _members_of(head))


def _is_one_value(name: str, head: Sequence[str]) -> bool:
    """Whether a file that opens an object is JSON as a whole, and not text whose first line is."""
    lines = filled(head)
    return name.endswith((".json", ".arb")) or len(lines) == 1 or lines[0].strip() == "{"


COCO = Format(_parse, recognises=_recognises, traits=Traits(json_object=True, annotation_files=True))
CATALOG = Format(_parse_catalog, recognises=_recognises_catalog, traits=Traits(json_object=True))
