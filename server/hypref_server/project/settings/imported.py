"""`[imported.NAME]`: per-line scores that were worked out elsewhere."""

import re
from collections.abc import Mapping
from typing import Any

from hypref.metrics import METRICS
from hypref.validation import OptionError, boolean, table, text

_NAME = re.compile(r"[^\W\d][\w+-]*")
IMPORTED_PARSERS = {"file": text, "label": text, "higher-is-better": boolean}


def parse_imported(name: str, value: object) -> dict[str, dict[str, Any]]:
    if not isinstance(value, Mapping):
        raise OptionError(f'{name} must hold a table for each score, such as [{name}.comet] with file = "…"')
    parsed = {}
    for own, keys in value.items():
        if own in METRICS or not _NAME.fullmatch(own):
            raise OptionError(f"{name}.{own} needs another name: one word that is not a metric's")
        parsed[own] = table(IMPORTED_PARSERS)(
            f"{name}.{own}", {"file": keys} if isinstance(keys, str) else keys
        )
    return parsed


def imported_names(written: Mapping[str, Any]) -> list[str]:
    tables = written.get("imported")
    return list(tables) if isinstance(tables, Mapping) else []
