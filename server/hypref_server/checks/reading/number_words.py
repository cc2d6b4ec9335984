"""Numbers written as words. They only ever excuse a numeral, so a chance match costs little."""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from pathlib import Path

from hypref.text.language import language_of_line
from hypref.text.words import main_script
from hypref_server.checks.reading.text import TokenizedText

HAN_SCALES = {
    **dict.fromkeys("百백", 100),
    **dict.fromkeys("千천", 1000),
    **dict.fromkeys("万萬만", 10**4),
    **dict.fromkeys("亿億억", 10**8),
    **dict.fromkeys("兆", 10**12),
}
_HAN_DIGITS = {sign: value for value, signs in enumerate(
    ["〇零", "一", "二两兩双俩", "三", "四", "五", "六", "七", "八", "九"]) for sign in signs}  # fmt: skip
_HAN_NUMBER = re.compile(f"[{''.join(_HAN_DIGITS)}十百千万萬亿億]{{1,20}}")
_NEXT_WORD = re.compile(r"[\s-]?([^\s\d.,;:!?()\"'”’/।-]+)")
_HEBREW_PREFIXES = "והבלמשכ"


def _lexicon(entries: Iterable[tuple[str, int]]) -> dict[str, set[int]]:
    lexicon: dict[str, set[int]] = {}
    for forms, value in entries:
        for form in forms.split("/"):
            lexicon.setdefault(form, set()).add(value)
    return lexicon


class _NumberWords:
    """The lexicons of `number_words.toml`, each from a word's form to its values."""

    def __init__(self) -> None:
        tables = tomllib.loads(Path(__file__).with_name("number_words.toml").read_text(encoding="utf-8"))
        values = [*range(1, 20), *range(20, 101, 10)]
        self.languages = {"Cjk", *tables["counting"]}  # or scripts
        self.counting = _lexicon(
            entry
            for forms in tables["counting"].values()
            for entry in zip(forms.split(), values, strict=True)
        )
        self.scales = _lexicon((forms, 10 ** int(power)) for power, forms in tables["scales"].items())
        self.months = _lexicon(zip(tables["months"].split(), range(1, 13), strict=True))
        self.idioms = [(re.compile(pattern), meant) for pattern, meant in tables["idioms"].items()]


_number_words = cache(_NumberWords)


def knows_number_words(text: TokenizedText) -> bool:
    """Whether a small number that this text spelled out would be found."""
    known = _number_words().languages
    return main_script(text.words) in known or language_of_line(text.text) in known


def scales_after(text: str) -> tuple[tuple[int, ...], int]:
    """What a word at the start of `text` may multiply by, as "million" does, and where that word ends."""
    word = _NEXT_WORD.match(text)
    scales = _scale_values(word[1]) if word else None
    if not word or not scales:
        return (), 0
    may_be_a_unit = len(word[1]) == 1 or word[1] == "mil"
    return (*scales, *[1] * may_be_a_unit), word.end()


def spelled_values(text: TokenizedText) -> set[int]:
    """The values of a text's number words, alone and in runs such as "two hundred and five", and months."""
    values = {value for match in _HAN_NUMBER.finditer(text.text) for value in _han_values(match[0])}
    lowered = text.text.lower()
    values.update(
        value for signs, meant in _number_words().idioms if signs.search(lowered) for value in meant
    )
    run: set[int] = set()
    for word in set(text.words):
        values |= _look_up(word, _number_words().months)
    for word in text.words:
        if own := _word_values(word):
            run = own | {_joined(earlier, value) for earlier in sorted(run)[-4:] for value in own}
            run = {value for value in run if value < 10**15}
            values |= run
        elif word not in ("and", "y", "et", "e"):
            run = set()
    return values


@lru_cache(maxsize=4096)
def _scale_values(word: str) -> set[int]:
    return _look_up(word.lower(), _number_words().scales)


@lru_cache(maxsize=4096)
def _word_values(word: str) -> set[int]:
    counting, scales = _number_words().counting, _number_words().scales
    values = _look_up(word, counting) | (_look_up(word, scales) if len(word) > 2 else set())
    for joint in ("und", "hundert", "tausend"):  # fünfundzwanzig, dreihundert
        head, _, tail = word.partition(joint)
        for first in _look_up(head, counting) if head != word else ():
            scale = {"und": 1, "hundert": 100, "tausend": 1000}[joint]
            values |= {first * scale + rest for rest in _look_up(tail, counting) or {0}}
    return values


def _joined(earlier: int, value: int) -> int:
    return earlier * value if value >= 100 and value > earlier else earlier + value


def _look_up(word: str, lexicon: dict[str, set[int]]) -> set[int]:
    """The values of the whole word, or else of its longest known beginning."""
    beginnings = (f"{word[:length]}*" for length in range(min(len(word), 12), 2, -1))
    found = next((lexicon[form] for form in (word, *beginnings) if form in lexicon), set())
    if not found and 3 <= len(word) <= 12 and word[0] in _HEBREW_PREFIXES:
        return _look_up(word[1:], lexicon)
    return found


def _han_values(written: str) -> Iterator[int]:
    digits = [_HAN_DIGITS[sign] for sign in written if sign in _HAN_DIGITS]
    if len(digits) == len(written):  # a year such as 二〇二一, or "two or three"
        yield from (int("".join(map(str, digits))), *digits)
        return
    total = group = digit = 0
    for sign in written:
        scale = HAN_SCALES.get(sign, 10)
        if sign in _HAN_DIGITS:
            digit = _HAN_DIGITS[sign]
        elif scale < 10**4:
            group, digit = group + (digit or 1) * scale, 0
        else:
            total, group, digit = total + (group + digit or 1) * scale, 0, 0
    yield total + group + digit
