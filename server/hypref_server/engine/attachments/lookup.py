"""Which part of each further file goes with a segment. See `Metric.attachments`."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hypref.metrics.base import Attachment
from hypref.scorer import Scorer
from hypref.text.excerpts import first_few, plural, quote
from hypref_server.engine.opening import read_sides
from hypref_server.engine.reading_plan import Plan
from hypref_server.engine.sides import Side, Sides
from hypref_server.errors import InputError
from hypref_server.files.disk import absolute
from hypref_server.files.document import Document, Splice
from hypref_server.files.reading import read_file
from hypref_server.formats.segments import Segments
from hypref_server.project.pairing.content import written_length
from hypref_server.project.settings.loading import FAIRSEQ

if TYPE_CHECKING:
    from hypref_server.engine.attachments.scored_lines import ScoredLines


class _SegmentKey(NamedTuple):
    id: str | None
    position: int  # which a stray line in the hypothesis does not move
    text: str


_Lookup = Callable[[_SegmentKey], Iterable[tuple[str, str]]]


def borrows_scores(system: Sides, baseline: Sides, metric: str) -> bool:
    """Whether two systems read this metric from one file, which can be right for only one of them."""
    own, other = (
        {side.path for each, side in sides.attachments.items() if each.per_system and each.metric == metric}
        for sides in (system, baseline)
    )
    is_itself = (system.hypothesis.path, system.system) == (baseline.hypothesis.path, baseline.system)
    return bool(own & other) and not is_itself


class Attachments:
    """The parts of a pair's further files, such as imported scores or questions, by segment."""

    def __init__(self, sides: Sides, scorer: Scorer, encoding: str | None) -> None:
        self._encoding = encoding
        self._sides = sides
        given = scorer.attachments.items()
        self._in_fairseq = next(
            (each for each, name in given if (each.holds, name) == ("logprobs", FAIRSEQ)), None
        )
        self._read()

    def of(self, index: int, place: int) -> tuple[tuple[str, str], ...]:
        """A segment's attachments by key. `place` is the index of its reference."""
        segments = self._sides.hypothesis.segments
        where = _SegmentKey(segments.id(index), index if segments.ids else place, segments.texts[index])
        return tuple([entry for lookup in self._lookups for entry in lookup(where)])

    def apply_edit(self, document: Document, lines: Splice) -> bool:
        """Reads an edited attachment again. Returns whether any segment may now have other attachments."""
        changed = any(side.document is document for side in self._sides.attachments.values())
        changed |= any(self._misfit(each) != said for each, said in self._misfits.items())
        if self._in_fairseq and document is self._sides.hypothesis.document:
            added = document.lines[lines.start : lines.start + lines.added]
            changed |= lines.removed > lines.added or any(line.startswith("P-") for line in added)
        if changed:
            self._read()
        return changed

    def notices(self) -> Iterator[str]:
        yield from self._problems

    def _read(self) -> None:
        self._problems: list[str] = []
        self._misfits: dict[Attachment, str | None] = {}  # of the files that have a line for each segment
        self._lookups = [
            self._from_folder(each.key, path) for each, path in self._sides.image_folders.items()
        ]
        if self._in_fairseq:
            self._lookups.append(self._from_fairseq(self._in_fairseq))
        for attachment, side in self._sides.attachments.items():
            try:
                self._lookups.append(self._from_file(attachment, side))
            except InputError as error:
                self._problems.append(f"{error} That file is left out.")

    def _from_file(self, attachment: Attachment, side: Side) -> _Lookup:
        key, lines = attachment.key, side.segments.texts
        if attachment.holds == "questions":
            return self._from_questions(key, side)
        if attachment.holds == "words":
            from hypref_server.engine.attachments.word_lists import read_word_lists

            words = read_word_lists(lines, self._sides.name(side), self._sides.primary_side.segments)
            return lambda where: [(key, words(where.id, where.position))]
        if attachment.holds == "scores":
            return self._from_numbers(attachment, side)
        if attachment.per_system or attachment.holds == "tokens":
            return self._made_for_the_hypothesis(attachment, side, list(lines), None)
        self._misfits[attachment] = misfit = self._misfit(attachment)
        if misfit:
            raise InputError(misfit)

        def line(where: _SegmentKey) -> Iterator[tuple[str, str]]:
            text = "".join(lines[where.position : where.position + 1])
            is_path = attachment.holds == "images" and text.strip()
            yield key, str(absolute(side.path.parent / text.strip())) if is_path else text

        return line

    def _misfit(self, attachment: Attachment) -> str | None:
        """What is wrong with the length of a file that should have a line for each segment."""
        side = self._sides.attachments[attachment]
        lines, wanted = side.segments.texts, self._sides.primary_side.segments.texts
        if len(lines) >= written_length(wanted) and written_length(lines) <= len(wanted):
            return None
        counts = f"{plural(len(lines), 'line')} for {plural(len(wanted), 'segment')}"
        return f"{self._sides.name(side)} ({attachment.key}) has {counts}."

    def _from_folder(self, key: str, path: Path) -> _Lookup:
        from hypref_server.engine.attachments.images import ImageFolder

        folder, own = ImageFolder(path), self._sides.hypothesis.segments
        count = written_length(self._sides.primary_side.segments.texts)
        if not own.id(0) and folder.lacks_both_ends(count):
            self._problems.append(
                f"{path.name} has neither an image 0 nor an image {count}, so its numbers could count from 0 "
                "or from 1. Its images are left out. List their paths in a file instead."
            )
            return lambda where: [(key, "")]
        return lambda where: [(key, folder.find(where.id, where.position + 1))]

    def _from_numbers(self, attachment: Attachment, side: Side) -> _Lookup:
        from hypref_server.engine.attachments.numbers import read_numbers

        name = self._sides.name(side)
        values, ids = read_numbers(side.segments.texts, name, attachment.metric)
        named = list(filter(None, ids or ()))
        if named and self._sides.hypothesis.segments.ids is not None:
            if repeated := [each for each, count in Counter(named).items() if count > 1]:
                raise InputError(f"{name} has more than one score for {quote(repeated[0])}.")
            own = set(self._sides.hypothesis.segments.ids)
            if _are_off_by_one(set(named), own):
                raise InputError(f"{name} and the hypothesis number their segments from different starts.")
            return self._made_for_the_hypothesis(attachment, side, values, ids)
        # Other names may be a system's, the same in each row.
        if all(map(str.isdecimal, named)) and named != sorted(named, key=int):
            raise InputError(f"{name} has its rows out of order, and the hypothesis has no ids.")
        return self._made_for_the_hypothesis(attachment, side, values, None)

    def _from_questions(self, key: str, side: Side) -> _Lookup:
        from hypref_server.engine.attachments.questions import read_questions

        name, own = self._sides.name(side), self._sides.hypothesis.segments
        questions = read_questions(side.segments.texts, name)

        def keys(segment_id: str | None, position: int) -> list[int | str]:
            if segment_id and segment_id.isascii() and segment_id.isdigit():
                return [segment_id, int(segment_id)]
            return [segment_id or "", position + 1]

        used = {each for index in range(len(own.texts)) for each in keys(own.id(index), index)}
        if 0 in questions and 0 not in used:
            raise InputError(f"{name} asks about line 0, but lines count from 1.")
        if unused := [str(each) for each in questions if each not in used]:
            self._problems.append(f"{name} asks about segments that are not there: {first_few(unused, 5)}.")
        return lambda where: [
            (key, next((questions[each] for each in keys(where.id, where.position) if each in questions), ""))
        ]

    def _made_for_the_hypothesis(
        self, attachment: Attachment, side: Side, values: list[str], ids: list[str] | None
    ) -> _Lookup:
        key = attachment.key
        by_id = dict(zip(ids, values, strict=True)) if ids else None
        # By what it says and not by its date: to touch, copy or save a file again is not to score again.
        said = sorted(by_id.items()) if by_id else [each.split() for each in values[: written_length(values)]]
        originals = self._originals(f"{key} {said}", self._as_saved)
        own = self._sides.hypothesis.segments
        if by_id is not None and by_id.keys().isdisjoint(own.ids or ()):
            raise InputError(f"{self._sides.name(side)} has none of the hypothesis's ids.")
        blank_end = len(own.texts) - written_length(own.texts)
        if by_id is None and not written_length(values) <= len(originals) <= len(values) + blank_end:
            counts = f"{plural(len(values), 'line')} for {plural(len(originals), 'segment')}"
            raise InputError(f"{self._sides.name(side)} ({key}) has {counts}.")
        originals.keep()

        def lookup(where: _SegmentKey) -> Iterator[tuple[str, str]]:
            place = originals.place(where.id, where.position)
            if by_id is not None:
                yield key, by_id.get(where.id or "", "")
            else:
                yield key, "" if place is None else "".join(values[place : place + 1])
            if attachment.per_system and originals.is_edited(place, where.text):
                yield attachment.stale_key, "yes"

        return lookup

    def _from_fairseq(self, logprobs: Attachment) -> _Lookup:
        scores = _fairseq_scores(self._sides.hypothesis.document.lines)
        originals = self._originals(
            str([values for values, _ in scores.values()]), lambda: self._sides.hypothesis.segments
        )
        originals.keep()
        keys = logprobs.key, f"{logprobs.metric}.tokens"

        def lookup(where: _SegmentKey) -> Iterator[tuple[str, str]]:
            yield from zip(keys, scores.get(where.id or "", ("", "")), strict=True)
            if originals.is_edited(originals.place(where.id, where.position), where.text):
                yield logprobs.stale_key, "yes"

        return lookup

    def _originals(self, version: str, segments: Callable[[], Segments]) -> "ScoredLines":
        from hypref_server.engine.attachments.scored_lines import ScoredLines  # the cache is slow to load

        own = self._sides.hypothesis
        if not own.path.is_file():  # a pipe brings another text each time
            version += str(own.segments.texts)
        return ScoredLines(absolute(own.path), f"{self._sides.system} {version}", segments)

    def _as_saved(self) -> Segments:
        """The hypothesis on disk, which another tool has scored. An editor may be ahead of it or behind."""
        own, plan = self._sides.hypothesis, self._sides.plan
        with suppress(InputError):
            if isinstance(plan, Plan) and own.path.is_file():
                saved = Document(read_file(own.path, self._encoding))
                if saved.lines != own.document.lines:  # it takes the whole pair to say what its ids are
                    as_saved = replace(plan, documents={**plan.documents, own.path: saved})
                    return read_sides(as_saved).hypothesis.segments
        return own.segments


def _are_off_by_one(ids: set[str], own: set[str]) -> bool:
    """Whether two sets of ids count from 0 and from 1, so that most would join to the wrong line."""
    if ids <= own or own <= ids or not all(each.isdecimal() and len(each) < 20 for each in ids | own):
        return False
    return any({int(each) + step for each in ids} <= set(map(int, own)) for step in (-1, 1))


_FAIRSEQ_LINE = re.compile(r"([PH])-(\d+)\t(.*)")


def _fairseq_scores(lines: Iterable[str]) -> dict[str, tuple[str, str]]:
    """The log-probabilities and tokens in fairseq's output: each id's first P line and first H text."""
    found: dict[str, dict[str, str]] = {"P": {}, "H": {}}
    for match in filter(None, map(_FAIRSEQ_LINE.match, lines)):
        found[match[1]].setdefault(match[2], match[3])
    return {key: (values, found["H"].get(key, "").rpartition("\t")[2]) for key, values in found["P"].items()}
