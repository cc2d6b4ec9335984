"""Layouts that names alone do not show."""

import re
from pathlib import Path

from hypref_server.files.disk import Disk
from hypref_server.formats import ReadOptions, Role, detect_format, held_roles
from hypref_server.pairing.choosing import Group
from hypref_server.pairing.names import STRUCTURED_EXTENSIONS, could_hold_segments, read_name
from hypref_server.pairing.partners import nearest

_KALDI_HYPOTHESIS = re.compile(r"\d+\.txt")
_MOST_NEIGHBOURS = 40


def roles_in(path: Path, options: ReadOptions, disk: Disk) -> frozenset[Role]:
    """The sides that a file holds, if it is taken as a draft."""
    return held_roles(path.name, disk.head(path), options) if could_hold_segments(path.name) else frozenset()


def is_other_data(path: Path, options: ReadOptions, disk: Disk) -> bool:
    """`predictions.json` or `output.xml` may hold no segments at all."""
    return path.suffix[1:].lower() in STRUCTURED_EXTENSIONS and "hypothesis" not in roles_in(
        path, options, disk
    )


def references_by_content(path: Path, options: ReadOptions, disk: Disk) -> list[Group]:
    """More than one group is a tie."""
    return _kaldi_scoring(path, disk) or _coco_annotations(path, options, disk)


def _kaldi_scoring(path: Path, disk: Disk) -> list[Group]:
    """`scoring_kaldi/penalty_0.5/17.txt`, or the older `scoring/17.txt`, with `test_filt.txt`."""
    folders = (path.parent, path.parent.parent) if _KALDI_HYPOTHESIS.fullmatch(path.name) else ()
    found = next(filter(disk.has_file, (folder / "test_filt.txt" for folder in folders)), None)
    return [(found,)] if found else []


def _coco_annotations(path: Path, options: ReadOptions, disk: Disk) -> list[Group]:
    def is_coco(file: Path) -> bool:
        return file.suffix.lower() == ".json" and detect_format(file.name, disk.head(file)) == "coco"

    def holds_references(file: Path) -> bool:
        return read_name(file.name).role == "reference" or "hypothesis" not in roles_in(file, options, disk)

    if not is_coco(path) or holds_references(path):
        return []
    name = read_name(path.name)
    files = [
        folder / other
        for folder in (path.parent, path.parent.parent / "annotations")
        for other in nearest(frozenset(n for n in disk.listing(folder).files if n.endswith(".json")), name)[
            :_MOST_NEIGHBOURS
        ]
    ]
    shared = {
        file: len(read_name(file.name).words & name.words)
        for file in files
        if is_coco(file) and holds_references(file)
    }
    return [(file,) for file, count in shared.items() if count == max(shared.values())]
