"""From a command's flags to a pair that is ready to be scored."""

import os
import sys
import tomllib
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from hypref.options import merge
from hypref.shell import shell_word
from hypref_server.engine.effective_settings import scorer_for, with_metrics
from hypref_server.engine.opening import open_sides
from hypref_server.engine.sides import Sides
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, absolute
from hypref_server.files.document import Document
from hypref_server.files.reading import decode, read_file, read_limited, read_text
from hypref_server.formats.key_names import listed
from hypref_server.project.pairing.by_rule import lone_pair
from hypref_server.project.pairing.finder import find_pair, find_source
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.loading import COMMAND_LINE, Overrides, load_settings
from hypref_server.project.settings.schema import Settings

if TYPE_CHECKING:  # plain files are scored without the engine, which is slow to load
    from hypref_server.checks.base import Check
    from hypref_server.engine.evaluation import Evaluation

STANDARD_INPUT = Path("-")


@dataclass(frozen=True)
class Inputs:
    """The files and settings that the user has given a command."""

    hypothesis: str
    references: tuple[str, ...] = ()
    source: str | None = None
    metrics: str | None = None
    tokenize: str | None = None
    lowercase: bool | None = None
    normalize: str | None = None
    input_format: str | None = None
    systems: tuple[str, ...] = ()
    profile: str | None = None
    encoding: str | None = None
    assignments: tuple[str, ...] = ()
    peers: tuple[str, ...] = ()
    resegment: bool | None = None
    words: str | None = None
    since: str | None = None  # the draft's earlier version
    required: tuple[str, ...] = ()  # metrics that a gate asks about
    unscored: bool = False  # no metric is to be computed, so no reference is needed

    @property
    def metric_names(self) -> list[str]:
        """The names in `--metrics` as they are written, each once."""
        return list(dict.fromkeys(filter(None, map(str.strip, (self.metrics or "").split(",")))))


class UnreadablePartnerError(InputError):
    """A reference that pairing found, and the user did not name, cannot be read."""


def open_pair(
    inputs: Inputs,
    checks: Sequence["Check"] = (),
    needs: Literal["reference", "partner", "nothing"] = "reference",
    warn: Callable[[Sequence[str]], object] = lambda notices: None,
    read: dict[Path, Document] | None = None,
    source_follows: bool = False,
) -> tuple[Pair, "Evaluation"]:
    """Reads a hypothesis and its partners. It `needs` a reference, any partner (a source too) or nothing.

    Paths stay as the user wrote them, and those that pairing finds are written in the same way. `read`
    keeps the named files for a caller that may ask again. If the `source_follows`, the caller will add it.
    """
    from hypref_server.engine.evaluation import Evaluation

    disk = Disk()
    settings = settings_for(inputs, disk)
    load = _loader(inputs, settings, {} if read is None else read)
    pair = choose_pair(inputs, settings, disk, strict=needs != "nothing")
    try:
        sides = open_sides(pair, settings, load)
    except InputError as error:
        if needs != "nothing":
            raise
        pair = replace(pair, references=())
        sides = open_sides(pair, settings, load)  # if the error is in the draft, it recurs
        warn([str(error)])
    if inputs.references and not inputs.source and pair.source and not _source_is_sound(sides):
        pair = replace(pair, source=None)
        sides = open_sides(pair, settings, load)
    if inputs.required and (more := with_required(inputs, scorer_for(sides, settings).metrics)):
        settings = settings_for(more, disk)
        sides = open_sides(pair, settings, load)
    if not sides.references and needs != "nothing" and inputs.since is None:
        _refuse_without_reference(sides, settings, source_will_do=needs == "partner")
    evaluation = Evaluation(sides, settings, checks)
    if needs != "nothing" and not source_follows:
        require_source(evaluation)
    _refuse_unfit_peers(inputs, evaluation)
    return pair, evaluation


def _loader(
    inputs: Inputs, settings: Settings, documents: dict[Path, Document]
) -> Callable[[Path], Document]:
    """Reads the named files into `documents`, and returns a function that gives those or any other.

    Each is read once, and before pairing looks at anything, since it may be a pipe.
    """
    named = [
        Path(inputs.hypothesis),
        *map(Path, filter(None, (*inputs.references, inputs.source, *inputs.peers))),
    ]
    check_standard_input(named)
    unread = [path for path in dict.fromkeys(named) if path not in documents and not path.is_dir()]
    documents.update((path, read_input(path, settings)) for path in unread)

    def load(path: Path) -> Document:
        try:
            return documents.get(path) or Document(read_file(path, settings.encoding))
        except InputError as error:
            raise UnreadablePartnerError(str(error)) from error

    return load


def _refuse_without_reference(sides: Sides, settings: Settings, source_will_do: bool) -> None:
    """Refuses a hypothesis that has no reference, unless its metrics need none, or it can be checked."""
    free, hypothesis = settings.options.without_reference(), sides.hypothesis.path
    if free == settings.options.metrics or (free and "metrics" not in settings.given):
        return
    if source_will_do and (sides.source or sides.hypothesis.reading.traits.subtitles):
        return
    if not sides.hypothesis.segments.texts and hypothesis != STANDARD_INPUT:
        raise InputError(f"{hypothesis} holds no segments, and no reference was found for it.")
    raise InputError((source_will_do and sides.source_problem) or _no_reference(sides, source_will_do))


def with_required(inputs: Inputs, metrics: Collection[str]) -> Inputs | None:
    """The inputs with the required metrics after these, which they give. None if that adds none."""
    wanted = dict.fromkeys([*metrics, *inputs.required])
    return replace(inputs, metrics=",".join(wanted), required=()) if len(wanted) > len(metrics) else None


def settings_for(inputs: Inputs, disk: Disk) -> Settings:
    """The settings of the hypothesis's folder, with the flags over them."""
    settings = load_settings(absolute(inputs.hypothesis).parent, disk, flag_overrides(inputs))
    return with_metrics(settings, ()) if inputs.unscored else settings


def require_source(evaluation: "Evaluation") -> None:
    """Refuses a pair without a source that fits, if one of its metrics cannot do without."""
    from hypref_server.engine.file_findings import source_finding

    sides = evaluation.sides
    metric = next((each for each in evaluation.scorer.metrics.values() if each.needs_source), None)
    if metric and not sides.worded_source:
        name = input_name(sides.hypothesis.path)
        advice = f"Found no source for {name}, which {metric.name} needs. Name one with -s."
        raise InputError(sides.source_problem or advice)
    if metric and not sides.source_locale and (unfit := source_finding(sides, evaluation.matching)):
        raise InputError(f"{unfit[1].message} {metric.label} needs it.")


def _refuse_unfit_peers(inputs: Inputs, evaluation: "Evaluation") -> None:
    """Refuses a peer that would be left out: one that the user has named must not be quietly dropped."""
    from hypref_server.engine.file_findings import left_out_notices

    for notice in left_out_notices(evaluation.sides, evaluation.matching) if inputs.peers else ():
        if (cause := notice.removesuffix(" That peer is left out.")) != notice:
            raise InputError(cause)


def choose_pair(inputs: Inputs, settings: Settings, disk: Disk, strict: bool) -> Pair:
    """The files that the flags name, completed by pairing. If `strict`, tied references are refused."""
    hypothesis, references = Path(inputs.hypothesis), tuple(map(Path, inputs.references))
    as_given = partial(_as_given, hypothesis=hypothesis)
    path = absolute(hypothesis)
    found = None if references or hypothesis == STANDARD_INPUT else find_pair(path, settings, disk)
    pair = found or lone_pair(path, settings, disk)
    pair = _beside_earlier(pair, absolute(inputs.since), settings, disk) if inputs.since else pair
    if strict and path.is_dir() and not (found or references or inputs.source):
        raise InputError(
            f"{hypothesis} is a folder, and no folder of references was found for it. If it has a file for "
            "each document, name theirs with -r. For a folder of systems, use `hypref rank`."
        )
    if pair.candidates and strict:
        flags = (
            [f"-r {shell_word(as_given(path).as_posix())}" for path in group] for group in pair.candidates
        )
        choices = "; or ".join(map(" ".join, flags))
        raise InputError(f"More than one reference could belong to {hypothesis}. Choose with {choices}")
    source = pair.source and as_given(pair.source)
    if references:
        source = _unasked_source(hypothesis, references, settings, disk)
    return Pair(
        hypothesis,
        references or tuple(map(as_given, pair.references)),
        Path(inputs.source) if inputs.source else source,
        inputs.input_format or pair.input_format,
        baseline=pair.baseline and as_given(pair.baseline),
        system=inputs.systems[0] if inputs.systems else pair.system,
        profile=inputs.profile or pair.profile,
        peers=tuple(Path(peer) for peer in inputs.peers if absolute(peer) != path)
        or tuple(map(as_given, pair.peers)),
        keys=tuple(item for item in pair.keys if item[0] not in flag_overrides(inputs).keys.get("keys", ())),
    )


def _beside_earlier(pair: Pair, earlier: Path, settings: Settings, disk: Disk) -> Pair:
    """A draft's pair without its earlier version. Lacking a source, it takes that of one in its folder."""
    pair = pair.without(earlier)
    if pair.source or earlier.parent != pair.hypothesis.parent or not earlier.is_file():
        return pair
    theirs = find_pair(earlier, settings, disk)
    return replace(pair, source=theirs.source) if theirs and theirs.source != pair.hypothesis else pair


def _no_reference(sides: Sides, source_will_do: bool) -> str:
    hypothesis, others = sides.hypothesis.path, sides.hypothesis.reading.keys.unexplained
    held = f" If {listed(others)} holds it, say so with `keys.references`." if others else ""
    if hypothesis == STANDARD_INPUT:
        return f"Standard input has no name to pair by. Name its reference with -r.{held}"
    no_source = ", and no source. Name one with -r or -s" if source_will_do else ". Name one with -r"
    return (
        f"Found no reference for {hypothesis}{no_source}, add a [[pair]] to hypref.toml, "
        f"or name the files like hyp.txt and ref.txt.{held}"
    ) + (" `hypref check` works with the source alone." if sides.source else "")


def _unasked_source(
    hypothesis: Path, references: Sequence[Path], settings: Settings, disk: Disk
) -> Path | None:
    if hypothesis == STANDARD_INPUT:
        return None
    chosen = [absolute(reference) for reference in references]
    source = find_source(absolute(hypothesis), chosen, settings, disk)
    return _as_given(source, hypothesis) if source and source not in chosen and is_stored(source) else None


def is_stored(path: Path) -> bool:
    """Whether a path is a file or a folder, and so can be read twice, as a pipe cannot."""
    return path.is_file() or path.is_dir()


def _source_is_sound(sides: Sides) -> bool:
    """Whether a source gives no cause for a remark, as one that the user did not ask for must not."""
    from hypref_server.engine.matching import Matching

    return bool(sides.source and not sides.source.document.carriage_returns and Matching(sides).source_fits)


def read_input_text(path: Path, encoding: str | None) -> str:
    """The text of a file, or of standard input for `-`."""
    if path == STANDARD_INPUT:
        return decode(read_limited(sys.stdin.buffer, input_name(path)), input_name(path), encoding)
    return read_text(path, encoding)


def read_input(path: Path, settings: Settings) -> Document:
    return Document(read_input_text(path, settings.encoding))


def input_name(path: Path) -> str:
    """What messages call a file, or `-`."""
    return "standard input" if path == STANDARD_INPUT else str(path)


def check_standard_input(paths: Iterable[str | Path | None]) -> None:
    """Refuses a command that names `-` for more than one of its files."""
    if [Path(path) for path in paths if path].count(STANDARD_INPUT) > 1:
        raise InputError("Only one file can come from standard input.")


def _as_given(path: Path, hypothesis: Path) -> Path:
    same_drive = path.drive == Path.cwd().drive
    return Path(os.path.relpath(path)) if same_drive and not hypothesis.is_absolute() else path


def flag_overrides(inputs: Inputs) -> Overrides:
    """The settings that the flags give."""
    if len(inputs.systems) > 1:
        raise InputError("Give --system once. Only compare and report take one for each file.")
    flags = {
        "metrics": inputs.metrics,
        "tokenize": inputs.tokenize,
        "lowercase": inputs.lowercase or None,
        "normalize": inputs.normalize,
        "b-wer.words": inputs.words,
        "resegment": inputs.resegment,
        "input-format": inputs.input_format,
        "profile": inputs.profile,
        "encoding": inputs.encoding,
    }
    given = {key: value for key, value in flags.items() if value is not None}
    return Overrides(COMMAND_LINE, merge(*map(_assignment, inputs.assignments), given))


def _assignment(text: str) -> dict[str, object]:
    """Parses one `--set`. The value is TOML, but quotes and brackets, awkward in a shell, can be left out."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not key:
        raise InputError(f"--set takes KEY=VALUE, such as bleu.smooth=floor, not {text!r}.")
    for written in (value, f"[{value}]"):
        with suppress(tomllib.TOMLDecodeError):
            return {key: tomllib.loads(f"value = {written}")["value"]}
    return {key: value}
