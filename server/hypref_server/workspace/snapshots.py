"""Keeping a draft as it was, to be the baseline of its own review."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from hypref_server.errors import InputError
from hypref_server.files.reading import declared_encoding
from hypref_server.files.writing import write_atomically


def keep_snapshot(draft: Path, lines: Sequence[str]) -> Path:
    """Under a new name: an earlier snapshot may be the only copy of the draft as it came."""
    names = (f"{draft.name}{f'.{number}' if number > 1 else ''}.baseline" for number in count(1))
    path = next(path for path in map(draft.with_name, names) if not os.path.lexists(path))
    text = "\n".join(lines)
    codec = declared_encoding(text) or "utf-8"  # which it will be read back in
    try:
        data = text.encode(codec)
    except (LookupError, UnicodeEncodeError) as error:
        raise InputError(
            f"{draft.name} cannot be saved in its encoding, {codec}, so no snapshot is kept."
        ) from error
    write_atomically(path, data, like=draft)
    return path
