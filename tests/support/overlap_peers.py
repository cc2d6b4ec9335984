"""The reference tools for ROUGE, METEOR and CIDEr, and real text to compare on."""

import atexit
import json
import os
import shutil
import tempfile
import unicodedata
import warnings
from collections import defaultdict
from functools import cache
from itertools import groupby
from pathlib import Path

from tests.support.corpora import data_path, read_lines
from tests.support.programs import skip_or_fail

WORDNET = Path(os.environ.get("HYPREF_TEST_WORDNET", "/usr/share/wordnet"))


def wordnet_folder():
    if not (WORDNET / "data.noun").exists():
        skip_or_fail("needs WordNet 3.0 (Debian's wordnet-base); HYPREF_TEST_WORDNET names another folder")
    return WORDNET


@cache
def nltk_wordnet():
    """nltk's reader on WordNet's own files, which lack two things that METEOR does not use."""
    import nltk
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class Reader(WordNetCorpusReader):
        def map_wn(self, version="wordnet"):
            return None

    source = wordnet_folder()
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for pattern in ("data.*", "index.*", "*.exc"):
        for path in source.glob(pattern):
            shutil.copyfile(path, folder / path.name)
    (folder / "lexnames").write_text(
        "".join(f"{number:02}\tfile{number}\t0\n" for number in range(45)), "utf-8"
    )
    nltk.data.path.append(str(folder))
    with warnings.catch_warnings(action="ignore"):
        return Reader(str(folder), None)


def is_word_character(character):
    return unicodedata.category(character)[0] in "LMN"


def unicode_words(text):
    return ["".join(run) for is_word, run in groupby(text.lower(), is_word_character) if is_word]


def with_newlines(text):
    return text.replace("<n>", "\n").replace("<t>", "\n").replace("</t>", "\n")


def pycocoevalcap_lines(hypotheses, references, split, **options):
    from pycocoevalcap.cider.cider import Cider

    results = {index: [" ".join(split(text))] for index, text in enumerate(hypotheses)}
    truths = {index: [" ".join(split(text)) for text in own] for index, own in enumerate(references)}
    return Cider(**options).compute_score(truths, results)[1].tolist()


def line_scores(scores, name):
    return [line.scores[name].score for line in scores.lines]


def text_pair(folder, system, step=1):
    """Every `step`th hypothesis of a system, and its references."""
    path = data_path(folder)
    columns = [read_lines(file)[::step] for file in sorted(path.glob("ref*.txt"))]
    (hypotheses,) = path.glob(f"hyp.{system}.*txt")
    return read_lines(hypotheses)[::step], [list(own) for own in zip(*columns, strict=True)]


def captions(system):
    folder = data_path("captions/coco-thumb")
    references = defaultdict(list)
    for item in json.loads((folder / "references.json").read_bytes())["annotations"]:
        references[item["image_id"]].append(item["caption"])
    results = json.loads((folder / f"results.{system}.json").read_bytes())
    return [item["caption"] for item in results], [references[item["image_id"]] for item in results]
