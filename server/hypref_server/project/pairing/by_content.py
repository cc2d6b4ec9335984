"""Layouts that names alone do not show."""

import re
from collections.abc import Sequence
from pathlib import Path

from hypref_server.errors import InputError, KeyChoiceError
from hypref_server.files.archives import extension_of, unpacked_name
from hypref_server.files.disk import Disk
from hypref_server.files.document import Document
from hypref_server.formats import ReadOptions, Role, detect_format, held_roles, read_document, traits_of
from hypref_server.formats.key_names import plain
from hypref_server.formats.registry import STRUCTURED_EXTENSIONS, format_by_extension
from hypref_server.formats.utterance_ids import first_words
from hypref_server.project.pairing.by_name import nearest
from hypref_server.project.pairing.choosing import Group
from hypref_server.project.pairing.names import could_hold_segments, read_name

_KALDI_HYPOTHESIS = re.compile(r"\d+\.txt(?:\.gz)?")
_ANNOTATION_KEY = re.compile(r'"(?:info|images|annotations|licenses)"\s*:')
_MOST_NEIGHBOURS = 40


def roles_in(path: Path, options: ReadOptions, disk: Disk) -> frozenset[Role]:
    """The sides that a file holds, if it is taken as a draft."""
    return held_roles(path.name, disk.head(path), options) if could_hold_segments(path.name) else frozenset()


def is_bilingual(path: Path) -> bool:
    """Whether a file's name alone makes it a draft with its source, as an XLIFF file's does."""
    return traits_of(format_by_extension(path.name)).bilingual and could_hold_segments(path.name)


def is_subtitles(path: Path) -> bool:
    """Whether a file's name says that it holds subtitles, which are checked even if they have no partner."""
    return traits_of(format_by_extension(path.name)).subtitles and could_hold_segments(path.name)


def sources_of_targets(path: Path, disk: Disk) -> Sequence[str]:
    """The first sources of a table with the columns `source` and `target`, and no other draft."""
    if extension_of(path.name) not in ("csv", "tsv") or not could_hold_segments(path.name):
        return ()
    head = disk.head(path)
    name = detect_format(path.name, head)
    try:
        reading = read_document(Document("\n".join(head)), name, "hypothesis", ReadOptions())
        if error := reading.parse_error:  # a row is broken, or cut off where the head ends
            sound = Document("\n".join(head[: error.place.line]))
            reading = read_document(sound, name, "hypothesis", ReadOptions())
    except InputError:
        return ()
    has_target = plain(reading.keys.hypothesis or "") == "target"
    return [text for _, side in reading.own("source") for text in side.texts] if has_target else ()


def is_other_data(path: Path, options: ReadOptions, disk: Disk) -> bool:
    """Whether a file such as `predictions.json` or `output.xml` holds no segments at all."""
    if extension_of(path.name) not in STRUCTURED_EXTENSIONS or is_bilingual(path) or _is_coco(path, disk):
        return False
    if _coco_annotations(path, disk):
        return False
    return "hypothesis" not in roles_in(path, options, disk) and not _has_a_text(path, options, disk)


def references_by_content(path: Path, disk: Disk) -> list[Group]:
    """The references of a Kaldi scoring folder, a CTM or COCO results. More than one group is a tie."""
    return _kaldi_scoring(path, disk) or _stm_beside(path, disk) or _coco_annotations(path, disk)


def _kaldi_scoring(path: Path, disk: Disk) -> list[Group]:
    """The `test_filt.txt` of `scoring_kaldi/penalty_0.5/17.txt`, or of the older `scoring/17.txt`."""
    folders = (path.parent, path.parent.parent) if _KALDI_HYPOTHESIS.fullmatch(path.name) else ()
    found = next(filter(None, (disk.file_at(folder / "test_filt.txt") for folder in folders)), None)
    return [(found,)] if found else []


def _stm_beside(path: Path, disk: Disk) -> list[Group]:
    """The STM of a CTM in its folder: that of the same name, or else those that start with its recording."""
    if extension_of(path.name) != "ctm" or read_name(path.name).role == "reference":
        return []
    if namesake := disk.file_at(path.with_name(unpacked_name(path.name)).with_suffix(".stm")):
        return [(namesake,)]

    def recordings(file: Path) -> set[str]:
        return {word.lower() for word in first_words(disk.head(file)) if not word.startswith(";;")}

    names = frozenset(name for name in disk.listing(path.parent).files if extension_of(name) == "stm")
    files = (path.parent / name for name in nearest(names, read_name(path.name))[:_MOST_NEIGHBOURS])
    return [(file,) for file in files if recordings(file) & recordings(path)]


def _has_a_text(path: Path, options: ReadOptions, disk: Disk) -> bool:
    """Whether rows such as `{"id": 1, "text": "…"}` are a draft, which only the file's name can say."""
    head = disk.head(path)
    name = detect_format(path.name, head)
    if traits_of(name).timed:
        return True
    if traits_of(name).plain or not read_name(path.name).clear:
        return False
    try:
        reading = read_document(Document("\n".join(head[:-1] or head)), name, "hypothesis", options)
    except KeyChoiceError as choice:
        return len(choice.candidates) > 1
    except InputError:
        return False
    drafts = (side.texts for _, side in reading.own("hypothesis"))
    return reading.parse_error is not None or any(map(len if reading.keys.hypothesis else any, drafts))


def _is_coco(path: Path, disk: Disk, *partners: Path) -> bool:
    heads = list(map(disk.head, partners))
    is_json = extension_of(path.name) == "json"
    return is_json and traits_of(detect_format(path.name, disk.head(path), heads)).annotation_files


def _holds_references(path: Path, disk: Disk) -> bool:
    """Whether a COCO file is the annotations, and not a list of results."""
    start = "".join(disk.head(path)[:5]).lstrip()
    is_annotations = start[:1] == "{" and bool(_ANNOTATION_KEY.search(start))
    return is_annotations or read_name(path.name).role == "reference"


def _coco_annotations(path: Path, disk: Disk) -> list[Group]:
    if extension_of(path.name) != "json" or _holds_references(path, disk):
        return []
    if not traits_of(detect_format(path.name, disk.head(path))).json_object:
        return []
    name, shared = read_name(path.name), {}
    for folder in (path.parent, path.parent.parent / "annotations"):
        names = frozenset(each for each in disk.listing(folder).files if extension_of(each) == "json")
        for file in (folder / each for each in nearest(names, name)[:_MOST_NEIGHBOURS]):
            if _is_coco(file, disk) and _holds_references(file, disk) and _is_coco(path, disk, file):
                shared[file] = len(read_name(file.name).words & name.words)
    return [(file,) for file, count in shared.items() if count == max(shared.values())]
