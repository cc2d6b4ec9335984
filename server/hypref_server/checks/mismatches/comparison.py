"""A translation beside the text whose code it must keep, and the wording of what it has lost or added."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hypref.text.excerpts import quote
from hypref.text.words import Span
from hypref_server.checks.base import Correction, Finding, Partner, ScoredSegment, Severity
from hypref_server.checks.messages.message import Placeholder, SyntaxFault
from hypref_server.checks.messages.parsing import is_count
from hypref_server.checks.reading.text import TokenizedText

_CLOSERS = {"#": "#", "{": "}", "<": ">", "[": "]", "%": "%"}
_WIDE_SIGNS = {"%": "[%％٪]", "{": "[{｛]", "}": "[}｝]", "<": "[<＜]", ">": "[>＞]", "$": "[$＄]"}
_MOST_SEARCHES = 20  # for damaged forms in one line, each of which reads the whole line


class CodeComparison(NamedTuple):
    """A translation, or one plural form of it, and the text that says what code is due."""

    scored: ScoredSegment
    own: TokenizedText
    partner: Partner
    others: Sequence[Partner] = ()  # the further references, which may excuse a difference
    few_counts: bool = False  # it is a plural form whose words can say its counts
    singular: TokenizedText | None = None  # the source's own form for those counts
    may_add_count: bool = False  # `partner` is a form that may have left the number out

    def unexcused(self, lost: Sequence[Placeholder]) -> list[Placeholder]:
        """The lost placeholders, less the number and the like, if this plural form can do without them."""
        if not self.few_counts:
            return list(lost)
        if self.singular:
            kept = {each.name for each in self.singular.placeholders}
            if any(each.name not in kept for each in self.partner.placeholders):
                return [each for each in lost if each.name in kept]
        is_told = any(map(is_count, self.partner.placeholders))
        count = next((each for each in lost if is_count(each) or not is_told), None)
        return [each for each in lost if each is not count]

    def due(self, offered: Counter[str]) -> tuple[Counter[str], Counter[str]]:
        """How often each of the partner's placeholders is due, and how often any is allowed.

        A reference that has the signs of one, but not the placeholder, has translated it or left it out.
        """
        due, allowed = offered.copy(), offered.copy()
        for reference in self.others:
            allowed |= reference.placeholder_counts
            signs = set(reference.text)
            for name in due:
                if self.partner.reference is not None or name[0] in signs:
                    due[name] = min(due[name], reference.placeholder_counts[name])
        return due, allowed

    def written(self, placeholder: Placeholder) -> str:
        """One of the partner's placeholders, as it stands there."""
        return self.partner.text[placeholder.start : placeholder.end]

    def differences(
        self, lost: Sequence[Placeholder], surplus: Sequence[Placeholder], severity: Severity = "warning"
    ) -> Iterator[Finding]:
        """A finding for each name among these. A lost one that has become a surplus one is one finding."""
        originals: dict[str, Placeholder] = {}
        for each in lost:
            originals.setdefault(each.name, each)
        for number, original in enumerate(originals.values()):
            damaged = self._damaged(original, surplus) if number < _MOST_SEARCHES else None
            if damaged:
                surplus = [each for each in surplus if each.end <= damaged[0] or each.start >= damaged[1]]
                written, wanted = self.own.text[slice(*damaged)], self.written(original)
                is_sure = len(originals) == 1 or "".join(written.lower().split()) == wanted.lower()
                yield self.changed(damaged, wanted, original, is_sure)
            else:
                yield self.missing(original, severity)
        yield from map(self.added, {each.name: each for each in surplus}.values())

    def changed(self, span: Span, wanted: str, original: Placeholder, is_sure: bool = True) -> Finding:
        """The finding on code that stands in place of the partner's, with its correction if that is sure."""
        message = f"{quote(self.own.text[slice(*span)])} here, but {self.partner.name} has {quote(wanted)}."
        finding = self._of(original, "warning", message, span)
        return finding._replace(correction=replacing(span, wanted) if is_sure else None)

    def missing(self, original: Placeholder, severity: Severity = "warning") -> Finding:
        written, name = quote(self.written(original)), self.partner.name
        have, due = (side.placeholder_counts[original.name] for side in (self.own, self.partner))
        message = f"{written} from {name} is missing."
        if 0 < have < due:
            message = f"{written} is missing: {name} has {due}, this has {have}."
        return self._of(original, severity, message, self.own.last_word)

    def added(self, extra: Placeholder) -> Finding:
        problem = f"is {self.scored.not_in_partners}"
        if 0 < self.partner.placeholder_counts[extra.name] < self.own.placeholder_counts[extra.name]:
            problem = f"comes more often than in {self.partner.name}"
        message = f"{quote(self.own.text[extra.start : extra.end])} {problem}."
        return warning(message, (extra.start, extra.end), extra.name)

    def _of(self, original: Placeholder, severity: Severity, message: str, span: Span) -> Finding:
        there = f"{quote(self.written(original))} in the reference"
        related = self.partner.related(original.start, original.end, there)
        return Finding("placeholder", severity, message, *span, related, subject=original.name)

    def _damaged(self, original: Placeholder, surplus: Sequence[Placeholder]) -> Span | None:
        """What a lost placeholder has become: itself with spaces or another case, or else its brackets."""
        name = original.name
        alike = [each for each in surplus if each.name[0] == name[0] and ("/" in each.name) == ("/" in name)]
        if alike:
            best = min(alike, key=lambda each: each.name.lower() != name.lower())
            start, end, text = best.start, best.end, self.own.text
            if name.startswith("{{") and not best.name.startswith("{{"):  # only one brace may be lost
                start, end = start - text.endswith("{", 0, start), end + text.startswith("}", end)
            return start, end
        patterns = [r"\s?".join(_WIDE_SIGNS.get(sign) or re.escape(sign) for sign in name[:100])]
        if (closer := _CLOSERS.get(name[0])) and name.endswith(closer):
            opener, closer = re.escape(name[0]), re.escape(closer)
            patterns.append(f"{opener}{{1,2}}[^{opener}{closer}]{{1,30}}{closer}{{1,2}}")
        intact = {at for each in {*self.own.placeholders} - {*surplus} for at in (each.start, each.end - 1)}
        for pattern in patterns:
            for match in re.finditer(pattern, self.own.text, re.IGNORECASE):
                if match.start() not in intact and match[0] not in self.partner.text:
                    return match.span()
        return None


def warning(message: str, span: Span, subject: str, correction: Correction | None = None) -> Finding:
    return Finding("placeholder", "warning", message, *span, subject=subject, correction=correction)


def replacing(span: Span, text: str) -> Correction | None:
    """The correction that puts a text in place of a span. None if there is no text to put."""
    return Correction(f"Change to {quote(text)}", *span, text) if text else None


def fault_finding(fault: SyntaxFault, correction: Correction | None = None) -> Finding:
    return warning(fault.message, (fault.start, fault.end), "syntax", correction)
