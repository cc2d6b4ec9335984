"""Which files of a folder are its documents, and which files of another folder go with them."""

from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from hypref_server.errors import InputError, cause_of
from hypref_server.files.archives import unpacked_name, without_packed_copies
from hypref_server.formats.key_names import listed
from hypref_server.project.pairing.names import REVIEW_SUFFIXES, could_hold_segments
from hypref_server.project.walking import walk

_OWN_FILES = ("hypref.toml", *REVIEW_SUFFIXES, ".baseline", "~", "Thumbs.db", "desktop.ini")


class DocumentFiles(NamedTuple):
    """A folder's documents by name, in the order of the names, and the names of its other files."""

    paths: dict[str, Path]
    left_out: list[str]


def document_files(folder: Path, expected: Collection[str] = ()) -> DocumentFiles:
    """The files in a folder and below it. Code and media are left out, unless `expected` or all there is."""

    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {cause_of(error)}.") from error

    found: dict[str, Path] = {}
    for parent, _, files in walk(folder, follow_links=True, on_error=refuse):
        for file in without_packed_copies(files):
            if not file.startswith((".", "#")) and not file.endswith(_OWN_FILES):
                found[unpacked_name((parent / file).relative_to(folder).as_posix())] = parent / file
    texts = {name for name, path in found.items() if name in expected or could_hold_segments(path.name)}
    kept = texts or found.keys()
    return DocumentFiles({name: found[name] for name in sorted(kept)}, sorted(found.keys() - kept))


def partner_files(own: DocumentFiles, hypothesis: Path, partner: Path) -> DocumentFiles:
    """A partner folder's file for each document of the hypothesis's, under that document's name."""
    theirs = document_files(partner, own.paths)
    paths = _renamed(theirs.paths, own.paths)
    for lacking, other, has, wanted in (
        (hypothesis, partner, own.paths, paths),
        (partner, hypothesis, paths, own.paths),
    ):
        if missing := [name for name in wanted if name not in has]:
            raise InputError(
                f"{lacking} has no file for {listed(missing)} of {other}. "
                "Each document needs a file of the same name in both folders."
            )
    return DocumentFiles({name: paths[name] for name in own.paths}, theirs.left_out)


def is_corpus(folder: Path, partner: Path) -> bool:
    """Whether a folder is one output with a file for each of some of a partner folder's documents."""
    if not (folder.is_dir() and partner.is_dir()):
        return False
    own = document_files(folder).paths
    return not own.keys().isdisjoint(_renamed(document_files(partner, own).paths, own))


def _renamed(paths: dict[str, Path], names: Collection[str]) -> dict[str, Path]:
    """Files under the names that they have but for the extension, as `talk.en` has that of `talk.de`."""
    by_stem = {_stem(name): name for name in names}
    is_clear = len(by_stem) == len(names) and len(set(map(_stem, paths))) == len(paths)
    extensions = ({PurePosixPath(name).suffix for name in each} for each in (paths, names))
    if not is_clear or any(len(own) > 1 for own in extensions):
        return paths
    return {by_stem.get(_stem(name), name): path for name, path in paths.items()}


def _stem(name: str) -> str:
    return name.removesuffix(PurePosixPath(name).suffix)
