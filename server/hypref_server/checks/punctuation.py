"""`punctuation` and `bracket`: a final mark that differs from the source's, and an unpaired bracket."""

import re
from collections.abc import Iterable, Iterator

from hypref.text.excerpts import quote
from hypref.text.words import count_words, is_unspaced
from hypref_server.checks.base import Correction, Finding, Severity, against_source
from hypref_server.checks.reading.columns import Signs
from hypref_server.checks.reading.sentences import (
    WITHOUT_FINAL_MARKS,
    Ending,
    Mark,
    end_alike,
    ending_of,
    script_beyond_latin,
)
from hypref_server.checks.reading.text import TokenizedText
from hypref_server.checks.screening import SegmentColumns, screened_by, where
from hypref_server.formats.facts import base_language

_SIGNS: dict[Mark, str] = {"full stop": ".", "question mark": "?", "exclamation mark": "!", "colon": ":"}
_OWN_SIGNS: dict[str, dict[Mark, str]] = {  # by script, or by language where those of one script differ
    "Cjk": {"full stop": "。", "question mark": "？", "exclamation mark": "！", "colon": "："},
    "Arabic": {"question mark": "؟"},
    "ur": {"full stop": "۔", "question mark": "؟"},
    "Greek": {"question mark": ";"},
    "Armenian": {"full stop": "։", "exclamation mark": "։"},
    "Ethiopic": {"full stop": "።"},
    "Khmer": {"full stop": "។"},
    "Myanmar": {"full stop": "။"},
    **{language: {"full stop": "।"} for language in ("as", "bn", "hi", "mai", "ne", "or", "pa")},
    "fr": {"question mark": "\u202f?", "exclamation mark": "\u202f!", "colon": "\xa0:"},
}
# Armenian marks the word that asks, and Japanese and Burmese end with one.
_ASKS = re.compile("[?？؟፧՞\u037e]|(?<=[\u0370-\u03ff]);|か[。.]?\\s*$|(?:လား|လဲ|နည်း)။")
# A label's form, which takes no full stop: a sentence would end politely, as in ます or ください.
_PLAIN_JAPANESE = re.compile("(?=.*[\u3041-\u30ff])[^。]*+(?<!ます|です|せん|した|さい|ょう)")
_SENTENCE = 3  # words; fewer are a label, which may do without a full stop
_CLOSING: tuple[Mark, ...] = ("full stop", "exclamation mark")

_PAIRS = ("(（", ")）"), ("[［【〔", "]］】〕")
_BRACKET = re.compile(f"[{re.escape(''.join(map(''.join, _PAIRS)))}]")
_QUOTE = re.compile('["“”„«»＂「」『』《》]')
_BRACKETS, _QUOTES = Signs(_BRACKET), Signs(_QUOTE)
# A text that names the quotation mark may have one alone.
_NAMES_QUOTES = re.compile(r"\bquot(?:ation|e) (?:mark|char)|\bdouble.quote")
_NO_BRACKET = re.compile(
    r"(?<!\w)[:;؛]-?[()](?!\w)|(?<!\S)(?:\d{1,2} ?|\w)[)）]"  # a smiley, or a list's item
    r"""|(?<=[\u05d0-\u05ea])"(?=[\u05d0-\u05ea](?:ים|ות|י)?\b)"""  # in a Hebrew abbreviation
)


def _with_other_ends(columns: SegmentColumns) -> Iterable[int]:
    """The segments that may end otherwise than their source, or with a mark in a `_foreign_form`."""
    for index, (text, source) in enumerate(zip(columns.hypotheses.texts, columns.sources.texts, strict=True)):
        # After a source without a mark, any is just a hint, and those are not given beside a reference.
        if not source or (source[-1].isalnum() and index not in columns.without_reference):
            continue
        if not end_alike(text, source) or text[-1] == "?" or (text[-1] == "." and text[-2] >= "\u3040"):
            yield index


@screened_by(_with_other_ends)
@against_source
def check_punctuation(own: TokenizedText, source: TokenizedText) -> Iterator[Finding]:
    last = own.text[-1]
    if (last.isalnum() and source.text[-1].isalnum()) or (last == source.text[-1] == ":"):
        return
    mine, theirs = ending_of(own.text), ending_of(source.text)
    if mine.mark == theirs.mark:
        yield from _foreign_form(own, mine)
    elif severity := _difference(own, mine, source, theirs):
        yield _differing_mark(own, mine, source, theirs, severity)


def _difference(own: TokenizedText, mine: Ending, source: TokenizedText, theirs: Ending) -> Severity | None:
    """How much it matters that the two final marks differ, if at all."""
    marks = {mine.mark, theirs.mark}
    scripts = script_beyond_latin(own.text), script_beyond_latin(source.text)
    unmarked, plain_end = (source, theirs) if mine.mark else (own, mine)
    if not own.prose.words or not source.prose.words or own.main_reading is not own:
        return None
    if "question mark" in marks:
        other, script = (own, scripts[0]) if theirs.mark == "question mark" else (source, scripts[1])
        if _ASKS.search(other.text) or script in WITHOUT_FINAL_MARKS:
            return None
        is_statement = theirs.mark == "full stop" and scripts[1] != "Cjk"  # Japanese asks with one too
        return "information" if is_statement or theirs.mark == "question mark" else "hint"
    if "colon" in marks and "Armenian" in scripts:  # it looks like the full stop, so labels do without
        return None
    if "" not in marks:  # an exclamation toned down, or a colon where the verb must come last
        return "hint" if "colon" in marks and "Cjk" not in scripts else None
    # The words may have moved around a placeholder, and the mark with them.
    if not unmarked.prose.text[plain_end.end - 1].strip() or unmarked.text[plain_end.end - 1] in ",;，、；،":
        return None
    marked, ending = (own, mine) if mine.mark else (source, theirs)
    if marked.text[ending.end :].startswith(tuple(")）")) and ending.mark == "ellipsis":  # (one, two, …)
        return None
    if ending.mark not in _CLOSING:
        sign = marked.text[ending.start : ending.end]
        moved = unmarked.text.count(sign) >= marked.text.count(sign)
        return None if moved else "information" if theirs.mark else "hint"
    if not WITHOUT_FINAL_MARKS.isdisjoint(scripts) or _may_be_abbreviated(marked, ending):
        return None
    is_sentence = count_words(source.prose.words) >= _SENTENCE and not _PLAIN_JAPANESE.fullmatch(own.text)
    return "information" if is_sentence and theirs.mark else "hint"


def _may_be_abbreviated(text: TokenizedText, ending: Ending) -> bool:
    """Whether a final point may be that of an abbreviation, as in "etc.", "5 Min." or "Max.", and no stop."""
    words = text.text[max(0, ending.start - 20) : ending.start].split()
    if text.text[ending.start] != "." or not words or is_unspaced(words[-1][-1]):
        return False
    last, after_number = words[-1], len(words) > 1 and not words[-2][-1].isalpha()
    is_short = len(text.prose.words) < _SENTENCE or (after_number and len(last) <= 4)
    return is_short or last in ("etc", "usw", "Inc", "Ltd") or "." in last[-3:] or len(last) == 1


def _differing_mark(
    own: TokenizedText, mine: Ending, source: TokenizedText, theirs: Ending, severity: Severity
) -> Finding:
    written, wanted = own.text[mine.start : mine.end], _sign(own, theirs.mark)
    if theirs.mark == "ellipsis":
        wanted = source.text[theirs.start : theirs.end]
    start = len(own.text[: mine.start].rstrip(" \xa0\u202f"))
    if not theirs.mark:
        message = f"Ends with {_named(mine.mark)}, but the source does not."
        title = f"Remove {quote(written)}"
    elif not mine.mark:
        message = f"The source ends with {_named(theirs.mark)}, but this does not."
        title = f"Add {quote(wanted)}"
    else:
        message = f"Ends with {_named(mine.mark)}, but the source with {_named(theirs.mark)}."
        title = f"Use {quote(wanted)} for {quote(written)}"
    within_word = theirs.mark == "question mark" and script_beyond_latin(own.text) == "Armenian"
    correction = None if within_word else Correction(title, start, mine.end, wanted)
    place = (mine.start, mine.end) if mine.mark else own.last_word
    return Finding("punctuation", severity, message, *place, subject=theirs.mark, correction=correction)


def _named(mark: Mark) -> str:
    return f"{'an' if mark[0] == 'e' else 'a'} {mark}"


def _sign(text: TokenizedText, mark: Mark) -> str:
    """How a mark is written in a text's language."""
    signs = _OWN_SIGNS.get(base_language(text.facts.languages.target))
    return (signs or _OWN_SIGNS.get(script_beyond_latin(text.text), {})).get(mark) or _SIGNS.get(mark, "")


def _foreign_form(own: TokenizedText, mine: Ending) -> Iterator[Finding]:
    """Finds the right mark in a form that the language does not use."""
    text, written = own.text, own.text[mine.start : mine.end]
    if written not in ("?", "."):
        return
    script = script_beyond_latin(text[max(0, mine.start - 1) : mine.start])
    if script in (("Arabic", "Greek") if written == "?" else ("Cjk",)):
        wanted = _sign(own, mine.mark)
        message = f"In this script {_named(mine.mark)} is written {quote(wanted)}."
        correction = Correction(f"Use {quote(wanted)} for {quote(written)}", mine.start, mine.end, wanted)
        yield Finding(
            "punctuation", "information", message, *mine[1:], subject=written, correction=correction
        )
    elif written == "?" and base_language(own.facts.languages.target) == "es" and "¿" not in text:
        message = "In Spanish a question opens with “¿”."
        yield Finding("punctuation", "information", message, *mine[1:], subject="¿")


def _with_brackets(columns: SegmentColumns) -> Iterable[int]:
    own = columns.hypotheses
    return (own.having(_BRACKETS) | where(own.counts(_QUOTES) % 2 == 1)) - columns.sources.blank


@screened_by(_with_brackets)
@against_source
def check_bracket(own: TokenizedText, source: TokenizedText) -> Iterator[Finding]:
    if (brackets := _BRACKET.findall(own.text)) and brackets != _BRACKET.findall(source.text):
        for opening, closing in _PAIRS:
            at = _unpaired(own, opening, closing)
            if at is not None and _unpaired(source, opening, closing) is None:
                yield _lone_bracket(own, at, opening, closing, source)
    if (
        len(_QUOTE.findall(own.text)) % 2
        and len(quotes := _quotes(own)) % 2
        and len(_quotes(source)) % 2 == 0
        and source.words
        and not _NAMES_QUOTES.search(source.text)
    ):
        message = "A quotation mark has no mate."
        yield Finding("bracket", "information", message, quotes[-1], quotes[-1] + 1, subject='"')


def _unpaired(tokenized: TokenizedText, opening: str, closing: str) -> int | None:
    """Where the first of these brackets stands that has no mate."""
    text = tokenized.text
    signs = [found.start() for found in _BRACKET.finditer(text) if found[0] in opening + closing]
    optional = {found.end() - 1 for found in _NO_BRACKET.finditer(text)} if signs else set()
    opened: list[int] = []
    for at in signs:
        if text[at] in opening:
            opened.append(at)
        elif opened:
            opened.pop()
        elif at not in optional:
            return at
    return next((at for at in opened if at not in optional), None)


def _quotes(tokenized: TokenizedText) -> list[int]:
    text = _NO_BRACKET.sub(lambda found: " " * len(found[0]), tokenized.without_markup)
    return [found.start() for found in _QUOTE.finditer(text.replace("''", '" ').replace("``", '" '))]


def _lone_bracket(own: TokenizedText, at: int, opening: str, closing: str, source: TokenizedText) -> Finding:
    sign, correction = own.text[at], None
    severity: Severity = "warning" if own.facts.state else "information"  # elsewhere it may span lines
    if sign not in opening:
        return Finding("bracket", severity, f"{quote(sign)} was never opened.", at, at + 1, subject=sign)
    # Where the source's closes at its end, so must this one.
    if source.text.rstrip(" \n.:?!…").endswith(tuple(closing)):
        ending, mate = ending_of(own.text), closing[opening.index(sign)]
        place = ending.end if source.text.rstrip()[-1] in closing else ending.start
        correction = Correction(f"Add {quote(mate)}", place, place, mate)
    message = f"{quote(sign)} is never closed."
    return Finding("bracket", severity, message, at, at + 1, subject=sign, correction=correction)
