"""Human translations, and the same with a clause dropped or a line swapped, as `coverage` is tried on them.

The weights and limits are set on `TUNING` and `LABELS`, and measured on `LEFT_OUT`.
"""

import json
import random
import re

from tests.support.corpora import DATA, read_lines
from tests.support.linked_lines import linked_lines

RUN = 10  # lines in a row
_WMT24 = "wmt24-checkout/txt"
# The translation's file and the source's, and which of their shuffled runs are taken.
TUNING = {
    "en-ja": (["mt/wmt22.en-ja/ref.A.ja.txt", "mt/wmt22.en-ja/source.en.txt"], slice(60)),
    "ja-en": (["mt/wmt22.ja-en/ref.A.en.txt", "mt/wmt22.ja-en/source.ja.txt"], slice(40)),
    "en-es": ([f"{_WMT24}/references/en-es.refA.txt", f"{_WMT24}/sources/en-es.txt"], slice(30)),
    "en-is": ([f"{_WMT24}/references/en-is.refA.txt", f"{_WMT24}/sources/en-es.txt"], slice(30)),
    "cs-en": (["human/rank-wmt13.cs-en.jsonl"], slice(30)),
}
LABELS = "ar", "ja", "ru"  # a program's messages, most of them a few words
_RUNS = slice(70, 110)  # the earlier ones were in view when the rules were chosen
LEFT_OUT = {
    "en-de": (["mt/wmt22.en-de/ref.A.de.txt", "mt/wmt22.en-de/source.en.txt"], _RUNS),
    "en-zh": (["mt/wmt22.en-zh/ref.A.zh.txt", "mt/wmt22.en-zh/source.en.txt"], _RUNS),
    "en-he": (["mt/wmt23.en-he/ref.A.he.txt", "mt/wmt23.en-he/source.en.txt"], _RUNS),
    "en-hi": (["mt/wmt24.en-hi/ref.A.hi.txt", "mt/wmt24.en-hi/source.en.txt"], _RUNS),
}


def good_lines(paths, runs):
    """Pairs of a human translation and its source."""
    files = [read_lines(DATA / path) for path in paths]
    if len(files) == 1:
        pairs = [(row["ref"], row["src"]) for row in map(json.loads, files[0])]
    else:
        pairs = list(zip(*files, strict=True))
    starts = list(range(1, len(pairs) - RUN, RUN))  # WMT24's first line is a canary
    random.Random(0).shuffle(starts)
    return [pair for start in starts[runs] for pair in pairs[start : start + RUN]]


def good_labels(language):
    paths = (DATA / f"localisation/overseerr/locale/{each}.json" for each in (language, "en"))
    own, source = (json.loads(path.read_bytes()) for path in paths)
    pairs = {(text, source[key]) for key, text in own.items() if text != source.get(key, text)}
    return random.Random(0).sample(sorted(pairs), 400)


def without_a_clause(text):
    """The text less a stretch between commas that is 20 to 45% of it. None if it has no such stretch."""
    clauses = re.split(r"(?<=,)(?=\s)|(?<=[，、])", text)
    fitting = [at for at, clause in enumerate(clauses) if 0.2 <= len(clause) / len(text) <= 0.45]
    if not fitting:
        return None
    at = random.Random(text).choice(fitting)
    rest = "".join(clauses[:at] + clauses[at + 1 :]).strip()
    return rest[:-1] + re.search(r"[.!?。！？।]?$", text)[0] if at == len(clauses) - 1 else rest


def trials(good, model):
    """These good lines with their links, and for each code the lines that should have it."""
    dropped = [(shorter, source) for text, source in good if (shorter := without_a_clause(text))]
    neighbours = (good[at : at + 2] for at in range(len(good)) if (at + 1) % RUN)
    kinds = {
        "good": good,
        "omission": dropped,
        "addition": [pair[::-1] for pair in dropped],  # the same, read the other way
        "mismatch": [(text, source) for (_, source), (text, its_own) in neighbours if source != its_own],
    }
    scored = iter(linked_lines([pair for pairs in kinds.values() for pair in pairs], model))
    return {kind: [next(scored) for _ in pairs] for kind, pairs in kinds.items()}
