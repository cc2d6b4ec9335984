"""Which capital I is that of ı. Turkish writes İ for i, but leaves foreign names and acronyms as they are."""

import re
from typing import TYPE_CHECKING

from hypref.text.rewrites import substituting

if TYPE_CHECKING:
    from regex import Match

# Few words begin with ı, so the beginning tells "Irmak" from "Instagram".
_DOTLESS_BEGINNING = re.compile(
    r"ı(?:[çğş]|h(?:$|l|tı|[ıd])|k[ıl]|l(?:ı|g[aı])|ms|nga|pıs|r(?:a[kğm]|ğ|g[aı]|k|ma|z)|s(?:ı|ka|la[hkğtnm]|lı[kğ]|mar|pa(?:na|rt)"
    r"|rar|sı|ta[kğv]|tampa|tır)|tı?r|vır|z(?:ban|dır|gar|tır))"
)
_ENGLISH_BEGINNING = re.compile(r"ısland(?!ı)|ıslam(?!a(?!b)|ış|ı[yn])|ısıs$")
# No Turkish word has a w, or an ı beside a vowel, after an e or after two opening consonants.
_NOT_TURKISH = re.compile(r"[Ww]|[AEIOU]I|I[AEOU]|E[^AIOU]*I|^[^AEIOU]{2,}I|[a-z].*I")


def _with_dotless(match: "Match[str]") -> str:
    word = match[0]
    dotless = word.replace("I", "ı")
    if match["apostrophe"] is not None and word.isupper():  # a Turkish ending, even on a foreign name
        return dotless
    if word[0] == "I":
        lower = dotless.lower()
        if not _DOTLESS_BEGINNING.match(lower) or _ENGLISH_BEGINNING.match(lower):
            return word if word.isascii() else f"I{dotless[1:]}"
        return dotless
    return word if word.isascii() and _NOT_TURKISH.search(word) else dotless


DOTLESS_CAPITALS = substituting(r"(?<!\p{L})(?P<apostrophe>(?<=\w'))?(?=\p{L}*I)\p{L}++", _with_dotless)
