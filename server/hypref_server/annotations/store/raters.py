"""The name that this user's annotations carry."""

import secrets

import platformdirs

from hypref_server.annotations.store.locking import locked
from hypref_server.errors import InputError, cause_of
from hypref_server.files.reading import read_file
from hypref_server.files.writing import write_atomically
from hypref_server.project.settings.schema import Settings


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
