"""The words of `wer-norm`: what was said, whichever way it was written down.

Deleting punctuation is not enough. That joins "low-cost" into one word, and turns 1.5 into 15.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from hypref.text.rewrites import LOWERCASE, NORMALIZERS, Rewrite, calling, substituting
from hypref.text.rules import TokenRules
from hypref.text.turkish import DOTLESS_CAPITALS
from hypref.text.words import UNSPACED_SCRIPTS

if TYPE_CHECKING:
    from regex import Match

_LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]"
_PLAIN_WORDS = re.compile(r"[A-Za-z ]*")

# Before NFKC, which would make 102 of 10², 11/2 of 1½, and two words of a number with a no-break space.
_TYPOGRAPHY = (
    (r"[\u2018\u2019\u02bb\u02bc\u00b4`]", "'"),
    (r"[\u00ad\u061c\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0f\ufeff]+", ""),
    (r"(?<=(?<!\d)\d{1,3})[\u00a0\u2009\u202f\u066c](?=\d{3}(?!\d))", ""),
    (r"(?<=\d)(?=[¼-¾⅐-⅞])|\u200b|，(?!\d{3}(?!\d))", " "),
    (r"(?<=\d)\u066b(?=\d)", "."),
)

_NOISE = (
    r"(?:laugh(?:s|ter|ing)?|chuckl(?:es|ing)|cough(?:s|ing)?|sigh(?:s|ing)?|breath(?:s|ing)?|cheer(?:s|ing)"
    r"|applause|music|noises?|silence|pause|inaudible|unintelligible|indistinct|crosstalk|clears throat"
    r"|%hesitation|applaus|beifall|lachen|musik|applaudissements|rires|musique|aplausos|risas|música"
    r"|笑|笑声|掌声|音乐|拍手|音楽)"
)
_FEW_WORDS = r"[^\s<>\[\]【】]{1,40}+(?: [^\s<>\[\]【】]{1,40}+){0,2}"
# Round brackets and braces hold spoken words too, so there it takes the name of a noise.
_TAG = (
    rf"<\|[^|<>]{{0,40}}\|>|<<?{_FEW_WORDS}>>?|[\[【] ?{_FEW_WORDS} ?[\]】]"
    rf"|\[(?=[^\[\]]{{0,80}}\b{_NOISE}\b)[^\[\]]{{1,100}}\]"
    rf"|\(\(? ?(?:\w{{1,20}} )?{_NOISE}(?: playing| [\d:.]{{4,12}})? ?\)\)?|\{{{_NOISE}\}}|\*{_NOISE}\*"
    r"|\+\+\w{1,20}\+\+|(?<!\S)(?:%hesitation|!sil|>>+)(?!\w)|[♩-♬\p{Emoji_Presentation}]+"
)

# A dash is a sign only where it cannot join two words or numbers: not in "covid-19", "10-15" or "5%-9%".
_SIGN = rf"(?<![{_LETTER}\d%\p{{Sc}}\p{{Pd}}.!?)\]])[-+–‐‒]|(?<!\d)−"
_DIGITS = r"\d++(?:[.,:/⁄]\d++|'\d{3}(?!\d))*+"
_SPACED_DIGITS = r"[1-9]\d{0,2}(?: \d{3})+(?!\d)(?:[.,]\d++)?"
_NUMBER = (
    rf"(?P<sign>{_SIGN})?(?:(?P<currency>\p{{Sc}}) ?(?P<sign>[-−])?)?"
    rf"(?P<digits>DIGITS|(?<![\w.!?%)\]])\.\d++)"
    r"(?: ?(?P<unit>[%‰٪])| ?(?P<currency>\p{Sc})(?! ?\d))?"
)
_GROUPED = re.compile(
    r"(?P<whole>(?!0)\d{1,3}(?P<mark>[., '])(?:\d{2,3}(?P=mark))*\d{3})(?P<rest>(?!(?P=mark))[.,]\d+)?"
)

# An apostrophe tells "we're" from "were". In these it tells nothing, and many transcripts leave it out.
_IDLE_APOSTROPHE = (
    r"(?<=\wn)'(?=t\b)|'(?=ve\b)|(?<=\bi)'(?=m\b)|(?<=\bo)'(?=clock\b)"
    r"|(?<=\b(?:you|they|that|what|there|here))'(?=(?:re|ll|d|s)\b)|(?<=\b(?:s?he|who))'(?=s\b)"
)
# Marks inside a word: the points of "u.s.", the Catalan middle dot, and Hebrew's and Armenian's.
_WITHIN_WORD = (
    rf"(?<={_LETTER})(?:\.(?={_LETTER}\.(?!\.))|(?<=\b\w)\.(?={_LETTER}\b)|(?<=l)·(?=l)|[՚-՟׳״]"
    r"|(?<=\p{Hebrew})['\"])"
)
_IN_TURKISH_WORD = r"I(?:(?<=[ıİĞğ]\w{1,20})|(?=\w{0,20}[ıİĞğ]))"  # these letters show it in any text
_SPOKEN = rf"[%‰&@§]|(?<=\w)#|#(?=\w)|(?<=[{_LETTER}\d])'(?={_LETTER})"


@dataclass(frozen=True)
class TranscriptRules(TokenRules):
    """The rules of `wer-norm`. `normalize` names the steps for the signature; only `subwords` is optional."""

    turkish: bool = False  # I is the capital of ı
    decimal_comma: bool = False  # 1.500 is fifteen hundred

    @property
    def signature(self) -> str:
        signature = super().signature.replace("case:lc", "case:lc-tr" if self.turkish else "case:lc")
        return f"{signature}|dec:{'comma' if self.decimal_comma else 'point'}"

    def rewrite(self, text: str) -> str:
        is_plain = not (self.turkish or self.equivalent or self.functions) and _PLAIN_WORDS.fullmatch(text)
        return text.rstrip().lower() if is_plain else super().rewrite(text)

    def _normalizers(self) -> Iterator[Rewrite]:
        yield from NORMALIZERS["subwords"] if "subwords" in self.normalize else ()
        yield from map(calling, self.functions)
        yield from (substituting(pattern, new) for pattern, new in _TYPOGRAPHY)
        yield substituting(r"(?<=\d)[⁰¹²³⁴-⁹⁻]", "^{0[0]}".format)
        yield from NORMALIZERS["nfkc"]
        yield substituting(f"(?i){_TAG}", " ")
        yield DOTLESS_CAPITALS if self.turkish else substituting(_IN_TURKISH_WORD, "ı")
        yield LOWERCASE
        yield substituting(r"(?<=i)\u0307", "")  # what is left of İ
        # Turkish sets a name's ending apart with an apostrophe.
        idle = r"(?<=\w)'(?=\w)" if self.turkish else _IDLE_APOSTROPHE
        digits = f"{_SPACED_DIGITS}|{_DIGITS}" if self.decimal_comma else _DIGITS
        marks = rf"(?P<within>{idle}|{_WITHIN_WORD})|(?P<spoken>{_SPOKEN})|[\p{{P}}−]"
        yield substituting(
            rf"(?V1)(?=[\d\p{{P}}\p{{Sc}}+−])(?:{_NUMBER.replace('DIGITS', digits)}|{marks})", self._read
        )

    def _read(self, match: "Match[str]") -> str:
        """What stands for a number or a punctuation mark."""
        if not match["digits"]:
            return "" if match["within"] else match["spoken"] or " "
        sign = match["sign"] and ("+" if match["sign"] == "+" else "-")
        unit = match["unit"] and match["unit"].replace("٪", "%")
        return "".join(filter(None, [sign, match["currency"], self._digits(match["digits"]), unit]))

    def _digits(self, written: str) -> str:
        """A number without the marks between thousands, and with a point before the decimals."""
        if grouped := _GROUPED.fullmatch(written):
            mark, rest = grouped["mark"], grouped["rest"] or ""
            if rest or written.count(mark) > 1 or mark != ("," if self.decimal_comma else "."):
                return grouped["whole"].replace(mark, "") + rest.replace(",", ".")
        written = written.replace(",", "." if written.count(",") == 1 and "." not in written else " ")
        return "0" * written.startswith(".") + written.replace("⁄", "/")
