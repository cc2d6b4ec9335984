"""Consistency across the files of a project: each file gives plain data, and one function judges them all."""

import pickle
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from hypref_server.checks.base import Finding, FindingKey, is_final
from hypref_server.checks.consistency import Consistency, Translation, conflicts
from hypref_server.checks.registry import as_configured
from hypref_server.engine.evaluation import Evaluation
from hypref_server.files.document import Place
from hypref_server.formats.locales import normal_locale
from hypref_server.project.settings.schema import CheckSettings, Level


class Use(NamedTuple):
    """A translation and its place in a file."""

    wording: Translation
    segment: int
    id: str | None
    start: Place
    end: Place
    settled: list[FindingKey]  # what the file has said of it already, and what a reviewer has dismissed


class Usage(NamedTuple):
    """How one file translates its sources. It can be sent between processes."""

    path: Path
    language: str
    level: Level | None
    packed_uses: bytes  # a project may have a million, and only one language's are needed at a time


class ProjectFinding(NamedTuple):
    """A finding that only several files together can show."""

    usage: Usage
    use: Use
    finding: Finding


def usage_of(evaluation: Evaluation) -> Usage | None:
    """A settled draft's translations; None if it is no draft, declares no language, or has the check off."""
    check, side = evaluation.file_checks.get("inconsistent"), evaluation.sides.hypothesis
    if not isinstance(check, Consistency) or not evaluation.sides.languages.target:
        return None
    segments, dismissed, rows = side.segments, evaluation.segment_findings.dismissed, []
    for index, wording in sorted(check.wordings.notes.items()):
        said = [*dismissed.get(index, ()), *(each.key for each in evaluation.findings(index))]
        start, end = segments.span(index)
        # Bare tuples pack faster.
        rows.append((wording[:], index, segments.id(index), start[:], end[:], said))
    language = normal_locale(evaluation.sides.languages.target)
    level = evaluation.checks.levels.get("inconsistent")
    return Usage(side.path, language, level, zlib.compress(pickle.dumps(rows), 1))


def _uses(usage: Usage) -> Iterator[Use]:
    for wording, index, id, start, end, said in pickle.loads(zlib.decompress(usage.packed_uses)):
        yield Use(Translation(*wording), index, id, Place(*start), Place(*end), said)


def findings_across(usages: Iterable[Usage]) -> Iterator[ProjectFinding]:
    """The conflicts between files with one target language, but for those that the files have reported."""
    by_language: dict[str, list[Usage]] = {}
    for usage in sorted(usages, key=lambda usage: usage.path):
        by_language.setdefault(usage.language, []).append(usage)
    for files in by_language.values():
        if len(files) > 1:
            yield from _conflicts_among(files)


def _conflicts_among(files: Sequence[Usage]) -> Iterator[ProjectFinding]:
    uses = [(usage, use) for usage in files for use in _uses(usage)]

    def place(at: int, other: int) -> str:
        (own, _), (theirs, use) = uses[at], uses[other]
        name = theirs.path if theirs.path.name == own.path.name else theirs.path.name
        return f"on line {use.start.line + 1}" + ("" if own is theirs else f" of {name}")

    for at, _, found in conflicts({number: use.wording for number, (_, use) in enumerate(uses)}, place):
        usage, use = uses[at]
        if found.key not in use.settled and not is_final(use.wording.facts):
            settings = CheckSettings(levels={"inconsistent": usage.level} if usage.level else {})
            for finding in as_configured([found], settings):
                yield ProjectFinding(usage, use, finding)
