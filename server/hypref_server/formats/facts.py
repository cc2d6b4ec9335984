"""What a file says of a segment besides its texts: its state, languages, syntax, limits and times."""

import re
from typing import Literal, NamedTuple

# "" where the format keeps no states, so that a blank text is a fault there and not work that is yet to do.
State = Literal["", "untranslated", "needs-review", "translated", "signed-off", "locked"]

PLURAL_CATEGORIES = ("zero", "one", "two", "few", "many", "other")  # CLDR's, in its order

# Those that the `syntax` setting may name. The last three are the signs of accelerators.
SYNTAXES = (
    *("c", "python", "apple", "android", "python-brace", "java", "icu", "qt", "symfony", "dollar"),
    *("rst", "markdown", "&", "_", "~"),
)

_LOCALE = re.compile(r"([A-Za-z]{2,3})(?:[-_@.+].*)?")


class Languages(NamedTuple):
    """The languages that a file declares, as it writes them: `de`, `pt_BR`, `zh-Hant`. Blank if unknown."""

    source: str = ""
    target: str = ""

    def completed(self, fallback: "Languages") -> "Languages":
        return Languages(self.source or fallback.source, self.target or fallback.target)


def base_language(tag: str) -> str:
    """The language in a locale's name, in lower case: `pt` for `pt_BR`. Blank if it is no such name."""
    found = _LOCALE.fullmatch(tag.strip())
    return found[1].lower() if found else ""


class PluralForm(NamedTuple):
    """One of the forms of a message that varies with a count."""

    name: str  # a CLDR category such as `few`, or gettext's index such as `2`
    written: tuple[str, ...]  # the names of all the forms that the message has in this file, in its order
    rule: str | None = None  # for gettext, the header's `Plural-Forms`, blank if it has none; None for CLDR
    sources: tuple[str, ...] = ()  # the source's singular and plural, if they are at hand
    passed: range | None = None  # the counts that the program may pass, if the file says


class LengthLimit(NamedTuple):
    """The least and the most that a translation may take up."""

    most: int | None = None
    least: int | None = None
    unit: Literal["char", "byte"] = "char"  # code points, or bytes of UTF-8


def limit_in(written: str | None) -> int | None:
    """The number in a cell or an attribute that holds a limit on length. Tools write 0 for no limit."""
    written = (written or "").strip()
    return (int(written) or None) if written.isdecimal() and len(written) < 10 else None


class Timing(NamedTuple):
    """When a segment is spoken or shown, in seconds, and in which recording."""

    start: float
    end: float
    recording: str = ""  # with its channel; blank if the file is of one recording and does not name it

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


class SegmentFacts(NamedTuple):
    """What a file says of one segment. The defaults say nothing."""

    state: State = ""
    languages: Languages = Languages()
    flags: tuple[str, ...] = ()  # gettext's names for its syntax: `c-format`, `no-c-format`, `qt-format`
    plural: PluralForm | None = None
    limit: LengthLimit | None = None
    context: str = ""  # gettext's `msgctxt`: the same source in another context may mean something else
    protected: tuple[str, ...] = ()  # stretches of the source that are not to be translated
    bad_escape: tuple[int, str] | None = None  # where in its text the program's build would stop, and why
    moved: tuple[str, ...] = ()  # the inline codes that have moved between it and the rest of its unit
    timing: Timing | None = None
    syntaxes: frozenset[str] = frozenset()  # those of its file, which the engine fills in

    def is_untranslated(self, text: str, source: str | None) -> bool:
        """Whether a segment is work that is yet to do: blank, or marked as new and still a copy."""
        if not text.strip():
            return bool(self.state)
        return self.state == "untranslated" and text.strip() == (source or "").strip()


NO_FACTS = SegmentFacts()
