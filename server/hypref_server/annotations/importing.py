"""Adding annotations from another file to a draft's sidecar."""

import hashlib
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from hypref_server.annotations.anchoring import make_anchor
from hypref_server.annotations.likeness import comparable, is_distinctive, likeness
from hypref_server.annotations.mqm import NO_ERROR
from hypref_server.annotations.placing import partner_texts
from hypref_server.annotations.records import Json, Record, anchor_fields, json_line, read_record
from hypref_server.annotations.review import Review
from hypref_server.engine.evaluation import Evaluation


class Incoming(NamedTuple):
    """Unless it is `anchored`, its anchor has only its text and its number in the other file."""

    record: Record
    anchored: bool
    segment_id: str = ""
    source: str = ""
    at: int | None = None  # its segment, if the file has told that for certain


class Imported(NamedTuple):
    added: list[str]  # their ids
    present: int
    differing: int  # of those present, how many say something else in the sidecar


def content_id(content: object, seen: Counter[str]) -> str:
    """The same at every import. Equal rows are separate errors, so they are numbered."""
    text = json_line(content)
    seen[text] += 1
    return "a" + hashlib.sha256(f"{seen[text]} {text}".encode()).hexdigest()[:12]


def import_records(review: Review, incoming: Sequence[Incoming]) -> Imported:
    """All or nothing. What the sidecar has already is never changed."""
    records = list(_anchored(review.evaluation, incoming))
    with review.sidecar.changing() as ledger:
        stored = ledger.records()
        named = {record.id for record in records}
        unnamed = Counter(_content(review, record) for record in stored.values() if record.id not in named)
        added: dict[str, Record] = {}
        differing = 0
        for record, origin in zip(records, incoming, strict=True):
            if earlier := stored.get(record.id) or added.get(record.id):
                differing += _judgement(earlier) != _judgement(record)
            elif not origin.anchored and unnamed[_content(review, record)]:
                unnamed[_content(review, record)] -= 1
            else:
                added[record.id] = record
        ledger.add([{**record.fields, "id": record.id} for record in added.values()])
    review.reload()
    while not review.settled:
        review.step()
    return Imported(list(added), len(records) - len(added), differing)


def _judgement(record: Record) -> tuple[str, str, str]:
    return record.category, record.severity, record.comment


def _content(review: Review, record: Record) -> tuple[object, ...]:
    """What a row still says of an annotation once it has lost its id."""
    spot, span = review.spot(record), None if record.category == NO_ERROR else record.span
    segment = spot.first if spot else record.anchor.index
    return segment, record.anchor.text, span, record.rater, *_judgement(record)


def _anchored(evaluation: Evaluation, incoming: Sequence[Incoming]) -> Iterator[Record]:
    finder = _Finder(evaluation, [each for each in incoming if not each.anchored])
    anchor_at = cache(partial(make_anchor, evaluation))
    for each in incoming:
        record = each.record
        if each.anchored:
            yield record
            continue
        index = finder.find(each) if each.at is None else each.at
        fields: Json = dict(record.fields)
        if index is None:  # where its text does stand in the draft, that is another segment
            anchor = record.anchor._replace(rival=float(bool(finder.copies(each))))
        else:
            anchor = anchor_at(index, record.anchor.texts)
            if about := partner_texts(evaluation, index, record.category):
                fields["about"] = about
        yield read_record(fields | {"segment": anchor.index + 1, "anchor": anchor_fields(anchor)})


class _Finder:
    """Rows whose text the draft has just once show how the file's numbers map to segments."""

    def __init__(self, evaluation: Evaluation, incoming: Sequence[Incoming]) -> None:
        segments = evaluation.sides.hypothesis.segments
        self._evaluation, self._texts = evaluation, segments.texts
        self._places: dict[str, list[int]] = defaultdict(list)
        for index, text in enumerate(self._texts if incoming else ()):
            self._places[comparable(text)].append(index)
        self._ids = {segments.id(index): index for index in range(len(self._texts) if incoming else 0)}
        numbers: dict[int, set[int]] = defaultdict(set)
        id_agrees: Counter[bool] = Counter()
        for each in incoming:
            if len(copies := self.copies(each)) == 1 and is_distinctive(each.record.anchor.text):
                numbers[copies[0]].add(each.record.anchor.index)
                id_agrees[self._ids.get(each.segment_id) == copies[0]] += 1
        if id_agrees[False] > id_agrees[True]:  # such as numbers from 1, for a draft whose ids count from 0
            self._ids = {}
        self._taken = {index: own.pop() for index, own in numbers.items() if len(own) == 1}
        self._landmarks = sorted((number, index) for index, number in self._taken.items())

    def copies(self, each: Incoming) -> list[int]:
        return self._places.get(comparable(each.record.anchor.text), [])

    def find(self, each: Incoming) -> int | None:
        number, text, copies = each.record.anchor.index, each.record.anchor.text, self.copies(each)
        if each.segment_id in self._ids:
            return self._ids[each.segment_id]
        if len(copies) == 1 and self._taken.get(copies[0]) == number:
            return copies[0]
        expected = self._expected(number) if each.segment_id else []
        if exact := [index for index in expected if index in copies]:
            return exact[0]
        for index in expected:  # it may have been corrected since
            if self._same_source(each, index) or likeness(text, self._texts[index]) > 0.55:
                return index
        if len(self._landmarks) > 2 and expected and not is_distinctive(text):
            copies = [index for index in copies if self._same_source(each, index)]
        return min(copies, key=lambda i: (not self._same_source(each, i), abs(i - number)), default=None)

    def _expected(self, number: int) -> list[int]:
        after = bisect(self._landmarks, (number, -1))
        nearest = sorted(
            self._landmarks[max(0, after - 1) : after + 1], key=lambda pair: abs(pair[0] - number)
        )
        places = [number + index - known for known, index in nearest] or [number]
        return [i for i in places if 0 <= i < len(self._texts) and self._taken.get(i, number) == number]

    def _same_source(self, each: Incoming, index: int) -> bool:
        source = self._evaluation.matching.source_text(index) or ""
        return bool(source.strip()) and source.strip() == each.source.strip()
