"""Small catalogues, and what the checks of a message's code find in them."""

import json
from pathlib import Path

from hypref_server.checks.registry import checks_of
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.opening import open_sides
from hypref_server.files.document import Document
from hypref_server.project.pairing.pair import Pair
from hypref_server.project.settings.schema import build_settings

CODES = ("placeholder", "plural", "term")
RULES = {
    "de": "nplurals=2; plural=n != 1;",
    "fr": "nplurals=2; plural=n > 1;",
    "ja": "nplurals=1; plural=0;",
    "ru": "nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10>1 && n%10<5 && n%100/10!=1 ? 1 : 2;",
    "ar": "nplurals=6; plural=n<3 ? n : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5;",
}


def entry(source, translation, flag=""):
    """A PO entry. For plural forms, the source and the translation are lists."""

    def string(text):
        return json.dumps(text, ensure_ascii=False)

    lines = [f"#, {flag}"] if flag else []
    if isinstance(source, str):
        lines += f"msgid {string(source)}", f"msgstr {string(translation)}"
    else:
        lines += f"msgid {string(source[0])}", f"msgid_plural {string(source[1])}"
        lines += (f"msgstr[{number}] {string(form)}" for number, form in enumerate(translation))
    return "\n".join(lines) + "\n"


def catalog(*entries, language="de", rule=None):
    rule = RULES.get(language, "") if rule is None else rule
    header = f"Language: {language}\nContent-Type: text/plain; charset=UTF-8\n"
    return "\n".join([entry("", header + (f"Plural-Forms: {rule}\n" if rule else "")), *entries])


def evaluated(text, format="po", **keys):
    document, settings = Document(text), build_settings(keys, None)
    sides = open_sides(Pair(Path("draft"), (), None, format), settings, lambda path: document)
    evaluation = Evaluation(sides, settings, checks_of(CODES))
    evaluation.work.finish()
    return evaluation


def findings_in(evaluation):
    """The findings on code, each with its segment."""
    found = [(index, each) for index in range(len(evaluation.rows)) for each in evaluation.findings(index)]
    return [each for each in (*found, *evaluation.file_findings(drafting=False)) if each[1].code in CODES]


def described(evaluation):
    """Each finding as `[the marked text] message -> the corrected text`, after any severity but a warning."""
    lines = []
    for index, finding in findings_in(evaluation):
        text = evaluation.sides.hypothesis.segments.texts[index]
        severity = "" if finding.severity == "warning" else f"{finding.severity} "
        lines.append(f"{severity}[{text[finding.start : finding.end]}] {finding.message}")
        if fix := finding.correction:
            lines[-1] += f" -> {text[: fix.start]}{fix.text}{text[fix.end :]}"
    return lines


def found(source, translation, flag="", language="de", beside=(), **keys):
    """The findings on one entry, in a file that also has the sources `beside` it."""
    others = (entry(each, each) for each in beside)
    return described(evaluated(catalog(entry(source, translation, flag), *others, language=language), **keys))
