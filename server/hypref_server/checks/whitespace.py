"""`whitespace`: spaces and line breaks that differ from the source's."""

import re
from collections.abc import Iterable, Iterator

from hypref.text.excerpts import plural
from hypref.text.words import is_unspaced
from hypref_server.checks.base import Correction, Finding, Severity, against_source
from hypref_server.checks.reading.sentences import is_list
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.screening import SegmentColumns, screened_by

_DOUBLE = re.compile(r"(?<=\S) {2,}(?=\S)")
_LAID_OUT = re.compile(r"\S {3,}\S|[^\s.!?:] {2}\S|\t|^ {2}", re.MULTILINE)  # in columns, or indented
# A long line that goes on in the next: such text is wrapped anew in each language.
_WRAPPED = re.compile(r"^[^\n]{30,}\w *\n[ \t]*[^\W\dA-Z]|^[^\n]{64,}[^\s.!?:。] *\n *[^\s*•-]", re.MULTILINE)
_PARAGRAPH = re.compile(r"\n\s*\n")
_SPACED_SIGNS = "：，。、；！？（）「」"  # these bring their own space


def _with_odd_spaces(columns: SegmentColumns) -> Iterable[int]:
    suspects = columns.hypotheses.containing("  ", "\n") | columns.sources.containing("\n")
    for side in columns.hypotheses, columns.sources:
        suspects.update([index for index, text in enumerate(side.texts) if text != text.strip()])
    return suspects - columns.sources.blank


@screened_by(_with_odd_spaces)
@against_source
def check_whitespace(own: TokenizedText, source: TokenizedText) -> Iterator[Finding]:
    text, original = own.text, source.text
    if text[0].isspace() or original[0].isspace():
        yield from _edge(own, original, "start")
    if text[-1].isspace() or original[-1].isspace():
        yield from _edge(own, original, "end")
    if "  " in text and not _LAID_OUT.search(original):
        yield from _double_space(own, original)
    if text.count("\n") != original.count("\n"):
        yield from _line_breaks(own, original.strip())


def _edge(own: TokenizedText, original: str, edge: str) -> Iterator[Finding]:
    text = own.text
    mine, theirs = _margin(text, edge), _margin(original, edge)
    start = 0 if edge == "start" else len(text) - len(mine)
    outermost = 0 if edge == "start" else -1
    breaks = text[outermost] == "\n", original[outermost] == "\n"
    severity: Severity = "information"
    if breaks[0] != breaks[1]:
        what = "a line break"
        severity = "hint" if is_list(original) else "warning" if own.facts.state else "information"
    elif mine.count("\n") != theirs.count("\n") and all(breaks):
        what = "a blank line"
        breaks = mine.count("\n") > theirs.count("\n"), mine.count("\n") < theirs.count("\n")
    elif bool(mine) == bool(theirs) or _needs_no_space(text, original, edge):
        return
    else:
        what = "a space"
        # Only a program joins a message to what stands beside it. Nobody sees a space that ends a line.
        if not own.facts.state or (edge == "end" and original.rstrip()[-1] in ".!?"):
            severity = "hint"
    if breaks[0] > breaks[1] or not theirs:
        message = f"{edge.title()}s with {what}, but the source does not."
    else:
        message = f"The source {edge}s with {what}, but this does not."
    correction = Correction(f"{edge.title()} as the source does", start, start + len(mine), theirs)
    place = (start, start + len(mine)) if mine else (0, 1) if edge == "start" else own.last_word
    yield Finding("whitespace", severity, message, *place, subject=edge, correction=correction)


def _margin(text: str, edge: str) -> str:
    return text[: len(text) - len(text.lstrip())] if edge == "start" else text[len(text.rstrip()) :]


def _needs_no_space(text: str, original: str, edge: str) -> bool:
    """Whether the language itself adds or drops the space: French before a colon, Chinese between words."""
    if edge == "start" and text.lstrip()[0] in ":;?!»" and original[0] in ":;?!":
        return True
    outermost = text[0 if edge == "start" else -1]
    return outermost in _SPACED_SIGNS or is_unspaced(outermost)


def _double_space(own: TokenizedText, original: str) -> Iterator[Finding]:
    spaced_sentences = _DOUBLE.search(original)
    for found in _DOUBLE.finditer(own.text):
        if not (spaced_sentences and not own.text[found.start() - 1].isalnum()):
            correction = Correction("Use one space", *found.span(), " ")
            message = f"{len(found[0])} spaces in a row."
            yield Finding(
                "whitespace",
                "information",
                message,
                *found.span(),
                subject="two spaces",
                correction=correction,
            )
            return


def _line_breaks(own: TokenizedText, original: str) -> Iterator[Finding]:
    text = own.text.strip()
    mine, theirs, what = text.count("\n"), original.count("\n"), "line break"
    is_wrapped = _WRAPPED.search(original) or (mine > theirs and _WRAPPED.search(text))
    if is_wrapped and mine:
        mine, theirs = (len(_PARAGRAPH.findall(each)) for each in (text, original))
        what = "blank line"
    if mine != theirs:
        message = f"The source has {plural(theirs, what)}, and this has {mine}."
        matters = mine < theirs and not is_list(original) and (not is_wrapped or "\n\n" in original)
        severity: Severity = "information" if matters else "hint"
        yield Finding("whitespace", severity, message, *own.last_word, subject="line breaks")
