"""`placeholder`: a placeholder or tag that is lost, damaged or made up."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from hypref.text.excerpts import quote
from hypref.text.words import Span
from hypref_server.checks.base import Finding, Partner, ScoredSegment
from hypref_server.checks.reading.text import Placeholder, TokenizedText
from hypref_server.checks.subword import is_debris

_POSITION = re.compile(r"(?<=%)\d+\$")
_CLOSERS = {"#": "#", "{": "}", "<": ">", "[": "]"}
_MOST_SEARCHES = 20  # for damaged forms in one line, each of which reads the whole line


def check_placeholder(scored: ScoredSegment) -> Iterator[Finding]:
    text, partners = scored.segment.hypothesis, scored.partners
    found = [each.placeholders for each in (scored.hypothesis, *partners)]
    if not partners or not any(found):
        return
    own, *theirs = _comparable(found)
    have, counts = _count(own), [_count(each) for each in theirs]
    surplus = _surplus(own, counts)
    originals = {placeholder.name: placeholder for placeholder in reversed(theirs[0])}
    for number, (name, wanted) in enumerate((_wanted(partners, counts) - have).items()):
        original, partner = originals[name], partners[0]
        written = quote(partner.text[original.start : original.end])
        damaged = (
            _damaged(name, scored.hypothesis, surplus, partner.text) if number < _MOST_SEARCHES else None
        )
        if damaged:
            message = f"{quote(text[slice(*damaged)])} here, but {partner.name} has {written}."
            surplus = [extra for extra in surplus if extra.end <= damaged[0] or extra.start >= damaged[1]]
        elif have[name]:
            message = (
                f"{written} is missing: {partner.name} has {have[name] + wanted}, this has {have[name]}."
            )
        else:
            message = f"{written} from {partner.name} is missing."
        related = partner.related(original.start, original.end, f"{written} in the reference")
        place = damaged or scored.hypothesis.last_word
        yield Finding("placeholder", "warning", message, *place, related, subject=name)
    for name, start, end in {extra.name: extra for extra in surplus}.values():
        known = any(name in count for count in counts)
        if not known and _may_be_translated(name, partners[0]):
            continue
        problem = f"comes more often than in {partners[0].name}" if known else f"is {scored.not_in_partners}"
        message = f"{quote(text[start:end])} {problem}."
        yield Finding("placeholder", "warning", message, start, end, subject=name)


def _may_be_translated(name: str, partner: Partner) -> bool:
    """Whether the reference may have put [PERSON2] into its script, with no source to tell."""
    return partner.reference is not None and name[0] in "[<" and name[0] in partner.without_markup


def _comparable(found: Sequence[Sequence[Placeholder]]) -> list[list[Placeholder]]:
    """Each side's placeholders as they are compared: `%2$s` may stand for `%s`; `<unk>` is `subword`'s."""
    numbered = all(any(_POSITION.search(each.name) for each in side) for side in found if side)
    in_partners = {each.name for side in found[1:] for each in side}
    return [
        [
            each if numbered else each._replace(name=_POSITION.sub("", each.name))
            for each in side
            if not is_debris(each.name) or (each.name in ("<s>", "</s>") and "<s>" in in_partners)
        ]
        for side in found
    ]


def _count(found: Sequence[Placeholder]) -> Counter[str]:
    return Counter(placeholder.name for placeholder in found)


def _wanted(partners: Sequence[Partner], counts: Sequence[Counter[str]]) -> Counter[str]:
    """The placeholders that are due: the source's, unless a reference translates one or leaves it out."""
    wanted = counts[0].copy()
    for partner, count in zip(partners[1:], counts[1:], strict=True):
        signs = set(partner.text)
        for name in wanted:
            if partners[0].reference is not None or name[0] in signs:
                wanted[name] = min(wanted[name], count[name])
    return wanted


def _surplus(own: Sequence[Placeholder], counts: Sequence[Counter[str]]) -> list[Placeholder]:
    """The placeholders too many. A name may be said again for a pronoun; a printf field or a tag may not."""
    seen: Counter[str] = Counter()
    surplus = []
    for placeholder in own:
        seen[placeholder.name] += 1
        allowed = max(count[placeholder.name] for count in counts)
        if not allowed or (seen[placeholder.name] > allowed and placeholder.name[0] in "%<"):
            surplus.append(placeholder)
    return surplus


def _damaged(name: str, line: TokenizedText, surplus: Sequence[Placeholder], original: str) -> Span | None:
    """What a lost placeholder has become: itself with spaces or another case, or else its brackets."""
    if alike := next((extra for extra in surplus if extra.name[0] == name[0]), None):
        return alike.start, alike.end
    patterns = [r"\s?".join(map(re.escape, name))]
    if closer := _CLOSERS.get(name[0]):
        opener, closer = re.escape(name[0]), re.escape(closer)
        patterns.append(f"{opener}[^{opener}{closer}]{{1,30}}{closer}")
    intact = {offset for each in line.placeholders for offset in (each.start, each.end - 1)}
    for pattern in patterns:
        for match in re.finditer(pattern, line.text, re.IGNORECASE):
            if match.start() not in intact and match[0] not in original:
                return match.span()
    return None
