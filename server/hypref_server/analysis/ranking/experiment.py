"""Opening an experiment: the systems in some files and folders, sorted into their test sets."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from hypref.text.excerpts import plural
from hypref_server.analysis.groups import Grouping, Selection, goes_by_id, segment_keys, select_segments
from hypref_server.analysis.inputs import STANDARD_INPUT, Inputs, check_standard_input, input_name, open_pair
from hypref_server.analysis.ranking.names import name_systems, name_test_sets
from hypref_server.analysis.ranking.outputs import OutputFile, find_outputs
from hypref_server.analysis.systems import SharedReferences, UnpairedError, reference_texts
from hypref_server.checks.base import Check
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.sides import Sides
from hypref_server.errors import InputError, KeyChoiceError, SystemChoiceError
from hypref_server.files.disk import Disk, absolute
from hypref_server.files.document import Document
from hypref_server.formats import detect_format, traits_of
from hypref_server.formats.key_names import IDS, SOURCES, is_reference, listed, plain
from hypref_server.formats.key_values import SAMPLE_RECORDS, is_label, is_prose, resemble
from hypref_server.steps import Steps


class SystemOutput(NamedTuple):
    """One system's output for one test set."""

    name: str  # short, and the same in every test set
    path: Path
    system: str | None = None  # of a file that holds several

    @property
    def hypothesis(self) -> str:
        """What a ranking calls it: its path, and after a colon its system if the file holds several."""
        return str(self.path) if self.system is None else f"{self.path}:{self.system}"


class UnrankedOutput(NamedTuple):
    """An output that cannot be scored, and why."""

    output: SystemOutput
    reason: str
    named: bool  # by the user, and not found in a folder
    progress: tuple[int, int] | None = None  # if it has too few segments: how many, and of how many


class OpenedSet(NamedTuple):
    """The systems of one test set, with their evaluations, which have yet to be scored."""

    name: str
    outputs: list[SystemOutput]
    evaluations: list[Evaluation]
    selection: Selection


class Experiment(NamedTuple):
    """Systems by test sets, each of which has a system."""

    sets: list[OpenedSet]
    unranked: list[UnrankedOutput]
    notices: list[str]


@dataclass
class _Gathering:
    """The files of one test set, while they are being sorted and opened."""

    references: SharedReferences
    texts: list[list[str]]
    files: list[OutputFile]
    opened: list[tuple[OutputFile, SystemOutput, Evaluation]] = field(default_factory=list)


def open_experiment(
    paths: Sequence[str], inputs: Inputs, grouping: Grouping | None, checks: Sequence[Check] = ()
) -> Steps[Experiment]:
    """Finds and opens the systems. Those that cannot be scored are set aside, unless none can."""
    grouping = grouping or Grouping()
    check_standard_input([*paths, *inputs.references, inputs.source])
    files, notices = find_outputs(paths, inputs, Disk(), grouping.files())
    opener = _Opener(inputs, checks)
    gatherings = yield from opener.gather(files)
    for gathering in gatherings:
        yield from opener.open_all(gathering)
        if gathering.references.settings.missing_ids != "skip":
            opener.keep_comparable(gathering)
    if not (gatherings := [each for each in gatherings if each.opened]):
        reasons = list(dict.fromkeys(each.reason for each in opener.unranked))
        raise InputError(" ".join(reasons[:3] or [_nothing_found(paths, inputs), *notices]))
    if unknown := opener.wanted - opener.met:
        raise InputError(f"No file holds a system named {listed(sorted(unknown))}.")
    sets = list(_named_sets(gatherings, grouping))
    excluded = {name for each in sets for name in each.selection.excluded}
    if len(sets) > 1 and len(excluded) < len(set(grouping.exclude)):
        select_segments(sets[0].evaluations, grouping)  # to say which group none of them has
    return Experiment(sets, opener.unranked, notices + opener.notices)


def open_found(files: Sequence[OutputFile], inputs: Inputs) -> Steps[Experiment]:
    """Opens outputs that may still be growing: one that lacks segments is set aside, and perhaps all are."""
    opener = _Opener(inputs, ())
    gatherings = yield from opener.gather(files)
    for gathering in gatherings:
        yield from opener.open_all(gathering)
        opener.keep_comparable(gathering)
    gatherings = [each for each in gatherings if each.opened]
    return Experiment(list(_named_sets(gatherings, Grouping())) if gatherings else [], opener.unranked, [])


def _nothing_found(paths: Sequence[str], inputs: Inputs) -> str:
    advice = "" if inputs.references else " with a reference. Name the reference with -r"
    return f"Found no system's output in {', '.join(paths)}{advice}."


class _Opener:
    """Opens output files, and keeps the reasons why some cannot be ranked."""

    def __init__(self, inputs: Inputs, checks: Sequence[Check]) -> None:
        self._inputs, self._checks = replace(inputs, systems=()), checks
        self.wanted = {name.casefold() for name in inputs.systems}
        self.met: set[str] = set()  # of those that are wanted
        self.unranked: list[UnrankedOutput] = []
        self.notices: list[str] = []
        self._read: dict[Path, Document] = {}

    def gather(self, files: Sequence[OutputFile]) -> Steps[list[_Gathering]]:
        """The files by test set, which their references' texts decide: a copy of a reference is no other."""
        by_references = defaultdict[object, list[OutputFile]](list)
        for found in files:
            file = found._replace(references=(), borrowed=False) if self._has_own_references(found) else found
            by_references[tuple(map(absolute, file.references)) or file.path].append(file)
        gatherings: list[_Gathering] = []
        for own in by_references.values():
            if new := self._gathering(own):
                same = next((each for each in gatherings if _is_same_set(each, new)), None)
                if same is None:
                    gatherings.append(new)
                    continue
                if new.texts != same.texts and len(new.texts[0]) > len(same.texts[0]):
                    same.references, same.texts = new.references, new.texts
                same.files += new.files
            yield
        return gatherings

    def _has_own_references(self, file: OutputFile) -> bool:
        """Whether a file that was lent its neighbours' references turns out to hold its own."""
        if not file.borrowed or self._inputs.references or not file.path.is_file():
            return False
        with suppress(InputError):
            is_plain = traits_of(detect_format(file.path.name, Disk().head(file.path))).plain
            return not is_plain and bool(self._references(OutputFile(file.path))[1].sides.references)
        return False

    def _gathering(self, files: Sequence[OutputFile]) -> _Gathering | None:
        """Files with the same references, and those as the first that can be opened has them."""
        failed = []
        for file in sorted(files, key=lambda file: file.borrowed):
            try:
                references, first = self._references(file)
            except InputError as error:
                self._set_aside(file, None, str(error))
                failed.append(file)
            else:
                return _Gathering(references, reference_texts(first), [f for f in files if f not in failed])
        return None

    def _references(self, file: OutputFile) -> tuple[SharedReferences, Evaluation]:
        given = tuple(map(str, file.references)) if file.borrowed else self._inputs.references
        inputs = replace(self._inputs, hypothesis=str(file.path), references=given, source=None)
        follows = self._inputs.source is not None
        try:
            pair, first = open_pair(inputs, read=self._read, source_follows=follows)
        except InputError as error:
            if not (systems := self._systems_in(error)):
                raise
            inputs = replace(inputs, systems=(systems[0],))
            pair, first = open_pair(inputs, read=self._read, source_follows=follows)
        return SharedReferences(pair, first, self._inputs.source, self._checks, ranked=True), first

    def open_all(self, gathering: _Gathering) -> Steps[None]:
        for file in gathering.files:
            systems: list[str | None] = [None]
            is_guess = False
            while systems:
                system = systems.pop(0)
                try:
                    evaluation = gathering.references.open(file.path, system)
                except InputError as error:
                    if system is None and (held := self._systems_in(error)):
                        systems += self._chosen(held)
                        is_guess = isinstance(error, KeyChoiceError) and not self.wanted
                    else:
                        counts = (error.count, error.wanted) if isinstance(error, UnpairedError) else (0, 0)
                        self._set_aside(file, system, str(error), counts)
                else:
                    if is_guess and not _holds_output(evaluation.sides):
                        self.notices.append(f"{file.path}: {listed([system or ''])} is taken for no system.")
                    else:
                        gathering.opened.append((file, _output(file, system), evaluation))
                yield
        gathering.references.close()

    def _systems_in(self, error: InputError) -> Sequence[str]:
        """The systems of a file that cannot be read without a choice. Each may have a column of its name."""
        if isinstance(error, SystemChoiceError):
            return error.systems
        names = error.candidates if isinstance(error, KeyChoiceError) and error.side == "hypothesis" else ()
        if wanted := [name for name in names if name.casefold() in self.wanted]:
            return wanted
        others = [name for name in names if not is_reference(name) and plain(name) not in (*SOURCES, *IDS)]
        return others if any(map(is_reference, names)) and not self.wanted else ()

    def _chosen(self, systems: Sequence[str]) -> list[str]:
        self.met.update(map(str.casefold, systems))
        return [name for name in systems if not self.wanted or name.casefold() in self.wanted]

    def keep_comparable(self, gathering: _Gathering) -> None:
        """Sets aside the systems that have other segments than the fullest."""
        evaluations = [evaluation for *_, evaluation in gathering.opened]
        if not any(map(goes_by_id, evaluations)):
            return
        answered = [frozenset(keys.values()) for keys in segment_keys(evaluations)]
        counts = Counter(answered)
        whole = max(counts, key=lambda keys: (len(keys), counts[keys]))
        for entry, own in list(zip(gathering.opened, answered, strict=True)):
            if own != whole:
                gathering.opened.remove(entry)
                self._set_aside(
                    entry[0],
                    entry[1].system,
                    f"It lacks {len(whole - own)} of the {plural(len(whole), 'segment')}. To rank the "
                    "systems on those that all have, set missing-ids=skip.",
                    (len(own), len(whole)),
                )

    def _set_aside(
        self, file: OutputFile, system: str | None, reason: str, counts: tuple[int, int] = (0, 0)
    ) -> None:
        named, progress = file.named and system is None, counts if counts[0] < counts[1] else None
        self.unranked.append(UnrankedOutput(_output(file, system), reason, named, progress))


def _output(file: OutputFile, system: str | None) -> SystemOutput:
    return SystemOutput(system or input_name(file.path), file.path, system)


def _holds_output(sides: Sides) -> bool:
    """Whether a table's column is text, or like the reference, and so not a label such as the domain."""
    own, reference = (side.segments.texts[:SAMPLE_RECORDS] for side in (sides.hypothesis, sides.primary_side))
    return resemble(own, reference) or (is_prose(own) and not is_label(own))


def _is_same_set(one: _Gathering, other: _Gathering) -> bool:
    """Whether two have the same references. A file that holds its own may be cut short, and is no new set."""
    shorter, longer = sorted((one, other), key=lambda each: len(each.texts[0]) if each.texts else 0)
    if not shorter.texts:  # the metrics need no reference, so the segments' number is all that is known
        sizes = {len(each.references.sides.primary_side.segments.texts) for each in (one, other)}
        return not longer.texts and len(sizes) == 1
    holds_own = not shorter.references.pair.references
    return one.texts == other.texts or (holds_own and Counter(shorter.texts[0]) < Counter(longer.texts[0]))


def _named_sets(gatherings: Sequence[_Gathering], grouping: Grouping) -> Iterator[OpenedSet]:
    paths = [list(dict.fromkeys(file.path for file, *_ in each.opened)) for each in gatherings]
    references = [each.references.sides.primary_side.path for each in gatherings]
    named = zip(name_test_sets(paths, references), name_systems(paths, references), strict=True)
    for gathering, own, (name, file_names) in zip(gatherings, paths, named, strict=True):
        files = dict(zip(own, file_names, strict=True))
        outputs = _renamed([output for _, output, _ in gathering.opened], files)
        evaluations = [evaluation for *_, evaluation in gathering.opened]
        selection = select_segments(evaluations, grouping, lenient=len(gatherings) > 1)
        yield OpenedSet(name, outputs, evaluations, selection)


def _renamed(outputs: Sequence[SystemOutput], files: Mapping[Path, str]) -> list[SystemOutput]:
    """Outputs with their files' short names, but for the systems of one file, which it names itself."""
    repeats = Counter(output.system for output in outputs)

    def name(output: SystemOutput) -> str:
        if output.system is None:
            return output.name if output.path == STANDARD_INPUT else files[output.path]
        return output.system if repeats[output.system] == 1 else f"{files[output.path]}:{output.system}"

    return [output._replace(name=name(output)) for output in outputs]
