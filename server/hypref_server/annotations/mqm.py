"""The MQM categories, and what an error costs: by WMT's weights, or by the user's."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from hypref_server.errors import InputError
from hypref_server.project.settings.review import SEVERITIES, ReviewSettings, Weights

OMISSION = "Accuracy/Omission"
SOURCE_ERROR = "Source error"
REFERENCE_ERROR = "Reference error"
NO_ERROR = "No-error"  # reviewed, nothing wrong
UNSPECIFIED = "Unspecified"  # of an error that was marked without a category, as in ESA

CATEGORIES: Mapping[str, str] = {
    "Accuracy/Mistranslation": "says something other than the source",
    OMISSION: "something in the source is missing",
    "Accuracy/Addition": "not in the source",
    "Accuracy/Untranslated": "left in the source language",
    "Fluency/Grammar": "wrong form, agreement or word order",
    "Fluency/Spelling": "misspelt, or in the wrong case",
    "Fluency/Punctuation": "a wrong, missing or surplus mark",
    "Fluency/Register": "too formal or too familiar",
    "Fluency/Inconsistency": "at odds with the rest of the text",
    "Terminology": "not the term of this field or client",
    "Style": "correct but awkward",
    "Locale convention": "format of a number, date, currency or address",
    "Non-translation": "too garbled to mark single errors",
    "Other": "any other fault of the draft",
    SOURCE_ERROR: "the source is wrong; costs the draft nothing",
    REFERENCE_ERROR: "the reference is wrong; costs the draft nothing",
}

# Words by which typologies mean one thing, cut as `_stems` cuts them.
_KIN = [
    tuple(word[:6] for word in words.split())
    for words in (
        "mistranslation meaning",
        "accuracy meaning adequacy mistranslation",
        "omission omitted missing completeness",
        "fluency language linguistic",
        "terminology term terms glossary",
        "spelling typo typos orthography",
        "inconsistency consistency",
        "markup tag tags placeholder placeholders",
        "design formatting layout technical",
        "register tone formality",
    )
]
_IDLE = """error errors issue issues text and or of for with use convention conventions translation
inappropriate inconsistent"""
_IDLE_WORDS = frozenset(_IDLE.split())

_WEIGHTS = {"critical": 25.0, "major": 5.0, "minor": 1.0, "neutral": 0.0}
_SEVERITIES = {name: name for name in SEVERITIES} | {"no error": "neutral"}


def _folded(name: str) -> str:
    """A name as compared: campaigns differ in case, hyphens and underscores, and WMT adds a `!`."""
    return re.sub("[-_]", " ", name.strip().rstrip("!").lower())


_SPELLINGS = {_folded(name): name for name in (*CATEGORIES, NO_ERROR)} | {"source issue": SOURCE_ERROR}


@lru_cache(maxsize=1024)
def standard_name(category: str) -> str:
    return _SPELLINGS.get(_folded(category), category)


def is_draft_error(category: str) -> bool:
    """Whether a category is an error of the draft, rather than an approval or an error of its partners."""
    return standard_name(category) not in (NO_ERROR, SOURCE_ERROR, REFERENCE_ERROR)


def is_attention_check(severity: str) -> bool:
    """Whether a row is Marot's "hands on the wheel" test of noticing a planted error."""
    return _folded(severity) == "hotw test"


def imported_category(written: str) -> str:
    """A category as it is stored: as it was spelt, unless it says that there is no error."""
    return NO_ERROR if standard_name(written) == NO_ERROR else written.strip()


def standard_severity(written: str) -> str | None:
    """The MQM severity that a cell means; None if it is unknown."""
    return _SEVERITIES.get(_folded(written))


def imported_severity(written: str) -> str:
    """`standard_severity` for a row that must have one. Raises ValueError, with what is wrong with it."""
    if (severity := standard_severity(written)) is None:
        raise ValueError(f"its severity is {written!r}, not critical, major, minor or neutral")
    return severity


def checked_judgement(category: str, severity: str) -> tuple[str, str]:
    """A category and a severity that a user has given, as they are stored."""
    if not category.strip():
        raise InputError("An annotation needs a category, such as Accuracy/Mistranslation.")
    if standard_name(category) == NO_ERROR:
        return NO_ERROR, "neutral"
    if severity.lower() not in SEVERITIES:
        raise InputError(f"The severity is critical, major, minor or neutral, not {severity!r}.")
    return category, severity.lower()


def typology(settings: ReviewSettings) -> Mapping[str, str]:
    """The categories that a rater is offered, each with a word of help if it is one of MQM's."""
    if settings.mode == "esa":
        return {UNSPECIFIED: "this is wrong", OMISSION: CATEGORIES[OMISSION]}
    return {name: CATEGORIES.get(standard_name(name), "") for name in settings.typology} or CATEGORIES


def fitted_category(category: str, settings: ReviewSettings) -> str:
    """The category of the review's typology that is nearest to a check's or a judge's."""
    standard = standard_name(category)
    if standard == UNSPECIFIED or not is_draft_error(standard):
        return standard
    return _nearest(standard, tuple(typology(settings)))


@lru_cache(maxsize=1024)
def _nearest(category: str, offered: tuple[str, ...]) -> str:
    """The name that has the category's narrowest part, or a word for that; else its broader part."""
    if same := [name for name in offered if _folded(name) == _folded(category)]:
        return same[0]
    parts = _folded(category).split("/")
    broader = [name.partition("/")[0].lower() for name in CATEGORIES if _stems(name) == _stems(parts[-1])]
    for part in (*reversed(parts), *broader):
        for stem in _stems(part):
            kin = next((group for group in _KIN if stem in group), (stem,))
            if named := [name for each in (stem, *kin) for name in offered if each in _stems(name)]:
                return named[0]
    # Of a typology that has only parts of Accuracy, say, none is more right than another.
    return next((name for name in offered if _folded(name) == "other"), UNSPECIFIED)


def _stems(name: str) -> list[str]:
    """The beginnings of the telling words in a category's last part."""
    words = re.findall(r"\w+", name.rpartition("/")[2].lower())
    return [word[:6] for word in words if word not in _IDLE_WORDS]


def offered_severities(category: str, settings: ReviewSettings) -> Sequence[str]:
    """The severities to ask a rater about, the likeliest first: just one if they all cost the same."""
    if settings.mode == "esa":
        return "minor", "major"
    if len({penalty(category, each, settings.weights) for each in ("minor", "major", "critical")}) > 1:
        return "minor", "major", "critical", "neutral"
    return ("major",) if penalty(category, "major", settings.weights) else ("neutral",)


def penalty(category: str, severity: str, weights: Weights | None = None) -> float:
    """What an error costs. Of the user's `weights`, those of the narrowest category count first."""
    category, weights = standard_name(category), weights or {}
    if not category or not is_draft_error(category):
        return 0.0
    own = [
        (len(name), weight)
        for (name, given), weight in weights.items()
        if name and given == severity and f"{_folded(category)}/".startswith(f"{_folded(name)}/")
    ]
    if own:
        return max(own)[1]
    if "reinterpretation" in category.lower():  # later campaigns mark a free translation, at no cost
        return 0.0
    if category == "Non-translation" and severity != "neutral":
        severity = "critical"
    is_slight = (category, severity) == ("Fluency/Punctuation", "minor")
    return weights.get(("", severity), 0.1 if is_slight else _WEIGHTS[severity])


def segment_penalty(penalties: Sequence[tuple[str, float]]) -> float:
    """A segment's penalty from each annotation's rater and cost: as in WMT, the raters' mean sum."""
    raters = {rater for rater, _ in penalties}
    return math.fsum([cost for _, cost in penalties]) / len(raters) if raters else 0.0
