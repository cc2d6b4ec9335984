"""The annotations of another file, and finding their segments in the draft."""

import hashlib
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import PurePath
from typing import NamedTuple

from hypref_server import Json
from hypref_server.annotations.anchoring.anchors import make_anchor
from hypref_server.annotations.anchoring.likeness import comparable, is_distinctive, likeness
from hypref_server.annotations.anchoring.placing import partner_texts
from hypref_server.annotations.store.records import (
    Record,
    anchor_fields,
    as_suggestion,
    json_line,
    read_record,
)
from hypref_server.engine.evaluation import Evaluation
from hypref_server.errors import InputError, SystemChoiceError
from hypref_server.files.table import Header

RATER_KEYS = ("rater", "rater_id", "annotator", "annotator_id", "reviewer")  # of a column or a JSON object
UNRATED = "Without a severity, and taken for minor"


class Incoming(NamedTuple):
    """An annotation to import. Unless `anchored`, it has only its segment's text and number there."""

    record: Record
    anchored: bool
    content: str = ""  # its `content_id`, unless it is anchored
    segment_id: str = ""
    source: str = ""
    at: int | None = None  # its segment, if the file has told that for certain
    exported: bool = False  # it has lost its id, but hypref wrote it
    # An id or number that tells apart segments with one text, and is no evidence otherwise.
    position: str = ""


class IncomingFile(NamedTuple):
    rows: list[Incoming]
    left_out: int  # the rows of other systems
    notices: Sequence[str] = ()
    likest: str = ""  # another of its systems, if the draft is clearly more like that one
    misquoted: int = 0  # rows that quote words which their segment lacks
    present: int = 0  # further rows, which are the review's own and say nothing new
    # Of a spreadsheet that was exported from this review:
    edits: Mapping[str, Json] = {}  # the new fields of records, by id
    conflicts: int = 0  # rows with a cell that has been edited in the review too
    missing: Sequence[str] = ()  # the ids of the annotations that it has no row for
    deleted: int = 0  # how many rows it has lost since

    @property
    def can_delete_missing(self) -> bool:
        """Whether all the `missing` were deleted from it, and none was made after its export."""
        return len(self.missing) <= self.deleted


def counted(tally: Mapping[str, int]) -> list[str]:
    """A notice for each thing that has happened, with how often."""
    return [f"{what}: {count}." for what, count in tally.items() if count]


def snake_case(name: str) -> str:
    """A column's or a key's name as it is looked up: `error_span` for `Error span`."""
    return re.sub(r"[\s-]+", "_", name.strip().lower())


def refuse_repeated_columns(keys: Sequence[str], header: Header, name: str) -> None:
    if twice := next((key for key in keys if key and keys.count(key) > 1), None):
        raise InputError(f"{name}, line {header.line + 1}: there are two columns named {twice}.")


def choose_system(
    name: str, system: str | None, texts: Mapping[str, Sequence[str]], draft: Evaluation
) -> tuple[str | None, str]:
    """The system whose rows are meant, of those whose `texts` a file has; and `IncomingFile.likest`."""
    own = set(map(comparable, draft.sides.hypothesis.segments.texts))
    fits = {key: sum(comparable(text) in own for text in each) / len(each) for key, each in texts.items()}
    likest = max(fits, key=fits.__getitem__, default="")
    names = draft.sides.system, draft.sides.hypothesis.path.name
    named = [key for key in texts if len(texts) == 1 or key in names or PurePath(key).name in names]
    chosen = named[0] if system is None and len(named) == 1 else system
    if texts and chosen not in texts:
        lacking = f"holds {len(texts)} systems" if system is None else f"has no system {system!r}"
        hint = f" The draft is most like {likest}." if fits[likest] else ""
        message = f"{name} {lacking}. Choose with --system from: {', '.join(sorted(texts))}.{hint}"
        raise SystemChoiceError(message, sorted(texts, key=lambda key: -fits[key]))
    return chosen, likest if texts and fits[likest] > fits[chosen or ""] + 0.1 else ""


def suggestion_of(
    annotation: Json, origin: str, confidence: float | None, written: object, seen: Counter[str]
) -> Record:
    """An annotation's fields as a suggestion. Its id comes from how it is `written` in its file alone."""
    identity = content_id(["suggestion", written], seen)
    return read_record(as_suggestion(annotation, str(origin), confidence) | {"id": identity})


def content_id(content: object, seen: Counter[str]) -> str:
    """An id for a row, the same at every import. Equal rows are separate errors, so they are numbered."""
    text = json_line(content)
    seen[key := digest(text)] += 1  # the text may hold all of a long segment
    return "a" + digest(f"{seen[key]} {text}")


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def with_anchors(evaluation: Evaluation, incoming: Sequence[Incoming]) -> Iterator[Incoming]:
    """Gives each annotation the anchor of its segment in the draft; one without becomes an orphan."""
    finder = _Finder(evaluation, [each for each in incoming if not each.anchored])
    anchor_at = cache(partial(make_anchor, evaluation))
    padded = {text for text in evaluation.sides.hypothesis.segments.texts if text != text.strip()}
    for each in incoming:
        record = each.record
        fields = record.standalone
        if "wmt" in fields and record.anchor.text in padded:
            fields["verbatim"] = True  # its outer spaces are the draft's own, and no tool's padding
        if each.anchored:
            yield each._replace(record=replace(record, fields=fields))
            continue
        index = finder.find(each) if each.at is None else each.at
        if index is None:  # where its text does stand in the draft, that is another segment
            anchor = record.anchor._replace(rival=float(bool(finder.copies(each))))
        else:
            anchor = anchor_at(index, record.anchor.held)
            if about := partner_texts(evaluation, index, record.category):
                fields["about"] = about
        fields |= {"segment": anchor.index + 1, "anchor": anchor_fields(anchor)}
        yield each._replace(record=read_record(fields))


class _Finder:
    """Finds rows' segments. Rows whose text the draft has just once show how the file's numbers map."""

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
        if not each.segment_id and (each.position or each.source):
            return self._by_source(each, copies)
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

    def _by_source(self, each: Incoming, copies: list[int]) -> int | None:
        """The segment of a row that has no number to go by."""
        numbered = int(each.position) - 1 if re.fullmatch("[0-9]{1,9}", each.position) else 0
        named = self._ids.get(each.position, numbered)
        found = copies or self._sources.get(each.source.strip(), [])
        return min(found, key=lambda i: (not self._same_source(each, i), abs(i - named)), default=None)

    @cached_property
    def _sources(self) -> dict[str, list[int]]:
        places: dict[str, list[int]] = defaultdict(list)
        for index in range(len(self._texts)):
            if source := (self._evaluation.matching.source_text(index) or "").strip():
                places[source].append(index)
        return places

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
