"""Numbers written as words. They only ever excuse a numeral, so a chance match costs little."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from hypref_server.checks.reading.languages import language_of, main_script
from hypref_server.checks.reading.words import words

# By language or script: 1 to 20, then the tens to 100. `/` parts the forms, and `*` is any ending.
_COUNTING = {
    "English": """one/first/once/single two/second/twice/both/double*/couple/pair
        three/third*/thrice/triple* four/fourth/quarter* five/fifth* six/sixth seven/seventh/week
        eight/eighth nine/ninth ten/tenth/decade eleven* twelve/twelfth/dozen/noon/midnight thirteen*
        fourteen*/fortnight fifteen* sixteen* seventeen* eighteen* nineteen* twenty/twentie*
        thirty/thirtie*/half forty/fortie* fifty/fiftie*/half sixty/sixtie* seventy/seventie*
        eighty/eightie* ninety/ninetie* hundred*/century""",
    "German": """ein/eins/eine*/erst* zwei*/beide*/doppel* drei*/dritt* vier* fünf* sechs* sieb* acht* neun*
        zehn*/jahrzehnt elf* zwölf*/dutzend dreizehn* vierzehn* fünfzehn* sechzehn* siebzehn* achtzehn*
        neunzehn* zwanzig* dreißig*/halb* vierzig* fünfzig*/hälfte sechzig* siebzig* achtzig* neunzig*
        hundert*/einhundert*""",
    "French": """un/une/premi* deux*/second* trois*/tiers quatr*/quart cinq* six* sept* huit* neuf/neuvi*
        dix* onz* douz* treiz* quatorz* quinz* seiz* - - - vingt* trent* quarant* cinquant* soixant* - - -
        cent*""",
    "Spanish": """un/uno/una/primer* dos/segund*/ambos tres/terc* cuatro/cuart* cinco/quint* seis/sext*
        siete/séptim* ocho/octav* nueve/noven* diez/décim* once doce trece catorce quince dieciséis diecisiete
        dieciocho diecinueve veinte treinta cuarenta cincuenta sesenta setenta ochenta noventa cien*""",
    "Italian": """uno/prim* due/second* tre/terz* quattro/quart* cinque/quint* sei/sest* sette/settim*
        otto/ottav* nove/nono dieci/decim* undici* dodici* tredici* quattordici* quindici* sedici* diciassett*
        diciott* diciannov* venti trenta quaranta cinquanta sessanta settanta ottanta novanta cento""",
    "Portuguese": """um/uma/primeir* dois/duas/segund* três/terceir* quatro/quart* cinco/quint* seis/sext*
        sete/sétim* oito/oitav* nove/nono dez/décim* onze doze treze catorze/quatorze quinze dezess*/dezass*
        dezess*/dezass* dezoito dezenove/dezanove vinte trinta quarenta cinquenta sessenta setenta oitenta
        noventa cem/cento""",
    "Dutch": """een/één/eerste twee*/beide drie*/derde vier* vijf* zes* zeven* acht* negen* tien* elf* twaalf*
        dertien* veertien* vijftien* zestien* zeventien* achttien* negentien* twintig* dertig* veertig*
        vijftig* zestig* zeventig* tachtig* negentig* honderd*""",
    "Czech": """jed*/prvn* dva/dvě*/dvo*/druh*/oba tři/tří*/tře*/troj* čtyř*/čtvrt* pět*/pát* šest* sedm* osm*
        devět/devít*/devát* deset*/desát*/desít* jedenáct* dvanáct* třináct* čtrnáct* patnáct* šestnáct*
        sedmnáct* osmnáct* devatenáct* dvac* třic* čtyřic* padesát* šedesát* sedmdesát* osmdesát* devadesát*
        sto/sta/stov*""",
    "Polish": """jed*/pierwsz* dwa/dwie/dwó*/dwo*/dwu*/drug* trzy/trze*/troj* czter*/czwart*
        pięć/pięci*/piąt* sześ*/szóst* sied*/siód* osiem/ośm*/ósm* dziewi* dziesi* jedena* dwuna*/dwana*
        trzyna* czterna* piętna* szesna* siedemna* osiemna* dziewiętna* dwadz*/dwudz* trzydz* czterdz*
        pięćdz* sześćdz* siedemdz* osiemdz* dziewięćdz* sto/stu""",
    "Romanian": """unu/prim* doi*/două/doua trei* patru*/patra cinci* șase*/şase* șapte*/şapte* opt* nouă
        zece* unspre* doispre*/douăspre* treispre* paispre* cincispre* șaispre* șaptespre* optspre*
        nouăspre* douăzeci treizeci patruzeci cincizeci șaizeci șaptezeci optzeci nouăzeci sută""",
    "Russian": """один/одн*/перв* два/две/дву*/дво*/втор*/оба/обе* три/тре*/трё*/тро* четыр*/четв* пят* шест*
        семь/семи*/семер*/седьм* восем*/восьм* девят* десят* одиннадц* двенадц* тринадц* четырнадц* пятнадц*
        шестнадц* семнадц* восемнадц* девятнадц* двадц* тридц* сорок* пятьдес*/пятидес* шестьдес*/шестидес*
        семьдес*/семидес* восемьдес*/восьмидес* девяност* сто/ста/сот*""",
    "Ukrainian": """один/одн*/перш* два/дві*/дво*/друг*/обид* три/трь*/тре*/трі* чотир*/четв* ять/яти*/ятий
        шіст*/шест*/шост* сім/семи*/сьом* вісім/восьм* дев десят* одинадц* дванадц* тринадц* чотирнадц*
        ятнадц* шістнадц* сімнадц* вісімнадц* ятнадц* двадц* тридц* сорок* ятдес* шістдес* сімдес* вісімдес*
        яност* сто/ста/сот*""",
    "Hebrew": """אחד/אחת/ראשו* שני*/שתי*/שנתיים/יומיים/שבועיים/חודשיים/שעתיים/פעמיים שלוש*/שליש* ארבע*/רביעי*
        חמש*/חמיש* שש*/שיש* שבע*/שביעי* שמונ*/שמיני* תשע*/תשיעי* עשר*/עשירי*/עשור - - - - - - - - - עשרים
        שלושים/חצי ארבעים חמישים שישים שבעים שמונים תשעים מאה/מאות""",
    "Devanagari": """एक/पहल* दो/दोनों/दूसर* तीन*/तीसर* चार*/चौथ* पांच*/पाँच* छह/छः/छठ* सात* आठ* नौ/नौव* दस*
        ग्यारह* बारह* तेरह* चौदह* पंद्रह*/पन्द्रह* सोलह* सत्रह* अठारह* उन्नीस* बीस* तीस/आध* चालीस* पचास* साठ*
        सत्तर* अस्सी नब्बे सौ""",
}
_MONTHS = """jan*/enero/genn*/led*/stycz*/ian*/янв*/січ*/ינואר/जनवरी
    feb*/fév*/fev*/únor*/lut*/фев*/лют*/פברואר/फ़रवरी/फरवरी
    mar/march/märz/mars/marzo/março/maart/břez*/marca/martie/март*/берез*/מרץ/मार्च
    apr*/avr*/abr*/dub*/kwie*/апр*/квіт*/אפריל/अप्रैल
    may/mai/mayo/maggio/maio/mei/květ*/maj/maja/май/мая/мае/трав*/מאי/मई
    jun*/juin/giugno/červn*/červen/czerw*/iunie/июн*/черв*/יוני/जून
    jul*/juil*/luglio/červenc*/červenec/lip*/iulie/июл*/лип*/יולי/जुलाई
    aug*/août/agosto/srp*/sierp*/авг*/серп*/אוגוסט/अगस्त
    sep*/sett*/setembro/září/wrze*/сен*/верес*/ספטמבר/सितंबर/सितम्बर
    oct*/okt*/ottobre/outubro/říj*/paźdz*/окт*/жовт*/אוקטובר/अक्टूबर
    nov*/listop*/noiem*/ноя*/листоп*/נובמבר/नवंबर/नवम्बर
    dec/decem*/dez/dezem*/déc*/dic/dicem*/diciem*/prosin*/grud*/дек*/груд*/דצמבר/दिसंबर/दिसम्बर"""
_SCALES = {
    10
    ** 3: "k/thousand*/tausend*/mil/mille/mila/duizend/tisíc*/tis/tys*/mii/тыс*/тис*/אלף/אלפים/हज़ार/हजार/ألف",
    10**5: "lakh*/लाख",
    10**6: "m/mn/mio/mln/mil/million*/millón/millon*/milion*/milión*/milh*/miljo*/milioan*/млн/миллион*/"
    "мільйон*/מיליון/मिलियन/مليون",
    10**7: "crore*/करोड़*",
    10**9: "b/bn/mrd/mld/md/billion*/bilh*/milliard*/miliard*/miljard*/млрд/миллиард*/мільярд*/מיליארד/"
    "अरब/बिलियन/مليار",
    10**12: "tn/trillion*/billionen/billón/billones/bilion*/трлн/триллион*/трильйон*/טריליון/ट्रिलियन",
}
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
_IDIOMS = [
    (re.compile("半"), (30, 50)),
    (re.compile("正午|中午|午夜|mittag|mitternacht|midi|minuit"), (12,)),
    (re.compile("round.the.clock|rund um die uhr|全天|無休|круглосуточ|цілодобов|nonstop"), (24, 7)),
    (re.compile("新冠|コロナ|corona|covid|коронавір|коронавир|koronavir"), (19, 2019)),
]
_NEXT_WORD = re.compile(r"[\s-]?([^\s\d.,;:!?()\"'”’/।-]+)")
_HEBREW_PREFIXES = "והבלמשכ"


def _lexicon(entries: Iterable[tuple[str, int]]) -> dict[str, set[int]]:
    lexicon: dict[str, set[int]] = {}
    for forms, value in entries:
        for form in forms.split("/"):
            lexicon.setdefault(form, set()).add(value)
    return lexicon


_SCALE_WORDS = _lexicon((forms, scale) for scale, forms in _SCALES.items())
_MONTH_WORDS = _lexicon(zip(_MONTHS.split(), range(1, 13), strict=True))
_NUMBER_WORDS = _lexicon(
    entry
    for forms in _COUNTING.values()
    for entry in zip(forms.split(), [*range(1, 20), *range(20, 101, 10)], strict=True)
)


def knows_number_words(text: str) -> bool:
    """Whether a small number that this text spelled out would be found."""
    return main_script(words(text)) in ("Cjk", *_COUNTING) or language_of(text) in _COUNTING


def scales_after(text: str) -> tuple[tuple[int, ...], int]:
    """What a word at the start of `text` may multiply by, as "million" does, and where that word ends."""
    word = _NEXT_WORD.match(text)
    scales = _scale_values(word[1]) if word else None
    if not word or not scales:
        return (), 0
    may_be_a_unit = len(word[1]) == 1 or word[1] == "mil"
    return (*scales, *[1] * may_be_a_unit), word.end()


def spelled_values(text: str) -> set[int]:
    """Of number words, alone and in runs such as "two hundred and five", and of months."""
    values = {value for match in _HAN_NUMBER.finditer(text) for value in _han_values(match[0])}
    lowered = text.lower()
    values.update(value for signs, meant in _IDIOMS if signs.search(lowered) for value in meant)
    run: set[int] = set()
    for word in set(words(text)):
        values |= _look_up(word, _MONTH_WORDS)
    for word in words(text):
        if own := _word_values(word):
            run = own | {_joined(earlier, value) for earlier in sorted(run)[-4:] for value in own}
            run = {value for value in run if value < 10**15}
            values |= run
        elif word not in ("and", "y", "et", "e"):
            run = set()
    return values


@lru_cache(maxsize=4096)
def _scale_values(word: str) -> set[int]:
    return _look_up(word.lower(), _SCALE_WORDS)


@lru_cache(maxsize=4096)
def _word_values(word: str) -> set[int]:
    values = _look_up(word, _NUMBER_WORDS) | (_look_up(word, _SCALE_WORDS) if len(word) > 2 else set())
    for joint in ("und", "hundert", "tausend"):  # fünfundzwanzig, dreihundert
        head, _, tail = word.partition(joint)
        for first in _look_up(head, _NUMBER_WORDS) if head != word else ():
            scale = {"und": 1, "hundert": 100, "tausend": 1000}[joint]
            values |= {first * scale + rest for rest in _look_up(tail, _NUMBER_WORDS) or {0}}
    return values


def _joined(earlier: int, value: int) -> int:
    return earlier * value if value >= 100 and value > earlier else earlier + value


def _look_up(word: str, lexicon: dict[str, set[int]]) -> set[int]:
    """The whole word, or else its longest known beginning."""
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
