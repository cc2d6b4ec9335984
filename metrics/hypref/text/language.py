"""Which language a text is in, as far as the choice of a model or the reading of its words depends on it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from hypref.text.scripts import SAMPLE_SEGMENTS, choose_tokenizer

_SAMPLE_LINES = 250
_SAMPLE_CHARACTERS = 20_000

_ENGLISH_WORDS = """
    about after again all and any are because been before being between both but by can could did does down
    each first from good had has have he her here him his how if into it its just many more much must my new
    not now of off one only other our out over please said she should some such than that the their them then
    there these they this those through to too two under up very were what when where which while who why
    with without would yes you your
"""
# As common in some other language: German "was", Dutch "is", Spanish "a".
_SHARED_WORDS = "a also am an as at be do for go i in is me no on or so us use was we will"
_FOREIGN_WORDS = """
    aber auch auf aus bei bitte danke das dass dem der des diese dieser ein eine einem einen einer er es fur
    ganz gibt guten habe haben ich ihr ihre im ist ja kann kein keine mein mit nach nein nicht noch nur oder
    sehr sich sie sind und uns vom von vor werden wie wir wird wurde zu zum zur aan bij dat deze dit een
    geen goed heeft het hij ik kan maar naar niet ook op te uit voor wordt zijn au aux avec ce cette dans de
    du elle en est et il je la le les mais ne nous pas pour qui que sont sur un une vous bien como del esta
    este fue gracias lo muy para pero por se su una uno ao com da dos ela ele em foi muito na os um uma che
    della di gli molto non sono ada adalah akan anda atau dalam dan dari dengan ini itu ke kami pada sangat
    saya sudah tidak untuk yang att av det ett ikke inte jag jeg med och og som til var ei ole oli ovat jak
    jest jako nie od po si za ze cu din nu pe az egy hogy nem ang mga ng sa kwa ni wa ya hallo hola bonjour
    merci ciao
"""
_MOSTLY_FOREIGN_WORDS = "al bin con den die e el las los per pro van y"  # in English too, or in its names
_TURKISH_WORDS = (
    "ama bir bu çok daha değil evet gibi ile iyi için kadar merhaba olan olarak sonra ve veya yok"
)
_VOTES = (
    dict.fromkeys(f"{_FOREIGN_WORDS} {_TURKISH_WORDS}".split(), -3.0)
    | dict.fromkeys(_MOSTLY_FOREIGN_WORDS.split(), -1.0)
    | dict.fromkeys(_SHARED_WORDS.split(), 0.5)
    | dict.fromkeys(_ENGLISH_WORDS.split(), 3.0)
)
_TURKISH = frozenset(_TURKISH_WORDS.split())
_NOT_TURKISH = _VOTES.keys() - _TURKISH - {"az", "da", "de", "en", "her", "ne", "on", "ya"}
_BORROWED = frozenset(["café", "cafés", "cliché", "déjà", "façade", "fiancé", "fiancée", "naïve", "résumé"])

_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_NOT_PROSE = re.compile(r"://\S+|[@#%\\]\w+|&\w+;|</?\w+>")
_CONTRACTION = re.compile(r"n't$|'(?:s|m|re|ve|ll|d)$")
_LIKE_A_NAME = re.compile(r"[a-zà-\u024f\u0307\u1e00-\u1eff]{1,10}(?:'s)?")
_ENGLISH_SPELLING = re.compile(
    r"th|wh|sh|ght|ough|ould|oa[dlrt]|ow|ea[cdklmnrstv]|[aeo]y$|^(?:wr|kn)"
    r"|..(?:[^u]ing|ed|[^aeiou]y|ness|ous|ful|less|ship|[ai]ble|ive|ure|[cg]e|tions?|[dgklmprtw]s)$"
)
_FOREIGN_SPELLING = re.compile(
    r"sch[^o]|tz|cz|sz|ij|aa|ii|uu|kk|[^aeioubdn]j|j$|^z[^eo]|^(?:[cjln]|qu)'|^ge..+(?:[^n]t|en)$|^(?:meng|meny|peng|ver.*en$)"
    r"|...(?:[^o]ung|ungen|lich|keit|heit|kan|nya|[^aeiouvkdzmr]en|eur|eux|[aiouzv])$"
)
_TURKISH_LETTER = re.compile("[ığşİĞŞ]")
_NOT_TURKISH_LETTER = re.compile("[əăţțäýň]")  # Azerbaijani, Romanian and Turkmen share some of those
_EUROPEAN_WORD = re.compile("[a-z\u00df-\u052f\u1e00-\u1fff']+")  # Latin, Greek or Cyrillic
_BENEFIT_OF_DOUBT = 1.5


def guess_language(texts: Sequence[str]) -> str:
    """`en`, `zh`, `tr` or `other`. A few words that give no sign either way pass for English."""
    tokenizer = choose_tokenizer(texts)
    if tokenizer != "13a":
        return "zh" if tokenizer == "zh" else "other"
    words = _sample(texts)
    if _BENEFIT_OF_DOUBT + sum(_vote(word) * count for word, count in words.items()) > 0:
        return "en"
    turkish = sum(_turkish_vote(word) * count for word, count in words.items())
    return "tr" if turkish > 0.15 * words.total() else "other"


def has_turkish_case(texts: Sequence[str]) -> bool:
    """Whether I is the capital of ı, as in Turkish and Azerbaijani. A Turkish name does not make it so."""
    words = _sample(texts)
    turkish = sum(_dotless_vote(word) * count for word, count in words.items())
    others = sum(count for word, count in words.items() if word.lower() in _NOT_TURKISH)
    return turkish > 0.1 * words.total() and turkish >= others


def has_decimal_comma(texts: Sequence[str], language: str) -> bool:
    """English has a point, as most languages in Asian scripts do. `language` is from `guess_language`."""
    words = _sample(texts)
    european = sum(count for word, count in words.items() if _EUROPEAN_WORD.match(word.lower()))
    return language != "en" and choose_tokenizer(texts) == "13a" and european > words.total() / 2


def _sample(texts: Sequence[str]) -> Counter[str]:
    lines = [text for text in texts[:SAMPLE_SEGMENTS] if text.strip()]
    lines = lines[:: len(lines) // _SAMPLE_LINES + 1]
    sample = "\n".join(line[: _SAMPLE_CHARACTERS // len(lines)] for line in lines)
    sample = unicodedata.normalize("NFC", sample).replace("’", "'")
    return Counter(_WORD.findall(_NOT_PROSE.sub(" ", sample)))


def _vote(written: str) -> float:
    """Above 0 for English. A word with a capital may be a name from anywhere, so it says less."""
    word = written.lower()
    capital = written[0].isupper()
    if word in _VOTES:
        # "De" and "La" begin names as well as sentences.
        return max(_VOTES[word], -1.5) if capital and len(word) <= 2 else _VOTES[word]
    if word in _BORROWED or (len(word) == 1 and word.isascii()):
        return 0
    if not word.isascii():
        return -0.4 if capital and _LIKE_A_NAME.fullmatch(word) else -3
    if _CONTRACTION.search(word):
        return 2
    signs = bool(_ENGLISH_SPELLING.search(word)) - 1.5 * bool(_FOREIGN_SPELLING.search(word))
    return (signs - 0.15) * (0.3 if capital else 1)


def _turkish_vote(word: str) -> int:
    if _NOT_TURKISH_LETTER.search(word):
        return -3
    return bool(word.lower() in _TURKISH or _TURKISH_LETTER.search(word))


def _dotless_vote(word: str) -> int:
    return 1 if "ə" in word.lower() else _turkish_vote(word.lower()) or _turkish_vote(word)
