"""Finding systems' outputs among files and folders, and the references of each. It reads only first lines."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from hypref_server.analysis.inputs import Inputs, choose_pair, flag_overrides, is_stored
from hypref_server.analysis.ranking.names import natural_order
from hypref_server.annotations.store.sidecar import sidecars_of
from hypref_server.errors import InputError, cause_of
from hypref_server.files.archives import extension_of, unpacked_name, without_packed_copies
from hypref_server.files.disk import Disk, absolute, relative_name
from hypref_server.formats import ReadOptions
from hypref_server.formats.key_names import listed
from hypref_server.project.pairing.by_content import is_other_data, roles_in
from hypref_server.project.pairing.by_name import role_of
from hypref_server.project.pairing.choosing import choose_references
from hypref_server.project.pairing.content import is_code, unrelated
from hypref_server.project.pairing.folders import is_corpus
from hypref_server.project.pairing.names import could_hold_segments, read_name
from hypref_server.project.settings.loading import load_settings
from hypref_server.project.walking import walk

_MOST_FILES = 20_000
_MOST_REFERENCES = 128  # in one folder; more are documents
_NO_OUTPUTS = ("readme", "license", "licence")
_A_REFERENCE = re.compile(r"(?<![a-z])ref", re.IGNORECASE)  # `ref_human` reads like a system too
_FIGURES = re.compile(r"(?=\D*\d)[-+\d\s.,eE]+")


class OutputFile(NamedTuple):
    """A file, or a folder of documents, that holds the output of one system or of several."""

    path: Path
    references: tuple[Path, ...] = ()  # none if it holds its own, or opening it will say what is wrong
    named: bool = False  # by the user, and not found in a folder
    borrowed: bool = False  # its name pairs with nothing, so it has its neighbours' references


class FoundOutputs(NamedTuple):
    """The outputs, in the natural order of their paths, and a notice of the files that were passed over."""

    outputs: list[OutputFile]
    notices: list[str]


def find_outputs(
    paths: Sequence[str], inputs: Inputs, disk: Disk, spared: Collection[Path] = ()
) -> FoundOutputs:
    """The outputs among these files and under these folders. `spared` are the command's other inputs.

    `inputs` has the flags; its `hypothesis` is not looked at.
    """
    given = tuple(map(Path, inputs.references))
    files, unread = dict[Path, OutputFile](), list[OSError]()
    for path in map(Path, paths):
        for file in _listed(path, given, disk, unread.append):
            files[absolute(file.path)] = file if file.named else files.get(absolute(file.path), file)
    source = [Path(inputs.source)] if inputs.source else []
    search = _Search(inputs, disk, set(map(absolute, (*given, *spared, *source))))
    paired = [] if given else list(filter(None, map(search.pair, files.values())))
    outputs = [file for file in paired if absolute(file.path) not in search.partners]
    taken = {absolute(file.path) for file in paired} | search.partners
    rest = [file for path, file in files.items() if path not in taken]
    outputs = [*outputs, *search.adopt(rest, outputs, list(map(absolute, _without_outputs(paths, outputs))))]
    advice = " To rank such a file, name it." * any(not files[absolute(p)].named for p in search.passed_over)
    outputs = [file for file in outputs if not search.holds_figures(file)]
    passed = [str(file.path) for path, file in files.items() if file.named and path in search.partners]
    passed += map(str, search.passed_over)
    notices = [f"Not taken for a system's output: {listed(passed)}.{advice}"] if passed else []
    notices += [f"Passed over {error.filename}: {cause_of(error)}." for error in unread]
    if outputs and (empty := _without_outputs(paths, outputs)):
        notices.append(f"Found no system's output in {listed(empty)}.")
    return FoundOutputs(sorted(outputs, key=lambda file: natural_order(file.path.as_posix())), notices)


def _without_outputs(paths: Sequence[str], outputs: Sequence[OutputFile]) -> list[str]:
    """The folders among these paths that hold none of these outputs."""
    holding = {folder for file in outputs for folder in (absolute(file.path), *absolute(file.path).parents)}
    return [path for path in paths if os.path.isdir(path) and absolute(path) not in holding]


def _listed(
    path: Path, references: Sequence[Path], disk: Disk, on_error: Callable[[OSError], None]
) -> Iterator[OutputFile]:
    if not path.is_dir() or any(each.is_dir() and is_corpus(path, each) for each in references):
        yield OutputFile(path, named=True)
    elif any(map(Path.is_dir, references)):
        folders = [each for each in sorted(path.iterdir()) if each.is_dir() and not each.name.startswith(".")]
        yield from map(OutputFile, folders) if folders else [OutputFile(path, named=True)]
    else:
        yield from map(OutputFile, _files_under(path, disk, on_error))


def _files_under(folder: Path, disk: Disk, on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """A folder's files, also those that git ignores or that lie behind a link, as outputs often do."""
    count, seen = 0, set()
    for parent, folders, names in walk(folder, follow_links=True, on_error=on_error):
        if (real := os.path.realpath(parent)) in seen:  # a run that `latest` links to is one system
            folders.clear()
            continue
        seen.add(real)
        disk.watch(absolute(parent))
        kept = list(filter(could_hold_segments, without_packed_copies(names)))
        if (count := count + len(kept)) > _MOST_FILES:
            raise InputError(
                f"{folder} holds over {_MOST_FILES:,} files. Name the folders that hold the outputs."
            )
        yield from (parent / name for name in kept)


class _Search:
    """Tells outputs from the other files, and remembers which are references and sources."""

    def __init__(self, inputs: Inputs, disk: Disk, partners: set[Path]) -> None:
        self._inputs, self._disk = replace(inputs, systems=()), disk
        self.partners = partners
        self.passed_over: list[Path] = []
        self._settings = cache(partial(load_settings, disk=disk, overrides=flag_overrides(self._inputs)))
        self._named_references = cache(self._list_references)
        self._reference_folders = cache(self._list_reference_folders)

    def pair(self, file: OutputFile) -> OutputFile | None:
        """The file with its references, if pairing finds some, or finds a tie, or the file holds them."""
        path = absolute(file.path)
        settings = self._settings(path.parent)
        try:
            pair = choose_pair(replace(self._inputs, hypothesis=str(file.path)), settings, self._disk, True)
        except InputError:
            return file
        options = replace(pair, system=None).read_options(settings)
        is_rated = self._inputs.unscored and any(sidecars_of(path))
        if not (pair.references or is_rated) and not {"hypothesis", "reference"} <= roles_in(
            path, options, self._disk
        ):
            return None
        self.partners.update(map(absolute, pair.partners))
        return file._replace(references=pair.references)

    def adopt(
        self, files: Sequence[OutputFile], paired: Sequence[OutputFile], unpaired: Sequence[Path]
    ) -> Iterator[OutputFile]:
        """The outputs among files whose names pair with nothing, such as `step2000.txt`.

        They stand beside `paired` ones, or in `unpaired` folders, which the user gave and which have none.
        """
        folders = defaultdict[Path, list[OutputFile]](list)
        for file in files:
            folders[absolute(file.path).parent].append(file)
        for folder, own in folders.items():
            beside = [file for file in paired if absolute(file.path).parent == folder]
            usual = tuple(map(Path, self._inputs.references)) or _shared_references(beside)
            is_asked = any(file.named for file in own) or any(map(folder.is_relative_to, unpaired))
            found = defaultdict[tuple[Path, ...], list[Path]](list)
            for file in own:
                lent = usual if usual or beside else self._references_near(file.path, is_asked, paired)
                if not file.named:
                    found[lent].append(file.path)
                elif self._is_source(file.path):
                    self.passed_over.append(file.path)
                else:
                    yield file._replace(references=lent, borrowed=bool(lent))
            for lent, paths in found.items():
                likely = self._likely_outputs(paths, lent[0], [file.path for file in beside]) if lent else ()
                yield from (OutputFile(path, lent, borrowed=True) for path in likely)

    def _references_near(
        self, output: Path, is_asked: bool, paired: Sequence[OutputFile]
    ) -> tuple[Path, ...]:
        """The references in an output's folder or, if it `is_asked` for, further off, in paths like its."""
        if not is_stored(output):  # a pipe stands in no folder
            return _shared_references(paired)
        own = absolute(output)
        found = self._references_in(own.parent, own)
        if not found and is_asked:
            found = self._namesakes(own)
            if not found and (shared := _shared_references(paired)):
                return shared
            found = found or self._references_in(own.parent.parent, own)
        self.partners.update(found)
        return tuple(
            Path(os.path.normpath(output.parent / relative_name(file, own.parent))) for file in found
        )

    def _references_in(self, folder: Path, output: Path) -> tuple[Path, ...]:
        """A folder's references if they are of one test set, or else those that the output's path names."""
        references = self._named_references(folder)
        # The path only decides between sets: `model1.txt` goes with both `ref1.txt` and `ref2.txt`.
        for name in ("", ".".join(output.relative_to(folder).parts)) if references else ():
            if len(groups := choose_references(output, read_name(name), references, self._disk)) == 1:
                return groups[0]
        return ()

    def _list_references(self, folder: Path) -> list[Path]:
        names = filter(could_hold_segments, sorted(self._disk.listing(folder).files))
        references = [folder / name for name in names if read_name(name).role == "reference"]
        return references if len(references) <= _MOST_REFERENCES else []

    def _namesakes(self, output: Path) -> tuple[Path, ...]:
        """`refs/news.txt` for `runs/big/news.txt`, whose folders do not say that they hold outputs."""
        for above in output.parents[1:3]:
            files = (self._disk.file_at(each / output.name) for each in self._reference_folders(above))
            if found := tuple(filter(None, files)):
                return () if output in found else found
        return ()

    def _list_reference_folders(self, folder: Path) -> list[Path]:
        names = filter(_names_a_partner, sorted(self._disk.listing(folder).folders))
        return [folder / name for name in names if read_name(name).role == "reference"]

    def holds_figures(self, file: OutputFile) -> bool:
        """Whether a file such as `hyp.comet` has numbers where its reference has words. It is passed over."""
        own, *others = (
            "".join(self._disk.head(absolute(path))) for path in (file.path, *file.references[:1])
        )
        if found := bool(others and _FIGURES.fullmatch(own) and not _FIGURES.fullmatch(others[0])):
            self.passed_over.append(file.path)
        return found

    def _is_source(self, path: Path) -> bool:
        name = read_name(path.name)
        return absolute(path) in self.partners or (name.role == "source" and not name.phrase)

    def _likely_outputs(self, paths: Sequence[Path], reference: Path, known: Sequence[Path]) -> list[Path]:
        """Those of a folder's files that seem to be outputs, as the `known` ones beside them are."""
        disk, named, unnamed = self._disk, list[Path](), list[Path]()
        wanted = disk.head(absolute(reference))
        for path in paths:
            own, name = absolute(path), read_name(path.name)
            is_partner = own in self.partners or _names_a_partner(own.parent.name)
            if is_partner or path.name.lower().startswith(_NO_OUTPUTS) or self._is_other_data(own):
                continue
            if _names_a_partner(path.name):
                # `no-ref.txt` may be an ablation, which must not leave the table unmentioned.
                self.passed_over += [] if unrelated(disk.head(own), wanted) else [path]
            elif name.role not in ("reference", "source") or role_of(own, disk) == "hypothesis":
                (named if name.role or path.is_dir() else unnamed).append(path)
            elif (
                _A_REFERENCE.search(path.name)
                or (head := disk.head(own)) == wanted
                or unrelated(head, wanted)
            ):
                self.passed_over.append(path)
            else:  # `open-source` and `gold-finetuned` are systems if they read like one
                named.append(path)
        taken = [path for path in unnamed if not unrelated(disk.head(absolute(path)), wanted)]
        if sure := [*known, *named]:
            taken = [path for path in taken if _suffix(path) in map(_suffix, (*sure, reference))]
        if not any(read_name(path.name).clear for path in sure):
            # An early checkpoint writes nothing like the reference, but is named like the later ones.
            suffixes = set(map(_suffix, [*sure, *taken] or unnamed))
            taken = [path for path in unnamed if _suffix(path) in suffixes]
        self.passed_over += [path for path in unnamed if path not in taken]
        return named + taken

    def _is_other_data(self, path: Path) -> bool:
        with suppress(InputError):
            options = ReadOptions(None, self._settings(path.parent).keys)
            named_so = read_name(path.name).role is not None or unpacked_name(path.name).endswith(".json")
            return is_code(path, self._disk) or (named_so and is_other_data(path, options, self._disk))
        return False


def _shared_references(files: Sequence[OutputFile]) -> tuple[Path, ...]:
    """The references of these files, if they all have the same."""
    distinct = {file.references for file in files}
    return distinct.pop() if len(distinct) == 1 else ()


def _names_a_partner(name: str) -> bool:
    return read_name(name).role in ("reference", "source") and not read_name(name).phrase


def _suffix(path: Path) -> str:
    """A file's extension, which the end of `Claude-3.5` is not."""
    extension = extension_of(path.name)
    return extension if extension[:1].isalpha() else ""
