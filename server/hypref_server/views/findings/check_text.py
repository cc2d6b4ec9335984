"""What `hypref check` prints for people: the findings, and their counts by file and code."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import click

from hypref.text.excerpts import plural
from hypref_server import Json
from hypref_server.checks.base import SEVERITIES
from hypref_server.codes import CODES
from hypref_server.engine.progress import TranslationProgress
from hypref_server.views.columns import aligned
from hypref_server.views.safe_text import printable

_COLOURS = {"error": "red", "warning": "yellow", "information": "blue", "hint": None}
_MOST_QUIET_ROWS = 40  # in a longer table, files with nothing to say are only counted


class CheckedFile(NamedTuple):
    """The result of checking one draft, or one language of a file that holds several."""

    path: Path
    findings: list[Json]
    translation: str | None = None  # which of the file's, if it holds several
    source: Path | None = None
    progress: TranslationProgress | None = None
    since: Json | None = None
    wide_lines: Mapping[int, str] = {}  # those where UTF-16 counts other columns, by their numbers from 1
    score_hints: int = 0  # that `findings` leaves out, since they are only to be counted

    @property
    def label(self) -> str:
        return printable(f"{self.path} ({self.translation})" if self.translation else str(self.path))


def finding_line(finding: Json) -> str:
    severity = click.style(finding["severity"], fg=_COLOURS[finding["severity"]])
    place = printable(f"{finding['file']}:{finding['line']}:{finding['start'] + 1}")
    return f"{place}: {severity} [{finding['code']}] {printable(finding['message'])}"


def describe_progress(file: CheckedFile) -> str | None:
    if not file.progress or not file.progress.untranslated:
        return None
    return f"{file.label}: {file.progress.untranslated:,} of {sum(file.progress):,} are untranslated."


def tally(listed: Sequence[Json], unlisted: int) -> Iterator[str]:
    """The lines that end a check: the listed findings by severity, the other hints, and then by code."""
    counts = Counter(finding["severity"] for finding in listed)
    by_severity = ", ".join(f"{severity}: {counts[severity]}" for severity in SEVERITIES if counts[severity])
    more = f"{plural(unlisted, 'hint')}, which --hints lists"
    if not listed:
        yield f"No findings but {more}." if unlisted else "No findings."
        return
    yield f"{by_severity}; and {more}" if unlisted else by_severity
    yield f"By code: {_by_code(listed)}"


def project_table(files: Sequence[CheckedFile], unlisted: int) -> Iterator[str]:
    """A row for each file, with its progress and its listed findings by code, and a row for them all."""
    shown = [
        file for file in files if len(files) <= _MOST_QUIET_ROWS or file.findings or describe_progress(file)
    ]
    progress = [file.progress for file in files if file.progress]
    total = TranslationProgress(*map(sum, zip(*progress, strict=True))) if progress else None
    findings = [finding for file in files for finding in file.findings]
    rows = [
        ["File", "Translated", "Untranslated", "Errors", "Warnings", "Findings by code"],
        *(_row(file.label, file.progress, file.findings) for file in shown),
    ]
    if len(files) > 1:
        rows.append(_row(f"All {plural(len({file.path for file in files}), 'file')}", total, findings))
    if unlisted:
        yield f"{plural(unlisted, 'hint')} left out, which --hints lists."
    rows = rows if progress else [[row[0], *row[3:]] for row in rows]
    yield from aligned(rows, right=range(1, len(rows[0]) - 1))


def _row(label: str, progress: TranslationProgress | None, findings: Sequence[Json]) -> list[str]:
    counts = Counter(finding["severity"] for finding in findings)
    done = [f"{count:,}" for count in progress] if progress else ["", ""]
    return [label, *done, f"{counts['error']:,}", f"{counts['warning']:,}", _by_code(findings)]


def _by_code(findings: Iterable[Json]) -> str:
    """Such as `placeholder 2, number 1`, the gravest first."""
    counts = Counter(finding["code"] for finding in findings)
    return ", ".join(f"{code} {counts[code]}" for code in dict.fromkeys([*CODES, *counts]) if counts[code])
