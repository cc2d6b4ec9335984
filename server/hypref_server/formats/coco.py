"""COCO's captions, or a JSON object from images to captions."""

import re
from collections.abc import Iterable, Iterator, Sequence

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
from hypref_server.formats.catalog import as_id, checked_start, is_one_value, members_of
from hypref_server.formats.json_values import by_key, field_of, fields_of, items, members
from hypref_server.formats.records import id_text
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


def _images(text: str) -> Iterator[_Image]:
    start = checked_start(text)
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


def _references(images: Iterable[_Image]) -> Iterator[Record]:
    grouped: dict[str, _Image] = {}
    for id, captions in images:
        grouped.setdefault(id_text(id.text), (id, []))[1].extend(captions)
    for id, captions in grouped.values():
        columns = {numbered_reference(number): caption for number, caption in enumerate(captions, 1)}
        yield {ID: as_id(id), **columns}


def _drafts(images: Iterable[_Image], notices: list[str]) -> Iterator[Record]:
    """A record for each image. One that is listed twice stays so, to be reported as a duplicate."""
    for id, captions in images:
        if len(captions) > 1 and not (_IMAGE.fullmatch(id.text) or id.text.isdigit()):
            raise InputError(f'It is one JSON object whose "{id.text[:60]}" is a list. {_ADVICE}')
        if len(captions) > 1:
            notices[:] = ["Where an image has a list of captions, only the first is scored."]
        record: dict[Column, Field] = {ID: as_id(id)}
        yield record | {HYPOTHESIS: captions[0]} if captions else record


def _parse(text: str, role: Role, options: ReadOptions) -> Parsed:
    images = _images(text) if text.strip() else iter(())
    if role == "reference":
        return Parsed(_references(images), (ID, numbered_reference(1)), profile="caption")
    notices: list[str] = []
    return Parsed(_drafts(images, notices), (ID, HYPOTHESIS), notices=notices, profile="caption")


def _is_coco_file(head: Sequence[str]) -> bool:
    text = "\n".join(head)
    if re.match(r"\s*\[\s*\{", text):
        return '"image_id"' in text and '"caption"' in text and not re.search(r'"(?:refs?|references)"', text)
    return bool(_ANNOTATION_FILE.match(text) and _LIST_OF_OBJECTS.search(text))


def _has_captions(head: Sequence[str]) -> bool:
    """Whether an object holds captions. Only images, and lists of references, tell it from a catalogue."""
    found = members_of(head)
    has_records = re.search(r":\s*\[\s*\{", "".join(head[:3]))
    if not found or has_records or any(opener not in '"[' for _, opener in found):
        return False
    return 2 * sum(opener == "[" or bool(_IMAGE.fullmatch(key)) for key, opener in found) > len(found)


def _recognises(name: str, head: Sequence[str], partner_heads: Sequence[Sequence[str]]) -> bool:
    if _is_coco_file(head):
        return True
    beside_captions = any(_is_coco_file(other) or _has_captions(other) for other in partner_heads)
    return is_one_value(name, head) and (_has_captions(head) or (beside_captions and bool(members_of(head))))


COCO = Format(_parse, recognises=_recognises, traits=Traits(json_object=True, annotation_files=True))
