"""A line's script and, where its commonest words or its letters tell, its language."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from hypref_server.checks.reading.words import words

# A language's name, the letters that set it apart, and its commonest words.
_LANGUAGES = [
    ("English", "", """the of and to in is that it for you with was on are be this have not as at by from or
        an they we he she his her your my our their will would can could should has had been were but if
        what which when how there about all do does did no so me us them him its who than then just very
        also more some any out up into after before please thank thanks i a don didn doesn ll ve am get now
        here only these those because why where over other new one like may need know make see time while
        said again"""),
    ("German", "äöüß", """der die das und ist nicht ein eine einen einem einer zu den dem des mit sie ich es
        von auf für im in sich auch wir er wird werden sind hat haben habe war dass bei nach aus wie oder aber
        wenn kann können ihr ihre ihren ihnen mir mich uns noch nur so an am um als zum zur bitte danke sehr
        was da du mein meine kein keine diese dieser dieses gibt wurde will also man vor bis hier bin alle
        dann jetzt schon mehr gut ja nein vielen dank einfach leider gerne weitere sein seine durch über"""),
    ("French", "éèêàçùœ", """le la les de des du un une et est que qui dans pour pas sur au aux ce cette il
        elle nous vous je ne se avec par plus son sa ses sont mais ou en a on l d été votre as me"""),
    ("Spanish", "ñáíóúé", """el la los las de del un una y es que en por para con no se su sus al lo como más
        pero este esta son ha han fue muy a me o le he"""),
    ("Italian", "àèìòù", """il lo la le gli di del della un una e è che in per con non si sono al alla da come
        più ma questo questa ha nel nella a i dei anche"""),
    ("Portuguese", "ãõçêáéí", """o a os as de do da dos das um uma e é que em no na para com não se por mais
        mas seu sua ao foi são você me"""),
    ("Dutch", "", """de het een en van is dat in op te niet met voor zijn ik je we ze er aan ook als maar om
        bij naar wordt heeft deze dit die was of had over"""),
    ("Czech", "ěřůčšžýáí", """a se na je že to v ve s z do o k pro ale jako by si jsem jsou byl není tak co po
        za od jak nebo který které i on my me"""),
    ("Polish", "łąęśżźćń", """i w z na się nie to że do jest o jak ale po co tak za od przez dla są czy tego
        jego a by we on my"""),
    ("Romanian", "ășțşţîâ", """și şi de la în a cu o un pe că nu se din este pentru care mai au al fost sau
        să ale lui are an"""),
    ("Russian", "ыэъё", """и в не на что с он как это по но они к у из за от для мы вы я был если или только
        его уже было быть так а"""),
    ("Ukrainian", "іїєґ", """і в не на що з він як це по але вони до у із за від для ми ви я був якщо або
        тільки його вже було бути так а та"""),
]  # fmt: skip
_COMMON_WORDS = {name: frozenset(common.split()) for name, _, common in _LANGUAGES}
_LETTERS = {name: frozenset(letters) for name, letters, _ in _LANGUAGES}
_SCRIPT_NAMES = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK", "IDEOGRAPHIC": "CJK"}


@lru_cache(maxsize=4096)
def script_of(character: str) -> str:
    """`Latin`, `Cyrillic`, `Cjk` and so on; empty for what is not a letter."""
    if not character.isalpha():
        return ""
    name = unicodedata.name(unicodedata.normalize("NFKC", character)[0], "CJK").split()[0]
    return "" if name == "MODIFIER" else _SCRIPT_NAMES.get(name, name).title()


def main_script(line: Iterable[str]) -> str:
    counts = Counter(map(script_of, [word[0] for word in line]))
    counts[""] = 0
    return max(counts, key=counts.__getitem__)


def language_signs(text: str) -> dict[str, int]:
    """For each language, how many of its common words the text has, and up to three more for its letters."""
    distinct = set(words(text))
    signs = {name: len(distinct & common) for name, common in _COMMON_WORDS.items()}
    if not text.isascii():
        accented = [word for word in text.split() if not word.isascii()]
        # However many names have its letters, they are one sign.
        groups = ["".join(word for word in accented if word[0].isupper())]
        groups += [word for word in accented if not word[0].isupper()][:2]
        for name, letters in _LETTERS.items():
            signs[name] += sum(not letters.isdisjoint(group) for group in groups)
    return signs


def english_words(line: Iterable[str], unlike: str | None = None) -> set[str]:
    """Common English words that are not common in this other language too."""
    found = _COMMON_WORDS["English"].intersection(line)
    return {word for word in found.difference(_COMMON_WORDS.get(unlike or "", ())) if len(word) > 1}


def language_of(text: str) -> str | None:
    """None unless at least two signs, and one word in six, point to it."""
    signs = language_signs(text)
    best = max(signs, key=signs.__getitem__)
    return best if signs[best] >= max(2, min(len(set(words(text))), 60) / 6) else None
