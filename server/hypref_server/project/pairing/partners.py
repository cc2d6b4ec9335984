"""The files of a folder that may be partners, found without reading every name in a crowded one."""

import heapq
import re
from functools import cache, lru_cache
from pathlib import Path

from hypref_server.files.disk import Disk
from hypref_server.project.pairing.names import (
    ROLE_WORDS,
    FileName,
    Role,
    could_hold_segments,
    read_name,
)

_CROWD = 128  # the most names of one folder that are read


def files_with_role(folder: Path, role: Role, like: FileName, disk: Disk) -> list[Path]:
    names = nearest(_mentioning(disk.listing(folder).files, role), like)
    if len(names) == _CROWD and role != "hypothesis":  # the few numbers left must not pass for labels
        names = [
            name for name in names if all(tag in like.words for tag in read_name(name).tags if tag.isdigit())
        ]
    return [folder / name for name in names if read_name(name).role == role and could_hold_segments(name)]


def folders_with_role(folder: Path, role: Role, like: FileName, disk: Disk) -> list[Path]:
    names = nearest(_mentioning(disk.listing(folder).folders, role), like)
    return [folder / name for name in names if read_name(name).role == role]


def files_with_stem(folder: Path, stem: str, disk: Disk) -> list[Path]:
    start = f"{stem}."
    names = sorted(name for name in disk.listing(folder).files if name.startswith(start) or name == stem)
    return [folder / name for name in names[:_CROWD] if could_hold_segments(name)]


def nearest(names: frozenset[str], like: FileName) -> list[str]:
    """The names, sorted; in a crowded folder only those with the words of `like`, and then the shortest."""
    kept = list(names)
    for word in sorted(like.words, key=lambda word: (-len(word), word)):
        if len(kept) > _CROWD and (len(word) > 1 or word.isdigit()):
            whole = re.compile(rf"(?<!\d){re.escape(word)}(?!\d)", re.IGNORECASE)
            kept = [name for name in kept if word in name.lower() and whole.search(name)] or kept
    return sorted(heapq.nsmallest(_CROWD, kept, key=lambda name: (len(name), name)))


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
