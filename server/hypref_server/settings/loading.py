"""Finding and reading the settings that apply to a folder."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from hypref.options import merge
from hypref.scorer import Scorer, choose_setup
from hypref.validation import OptionError
from hypref_server.errors import InputError, PlacedError
from hypref_server.files.disk import Disk, absolute
from hypref_server.files.document import Document
from hypref_server.files.reading import read_file
from hypref_server.settings.glossary import parse_glossary
from hypref_server.settings.locating import key_span, syntax_fault
from hypref_server.settings.model import Settings, build_settings, parse_keys
from hypref_server.settings.terms import Term

SETTINGS_NAME = "hypref.toml"
_PYPROJECT_TABLE = re.compile(r"^[ \t]*\[*[ \t]*(tool\s*\.\s*\"?hypref\b|hypref\s*(=\s*\{|\.))", re.MULTILINE)


class Overrides(NamedTuple):
    """Keys that win over the settings file, and what to call their origin in a message."""

    origin: str
    keys: Mapping[str, Any]


def load_settings(folder: Path, disk: Disk, overrides: Overrides) -> Settings:
    path = find_settings(folder, disk)
    own = _read_keys(path) if path else {}
    if fault := _fault(overrides.keys):
        raise InputError(f"{overrides.origin}: {fault}")
    written, flagged = merge(own, overrides.keys), merge(overrides.keys)

    def located(key: str, name: str) -> Path:
        """A path in the file is relative to the file, and one in a flag to where the command runs."""
        return absolute((path.parent if path and key not in flagged else Path()) / name)

    try:
        parsed = parse_keys("", written)
        glossaries = [located("terms", name) for name in parsed.get("terms", ())]
        settings = build_settings(written, path, _read_glossaries(glossaries, parsed.get("encoding"), disk))
    except OptionError as error:  # each key is sound, but they do not fit together
        origins = [str(path)] * bool(path) + [overrides.origin] * bool(overrides.keys)
        raise InputError(f"{' with '.join(origins)}: {error}") from error
    attachments = {key: located(key.partition(".")[0], name) for key, name in _attachments(settings).items()}
    return replace(settings, attachments=attachments)


def _fault(keys: Mapping[str, Any]) -> str | None:
    try:
        parse_keys("", merge(keys))
    except OptionError as error:
        return str(error)
    return None


def _attachments(settings: Settings) -> dict[str, str]:
    scorer = Scorer(settings.options, choose_setup(settings.options, [], "1"))
    for key, name in scorer.attachments.items():
        if not isinstance(name, str):
            raise InputError(f"{settings.path or 'Settings'}: {key} must name a file.")
    return {key: str(name) for key, name in scorer.attachments.items()}


def find_settings(folder: Path, disk: Disk) -> Path | None:
    for ancestor in (folder, *folder.parents):
        if disk.watch(own := ancestor / SETTINGS_NAME):
            return own
        if disk.watch(shared := ancestor / "pyproject.toml") and _mentions_hypref(shared):
            return shared
    return None


def _read_glossaries(paths: Iterable[Path], encoding: str | None, disk: Disk) -> Iterator[Term]:
    for path in paths:
        disk.watch(path)
        yield from parse_glossary(read_file(path, encoding), str(path))


def _mentions_hypref(pyproject: Path) -> bool:
    """Looks before parsing, because a broken file that belongs to other tools is not our business."""
    try:
        return _PYPROJECT_TABLE.search(read_file(pyproject)) is not None
    except InputError:
        return False


def _read_keys(path: Path) -> Mapping[str, Any]:
    text = read_file(path)
    lines = Document(text).lines

    def own(document: Mapping[str, Any]) -> Any:
        tool = document.get("tool")
        return (
            document
            if path.name == SETTINGS_NAME
            else tool.get("hypref", {})
            if isinstance(tool, dict)
            else {}
        )

    try:
        keys = own(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        cause, place = syntax_fault(str(error), lines)
        raise PlacedError(path, f"this is not valid TOML: {cause}", place) from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply to be read.") from error
    if not isinstance(keys, dict):
        raise InputError(f"{path}: tool.hypref must be a table")
    if fault := _fault(keys):
        raise PlacedError(path, fault, *key_span(lines, fault, lambda part: _fault(own(part))))
    return keys
