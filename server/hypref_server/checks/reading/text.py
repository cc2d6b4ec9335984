"""A text as the checks read it: its code, its prose and its words, each worked out once."""

import re
import sys
from collections import Counter
from typing import TYPE_CHECKING

from hypref.text.words import WORDS, Span, is_unspaced, latin_length
from hypref_server.checks.messages.message import Message, Placeholder, blanked, without_accelerator
from hypref_server.checks.messages.syntaxes import Syntax, syntax_of
from hypref_server.formats.facts import NO_FACTS, SegmentFacts

if TYPE_CHECKING or sys.version_info >= (3, 12):
    from functools import cached_property as cached_property
else:

    class cached_property:
        """That of `functools` without its lock, which in Python 3.11 costs more than most of these values."""

        def __init__(self, function):
            self._function, self._name = function, function.__name__

        def __get__(self, instance, owner):
            if instance is None:
                return self
            value = instance.__dict__[self._name] = self._function(instance)
            return value


MAY_HAVE_CODE = re.compile(r"[%#\[${}<`&|_~]")
SIGNS_OF_ADDRESS = "://", "www.", "@", "#"
_WORDS_ONLY = Message()
_ADDRESS = re.compile(r"(?:https?://|www\.)[!-~]+|(?<![\w.+-])[A-Za-z0-9.+_-]*[@#][A-Za-z][A-Za-z0-9._-]*")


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

    @property
    def syntax(self) -> Syntax:
        return syntax_of(self.facts)

    @cached_property
    def message(self) -> Message:
        if not self.facts.protected and not MAY_HAVE_CODE.search(self.text):
            return _WORDS_ONLY
        from hypref_server.checks.messages.parsing import parse_message  # `hypref score` never needs it

        return parse_message(self.text, self.facts)

    @property
    def placeholders(self) -> tuple[Placeholder, ...]:
        """The code that a translation must keep."""
        return self.message.placeholders

    @cached_property
    def placeholder_counts(self) -> Counter[str]:
        return Counter(placeholder.name for placeholder in self.placeholders)

    @cached_property
    def without_markup(self) -> str:
        """The text with spaces in place of its code, so that offsets still hold: ` Datei` for `Da_tei`."""
        return self._with_whole_words(
            blanked(self.text, self.message.code) if self.message.code else self.text
        )

    @property
    def without_accelerators(self) -> str:
        return self._with_whole_words(self.text)

    def _with_whole_words(self, text: str) -> str:
        for at in self.message.accelerators:
            text = without_accelerator(text, at)
        return text

    @property
    def prose(self) -> "TokenizedText":
        """The text with spaces in place of what nobody translates: markup, addresses, handles, hashtags."""
        return self._changed_prose or self

    @cached_property
    def _changed_prose(self) -> "TokenizedText | None":
        text = self.without_markup
        if any(map(text.__contains__, SIGNS_OF_ADDRESS)):
            text = _ADDRESS.sub(lambda address: " " * len(address[0]), text)
        return None if text == self.text else TokenizedText(text)  # not `self`, which would be a cycle

    @property
    def main_reading(self) -> "TokenizedText":
        """The text with spaces in place of all but one branch of each choice, such as ICU's plurals."""
        return self._one_branch if self.message.asides else self

    @cached_property
    def _one_branch(self) -> "TokenizedText":
        return TokenizedText(blanked(self.text, self.message.asides), self.facts)

    @cached_property
    def size(self) -> float:
        """About how many characters the text would have in Latin letters. A placeholder is a short word."""
        main = self.main_reading
        return latin_length(" ".join(main.without_markup.split()) + "word" * len(main.placeholders))

    @property
    def last_word(self) -> Span:
        """Where to mark something that the text lacks."""
        end = len(self.text.rstrip())
        tail = self.text[max(0, end - 30) : end].split()[-1] if end else ""
        return end - (min(len(tail), 3) if any(map(is_unspaced, tail)) else len(tail)), end
