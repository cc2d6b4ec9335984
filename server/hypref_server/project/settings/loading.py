"""Finding and reading the settings that apply to a folder."""

import os
import re
import tomllib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from hypref.metrics import METRICS
from hypref.metrics.base import Attachment
from hypref.options import merge
from hypref.scorer import Scorer, choose_setup
from hypref.validation import OptionError
from hypref_server.errors import InputError, PlacedError
from hypref_server.files.disk import Disk, absolute
from hypref_server.files.document import Document, Place
from hypref_server.files.reading import read_file
from hypref_server.project.settings.schema import (
    KEY_PARSERS,
    Settings,
    build_settings,
    imported_names,
    parse_keys,
)
from hypref_server.project.settings.terms import Term, Termbase

SETTINGS_NAME = "hypref.toml"
COMMAND_LINE = "command line"
FAIRSEQ = "fairseq"  # as `perplexity.logprobs`: the P lines of the hypothesis's own file
_UNTRUSTED = "This folder is not trusted, so no model that its settings choose is run. Trust it to run them."
_PYPROJECT_TABLE = re.compile(r"^[ \t]*\[*[ \t]*(tool\s*\.\s*\"?hypref\b|hypref\s*(=\s*\{|\.))", re.MULTILINE)


class Overrides(NamedTuple):
    """Keys that win over the settings file, and what to call their origin in a message."""

    origin: str
    keys: Mapping[str, Any]
    trusts_files: bool = True


def load_settings(folder: Path, disk: Disk, overrides: Overrides) -> Settings:
    path = find_settings(folder, disk)
    own = _read_keys(path) if path else {}
    if cause := _option_error(overrides.keys, imported_names(merge(own))):
        raise InputError(f"{overrides.origin}: {cause}")
    written, flagged = merge(own, overrides.keys), merge(overrides.keys)

    def located(key: str, name: str) -> Path:
        """A named path: one in the file is relative to the file, one in a flag to where the command runs."""
        base = path.parent if path and not _has_key(flagged, key) else Path()
        return absolute(base / os.path.expanduser(name))

    for name in METRICS.keys() & written.keys():
        if isinstance(model := written[name].get("model"), str):
            folder = located(f"{name}.model", model)
            if os.path.exists(folder) and not (os.path.isfile(folder) or os.path.isdir(folder)):
                raise InputError(f"Cannot read {folder}: it is not a regular file.")
            if model.startswith((".", "~")) or disk.watch(folder):  # else it is a name on the hub
                written[name]["model"] = str(folder)
    try:
        parsed = parse_keys(written)
        glossaries = [located("terms", name) for name in parsed.get("terms", ())]
        settings = build_settings(written, path, _read_glossaries(glossaries, parsed.get("encoding"), disk))
    except OptionError as error:  # each key is sound, but they do not fit together
        origins = [str(path)] * bool(path) + [overrides.origin] * bool(overrides.keys)
        raise InputError(f"{' with '.join(origins)}: {error}") from error
    if "metrics" not in flagged or overrides.origin != COMMAND_LINE:
        settings = _showing(settings, settings.options.implied)
    elif _has_key(flagged, "b-wer.words") and {"b-wer", "u-wer"}.isdisjoint(settings.options.metrics):
        settings = _showing(settings, ("b-wer", "u-wer"))
    unlisted = tuple(name for name in settings.checks.limited if name not in settings.options.metrics)
    settings = _showing(settings, unlisted)
    attachments = {each: located(each.key, name) for each, name in _attachments(settings).items()}
    # An editor passes on a folder's thresholds, trusted or not.
    chosen = _chooses_models(merge(own), flagged) or _scorer(settings, unlisted).needs_models
    refusal = _UNTRUSTED if chosen and not overrides.trusts_files else None
    return replace(settings, attachments=attachments, glossaries=tuple(glossaries), model_refusal=refusal)


def _has_key(keys: object, dotted: str) -> bool:
    key, dot, rest = dotted.partition(".")
    return isinstance(keys, Mapping) and key in keys and (not dot or _has_key(keys[key], rest))


def _showing(settings: Settings, more: Iterable[str]) -> Settings:
    metrics = tuple(dict.fromkeys([*settings.options.metrics, *more]))
    return replace(settings, options=replace(settings.options, metrics=metrics))


def _scorer(settings: Settings, metrics: tuple[str, ...]) -> Scorer:
    options = replace(settings.options, metrics=metrics)
    return Scorer(options, choose_setup(options, [], "1"))


def _chooses_models(own: Mapping[str, Any], flagged: Mapping[str, Any]) -> bool:
    """Whether a settings file names a model, or is what asks for the metrics."""
    return "metrics" not in flagged or any(_has_key(own, f"{name}.model") for name in METRICS)


def _option_error(keys: Mapping[str, Any], imported: Collection[str] = ()) -> str | None:
    try:
        parse_keys(merge(keys), imported)
    except OptionError as error:
        return str(error)
    return None


def _attachments(settings: Settings) -> dict[Attachment, str]:
    try:
        scorer = _scorer(settings, settings.options.metrics)
    except OptionError as error:  # a metric cannot do without its file
        raise InputError(f"{error}.") from error
    for each, name in scorer.attachments.items():
        if not isinstance(name, str):
            raise InputError(f"{settings.path or 'Settings'}: {each.key} must name a file.")
    named = scorer.attachments.items()
    return {each: str(name) for each, name in named if (each.holds, name) != ("logprobs", FAIRSEQ)}


def find_settings(folder: Path, disk: Disk) -> Path | None:
    for ancestor in (folder, *folder.parents):
        if disk.watch(own := ancestor / SETTINGS_NAME):
            return own
        if disk.watch(shared := ancestor / "pyproject.toml") and _mentions_hypref(shared):
            return shared
    return None


def _read_glossaries(paths: Iterable[Path], encoding: str | None, disk: Disk) -> Iterator[Term | Termbase]:
    for path in paths:
        from hypref_server.project.settings.glossary import read_glossary

        disk.watch(path)
        yield from read_glossary(path, encoding)


def _mentions_hypref(pyproject: Path) -> bool:
    """Whether a pyproject.toml has our table or, if it is broken, seems to."""
    try:
        text = read_file(pyproject)
        tool = tomllib.loads(text).get("tool") if "hypref" in text else None
    except InputError:
        return False
    except (tomllib.TOMLDecodeError, RecursionError):
        return _PYPROJECT_TABLE.search(text) is not None
    return isinstance(tool, dict) and "hypref" in tool


def _read_keys(path: Path) -> Mapping[str, Any]:
    text = read_file(path)
    lines = Document(text).lines

    def own(document: Mapping[str, Any]) -> Any:
        if path.name == SETTINGS_NAME:
            return document
        tool = document.get("tool")
        return tool.get("hypref", {}) if isinstance(tool, dict) else {}

    try:
        keys = own(tomllib.loads(text))
    except tomllib.TOMLDecodeError as error:
        message, place = _syntax_error(str(error), lines)
        raise PlacedError(path, f"this is not valid TOML: {message}", place) from error
    except RecursionError as error:
        raise InputError(f"{path} is nested too deeply to be read.") from error
    if not isinstance(keys, dict):
        raise InputError(f"{path}: tool.hypref must be a table")
    if cause := _option_error(keys):
        imported = imported_names(merge(keys))
        span = _key_span(lines, cause, lambda part: _option_error(own(part), imported))
        raise PlacedError(path, _with_right_table(cause), *span)
    return keys


def _with_right_table(cause: str) -> str:
    """The message for an unknown key, which says where that belongs if it only stands in the wrong table."""
    unknown = re.match(r"unknown option '([^']+\.)?([^.']+)'", cause)
    if not unknown:
        return cause
    table, key = unknown.groups()
    if table:
        advice = f"{unknown[0]}; if you mean the setting {key}, move it above the table {table[:-1]}"
        return advice if key in KEY_PARSERS and "did you mean" not in cause else cause
    if key == "tool":
        return f"{unknown[0]}; [tool.hypref] is for pyproject.toml, so leave it out here"

    def refuses(name: str, key: str) -> bool:
        return (_option_error({name: {key: None}}) or "").startswith("unknown option")

    homes = [name for name in KEY_PARSERS if refuses(name, "?") and not refuses(name, key)]
    return f"{unknown[0]}; it belongs in the table {homes[0]}" if len(homes) == 1 else cause


_MOST_LINES = 600  # the search takes time in their square
_SYNTAX_PLACE = re.compile(r"\s*\(at (?:line (\d+), column (\d+)|end of document)\)")


def _syntax_error(message: str, lines: list[str]) -> tuple[str, Place]:
    found = _SYNTAX_PLACE.search(message)
    place = Place(int(found[1]) - 1, int(found[2]) - 1) if found and found[1] else Place(len(lines) - 1, 0)
    return _SYNTAX_PLACE.sub("", message), place


def _key_span(
    lines: list[str], message: str, error_of: Callable[[Mapping[str, Any]], str | None]
) -> tuple[Place, Place]:
    """Where a mistake stands, which no TOML parser tells: after the longest beginning that is free of it."""
    line = 0
    for count in range(len(lines) - 1, 0, -1) if len(lines) <= _MOST_LINES else ():
        try:
            if error_of(tomllib.loads("\n".join(lines[:count]))) != message:
                line = count
                break
        except tomllib.TOMLDecodeError:
            continue
    text = lines[line]
    # Within the line, the name that the message quotes; else the key.
    quoted = re.search(r"'(?:[\w-]+\.)*([^']+)'", message)
    named = quoted and re.search(rf"(?<![\w-]){re.escape(quoted[1])}(?![\w-])", text)
    start, end = found.span() if (found := named or re.search(r"[^\s=]+", text)) else (0, 0)
    return Place(line, start), Place(line, end)
