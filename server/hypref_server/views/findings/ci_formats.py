"""Findings for a build server: as GitHub's workflow commands, and as a SARIF 2.1.0 log."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from hypref.version import __version__
from hypref_server import Json
from hypref_server.codes import CODES
from hypref_server.files.utf16 import utf16_offsets
from hypref_server.views.findings.check_text import CheckedFile
from hypref_server.views.safe_text import printable

_COMMANDS = {"error": "error", "warning": "warning", "information": "notice", "hint": "notice"}
_LEVELS = {"error": "error", "warning": "warning", "information": "note", "hint": "note"}
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def github_command(finding: Json) -> str:
    """The line that makes GitHub Actions show a finding on its line of a pull request."""
    place = {
        "file": Path(finding["file"]).as_posix(),
        "line": finding["line"],
        "endLine": finding["end_line"],
    }
    if finding["line"] == finding["end_line"]:  # GitHub takes columns only then
        place |= {"col": finding["start"] + 1, "endColumn": max(finding["end"], finding["start"] + 1)}
    named = place | {"title": f"hypref {finding['code']}"}
    properties = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in named.items())
    message = printable(finding["message"]).translate(_IN_MESSAGE)
    return f"::{_COMMANDS[finding['severity']]} {properties}::{message}"


def sarif_log(files: Sequence[CheckedFile]) -> Json:
    codes = list(dict.fromkeys(finding["code"] for file in files for finding in file.findings))
    titles = [CODES[code].title if code in CODES else code.capitalize() for code in codes]
    rules = [
        {"id": code, "shortDescription": {"text": title}} for code, title in zip(codes, titles, strict=True)
    ]
    run = {
        "tool": {"driver": {"name": "hypref", "version": __version__, "rules": rules}},
        "columnKind": "utf16CodeUnits",
        "artifacts": [{"location": {"uri": uri}} for uri in dict.fromkeys(_uri(file.path) for file in files)],
        "results": [_result(file, finding, codes) for file in files for finding in file.findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(file: CheckedFile, finding: Json, codes: Sequence[str]) -> Json:
    def column(line: int, offset: int) -> int:
        return 1 + utf16_offsets(file.wide_lines.get(line, ""), [offset])[0]

    region = {
        "startLine": finding["line"],
        "startColumn": column(finding["line"], finding["start"]),
        "endLine": finding["end_line"],
        "endColumn": column(finding["end_line"], finding["end"]),
    }
    return {
        "ruleId": finding["code"],
        "ruleIndex": codes.index(finding["code"]),
        "level": _LEVELS[finding["severity"]],
        "message": {"text": _sarif_text(finding["message"])},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": _uri(file.path)}, "region": region}}],
    } | ({"properties": {"projectOnly": True}} if file.translation or "across_files" in finding else {})


def _sarif_text(message: str) -> str:
    """A message in which braces make no placeholder, and `[text](address)` makes no link."""
    text = printable(message).replace("{", "{{").replace("}", "}}")
    return text.replace("[", "\\[").replace("]", "\\]") if "](" in text else text


def _uri(path: Path) -> str:
    return path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
