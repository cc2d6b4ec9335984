"""Recording the user's choices, and leaving the rest of their settings file as it is."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hypref.options import merge
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, absolute, relative_name
from hypref_server.files.reading import read_file
from hypref_server.files.writing import write_atomically
from hypref_server.project.settings.loading import SETTINGS_NAME, Overrides, load_settings
from hypref_server.project.settings.schema import parse_keys
from hypref_server.project.settings.toml_text import Keys, TomlText

_OPENS_PLACEHOLDER = re.compile(r"\{(?=[A-Za-z_]\w*\})", re.ASCII)


def settings_file_for(hypothesis: Path) -> Path:
    """The settings file that applies, or a new one beside the hypothesis. Raises if it is invalid."""
    existing = load_settings(hypothesis.parent, Disk(), Overrides("", {})).path
    return existing or hypothesis.parent / SETTINGS_NAME


def record_pair(path: Path, hypothesis: Path, references: Sequence[Path], source: Path | None) -> None:
    with _editing(path) as toml:
        entry = _entry(toml, hypothesis, path)
        if references:  # a draft may have only a source
            toml.set((*entry, "references"), [_literal(reference, path) for reference in references])
        if source:
            toml.set((*entry, "source"), _literal(source, path))
        elif (earlier := toml.get((*entry, "source"))) and _named(earlier, path) in references:
            toml.delete((*entry, "source"))


def record_baseline(path: Path, hypothesis: Path, baseline: Path) -> None:
    with _editing(path) as toml:
        toml.set((*_entry(toml, hypothesis, path), "baseline"), _literal(baseline, path))


def record_peers(path: Path, hypothesis: Path, peers: Sequence[Path]) -> None:
    """Records a draft's peers by name: a pattern could take in a later snapshot or another test set."""
    # Braces in a name would be read as an unknown placeholder, and a star matches them.
    names = [_OPENS_PLACEHOLDER.sub("*", _relative(peer, path.parent)) for peer in peers]
    with _editing(path) as toml:
        toml.set((*_entry(toml, hypothesis, path), "peers"), names)


def forget_choice(path: Path, hypothesis: Path, key: str) -> None:
    """Removes a key from the `[[pair]]` entry that names this very file."""
    with _editing(path) as toml:
        for entry in reversed(_entries(toml, path)):
            pair = toml.get(entry)
            if key in pair and _named(pair["hypothesis"], path) == hypothesis:
                toml.delete(entry if len(pair) == 2 else (*entry, key))


def record_system(path: Path, hypothesis: Path, system: str) -> None:
    with _editing(path) as toml:
        toml.set((*_entry(toml, hypothesis, path), "system"), system)


def record_key(path: Path, hypothesis: Path, side: str, key: str) -> None:
    """Records the key or column of a `side`: hypothesis, references, source or id."""
    with _editing(path) as toml:
        toml.set(_slot(toml, _entry(toml, hypothesis, path), "keys", side), key)


def record_equivalent(path: Path, wanted: str, written: str) -> None:
    """Records that two words count as the same, in the group that has either already."""
    with _editing(path) as toml:
        slot = (*_root(path), "equivalent")
        groups = toml.get(slot, [])
        number = next((n for n, group in enumerate(groups) if {wanted, written} & set(group)), None)
        if not groups:
            toml.set(slot, [[wanted, written]])
        elif number is None:
            toml.set((*slot, len(groups)), [wanted, written])
        elif lacking := {wanted, written} - set(groups[number]):
            toml.set((*slot, number, len(groups[number])), lacking.pop())


def record_resegmenting(path: Path) -> None:
    """Records `resegment` for all pairs, since outputs can be compared only if all are cut alike."""
    with _editing(path) as toml:
        toml.set((*_root(path), "resegment"), True)


def record_likely_share(path: Path, share: float) -> None:
    """Records `likely-error.share`. One above 0 also takes back an "off" under `checks`."""
    with _editing(path) as toml:
        toml.set(_slot(toml, _root(path), "likely-error", "share"), share)
        if share and toml.get(level := _slot(toml, _root(path), "checks", "likely-error")) in ("off", False):
            toml.delete(level)


def apply_rename(path: Path, old: Path, new: Path) -> None:
    """Gives the new name to entries that name the old file itself, or something in the old folder."""
    if not path.exists():
        return
    with _editing(path) as toml:
        for entry in _entries(toml, path):
            for key in ("hypothesis", "references", "source", "baseline", "peers"):
                value = toml.get((*entry, key), [])
                places = [()] if isinstance(value, str) else [(number,) for number in range(len(value))]
                for slot in ((*entry, key, *place) for place in places):
                    if (named := _named(toml.get(slot), path)).is_relative_to(old):
                        toml.set(slot, _relative(new / named.relative_to(old), path.parent))


@contextmanager
def _editing(path: Path) -> Iterator[TomlText]:
    """Saves nothing unless every change has come out exactly, and the settings are still valid."""
    before = read_file(path) if path.exists() else ""
    try:
        toml = TomlText(before)
        yield toml
        if toml.text == before:
            return
        toml.text.encode()  # a file's name may not be UTF-8
        parse_keys(merge(toml.get(_root(path), {})))
    except ValueError as error:
        cause = str(error).rstrip(".")
        raise InputError(f"{path} is left as it is: {cause}. Make the change there by hand.") from error
    marked = path.exists() and path.read_bytes().startswith(codecs.BOM_UTF8)
    write_atomically(path, "\ufeff" * marked + toml.text)


def _root(path: Path) -> Keys:
    return () if path.name == SETTINGS_NAME else ("tool", "hypref")


def _slot(toml: TomlText, parent: Keys, table: str, key: str) -> Keys:
    """Where `table.key` stands or belongs, however it is spelt: with underscores, or as one quoted key."""
    keys = toml.get(parent, {})
    tables = [name for name in keys if name.replace("_", "-") == table]
    places = [*((name,) for name in keys), *((name, inner) for name in tables for inner in keys[name])]
    written = (place for place in places if ".".join(place).replace("_", "-") == f"{table}.{key}")
    return (*parent, *next(written, (next(iter(tables), table), key)))


def _entries(toml: TomlText, path: Path) -> list[Keys]:
    pairs = toml.get((*_root(path), "pair"), [])
    if isinstance(pairs, dict):
        raise InputError(f"{path} has [pair]; write it as [[pair]] so that it can be changed from here.")
    return [(*_root(path), "pair", number) for number in range(len(pairs))]


def _entry(toml: TomlText, hypothesis: Path, path: Path) -> Keys:
    """The entry that names this very file; a new one if there is none."""
    entries = _entries(toml, path)
    for entry in entries:
        if _named(toml.get(entry)["hypothesis"], path) == hypothesis:
            return entry
    entry = (*_root(path), "pair", len(entries))
    toml.set(entry, {"hypothesis": _literal(hypothesis, path)})
    return entry


def _named(written: Any, path: Path) -> Path:
    return absolute(path.parent / os.path.expanduser(written))


def _literal(file: Path, path: Path) -> str:
    """A pattern for this file and no other."""
    name = _relative(file, path.parent)
    if "*" in name or _OPENS_PLACEHOLDER.search(name):
        raise InputError(f"In {path.name}, {name} would be a pattern for other files too. Rename the file.")
    return name


def _relative(path: Path, folder: Path) -> str:
    name = relative_name(path, folder)
    return f"./{name}" if name.startswith("~") else name
