"""Short names for the systems and test sets of an experiment, from their paths, and their natural order."""

import re
from collections.abc import Collection, Sequence
from itertools import takewhile
from pathlib import Path

from hypref_server.engine.sides import short_name
from hypref_server.files.archives import unpacked_name
from hypref_server.files.disk import absolute
from hypref_server.project.pairing.names import is_short, read_name

_BETWEEN_FIELDS = re.compile(r"(/|(?<!\d)\.|\.(?!\d))")  # not the dot of `Claude-3.5`
_WORD = re.compile(r"[^\W_]+")
_NUMBER = re.compile(r"(\d{1,30}(?:(?:\.\d{1,30})?[kKM](?![^\W_]))?)")
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6}


def natural_order(name: str) -> list[tuple[str, float]]:
    """A sort key by which `step2000` comes before `step10000`, and that before `step20k`."""
    parts = _NUMBER.split(name)
    numbers = [float(part.rstrip("kKM")) * _MULTIPLES.get(part[-1], 1) for part in parts[1::2]]
    return list(zip(map(str.casefold, parts[::2]), [*numbers, -1], strict=True))


def name_systems(outputs: Sequence[Sequence[Path]], references: Sequence[Path]) -> list[list[str]]:
    """For each test set, a name for each of its output files: the same for a system in every set.

    That is the path, less what names the test set and what all the paths share.
    """
    everywhere = _common_folder([path for own in outputs for path in own])
    tails = []
    for own, reference in zip(outputs, references, strict=True):
        folder = _common_folder(own) if len(own) > 1 else everywhere
        tails.append([_below(path, folder) for path in own])
        if len(outputs) > 1:
            marks = _words(_below(reference, _common_folder([*references, *own])))
            marks = marks.intersection(*map(_words, tails[-1]))
            marks = {word for word in marks if len(own) > 1 or not is_short(word)}
            tails[-1] = [_without(marks, tail) or tail for tail in tails[-1]]
    short = _distinctive([tail for own in tails for tail in own])
    return [
        names if len(set(names := [short[tail] for tail in own])) == len(own) else _file_names(paths)
        for own, paths in zip(tails, outputs, strict=True)
    ]


def name_test_sets(outputs: Sequence[Sequence[Path]], references: Sequence[Path]) -> list[str]:
    """A name for each test set: its folder's if each has one of its own, and else from its reference's."""
    folders = list(map(_common_folder, outputs))
    is_shared = any(read_name(own.name).role or sum(map(own.is_relative_to, folders)) > 1 for own in folders)
    if not is_shared and len(folders) > 1:
        return _file_names(folders)
    everywhere = _common_folder(references)
    tails = [_below(path, everywhere) for path in references]
    names = list(map(_distinctive(tails).__getitem__, tails))
    return names if len(set(names)) == len(names) else _file_names(references)


def _file_names(paths: Sequence[Path]) -> list[str]:
    return [short_name(path, paths) for path in paths]


def _common_folder(paths: Sequence[Path]) -> Path:
    return Path(*_common_start([absolute(path).parent.parts for path in paths]))


def _common_start(lists: Sequence[Sequence[str]]) -> list[str]:
    return [alike[0] for alike in takewhile(lambda parts: len(set(parts)) == 1, zip(*lists, strict=False))]


def _below(path: Path, folder: Path) -> str:
    """A path from a folder above it, without the extension that says only that it is text, or packed."""
    return unpacked_name(Path(*absolute(path).parts[len(folder.parts) :]).as_posix()).removesuffix(".txt")


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def _without(words: Collection[str], tail: str) -> str:
    """A path without these words, and the signs that joined them to the rest."""
    for word in words:
        alone = rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"
        tail = re.sub(rf"[-_ ]{alone}|{alone}[-_ ]|\.{alone}|{alone}[./]?", "", tail)
    return tail.strip("./")


def _distinctive(tails: Sequence[str]) -> dict[str, str]:
    """Each of these paths without the fields, between dots and slashes, that all begin or end with."""
    parts = {tail: _BETWEEN_FIELDS.split(tail) for tail in tails}  # fields and signs in turn
    if len(parts) < 2:
        return {tail: tail for tail in parts}
    spare = min(map(len, parts.values())) - 1
    start = min(spare, len(_common_start(list(parts.values()))) // 2 * 2)
    end = min(spare - start, len(_common_start([own[::-1] for own in parts.values()])) // 2 * 2)
    return {tail: "".join(own[start : len(own) - end]) or tail for tail, own in parts.items()}
