"""From flags to a pair that is ready to be scored."""

import os
import shlex
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from hypref.options import merge
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.matching import Matching
from hypref_server.engine.sides import Sides, open_sides
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, absolute
from hypref_server.files.document import Document
from hypref_server.files.reading import decode, read_text
from hypref_server.findings.model import Check
from hypref_server.pairing.finder import find_pair, find_source
from hypref_server.pairing.model import Pair
from hypref_server.settings.loading import Overrides, load_settings
from hypref_server.settings.model import Settings

STANDARD_INPUT = Path("-")


@dataclass(frozen=True)
class Inputs:
    hypothesis: str
    references: tuple[str, ...]
    source: str | None
    metrics: str | None
    tokenize: str | None
    lowercase: bool | None
    normalize: str | None
    input_format: str | None
    encoding: str | None
    assignments: tuple[str, ...]


class UnreadablePartnerError(InputError):
    """A reference that pairing found, and the user did not name, cannot be read."""


def open_pair(inputs: Inputs, checks: Sequence[Check] = ()) -> tuple[Pair, Evaluation]:
    """Paths stay as the user wrote them, and those that pairing finds are written in the same way."""
    hypothesis, disk = Path(inputs.hypothesis), Disk()
    settings = load_settings(absolute(hypothesis).parent, disk, _overrides(inputs))
    named = [hypothesis, *map(Path, inputs.references), *([Path(inputs.source)] if inputs.source else [])]
    if named.count(STANDARD_INPUT) > 1:
        raise InputError("Only one file can come from standard input.")
    # Each is read once, and before pairing looks at anything, since it may be a pipe.
    documents = {path: _read(path, settings) for path in dict.fromkeys(named)}

    if inputs.references:
        references = tuple(map(Path, inputs.references))
        source = None if inputs.source else _unasked_source(hypothesis, references, settings, disk)
        pair = Pair(hypothesis, references, source, settings.input_format)
    else:
        pair = _find(hypothesis, settings, disk)
    if inputs.source:
        pair = replace(pair, source=Path(inputs.source))
    if inputs.input_format:
        pair = replace(pair, input_format=settings.input_format)
    try:
        sides = open_sides(pair, lambda path: documents.get(path) or _read(path, settings))
    except InputError as error:
        raise UnreadablePartnerError(str(error)) from error
    if inputs.references and not inputs.source and pair.source and not _source_is_sound(sides):
        pair, sides = replace(pair, source=None), replace(sides, source=None, source_problem=None)
    return pair, Evaluation(sides, settings, checks)


def _unasked_source(
    hypothesis: Path, references: Sequence[Path], settings: Settings, disk: Disk
) -> Path | None:
    if hypothesis == STANDARD_INPUT:
        return None
    chosen = [absolute(reference) for reference in references]
    source = find_source(absolute(hypothesis), chosen, settings, disk)
    return _shown(source, hypothesis) if source and source not in chosen and source.is_file() else None


def _source_is_sound(sides: Sides) -> bool:
    """One that the user did not ask for must give no cause for a remark."""
    return bool(sides.source and not sides.source.document.carriage_returns and Matching(sides).source_fits)


def _read(path: Path, settings: Settings) -> Document:
    if path == STANDARD_INPUT:
        return Document(decode(sys.stdin.buffer.read(), "standard input", settings.encoding))
    return Document(read_text(path, settings.encoding))


def _shown(path: Path, hypothesis: Path) -> Path:
    same_drive = path.drive == Path.cwd().drive
    return Path(os.path.relpath(path)) if same_drive and not hypothesis.is_absolute() else path


def _find(hypothesis: Path, settings: Settings, disk: Disk) -> Pair:
    shown = partial(_shown, hypothesis=hypothesis)
    if hypothesis == STANDARD_INPUT:
        raise InputError("Standard input has no name to pair by. Name its reference with -r.")
    pair = find_pair(absolute(hypothesis), settings, disk)
    if pair is None:
        raise InputError(
            f"Found no reference for {hypothesis}. Name one with -r, add a [[pair]] to hypref.toml, "
            "or name the files like hyp.txt and ref.txt."
        )
    if pair.candidates:
        flags = ([f"-r {shlex.quote(shown(path).as_posix())}" for path in group] for group in pair.candidates)
        choices = "; or ".join(map(" ".join, flags))
        raise InputError(f"More than one reference could belong to {hypothesis}. Choose with {choices}")
    source = shown(pair.source) if pair.source else None
    baseline = shown(pair.baseline) if pair.baseline else None
    return Pair(hypothesis, tuple(map(shown, pair.references)), source, pair.input_format, baseline=baseline)


def _overrides(inputs: Inputs) -> Overrides:
    flags = {
        "metrics": inputs.metrics,
        "tokenize": inputs.tokenize,
        "lowercase": inputs.lowercase or None,
        "normalize": inputs.normalize,
        "input-format": inputs.input_format,
        "encoding": inputs.encoding,
    }
    given = {key: value for key, value in flags.items() if value is not None}
    return Overrides("command line", merge(*map(_assignment, inputs.assignments), given))


def _assignment(text: str) -> dict[str, object]:
    """The value is TOML, but a shell makes quotes and brackets awkward, so they can be left out."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not equals or not key:
        raise InputError(f"--set takes KEY=VALUE, such as bleu.smooth=floor, not {text!r}.")
    for written in (value, f"[{value}]"):
        try:
            return {key: tomllib.loads(f"value = {written}")["value"]}
        except tomllib.TOMLDecodeError:
            continue
    return {key: value}
