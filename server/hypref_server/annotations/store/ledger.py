"""A sidecar's text as lines that can be changed one by one, leaving all others as they are."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple, cast

from hypref.text.excerpts import plural
from hypref_server import Json
from hypref_server.annotations.store.records import VERSION, Record, json_line, parse_json, read_record
from hypref_server.annotations.store.shared_texts import (
    REFERENCE,
    MissingTextError,
    long_texts,
    read_shared_text,
    reference_to,
    text_fields,
    with_held_texts,
)
from hypref_server.errors import InputError
from hypref_server.files.long_text import Held, LongText, hold

_FORMAT = "hypref-annotations"
_CONFLICT_MARK = re.compile(r"([<|=>])\1{6,}(?: |$)")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")


class Ownership(NamedTuple):
    """What a header says of the annotations that name no rater."""

    rater: str = ""
    presumed: bool = False  # that rater was the first to add to them, and nobody has said whose they are
    others: tuple[str, ...] = ()  # who has said that they are not theirs


class SidecarLine(NamedTuple):
    text: Held
    record: Record | None = None
    version: int = 0  # of a header
    mark: str = ""  # of a conflict: one of < | = >
    parse_error: str = ""  # why it cannot be read
    owner: Ownership = Ownership()  # of a header
    shared: LongText | None = None  # the text that it stores for others
    long_texts: tuple[LongText, ...] = ()  # of its record
    missing: str = ""  # the id of a text without which it cannot be read


def read_line(text: Held, shared: Mapping[str, LongText]) -> SidecarLine:
    """A line, given the texts that it may refer to, by id."""
    content = str(text).lstrip("\ufeff").strip()
    if not content:
        return SidecarLine(text)
    if mark := _CONFLICT_MARK.match(content):
        return SidecarLine(text, mark=mark[1])
    try:
        if _NOT_UTF8.search(content):
            raise ValueError("it is not UTF-8")
        fields = parse_json(content)
        if isinstance(fields, dict) and fields.get("format") == _FORMAT:
            version = fields.get("version")
            # A version that we cannot even read is not ours either.
            version = version if isinstance(version, int) and version > 0 else VERSION + 1
            return SidecarLine(text, version=version, owner=_ownership(fields))
        if not isinstance(fields, dict) or not (isinstance(text, LongText) or REFERENCE in content):
            return SidecarLine(text, read_record(fields))
        if fields.get("type") == REFERENCE:
            return SidecarLine(text, shared=read_shared_text(fields, shared))
        fields = with_held_texts(fields, shared)
        return SidecarLine(text, read_record(fields), long_texts=tuple(long_texts(fields)))
    except MissingTextError as error:
        return SidecarLine(text, parse_error=str(error), missing=error.identity)
    except ValueError as error:
        return SidecarLine(text, parse_error=str(error))


def _ownership(header: Json) -> Ownership:
    rater, others = header.get("rater"), header.get("others")
    others = tuple(map(str, others)) if isinstance(others, list) else ()
    return Ownership(rater if isinstance(rater, str) else "", header.get("presumed") is True, others)


def line_of(fields: Json) -> SidecarLine:
    fields = with_held_texts(fields)
    return read_line(hold(json_line(fields, reference_to)), {text.id: text for text in long_texts(fields)})


def _read_lines(texts: list[Held], earlier: Iterable[SidecarLine]) -> list[SidecarLine]:
    """Reads lines, which may refer to texts on any other. Those that were read `earlier` are taken over."""
    known = {line.text: line for line in earlier if not line.missing}
    if not {text for text, line in known.items() if line.shared} <= set(texts):
        known = {}
    shared = {line.shared.id: line.shared for line in known.values() if line.shared}
    lines = [known.get(text) or SidecarLine(text) for text in texts]
    unread = [position for position, text in enumerate(texts) if text not in known][::-1]
    waiting = defaultdict(list)
    while unread:
        position = unread.pop()
        line = lines[position] = read_line(texts[position], shared)
        if line.missing:
            waiting[line.missing].append(position)
        elif line.shared:
            shared[line.shared.id] = line.shared
            unread += waiting.pop(line.shared.id, ())
    return lines


class Ledger:
    def __init__(self, lines: Iterable[str] = (), earlier: Iterable[SidecarLine] = ()) -> None:
        """Parses a sidecar, cut after each LF. A record stays the same object as in the `earlier` lines."""
        self._line_end, texts = "\n", list[Held]()
        for line in lines:
            if line.endswith("\r\n"):
                self._line_end, line = "\r\n", line[:-2]
            elif not texts and "\r" in line and not line.endswith("\n"):
                self._line_end = "\r"
                texts += map(hold, line.removesuffix("\r").split("\r"))
                continue
            texts.append(hold(line.removesuffix("\n")))
        self.lines = _read_lines(texts, earlier)
        self.restored: list[LongText] = []  # the texts whose lines it has, and the file lacks
        self._name_raters()

    @property
    def missing(self) -> set[str]:
        """The ids of the texts without which some lines cannot be read."""
        return {line.missing for line in self.lines if line.missing}

    def restore(self, candidates: Iterable[LongText]) -> None:
        """Gives a line to each of these texts that is missing. An id vouches that it is the same text."""
        by_id = {text.id: text for text in candidates}
        while found := [by_id.pop(identity) for identity in sorted(self.missing & by_id.keys())]:
            added = (hold(json_line(text_fields(text, ()))) for text in found)
            self.lines = _read_lines([*(line.text for line in self.lines), *added], self.lines)
            self.restored += found
        self._name_raters()

    def text(self) -> str:
        """The sidecar's text. Its version rises only when it must: colleagues may not have upgraded."""
        self._share_long_texts()
        versions = (line.record.version if line.record else 2 if line.shared else 1 for line in self.lines)
        needed = max(versions, default=1)
        if self.version < needed:
            self._change_header({"version": needed})
        return self._line_end.join([*(str(line.text) for line in self.lines), ""])

    def _share_long_texts(self) -> None:
        """Gives each long text a line before its first record, and shortens records that still hold theirs.

        No such line is ever removed, since a record on another branch may refer to it.
        """
        marked = list(zip(self.lines, self._sections(), strict=True))
        safe = [line for line, section in marked if line.shared and not section]
        if any(line.shared and section for line, section in marked):
            # Choosing one side of a conflict drops its texts, and with them those that are edits to these.
            safe = _read_lines([line.text for line in safe], ())
        stored = {line.shared: None for line in safe if line.shared}
        self.lines, outside = [], 0
        for line, section in marked:
            for text in line.long_texts:
                if text not in stored:
                    fields = text_fields(text, reversed(stored))
                    self.lines.insert(outside, SidecarLine(hold(json_line(fields)), shared=text))
                    stored[text], outside = None, outside + 1
            if line.record and line.long_texts and isinstance(line.text, LongText):
                line = line._replace(text=hold(json_line(line.record.fields, reference_to)))
            self.lines.append(line)
            outside = outside if section else len(self.lines)

    @property
    def version(self) -> int:
        return max((line.version for line in self.lines), default=0)

    @property
    def ownership(self) -> Ownership:
        return next((line.owner for line in self.lines if line.owner != Ownership()), Ownership())

    @property
    def owner(self) -> str:
        """The rater of the annotations that name none, once somebody has carried on with them."""
        return self.ownership.rater

    def unclaimed(self, rater: str) -> int:
        """How many annotations name no rater and may be this one's, so that it is worth asking.

        A rater who has annotations beside them already is somebody else.
        """
        owner, presumed, others = self.ownership
        is_beside = rater != owner and any(each.rater == rater for each in self.records().values())
        return 0 if (owner and not presumed) or rater in others or is_beside else len(self.unnamed())

    def presume(self, rater: str, new: Record | None = None) -> None:
        """Scores the annotations without a rater as this one's, until somebody says whose they are.

        One whose `new` annotation marks one of their errors once more is somebody else.
        """
        if self.owner or not self.unclaimed(rater):
            return
        if not (new and new.marked and not new.is_approval and _mark(new) in map(_mark, self.unnamed())):
            self._set_ownership(self.ownership._replace(rater=rater, presumed=True))

    def claim(self, rater: str, is_theirs: bool = True) -> None:
        """Stores that the annotations without a rater are this one's, or are not."""
        now = self.ownership
        kept = Ownership() if now.rater == rater else now
        others = tuple(dict.fromkeys([*now.others, rater]))
        self._set_ownership(Ownership(rater) if is_theirs else kept._replace(others=others))

    def extend(self, other: "Ledger") -> None:
        """Appends another sidecar's lines. Its presumed rater stays a mere presumption, if possible."""
        lines = [line for line in other.lines if not line.version]
        if other.ownership.presumed and not self.unnamed():
            self._set_ownership(other.ownership)
        elif other.owner:  # without its header, an annotation must name its rater itself
            lines = [line_of(line.record.standalone) if line.record else line for line in lines]
        self.lines += lines

    def _set_ownership(self, ownership: Ownership) -> None:
        self._change_header({key: value or None for key, value in ownership._asdict().items()})

    def unnamed(self) -> list[Record]:
        """The ratings that name no rater themselves."""
        return [each for each in self.records().values() if each.is_rating and not each.fields.get("rater")]

    def _change_header(self, changes: Json) -> None:
        """Sets keys of the header, or removes those that are None. A merge may have left two headers."""
        headers = [position for position, line in enumerate(self.lines) if line.version]
        for position in headers:
            earlier = cast(Json, parse_json(str(self.lines[position].text).lstrip("\ufeff")))
            self.lines[position] = line_of({k: v for k, v in (earlier | changes).items() if v is not None})
        if not headers:
            self.lines.insert(0, line_of({"format": _FORMAT, "version": 1}))
            self._change_header(changes)
        self._name_raters()

    def records(self) -> dict[str, Record]:
        return {identity: record for _, identity, record in self._entries()}

    def existing(self, identity: str) -> Record:
        if (record := self.records().get(identity)) is None:
            raise InputError(
                f"There is no annotation {identity}. It may have been deleted in another editor."
            )
        return record

    def problems(self, name: str) -> list[str]:
        if self.version > VERSION:
            return [newer_version(name, self.version)]
        problems, numbered = [], list(enumerate(self.lines, start=1))
        if marks := [number for number, line in numbered if line.mark]:
            problems.append(
                f"{name}, line {marks[0]}: a merge left conflict marks. The annotations of both sides are "
                "shown. To keep them all, delete the lines of marks."
            )
        elif reused := [at + 1 for at, own, record in self._entries() if own != record.fields["id"]]:
            problems.append(
                f"{name}, line {reused[0]}: this id is in use already, as after a merge. Both are shown, "
                "but two versions of one annotation are scored once. Delete one, or change its id."
            )
        if self.ownership.presumed and (count := len(self.unnamed())):
            problems.append(
                f"{name} does not say who made {plural(count, 'annotation')}. Until somebody does, the score "
                f"presumes {self.owner}, who was the first to add to the file. Say who it was in the editor, "
                "or with `hypref annotations claim HYP --rater NAME`."
            )
        if self.restored:
            problems.append(
                f"{name} lacks a long text that was annotated, as after a merge. It is taken from the draft, "
                "and stored with the next change to an annotation: make one before you edit its segment."
            )
        if unread := [(number, line.parse_error) for number, line in numbered if line.parse_error]:
            others = f", nor can {len(unread) - 1} more" if len(unread) > 1 else ""
            advice = " If a merge has dropped a text, copy its line back from an earlier version of the file."
            problems.append(
                f"{name}, line {unread[0][0]} cannot be read ({unread[0][1]}){others}. "
                f"Such lines are kept as they are, but not shown.{advice if self.missing else ''}"
            )
        return problems

    def add(self, records: list[Json]) -> None:
        """Adds records in the order of segments, so that work on different parts merges without conflict."""
        waiting = sorted(map(line_of, records), key=_segment)[::-1]
        lines = []
        for line, section in zip(self.lines, self._sections(), strict=True):
            # Never inside a conflict, where choosing one side would drop it.
            while waiting and not section and line.record and _segment(waiting[-1]) < _segment(line):
                lines.append(waiting.pop())
            lines.append(line)
        self.lines = lines + waiting[::-1]
        self._name_raters()

    def put(self, identity: str, fields: Json | None) -> None:
        self.put_all({identity: fields})

    def put_all(self, changes: Mapping[str, Json | None]) -> None:
        """Replaces records by id, or removes them. Any other version keeps the id that it is shown under."""
        entries = list(self._entries())
        stored = {record.fields["id"] for _, own, record in entries if own in changes}
        for position, own, record in reversed(entries):
            if own in changes:
                fields = changes[own]
                self.lines[position : position + 1] = [line_of(fields | {"id": own})] if fields else []
            elif own != record.fields["id"] and record.fields["id"] in stored:
                self.lines[position] = line_of({**record.fields, "id": own})
        self._name_raters()

    def rename_raters(self, names: Mapping[str, str]) -> None:
        for position, _, record in list(self._entries()):
            if record.rater in names:
                self.lines[position] = line_of(record.standalone | {"rater": names[record.rater]})

    def _name_raters(self) -> None:
        owner, presumed, _ = self.ownership
        for position, line in enumerate(self.lines):
            record = line.record
            is_unnamed = record and record.is_rating and not record.fields.get("rater")
            # A new object tells those who show the record that its rater, or how sure that is, has changed.
            if record and is_unnamed and (record.rater, record.presumed) != (owner, presumed):
                self.lines[position] = line._replace(record=replace(record, rater=owner, presumed=presumed))

    def _entries(self) -> Iterator[tuple[int, str, Record]]:
        """Each record's line and id. Of two versions that a merge has left, the second gets its own id."""
        first: dict[str, Record] = {}
        for position, (line, section) in enumerate(zip(self.lines, self._sections(), strict=True)):
            record = line.record
            if record is None or section == "|":
                continue
            earlier = first.setdefault(record.id, record)
            if earlier is not record and earlier.fields != record.fields:
                whole = json_line(record.fields) if line.long_texts else str(line.text)  # shortened or not
                record = replace(record, id=f"{record.id}-{zlib.crc32(whole.encode()):08x}")
            yield position, record.id, record

    def _sections(self) -> list[str]:
        """For each line, the conflict mark that it stands under. `|` is the ancestor that diff3 shows."""
        sections: list[str] = []
        section, opened = "", 0
        for position, line in enumerate(self.lines):
            if line.mark:
                if section == "|" and line.mark == "=":  # only a closed section is sure to be the ancestor
                    sections[opened:] = "|" * (position - opened)
                section, opened = "" if line.mark == ">" else line.mark, position
            sections.append("<" if section == "|" else section)
        return sections


def written_by_newer(name: str, version: int) -> str:
    return f"{name} was written by a newer hypref (format version {version}; this one knows {VERSION})."


def newer_version(name: str, version: int) -> str:
    """The message for a sidecar that this version can show, but must not change."""
    return (
        f"{written_by_newer(name, version)} "
        "What can be read is shown, and the file is left as it is. Upgrade hypref to change annotations."
    )


def _mark(record: Record) -> tuple[object, ...]:
    return record.anchor.index, record.anchor.held, record.span, record.category


def _segment(line: SidecarLine) -> int:
    return line.record.anchor.index if line.record else 0
