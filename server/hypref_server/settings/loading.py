"""Finding and reading the settings that apply to a folder."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from hypref.options import merge
from hypref.validation import OptionError
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, absolute
from hypref_server.files.reading import read_text
from hypref_server.settings.glossary import parse_glossary
from hypref_server.settings.model import Settings, build_settings, parse_keys
from hypref_server.settings.terms import Term

SETTINGS_NAME = "hypref.toml"
_PYPROJECT_TABLE = re.compile(r"^\s*\[*\s*tool\s*\.\s*\"?hypref\b", re.MULTILINE)


class Overrides(NamedTuple):
    """Keys that win over the settings file, and what to call their origin in a message."""

    origin: str
    keys: Mapping[str, Any]


def load_settings(folder: Path, disk: Disk, overrides: Overrides) -> Settings:
    path = find_settings(folder, disk)
    layers = [Overrides(str(path), _read_keys(path))] if path else []
    layers += [overrides] if overrides.keys else []
    for origin, keys in layers:
        try:
            parse_keys("", merge(keys))
        except OptionError as error:
            raise InputError(f"{origin}: {error}") from error
    written = merge(*(layer.keys for layer in layers))
    # A path in the file is relative to the file, and one in a flag to where the command runs.
    base = path.parent if path and "terms" not in overrides.keys else Path()
    try:
        return build_settings(written, path, _read_glossaries(parse_keys("", written), base, disk))
    except OptionError as error:
        raise InputError(f"{' with '.join(layer.origin for layer in layers)}: {error}") from error


def find_settings(folder: Path, disk: Disk) -> Path | None:
    for ancestor in (folder, *folder.parents):
        if disk.watch(own := ancestor / SETTINGS_NAME):
            return own
        if disk.watch(shared := ancestor / "pyproject.toml") and _mentions_hypref(shared):
            return shared
    return None


def _read_glossaries(parsed: Mapping[str, Any], base: Path, disk: Disk) -> Iterator[Term]:
    for name in parsed.get("terms", ()):
        path = absolute(base / name)
        disk.watch(path)
        yield from parse_glossary(read_text(path, parsed.get("encoding")), str(path))


def _mentions_hypref(pyproject: Path) -> bool:
    """Looks before parsing, because a broken file that belongs to other tools is not our business."""
    try:
        return _PYPROJECT_TABLE.search(read_text(pyproject)) is not None
    except InputError:
        return False


def _read_keys(path: Path) -> Mapping[str, Any]:
    try:
        keys = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from error
    if path.name != SETTINGS_NAME:
        keys = keys.get("tool", {}).get("hypref", {})
    if not isinstance(keys, dict):
        raise InputError(f"{path}: tool.hypref must be a table")
    return keys
