"""`shifted`: segments that have slipped against their references, or are in another order."""

from collections.abc import Collection, Iterator, Mapping
from itertools import compress
from operator import ne

from hypref.text.excerpts import plural
from hypref_server.checks.base import Finding, Related
from hypref_server.checks.file_check import SEGMENT_END, FileCheck, FileResult, FileTexts, PairTexts
from hypref_server.checks.slips.search import Slip, SlipSearch
from hypref_server.project.settings.schema import CheckSettings
from hypref_server.steps import Steps, in_steps

_MOST_CHANGES = 1000  # lines; after more a search starts again


class _CachedSearch(SlipSearch):
    """A search with its own lists of the texts, which outlasts a line that is added and taken away again."""

    def __init__(self, hypothesis: list[str], reference: list[str]) -> None:
        super().__init__(hypothesis, reference, len(hypothesis))
        self._texts = hypothesis, reference

    def change(self, index: int, hypothesis: str, reference: str) -> None:
        if (self._texts[0][index], self._texts[1][index]) != (hypothesis, reference):
            self._texts[0][index], self._texts[1][index] = hypothesis, reference
            self.invalidate(index)

    def catch_up(self, hypothesis: list[str], reference: list[str]) -> bool:
        """Takes over these texts if few of them differ. Returns whether it has."""
        if len(hypothesis) != len(self._texts[0]):
            return False
        changed = [
            index
            for now, before in zip((hypothesis, reference), self._texts, strict=True)
            if now != before
            for index in compress(range(len(now)), map(ne, now, before))
        ]
        if len(changed) > _MOST_CHANGES:
            return False
        for index in changed:
            self.change(index, hypothesis[index], reference[index])
        return True


class ShiftedLines(FileCheck):
    """One slip search for each reference. Where the line counts differ, `line-count` has said it already."""

    def __init__(self, pair: PairTexts, settings: CheckSettings) -> None:
        self._searches: dict[int, _CachedSearch] = {}  # by reference, even if the counts differ now

    def update(self, pair: PairTexts, edited: Collection[int] | None) -> Steps[FileResult]:
        numbers = [number for number, reference in enumerate(pair.references) if not reference.uneven]
        for number in numbers:
            reference = pair.references[number]
            if edited is None:
                yield from self._read_again(pair, number)
                continue
            for index in edited:
                if index < pair.segments:
                    texts = pair.hypothesis.texts[index], reference.text_for(index)
                    self._searches[number].change(index, *texts)
                    yield
        return FileResult((yield from slip_findings(pair, {n: self._searches[n] for n in numbers})))

    def _read_again(self, pair: PairTexts, number: int) -> Steps[None]:
        reference = pair.references[number]
        partners = [] if reference.by_id else list(reference.texts[: pair.segments])
        rest = map(reference.text_for, range(len(partners), pair.segments))
        yield from in_steps(partners.extend, rest, lambda _: 1)
        own = list(pair.hypothesis.texts[: pair.segments])
        if not (number in self._searches and self._searches[number].catch_up(own, partners)):
            self._searches[number] = _CachedSearch(own, partners)


def slip_findings(pair: PairTexts, searches: Mapping[int, SlipSearch]) -> Steps[list[tuple[int, Finding]]]:
    """Completes the searches, which are keyed by their references' numbers, and describes their slips."""
    for search in searches.values():
        yield from search.update()
    return [(slip.cause, _finding(pair, number, slip)) for number, slip in _distinct(searches)]


def _distinct(searches: Mapping[int, SlipSearch]) -> Iterator[tuple[int, Slip]]:
    """Each slip with the key of its search. A slip against several references is one slip."""
    covered = bytearray(max((slip.last + 1 for each in searches.values() for slip in each.slips), default=0))
    for number, search in searches.items():
        for slip in search.slips:
            if covered.find(1, slip.first, slip.last + 1) < 0:
                covered[slip.first : slip.last + 1] = b"\1" * (slip.last + 1 - slip.first)
                yield number, slip


def _finding(pair: PairTexts, number: int, slip: Slip) -> Finding:
    own, reference = pair.hypothesis, pair.references[number]
    line, match, _ = slip.matches[0]
    related = Related(number, 0, 0, f"the match of line {own.line(line)}", reference.partner(match) or 0)
    subject = "order" if slip.examples else f"{slip.offset:+}"
    message = _message(slip, own, reference)
    return Finding("shifted", "error", message, end=SEGMENT_END, related=related, subject=subject)


def _message(slip: Slip, own: FileTexts, reference: FileTexts) -> str:
    first, last, unit = own.line(slip.first), own.line(slip.last), "line"
    step = "line" if last - first == slip.last - slip.first else "segment"
    places = [(own.line(line), reference.line(reference.partner(to) or 0)) for line, to, _ in slip.matches]
    if first == last:  # the whole file is one line
        first, last, unit = slip.first + 1, slip.last + 1, "segment"
        places = [(line + 1, to + 1) for line, to, _ in slip.matches]
    matches = [f"{unit} {here} matches {unit} {there}" for here, there in places]
    if slip.examples:
        what = f"are in another order than the reference: {matches[0]} of {reference.name}, and {matches[1]}"
        advice = "Put the output back in the order of its input"
    else:
        way = f"{'up' if slip.offset > 0 else 'down'} by {plural(abs(slip.offset), step)}"
        what = f"have slipped {way}: {matches[0]} of {reference.name}, and so on"
        advice = f"Look for {step}s that were lost, added or moved there"
    advice = "Give each text its own id" if reference.by_id else advice
    return f"{unit.capitalize()}s {first} to {last} {what}. {advice}; until then the scores are wrong."
