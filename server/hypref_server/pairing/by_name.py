"""Pairing by the role words (hyp, ref, src) in the names of files and folders."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from hypref_server.files.disk import Disk
from hypref_server.pairing.content import looks_like_code, say_the_same
from hypref_server.pairing.model import Pair
from hypref_server.pairing.names import (
    LANGUAGES_OR_CODE,
    Name,
    Role,
    could_hold_segments,
    is_short,
    read_name,
)

_FOLDER_LEVELS = 3  # how far above a file a folder's name still gives it a role
_NOT_TEXT = (
    "ids",
    "idx",
    "index",
    "score",
    "scores",
    "align",
    "alignment",
    "logprobs",
    "err",
    "stats",
    "wer",
)

_Group = tuple[Path, ...]


def pair_by_name(path: Path, input_format: str, disk: Disk) -> Pair | None:
    if role_of(path) != "hypothesis":
        return None
    groups = _references_beside(path, disk) or _references_in_folders(path, disk)
    if not groups or (path.suffix[1:].lower() in LANGUAGES_OR_CODE and _is_code([path, groups[0][0]], disk)):
        return None
    if len(groups) > 1:
        return Pair(path, (), source_by_name(path, disk), input_format, tuple(groups))
    return Pair(path, groups[0], source_by_name(path, disk), input_format)


def role_of(path: Path) -> Role | None:
    if not could_hold_segments(path.name):
        return None
    folder = _role_folder(path)
    return read_name(path.name).role or (read_name(folder.name).role if folder else None)


def likely_hypotheses(partner: Path, disk: Disk) -> list[Path]:
    """Files that this reference or source may belong to; pairing them tells which it does."""
    if role_of(partner) not in ("reference", "source"):
        return []
    nearby = disk.files(partner.parent) if read_name(partner.name).role else []
    for folder in _parallel_folders(partner, "hypothesis", disk):
        for place in (folder, *disk.folders(folder)):
            nearby = nearby + [
                path for path in disk.files(place) if path.stem == partner.stem or read_name(path.name).role
            ]
    return [path for path in dict.fromkeys(nearby) if role_of(path) == "hypothesis"]


def source_by_name(path: Path, disk: Disk) -> Path | None:
    """The source is in another language, so its name may differ in that."""
    name = read_name(path.name)
    facets = {facet: value for facet, value in name.facets.items() if facet != "language"}

    def closeness(source: Path) -> tuple[bool, int, bool, bool]:
        other = read_name(source.name)
        shared = len((other.words - {name.facets.get("language")}) & name.words)
        foreign = other.facets.get("language") != name.facets.get("language")
        return source.name == path.name, shared, not other.wordy, foreign

    for folder in [path.parent, *_parallel_folders(path, "source", disk)]:
        sources = [
            other
            for other in _segment_files(folder, disk)
            if (read_name(other.name).role == "source" and _fits(read_name(other.name), name, facets))
            or (folder != path.parent and _same_but_language(read_name(other.name), name))
        ]
        ranks = [closeness(source) for source in sources]
        if sources and ranks.count(max(ranks)) == 1:
            return sources[ranks.index(max(ranks))]
    return None


def _is_code(paths: Iterable[Path], disk: Disk) -> bool:
    return any(looks_like_code(disk.lines(path)) for path in paths)


def _references_beside(path: Path, disk: Disk) -> list[_Group]:
    return (
        _best_references(path, _segment_files(path.parent, disk), disk) if read_name(path.name).role else []
    )


def _references_in_folders(path: Path, disk: Disk) -> list[_Group]:
    """`hyp/a.txt` with `ref/a.txt`, or with both `ref1/a.txt` and `ref2/a.txt`."""
    files = [
        file for folder in _parallel_folders(path, "reference", disk) for file in _segment_files(folder, disk)
    ]
    namesakes = [file for file in files if file.name == path.name]
    if not namesakes:
        return _best_references(path, files, disk)
    deepest = max(len(file.parts) for file in namesakes)
    return [tuple(file for file in namesakes if len(file.parts) == deepest)]


def _best_references(path: Path, files: Iterable[Path], disk: Disk) -> list[_Group]:
    """References that differ only by a label form one group. More than one group is a tie."""
    name = read_name(path.name)
    groups: dict[tuple[object, ...], list[Path]] = defaultdict(list)
    for file in files:
        other = read_name(file.name)
        if other.role == "reference" and _fits(other, name, name.facets):
            groups[(other.prefix, other.wordy, *sorted(other.facets.items()))].append(file)

    def closeness(group: list[Path]) -> tuple[int, int, bool]:
        other = read_name(group[0].name)
        shared = max(len(read_name(file.name).words & name.words) for file in group)
        return shared, -len(other.facets.keys() - name.facets.keys()), not other.wordy

    best = max(map(closeness, groups.values()), default=None)
    return [_narrow(group, name, disk) for group in groups.values() if closeness(group) == best]


def _narrow(group: list[Path], name: Name, disk: Disk) -> _Group:
    """For `hyp.news`, the text tells if `ref.talks` is a second reference or another test set."""
    shared = [len(read_name(file.name).labels & name.words) for file in group]
    if len(set(shared)) == 1:
        return tuple(group)
    own = disk.lines(group[shared.index(max(shared))])
    return tuple(
        file
        for file, count in zip(group, shared, strict=True)
        if count == max(shared) or say_the_same(own, disk.lines(file))
    )


def _fits(partner: Name, hypothesis: Name, facets: dict[str, str]) -> bool:
    if any(partner.facets.get(facet, value) != value for facet, value in facets.items()):
        return False
    same_kind = partner.kind == hypothesis.kind or (partner.kind is None and hypothesis.kind not in _NOT_TEXT)
    return same_kind and partner.prefix <= hypothesis.words


def _same_but_language(one: Name, other: Name) -> bool:
    return one.words - {one.facets.get("language")} == other.words - {other.facets.get("language")}


def _segment_files(folder: Path, disk: Disk) -> list[Path]:
    return [file for file in disk.files(folder) if could_hold_segments(file.name)]


def _role_folder(path: Path) -> Path | None:
    return next((folder for folder in path.parents[:_FOLDER_LEVELS] if read_name(folder.name).role), None)


def _parallel_folders(path: Path, role: Role, disk: Disk) -> Iterator[Path]:
    """For `hyp/big/de/a.txt` and references: `ref/big/de`, `ref/de`, `ref/big` and `ref`."""
    own = _role_folder(path)
    if own is None or read_name(own.name).role != role_of(path):
        return
    below = path.parent.relative_to(own).parts
    routes = dict.fromkeys([below, below[1:], below[:-1], ()])
    for folder in disk.folders(own.parent):
        name = read_name(folder.name)
        if name.role == role and (role == "hypothesis" or _is_partner_folder(name, read_name(own.name))):
            yield from (folder.joinpath(*route) for route in routes)


def _is_partner_folder(partner: Name, own: Name) -> bool:
    """`ref`, `ref2` or, beside `hyp_news`, `ref_news`; but not some other work in `my_reference_notes`."""
    facets = {} if partner.role == "source" else own.facets
    return _fits(partner, own, facets) and all(is_short(word) or word in own.words for word in partner.labels)
