"""Human translations, and the same with a clause dropped or a line swapped, as `coverage` is tried on them.

The weights and limits are set on `TUNING` and `LABELS`, and measured on the rest.
"""

import json
import os
import random
import re
from functools import partial
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

from tests.support.corpora import DATA, read_lines
from tests.support.linked_lines import linked_lines, with_nearby

RUN = 10  # lines in a row
HELP = Path(os.environ.get("HYPREF_TEST_HELP", "/usr/share/help"))  # Debian's gnome-user-docs


def _wmt(folder, reference, runs):
    source, target = folder.partition(".")[2].split("-")
    paths = f"mt/{folder}/ref.{reference}.{target}.txt", f"mt/{folder}/source.{source}.txt"
    return partial(_of_files, paths, runs)


def _wmt24(languages, runs):
    paths = (
        f"wmt24-checkout/txt/references/{languages}.refA.txt",
        f"wmt24-checkout/txt/sources/{languages}.txt",
    )
    return partial(_of_files, paths, runs)


def _of_files(paths, runs):
    return _in_runs(list(zip(*(read_lines(DATA / path) for path in paths), strict=True)), runs)


def _of_judgements(name, runs):
    rows = map(json.loads, read_lines(DATA / f"human/{name}.jsonl"))
    return _in_runs(list(dict.fromkeys((row["ref"], row["src"]) for row in rows)), runs)


def _of_help(language):
    """The paragraphs of GNOME's help, but for those that are still in English."""
    pairs = []
    for page in sorted((HELP / "C/gnome-help").glob("*.page")):
        own, source = map(_paragraphs, (HELP / language / "gnome-help" / page.name, page))
        pairs += zip(own, source, strict=True) if len(own) == len(source) else ()
    return _in_runs([pair for pair in dict.fromkeys(pairs) if pair[0] != pair[1]], slice(50))


def _paragraphs(page):
    return [
        " ".join("".join(each.itertext()).split()) for each in ElementTree.parse(page).iterfind(".//{*}p")
    ]


def _in_runs(pairs, runs):
    """A slice of the shuffled runs of these pairs."""
    starts = list(range(1, len(pairs) - RUN, RUN))  # WMT24's first line is a canary
    random.Random(0).shuffle(starts)
    return [pair for start in starts[runs] for pair in pairs[start : start + RUN]]


# Each gives pairs of a human translation and its source.
TUNING = {
    "en-zh": _wmt("wmt22.en-zh", "A", slice(110)),
    "en-zh, another translator": _wmt("wmt22.en-zh", "B", slice(40)),
    "zh-en": partial(_of_judgements, "mqm-ted21.zh-en", slice(30)),
    "en-ja": _wmt("wmt22.en-ja", "A", slice(80)),
    "ja-en": _wmt("wmt22.ja-en", "A", slice(60)),
    "en-es": _wmt24("en-es", slice(30)),
    "en-is": _wmt24("en-is", slice(30)),
    "cs-en": partial(_of_judgements, "rank-wmt13.cs-en", slice(40)),
}
LABELS = "ar", "ja", "ru"  # a program's messages, most of them a few words
_UNSEEN = slice(110, None)  # the earlier runs were in view when the features were chosen
LEFT_OUT = {
    "en-de": _wmt("wmt22.en-de", "A", _UNSEEN),
    "en-he": _wmt("wmt23.en-he", "A", _UNSEEN),
    "en-hi": _wmt("wmt24.en-hi", "A", slice(None)),
}
LEFT_OUT_HELP = {
    f"en-{language}": partial(_of_help, language)
    for language in ("el", "fa", "gu", "ko", "ta", "te", "uk", "vi")
}
OTHER_LINES = {"en-zh": _wmt("wmt22.en-zh", "A", _UNSEEN)}  # of the freest translation in `TUNING`


def good_labels(language):
    paths = (DATA / f"localisation/overseerr/locale/{each}.json" for each in (language, "en"))
    own, source = (json.loads(path.read_bytes()) for path in paths)
    pairs = [(text, source[key]) for key, text in own.items() if text and text != source.get(key, text)]
    return _in_runs(pairs, slice(60))


def clause_to_drop(text):
    """The offsets of a stretch between commas that is 20 to 45% of the text. None if it has none."""
    cuts = [0, *(cut.start() for cut in re.finditer(r"(?<=[,،])(?=\s)|(?<=[，、])", text)), len(text)]
    fitting = [(start, end) for start, end in pairwise(cuts) if 0.2 <= (end - start) / len(text) <= 0.45]
    return random.Random(text).choice(fitting) if fitting else None


def without_a_clause(text):
    if (clause := clause_to_drop(text)) is None:
        return None
    rest = (text[: clause[0]] + text[clause[1] :]).strip()
    return rest[:-1] + re.search(r"[.!?。！？।]?$", text)[0] if clause[1] == len(text) else rest


def _in_files(pairs):
    """These pairs with their nearby sources, as if each run were a file."""
    return [line for start in range(0, len(pairs), RUN) for line in with_nearby(pairs[start : start + RUN])]


def trials(pairs, model):
    """These good lines with their links, and for each code the lines that should have it."""
    good, backwards = _in_files(pairs), _in_files([pair[::-1] for pair in pairs])
    shortened = {at: shorter for at, (text, _) in enumerate(pairs) if (shorter := without_a_clause(text))}
    following = (good[at : at + 2] for at in range(len(good)) if (at + 1) % RUN)
    kinds = {
        "good": good,
        "omission": [(shorter, *good[at][1:]) for at, shorter in shortened.items()],
        # The same, read the other way.
        "addition": [(backwards[at][0], shorter, backwards[at][2]) for at, shorter in shortened.items()],
        "mismatch": [(wrong[0], *line[1:]) for line, wrong in following if line[1] != wrong[1]],
    }
    scored = iter(linked_lines([line for lines in kinds.values() for line in lines], model))
    return {kind: [next(scored) for _ in lines] for kind, lines in kinds.items()}
