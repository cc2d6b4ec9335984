"""Which of the references and sources at hand belong to a hypothesis."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

from hypref_server.files.archives import extension_of, unpacked_name
from hypref_server.files.disk import Disk
from hypref_server.project.pairing.content import is_code, unrelated
from hypref_server.project.pairing.names import (
    TIMED_EXTENSIONS,
    FileName,
    has_other_labels,
    is_short,
    read_name,
)

Group = tuple[Path, ...]  # references that are used together

_MOST_REFERENCES = 32  # more than these are numbered documents, not versions of one text
_NOT_TEXT = (
    "ids", "idx", "index", "score", "scores", "align", "alignment", "logprobs", "err", "stats", "wer",
)  # fmt: skip


def choose_references(path: Path, name: FileName, files: Iterable[Path], disk: Disk) -> list[Group]:
    """The references that fit best. Those that differ only by a label are a group; more groups are a tie."""
    fitting = [file for file in files if fits(read_name(file.name), name)]
    groups: dict[tuple[object, ...], list[Path]] = defaultdict(list)
    for file in in_best_format(path, _despite_hints(path, name, fitting, disk)):
        other = read_name(file.name)
        if not is_code(file, disk):
            groups[(other.prefix, other.phrase, *sorted(other.facets.items()))].append(file)

    def closeness(group: list[Path]) -> tuple[int, int, bool]:
        other = read_name(group[0].name)
        shared = max(_shared_words(read_name(file.name), name) for file in group)
        return shared, -len(other.facets.keys() - name.facets.keys()), not other.phrase

    best = max(map(closeness, groups.values()), default=None)
    chosen = [text for g in groups.values() if closeness(g) == best for text in _texts(g, name, disk)]
    if len(chosen) == 1 and all(
        has_other_labels(read_name(file.name), name.words) and unrelated(disk.head(path), disk.head(file))
        for file in chosen[0]
    ):
        return []  # `ref.news` or `reference_notes` is not for `hyp.talks`
    return chosen


def in_best_format(path: Path, files: Sequence[Path]) -> list[Path]:
    """Of a text that is there in several formats, as `ref.srt` and `ref.txt`, that which suits `path`."""
    own = extension_of(path.name)
    wanted = "stm" if own == "ctm" else own if own in TIMED_EXTENSIONS else "txt"
    order = [wanted, *TIMED_EXTENSIONS, "txt"]

    def text_and_rank(file: Path) -> tuple[Path, int]:
        plain, extension = file.with_name(unpacked_name(file.name)), extension_of(file.name)
        if extension in TIMED_EXTENSIONS:
            return plain.with_suffix(""), order.index(extension)
        return plain.with_suffix("") if extension in ("txt", "text") else plain, order.index("txt")

    ranks = list(map(text_and_rank, files))
    best = dict(sorted(ranks, key=lambda each: -each[1]))
    return [file for file, (text, rank) in zip(files, ranks, strict=True) if rank == best[text]]


def choose_source(name: FileName, files: Iterable[Path], disk: Disk) -> Path | None:
    def closeness(source: Path) -> tuple[int, bool, bool]:
        other = read_name(source.name)
        shared = len((other.words - {name.facets.get("language")}) & name.words)
        return shared, not other.phrase, other.facets.get("language") != name.facets.get("language")

    sources = [file for file in files if fits_as_source(read_name(file.name), name)]
    sources = [file for file in sources if not is_code(file, disk)]
    ranks = list(map(closeness, sources))
    return sources[ranks.index(max(ranks))] if sources and ranks.count(max(ranks)) == 1 else None


def fits(partner: FileName, hypothesis: FileName, ignoring: tuple[str, ...] = ()) -> bool:
    same_kind = partner.kind == hypothesis.kind or (partner.kind is None and hypothesis.kind not in _NOT_TEXT)
    return same_kind and partner.prefix <= hypothesis.words and agree(partner, hypothesis, ignoring)


def fits_as_source(source: FileName, hypothesis: FileName) -> bool:
    """Whether a source is in a hypothesis's other language: the first of `de-en`. `orig` must say it is."""
    language = source.facets.get("language")
    origin = hypothesis.facets.get("direction", "").partition("-")[0]
    if language and origin and "direction" not in source.facets and language != origin:
        return False
    if source.role and not source.clear and language in (None, hypothesis.facets.get("language")):
        return False
    return fits(source, hypothesis, ignoring=("language", "region"))


def agree(one: FileName, other: FileName, ignoring: tuple[str, ...]) -> bool:
    """Whether nothing in two names says that they are for different texts."""
    series = {stem for stem, _ in other.numbers}
    return all(stem not in series for stem, _ in one.numbers - other.numbers) and all(
        facet in ignoring or other.facets.get(facet, value) == value for facet, value in one.facets.items()
    )


def _despite_hints(path: Path, name: FileName, files: list[Path], disk: Disk) -> list[Path]:
    """The files whose text or language fits. Only the text can tell whether `hyp.gemma-it` is Italian."""
    hinted = {file for file in files if read_name(file.name).facets.keys() & name.hints.keys()}
    alike = [file for file in files if file not in hinted or not unrelated(disk.head(path), disk.head(file))]
    return alike or [file for file in files if name.hints.items() & read_name(file.name).facets.items()]


def _texts(group: list[Path], name: FileName, disk: Disk) -> list[Group]:
    """A group split by text: `ref.A` and `ref.B` are one; `ref.news` and `ref.talks` may be two."""
    shared = {file: _shared_words(read_name(file.name), name) for file in group}
    most = max(shared.values())
    if len(group) > _MOST_REFERENCES:
        group = [file for file in group if shared[file] == most]
        return [tuple(group)] if len(group) <= _MOST_REFERENCES else []
    labels = [read_name(file.name).labels for file in group]
    differing = frozenset.union(*labels) - frozenset.intersection(*labels)
    numbered_alike = any(map(str.isdigit, name.tags)) and any(map(str.isdigit, differing))
    if all(map(is_short, differing)) and not numbered_alike and len(set(shared.values())) == 1:
        return [tuple(group)]

    def closeness(file: Path) -> tuple[int, bool]:
        return shared[file], read_name(file.name).labels <= name.words - differing

    texts: list[list[Path]] = []
    for file in sorted(group, key=closeness, reverse=True):
        same = next((text for text in texts if not unrelated(disk.head(file), disk.head(text[0]))), None)
        if same:
            same.append(file)
        else:
            texts.append([file])
    return [tuple(sorted(text)) for text in texts if closeness(text[0]) == closeness(texts[0][0])]


def _shared_words(reference: FileName, name: FileName) -> int:
    known = {word for word in name.prefix | name.labels if not is_short(word)}
    shared = reference.words & known.union(name.tags, name.facets.values())
    return len(shared | reference.prefix) + len(reference.numbers & name.numbers)
