"""Plants one fault in a catalogue's segment. Each function returns the faulty unit, or None.

Like `faults`, none of them uses the checks' own readers.
"""

import re
from typing import NamedTuple
from xml.sax.saxutils import escape as xml_escape

from hypref_server.formats.facts import LengthLimit
from tests.benchmarks import faults
from tests.benchmarks.faults import UNSPACED, Line
from tests.formats.samples import read, side

CODE = re.compile(r"%(?:\d+\$)?[sdu@]|%\d(?![\d$])|%\w+%|\{\{ ?\w+ ?\}\}|\{\w+\}|</?[a-zA-Z]+>")
ANY_CODE = re.compile(r"[%{<`|]|://")
SENTENCE = re.compile(r"(?<=[^\W\d]{3}[.!?])\s+(?=[^\sa-z])|(?<=[。！？])(?=\w)")
WORD = re.compile(r"(?<!\S)[^\W\d_]{2,}(?= )")
UNITS = [("5 mg", "5 g"), ("10 km", "10 mi"), ("20 MB", "20 GB"), ("$30", "€30"), ("25 °C", "25 °F")]


class Others(NamedTuple):
    """What a fault may take its text from."""

    units: list  # of the same file
    elsewhere: dict  # a source's translations into the project's other languages


def on_line(plant):
    """A fault of `faults`, for a unit without code: cutting or repeating that would be another fault."""

    def planted(unit, rng, others):
        line = None if ANY_CODE.search(unit.source) else plant(Line(unit.text, (), unit.source), rng)
        return line and unit._replace(text=line.hypothesis)

    return planted


def with_phrase(unit, right, wrong, rng):
    """The unit with a phrase put into its source, and a faulty one into its translation."""
    if ANY_CODE.search(unit.source) or re.search(r"\d", unit.source) or len(unit.source.split()) < 4:
        return None
    source, text = (
        faults.insert(each, f" {new} ", rng) for each, new in ((unit.source, right), (unit.text, wrong))
    )
    return unit._replace(source=" ".join(source.split()), text=" ".join(text.split()))


def is_phrase(unit, words):
    return len(unit.source.split()) >= words and not ANY_CODE.search(unit.source) and unit.text != unit.source


def truncated(unit, rng, others):
    return on_line(faults.truncated)(unit, rng, others) if is_phrase(unit, 6) else None


def copied(unit, rng, others):
    return unit._replace(text=unit.source) if is_phrase(unit, 2) else None


def wrong_language(unit, rng, others):
    foreign = [text for text in others.elsewhere.get(unit.source, ()) if text not in (unit.source, unit.text)]
    return unit._replace(text=rng.choice(foreign)) if foreign and is_phrase(unit, 5) else None


def placeholder(unit, rng, others):
    found = [
        match
        for match in CODE.finditer(unit.text)
        if unit.text.count(match[0]) == unit.source.count(match[0])
    ]
    if not found or unit.facts.plural or "plural," in unit.source or "|" in unit.source:
        return None
    lost = rng.choice(found)
    return unit._replace(text=unit.text[: lost.start()] + unit.text[lost.end() :])


def plural(unit, rng, others):
    """Empties the last of a message's forms, or takes a branch from an ICU plural."""
    form = unit.facts.plural
    if UNSPACED.search(unit.text):  # these languages need only one
        return None
    if form and len(form.written) > 1 and form.name == form.written[-1]:
        return unit._replace(text="")
    fewer = re.sub(r"\b(?:one|few) \{[^{}]*\} ", "", unit.text, count=1)
    return unit._replace(text=fewer) if "plural," in unit.text and fewer != unit.text else None


def term(unit, rng, others):
    """Puts another word in place of a term that the file has as a label of its own."""
    words = set(unit.source.lower().split()) if is_phrase(unit, 3) else ()
    for label in others.units if words else ():
        is_due = label.source.lower() in words and len(label.source) > 3 and label.text != label.source
        if is_due and label.text.isalpha() and unit.text.count(label.text) == 1:
            other = faults.pieces(rng.choice(others.units).text, rng)[0].strip()
            text = unit.text.replace(label.text, "" if label.text.lower() in other.lower() else other)
            return unit._replace(text=text, term=(label.source, label.text)) if text.strip() else None
    return None


def escape(unit, rng, others):
    """Writes an Android string with a bare apostrophe, and reads it back."""
    if "android-format" not in unit.facts.flags or re.search("[\"'\\\\]", unit.text):
        return None
    at = rng.randint(0, len(unit.text))
    raw = f"{xml_escape(unit.text[:at])}'{xml_escape(unit.text[at:])}"
    segments = side(read(f'<resources><string name="a">{raw}</string></resources>', "android"))
    facts = unit.facts._replace(bad_escape=segments.facts(0).bad_escape)
    return unit._replace(text=segments.texts[0], facts=facts)


def length_limit(unit, rng, others):
    limit = LengthLimit(len(unit.text) - rng.randint(1, 3))
    return unit._replace(facts=unit.facts._replace(limit=limit)) if limit.most > 0 else None


def url(unit, rng, others):
    right = rng.choice(["https://example.org/help", "www.example.org/a?b=1", "help@example.org"])
    return with_phrase(unit, right, rng.choice(["", right.replace("xa", "ax"), right + "s"]), rng)


def number(unit, rng, others):
    shared = set(re.findall(r"\d+", unit.source)) & set(re.findall(r"\d+", unit.text))
    return on_line(faults.number)(unit, rng, others) if shared else None


def sign(unit, rng, others):
    return with_phrase(unit, *rng.sample(["-18 °C", "18 °C"], 2), rng)


def swapped(unit, rng, others):
    return with_phrase(unit, "2 mg + 8 kg", "8 mg + 2 kg", rng)


def unit_changed(unit, rng, others):
    return with_phrase(unit, *rng.sample(rng.choice(UNITS), 2), rng)


def dropped_sentence(unit, rng, others):
    sentences = SENTENCE.split(unit.text)
    if not 1 < len(sentences) == len(SENTENCE.split(unit.source)) or "|" in unit.source:
        return None
    del sentences[rng.randrange(len(sentences))]
    return unit._replace(text=("" if UNSPACED.search(unit.text) else " ").join(sentences))


def added_sentence(unit, rng, others):
    other = rng.choice(others.units)
    if all(is_phrase(each, 5) and each.text[-1] in ".。" for each in (unit, other)):
        return unit._replace(text=f"{unit.text} {other.text}")
    return None


def bracket(unit, rng, others):
    if not re.search(r"\(.*\)", unit.source) or not (found := list(re.finditer("[()（）]", unit.text))):
        return None
    at = rng.choice(found).start()
    return unit._replace(text=unit.text[:at] + unit.text[at + 1 :])


def two_translations(unit, rng, others):
    """Takes another unit's source, and its translation with a word more."""
    other, word = rng.choice(others.units), faults.pieces(unit.text, rng)[0]
    if not is_phrase(other, 3) or other.facts.plural or other.source == unit.source or not word[0].isalpha():
        return None
    return other._replace(text=word + other.text)


def two_sources(unit, rng, others):
    other = rng.choice(others.units)
    are_phrases = all(is_phrase(each, 3) and not each.facts.plural for each in (unit, other))
    return unit._replace(text=other.text) if are_phrases and other.text != unit.text else None


def doubled_word(unit, rng, others):
    if UNSPACED.search(unit.text) or "`" in unit.text or not (found := list(WORD.finditer(unit.text))):
        return None
    word = rng.choice(found)
    return unit._replace(text=f"{unit.text[: word.end()]} {unit.text[word.start() :]}")


def punctuation(unit, rng, others):
    if is_phrase(unit, 3) and re.search(r"\w[.?:]$", unit.source) and unit.text[-1] in ".?:。？：؟":
        return unit._replace(text=unit.text[:-1].rstrip())
    return None


def double_space(unit, rng, others):
    found = list(re.finditer(r"(?<=\w) (?=\w)", unit.text))
    at = rng.choice(found).start() if found and "  " not in unit.text else None
    return at and unit._replace(text=f"{unit.text[:at]} {unit.text[at:]}")


def line_break(unit, rng, others):
    found = list(re.finditer("\n", unit.text))
    if not found or len(found) != unit.source.count("\n"):
        return None
    at = rng.choice(found).start()
    return unit._replace(text=f"{unit.text[:at]} {unit.text[at + 1 :]}".strip(" "))


# Each fault with the code that should find it.
FAULTS = {
    "cut to a third": ("truncated", truncated),
    "three words, four times": ("repetition", on_line(faults.repetition)),
    "the source, of two words or more": ("untranslated", copied),
    "another language, five words or more": ("wrong-language", wrong_language),
    "a subword mark": ("subword", on_line(faults.subword)),
    "a placeholder or tag lost": ("placeholder", placeholder),
    "a plural form lost": ("plural", plural),
    "a term replaced": ("term", term),
    "a bare apostrophe, in Android": ("escape", escape),
    "over the length limit": ("length-limit", length_limit),
    "an address changed or lost": ("url", url),
    "a unit or currency changed": ("unit", unit_changed),
    "a number changed": ("number", number),
    "a minus sign lost or added": ("number", sign),
    "two numbers swapped": ("number", swapped),
    "a sentence dropped": ("sentence", dropped_sentence),
    "a sentence added": ("sentence", added_sentence),
    "a bracket lost": ("bracket", bracket),
    "one source, two translations": ("inconsistent", two_translations),
    "two sources, one translation": ("inconsistent", two_sources),
    "a word doubled": ("doubled-word", doubled_word),
    "the final mark lost": ("punctuation", punctuation),
    "a space doubled": ("whitespace", double_space),
    "a line break lost": ("whitespace", line_break),
}
