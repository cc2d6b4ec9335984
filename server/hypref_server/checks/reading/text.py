"""A text as the checks read it: its placeholders, its prose and its words, each worked out once."""

import re
from functools import cached_property
from typing import NamedTuple

from hypref.text.words import WORDS, Span, is_unspaced, latin_length
from hypref_server.formats.facts import NO_FACTS, SegmentFacts

# Every repeat is bounded or stops at its own opening character, so a run of `{` or `<` stays linear.
_MARKUP = re.compile(
    r"""
      %% | \#[A-Z](?:[A-Z_]{1,30}|[A-Za-z_]{1,30}\d{1,4})\#             # #NAME#, #Product1#
    | \#[A-Z][a-z_]{1,30}\#(?![A-Za-z])                                 # #Name#, but not #Two#Hashtags
    | \[[A-Z][A-Z_]{2,30}\d{1,4}\]                                      # [PERSON2]
    | %[A-Z][A-Z_\d]{2,30}% | \$[A-Z][A-Z_\d]{2,30}\$                   # %NAME%, $NAME$
    | (?<!\d)% (?:\d{1,2}\$|\(\w{1,40}\))? [-+0\#]?\d{0,2}(?:\.\d{1,2})?
        (?:ll?|h|z)? (?:[sdifuxcr](?![a-z]{2})|[@gep](?![a-z]))         # printf, but not 50%ig
    | (?<![\w%/])%[1-9](?![\w%]|[.,]\d)                                 # Qt's %1
    | \{\{[^{}]{1,80}\}\}
    | \{\s?(?P<choice>\w{1,40}),\s?(?:plural|select|selectordinal)\b    # ICU
    | [$%]?\{\s?[\w.\[\]$-]{0,60}(?:[:!,][^{}]{1,30})?\s?\}
    | <(?P<closing>/?)(?P<tag>[A-Za-z][\w:.-]{0,40}|\d{1,2})
        (?P<attributes>(?:\s[^<>=]{1,60}=[^<>]{0,2000})?)\s?/?>
    """,
    re.VERBOSE,
)
_MAY_HAVE_MARKUP = re.compile(r"[%#\[${<]")
_ID = re.compile(r"""\bid\s?=\s?["']?([\w.-]+)""")
_CHOICE = re.compile(r",\s?(?:plural|select)")
_BRANCH = re.compile(r"(?:\b(?:zero|one|two|few|many|other|male|female)|=\d{1,3})\s?(?=\{)")
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+|(?<![\w.+-])[A-Za-z0-9.+_-]*[@#][A-Za-z][A-Za-z0-9._-]*")


class Placeholder(NamedTuple):
    name: str  # the same for all ways to write it: `<a>` for `<a title="Hafen">`
    start: int
    end: int


class TokenizedText:
    """A text with what checks ask of it, each made on first use. No metric's tokeniser bears on it."""

    def __init__(self, text: str, facts: SegmentFacts = NO_FACTS) -> None:
        self.text = text
        self.facts = facts  # of its segment, which say what its syntax is

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The words, in lower case and without punctuation."""
        return tuple(map(str.lower, WORDS.split(self.text)))

    @cached_property
    def spans(self) -> list[Span]:
        """Where each of `words` stands."""
        return WORDS.spans(self.text)

    @cached_property
    def placeholders(self) -> tuple[Placeholder, ...]:
        return placeholders(self.text)

    @cached_property
    def without_markup(self) -> str:
        """The text with spaces in place of its placeholders and tags, so that offsets still hold."""
        return _MARKUP.sub(_blank, self.text) if self.placeholders else self.text

    @property
    def prose(self) -> "TokenizedText":
        """The text with spaces in place of what nobody translates: markup, addresses, handles, hashtags."""
        return self._changed_prose or self

    @cached_property
    def _changed_prose(self) -> "TokenizedText | None":
        text = self.text
        if self.placeholders:
            text = _MARKUP.sub(_blank, _BRANCH.sub(_blank, text) if _CHOICE.search(text) else text)
        if any(sign in text for sign in ("://", "www.", "@", "#")):
            text = _ADDRESS.sub(_blank, text)
        return None if text == self.text else TokenizedText(text)  # not `self`, which would be a cycle

    @property
    def main_reading(self) -> "TokenizedText":
        """The text with spaces in place of all but one branch of each choice, such as ICU's plurals."""
        return self

    @cached_property
    def size(self) -> float:
        """About how many characters the text would have in Latin letters. A placeholder is a short word."""
        return latin_length(" ".join(self.without_markup.split()) + "word" * len(self.placeholders))

    @property
    def last_word(self) -> Span:
        """Where to mark something that the text lacks."""
        end = len(self.text.rstrip())
        tail = self.text[max(0, end - 30) : end].split()[-1] if end else ""
        return end - (min(len(tail), 3) if any(map(is_unspaced, tail)) else len(tail)), end


def placeholders(text: str) -> tuple[Placeholder, ...]:
    """A text's placeholders and tags: the parts that a program reads."""
    if not _MAY_HAVE_MARKUP.search(text):
        return ()
    matches = [match for match in _MARKUP.finditer(text) if match[0] != "%%"]
    if any(match["choice"] for match in matches):
        # Languages differ in their number of branches, and a branch of one word looks like a placeholder.
        branches = {match.end() for match in _BRANCH.finditer(text)}
        kept = (m for m in matches if m.start() not in branches)
        matches = list({_name(match): match for match in kept}.values())
    return tuple(sorted((Placeholder(_name(m), *m.span()) for m in matches), key=lambda found: found.start))


def _blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _name(match: re.Match[str]) -> str:
    if match["choice"]:
        return f"{{{match['choice']}}}"
    if match["tag"]:
        identity = _ID.search(match["attributes"])
        return f"<{match['closing']}{match['tag']}{f' id={identity[1]}' if identity else ''}>"
    return "".join(match[0].split()) if match[0].startswith("{{") else match[0]
