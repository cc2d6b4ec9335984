"""The settings that decide which findings there are, and how severe."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, cast, get_args

from hypref.validation import OptionError, choice, table
from hypref_server.codes import CODES
from hypref_server.project.settings.terms import TermList

Level = Literal["off", "error", "warning", "information", "hint"]

ADJUSTABLE_CODES = tuple(name for name, code in CODES.items() if code.adjustable)


@dataclass(frozen=True)
class CheckSettings:
    thresholds: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # metric, severity, limit
    levels: Mapping[str, Level] = field(default_factory=dict)  # by code, where the user has chosen one
    terms: TermList = field(default_factory=TermList)
    likely_share: float | None = None  # of the text, that `likely-error` may mark

    @property
    def limited(self) -> list[str]:
        """The metrics that have a threshold, which turns them on."""
        return [name for name, limits in self.thresholds.items() if limits]


def parse_levels(name: str, value: object) -> dict[str, Level]:
    for code in value if isinstance(value, Mapping) else ():
        if code in CODES and not CODES[code].adjustable:
            raise OptionError(f"{name}.{code} cannot be changed: without a sound pairing no score is right")
    levels = table(dict.fromkeys(ADJUSTABLE_CODES, _level))(name, value)
    return {code.replace("_", "-"): level for code, level in levels.items() if level}


def _level(name: str, value: object) -> Level | None:
    """Parses a check's level. `true` is its own severity, with which a flag can undo the file's "off"."""
    if isinstance(value, bool):
        return None if value else "off"
    return cast(Level, choice(get_args(Level))(name, value))
