"""The registry of findings. A new check is a module in `checks` and a line here."""

from typing import NamedTuple


class Code(NamedTuple):
    """One kind of finding. One that has no check is about the pairing or a state, and the engine finds it."""

    title: str
    check: str | None = None  # `module.function` in `checks`: a `Check`, which sees one segment
    file_check: str | None = None  # `module.Class` in `checks`: a `FileCheck`, which sees them all
    casts_doubt: bool = False  # on the corpus scores, so that it is told wherever they are
    adjustable: bool = True  # by the user, under `checks`
    whole_words: bool = False  # its check sees subword pieces joined
    explains: tuple[str, ...] = ()  # one cause gets one mark: a line that is cut short loses its numbers too
    category: str = "Other"  # MQM's, once it is made an annotation; it is fitted to the review's typology


_LOSSES = ("term", "number", "url", "sentence", "punctuation", "bracket", "whitespace")  # go with lost text

# In the order in which they are listed: the gravest first.
CODES = {
    "line-count": Code("Unequal line counts", adjustable=False),
    "unreadable": Code("Unreadable file", adjustable=False),
    "missing-id": Code("Missing id", adjustable=False),
    "duplicate-id": Code("Repeated id", adjustable=False),
    "shifted": Code(
        "Lines out of place",
        file_check="shifted.ShiftedLines",
        casts_doubt=True,
        category="Accuracy/Mistranslation",
    ),
    "escape": Code("Missing escape", "escape.check_escape", category="Design/Markup"),
    "empty": Code(
        "Empty",
        "empty.check_empty",
        explains=("truncated", "placeholder", *_LOSSES),
        category="Accuracy/Omission",
    ),
    "truncated": Code(
        "Cut short",
        "truncated.check_truncated",
        whole_words=True,
        explains=("placeholder", *_LOSSES),
        category="Accuracy/Omission",
    ),
    "repetition": Code(
        "Looping",
        "repetition.check_repetition",
        whole_words=True,
        explains=("overlong", "doubled-word", "sentence", "addition"),
        category="Accuracy/Addition",
    ),
    "overlong": Code(
        "Far too long",
        "overlong.check_overlong",
        whole_words=True,
        explains=("sentence", "punctuation"),
        category="Accuracy/Addition",
    ),
    "untranslated": Code(
        "Untranslated",
        "untranslated.check_untranslated",
        "copies.ShortCopies",
        whole_words=True,
        explains=("truncated", "term", "number", "sentence", "punctuation"),
        category="Accuracy/Untranslated",
    ),
    "wrong-language": Code(
        "Wrong language", file_check="wrong_language.WrongLanguage", category="Accuracy/Untranslated"
    ),
    "mismatch": Code(
        "Translates something else",
        "coverage.check_coverage",
        explains=("sentence",),
        category="Accuracy/Mistranslation",
    ),
    "subword": Code("Subword debris", "subword.check_subword", category="Fluency/Spelling"),
    "placeholder": Code(
        "Placeholder or tag", "placeholder.check_placeholder", whole_words=True, category="Design/Markup"
    ),
    "plural": Code("Plural form", "plural.check_plural", "plural.PluralForms", category="Fluency/Grammar"),
    "term": Code("Term list", "term.check_term", whole_words=True, category="Terminology"),
    "length-limit": Code("Length limit", "length_limit.check_length_limit", category="Design/Length"),
    "reading-speed": Code("Too fast to read", file_check="subtitles.ReadingSpeed", category="Design/Length"),
    "line-length": Code("Line too long", file_check="subtitles.LineLength", category="Design/Length"),
    "url": Code("Address differs", "url.check_url", whole_words=True, category="Accuracy/Mistranslation"),
    "unit": Code("Unit differs", "number.check_number", whole_words=True, category="Accuracy/Mistranslation"),
    "number": Code(
        "Number differs", "number.check_number", whole_words=True, category="Accuracy/Mistranslation"
    ),
    "sentence": Code(
        "Sentence dropped or added", "sentence.check_sentence", whole_words=True, category="Accuracy/Omission"
    ),
    "bracket": Code("Unpaired bracket", "punctuation.check_bracket", category="Fluency/Punctuation"),
    "inconsistent": Code(
        "Inconsistent", file_check="consistency.Consistency", category="Fluency/Inconsistency"
    ),
    "doubled-word": Code(
        "Doubled word", "doubled_word.check_doubled_word", whole_words=True, category="Fluency/Grammar"
    ),
    "punctuation": Code(
        "Final punctuation", "punctuation.check_punctuation", whole_words=True, category="Fluency/Punctuation"
    ),
    "whitespace": Code(
        "Spaces and line breaks", "whitespace.check_whitespace", category="Fluency/Punctuation"
    ),
    "number-order": Code(
        "Numbers in another order",
        "number.check_number",
        whole_words=True,
        category="Accuracy/Mistranslation",
    ),
    "needs-review": Code("Needs review"),
    "substitution": Code("Substituted", "edits.check_edits", category="Accuracy/Mistranslation"),
    "insertion": Code("Inserted", "edits.check_edits", category="Accuracy/Addition"),
    "deletion": Code("Deleted", "edits.check_edits", category="Accuracy/Omission"),
    "unicode-form": Code(
        "Other Unicode form", "unicode_form.check_unicode_form", category="Fluency/Spelling"
    ),
    "omission": Code(
        "Omission", "coverage.check_coverage", explains=("sentence",), category="Accuracy/Omission"
    ),
    "addition": Code(
        "Addition", "coverage.check_coverage", explains=("sentence",), category="Accuracy/Addition"
    ),
    "meaning": Code("Meaning differs", "meaning.check_meaning", category="Accuracy/Mistranslation"),
    "question": Code("Question not answered", "meaning.check_questions", category="Accuracy/Omission"),
    "likely-error": Code(
        "Likely error",
        "likely_error.check_likely_error",
        "likely_error.LikelyErrors",
        category="Accuracy/Mistranslation",
    ),
    "reordering": Code("Word order differs", "reordering.check_reordering", category="Fluency/Grammar"),
    "score": Code("Differs from the reference", "score.check_score"),
}
