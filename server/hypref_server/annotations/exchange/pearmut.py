"""Pearmut's files: a campaign, whose spans are pre-filled, and the log of what its raters have marked.

Its offsets count UTF-16 units, as a browser does, and include the end. One past the text is the
`[missing]` token, on which omissions are marked.
"""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from hypref_server import Json
from hypref_server.annotations.exchange.incoming import (
    UNRATED,
    Incoming,
    IncomingFile,
    choose_system,
    content_id,
    counted,
    suggestion_of,
)
from hypref_server.annotations.exchange.quotes import Span
from hypref_server.annotations.mqm import (
    OMISSION,
    UNSPECIFIED,
    imported_severity,
    is_draft_error,
    standard_name,
    typology,
)
from hypref_server.annotations.review import Review
from hypref_server.annotations.store.records import (
    Anchor,
    Record,
    field,
    new_annotation,
    new_score,
    read_record,
)
from hypref_server.errors import InputError
from hypref_server.files.utf16 import code_point_offset, utf16_length, utf16_offsets
from hypref_server.project.pairing.names import SIDECAR_SUFFIX

_PAGE = 10  # segments; Pearmut shows a document on one page
_RESET = "__RESET__"  # in place of an annotation: all that this rater did before is void
_OWN_ID = "hypref_id"  # Pearmut keeps any further key of a span

_SUPERSEDED = "Ratings that were reset or given again in Pearmut, which are left out"
_TRAINING = "Pearmut's forms, tutorials and attention checks, which are left out"
_FURTHER = "Pearmut's sliders, text fields and comments on pages, which are left out"


class _Rating(NamedTuple):
    """One system's text of an item, with what is marked on it."""

    item: Json
    system: str
    said: Json  # `error_spans`, and from a rater perhaps `score`
    rater: str | None = None  # None if the spans are only pre-filled


def is_pearmut(values: Sequence[Any]) -> bool:
    return next(_entries(values[:1]), None) is not None


def _entries(value: Any, depth: int = 0) -> Iterator[Json]:
    """The items of a campaign or the entries of a log, however they are nested in tasks and documents."""
    if isinstance(value, dict) and (
        isinstance(value.get("tgt"), dict) or {"annotation", "item_i"} <= value.keys()
    ):
        yield value
    elif depth < 8 and isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _entries(each, depth + 1)


def read_pearmut(values: Sequence[Any], name: str, system: str | None, review: Review) -> IncomingFile:
    """One system's rows: a log's as its raters' annotations and scores, and a campaign's as suggestions."""
    tally: Counter[str] = Counter()
    try:
        entries = list(_entries(list(values)))
        ratings = [*_prefilled(entries, tally), *_logged(entries, tally)]
        texts: dict[str, list[str]] = {}
        for each in ratings:
            texts.setdefault(each.system, []).append(field(each.item["tgt"], each.system, str))
        system, likest = choose_system(name, system, texts, review.evaluation)
        seen: Counter[str] = Counter()
        chosen = [each for each in ratings if each.system == system]
        rows = [row for each in chosen for row in _rows(each, review, seen, tally)]
    except (ValueError, TypeError, AttributeError, KeyError) as error:
        cause = error if isinstance(error, ValueError) else "an item is not laid out as Pearmut's are"
        raise InputError(f"{name} cannot be read: {cause}.") from error
    left_out = sum(_size(each) for each in ratings if each.system != system)
    present = sum(map(_size, chosen)) - len(rows)
    return IncomingFile(rows, left_out, counted(tally), likest, present=present)


def _size(rating: _Rating) -> int:
    return len(rating.said.get("error_spans") or ()) + (rating.said.get("score") is not None)


def _prefilled(entries: Sequence[Json], tally: Counter[str]) -> Iterator[_Rating]:
    """A campaign's items, each once, though it may stand in every rater's task."""
    for item in {json.dumps(each): each for each in entries if "tgt" in each}.values():
        tally[_TRAINING] += "validation" in item
        for system in item["tgt"] if "validation" not in item else ():
            yield _Rating(item, system, {"error_spans": (item.get("error_spans") or {}).get(system)})


def _logged(entries: Sequence[Json], tally: Counter[str]) -> Iterator[_Rating]:
    """A log's ratings that still stand: each rater's last of each item, since their last reset."""
    standing: dict[str, dict[object, _Rating]] = {}
    for entry in (each for each in entries if "tgt" not in each):
        rater, page = str(entry.get("user_id") or ""), entry["item_i"]
        own = standing.setdefault(rater, {})
        if entry["annotation"] == _RESET:
            tally[_SUPERSEDED] += len(standing.pop(rater))
            continue
        tally[_FURTHER] += bool(entry.get("comment"))
        for position, (item, answers) in enumerate(zip(entry["item"], entry["annotation"], strict=False)):
            if isinstance(page, str) or "validation" in item or not isinstance(answers, dict):
                tally[_TRAINING] += 1
                continue
            for system, said in answers.items():
                key = page, position, system, item["tgt"][system]
                tally[_SUPERSEDED] += key in own
                own[key] = _Rating(item, system, said, rater)
    for own in standing.values():
        yield from own.values()


def _rows(rating: _Rating, review: Review, seen: Counter[str], tally: Counter[str]) -> Iterator[Incoming]:
    item, system, said, rater = rating
    anchor, source = Anchor(0, (item["tgt"][system],)), field(item, "src", str, "")

    def row(record: Record) -> Incoming:
        return Incoming(record, False, record.id, source=source, position=str(item.get("item_id", "")))

    def rated(fields: Json) -> Incoming:
        return row(read_record(fields | {"id": content_id([fields, item.get("item_id")], seen)}))

    tally[_FURTHER] += bool(said.get("sliders") or said.get("textfield"))
    for span in said.get("error_spans") or ():
        fields = _annotation(span, anchor, rater or "", tally)
        if rater is not None:
            yield rated(fields)
        elif span.get(_OWN_ID) not in review.sidecar.records:
            yield row(suggestion_of(fields, "Pearmut", None, [item.get("item_id"), anchor.text, span], seen))
    if said.get("score") is not None:
        yield rated(new_score("", anchor, field(said, "score", float), rater or ""))


def _annotation(marked: Json, anchor: Anchor, rater: str, tally: Counter[str]) -> Json:
    text, first, last = anchor.text, field(marked, "start_i", int), field(marked, "end_i", int)
    if not 0 <= first <= last:
        raise ValueError(f"a span runs from {first} to {last}")
    is_missing = first >= utf16_length(text)
    span = None if is_missing else (code_point_offset(text, first + 1) - 1, code_point_offset(text, last + 1))
    category = field(marked, "category", str, "").strip("/ ") or (OMISSION if is_missing else UNSPECIFIED)
    written = field(marked, "severity", str, "")
    tally[UNRATED] += not written
    severity = imported_severity(written or "minor")
    return new_annotation("", anchor, span, category, severity, field(marked, "comment", str, ""), rater)


def write_pearmut(review: Review, system: str | None) -> str:
    """The draft as it is now as a campaign for `pearmut add`, with its open errors pre-filled."""
    draft = review.evaluation.sides.hypothesis
    system = system or draft.path.name
    system = f"system {system}" if system.isdigit() else system  # Pearmut refuses a name of digits alone
    items = [_item(review, index, system) for index in range(len(draft.segments.texts))]
    info: Json = {"assignment": "single-stream", "users": 1, "protocol": review.settings.mode.upper()}
    if review.settings.mode == "mqm":
        info["mqm_categories"] = _categories([*typology(review.settings), *map(_category, errors_of(review))])
        info["mqm_severities"] = ["Neutral", "Minor", "Major", "Critical"]
    pages = [items[start : start + _PAGE] for start in range(0, len(items), _PAGE)]
    campaign = {"campaign_id": _campaign_id(review), "info": info, "data": pages}
    return json.dumps(campaign, ensure_ascii=False, indent=1).encode(errors="replace").decode() + "\n"


def _campaign_id(review: Review) -> str:
    name = review.sidecar.path.name.removesuffix(SIDECAR_SUFFIX)
    return "hypref-" + "".join(each if each.isascii() and each.isalnum() else "-" for each in name)


def errors_of(review: Review, index: int | None = None) -> list[Record]:
    """The annotations that a campaign can hold: the draft's open errors, or those that begin in a segment."""
    placed = review.placed() if index is None else review.on_segment(index)
    return [
        review.sidecar.records[each.id]
        for each in placed
        if each.state == "open" and is_draft_error(each.category) and index in (None, each.segment)
    ]


def _category(record: Record) -> str:
    return "" if record.category == UNSPECIFIED else record.category


def _categories(names: Sequence[str]) -> dict[str, list[str]]:
    """Categories in Pearmut's two levels, where "" stands for no choice yet."""
    tree: dict[str, list[str]] = {"": []}
    for name in dict.fromkeys(names):
        top, _, below = name.partition("/")
        own = tree.setdefault(top, [])
        own += ["", below][bool(own) :] if below else []
    return tree


def _item(review: Review, index: int, system: str) -> Json:
    segments = review.evaluation.sides.hypothesis.segments
    source = review.evaluation.matching.source_text(index)
    text, texts = segments.texts[index], review.evaluation.matching.texts(index)
    item: Json = {"item_id": segments.id(index) or str(index + 1), "tgt": {system: text}}
    if source:
        item["src"] = source
    elif texts and texts.references:
        item["ref"] = texts.references[0]
    spans = [_span(review, record, text) for record in errors_of(review, index)]
    return item | ({"error_spans": {system: spans}} if spans else {})


def _span(review: Review, record: Record, text: str) -> Json:
    spot = review.spot(record)
    span: Span = (0, 0 if standard_name(record.category) == OMISSION else len(text))
    if spot and record.span:
        span = spot.start, spot.end if spot.last == spot.first else len(text)
    start, end, missing = utf16_offsets(text, [*span, len(text)])
    first, last = (start, end - 1) if start < end else (missing, missing)
    said = {"severity": record.severity, "category": _category(record) or None}
    return {"start_i": first, "end_i": last} | said | {"comment": record.comment, _OWN_ID: record.id}
