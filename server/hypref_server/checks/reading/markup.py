"""Placeholders and tags: the parts of a text that a program reads."""

import re
from functools import lru_cache
from typing import NamedTuple

# Every repeat is bounded or stops at its own opening character, so a run of `{` or `<` stays linear.
_MARKUP = re.compile(
    r"""
      %% | \#[A-Z](?:[A-Z_]{1,30}|[A-Za-z_]{1,30}\d{1,4})\#             # #NAME#, #Product1#
    | \#[A-Z][a-z_]{1,30}\#(?![A-Za-z])                                 # #Name#, but not #Two#Hashtags
    | \[[A-Z][A-Z_]{2,30}\d{1,4}\]                                      # [PERSON2]
    | %[A-Z][A-Z_\d]{2,30}% | \$[A-Z][A-Z_\d]{2,30}\$                   # %NAME%, $NAME$
    | (?<!\d)% (?:\d{1,2}\$|\(\w{1,40}\))? [-+0\#]?\d{0,2}(?:\.\d{1,2})?
        (?:ll?|h|z)? (?:[sdifuxcr](?![a-z]{2})|[@gep](?![a-z]))         # printf, but not 50%ig
    | (?<![\w%/])%[1-9](?![\w%]|[.,]\d)                                 # Qt's %1
    | \{\{[^{}]{1,80}\}\}
    | \{\s?(?P<choice>\w{1,40}),\s?(?:plural|select|selectordinal)\b    # ICU
    | [$%]?\{\s?[\w.\[\]$-]{0,60}(?:[:!,][^{}]{1,30})?\s?\}
    | <(?P<closing>/?)(?P<tag>[A-Za-z][\w:.-]{0,40}|\d{1,2})
        (?P<attributes>(?:\s[^<>=]{1,60}=[^<>]{0,2000})?)\s?/?>
    """,
    re.VERBOSE,
)
_MAY_HAVE_MARKUP = re.compile(r"[%#\[${<]")
_ID = re.compile(r"""\bid\s?=\s?["']?([\w.-]+)""")
_CHOICE = re.compile(r",\s?(?:plural|select)")
_BRANCH = re.compile(r"(?:\b(?:zero|one|two|few|many|other|male|female)|=\d{1,3})\s?(?=\{)")
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+|(?<![\w.+-])[A-Za-z0-9.+_-]*[@#][A-Za-z][A-Za-z0-9._-]*")


class Placeholder(NamedTuple):
    name: str  # the same for all ways to write it: `<a>` for `<a title="Hafen">`
    start: int
    end: int


@lru_cache(maxsize=16)
def placeholders(text: str) -> tuple[Placeholder, ...]:
    if not _MAY_HAVE_MARKUP.search(text):
        return ()
    matches = [match for match in _MARKUP.finditer(text) if match[0] != "%%"]
    if any(match["choice"] for match in matches):
        # Languages differ in their number of branches, and a branch of one word looks like a placeholder.
        branches = {match.end() for match in _BRANCH.finditer(text)}
        kept = (m for m in matches if m.start() not in branches)
        matches = list({_name(match): match for match in kept}.values())
    return tuple(sorted((Placeholder(_name(m), *m.span()) for m in matches), key=lambda found: found.start))


def without_markup(text: str) -> str:
    """With spaces in its place, so that offsets still hold."""
    return _MARKUP.sub(_blank, text) if placeholders(text) else text


def prose(text: str) -> str:
    """With spaces in place of markup, web addresses, handles and hashtags, which nobody translates."""
    if placeholders(text):
        text = _MARKUP.sub(_blank, _BRANCH.sub(_blank, text) if _CHOICE.search(text) else text)
    return _ADDRESS.sub(_blank, text) if any(sign in text for sign in ("://", "www.", "@", "#")) else text


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _name(match: re.Match[str]) -> str:
    if match["choice"]:
        return f"{{{match['choice']}}}"
    if match["tag"]:
        identity = _ID.search(match["attributes"])
        return f"<{match['closing']}{match['tag']}{f' id={identity[1]}' if identity else ''}>"
    return "".join(match[0].split()) if match[0].startswith("{{") else match[0]
