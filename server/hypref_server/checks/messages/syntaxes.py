"""Chooses a message's syntaxes: by its flag, else by what its file's sources use, else by the setting.

Most code is known by sight, such as `{name}`, `%s` or `<b>`. A choice is needed for what may as well be
prose, such as `$1` or `_Open`, and for the rules by which a program would fail.
"""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from hypref_server.formats.facts import SegmentFacts

_SAMPLE_SEGMENTS = 5000
_SAMPLE_CHARACTERS = 300_000
_LEAST_SHARE = 0.005  # of the sources: in a long text anything comes once

ACCELERATORS = ("&", "_", "~")
_PRINTF = {
    **{name: name for name in ("c", "python")},
    **dict.fromkeys(("objc", "apple"), "apple"),
    **dict.fromkeys(("java-printf", "android"), "java"),
    **dict.fromkeys(("printf", "php", "perl", "javascript", "awk", "tcl", "lua", "ruby", "go"), "printf"),
}
_BRACES = {"icu": "icu", "icu-message": "icu", "python-brace": "python", "java": "java", "csharp": "csharp"}
_OTHER_NAMES = {"qt-plural": "qt", "kde": "qt", "kde-kuit": "qt", "sh": "dollar", "md": "markdown"}


class _Sign(NamedTuple):
    """What shows that sources use a syntax, and what it must outnumber."""

    shows: str
    against: str | None = None
    is_proof: bool = False  # one is enough


# Each pattern starts with a fixed character, which the search finds quickly.
_SIGNS = {
    "icu": _Sign(r"\{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,", is_proof=True),
    "qt": _Sign(r"%(?<!\d%)L?(?:1(?![\d$]|[.,]\d)|n\b)", r"%(?<!\d%)\d\d\b"),  # Turkish has %50
    "symfony": _Sign(r"%[a-z_]{3,40}%| \}\}[^|\n]{0,200}\S\|\S"),
    "dollar": _Sign(r"\$1(?!\d|[.,]\d| ?(?:[mb]n?|k|[mb]illion)\b)", r"\$(?:\d\d|\d[.,]\d|[6-9])"),
    "$name": _Sign(r"\$[a-z_]\w"),
    "rst": _Sign(r":`[^`\n]+`|``[^`\n]+``(?!`)|>`_"),
    "markdown": _Sign(r"`(?<![\w`:]`)[^`'\s][^`\n]*`(?<!\s`)(?![\w`])|\]\([^\s()]+\)"),
    "&": _Sign(r"&(?:(?<!\S&)[A-Za-z]++|(?<=[A-Za-z]&)[a-z]++)(?![;=\w])"),
    "_": _Sign(r"_(?<!\S_)[A-Z][a-z]+\b(?![^\n]{0,80}_)"),
    "~": _Sign(r"~(?<!\S~)[A-Z][a-z]+\b"),
}


def syntaxes_used(sources: Sequence[str], configured: Collection[str]) -> frozenset[str]:
    """The syntaxes of a file: those that its sources show, and the user's where these leave room."""
    sampled = sources[:_SAMPLE_SEGMENTS]
    sample = "\n".join(sampled)[:_SAMPLE_CHARACTERS]
    used = set()
    for name, (shows, against, is_proof) in _SIGNS.items():
        count = len(re.findall(shows, sample))
        is_common = count and (is_proof or count >= _LEAST_SHARE * len(sampled))
        if is_common and not (against and len(re.findall(against, sample)) >= count):
            used.add(name)
    if "rst" in used:
        used.discard("markdown")
    for rivals in (_BRACES, ACCELERATORS, ("rst", "markdown")):
        if not used.isdisjoint(rivals):
            configured = [name for name in configured if name not in rivals]
    return frozenset(used.union(configured))


class Syntax(NamedTuple):
    """How to read one segment's texts."""

    printf: str = "printf"  # the dialect; blank if `%s` is no code
    braces: str = ""  # "icu", "python", "java" or "csharp"; blank if braces are read by sight
    others: frozenset[str] = frozenset()
    flagged: frozenset[str] = frozenset()  # which of "printf", "braces", "qt" and "kde" the file vouches for
    accelerator: str = ""


def syntax_of(facts: SegmentFacts) -> Syntax:
    return _chosen(facts.flags, facts.syntaxes, is_catalog=bool(facts.state))


@lru_cache(maxsize=64)
def _chosen(flags: tuple[str, ...], of_file: frozenset[str], is_catalog: bool) -> Syntax:
    names = [flag.rpartition("-")[0].removeprefix("possible-") for flag in flags]
    denied = {name.removeprefix("no-") for name in names if name.startswith("no-")}
    own = [name for name in names if not name.startswith("no-")]
    candidates = [name for name in (*own, *sorted(of_file)) if name not in denied]
    printf = next((_PRINTF[name] for name in candidates if name in _PRINTF), None)
    braces = next((_BRACES[name] for name in candidates if name in _BRACES), "")
    others = {_OTHER_NAMES.get(name, name) for name in candidates}
    if is_catalog:  # elsewhere it may be a share's symbol
        others.add("$name")
    # Android formats only the strings that have arguments, so its flag leaves "100%" alone.
    flagged = {"printf" for name in own if name in _PRINTF and name != "android"}
    flagged |= {"braces" for name in own if name in _BRACES} | {"qt", "kde"}.intersection(own)
    if "printf" in flagged:
        others.discard("qt")
    elif denied & _PRINTF.keys() or flagged & {"qt", "kde"}:
        printf = ""
    accelerator = next((sign for sign in ACCELERATORS if sign in of_file), "")
    return Syntax(
        "printf" if printf is None else printf, braces, frozenset(others), frozenset(flagged), accelerator
    )
