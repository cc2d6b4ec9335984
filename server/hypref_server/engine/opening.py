"""From a pair's files to its sides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from hypref_server.engine.join import can_join
from hypref_server.engine.sides import Side, Sides
from hypref_server.errors import InputError, PlacedError, SystemChoiceError
from hypref_server.files.disk import Stamp, absolute, head_of, stamp
from hypref_server.files.document import Document
from hypref_server.formats import Reading, ReadOptions, read_document
from hypref_server.formats.segments import Role, Segments
from hypref_server.formats.systems import choose_system
from hypref_server.pairing.file_formats import formats_of
from hypref_server.pairing.model import Pair
from hypref_server.settings.model import Settings

LONGEST_SEGMENT = 1_000_000  # characters


class FormatError(PlacedError):
    """A file that does not parse."""


@dataclass(frozen=True)
class Plan:
    """All that decides how a pair is read. It is cheap to make and to compare, and reading is not."""

    pair: Pair
    documents: Mapping[Path, Document]
    formats: Mapping[Path, str]
    options: ReadOptions
    attachments: Mapping[str, Path]
    source_problem: str | None
    left_out: tuple[str, ...]
    image_folders: Mapping[str, tuple[Path, Stamp | None]]


def open_sides(pair: Pair, settings: Settings, load: Callable[[Path], Document]) -> Sides:
    return read_sides(plan_reading(pair, settings, load))


def plan_reading(pair: Pair, settings: Settings, load: Callable[[Path], Document]) -> Plan:
    pair = replace(pair, baseline=None)
    documents = {path: load(path) for path in (pair.hypothesis, *pair.references)}
    source_problem = None
    try:
        documents |= {pair.source: load(pair.source)} if pair.source else {}
    except InputError as error:
        pair, source_problem = replace(pair, source=None), str(error)
    left_out = []
    attachments = {key: _beside(path, pair.hypothesis) for key, path in settings.attachments.items()}
    folders = {key: path for key, path in attachments.items() if key.endswith(".images") and path.is_dir()}
    for key in [key for key in attachments if key not in folders]:
        try:
            documents[attachments[key]] = load(attachments[key])
        except InputError as error:
            if not key.startswith("imported."):  # which need not have been made for every system
                raise
            left_out.append(f"{error} Those scores are left out.")
    attachments = {key: path for key, path in attachments.items() if path in documents}
    for peer in pair.peers:
        try:
            documents[peer] = load(peer)
        except InputError as error:
            left_out.append(f"{error} That peer is left out.")
    own = pair.hypothesis, *pair.references, pair.source
    pair = replace(pair, peers=tuple(peer for peer in pair.peers if peer in documents and peer not in own))
    formats = formats_of(pair, lambda path: head_of(documents[path]))
    options = ReadOptions(pair.system, settings.keys)
    stamped = {key: (path, stamp(path)) for key, path in folders.items()}
    return Plan(pair, documents, formats, options, attachments, source_problem, tuple(left_out), stamped)


def _beside(pattern: Path, hypothesis: Path) -> Path:
    """`{folder}`, `{file}` and `{stem}` are the hypothesis's, so that one setting serves all systems."""
    _, folder, rest = str(pattern).rpartition("{folder}")
    written = str(hypothesis.parent) + rest if folder else rest
    return absolute(written.replace("{file}", hypothesis.name).replace("{stem}", hypothesis.stem))


def read_sides(plan: Plan) -> Sides:
    """Files that the pair names go before what the hypothesis's own file holds."""
    pair, source_problem = plan.pair, plan.source_problem
    own = _read(plan, pair.hypothesis, "hypothesis")
    hypothesis = _required(plan, pair.hypothesis, own, "hypothesis")[0]
    readings = [(path, _read(plan, path, "reference")) for path in pair.references]
    references = [side for path, reading in readings for side in _required(plan, path, reading, "reference")]
    held = [(pair.hypothesis, own), *readings]
    sources = [side for path, reading in held for side in _sides(plan, path, reading, "source")]
    try:
        if pair.source:
            sources = _required(plan, pair.source, _read(plan, pair.source, "source"), "source")
    except InputError as error:
        source_problem = str(error)
    attachments = {
        key: _sides(
            plan,
            path,
            read_document(plan.documents[path], "lines", "hypothesis", ReadOptions()),
            "hypothesis",
        )[0]
        for key, path in plan.attachments.items()
    }
    held_references = _sides(plan, pair.hypothesis, own, "reference")
    if references and held_references:
        _refuse_other_order(hypothesis, held_references[0], references[0])
    references = references or held_references
    source = next(iter(sources), None)
    sides = Sides(
        hypothesis,
        tuple(references),
        source,
        source_problem,
        attachments,
        pair.profile or own.profile,
        _chosen_system(plan),
        plan,
        source_is_output=pair.source_is_output,
        image_folders={key: path for key, (path, _) in plan.image_folders.items()},
    )
    sides = _with_peers(plan, sides)
    return replace(sides, shapes=tuple(side.reading.shape for side in sides.files()))


def read_hypothesis(plan: Plan, document: Document) -> Segments:
    """From another text of its file."""
    path, plan = plan.pair.hypothesis, replace(plan, documents={plan.pair.hypothesis: document})
    return _required(plan, path, _read(plan, path, "hypothesis"), "hypothesis")[0].segments


def _with_peers(plan: Plan, sides: Sides) -> Sides:
    peers, left_out = [], list(plan.left_out)
    for path in plan.pair.peers:
        try:
            reading = _read(replace(plan, options=replace(plan.options, system=None)), path, "hypothesis")
            peers.append(_required(plan, path, reading, "hypothesis")[0])
        except InputError as error:
            left_out.append(f"{error} That peer is left out.")
    return replace(sides, peers=tuple(peers), left_out=tuple(left_out))


def _refuse_other_order(hypothesis: Side, held: Side, reference: Side) -> None:
    own, other = held.segments.texts, reference.segments.texts
    if list(own) != list(other) and sorted(own) == sorted(other) and not can_join(hypothesis, reference):
        raise InputError(
            f"{hypothesis.path} holds the references of {reference.path} in another order, and no ids "
            "to join them by. Add an id to both, or sort them alike."
        )


def _chosen_system(plan: Plan) -> str | None:
    """The system as the file spells it, if the file holds several."""
    path, wanted = plan.pair.hypothesis, plan.options.system
    try:
        if wanted is not None:
            read_document(
                plan.documents[path], plan.formats[path], "hypothesis", replace(plan.options, system=None)
            )
    except SystemChoiceError as choice:
        return choose_system(choice.systems, wanted)
    return None


def _read(plan: Plan, path: Path, role: Role) -> Reading:
    # `--system` chooses the hypothesis, and says nothing of a reference's file.
    options = plan.options if role == "hypothesis" else replace(plan.options, system=None)
    try:
        reading = read_document(plan.documents[path], plan.formats[path], role, options)
    except InputError as error:
        error.args = (f"{path}: {error}",)
        raise
    if reading.fault:
        raise FormatError(path, reading.fault.message, reading.fault.place)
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


def _required(plan: Plan, path: Path, reading: Reading, role: Role) -> list[Side]:
    if sides := _sides(plan, path, reading, role):
        return sides
    raise InputError(f"{path}, read as {reading.format}, holds no {role}.")
