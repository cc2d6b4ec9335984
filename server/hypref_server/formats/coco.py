"""Image captions: COCO's annotation file, its list of results, or an object from images to captions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from hypref_server.errors import InputError
from hypref_server.formats.codec import FIXED
from hypref_server.formats.ids import id_text
from hypref_server.formats.json_values import (
    by_key,
    check_depth,
    field_of,
    fields_of,
    items,
    members,
    past_space,
    value_at,
)
from hypref_server.formats.keys import known
from hypref_server.formats.model import (
    HYPOTHESIS,
    ID,
    Column,
    Field,
    Format,
    Parsed,
    ParseError,
    Record,
    numbered_reference,
)
from hypref_server.formats.segments import ReadOptions, Role

_Image = tuple[Field, list[Field]]  # its id and captions
_ANNOTATION_FILE = re.compile(r'\s*\{\s*"(?:info|images|annotations|licenses|type)"')
_LIST_OF_OBJECTS = re.compile(r'"(?:images|annotations|licenses)"\s*:\s*\[\s*[{\]]')
_CAPTION_OBJECT = re.compile(r'\s*\{\s*"[^"]*"\s*:\s*(?:\[\s*)?"')


def _listed(text: str, start: int) -> Iterator[_Image]:
    for item in items(text, start):
        values = by_key(text, item.start) if text[item.start] == "{" else {}
        if "image_id" not in values or "caption" not in values:
            raise ParseError(item.start, 'A COCO caption is an object with "image_id" and "caption".')
        yield field_of(text, values["image_id"]), fields_of(text, values["caption"])


def _images(text: str) -> Iterator[_Image]:
    check_depth(text)
    start = past_space(text)
    if (rest := past_space(text, value_at(text, start).end)) < len(text):
        raise ParseError(rest, "Not valid JSON: more follows its end.")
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
    return field._replace(text=id_text(field), codec=FIXED)


def _references(images: Iterable[_Image]) -> Iterator[Record]:
    grouped: dict[str, _Image] = {}
    for id, captions in images:
        grouped.setdefault(id_text(id), (id, []))[1].extend(captions)
    for id, captions in grouped.values():
        columns = {numbered_reference(number): caption for number, caption in enumerate(captions, 1)}
        yield {ID: _as_id(id), **columns}


def _drafts(images: Iterable[_Image], notices: list[str]) -> Iterator[Record]:
    """An image that is listed twice stays so, to be reported as a duplicate."""
    for id, captions in images:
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


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    text = "\n".join(head)
    if re.match(r"\s*\[\s*\{", text):
        return '"image_id"' in text and '"caption"' in text and not re.search(r'"(?:refs?|references)"', text)
    if _ANNOTATION_FILE.match(text) and _LIST_OF_OBJECTS.search(text):
        return True
    if not name.endswith(".json") or not _CAPTION_OBJECT.match(text) or re.search(r"\}\s*\n\s*\{", text):
        return False
    keys: list[str] = []
    with suppress(ParseError, InputError):  # the head may be cut off, or half typed
        check_depth(text)
        keys.extend(key.string or "" for key, _ in members(text, past_space(text)))
    return 4 * known(keys, ReadOptions()) < max(1, len(keys))  # else it is a single record


COCO = Format("coco", _parse, recognises=_recognises)
