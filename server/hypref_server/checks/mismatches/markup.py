"""Tags: a translation must have its source's, nested soundly, with the attributes that are not words."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from hypref.text.excerpts import quote
from hypref.text.words import Span
from hypref_server.checks.base import Correction, Finding
from hypref_server.checks.messages.literals import read_rst
from hypref_server.checks.messages.message import Placeholder, blanked
from hypref_server.checks.messages.tags import CURLY_QUOTES, attributes, read_tags
from hypref_server.checks.mismatches.comparison import CodeComparison, replacing, warning
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.subword import is_debris
from hypref_server.formats.facts import base_language

Tags = Sequence[Placeholder]

_CODE_ATTRIBUTES = ("href", "src", "class", "target", "rel", "name", "type", "for", "to", "action", "link")
_PAIRED_CODE = re.compile(r"<(?:(?P<opening>bpt|bx|sc)|ept|ex|ec)(?P<id>[\d-].*)>")  # XLIFF's may overlap
_IN_BRACKETS = re.compile(r"</?[^\W\d][^<>]{0,40}>")
_CURLY_VALUE = re.compile(rf'(?<==)[{CURLY_QUOTES}]([^"{CURLY_QUOTES}]*)["{CURLY_QUOTES}]')


def tag_findings(compared: CodeComparison) -> Iterator[Finding]:
    sides = compared.own, compared.partner
    if not any("<" in side.text for side in sides):
        return
    known = {each.name for side in sides for each in side.placeholders if each.kind == "tag"}
    if not known:
        return
    if "<s>" not in compared.partner.placeholder_counts:  # or they are a model's tokens, and `subword`'s
        known = {name for name in known if not is_debris(name)}
    own, theirs = (_tags(side, known) for side in sides)
    have, offered = Counter(each.name for each in own), Counter(each.name for each in theirs)
    due, allowed = compared.due(offered)
    if any(side.message.asides for side in sides):  # languages differ in their number of branches
        due, have = Counter((+due).keys()), Counter(have.keys())
    for name in compared.own.facts.moved:
        del due[name], have[name]
    lost = [each for each in theirs if have[each.name] < due[each.name]]
    surplus = [each for each in own if have[each.name] > allowed[each.name]]
    # With no source to tell, a reference may have translated the tags, which are then words to us.
    if compared.partner.reference is not None and any(map(_has_word_in_brackets, compared.scored.references)):
        surplus = []
    if lost or surplus:
        yield from _differences(compared, lost, surplus)
    elif _misplaced(_tags(compared.partner.main_reading, known)) is None:
        yield from _nesting(compared.own.text, _tags(compared.own.main_reading, known))
    yield from list(_curly_quotes(compared, own)) or _changed_attributes(compared, own, theirs)


def _has_word_in_brackets(text: TokenizedText) -> bool:
    return _IN_BRACKETS.search(text.without_markup) is not None


def _curly_quotes(compared: CodeComparison, own: Tags) -> Iterator[Finding]:
    """Attributes whose quotes were made typographic. A tag that is never closed may only be talked about."""
    closed = {element for element, closes in map(_element, own) if closes}
    for tag in own:
        written = compared.own.text[tag.start : tag.end]
        if _element(tag)[0] in closed and written not in compared.partner.text:
            for found in _CURLY_VALUE.finditer(compared.own.text, tag.start, tag.end):
                message = "An attribute's value needs straight quotes."
                yield warning(message, found.span(), "quotes", replacing(found.span(), f'"{found[1]}"'))


def _tags(text: TokenizedText, known: set[str]) -> Tags:
    """A text's tags of these names, with those that only the other text shows to be no words."""
    bare = blanked(text.text, read_rst(text.text).spans) if "rst" in text.syntax.others else text.text
    return [each for each in read_tags(bare, known).placeholders if each.name in known]


def _differences(compared: CodeComparison, lost: Tags, surplus: Tags) -> Iterator[Finding]:
    """The lost and the added tags. An element that is gone altogether, or new, is one finding."""
    gone, new = _whole_elements(lost, compared.own), _whole_elements(surplus, compared.partner)
    closers = {closer.name for _, closer in (*gone.values(), *new.values())}
    for finding in compared.differences(lost, surplus):
        if finding.correction or finding.subject not in (*gone, *new, *closers):
            yield finding
        elif pair := gone.get(finding.subject):
            written = " and ".join(quote(compared.written(tag)) for tag in pair)
            yield finding._replace(message=f"{written} from {compared.partner.name} are missing.")
        elif finding.subject in new:
            yield finding


def _whole_elements(tags: Tags, other: TokenizedText) -> dict[str, tuple[Placeholder, Placeholder]]:
    """The opening and closing tags among these of which the other text has neither, by the first's name."""
    absent = [tag for tag in tags if not other.placeholder_counts[tag.name]]
    closers = {_element(tag)[0]: tag for tag in absent if _element(tag)[1]}
    openers = (tag for tag in absent if not _element(tag)[1] and _element(tag)[0] in closers)
    return {tag.name: (tag, closers[_element(tag)[0]]) for tag in openers}


def _element(tag: Placeholder) -> tuple[str, bool]:
    """What a tag opens or closes, and whether it closes it. For XLIFF's paired codes, `#` and their id."""
    if paired := _PAIRED_CODE.fullmatch(tag.name):
        return f"#{paired['id']}", not paired["opening"]
    element = tag.name.strip("</>").partition(" ")[0]
    return "g" if re.fullmatch(r"g[\d-].*", element) else element, tag.name[1] == "/"


def _misplaced(tags: Tags) -> tuple[Placeholder, Placeholder | None] | None:
    """The first closing tag that is out of place, and the open one that it cuts across, if any."""
    closed = {element for element, closes in map(_element, tags) if closes}
    opened: list[Placeholder] = []
    depths = Counter[str]()
    for tag in tags:
        element, closes = _element(tag)
        depths[element] += -1 if closes else 1
        if depths[element] < 0:
            return tag, None
        if element not in closed or element[0] == "#":
            continue
        if not closes:
            opened.append(tag)
        elif _element(inner := opened.pop())[0] != element:
            return tag, inner
    return None


def _nesting(text: str, tags: Tags) -> Iterator[Finding]:
    if (misplaced := _misplaced(tags)) is None:
        return
    closer, inner = misplaced
    written, correction = text[closer.start : closer.end], None
    if inner:
        message = f"{quote(written)} comes while {quote(text[inner.start : inner.end])} is still open."
    else:
        message = f"{quote(written)} comes before the tag that it closes."
        opener = next((tag for tag in tags if tag.start > closer.start), None)
        if opener and _element(opener) == (_element(closer)[0], False):
            swapped = text[opener.start : opener.end] + text[closer.end : opener.start] + written
            correction = Correction("Swap the two tags", closer.start, opener.end, swapped)
    yield warning(message, (closer.start, closer.end), "nesting", correction)


def _changed_attributes(compared: CodeComparison, own: Tags, theirs: Tags) -> Iterator[Finding]:
    """The attributes that are changed or lost. One that holds a variable is left to the finding on that."""
    partner, language = compared.partner, compared.own.facts.languages.target
    ours, due = _values(compared.own.text, own), _values(partner.text, theirs)
    excused = {key for other in compared.others for key in _values(other.text, other.placeholders)}
    added = {key[:2]: key for key in ours if key not in due}
    holders, counts = {each.name: each for each in own}, compared.own.placeholder_counts
    variables = {each.start for each in partner.placeholders if each.kind != "tag"}
    for (tag, name, value), span in due.items():
        if (tag, name, value) in ours or not variables.isdisjoint(range(*span)):
            continue
        wanted = f'{name}="{value}"'
        if changed := added.pop((tag, name), None):
            if changed not in excused and not _is_localised(changed[2], value, language):
                here, there = quote(changed[2], 60), quote(value, 60)
                message = f"{quote(name)} is {here} here, but {there} in {partner.name}."
                yield warning(message, ours[changed], wanted, replacing(ours[changed], value))
        elif (holder := holders.get(tag)) and counts[tag] == partner.placeholder_counts[tag]:
            yield warning(
                f"{quote(wanted, 60)} from {partner.name} is missing.", (holder.start, holder.end), wanted
            )


def _values(text: str, tags: Tags) -> dict[tuple[str, str, str], Span]:
    """Where the values of attributes that are code stand, by tag, attribute and value."""
    return {
        (tag.name, name, value): (tag.start + at, tag.start + at + len(value))
        for tag in tags
        if tag.kind == "tag"
        for name, value, at in attributes(text[tag.start : tag.end])
        if name in _CODE_ATTRIBUTES
    }


def _is_localised(address: str, original: str, language: str) -> bool:
    """Whether an address differs by naming the translation's language, as `/de/help` does."""
    own, theirs = (set(re.split(r"[\W_]+", each.lower())) for each in (address, original))
    return bool(language) and base_language(language) in own - theirs
