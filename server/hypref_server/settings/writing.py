"""Recording the user's choices, and leaving the rest of their settings file as it is."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, absolute
from hypref_server.files.reading import read_text
from hypref_server.files.writing import write_atomically
from hypref_server.settings.loading import SETTINGS_NAME, Overrides, load_settings

_OPENS_PLACEHOLDER = re.compile(r"\{(?=\w+\})")


def settings_file_for(hypothesis: Path) -> Path:
    """The one that applies, or a new one beside the hypothesis. Raises if it is invalid."""
    existing = load_settings(hypothesis.parent, Disk(), Overrides("", {})).path
    return existing or hypothesis.parent / SETTINGS_NAME


def record_pair(path: Path, hypothesis: Path, references: Sequence[Path], source: Path | None) -> None:
    values: dict[str, Any] = {"references": [_relative(reference, path.parent) for reference in references]}
    if source:
        values["source"] = _relative(source, path.parent)
    with _editing(path) as keys:
        _entry(keys, hypothesis, path).update(values)


def record_baseline(path: Path, hypothesis: Path, baseline: Path) -> None:
    with _editing(path) as keys:
        _entry(keys, hypothesis, path)["baseline"] = _relative(baseline, path.parent)


def record_peers(path: Path, hypothesis: Path, peers: Sequence[Path]) -> None:
    """By name, since a pattern could take in a later snapshot or another test set."""
    names = tomlkit.array().multiline(len(peers) > 2)
    # Braces in a name would be read as an unknown placeholder, and a star matches them.
    names.extend(_OPENS_PLACEHOLDER.sub("*", _relative(peer, path.parent)) for peer in peers)
    with _editing(path) as keys:
        _entry(keys, hypothesis, path)["peers"] = names


def forget_choice(path: Path, hypothesis: Path, key: str) -> None:
    """Only that of the entry which names this very file."""
    with _editing(path) as keys:
        pairs = _pairs(keys, path)
        for number, pair in reversed(list(enumerate(pairs))):
            if _names(pair["hypothesis"], hypothesis, path):
                pair.pop(key, None)
                if list(pair) == ["hypothesis"]:
                    del pairs[number]
        if not pairs:
            keys.pop("pair", None)


def record_system(path: Path, hypothesis: Path, system: str) -> None:
    with _editing(path) as keys:
        _entry(keys, hypothesis, path)["system"] = system


def record_equivalent(path: Path, wanted: str, written: str) -> None:
    """Joins the group that has either already."""
    with _editing(path) as keys:
        if "equivalent" not in keys:
            keys["equivalent"] = tomlkit.array().multiline(True)
        group = next((group for group in keys["equivalent"] if {wanted, written} & set(group)), None)
        if group is None:
            keys["equivalent"].append([wanted, written])
        else:
            group.extend(words for words in (wanted, written) if words not in group)


def record_likely_share(path: Path, share: float) -> None:
    """A share above 0 also takes back an "off" under `checks`, which would cancel it."""
    with _editing(path) as keys:
        if slot := _slot(keys, "likely-error", "share"):
            slot[0][slot[1]] = share
        else:
            keys["likely-error"] = {"share": share}
        if share and (slot := _slot(keys, "checks", "likely-error")) and slot[0][slot[1]] in ("off", False):
            del slot[0][slot[1]]


def follow_rename(path: Path, old: Path, new: Path) -> None:
    """Entries that name the old file itself, or something in the old folder, get the new name."""
    if not path.exists():
        return
    with _editing(path) as keys:
        for pair in _pairs(keys, path):
            for key in ("hypothesis", "references", "source", "baseline", "peers"):
                value = pair.get(key, [])
                holder, slots = (pair, [key]) if isinstance(value, str) else (value, range(len(value)))
                for slot in slots:
                    if (named := absolute(path.parent / holder[slot])).is_relative_to(old):
                        holder[slot] = _relative(new / named.relative_to(old), path.parent)


@contextmanager
def _editing(path: Path) -> Iterator[Any]:
    before = read_text(path) if path.exists() else ""
    document = tomlkit.parse(before)
    own = path.name == SETTINGS_NAME
    yield document if own else document.setdefault("tool", {}).setdefault("hypref", {})
    if (after := tomlkit.dumps(document)) != before:
        write_atomically(path, after)


def _slot(keys: Any, table: str, key: str) -> tuple[Any, str] | None:
    """Where `table.key` stands, however it is spelt: with underscores, or as one quoted key."""
    places = [(keys, name, f"{table}.{key}") for name in keys]
    for name in keys:
        if name.replace("_", "-") == table:
            places += [(keys[name], inner, key) for inner in keys[name]]
    return next(((holder, name) for holder, name, wanted in places if name.replace("_", "-") == wanted), None)


def _pairs(keys: Any, path: Path) -> Any:
    pairs = keys.get("pair", [])
    if isinstance(pairs, dict):
        raise InputError(f"{path} has [pair]; write it as [[pair]] so that it can be changed from here.")
    return pairs


def _entry(keys: Any, hypothesis: Path, path: Path) -> Any:
    """The entry that names this very file; a new one if there is none."""
    pairs = _pairs(keys, path)
    earlier = next((pair for pair in pairs if _names(pair["hypothesis"], hypothesis, path)), None)
    if earlier is not None:
        return earlier
    entry = {"hypothesis": _relative(hypothesis, path.parent)}
    if "pair" not in keys:
        keys["pair"] = [entry]
    else:
        pairs.append(entry if isinstance(pairs, Array) else tomlkit.item(entry))
    return keys["pair"][-1]


def _names(written: str, file: Path, path: Path) -> bool:
    return absolute(path.parent / written) == file


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()
