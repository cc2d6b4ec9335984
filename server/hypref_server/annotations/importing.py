"""Adding annotations from another file to a draft's sidecar."""

import hashlib
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from hypref_server.annotations.anchoring import make_anchor
from hypref_server.annotations.ledger import Ledger
from hypref_server.annotations.likeness import comparable, is_distinctive, likeness
from hypref_server.annotations.mqm import NO_ERROR, faults_draft
from hypref_server.annotations.placing import partner_texts
from hypref_server.annotations.raters import own_rater
from hypref_server.annotations.records import Record, anchor_fields, json_line, read_record
from hypref_server.annotations.review import Review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError

RATER_KEYS = ("rater", "rater_id", "annotator", "annotator_id", "reviewer")  # of a column or a JSON object
# The rater of a file that names none: digits for the file's name, then for its content.
_STAND_IN = re.compile("imported-[0-9a-f]{10}")


class Incoming(NamedTuple):
    """Unless it is `anchored`, its anchor has only its text and its number in the other file."""

    record: Record
    anchored: bool
    segment_id: str = ""
    source: str = ""
    at: int | None = None  # its segment, if the file has told that for certain
    exported: bool = False  # it has lost its id, but hypref wrote it


class Imported(NamedTuple):
    added: list[str]  # their ids
    present: int
    differing: int  # of those present, how many say something else in the sidecar
    withdrawn: int  # No-errors, in the file or the sidecar, that their rater's error in the other overrules
    rater: str | None  # whom the annotations without a rater were given to, if any were added


def content_id(content: object, seen: Counter[str]) -> str:
    """The same at every import. Equal rows are separate errors, so they are numbered."""
    text = json_line(content)
    seen[text] += 1
    return "a" + _digest(f"{seen[text]} {text}")[:12]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def import_records(
    review: Review, incoming: Sequence[Incoming], name: str, rater: str | None = None
) -> Imported:
    """Adds all of a file or nothing. `rater` is for the annotations that name none."""
    incoming = [
        each._replace(record=record)
        for each, record in zip(incoming, _anchored(review.evaluation, incoming), strict=True)
    ]
    unnamed = [each for each in incoming if each.record.is_rating and not each.record.rater]
    with review.sidecar.changing() as ledger:
        _learn_raters(review, ledger, incoming, rater)
        stored = ledger.records()
        rater = rater or _rater_of_file(review, stored, unnamed, name)
        incoming = [
            each._replace(record=replace(each.record, rater=rater))
            if each.record.is_rating and not each.record.rater
            else each
            for each in incoming
        ]
        added, differing = _missing(review, stored, incoming)
        present = len(incoming) - len(added)
        overruled = _overruled(review, stored, added, incoming)
        for identity in overruled:
            if not added.pop(identity, None):
                ledger.put(identity, None)
        ledger.add([record.standalone for record in added.values()])
    review.reload()
    while not review.settled:
        review.step()
    given = unnamed and any(record.rater == rater for record in added.values())
    return Imported(list(added), present, differing, len(overruled), rater if given else None)


def _learn_raters(review: Review, ledger: Ledger, incoming: Sequence[Incoming], given: str | None) -> None:
    """A later file may tell whose the annotations are that were stored without a real name."""
    stored, named = ledger.records(), {each.record.rater or given for each in incoming}
    if any(record.is_rating and not record.rater for record in stored.values()) and any(named):
        with suppress(InputError):  # whoever cannot have a pseudonym has not used one
            if (own := own_rater(review.evaluation.settings)) in named:
                ledger.claim(own)
    names = {
        earlier.rater: name
        for each in incoming
        if (name := each.record.rater if each.anchored else None) and not _STAND_IN.fullmatch(name)
        if (earlier := stored.get(each.record.id)) and _STAND_IN.fullmatch(earlier.rater)
    }
    for record in stored.values():
        if record.rater in names:
            ledger.put(record.id, {**record.fields, "rater": names[record.rater]})


def _rater_of_file(
    review: Review, stored: Mapping[str, Record], unnamed: Sequence[Incoming], name: str
) -> str:
    """A new rater, unless the annotations are those of a file that has been here, or a later state of it."""
    ids = {each.record.id for each in unnamed}
    # Two people can write equal rows, but cannot draw the same id.
    known = Counter(
        stored[each.record.id].rater for each in unnamed if each.anchored and each.record.id in stored
    )
    if known:
        return known.most_common(1)[0][0]
    by_name, by_content = f"imported-{_digest(Path(name).name)[:3]}", _digest(" ".join(sorted(ids)))[:7]
    held: dict[str, set[str]] = defaultdict(set)
    for record in stored.values():
        held[record.rater].add(record.id)
    for rater in filter(_STAND_IN.fullmatch, held):
        extended = rater.startswith(by_name) and held[rater] <= ids | {_other_id(each, rater) for each in ids}
        if extended or rater.endswith(by_content):
            return rater
    # Before raters were recorded, an import became part of the owner's work.
    owners = [record for record in stored.values() if record.is_rating and not record.fields.get("rater")]
    rows, owner = (
        {record.id for record in owners if "wmt" in record.fields},
        owners[0].rater if owners else "",
    )
    contents = {_content(review, record) for record in owners}
    is_owners = (
        each.record.id in held[owner]
        or (each.exported and _content(review, replace(each.record, rater=owner)) in contents)
        for each in unnamed
    )
    return owner if owners and (all(is_owners) or (rows and rows <= ids)) else by_name + by_content


def _missing(
    review: Review, stored: Mapping[str, Record], incoming: Sequence[Incoming]
) -> tuple[dict[str, Record], int]:
    """The records that the sidecar lacks, by id, and how many that it has are judged otherwise there."""
    named = {each.record.id for each in incoming}
    spare = Counter(_content(review, record) for record in stored.values() if record.id not in named)
    added: dict[str, Record] = {}
    met: set[str] = set()
    differing = 0
    for each in incoming:
        record = each.record
        # Another program's ids need not be unique, and equal rows of two raters have one id.
        while (earlier := stored.get(record.id) or added.get(record.id)) and not _is_same(earlier, each, met):
            record = replace(record, id=_other_id(record.id, record.rater))
        met.add(record.id)
        if earlier:
            differing += _judgement(earlier) != _judgement(record)
        elif not each.anchored and record.kind == "annotation" and spare[_content(review, record)]:
            spare[_content(review, record)] -= 1
        else:
            added[record.id] = record
    return added, differing


def _is_same(earlier: Record, each: Incoming, met: set[str]) -> bool:
    """Whether an incoming record is the one that has its id."""
    record = each.record
    return each.anchored or (
        earlier.id not in met and (earlier.rater, earlier.marked) == (record.rater, record.marked)
    )


def _other_id(identity: str, rater: str) -> str:
    return "a" + _digest(f"{identity} {rater}")[:12]


def _overruled(
    review: Review, stored: Mapping[str, Record], added: Mapping[str, Record], incoming: Sequence[Incoming]
) -> list[str]:
    """The No-errors of raters who, in an earlier or later state of their work, fault the same text."""

    def judged(record: Record) -> tuple[object, ...]:
        return _content(review, record)[:2], record.rater

    def faulted(records: Iterable[Record]) -> set[tuple[object, ...]]:
        return {judged(r) for r in records if r.kind == "annotation" and faults_draft(r.category)}

    in_file = {judged(each.record) for each in incoming if each.record.category == NO_ERROR}
    old = faulted(stored.values()) - faulted(each.record for each in incoming)
    return [
        record.id
        for records, errors in ((added, old), (stored, faulted(added.values()) - in_file))
        for record in records.values()
        if record.category == NO_ERROR and not record.comment and judged(record) in errors
    ]


def _judgement(record: Record) -> tuple[str, str, str]:
    return record.category, record.severity, record.comment


def _content(review: Review, record: Record) -> tuple[object, ...]:
    """What a row still says of an annotation once it has lost its id."""
    spot, span = (
        review.spot(review.sidecar.records.get(record.id, record)),
        None if record.category == NO_ERROR else record.span,
    )
    segment = spot.first if spot else record.anchor.index
    return segment, record.anchor.text, span, record.rater, *_judgement(record)


def _anchored(evaluation: Evaluation, incoming: Sequence[Incoming]) -> Iterator[Record]:
    finder = _Finder(evaluation, [each for each in incoming if not each.anchored])
    anchor_at = cache(partial(make_anchor, evaluation))
    padded = {text for text in evaluation.sides.hypothesis.segments.texts if text != text.strip()}
    for each in incoming:
        record = each.record
        fields = record.standalone
        if "wmt" in fields and record.anchor.text in padded:
            fields["verbatim"] = True
        if each.anchored:
            yield replace(record, fields=fields)
            continue
        index = finder.find(each) if each.at is None else each.at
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
        named = self._ids.get(each.segment_id)
        if named in copies:
            return named
        sourced = [index for index in copies if self._same_source(each, index)]
        if named is not None and self._same_source(each, named) and not sourced:
            return named  # it has been corrected since
        if len(copies) == 1 and self._taken.get(copies[0]) == number:
            return copies[0]
        if named is not None:
            return sourced[0] if len(sourced) == 1 and not self._same_source(each, named) else named
        expected = self._expected(number) if each.segment_id else []
        if exact := [index for index in expected if index in copies]:
            return exact[0]
        for index in expected:  # it may have been corrected since
            if self._same_source(each, index) or likeness(text, self._texts[index]) > 0.55:
                return index
        if not text or (len(self._landmarks) > 2 and expected and not is_distinctive(text)):
            copies = sourced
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
