"""Pairing by the role words (hyp, ref, src) in the names of files and folders.

A layout is one entry of `LAYOUTS`, and the first that finds references decides.
"""

import heapq
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from hypref_server.files.archives import extension_of, unpacked_name, without_packed_copies
from hypref_server.files.disk import Disk
from hypref_server.formats import Role
from hypref_server.project.pairing.choosing import (
    Group,
    choose_references,
    choose_source,
    fits,
    in_best_format,
)
from hypref_server.project.pairing.content import is_code
from hypref_server.project.pairing.names import (
    ROLE_WORDS,
    TIMED_EXTENSIONS,
    FileName,
    could_hold_segments,
    has_other_labels,
    read_name,
)

_CROWD = 128  # the most names of one folder that are read


# The files of a folder that may be partners, found without reading every name in a crowded one


def _files_with_role(folder: Path, role: Role, like: FileName, disk: Disk) -> list[Path]:
    names = nearest(_mentioning(disk.listing(folder).files, role), like)
    if len(names) == _CROWD and role != "hypothesis":  # the few numbers left must not pass for labels
        names = [
            name for name in names if all(tag in like.words for tag in read_name(name).tags if tag.isdigit())
        ]
    return [folder / name for name in names if read_name(name).role == role and could_hold_segments(name)]


def _folders_with_role(folder: Path, role: Role, like: FileName, disk: Disk) -> list[Path]:
    names = nearest(_mentioning(disk.listing(folder).folders, role), like)
    return [folder / name for name in names if read_name(name).role == role]


def _files_with_stem(folder: Path, stem: str, disk: Disk) -> list[Path]:
    start = f"{stem}."
    names = sorted(name for name in disk.listing(folder).files if name.startswith(start) or name == stem)
    return [folder / name for name in without_packed_copies(names[:_CROWD]) if could_hold_segments(name)]


def nearest(names: frozenset[str], like: FileName) -> list[str]:
    """The names, sorted; in a crowded folder only those with the words of `like`, and then the shortest."""
    kept = list(names)
    for word in sorted(like.words, key=lambda word: (-len(word), word)):
        if len(kept) > _CROWD and (len(word) > 1 or word.isdigit()):
            whole = re.compile(rf"(?<!\d){re.escape(word)}(?!\d)", re.IGNORECASE)
            kept = [name for name in kept if word in name.lower() and whole.search(name)] or kept
    return without_packed_copies(heapq.nsmallest(_CROWD, kept, key=lambda name: (len(name), name)))


@lru_cache(maxsize=32)
def _mentioning(names: frozenset[str], role: Role) -> frozenset[str]:
    if len(names) <= _CROWD:
        return names
    search = _role_pattern(role).search  # `ref` stands for `refs` and `reference` too
    return frozenset(name for name in names if search(name.lower()))


@cache
def _role_pattern(role: Role) -> re.Pattern[str]:
    words = [word for word, its_role in ROLE_WORDS.items() if its_role == role]
    return re.compile("|".join(word for word in words if sum(part in word for part in words) == 1))


_FOLDER_LEVELS = 3  # how far above a file a folder's name still gives it a role


class Layout(NamedTuple):
    """One way in which people lay out their files."""

    references: Callable[[Path, Disk], list[Group]]  # of a hypothesis; more than one group is a tie
    source: Callable[[Path, Disk], Path | None]
    hypotheses: Callable[[Path, Disk], Iterable[Path]]  # those that a partner may belong to


def role_of(path: Path, disk: Disk) -> Role | None:
    """A file's role: its name's, or its folder's if the name has none or, like `gold-rush`, one by chance."""
    if not could_hold_segments(path.name):
        return None
    name, folder = read_name(path.name), _role_folder(path)
    by_folder = read_name(folder.name).role if folder else None
    if name.phrase and by_folder not in (None, name.role):
        opposite: Role = "reference" if by_folder == "hypothesis" else "hypothesis"
        if _namesakes(path, opposite, disk) or "direction" in read_name(path.parent.name).facets:
            return by_folder
    return name.role or by_folder


def _name_in_place(path: Path) -> FileName:
    """A file's name, with what the folders below the role's say: `en-de` in `system-outputs/en-de`."""
    name = read_name(path.name)
    if name.role not in ("hypothesis", None):  # by chance, so the rest is a system's name too
        name = name._replace(facets={}, hints=name.facets)
    for place in map(read_name, reversed(_route(path))):
        facets = place.facets | name.facets
        name = name._replace(
            prefix=name.prefix | place.prefix,
            facets=facets,
            hints={facet: value for facet, value in name.hints.items() if facet not in facets},
            numbers=name.numbers | place.numbers,
        )
    return name


# hyp/a.txt with ref/a.txt, or with both ref1/a.txt and ref2/a.txt


def _namesakes(path: Path, role: Role, disk: Disk) -> list[Path]:
    folders = _parallel_folders(path, role, disk)
    return [file for folder in folders if (file := _namesake(path, folder, disk))]


def _namesake(path: Path, folder: Path, disk: Disk) -> Path | None:
    """The file of the same name in a folder, or else the same recording's in another format of transcript."""
    same = folder / unpacked_name(path.name)
    extension = extension_of(path.name)
    if (found := disk.file_at(same)) or extension not in (*TIMED_EXTENSIONS, "txt", "json"):
        return found
    others = TIMED_EXTENSIONS + ("txt", "json") * (extension in TIMED_EXTENSIONS)
    return next(filter(None, (disk.file_at(same.with_suffix(f".{each}")) for each in others)), None)


def _namesake_references(path: Path, disk: Disk) -> list[Group]:
    namesakes = _namesakes(path, "reference", disk) if _is_in_hypothesis_folder(path) else []
    deepest = max((len(file.parts) for file in namesakes), default=0)
    return [tuple(file for file in namesakes if len(file.parts) == deepest)] if namesakes else []


def _namesake_source(path: Path, disk: Disk) -> Path | None:
    """The source of the same name in a parallel folder, though its extension may be another language."""
    name = read_name(path.name)
    for folder in _parallel_folders(path, "source", disk) if _is_in_hypothesis_folder(path) else ():
        if namesake := disk.file_at(folder / path.name):
            return namesake
        files = _files_with_stem(folder, path.name.partition(".")[0], disk)
        twins = [file for file in files if _but_language(read_name(file.name)) == _but_language(name)]
        if source := choose_source(name, twins, disk):
            return source
    return None


def _namesake_hypotheses(partner: Path, disk: Disk) -> Iterator[Path]:
    for folder in _hypothesis_folders(partner, disk):
        if namesake := _namesake(partner, folder, disk):
            yield namesake
        elif read_name(partner.name).facets:
            yield from _files_with_stem(folder, partner.name.partition(".")[0], disk)


def _but_language(name: FileName) -> frozenset[str]:
    return name.words - {name.facets.get("language")}


# hyp.txt beside ref.txt


def _beside(path: Path, role: Role, disk: Disk) -> list[Path]:
    name = read_name(path.name)
    files = _files_with_role(path.parent, role, name, disk) if name.role else []
    return [file for file in files if role_of(file, disk) == role]


def _references_beside(path: Path, disk: Disk) -> list[Group]:
    return choose_references(path, read_name(path.name), _beside(path, "reference", disk), disk)


def _source_beside(path: Path, disk: Disk) -> Path | None:
    return choose_source(read_name(path.name), in_best_format(path, _beside(path, "source", disk)), disk)


# system-outputs/en-de/X.txt with references/en-de.refA.txt and sources/en-de.txt


def _in_folders(path: Path, role: Role, disk: Disk) -> list[Path]:
    """Files that are named for the role, or after a folder that the hypothesis is in."""
    files, name = [], _name_in_place(path)
    for folder in _parallel_folders(path, role, disk) if _is_in_hypothesis_folder(path) else ():
        files += _files_with_role(folder, role, name, disk)
        files += [file for part in _route(path) for file in _files_with_stem(folder, part, disk)]
    return [file for file in dict.fromkeys(files) if role_of(file, disk) == role]


def _references_in_folders(path: Path, disk: Disk) -> list[Group]:
    return choose_references(path, _name_in_place(path), _in_folders(path, "reference", disk), disk)


def _source_in_folders(path: Path, disk: Disk) -> Path | None:
    return choose_source(_name_in_place(path), _in_folders(path, "source", disk), disk)


def _hypotheses_in_folders(partner: Path, disk: Disk) -> Iterator[Path]:
    name = read_name(partner.name)
    for folder in _hypothesis_folders(partner, disk):
        if name.role or folder.name == Path(unpacked_name(partner.name)).stem:
            files = (folder / file for file in nearest(disk.listing(folder).files, name))
            yield from (file for file in files if fits(name, _name_in_place(file), ("language", "region")))


# MT-ComparEval: TASK/translation.txt with reference.txt and source.txt one folder up


def _one_up(path: Path, name: str, disk: Disk) -> Path | None:
    return disk.file_at(path.parent.parent / name) if unpacked_name(path.name) == "translation.txt" else None


def _reference_one_up(path: Path, disk: Disk) -> list[Group]:
    reference = _one_up(path, "reference.txt", disk)
    return [(reference,)] if reference else []


def _source_one_up(path: Path, disk: Disk) -> Path | None:
    return _one_up(path, "source.txt", disk) if _reference_one_up(path, disk) else None


def _hypotheses_one_down(partner: Path, disk: Disk) -> Iterator[Path]:
    if unpacked_name(partner.name) in ("reference.txt", "source.txt"):
        tasks = nearest(disk.listing(partner.parent).folders, read_name(partner.name))
        yield from filter(None, (disk.file_at(partner.parent / task / "translation.txt") for task in tasks))


LAYOUTS = [
    Layout(_namesake_references, _namesake_source, _namesake_hypotheses),
    Layout(_references_beside, _source_beside, lambda partner, disk: _beside(partner, "hypothesis", disk)),
    Layout(_references_in_folders, _source_in_folders, _hypotheses_in_folders),
    Layout(_reference_one_up, _source_one_up, _hypotheses_one_down),
]


def _role_folder(path: Path) -> Path | None:
    return next((folder for folder in path.parents[:_FOLDER_LEVELS] if read_name(folder.name).role), None)


def _is_in_hypothesis_folder(path: Path) -> bool:
    folder = _role_folder(path)
    return folder is not None and read_name(folder.name).role == "hypothesis"


def _route(path: Path) -> tuple[str, ...]:
    folder = _role_folder(path)
    return path.parent.relative_to(folder).parts if folder else ()


def _parallel_folders(path: Path, role: Role, disk: Disk) -> Iterator[Path]:
    """Another role's folders: for `hyp/big/de/a.txt`, `ref/big/de`, `ref/de`, `ref/big` and `ref`."""
    own = _role_folder(path)
    if own is None:
        return
    below, name = _route(path), read_name(own.name)
    routes = dict.fromkeys([below, below[1:], below[:-1], ()])
    for folder in _folders_with_role(own.parent, role, name, disk):
        if folder != own and (role == "hypothesis" or _is_partner_folder(read_name(folder.name), name)):
            yield from (folder.joinpath(*route) for route in routes)


def _hypothesis_folders(partner: Path, disk: Disk) -> Iterator[Path]:
    name = read_name(partner.name)
    for folder in _parallel_folders(partner, "hypothesis", disk):
        yield folder
        yield from (folder / child for child in nearest(disk.listing(folder).folders, name))


def _is_partner_folder(partner: FileName, own: FileName) -> bool:
    """Whether a folder holds partners: `ref2`, or `ref_news` beside `hyp_news`; not `my_reference_notes`."""
    ignoring = ("language", "region") if partner.role == "source" else ()
    return fits(partner, own, ignoring) and not has_other_labels(partner, own.words)


def references_by_name(path: Path, disk: Disk) -> list[Group]:
    """The references that names give a hypothesis. More than one group is a tie."""
    if role_of(path, disk) != "hypothesis":
        return []
    groups = next(filter(None, (layout.references(path, disk) for layout in LAYOUTS)), None)
    if not groups or is_code(path, disk) or is_code(groups[0][0], disk):
        return []
    return groups


def source_by_name(path: Path, disk: Disk) -> Path | None:
    return next(filter(None, (layout.source(path, disk) for layout in LAYOUTS)), None)


def likely_hypotheses(partner: Path, disk: Disk) -> Iterator[Path]:
    """Files that this reference or source may belong to; pairing them tells which it does."""
    if role_of(partner, disk) in ("reference", "source"):
        found = (path for layout in LAYOUTS for path in layout.hypotheses(partner, disk))
        yield from (path for path in found if role_of(path, disk) == "hypothesis")
