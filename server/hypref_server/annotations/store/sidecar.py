"""The file beside a draft that holds its annotations, and the name that this user's carry there."""

import glob
import os
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import starmap
from pathlib import Path
from urllib.parse import quote, unquote

import platformdirs

from hypref_server.annotations.store.ledger import Ledger, newer_version
from hypref_server.annotations.store.locking import locked
from hypref_server.annotations.store.records import VERSION, Record
from hypref_server.engine.sides import Side, Sides
from hypref_server.errors import InputError, cause_of
from hypref_server.files.disk import Stamp, stamp
from hypref_server.files.long_text import LongText, hold
from hypref_server.files.reading import read_file
from hypref_server.files.writing import Output, write_atomically
from hypref_server.project.pairing.names import SIDECAR_SUFFIX
from hypref_server.project.settings.schema import Settings


def sidecar_path(draft: Path, system: str | None = None) -> Path:
    """The path of a draft's sidecar. Each system of a file that holds several has its own."""
    draft = draft if draft.name else draft.absolute()  # the folder “.”
    return draft.parent.joinpath(
        draft.name + ("" if system is None else f"@{quote(system, safe=' ')}") + SIDECAR_SUFFIX
    )


def draft_of(path: str) -> tuple[str, str | None] | None:
    """The draft and the system that a sidecar belongs to; None if the path is no sidecar's."""
    if not path.endswith(SIDECAR_SUFFIX):
        return None
    stem = path.removesuffix(SIDECAR_SUFFIX)
    draft, at, system = stem.rpartition("@")
    return (draft, unquote(system)) if at and not Path(stem).exists() else (stem, None)


def output_for(
    path: Path,
    kind: str,
    pairs: Sequence[Sides],
    recognises: Callable[[str], bool],
    force: bool,
    further_inputs: Sequence[Path] = (),
) -> Output:
    """An export, a scorecard or a report of some drafts. It replaces no file of theirs, and no sidecar."""
    owner = draft_of(str(path))
    if owner and os.path.isfile(owner[0]) and not (os.path.isfile(path) and os.path.getsize(path)):
        raise InputError(f"{path} is where the annotations of {owner[0]} are kept. Choose another name.")
    drafts = [(sides.hypothesis.path, sides.system) for sides in pairs]
    inputs = [*(side.path for sides in pairs for side in sides), *starmap(sidecar_path, drafts)]
    return Output(path, kind, drafts, [*inputs, *further_inputs], recognises, force)


class Sidecar:
    """A sidecar's records as last read, and the one way to change them."""

    def __init__(self, path: Path, sides: Iterable[Side] = ()) -> None:
        """A long text that the file has lost is looked for in `sides`."""
        self.path, self._sides = path, sides
        self.records: dict[str, Record] = {}
        self.problems: list[str] = []
        self.unreadable = False
        self.ledger = Ledger()  # to read only
        self._stamp: Stamp | None = None

    def reload(self) -> None:
        """Reads the file again if it has changed. If it cannot be read, the records stay as last seen."""
        now = stamp(self.path)
        if now != self._stamp or self.ledger.missing:  # the draft may have that text again
            self._stamp = now
            try:
                self._take(self._parse())
            except InputError as error:
                self.problems, self.unreadable = [str(error)], True

    @contextmanager
    def changing(self) -> Iterator[Ledger]:
        """The file as it is now, with other writers held off. What is done to it is on disk at the end."""
        with locked(self.path):
            ledger = self._parse()
            if ledger.version > VERSION:
                raise InputError(newer_version(self.path.name, ledger.version))
            lines = list(ledger.lines)
            yield ledger
            if ledger.lines != lines:
                write_atomically(self.path, ledger.text(), locked=True)
                ledger.restored = []
            self._stamp = stamp(self.path)
        self._take(ledger)

    def refusal(self) -> str | None:
        """Why a change would fail, as far as that can be told beforehand."""
        target, now = Path(os.path.realpath(self.path)), self
        if stamp(self.path) != self._stamp:
            now = Sidecar(self.path)
            now.reload()
        if now.unreadable or now.ledger.version > VERSION:
            return now.problems[0]
        if target.exists() and not os.access(target, os.W_OK):
            return f"Cannot write {self.path}: the file is read-only."
        if not os.access(target.parent, os.W_OK):
            state = "read-only" if target.parent.exists() else "gone"
            return f"Cannot write {self.path}: its folder is {state}."
        return None

    def _parse(self) -> Ledger:
        ledger = _checked(Ledger(_read(self.path), self.ledger.lines), self.path)
        if ledger.missing:
            held = (hold(text) for side in self._sides for text in side.segments.texts)
            # Those that were restored before may have been edited since.
            ledger.restore([*self.ledger.restored, *(text for text in held if isinstance(text, LongText))])
        return ledger

    def _take(self, ledger: Ledger) -> None:
        self.ledger, self.records = ledger, ledger.records()
        self.problems, self.unreadable = ledger.problems(self.path.name), False


def sidecars_of(draft: Path) -> list[Path]:
    """The sidecars that exist for a draft: its own, or one for each of its systems."""
    of_systems = draft.parent.glob(f"{glob.escape(draft.name)}@*{SIDECAR_SUFFIX}")
    return list(filter(os.path.isfile, (sidecar_path(draft), *of_systems)))


def move_sidecar(old_draft: Path, new_draft: Path) -> None:
    """Moves a renamed draft's sidecars. One that has the new name already gets the lines that it lacks."""
    for old, new in _renamed(old_draft, new_draft):
        _move(old, new)


def copy_sidecar(old_draft: Path, new_draft: Path) -> None:
    """Copies the sidecars of a draft that is saved under another name, merging as `move_sidecar` does."""
    for old, new in _renamed(old_draft, new_draft):
        with locked(new):
            write_atomically(new, _merged(old, new), locked=True)


def _renamed(old_draft: Path, new_draft: Path) -> Iterator[tuple[Path, Path]]:
    for old in sidecars_of(old_draft):
        # By length, since on Windows the pattern also finds a name in another case.
        yield old, new_draft.with_name(new_draft.name + old.name[len(old_draft.name) :])


def _move(old: Path, new: Path) -> None:
    try:
        if new.exists() and old.samefile(new):  # only the case of the name has changed, or it is a link
            if not new.is_symlink() and not old.is_symlink():
                old.rename(new)
            return
        first, second = sorted([old, new], key=os.path.realpath)
        with locked(first), locked(second):
            if os.path.exists(old) and not os.path.lexists(new) and not old.is_symlink():
                with suppress(OSError):  # across drives it must be copied
                    old.rename(new)
            if os.path.exists(old):
                write_atomically(new, _merged(old, new), locked=True)
                old.unlink()
    except OSError as error:
        raise InputError(f"Cannot move {old} to {new}: {cause_of(error)}.") from error


def _merged(old: Path, new: Path) -> str:
    if not any(map(str.strip, _read(new))):
        return "".join(_read(old))
    moved, kept = (_checked(Ledger(_read(path)), path) for path in (old, new))
    if max(moved.version, kept.version) > VERSION:
        raise InputError(
            f"{old.name} and {new.name} were not merged, since one was written by a newer hypref. "
            "Both are left as they are."
        )
    # A draft that is saved over its own copy brings the later state of the annotations that both have.
    present = {line.text for line in moved.lines}
    ids = {line.record.id for line in moved.lines if line.record}
    kept.lines = [
        line
        for line in kept.lines
        if line.version or line.mark or not (line.record.id in ids if line.record else line.text in present)
    ]
    kept.extend(moved)
    return kept.text()


def _read(path: Path) -> Iterator[str]:
    """A sidecar's lines. A damaged byte spoils only its own line, and is written back as it came."""
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape", newline="\n") as file:
            yield from file
    except FileNotFoundError:
        return
    except OSError as error:
        raise InputError(f"Cannot read {path}: {cause_of(error)}.") from error


def _checked(ledger: Ledger, path: Path) -> Ledger:
    is_ours = any(line.version or line.record for line in ledger.lines)
    if not is_ours and any(line.parse_error for line in ledger.lines):
        raise InputError(
            f"Cannot read {path}: it is not a sidecar in UTF-8, so it is left as it is. "
            "Save it as UTF-8, or move it away."
        )
    return ledger


def own_rater(settings: Settings) -> str:
    """The `rater` setting, or else this account's pseudonym."""
    return (settings.rater or "").strip() or _pseudonym()


def _pseudonym() -> str:
    """This account's name, drawn at random and kept: a hash of a login could be undone by trying names."""
    path = platformdirs.user_state_path("hypref", appauthor=False) / "rater"

    def stored() -> str:
        return read_file(path).strip() if path.exists() else ""

    try:
        if not stored():
            path.parent.mkdir(parents=True, exist_ok=True)
            with locked(path):
                if not stored():  # another editor may have been quicker
                    write_atomically(path, f"rater-{secrets.token_hex(4)}\n", locked=True)
        return stored()
    except (OSError, InputError) as error:
        cause = f"Cannot write {path}: {cause_of(error)}." if isinstance(error, OSError) else error
        raise InputError(
            f"There is no place for your pseudonym, so set `rater` to a name. {cause}"
        ) from error
