"""Loading a pair's documents, and deciding how each is to be read."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from hypref.metrics.base import Attachment
from hypref_server.errors import InputError
from hypref_server.files.archives import unpacked_name
from hypref_server.files.disk import Stamp, absolute, head_of, stamp
from hypref_server.files.document import Document
from hypref_server.formats import ReadOptions, traits_of
from hypref_server.project.pairing.pair import Pair, formats_of
from hypref_server.project.settings.schema import Settings

if TYPE_CHECKING:
    from hypref_server.engine.folders import FolderLoader


@dataclass(frozen=True)
class Plan:
    """All that decides how a pair is read. It is cheap to make and to compare, and reading is not."""

    pair: Pair
    documents: Mapping[Path, Document]
    formats: Mapping[Path, str]
    options: ReadOptions
    attachments: Mapping[Attachment, Path]
    source_problem: str | None
    left_out: tuple[str, ...]
    image_folders: Mapping[Attachment, tuple[Path, Stamp | None]]
    resegmenting: Settings | None = None  # if the output is to be cut anew, the settings that say how


def plan_reading(
    pair: Pair, settings: Settings, load: Callable[[Path], Document], live: bool = False
) -> Plan:
    pair = replace(pair, baseline=None)
    folders = _folder_loader(pair, load, bool(settings.resegment))
    load_side = folders.load if folders else load
    documents = {path: load_side(path) for path in (pair.hypothesis, *pair.references)}
    source_problem = None
    try:
        documents |= {pair.source: load_side(pair.source)} if pair.source else {}
    except InputError as error:
        pair, source_problem = replace(pair, source=None), str(error)
    left_out = []
    attachments = {key: _beside(path, pair.hypothesis) for key, path in settings.attachments.items()}
    images = {key: path for key, path in attachments.items() if key.holds == "images" and path.is_dir()}
    for key in [key for key in attachments if key not in images]:
        try:
            documents[attachments[key]] = load(attachments[key])
        except InputError as error:
            if key.holds != "scores":  # which need not have been made for every system
                raise
            left_out.append(f"{error} Those scores are left out.")
    attachments = {key: path for key, path in attachments.items() if path in documents}
    for peer in pair.peers:
        try:
            document = load_side(peer)
        except InputError as error:
            left_out.append(f"{error} That peer is left out.")
        else:
            for other in documents.values():  # systems agree on many sentences
                document.share_lines(other)
            documents[peer] = document
    own = pair.hypothesis, *pair.partners
    pair = replace(pair, peers=tuple(peer for peer in pair.peers if peer in documents and peer not in own))
    formats = folders.formats(pair) if folders else formats_of(pair, lambda path: head_of(documents[path]))
    options = replace(pair.read_options(settings), own_references=not pair.references, live=live)
    stamped = {key: (path, stamp(path)) for key, path in images.items()}
    cutting = settings if is_resegmented(pair, formats, settings) else None
    return Plan(
        pair, documents, formats, options, attachments, source_problem, tuple(left_out), stamped, cutting
    )


def is_resegmented(pair: Pair, formats: Mapping[Path, str], settings: Settings) -> bool:
    if not pair.references or pair.references[0] == pair.hypothesis:  # one file has one segmentation
        return False
    is_timed = any(traits_of(formats[path]).timed for path in (pair.hypothesis, pair.references[0]))
    return is_timed if settings.resegment is None else settings.resegment


def _folder_loader(pair: Pair, load: Callable[[Path], Document], any_lengths: bool) -> "FolderLoader | None":
    if not os.path.isdir(pair.hypothesis):
        return None
    from hypref_server.engine.folders import FolderLoader

    return FolderLoader(pair, load, any_lengths)


def _beside(pattern: Path, hypothesis: Path) -> Path:
    """An attachment's path, with the hypothesis's `{folder}`, `{file}` and `{stem}`: one serves all."""
    _, folder, rest = str(pattern).rpartition("{folder}")
    written = str(hypothesis.parent) + rest if folder else rest
    stem = Path(unpacked_name(hypothesis.name)).stem
    return absolute(written.replace("{file}", hypothesis.name).replace("{stem}", stem))
