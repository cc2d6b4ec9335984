"""Patterns with Unicode's properties and scripts, which `re` does not know."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import regex


@cache
def unicode_pattern(source: str) -> "regex.Pattern[str]":
    """Call it where the pattern is used: `regex` is slow to load, and most runs can do without it."""
    import regex

    return regex.compile(source)
