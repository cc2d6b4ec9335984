"""From a pair's documents to its sides: reading each for its role, and joining them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from hypref.text.excerpts import quote
from hypref_server.engine.joins.by_id import can_join
from hypref_server.engine.joins.id_keys import join_keys, line_order, share_stems
from hypref_server.engine.reading_plan import Plan, plan_reading
from hypref_server.engine.sides import Side, Sides
from hypref_server.errors import InputError, PlacedError
from hypref_server.files.disk import head_of
from hypref_server.files.document import Document
from hypref_server.files.reading import declared_encoding, is_utf8
from hypref_server.formats import Reading, ReadOptions, read_document
from hypref_server.formats.folder import Folder, FolderReading
from hypref_server.formats.key_names import plain
from hypref_server.formats.lines import LinesReading
from hypref_server.formats.message_keys import has_keys_as_sources
from hypref_server.formats.registry import format_by_extension
from hypref_server.formats.segments import Role
from hypref_server.formats.utterance_ids import are_numbered_alike, first_words
from hypref_server.project.pairing.content import written_length
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import Settings

LONGEST_SEGMENT = 1_000_000  # characters


class FormatError(PlacedError):
    """A file that does not parse."""


_NUMBERED = 20  # lines that show whether all are numbered


class _File(NamedTuple):
    """One file, read for its role in a pair."""

    path: Path
    role: Role
    options: ReadOptions
    reading: Reading
    sides: list[Side]  # those of that role

    @property
    def main(self) -> Side:
        return self.sides[0]


def open_sides(pair: Pair, settings: Settings, load: Callable[[Path], Document]) -> Sides:
    return read_sides(plan_reading(pair, settings, load))


def read_sides(plan: Plan) -> Sides:
    """Reads a pair. Files that it names go before what the hypothesis's own file holds."""
    pair, source_problem = plan.pair, plan.source_problem
    own = _open(plan, pair.hypothesis, "hypothesis")
    files = [_open(plan, path, "reference") for path in pair.references]
    if layouts := [layout for file in files for layout in file.reading.submissions]:
        own = _as_submission(plan, own, layouts, len(files[0].main.segments.texts))
    for number, file in enumerate(files):
        own, files[number] = _joined(plan, own, file, keep_own=number > 0)
    sources = [side for file in (own, *files) for side in _sides(plan, file.path, file.reading, "source")]
    source_locale = None
    try:
        if pair.source and _is_source_locale(plan, own, pair.source):
            source_locale = _open(plan, pair.source, "hypothesis").main
        elif pair.source:
            own, file = _partner(plan, own, files, _open(plan, pair.source, "source"), keep_own=bool(files))
            sources = file.sides
    except InputError as error:
        source_problem = str(error)
    references = [side for file in files for side in file.sides]
    held_references = _sides(plan, pair.hypothesis, own.reading, "reference")
    if references and held_references and not plan.resegmenting:
        _refuse_other_order(own.main, held_references[0], references[0])
    peers, left_out = _peers(plan, own, files)
    sides = Sides(
        own.main,
        tuple(references or held_references),
        next(iter(sources), None),
        source_problem,
        {key: _attachment(plan, path) for key, path in plan.attachments.items()},
        pair.profile or own.reading.profile,
        _chosen_system(plan, own),
        plan,
        peers=tuple(peers),
        source_is_output=pair.source_is_output,
        image_folders={key: path for key, (path, _) in plan.image_folders.items()},
        left_out=(*plan.left_out, *left_out),
        remarks=tuple(_remarks(plan, own, references)),
        source_locale=source_locale,
    )
    if plan.resegmenting:
        from hypref_server.engine.resegmenting.opening import resegmented

        sides = resegmented(sides, plan.resegmenting)
    return replace(sides, shapes=tuple(side.reading.shape for side in sides.files()))


def _open(plan: Plan, path: Path, role: Role, options: ReadOptions | None = None) -> _File:
    # `--system` chooses the hypothesis, and says nothing of a reference's file.
    options = options or (plan.options if role == "hypothesis" else replace(plan.options, system=None))
    reading = _read(path, plan.documents[path], plan.formats[path], role, options)
    if sides := _sides(plan, path, reading, role):
        return _File(path, role, options, reading, sides)
    raise InputError(f"{path}, read as {reading.format}, holds no {role}.")


def _is_source_locale(plan: Plan, own: _File, source: Path) -> bool:
    """Whether a source's file is one like the draft, with keys as its sources and their texts as targets."""
    is_alike = plan.formats[source] == plan.formats[own.path] and not plan.pair.source_is_output
    return (
        is_alike and bool(own.reading.own("source")) and has_keys_as_sources(head_of(plan.documents[source]))
    )


def _attachment(plan: Plan, path: Path) -> Side:
    reading = LinesReading(plan.documents[path], "hypothesis")
    return _sides(plan, path, reading, "hypothesis")[0]


def _peers(plan: Plan, own: _File, references: Sequence[_File]) -> tuple[list[Side], list[str]]:
    """The peers that can be read, and why the others are left out."""
    peers, left_out = [], []
    for path in plan.pair.peers:
        try:
            file = _open(plan, path, "hypothesis", replace(plan.options, system=None, own_references=False))
            peers.append(_partner(plan, own, references, file, keep_own=True)[1].main)
        except InputError as error:
            left_out.append(f"{error} That peer is left out.")
    return peers, left_out


def _partner(
    plan: Plan, own: _File, references: Sequence[_File], file: _File, keep_own: bool
) -> tuple[_File, _File]:
    """The hypothesis and its source or a peer, read so that they fit together."""
    layouts = [layout for each in references for layout in each.reading.submissions]
    return _joined(plan, own, _as_submission(plan, file, layouts, len(own.main.segments.texts)), keep_own)


def _as_submission(plan: Plan, file: _File, layouts: Sequence[Sequence[bool]], segments: int) -> _File:
    """A plain file less the lines that its test set does not score, if its length says that it has them."""
    if not layouts or plan.resegmenting or not file.reading.traits.plain:
        return file
    texts = file.main.segments.texts
    written = written_length(texts)

    def misfit(count: int) -> int:
        return max(written - count, count - len(texts), 0)

    layout = min(layouts, key=lambda layout: misfit(len(layout)))
    if misfit(segments) < misfit(len(layout)) or segments == len(texts):
        return file
    return _open(plan, file.path, file.role, replace(file.options, scored_lines=tuple(layout)))


def _joined(plan: Plan, own: _File, partner: _File, keep_own: bool) -> tuple[_File, _File]:
    """The two files, read again if other keys than their ids join them."""
    partner = _as_submission(plan, partner, own.reading.submissions, len(own.main.segments.texts))
    if plan.resegmenting or own.path == partner.path or plan.options.keys.get("id") == ():
        return own, partner
    is_fixed = "id" in plan.options.keys
    keys = (None, None) if is_fixed else join_keys(own.main, partner.main, keep_own)
    own, partner = _with_id(plan, own, keys[0]), _with_id(plan, partner, keys[1])
    if can_join(own.main, partner.main):
        return own, partner
    if share_stems(own.main, partner.main):
        return own, partner._replace(sides=[replace(side, by_stem=True) for side in partner.sides])
    if partner.role == "source":  # its text can show no order
        return own, partner
    if found := line_order(own.main, partner.main, only_ids=keep_own or is_fixed):
        own = _with_id(plan, own, found.key)
    elif found := line_order(partner.main, own.main, only_ids=is_fixed):
        partner = _with_id(plan, partner, found.key)
    else:
        return own, partner
    return own, partner._replace(sides=[replace(side, id_order=found.sort_key) for side in partner.sides])


def _with_id(plan: Plan, file: _File, key: str | None) -> _File:
    if key is None:
        return file
    return _open(plan, file.path, file.role, replace(file.options, keys={**file.options.keys, "id": (key,)}))


def _refuse_other_order(hypothesis: Side, held: Side, reference: Side) -> None:
    own, other = ([text.strip() for text in side.segments.texts] for side in (held, reference))
    if own != other and sorted(own) == sorted(other) and not can_join(hypothesis, reference):
        raise InputError(
            f"{hypothesis.path} holds the references of {reference.path} in another order, and no ids "
            "to join them by. Add an id to both, or sort them alike."
        )


def _remarks(plan: Plan, own: _File, references: Sequence[Side]) -> Iterator[str]:
    wanted, keys = plan.options.system, own.reading.keys
    if wanted and not own.reading.system and plain(wanted) != plain(keys.hypothesis or ""):
        yield f"{own.path} names no systems, so {quote(wanted)} chooses nothing in it."
    plain_sides = (side for side in (own.main, *references) if side.reading.traits.plain)
    starts = [first_words(side.segments.texts[:_NUMBERED]) for side in plain_sides]
    guessed = plan.pair.input_format == "auto" and own.reading.traits.plain
    if guessed and any(are_numbered_alike(starts[0], other, fewest=3) for other in starts[1:]):
        yield "The lines' first numbers count as words. If they are ids, set input-format=kaldi."
    for path, document in plan.documents.items():
        if encoding := declared_encoding("\n".join(head_of(document))):
            with suppress(UnicodeError, LookupError):
                data = "".join(document.lines).encode(encoding)
                if not data.isascii() and is_utf8(data):
                    yield f"{path} is read as {encoding}, as it declares, though its bytes look like UTF-8."


def _chosen_system(plan: Plan, own: _File) -> str | None:
    """The system, or its column, as the file spells it; None unless the choice makes a difference."""
    if plan.options.system is None:
        return None
    with suppress(InputError):
        unchosen = _open(plan, own.path, "hypothesis", replace(own.options, system=None))
        if unchosen.reading.keys.hypothesis == own.reading.keys.hypothesis:
            return None
    return own.reading.system or own.reading.keys.hypothesis


def _read(path: Path, document: Document, format: str, role: Role, options: ReadOptions) -> Reading:
    if isinstance(document, Folder):
        # Unless the user has named the format, a file whose extension decides on another keeps that.
        guessed = format_by_extension(document.files[0].name) in (None, format)
        readings = [
            _read(
                file.path,
                file.document,
                (guessed and format_by_extension(file.name)) or format,
                role,
                options,
            )
            for file in document.files
        ]
        return FolderReading(document, readings)
    try:
        reading = read_document(document, format, role, options)
    except InputError as error:
        error.args = (f"{path}: {error}",)
        raise
    if reading.parse_error:
        raise FormatError(path, reading.parse_error.message, reading.parse_error.place)
    return reading


def _sides(plan: Plan, path: Path, reading: Reading, role: Role) -> list[Side]:
    sides = [
        Side(path, plan.documents[path], segments, reading, label) for label, segments in reading.own(role)
    ]
    for side in sides:
        texts = side.segments.texts
        if max(map(len, texts), default=0) > LONGEST_SEGMENT:
            index = next(index for index, text in enumerate(texts) if len(text) > LONGEST_SEGMENT)
            cause = f"a segment of {len(texts[index]):,} characters; the limit is {LONGEST_SEGMENT:,}."
            raise PlacedError(path, cause, side.segments.place(index, 0))
    return sides
