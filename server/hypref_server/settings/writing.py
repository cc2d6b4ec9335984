"""Recording the user's choice of references, and leaving the rest of their settings file as it is."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from hypref_server.errors import InputError
from hypref_server.files.disk import Disk
from hypref_server.files.reading import read_text
from hypref_server.settings.loading import SETTINGS_NAME, Overrides, load_settings


def record_pair(hypothesis: Path, references: Sequence[Path], source: Path | None) -> Path:
    """Writes to the settings file that applies, or to a new one beside the hypothesis; returns its path."""
    existing = load_settings(hypothesis.parent, Disk(), Overrides("", {})).path
    path = existing or hypothesis.parent / SETTINGS_NAME
    document = tomlkit.parse(read_text(path) if existing else "")
    keys: Any = (
        document if path.name == SETTINGS_NAME else document.setdefault("tool", {}).setdefault("hypref", {})
    )

    entry: dict[str, Any] = {
        "hypothesis": _relative(hypothesis, path.parent),
        "references": [_relative(reference, path.parent) for reference in references],
    }
    if source:
        entry["source"] = _relative(source, path.parent)
    pairs = keys.get("pair", [])
    if isinstance(pairs, dict):
        raise InputError(f"{path} has [pair]; write it as [[pair]] so that another can be added.")
    earlier = next((pair for pair in pairs if pair["hypothesis"] == entry["hypothesis"]), None)
    if earlier is not None:
        earlier.update(entry)
    elif "pair" not in keys:
        keys["pair"] = [entry]
    elif isinstance(pairs, Array):
        pairs.append(entry)
    else:
        pairs.append(tomlkit.item(entry))
    _write(path, tomlkit.dumps(document))
    return path


def _relative(path: Path, folder: Path) -> str:
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # on another drive
        return path.as_posix()


def _write(path: Path, text: str) -> None:
    """Through a rename, so that a full disk cannot cut the user's settings short."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(text.encode())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
