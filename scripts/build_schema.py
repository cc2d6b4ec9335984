"""Writes hypref.schema.json, the JSON schema of hypref.toml. Run it after adding a metric or a setting.

    python scripts/build_schema.py

The keys, choices and ranges are those that the real parser names when it is given a wrong value. What it
words in some other way is left open, so that the schema never refuses a sound file.
"""

import inspect
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hypref.metrics import METRICS
from hypref.validation import OptionError
from hypref_server.project.settings.schema import parse_keys

Schema = dict[str, Any]

TARGET = Path(__file__).resolve().parents[1] / "hypref.schema.json"
NONSENSE = "§" * 200  # like no known name, so that the parser lists them all
# What a table needs beside the key that is being tried.
SOUND = {"pair": {"hypothesis": "a", "source": "b"}, "term": {"forbidden": "a"}}
BY_OWN_NAME = ("thresholds", "imported")
DESCRIPTIONS = {
    "metrics": "The metrics to compute, in the order shown. By default, the profile's.",
    "tokenize": "The tokeniser. `auto` follows the reference's script.",
    "rouge": "The options of all four ROUGE metrics. A metric's own table goes first.",
    "bleu.model": "A SentencePiece model's file, whose pieces BLEU then counts.",
    "b-wer.words": "A file with a list of words, or one for each utterance, for b-wer and u-wer.",
    "lowercase": "Ignore case.",
    "normalize": "What to normalise before scoring.",
    "equivalent": 'Groups of words that count as the same, such as [["okay", "ok"]].',
    "alternatives": "Read { a / b } as a choice, and @ as no word. On by default for trn, STM and CTM.",
    "optional-words": "A word in round brackets may be missing on the other side, as with sclite -D.",
    "thresholds": "Raise a line that scores worse than a limit to that severity. A WER of 60% is 0.6.",
    "imported": "Per-line scores from elsewhere, such as COMET: a table for each, under a name of your own.",
    "imported.*.file": "The file of scores. {file}, {stem} and {folder} stand for the hypothesis's.",
    "checks": "Turn a check off or give it another severity, by its code.",
    "likely-error": "Marks on the spans that are most worth a look.",
    "likely-error.share": "How much of the text may be marked: by default 0.02 with peers, else 0.",
    "subtitles": "What a viewer can read, in place of the limits that suit the script.",
    "subtitles.line-length": "The most characters on a line of a cue.",
    "subtitles.reading-speed": "The most characters a second.",
    "syntax": "The syntaxes of messages, where neither a flag nor the sources tell.",
    "terms": "Glossary files: TBX, an Excel workbook, CSV or TSV.",
    "term": "A source term with its accepted translations, or words that are forbidden.",
    "term.source": "The term in the source.",
    "term.target": "The translations of which one must be used.",
    "term.forbidden": "Words that must not be used: for this term, or without `source` anywhere.",
    "term.note": "A remark to show with the finding.",
    "pair": "Which files go together. Paths are relative to this file, and may hold * and {name}.",
    "pair.hypothesis": "The output to score.",
    "pair.references": "Its references.",
    "pair.source": "The text that was translated or summarised.",
    "pair.baseline": "Another output to compare with.",
    "pair.peers": "Other systems' outputs for the same segments.",
    "input-format": "The hypothesis's format.",
    "system": "One system of a file that holds several.",
    "keys": "The JSON keys or column headers to read.",
    "keys.hypothesis": "The key of the output. A path such as choices.message.content passes through lists.",
    "keys.references": "The key of the reference, or of each of several.",
    "keys.source": "The key of the source.",
    "keys.id": "The key that joins two files. An empty list pairs them by position.",
    "profile": "The default metrics and findings. By default it follows the file's format.",
    "missing-ids": "`skip` scores just the ids that both files have.",
    "resegment": "Cut the output to fit the reference's segments. By default only timed files are cut.",
    "encoding": "A Python codec name, such as cp1252, for files that are not UTF-8.",
    "rater": "The name that your new annotations carry. Without it they carry a pseudonym.",
    "review": "What errors are called, what they cost, and what a rater is asked and shown.",
    "review.typology": "The categories to offer in place of MQM's.",
    "review.weights": "What each severity costs, such as major = 5, or a table of them for a category.",
    "review.pass-mark": "The highest penalty for 1,000 source words that passes.",
    "review.mode": "`esa` asks only for spans, severities and a score from 0 to 100 for each segment.",
    "review.hide-others": "Show each rater only their own marks in the editor.",
}


def complaint(path: Sequence[str], value: object) -> str:
    """What the parser says to this value at this key; empty if it takes it."""
    for depth in reversed(range(len(path))):
        around = SOUND.get(path[0], {}) if depth == 1 else {}
        value = {**around, path[depth].replace("*", "mine"): value}
    try:
        parse_keys(value, imported=["mine"] if "*" in path and path[0] != "imported" else ())
    except OptionError as error:
        return str(error)
    return ""


def choices(message: str) -> list[str]:
    listed = message.partition("; choose from ")[2]
    return listed.split(", ") if listed else []


def schema_at(path: Sequence[str]) -> Schema:
    if complaint(path, {NONSENSE: 0}).startswith("unknown option"):
        shape = table_at(path)
        if complaint(path, [{NONSENSE: 0}]).startswith("unknown option"):
            shape = one_or_many(shape)
    else:
        shape = value_at(path)
    description = DESCRIPTIONS.get(".".join(path))
    if path[0] == "pair" or path[0] in METRICS:  # they repeat some keys of the top
        description = description or DESCRIPTIONS.get(".".join(path[1:]))
    if len(path) == 1 and path[0] in METRICS:
        description = f"The options of {METRICS[path[0]].label}."
    return ({"description": description} if description else {}) | default_at(path) | shape


def table_at(path: Sequence[str]) -> Schema:
    keys = [name.rpartition(".")[2] for name in choices(complaint(path, {NONSENSE: 0}))]
    return {
        "type": "object",
        "properties": {
            key: by_own_name(key) if key in BY_OWN_NAME and not path else schema_at([*path, key])
            for key in keys
        },
        # `max_order` and `"bleu.smooth"` are taken too, and so are `BLEU` and `rougel`.
        "patternProperties": {"[_.A-Z]|^rouge[-l]": {}} if not path else {"[_.]": {}},
        "additionalProperties": False,
    }


def by_own_name(key: str) -> Schema:
    """The schema of a table whose keys the user may make up."""
    each = schema_at([key, "*"])
    each = {"anyOf": [each, {"type": "string"}]} if key == "imported" else each  # the file's name alone
    return {"description": DESCRIPTIONS[key], "type": "object", "additionalProperties": each}


def value_at(path: Sequence[str]) -> Schema:
    refusal = complaint(path, NONSENSE)
    if names := choices(refusal):
        is_list = not complaint(path, names[:1])
        if is_list:  # a string may hold several names, with commas between
            return {
                "type": ["array", "string"],
                "items": offered(names) if path[0] == "metrics" else {"enum": names},
            }
        if refusal.startswith("unknown language"):
            return offered(names)
        return {"enum": names if complaint(path, True) else [*names, True, False]}
    if "must be true or false" in refusal:
        return {"type": "boolean"}
    if wanted := re.search(r"must be (a whole number|a number)? ?(?:from ([\d.]+) to ([\d.]+))?", refusal):
        kind, least, most = wanted.groups()
        if kind or least:
            shape: Schema = {"type": "integer" if kind == "a whole number" else "number"}
            shape |= {"minimum": json.loads(least), "maximum": json.loads(most)} if least else {}
            return shape if complaint(path, [1]) else one_or_many(shape)
    if not refusal and "must be a string" in complaint(path, 1):
        return {"type": "string"} if complaint(path, ["a"]) else one_or_many({"type": "string"})
    return {}


def offered(names: list[str]) -> Schema:
    """The schema of a string for which these names are suggested, and others are not refused."""
    return {"anyOf": [{"enum": names}, {"type": "string"}]}


def one_or_many(item: Schema) -> Schema:
    return {"anyOf": [{"type": "array", "items": item}, item]}


def default_at(path: Sequence[str]) -> Schema:
    if len(path) != 2 or path[0] not in METRICS:
        return {}
    parameter = inspect.signature(METRICS[path[0]]).parameters.get(path[1].replace("-", "_"))
    known = parameter and isinstance(parameter.default, str | int | float)
    return {"default": parameter.default} if known else {}


def build() -> Schema:
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "hypref.toml", **table_at([])}


if __name__ == "__main__":
    TARGET.write_text(
        json.dumps(build(), indent=1, ensure_ascii=False) + "\n", encoding="utf-8", newline="\n"
    )
