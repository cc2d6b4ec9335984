"""Runs the checks that `codes` lists, as the user has configured them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from hypref.segment import Segment
from hypref.text.rewrites import NORMALIZERS, trace
from hypref_server.checks.base import Check, Finding, ScoredSegment
from hypref_server.checks.file_check import FileCheck, PairTexts
from hypref_server.codes import CODES
from hypref_server.project.settings.schema import CheckSettings

_SCREENED_SEGMENTS = 12  # the fewest that repay the screens
_SIGNS_OF_PIECES = "▁", "@@", " ##"


class _Listed:
    """One check that runs those at `sources`, but for any whose codes are all off."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._sources = sources
        self._by_levels: dict[tuple[tuple[str, str], ...], list[Check]] = {}

    def members(self, settings: CheckSettings) -> list[Check]:
        levels = tuple(settings.levels.items())
        if levels not in self._by_levels:
            wanted = {code.check for name, code in CODES.items() if (name, "off") not in levels}
            self._by_levels[levels] = [_load(source) for source in self._sources if source in wanted]
        return self._by_levels[levels]

    def __call__(self, scored: ScoredSegment) -> Iterable[Finding]:
        return [finding for check in self.members(scored.context.settings) for finding in check(scored)]


class _OnWholeWords(_Listed):
    """Runs checks on joined subwords, or "19@@ 87" would be a changed number as well as debris.

    Its findings have the offsets of the pieces.
    """

    def __call__(self, scored: ScoredSegment) -> Iterable[Finding]:
        segment = scored.segment
        in_pieces = any(map(_in_pieces, (segment.hypothesis, *segment.references, scored.source_text)))
        return self._on_joined(scored, segment) if in_pieces else super().__call__(scored)

    def _on_joined(self, scored: ScoredSegment, segment: Segment) -> Iterator[Finding]:
        whole = Segment(_joined(segment.hypothesis).text, [_joined(text).text for text in segment.references])
        source = _joined(scored.source_text).text
        joined = ScoredSegment(whole, scored.scores, scored.context, source, scored.facts)
        for finding in super().__call__(joined):
            start, end = _joined(segment.hypothesis).original(finding.start, finding.end)
            if related := finding.related:
                there = _joined(segment.references[related.reference]).original(related.start, related.end)
                related = related._replace(start=there[0], end=there[1])
            yield finding._replace(start=start, end=end, related=related, correction=None)


class _Joined:
    """A text with its subword pieces joined, and the way back to the pieces' offsets."""

    def __init__(self, pieces: str) -> None:
        rewrites = NORMALIZERS["subwords"] if _in_pieces(pieces) else ()
        self.text, self._starts, self._ends = trace(pieces, rewrites)

    def original(self, start: int, end: int) -> tuple[int, int]:
        return (self._starts[start], self._ends[end - 1]) if start < end else (0, 0)


_joined = lru_cache(maxsize=8)(_Joined)


def _in_pieces(text: str) -> bool:
    """Whether a text is in subword pieces. A stray ▁ does not make its spaces the joints of pieces."""
    return text.startswith("▁") if "▁" in text else "@@" in text or " ##" in text


@cache
def _load(source: str) -> Any:
    """Imports a check when it is first needed: `hypref score` needs next to none."""
    module, name = source.split(".")
    return getattr(import_module(f"{__package__}.{module}"), name)


def checks_due(segments: Sequence[ScoredSegment], checks: Sequence[Check]) -> list[Sequence[Check]]:
    """For each of one pair's segments, the checks whose screens have not cleared it."""
    if len(segments) < _SCREENED_SEGMENTS:
        return [checks] * len(segments)
    from hypref_server.checks.screening import ScreenedCheck, SegmentColumns

    columns = SegmentColumns(segments)
    due: list[list[Check]] = [[] for _ in segments]
    for listed in checks:
        for check in listed.members(columns.context.settings) if isinstance(listed, _Listed) else [listed]:
            suspects: Iterable[int] = range(len(segments))
            if isinstance(check, ScreenedCheck):
                suspects, check = set(check.screen(columns)), check.check
            for index in suspects:
                due[index].append(check)
    in_pieces = columns.containing(*_SIGNS_OF_PIECES)  # their checks see other texts than the screens
    return [checks if index in in_pieces else own for index, own in enumerate(due)]


def file_checks_on(settings: CheckSettings, scores_only: bool) -> dict[str, str]:
    """Each file check that is not off, by code. For `scores_only`, just those that cast doubt on scores."""
    return {
        name: code.file_check
        for name, code in CODES.items()
        if code.file_check and settings.levels.get(name) != "off" and (code.casts_doubt or not scores_only)
    }


def start_file_checks(pair: PairTexts, settings: CheckSettings, scores_only: bool) -> dict[str, FileCheck]:
    """Starts those of `file_checks_on` that apply to a pair."""
    kinds = {name: _load(source) for name, source in file_checks_on(settings, scores_only).items()}
    return {name: kind(pair, settings) for name, kind in kinds.items() if kind.applies(pair, settings)}


def checks_of(names: Iterable[str]) -> list[Check]:
    sources = {code.check: code.whole_words for name in names if (code := CODES[name]).check}
    plain, on_words = ([each for each in sources if sources[each] == kind] for kind in (False, True))
    return [_Listed(plain), *([_OnWholeWords(on_words)] if on_words else [])]


CHECKS = checks_of(CODES)
TITLES = {name: code.title for name, code in CODES.items()}


def as_configured(
    findings: Iterable[Finding], settings: CheckSettings, always: Collection[str] = ()
) -> tuple[Finding, ...]:
    """The findings at the user's severities, less those that are off or that another explains.

    Nothing explains away the codes in `always`.
    """
    kept = []
    for finding in findings:
        level = settings.levels.get(finding.code)
        if level is None or (finding.code == "score" and finding.severity != "hint" and level != "off"):
            kept.append(finding)  # a threshold that a line has passed says more than the general level
        elif level != "off":
            kept.append(finding._replace(severity=level))
    if len(kept) < 2:
        return tuple(kept)
    causes = (CODES[finding.code] for finding in kept if finding.severity != "hint")
    explained = {code for cause in causes for code in cause.explains if code not in always}
    return tuple(finding for finding in kept if finding.code not in explained)
