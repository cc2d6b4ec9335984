"""Formats that hypref knows but does not read. Taken as lines, their times, keys and tags would be scored."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hypref_server.formats.base import filled

_SAMPLE = 60  # lines
_TIME = r"\d+:\d\d(?::\d\d)?[.,:]\d+"
_SECONDS = r"\d+\.\d+"
_NUMBER = r"\d+(?:\.\d*)?"


class _UnsupportedFormat(NamedTuple):
    name: str
    extensions: str
    line: str = r"(?!)"  # how a line of it starts
    share: float = 0.9  # of the first lines that must start so; 0 for the very first


# The first that fits names the file.
_KINDS = (
    _UnsupportedFormat("SubStation Alpha subtitles", "ass ssa", r"\[Script Info\]", 0),
    _UnsupportedFormat("SubViewer subtitles", "sbv", rf"{_TIME},{_TIME}$", 0.15),
    _UnsupportedFormat("MicroDVD subtitles", "", r"\{\d+\}\{\d+\}"),
    _UnsupportedFormat("TTML subtitles", "ttml dfxp"),
    _UnsupportedFormat("a Praat TextGrid", "textgrid", r'File type = "ooTextFile', 0),
    _UnsupportedFormat("RTTM speaker turns", "rttm", rf"(?:SPEAKER|LEXEME) \S+ \d+ {_NUMBER} "),
    _UnsupportedFormat(
        "a transcript with time stamps",
        "lrc",
        rf"[\[(<]\|?\s*(?:\d+:\d\d|{_SECONDS})[^\])>]*>?[^\])]*[\])>]|\d+:\d\d:\d\d|{_TIME}"
        rf"|(?:\S+\s+){{0,3}}{_SECONDS}\s+{_SECONDS}\s",
    ),
    _UnsupportedFormat(
        "a transcript with time stamps", "", r"(?:\S.{0,30}\s\s)?00?:0\d(?::\d\d)?(?:\s|$)", 0
    ),
    _UnsupportedFormat("a Moses n-best list", "", r"\d+\s*\|\|\|.*"),
    _UnsupportedFormat("Python's printed lists or dictionaries", "", r"(?:\{'[^']*'\s*:.*\}|\['.*'\]),?$"),
    _UnsupportedFormat("JSON lists", "", r'\[\s*[-\d.]+\s*,\s*".*\],?$'),
    _UnsupportedFormat("an HTK label file", "mlf", r"#!MLF!#", 0),
    _UnsupportedFormat("a CoNLL treebank", "conll conllu"),
    _UnsupportedFormat(
        "a catalogue of Apple's strings", "strings stringsdict xcstrings", r'"[^"]*"\s*=\s*".*";'
    ),
    _UnsupportedFormat(
        "a catalogue of keys and texts in code",
        "jsonc json5",
        r"""(?:"[^"]+"|'[^']+'|[\w$]+)\s*(?::|=>)\s*(?=["'`].*["'`],$)""",
        0.4,
    ),
    _UnsupportedFormat("a YAML catalogue of keys and texts", "yaml yml", r"[a-z]{2}(?:[-_]\w+)?:$", 0),
    _UnsupportedFormat("a YAML catalogue of keys and texts", "", r"[a-z][A-Za-z_.-]*:(?: |$)"),
    _UnsupportedFormat(
        "a catalogue of keys and texts", "properties ftl resx resw ini toml", r"[^\W\d][\w.-]+\s*=(?!=)"
    ),
)
_ROOTS = {
    "tt": "TTML subtitles",
    "ts": "a catalogue of Qt's strings",
    "html": "an HTML page",
}
_COMMENT = re.compile(r";;|#(?:\s|$)|//|/\*")


def unsupported_kind(name: str, head: Sequence[str]) -> str | None:
    """What a file is, if no format of ours has it and it is no plain text either. `name` is in lower case."""
    lines = [line.strip()[:2000] for line in filled(head) if not _COMMENT.match(line)][:_SAMPLE]
    if lines and (markup := _markup_kind(name, lines)):
        return markup
    extension = name.rpartition(".")[2] if "." in name else None
    by_name = (kind for kind in _KINDS if extension in kind.extensions.split())
    # Compiling every pattern would delay plain text, and none fits lines of words alone.
    has_signs = re.search(r"[\d=:'\[{]|^#!", "".join(lines[:2]))
    by_text = (kind for kind in _KINDS if has_signs and _fits(kind, lines))
    found = next(by_name, None) or next(by_text, None)
    return found.name if found else None


def _fits(kind: _UnsupportedFormat, lines: Sequence[str]) -> bool:
    opens_so = re.match(kind.line, lines[0]) is not None
    if not kind.share or (kind.share > 0.5 and not opens_so):  # a table of times has a header
        return opens_so
    # Times and keys differ from line to line, as a speaker's name or a refrain does not.
    count = len({found[0] for line in lines if (found := re.match(kind.line, line))})
    return count >= kind.share * len(lines) and (count > 1 or kind.share < 0.5)


def _markup_kind(name: str, lines: Sequence[str]) -> str | None:
    """What kind of markup a file is. Lines that each hold their own tags, as in HTML snippets, are text."""
    if not lines[0].startswith("<"):
        return None
    from hypref_server.formats.markup.syntax import TAG, root_name

    root = root_name(lines)
    declared = lines[0].lower().startswith(("<?xml", "<!doctype")) or name.endswith((".xml", ".html", ".htm"))
    opened = not TAG.sub("", lines[0]).strip() and f"</{root}" not in lines[0].lower()
    nested = (
        opened and 2 * sum(line.startswith("<") for line in lines) > len(lines) and "</" in "".join(lines)
    )
    if declared or nested or (root in _ROOTS and root != "tt"):
        return _ROOTS.get(root, f"XML with the root <{root}>" if root else "XML")
    return None
